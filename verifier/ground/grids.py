"""`grid(k)` and `rules(D)`."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, product

from flint import fmpq

from verifier.core import limits
from verifier.core.errors import Code, InputError, ValueFault
from verifier.core.grids import Axis, Credence, Profile, Profiles, credence_term, is_rational
from verifier.core.terms import Kind, Op, Term
from verifier.ground.context import Context
from verifier.ground.kinds import as_credence, as_list, as_number, single
from verifier.ground.quantifiers import listing
from verifier.ground.values import Domain, Empty, Family, Grid, Items, Rule, Value, noun
from verifier.lang import mistakes


def grid(ctx: Context, steps: Value) -> Grid:
    k = ctx.force(as_number(ctx, steps))
    if not isinstance(k, fmpq) or k.q != 1 or k < 1:
        remedy = "write `grid(4)` for the probabilities that are multiples of 1/4"
        raise ValueFault(Code.VALUE, "the step count of a grid must be a whole number from 1 up", remedy)
    worlds, agents = ctx.worlds.count, ctx.size.agents or 0
    _require_small(int(k.p), worlds, agents)
    ctx.depend_on_profiles()
    points = [credence_term(each, ctx.base) for each in _lattice(int(k.p) if worlds > 1 else 1, worlds)]
    return Grid([ctx.term(Op.FINITE, Kind.CREDAL, points, Axis(agent), ctx.base) for agent in range(agents)])


def _require_small(k: int, worlds: int, agents: int) -> None:
    # The float only spares computing a number with millions of digits.
    digits = agents * sum(math.log10(k + j) - math.log10(j) for j in range(1, worlds))
    count = math.comb(k + worlds - 1, worlds - 1) ** agents if digits < 30 else None
    most = min(limits.GRID_PROFILES, limits.LIST_ITEMS // worlds)
    if count is None or count > most:
        size = f"about 10^{digits:.0f}" if count is None else f"{count:,}"
        message = f"this grid has {size} profiles at {worlds} worlds and {agents} agents, past the limit of {most:,}"
        raise InputError(Code.LIMIT, message, "use a coarser grid, or a scope with fewer worlds or agents")


def _lattice(k: int, worlds: int) -> list[Credence]:
    """Simplest first, so that counterexamples and arguments use small numbers."""
    bars = combinations(range(k + worlds - 1), worlds - 1)
    counts = [[after - before - 1 for before, after in pairwise((-1, *each, k + worlds - 1))] for each in bars]
    counts.sort(key=lambda each: (k // math.gcd(*each), -each.count(0), [-x for x in each]))
    return [tuple(fmpq(count, k) for count in each) for each in counts]


def agent_numbers(ctx: Context) -> Items:
    return Items(map(ctx.number, range(1, (ctx.size.agents or 0) + 1)))


def rules(ctx: Context, domain: Value) -> Domain:
    ctx.depend_on_profiles()
    profiles = Profiles(_profiles(ctx, domain), ctx.keys)
    everything = ctx.term(Op.RULES, Kind.RULES, data=profiles, frame=ctx.base)
    return Domain("rules", [everything], lambda chosen: _rule(ctx, chosen[0], profiles))


def _profiles(ctx: Context, domain: Value) -> Iterator[Profile]:
    if isinstance(domain, Grid):
        yield from product(*([point.data for point in axis.args] for axis in domain.factors))
        return
    if not _is_listable(domain):
        raise mistakes.no_profiles(f"`{domain.name}`" if isinstance(domain, Domain) else noun(domain))
    for member in listing(ctx, domain):
        if not isinstance(member, Items):
            raise mistakes.no_profile(noun(member))
        yield tuple(_credence(ctx, each) for each in member.items)


def _is_listable(domain: Value) -> bool:
    if isinstance(domain, Family):
        return all(_is_listable(source) for source, _ in domain.parts)
    return isinstance(domain, Grid | Items | Empty)


def _credence(ctx: Context, value: Value) -> Credence:
    term = single(ctx, as_credence(ctx, value))
    assert isinstance(term, Term)
    credence: Credence = ctx.force(term)
    if not _on_the_worlds(ctx, term) or not is_rational(credence):
        message = "the profiles of a rule must hold rational probabilities on all the worlds"
        raise ValueFault(Code.VALUE, message, "give each world a fraction, as `prob(1/2, 1/2, 0)`")
    return credence


def _on_the_worlds(ctx: Context, credence: Term) -> bool:
    assert credence.frame is not None
    return len(ctx.force(credence.frame)) == ctx.worlds.count


def _rule(ctx: Context, rule: Term, profiles: Profiles) -> Rule:
    def pool(profile: Value) -> Term:
        credences: Sequence[Term] = [as_credence(ctx, each) for each in as_list(profile)]
        if not all(_on_the_worlds(ctx, each) for each in credences):
            return ctx.term(Op.APPLY, Kind.PROBABILITY, [rule, credence_term(None, ctx.base)], profiles, ctx.base)
        return ctx.term(Op.APPLY, Kind.PROBABILITY, [rule, *credences], profiles, ctx.base)

    return Rule(lambda profile: ctx.branching(pool, profile), rule, profiles)
