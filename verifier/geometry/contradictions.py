"""What a claim asks of an unknown rule, as steps."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from verifier.core.errors import EvidenceError
from verifier.core.grids import Outputs
from verifier.core.terms import Binding, Op, Term, claim
from verifier.geometry.clauses import Clause
from verifier.geometry.evaluator import Evaluator
from verifier.geometry.instances import Instance, Instances
from verifier.geometry.logic import Goal, unfold
from verifier.geometry.templates import Templates

_MOST_CASES = 16


class Demand(NamedTuple):
    """A goal about the rule, with the names that are bound around it."""

    goal: Goal
    bindings: tuple[Binding, ...] = ()


class Step(NamedTuple):
    """An instance that a rule must meet if it meets the goal with the key `source`."""

    instance: Instance
    source: tuple[int, bool, bool]
    member: Term | None = None  # if it is an instance of a step about all the members of a set

    @property
    def goal(self) -> Goal:
        return self.instance.goal


def cases(demand: Demand) -> list[list[Demand]]:
    """The demand is met just if all the demands of one case are."""
    goal, bindings = demand
    parts = unfold(goal)
    if parts is None:
        return [[demand]]
    if goal.term.op is Op.BIND:
        bindings += (goal.term.data,)
    inner = [cases(Demand(part, bindings)) for part in parts[1]]
    if not parts[0]:
        return [case for each in inner for case in each] if sum(map(len, inner)) <= _MOST_CASES else [[demand]]
    found: list[list[Demand]] = [[]]
    for part, options in zip(parts[1], inner, strict=True):
        kept = options if len(found) * len(options) <= _MOST_CASES else [[Demand(part, bindings)]]
        found = [[*case, *more] for case in found for more in kept]
    return found


class UnknownRule:
    """`variable` stands for a member of `domain`, and is the only variable in the goals."""

    def __init__(self, evaluator: Evaluator, domain: Term, variable: Term) -> None:
        self.evaluator, self.domain, self.variable = evaluator, domain, variable
        self.instances = Instances(evaluator, evaluator.budget.clock, surrounded=True)
        self._closing = Templates(evaluator, surrounded=False)

    def cases(self, goal: Goal) -> list[list[Demand]]:
        """For a quantifier over the rules: the ways in which one of them can meet the goal."""
        return cases(Demand(goal.about(goal.term.data(self.variable))))

    def steps(self, demand: Demand) -> Iterator[Step]:
        found = self.instances.of(demand.goal, Clause(bindings=demand.bindings))
        return (Step(each, demand.goal.key) for each in found)

    def steps_at(self, step: Step, member: Term) -> Iterator[Step]:
        """For a step that is about all the members of a set: what it asks of this one."""
        binder = step.goal.term
        if not self.evaluator.meets(Goal(claim(Op.MEMBER, member, binder.args[0]), True)):
            raise EvidenceError("a proposed instance of an axiom lies outside its domain")
        for each in self.instances.of(step.goal.about(binder.data(member))):
            clause = replace(each.clause, bindings=(*step.instance.clause.bindings, *each.clause.bindings))
            yield Step(Instance(each.goal, clause, {**step.instance.given, **each.given}), step.source, member)

    def breach(self, step: Step, outputs: Outputs) -> Term | None:
        """For such a step: a member at which this rule misses it."""
        binder, given = step.goal.term, {self.variable.key: self.domain.member(Op.CONSTANT, outputs)}
        closed = Term(binder.op, binder.kind, binder.args, self._closing.body(binder, given))
        return self.evaluator.instance(step.goal.about(closed))
