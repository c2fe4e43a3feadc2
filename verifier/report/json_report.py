"""Results as the JSON report. `docs/command-line.md` describes its fields, and `report.schema.json` fixes them."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from verifier.core.errors import Diagnostic, Fault
from verifier.core.results import Checked, Explanation, Note, Result, Shown
from verifier.core.scope import Scope
from verifier.report.changes import Change
from verifier.report.text import block_lines

FORMAT = 1


def _scope(scope: Scope) -> dict[str, list[int]]:
    return {name: list(bounds) for name, bounds in scope.ranges().items()}


def _present(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _explanation(explanation: Explanation) -> dict[str, Any]:
    return _present(
        witness=explanation.witness,
        sides=explanation.sides,
        conflict=explanation.conflict,
        arguments=explanation.arguments,
        undefined=explanation.undefined,
        explanation=list(block_lines(explanation.blocks)),
    )


def entry(result: Checked | Shown) -> dict[str, Any]:
    heading, kind = result.heading, "check" if isinstance(result, Checked) else "show"
    fields: dict[str, Any] = {"file": heading.file, "line": heading.line, "kind": kind, "name": heading.name}
    if isinstance(result, Checked):
        expected = heading.expected and heading.expected.value
        fields |= {
            "verdict": result.verdict.value,
            "expected": expected,
            "ok": result.ok,
            "scope": _scope(result.scope),
        }
        fields |= _present(**{f"any_{name}": bool(start) for name, start in result.onward._asdict().items()})
        fields |= _present(decided=list(map(_scope, result.decided)), undecided=list(map(_scope, result.undecided)))
        fields |= _present(proof=result.proof and asdict(result.proof))
    else:
        fields |= {"value": result.value, "text": result.text, "scope": _scope(heading.scope)}
    fields |= {"evidence": result.evidence and result.evidence.value, "seconds": round(result.seconds, 3)}
    if result.lean:
        fields |= {"lean": result.lean.name} | _present(lean_reason=result.lean.reason)
        fields |= _present(lean_scope=result.lean.scope and str(result.lean.scope))
    return fields | _present(reason=result.reason) | _explanation(result.explanation)


def _error(error: Diagnostic | Fault) -> dict[str, Any]:
    place = {"file": error.file, "line": error.line}
    if isinstance(error, Fault):
        return place | {
            "column": None,
            "code": "internal",
            "message": error.message,
            "help": "please report this fault",
        }
    return place | {"column": error.column, "code": error.code, "message": error.message, "help": error.remedy}


def document(results: Sequence[Result], changes: Sequence[Change] | None = None) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "results": [entry(each) for each in results if isinstance(each, Checked | Shown)],
        "errors": [_error(each) for each in results if isinstance(each, Diagnostic | Fault)],
        "notes": [{"file": each.file, "message": each.message} for each in results if isinstance(each, Note)],
    } | ({} if changes is None else {"changes": [asdict(change) | {"fails": change.fails} for change in changes]})


def render(results: Sequence[Result], changes: Sequence[Change] | None = None) -> str:
    return json.dumps(document(results, changes), indent=1) + "\n"
