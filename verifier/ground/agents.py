"""Agents as terms, from statements or from the rows of a table."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING

from flint import fmpq

from verifier.core.decimals import write_decimal
from verifier.core.terms import Kind, Label, Op, Origin, Term
from verifier.ground.arithmetic import order
from verifier.ground.context import Context, is_constant, mismatch
from verifier.ground.credences import constant_algebra, expectation
from verifier.ground.quantifiers import deferred
from verifier.ground.values import Items, Text, Value

if TYPE_CHECKING:
    from verifier.space.opinions import Opinion


def agent(ctx: Context, label: Label, frame: Term, statements: Callable[[Term], list[Term]], site: Hashable) -> Term:
    """The probabilities on the worlds whose marginal on the frame makes no statement false."""
    body = deferred(ctx, lambda own: ctx.claim(Op.AND, *statements(own)), ctx.keys.of(site), site, open=False)
    credal = ctx.term(Op.BUILDER, Kind.CREDAL, [ctx.term(Op.UNIVERSE, Kind.CREDAL, frame=frame)], body, frame)
    if frame.key != ctx.base.key:
        credal = ctx.term(Op.EXTENSION, Kind.CREDAL, [credal, frame], frame=ctx.base)
    return ctx.term(Op.AGENT, Kind.CREDAL, [credal, frame], label, ctx.base)


def panel(reader: str, ctx: Context, *args: Value) -> Items:
    from verifier.space.requests import request_of  # only a file with a table needs it

    request = request_of(reader, ctx.worlds, *map(_text, args))
    assert ctx.span is not None
    ctx.depend_on_order()
    return Items(holder(ctx, opinion) for opinion in ctx.tables(request, ctx.worlds, ctx.span).opinions)


def _text(value: Value) -> str:
    if isinstance(value, Term) and value.kind is Kind.NUMBER and is_constant(value) and isinstance(value.data, fmpq):
        return write_decimal(value.data)
    if not isinstance(value, Text):
        raise mismatch(value, "text in double quotes")
    return value.text


def holder(ctx: Context, opinion: Opinion) -> Term:
    """The agent who holds an opinion."""

    from verifier.space.opinions import relations  # only a file with a table needs it

    def statements(own: Term) -> list[Term]:
        stated = []
        for each in opinion.statements:
            probability = expectation(ctx, own, ctx.event(each.event))
            for relation, bound in relations(each):
                text = f"P({ctx.worlds.describe(each.event)}) {relation} {write_decimal(bound)}"
                sides = (ctx.number(bound), probability) if relation == ">=" else (probability, ctx.number(bound))
                said = order(ctx, "=" if relation == "=" else "<=", *sides)
                stated.append(ctx.claim(Op.STATEMENT, said, data=Origin(opinion.name, each.span, text)))
        return stated

    label = Label(opinion.name, opinion.label, opinion.span)
    return agent(ctx, label, constant_algebra(ctx, opinion.algebra), statements, (opinion.span, opinion.statements))
