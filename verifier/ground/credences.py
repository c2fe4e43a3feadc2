"""Probabilities and credal sets: making them, applying them, and moving them between algebras."""

from __future__ import annotations

from verifier.core.algebra import Algebra, join, meet
from verifier.core.errors import Code, ValueFault
from verifier.core.terms import SET_KINDS, VECTOR_KINDS, Kind, Op, Term
from verifier.ground import relations
from verifier.ground.arithmetic import multiply, pointwise
from verifier.ground.context import Context, is_constant, is_weighted_probability, mismatch
from verifier.ground.kinds import (
    as_algebra,
    as_credence,
    as_event,
    as_list,
    as_number,
    as_sets,
    common_frame,
    marginal,
    placed,
    refines,
    reframed,
    single,
    vector,
)
from verifier.ground.values import Cells, Empty, Family, Given, Items, Loose, Value, kind_of, noun
from verifier.lang import mistakes


def gamble(ctx: Context, *entries: Value) -> Value:
    ctx.depend_on_order()
    numbers = [as_number(ctx, entry) for entry in entries]
    return vector(ctx, numbers, ctx.base) if len(numbers) == ctx.worlds.count else Loose(numbers, Kind.GAMBLE, ctx.span)


def _alone(ctx: Context, value: Value) -> Term:
    """A gamble on its own frame. A list of numbers serves as one."""
    value = gamble(ctx, *value.items) if isinstance(value, Items) else single(ctx, value)
    return placed(ctx, value, common_frame(ctx, [value]))


def prob(ctx: Context, *args: Value) -> Value:
    value = args[0] if len(args) == 1 else gamble(ctx, *args)
    if isinstance(value, Items):
        value = gamble(ctx, *value.items)
    if isinstance(value, Loose):
        return Loose(value.entries, Kind.PROBABILITY, value.span)
    if kind_of(value) in (Kind.CREDAL, Kind.GAMBLES) or isinstance(value, Empty | Family):
        (members,) = as_sets(ctx, [value])
        if members.kind is not Kind.VALUES:
            return ctx.term(Op.PROB, Kind.CREDAL, [members], frame=members.frame)
    payoffs = _alone(ctx, value)
    return ctx.term(Op.PROB, Kind.PROBABILITY, [payoffs], frame=payoffs.frame)


def normalize(ctx: Context, value: Value) -> Term:
    payoffs = _alone(ctx, value)
    return ctx.term(Op.NORMALIZE, Kind.PROBABILITY, [payoffs], frame=payoffs.frame)


def _against(ctx: Context, credence: Term, value: Value) -> tuple[Term, Term]:
    """A credence and a gamble on one frame. A gamble on the worlds serves if it is constant on each cell."""
    value = single(ctx, value)
    frame = common_frame(ctx, [credence, value])
    finer = isinstance(value, Term) and value.kind is Kind.GAMBLE and value.frame is ctx.base
    if isinstance(value, Term) and finer and frame.key != ctx.base.key and not is_weighted_probability(value):
        payoffs = ctx.force(value)
        for cell in ctx.force(frame).cells:
            if any(payoffs[world] != payoffs[min(cell)] for world in cell):
                message = f"this gamble cuts the cell {ctx.worlds.describe(cell)}: it pays unequally within it"
                raise ValueFault(
                    Code.TOO_FINE, message, "give one payoff to the whole cell, or split it in the algebra"
                )
        value = ctx.term(Op.COARSEN, Kind.GAMBLE, [value], frame=frame)
    return reframed(ctx, credence, frame), placed(ctx, value, frame)


def expectation(ctx: Context, subject: Value, argument: Value) -> Term:
    """`p(f)` and `p(f | B)`: a number, or for a credal set a set of values."""
    asked, condition = (argument.value, argument.condition) if isinstance(argument, Given) else (argument, None)
    credence, payoffs = _against(ctx, as_credence(ctx, subject), asked)
    given = [] if condition is None else [placed(ctx, as_event(ctx, condition), payoffs.frame)]
    if credence.kind is Kind.CREDAL:
        return ctx.term(Op.VALUES, Kind.VALUES, [credence, payoffs, *given])
    if not given:
        return ctx.term(Op.EXPECT, Kind.NUMBER, [credence, payoffs])
    if payoffs.op is Op.INDICATOR:
        both = as_event(ctx, relations.combine(ctx, Op.AND, payoffs.args[0], given[0].args[0]))
        joint = ctx.like(Op.INDICATOR, payoffs, both)
    else:
        joint = pointwise(ctx, Op.MULTIPLY, [payoffs, *given])
    return pointwise(ctx, Op.DIVIDE, [ctx.term(Op.EXPECT, Kind.NUMBER, [credence, f]) for f in (joint, *given)])


def _bound(ctx: Context, op: Op, args: tuple[Value, ...]) -> Term:
    values = expectation(ctx, *args) if len(args) == 2 else as_sets(ctx, args, Kind.VALUES)[0]
    if values.kind not in (Kind.NUMBER, Kind.VALUES):
        raise mistakes.bound_of_nothing()
    return values if values.kind is Kind.NUMBER else ctx.term(op, Kind.NUMBER, [values])


def lower(ctx: Context, *args: Value) -> Term:
    return _bound(ctx, Op.INFIMUM, args)


def upper(ctx: Context, *args: Value) -> Term:
    return _bound(ctx, Op.SUPREMUM, args)


def update(ctx: Context, subject: Value, evidence: Value) -> Term:
    credence, likelihood = _against(ctx, as_credence(ctx, subject), evidence)
    if likelihood.op is not Op.INDICATOR:
        likelihood = ctx.term(Op.LIKELIHOOD, Kind.GAMBLE, [likelihood], frame=likelihood.frame)
    if credence.kind is Kind.CREDAL:
        return ctx.like(Op.UPDATE, credence, credence, likelihood)
    return normalize(ctx, pointwise(ctx, Op.MULTIPLY, [credence, likelihood]))


def _on_finer(ctx: Context, subject: Value, frame: Term) -> Term:
    """A credence that can be read on the frame."""
    members = subject.listed() if isinstance(subject, Family) else [subject]
    if members and any(isinstance(each, Loose) for each in members):
        on_frame = [placed(ctx, each, frame) for each in members]
        subject = Family([(Items(on_frame), None)]) if isinstance(subject, Family) else on_frame[0]
    credence = as_credence(ctx, subject)
    assert credence.frame is not None
    if not refines(ctx, credence.frame, frame):
        cell = next(cell for cell in ctx.force(frame).cells if cell not in credence.algebra)
        message = f"the cell {ctx.worlds.describe(cell)} is no event of the algebra that this credence lives on"
        raise ValueFault(Code.SPACE, message, "take its `extension` first, or use a coarser algebra")
    return credence


def _has_no_cells(algebra: Term) -> bool:
    """Nothing lives on such an algebra, so it is never made a frame."""
    return is_constant(algebra) and not algebra.data


def restrict(ctx: Context, subject: Value, algebra: Value) -> Value:
    frame = as_algebra(algebra)
    credence = _on_finer(ctx, subject, frame)
    if _has_no_cells(frame):  # all weight is lost
        return prob(ctx, multiply(ctx, ctx.number(0), credence))
    return credence if credence.frame and credence.frame.key == frame.key else marginal(ctx, credence, frame)


def extension(ctx: Context, subject: Value, algebra: Value) -> Term:
    frame = as_algebra(algebra)
    (credal,) = as_sets(ctx, [_on_finer(ctx, subject, frame)])
    if _has_no_cells(frame):  # on the worlds, that asks as little as agreeing on `omega`
        assert credal.frame is not None
        credal = ctx.term(Op.EXTENSION, Kind.CREDAL, [credal, credal.frame], frame=ctx.base)
        frame = constant_algebra(ctx, Algebra([ctx.worlds.omega]))
    return ctx.term(Op.EXTENSION, Kind.CREDAL, [credal, frame], frame=ctx.base)


def constant_algebra(ctx: Context, algebra: Algebra) -> Term:
    return ctx.base if len(algebra) == ctx.worlds.count else ctx.term(Op.CONSTANT, Kind.ALGEBRA, data=algebra)


def partition(ctx: Context, cells: Value) -> Term:
    events = [ctx.force(as_event(ctx, cell)) for cell in as_list(cells)]
    owner: dict[int, int] = {}
    for position, event in enumerate(events):
        for world in event:
            if (first := owner.setdefault(world, position)) != position:
                shared = ctx.worlds.describe(events[first] & event)
                message = f"cells {first + 1} and {position + 1} overlap: both hold {shared}"
                raise ValueFault(Code.OVERLAP, message, "make the cells disjoint, as in `[A, B and not A]`")
    return constant_algebra(ctx, Algebra(events))


def algebra_of(ctx: Context, value: Value) -> Value:
    if isinstance(value, Term) and value.op is Op.AGENT:
        return value.args[1]
    if isinstance(value, Term) and value.frame and value.kind in (*VECTOR_KINDS, *SET_KINDS):
        if value.kind is Kind.PROBABILITY or value.frame.key != ctx.base.key:
            return ctx.provided(value.frame, value)
        raise mistakes.no_agent(noun(value))
    raise mismatch(value, "an agent")


def _algebras(ctx: Context, values: Value) -> list[Algebra]:
    return [ctx.force(as_algebra(each)) for each in as_list(values)]


def join_of(ctx: Context, values: Value) -> Term:
    return constant_algebra(ctx, join(_algebras(ctx, values)))


def meet_of(ctx: Context, values: Value) -> Term:
    algebras = _algebras(ctx, values)
    return constant_algebra(ctx, meet(algebras)) if algebras else ctx.base


def cells(ctx: Context, algebra: Value) -> Items:
    return Cells(map(ctx.event, ctx.force(as_algebra(algebra)).cells), ctx.depend_on_order)


def space(ctx: Context, value: Value) -> Term:
    algebra = as_algebra(value)
    if is_constant(algebra):
        return ctx.event(algebra.data.space)
    return ctx.event(ctx.worlds.omega) if algebra.frame else ctx.term(Op.SPACE, Kind.EVENT, [algebra], frame=ctx.base)
