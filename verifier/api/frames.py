"""Data frames and table files, through the reader that the command uses. pandas itself is never imported."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypedDict, Unpack

from verifier.api import workers
from verifier.api.beliefs import declared, listed_event, scenario_text
from verifier.api.errors import InputError, bad_input
from verifier.api.writing import label
from verifier.commands.pool.assembly import assemble
from verifier.commands.pool.settings import Settings
from verifier.commands.pool.sources import Study, study_of
from verifier.core import errors
from verifier.core.algebra import Event
from verifier.lang.trees import Part
from verifier.space.declarations import event_tree, names_of, space_tree
from verifier.space.scale import Scale
from verifier.tables.files import read_sheet
from verifier.tables.questions import only
from verifier.tables.rows import Sheet, require_few_cells, sheet_of

_FRAME = "<frame>"


class Reading(TypedDict, total=False):
    """How to read a table. Each is like the option of `cocredo pool` that has its name."""

    where: Mapping[str, object]
    by: str | Iterable[str]
    columns: Mapping[str, str | Iterable[str]]
    exclude: object
    read_as: str | Iterable[str]
    worlds: Iterable[object] | None
    quantity: str
    step: object
    sheet: str
    tolerance: str | float


def require_frame(frame: Any) -> Any:
    if not all(hasattr(frame, each) for each in ("columns", "index", "iloc", "isna")):
        raise bad_input("this is not a pandas DataFrame", "convert it, or use `Scenario.from_dict`", errors.Code.TABLE)
    return frame


def questions(table: Any, **options: Unpack[Reading]) -> list[dict[str, str]]:
    """The questions in a data frame or a file. Each can be passed as `where=`."""
    with _public_errors():
        return [topic.key for topic in _study(table, options).topics]


def scenario_of(table: Any, options: Reading) -> tuple[str, list[str]]:
    """The text of a scenario, and notes on how the table was read."""
    with _public_errors():
        study = _study(table, options)
        assembly = assemble(study, only(study.topics, None))
    worlds = assembly.worlds
    names = [label(name, "the quantity" if isinstance(worlds, Scale) else "a world") for name in names_of(worlds)]

    def written(event: Event) -> Part:
        if isinstance(worlds, Scale):
            return event_tree(worlds, names, event)
        return listed_event([names[k] for k in sorted(event)])

    agents = {
        label(expert.name, "an agent"): (
            [] if len(expert.algebra) == worlds.count and worlds.names else list(map(written, expert.algebra.cells)),
            [(written(each.event), each.lower, each.upper) for each in expert.statements],
        )
        for expert in assembly.experts
    }
    return scenario_text(space_tree(worlds, names), agents), [
        note.replace(f"{_FRAME}: ", "") for note in assembly.notes
    ]


@contextmanager
def _public_errors() -> Iterator[None]:
    try:
        yield
    except errors.InputError as error:
        raise InputError(error.diagnostic()) from None


def _texts(values: object) -> tuple[str, ...]:
    """Of one value, or of several."""
    return tuple(map(str, values)) if isinstance(values, Iterable) and not isinstance(values, str) else (str(values),)


def _study(table: Any, options: Reading) -> Study:
    if stray := options.keys() - Reading.__annotations__.keys():
        raise TypeError(f"there is no option `{min(stray)}`; there are {', '.join(Reading.__annotations__)}")
    is_path = isinstance(table, str | os.PathLike)
    sheet = read_sheet(Path(table), options.get("sheet")) if is_path else _sheet(require_frame(table))
    where, columns = (
        tuple(f"{key}={text}" for key, values in pairs.items() for text in _texts(values))
        for pairs in (options.get("where", {}), options.get("columns", {}))
    )
    worlds = declared(options.get("worlds"))
    settings = Settings(
        (sheet.source.path,),
        worlds=None if worlds is None else tuple(worlds),
        quantity=options.get("quantity"),
        step=str(options["step"]) if "step" in options else None,
        tolerance=workers.share(options.get("tolerance", "1%")),
        where=where,
        by=_texts(options.get("by", ())),
        column=columns,
        exclude=_texts(options.get("exclude", ())),
        read_as=_texts(options.get("read_as", ())),
    )
    return study_of([sheet], settings)


def _sheet(frame: Any) -> Sheet:
    """As `to_csv` would write it: the header, and then the rows with their index first."""
    require_few_cells(frame.size, _FRAME)
    if frame.columns.nlevels > 1:
        raise bad_input(
            "this frame has several levels of columns", "flatten them, or `stack` the outer ones", errors.Code.TABLE
        )
    index = frame.index.to_frame()
    headings = [*("" if each is None else _cell(each) for each in frame.index.names), *map(_cell, frame.columns)]
    # Column by column and through `array`, a float32 stays one, and so prints as the decimal that was typed.
    series = [part.iloc[:, k] for part in (index, frame) for k in range(part.shape[1])]
    columns = [["" if gap else _cell(x) for x, gap in zip(each.array, each.isna(), strict=True)] for each in series]
    return sheet_of(_FRAME, [headings, *map(list, zip(*columns, strict=True))])


def _cell(value: object) -> str:
    """A tuple of worlds is an event."""
    if isinstance(value, tuple | frozenset):
        return " or ".join(map(str, value) if isinstance(value, tuple) else sorted(map(str, value)))
    return str(value).removesuffix(" 00:00:00")
