"""Certificates of format 1. Their proofs are not read: the verdict is proved afresh."""

from __future__ import annotations

from dataclasses import replace

from verifier.certificates.document import Certificate
from verifier.certificates.evidence import with_evidence
from verifier.certificates.inputs import fingerprints, require_unchanged, unproved
from verifier.certificates.outcome import Rechecked
from verifier.core.clock import Clock
from verifier.core.errors import Diagnostic, OutOfTime
from verifier.core.results import Checked, Verdict
from verifier.decide.runner import Runner
from verifier.elaborate.scenario import Scenario
from verifier.lang import syntax
from verifier.protocol.headings import headings_of
from verifier.protocol.messages import Run
from verifier.protocol.options import Options


def proved_afresh(
    scenario: Scenario, source: syntax.Check, pending: Rechecked, old: Certificate, clock: Clock
) -> Rechecked | Diagnostic:
    """The verdict with a certificate of today's format, or `unknown`. Raises InputError if the verdict is another."""
    index, runner = scenario.program.statements.index(source), Runner(scenario)
    heading = headings_of(scenario)[index]
    if scenario.doubt:
        return replace(pending, reason=f"it has no proof: {scenario.doubt}")
    runner.arguing = False
    result = runner.run(index, heading, clock.remaining())
    require_unchanged(old.inputs, fingerprints(scenario, source), ("the library",))
    if isinstance(result, Checked) and result.verdict not in (old.verdict, Verdict.UNKNOWN):
        raise unproved(old.verdict, f"decided afresh, the check is {result.verdict.value} at {result.scope}")
    result = with_evidence(runner, Run("", None, index, heading, Options(certificates=True)), result, lambda _: None)
    if isinstance(result, Diagnostic):
        return result
    assert isinstance(result, Checked)
    if result.certificate:
        certificate = result.certificate | {"file": old.subject.file}
        return replace(pending, verdict=result.verdict, scope=result.scope, upgraded=certificate)
    if clock.remaining() <= 0:
        raise OutOfTime
    reason = result.reason or f"no fresh proof of `{old.verdict.value}` was found: {'; '.join(result.holes)}"
    return replace(pending, reason=reason)
