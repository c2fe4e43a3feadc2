"""Text, tables and explanations in Markdown and in LaTeX. Whatever a user wrote stays text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from verifier.core.results import Block, Table
from verifier.report.lines import safe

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
_WORDS = {
    "omega": r"\Omega ", "forall ": r"\forall ", "exists ": r"\exists ", " and ": r"\wedge ", " or ": r"\vee ",
    " implies ": r"\Rightarrow ", " not in ": r"\notin ", " in ": r"\in ", "not ": r"\neg ",
    "Σ_": r"\sum_", "Π_": r"\prod_", "min_": r"\min_",
    "δ(": r"\delta(", "log(": r"\log(", "exp(": r"\exp(", "min(": r"\min(", "max(": r"\max(", "...": r"\ldots ",
    ". ": r".\;", "*": r"\cdot ", "if ": r"\mbox{ if }", " then ": r"\mbox{ then }", " else ": r"\mbox{ else }",
    ", ": r",\allowbreak ",
}  # fmt: skip
_TOKEN = re.compile(r"omega\w+|" + "|".join(map(re.escape, _WORDS)) + r"|\^\d+|\^\(\d+/\d+\)|\[\w+'*\]|[<>!]=|\w+|.")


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
    """`code` and `strong` take text as it is; `grid` takes rows that are already escaped.

    `numbered` takes steps of several lines, with formulas in backticks.
    """

    escape: Callable[[str], str]
    code: Callable[[str], str]
    strong: Callable[[str], str]
    grid: Callable[[list[list[str]]], str]
    numbered: Callable[[Sequence[Sequence[str]]], str]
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


def _markdown_steps(steps: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"{k}. " + "  \n    ".join(map(MARKDOWN.prose, step)) for k, step in enumerate(steps, 1))


def _math(found: re.Match[str]) -> str:
    """Whatever is not a known symbol, a numeral or one plain letter is set as text."""
    token = found[0]
    if token in _WORDS or token in _MATH:
        return _WORDS.get(token) or f"{_MATH[token]} "
    if token[0] in "^[" and len(token) > 1:
        return ("^{" if token[0] == "^" else "_{") + _TOKEN.sub(_math, token.strip("^[]()")) + "}"
    if re.fullmatch(r"[0-9]+|[A-Za-z()+\-/=.,:' \[\]]", token):
        return token
    return r"\mathbin{\uparrow}" if token == "^" else rf"{{\textit{{{_latex(token)}}}}}"


def _latex_steps(steps: Sequence[Sequence[str]]) -> str:
    def line(text: str) -> str:
        return "".join(f"${_TOKEN.sub(_math, piece)}$" if is_math else _latex(piece) for piece, is_math in spans(text))

    items = (r"\item " + " \\\\\n  ".join(map(line, step)) for step in steps)
    return "\n".join([r"\begin{enumerate}", *items, r"\end{enumerate}"])


MARKDOWN = Markup(
    _markdown,
    lambda text: f"`{text}`",
    lambda text: f"**{_markdown(text.strip())}**",
    _markdown_grid,
    _markdown_steps,
    "  \n",
)
LATEX = Markup(
    _latex,
    lambda text: rf"\texttt{{{_latex(text)}}}",
    lambda text: rf"\textbf{{{_latex(text)}}}",
    _latex_grid,
    _latex_steps,
    " \\\\\n",
    "\\smallskip\\noindent\n",
)
