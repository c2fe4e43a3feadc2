"""Reading a user's file as text, within the size limit."""

import io
import re
from pathlib import Path

from verifier.core import limits
from verifier.core.errors import Code, InputError, Source, Span, suggest


def read_source(path: Path, named_at: Span | None = None) -> Source:
    """The file's text. Errors point at `named_at`, the place that asks for the file."""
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
    try:
        return Source(str(path), io.StringIO(content.decode("utf-8-sig"), newline=None).read())
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode()
        span = Span(Source(str(path), before + "\ufffd"), len(before), len(before) + 1)
        raise InputError(Code.FILE, "the file is not UTF-8 text", "save it with the encoding UTF-8", span) from None


def file_stem(file: str, name: str) -> str:
    """What to call a file about the statement with this name."""
    words = re.findall(r"[^\W_]+", f"{Path(file).stem} {name}".lower())
    return "_".join(words).encode()[:120].decode(errors="ignore") or "check"


def _remedy(path: Path, named_at: Span | None) -> str:
    general = "check the path" + (", which is relative to the file that names it" if named_at else "")
    try:
        return suggest(path.name, (entry.name for entry in path.parent.iterdir() if entry != path), general)
    except (OSError, ValueError):
        return general
