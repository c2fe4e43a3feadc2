"""What each operation on lists means. A list is a tuple of items, each of which may have no value."""

import itertools
import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import cast

from flint import fmpq

from verifier.core import limits
from verifier.core.algebra import Algebra, count_partitions, partitions
from verifier.core.errors import Undecided
from verifier.core.numbers import ONE
from verifier.kernel.data import Data
from verifier.kernel.events import is_binary
from verifier.kernel.logic import FALSE, TRUE, Closure, ForItems, Formula, Frame, Logic
from verifier.kernel.runs import Items as Items, Run, each, position, require_plain, run
from verifier.kernel.set_operations import polytope
from verifier.kernel.sets import Point, Set, alternatives, exists
from verifier.kernel.vectors import BadInput, Partial, Vector, cells_of, everywhere, mixture, number, require, total
from verifier.kernel.vectors import witnesses

MISSING: Partial[object] = Partial(None, FALSE)
Profile = tuple[Vector, ...]


def listed(values: Iterable[object]) -> Items:
    return tuple(map(Partial, values))


def counting(count: int | None) -> Items:
    if count is None or count < 0:
        raise Undecided("the scope gives no one number of agents or vertices")
    return listed(number(fmpq(k + 1)) for k in range(count))


def few(count: int, most: int = limits.LISTED_EVENTS) -> None:
    if count > most:
        raise Undecided("there are too many cases to go through one by one")


def whole(logic: Logic, item: Partial[object]) -> Partial[object]:
    """A list as a tuple of plain values. It has a value only where all its items have."""
    if isinstance(item.value, Run):
        return Partial(item.value, each(logic, Closure(_is_whole, (logic,)), item))
    if item.defined == FALSE or not isinstance(item.value, tuple):
        return item
    inner = [whole(logic, x) for x in item.value]
    return Partial(tuple(x.value for x in inner), logic.both(item.defined, *(x.defined for x in inner)))


def _is_whole(logic: Logic, item: Partial[object]) -> Formula:
    return whole(logic, item).defined


def concatenate(logic: Logic, lists: Sequence[Partial[Items]]) -> Partial[Items]:
    defined = require(logic.all_of(x.defined for x in lists))
    if any(isinstance(x.value, Run) for x in lists):
        raise Undecided("any number of lists are joined")
    return Partial(tuple(item for x in lists for item in x.value), defined)


def item(items: Items, place: Vector) -> Partial[object]:
    (k,) = place.entries
    if not isinstance(k, fmpq):
        raise Undecided("the shape of the claim depends on a position that is a variable")
    if k.q != 1 or not 1 <= k <= len(items):
        raise BadInput("a list has no such item")
    return items[int(k.p) - 1]


def positions(logic: Logic, items: Items) -> Items:
    if len(items) == 1 and isinstance(only := items[0].value, Run):
        return run(only.sort, position, logic)
    require_plain(items)
    return counting(len(items))


def permutations(items: Items) -> Items:
    few(math.factorial(min(len(items), 20)), limits.LIST_ITEMS)
    return listed(itertools.permutations(items))


def events(frame: Frame) -> Items:
    few(2 ** len(cells_of(frame)))
    return listed(cells_of(frame).events())


def algebras(worlds: Frame, partial: bool) -> list[Algebra]:
    few(count_partitions(len(cells_of(worlds)), partial))
    return list(partitions(len(cells_of(worlds)), partial))


def plain(value: object) -> object:
    """The value, if it is equal to no other that is written differently."""
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    rational = isinstance(value, Vector) and all(isinstance(x, fmpq) for x in value.entries)
    if not (rational or isinstance(value, frozenset | Algebra)):
        raise Undecided("the shape of the claim depends on whether two values are equal")
    return value


def distinct(logic: Logic, items: Items) -> Partial[Items]:
    values, defined = whole(logic, Partial(items))
    assert isinstance(values, tuple)
    require(defined)
    return Partial(tuple(dict(zip(map(plain, values), items, strict=True)).values()), defined)


def members(logic: Logic, s: Set) -> Items:
    s = polytope(logic, s)
    points = [part for part in alternatives(s) if isinstance(part, Point) and abs(part.guard) == TRUE]
    if len(points) < len(alternatives(s)):
        raise Undecided("the members of a set are not evident from the way it was made")
    return listed(dict.fromkeys(plain(point.vector) for point in points if point.guard == TRUE))


def grid(worlds: Frame, agents: int, steps: Vector) -> Items:
    (k,), count = steps.entries, len(cells_of(worlds))
    if not isinstance(k, fmpq) or k.q != 1 or k < 1:
        raise Undecided("the steps of a grid are not a plain whole number")
    places = int(k.p) + count - 1
    few(max(places, math.comb(places, count - 1) ** min(agents, 20)), limits.GRID_PROFILES)
    bars = itertools.combinations(range(places), count - 1)
    gaps = (itertools.pairwise((-1, *cuts, places)) for cuts in bars)
    points = listed(Vector(worlds, tuple((b - a - 1) * ONE / k for a, b in pairs)) for pairs in gaps)
    return listed(itertools.product(points, repeat=agents))


def distinct_profiles(values: Sequence[object]) -> tuple[Profile, ...]:
    """In one order, however they were listed."""
    if not all(isinstance(each, tuple) and all(isinstance(p, Vector) for p in each) for each in values):
        raise Undecided("a list holds something other than profiles")
    return tuple(sorted(set(cast(Iterable[Profile], plain(tuple(values)))), key=lambda ps: [p.entries for p in ps]))


def among(logic: Logic, profiles: tuple[Profile, ...], profile: Profile) -> Formula:
    """Its witness is 1 at the one of them that the profile is, and 0 at the others."""
    if set(map(len, profiles)) != {len(profile)}:
        raise Undecided("a profile that is a variable is sought among profiles of another length")
    return exists(logic, [Algebra.finest(len(profiles))], Closure(_selects, (logic, profiles, profile)))


def _selects(logic: Logic, profiles: tuple[Profile, ...], profile: Profile, switches: Vector) -> Formula:
    selected = (mixture(switches.entries, column) for column in zip(*profiles, strict=True))
    equations = (everywhere(logic, logic.equal, *pair) for pair in zip(profile, selected, strict=True))
    binary = logic.formula(ForItems((switches,), Closure(is_binary, (logic,)), ""))  # closed, as few proofs need it
    return logic.both(*equations, logic.equal(total(logic, switches), ONE), binary)


class Rule(Data):
    profiles: tuple[Profile, ...]
    outputs: tuple[Vector, ...]

    @cached_property
    def table(self) -> dict[Profile, Vector]:
        return dict(zip(self.profiles, self.outputs, strict=True))


def pooled(logic: Logic, rule: Rule, profile: Profile) -> Partial[object]:
    if all(isinstance(x, fmpq) for p in profile for x in p.entries):
        return Partial(rule.table[profile]) if profile in rule.table else MISSING
    inside = among(logic, rule.profiles, profile)
    (switches,) = witnesses(logic, -inside, [Algebra.finest(len(rule.profiles))])
    return Partial(mixture(switches.entries, rule.outputs), inside)
