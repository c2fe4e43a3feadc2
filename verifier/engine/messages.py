"""What passes between a suite and its workers."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from verifier.core.results import Checked, Heading, Note, Shown
from verifier.engine.options import Options

EXPRESSION = "<expression>"  # the file that an error in an appended expression names


@dataclass(frozen=True)
class Appended:
    """A statement to put after those of a file. Only `body`, which must be one expression, comes from the user."""

    body: str
    head: str = 'show ""'


@dataclass(frozen=True)
class Load:
    """Read a property file. `text`, if given, stands for the file's content."""

    path: str
    options: Options
    text: str | None = None
    appended: tuple[Appended, ...] = ()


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
class Draw(Run):
    """Put the values of this `show` and of all later ones into one figure."""


@dataclass(frozen=True)
class Recheck(Run):
    """Check the statement's verdict against a certificate, whose shape is known to be right."""

    certificate: dict[str, Any]


@dataclass(frozen=True)
class Progress:
    """The statement has started, so its time runs. If the worker is killed, `so_far` is its result.

    With `seconds`, that result is final, and the worker has so long from now on to add to it.
    """

    so_far: Checked | Shown | None = None
    seconds: float | None = None


@dataclass(frozen=True)
class Stopped:
    """No result: the worker ran out of memory, or of time."""

    reason: str


def out_of_time(timeout: float) -> str:
    return f"the time limit of {timeout:g} s was reached"
