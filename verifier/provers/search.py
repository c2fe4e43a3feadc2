"""Splitting a goal into cases, and running the provers on each, cheapest first.

A search keeps its open cases, so that asking again with more effort goes on from where it stopped.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any, Protocol

from verifier.core.clock import Clock
from verifier.core.errors import Undecided
from verifier.core.numbers import ONE, ZERO
from verifier.core.terms import Kind, Op, Term
from verifier.encode import formulas as f
from verifier.encode.algebras import Carving
from verifier.encode.encoder import Encoder
from verifier.encode.formulas import Formula
from verifier.geometry.evaluator import Evaluator, Finding
from verifier.geometry.logic import Goal
from verifier.provers import duality, identity, products, sampling, smt
from verifier.provers.cases import Case
from verifier.provers.facts import KernelFacts
from verifier.provers.outcomes import Attempt, Impossible, Model, Observer, Outcome, Prover, Satisfied
from verifier.provers.random_instances import guess
from verifier.provers.small_numbers import simplest
from verifier.provers.splitting import Splitting, is_given, listings

# Each prover with its name and the least effort at which it runs.
PROVERS: list[tuple[str, int, Prover]] = [
    ("z3, linear", 0, smt.linear),
    ("products of premises", 0, products.prove),
    ("linear duality", 0, duality.prove),
    ("sampling", 0, sampling.sample),
    ("polynomial identity", 1, identity.prove),
    ("z3, nonlinear", 1, smt.nonlinear),
]


class Setting(Protocol):
    """What the searches at one size share."""

    evaluator: Evaluator
    worlds: int
    clock: Clock
    facts: KernelFacts
    observer: Observer | None
    log: Counter[tuple[str, bool]]


class CaseSearch:
    def __init__(self, goal: Goal, advisor: Setting, symmetric: bool) -> None:
        self.goal, self.advisor, self.symmetric = goal, advisor, symmetric
        self.random, self.effort = Random(0), -1
        self.found: Finding | None = None
        self.reason = ""
        self.plans = [
            _Plan(self, listing, naming) for listing in listings(advisor.worlds, symmetric) for naming in (False, True)
        ]

    def advance(self, effort: int) -> Finding | None:
        if self.found is None and self.plans and effort > self.effort:
            self.effort = effort
            attempt = Attempt(effort, self.advisor.clock, self.random, self.advisor.observer)
            for plan in self.plans:
                outcome = plan.advance(attempt)
                if isinstance(outcome, Impossible):
                    self.plans = []
                elif outcome and not outcome.sure:  # the solver chose the values of logarithms freely
                    binds = self.goal.term.op in (Op.FORALL, Op.EXISTS)
                    self.found = guess(self.goal, self.advisor.evaluator, attempt) if binds else None
                    return self.found or outcome
                if outcome:
                    self.found = None if isinstance(outcome, Impossible) else outcome
                    break
            else:
                if self.goal.term.op in (Op.FORALL, Op.EXISTS) and (effort or not self.plans[0].is_sampled()):
                    self.found = guess(self.goal, self.advisor.evaluator, attempt)
                    self.advisor.log["guessing", self.found is not None] += 1
        if self.found is None and self.plans:
            raise Undecided(self.reason or "no prover settled the claim")
        return self.found


@dataclass
class _Open:
    case: Case
    formula: Formula


class _Plan(Splitting):
    """One way to split the goal, with its open cases.

    A quantifier over a given set is left to the encoder, which can often remove it. But the evaluator needs a value for
    the goal's own quantifier, so a second plan, `naming`, gives that one a variable.
    """

    def __init__(self, search: CaseSearch, listing: bool, naming: bool) -> None:
        self.search, self.advisor = search, search.advisor
        super().__init__(Encoder(self.advisor.worlds, self.advisor.clock, self.advisor.facts), listing, naming)
        self.opaque = Encoder(self.advisor.worlds, self.advisor.clock, self.advisor.facts, opaque=True)
        self.open: list[_Open] = []
        self._tries = 0  # that are left in this round for the abstraction of sets, which is slow to fail
        root = search.goal.term
        needed = not naming or (root.op in (Op.FORALL, Op.EXISTS) and is_given(root.args[0]))
        self.rest: Iterator[Case] | None = self.cases(search.goal, search.symmetric) if needed else None
        self.complete = needed

    def advance(self, attempt: Attempt) -> Finding | Impossible | None:
        waiting, self.open, self._tries = self.open, [], 2**attempt.effort
        seen = {each.formula for each in waiting}
        queue = iter(waiting)
        for each in self._with_new(queue, seen, attempt):
            outcome = self._settle(each, attempt)
            if isinstance(outcome, Satisfied) and (finding := self._finding(each, outcome.model, attempt)):
                self.open += [each, *queue]
                return finding
            if isinstance(outcome, Satisfied):
                self.open, self.rest, self.complete = [], None, False
                return None
            if outcome is None:
                self.open.append(each)
                if not each.formula.linear and each.formula.quantified and len(self.open) >= 2**attempt.effort:
                    self.open += queue  # such cases are slow to fail, so guessing gets its turn first
                    return None
        return Impossible() if self.complete and self.rest is None and not self.open else None

    def is_sampled(self) -> bool:
        """Whether sampling has reached all that is open. It then finds more than guessing does, and far sooner."""
        plain = (x.case.choices and x.formula.exact and not x.formula.quantified for x in self.open)
        return self.complete and self.rest is None and all(plain)

    def _with_new(self, waiting: Iterator[_Open], seen: set[Formula], attempt: Attempt) -> Iterator[_Open]:
        yield from waiting
        most, count = 1_000 * 4**attempt.effort, 0
        try:
            for case in islice(self.rest or (), most):
                count += 1
                try:
                    formula = self.formula(case, self.encoder)
                except Undecided as stop:
                    self.complete, self.search.reason = False, str(stop)
                    continue
                if formula is f.FALSE:
                    self.advisor.log["simplification", True] += 1
                elif formula not in seen:
                    seen.add(formula)
                    yield _Open(case, formula)
        except Undecided as stop:
            self.complete, self.search.reason = False, self.search.reason or str(stop)
        if count < most:
            self.rest = None

    def _settle(self, each: _Open, attempt: Attempt) -> Outcome:
        provers = [(name, prover) for name, least, prover in PROVERS if attempt.effort >= least]
        if self._tries and self.encoder.met_polytope and (each.formula.quantified or not each.formula.linear):
            provers.insert(1, ("abstraction of sets", lambda _, attempt: self._with_opaque_sets(each, attempt)))
        for name, prover in provers:
            try:
                outcome = prover(each.formula, attempt)
            except Undecided:
                outcome = None
            if outcome or prover is not smt.linear or each.formula.linear:
                self.advisor.log[name, outcome is not None] += 1
            if outcome:
                return outcome
        kind = "linear" if each.formula.linear else "nonlinear"
        self.search.reason = f"no prover settled a case in {kind} arithmetic with {len(each.formula.free)} variables"
        return None

    def _with_opaque_sets(self, each: _Open, attempt: Attempt) -> Outcome:
        outcome = smt.refute(self.formula(each.case, self.opaque), attempt.seconds(0.15), attempt.observer)
        self._tries += 1 if outcome else -1
        return outcome

    def _finding(self, each: _Open, model: Model, attempt: Attempt) -> Finding | None:
        """None if the goal's own quantifier got no value."""
        if self.search.goal.term.op in (Op.FORALL, Op.EXISTS) and not each.case.choices:
            return None
        model = simplest(each.formula, model, attempt) if each.formula.exact and each.case.choices else model
        return Finding([(site, _read(member, model)) for site, member in each.case.choices], each.formula.exact)


def _read(member: Term, model: Model) -> Any:
    """A variable that the formula ignores takes the first value of its domain."""
    if member.op is Op.CONSTANT:
        return member.data
    if isinstance(member.data, Carving):
        return member.data.read(model)
    symbols = [min(top.symbols, default=None) for top in member.data.tops]
    values = tuple(
        ZERO if each is None else model.get(each, ONE if each.sums_to_one and each is each.block[0] else ZERO)
        for each in symbols
    )
    if member.kind is Kind.EVENT:
        return frozenset(world for world, value in enumerate(values) if value)
    return values[0] if member.kind is Kind.NUMBER else values
