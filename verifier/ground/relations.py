"""`=`, `in`, `subset` and the connectives, on every kind that has them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from verifier.core.errors import Undecided
from verifier.core.terms import SET_KINDS, VECTOR_KINDS, Kind, Op, Term
from verifier.ground.arithmetic import order, pointwise
from verifier.ground.context import Context, is_constant, mismatch
from verifier.ground.kinds import (
    as_assessment,
    as_claim,
    as_event,
    as_list,
    as_number,
    as_sets,
    common_frame,
    placed,
    reframed,
    single,
    united_kind,
)
from verifier.ground.quantifiers import of_every_member
from verifier.ground.values import Assessment, Domain, Empty, Family, Function, Items, Text, Value, kind_of, noun
from verifier.lang import mistakes

_NUMERIC = (Kind.NUMBER, *VECTOR_KINDS)


def _are_events(values: Sequence[Value]) -> bool:
    return all(kind_of(value) is Kind.EVENT or isinstance(value, Empty) for value in values)


def _are_families(values: Sequence[Value]) -> bool:
    """Whether these sets are related through their members, and not as sets of numbers or gambles."""
    if any(kind_of(value) in (*SET_KINDS, *_NUMERIC) for value in values):
        return False
    return any(isinstance(x, Family | Domain | Items) or kind_of(x) in (Kind.ALGEBRA, Kind.ALGEBRAS) for x in values)


def equal(ctx: Context, left: Value, right: Value) -> Term:
    return as_claim(ctx.branching(partial(_equal, ctx), left, right, in_lists=False))


def _equal(ctx: Context, left: Value, right: Value) -> Term:
    pair, kinds = (left, right), {kind_of(left), kind_of(right)}
    if isinstance(left, Items) and isinstance(right, Items):
        if len(left.items) != len(right.items):
            return ctx.truth(False)
        return ctx.claim(Op.AND, *(equal(ctx, a, b) for a, b in zip(left.items, right.items, strict=True)))
    if isinstance(left, Text) and isinstance(right, Text):
        return ctx.truth(left.text == right.text)
    if isinstance(left, Assessment) and isinstance(right, Assessment):
        return _on_both_sides(ctx, Op.EQUAL, left, right)
    if kinds == {Kind.CLAIM}:
        return ctx.claim(Op.IFF, as_claim(left), as_claim(right))
    if isinstance(left, Term) and isinstance(right, Term) and kinds == {Kind.ALGEBRA}:
        return ctx.claim(Op.EQUAL, left, right)
    if _are_events(pair):
        return ctx.claim(Op.EQUAL, as_event(ctx, left), as_event(ctx, right))
    if Kind.CLAIM in kinds or any(isinstance(value, Items | Text | Assessment | Function) for value in pair):
        raise mistakes.incomparable(*map(noun, pair))
    if _are_families(pair):
        return ctx.claim(Op.AND, subset(ctx, left, right), subset(ctx, right, left))
    if kinds <= {*_NUMERIC, Kind.EVENT}:
        return order(ctx, "=", left, right)
    if kinds & {Kind.ALGEBRA, Kind.ALGEBRAS} or kinds in ({Kind.VALUES, Kind.EVENT}, {Kind.CREDAL, Kind.EVENT}):
        raise mistakes.incomparable(*map(noun, pair))
    return ctx.claim(Op.EQUAL, *as_sets(ctx, pair))


def _on_both_sides(ctx: Context, op: Op, left: Assessment, right: Assessment) -> Term:
    sides = ((left.accepted, right.accepted), (left.rejected, right.rejected))
    return ctx.needing(ctx.claim(Op.AND, *(ctx.claim(op, *side) for side in sides)), *sides[0], *sides[1])


def subset(ctx: Context, left: Value, right: Value) -> Term:
    pair = (left, right)
    if isinstance(left, Assessment) or isinstance(right, Assessment):
        return _on_both_sides(ctx, Op.SUBSET, as_assessment(left), as_assessment(right))
    if _are_events(pair):
        return ctx.claim(Op.SUBSET, as_event(ctx, left), as_event(ctx, right))
    if isinstance(left, Term) and isinstance(right, Term) and left.kind is right.kind is Kind.ALGEBRA:
        return ctx.claim(Op.SUBSET, left, right)
    if _are_families(pair) or isinstance(left, Items) or isinstance(right, Items):
        inside = Function(lambda each: member(ctx, each, right), "member", [right])
        return ctx.needing(of_every_member(ctx, "member", left, inside), right)
    if Kind.EVENT in map(kind_of, pair):
        raise mistakes.incomparable(*map(noun, pair))
    return ctx.claim(Op.SUBSET, *as_sets(ctx, pair))


def member(ctx: Context, item: Value, container: Value) -> Term:
    return as_claim(ctx.branching(partial(_member, ctx), item, container, in_lists=False))


def _member(ctx: Context, item: Value, container: Value) -> Term:
    if isinstance(container, Items | Empty):
        items = container.items if isinstance(container, Items) else ()
        return ctx.needing(ctx.claim(Op.OR, *(equal(ctx, item, each) for each in items)), item)
    if isinstance(container, Family):
        options = []
        for source, test in container.parts:
            passes = [ctx.claim(Op.HOLDS, as_claim(ctx.call(test, item)))] if test else []
            options.append(ctx.claim(Op.AND, member(ctx, item, source), *passes))
        return ctx.needing(ctx.claim(Op.OR, *options), item, container)
    if isinstance(container, Domain):
        return _in_domain(ctx, item, container)
    if isinstance(container, Term) and container.kind is Kind.EVENT:
        if not (isinstance(item, Term) and item.kind is Kind.EVENT and is_constant(item) and len(item.data) == 1):
            raise mistakes.no_world(noun(item))
        return ctx.claim(Op.SUBSET, item, container)
    if isinstance(container, Term) and container.kind is Kind.ALGEBRA:
        return ctx.claim(Op.MEMBER, as_event(ctx, item), container)
    if isinstance(container, Term) and container.kind is Kind.ALGEBRAS:
        if not (isinstance(item, Term) and item.kind is Kind.ALGEBRA):
            raise mismatch(item, "an algebra")
        space = ctx.term(Op.SPACE, Kind.EVENT, [item], frame=ctx.base)
        if container.data:
            return ctx.claim(Op.NOT, ctx.claim(Op.EQUAL, space, ctx.event(frozenset())))
        return ctx.claim(Op.EQUAL, space, ctx.event(ctx.worlds.omega))
    (members,) = as_sets(ctx, [container])
    item = single(ctx, item)
    if members.kind is Kind.VALUES and kind_of(item) in (Kind.GAMBLE, Kind.PROBABILITY, Kind.EVENT):
        payoffs = placed(ctx, item, common_frame(ctx, [item]))
        everything = ctx.term(Op.UNIVERSE, Kind.GAMBLES, frame=payoffs.frame)
        return ctx.claim(Op.MEMBER, payoffs, as_sets(ctx, [members, everything])[0])
    if members.kind is Kind.VALUES and members.op is Op.FINITE and kind_of(item) is not Kind.NUMBER:
        return ctx.needing(member(ctx, item, Items(members.args)), members)
    if members.kind is Kind.VALUES:
        return ctx.claim(Op.MEMBER, as_number(ctx, item), members)
    frame = common_frame(ctx, [item, members])
    return ctx.claim(Op.MEMBER, placed(ctx, item, frame), reframed(ctx, members, frame))


def _in_domain(ctx: Context, item: Value, domain: Domain) -> Term:
    if domain.name == "assessments":
        return ctx.needing(ctx.truth(True), as_assessment(item).accepted, as_assessment(item).rejected)
    if domain.name not in ("weights", "profiles", "grid"):
        raise Undecided(f"membership of `{domain.name}` is not decided; quantify over it instead")
    items = as_list(item)
    if len(items) != ctx.size.agents:
        return ctx.truth(False)
    if domain.name != "weights":
        return ctx.claim(Op.AND, *(member(ctx, each, domain.factors[0]) for each in items))
    return as_claim(ctx.branching(partial(_are_weights, ctx), *items))


def _are_weights(ctx: Context, *items: Value) -> Term:
    signs = [order(ctx, ">=", as_number(ctx, each), ctx.number(0)) for each in items]
    return ctx.claim(Op.AND, *signs, order(ctx, "=", pointwise(ctx, Op.ADD, items), ctx.number(1)))


def combine(ctx: Context, op: Op, *values: Value) -> Value:
    """`and` or `or`, by `op`: of claims, events, sets or assessments."""
    as_set = Op.INTERSECTION if op is Op.AND else Op.UNION
    if any(kind_of(value) is Kind.CLAIM for value in values):
        return ctx.claim(op, *map(as_claim, values))
    if any(isinstance(value, Assessment) for value in values):
        sides = zip(*((each.accepted, each.rejected) for each in map(as_assessment, values)), strict=True)
        return Assessment(*(ctx.term(as_set, Kind.GAMBLES, side, frame=ctx.base) for side in sides))
    if all(isinstance(value, Empty) for value in values):
        return values[0]
    if _are_events(values):
        events = [as_event(ctx, value) for value in values]
        if all(map(is_constant, events)):
            first, *others = (event.data for event in events)
            return ctx.event(first.intersection(*others) if op is Op.AND else first.union(*others))
        return ctx.term(as_set, Kind.EVENT, events, frame=ctx.base)
    if _are_families(values):
        if op is Op.OR:
            return Family(part for x in values for part in (x.parts if isinstance(x, Family) else [(x, None)]))
        rest = values[1:]
        in_all = Function(lambda x: ctx.claim(Op.AND, *(member(ctx, x, each) for each in rest)), "in all", rest)
        return Family([(values[0], in_all)])
    if {Kind.GAMBLE, Kind.EVENT} & set(map(kind_of, values)) and not set(map(kind_of, values)) & {Kind.GAMBLES}:
        raise mismatch(next(x for x in values if kind_of(x) is not Kind.EVENT), "an event")
    sets = as_sets(ctx, values)
    kind = Kind.CREDAL if op is Op.AND and any(each.kind is Kind.CREDAL for each in sets) else united_kind(sets)
    return ctx.term(as_set, kind, sets, frame=sets[0].frame)


def complement(ctx: Context, value: Value) -> Value:
    """`not`. A credal set's complement is taken among the probabilities."""
    if kind_of(value) is Kind.CLAIM:
        return ctx.claim(Op.NOT, as_claim(value))
    if _are_events([value]):
        event = as_event(ctx, value)
        if is_constant(event):
            return ctx.event(ctx.worlds.omega - event.data)
        return ctx.term(Op.COMPLEMENT, Kind.EVENT, [event], frame=ctx.base)
    if kind_of(value) is Kind.ALGEBRA or (isinstance(value, Family) and _holds_events(value)):
        outside = Function(lambda each: ctx.claim(Op.NOT, member(ctx, each, value)), "outside", [value])
        return Family([(ctx.base, outside)])
    if kind_of(value) in (Kind.NUMBER, Kind.GAMBLE):
        raise mismatch(value, "a claim")
    (members,) = as_sets(ctx, [value])
    return ctx.like(Op.COMPLEMENT, members, members)


def _holds_events(source: Value) -> bool:
    if isinstance(source, Family):
        return all(_holds_events(inner) for inner, _ in source.parts)
    return _are_events(source.items) if isinstance(source, Items) else kind_of(source) is Kind.ALGEBRA


def conditional(ctx: Context, op: Op, left: Value, right: Value) -> Value:
    """`implies` or `iff`, by `op`: of two claims, or of two events."""
    if not _are_events([left]):
        return ctx.claim(op, as_claim(left), as_claim(right))
    forwards = combine(ctx, Op.OR, complement(ctx, left), as_event(ctx, right))
    return forwards if op is Op.IMPLIES else combine(ctx, Op.AND, forwards, conditional(ctx, Op.IMPLIES, right, left))


def is_empty(ctx: Context, value: Value) -> Term:
    if _are_events([value]):
        return equal(ctx, value, Empty())
    if _are_families([value]):
        return of_every_member(ctx, "member", value, Function(lambda _: ctx.truth(False), "no member"))
    return ctx.claim(Op.EMPTY, *as_sets(ctx, [value]))
