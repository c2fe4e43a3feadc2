"""Seeking a proof of what the search proposes, and having the kernel check it. Nothing else raises the evidence."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from verifier.certificates.hints import argument, hints
from verifier.core.clock import Clock
from verifier.core.errors import Diagnostic, EvidenceError, InputError, OutOfTime, Undecided
from verifier.core.results import Checked, Narration, Shown, Theorem, Verdict
from verifier.core.scope import CLOSED
from verifier.decide.decision import Decision
from verifier.decide.runner import Runner
from verifier.elaborate import printer
from verifier.elaborate.formulas import both
from verifier.kernel.check import Judgement, Obligation, Proof, check
from verifier.kernel.proofs import Hole, Refutation
from verifier.kernel.terms import Statement
from verifier.lang import syntax
from verifier.protocol.envelopes import Progress, speaks_of_memory
from verifier.protocol.messages import Run
from verifier.protocol.options import Options
from verifier.provers.attempts import FAULT
from verifier.provers.proof_search import prove
from verifier.provers.refutation.hints import CASES, Hints

_SLOWDOWN = 3  # times as long as the verdict took may go into the search for its proof, unless that was asked for
_LEAST_SECONDS = 15.0  # a hopeless search ends by its own count of steps, so this only bounds a slow one
_GRID_SECONDS, _STEP_SECONDS = 4.0, 0.025  # in its place on a grid; and for each step of the argument there
_MOST_SHARES = 3  # of those seconds, for a proof that keeps making progress
_LEAN_SHARE = 1 / 4  # of the timeout; a search for Lean that takes longer seldom succeeds
_LATE = "time ran out"


class _Share(Clock):
    """Seconds of the processor, within another clock's time, so that a busy machine finds the same proofs."""

    def __init__(self, seconds: float, within: Clock) -> None:
        self._seconds, self._within = seconds, within
        self._end, self._last = (time.process_time() + times * seconds for times in (1, _MOST_SHARES))
        super().__init__(self.remaining())

    def renew(self) -> None:
        """A proof that has got through another size is slow rather than hopeless."""
        self._end = min(time.process_time() + self._seconds, self._last)

    def remaining(self) -> float:
        return min(self._end - time.process_time(), self._within.remaining())

    def tick(self) -> None:
        if time.monotonic() > self.deadline:  # the processor's clock is slow to read, and never runs ahead of this one
            if (left := self.remaining()) <= 0:
                raise OutOfTime
            self.restart(left)


def with_evidence(
    runner: Runner, request: Run, result: Checked | Shown | Diagnostic, send: Callable[[Progress], None]
) -> Checked | Shown | Diagnostic:
    """It has what is left of the statement's time. The result is sent ahead, so that it cannot cost a verdict."""
    options = request.options
    if isinstance(result, Diagnostic) or not (options.evidence or options.certificates):
        return result
    if result.reason and not (options.statements and isinstance(result, Checked)):
        return result
    start = time.monotonic()
    found = _audited(runner, request, result, send)
    return replace(found, seconds=found.seconds + time.monotonic() - start)


def _audited(
    runner: Runner, request: Run, result: Checked | Shown, send: Callable[[Progress], None]
) -> Checked | Shown:
    def holed(reason: str) -> Checked | Shown:
        return result if result.reason else replace(result, holes=(reason,))

    options, source = request.options, runner.scenario.program.statements[request.index]
    clock = Clock(runner.remaining())
    send(Progress(holed("time or memory ran out"), clock.remaining() + 1))  # a late stop is cheaper than a new worker
    try:
        statement = _statement(runner, source, result)
        if options.statements:
            lines = printer.lines(statement, runner.worlds.label) if runner.worlds else printer.lines(statement)
            result = replace(result, statement=tuple(lines))
        if result.reason:
            return result
        proof = _proof(runner, options, statement, result, clock)
        judgement = _judged(statement, proof, clock)
        result = replace(result, evidence=judgement.evidence, holes=judgement.holes)
        if isinstance(result, Shown) or judgement.holes:
            return result
        assert isinstance(source, syntax.Check)
        result = replace(result, scope=judgement.scope)
        if options.certificates:
            from verifier.certificates.writer import certificate_of

            result = replace(result, certificate=certificate_of(runner.scenario, source, statement, proof))
        if options.proofs and result.verdict is Verdict.CERTIFIED:
            send(Progress(result, clock.remaining() + 1))
            result = replace(result, proof=_told(runner, statement, proof, clock))
        if options.lean:
            send(Progress(result, clock.remaining() + 1))
            share = _Share(_LEAN_SHARE * options.timeout, clock)
            result = replace(result, lean=_in_lean(runner, source, proof, share))
        return result
    except OutOfTime:
        return holed(_LATE)
    except (Undecided, InputError) as stop:
        return holed(str(stop))
    except RecursionError:
        return holed("the statement nests too deeply")
    except Exception as error:  # the verdict stands without its proof
        complaint = f"{type(error).__name__}: {error}"
        return holed("memory ran out" if speaks_of_memory(complaint) else f"{FAULT}: {complaint}")


def _told(runner: Runner, statement: Statement, proof: Proof, clock: Clock) -> Narration:
    """Nothing that goes wrong here changes the verdict or its evidence."""
    from verifier.narrate.narration import narration

    try:
        return narration(statement, proof, clock, runner.worlds.label if runner.worlds else lambda k: f"w{k + 1}")
    except (OutOfTime, Undecided, RecursionError):
        return Narration("not told: it is too long", ())
    except Exception as error:
        return Narration(f"not told: {FAULT}: {type(error).__name__}: {error}", ())


def _in_lean(runner: Runner, source: syntax.Check, proof: Proof, clock: Clock) -> Theorem:
    """Likewise."""
    from verifier.lean.theorems import theorem

    try:
        assert runner.decision is not None
        return theorem(runner.scenario, source, proof, _hints(runner.decision), clock)
    except OutOfTime:
        return Theorem(reason=_LATE)
    except (Undecided, InputError) as stop:
        return Theorem(reason=str(stop))
    except RecursionError:
        return Theorem(reason="its statement or its proof nests too deeply")
    except Exception as error:
        complaint = f"{type(error).__name__}: {error}"
        return Theorem(reason="memory ran out" if speaks_of_memory(complaint) else f"{FAULT}: {complaint}")


def _seconds(runner: Runner, options: Options, result: Checked | Shown) -> float:
    """Of the processor, for the search for a proof."""
    if options.certificates or options.require_certificates:
        return math.inf
    if runner.decision and isinstance(result, Checked) and any(x.ctx.gridded for x in runner.decision.stages):
        return _GRID_SECONDS
    return max(_SLOWDOWN * (time.process_time() - runner.started), _LEAST_SECONDS)


def _statement(runner: Runner, source: syntax.Show, result: Checked | Shown) -> Statement:
    if isinstance(source, syntax.Check):
        return (runner.decision and runner.decision.attempts.statement) or runner.statement(source)
    if runner.scenario.doubt:
        raise Undecided(runner.scenario.doubt)
    from verifier.certificates.shown_claims import shown_claim

    claim, scope = shown_claim(runner.elaborator.value(source.body), runner.shown), result.heading.scope
    return Statement(both(claim), scope, scope, False, False)  # so wrapped, it has no premises to meet


def _proof(runner: Runner, options: Options, statement: Statement, result: Checked | Shown, clock: Clock) -> Proof:
    seconds = _seconds(runner, options, result)
    if isinstance(result, Shown):
        return prove(statement, Verdict.CERTIFIED, next(statement.scope.sizes()), CLOSED, {}, _Share(seconds, clock))
    runner.clock.restart(min(_LEAST_SECONDS + seconds, runner.remaining()))
    decision = runner.decision
    assert decision is not None and decision.latest is not None
    size, attempts = decision.latest.hit, decision.attempts
    holes = {each: hole for each, hole in attempts.holes.items() if each[1:] != decision.latest.quest.present}
    known: dict[Obligation, Refutation | Hole] = {**holes, **attempts.refutations}
    given = _hints(decision)
    share = _Share(seconds + _STEP_SECONDS * len(given.get(CASES, ())), clock)
    return prove(statement, result.verdict, size, decision.onward, given, share, known, share.renew)


def _hints(decision: Decision) -> Hints:
    """The values of the case that is shown, or of one that meets the premises."""
    sweep, found = decision.latest, argument(decision.stages)
    if sweep and sweep.hit and sweep.goal:
        with suppress(Undecided):
            found = {**found, **hints(decision.stages[sweep.hit].evaluator, sweep.goal)}
    return found


def _judged(statement: Statement, proof: Proof, clock: Clock) -> Judgement:
    """A proof with a hole gives `solver` whatever its other parts are, so they are not checked."""
    hole = next((each for each in proof.refutations.values() if isinstance(each, Hole)), None)
    try:
        return check(
            statement, replace(proof, refutations=dict.fromkeys(proof.refutations, hole)) if hole else proof, clock
        )
    except EvidenceError as error:
        raise Undecided(f"{FAULT}: the kernel rejected the proof: {error}") from None
