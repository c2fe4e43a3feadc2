"""Objections to a model in which products have values that no numbers give them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from verifier.core.errors import Undecided
from verifier.core.numbers import ONE, ZERO, Real, product
from verifier.core.polynomials import Atom, Poly, constant
from verifier.geometry.budget import Budget
from verifier.kernel.logic import Formula, HasInfimum, Logic, Positive, Root
from verifier.provers.algebraic import corners, curves, facts, nlsat, pivoting, roots
from verifier.provers.algebraic.cases import BRIEF, SHORT, THOROUGH, Method, contradiction
from verifier.provers.algebraic.facts import Fact
from verifier.provers.algebraic.matching import Matcher
from verifier.provers.algebraic.premises import Attempt, Premises, fact_of
from verifier.provers.algebraic.steps import Steps
from verifier.provers.algebraic.system import System
from verifier.provers.polynomials import at, term
from verifier.provers.refutation.cdcl import Model, Solver
from verifier.provers.refutation.lemmas import Lemmas
from verifier.provers.refutation.search import Search, is_few

OPEN_CASES = "open cases"  # a count, which a refiner may reset once it has settled a case for more than one point
T = TypeVar("T")
_CORNER_STEPS = 30_000
_MOST_STEPS = 2_000_000  # for one goal
_FEW_PIVOTS, _MANY_PIVOTS = 40_000, 300_000  # in steps
_MOST_FAILURES = 12  # to refute a model, where other instances may yet do so
_HIGHEST_INDEX = 12  # of the roots that all others are written in
_OPEN = "a case in nonlinear arithmetic is left open"


def refuting(lemmas: Lemmas, literals: Iterable[Formula], methods: Sequence[Method]) -> Formula | None:
    """A lemma, ready to be pushed, that says some of these inequalities do not all hold. None if none is found."""
    given = [fact_of(lemmas.logic, x) for x in literals if isinstance(lemmas.logic.nodes[abs(x)], Positive)]
    found = contradiction(System(Budget(lemmas.logic.clock)), given, methods)
    return Steps(lemmas).lemma(found) if found else None


def refuting_by_pivots(lemmas: Lemmas, literals: Iterable[Formula]) -> Formula | None:
    """Likewise."""
    given = [fact_of(lemmas.logic, x) for x in literals]
    found = _within(_FEW_PIVOTS, lemmas.logic, partial(pivoting.contradiction, given))
    return Steps(lemmas).lemma(found) if found else None


def refine(search: Search, solver: Solver, model: Model) -> bool:
    if not solver.proving:
        if not (real := _at_corner(solver, model) or _is_real(solver, model) or _made_real(solver, model)):
            solver.assume(-search.logic.all_of(model.inequalities))
        return real
    return not search.kept(_Algebraist, lambda: _Algebraist(search)).objects(solver, model)


def _is_real(solver: Solver, model: Model) -> bool:
    """Whether the values of the atoms make the inequalities true."""
    values = {m[0]: model.value(m[0]) for m in model.monomials if len(m) == 1}
    if len(values) == len(model.monomials):
        return True
    polys = ((x, solver.arithmetic.poly(x)) for x in model.inequalities)
    return all((at(poly, values) > 0) == (x > 0) for x, poly in polys)


def _facts(solver: Solver, model: Model) -> list[Fact]:
    polys = ((x, solver.arithmetic.poly(x)) for x in model.inequalities)
    return [Fact(poly if x > 0 else -poly, x > 0) for x, poly in polys if poly.value() is None]


def _moved(model: Model, values: Mapping[Atom, Real] | None) -> bool:
    if values is not None:
        model.values = {m: product(values.get(atom, ZERO) for atom in m) for m in model.monomials} | {(): ONE}
    return values is not None


def _within(steps: int, logic: Logic, attempt: Callable[[Logic, Budget], T | None]) -> T | None:
    with suppress(Undecided):
        return (budget := Budget(logic.clock)).within(steps, partial(attempt, logic, budget))
    return None


def _at_corner(solver: Solver, model: Model) -> bool:
    """Moves a model with products to a corner. If an atom is to be least, the model then says how low it can be."""
    if all(len(m) < 2 for m in model.monomials):
        return False
    given, objective, logic = _facts(solver, model), solver.arithmetic.objective, solver.logic
    if not objective:
        return _moved(model, _within(_CORNER_STEPS, logic, partial(corners.corner, given)))
    if found := _moved(model, _within(_MANY_PIVOTS, logic, partial(corners.lowest, given, objective[0]))):
        model.inequalities[-logic.positive(constant(model.values[objective]) - term(*objective))] = None
    return found


def _made_real(solver: Solver, model: Model) -> bool:
    """Moves the model to real values, if there are any."""
    if not solver.proving:
        false = _within(_CORNER_STEPS, solver.logic, partial(pivoting.false_row, _facts(solver, model)))
        if false:
            return False
    polys = {x: poly for x in model.inequalities if (poly := solver.arithmetic.poly(x)).value() is None}
    return _moved(model, nlsat.point(polys, solver.logic.clock))


class _Algebraist:
    """Judges the models of all the solvers that work on a proof of one goal."""

    def __init__(self, search: Search) -> None:
        self.search, self.lemmas, self.logic = search, search.lemmas, search.logic
        self.budget, self.steps, self.matcher = Budget(self.logic.clock), Steps(self.lemmas), Matcher(self.lemmas)
        self.premises = Premises(self.logic, self.budget, self.matcher.supports)
        self._proved: dict[Formula, set[Formula]] = {}  # each lemma, with the literals that it rules out
        self._failed: set[object] = set()
        self._split: set[tuple[Root, int]] = set()
        self._hard = False  # whether some case has needed a thorough search

    def objects(self, solver: Solver, model: Model) -> bool:
        symbolic = self.search.tentative
        for lemma, hypotheses in self._proved.items():
            if model.inequalities.keys() >= hypotheses:
                return solver.push(lemma)
        if self._split_roots(model) or (symbolic and self.matcher.events(model)) or self.matcher.instantiate(model):
            return True
        real = _is_real(solver, model)
        if not real and self._refuted(solver, self.premises.cheap(solver, model, symbolic)):
            return True
        if not symbolic:
            return (not real and self._at_length(solver, model)) or curves.instantiate(self.search, solver, model)
        if not real and self._refuted(solver, self.premises.complete(BRIEF)):
            return True
        finite = (x for x in model.quantifiers if x > 0 and is_few(self.logic.nodes[x]))
        if not sum(self.lemmas.attach(x, "cases", x) for x in finite):
            raise Undecided("no one argument serves for all events")
        return True

    def _at_length(self, solver: Solver, model: Model) -> bool:
        """A model is of use only as an instance of a quantifier, or as the values at which to seek one."""
        counts, nodes = self.search.counts, self.logic.nodes
        open_ended = any(x > 0 or isinstance(nodes[-x], HasInfimum) for x in model.quantifiers)
        if not open_ended and self._briefly(solver):
            return True
        failures = counts[OPEN_CASES] = counts.get(OPEN_CASES, 0) + 1
        wanted = failures <= _MOST_FAILURES and (solver.supposed or open_ended)
        with suppress(Undecided):
            if wanted and not self._hard and _made_real(solver, model):
                return False
        if failures <= _MOST_FAILURES and (self._briefly(solver) or self._thoroughly(solver)):
            counts[OPEN_CASES], self._hard = failures - 1, True
            return True
        if not (wanted and self._hard and _made_real(solver, model)):
            raise Undecided(_OPEN)
        self._hard = False
        return False

    def _briefly(self, solver: Solver) -> bool:
        relaxed = self.premises.complete(SHORT)[:1]
        return self._refuted(solver, relaxed) or self._pivoted(solver, relaxed, _FEW_PIVOTS)

    def _thoroughly(self, solver: Solver) -> bool:
        return (
            self._refuted(solver, self.premises.complete(BRIEF))
            or self._pivoted(solver, self.premises.complete(()), _MANY_PIVOTS)
            or self._refuted(solver, self.premises.complete(THOROUGH))
        )

    def _refuted(self, solver: Solver, attempts: Iterable[Attempt]) -> bool:
        for system, given, methods in attempts:
            if self.budget.steps > _MOST_STEPS:
                raise Undecided("there are too many cases in nonlinear arithmetic")
            if (key := (system, frozenset(given), methods)) not in self._failed:
                if found := contradiction(system, given, methods):
                    return self._pushed(solver, found)
                self._failed.add(key)
        return False

    def _pivoted(self, solver: Solver, attempts: Iterable[Attempt], steps: int) -> bool:
        for _, given, _ in attempts:
            if (key := (frozenset(given), steps)) not in self._failed:
                with suppress(Undecided):
                    attempt = partial(pivoting.contradiction, given, self.logic, self.budget)
                    if found := self.budget.within(steps, attempt):
                        return self._pushed(solver, found)
                self._failed.add(key)
        return False

    def _pushed(self, solver: Solver, contradiction: Fact) -> bool:
        lemma = self.steps.lemma(contradiction)
        self._proved[lemma] = set(map(self.steps.literal, contradiction.hypotheses))
        return solver.push(lemma)

    def _split_roots(self, model: Model) -> bool:
        """Whether there are new lemmas."""
        found = {m: root for m in model.monomials if len(m) == 1 and isinstance(root := self.logic.atoms[m[0]], Root)}
        index, new = math.lcm(*(root.index for root in found.values())), False

        def is_negative(poly: Poly) -> bool:
            return at(poly, {atom: model.value(atom) for atom in poly.atoms()}) < 0

        for trigger, root in found.items():
            if (root, index) not in self._split and index <= _HIGHEST_INDEX:
                self._split.add((root, index))
                for fact in roots.by_factors(self.logic, root, index, is_negative):
                    new |= self.lemmas.link(trigger, self.steps.lemma(facts.plus(fact, facts.denial(fact))))
        return new
