"""What passes between a suite and its workers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from verifier.core.results import Checked, Heading, Note, Shown, Verdict
from verifier.protocol.envelopes import Progress
from verifier.protocol.options import Options

if TYPE_CHECKING:
    from verifier.lang.syntax import Show

UNREAD = "(the whole file)"  # the name of what stands for the statements of a file that was not read to its end
WHILE_READING = " while the file was read"  # ends the reason of a statement that never started
EXPRESSION = "<expression>"  # the file that an error in a statement that was asked names


@dataclass(frozen=True)
class Load:
    """Read a property file. `text`, if given, stands for the file's content.

    Unless `thorough`, the definitions are not searched for errors.
    """

    path: str
    options: Options
    text: str | None = None
    asked: tuple[Show, ...] = ()  # statements to put after those of the file
    thorough: bool = True


@dataclass(frozen=True)
class Loading:
    """How far a `Load` has come. Once it is `runnable`, all that is left is to be thorough."""

    headings: list[Heading]
    runnable: bool


@dataclass(frozen=True)
class Outline:
    """A loaded file. `scenario` is pickled, and only workers open it.

    If a limit `stopped` the loading, there is no scenario, and that is why every statement is unknown.
    """

    token: str
    scenario: bytes
    headings: list[Heading]
    notes: list[Note]
    stopped: str | None = None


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


def cut_short(heading: Heading, latest: Progress, reason: str, seconds: float) -> Checked | Shown:
    """The result of a statement whose worker was stopped after it had sent `latest`."""
    so_far: Checked | Shown | None = latest.so_far
    if latest.seconds is not None and so_far:
        return so_far
    if heading.expected is None:
        return Shown(heading, "unknown", reason=reason, seconds=seconds)
    result = so_far or Checked(heading, Verdict.UNKNOWN, heading.scope)
    if isinstance(result, Checked) and result.verdict is Verdict.UNKNOWN:
        result = replace(result, reason=(result.reason or "") + reason)
    return replace(result, seconds=seconds)
