"""Which table a call of `table` or `ecb_spf` asks for."""

from __future__ import annotations

from verifier.core.errors import Code, InputError
from verifier.space.scale import Scale
from verifier.space.worlds import Worlds
from verifier.tables.panel import Request
from verifier.tables.selection import Selection


def request_of(reader: str, worlds: Worlds | None, path: str, *rest: str) -> Request:
    """After the path, `ecb_spf` takes a series and a target, and `table` perhaps a sheet. Then come options."""
    if reader == "ecb_spf":
        series, target, *options = rest
        if not isinstance(worlds, Scale):
            message = "the survey's bins are ranges of a quantity, but this file declares none"
            raise InputError(Code.TABLE, message, f"begin the file with `quantity {series} step 0.1`")
        return Request(path, None, (series, target), Selection.of_options(options))
    sheet = rest[0] if rest and not rest[0].startswith("--") else None
    request = Request(path, sheet, None, Selection.of_options(rest[sheet is not None :]))
    if not (isinstance(worlds, Scale) or (worlds and worlds.names)):
        remedy = "begin the file with `worlds rain, snow, dry` for categories, or `quantity x` for ranges"
        raise InputError(Code.TABLE, "a table speaks of worlds, but this file declares none", remedy)
    return request
