"""The infimum of a set of numbers: found by optimising case by case, and then proved from both sides."""

from __future__ import annotations

from verifier.core.numbers import ONE, ZERO, Real
from verifier.core.polynomials import Atom, Quotient, dot
from verifier.kernel.logic import Closure, Formula, HasInfimum, Logic, Witness
from verifier.kernel.sets import below
from verifier.provers.refutation.cdcl import Model, Solver
from verifier.provers.refutation.instances import constant_key, values_of
from verifier.provers.refutation.search import Search

BY_BASES = "by bases"  # marks an infimum that another refiner has taken on
_MOST_VALUES = 30  # at which the infimum of a set with parameters is pinned


def infima(logic: Logic, model: Model) -> list[Formula]:
    """Those that the model speaks of."""
    meanings = (logic.atoms[monomial[0]] for monomial in model.monomials if len(monomial) == 1)
    formulas = {
        *map(abs, model.quantifiers),
        *(x.formula for x in meanings if isinstance(x, Witness) and not x.position),
    }
    return sorted(x for x in formulas if x > 0 and isinstance(logic.nodes[x], HasInfimum))


def refine(search: Search, solver: Solver, model: Model) -> bool:
    logic, accepted = search.logic, True
    for formula in infima(logic, model):
        if solver.proving and (BY_BASES, formula) in search.memory:
            continue
        least = logic.atom(Witness(formula, 0))
        triggers = formula, -formula, tuple(least.atoms())
        fixed = values_of(search, solver, model, formula)
        if not accepted and fixed:
            break
        if (key := ("infimum", formula, constant_key(fixed))) not in search.memory:
            search.spend(formula, _MOST_VALUES, "the bound of a set depends on a variable")
            search.memory[key] = True
            for lemma in _lemmas(search, formula, Quotient(least), fixed):
                for trigger in triggers:
                    accepted &= not search.lemmas.link(trigger, lemma)
    return accepted


def _lemmas(search: Search, formula: Formula, least: Quotient, fixed: dict[Atom, Real]) -> list[Formula]:
    """What is known of the members around the bound comes first, so that the rest needs no split."""
    logic, node = search.logic, search.logic.nodes[formula]
    assert isinstance(node, HasInfimum)
    value, attained = _infimum(search, formula, fixed)
    if value is None:
        return [search.lemmas.apply("infimum", formula, least)]
    under, up_to = (node.some(Closure(below, (logic, value, strict))) for strict in (True, False))
    known = [-each for each in (under, -up_to) if search.apart(each) and search.denied(each)]
    bounds = [value] if attained else [value, dot([ONE / 2] * 2, [value, least])]
    return [*known, *(search.lemmas.apply("infimum", formula, bound) for bound in bounds)]


def _infimum(search: Search, formula: Formula, fixed: dict[Atom, Real]) -> tuple[Real | None, bool]:
    """The value, None if there is no bound, and whether a member surely has it. An empty set gets 0."""
    logic, node = search.logic, search.logic.nodes[formula]
    assert isinstance(node, HasInfimum)
    level = logic.atom(Witness(formula, 1))
    objective = tuple(level.atoms())
    solver = search.solver(node.some(Closure(below, (logic, Quotient(level), False))), fixed)
    solver.arithmetic.objective = objective
    best: tuple[Real | None, bool] = ZERO, True
    while model := solver.solve():
        point = solver.arithmetic.least(list(model.inequalities))
        if point is None:
            return None, False
        value = point.get(objective, ZERO)
        best = value, all(solver.arithmetic.holds(literal, point) for literal in model.inequalities if literal > 0)
        if model.sole and all(literal < 0 for literal in [*model.quantifiers, *model.apart]):
            break
        solver.assume(logic.above(value, Quotient(level)))
    return best
