"""A sheet of an xlsx workbook, as rows of text."""

from __future__ import annotations

import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate
from pathlib import Path
from typing import Any

import openpyxl

from verifier.core import limits
from verifier.core.errors import Code, InputError, Source, Span
from verifier.tables.cells import is_number
from verifier.tables.panel import fault, listed, quoted
from verifier.tables.rows import Sheet, make_row, require_few_cells, tidy

_LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # the parts of a number format that do not scale the number


def read_workbook(path: Path, wanted: str | None, asked_at: Span | None) -> Sheet:
    """The sheet named, or else the only visible one that holds numbers."""
    try:
        _require_modest(path, asked_at)
        with warnings.catch_warnings(action="ignore"):  # they are about styles and extensions, never about values
            sheets = list(_sheets(path, wanted, asked_at))
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
        message = f"cannot read `{path}` as an xlsx workbook: {getattr(error, 'strerror', None) or error}"
        remedy = "check the path; if the file is damaged, renamed or protected by a password, save it again as xlsx"
        raise InputError(Code.FILE, message, remedy, asked_at) from None
    tables = [x for x in sheets if any(is_number(cell) for row in x.rows for cell in row.cells[1:])] or sheets[:1]
    if len(tables) > 1:
        message = f"`{path}` has several sheets with numbers: {listed([quoted(x.name or '') for x in tables])}"
        raise fault(message, 'choose one with `--sheet NAME`, or with `table("file.xlsx", "NAME")`', asked_at)
    others = any(sheet.rows and sheet is not tables[0] for sheet in sheets)
    return replace(tables[0], notes=(f"read only the sheet {quoted(tables[0].name or '')}",) if others else ())


def _require_modest(path: Path, asked_at: Span | None) -> None:
    """`zipfile` never unpacks more than the sizes that an archive declares."""
    size = path.stat().st_size
    if size <= limits.FILE_BYTES:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    if size > limits.FILE_BYTES:
        message = f"`{path}`, unpacked, is larger than the limit of {limits.FILE_BYTES // 10**6} MB"
        raise InputError(Code.LIMIT, message, "copy the table into a workbook of its own", asked_at)


def _sheets(path: Path, wanted: str | None, asked_at: Span | None) -> Iterator[Sheet]:
    with (
        closing(openpyxl.load_workbook(path, read_only=True, data_only=True, keep_links=False)) as values,
        closing(openpyxl.load_workbook(path, read_only=True, keep_links=False)) as formulas,
    ):
        names = [sheet.title for sheet in values.worksheets]
        if wanted is None:
            chosen = [sheet.title for sheet in values.worksheets if sheet.sheet_state == "visible"]
        else:
            chosen = [name for name in names if tidy(name).casefold() == tidy(wanted).casefold()]
        if not chosen:
            message = f"`{path}` has no " + ("visible sheet" if wanted is None else f"sheet {quoted(wanted)}")
            raise fault(message, f"its sheets are {listed([quoted(name) for name in names])}", asked_at)
        seen = Counter[str]()
        for name in chosen:
            yield _sheet(path, name, _grid(path, values[name], formulas[name], seen))


def _grid(path: Path, values: Any, formulas: Any, seen: Counter[str]) -> list[list[str]]:
    """`seen` counts the cells and characters of all the sheets read so far."""
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # some programs declare too few rows
    grid = []
    for cells, sources in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
        seen["cells"] += len(cells) + 1
        require_few_cells(seen["cells"], str(path))
        for cell, source in zip(cells, sources, strict=True):
            if source.data_type == "f" and cell.value is None and cell.data_type != "str":
                message = f"the formula in cell {source.coordinate} of {quoted(values.title)} in `{path}` has no value"
                raise fault(message, "open the workbook in a spreadsheet program and save it again", None)
            seen["characters"] += len(cell.value) if isinstance(cell.value, str) else 0
        if seen["characters"] > limits.FILE_BYTES:  # many cells can share one long text
            message = f"the text in `{path}` is larger than the limit of {limits.FILE_BYTES // 10**6} MB"
            raise InputError(Code.LIMIT, message, "delete the columns of long text")
        grid.append([_text(cell) for cell in cells])
    return grid


def _text(cell: Any) -> str:
    """A number is the decimal of 15 digits that a spreadsheet shows for it, so that 0.1 + 0.2 is 3/10."""
    value = cell.value
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else tidy(str(value))
    text = str(value) if isinstance(value, int) else f"{value:.15g}"
    return f"{Decimal(text).scaleb(2):f}%" if "%" in _LITERAL.sub("", cell.number_format) else text


def _sheet(path: Path, name: str, grid: list[list[str]]) -> Sheet:
    """Messages quote a text with one line for each row, so that line numbers are row numbers."""
    lines = [" | ".join(cells).rstrip(" |") for cells in grid]
    source = Source(str(path), "\n".join(lines))
    starts = accumulate((len(line) + 1 for line in lines), initial=0)
    spans = (Span(source, start, start + len(line)) for start, line in zip(starts, lines, strict=False))
    return Sheet(source, list(filter(None, map(make_row, grid, spans))), name=name)
