"""`cocredo recheck`."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from verifier.certificates.outcome import Rechecked
from verifier.cli import options, terminal
from verifier.core.errors import Code, Diagnostic, Fault, InputError
from verifier.core.verdicts import Evidence, Verdict
from verifier.protocol.envelopes import Stopped
from verifier.protocol.options import Options
from verifier.report.lines import EVIDENCE, diagnostic_lines, fault_lines, safe, verdict_line

_STATUS = {"internal error": 4, "unreadable": 2, "rejected": 1, "unknown": 3, "valid": 0}  # the gravest first


@click.command()
@click.argument("path", type=click.Path(path_type=Path), metavar="DIR")
@click.option("--upgrade", is_flag=True, help="Rewrite each valid certificate of an earlier format.")
@options.timeout
@options.memory
@options.jobs
@options.tolerance
def recheck(path: Path, upgrade: bool, timeout: float, memory: int, jobs: int, tolerance: str) -> int:
    """Check stored certificates against their property files, with no solver.

    One of format 1 is proved afresh, which needs the solvers.

    \b
    Exit status: 0 every certificate is valid; 1 one is rejected; 2 bad input;
    3 time or memory ran out; 4 internal error.
    """
    from verifier.run.jobs import Named, run_jobs
    from verifier.run.workers import Pool

    files, tally = _files(path), Counter[str]()
    works = (partial(Named("verifier.certificates.recheck:rechecked"), file, tolerance) for file in files)
    with closing(Pool()) as pool:
        outcomes = run_jobs(pool, works, Options(timeout, jobs=jobs, memory=memory), shared={})
        for file, outcome in zip(files, outcomes, strict=True):
            result = _placed(outcome, file)
            terminal.echo(_lines(result), err=not isinstance(result, Rechecked))
            if isinstance(result, Rechecked) and result.upgraded:
                from verifier.cli.upgrade import migrated  # only format 1 needs it

                result = migrated(file, result.upgraded, upgrade) or result
            tally[_standing(result)] += 1
    others = "".join(f"; {tally[each]} {each}" for each in _STATUS if tally[each] and each != "valid")
    terminal.echo(["", f"{tally['valid']} of {len(files)} certificates valid{others}"])
    return next(status for each, status in _STATUS.items() if tally[each])


def _files(path: Path) -> list[Path]:
    if not os.path.exists(path):
        raise InputError(Code.FILE, f"there is no folder `{path}`", "name the one given to `check --certificates`")
    try:
        files = sorted(x for x in path.iterdir() if x.suffix.lower() == ".json") if path.is_dir() else [path]
    except OSError as error:
        raise InputError(Code.FILE, f"cannot read `{path}`: {error.strerror}", "check its permissions") from None
    if not files:
        raise InputError(Code.NOTHING, f"`{path}` holds no certificates", "write them with `check --certificates`")
    return files


def _placed(outcome: Rechecked | Stopped | Diagnostic | Fault, file: Path) -> Rechecked | Diagnostic | Fault:
    """What names no file is about the certificate."""
    if isinstance(outcome, Stopped):
        return replace(outcome.so_far or Rechecked(str(file), 1, file.name), reason=outcome.reason)
    return outcome if outcome.file else replace(outcome, file=str(file))


def _standing(result: Rechecked | Diagnostic | Fault) -> str:
    if isinstance(result, Rechecked):
        return "unknown" if result.verdict is Verdict.UNKNOWN else "valid"
    if isinstance(result, Fault):
        return "internal error"
    return "rejected" if result.code == Code.REJECTED.value else "unreadable"


def _lines(result: Rechecked | Diagnostic | Fault) -> Iterable[str]:
    if not isinstance(result, Rechecked):
        return fault_lines(result) if isinstance(result, Fault) else diagnostic_lines(result)
    basis = result.reason if result.verdict is Verdict.UNKNOWN else EVIDENCE[Evidence.CERTIFICATE]
    said = verdict_line(result.name, result.verdict, result.scope, basis, result.expected)
    return [safe(f"{said}  {result.file}:{result.line}")]
