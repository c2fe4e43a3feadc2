"""Writing saved counterexamples into a folder."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable
from pathlib import Path

from verifier.cli.output import write_whole
from verifier.core.errors import Code, InputError
from verifier.core.files import file_stem
from verifier.core.results import Checked, Result


def require_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(Code.FILE, f"cannot make the folder `{folder}`: {error.strerror}", "name another") from None


def save(folder: Path, results: Iterable[Result]) -> None:
    """No file is ever changed: an equal one stands, and any other makes the name take a number."""
    for result in results:
        if isinstance(result, Checked) and (text := result.explanation.scenario):
            stem = file_stem(result.heading.file, result.heading.name)
            for path in (folder / f"{stem}{f'_{k}' * (k > 1)}.prop" for k in itertools.count(1)):
                if not os.path.lexists(path):
                    write_whole(path, text)
                if path.is_file() and path.read_bytes() == text.encode("utf-8", "backslashreplace"):
                    break
