"""Long and wide tables of probabilities, bounds or quantiles."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from flint import fmpq

from verifier.core.errors import Code, InputError, Span
from verifier.tables import headers
from verifier.tables.cells import NUMBER, is_number, non_negative, read_number, require_plain_marks, spaced
from verifier.tables.headers import PERCENT_UNIT, Body
from verifier.tables.panel import MOST_AGENTS, Entry, Layout, Panel, Reply, fault, listed, quoted
from verifier.tables.probabilities import Stated, probability_entries
from verifier.tables.quantiles import Quantile, quantile_entries
from verifier.tables.rows import Row, Sheet, likeness, require_headings

_NO_ONE = ""  # the label of the vacuous entries for blank columns
_SUMMARY = re.compile(r"(?:grand )?(?:totals?|sum|average|mean|median):?", re.IGNORECASE)
_COMMENTS = re.compile(r"(?:notes?|comments?|remarks?|date|affiliation)", re.IGNORECASE)
_BOUND = re.compile(r"(.+?)[ _:,(]+(lower|upper)(?: bound)?\)?", re.IGNORECASE)
_INTERVAL = re.compile(rf"({NUMBER}) ?(?:to|-) ?({NUMBER})|\[ ?({NUMBER}) ?(?:, |; ?)({NUMBER}) ?\]", re.IGNORECASE)


def read_table(sheet: Sheet, asked_at: Span | None = None) -> Panel:
    body = headers.split(sheet, asked_at)
    long = headers.is_long(body.header)
    labelled = _label_column(body, long)
    first_rows = _agents(body, labelled, long)
    stated, quantiles = _long(body, labelled) if long else _wide(body, labelled)
    _require_plain_marks(stated, quantiles, sheet.decimal_mark)
    entries: dict[str, list[Entry]] = {label: [] for label in (*first_rows, _NO_ONE)}
    found = quantile_entries(quantiles) if quantiles else probability_entries(stated, body, sheet.name is not None)
    for label, entry in found:
        entries[label].append(entry)
    replies = tuple(Reply(label, span, tuple(entries[label])) for label, span in first_rows.items())
    if quantiles:
        body.notes.append("read as quantiles")
    if silent := [quoted(reply.label) for reply in replies if not reply.entries]:
        body.notes.append(f"no numbers from {listed(silent)}, who therefore allow{'s' * (len(silent) == 1)} anything")
    path, layout = Path(sheet.source.path), Layout.QUANTILES if quantiles else Layout.EVENTS
    return Panel(path.stem, path.name, layout, body.header.span, replies, tuple(body.notes), tuple(entries[_NO_ONE]))


def _require_plain_marks(stated: list[Stated], quantiles: list[Quantile], expected: str) -> None:
    """A probability has no thousands, so it is never in doubt; most also show which decimal mark the table uses."""
    values = [(each.event, each.named_at) for each in stated] + [(each.value, each.span) for each in quantiles]
    shares = {text for each in stated for text in (each.lower, each.upper)}
    telling = [(text, None) for text in shares if not re.search(r"(?<![0-9])[1-9][0-9]*[.,][0-9]{3}(?![0-9])", text)]
    require_plain_marks([*dict.fromkeys(values), *telling], expected)


def _label_column(body: Body, long: bool) -> int:
    """In a wide table, the first column, unless only a later one is headed `agent` and holds text."""
    header = body.header
    if long:
        if "agent" not in (found := headers.columns(header)):
            raise fault(
                "this header has no column `agent`", "call the column that says who speaks `agent`", header.span
            )
        return found["agent"]
    first = min(next(k for k, cell in enumerate(row.cells) if cell) for row in (header, *body.rows))
    roles = [headers.role(heading) for heading in header.cells]
    worded = {
        role: k
        for k, role in reversed(list(enumerate(roles)))
        if role in ("agent", "event") and (k == first or any(row.at(k)[:1].isalpha() for row in body.rows))
    }
    if worded.get("event", first) != first:
        message = f"this header has the column {quoted(header.cells[worded['event']])}, but none for the numbers"
        raise fault(message, "call that column `probability`, or give `lower` and `upper`", header.span)
    if "agent" not in worded and "event" in worded:
        message = f"the first column is {quoted(header.cells[first])}, but each row of a wide table is an agent"
        raise fault(message, "swap rows and columns; if the rows are agents, head that column `agent`", header.span)
    if "agent" not in worded and any(is_number(x := row.at(first)) and not x.isdigit() for row in body.rows):
        message = "the first column holds numbers, not the labels of agents"
        raise fault(message, "add a column `agent` before it; if these are labels, head them `agent`", header.span)
    return worded.get("agent", first)


def _agents(body: Body, labelled: int, long: bool) -> dict[str, Span]:
    """Each label with its first row. Checks what concerns rows as a whole."""
    header = Row(
        [body.header.at(k) or "agent" * (k == labelled) for k in range(len(body.header.cells))], body.header.span
    )
    seen: dict[str, tuple[str, Span]] = {}
    for row in body.rows:
        require_headings(row, header)
        label = row.at(labelled)
        if not label:
            raise fault("this row names no agent", f"fill in column {labelled + 1} of every row", row.span)
        if _SUMMARY.fullmatch(label):
            message = f"the row {quoted(label)} looks like a summary of the others, not an agent"
            raise fault(message, "delete it, or give the agent another label", row.span)
        spelt, first = seen.setdefault(likeness(label), (label, row.span))
        if spelt != label:
            message = f"{quoted(label)} differs only in case or punctuation from {quoted(spelt)} at line {first.line}"
            raise fault(message, "spell one agent in one way, and give two agents different labels", row.span)
        if not long and first != row.span:
            raise fault(f"{quoted(label)} already has a row, at line {first.line}", "keep one of the two", row.span)
        if len(seen) > MOST_AGENTS:
            message = f"the table has more than the limit of {MOST_AGENTS:,} agents"
            raise InputError(Code.LIMIT, message, "split it into smaller tables", row.span)
    return dict(seen.values())


def _long(body: Body, labelled: int) -> tuple[list[Stated], list[Quantile]]:
    header, at = body.header, headers.columns(body.header)
    roles = ("event", "probability", "lower", "upper") if "event" in at else ("quantile", "value")
    used = {at[role] for role in roles if role in at} | {labelled}
    _note_unused(body, [k for k, heading in enumerate(header.cells) if heading and k not in used])
    if "event" not in at:
        return [], [_long_quantile(row, labelled, at, body) for row in body.rows]
    if ("lower" in at) != ("upper" in at):
        missing = "upper" if "lower" in at else "lower"
        raise fault(f"this header has no column `{missing}`", "add it; its cells may stay empty", header.span)
    return [_long_row(row, labelled, at, header) for row in body.rows], []


def _long_row(row: Row, labelled: int, at: dict[str, int], header: Row) -> Stated:
    event, probability, lower, upper = (
        row.at(at[role]) if role in at else "" for role in ("event", "probability", "lower", "upper")
    )
    if not event:
        raise fault("this row names no event", "fill in the event, or delete the row", row.span)
    if bool(probability) == bool(lower or upper):
        message = "this row has " + ("both a probability and bounds" if probability else "no number")
        raise fault(message, "give either a probability or bounds, or delete the row", row.span)
    if probability:
        return _single(row.at(labelled), event, probability, header.at(at["probability"]), row.span, row.span)
    columns = header.at(at["lower"]), header.at(at["upper"])
    return Stated(row.at(labelled), event, lower, upper, False, columns, row.span, row.span)


def _single(label: str, event: str, text: str, heading: str, span: Span, named_at: Span) -> Stated:
    """One cell, which holds a probability or an interval such as `10 to 40%`."""
    interval = None if is_number(text) else _INTERVAL.fullmatch(spaced(text))
    lower, upper = filter(None, interval.groups()) if interval else (text, text)
    return Stated(label, event, lower, upper, not interval, (heading, heading), span, named_at)


def _long_quantile(row: Row, labelled: int, at: dict[str, int], body: Body) -> Quantile:
    text, heading = row.at(at["quantile"]), body.header.at(at["quantile"])
    if named := headers.levels([text]):
        level = named[0]
    else:
        level = non_negative(text, heading, row.span).value
        in_percent = heading.casefold().startswith("percentile") or "%" in heading
        if level > 1 and not in_percent:
            raise fault(f"the quantile {quoted(text)} is above 1", f"write it as `{text}%`", row.span)
        level /= 100 if in_percent else 1
    return Quantile(row.at(labelled), level, text, row.at(at["value"]), row.span)


def _wide(body: Body, labelled: int) -> tuple[list[Stated], list[Quantile]]:
    header = body.header
    named = [k for k, heading in enumerate(header.cells) if heading and k != labelled]
    unused = {k for k in named if _is_aside(body, k)}
    _note_unused(body, sorted(unused))
    events = {k: header.cells[k] for k in named if k not in unused}
    levels = headers.levels(list(events.values()))
    _require_header(header, labelled, list(events.values()), levels)
    if levels is None:
        return list(_wide_cells(body, labelled, events)), []
    return [], [
        Quantile(row.at(labelled), level, heading, row.at(k), row.span)
        for row in body.rows
        for (k, heading), level in zip(events.items(), levels, strict=True)
        if row.at(k)
    ]


def _require_header(header: Row, labelled: int, headings: list[str], levels: list[fmpq] | None) -> None:
    """Headings can be numbers, but an agent's row must never be taken for them."""
    if not headings:
        raise fault("this header names no events", "add a column for each event", header.span)
    if not header.at(labelled) or headers.role(header.at(labelled)) == "agent" or not any(map(is_number, headings)):
        return
    if levels is None or abs(sum(levels, fmpq(0)) - 1) <= fmpq(1, 100) or levels != sorted(levels):
        message = "this row is taken for the header, but it holds numbers"
        remedy = "add a header above it; if this is the header, call its first column `agent`"
        raise fault(message, remedy, header.span)


def _is_aside(body: Body, column: int) -> bool:
    """Whether a column of a wide table holds weights, comments or row totals."""
    heading = body.header.cells[column]
    cells = (row.at(column) for row in body.rows if row.at(column))
    if PERCENT_UNIT.sub("", heading).casefold() in ("total", "sum"):
        return all(_is_total(row, column) for row in body.rows if row.at(column))
    return headers.role(heading) == "weight" or bool(_COMMENTS.fullmatch(heading) and not any(map(is_number, cells)))


def _is_total(row: Row, column: int) -> bool:
    """A world may be called `total`, so the numbers decide: about 1 or 100, and the sum of those before it."""
    numbers = [read_number(cell, row.span) for cell in row.cells[: column + 1]]
    parts = [number.value for number in numbers[1:-1] if number]
    if numbers[-1] is None:
        return False
    total = numbers[-1].value
    return abs(total - sum(parts, fmpq(0))) <= total / 50 and min(abs(total - 1), abs(total / 100 - 1)) <= fmpq(1, 10)


def _note_unused(body: Body, columns: list[int]) -> None:
    if columns:
        headings = listed([quoted(body.header.cells[column]) for column in columns])
        body.notes.append(f"took no opinions from the column{'s' * (len(columns) > 1)} {headings}")


def _wide_cells(body: Body, labelled: int, events: dict[int, str]) -> Iterator[Stated]:
    """An event has one column, or two such as `rain lower` and `rain upper`."""
    header = body.header
    names = {column: PERCENT_UNIT.sub("", heading) for column, heading in events.items()}
    ends: dict[str, dict[str, int]] = {}
    for column, name in names.items():
        if match := _BOUND.fullmatch(name):
            ends.setdefault(match[1], {}).setdefault(match[2].lower(), column)
    pairs = {event: (both["lower"], both["upper"]) for event, both in ends.items() if len(both) == 2}
    partner = {column: (event, *pair) for event, pair in pairs.items() for column in pair}
    for row in body.rows:
        for column, cell in enumerate(row.cells):
            if not cell or column not in names:
                continue
            if column not in partner:
                yield _single(row.at(labelled), names[column], cell, events[column], row.span, header.span)
                continue
            event, low, high = partner[column]
            if column == low or not row.at(low):
                columns = events[low], events[high]
                yield Stated(row.at(labelled), event, row.at(low), row.at(high), False, columns, row.span, header.span)
    filled = {column for row in body.rows for column, cell in enumerate(row.cells) if cell}
    for column in sorted(names.keys() - filled):
        event = partner[column][0] if column in partner else names[column]
        yield Stated(_NO_ONE, event, "", "", False, (events[column], events[column]), header.span, header.span)
