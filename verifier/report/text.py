"""Results as lines for a terminal, with their explanations and totals."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from verifier.core.errors import Diagnostic, Fault, counted
from verifier.core.results import Block, Checked, Evidence, Narration, Note, Result, Shown, Table, Verdict
from verifier.report.changes import Change
from verifier.report.lines import EVIDENCE, diagnostic_lines, fault_lines, note_line, safe, verdict_line, width

_INDENT = " " * 11


def table_lines(table: Table) -> Iterator[str]:
    rows = [[safe(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell + " " * (room - width(cell)) for cell, room in zip(row, widths, strict=True)).rstrip()


def block_lines(blocks: Iterable[Block]) -> Iterator[str]:
    for block in blocks:
        yield from [safe(block)] if isinstance(block, str) else (f"  {line}" for line in table_lines(block))


def basis_of(result: Checked | Shown) -> str:
    """The evidence in words, or else the limit that was reached."""
    return EVIDENCE[result.evidence] if result.evidence else result.reason or ""


def result_lines(result: Result, explain: bool = False) -> Iterator[str]:
    if isinstance(result, Diagnostic):
        yield from diagnostic_lines(result)
    elif isinstance(result, Fault):
        yield from fault_lines(result)
        yield from map(safe, result.trace.splitlines() if explain else ())
    elif isinstance(result, Note):
        yield note_line(result.message)
    elif isinstance(result, Shown):
        basis = result.reason or (EVIDENCE[Evidence.SOLVER] if result.evidence is Evidence.SOLVER else None)
        yield safe(f"{'show':<10} {result.heading.name}: {result.text}" + (f"  [{basis}]" if basis else ""))
        yield from (_INDENT + line for line in _details(result, explain))
    else:
        yield verdict_line(result.heading.name, result.verdict, result.scope, basis_of(result), result.heading.expected)
        yield from (_INDENT + line for line in _details(result, explain))


def blocks_of(result: Checked | Shown) -> list[Block]:
    """The explanation, with the sizes that were left open."""
    return [*result.explanation.blocks, *(_sizes(result) if isinstance(result, Checked) else ())]


def _sizes(result: Checked) -> Iterator[str]:
    for label, scopes in (("nothing was found at", result.decided), ("smaller sizes left open", result.undecided)):
        if scopes:
            yield f"{label}: " + "; ".join(map(str, scopes[:12])) + ("; ..." if len(scopes) > 12 else "")


def proof_lines(proof: Narration) -> Iterator[str]:
    yield safe(f"proof {proof.heading}")
    for number, step in enumerate(proof.steps, 1):
        yield from (safe(f"{'' if k else f'{number}.':>3} {line.replace('`', '')}") for k, line in enumerate(step))


def _details(result: Checked | Shown, explain: bool) -> Iterator[str]:
    yield from block_lines(blocks_of(result))
    if isinstance(result, Checked) and result.proof:
        yield from proof_lines(result.proof)
    if explain:
        yield from (f"how: {line}" for line in (result.provers if isinstance(result, Checked) else ()))
        yield from (safe(f"hole: {hole}") for hole in result.holes)
        yield from (safe(f"{'' if k else 'statement:':<11}{line}") for k, line in enumerate(result.statement))


def summary_lines(results: Sequence[Result]) -> Iterator[str]:
    """The totals, then what needs attention."""
    checks = [each for each in results if isinstance(each, Checked)]
    verdicts, evidence = Counter(each.verdict for each in checks), Counter(each.evidence for each in checks)
    parts = []
    if checks:
        tally = ", ".join(f"{verdicts[verdict]} {verdict.value}" for verdict in Verdict if verdicts[verdict])
        parts.append(f"{sum(each.ok for each in checks)} of {counted(len(checks), 'check')} as expected ({tally})")
    for kind, noun in ((Shown, "value"), (Diagnostic, "error"), (Fault, "internal error")):
        if count := sum(isinstance(each, kind) for each in results):
            parts.append(counted(count, noun) + (" shown" if kind is Shown else ""))
    yield "; ".join(parts)
    if any(evidence[kind] for kind in Evidence):
        yield "evidence: " + ", ".join(f"{evidence[kind]} {kind.value}" for kind in Evidence if evidence[kind])
    for each in checks:
        if not each.ok and (expected := each.heading.expected):
            place = f"{each.heading.file}:{each.heading.line}"
            yield safe(
                f'{place}: "{each.heading.name}" is {each.verdict.value}, but was expected to be {expected.value}'
            )


def change_lines(changes: Sequence[Change]) -> Iterator[str]:
    if not changes:
        yield "nothing has changed since the baseline"
        return
    failing = sum(change.fails for change in changes)
    yield (
        f"{counted(len(changes), 'change')} since the baseline" + f", {failing} failing the run" * bool(failing) + ":"
    )
    for change in changes:
        place = f"{change.file}:{change.line}"
        yield safe(f'  {change.kind:<9}{place}: "{change.name}" {change.description}')


def file_of(result: Result) -> str | None:
    """The file under whose name the result is listed. An error carries its own place."""
    return (
        result.heading.file
        if isinstance(result, Checked | Shown)
        else result.file
        if isinstance(result, Note)
        else None
    )


def needs_attention(result: Result) -> bool:
    return not (isinstance(result, Checked) and result.ok)


class Narrator:
    """Turns results into lines as they come. If `quiet`, checks that meet their expectation are left out."""

    def __init__(self, explain: bool = False, quiet: bool = False) -> None:
        self.explain, self.quiet = explain, quiet
        self._file: str | None = None

    def lines(self, result: Result) -> Iterator[str]:
        if self.quiet and not needs_attention(result):
            return
        if (file := file_of(result)) and file != self._file:
            yield from ["", safe(file)] if self._file else [safe(file)]
            self._file = file
        yield from result_lines(result, self.explain)

    def closing(self, results: Sequence[Result], changes: Sequence[Change] | None = None) -> Iterator[str]:
        yield from [""] if self._file else []
        yield from [] if changes is None else [*change_lines(changes), ""]
        yield from summary_lines(results)


def render(
    results: Sequence[Result], explain: bool = False, quiet: bool = False, changes: Sequence[Change] | None = None
) -> str:
    narrator = Narrator(explain, quiet)
    lines = [line for result in results for line in narrator.lines(result)]
    return "\n".join([*lines, *narrator.closing(results, changes), ""])
