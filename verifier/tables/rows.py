"""Delimited text as rows of trimmed cells, each row with its place."""

import csv
import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from flint import fmpq

from verifier.core.decimals import read_decimal
from verifier.core.errors import Code, InputError, Source, Span


class Line(NamedTuple):
    cells: list[str]
    span: Span


def read_rows(source: Source, separator: str) -> Iterator[Line]:
    """The rows that hold anything."""
    lines = re.split(r"(?<=\n)", source.text)
    starts = [0, *accumulate(map(len, lines))]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    first = 0
    try:
        for cells in reader:
            if any(trimmed := [cell.strip() for cell in cells]):
                yield Line(trimmed, Span(source, starts[first], starts[first] + len(lines[first].rstrip())))
            first = reader.line_num
    except csv.Error as error:
        span = Span(source, starts[first], starts[first + 1])
        raise InputError(Code.TABLE, f"this row cannot be read: {error}", "check its quotes", span) from None


def read_cell(text: str, heading: str, span: Span) -> fmpq:
    """A non-negative number, with a decimal point or comma. A percent sign is left to the caller."""
    try:
        value = read_decimal(text.removesuffix("%").rstrip().replace(",", ".").replace("−", "-"))
    except InputError as error:
        error.span = span
        raise
    if value is None:
        message = f"`{text[:40]}` under `{heading}` is not a number"
        raise InputError(Code.TABLE, message, "write a number, or leave the cell empty", span)
    if value < 0:
        raise InputError(Code.TABLE, f"`{text}` under `{heading}` is negative", "write a probability", span)
    return value
