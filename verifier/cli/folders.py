"""Writing certificates and counterexamples into folders, a file for each check."""

from __future__ import annotations

import itertools
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from verifier.certificates import document
from verifier.core import limits
from verifier.core.errors import InputError
from verifier.core.files import path_from, read_source
from verifier.core.outputs import Outputs, file_stem
from verifier.core.results import Checked, Note, Result, Verdict


class _Numbered:
    """The files `stem`, `stem_2`, ... of a folder. `key_of` says what a file is for, and sees each at most once."""

    def __init__(self, outputs: Outputs, folder: Path, suffix: str, key_of: Callable[[Path], Hashable]) -> None:
        outputs.reserve_folder(folder)
        self.outputs, self.folder, self.suffix, self.key_of = outputs, folder, suffix, key_of
        self._numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: itertools.count(1))
        self._known: dict[tuple[str, Hashable], Path] = {}

    def add(self, stem: str, key: Hashable, text: str) -> Path | None:
        """Writes a new file, unless there is one with this key, which is then returned."""
        while (stem, key) not in self._known:
            number = next(self._numbers[stem])
            path = self.folder / f"{stem}{f'_{number}' * (number > 1)}{self.suffix}"
            if self.outputs.create(path, text):
                self._known[stem, key] = path
                return None
            if os.path.isfile(path) and not path.is_symlink():
                with suppress(InputError):
                    self._known.setdefault((stem, self.key_of(path)), path)
        return self._known[stem, key]


class Certificates:
    """Only an earlier certificate of the same check is replaced. Any other file makes the name take a number."""

    def __init__(self, outputs: Outputs, folder: Path) -> None:
        self._files = _Numbered(outputs, folder, ".json", lambda path: document.read_file(path).subject)

    def saved(self, result: Checked) -> list[Result]:
        """Gives the result without its certificate, and a note if a verdict has none."""
        heading, text, rest = result.heading, None, replace(result, certificate=None)
        if result.verdict is Verdict.UNKNOWN:
            return [rest]
        if result.certificate:
            source = Path(heading.file)
            file = path_from(self._files.folder.resolve(), source.parent.resolve() / source.name)
            certificate = result.certificate | {"file": file}
            text = document.write(certificate)
            if len(text) <= limits.CERTIFICATE_BYTES:
                subject = document.Subject(file, heading.name, result.certificate["occurrence"])
                try:
                    if earlier := self._files.add(file_stem(heading.file, heading.name), subject, text):
                        self._files.outputs.write(earlier, text)
                except InputError as error:
                    return [rest, error.diagnostic(heading.file)]
                return [rest]
        why = "it would be past the size limit" if text else "; ".join(result.holes) or "time ran out"
        return [rest, Note(heading.file, f'no certificate for "{heading.name}": {why}')]


class Counterexamples:
    """No file is ever changed: an equal one stands, and any other makes the name take a number."""

    def __init__(self, outputs: Outputs, folder: Path) -> None:
        self._files = _Numbered(outputs, folder, ".prop", lambda path: read_source(path).text)

    def save(self, result: Checked) -> list[Result]:
        """Gives the error, if there is one."""
        if text := result.explanation.scenario:
            written = text.encode("utf-8", "backslashreplace").decode()
            try:
                self._files.add(file_stem(result.heading.file, result.heading.name), written, written)
            except InputError as error:
                return [error.diagnostic(result.heading.file)]
        return []
