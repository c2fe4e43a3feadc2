"""Lines as they come, with colour if a person is watching."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable
from typing import TextIO

import click

from verifier.core.errors import Diagnostic
from verifier.report.lines import diagnostic_lines

_VERDICT = re.compile(r"^(certified|refuted|undefined|vacuous|unknown)(?=  )")
_ALARM = re.compile(r"<- expected \w+$|but was expected to be \w+$|error\[E\d+\]|^  (verdict|value) (?= +\S)")
_COLOURS = {"certified": "green", "refuted": "magenta", "undefined": "cyan", "vacuous": "cyan", "unknown": "yellow"}


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def _coloured(line: str) -> str:
    line = _ALARM.sub(lambda found: click.style(found[0], fg="red", bold=True), line)
    return _VERDICT.sub(lambda found: click.style(found[0], fg=_COLOURS[found[0]]), line)


def echo(lines: Iterable[str], err: bool = False) -> None:
    colour = is_terminal(sys.stderr if err else sys.stdout) and not os.environ.get("NO_COLOR")
    for line in lines:
        click.echo(_coloured(line) if colour else line, err=err)


def report_error(error: Diagnostic) -> None:
    click.echo("\n".join(diagnostic_lines(error)), err=True)
