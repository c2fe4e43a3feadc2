"""Objections to a model, from linear systems whose coefficients or bounds hold variables."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import cast

from verifier.core.errors import Undecided
from verifier.core.polynomials import Poly, quotient
from verifier.geometry.budget import Budget
from verifier.geometry.programs import Programs
from verifier.kernel.logic import Conjunction, Formula, ForVectors, Positive
from verifier.provers.algebraic.cases import BRIEF
from verifier.provers.algebraic.refiner import OPEN_CASES, refuting
from verifier.provers.algebraic.steps import Steps
from verifier.provers.lp.maximizer import Maximizer
from verifier.provers.parametric import weak_duality
from verifier.provers.parametric.bases import Program
from verifier.provers.parametric.cases import Case, Link, excluded
from verifier.provers.parametric.cells import REST, Cell, Cells, columns, is_parametric
from verifier.provers.parametric.infima import Infimum
from verifier.provers.parametric.instances import Instance, by_template, derived, halves
from verifier.provers.parametric.nearest import projection
from verifier.provers.parametric.templates import Knowledge
from verifier.provers.polynomials import term
from verifier.provers.refutation import bounds
from verifier.provers.refutation.cdcl import Model, Solver
from verifier.provers.refutation.formulas import Row, is_plain
from verifier.provers.refutation.search import Search

_KINDS = {">": 1, ">=": 0, "=": -1}  # as the rule `separation` numbers them
Option = tuple[Formula, Cell]  # a universal quantifier, and a way to break it
_MOST_TRIES = 2
_MOST_STEPS = 40_000  # on templates that are not found, for one goal
_MOST_VERTICES = 40  # that one quantifier is given as instances


def refine(search: Search, solver: Solver, model: Model) -> bool:
    """For a model whose products may have values that no numbers give them."""
    return not (solver.proving and not search.tentative and _prover(search).objects(solver, model))


def refine_real(search: Search, solver: Solver, model: Model) -> bool:
    return not (solver.proving and not search.tentative and _prover(search).objects_at_point(solver, model))


def _prover(search: Search) -> _Prover:
    return search.kept(_Prover, lambda: _Prover(search))


class _Prover:
    def __init__(self, search: Search) -> None:
        self.search, self.logic, self.lemmas, self.cells = search, search.logic, search.lemmas, Cells(search.lemmas)
        self.programs = Programs(Maximizer(self.logic.clock), Budget(self.logic.clock))
        self._infima: dict[Formula, Infimum | None] = {}
        self._served = defaultdict[Formula, list[set[Formula]]](list)  # where each has an instance that will do
        self._tried: set[object] = set()
        self._wasted = 0

    def objects(self, solver: Solver, model: Model) -> bool:
        case = Case(self.programs, solver, model)
        return self._bounded(case, False) or self._projected(case) or self._argued(case, False) or self._opposed(case)

    def objects_at_point(self, solver: Solver, model: Model) -> bool:
        case = Case(self.programs, solver, model)
        if found := self._bounded(case, True) or self._argued(case, True) or self._at_vertex(case):
            self.search.counts[OPEN_CASES] = 0
        return found

    def _argued(self, case: Case, real: bool) -> bool:
        """Until other refiners have had their say, only a few tries are made, and only at what closes the case."""
        model, counts = case.model, self.search.counts
        universal = (x for x in reversed(model.quantifiers) if self._is_plain(x) and self.lemmas.parameters(x))
        unserved = [x for x in universal if not any(model.inequalities.keys() >= y for y in self._served[x])]
        unserved = [x for x in unserved if real or counts.get(("templates", x), 0) < _MOST_TRIES]
        options = [(x, cell) for x in unserved for cell in self._cells(x) if real or not cell.others]
        if not options or self._wasted > _MOST_STEPS * (4 if real else 1):
            return False
        return self._matched(case, options) or (real and self._paired(case, options))

    def _is_plain(self, literal: Formula) -> bool:
        return literal > 0 and is_plain(self.logic.nodes[literal])

    def _cells(self, quantifier: Formula) -> list[Cell]:
        """Those in which a variable multiplies an unknown, and all that is not linear is a quantifier."""
        nodes, cells = self.logic.nodes, filter(is_parametric, self.cells.of(-quantifier))
        found = (cell for cell in cells if not any(isinstance(nodes[abs(x)], Positive) for x in cell.others))
        return sorted(found, key=lambda cell: len(cell.others))

    def _at_vertex(self, case: Case) -> bool:
        for quantifier in (x for x in reversed(case.model.quantifiers) if self._is_plain(x) and case.is_rational()):
            for cell in (each for each in self._cells(quantifier) if self._is_exact(case, each)):
                program = Program(self.programs, cell.rows, cell.unknowns, case.point)
                if self.search.counts.get(key := ("vertices", quantifier), 0) < _MOST_VERTICES:
                    with suppress(Undecided):
                        if (values := program.solution()) is not None:
                            self.search.counts[key] = self.search.counts.get(key, 0) + 1
                            if self._attached(self.cells.instances(-quantifier, cell, values)):
                                return True
        return False

    def _attached(self, links: Sequence[Link]) -> bool:
        return bool(sum(self.lemmas.link(*link) for link in links))

    def _is_exact(self, case: Case, cell: Cell) -> bool:
        return not cell.others and all(case.holds(x, case.point) for x in cell.conditions)

    # Infima.

    def _bounded(self, case: Case, real: bool) -> bool:
        found = False
        for formula in bounds.infima(self.logic, case.model):
            if formula not in self._infima:
                infimum = (
                    Infimum(self.search, self.cells, self.programs, formula)
                    if self.lemmas.parameters(formula)
                    else None
                )
                self._infima[formula] = infimum if infimum and infimum.is_linear() else None
            if infimum := self._infima[formula]:
                self.search.memory[bounds.BY_BASES, formula] = True
                if not case.is_rational():
                    raise Undecided("the bound of a set depends on an irrational number")
                found |= infimum.objects(case, real)
        return found

    # Instances that follow from what is known.

    def _matched(self, case: Case, options: Sequence[Option]) -> bool:
        """An instance that leaves no case open becomes a lemma about its premises alone."""
        for quantifier, cell, (premises, links) in self._templates(case.rows, options):
            hypotheses = [quantifier, *cell.conditions, *premises]
            if not cell.others and (lemma := excluded(self.search, hypotheses, links)):
                links = [(quantifier, lemma)]
            for inner, _ in links if all(case.holds(x, case.point) for x in cell.conditions) else ():
                self._served[inner].append(set(premises))
            if self._attached(links):
                return True
        for key in {("templates", quantifier) for quantifier, _ in options}:
            self.search.counts[key] = self.search.counts.get(key, 0) + 1
        return False

    def _templates(self, rows: Sequence[Row], options: Sequence[Option]) -> Iterator[tuple[Formula, Cell, Instance]]:
        knowledge, known = Knowledge(self.programs, rows), frozenset(rows)
        for quantifier, cell in options:
            if (cell, known) not in self._tried and self._wasted <= 4 * _MOST_STEPS:
                start = self.programs.budget.steps
                if found := by_template(self.cells, knowledge, quantifier, cell):
                    yield quantifier, cell, found
                else:
                    self._tried.add((cell, known))
                    self._wasted += self.programs.budget.steps - start

    def _projected(self, case: Case) -> bool:
        """If no point is nearer to all the centres, the given point is its own projection."""
        quantifiers = (x for x in case.model.quantifiers if self._is_plain(x) and self.lemmas.parameters(x))
        for quantifier, cell in ((x, cell) for x in quantifiers for cell in self.cells.of(-x) if cell.others):
            curved = any(isinstance(self.logic.nodes[abs(x)], Positive) for x in cell.others)
            if (quantifier, cell) in self._tried or not curved:
                continue
            if not (near := projection(self.cells, case.equations, quantifier, cell)):
                continue
            self._tried.add((quantifier, cell))
            wider, pinned = (
                Knowledge(self.programs, [*case.rows, *near.rows]),
                cell._replace(rows=(*near.point, *cell.rows)),
            )
            inside, nearer = (
                by_template(self.cells, wider, quantifier, pinned),
                derived(self.lemmas, quantifier, near.claims),
            )
            if inside and nearer:
                squares = [(quantifier, self.lemmas.apply("product", base, base)) for base in near.bases]
                moved = -self.logic.all_of(map(self.logic.zero, near.bases))
                hypotheses = [quantifier, *cell.conditions, *inside.premises, *nearer.premises, moved]
                if lemma := excluded(self.search, hypotheses, [*inside.links, *nearer.links, *squares]):
                    return self._attached([(quantifier, near.rule), (quantifier, lemma)])
        return False

    # Separation.

    def _paired(self, case: Case, options: Sequence[Option]) -> bool:
        """Multipliers against one quantifier are taken up only if they give another an instance, or refute the case."""
        counts = Counter(quantifier for quantifier, _ in options)
        exact = [each for each in options if each not in self._tried and self._is_exact(case, each[1])]
        exact.sort(key=lambda each: (counts[each[0]], len(each[1].rows)))
        for alone, (quantifier, cell) in product((False, True), exact):
            if self._wasted > 4 * _MOST_STEPS:
                break
            rule, solution, multipliers = self._alternative(cell)
            rows = [*case.rows, *(row for each in self.cells.of(multipliers) for row in each.rows)]
            others = [each for each in options if each[0] != quantifier]
            if self._is_refuted(rows) if alone else any(self._templates(rows, others)):
                self._tried.add((quantifier, cell))
                fresh = (quotient(term(atom)) for atom in self.cells.of(solution)[0].unknowns)
                links = self.cells.instances(-quantifier, cell, dict(zip(cell.unknowns, fresh, strict=True)))
                if lemma := excluded(
                    self.search, [quantifier, *cell.conditions, -multipliers], [(quantifier, rule), *links]
                ):
                    return self.lemmas.link(quantifier, lemma)
        return False

    def _opposed(self, case: Case) -> bool:
        """Tried where the model holds a solution of a system with parameters, until it has failed a few times."""
        nodes, counts = self.logic.nodes, self.search.counts
        inner = (x for x in case.model.quantifiers if self._is_plain(-x) and not cast(ForVectors, nodes[-x]).name)
        if counts.get(weak_duality, 0) >= _MOST_TRIES or not any(
            any(map(is_parametric, self.cells.of(x))) for x in inner
        ):
            return False
        if all(case.holds(x, case.point) for x in case.model.inequalities):
            return False
        if found := weak_duality.contradiction(case.rows, self.programs.budget):
            return case.solver.push(Steps(self.lemmas).lemma(found))
        counts[weak_duality] = counts.get(weak_duality, 0) + 1
        return False

    def _is_refuted(self, rows: Sequence[Row]) -> bool:
        self._wasted += _MOST_STEPS // 2
        return bool(refuting(self.lemmas, halves(self.logic, rows), BRIEF))

    def _alternative(self, cell: Cell) -> tuple[Formula, Formula, Formula]:
        """Motzkin's lemma, and its two sides."""
        parts = (columns(row.poly, cell.unknowns) for row in cell.rows)
        matrix = tuple(tuple(each.get(x, Poly({})) for x in [*cell.unknowns, REST]) for each in parts)
        rule = self.lemmas.apply("separation", matrix, tuple(_KINDS[row.relation] for row in cell.rows))
        first, second = cast(Conjunction, self.logic.nodes[-rule]).parts
        return rule, -first, -second
