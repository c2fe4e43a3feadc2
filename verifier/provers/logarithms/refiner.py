"""Objections to a model in which logarithms, exponentials or powers have values that no numbers give them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence, Set
from contextlib import suppress
from functools import cache, partial
from itertools import islice

from verifier.core.errors import Undecided, ValueFault
from verifier.core.polynomials import Atom
from verifier.kernel.logic import Every, Formula, Logarithm, Product
from verifier.provers.logarithms.atoms import TRANSCENDENTAL, has
from verifier.provers.logarithms.cases import Case, Objection
from verifier.provers.logarithms.derivations import DirectFacts
from verifier.provers.logarithms.products import factored
from verifier.provers.logarithms.zeros import Zeros
from verifier.provers.polynomials import term
from verifier.provers.refutation.arithmetic import Arithmetic
from verifier.provers.refutation.cdcl import Model, Solver
from verifier.provers.refutation.formulas import parts_of
from verifier.provers.refutation.lemmas import Step, Trigger
from verifier.provers.refutation.search import FACTORED, Search, is_few
from verifier.provers.sums.facts import Fact, pushed

_MOST_FAILURES = 12  # cases that are studied in vain, for one goal
_THOROUGH_FAILURES = 2  # after so many, algebra gets only a glance
_MOST_MISSES = 3  # of each way to set zeros aside


def refine(search: Search, solver: Solver, model: Model) -> bool:
    """It never gives up on a model: what it cannot refute is left to the other refiners, with what it has found."""
    return not (solver.proving and search.kept(_Analyst, lambda: _Analyst(search)).objects(solver, model))


class _Analyst:
    def __init__(self, search: Search) -> None:
        self.search, self.logic, self.facts = search, search.logic, DirectFacts(search)
        self.arithmetic = Arithmetic(self.logic, {}, search.programs)
        self._derived: set[Formula] = set()  # the conclusions of its lemmas, which call for no more
        self._lemmas: list[tuple[Solver, set[Trigger], list[Step]]] = []  # with what makes them matter
        self._studied: set[tuple[Solver, frozenset[Formula]]] = set()
        self._choices: set[Atom] = set()  # that have been bounded
        self._products: dict[Atom, Fact] = {}  # the equation that takes each apart
        self._atoms_seen, self._needed = 0, False
        self._failures, self._misses, self._guessing = 0, Counter[bool](), False

    def objects(self, solver: Solver, model: Model) -> bool:
        logic, search = self.logic, self.search
        if not self._needed:
            atoms = islice(reversed(logic.atoms.values()), len(logic.atoms) - self._atoms_seen)
            self._atoms_seen, self._needed = len(logic.atoms), any(isinstance(x, TRANSCENDENTAL) for x in atoms)
            if not self._needed:
                return False
        literals = {*model.inequalities, *model.quantifiers}
        present: set[Trigger] = {*literals, *model.monomials}
        if pushed(
            solver, [x for own, needs, steps in self._lemmas if own is solver and needs <= present for x in steps]
        ):
            return True
        finite = [
            x for x in model.quantifiers if x > 0 and is_few(logic.nodes[x]) and ("cases", x) not in search.counts
        ]
        if finite and has(logic, *(term(*m) for m in model.monomials)):
            search.split(finite[0])
            return True
        universal = [x for x in model.quantifiers if x > 0 and isinstance(logic.nodes[x], Every)]
        sources = [x for x in [*model.inequalities, *universal] if abs(x) not in self._derived]
        if self._failures >= _MOST_FAILURES or (key := (solver, frozenset(sources))) in self._studied:
            return False
        case_of = cache(partial(Case, self.facts, self.arithmetic, sources, literals))
        products = any(isinstance(x, Product) for x in logic.atoms.values())
        if products and self._factored(solver, case_of(supposing=False)):
            return True
        plain = any(x.formula in literals for x in self._products.values())  # zeros are met, which have no logarithm
        earlier, case = len(logic.nodes), case_of(supposing=not plain)
        found, guarded = case.by_signs(), partial(Zeros, self.facts, solver, sources, literals)
        if not (found or self._guessing) and ((zeros := guarded(True)).needed or self._choices):
            if self._bounded(zeros):
                return True
            found = self._with_zeros(zeros, literals) or self._with_zeros(guarded(False), literals)
        self._studied.add(key)
        found = found or (None if plain else self._attempted(case))
        self._failures += bool(case.consequences and not found)
        sure = (x for x in case.evident if literals.issuperset(x.premises))
        told = [x for x in sure if present.issuperset(self._subjects(x))] + ([] if found else case.consequences)
        new = (x for fact in [*told, *(found.facts if found else ())] for x in parts_of(logic, fact.formula))
        self._derived.update(abs(x) for x in new if abs(x) >= earlier and (not found or self._has_logarithm(x)))
        lemmas = [(present & {*fact.premises, *self._subjects(fact)}, self.facts.stated([fact])) for fact in told]
        if found:
            lemmas.append((present & found.premises(), [*self.facts.stated(found.facts), *found.steps]))
        self._lemmas += ((solver, *each) for each in lemmas)
        return pushed(solver, [step for _, steps in lemmas for step in steps])

    def _factored(self, solver: Solver, case: Case) -> bool:
        """Whether there is a new lemma that takes a product apart."""
        for atom, fact in factored(case.signs, case.given):
            self._products.setdefault(atom, fact)
        self.search.counts[FACTORED] = len(self._products)
        return pushed(solver, self.facts.stated(self._products.values()))

    def _subjects(self, fact: Fact) -> list[Trigger]:
        """Its atoms, and the failures that name its members. A fact about others would bring in cases of their own."""
        labels = [-x.label for x in self.logic.members(fact.poly) if isinstance(self.logic.nodes[x.label], Every)]
        return [
            *labels,
            *((atom,) for atom in self.search.lemmas.parameters(fact.formula) if not self.logic.varies[atom]),
        ]

    def _bounded(self, zeros: Zeros) -> bool:
        """Attaches to each guarded term what holds of it alone. Returns whether any of that is new."""
        atoms, linked = [x for x in zeros.branches if x not in self._choices and not self.logic.varies[x]], False
        self._choices.update(atoms)
        for atom in atoms:
            with suppress(Undecided, ValueFault):
                found = Case(self.facts, self.arithmetic, (), (), zeros).bounds_of(term(atom))
                for step in self.facts.stated(found) if self._confirmed(found) else ():
                    self.search.lemmas.steps.setdefault(step.formula, step)
                    linked |= self.search.lemmas.link((atom,), step.formula)
        if linked:  # what is left is linear, unless events are variables
            self.search.symbolic = False
        return linked

    def _with_zeros(self, zeros: Zeros, literals: Set[Formula]) -> Objection | None:
        if not zeros.branches or self._misses[zeros.wholly] >= _MOST_MISSES:
            return None
        found = self._attempted(Case(self.facts, self.arithmetic, zeros.kept, set(zeros.kept), zeros))
        if found and literals.isdisjoint(-x for x in found.premises()) and self._confirmed(found.facts):
            return found
        self._misses[zeros.wholly] += 1
        return None

    def _has_logarithm(self, formula: Formula) -> bool:
        return has(self.logic, *map(term, self.search.lemmas.parameters(formula)), kinds=(Logarithm,))

    def _confirmed(self, facts: Sequence[Fact]) -> bool:
        """Their guesses are proved by all the refiners, without further guesses."""
        self._guessing, failures = True, self._failures
        sound = all(self.facts.confirmed(x, lambda _, solver, model: self.search.refine(solver, model)) for x in facts)
        self._guessing, self._failures = False, failures
        return sound

    def _attempted(self, case: Case) -> Objection | None:
        with suppress(Undecided, ValueFault):  # a normal form or a number may be too large
            return case.by_normal_forms(thorough=self._failures < _THOROUGH_FAILURES)
        return None
