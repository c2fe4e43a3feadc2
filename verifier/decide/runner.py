"""Running the statements of one scenario in this process."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from verifier.core.clock import Clock
from verifier.core.errors import Diagnostic, InputError, Undecided
from verifier.core.results import Checked, Heading, Shown
from verifier.core.scope import Size
from verifier.decide.decision import Decision
from verifier.elaborate.scenario import Scenario
from verifier.kernel.terms import Statement
from verifier.lang import syntax
from verifier.lang.mistakes import locate
from verifier.provers.attempts import Attempts
from verifier.provers.general_proof import GeneralProof
from verifier.provers.metered import Metered
from verifier.provers.outcomes import Observer
from verifier.provers.wiring import Stage
from verifier.space.worlds import Worlds

if TYPE_CHECKING:
    from verifier.explain.plain_values import Plain


class Runner:
    """Statements about declared worlds share what has been evaluated."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.clock = scenario, Metered()
        self.worlds = scenario.declared_worlds()
        self.elaborator = scenario.elaborator()
        self.arguing = True  # see `Options.arguments`
        self.observer: Observer | None = None  # of the queries about the statement that is running
        self.decision: Decision | None = None  # of the latest check
        self.shown: Plain = None  # by the latest `show`
        self.started = 0.0  # the processor's time when the latest statement began
        self._stages: dict[Size, Stage] = {}
        self._allowance = Clock()

    def remaining(self) -> float:
        """Seconds left of the latest statement's timeout, which also bounds all that is added to its result."""
        return self._allowance.remaining()

    def stage_at(self, size: Size) -> Stage:
        worlds = self.worlds or Worlds(size.worlds)
        stage = self._stages.get(size) or Stage(worlds, size, self.scenario.table, self.clock)
        if self.worlds:
            self._stages[size] = stage
        stage.begin(self.observer)
        return stage

    def statement(self, check: syntax.Check) -> Statement:
        if self.scenario.doubt:
            raise Undecided(self.scenario.doubt)
        return self.elaborator.statement(check, *self.scenario.scopes(check))

    def _proved(self, show: syntax.Show, size: Size) -> Plain:
        from verifier.decide.proved_values import proved_value

        if self.scenario.doubt:
            return None
        return proved_value(partial(self.elaborator.value, show.body), size, self.clock)

    def run(
        self, index: int, heading: Heading, timeout: float, publish: Callable[[Checked], None] = lambda _: None
    ) -> Checked | Shown | Diagnostic:
        statement, start = self.scenario.program.statements[index], time.monotonic()
        self.clock.restart(timeout)
        self._allowance.restart(timeout)
        self.started = time.process_time()
        if statement in self.scenario.program.errors:
            return self.scenario.program.errors[statement]
        result: Checked | Shown
        try:
            if isinstance(statement, syntax.Check):
                attempts = Attempts(partial(self.statement, statement), self.clock)
                general = GeneralProof(attempts, heading.scope, declared=bool(self.worlds))
                self.decision = Decision(statement, heading, self.stage_at, general, publish)
                result = self.decision.run(timeout, self.arguing)
            else:
                from verifier.decide.show import show  # only a file with a `show` needs it

                result, self.shown = show(statement, heading, self.stage_at, partial(self._proved, statement), timeout)
        except InputError as error:
            locate(error, statement.body.span)
            return error.diagnostic()
        return replace(result, seconds=time.monotonic() - start)
