"""A round of the ECB's Survey of Professional Forecasters, in its published layout.

Sections are stacked, each with a title and a header `TARGET_PERIOD,FCT_SOURCE,POINT,<bins>`. In a bin's label F is
"from", T "to", N a minus and `_` the decimal point. Cells are percentages.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from flint import fmpq

from verifier.core.decimals import read_decimal
from verifier.core.errors import Span, suggest
from verifier.tables.cells import is_number, non_negative
from verifier.tables.panel import Entry, Layout, Panel, Range, Reply, fault, listed, quoted
from verifier.tables.rows import Row, Sheet, require_headings

# A word of each section's title. "core" comes first, as its title also speaks of inflation.
SERIES = ("core", "inflation", "growth", "unemployment")
_KEYS = ("TARGET_PERIOD", "FCT_SOURCE")
_BIN = re.compile(r"(?:F(N?[0-9]{1,9}_[0-9]{1,9}))?(?:T(N?[0-9]{1,9}_[0-9]{1,9}))?")
_TARGET = re.compile(r"[0-9]{4}(?:[a-z]{3}|q[1-4])?", re.IGNORECASE)


@dataclass
class _Section:
    header: Row
    rows: list[Row] = field(default_factory=list)

    def cell(self, row: Row, key: str) -> str:
        return row.at(self.header.cells.index(key)).removesuffix(".0")

    def targets(self) -> list[str]:
        """Those for which someone gave probabilities."""
        bins = [column for column, label in enumerate(self.header.cells) if label and _BIN.fullmatch(label)]
        return list(dict.fromkeys(self.cell(row, "TARGET_PERIOD") for row in self.rows if any(map(row.at, bins))))


def is_round(sheet: Sheet) -> bool:
    return any(map(_as_header, sheet.rows[:200]))


def questions(sheet: Sheet) -> dict[str, list[str]]:
    """The targets of each series."""
    return {series: section.targets() for series, section in _sections(sheet, None).items()}


def read_round(sheet: Sheet, series: str, target: str, asked_at: Span | None = None) -> Panel:
    sections, path = _sections(sheet, asked_at), Path(sheet.source.path)
    section = sections.get(series.strip().lower())
    if section is None:
        remedy = suggest(series, sections, "it holds " + (", ".join(sections) or "no section with a known title"))
        raise fault(f"`{path}` has no series `{series}`", remedy, asked_at)
    bins = _bins(section.header)
    rows = [row for row in section.rows if section.cell(row, "TARGET_PERIOD").casefold() == target.strip().casefold()]
    replies: dict[str, Reply] = {}
    for reply in filter(None, (_reply(section, bins, row) for row in rows)):
        if (first := replies.setdefault(reply.label, reply)) is not reply:
            message = f"forecaster {quoted(reply.label)} already replied at line {first.span.line}"
            raise fault(message, "keep one of the two rows", reply.span)
    if not replies:
        message = f"`{path}` has no probabilities of {series} for `{target}`"
        raise fault(message, f"its targets are {listed(section.targets()) or 'all without replies'}", asked_at)
    silent = len(rows) - len(replies)
    notes = (f"{silent} of {len(rows)} rows hold no probabilities and give no agent",) if silent else ()
    name, title = path.stem.removeprefix("ecb_spf_"), f"{path.name} ({series}, {target})"
    return Panel(name, title, Layout.SURVEY, section.header.span, tuple(replies.values()), sheet.notes + notes)


def _as_header(row: Row) -> Row | None:
    names = [cell.upper().replace(" ", "_") for cell in row.cells]
    return Row(names, row.span) if all(key in names for key in _KEYS) else None


def _sections(sheet: Sheet, asked_at: Span | None) -> dict[str, _Section]:
    if not is_round(sheet):
        message = f"`{sheet.source.path}` has no header with TARGET_PERIOD and FCT_SOURCE"
        raise fault(message, "give a round of individual replies as the ECB publishes it", asked_at)
    sections: dict[str, _Section] = {}
    series, current = None, None
    for row in sheet.rows:
        if header := _as_header(row):
            if series is None or series in sections:
                message = f"a second header for {series}" if series else "no title above this header names its series"
                raise fault(message, "keep one round in a file, with the title of each section", row.span)
            current = sections[series] = _Section(header)
        elif not any(is_number(cell) or _TARGET.fullmatch(cell) for cell in row.cells):
            title = " ".join(row.cells).lower()
            series = next((word for word in (*SERIES, "assumptions") if word in title), series)
        elif current and series in SERIES:
            _require_keys(current, row, in_section=sections.get(series) is current)
            current.rows.append(row)
    return {name: section for name, section in sections.items() if name in SERIES}


def _require_keys(section: _Section, row: Row, in_section: bool) -> None:
    """A row that belongs to no target would be lost, and one under a stale header would be misread."""
    target, forecaster = (section.cell(row, key) for key in _KEYS)
    if not in_section:
        raise fault("this row follows a title with no header", "restore the header of its section", row.span)
    if not (target and forecaster) and len(row.filled) > 1:
        raise fault("this row lacks its target or its forecaster", "fill in TARGET_PERIOD and FCT_SOURCE", row.span)
    if not _TARGET.fullmatch(target):
        remedy = "targets look like `2025`, `2025Sep` or `2020Q3`; a spreadsheet may have made a date of it"
        raise fault(f"{quoted(target)} is not a target", remedy, row.span)


def _bins(header: Row) -> dict[int, Range]:
    """By column, from the lowest bin up. The lowest takes everything below the next one."""
    bins = {}
    for column, label in enumerate(header.cells):
        match = _BIN.fullmatch(label)
        if label and match:
            low, high = (text and read_decimal(text.replace("N", "-").replace("_", ".")) for text in match.groups())
            bins[column] = Range(low if isinstance(low, fmpq) else None, high if isinstance(high, fmpq) else None)
        elif label and label not in (*_KEYS, "POINT"):
            raise fault(f"{quoted(label)} is not a bin", "bins look like `F0_5T0_9`", header.span)
    order = sorted(bins, key=lambda column: (bins[column].low is not None, bins[column].low or 0))
    if len(order) < 2 or bins[order[0]].low is not None or bins[order[1]].low is None:
        raise fault("the bins need one lowest bin, such as `TN1_0`", "restore the header", header.span)
    lowest, following = bins[order[0]], bins[order[1]]
    assert lowest.high is not None and following.low is not None
    if not 0 <= following.low - lowest.high <= fmpq(1, 10):
        raise fault("a bin is missing above the lowest one", "restore the header", header.span)
    bins[order[0]] = Range(None, following.low, high_included=False)
    return {column: bins[column] for column in order}


def _reply(section: _Section, bins: dict[int, Range], row: Row) -> Reply | None:
    """None for a row with no probabilities. In any other, a blank cell is 0."""
    header = section.header
    require_headings(row, header)
    if not any(map(row.at, bins)):
        return None
    entries = []
    for column, values in bins.items():
        share = non_negative(row.at(column) or "0", header.at(column), row.span).value / 100
        entries.append(Entry(values, header.at(column), share, share, True, row.span, header.span))
    return Reply(section.cell(row, "FCT_SOURCE"), row.span, tuple(entries))
