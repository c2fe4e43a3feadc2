"""Reading a value as the kind that an operation requires, and bringing values onto one frame."""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpq

from verifier.core.algebra import Algebra
from verifier.core.errors import Code, InputError, NotConstant, ValueFault
from verifier.core.terms import MEMBER_KIND, SET_KINDS, VECTOR_KINDS, Body, Kind, Op, Term, claim
from verifier.ground.context import Context, is_constant, is_weighted_probability, mismatch
from verifier.ground.values import (
    Assessment,
    Empty,
    Family,
    Items,
    Loose,
    Mapped,
    Quantity,
    Value,
    can_be_event,
    kind_of,
)
from verifier.lang import mistakes


def as_claim(value: Value) -> Term:
    return _exactly(value, Kind.CLAIM)


def as_algebra(value: Value) -> Term:
    return _exactly(value, Kind.ALGEBRA)


def _exactly(value: Value, kind: Kind) -> Term:
    if not isinstance(value, Term) or value.kind is not kind:
        raise mismatch(value, kind.value)
    return value


def as_event(ctx: Context, value: Value) -> Term:
    if isinstance(value, Empty):
        return ctx.event(frozenset())
    if isinstance(value, Family):
        raise mistakes.family_for_event()
    return _exactly(value, Kind.EVENT)


def written_out(ctx: Context, members: Sequence[Value]) -> Items:
    """The members of a list or set, as typed. Among events, `{}` is the empty event."""
    if any(kind_of(each) is Kind.EVENT for each in members) and all(map(can_be_event, members)):
        return Items(as_event(ctx, each) for each in members)
    return Items(members)


def as_list(value: Value) -> Sequence[Value]:
    if isinstance(value, Mapped):
        raise NotConstant("a list over all the events or algebras here would be too long to write out")
    if not isinstance(value, Items):
        raise mismatch(value, "a list")
    return value.items


def as_assessment(value: Value) -> Assessment:
    if not isinstance(value, Assessment):
        raise mismatch(value, "an assessment")
    return value


def single(ctx: Context, value: Value) -> Value:
    """A set of one member serves where a number, a probability or a gamble is required."""
    if isinstance(value, Term) and value.kind in SET_KINDS:
        return ctx.term(Op.ONLY, MEMBER_KIND[value.kind], [value], frame=value.frame)
    return value


def as_number(ctx: Context, value: Value) -> Term:
    return _exactly(single(ctx, value) if kind_of(value) is Kind.VALUES else value, Kind.NUMBER)


def as_credence(ctx: Context, value: Value) -> Term:
    if kind_of(value) is Kind.PROBABILITY:
        return placed(ctx, value, value.frame if isinstance(value, Term) else ctx.base)
    if kind_of(value) is not Kind.CREDAL and not isinstance(value, Empty | Family):
        raise mismatch(value, mistakes.CREDENCE)
    (term,) = as_sets(ctx, [value], Kind.CREDAL)
    if term.kind is not Kind.CREDAL:
        raise mismatch(term, mistakes.CREDENCE)
    return term


def as_numeric(ctx: Context, values: Sequence[Value]) -> tuple[list[Term], Term | None]:
    """Numbers, and gambles on the one frame that is returned with them."""
    singles = [single(ctx, value) for value in values]
    if all(kind_of(value) is Kind.NUMBER for value in singles):
        return [as_number(ctx, value) for value in singles], None
    frame = common_frame(ctx, singles)
    return [as_number(ctx, x) if kind_of(x) is Kind.NUMBER else placed(ctx, x, frame) for x in singles], frame


def vector(ctx: Context, entries: Sequence[Term], frame: Term) -> Term:
    ctx.depend_on_order()
    if all(map(is_constant, entries)):
        return ctx.term(Op.CONSTANT, Kind.GAMBLE, data=tuple(entry.data for entry in entries), frame=frame)
    return ctx.term(Op.VECTOR, Kind.GAMBLE, entries, frame=frame)


def placed(ctx: Context, value: Value, frame: Term | None) -> Term:
    """A gamble or probability on the frame. An event is its indicator, and a number a constant."""
    assert frame is not None
    if isinstance(value, Loose):
        cells = len(ctx.force(frame))
        if len(value.entries) != cells:
            places = "worlds" if frame.key == ctx.base.key else "cells in its algebra"
            message = f"this {value.kind.name.lower()} has {len(value.entries)} entries, but there are {cells} {places}"
            raise InputError(Code.LENGTH, message, f"give one number for each of the {cells}, in order", value.span)
        gamble = vector(ctx, value.entries, frame)
        return gamble if value.kind is Kind.GAMBLE else ctx.term(Op.PROB, value.kind, [gamble], frame=frame)
    if isinstance(value, Quantity):
        raise mistakes.quantity_for_gamble()
    if isinstance(value, Empty | Family) or kind_of(value) is Kind.EVENT:
        event = as_event(ctx, value)
        require_measurable(ctx, event, frame)
        return ctx.term(Op.INDICATOR, Kind.GAMBLE, [event], frame=frame)
    if not isinstance(value, Term) or value.kind not in (*VECTOR_KINDS, Kind.NUMBER):
        raise mismatch(value, "a number, an event or a gamble")
    if value.kind is Kind.NUMBER:
        return ctx.term(Op.ADD, Kind.GAMBLE, [value], frame=frame)
    return reframed(ctx, value, frame)


def require_measurable(ctx: Context, event: Term, frame: Term) -> None:
    """An event may reach outside the frame's space, where nothing has weight, but it may cut no cell."""
    if frame.key == ctx.base.key or (event.op is Op.VARIABLE and event.frame and event.frame.key == frame.key):
        return
    if event.open:
        if event.op in (Op.UNION, Op.INTERSECTION, Op.COMPLEMENT):
            for part in event.args:
                require_measurable(ctx, part, frame)
            return
        if event.op is Op.VARIABLE and event.frame and not event.frame.open and refines(ctx, frame, event.frame):
            return
    worlds = ctx.force(event)
    if frame.open and len(worlds) in (0, ctx.worlds.count):
        return
    algebra: Algebra = ctx.force(frame)
    if cell := algebra.cut_by(worlds):
        message = f"the event {ctx.worlds.describe(worlds)} cuts the cell {ctx.worlds.describe(cell)}"
        raise ValueFault(Code.TOO_FINE, message, "speak only of whole cells, or split that cell in the algebra")
    if worlds and worlds.isdisjoint(algebra.space):
        message = f"the event {ctx.worlds.describe(worlds)} lies outside every cell of the algebra"
        raise ValueFault(Code.TOO_FINE, message, "add it to the algebra as a cell; worlds left out have probability 0")


def refines(ctx: Context, fine: Term, coarse: Term) -> bool:
    return fine.key in (coarse.key, ctx.base.key) or bool(ctx.force(fine).refines(ctx.force(coarse)))


def _is_flexible(ctx: Context, term: Term) -> bool:
    """Whether this is `probs`, or made from it alone, so that it takes the space of what it meets."""
    if term.op in (Op.BUILDER, Op.COMPLEMENT, Op.SCALE) and term.kind in SET_KINDS:
        return _is_flexible(ctx, term.args[-1])
    return term.op in (Op.UNIVERSE, Op.ORTHANT) and term.frame is ctx.base


def common_frame(ctx: Context, values: Sequence[Value]) -> Term:
    """The coarsest frame among the values. `reframed` reports those that cannot be brought onto it."""
    frame = ctx.base
    for value in values:
        framed = isinstance(value, Term) and value.kind is not Kind.EVENT and value.frame
        if framed and refines(ctx, frame, framed):
            frame = framed
    return frame


def reframed(ctx: Context, term: Term, frame: Term) -> Term:
    assert term.frame is not None
    if term.frame.key == frame.key:
        return term
    if term.kind is Kind.PROBABILITY and refines(ctx, term.frame, frame):
        return marginal(ctx, term, frame)
    if _is_flexible(ctx, term) or (term.kind is Kind.GAMBLE and is_weighted_probability(term)):
        args = [reframed(ctx, arg, frame) if arg.frame else arg for arg in term.args]
        return ctx.term(term.op, term.kind, args, term.data, frame)
    sizes = [len(ctx.force(each)) for each in (term.frame, frame)]
    message = f"{term.kind.value} on {sizes[0]} cells meets a value on another algebra, of {sizes[1]} cells"
    raise ValueFault(Code.SPACE, message, "bring both onto one algebra with `restrict` or `extension`")


def marginal(ctx: Context, credence: Term, frame: Term) -> Term:
    """Has no value where the frame leaves out a world that has weight."""
    assert credence.frame is not None
    if covers(ctx, frame, credence.frame):
        return ctx.term(Op.MARGINAL, credence.kind, [credence], frame=frame)
    totals = ctx.term(Op.MARGINAL, Kind.GAMBLES if credence.kind in SET_KINDS else Kind.GAMBLE, [credence], frame=frame)
    return ctx.term(Op.PROB, credence.kind, [totals], frame=frame)


def covers(ctx: Context, algebra: Term, frame: Term) -> bool:
    """Whether an algebra that the frame refines has the frame's whole space."""
    if algebra.op is Op.VARIABLE:
        return algebra.frame is not None
    return len(ctx.force(algebra).space) == len(ctx.force(frame).space)


def finite_set(ctx: Context, members: Sequence[Value], frame: Term | None = None) -> Term:
    """Of numbers, of probabilities, or else of gambles."""
    members = [single(ctx, member) for member in members]
    kinds = set(map(kind_of, members))
    if kinds == {Kind.NUMBER} and frame is None:
        return ctx.term(Op.FINITE, Kind.VALUES, [as_number(ctx, member) for member in members])
    frame = frame or common_frame(ctx, members)
    kind = Kind.CREDAL if kinds == {Kind.PROBABILITY} else Kind.GAMBLES
    return ctx.term(Op.FINITE, kind, [placed(ctx, member, frame) for member in members], frame=frame)


def as_sets(ctx: Context, values: Sequence[Value], default: Kind = Kind.GAMBLES) -> list[Term]:
    """Sets of values, or sets on one frame. A lone number or gamble is a set of one.

    A credal set stays one among sets of gambles. `{}` takes the kind of the others, or else `default`.
    """
    contents = [_set_or_members(ctx, value) for value in values]
    flat = [each for content in contents for each in ([content] if isinstance(content, Term) else content)]
    kinds = {MEMBER_KIND.get(kind, kind) if kind else None for kind in map(kind_of, flat)}
    if kinds == {Kind.NUMBER, Kind.PROBABILITY}:
        raise mismatch(next(each for each in flat if kind_of(each) in (Kind.CREDAL, Kind.PROBABILITY)), "a number")
    by_members = {(): default, (Kind.NUMBER,): Kind.VALUES, (Kind.PROBABILITY,): Kind.CREDAL}
    kind = by_members.get(tuple(kinds), Kind.GAMBLES)  # type: ignore[arg-type]
    frame = None if kind is Kind.VALUES else common_frame(ctx, flat)
    return [_as_set(ctx, content, kind, frame) for content in contents]


def as_gambles(ctx: Context, value: Value) -> Term:
    """A set of gambles on the worlds, where a number is a constant gamble."""
    return as_sets(ctx, [value, ctx.term(Op.UNIVERSE, Kind.GAMBLES, frame=ctx.base)])[0]


def _set_or_members(ctx: Context, value: Value) -> Term | Sequence[Value]:
    if isinstance(value, Term) and value.kind in SET_KINDS:
        return value
    if isinstance(value, Empty):
        return []
    if isinstance(value, Family) and (members := value.listed()) is not None:
        return members
    if isinstance(value, Term) and value.kind is Kind.EVENT and len(worlds := ctx.force(value)) != 1:
        if not worlds:
            return []
        raise mistakes.event_for_set()
    if kind_of(value) not in (Kind.NUMBER, Kind.EVENT, *VECTOR_KINDS):
        raise mismatch(value, "a set")
    return [value]


def _as_set(ctx: Context, content: Term | Sequence[Value], kind: Kind, frame: Term | None) -> Term:
    if not isinstance(content, Term):
        return finite_set(ctx, content, frame) if content else ctx.term(Op.FINITE, kind, frame=frame)
    if frame is None:
        return content
    if content.kind is Kind.VALUES:
        return _constant_gambles(ctx, content, frame)
    return reframed(ctx, content, frame)


def _constant_gambles(ctx: Context, values: Term, frame: Term) -> Term:
    """The set with one constant gamble for each of the values."""
    if values.op is Op.FINITE:
        return finite_set(ctx, values.args, frame)
    if values.op is Op.UNION:
        return ctx.term(Op.UNION, Kind.GAMBLES, [_constant_gambles(ctx, x, frame) for x in values.args], frame=frame)
    if _is_complement(values):
        raise mistakes.ambiguous_complement()
    if frame.open:
        raise NotConstant("this needs the cells of an algebra that is a variable")

    def is_one_of_them(gamble: Term) -> Term:
        first = Term(Op.ENTRY, Kind.NUMBER, [gamble], 0)
        return claim(Op.AND, Term(Op.COMPARE, Kind.CLAIM, [gamble, first], "="), claim(Op.MEMBER, first, values))

    body = Body(is_one_of_them, ("constant gambles", values.key), "constant gambles", values.open)
    gambles = ctx.term(Op.UNIVERSE, Kind.GAMBLES, frame=frame)
    return ctx.needing(ctx.term(Op.BUILDER, Kind.GAMBLES, [gambles], body, frame), values)


def _is_complement(values: Term) -> bool:
    parts = (_is_complement(arg) for arg in values.args if arg.kind is Kind.VALUES)
    return values.op is Op.COMPLEMENT or (all if values.op is Op.INTERSECTION else any)(parts)


def united_kind(sets: Sequence[Term]) -> Kind:
    kinds = {each.kind for each in sets}
    return kinds.pop() if len(kinds) == 1 else Kind.GAMBLES


def as_index(ctx: Context, value: Value, length: int) -> int:
    """A position from 1, as one from 0."""
    index = ctx.force(as_number(ctx, value))
    if not isinstance(index, fmpq) or index.q != 1 or not 1 <= index <= length:
        raise mistakes.no_item(index if isinstance(index, fmpq) else "an irrational number", length)
    return int(index.p) - 1
