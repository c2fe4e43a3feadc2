"""Making sets: literals, builders, pools of sets and cones."""

from __future__ import annotations

from verifier.core.errors import Code, InputError
from verifier.core.terms import SET_KINDS, VECTOR_KINDS, Binding, Kind, Op, Term
from verifier.ground import arithmetic, relations
from verifier.ground.context import Context, mismatch
from verifier.ground.gaps import gaps
from verifier.ground.kinds import (
    as_assessment,
    as_claim,
    as_gambles,
    as_number,
    as_sets,
    finite_set,
    united_kind,
    written_out,
)
from verifier.ground.quantifiers import deferred, listing
from verifier.ground.values import Assessment, Domain, Empty, Family, Function, Items, NoMembers, Value, kind_of


def literal(ctx: Context, *members: Value) -> Value:
    """Braces around worlds make an event; around anything else, a set of those things."""
    if not members:
        return Empty()
    if all(isinstance(each, Term) and each.op is Op.WORLD for each in members):
        return ctx.event(frozenset().union(*(each.data for each in members if isinstance(each, Term))))
    plain = all(isinstance(each, Term) and each.kind in (Kind.NUMBER, Kind.EVENT, *VECTOR_KINDS) for each in members)
    if plain and any(kind_of(each) is not Kind.EVENT for each in members):
        return finite_set(ctx, members)
    return Family([(written_out(ctx, members), None)])


def builder(ctx: Context, name: str, domain: Value, test: Function) -> Value:
    if isinstance(domain, Items):
        domain = literal(ctx, *domain.items) if domain.items else NoMembers()
    if isinstance(domain, Empty):
        return domain
    if isinstance(domain, Term) and domain.kind is Kind.EVENT:
        worlds = map(ctx.world, range(ctx.worlds.count))
        inside = domain.data if domain.op in (Op.CONSTANT, Op.WORLD) else ctx.worlds.omega
        tests = [as_claim(ctx.call(test, world)) if world.data <= inside else ctx.truth(False) for world in worlds]
        return relations.combine(ctx, Op.AND, domain, ctx.term(Op.SELECT, Kind.EVENT, tests, frame=ctx.base))
    if isinstance(domain, Family | Domain) or kind_of(domain) in (Kind.ALGEBRA, Kind.ALGEBRAS):
        return Family([(domain, test)])
    (members,) = as_sets(ctx, [domain])

    def condition(member: Term) -> Term:
        return ctx.claim(Op.BIND, as_claim(ctx.call(test, member)), data=Binding(name, member))

    body = deferred(ctx, condition, (name, test.key), test.site, test.open)
    return ctx.term(Op.BUILDER, members.kind, [members], body, members.frame)


def assessment(ctx: Context, accepted: Value, rejected: Value) -> Assessment:
    sides = (as_gambles(ctx, accepted), as_gambles(ctx, rejected))
    if any(side.frame is not ctx.base for side in sides):
        raise InputError(Code.SPACE, "an assessment holds gambles on the worlds", "take the `extension` first")
    # A credal set is retyped, so that its complement is taken among all gambles.
    yes, no = (x if x.kind is Kind.GAMBLES else ctx.term(Op.UNION, Kind.GAMBLES, [x], frame=x.frame) for x in sides)
    return Assessment(_tied(ctx, yes, no), _tied(ctx, no, yes))


def _tied(ctx: Context, side: Term, other: Term) -> Term:
    """One side of an assessment, which has no value unless the other has."""
    own = gaps(side)
    return ctx.needing(side, *(gap for key, gap in gaps(other).items() if key not in own))


def _pooled(ctx: Context, values: Value) -> list[Value]:
    if kind_of(values) in (*SET_KINDS, *VECTOR_KINDS):
        raise mismatch(values, "a list")
    return list(listing(ctx, values))


def union(ctx: Context, values: Value) -> Value:
    sets = _pooled(ctx, values)
    return relations.combine(ctx, Op.OR, *sets) if sets else Empty()


def intersection(ctx: Context, values: Value) -> Value:
    sets = _pooled(ctx, values)
    return relations.combine(ctx, Op.AND, *sets) if sets else ctx.term(Op.UNIVERSE, Kind.CREDAL, frame=ctx.base)


def hull(ctx: Context, values: Value) -> Value:
    sets = as_sets(ctx, _pooled(ctx, values))
    if not sets:
        return NoMembers()
    together = ctx.term(Op.UNION, united_kind(sets), sets, frame=sets[0].frame)
    return ctx.like(Op.HULL, together, together)


def interval(ctx: Context, low: Value, high: Value) -> Term:
    return ctx.term(Op.INTERVAL, Kind.VALUES, [as_number(ctx, low), as_number(ctx, high)])


def _cone(ctx: Context, op: Op, value: Value) -> Term:
    members = as_gambles(ctx, value)
    return ctx.term(op, Kind.GAMBLES, [members], frame=members.frame)


def posi(ctx: Context, value: Value) -> Term:
    return _cone(ctx, Op.POSI, value)


def rays(ctx: Context, value: Value) -> Term:
    return _cone(ctx, Op.RAYS, value)


def span(ctx: Context, value: Value) -> Term:
    members = as_gambles(ctx, value)
    zero = finite_set(ctx, [ctx.number(0)], members.frame)
    return posi(ctx, relations.combine(ctx, Op.OR, members, arithmetic.negate(ctx, members), zero))


def credal(ctx: Context, model: Value) -> Term:
    return ctx.term(Op.DUAL, Kind.CREDAL, [as_assessment(model).accepted], frame=ctx.base)


def convex(ctx: Context, value: Value) -> Term:
    return ctx.claim(Op.CONVEX, *as_sets(ctx, [value]))


def extreme_points(ctx: Context, value: Value) -> Term:
    (members,) = as_sets(ctx, [value], Kind.CREDAL)
    return ctx.like(Op.EXTREME, members, members)
