"""Making sets: literals, builders, pools of sets and cones."""

from __future__ import annotations

from dataclasses import replace

from verifier.elaborate.arithmetic import negate
from verifier.elaborate.choices import branching, provided
from verifier.elaborate.formulas import NO_WORLDS, OMEGA, ZERO, apply, bind, joined, surely_has_value
from verifier.elaborate.kinds import Sets, as_event, as_gambles, as_set, may_be_event, meeting, reframed
from verifier.elaborate.lists import fold, leaves, settled
from verifier.elaborate.quantifiers import Test, defined, listing
from verifier.elaborate.relations import combine, of_families, sort_of_set, universe
from verifier.elaborate.values import SETS, VECTORS, Domain, Empty, Family, Items, Role, Typed, Value, kind_of, mismatch
from verifier.elaborate.values import role_of
from verifier.kernel.terms import ALGEBRA, CREDAL, EVENT, GAMBLES, NUMBER, PROBABILITY, Binder, Constant, Op, Term
from verifier.kernel.terms import Variable


def written_out(*members: Value) -> Items:
    """The members of a list or set, as typed. Among events, `{}` is the empty event."""
    if EVENT in map(kind_of, members) and all(map(may_be_event, members)):
        return Items(Typed(as_event(each)) if isinstance(each, Empty) else each for each in members)
    return Items(members)


def literal(members: Items) -> Value:
    """Braces around worlds make an event; around anything else, a set of those things."""
    return settled(_literal, lambda each: (kind_of(each), role_of(each) is Role.WORLD), members)


def _literal(members: Items) -> Value:
    found, family = leaves(members), Family(((members, None),))
    kinds = set(map(kind_of, found))
    if not found:
        return Empty()
    if all(role_of(each) is Role.WORLD for each in found):
        return Typed(as_event(combine(False, members)), role=Role.PLAIN if found[1:] else Role.CELL)
    if kinds <= {NUMBER, EVENT, *VECTORS} and kinds != {EVENT}:
        return as_gambles(family) if kinds == {NUMBER, PROBABILITY} else as_set(family)
    return family if all(map(_has_value, found)) else provided(family, defined(members))


def _has_value(value: Value) -> bool:
    """Whether that is evident."""
    if not isinstance(value, Typed):
        return False
    return value.label is not None or (isinstance(value.term, Constant | Variable) and surely_has_value(value.term))


def builder(name: str, domain: Value, test: Test) -> Value:
    if isinstance(domain, Items):
        written = literal(domain) if domain.segments else Empty(may_be_event=False)
        return branching(lambda each: builder(name, each, test), written)
    if isinstance(domain, Empty):
        return domain
    if kind_of(domain) is EVENT:

        def kept(world: Term) -> Term:
            return apply(Op.IF, apply(Op.HOLDS, test(Typed(world, role=Role.WORLD))), world, NO_WORLDS)

        passing = apply(Op.DISJUNCTION, bind(Binder.MAP, name, apply(Op.WORLDS, OMEGA), kept))
        return Typed(joined(Op.CONJUNCTION, as_event(domain), passing))
    if isinstance(domain, Family | Domain) or kind_of(domain) is ALGEBRA:
        return of_families(Family(((domain, test),)), Items([domain]))
    members = as_set(domain)

    def narrowed(frame: Term | None) -> Term:
        whole = reframed(members, frame) if frame else members.term
        return bind(Binder.FILTER, name, whole, lambda member: test(Typed(member, frame)))

    return Typed(narrowed(members.frame), members.frame, onto=members.onto and narrowed)


def _pooled(values: Value) -> Items:
    """Repeats do no harm here."""
    if kind_of(values) in (*SETS, *VECTORS):
        raise mismatch(values, "a list")
    return (values.listed() if isinstance(values, Family) else None) or listing(values)


def union(values: Value) -> Value:
    return combine(False, _pooled(values))


def intersection(values: Value) -> Value:
    sets = _pooled(values)
    return combine(True, sets) if sets.segments else universe(CREDAL)


def hull(values: Value) -> Value:
    items = _pooled(values)
    return settled(_hull, sort_of_set, items) if items.segments else Empty(may_be_event=False)


def _hull(items: Items) -> Value:
    sets = meeting(leaves(items))
    return Typed(apply(Op.HULL, fold(Op.UNION, items, sets.kind, sets.term, sets.nothing())), sets.frame)


def cone(op: Op, value: Value) -> Typed:
    members = as_gambles(value)
    return replace(members, term=apply(op, members.term))


def span(value: Value) -> Typed:
    members = as_gambles(value)
    zero = Typed(Sets(GAMBLES, members.frame).term(Typed(ZERO)), members.frame)
    return cone(Op.POSI, combine(False, Items([members, negate(members), zero])))


def extreme_points(value: Value) -> Typed:
    members = as_set(value, CREDAL)
    return Typed(apply(Op.EXTREME, members.term), members.frame)
