"""Places in source text, and the three ways to stop short of a verdict."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from verifier.core.verdicts import Evidence as Evidence
from verifier.core.verdicts import Verdict as Verdict


@dataclass(frozen=True, eq=False)
class Source:
    path: str
    text: str
    library: bool = False
    about: str | None = None  # of an expression that stands in no file: the file in whose scope it is read


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def text(self) -> str:
        return " ".join(self.source.text[self.start : self.end].split())

    @property
    def place(self) -> str:
        return self.source.path if self.source.about else f"{self.source.path}:{self.line}"


class Code(Enum):
    """Error codes, by stage: 1xx reading, 2xx names, 3xx kinds, 4xx values, 5xx tables, 6xx limits."""

    FILE = "E101"
    SYNTAX = "E102"
    VERDICT = "E103"
    SCOPE = "E104"
    NOTHING = "E105"
    CLUSTER = "E110"
    CERTIFICATE = "E106"
    REJECTED = "E107"
    UNKNOWN_NAME = "E201"
    DUPLICATE = "E202"
    RECURSION = "E203"
    USE_CYCLE = "E204"
    KIND = "E301"
    ARGUMENTS = "E302"
    LENGTH = "E303"
    SPACE = "E304"
    OVERLAP = "E401"
    TOO_FINE = "E402"
    INDEX = "E403"
    WIDE = "E404"
    VALUE = "E405"
    TABLE = "E501"
    LIMIT = "E601"


@dataclass(frozen=True)
class Diagnostic:
    """An error as users see it, with no reference to the whole source."""

    code: str
    message: str
    remedy: str
    file: str | None = None
    line: int | None = None
    column: int | None = None
    excerpt: str = ""
    marked: tuple[int, int] = (0, 0)  # the part of the excerpt that is at fault
    others: tuple[Diagnostic, ...] = field(default=(), compare=False)  # in a file that this error stops


class InputError(Exception):
    """The user's input is wrong."""

    def __init__(self, code: Code, message: str, remedy: str, span: Span | None = None) -> None:
        super().__init__(message)
        self.code, self.message, self.remedy, self.span = code, message, remedy, span

    def diagnostic(self, file: str | None = None) -> Diagnostic:
        """The error as data. `file` names the culprit if there is no span."""
        if self.span is None:
            return Diagnostic(self.code.value, self.message, self.remedy, file)
        source, start, end = self.span
        first = start - min(self.span.column - 1, 80)
        excerpt = source.text[first : start + 120].partition("\n")[0]
        marked = (start - first, min(end - first, len(excerpt)))
        return Diagnostic(
            self.code.value, self.message, self.remedy, source.path, self.span.line, self.span.column, excerpt, marked
        )


class ValueFault(InputError):
    """An input error that depends on values, so a guard such as `len(xs) > 2 implies ...` can rule it out."""


class Undecided(Exception):
    """A limit was reached, or the question is outside what one stage can do. The message says which."""


class NotConstant(Undecided):
    """A step needs the value of something that still holds a variable."""


class OutOfTime(Exception):
    """The deadline of the statement has passed."""


class EvidenceError(Exception):
    """An exact check rejects what a prover claimed. It never becomes a verdict."""


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that a misspelt one most likely stands for."""
    folded = {candidate.casefold(): candidate for candidate in known}
    matches = difflib.get_close_matches(word.casefold(), folded, n=1)
    return folded[matches[0]] if matches else None


def suggest(word: str, known: Iterable[str], otherwise: str) -> str:
    match = nearest(word, known)
    return f"did you mean `{match}`?" if match else otherwise


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


@dataclass(frozen=True)
class Fault:
    """An internal error."""

    file: str
    line: int | None
    message: str
    trace: str = ""
