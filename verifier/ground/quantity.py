"""Comparisons of the quantity, which are events."""

from __future__ import annotations

from flint import fmpq

from verifier.core.errors import Code, InputError, NotConstant
from verifier.core.terms import Op, Term
from verifier.ground import relations
from verifier.ground.context import Context
from verifier.ground.kinds import as_number
from verifier.ground.quantifiers import listing
from verifier.ground.values import Empty, Quantity, Value
from verifier.space.worlds import MIRRORED, Scale


def compare(ctx: Context, relation: str, left: Value, right: Value) -> Value:
    assert isinstance(ctx.worlds, Scale)
    if relation == "in" and isinstance(left, Quantity):
        if isinstance(right, Term) and right.op is Op.INTERVAL:
            low, high = right.args
            return relations.combine(ctx, Op.AND, compare(ctx, ">=", left, low), compare(ctx, "<=", left, high))
        return relations.combine(ctx, Op.OR, Empty(), *(compare(ctx, "=", left, x) for x in listing(ctx, right)))
    if relation not in MIRRORED:
        raise InputError(Code.KIND, f"`{relation}` does not apply to the quantity", "compare it with a number: `x < 2`")
    if not isinstance(left, Quantity):
        relation, right = MIRRORED[relation], left
    try:
        bound = ctx.force(as_number(ctx, right))
    except NotConstant:
        bound = None
    if not isinstance(bound, fmpq):
        message = "a bound on the quantity must be a fixed rational number"
        raise InputError(Code.VALUE, message, "write it out, or range over a list of bounds")
    return ctx.event(ctx.worlds.between(*ctx.worlds.ends(relation, bound)))
