"""Keeping the parser's tables between runs. Working them out is a third of the time that a small file takes."""

from __future__ import annotations

import hashlib
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import lark


def cached(grammar: str, build: Callable[[str | bool], lark.Lark]) -> lark.Lark:
    """`build` is given lark's option `cache`. Where no cache can be kept, the tables are worked out each time."""
    folder = _private_folder()
    if folder is None:
        return build(False)
    file = folder / f"parser-{hashlib.sha256(f'{grammar}{lark.__version__}{sys.version}'.encode()).hexdigest()[:24]}"
    if os.path.exists(file):
        return build(str(file))
    # Lark writes in place, and several workers may start at once.
    draft = file.with_suffix(f".{os.getpid()}")
    parser = build(str(draft))
    with suppress(OSError):
        draft.replace(file)
    return parser


def _private_folder() -> Path | None:
    """The tables are a pickle, so they are only read from where no other user can write."""
    with suppress(OSError, RuntimeError):
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "cocredo"
        if folder.is_absolute() and hasattr(os, "getuid"):
            folder.mkdir(0o700, parents=True, exist_ok=True)
            status = folder.stat()
            if status.st_uid == os.getuid() and not status.st_mode & 0o022 and os.access(folder, os.W_OK):
                return folder
    return None
