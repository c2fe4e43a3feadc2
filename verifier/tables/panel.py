"""What a table says, whatever its layout."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from flint import fmpq

from verifier.core.errors import Code, InputError, Span
from verifier.tables.selection import Selection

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
    selection: Selection = Selection()


@dataclass(frozen=True)
class Range:
    """Values of the quantity. None is no bound."""

    low: fmpq | None
    high: fmpq | None
    low_included: bool = True
    high_included: bool = True

    def __hash__(self) -> int:
        """Hashing a rational is slow."""
        return hash(tuple(end is None or (int(end.p), int(end.q)) for end in (self.low, self.high)))

    @property
    def is_point(self) -> bool:
        return self.low is not None and self.low == self.high


class Entry(NamedTuple):
    """The probability of an event lies from `lower` to `upper`. `precise` says that the table gave one number."""

    event: Range | str
    heading: str  # the event as the table writes it
    lower: fmpq
    upper: fmpq
    precise: bool
    span: Span  # the row of the number
    named_at: Span  # the row of the heading
    fixed: bool = False  # a 0 that is part of what the table means, and no one's estimate


@dataclass(frozen=True)
class Reply:
    label: str
    span: Span
    entries: tuple[Entry, ...]
    blank: tuple[Entry, ...] = ()  # a vacuous entry for each event that the agent was asked about and left open


class Layout(Enum):
    EVENTS = "events"
    QUANTILES = "quantiles"  # or other points of a cumulative distribution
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

    def mentions(self) -> list[Entry]:
        """The first entry for each distinct event, in the order of the rows."""
        found: dict[Range | str, Entry] = {}
        for entry in (entry for reply in self.replies for entry in (*reply.entries, *reply.blank)):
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


def option(name: str, value: str) -> str:
    """An option as one would type it, for a message."""
    return f"`--{name} {value}`" if re.fullmatch(r"[\w=.%:/-]*", value) else f'`--{name} "{value}"`'
