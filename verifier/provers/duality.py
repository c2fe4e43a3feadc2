"""Turning "no solution of these linear conditions" into "some multipliers refute them", by Motzkin's theorem.

The conditions' coefficients may hold other variables. The result is equivalent, and has no quantifier left there.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from verifier.encode import formulas as f
from verifier.encode.formulas import Formula, atom
from verifier.encode.polynomials import Poly, Symbol, of, total, variables
from verifier.provers import products, smt
from verifier.provers.outcomes import Attempt, Impossible, Outcome
from verifier.provers.rewriting import eliminated, in_context, mapped, propagated, skolemized

_MOST_CELLS = 16


def prove(formula: Formula, attempt: Attempt) -> Outcome:
    if not formula.quantified or (dual := mapped(formula, _dualized)) is formula:
        return None
    if dual.linear:
        return smt.linear(dual, attempt)
    cases = list(islice(_split(formula), _MOST_CELLS + 1))
    simpler = (propagated(eliminated(mapped(case, _dualized))) for case in cases)
    if len(cases) <= _MOST_CELLS and all(_is_impossible(case, attempt) for case in simpler):
        return Impossible()
    return smt.nonlinear(propagated(dual), attempt) if attempt.effort else None


def _split(formula: Formula) -> Iterator[Formula]:
    """The cases of its outer choices, in each of which more equations can be solved."""
    formula = in_context(formula)
    choice = next((each for each in f.conjuncts(formula) if each.op == "or"), None)
    if choice is None:
        yield propagated(eliminated(formula))
        return
    others = [each for each in f.conjuncts(formula) if each is not choice]
    for part in choice.parts:
        if (case := f.both(*others, part)) is not f.FALSE:
            yield from _split(case)


def _is_impossible(formula: Formula, attempt: Attempt) -> bool:
    outright = f.conjunction(each for each in f.conjuncts(formula) if each.op != "or")
    tries = dict.fromkeys([outright, formula])
    return any(isinstance(smt.linear(x, attempt) or products.prove(x, attempt), Impossible) for x in tries)


def _dualized(formula: Formula) -> Formula:
    if formula.op != "forall":
        return formula
    system = skolemized(f.negation(formula))
    hidden = f.with_blocks(system.free - formula.free)
    cells = None if any(each.binary for each in hidden) else _cells(system, frozenset(hidden))
    if cells is None:
        return formula
    sums = [each for each in f.domain_of(hidden) if each.op == "="]
    return f.conjunction(_refuted([*cell, *sums], frozenset(hidden)) for cell in cells)


def _cells(formula: Formula, hidden: frozenset[Symbol]) -> list[list[Formula]] | None:
    """The disjunctive normal form over atoms linear in the hidden variables; None if there is no small one."""
    if hidden.isdisjoint(formula.free):
        return [[formula]]
    if formula.op == "!=":
        return _cells(f.either(atom(formula.poly, ">"), atom(-formula.poly, ">")), hidden)
    if formula.op in f.RELATIONS:
        plain = all(not each.op or hidden.isdisjoint(each.free) for each in formula.poly.symbols)
        linear = all(sum(each in hidden for each in monomial) < 2 for monomial in formula.poly.terms)
        return [[formula]] if plain and linear else None
    if formula.op not in ("and", "or"):
        return None
    found: list[list[Formula]] = [[]] if formula.op == "and" else []
    for part in formula.parts:
        if (cells := _cells(part, hidden)) is None:
            return None
        found = [[*left, *right] for left in found for right in cells] if formula.op == "and" else found + cells
        if len(found) > _MOST_CELLS:
            return None
    return found


def _refuted(cell: list[Formula], hidden: frozenset[Symbol]) -> Formula:
    columns: dict[Symbol | None, list[Poly]] = {}
    strict, outside = [], []
    for each in cell:
        if hidden.isdisjoint(each.free):
            outside.append(f.negation(each))
            continue
        times = of(variables(1, nonnegative=each.op != "=")[0])
        strict += [times] * (each.op == ">")
        for own, coefficient in each.poly.columns(hidden).items():
            columns.setdefault(own, []).append(times * coefficient)
    constant = total(columns.pop(None, []))
    cancels = (atom(-total(column), ">=" if own and own.nonnegative else "=") for own, column in columns.items())
    return f.either(*outside, f.both(*cancels, atom(-constant, ">="), atom(total(strict) - constant, ">")))
