"""From a path to a panel."""

from pathlib import Path

from verifier.core.errors import Code, InputError, Span
from verifier.core.files import read_source
from verifier.tables import ecb, layouts
from verifier.tables.panel import Panel, Request, fault
from verifier.tables.rows import Sheet, read_delimited


def read_sheet(path: Path, name: str | None = None, asked_at: Span | None = None) -> Sheet:
    """`name` picks a sheet of a workbook."""
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        from verifier.tables.workbook import read_workbook  # openpyxl is slow to import

        return read_workbook(path, name, asked_at)
    if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(Code.FILE, f"`{path}` is in a format that is not read", "save it as xlsx or CSV", asked_at)
    if name is not None:
        raise fault(f"`{path}` is not a workbook, so it has no sheets", "leave out the sheet's name", asked_at)
    return read_delimited(read_source(path, asked_at))


def read_panel(request: Request, asked_at: Span | None = None) -> Panel:
    sheet = read_sheet(Path(request.path), request.sheet, asked_at)
    if request.question:
        return ecb.read_round(sheet, *request.question, asked_at)
    if ecb.is_round(sheet):
        message = f"`{request.path}` is a round of the ECB's survey"
        raise fault(message, "read it with `ecb_spf(path, series, target)`", asked_at)
    return layouts.read_table(sheet, asked_at)
