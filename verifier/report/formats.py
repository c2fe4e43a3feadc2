"""The formats of a report. Each is imported only when it is asked for."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from verifier.core.errors import Code, InputError
from verifier.core.results import Result
from verifier.report.changes import Change

FORMATS = ("text", "json", "junit", "html", "markdown", "latex")


def render(form: str, results: Sequence[Result], changes: Sequence[Change] | None = None) -> str:
    from verifier.report import excerpts, json_report, junit, markup, text

    if form == "html":
        from verifier.report import html

        return html.page(results, changes)
    if form in ("markdown", "latex"):
        return excerpts.render(markup.LATEX if form == "latex" else markup.MARKDOWN, results)
    if form == "text":
        return text.render(results, changes=changes)
    return junit.render(results, changes) if form == "junit" else json_report.render(results, changes)


def picture_format(path: Path) -> str:
    if (form := path.suffix[1:].lower()) not in ("svg", "pdf", "png"):
        raise InputError(Code.FILE, f"`{path}` names no picture format", "end the name in .svg, .pdf or .png")
    return form
