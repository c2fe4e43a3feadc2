"""What each built-in name stands for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from flint import fmpq

from verifier.core.algebra import Algebra
from verifier.core.terms import Kind, Op, Term
from verifier.ground import agents, arithmetic, clauses, credences, divergences, grids, lists, relations, sets
from verifier.ground.assessments import Assessments
from verifier.ground.context import Context
from verifier.ground.kinds import as_assessment, placed
from verifier.ground.quantifiers import quantify
from verifier.ground.values import (
    Assessment,
    Choice,
    Domain,
    Empty,
    Family,
    Function,
    Given,
    Items,
    Loose,
    Mapped,
    Value,
)
from verifier.lang.builtins import ARITIES


def _surely(ctx: Context, claim: Term) -> Term:
    """The wrapper tells this from the guard of a narrowed domain, which is a bare HOLDS."""
    return ctx.claim(Op.AND, ctx.claim(Op.HOLDS, claim))


def defined(ctx: Context, value: Value) -> Term:
    """A list, a set or an assessment has a value if all its parts have."""
    if isinstance(value, Term | Loose):
        return ctx.claim(Op.DEFINED, value if isinstance(value, Term) else placed(ctx, value, ctx.base))
    if isinstance(value, Choice):
        branches = (defined(ctx, branch) for branch in (value.then, value.otherwise))
        return _surely(ctx, ctx.claim(Op.IF, value.condition, *branches))
    if isinstance(value, Mapped):
        item = Function(lambda member: defined(ctx, ctx.call(value.function, member)), "defined", [value.function])
        return _surely(ctx, quantify(ctx, Op.FORALL, value.name, value.domain, item))
    parts: Sequence[Value] = ()
    if isinstance(value, Given):
        parts = value.value, value.condition
    elif isinstance(value, Assessment):
        parts = value.accepted, value.rejected
    elif isinstance(value, Items | Family):
        parts = value.items if isinstance(value, Items) else [source for source, _ in value.parts]
    return ctx.claim(Op.AND, *(defined(ctx, part) for part in parts))


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "defined": defined,
    "empty": relations.is_empty,
    "nonempty": lambda ctx, value: ctx.claim(Op.NOT, relations.is_empty(ctx, value)),
    "convex": sets.convex,
    "len": lists.length,
    "sum": lists.total,
    "product": lists.product,
    "min": lists.least,
    "max": lists.greatest,
    "abs": lists.absolute,
    "log": lambda ctx, value: arithmetic.pointwise(ctx, Op.LOG, [value]),
    "exp": lambda ctx, value: arithmetic.pointwise(ctx, Op.EXP, [value]),
    "all": lists.every,
    "any": lists.some,
    "zip": lists.zipped,
    "sorted": lists.ordered,
    "positions": lists.positions,
    "permutations": lists.permutations,
    "partition": credences.partition,
    "algebra": credences.algebra_of,
    "join": credences.join_of,
    "meet": credences.meet_of,
    "cells": credences.cells,
    "space": credences.space,
    "prob": credences.prob,
    "normalize": credences.normalize,
    "update": credences.update,
    "restrict": credences.restrict,
    "extension": credences.extension,
    "lower": credences.lower,
    "upper": credences.upper,
    "extreme_points": sets.extreme_points,
    "intersection": sets.intersection,
    "union": sets.union,
    "hull": sets.hull,
    "interval": sets.interval,
    "posi": sets.posi,
    "rays": sets.rays,
    "span": sets.span,
    "accepted": lambda ctx, model: as_assessment(model).accepted,
    "rejected": lambda ctx, model: as_assessment(model).rejected,
    "credal": sets.credal,
    "bregman": divergences.bregman,
    "kullback_leibler": divergences.kullback_leibler,
    "table": partial(agents.panel, "table"),
    "grid": grids.grid,
    "rules": grids.rules,
    "ecb_spf": partial(agents.panel, "ecb_spf"),
}


def _probs(ctx: Context) -> Term:
    return ctx.term(Op.UNIVERSE, Kind.CREDAL, frame=ctx.base)


def _uniform(ctx: Context) -> Term:
    count = ctx.worlds.count
    return ctx.term(Op.CONSTANT, Kind.PROBABILITY, data=(fmpq(1, count),) * count, frame=ctx.base)


def _weights(ctx: Context) -> Domain:
    count = ctx.size.agents or 0
    simplex = ctx.term(Op.UNIVERSE, Kind.CREDAL, frame=ctx.term(Op.CONSTANT, Kind.ALGEBRA, data=Algebra.finest(count)))
    return Domain(
        "weights", [simplex], lambda one: Items(ctx.term(Op.ENTRY, Kind.NUMBER, one, k) for k in range(count))
    )


def _polytope(ctx: Context, vertices: Sequence[Term]) -> Term:
    corners = ctx.term(Op.FINITE, Kind.CREDAL, vertices, frame=ctx.base)
    return ctx.like(Op.HULL, corners, corners)


def _credal_profiles(ctx: Context) -> Domain:
    each = ctx.size.vertices or 0

    def assemble(vertices: Sequence[Term]) -> Items:
        return Items(_polytope(ctx, vertices[start : start + each]) for start in range(0, len(vertices), each))

    return Domain("credal_profiles", [_probs(ctx)] * each * (ctx.size.agents or 0), assemble)


CONSTANTS: dict[str, Callable[[Context], Value]] = {
    "true": lambda ctx: ctx.truth(True),
    "false": lambda ctx: ctx.truth(False),
    "{}": lambda ctx: Empty(),
    "omega": lambda ctx: ctx.event(ctx.worlds.omega),
    "uniform": _uniform,
    "reals": lambda ctx: ctx.term(Op.UNIVERSE, Kind.VALUES),
    "events": lambda ctx: ctx.base,
    "gambles": lambda ctx: ctx.term(Op.UNIVERSE, Kind.GAMBLES, frame=ctx.base),
    "probs": _probs,
    "likelihoods": lambda ctx: ctx.term(Op.ORTHANT, Kind.GAMBLES, frame=ctx.base),
    "algebras": lambda ctx: ctx.term(Op.PARTITIONS, Kind.ALGEBRAS, data=False, frame=ctx.base),
    "agendas": lambda ctx: ctx.term(Op.PARTITIONS, Kind.ALGEBRAS, data=True, frame=ctx.base),
    "weights": _weights,
    "credals": lambda ctx: Domain("credals", [_probs(ctx)] * (ctx.size.vertices or 0), partial(_polytope, ctx)),
    "profiles": lambda ctx: Domain("profiles", [_probs(ctx)] * (ctx.size.agents or 0), Items),
    "credal_profiles": _credal_profiles,
    "assessments": Assessments,
    "agent_numbers": grids.agent_numbers,
}
_REARRANGING = (lists.length, lists.zipped, lists.ordered, lists.positions, lists.permutations)  # see `in_lists`


def builtin(ctx: Context, name: str) -> Value:
    if name in CONSTANTS:
        return CONSTANTS[name](ctx)
    function = FUNCTIONS[name]
    apply = partial(clauses.folded, ctx, name, partial(function, ctx))
    if function is not defined:  # the one function that has a value where the test of an `if` has none
        apply = partial(ctx.branching, apply, in_lists=function not in _REARRANGING)
    return Function(apply, name, (), f"`{name}`", ARITIES[name])
