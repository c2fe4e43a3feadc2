"""Weak duality: a solution of a linear system and multipliers against it cannot both exist.

Neither need be marked as such. Each row with a product in it is multiplied by each linear one, once.
"""

from __future__ import annotations

from collections.abc import Sequence

from verifier.core.polynomials import Atom
from verifier.geometry.budget import Budget
from verifier.provers.algebraic import facts, positivstellensatz
from verifier.provers.algebraic.facts import Equation, Fact
from verifier.provers.algebraic.system import Contradiction, System
from verifier.provers.polynomials import degree, over, scaled, slopes, term
from verifier.provers.refutation.formulas import Row

_MOST_ENTRIES = 15_000  # of all the products


def contradiction(rows: Sequence[Row], budget: Budget) -> Fact | None:
    equations, inequalities = _without_definitions(rows)
    signs, curved = ([x for x in inequalities if (degree(x.poly) > 1) == bent] for bent in (False, True))
    atoms = sorted({atom for fact in curved for atom in fact.poly.atoms()})
    size = sum(len(x.poly.terms) for x in curved) * sum(len(x.poly.terms) for x in signs)
    size += 2 * len(atoms) * sum(len(x.up.poly.terms) for x in equations)
    if not curved or size > _MOST_ENTRIES:
        return None
    budget.spend(size)
    multipliers = [term(), *map(term, atoms)]
    multiples = (each.times(x) for each in equations for y in multipliers for x in (y, -y))
    products = (facts.times(a, b) for a in curved for b in signs if degree(b.poly))
    try:
        return positivstellensatz.linear(System(budget).copy([*inequalities, *multiples, *products]))
    except Contradiction as found:
        return found.fact


def _without_definitions(rows: Sequence[Row]) -> tuple[list[Equation], list[Fact]]:
    """An equation in which an atom has a number for its coefficient is solved for the latest such atom."""
    solved, left = list[tuple[Atom, Equation]](), list[Equation]()

    def reduced(fact: Fact) -> Fact:
        for atom, equation in solved:
            while (slope := over(fact.poly, (atom,))).terms:
                fact = facts.plus(fact, equation.times(scaled(-1 / equation.up.poly.terms[atom,], slope)))
        return fact

    def halves(equation: Equation) -> Equation:
        return Equation(reduced(equation.up), reduced(equation.down))

    for poly in sorted((row.poly for row in rows if row.relation == "="), key=degree):
        equation = halves(Equation(Fact(poly, False), Fact(-poly, False)))
        if atoms := [atom for atom, slope in slopes(equation.up.poly) if not degree(slope)]:
            solved.append((atoms[-1], equation))
        else:
            left.append(equation)
    inequalities = (Fact(row.poly, row.relation == ">") for row in rows if row.relation != "=")
    return list(map(halves, left)), list(map(reduced, inequalities))
