"""Text, tables and explanations in Markdown and in LaTeX. Whatever a user wrote stays text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from verifier.core.results import Block, Table
from verifier.report.text import safe

_CODE = re.compile(r"`([^`]+)`")
# Brackets and underscores are escaped only where they could be markup, which keeps intervals and names readable.
_MARKDOWN = re.compile(r"[\\`*<|~&$#]|\](?=[(\[:])|(?<![^\W_])_|_(?![^\W_])|^[->+=]|(?<=\d)[.)](?= )")
_MATH = {
    "<=": r"\le", ">=": r"\ge", "!=": r"\ne", "<": "<", ">": ">", "|": "|", "≈": r"\approx", "≤": r"\le", "≥": r"\ge",
    "≠": r"\ne", "∀": r"\forall", "∃": r"\exists", "∈": r"\in", "∉": r"\notin", "⊆": r"\subseteq", "∧": r"\wedge",
    "∨": r"\vee", "∩": r"\cap", "∪": r"\cup", "¬": r"\neg", "→": r"\to", "↔": r"\leftrightarrow", "∅": r"\emptyset",
    "Ω": r"\Omega", "ω": r"\omega", "×": r"\times", "·": r"\cdot", "−": "-", "{": r"\{", "}": r"\}",
}  # fmt: skip
_LATEX = {symbol: f"${command}$" for symbol, command in _MATH.items()} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "`": r"\`{}", '"': "''",
    "&": r"\&", "%": r"\%", "$": r"\$", "#": r"\#", "_": r"\_",
    "[": "{[}", "]": "{]}", "*": "{*}",  # bare, they would be read as options of the `\\` before them
}  # fmt: skip
_LATEX_SPECIAL = re.compile("|".join(map(re.escape, _LATEX)) + r"|(?<![\w])-|-(?![^\W\d])")


def spans(text: str) -> Iterator[tuple[str, bool]]:
    """The pieces of a message, each with whether it stood in backticks."""
    return ((piece, bool(k % 2)) for k, piece in enumerate(_CODE.split(safe(text))) if piece)


def paragraphs(blocks: Iterable[Block]) -> Iterator[list[str] | Table]:
    """Consecutive lines are put together."""
    for _, run in groupby(blocks, lambda block: isinstance(block, str)):
        group = list(run)
        lines = [block for block in group if isinstance(block, str)]
        yield from [lines] if lines else (block for block in group if isinstance(block, Table))


@dataclass(frozen=True)
class Markup:
    """`code` and `strong` take text as it is; `grid` takes rows that are already escaped."""

    escape: Callable[[str], str]
    code: Callable[[str], str]
    strong: Callable[[str], str]
    grid: Callable[[list[list[str]]], str]
    line_break: str
    opening: str = ""  # of a paragraph

    def prose(self, text: str) -> str:
        return "".join(self.code(piece) if is_code else self.escape(piece) for piece, is_code in spans(text.strip()))

    def table(self, table: Table) -> str:
        return self.opening + self.grid([list(map(self.escape, row)) for row in (table.header, *table.rows)])

    def blocks(self, blocks: Iterable[Block]) -> str:
        return "\n\n".join(
            self.table(part) if isinstance(part, Table) else self.opening + self.line_break.join(map(self.prose, part))
            for part in paragraphs(blocks)
        )


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", safe(text))


def _markdown_grid(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]))


def _latex(text: str) -> str:
    return _LATEX_SPECIAL.sub(lambda found: _LATEX.get(found[0], "$-$"), safe(text))


def _latex_grid(rows: list[list[str]]) -> str:
    header, *body = (" & ".join(row) + r" \\" for row in rows)
    columns = "l" * len(rows[0])
    return "\n".join(
        [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}"]
    )


MARKDOWN = Markup(
    _markdown, lambda text: f"`{text}`", lambda text: f"**{_markdown(text.strip())}**", _markdown_grid, "  \n"
)
LATEX = Markup(
    _latex,
    lambda text: rf"\texttt{{{_latex(text)}}}",
    lambda text: rf"\textbf{{{_latex(text)}}}",
    _latex_grid,
    " \\\\\n",
    "\\smallskip\\noindent\n",
)
