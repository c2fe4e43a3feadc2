"""Reading a user's file as text, within the size limit."""

import io
import math
import os
from contextlib import suppress
from pathlib import Path

from verifier.core import limits
from verifier.core.errors import Code, InputError, Source, Span, suggest

_ENCODINGS = ["utf_16", "cp1252"]  # in order of preference, after UTF-8


def read_source(path: Path, named_at: Span | None = None) -> Source:
    """The file's text. Errors point at `named_at`, the place that asks for the file."""
    return decoded(read_bytes(path, named_at), path, named_at)


def read_bytes(path: Path, named_at: Span | None = None) -> bytes:
    try:
        with path.open("rb") as stream:
            content = stream.read(limits.FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or str(error)
        raise InputError(
            Code.FILE, f"cannot read `{path}`: {cause.lower()}", _remedy(path, named_at), named_at
        ) from None
    if len(content) > limits.FILE_BYTES:
        message = f"`{path}` is larger than the limit of {limits.FILE_BYTES // 10**6} MB"
        raise InputError(Code.LIMIT, message, "split it into smaller files", named_at)
    return content


def decoded(content: bytes, path: Path, named_at: Span | None = None) -> Source:
    return Source(str(path), io.StringIO(_text(content, path, named_at), newline=None).read())


def _text(content: bytes, path: Path, named_at: Span | None) -> str:
    with suppress(UnicodeDecodeError):
        return content.decode("utf-8-sig")
    from charset_normalizer import from_bytes

    # The library's own ranking goes by how much a text looks like prose.
    readings = from_bytes(content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    reading = min(readings, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if reading is None:
        message = f"`{path}` is not UTF-8, UTF-16 or Windows-1252 text"
        raise InputError(Code.FILE, message, "save it with the encoding UTF-8", named_at)
    return str(reading)


def _remedy(path: Path, named_at: Span | None) -> str:
    general = "check the path" + (", which is relative to the file that names it" if named_at else "")
    try:
        return suggest(path.name, (entry.name for entry in path.parent.iterdir() if entry != path), general)
    except (OSError, ValueError):
        return general


def path_from(folder: str | Path, path: str | Path) -> str:
    """The way from a folder to a file, with forward slashes. Between two drives of Windows it is absolute."""
    try:
        way = os.path.relpath(path, folder)
    except ValueError:
        way = os.path.abspath(path)
    return way.replace(os.sep, "/")
