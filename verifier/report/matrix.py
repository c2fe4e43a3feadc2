"""Checks named "rule: axiom", as a table. Axioms run down the side, since their names are the longer."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from verifier.core.results import Block, Checked, Evidence, Result, Table, Verdict
from verifier.core.scope import CLOSED, Scope
from verifier.report.lines import safe
from verifier.report.markup import LATEX, MARKDOWN
from verifier.report.text import table_lines

_AXIOM = re.compile(r"[\w '’()-]+")  # words, so that "yes" is never read as an answer to a formula
_WORDS = {Verdict.CERTIFIED: "yes", Verdict.REFUTED: "no"}
_MARKS = {
    "^": "proved for any number of worlds",
    "#": "proved for any number of agents",
    "~": "proved for any number of vertices",
    "+": "holds where the terms have values",
    "*": "not checked by the kernel",
    "?": "smaller sizes were left open",
    "!": "not the expected verdict",
}


@dataclass(frozen=True)
class Matrix:
    """A cell holds every check of its name. Unless `expectations`, no verdict is marked as unexpected."""

    cells: dict[tuple[str, str], list[Checked]]  # by rule and axiom
    expectations: bool = False
    remarks: tuple[str, ...] = ()  # further lines for the legend

    @property
    def rules(self) -> list[str]:
        return list(dict.fromkeys(rule for rule, _ in self.cells))

    @property
    def axioms(self) -> list[str]:
        return list(dict.fromkeys(axiom for _, axiom in self.cells))

    @property
    def checks(self) -> list[Checked]:
        return [check for checks in self.cells.values() for check in checks]

    @property
    def usual_scope(self) -> Scope | None:
        """The commonest scope of the certified checks. A cell that has another one states its own."""
        scopes = Counter(_asked(check) for check in self.checks if check.verdict is Verdict.CERTIFIED)
        return scopes.most_common(1)[0][0] if scopes else None

    def marks(self, check: Checked) -> str:
        applies = (
            *map(bool, check.onward),
            check.verdict is Verdict.CERTIFIED and check.heading.where_defined,
            check.evidence is Evidence.SOLVER,
            bool(check.undecided),
            self.expectations and not check.ok,
        )
        return "".join(mark for mark, present in zip(_MARKS, applies, strict=True) if present)

    def size(self, check: Checked) -> str:
        """For a failure, the smallest size at which it was found."""
        scope = self.usual_scope or Scope()
        usual = check.verdict is Verdict.CERTIFIED and _asked(check) in (scope, replace(scope, vertices=None))
        if usual or check.verdict in (Verdict.UNKNOWN, Verdict.VACUOUS):
            return ""
        asked = check.heading.scope.onward if any(check.onward) else CLOSED
        return " ".join(
            f"{low}{'..' if getattr(asked, name) else f'..{high}' * (low < high)}{name[0]}"
            for name, (low, high) in check.scope.ranges().items()
        )

    def label(self, check: Checked) -> str:
        word = _WORDS.get(check.verdict, check.verdict.value)
        return f"{word}{self.marks(check)} {self.size(check)}".strip()

    def table(self) -> Table:
        rules = self.rules

        def row(axiom: str) -> tuple[str, ...]:
            return axiom, *(" / ".join(map(self.label, self.cells.get((rule, axiom), []))) for rule in rules)

        return Table(("", *rules), tuple(map(row, self.axioms)))

    def legend(self) -> Iterator[str]:
        checks = self.checks
        if self.usual_scope:
            yield f"yes: certified for {self.usual_scope}, unless the cell gives another scope"
        if any(check.verdict is Verdict.REFUTED for check in checks):
            yield "no: refuted, with the size of the smallest counterexample"
        if any(map(self.size, checks)):
            names = dict.fromkeys(name for check in checks for name in check.scope.ranges())
            yield ", ".join(f"{name[0]}: {name}" for name in names)
        used = "".join(map(self.marks, checks))
        yield from (f"{mark} {meaning}" for mark, meaning in _MARKS.items() if mark in used)
        yield from self.remarks

    def blocks(self) -> list[Block]:
        return [self.table(), *self.legend()]


def _asked(check: Checked) -> Scope:
    return replace(check.scope, onward=check.heading.scope.onward)


def matrix_of(results: Iterable[Result], expectations: bool = False) -> Matrix:
    """Of all the checks whose name has the form "rule: axiom"."""
    cells: dict[tuple[str, str], list[Checked]] = {}
    for check in (each for each in results if isinstance(each, Checked)):
        rule, _, axiom = (part.strip() for part in check.heading.name.rpartition(": "))
        if rule and axiom:
            cells.setdefault((rule, axiom), []).append(check)
    return Matrix(cells, expectations)


def matrices(results: Iterable[Result]) -> dict[str, Matrix]:
    """By file, where the names do make a table: a colon in a name such as "Lemma 1: the easy half" is not enough."""
    files: dict[str, list[Result]] = {}
    for check in (each for each in results if isinstance(each, Checked)):
        files.setdefault(check.heading.file, []).append(check)
    found = {}
    for file, checks in files.items():
        cells = {key: cell for key, cell in matrix_of(checks).cells.items() if _AXIOM.fullmatch(key[1])}
        rules, axioms = Counter(rule for rule, _ in cells), Counter(axiom for _, axiom in cells)
        matrix = Matrix({key: cell for key, cell in cells.items() if rules[key[0]] + axioms[key[1]] > 2}, True)
        if 2 * len(matrix.cells) > len(matrix.rules) * len(matrix.axioms):
            found[file] = matrix
    return found


def text(matrix: Matrix) -> str:
    return "\n".join([*table_lines(matrix.table()), "", *map(safe, matrix.legend()), ""])


def markdown(matrix: Matrix) -> str:
    return MARKDOWN.blocks(matrix.blocks()) + "\n"


def latex(matrix: Matrix) -> str:
    return LATEX.blocks(matrix.blocks()) + "\n"
