"""Comparisons of the quantity, which are events."""

from __future__ import annotations

from verifier.core.errors import Code, InputError, Undecided
from verifier.elaborate.formulas import NO_WORLDS, arguments, joined, rational
from verifier.elaborate.kinds import as_number
from verifier.elaborate.quantifiers import listing
from verifier.elaborate.values import Quantity, Run, Typed, Value
from verifier.kernel.terms import Constant, Op, Term
from verifier.space.worlds import MIRRORED, Scale


def compare(scale: Scale, relation: str, left: Value, right: Value) -> Term:
    if relation == "in" and isinstance(left, Quantity):
        if isinstance(right, Typed) and (ends := arguments(right.term, Op.INTERVAL)):
            return joined(Op.CONJUNCTION, _event(scale, ">=", ends[0]), _event(scale, "<=", ends[1]))
        points = (as_number(each.sample if isinstance(each, Run) else each) for each in listing(right).segments)
        return joined(Op.DISJUNCTION, NO_WORLDS, *(_event(scale, "=", point) for point in points))
    if relation not in MIRRORED:
        raise InputError(Code.KIND, f"`{relation}` does not apply to the quantity", "compare it with a number: `x < 2`")
    if isinstance(left, Quantity):
        return _event(scale, relation, as_number(right))
    return _event(scale, MIRRORED[relation], as_number(left))


def _event(scale: Scale, relation: str, term: Term) -> Term:
    bound = rational(term)
    if bound is None and not term.free:
        raise Undecided("a bound on the quantity here is not plain arithmetic on written numbers")
    if bound is None:
        message = "a bound on the quantity must be a fixed rational number"
        raise InputError(Code.VALUE, message, "write it out, or range over a list of bounds")
    return Constant(scale.between(*scale.ends(relation, bound)))
