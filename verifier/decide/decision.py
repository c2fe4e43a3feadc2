"""One check, through every size of its scope, to its verdict."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from verifier.core.errors import OutOfTime, Undecided
from verifier.core.results import Checked, Evidence, Heading, Verdict
from verifier.core.scope import CLOSED, Onward, Size
from verifier.core.terms import Term
from verifier.decide.glance import Glance
from verifier.decide.obligations import Quest, Quests
from verifier.decide.stages import Stages
from verifier.decide.sweep import Sweep
from verifier.elaborate import scenario
from verifier.geometry.logic import Goal
from verifier.kernel.check import obligations
from verifier.lang import syntax
from verifier.protocol.envelopes import out_of_time
from verifier.provers.attempts import steps_at
from verifier.provers.general_proof import UNASKED, GeneralProof
from verifier.provers.wiring import MOST_EFFORT, Stage

_ONLY_A_CASE = "; more time might find a case that decides it, but not a proof for all sizes"


class Decision:
    """`publish` is given the best answer so far, in case the worker is killed before there is a better one."""

    def __init__(
        self,
        check: syntax.Check,
        heading: Heading,
        stage_at: Callable[[Size], Stage],
        general: GeneralProof,
        publish: Callable[[Checked], None],
    ) -> None:
        self.check, self.heading, self.general, self.publish = check, heading, general, publish
        self.stages, self.quests, self.attempts = Stages(check, stage_at), Quests(check), general.attempts
        self.latest: Sweep | Glance | None = None  # it holds the case that the verdict rests on, if any
        self.onward = CLOSED  # from which sizes up the kernel has checked what the verdict says of every size
        self.settled = ""  # what is known in spite of an `unknown`

    def run(self, timeout: float, arguing: bool = True) -> Checked:
        self.arguing = arguing
        try:
            result = self._some_size() if self.quests.existential else self._every_size()
        except OutOfTime:
            hopeless = isinstance(self.latest, Sweep) and self.latest.is_hopeless()
            result = self._unknown(out_of_time(timeout) + _ONLY_A_CASE * hopeless)
        except Undecided as stop:
            result = self._unknown(f"{stop}; more time would not help")
        result = replace(result, provers=self._provers())
        decisive = Verdict.CERTIFIED if self.quests.existential else Verdict.REFUTED
        return result if result.verdict is decisive or self.onward.vertices else self._glanced(result, decisive)

    def _glanced(self, result: Checked, decisive: Verdict) -> Checked:
        """The result, unless a short search of more vertices overturns it. Nothing is claimed of those sizes."""
        if not (further := scenario.further(self.check, self.heading.scope)):
            return result
        self.publish(result)
        quests = [(decisive, self.quests.decisive)]
        if result.verdict in (Verdict.CERTIFIED, Verdict.VACUOUS) and self.quests.undefined:
            quests.append((Verdict.UNDEFINED, self.quests.undefined))
        for verdict, quest in quests:
            glance = Glance(quest, self.stages, self.attempts, further)
            glance.run(general=bool(self.onward.worlds))
            if glance.hit:
                self.latest = glance
                with suppress(OutOfTime, Undecided):
                    return replace(self._at_one_size(verdict, glance), provers=self._provers())
                return self._unknown(f"a case at {glance.hit.scope()} decides the claim, but time ran out")
        return replace(result, provers=(*result.provers, f"{further}: searched briefly, and nothing found"))

    def _unknown(self, reason: str) -> Checked:
        cleared = sorted(self.latest.cleared) if isinstance(self.latest, Sweep) else []
        decided = tuple(size.scope() for size in cleared)
        return Checked(self.heading, Verdict.UNKNOWN, self.heading.scope, reason=self.settled + reason, decided=decided)

    def _some_size(self) -> Checked:
        if (witnessed := self._sweep(self.quests.decisive)).hit:
            return self._at_one_size(Verdict.CERTIFIED, witnessed)
        self.settled = "no instance is true, but whether all are false is open: "
        return self._undefined() or self._throughout(Verdict.REFUTED, lambda term: term)

    def _every_size(self) -> Checked:
        if (refuted := self._sweep(self.quests.decisive)).hit:
            return self._at_one_size(Verdict.REFUTED, refuted)
        self.settled = "no case is false, but whether each has a value is open: "
        if undefined := self._undefined():
            return undefined
        self.settled = "the claim holds, but whether its premises can be met is open: "
        if not self._sweep(self.quests.premises, smallest=False).hit:
            return self._throughout(Verdict.VACUOUS, lambda term: self.quests.premises.goal(term).term)
        return self._throughout(Verdict.CERTIFIED, None)

    def _undefined(self) -> Checked | None:
        sweep = self.quests.undefined and self._sweep(self.quests.undefined)
        return self._at_one_size(Verdict.UNDEFINED, sweep) if sweep and sweep.hit else None

    def _sweep(self, quest: Quest, smallest: bool = True) -> Sweep:
        def progress() -> None:
            if any(low < high for low, high in self.heading.scope.ranges().values()):
                self.publish(self._unknown(""))

        self.latest = sweep = Sweep(quest, self.stages, self.general, progress, smallest)
        sweep.run()
        return sweep

    def _generalise(self, verdict: Verdict) -> None:
        """Sets `onward`. Raises Undecided or OutOfTime if the scope is open and the kernel has no proof for it."""
        scope, statement = self.heading.scope, self.attempts.statement
        first = next(scope.sizes())
        needed = obligations(statement, verdict, first, Onward(1, 1, 1)) if statement else ()
        answers = [(each.question, each.answer) for each in needed if each.size != first]  # that one is of a case
        found = None
        if any(scope.onward):
            tries = (self.general.widest(answers, steps_at(effort), thorough=True) for effort in range(MOST_EFFORT))
            if not (found := next(filter(None, tries), None) if answers else None):
                self.settled = ""
                raise Undecided(f"the check seems {verdict.value}, but that has no proof for all sizes")
        elif answers:
            with suppress(OutOfTime):
                spares_glance = scenario.further(self.check, scope) is not None
                found = self.general.widest(answers, steps_at(0) * UNASKED**spares_glance, thorough=True)
        self.onward = found or CLOSED

    def _at_one_size(self, verdict: Verdict, found: Sweep | Glance) -> Checked:
        assert found.hit is not None
        if verdict is not Verdict.UNDEFINED:
            self.onward = CLOSED
        elif any(self.heading.scope.onward) or self.general.has_succeeded():
            self._generalise(verdict)
        undecided = tuple(size.scope() for size in found.open)
        result = Checked(self.heading, verdict, found.hit.scope(), Evidence.SOLVER, undecided=undecided)
        self.publish(result)
        if found.goal is None:
            return result
        from verifier.explain.explainer import Explainer  # a law that holds needs none

        explainer = Explainer(self.stages[found.hit])
        return replace(result, explanation=explainer.decided(found.goal, only_first=verdict is Verdict.UNDEFINED))

    def _throughout(self, verdict: Verdict, impossible: Callable[[Term], Term] | None) -> Checked:
        """`impossible` gives the existential claim whose failure explains the verdict."""
        result = Checked(self.heading, verdict, self.heading.scope, Evidence.SOLVER)
        if self.general.is_possible():
            if not any(result.scope.onward):
                self.publish(result)
            self._generalise(verdict)
            result = replace(result, scope=replace(result.scope, onward=self.onward))
        if impossible is None and not (self.arguing and any(stage.advisor.rules for stage in self.stages)):
            return result
        self.publish(result)
        from verifier.explain.explainer import Explainer

        with suppress(Undecided, OutOfTime):
            size = max((stage.size for stage in self.stages), default=next(result.scope.sizes()))
            explainer, term = Explainer(self.stages[size]), self.stages.claim(size)
            never_false = Goal(term, False, met=False)
            explanation = explainer.impossible(impossible(term)) if impossible else explainer.decided(never_false)
            return replace(result, explanation=explanation)
        return result

    def _provers(self) -> tuple[str, ...]:
        sizes = dict.fromkeys(each.size for each in self.attempts.refutations)
        proved = (f"{size.scope()}: settled by a proof for the kernel" for size in sizes)
        failed = {each.size: hole.reason for each, hole in self.attempts.holes.items() if each.size not in sizes}
        holes = (f"{size.scope()}: no proof for the kernel: {reason}" for size, reason in failed.items())
        return (*self.stages.log(), *proved, *holes, *self.attempts.faults)
