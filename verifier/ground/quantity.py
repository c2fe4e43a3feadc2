"""Comparisons of the quantity, which are events."""

from __future__ import annotations

from verifier.core.errors import NotConstant
from verifier.core.terms import Op, Term
from verifier.ground import relations
from verifier.ground.context import Context
from verifier.ground.kinds import as_number
from verifier.ground.quantifiers import listing
from verifier.ground.values import Empty, Quantity, Value
from verifier.space.scale import Scale, from_the_left


def compare(ctx: Context, relation: str, left: Value, right: Value) -> Value:
    assert isinstance(ctx.worlds, Scale)
    if relation == "in" and isinstance(left, Quantity):
        if isinstance(right, Term) and right.op is Op.INTERVAL:
            low, high = right.args
            return relations.combine(ctx, Op.AND, compare(ctx, ">=", left, low), compare(ctx, "<=", left, high))
        return relations.combine(ctx, Op.OR, Empty(), *(compare(ctx, "=", left, x) for x in listing(ctx, right)))
    is_left = isinstance(left, Quantity)
    relation = from_the_left(relation, is_left)
    try:
        bound = ctx.force(as_number(ctx, right if is_left else left))
    except NotConstant:
        bound = None
    return ctx.event(ctx.worlds.event(relation, bound))
