"""What a table says, whatever its layout."""

from __future__ import annotations

from dataclasses import dataclass, replace

from flint import fmpq

from verifier.core.decimals import write_decimal
from verifier.core.errors import Code, InputError, Span
from verifier.core.numbers import approximate

DEFAULT_TOLERANCE = fmpq(1, 100)


@dataclass(frozen=True)
class Range:
    """Values of the quantity. None is no bound."""

    low: fmpq | None
    high: fmpq | None
    low_included: bool = True
    high_included: bool = True


@dataclass(frozen=True)
class Entry:
    event: Range
    heading: str  # the event as the table writes it
    probability: fmpq


@dataclass(frozen=True)
class Reply:
    label: str
    span: Span
    entries: tuple[Entry, ...]
    rescaled: bool = False


@dataclass(frozen=True)
class Panel:
    name: str
    header: Span
    replies: tuple[Reply, ...]


def without_rounding(reply: Reply, tolerance: fmpq) -> Reply:
    """Rescale a reply whose events partition the worlds, if its total misses 1 by no more than the tolerance."""
    total = sum((entry.probability for entry in reply.entries), fmpq(0))
    if total == 1:
        return reply
    if abs(total - 1) > tolerance or not total:
        written = write_decimal(100 * total)
        percent = written if "/" not in written else f"about {approximate(100 * total)}"
        message = f"the probabilities of `{reply.label}` total {percent}%, not 100%"
        remedy = (
            f"correct the row, or allow more than {write_decimal(100 * tolerance)}% for rounding with `--tolerance`"
        )
        raise InputError(Code.TABLE, message, remedy, reply.span)
    entries = tuple(replace(entry, probability=entry.probability / total) for entry in reply.entries)
    return replace(reply, entries=entries, rescaled=True)
