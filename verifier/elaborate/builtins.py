"""What each built-in name stands for."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from verifier.elaborate import arithmetic, credences, lists, quantifiers, relations, sets
from verifier.elaborate.choices import branching
from verifier.elaborate.formulas import FALSE, FINEST, OMEGA, ONE, TRUE, ZERO, apply, bind, both, number, size
from verifier.elaborate.kinds import as_algebra, as_assessment, as_event, as_number, as_set, common_frame, may_be_event
from verifier.elaborate.kinds import placed, single
from verifier.elaborate.lists import run_over
from verifier.elaborate.quantifiers import listing
from verifier.elaborate.values import VECTORS, Domain, Empty, Function, Items, Role, Text, Typed, Value, kind_of
from verifier.elaborate.values import mismatch
from verifier.kernel.terms import ALGEBRA, CREDAL, EVENT, GAMBLES, NUMBER, Binder, Op, Term
from verifier.lang import mistakes
from verifier.lang.builtins import ARITIES

_AGENTS, _PROBS = apply(Op.AGENTS), apply(Op.PROBS, FINEST)
_VERTICES = apply(Op.LISTS, apply(Op.VERTICES), _PROBS)


def index(subject: Value, key: Value) -> Value:
    if isinstance(subject, Items):
        return _labelled(subject, key.text) if isinstance(key, Text) else lists.item_at(subject, as_number(key))
    subject = single(subject)
    if kind_of(subject) not in (*VECTORS, EVENT):
        raise mismatch(subject, "a list or a gamble to index")
    payoffs = placed(subject, common_frame([subject]))
    if kind_of(key) is NUMBER:
        return Typed(apply(Op.ITEM, apply(Op.PAYOFFS, payoffs), as_number(key)))
    return Typed(apply(Op.ENTRY, payoffs, as_event(key)))


def _labelled(panel: Items, label: str) -> Value:
    agents = [each for each in panel.segments if isinstance(each, Typed) and each.label is not None]
    found = {agent for agent in agents if agent.label == label}
    mistakes.require_one_agent(label, len(found), [agent.label or "" for agent in agents])
    return found.pop()


def _length(value: Value) -> Typed:
    if kind_of(value) is EVENT:
        return Typed(size(as_event(value)))
    if kind_of(value) is ALGEBRA:
        return Typed(apply(Op.POWER, number(2), apply(Op.LENGTH, apply(Op.CELLS, as_algebra(value)))))
    return Typed(lists.length(listing(value)))


def _operands(*args: Value) -> Items:
    """What `sum`, `product`, `min` and `max` fold. An event is its indicator, so they fold its payoffs."""
    if len(args) > 1:
        return Items(args)
    return listing(Typed(placed(args[0], FINEST), FINEST) if may_be_event(args[0]) else args[0])


def _folding(op: Op) -> Callable[..., Value]:
    return lambda *args: arithmetic.pointwise(op, _operands(*args))


def _total(value: Value) -> Value:
    if kind_of(value) in VECTORS or may_be_event(value):
        return Typed(apply(Op.TOTAL, placed(value, common_frame([value]))))
    return arithmetic.add(listing(value))


def _absolute(value: Value) -> Value:
    return arithmetic.pointwise(Op.MAXIMUM, Items([single(value), arithmetic.negate(single(value))]))


def _cells(algebra: Value) -> Items:
    return run_over(apply(Op.CELLS, as_algebra(algebra)), lambda cell: Typed(cell, role=Role.CELL), filled=False)


def _profile(credences: Term) -> Items:
    return run_over(credences, lambda each: Typed(each, FINEST))


def _polytope(vertices: Term) -> Typed:
    return Typed(apply(Op.HULL, apply(Op.FINITE, vertices)), FINEST)


def _are_weights(numbers: Term) -> Term:
    signs = bind(Binder.MAP, "w", numbers, lambda weight: apply(Op.AT_MOST, ZERO, weight))
    return both(apply(Op.ALL, signs), apply(Op.EQUAL, apply(Op.ADD, numbers), ONE))


def _likelihoods() -> Value:
    def test(gamble: Value) -> Term:
        total = _total(gamble)
        return both(arithmetic.order(">=", gamble, Typed(ZERO)), arithmetic.order(">", total, Typed(ZERO)))

    return sets.builder("l", relations.universe(GAMBLES), test)


def _rules(domain: Value) -> Value:
    from verifier.elaborate.rules import rules  # few files need these three

    return rules(domain)


def _bregman(generator: Value) -> Value:
    from verifier.elaborate.divergences import bregman

    return bregman(generator)


def _kullback_leibler(*args: Value) -> Value:
    from verifier.elaborate.divergences import kullback_leibler

    return kullback_leibler(*args)


_CONSTANTS: dict[str, Callable[[], Value]] = {
    "true": lambda: Typed(TRUE),
    "false": lambda: Typed(FALSE),
    "{}": Empty,
    "omega": lambda: Typed(OMEGA),
    "uniform": lambda: Typed(apply(Op.NORMALIZE, apply(Op.SPREAD, ONE, FINEST)), FINEST),
    "reals": lambda: Typed(apply(Op.REALS)),
    "events": lambda: Typed(FINEST),
    "gambles": lambda: relations.universe(GAMBLES),
    "probs": lambda: relations.universe(CREDAL),
    "likelihoods": _likelihoods,
    "algebras": lambda: Domain("algebras", apply(Op.PARTITIONS), Typed),
    "agendas": lambda: Domain("agendas", apply(Op.AGENDAS), Typed),
    "weights": lambda: Domain("weights", apply(Op.LISTS, _AGENTS, apply(Op.REALS)), run_over, _are_weights),
    "credals": lambda: Domain("credals", _VERTICES, _polytope),
    "profiles": lambda: Domain("profiles", apply(Op.LISTS, _AGENTS, _PROBS), _profile),
    "credal_profiles": lambda: Domain(
        "credal_profiles", apply(Op.LISTS, _AGENTS, _VERTICES), partial(run_over, item=_polytope)
    ),
    "assessments": lambda: Domain("assessments", apply(Op.SUBSETS, FINEST), Typed),  # one member for each side
    "agent_numbers": lambda: run_over(_AGENTS),
}
_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "empty": lambda value: Typed(relations.is_empty(value)),
    "nonempty": lambda value: Typed(apply(Op.NOT, relations.is_empty(value))),
    "convex": lambda value: Typed(apply(Op.CONVEX, as_set(value).term)),
    "len": _length,
    "sum": _total,
    "product": _folding(Op.MULTIPLY),
    "min": _folding(Op.MINIMUM),
    "max": _folding(Op.MAXIMUM),
    "abs": _absolute,
    "log": partial(arithmetic.unary, Op.LOG),
    "exp": partial(arithmetic.unary, Op.EXP),
    "all": partial(quantifiers.fold_claims, Op.ALL),
    "any": partial(quantifiers.fold_claims, Op.ANY),
    "zip": lambda *values: lists.zipped(list(map(listing, values))),
    "sorted": lambda value: arithmetic.ordered(_operands(value)),
    "positions": lambda value: lists.positions(listing(value)),
    "permutations": lambda value: lists.permutations(listing(value)),
    "partition": credences.partition,
    "algebra": credences.algebra_of,
    "join": partial(credences.of_algebras, Op.JOIN),
    "meet": partial(credences.of_algebras, Op.MEET),
    "cells": _cells,
    "space": lambda algebra: Typed(apply(Op.SPACE, as_algebra(algebra))),
    "prob": credences.prob,
    "normalize": credences.normalize,
    "update": credences.update,
    "restrict": credences.restrict,
    "extension": credences.extension,
    "lower": partial(credences.bound, Op.INFIMUM),
    "upper": partial(credences.bound, Op.SUPREMUM),
    "extreme_points": sets.extreme_points,
    "intersection": sets.intersection,
    "union": sets.union,
    "hull": sets.hull,
    "interval": lambda low, high: Typed(apply(Op.INTERVAL, as_number(low), as_number(high))),
    "posi": partial(sets.cone, Op.POSI),
    "rays": partial(sets.cone, Op.RAYS),
    "span": sets.span,
    "accepted": lambda model: Typed(as_assessment(model).accepted, FINEST),
    "rejected": lambda model: Typed(as_assessment(model).rejected, FINEST),
    "credal": lambda model: Typed(apply(Op.DUAL, as_assessment(model).accepted), FINEST),
    "bregman": _bregman,
    "kullback_leibler": _kullback_leibler,
    "grid": lambda steps: Domain("grid", apply(Op.GRID, as_number(steps)), _profile),
    "rules": _rules,
}


def builtin(name: str, worlds: int | None) -> Value:
    """Any but those that read tables. `worlds` is how many the file declares."""
    if name in _CONSTANTS:
        return _CONSTANTS[name]()
    if name == "defined":  # every other function has no value where the test of an `if` among its arguments has none
        return Function(lambda value: Typed(quantifiers.defined(value)), name="`defined`")
    meaning = _FUNCTIONS[name]
    if meaning in (credences.prob, credences.normalize):
        meaning = partial(meaning, worlds)
    return function(name, partial(_applied, name, meaning))


def _applied(name: str, meaning: Callable[..., Value], first: Value, *rest: Value) -> Value:
    if isinstance(first, Items) and first.through_clauses and not rest:
        return first.through_clauses(name, meaning)
    return meaning(first, *rest)


def function(name: str, meaning: Callable[..., Value]) -> Function:
    least, most = ARITIES[name]
    return Function(partial(branching, meaning), least, most, f"`{name}`")
