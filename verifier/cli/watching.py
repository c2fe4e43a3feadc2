"""Running again whenever an input changes.

The inputs are looked at before each run and compared afterwards, so an edit made during a run is not missed.
"""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import click

from verifier.cli.output import report_error
from verifier.core.errors import InputError
from verifier.core.files import read_source
from verifier.engine.suite import property_files

_PAUSE = 0.3  # seconds between two looks


def watch(paths: Sequence[str], run: Callable[[], object], written: Path | None) -> NoReturn:
    """Ends only by an interrupt. A change to the file that the run itself has `written` starts no other."""
    while True:
        files = property_files(paths)
        inputs = [each for each in _named_by(files) if written is None or each != os.path.realpath(written)]
        before = _stamps(inputs)
        try:
            run()
        except InputError as error:
            report_error(error.diagnostic())
        click.echo("\nwatching for changes; Ctrl-C ends it", err=True)
        _wait(lambda: property_files(paths) != files or _stamps(inputs) != before)  # noqa: B023
        click.echo(err=True)


def _wait(changed: Callable[[], bool]) -> None:
    start = time.process_time()
    while not changed():
        time.sleep(max(_PAUSE, 10 * (time.process_time() - start)))  # a large folder is looked at less often
        start = time.process_time()
    time.sleep(_PAUSE / 3)  # an editor may still be writing


def _named_by(files: Sequence[Path]) -> set[str]:
    """The files, and all that they might use. Any quoted text counts, which works for a file with errors too."""
    pending, found = list(files), set[str]()
    while pending:
        file = pending.pop()
        with suppress(InputError, ValueError):
            if (real := os.path.realpath(file)) not in found and not os.path.isdir(real):
                found.add(real)
                text = read_source(file).text if file.suffix.lower() == ".prop" or file in files else ""
                pending += (file.parent / name for name in re.findall(r'"([^"\n]*)"', text))
    return found


def _stamps(files: Iterable[str]) -> dict[str, tuple[int, int, int]]:
    found = {}
    for file in files:
        with suppress(OSError):
            status = os.stat(file)
            found[file] = status.st_mtime_ns, status.st_size, status.st_ino
    return found
