"""What a model says of the parameters, and lemmas that are proved apart from the main search."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from flint import fmpq

from verifier.core.linear import CONSTANT, Infeasible
from verifier.core.linear import Row as Constraint
from verifier.core.numbers import ZERO
from verifier.core.polynomials import Atom, Poly, Scalar, dot, quotient
from verifier.geometry.programs import Programs
from verifier.kernel.logic import FALSE, Conjunction, Formula, Logic, Positive, Witness
from verifier.kernel.rules import atom_of
from verifier.provers.algebraic.cases import BRIEF
from verifier.provers.algebraic.refiner import refuting
from verifier.provers.parametric.cells import REST, Cell, Point, arbitrary, columns, is_ordinary, with_equations
from verifier.provers.polynomials import at, degree, replaced, scaled, term
from verifier.provers.refutation import bounds
from verifier.provers.refutation.cdcl import Model, Solver
from verifier.provers.refutation.formulas import Row, row_of
from verifier.provers.refutation.search import Search

Link = tuple[Formula, Formula]  # a literal, and a lemma that matters wherever it holds
_STEP = fmpq(1, 2**12)


class Equations:
    """Linear equations, each solved for its latest atom."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self.rows = [row for row in rows if row.relation == "=" and degree(row.poly) == 1]
        self.solved: dict[Atom, Poly] = {}
        users = defaultdict[Atom, set[Atom]](set)  # of each atom, those whose values may hold it
        for row in self.rows:
            if atom := max((poly := self.reduced(row.poly)).atoms(), default=REST):
                value = term(atom) - scaled(1 / poly.terms[atom,], poly)
                changed = users.pop(atom, set())
                self.solved.update({x: replaced(self.solved[x], atom, value) for x in changed} | {atom: value})
                for each in value.atoms():
                    users[each] |= {atom, *changed}

    def reduced(self, poly: Poly) -> Poly:
        for atom in sorted(self.solved.keys() & set(poly.atoms())):
            poly = replaced(poly, atom, self.solved[atom])
        return poly


class Case:
    def __init__(self, programs: Programs, solver: Solver, model: Model) -> None:
        self.logic, self.programs, self.solver, self.model = solver.logic, programs, solver, model

    @cached_property
    def context(self) -> list[Formula]:
        """The inequalities that are premises rather than cases, and speak of no infimum."""
        infima = {atom_of(self.logic.atom(Witness(x, 0))) for x in bounds.infima(self.logic, self.model)}
        premises = filter(self.solver.is_asserted, self.model.inequalities)
        return [x for x in premises if infima.isdisjoint(self.solver.lemmas.parameters(x))]

    @cached_property
    def rows(self) -> tuple[Row, ...]:
        rows = (row_of(self.logic, literal) for literal in self.model.inequalities)
        return with_equations([row for row in rows if is_ordinary(self.logic, row.poly)])

    @cached_property
    def equations(self) -> Equations:
        return Equations(self.rows)

    @cached_property
    def point(self) -> Point:
        return {m[0]: self.model.value(m[0]) for m in self.model.monomials if len(m) == 1}

    def is_rational(self) -> bool:
        return all(isinstance(value, fmpq) for value in self.point.values())

    @cached_property
    def nearby(self) -> Point:
        """A point with no ties but those that the linear rows force. A basis that is found there serves widely."""
        rows = [row if row.relation == "=" else Row(row.poly, ">") for row in self.rows if degree(row.poly) == 1]
        while isinstance(inside := self.programs.solve(list(map(_constraint, rows))), Infeasible):
            rows = [Row(row.poly, "=") if inside.multipliers.get(k) else row for k, row in enumerate(rows)]
        target = {x: inside.get(x, ZERO) for row in rows for x in row.poly.atoms()}
        steps = ((x, value, target.get(x, value) - value + _STEP * arbitrary(x)) for x, value in self.point.items())
        moved = {x: value + _STEP * step for x, value, step in steps}
        return moved | {x: at(value, moved) for x, value in Equations(rows).solved.items()}

    def holds(self, formula: Formula, point: Point) -> bool:
        """A quantifier holds unless the model denies it."""
        node = self.logic.nodes[abs(formula)]
        if isinstance(node, Positive):
            return (at(node.poly, point) > 0) == (formula > 0)
        if isinstance(node, Conjunction):
            return (all if formula > 0 else any)(self.holds(x if formula > 0 else -x, point) for x in node.parts)
        return -formula not in self.model.quantifiers and -formula not in self.model.apart


def _constraint(row: Row) -> Constraint:
    return Constraint({m[0] if m else CONSTANT: c for m, c in row.poly.terms.items()}, row.relation)


def solving(logic: Logic, cell: Cell, values: dict[Atom, Scalar]) -> list[Formula]:
    """What it takes for the values to solve the cell."""
    found, tests = [], {">": logic.above, ">=": logic.at_least, "=": logic.equal}
    for row in cell.rows:
        parts = columns(row.poly, cell.unknowns)
        given = [quotient(term()) if x == REST else values[x] for x in parts]
        found.append(tests[row.relation](dot(map(quotient, parts.values()), given), ZERO))
    return [logic.proper(tuple(values[x] for x in cell.unknowns)), *cell.conditions, *found]


def excluded(search: Search, hypotheses: Sequence[Formula], links: Iterable[Link]) -> Formula | None:
    """The lemma that not all the hypotheses hold. The main search never meets the quantifiers that its proof opens."""
    if (goal := search.logic.all_of(hypotheses)) == FALSE:
        return None
    apart = Search(search.logic, {}, [_by_algebra])
    apart.lemmas.steps = search.lemmas.steps
    for link in links:
        apart.lemmas.link(*link)
    return -goal if -goal in search.lemmas.steps or apart.outcome(goal) is None else None


def _by_algebra(search: Search, solver: Solver, model: Model) -> bool:
    lemma = refuting(search.lemmas, model.inequalities, BRIEF)
    return not (lemma and solver.push(lemma))
