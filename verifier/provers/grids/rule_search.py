"""Looking for a rule on a finite set of profiles. Its outputs are the variables, and its axioms' instances the facts.

A step about all real values, such as all likelihoods, would leave a nonlinear quantifier. It is *deferred*: only some
of its instances are used, and one more is added whenever a candidate rule breaks it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

from verifier.core import numbers
from verifier.core.errors import Undecided
from verifier.core.grids import Credence, Outputs, Profile, Profiles, applied_to, is_rational
from verifier.core.terms import SET_KINDS, Body, Kind, Op, Term
from verifier.encode import formulas as f
from verifier.encode.encoder import Encoder
from verifier.encode.formulas import Formula
from verifier.encode.polynomials import Symbol
from verifier.geometry.contradictions import Demand, Step, UnknownRule
from verifier.geometry.evaluator import Evaluator, Finding
from verifier.geometry.logic import Goal, is_universal
from verifier.provers import sampling, smt
from verifier.provers.grids.elimination import Elimination
from verifier.provers.outcomes import Attempt, Impossible, Model, Outcome, Satisfied
from verifier.provers.rewriting import skolemized

_SEED_STEPS = 200  # for finding one value at which a deferred step speaks of a given profile


class Fact(NamedTuple):
    step: Step
    formula: Formula


@dataclass
class _Encoded:
    """What is known of one demand. `facts` grows as deferred steps are instantiated."""

    facts: list[Fact] = field(default_factory=list)
    deferred: list[Step] = field(default_factory=list)


@dataclass
class Refutation:
    """No rule meets these facts, which follow from one case of the goal. `core` keeps what shrinking them gave."""

    goal: Goal
    facts: list[Fact]
    core: Any = None


class RuleSearch:
    """All the questions about the rules on one domain, which share their instances."""

    def __init__(self, evaluator: Evaluator, encoder: Encoder, domain: Term) -> None:
        self.evaluator, self.encoder = evaluator, encoder
        self.profiles: Profiles = domain.data
        symbols, outputs, _ = encoder.variable(domain)
        self.blocks = list(dict.fromkeys(each.block for each in symbols))
        self.rule = UnknownRule(evaluator, domain, domain.member(Op.VARIABLE, outputs))
        self.refutations: dict[tuple[int, bool, bool], list[Refutation]] = {}
        self._encoded: dict[tuple[int, bool, bool], _Encoded] = {}

    def find(self, goal: Goal, attempt: Attempt) -> Finding | None:
        """As `Advisor.find`."""
        refutations, stop = [], None
        for case in self.rule.cases(goal):
            try:
                found = self._in_case(goal, case, attempt)
            except Undecided as undecided:
                stop = stop or undecided
                continue
            if isinstance(found, Finding):
                return found
            refutations.append(found)
        if stop:
            raise stop
        self.refutations[goal.key] = refutations
        return None

    def _in_case(self, goal: Goal, case: list[Demand], attempt: Attempt) -> Finding | Refutation:
        parts = []
        for demand in case:
            parts.append(self._encode(demand))
            if parts[-1].facts and parts[-1].facts[-1].formula is f.FALSE:
                return Refutation(goal, parts[-1].facts[-1:])
        for _ in range(8 * 2**attempt.effort):
            facts = [fact for part in parts for fact in part.facts]
            outcome = self.solve([fact.formula for fact in facts], attempt, simple=True)
            if outcome is None:
                raise Undecided(f"no prover settled the {len(facts):,} instances on {len(self.profiles):,} profiles")
            if isinstance(outcome, Impossible):
                return Refutation(goal, facts)
            outputs = self._outputs(outcome.model)
            if not sum(self._learn(part, outputs) for part in parts):
                return Finding([(goal.term.data.site, outputs)], all(fact.formula.exact for fact in facts))
        raise Undecided("each rule that was tried breaks another instance of an axiom about all real values")

    def _encode(self, demand: Demand) -> _Encoded:
        if demand.goal.key not in self._encoded:
            encoded = _Encoded()
            self._extend(encoded, self.rule.steps(demand))
            self._encoded[demand.goal.key] = encoded
        return self._encoded[demand.goal.key]

    def _extend(self, encoded: _Encoded, steps: Iterator[Step]) -> None:
        seen = {f.TRUE, *(fact.formula for fact in encoded.facts)}
        for step in steps:
            if self._is_deferred(step.goal):
                encoded.deferred.append(step)
                seeds = (each for member in self._seeds(step.goal.term) for each in self.rule.steps_at(step, member))
                self._extend(encoded, seeds)
            elif (formula := self.formula(step.goal)) not in seen:
                seen.add(formula)
                encoded.facts.append(Fact(step, formula))
                if formula is f.FALSE:
                    return

    def formula(self, goal: Goal) -> Formula:
        holds = self.encoder.holds(goal.term, goal.value)
        return skolemized(holds if goal.met else f.negation(holds))

    def _is_deferred(self, goal: Goal) -> bool:
        binder = goal.term
        if binder.op not in (Op.FORALL, Op.EXISTS) or not is_universal(goal) or not binder.open:
            return False
        domain = binder.args[0]
        if domain.kind not in SET_KINDS or domain.open or self.evaluator.value(domain) is None:
            return False
        return self._moving_application(binder) is not None or not self.formula(goal).linear

    def _moving_application(self, binder: Term) -> tuple[Term, Term] | None:
        """The binder's variable, and an application of the rule to a profile that depends on it alone."""
        templates = self.rule.instances.templates
        variable, body = templates.opened(binder) or (binder, None)
        pending = [body] if body else []
        while pending:
            term = pending.pop()
            if term.op is Op.APPLY and set().union(*map(templates.variables, term.args[1:])) == {variable.key}:
                return variable, term
            pending += (arg for arg in term.args if arg.open)
        return None

    def _seeds(self, binder: Term) -> Iterator[Term]:
        """For each profile, a member at which the rule is applied to it, if there is one."""
        if (moving := self._moving_application(binder)) is None:
            return
        variable, application = moving

        @cache
        def where(key: int) -> Term | None:
            match, filled = matches[key], self.rule.instances.templates.filled
            body = Body(lambda member: filled(match, {variable.key: member}), site := object(), site, open=False)
            goal = Goal(Term(Op.EXISTS, Kind.CLAIM, binder.args, body), True)
            with suppress(Undecided):
                return self.evaluator.alone(_SEED_STEPS, lambda: self.evaluator.instance(goal))
            return None

        for profile in self.profiles.listed:
            # Most profiles are out of reach for one agent alone, which is found once for all of them.
            whole = applied_to(application, profile)
            matches = {each.key: each for each in (*whole.args, whole)}
            if all(map(where, matches)) and (member := where(whole.key)):
                yield member

    def _learn(self, encoded: _Encoded, outputs: Outputs) -> int:
        """Adds an instance of each deferred step that the rule breaks, and counts them."""
        broken = 0
        for step in list(encoded.deferred):
            if member := self.rule.breach(step, outputs):
                broken += 1
                self._extend(encoded, self.rule.steps_at(step, member))
        return broken

    def independent(self, refutation: Refutation) -> list[Step]:
        """Its steps, less those that follow from earlier equations."""
        implied = Elimination((fact.formula for fact in refutation.facts), self.evaluator.budget.clock).implied
        return [fact.step for fact in refutation.facts if not implied.issuperset(f.conjuncts(fact.formula))]

    def solve(self, formulas: Sequence[Formula], attempt: Attempt, simple: bool = False) -> Outcome:
        """If `simple`, or where z3 may stall, familiar rules are tried first."""
        system = Elimination(formulas, attempt.clock)
        rest = system.rest
        for guess in self._guesses() if simple or not rest.linear else ():
            pins = self._pins(guess, rest)
            if isinstance(found := _decided(sampling.pinned(rest, pins), attempt), Satisfied):
                return Satisfied(system.completed({**found.model, **pins}))
        outcome = _decided(rest, attempt) or sampling.sample(rest, attempt)
        return Satisfied(system.completed(outcome.model)) if isinstance(outcome, Satisfied) else outcome

    def _guesses(self) -> list[Callable[[Profile], Credence]]:
        agents = min(map(len, self.profiles.listed), default=0)
        copying = [lambda profile, agent=agent: profile[agent] for agent in range(agents)]
        return [self._mean, *copying[:4], lambda _: self._mean(())]

    def _mean(self, profile: Profile) -> Credence:
        worlds = self.rule.domain.dimension
        columns = zip(*(profile or [(numbers.ONE / worlds,) * worlds]), strict=True)
        return tuple(numbers.total(column) / len(column) for column in columns)

    def _pins(self, guess: Callable[[Profile], Credence], formula: Formula) -> dict[Symbol, numbers.Real]:
        pairs = zip(self.blocks, self.profiles.listed, strict=True)
        guessed = (zip(block, guess(x), strict=True) for block, x in pairs if not formula.free.isdisjoint(block))
        return {symbol: value for block in guessed for symbol, value in block if is_rational(value)}

    def _outputs(self, model: Model) -> Outputs:
        """Where nothing is asked of the rule, it takes the mean."""
        pairs = zip(self.blocks, self.profiles.listed, strict=True)
        return Outputs(tuple(model[x] for x in block) if block[0] in model else self._mean(at) for block, at in pairs)


def _decided(formula: Formula, attempt: Attempt) -> Outcome:
    if formula.linear:
        return smt.solve(formula, attempt.seconds(10), attempt.observer, "default" if formula.quantified else "smt")
    return smt.nonlinear(formula, replace(attempt, effort=attempt.effort + 2))
