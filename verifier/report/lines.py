"""Errors, notes and verdicts as lines for a terminal. Control characters in a user's text are written as escapes."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator

from verifier.core.errors import Diagnostic, Fault
from verifier.core.scope import Scope
from verifier.core.verdicts import Evidence, Verdict

EVIDENCE = {
    Evidence.REPLAYED: "replayed exactly",
    Evidence.CERTIFICATE: "proof checked exactly",
    Evidence.SOLVER: "not checked by the kernel",
}


def safe(text: str) -> str:
    if text.isprintable():
        return text
    kept = "\u200c\u200d"  # joiners, which some scripts need
    return "".join(c if c.isprintable() or c in kept else " " if c.isspace() else ascii(c)[1:-1] for c in text)


def width(text: str) -> int:
    """In terminal columns."""
    if text.isascii():
        return len(text)
    visible = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in visible)


def diagnostic_lines(error: Diagnostic) -> Iterator[str]:
    place = ":".join(str(part) for part in (error.file, error.line, error.column) if part is not None)
    yield safe(f"{place}{': ' * bool(place)}error[{error.code}]: {error.message}")
    if error.excerpt.strip():
        start, end = (width(safe(error.excerpt[:offset])) for offset in error.marked)
        yield f"  {error.line} | {safe(error.excerpt)}"
        yield f"  {' ' * len(str(error.line))} | {' ' * start}{'^' * max(end - start, 1)}"
    yield safe(f"  help: {error.remedy}")


def fault_lines(fault: Fault) -> Iterator[str]:
    yield safe(f"{fault.file}{f':{fault.line}' if fault.line else ''}: internal error: {fault.message}")
    yield "  help: this is a fault in Cocredo, not a verdict; please report it, with what `--explain` prints"


def note_line(message: str) -> str:
    return safe(f"{'note':<10} {message}")


def verdict_line(name: str, verdict: Verdict, scope: Scope, basis: str, expected: Verdict | None) -> str:
    missed = f"  <- expected {expected.value}" if expected and verdict is not expected else ""
    return safe(f"{verdict.value:<10} {name}  [{scope}; {basis}]{missed}")
