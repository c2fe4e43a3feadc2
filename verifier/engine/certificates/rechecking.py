"""Checking one stored certificate against the check that it names."""

from __future__ import annotations

from verifier.core.clock import Clock
from verifier.core.errors import Code, EvidenceError, InputError, OutOfTime, Undecided
from verifier.core.results import Checked, Evidence, Verdict
from verifier.core.scope import Scope
from verifier.engine.certificates.auditing import Audit
from verifier.engine.certificates.document import Document
from verifier.engine.certificates.inputs import fingerprints
from verifier.engine.certificates.referee import Answers
from verifier.engine.messages import Recheck, out_of_time
from verifier.engine.runner import Runner
from verifier.engine.scenario import Scenario
from verifier.lang import syntax

_AGAIN = "decide the check again with `cocredo check --certificates`"


def rechecked(runner: Runner, request: Recheck) -> Checked:
    """The certificate's verdict, or `unknown` if time runs out. Raises InputError if it is rejected."""
    check, heading, timeout = (
        runner.scenario.program.statements[request.index],
        request.heading,
        request.options.timeout,
    )
    assert isinstance(check, syntax.Check)
    try:
        scope = established(runner.scenario, check, request.certificate, Clock(timeout))
    except OutOfTime:
        return Checked(heading, Verdict.UNKNOWN, heading.scope, reason=out_of_time(timeout))
    return Checked(heading, Verdict(request.certificate["verdict"]), scope, Evidence.CERTIFICATE)


def established(scenario: Scenario, check: syntax.Check, certificate: Document, clock: Clock) -> Scope:
    """The scope in which the certificate proves its verdict. Raises InputError if it does not."""
    stored = certificate["inputs"]
    _require_unchanged(stored, fingerprints(scenario, check))
    audit = Audit(scenario, check, Answers(certificate, check), clock)
    try:
        scope = audit.run()
    except (EvidenceError, Undecided, InputError) as error:
        _require_unchanged(stored, fingerprints(scenario, check))  # a table may have been read only now
        message = f"the certificate does not prove `{certificate['verdict']}`: {error}"
        raise InputError(Code.REJECTED, message, _AGAIN) from None
    present = fingerprints(scenario, check, audit.tables)
    _require_unchanged(dict.fromkeys(present, "") | stored, dict.fromkeys(stored, "") | present)
    return scope


def _require_unchanged(stored: dict[str, str], present: dict[str, str]) -> None:
    if changed := [name for name, fingerprint in present.items() if stored.get(name, fingerprint) != fingerprint]:
        message = f"{' and '.join(changed[:6])} changed after the certificate was written"
        raise InputError(Code.REJECTED, message, f"restore what changed, or {_AGAIN}")
