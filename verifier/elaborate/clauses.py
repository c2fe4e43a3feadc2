"""Comprehensions with a filter or with several `for`, and image sets.

NOTE(clauses): the length of such a list may depend on a variable, and no term can say that. So it keeps its clauses,
and a fold goes through them: the sum of `[e for x in S if c]` is that of `[if c then e else 0 for x in S]`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from verifier.core.errors import InputError, Undecided
from verifier.elaborate import arithmetic, quantifiers, relations, sets
from verifier.elaborate.choices import branches, branching, chosen, provided
from verifier.elaborate.formulas import FALSE, FINEST, OMEGA, ONE, TRUE, ZERO
from verifier.elaborate.kinds import Sets, as_claim, as_list
from verifier.elaborate.lists import concatenated, flattened
from verifier.elaborate.values import SETS, Bound, Choice, Empty, Family, Items, Run, Typed, Value, kind_of
from verifier.kernel.terms import EVENT, Op, Term
from verifier.lang.syntax import Binder, Form, Node

_NEUTRAL: dict[str, Value] = {"sum": Typed(ZERO), "product": Typed(ONE), "union": Empty(), "hull": Empty(False)}


class Folding(NamedTuple):
    """What to make of a `for`, an `if` and an item."""

    combine: Callable[[Value], Value]  # a list of results
    when: Callable[[Term, Callable[[], Value]], Value]
    unit: Callable[[Value], Value]
    source: Callable[[Value], Value] = lambda domain: domain


Walk = Callable[[Folding], Value]


class Sifted(Items):
    """A list with its clauses. If its items cannot be written as terms, only a fold can use it."""

    def __init__(self, walk: Walk, items: Items | None) -> None:
        self.walk, self.origin, self.through_clauses = walk, None, partial(_folded, self)
        if items:
            super().__init__(items.segments)

    def __getattr__(self, name: str) -> object:
        if name in ("segments", "written", "filled"):
            raise Undecided("the items of a list here cannot be written out")
        raise AttributeError(name)


def ranging(folding: Folding, names: Sequence[str], domain: Value, rest: Callable[..., Value]) -> Value:
    """One `for`."""

    def of_item(item: Value) -> Value:
        (result,) = as_list(quantifiers.comprehension(names, Items([item]), rest)).segments
        assert not isinstance(result, Run)
        return result

    def over(source: Value) -> Value:
        if isinstance(source, Sifted):
            return source.walk(folding._replace(unit=of_item))
        source = folding.source(source)
        if len(names) == 1 and (inside := quantifiers.varying_event(source)):
            return ranging(folding, names, Typed(OMEGA), lambda w: folding.when(inside(w), partial(rest, w)))
        return folding.combine(quantifiers.comprehension(names, source, rest))

    return branching(over, domain)


def of_clauses(
    whole: Form, outer: Bound, value: Callable[[Node, Bound], Value], claim: Callable[[Node, Bound], Term]
) -> Value:
    """A list or an image set. `value` and `claim` elaborate its parts."""

    def clause(node: Node, bound: Bound, folding: Folding) -> Value:
        first, last = node.children[0], node.children[-1]
        if isinstance(node, Binder):

            def rest(*row: Value) -> Value:
                return clause(last, {**bound, **dict(zip(node.names, row, strict=True))}, folding)

            return ranging(folding, node.names, value(first, bound), rest)
        if first is last:
            return folding.unit(value(first, bound))
        return folding.when(claim(first, bound), partial(clause, last, bound, folding))

    walk = partial(clause, whole.children[0], outer)
    return listed(walk) if whole.form == "clauses" else image(walk)


def of_one_clause(names: Sequence[str], source: Value, item: Callable[..., Value]) -> Value:
    return listed(lambda folding: ranging(folding, names, source, lambda *row: folding.unit(item(*row))))


def _fold(walk: Walk, combine: Callable[[Value], Value], nothing: Value, unit: Callable[[Value], Value]) -> Value:
    return walk(Folding(combine, lambda test, rest: chosen(test, rest, lambda: nothing), unit))


def _same(item: Value) -> Value:
    return item


def listed(walk: Walk) -> Items:
    def joined(parts: Value) -> Value:
        lists = as_list(parts)
        plain = not any(isinstance(each, Choice) for each in lists.segments)
        return concatenated(lists, as_list) if plain else flattened(lists, as_list)

    try:
        items = as_list(joined(Items([_fold(walk, joined, Items(()), lambda item: Items([item]))])))
    except Undecided:
        return Sifted(walk, None)
    return items if items.written is not None else Sifted(walk, items)


def _samples(walk: Walk) -> tuple[list[Value], bool]:
    """What an item may be, whatever the filters say; and whether the clauses only range over lists."""
    found: list[Value] = []
    obstacles: list[object] = []

    def source(domain: Value) -> Value:
        obstacles.extend([domain] * (not isinstance(domain, Items)))
        return Typed(OMEGA) if kind_of(domain) is EVENT else domain

    def regardless(test: Term, rest: Callable[[], Value]) -> Value:
        obstacles.append(test)
        with suppress(InputError):
            rest()
        return Typed(TRUE)

    def record(item: Value) -> Value:
        found.extend(branches(item))
        return Typed(TRUE)

    walk(Folding(lambda _: Typed(TRUE), regardless, record, source))
    return found, not obstacles


def _claims(op: Op, walk: Walk, test: Callable[[Value], Value]) -> Term:
    return as_claim(_fold(walk, partial(quantifiers.fold_claims, op), Typed(TRUE if op is Op.ALL else FALSE), test))


def _extreme(op: Op, walk: Walk) -> Value:
    """An item that is filtered out counts as a bound on those that are not."""

    def padded(op: Op, pad: Value) -> Value:
        return _fold(walk, lambda items: arithmetic.pointwise(op, Items([*as_list(items).segments, pad])), pad, _same)

    bound = padded(Op.MAXIMUM if op is Op.MINIMUM else Op.MINIMUM, Typed(ZERO))
    some = _claims(Op.ANY, walk, lambda _: Typed(TRUE))
    return provided(padded(op, bound), some)


def _folded(sifted: Sifted, name: str, function: Callable[..., Value]) -> Value:
    """A built-in function of the list, which goes through the clauses if it is a fold that can."""
    walk = sifted.walk
    if name == "len":
        return _fold(walk, lambda counts: arithmetic.add(as_list(counts)), Typed(ZERO), lambda _: Typed(ONE))
    if name in ("all", "any"):
        claim = _claims(Op.ALL if name == "all" else Op.ANY, walk, _same)
        return provided(Typed(claim), _claims(Op.ALL, walk, lambda _: Typed(TRUE)))
    if name in ("min", "max"):
        return _extreme(Op.MINIMUM if name == "min" else Op.MAXIMUM, walk)
    nothing = _NEUTRAL.get(name)
    kinds = set(map(kind_of, _samples(walk)[0])) if nothing else {None}
    if nothing is None or None in kinds or (name == "sum" and not kinds.isdisjoint(SETS)):
        return function(sifted)
    return _fold(walk, function, nothing, _same)


def image(walk: Walk) -> Value:
    """The set of the items. It has no value unless they all have."""
    samples, over_lists = _samples(walk)
    items = listed(walk)
    if (over_lists and samples) if isinstance(items, Sifted) else items.segments:
        return sets.literal(items)
    if not (domain := _all_like(samples)):
        return sets.literal(items) if items.segments else Empty(False)
    members = sets.builder("member", domain, lambda y: _claims(Op.ANY, walk, lambda x: Typed(relations.equal(y, x))))
    return provided(members, _claims(Op.ALL, walk, lambda x: Typed(quantifiers.defined(x))))


def _all_like(samples: Sequence[Value]) -> Value | None:
    """A set of all that is of their kind, if there is one."""
    together = branches(sets.literal(Items(samples)))[0]
    if isinstance(together, Family) and all(kind_of(each) is EVENT for each in samples):
        return Typed(FINEST)
    if not isinstance(together, Typed) or (together.frame and together.frame.free):
        return None
    kind = together.term.type
    return Typed(OMEGA) if kind is EVENT else Typed(Sets(kind, together.frame).everything(), together.frame)
