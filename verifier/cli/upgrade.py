"""What `cocredo recheck` does about a certificate of format 1, once its verdict is proved afresh."""

from __future__ import annotations

from pathlib import Path

from verifier.certificates import document
from verifier.cli import terminal
from verifier.core import limits
from verifier.core.errors import Code, Diagnostic, InputError
from verifier.core.outputs import Outputs
from verifier.report.lines import diagnostic_lines, note_line


def migrated(file: Path, certificate: dict[str, object], upgrade: bool) -> Diagnostic | None:
    """Says that the verdict was proved afresh. Gives the error, if the file cannot be rewritten."""
    try:
        if upgrade:
            if len(content := document.write(certificate)) > limits.CERTIFICATE_BYTES:
                raise InputError(Code.LIMIT, "the new certificate would be past the size limit", "keep the old one")
            Outputs().write(file, content)
    except InputError as error:
        terminal.echo(diagnostic_lines(failure := error.diagnostic(str(file))), err=True)
        return failure
    done = f"it is rewritten in format {document.FORMAT}" if upgrade else "`--upgrade` stores that proof"
    terminal.echo([note_line(f"`{file}` has format 1, so its verdict was proved afresh; {done}")])
    return None
