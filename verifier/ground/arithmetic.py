"""`+ - * / ^` and the order relations, on numbers, gambles, sets and lists."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import chain

from flint import fmpq

from verifier.core.terms import SET_KINDS, VECTOR_KINDS, Kind, Op, Term
from verifier.ground.context import Context, is_constant
from verifier.ground.kinds import as_list, as_number, as_numeric, as_sets
from verifier.ground.values import Empty, Family, Items, Value, can_be_event, kind_of
from verifier.lang import mistakes

_SCALARS = (Kind.NUMBER, Kind.VALUES)


def pointwise(ctx: Context, op: Op, values: Sequence[Value]) -> Term:
    args, frame = as_numeric(ctx, values)
    if all(arg.frame is None and is_constant(arg) and isinstance(arg.data, fmpq) for arg in args):
        if op is Op.ADD:
            return ctx.number(sum((arg.data for arg in args), fmpq(0)))
        if op is Op.MULTIPLY and sum(arg.data.height_bits() for arg in args) < 10_000:
            return ctx.number(math.prod((arg.data for arg in args), start=fmpq(1)))
        if op is Op.DIVIDE and args[1].data:
            return ctx.number(args[0].data / args[1].data)
    return ctx.term(op, Kind.NUMBER if frame is None else Kind.GAMBLE, args, frame=frame)


def _is_set(value: Value) -> bool:
    return kind_of(value) in SET_KINDS or isinstance(value, Empty | Family)


def _is_expectation(value: Value) -> bool:
    """Whether this is `K(f)`, or a sum of multiples of such and of numbers."""
    if not isinstance(value, Term) or value.kind is not Kind.VALUES:
        return False
    parts = [arg for arg in value.args if arg.kind is Kind.VALUES and (arg.op is not Op.FINITE or len(arg.args) != 1)]
    return value.op is Op.VALUES or (
        value.op in (Op.SUM, Op.SCALE) and bool(parts) and all(map(_is_expectation, parts))
    )


def add(ctx: Context, *values: Value) -> Value:
    if any(isinstance(value, Items) for value in values):
        lists = [as_list(value) for value in values]
        mistakes.require_short(sum(map(len, lists)))
        return Items(chain.from_iterable(lists))
    if values and all(isinstance(value, Empty) for value in values):
        return values[0]
    # Unless another set is added, `{}` is the empty event, and beside a gamble `K(A)` is a number.
    beside_gamble = any(kind_of(value) in (Kind.EVENT, *VECTOR_KINDS) for value in values)
    if all(not _is_set(x) or can_be_event(x) or (beside_gamble and _is_expectation(x)) for x in values):
        return pointwise(ctx, Op.ADD, values)
    sets = as_sets(ctx, [Family([(Items([x]), None)]) if kind_of(x) is Kind.EVENT else x for x in values])
    return ctx.term(Op.SUM, Kind.GAMBLES if sets[0].frame else Kind.VALUES, sets, frame=sets[0].frame)


def _scale(ctx: Context, factor: Value, value: Value) -> Term:
    (members,) = as_sets(ctx, [value])
    kind = Kind.GAMBLES if members.frame else Kind.VALUES
    return ctx.term(Op.SCALE, kind, [as_number(ctx, factor), members], frame=members.frame)


def multiply(ctx: Context, left: Value, right: Value) -> Value:
    for factor, other in ((left, right), (right, left)):
        scalar = kind_of(factor) is Kind.NUMBER or (kind_of(factor) is Kind.VALUES and kind_of(other) not in _SCALARS)
        if scalar and isinstance(other, Empty):
            return ctx.provided(other, as_number(ctx, factor))
        if scalar and _is_set(other):
            return _scale(ctx, factor, other)
    return pointwise(ctx, Op.MULTIPLY, [left, right])


def negate(ctx: Context, value: Value) -> Value:
    return multiply(ctx, ctx.number(-1), value)


def divide(ctx: Context, left: Value, right: Value) -> Value:
    if _is_set(left) and kind_of(right) in _SCALARS:
        return multiply(ctx, pointwise(ctx, Op.DIVIDE, [ctx.number(1), right]), left)
    return pointwise(ctx, Op.DIVIDE, [left, right])


def order(ctx: Context, relation: str, left: Value, right: Value) -> Term:
    """`<`, `<=`, `>`, `>=` or `=`, at every world."""
    args, _ = as_numeric(ctx, [left, right])
    return ctx.claim(Op.COMPARE, *args, data=relation)
