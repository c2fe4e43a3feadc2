"""The evaluator's advisor, which hands a goal to the provers. They are loaded only once a goal needs them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from random import Random
from typing import TYPE_CHECKING

from verifier.core.clock import Clock
from verifier.core.errors import Undecided
from verifier.core.terms import Kind, Op, Term
from verifier.encode.sharing import Sharing
from verifier.geometry.evaluator import Evaluator, Finding
from verifier.geometry.logic import Goal
from verifier.provers.facts import KernelFacts
from verifier.provers.outcomes import Attempt, Observer
from verifier.provers.random_instances import guess
from verifier.provers.witness.transfer import Instance, transferred

if TYPE_CHECKING:
    from verifier.provers.grids.rule_search import RuleSearch
    from verifier.provers.search import CaseSearch


class Advisor:
    """`symmetric` tells whether the claims in `roots` treat all worlds alike; see NOTE(symmetry)."""

    def __init__(
        self, evaluator: Evaluator, worlds: int, clock: Clock, symmetric: Callable[[], bool], observer: Observer | None
    ) -> None:
        self.evaluator, self.worlds, self.clock, self.symmetric = evaluator, worlds, clock, symmetric
        self.facts, self.observer = KernelFacts(evaluator), observer
        self.sharing = Sharing()  # of the formulas of all its searches
        self.effort = 0
        self.only_guessing = False
        self.suggested: Sequence[Instance] = ()  # the values of a case that the kernel has checked
        self._guessed: dict[tuple[int, bool, bool], Finding] = {}
        self.roots: set[int] = set()
        self.log: Counter[tuple[str, bool]] = Counter()  # cases by prover, and by whether it settled them
        self._searches: dict[tuple[int, bool, bool], CaseSearch] = {}
        self.rules: dict[int, RuleSearch] = {}  # by the key of the domain

    def attempt(self, effort: int = 0) -> Attempt:
        return Attempt(effort, self.clock, Random(0), self.observer)

    def leads(self, term: Term) -> bool:
        return term.key in self.roots or term.args[0].op in (Op.UNIVERSE, Op.ORTHANT)

    def find(self, goal: Goal) -> Finding | None:
        with self.sharing.in_force():
            return self._find(goal)

    def _find(self, goal: Goal) -> Finding | None:
        if self.suggested and goal.term.op in (Op.FORALL, Op.EXISTS):
            instances, self.suggested = self.suggested, ()
            try:
                if found := transferred(goal, self.evaluator, instances):
                    return found
            finally:
                self.suggested = instances
        if self.only_guessing or goal.key in self._guessed:
            return self._guess(goal)
        if goal.term.op in (Op.FORALL, Op.EXISTS) and goal.term.args[0].kind is Kind.RULES:
            return self._find_rule(goal)
        if goal.key not in self._searches:
            from verifier.provers.search import CaseSearch

            self._searches[goal.key] = CaseSearch(goal, self, goal.term.key in self.roots and self.symmetric())
        search = self._searches[goal.key]
        finding = search.advance(self.effort)
        if finding is None and search.symmetric and not self.symmetric():
            del self._searches[goal.key]
            return self.find(goal)
        return finding

    def _guess(self, goal: Goal) -> Finding:
        if goal.key not in self._guessed:
            binds = goal.term.op in (Op.FORALL, Op.EXISTS)
            if not (found := binds and guess(goal, self.evaluator, self.attempt(self.effort))):
                raise Undecided("no guess met the goal")
            self.log["guessing", True] += 1
            self._guessed[goal.key] = found
        return self._guessed[goal.key]

    def _find_rule(self, goal: Goal) -> Finding | None:
        domain = goal.term.args[0]
        if domain.key not in self.rules:
            from verifier.encode.encoder import Encoder
            from verifier.provers.grids.rule_search import RuleSearch

            self.rules[domain.key] = RuleSearch(self.evaluator, Encoder(self.worlds, self.clock, self.facts), domain)
        finding = self.rules[domain.key].find(goal, self.attempt(self.effort))
        self.log["search for a rule", True] += 1
        return finding
