"""Checking one stored certificate against the check that it names, with the elaborator and the kernel alone."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from flint import fmpq

from verifier.certificates import document
from verifier.certificates.document import Certificate, Subject
from verifier.certificates.inputs import fingerprints, require_unchanged, unproved
from verifier.certificates.outcome import Rechecked
from verifier.core.clock import Clock
from verifier.core.decimals import read_decimal
from verifier.core.errors import Code, Diagnostic, EvidenceError, InputError, Undecided, ValueFault
from verifier.core.files import path_from, read_source
from verifier.core.scope import Scope
from verifier.core.verdicts import Verdict
from verifier.elaborate import stored
from verifier.elaborate.elaborator import Elaborator
from verifier.elaborate.scenario import Scenario
from verifier.kernel.check import check
from verifier.lang import syntax
from verifier.lang.program import load
from verifier.protocol.tasks import Task


def rechecked(path: Path, tolerance: str, task: Task) -> Rechecked | Diagnostic:
    """The verdict that the certificate proves, or why it is refused. `task.shared` holds the file last read."""
    certificate = document.read_file(path)
    subject = certificate.subject
    file = path_from(os.curdir, os.path.normpath(path.parent.resolve() / subject.file))
    if not os.path.isfile(file):
        remedy = "keep the certificates and the property file in the same places relative to each other"
        raise InputError(Code.FILE, f"the property file `{subject.file[:200]}` is not there", remedy)
    task.publish(Rechecked(file, 1, subject.check[:200]))
    loaded: dict[str, tuple[Scenario, Elaborator]] = task.shared
    if file not in loaded:
        scenario = Scenario(load(read_source(Path(file)), lenient=True), read_decimal(tolerance) or fmpq(0))
        if scenario.program.space and scenario.program.space.form == "quantity":
            from verifier.elaborate.cuts import find_cuts

            find_cuts(scenario)
        scenario.refuse_other_worlds()
        loaded.clear()
        loaded[file] = scenario, scenario.elaborator()
    scenario, elaborator = loaded[file]
    source = _named(scenario, subject)
    pending = Rechecked(file, source.span.line, source.name, Verdict(source.expected), scenario.scopes(source)[0])
    task.publish(pending)
    if error := scenario.program.errors.get(source):
        return error
    try:
        if certificate.statement is None:
            from verifier.certificates.migration import proved_afresh  # it loads the provers

            return proved_afresh(scenario, source, pending, certificate, task.clock)
        scope = established(scenario, elaborator, source, certificate, task.clock)
    except InputError as refusal:
        if not refusal.span:
            refusal.message = f'"{source.name}" at {file}:{pending.line}: {refusal.message}'
        return refusal.diagnostic()
    return replace(pending, verdict=certificate.verdict, scope=scope)


def _named(scenario: Scenario, subject: Subject) -> syntax.Check:
    found = [x for x in scenario.program.statements if isinstance(x, syntax.Check) and x.name == subject.check]
    if not 1 <= subject.occurrence <= len(found):
        message = f'`{subject.file}` no longer has the check "{subject.check[:200]}"'
        raise InputError(Code.REJECTED, message, "restore the check, or delete its certificate")
    return found[subject.occurrence - 1]


def established(
    scenario: Scenario, elaborator: Elaborator, source: syntax.Check, certificate: Certificate, clock: Clock
) -> Scope:
    """The scope in which the certificate proves its verdict. Raises InputError if it does not."""
    try:
        if scenario.doubt:
            raise Undecided(scenario.doubt)
        statement = elaborator.statement(source, *scenario.scopes(source))
        same = stored.write(statement) == certificate.statement
        require_unchanged(certificate.inputs, fingerprints(scenario, source), ("the library", "the table") * same)
        if not same:
            raise EvidenceError("its statement is not that of the check")
        judgement = check(statement, certificate.proof(), clock)
    except (EvidenceError, Undecided, ValueFault) as error:
        raise unproved(certificate.verdict, str(error)) from None
    assert not judgement.holes  # the format has no way to write one
    return judgement.scope
