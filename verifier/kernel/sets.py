"""Sets of vectors. A set is its membership formula, `cone`.

NOTE(cones): for t > 0, `cone(S, x, t)` says that x / t is in S. With the scale t, mixtures and updates stay linear.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import product
from typing import assert_never, cast

from flint import fmpq

from verifier.core.errors import Undecided
from verifier.core.numbers import ONE, ZERO, Real
from verifier.core.polynomials import Quotient, Scalar, dot, minus, plus, times
from verifier.kernel.data import Data
from verifier.kernel.logic import CURRENT, TRUE, Belongs, Closure, Formula, ForVectors, Frame, Logic, Member, Sort
from verifier.kernel.vectors import LINE, Vector, cells_of, divided, everywhere, filled, in_simplex, inner, marginal
from verifier.kernel.vectors import indexed_by, number, pointwise, scaled, shared, sorts_of, summed

_FEW_PARTS, _MOST_PIECES = 4, 64  # that a set is multiplied out into; either way the formula has the same meaning
Test = Closure[Formula]  # of a vector


class Map(Data):
    """x goes to the totals of weights * x on a frame, divided by its inner product with `divisor`, if there is one.

    A map with a divisor is applied only to probabilities, and drops those for which the inner product is 0. Its divisor
    is nowhere negative, and its weights are 0 wherever the divisor is. So every map takes segments to segments.
    """

    weights: Vector
    frame: Frame
    divisor: Vector | None = None

    def linear(self, logic: Logic, x: Vector) -> Vector:
        shared([self.weights.frame, x.frame])
        if self.frame == LINE:
            return number(inner(logic, self.weights, x))
        weighted = x if self.factor() == ONE else pointwise(times, self.weights, x)
        return filled(self.frame, weighted.entries[0]) if x.frame == LINE else marginal(logic, weighted, self.frame)

    def factor(self) -> Real | None:
        """The plain number by which it multiplies every entry, if there is one."""
        entries = self.weights.entries
        first = entries[0] if entries and not self.divisor else None
        return None if isinstance(first, Quotient) or entries.count(first) < len(entries) else first


class Shape(Data):
    frame: Frame


class Point(Shape):
    """Empty where the guard is false."""

    vector: Vector
    guard: Formula = TRUE


class Whenever(Shape):
    """Everything where the formula is true, and else nothing."""

    formula: Formula


class HalfSpace(Shape):
    """The weighted sum of some entries, plus the offset, is above 0; or at least 0, if not `strict`."""

    positions: tuple[int, ...]
    weights: tuple[Scalar, ...]
    offset: Scalar
    strict: bool


class Simplex(Shape):
    pass


class Passing(Shape):
    test: Test
    convex: bool = False


class Union(Shape):
    parts: tuple[Set, ...]


class Intersection(Shape):
    parts: tuple[Set, ...]


class Sums(Shape):
    parts: tuple[Set, ...]


class Outside(Shape):
    inner: Set


class Hull(Shape):
    inner: Set


class Posi(Shape):
    inner: Set


class Rays(Shape):
    inner: Set


class Image(Shape):
    inner: Set
    map: Map


class Preimage(Shape):
    """Under a map with no divisor."""

    inner: Set
    map: Map


class Over(Shape):
    """It is made of one set for each member of a sort: `inner`, which depends on the current one."""

    sort: int
    inner: Set

    def binds(self) -> tuple[int, ...]:
        return (self.sort,)

    def at(self, logic: Logic, member: Member) -> Set:
        return logic.moved(self.inner, Member(self.sort, CURRENT), member.label)


class Each(Over):
    """Their union."""


class Blend(Over):
    """The sum of their hulls. They are points."""


class Unknown(Shape):
    """The witness of a quantifier over sets."""

    name: int


Set = (
    Point | Whenever | HalfSpace | Simplex | Passing | Union | Intersection | Sums | Outside | Hull | Posi | Rays
    | Image | Preimage | Each | Blend | Unknown
)  # fmt: skip


_CONVEX = Point, Whenever, HalfSpace, Simplex, Hull, Posi, Blend


def union(frame: Frame, sets: Iterable[Set]) -> Set:
    parts = tuple(dict.fromkeys(part for each in sets for part in (each.parts if isinstance(each, Union) else [each])))
    return parts[0] if len(parts) == 1 else Union(shared([frame, *(each.frame for each in parts)]), parts)


def intersection(frame: Frame, sets: Iterable[Set]) -> Set:
    nested = (each.parts if isinstance(each, Intersection) else [each] for each in sets)
    parts = tuple(dict.fromkeys(part for each in nested for part in each))
    if Union(frame, ()) in parts:
        return Union(frame, ())
    return parts[0] if len(parts) == 1 else Intersection(shared([frame, *(each.frame for each in parts)]), parts)


def complement(s: Set) -> Set:
    if isinstance(s, Union | Intersection):
        return (intersection if isinstance(s, Union) else union)(s.frame, map(complement, s.parts))
    if isinstance(s, HalfSpace):
        weights = tuple(times(-ONE, weight) for weight in s.weights)
        return HalfSpace(s.frame, s.positions, weights, times(-ONE, s.offset), not s.strict)
    return s.inner if isinstance(s, Outside) else Outside(s.frame, s)


def alternatives(s: Set) -> Sequence[Set]:
    return s.parts if isinstance(s, Union) else [s]


def across(logic: Logic, sort: int, at: Callable[[Member], Set]) -> Set:
    """The union of the sets at each member."""
    s = logic.abstracted(sort, at)
    return union(s.frame, (Each(s.frame, sort, x) if sort in logic.sorts(x) else x for x in alternatives(s)))


def each_part(logic: Logic, s: Each, test: Test) -> Formula:
    """Whether each of the sets that it unites passes."""
    return logic.throughout(s.sort, Closure(_part_passes, (logic, s, test)))


def _part_passes(logic: Logic, s: Each, test: Test, member: Member) -> Formula:
    return test(s.at(logic, member))


def lacking(test: Callable[..., Formula], logic: Logic, rest: tuple[object, ...], s: Set) -> Formula:
    return -test(logic, s, *rest)


def family(s: Set) -> tuple[tuple[int, ...], Set]:
    """The sorts over which it is a union, and the set at their current members."""
    sorts, inside = family(s.inner) if isinstance(s, Each) else ((), s)
    return (s.sort, *sorts) if isinstance(s, Each) and s.sort not in sorts else sorts, inside


def exists(logic: Logic, frames: Iterable[Frame], body: Test, name: str = "") -> Formula:
    return -logic.formula(ForVectors(tuple(frames), Closure(fails, (body,)), name))


def fails(test: Test, *values: object) -> Formula:
    return -test(*values)


def member(logic: Logic, s: Set, x: Vector) -> Formula:
    shared([s.frame, x.frame])
    long = x.entries if len(x.entries) > _MOST_PIECES else ()  # sums of whole numbers are much quicker
    t = fmpq(math.lcm(*(int(each.q) for each in long if isinstance(each, fmpq))))
    return cone(logic, s, x, ONE) if t == ONE else cone(logic, s, scaled(t, x), t)


def some(logic: Logic, s: Set, test: Test, name: str = "") -> Formula:
    """Whether a member passes the test."""
    if isinstance(s, Point):
        return logic.given(s.guard, lambda: test(s.vector))
    if isinstance(s, Union):
        return logic.any_of(some(logic, part, test, name) for part in s.parts)
    if isinstance(s, Each):
        return -each_part(logic, s, Closure(lacking, (some, logic, (test, name))))
    if isinstance(s, Image) and not s.map.divisor and not name:  # a variable with a name stays, for the sake of hints
        return some(logic, s.inner, Closure(_passes_mapped, (logic, s.map, test)))
    return exists(logic, [s.frame], Closure(_passes, (logic, s, test)), name)


def bounded(node: object) -> tuple[Set, Test] | None:
    """The set and the test, if the node denies `some` of them."""
    match node:
        case ForVectors(body=Closure(args=(Closure(function, (_, s, test)),))) if function is _passes:
            return cast(Set, s), cast(Test, test)
    return None


def _passes_mapped(logic: Logic, m: Map, test: Test, x: Vector) -> Formula:
    return test(m.linear(logic, x))


def _passes(logic: Logic, s: Set, test: Test, x: Vector) -> Formula:
    return logic.given(member(logic, s, x), lambda: test(x))


def anything(_: Vector) -> Formula:
    return TRUE


def below(logic: Logic, bound: Scalar, strict: bool, x: Vector) -> Formula:
    return logic.above(bound, x.entries[0]) if strict else logic.at_least(bound, x.entries[0])


def cone(logic: Logic, s: Set, x: Vector, t: Scalar) -> Formula:
    """See NOTE(cones)."""
    match s:
        case Point():
            return logic.both(s.guard, everywhere(logic, logic.equal, x, scaled(t, s.vector)))
        case Whenever():
            return s.formula
        case HalfSpace():
            side = dot([*s.weights, s.offset], [*map(x.entries.__getitem__, s.positions), t])
            return logic.above(side, ZERO) if s.strict else logic.at_least(side, ZERO)
        case Simplex():
            return in_simplex(logic, x, t)
        case Passing():
            return logic.given(logic.above(t, ZERO), lambda: s.test(divided(logic, x, t, True)))
        case Union():
            return logic.any_of(cone(logic, part, x, t) for part in s.parts)
        case Each():
            return -each_part(logic, s, Closure(lacking, (cone, logic, (x, t))))
        case Intersection():
            return logic.all_of(cone(logic, part, x, t) for part in s.parts)
        case Outside():
            return -cone(logic, s.inner, x, t)
        case Preimage():
            return cone(logic, s.inner, s.map.linear(logic, x), t)
        case Image() if s.frame == s.inner.frame and (factor := s.map.factor()):
            return cone(logic, s.inner, divided(logic, x, factor, False), t)
        case Image():
            frames = [s.inner.frame, LINE] if s.map.divisor else [s.inner.frame]
            return exists(logic, frames, Closure(_is_image, (logic, s, x, t)))
        case Sums():
            return exists(logic, [s.frame] * (len(s.parts) - 1), Closure(_is_sum, (logic, s, x, t)))
        case Rays():
            return exists(logic, [LINE], Closure(_is_multiple, (logic, s.inner, x)))
        case Hull() if s.frame == LINE and t == ONE:  # on a line, a mixture is what lies between two members
            up_to, under = (Closure(below, (logic, x.entries[0], strict)) for strict in (False, True))
            return logic.both(some(logic, s.inner, up_to), some(logic, s.inner, Closure(fails, (under,))))
        case Blend():
            frames = [indexed_by((s.sort, *family(part)[0])) for part in alternatives(s.inner)]
            return exists(logic, frames, Closure(_is_blend, (logic, s, x, t)))
        case Hull() | Posi() if (parts := pieces(s)) is not None:
            frames = [indexed_by(family(part)[0] if is_points(part) else ()) for part in parts]
            frames += [s.frame for part in parts if not is_points(part)]
            return exists(logic, frames, Closure(_is_mixture, (logic, parts, x, t if isinstance(s, Hull) else None)))
        case Hull() | Posi() | Unknown():
            return logic.given(logic.above(t, ZERO), lambda: logic.formula(Belongs(s, divided(logic, x, t, True))))
    assert_never(s)


def _is_image(logic: Logic, s: Image, x: Vector, t: Scalar, y: Vector, scale: Vector | None = None) -> Formula:
    mapped = everywhere(logic, logic.equal, x, s.map.linear(logic, y))
    if s.map.divisor is None or scale is None:
        return logic.given(mapped, lambda: cone(logic, s.inner, y, t))
    divides = logic.equal(inner(logic, s.map.divisor, y), t)
    return logic.given(logic.both(mapped, divides), lambda: _is_multiple(logic, s.inner, y, scale))


def _is_sum(logic: Logic, s: Sums, x: Vector, t: Scalar, *terms: Vector) -> Formula:
    last = pointwise(lambda whole, *rest: minus(whole, plus(*rest)), x, *terms)
    return logic.all_of(cone(logic, part, y, t) for part, y in zip(s.parts, [*terms, last], strict=True))


def _is_multiple(logic: Logic, s: Set, x: Vector, scale: Vector) -> Formula:
    return logic.given(logic.above(scale.entries[0], ZERO), lambda: cone(logic, s, x, scale.entries[0]))


def is_points(s: Set) -> bool:
    """Whether it is a point, or one for each member of some sorts that are not those of its own entries."""
    sorts, inside = family(s)
    return isinstance(inside, Point) and set(sorts).isdisjoint(inside.vector.binds())


def mixed(logic: Logic, sorts: Sequence[int], weight: Scalar, x: Vector) -> Vector:
    """The sum of weight * x over some sorts."""
    return pointwise(
        lambda entry: reduce(lambda y, sort: summed(logic, sort, y), sorts[::-1], entry), scaled(weight, x)
    )


def all_over(logic: Logic, sorts: Sequence[int], formula: Formula) -> Formula:
    return reduce(lambda body, sort: logic.every(sort, body), sorts[::-1], formula)


def _is_mixture(logic: Logic, parts: Sequence[Set], x: Vector, t: Scalar | None, *hidden: Vector) -> Formula:
    """x is a sum of one multiple, or none, of each point, and from each other part. The multipliers total t or, with
    no t, more than 0."""
    weights, others = hidden[: len(parts)], iter(hidden[len(parts) :])
    facts = [all_over(logic, each.binds(), logic.at_least(each.entries[0], ZERO)) for each in weights]
    terms = [filled(x.frame, ZERO)]
    for part, weight in zip(parts, (each.entries[0] for each in weights), strict=True):
        unused, (sorts, point) = logic.at_least(ZERO, weight), family(part)
        if isinstance(point, Point) and is_points(part):
            terms.append(mixed(logic, sorts, weight, point.vector))
            facts.append(all_over(logic, sorts, logic.either(point.guard, unused)))
        else:
            terms.append(y := next(others))
            absent = logic.both(unused, everywhere(logic, logic.equal, y, terms[0]))
            # What holds where the part is absent too is stated outright, which spares a prover a case for each part.
            closed = len(parts) > _FEW_PARTS and cone(logic, part, terms[0], ZERO) == TRUE
            present = -unused if closed else _is_multiple(logic, part, y, number(weight))
            facts += cone(logic, part, y, weight) if closed else TRUE, logic.either(present, absent)
    total = plus(*(mixed(logic, each.binds(), each.entries[0], number(ONE)).entries[0] for each in weights))
    mass = logic.above(total, ZERO) if t is None else logic.equal(total, t)
    return logic.both(*facts, mass, everywhere(logic, logic.equal, x, pointwise(plus, *terms)))


def _is_blend(logic: Logic, s: Blend, x: Vector, t: Scalar, *weights: Vector) -> Formula:
    facts, totals, terms = list[Formula](), [], []
    for (sorts, point), (weight,) in zip(map(family, alternatives(s.inner)), (w.entries for w in weights), strict=True):
        assert isinstance(point, Point)
        signs = logic.at_least(weight, ZERO), logic.either(point.guard, logic.at_least(ZERO, weight))
        facts += (all_over(logic, (s.sort, *sorts), each) for each in signs)
        totals.append(mixed(logic, sorts, weight, number(ONE)).entries[0])
        terms.append(mixed(logic, (s.sort, *sorts), weight, point.vector))
    whole = logic.every(s.sort, logic.equal(plus(*totals), t))
    return logic.both(*facts, whole, everywhere(logic, logic.equal, x, pointwise(plus, *terms)))


def blend(logic: Logic, sort: int, at: Callable[[Member], Set]) -> Set:
    """The sum of the sets at each member, if they are evidently polytopes."""
    s = logic.abstracted(sort, at)
    points = s.inner if isinstance(s, Hull) else s
    parts = alternatives(points)
    plain = all(is_points(part) and sort not in (*family(part)[0], *sorts_of(s.frame)) for part in parts)
    if not (parts and plain and is_convex(s)):
        raise Undecided("any number of sets are added that are not evidently polytopes")
    return Blend(s.frame, sort, points)


def pieces(s: Hull | Posi) -> tuple[Set, ...] | None:
    """Subsets, such that every positive combination of members is one of points and of one member from each other."""
    found = [(each, is_convex(each) or is_points(each)) for each in _convex_parts(s.inner)]
    if all(once for _, once in found) or not (isinstance(s.frame, Sort) or has_unknown(s)):
        return tuple(part for each, once in found for part in [each] * (1 if once else len(cells_of(s.frame)) + 1))
    plain = [each for each, once in found if once and not has_unknown(each)]
    return (*plain, type(s)(s.frame, union(s.frame, (x for x, _ in found if x not in plain)))) if plain else None


def has_unknown(value: object) -> bool:
    parts = value.fields() if isinstance(value, Data) else value if isinstance(value, tuple) else ()
    return isinstance(value, Unknown) or any(map(has_unknown, parts))


def _convex_parts(s: Set) -> list[Set]:
    """Sets whose union it is, convex where that is evident. For the others `pieces` uses Caratheodory's theorem."""
    if isinstance(s, Union):
        return [each for part in s.parts for each in _convex_parts(part)]
    if isinstance(s, Intersection | Sums) and not is_convex(s):
        options = list(map(_convex_parts, s.parts))
        if math.prod(map(len, options)) <= _MOST_PIECES:
            return [type(s)(s.frame, chosen) for chosen in product(*options)]
    if isinstance(s, Image | Preimage):
        return [type(s)(s.frame, part, s.map) for part in _convex_parts(s.inner)]
    return [Rays(s.frame, part) for part in _convex_parts(s.inner)] if isinstance(s, Rays) else [s]


def is_convex(s: Set) -> bool:
    """True only where the way it was made shows it."""
    if isinstance(s, Intersection | Sums):
        return all(map(is_convex, s.parts))
    if isinstance(s, Rays | Image | Preimage):
        return is_convex(s.inner)
    if isinstance(s, Union):
        return not s.parts
    return s.convex if isinstance(s, Passing) else isinstance(s, _CONVEX)


def is_conic(s: Set) -> bool:
    """Likewise, whether it holds the positive multiples of its members."""
    if isinstance(s, Union | Intersection | Sums):
        return all(map(is_conic, s.parts))
    if isinstance(s, Outside | Hull | Preimage) or (isinstance(s, Image) and not s.map.divisor):
        return is_conic(s.inner)
    if isinstance(s, Point):
        return not any(s.vector.entries)
    return not s.offset if isinstance(s, HalfSpace) else isinstance(s, Whenever | Posi | Rays)
