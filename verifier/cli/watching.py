"""Running again whenever an input changes.

The inputs are looked at before each run and compared afterwards, so an edit made during a run is not missed.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NoReturn

import click

from verifier.cli.terminal import report_error
from verifier.core.errors import InputError
from verifier.run.property_files import named_files, property_files

_PAUSE = 0.3  # seconds between two looks


def watch(paths: Sequence[str], run: Callable[[], object]) -> NoReturn:
    """Ends only by an interrupt."""
    while True:
        files = property_files(paths)
        inputs = [each for each in named_files(files) if not os.path.isdir(each)]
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


def _stamps(files: Iterable[str]) -> dict[str, tuple[int, int, int]]:
    found = {}
    for file in files:
        with suppress(OSError):
            status = os.stat(file)
            found[file] = status.st_mtime_ns, status.st_size, status.st_ino
    return found
