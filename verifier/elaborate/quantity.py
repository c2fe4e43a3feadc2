"""Comparisons of the quantity, which are events."""

from __future__ import annotations

from verifier.core.errors import Undecided
from verifier.elaborate.formulas import NO_WORLDS, arguments, joined, rational
from verifier.elaborate.kinds import as_number
from verifier.elaborate.quantifiers import listing
from verifier.elaborate.values import Quantity, Run, Typed, Value
from verifier.kernel.terms import Constant, Op, Term
from verifier.space.scale import Scale, from_the_left
from verifier.space.worlds import Worlds


def compare(scale: Worlds | None, relation: str, left: Value, right: Value) -> Term:
    assert isinstance(scale, Scale)
    if relation == "in" and isinstance(left, Quantity):
        if isinstance(right, Typed) and (ends := arguments(right.term, Op.INTERVAL)):
            return joined(Op.CONJUNCTION, _event(scale, ">=", ends[0]), _event(scale, "<=", ends[1]))
        points = (as_number(each.sample if isinstance(each, Run) else each) for each in listing(right).segments)
        return joined(Op.DISJUNCTION, NO_WORLDS, *(_event(scale, "=", point) for point in points))
    is_left = isinstance(left, Quantity)
    return _event(scale, from_the_left(relation, is_left), as_number(right if is_left else left))


def _event(scale: Scale, relation: str, term: Term) -> Term:
    bound = rational(term)
    if bound is None and not term.free:
        raise Undecided("a bound on the quantity here is not plain arithmetic on written numbers")
    return Constant(scale.event(relation, bound))
