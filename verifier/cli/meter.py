"""A line of progress, if a person is watching."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from verifier.cli.terminal import is_terminal
from verifier.core.results import Checked, Result, Shown
from verifier.report.lines import safe

if TYPE_CHECKING:
    from rich.progress import Progress


class Meter:
    """How far a run is, on standard error if that is a terminal.

    `live` says that lines go to standard output meanwhile. If those are piped, to a pager say, it stays away.
    """

    def __init__(self, files: Sequence[Path], live: bool) -> None:
        shown = is_terminal(sys.stderr) and (is_terminal(sys.stdout) or not live)
        self._positions = {str(file): position for position, file in enumerate(files, 1)}
        self._progress: Progress | None = _progress() if shown else None
        self._task = self._progress.add_task("", total=None) if self._progress else None
        self._planned = 0

    def __enter__(self) -> Meter:
        if self._progress:
            self._progress.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._progress:
            self._progress.stop()

    def plan(self, count: int = 1) -> None:
        """More is to run. Files are read as the run reaches them, so the total grows."""
        self._planned += count
        if self._progress and self._task is not None:
            self._progress.update(self._task, total=self._planned)

    def count(self, result: Result) -> None:
        if isinstance(result, Checked | Shown):
            file = result.heading.file
            place = f"file {self._positions.get(file, 1)} of {len(self._positions)}: {safe(Path(file).name)[:30]}"
            self.advance(place)

    def advance(self, description: str) -> None:
        if self._progress and self._task is not None:
            self._progress.update(self._task, advance=1, description=description)

    @contextmanager
    def lifted(self) -> Iterator[None]:
        """Takes the line away while others are printed."""
        self.__exit__()
        yield
        self.__enter__()


def _progress() -> Progress:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.BarColumn(20),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
