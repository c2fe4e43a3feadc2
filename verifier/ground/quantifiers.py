"""Ranging over a domain: quantifiers, and the listing of members."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import product

from verifier.core import limits
from verifier.core.algebra import count_partitions, partitions
from verifier.core.errors import Code, InputError, NotConstant, ValueFault
from verifier.core.terms import MEMBER_KIND, SET_KINDS, VECTOR_KINDS, Binding, Body, Kind, Op, Term
from verifier.ground.assessments import Assessments, with_the_others
from verifier.ground.context import Context, is_constant, mismatch
from verifier.ground.kinds import as_claim, placed
from verifier.ground.values import Cells, Choice, Domain, Empty, Family, Function, Grid, Items, Loose, Value

_DOMAIN = "a set, a list or an algebra to range over"


def quantify(ctx: Context, op: Op, name: str | None, domain: Value, body: Function) -> Term:
    """`op` is FORALL or EXISTS. `name`, if any, is what explanations call the member."""
    together = partial(ctx.claim, Op.EACH) if op is Op.FORALL else partial(ctx.claim, Op.OR, data=Op.EXISTS)

    def instance(member: Value) -> Term:
        result = as_claim(ctx.call(body, member))
        return ctx.claim(Op.BIND, result, data=Binding(name, member)) if name else result

    def narrowed(test: Function) -> Function:
        def guarded(member: Value) -> Term:
            guard = ctx.claim(Op.HOLDS, as_claim(ctx.call(test, member)))
            return guarding(ctx, Op.IMPLIES if op is Op.FORALL else Op.AND, guard, lambda: ctx.call(body, member))

        return Function(guarded, (body.site, op), [body, test])

    if isinstance(domain, Choice):
        branches = [quantify(ctx, op, name, branch, body) for branch in (domain.then, domain.otherwise)]
        return as_claim(ctx.either(domain.condition, *branches))
    if isinstance(domain, Family):
        parts = (quantify(ctx, op, name, source, narrowed(test) if test else body) for source, test in domain.parts)
        return ctx.needing(together(*parts), domain)
    if isinstance(domain, Assessments):
        return with_the_others(ctx, op, quantify(ctx, op, name, domain.small, body))
    if isinstance(domain, Domain):
        identity = body, (name, domain.key)  # two domains may assemble the same factors differently
        return _nested(ctx, op, domain.factors, (), lambda chosen: instance(domain.assemble(chosen)), identity)
    if isinstance(domain, Cells):
        instances = list(map(instance, domain.unordered))
        if any(map(_quantifies, instances)):  # a prover may take one of them alone, and that one is not symmetric
            ctx.depend_on_order()
        return together(*instances)
    if isinstance(domain, Items | Empty):
        return together(*map(instance, listing(ctx, domain)))
    if not isinstance(domain, Term):
        raise mismatch(placed(ctx, domain, ctx.base) if isinstance(domain, Loose) else domain, _DOMAIN)
    if domain.kind is Kind.EVENT:
        if is_constant(domain):
            return together(*map(instance, listing(ctx, domain)))
        inside = Function(lambda world: ctx.claim(Op.SUBSET, world, domain), "inside", [domain])
        return ctx.needing(quantify(ctx, op, name, ctx.event(ctx.worlds.omega), narrowed(inside)), domain)
    if domain.op is Op.FINITE or domain.kind in (Kind.NUMBER, Kind.PROBABILITY):
        members = domain.args if domain.op is Op.FINITE else [domain]
        return ctx.needing(together(*map(instance, members)), *members)
    if domain.kind not in MEMBER_KIND:
        raise mismatch(domain, _DOMAIN)
    return _nested(ctx, op, [domain], (), lambda chosen: instance(chosen[0]), (body, name))


def of_every_member(ctx: Context, name: str, domain: Value, body: Function) -> Term:
    """A `forall` that was not written as one. The wrapper keeps the vacuity test from reading it as a leading one."""
    return ctx.claim(Op.AND, quantify(ctx, Op.FORALL, name, domain, body))


def _quantifies(term: Term) -> bool:
    return term.op in (Op.FORALL, Op.EXISTS) or any(_quantifies(arg) for arg in term.args if arg.kind is Kind.CLAIM)


def _nested(
    ctx: Context,
    op: Op,
    domains: Sequence[Term],
    chosen: tuple[Term, ...],
    finish: Callable[[Sequence[Term]], Term],
    identity: tuple[Function, Hashable],
) -> Term:
    if len(chosen) == len(domains):
        return finish(chosen)
    function, name = identity
    key = ctx.keys.of((op, function.key, name, *[term.key for term in (*domains, *chosen)]))
    body = deferred(
        ctx,
        lambda member: _nested(ctx, op, domains, (*chosen, member), finish, identity),
        key,
        (function.site, len(chosen)),
        function.open or any(term.open for term in chosen),
    )
    return ctx.claim(op, domains[len(chosen)], data=body)


def deferred(ctx: Context, ground: Callable[[Term], Term], key: Hashable, site: Hashable, open: bool) -> Body:
    """A body that, whenever it is grounded, has the place that is current now."""
    span = ctx.span

    def instance(member: Term) -> Term:
        outer, ctx.span = ctx.span, span
        try:
            ctx.clock.tick()
            return ground(member)
        except InputError as error:
            error.span = error.span or span
            raise
        finally:
            ctx.span = outer

    return Body(instance, key, site, open)


def guarding(ctx: Context, op: Op, guard: Term, rest: Callable[[], Value]) -> Term:
    """`guard and rest` or `guard implies rest`. A fault of values in the rest is no error if the guard is false."""
    span = ctx.span
    try:
        following = as_claim(rest())
    except ValueFault:
        ctx.span = span
        if ctx.force(ctx.claim(Op.HOLDS, ctx.claim(Op.NOT, guard))) is False:
            raise
        following = ctx.claim(Op.CONSTANT)
    return ctx.claim(op, guard, following)


def too_many(ctx: Context, domain: Value) -> bool:
    """Whether this is a domain that can be quantified over, but not listed."""
    if not isinstance(domain, Term):
        return isinstance(domain, Domain) and not isinstance(domain, Grid)
    if domain.kind is Kind.ALGEBRA:
        return domain.open or len(ctx.force(domain)) >= limits.LISTED_EVENTS.bit_length()
    if domain.kind is Kind.ALGEBRAS:
        return count_partitions(ctx.worlds.count, domain.data) > limits.LISTED_EVENTS
    return domain.kind in (*SET_KINDS, Kind.EVENT) and domain.open


def listing(ctx: Context, value: Value) -> Sequence[Value]:
    """The items of a list, the payoffs of a gamble, or the distinct members of a finite set."""
    if isinstance(value, Items):
        return value.items
    if isinstance(value, Empty):
        return []
    ctx.depend_on_order()
    if isinstance(value, Grid):
        return list(map(Items, product(*(axis.args for axis in value.factors))))
    if isinstance(value, Family):
        return _family_members(ctx, value)
    if isinstance(value, Loose):
        value = placed(ctx, value, ctx.base)
    if too_many(ctx, value):
        raise NotConstant("a set here has too many members to list, or depends on a variable")
    if not isinstance(value, Term) or value.kind in (Kind.CLAIM, Kind.NUMBER):
        raise mismatch(value, "a list")
    if value.kind is Kind.EVENT:
        return [ctx.world(world) for world in sorted(ctx.force(value))]
    if value.kind is Kind.ALGEBRA:
        return [ctx.event(event) for event in ctx.force(value).events()]
    if value.kind is Kind.ALGEBRAS:
        return [value.member(Op.CONSTANT, algebra) for algebra in partitions(ctx.worlds.count, value.data)]
    if value.kind in VECTOR_KINDS:
        return [ctx.term(Op.ENTRY, Kind.NUMBER, [value], position) for position in range(value.dimension)]
    assert value.kind in SET_KINDS, value.kind
    members = ctx.oracle.members(value)
    if members is None:
        remedy = "quantify over it with `forall` or `exists`, or list its `extreme_points`"
        raise ValueFault(Code.VALUE, "this set is infinite or has no value, so it cannot be listed", remedy)
    return [value.member(Op.CONSTANT, member) for member in members]


def _family_members(ctx: Context, family: Family) -> list[Value]:
    members: list[Value] = []
    constants: set[Hashable] = set()
    for source, test in family.parts:
        for member in listing(ctx, source):
            if test and not ctx.force(ctx.claim(Op.HOLDS, as_claim(ctx.call(test, member)))):
                continue
            if len(family.parts) == 1 and isinstance(source, Grid | Family):  # their members are distinct already
                members.append(member)
                continue
            plain = isinstance(member, Term) and is_constant(member) and member.kind in (Kind.EVENT, Kind.ALGEBRA)
            if plain and len(constants) == len(members):
                if member.data not in constants:  # type: ignore[union-attr]
                    constants.add(member.data)  # type: ignore[union-attr]
                    members.append(member)
            elif not any(ctx.force(ctx.equal(ctx, member, other)) for other in members):
                members.append(member)
    return members
