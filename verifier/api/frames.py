"""A pandas data frame, long or wide, as beliefs. pandas itself is never imported."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from flint import fmpq

from verifier.api.beliefs import Belief, Beliefs, belief, declared, event_of, scenario_text, total, worlds_of
from verifier.api.errors import InputError, bad_input
from verifier.api.writing import label
from verifier.core.decimals import write_decimal
from verifier.core.errors import Code

_RANGE = re.compile(
    r"[<>≤≥]|\d\s*(?:to|-|–|\.\.|,|;)\s*[-+.]?\d|\d\s*[%+]$|^(?:more|less)$|^(?:over|under|above|below) \d"
)


class _Row(NamedTuple):
    place: str
    label: object  # in the index
    cells: dict[str, Any]  # by column; a missing value is left out


def from_frame(frame: Any, worlds: Iterable[object] | None, tolerance: fmpq) -> tuple[str, list[str]]:
    """The text of the scenario, and notes on what was rescaled."""
    known, (columns, rows) = declared(worlds), _read(frame)
    roles = {column.casefold(): column for column in columns}
    if "event" in roles:
        beliefs = _long(rows, roles, known)
        space = _categories(worlds_of(beliefs)) if known is None else known
    else:
        labels = _labels(frame, columns)
        events = {column: event_of(column, known, "data frame: the header") for column in columns if column != labels}
        space = _categories([world for event in events.values() for world in event]) if known is None else known
        beliefs = _wide(rows, events, labels)
    rescaled = [agent for agent, own in beliefs.items() if _rescale(agent, own, space, tolerance)]
    note = f"rescaled {len(rescaled)} of {len(beliefs)} agents whose totals missed 1 by rounding"
    return scenario_text(beliefs, space, known is None), [note] * bool(rescaled)


def _fault(message: str, remedy: str) -> InputError:
    return bad_input(f"data frame: {message}", remedy, Code.TABLE)


def _categories(names: Sequence[str]) -> list[str]:
    """Ranges may overlap, so taking them for worlds would give wrong answers."""
    if ranged := next(filter(_RANGE.search, names), None):
        remedy = "read ranges and quantiles from a file, with `table(...)`; for exclusive cases, pass `worlds=`"
        raise _fault(f"`{ranged}` looks like a range or a quantile, not the name of a world", remedy)
    return list(dict.fromkeys(names))


def _read(frame: Any) -> tuple[list[str], list[_Row]]:
    if not all(hasattr(frame, each) for each in ("columns", "index", "iloc", "isna")):
        raise _fault("this is not a pandas DataFrame", "convert it, or use `Scenario.from_dict`")
    columns = [label(each, "data frame: a column") for each in frame.columns]
    if twice := [each for position, each in enumerate(columns) if each in columns[:position]]:
        raise _fault(f"there are two columns `{twice[0]}`", "drop or rename one")
    # Column by column and through `array`, a float32 stays one, and so prints as the decimal that was typed.
    arrays, missing = [frame.iloc[:, k].array for k in range(len(columns))], frame.isna().to_numpy()
    return columns, [
        _Row(f"row `{index}`", index, {column: arrays[k][n] for k, column in enumerate(columns) if not missing[n][k]})
        for n, index in enumerate(frame.index)
    ]


def _labels(frame: Any, columns: Sequence[str]) -> str | None:
    """The column that names the agents of a wide frame, or None if the index does."""
    named = next((column for column in columns if column.casefold() == "agent"), None)
    by_text = columns and frame.index.dtype.kind in "iu" and frame.iloc[:, 0].dtype.kind == "O"
    if named is None and by_text and any(isinstance(x, str) and re.match(r"\s*[^\W\d]", x) for x in frame.iloc[:, 0]):
        return columns[0]
    return named


def _cell(row: _Row, column: str) -> Any:
    if column not in row.cells:
        raise _fault(f"{row.place} has no `{column}`", "fill it in, or drop the row")
    return row.cells[column]


def _long(rows: Sequence[_Row], roles: dict[str, str], known: Sequence[str] | None) -> Beliefs:
    if "agent" not in roles or not ("probability" in roles or {"lower", "upper"} <= roles.keys()):
        remedy = "a long frame has the columns `agent`, `event`, and `probability` or `lower` and `upper`"
        raise _fault(f"there is a column `event`, but no `{'probability' if 'agent' in roles else 'agent'}`", remedy)
    beliefs, seen = Beliefs(), dict[tuple[str, frozenset[str]], str]()
    for row in rows:
        place = f"data frame: {row.place}"
        agent = label(_cell(row, roles["agent"]), f"{place}: the agent")
        event = event_of(_cell(row, roles["event"]), known, place)
        if (key := (agent, frozenset(event))) in seen:
            raise _fault(f"{row.place} repeats the agent and event of {seen[key]}", "keep one of the two")
        seen[key] = row.place
        beliefs.setdefault(agent, []).append(belief(event, *_ends(row, roles), place))
    return beliefs


def _ends(row: _Row, roles: dict[str, str]) -> tuple[object, object]:
    point, low, high = (row.cells.get(roles.get(role, "")) for role in ("probability", "lower", "upper"))
    if (point is None) == (low is None and high is None):
        raise _fault(f"{row.place} needs either a probability or bounds", "give one of the two, or drop the row")
    return (0 if low is None else low, 1 if high is None else high) if point is None else (point, point)


def _wide(rows: Sequence[_Row], events: dict[str, tuple[str, ...]], labels: str | None) -> Beliefs:
    beliefs = Beliefs()
    for row in rows:
        agent = label(row.label if labels is None else _cell(row, labels), f"data frame: {row.place}: the agent")
        if agent in beliefs:
            raise _fault(f"{row.place} is a second row for `{agent}`", "keep one of the two")
        beliefs[agent] = list(_wide_row(row, events))
    return beliefs


def _wide_row(row: _Row, events: dict[str, tuple[str, ...]]) -> Iterator[Belief]:
    for column, value in row.cells.items():
        if column in events:
            yield belief(events[column], value, value, f"data frame: {row.place}, column `{column}`")


def _rescale(agent: str, own: list[Belief], worlds: Sequence[str], tolerance: fmpq) -> bool:
    """The rounding rule of tables. Changes `own`, and says whether it did."""
    if (found := total(own, worlds)) is None or found == 1:
        return False
    if abs(found - 1) > tolerance:
        remedy = "correct them; or pass `worlds=` if there are further worlds, or a wider `tolerance=` for rounding"
        raise _fault(f"the probabilities of `{agent}` total {write_decimal(found)}, not 1", remedy)
    own[:] = [Belief(each.event, each.lower / found, each.upper / found) for each in own]
    return True
