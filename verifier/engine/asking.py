"""Asking about expressions in the scope of a file, whose own statements are not run."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from verifier.core.errors import Diagnostic, InputError
from verifier.core.files import read_source
from verifier.core.results import Block, Checked, Fault, Note, Shown
from verifier.engine.messages import EXPRESSION, Load, Outline, Run
from verifier.engine.pool import Pool
from verifier.engine.suite import load_file, run_statement

Answer = Checked | Shown | Diagnostic | Fault


def ask(pool: Pool, load: Load, request: type[Run] = Run) -> tuple[Answer, list[Note]]:
    """The result of the first appended statement, and the notes on the file."""
    try:
        text = read_source(Path(load.path)).text if load.text is None else load.text
    except InputError as error:
        return error.diagnostic(load.path), []
    load = replace(load, text=text)
    outline = load_file(pool, load)
    if isinstance(outline, Outline):
        index = len(outline.headings) - len(load.appended)
        answer, notes = run_statement(pool, outline, index, load.options, request), outline.notes
    else:
        answer, notes = outline, []
    if isinstance(answer, Checked | Shown):
        answer.explanation.blocks = [_renamed(block, load.path, text) for block in answer.explanation.blocks]
    return _relocated(answer, load, text) if isinstance(answer, Diagnostic) else answer, notes


def _renamed(block: Block, path: str, text: str) -> Block:
    """An explanation cites no line past the end of the file."""

    def renamed(words: str) -> str:
        place = re.escape(path) + r":(\d+)"
        return re.sub(place, lambda found: EXPRESSION if int(found[1]) > text.count("\n") + 1 else found[0], words)

    if isinstance(block, str):
        return renamed(block)
    return replace(block, rows=tuple(tuple(map(renamed, row)) for row in block.rows))


def _relocated(error: Diagnostic, load: Load, text: str) -> Diagnostic:
    """An error past the end of the file, placed in the expression that stands there."""
    line = (error.line or 0) - text.count("\n") - 1
    for each in load.appended if error.file == load.path and line > 0 else ():
        length = each.body.count("\n") + 2  # with the line of its head
        if line <= length:
            return replace(error, file=EXPRESSION, line=max(line - 1, 1))
        line -= length
    return error
