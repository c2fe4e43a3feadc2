"""The infimum of a set with parameters, as a quotient of polynomials wherever one basis is optimal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

from verifier.core.errors import Undecided
from verifier.core.linear import Infeasible, Optimal
from verifier.core.numbers import ZERO, Real
from verifier.core.polynomials import Atom, Poly, Quotient, Scalar
from verifier.geometry.programs import Programs
from verifier.kernel.logic import FALSE, Closure, Formula, HasInfimum, Logic, Witness
from verifier.kernel.rules import atom_of
from verifier.kernel.sets import anything, below
from verifier.provers.algebraic import refiner as algebraic
from verifier.provers.algebraic.steps import Steps
from verifier.provers.parametric.bases import Program, Vertex
from verifier.provers.parametric.cases import Case, Link, excluded, solving
from verifier.provers.parametric.cells import REST, Cell, Cells, Point, columns, is_parametric
from verifier.provers.parametric.instances import by_template
from verifier.provers.parametric.templates import Knowledge
from verifier.provers.polynomials import at, degree, term
from verifier.provers.refutation.formulas import Row
from verifier.provers.refutation.search import Search

Minima = dict[Atom, tuple[Poly, Poly]]  # atoms that stand for the lesser of two polynomials
_MOST_LEMMAS = 300  # about one infimum


class _Best(NamedTuple):
    """The cell in which the infimum is found. It has no optimum if there is no bound."""

    cell: Cell
    program: Program
    optimum: Optimal | None


class _Argument(NamedTuple):
    hypotheses: list[Formula]
    links: list[Link]


class Infimum:
    def __init__(self, search: Search, cells: Cells, programs: Programs, formula: Formula) -> None:
        self.programs = programs
        self.search, self.logic, self.cells, self.formula = search, search.logic, cells, formula
        self.node, self.steps = cast(HasInfimum, self.logic.nodes[formula]), Steps(search.lemmas)
        self.atom = atom_of(self.logic.atom(Witness(formula, 0)))
        self.least = Quotient(term(self.atom))
        self.own = cells.of(self._under(self.least), self.atom)
        self._excluded: list[Formula] = []
        self._context: list[Formula] | None = None  # in which lemmas settle its value, once that has been tried

    def _under(self, bound: Scalar) -> Formula:
        return self.node.some(Closure(below, (self.logic, bound, True)))

    def is_linear(self) -> bool:
        return bool(self.own) and not any(cell.others for cell in self.own)

    def objects(self, case: Case, real: bool) -> bool:
        """Whether there is a new lemma. Unless the model is `real`, none is sought that serves for its ties alone."""
        if self._context is None and self.formula in case.model.quantifiers and self._is_fixed():
            self._context = [FALSE]
            with suppress(Undecided):
                return self._settled(case.context)
        if self._context and all(x in case.model.inequalities or x in case.model.quantifiers for x in self._context):
            return False
        if self._is_excluded(case, case.point) or self._agrees(case, case.point, self._best(case, case.point)):
            return False
        for point in [case.nearby, case.point][: 1 + real]:
            if self._is_excluded(case, point) or self._agrees(case, point, best := self._best(case, point)):
                continue
            if self._learned(self._argument(case, point, best)):
                return True
        return False

    def _learned(self, parts: Sequence[_Argument]) -> bool:
        self.search.spend(self.formula, _MOST_LEMMAS, "the bound of a set has too many cases")
        hypotheses = [self.logic.proper(self.node), *(x for part in parts for x in part.hypotheses)]
        if not (lemma := excluded(self.search, hypotheses, [link for part in parts for link in part.links])):
            raise Undecided("the bound of a set depends on a variable")
        self._excluded.append(-lemma)
        triggers = self.formula, -self.formula, (self.atom,)
        return bool(sum(self.search.lemmas.link(trigger, lemma) for trigger in triggers))

    def _is_fixed(self) -> bool:
        """Whether it is over one polyhedron, whose faces may move but do not turn."""
        return len(self.own) == 1 and not self.own[0].conditions and not is_parametric(self.own[0])

    def _settled(self, context: list[Formula]) -> bool:
        """Over such a polyhedron, the infimum is the greatest of the values at the vertices of the dual.

        The main search is told that, and is spared the vertices of the polyhedron, which are many more.
        """
        logic, values, links = self.logic, dict[Scalar, None](), list[Link]()
        cell, minima = _without_parallels(logic, self.own[0])
        solver = Search(logic, {}, [algebraic.refine]).solver(logic.all_of(context), {})
        while model := solver.solve():
            self.search.spend(self.formula, _MOST_LEMMAS, "the bound of a set has too many cases")
            vertex, needs = self._optimal(Case(self.programs, solver, model), cell, minima)
            values[vertex[self.atom]] = None
            links += self.cells.instances(self._under(self.least), cell, vertex)
            solver.assume(-logic.all_of(needs))
        for atom, polys in minima.items():
            facts = (excluded(self.search, [logic.positive(term(atom) - poly)], []) for poly in polys)
            links += ((self.formula, fact) for fact in facts if fact)
        for value in values:
            self._learned([_Argument([logic.above(value, self.least)], []), self._rule(self.formula, value)])
        above = [logic.above(self.least, value) for value in values]
        self._learned([self._rule(self.formula, self.least), _Argument([*context, *above], links)])
        self._context = [self.formula, *context]
        return True

    def _optimal(self, case: Case, cell: Cell, minima: Minima) -> tuple[dict[Atom, Scalar], list[Formula]]:
        """A vertex, and the conditions under which it is in the polyhedron."""
        for point in (case.nearby, case.point) if case.is_rational() else ():
            program = Program(self.programs, cell.rows, [self.atom, *cell.unknowns], _extended(point, minima))
            if isinstance(answer := program.least(self.atom), Optimal):
                values = program.vertex(answer).values
                needs = [x for x in solving(self.logic, cell, values) if not self._is_about(x)]
                if all(case.holds(x, _extended(case.point, minima)) for x in needs):
                    return values, needs
        raise Undecided("the bound of a set may not be attained")

    def _is_about(self, formula: Formula) -> bool:
        return self.atom in self.search.lemmas.parameters(formula)

    def _is_excluded(self, case: Case, point: Point) -> bool:
        return any(case.holds(each, point) for each in self._excluded)

    def _best(self, case: Case, point: Point) -> _Best | None:
        """None if the set is empty."""
        found = []
        for cell in self.own:
            program = Program(self.programs, cell.rows, [self.atom, *cell.unknowns], point)
            if all(case.holds(x, point) for x in cell.conditions):
                answer, closed = program.least(self.atom), sum(row.relation == ">" for row in cell.rows) == 1
                if not isinstance(answer, Infeasible) and (closed or program.is_solvable()):
                    found.append(_Best(cell, program, answer if isinstance(answer, Optimal) else None))
        return min(found, key=lambda best: (best.optimum is not None, self._value(best)), default=None)

    def _value(self, best: _Best) -> Real:
        return best.optimum.point.get(self.atom, ZERO) if best.optimum else ZERO

    def _agrees(self, case: Case, point: Point, best: _Best | None) -> bool:
        if not (best and best.optimum):
            return -self.formula in case.model.quantifiers
        return case.holds(self.formula, point) and point.get(self.atom, ZERO) == self._value(best)

    def _argument(self, case: Case, point: Point, best: _Best | None) -> list[_Argument]:
        """Against the model, which is wrong about the infimum."""
        formula, inhabited = self.formula, self.node.some(Closure(anything, ()))
        if best is None:
            return [self._rule(formula, self.least), self._refuted(case, point, inhabited, set())]
        bounded = case.holds(formula, point)
        if best.optimum is None or (bounded and point.get(self.atom, ZERO) > self._value(best)):
            return [self._rule(formula, self.least), self._solved(case, point, self._under(self.least), best)]
        vertex = best.program.vertex(best.optimum)
        if bounded:
            bound = vertex.values[self.atom]
            less = _Argument([self.logic.above(bound, self.least)], [])
            return [less, self._rule(formula, bound), self._none_under(case, point, best.cell, vertex)]
        parts = self._none_under(case, point, best.cell, vertex), self._inhabited(case, point, inhabited)
        return [self._rule(-formula, vertex.values[self.atom]), *parts]

    def _rule(self, literal: Formula, bound: Scalar) -> _Argument:
        lemma = self.search.lemmas.apply("infimum", self.formula, bound)
        return _Argument([literal, self.logic.proper(bound)], [(literal, lemma)])

    def _none_under(self, case: Case, point: Point, cell: Cell, vertex: Vertex) -> _Argument:
        idle = _shapes(cell, [row for row in cell.rows if row not in vertex.basis])
        return self._refuted(case, point, self._under(vertex.values[self.atom]), set(idle))

    def _inhabited(self, case: Case, point: Point, formula: Formula) -> _Argument:
        """A member that the model's inequalities give serves for more cases than any vertex."""
        knowledge = Knowledge(self.programs, case.rows)
        for cell in self.cells.of(formula):
            found = by_template(self.cells, knowledge, -formula, cell)
            if found and all(case.holds(x, point) for x in [*cell.conditions, *found.premises]):
                return _Argument([*cell.conditions, *found.premises], found.links)
        return self._solved(case, point, formula)

    def _solved(self, case: Case, point: Point, formula: Formula, best: _Best | None = None) -> _Argument:
        """That the formula holds: at the best vertex if that will do, and else at any."""

        def solutions() -> Iterator[tuple[Cell, dict[Atom, Scalar] | None]]:
            if best and best.optimum:
                yield best.cell, best.program.vertex(best.optimum).values
            for cell in self.cells.of(formula):
                yield cell, Program(self.programs, cell.rows, cell.unknowns, point).solution()

        for cell, values in solutions():
            if values is not None and all(case.holds(x, point) for x in solving(self.logic, cell, values)):
                return _Argument(solving(self.logic, cell, values), self.cells.instances(formula, cell, values))
        return _Argument([], [])

    def _refuted(self, case: Case, point: Point, formula: Formula, idle: set[object]) -> _Argument:
        """That no cell has a solution. Rows with the `idle` shapes are left out if they can be."""
        found = _Argument([], [])
        for cell in self.cells.of(formula):
            if false := [x for x in cell.conditions if not case.holds(x, point)]:
                found.hypotheses.append(-false[0])
                continue
            needed = [row for row, shape in zip(cell.rows, _shapes(cell, cell.rows), strict=True) if shape not in idle]
            programs = (Program(self.programs, rows, cell.unknowns, point) for rows in (needed, cell.rows))
            if fact := next(filter(None, (each.refutation() for each in programs)), None):
                own = (x for x in fact.hypotheses if set(cell.unknowns).isdisjoint(x.poly.atoms()))
                found.hypotheses.extend(sorted(map(self.steps.literal, own)))
                found.links.append((-cell.opened[0], self.steps.lemma(fact)))
        return found


def _without_parallels(logic: Logic, cell: Cell) -> tuple[Cell, Minima]:
    """Of rows that differ only by linear terms in the parameters, one is kept, with the least of those terms."""
    kept, rests, minima = list[Row](), dict[Poly, Poly](), Minima()
    for row in cell.rows:
        rest = columns(row.poly, cell.unknowns).get(REST, Poly({}))
        if row.relation != ">=" or degree(rest) > 1:
            kept.append(row)
        elif ((other := rests.setdefault(row.poly - rest, rest)) - rest).value() is None:
            least = rests[row.poly - rest] = logic.choice(logic.positive(other - rest), rest, other)
            minima[atom_of(least)] = rest, other
        elif other != rest:
            kept.append(row)
    return cell._replace(rows=(*kept, *(Row(form + rest, ">=") for form, rest in rests.items()))), minima


def _extended(point: Point, minima: Minima) -> Point:
    values = dict(point)
    for atom, polys in minima.items():
        values[atom] = min(at(poly, values) for poly in polys)
    return values


def _shapes(cell: Cell, rows: Sequence[Row]) -> list[object]:
    """What is left of each row when its unknowns are known by their positions alone."""
    return [tuple(map(columns(row.poly, cell.unknowns).get, [REST, *cell.unknowns])) for row in rows]
