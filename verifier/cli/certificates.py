"""Writing certificates into a folder, and reading them back."""

from __future__ import annotations

import itertools
import os
from dataclasses import replace
from pathlib import Path

from verifier.cli.output import write_whole
from verifier.core import limits
from verifier.core.errors import Code, InputError
from verifier.core.files import file_stem
from verifier.core.results import Checked, Note, Result, Verdict
from verifier.engine.certificates import document
from verifier.engine.certificates.document import Document


def read(path: Path) -> Document:
    try:
        if not path.is_file():
            raise InputError(Code.FILE, "this is not a file", "name a certificate, or a folder of them")
        with path.open("rb") as stream:
            return document.read(stream.read(limits.CERTIFICATE_BYTES + 1))
    except OSError as error:
        raise InputError(Code.FILE, f"cannot read the certificate: {error.strerror}", "check the path") from None


def saved(folder: Path, result: Result) -> list[Result]:
    """Writes the result's certificate. Gives the result without it, and a note if a verdict has none."""
    if not isinstance(result, Checked) or result.verdict is Verdict.UNKNOWN:
        return [result]
    heading, text = result.heading, None
    if result.certificate:
        file = Path(os.path.relpath(Path(heading.file).parent.resolve(), folder.resolve()), Path(heading.file).name)
        certificate = result.certificate | {"file": file.as_posix()}
        text = document.write(certificate)
        if len(text) <= limits.CERTIFICATE_BYTES:
            write_whole(_place(folder, file_stem(heading.file, heading.name), certificate), text)
            return [replace(result, certificate=None)]
    why = "it would be past the size limit" if text else result.uncertified or "time ran out"
    return [replace(result, certificate=None), Note(heading.file, f'no certificate for "{heading.name}": {why}')]


def _place(folder: Path, stem: str, certificate: Document) -> Path:
    """Only an earlier certificate of the same check is replaced. Any other file makes the name take a number."""

    def is_free(path: Path) -> bool:
        try:
            earlier = read(path)
        except InputError:
            return not os.path.lexists(path)
        return not path.is_symlink() and all(
            earlier[key] == certificate[key] for key in ("file", "check", "occurrence")
        )

    return next(filter(is_free, (folder / f"{stem}{f'_{k}' * (k > 1)}.json" for k in itertools.count(1))))
