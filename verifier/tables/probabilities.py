"""From the cells of a table to probabilities. Whether they are percentages is settled for the table as a whole."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from flint import fmpq

from verifier.core.errors import Span
from verifier.tables.cells import Number, non_negative
from verifier.tables.headers import PERCENT_UNIT, Body
from verifier.tables.panel import Entry, fault, quoted


class Stated(NamedTuple):
    """An entry as text. An empty bound states nothing."""

    label: str
    event: str
    lower: str
    upper: str
    precise: bool
    columns: tuple[str, str]  # the headings above the two bounds
    span: Span
    named_at: Span


def probability_entries(stated: list[Stated], body: Body, workbook: bool) -> Iterator[tuple[str, Entry]]:
    numbers: dict[str, tuple[Number, Span]] = {}
    for each in stated:
        for text, heading in zip((each.lower, each.upper), each.columns, strict=True):
            if text and text not in numbers:
                numbers[text] = non_negative(text, heading, each.span), each.span
    declared = any(map(PERCENT_UNIT.search, {heading for each in stated for heading in each.columns}))
    whole = 100 if _in_percent(numbers, body, workbook) or declared else 1
    for text, (number, span) in numbers.items():
        if number.value > whole:
            raise fault(f"{quoted(text)} is above 100%", "write a probability", span)
    for each in stated:
        lower = numbers[each.lower][0].value / whole if each.lower else fmpq(0)
        upper = numbers[each.upper][0].value / whole if each.upper else fmpq(1)
        if lower > upper:
            message = f"the lower bound {each.lower} of {quoted(each.event)} is above its upper bound {each.upper}"
            raise fault(message, "swap them, or correct one", each.span)
        yield each.label, Entry(each.event, each.event, lower, upper, each.precise, each.span, each.named_at)


def _in_percent(numbers: dict[str, tuple[Number, Span]], body: Body, workbook: bool) -> bool:
    """Says so where most numbers, by themselves, would have been taken for shares of 1."""
    marked = [text for text, (number, _) in numbers.items() if number.percent]
    bare = {text: number.value for text, (number, _) in numbers.items() if number.value and not number.percent}
    large, small = [text for text in bare if bare[text] > 1], [text for text in bare if bare[text] <= 1]
    if not marked and not large:
        return False
    if workbook and small and not large:
        # A spreadsheet holds 30% as 0.3, so a bare 0.3 may only lack the format.
        message = f"{quoted(small[0])} has no percent sign, but {quoted(marked[0])} has, so it may mean either"
        raise fault(message, "give all the probabilities one number format", numbers[small[0]][1])
    if len(small) > len(large):
        cause = (marked or large)[0]
        reason = f"because of {quoted(cause)} at line {numbers[cause][1].line}"
        body.notes.append(f"read in percent {reason}, so {quoted(small[0])} is {small[0]}%")
    return True
