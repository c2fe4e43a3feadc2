"""Writing errors to the terminal, and reports to files."""

from __future__ import annotations

import os
from pathlib import Path

import click

from verifier.core.errors import Code, Diagnostic, InputError
from verifier.report.text import diagnostic_lines

_INPUT_SUFFIXES = (".prop", ".csv", ".tsv", ".xlsx")


def report_error(error: Diagnostic) -> None:
    click.echo("\n".join(diagnostic_lines(error)), err=True)


def require_writable(path: Path, inputs: list[Path]) -> None:
    """Called before the work starts, so that no run is lost and no input is overwritten by a report."""
    if (
        os.path.isdir(path)
        or not os.path.isdir(path.parent)
        or not os.access(path if path.exists() else path.parent, os.W_OK)
    ):
        raise InputError(Code.FILE, f"cannot write `{path}`", "name a file in a folder that exists and is writable")
    if path.exists() and (
        path.suffix.lower() in _INPUT_SUFFIXES or os.path.realpath(path) in map(os.path.realpath, inputs)
    ):
        raise InputError(
            Code.FILE, f"the report would overwrite `{path}`, which looks like input", "choose another name"
        )


def write_whole(path: Path, content: str | bytes) -> None:
    """An interrupted write leaves the earlier file as it was."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # a device or a pipe, which must not be replaced
            return
        draft.write_bytes(data)
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise InputError(Code.FILE, f"cannot write `{path}`: {error.strerror}", "choose another place") from None
    finally:
        draft.unlink(missing_ok=True)
