"""Results as Markdown or LaTeX to paste into a paper: the tables of rules and axioms, then each statement."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.core.errors import Diagnostic, Fault
from verifier.core.results import Checked, Note, Result, Shown
from verifier.report.markup import Markup
from verifier.report.matrix import matrices
from verifier.report.text import basis_of, blocks_of, result_lines


def statement(markup: Markup, result: Checked | Shown) -> str:
    heading = result.heading
    if isinstance(result, Shown):
        outcome = f"{result.text} ({basis_of(result)})"
    else:
        excused = "; where defined" * heading.where_defined
        missed = f", but expected {heading.expected.value}" if heading.expected and not result.ok else ""
        outcome = f"{result.verdict.value} ({result.scope}{excused}; {basis_of(result)}){missed}"
    title = f"{markup.strong(heading.name)}: " if heading.name.strip() else ""
    parts = [markup.opening + title + markup.escape(outcome), markup.blocks(blocks_of(result))]
    if isinstance(result, Checked) and result.proof:
        parts.append(markup.blocks([f"Proof {result.proof.heading}."]))
        parts += [markup.numbered(result.proof.steps)] if result.proof.steps else []
    return "\n\n".join(filter(None, parts))


def render(markup: Markup, results: Sequence[Result]) -> str:
    """A check in a table is repeated below it only if there is something to explain."""
    tables = matrices(results).values()
    told = {
        id(check) for table in tables for check in table.checks if check.ok and not (blocks_of(check) or check.proof)
    }
    parts = [markup.blocks(table.blocks()) for table in tables]
    for result in (each for each in results if id(each) not in told):
        if isinstance(result, Note):
            parts.append(markup.blocks([f"note: {result.message}"]))
        elif isinstance(result, Diagnostic | Fault):
            parts.append(markup.blocks([next(result_lines(result))]))
        else:
            parts.append(statement(markup, result))
    return "\n\n".join(parts) + "\n"
