"""Collects `.prop` files for pytest, with a test for each check.

pytest loads this in every run, so the checker is imported only once a property file turns up.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from verifier.protocol.messages import Outline
    from verifier.protocol.options import Options
    from verifier.run.workers import Pool

_POOL: pytest.StashKey[Pool] = pytest.StashKey()
# Other programs keep `key=value` settings in `.prop` files.
_CHECK = re.compile(rb'^[^#"\n]*\bcheck\s*"|^\s*check\s+[^=:\s]', re.MULTILINE)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("cocredo_timeout", "seconds for each check in a .prop file", default="60")
    parser.addini("cocredo_memory", "as --memory: MB for the worker that runs the checks", default="")
    parser.addini("cocredo_tolerance", "as --tolerance, for the tables of a .prop file", default="1%")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> PropertyFile | None:
    if file_path.suffix.lower() == ".prop" and (parent.session.isinitpath(file_path) or _holds_a_check(file_path)):
        return PropertyFile.from_parent(parent, path=file_path)
    return None


def _holds_a_check(path: Path) -> bool:
    try:
        # Without its NUL bytes UTF-16 matches too, so such a file is refused aloud rather than passed over.
        return bool(_CHECK.search(path.read_bytes().replace(b"\0", b"")))
    except OSError:
        return True  # it may hold one, so reading it must fail aloud


def _pool(config: pytest.Config) -> Pool:
    from verifier.run.workers import Pool

    if _POOL not in config.stash:
        config.stash[_POOL] = Pool()
        config.add_cleanup(config.stash[_POOL].close)
    return config.stash[_POOL]


def _options(config: pytest.Config) -> Options:
    from verifier.api import InputError, workers
    from verifier.protocol.options import Options

    try:
        timeout, memory = (
            float(config.getini("cocredo_timeout")),
            int(config.getini("cocredo_memory") or Options.memory),
        )
        checked = workers.options(timeout, 1, config.getini("cocredo_tolerance"), memory)
    except ValueError as error:
        cause = error.message if isinstance(error, InputError) else "the timeout or the memory is no number"
        remedy = "correct `cocredo_timeout`, `cocredo_memory` or `cocredo_tolerance`"
        raise pytest.Collector.CollectError(f"{cause}; {remedy}") from None
    return Options(checked.timeout, checked.tolerance, memory=checked.memory)


class PropertyFile(pytest.File):
    def collect(self) -> Iterator[CheckItem]:
        from verifier.protocol.messages import Load, Outline
        from verifier.report.lines import safe
        from verifier.report.text import result_lines
        from verifier.run.suite import load_file

        options, seen = _options(self.config), Counter[str]()
        outline = load_file(_pool(self.config), Load(str(self.path), options))
        if not isinstance(outline, Outline):
            raise self.CollectError("\n".join(result_lines(outline)))
        for index, heading in enumerate(outline.headings):
            if heading.expected is not None:
                name = safe(heading.name).replace("::", ": :") or f"line {heading.line}"  # `::` separates in an id
                seen[name] += 1
                name += f" [{seen[name]}]" * (seen[name] > 1)
                yield CheckItem.from_parent(self, name=name, outline=outline, index=index, options=options)


class CheckItem(pytest.Item):
    """It passes only if the verdict is the expected one, so `unknown` fails."""

    def __init__(self, *, outline: Outline, index: int, options: Options, **others: Any) -> None:
        super().__init__(**others)
        self.outline, self.index, self.options = outline, index, options

    def runtest(self) -> None:
        from verifier.core.results import Checked
        from verifier.report.text import result_lines
        from verifier.run.suite import run_statement

        result = run_statement(_pool(self.config), self.outline, self.index, self.options)
        if not (isinstance(result, Checked) and result.ok):
            lines = [line for each in (result, *self.outline.notes) for line in result_lines(each)]
            pytest.fail("\n".join([*lines, f"at {self.path}:{self.outline.headings[self.index].line}"]), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.outline.headings[self.index].line - 1, self.name
