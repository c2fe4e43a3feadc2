"""What a table says, whatever its layout."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from flint import fmpq

from verifier.core.errors import Code, InputError, Span

# The stated limits on tables. `docs/tables.md` lists them for users.
MOST_AGENTS = 10_000
MOST_CELLS = 1_000_000
MOST_DIGITS = 400  # of a number, the zeros that its exponent stands for included
LONGEST_EVENT = 100_000  # characters


class Request(NamedTuple):
    """Which table to read. A series and a target pick one question from a round of the ECB's survey."""

    path: str
    sheet: str | None = None
    question: tuple[str, str] | None = None


@dataclass(frozen=True)
class Range:
    """Values of the quantity. None is no bound."""

    low: fmpq | None
    high: fmpq | None
    low_included: bool = True
    high_included: bool = True


@dataclass(frozen=True)
class Entry:
    """The probability of an event lies from `lower` to `upper`. `precise` says that the table gave one number."""

    event: Range | str
    heading: str  # the event as the table writes it
    lower: fmpq
    upper: fmpq
    precise: bool
    span: Span  # the row of the number
    named_at: Span  # the row of the heading


@dataclass(frozen=True)
class Reply:
    label: str
    span: Span
    entries: tuple[Entry, ...]


class Layout(Enum):
    EVENTS = "events"
    QUANTILES = "quantiles"
    SURVEY = "survey"


@dataclass(frozen=True)
class Panel:
    """The numbers are as stated: rounding is dealt with when the worlds are known."""

    name: str
    title: str  # names the file, and the part of it that was read
    layout: Layout
    header: Span
    replies: tuple[Reply, ...]
    notes: tuple[str, ...] = ()  # whatever was skipped or assumed
    blank: tuple[Entry, ...] = ()  # a vacuous entry for each column that no one filled in, as it still names an event

    def mentions(self) -> list[Entry]:
        """The first entry for each distinct event, in the order of the rows."""
        found: dict[Range | str, Entry] = {}
        for entry in (*(entry for reply in self.replies for entry in reply.entries), *self.blank):
            found.setdefault(entry.event, entry)
        return sorted(found.values(), key=lambda entry: entry.named_at.start)


def fault(message: str, remedy: str, span: Span | None) -> InputError:
    return InputError(Code.TABLE, message, remedy, span)


def quoted(text: str) -> str:
    """A user's text, short enough for a message."""
    return f"`{text if len(text) <= 60 else text[:57] + '...'}`"


def listed(words: list[str], most: int = 12) -> str:
    more = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more
