"""Results as one self-contained page, and as fragments for a notebook. The templates escape all that they are given."""

from __future__ import annotations

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import jinja2

from verifier.core.errors import Diagnostic, Fault
from verifier.core.figures import Chart, Figure, Plane, labels
from verifier.core.results import Checked, Note, Result, Shown, Table, Verdict
from verifier.report import markup, text
from verifier.report.changes import Change
from verifier.report.lines import safe
from verifier.report.matrix import Matrix, matrices

MOST_PICTURES = 120  # different ones on a page
_SIGNS = {"certified": "✓", "refuted": "✗", "undefined": "⊥", "vacuous": "∅", "unknown": "?", "value": "="}


@dataclass(frozen=True)
class _Card:
    """A statement as the templates see it."""

    result: Checked | Shown
    anchor: str
    change: Change | None = None

    @property
    def word(self) -> str:
        if isinstance(self.result, Checked):
            return self.result.verdict.value
        return "unknown" if self.result.reason else "value"

    @property
    def missed(self) -> bool:
        return not self.result.ok if isinstance(self.result, Checked) else bool(self.result.reason)

    @property
    def needs_attention(self) -> bool:
        return self.missed or self.change is not None


def page(results: Sequence[Result], changes: Sequence[Change] | None = None) -> str:
    failing = {(change.file, change.line, change.name): change for change in changes or () if change.fails}
    cards = _cards(results, failing)
    return _page(cards, _overview(results, cards) | {"tables": matrices(results), "changes": changes})


def matrix_page(matrix: Matrix) -> str:
    """One table, whatever its shape, with the check behind each cell. Its cells had no expectations to meet."""
    cards = _cards(matrix.checks, {})
    tally = ", ".join(f"{count} {word}" for word, count in Counter(card.word for card in cards).items())
    return _page(cards, _overview(matrix.checks, cards) | {"tables": {"": matrix}, "changes": None, "totals": [tally]})


def _page(cards: list[_Card], overview: dict[str, Any]) -> str:
    by_file: dict[str, list[_Card]] = {}
    for card in cards:
        by_file.setdefault(card.result.heading.file, []).append(card)
    script = _asset("page.js")
    return render(
        "page.html",
        **overview,
        files=by_file,
        by_result={id(card.result): card for card in cards},
        counts=Counter(card.word for card in cards),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def fragment(results: Sequence[Result]) -> str:
    """With no script, and with styles that reach nothing outside it."""
    cards = _cards(results, {})
    return render("fragment.html", **_overview(results, cards), tables=matrices(results))


def entry(result: Result) -> str:
    """One result, unfolded, for a page that has the styles of `parts.css` and gathers results as they come."""
    cards = _cards([result], {})
    return render("entry.html", **_overview([result], cards))


def tables(results: Sequence[Result]) -> str:
    """The tables of rules and axioms, for such a page. A cell links to `#line` and the line of its check."""
    cards = {id(each): _Card(each, f"line{each.heading.line}") for each in results if isinstance(each, Checked)}
    return render("tables.html", tables=matrices(results), by_result=cards).strip()


def _cards(results: Sequence[Result], failing: dict[tuple[str, int, str], Change]) -> list[_Card]:
    statements = (each for each in results if isinstance(each, Checked | Shown))
    return [
        _Card(each, f"s{number}", failing.get((each.heading.file, each.heading.line, each.heading.name)))
        for number, each in enumerate(statements, 1)
    ]


def _overview(results: Sequence[Result], cards: list[_Card]) -> dict[str, Any]:
    by_worth = sorted(cards, key=lambda card: (not card.needs_attention, card.word == Verdict.CERTIFIED.value))
    figures = list(dict.fromkeys(figure for card in by_worth for figure in card.result.explanation.figures))
    totals = list(text.summary_lines(results))
    return {
        "cards": cards,
        "totals": [totals[0], *(line for line in totals[1:2] if line.startswith("evidence: "))],
        "errors": ["\n".join(text.result_lines(each)) for each in results if isinstance(each, Diagnostic | Fault)],
        "notes": [each for each in results if isinstance(each, Note)],
        "drawn": set(figures[:MOST_PICTURES]),
    }


@lru_cache(MOST_PICTURES)
def picture_address(figure: Figure) -> str:
    """As an image, an SVG can run nothing and shares no names with the page."""
    from verifier.report import pictures

    return "data:image/svg+xml;base64," + base64.b64encode(pictures.render(figure, "svg")).decode()


def picture_text(figure: Figure) -> str:
    names = "; ".join(labels(figure)) or "nothing"
    if isinstance(figure, Chart):
        return f"A chart of the intervals of: {names}"
    what = "plane of gambles" if isinstance(figure, Plane) else "triangle of probabilities"
    return f"The {what} on {', '.join(figure.worlds)}, with: {names}"


def _asset(name: str) -> str:
    return files(__package__).joinpath("templates", name).read_text(encoding="utf-8")


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def _printable(value: Any) -> Any:
    if not isinstance(value, str) or hasattr(value, "__html__"):  # a number, or markup from a macro
        return value
    return "\n".join(map(safe, value.split("\n")))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        finalize=_printable,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = (text.basis_of, text.blocks_of, markup.paragraphs, markup.spans, picture_address, picture_text, id)
    environment.globals |= {helper.__name__: helper for helper in helpers} | {"signs": _SIGNS}
    environment.tests["table"] = lambda block: isinstance(block, Table)
    environment.tests["check"] = lambda result: isinstance(result, Checked)
    return environment
