"""Reading the files named on the command line, whichever layout each has."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from verifier.consensus.settings import Settings
from verifier.core import limits
from verifier.core.errors import Code, InputError
from verifier.tables import ecb, layouts
from verifier.tables.files import read_sheet
from verifier.tables.panel import Panel, Request, fault, listed
from verifier.tables.rows import Sheet


class Input(NamedTuple):
    request: Request  # what a property file would ask for to get the same panel
    panel: Panel


def read_inputs(settings: Settings) -> list[Input]:
    real = [os.path.realpath(path) for path in settings.paths]
    for position, path in enumerate(settings.paths):
        if real.index(real[position]) < position:
            raise InputError(Code.DUPLICATE, f"`{path}` is named twice", "name each table once")
    books = [path for path in settings.paths if Path(path).suffix.lower().startswith(".xls")] or settings.paths
    names = {path: settings.sheet if path in books else None for path in settings.paths}
    sheets = {path: read_sheet(Path(path), name) for path, name in names.items()}
    rounds = {path: sheet for path, sheet in sheets.items() if ecb.is_round(sheet)}
    question = _question(list(rounds.values()), settings)
    inputs = [
        Input(Request(path, names[path], question), ecb.read_round(sheet, *question))
        if question and path in rounds
        else Input(Request(path, names[path]), layouts.read_table(sheet))
        for path, sheet in sheets.items()
    ]
    if (count := sum(len(each.panel.replies) for each in inputs)) > limits.AGENTS:
        message = f"{count:,} experts are past the limit of {limits.AGENTS:,}"
        raise InputError(Code.LIMIT, message, "pool a part of the panel at a time")
    return inputs


def _question(rounds: list[Sheet], settings: Settings) -> tuple[str, str] | None:
    """The series and the target. Where one is missing, the error lists what the files hold."""
    if not rounds:
        if settings.series or settings.target:
            remedy = "leave them out; `--quantity` names a table's quantity"
            raise fault("`--series` and `--target` apply only to rounds of the ECB's survey", remedy, None)
        return None
    series = settings.series and settings.series.strip().lower()
    if series and settings.target:
        return series, settings.target.strip()
    holdings = []
    for sheet in rounds:
        held = ecb.questions(sheet)
        shown = {series: held[series]} if series in held else held
        parts = [f"{name} ({listed(targets) or 'no replies'})" for name, targets in shown.items()]
        holdings.append(f"`{Path(sheet.source.path).name}` holds {', '.join(parts) or 'no series'}")
    missing = [option for option, value in (("`--series`", series), ("`--target`", settings.target)) if not value]
    raise fault(f"choose what to pool with {' and '.join(missing)}", "; ".join(holdings), None)
