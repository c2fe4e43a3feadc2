"""Agents as terms, from statements or from the rows of a table."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from itertools import pairwise

from flint import fmpq

from verifier.core.algebra import Algebra, Event
from verifier.core.decimals import write_decimal
from verifier.core.errors import Code, InputError
from verifier.core.terms import Kind, Label, Op, Origin, Term, intern
from verifier.ground.arithmetic import order
from verifier.ground.context import Context, is_constant, mismatch
from verifier.ground.credences import constant_algebra, expectation
from verifier.ground.quantifiers import deferred
from verifier.ground.values import Items, Text, Value
from verifier.ground.worlds import Cut, Scale
from verifier.tables.panel import Panel, Range, Reply


def agent(ctx: Context, label: Label, frame: Term, statements: Callable[[Term], list[Term]], site: Hashable) -> Term:
    """The probabilities on the worlds whose marginal on the frame makes no statement false."""
    body = deferred(ctx, lambda own: ctx.claim(Op.AND, *statements(own)), intern(site), site, open=False)
    credal = ctx.term(Op.BUILDER, Kind.CREDAL, [ctx.term(Op.UNIVERSE, Kind.CREDAL, frame=frame)], body, frame)
    if frame.key != ctx.base.key:
        credal = ctx.term(Op.EXTENSION, Kind.CREDAL, [credal, frame], frame=ctx.base)
    return ctx.term(Op.AGENT, Kind.CREDAL, [credal, frame], label, ctx.base)


def ecb_spf(ctx: Context, *args: Value) -> Items:
    path, series, target = map(_text, args)
    if not isinstance(ctx.worlds, Scale):
        message = "the survey's bins are ranges of a quantity, but this file declares none"
        raise InputError(Code.TABLE, message, f"begin the file with `quantity {series} step 0.1`")
    assert ctx.span is not None
    ctx.symmetric = False
    panel = ctx.tables(path, series, target, ctx.span)
    bins = _tiling(ctx.worlds, panel)
    frame = constant_algebra(ctx, Algebra(bins))
    return Items(_respondent(ctx, panel, reply, bins, frame) for reply in panel.replies)


def _text(value: Value) -> str:
    if isinstance(value, Term) and value.kind is Kind.NUMBER and is_constant(value) and isinstance(value.data, fmpq):
        return write_decimal(value.data)
    if not isinstance(value, Text):
        raise mismatch(value, "text in double quotes")
    return value.text


def _ends(scale: Scale, values: Range) -> tuple[Cut | None, Cut | None]:
    low = None if values.low is None else scale.cut(values.low, not values.low_included)
    return low, None if values.high is None else scale.cut(values.high, values.high_included)


def _tiling(scale: Scale, panel: Panel) -> list[Event]:
    """The bins as events, once they are seen to cover the quantity with no gap, overlap or empty bin."""
    entries = panel.replies[0].entries
    ends = [_ends(scale, entry.event) for entry in entries]
    remedy = f"declare the step in which the bins are written, as `quantity {scale.name} step 0.1`"
    for (first, (_, high)), (second, (low, following)) in pairwise(zip(entries, ends, strict=True)):
        if high is None or low is None or high != low:
            fault = "leave a gap" if high and low and high < low else "overlap"
            message = f"the bins `{first.heading}` and `{second.heading}` {fault}"
            raise InputError(Code.TABLE, message, remedy, panel.header)
        if following is not None and following <= low:
            raise InputError(Code.TABLE, f"the bin `{second.heading}` holds no value", remedy, panel.header)
    if ends[-1][1] is not None:
        message = f"no bin lies above `{entries[-1].heading}`"
        raise InputError(Code.TABLE, message, "restore the top bin, such as `F5_0`", panel.header)
    return [scale.between(low, high) for low, high in ends]


def _respondent(ctx: Context, panel: Panel, reply: Reply, bins: list[Event], frame: Term) -> Term:
    label = Label(f"{panel.name} #{reply.label}", reply.label, reply.span)

    def statements(own: Term) -> list[Term]:
        stated = []
        for entry, worlds in zip(reply.entries, bins, strict=True):
            said = order(ctx, "=", expectation(ctx, own, ctx.event(worlds)), ctx.number(entry.probability))
            text = f"P({ctx.worlds.describe(worlds)}) = {write_decimal(entry.probability)}"
            stated.append(ctx.claim(Op.STATEMENT, said, data=Origin(label.name, reply.span, text)))
        return stated

    return agent(ctx, label, frame, statements, reply.span)
