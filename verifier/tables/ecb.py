"""A round of the ECB's Survey of Professional Forecasters, in its published layout.

Sections are stacked, each with a title and a header `TARGET_PERIOD,FCT_SOURCE,POINT,<bins>`. In a bin's label F is
"from", T "to", N a minus and `_` the decimal point. Cells are percentages.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from flint import fmpq

from verifier.core.decimals import read_decimal
from verifier.core.errors import Code, InputError, Source, Span, suggest
from verifier.tables.panel import Entry, Panel, Range, Reply, without_rounding
from verifier.tables.rows import Line, read_cell, read_rows

# A word of each section's title. "core" comes first, as its title also speaks of inflation.
SERIES = ("core", "inflation", "growth", "unemployment")
_KEYS = ("TARGET_PERIOD", "FCT_SOURCE")
_HEADER = re.compile(r'(?im)^.*?(?:target[_ ]period|fct[_ ]source)[" ]*([,;\t|])')
_BIN = re.compile(r"(?:F(N?[0-9]+_[0-9]+))?(?:T(N?[0-9]+_[0-9]+))?")


@dataclass
class _Section:
    header: Line
    rows: list[Line] = field(default_factory=list)

    def cell(self, row: Line, key: str) -> str:
        column = self.header.cells.index(key)
        return row.cells[column].removesuffix(".0") if column < len(row.cells) else ""


def read_round(source: Source, series: str, target: str, tolerance: fmpq, asked_at: Span | None) -> Panel:
    sections = _sections(source, asked_at)
    section = sections.get(series.strip().lower())
    if section is None:
        remedy = suggest(series, sections, "it holds " + (", ".join(sections) or "no section with a known title"))
        raise InputError(Code.TABLE, f"`{source.path}` has no series `{series}`", remedy, asked_at)
    bins = _bins(section.header)
    replies: dict[str, Reply] = {}
    for row in section.rows:
        asked = section.cell(row, "TARGET_PERIOD").casefold() == target.strip().casefold()
        if asked and (reply := _reply(section, bins, row)):
            if reply.label in replies:
                message = f"forecaster `{reply.label}` already replied at line {replies[reply.label].span.line}"
                raise InputError(Code.TABLE, message, "keep one of the two rows", row.span)
            replies[reply.label] = without_rounding(reply, tolerance)
    if not replies:
        targets = dict.fromkeys(section.cell(row, "TARGET_PERIOD") for row in section.rows)
        message = f"`{source.path}` has no probabilities of {series} for `{target}`"
        raise InputError(Code.TABLE, message, "its targets are " + ", ".join(list(targets)[:20]), asked_at)
    return Panel(Path(source.path).stem.removeprefix("ecb_spf_"), section.header.span, tuple(replies.values()))


def _sections(source: Source, asked_at: Span | None) -> dict[str, _Section]:
    header = _HEADER.search(source.text)
    if not header:
        message = f"`{source.path}` has no header with TARGET_PERIOD and FCT_SOURCE"
        raise InputError(Code.TABLE, message, "give a round of individual replies as the ECB publishes it", asked_at)
    sections: dict[str, _Section] = {}
    series, current = None, None
    for row in read_rows(source, header[1]):
        names = [cell.upper().replace(" ", "_") for cell in row.cells]
        filled = [cell for cell in row.cells if cell]
        if all(key in names for key in _KEYS):
            current = _Section(Line(names, row.span))
            if series and sections.setdefault(series, current) is not current:
                raise InputError(Code.TABLE, f"a second header for {series}", "keep one round in a file", row.span)
        elif not any(read_decimal(cell) is not None for cell in filled):
            title = " ".join(filled).lower()
            series = next((word for word in (*SERIES, "assumptions") if word in title), series)
        elif current:
            if not all(current.cell(row, key) for key in _KEYS) and len(filled) > 1:
                message = "this row lacks its target or its forecaster"
                raise InputError(Code.TABLE, message, "fill in TARGET_PERIOD and FCT_SOURCE", row.span)
            current.rows.append(row)
    return {name: section for name, section in sections.items() if name in SERIES}


def _bins(header: Line) -> dict[int, Range]:
    """By column, from the lowest bin up. The lowest takes everything below the next one."""
    bins = {}
    for column, label in enumerate(header.cells):
        match = _BIN.fullmatch(label)
        if label and match:
            low, high = (text and read_decimal(text.replace("N", "-").replace("_", ".")) for text in match.groups())
            bins[column] = Range(low if isinstance(low, fmpq) else None, high if isinstance(high, fmpq) else None)
        elif label and label not in (*_KEYS, "POINT"):
            raise InputError(Code.TABLE, f"`{label}` is not a bin", "bins look like `F0_5T0_9`", header.span)
    order = sorted(bins, key=lambda column: (bins[column].low is not None, bins[column].low or 0))
    if len(order) < 2 or bins[order[0]].low is not None or bins[order[1]].low is None:
        raise InputError(Code.TABLE, "the bins need one lowest bin, such as `TN1_0`", "restore the header", header.span)
    lowest, following = bins[order[0]], bins[order[1]]
    assert lowest.high is not None and following.low is not None
    if not 0 <= following.low - lowest.high <= fmpq(1, 10):
        raise InputError(Code.TABLE, "a bin is missing above the lowest one", "restore the header", header.span)
    bins[order[0]] = Range(None, following.low, high_included=False)
    return {column: bins[column] for column in order}


def _reply(section: _Section, bins: dict[int, Range], row: Line) -> Reply | None:
    """None for a row with no probabilities. In any other, a blank cell is 0."""
    headings = section.header.cells
    for column, cell in enumerate(row.cells):
        if cell and (column >= len(headings) or not headings[column]):
            message = f"`{cell[:40]}` in column {column + 1} is under no heading"
            raise InputError(Code.TABLE, message, "look for a stray separator in this row", row.span)
    cells = {column: row.cells[column] if column < len(row.cells) else "" for column in bins}
    if not any(cells.values()):
        return None
    entries = (
        Entry(bins[column], headings[column], read_cell(cell or "0", headings[column], row.span) / 100)
        for column, cell in cells.items()
    )
    return Reply(section.cell(row, "FCT_SOURCE"), row.span, tuple(entries))
