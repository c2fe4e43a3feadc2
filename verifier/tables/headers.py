"""Finding a table's header among title rows, and what its headings stand for."""

from __future__ import annotations

import re
from dataclasses import dataclass

from flint import fmpq

from verifier.core.errors import Span
from verifier.tables.cells import NUMBER, is_number, plain, read_number
from verifier.tables.panel import fault, listed, quoted
from verifier.tables.rows import Row, Sheet

_ROLES = {
    "agent": "agent|expert|forecaster|respondent|analyst|source|name|who",
    "event": "event|outcome|category|range|bin|world|scenario",
    "probability": "probability|probabilities|prob|p|chance",
    "lower": "lower|lower bound|lower probability|low|min|minimum",
    "upper": "upper|upper bound|upper probability|high|max|maximum",
    "quantile": "quantile|percentile",
    "value": "value",
    "weight": "weight",
}
_ROLE_OF = {word + plural: role for role, words in _ROLES.items() for word in words.split("|") for plural in ("", "s")}
PERCENT_UNIT = re.compile(r" ?[(\[](?:in )?(?:%|percent)[)\]]$|(?<=[^\W\d_]),? ?(?:in )?%$", re.IGNORECASE)
_LEVEL = re.compile(
    rf"(?:[pq] ?)?({NUMBER})(?<=%)(?: quantile| percentile)?|({NUMBER})(?:st|nd|rd|th)?[ -]percentile|median",
    re.IGNORECASE,
)
_SHORT_LEVEL = re.compile(r"[pq]([0-9]{1,2}(?:\.[0-9]+)?)", re.IGNORECASE)
_REMARK = re.compile(r"#(?![0-9]*$)|\*|[-=_`~]{3}|(?:sources?|notes?) ?:", re.IGNORECASE)


@dataclass(frozen=True)
class Body:
    header: Row
    rows: list[Row]
    notes: list[str]


def role(heading: str) -> str | None:
    return _ROLE_OF.get(PERCENT_UNIT.sub("", heading).casefold().replace("_", " ").rstrip(":. "))


def columns(header: Row) -> dict[str, int]:
    """The column of each role. A heading that is the role's own name goes before one that only means it."""
    found: dict[str, list[int]] = {}
    for column, heading in enumerate(header.cells):
        if name := role(heading):
            found.setdefault(name, []).append(column)
    chosen = {}
    for name, among in found.items():
        best = [column for column in among if header.cells[column].casefold().startswith(name)] or among
        if len(best) > 1:
            headings = " and ".join(quoted(header.cells[column]) for column in best[:2])
            raise fault(f"the columns {headings} both stand for the {name}", "keep one of them", header.span)
        chosen[name] = best[0]
    return chosen


def is_long(row: Row) -> bool:
    roles = set(map(role, row.cells))
    return bool("event" in roles and roles & {"probability", "lower", "upper"}) or {"quantile", "value"} <= roles


def levels(headings: list[str]) -> list[fmpq] | None:
    """The level of each heading, if all are quantiles. `p10` and `q1` could be names, so they count only by `p50`."""
    short = any(heading.casefold() in ("p50", "q50", "median") for heading in headings)
    found = []
    extremes = {"min": "0%", "minimum": "0%", "max": "100%", "maximum": "100%"}
    if all(heading.casefold() in extremes for heading in headings):
        return None
    for heading in (plain(extremes.get(heading.casefold(), heading)) for heading in headings):
        match = _LEVEL.fullmatch(heading) or (short and _SHORT_LEVEL.fullmatch(heading))
        number = read_number(next(filter(None, match.groups()), "50")) if match else None
        if number is None:
            return None
        found.append(number.value / 100)
    return found


def split(sheet: Sheet, asked_at: Span | None) -> Body:
    """The header and the rows below it. Titles and remarks are left out, and the notes say which."""
    position = _header_position(sheet.rows)
    if position is None:
        remedy = "give it a header and a row for each agent, with `,`, `;` or tabs between the cells"
        raise fault(f"`{sheet.source.path}` holds no table", remedy, sheet.rows[0].span if sheet.rows else asked_at)
    header, rows, skipped = sheet.rows[position], list[Row](), sheet.rows[:position]
    for row in sheet.rows[position + 1 :]:
        (skipped if _is_remark(row) else rows).append(row)
    if not rows:
        raise fault("there are no rows below this header", "add a row for each agent", header.span)
    lines = [str(row.span.line) if k < 12 else "" for k, row in enumerate(skipped)]
    notes = [f"skipped as a title or remark: line{'s' * (len(lines) > 1)} {listed(lines)}"] if lines else []
    return Body(header, rows, [*sheet.notes, *notes])


def _is_remark(row: Row) -> bool:
    return bool(_REMARK.match(row.filled[0])) and not _has_numbers(row)


def _has_numbers(row: Row) -> bool:
    return any(map(is_number, row.filled[1:]))


def _header_position(rows: list[Row]) -> int | None:
    """The first row of several cells, unless a later row is plainly the header: it names its columns, or is wider."""
    several = [k for k, row in enumerate(rows[:200]) if len(row.filled) > 1 and not _is_remark(row)]
    widest = 0
    best = several[0] if several else None
    for k in several:
        row = rows[k]
        if is_long(row) or (role(row.filled[0]) == "agent" and len(row.filled) > 2):
            return k
        headlike = not _has_numbers(row) or levels(row.filled[1:]) is not None
        if len(row.cells) > widest and headlike:
            best = k
        elif _has_numbers(row) and len(row.cells) > 2:
            break
        widest = max(widest, len(row.cells))
    return best
