"""The findings as JSON, and their bounds as CSV."""

from __future__ import annotations

import csv
import io
import json
from typing import Any

from flint import fmpq

from verifier.consensus.credal import Bounds
from verifier.consensus.findings import Findings
from verifier.consensus.pools import Answer
from verifier.core.decimals import write_decimal
from verifier.ground.worlds import Scale
from verifier.report.text import safe


def to_json(findings: Findings) -> str:
    """Rationals are strings."""
    assembly, names = findings.assembly, findings.names
    report = {
        "format": 1,
        **_space(findings),
        "notes": assembly.notes,
        "experts": _experts(findings),
        "algebra": [answer.question.text for answer in findings.cells],
        "distinctions": [
            {"experts": [names[k] for k in members], "cells": list(map(assembly.describe, algebra.cells))}
            for algebra, members in findings.views().items()
        ],
        "cells": list(map(_answer, findings.cells)),
        "cumulative": list(map(_answer, findings.cumulative)),
        "events": [_answer(each) | {"narrowing": _narrowing(findings, [each])} for each in findings.events],
        "pairs": [
            {"sources": [x.first.name, x.second.name], "pairs": x.pairs, "compatible": x.compatible}
            for x in findings.tallies()
        ],
        "conflicts": [[names[first], names[second]] for first, second in sorted(findings.conflicts)],
        "minimal_conflict": _group(findings),
        "widening": str(findings.widening),
        "narrowing": _narrowing(findings, findings.cells),
    }
    return json.dumps(report, indent=1) + "\n"


def _space(findings: Findings) -> dict[str, Any]:
    worlds = findings.assembly.worlds
    quantity = {"name": worlds.name, "step": worlds.step and str(worlds.step)} if isinstance(worlds, Scale) else None
    return {"quantity": quantity, "worlds": [worlds.label(world) for world in range(worlds.count)]}


def _experts(findings: Findings) -> list[dict[str, Any]]:
    assembly = findings.assembly
    return [
        {
            "name": assembly.experts[k].name,
            "source": source.name,
            "line": assembly.experts[k].span.line,
            "weight": str(assembly.weights[k]),
            "rescaled": assembly.experts[k].rescaled,
            "coherent": k not in findings.incoherent,
            "widening": str(findings.incoherent.get(k, 0)),
        }
        for source in assembly.sources
        for k in source.members
    ]


def _bounds(bounds: Bounds | None) -> dict[str, Any] | None:
    return bounds and {"lower": str(bounds.lower), "upper": str(bounds.upper)}


def _answer(answer: Answer) -> dict[str, Any]:
    pools = {rule: _bounds(bounds) for rule, bounds in answer.pools.items()}
    if pools["union"]:
        pools["union"]["pieces"] = list(map(_bounds, answer.pieces))
    return {"event": answer.question.text, "given": answer.question.condition, **pools}


def _narrowing(findings: Findings, answers: list[Answer]) -> list[dict[str, str]]:
    return [{"expert": findings.names[k], "width": str(gain)} for k, gain in findings.narrowers(answers)]


def _group(findings: Findings) -> dict[str, Any] | None:
    group = findings.group
    if group is None:
        return None
    return {"experts": [findings.names[k] for k in group.members], "widening": str(group.widening), **group.book_json}


def to_csv(findings: Findings) -> str:
    """One row for each event and rule. The first decimals are rounded outwards, so they still are bounds."""
    stream = io.StringIO()
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(("kind", "event", "given", "rule", "lower", "upper", "lower_exact", "upper_exact"))
    for kind, answers in (("cell", findings.cells), ("cumulative", findings.cumulative), ("event", findings.events)):
        for answer in answers:
            event, given = (_inert(text or "") for text in (answer.question.text, answer.question.condition))
            writer.writerows((kind, event, given, rule, *_numbers(bounds)) for rule, bounds in answer.pools.items())
    return stream.getvalue()


def _numbers(bounds: Bounds | None) -> tuple[str, ...]:
    if bounds is None:
        return ("",) * 4
    scale = 10**12
    outer = fmpq((bounds.lower * scale).floor(), scale), fmpq((bounds.upper * scale).ceil(), scale)
    return tuple(map(write_decimal, (*outer, *bounds)))


def _inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = safe(text)
    return "'" + text if text.startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠")) else text
