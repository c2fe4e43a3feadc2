"""What passes between a suite and its workers."""

from __future__ import annotations

from dataclasses import dataclass

from verifier.core.results import Checked, Heading, Note
from verifier.engine.options import Options


@dataclass(frozen=True)
class Load:
    """Read a property file. `text`, if given, stands for the file's content."""

    path: str
    options: Options
    text: str | None = None


@dataclass(frozen=True)
class Outline:
    """A loaded file. `scenario` is pickled, and only workers open it."""

    token: str
    scenario: bytes
    headings: list[Heading]
    notes: list[Note]


@dataclass(frozen=True)
class Run:
    """Run one statement. `scenario` is left out if the worker already has the one with this token."""

    token: str
    scenario: bytes | None
    index: int
    heading: Heading
    options: Options


@dataclass(frozen=True)
class Progress:
    """The statement has started, so its time runs. If the worker is killed, `so_far` is its result."""

    so_far: Checked | None = None


@dataclass(frozen=True)
class Stopped:
    """No result: the worker ran out of memory, or of time."""

    reason: str


def out_of_time(timeout: float) -> str:
    return f"the time limit of {timeout:g} s was reached"
