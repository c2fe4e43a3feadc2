"""The findings as JSON, and their bounds as CSV."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from flint import fmpq

from verifier.commands.pool.checks import Bounds
from verifier.commands.pool.findings import Findings
from verifier.commands.pool.masks import mask
from verifier.commands.pool.pools import UNION, Answer
from verifier.commands.pool.summaries import Ends, Summary
from verifier.commands.pool.text import Writer
from verifier.core.decimals import write_decimal
from verifier.report.lines import safe
from verifier.space.scale import Scale

INTERPOLATED = "interpolated"


def document(findings: Findings) -> dict[str, Any]:
    """Rationals are strings. What there was no time to find is None."""
    assembly, names, found = findings.assembly, findings.names, findings.disagreement
    summaries = [_summary(findings, each) for each in findings.summaries]
    tallies = (
        {"sources": [x.first.name, x.second.name], "pairs": x.pairs, "compatible": x.compatible}
        for x in findings.tallies()
    )
    return {
        **_space(findings),
        "notes": assembly.notes,
        "events": [_answer(findings, x) | {"narrowing": _narrowing(findings, [x])} for x in findings.events],
        "quantiles": summaries[:-1],
        "mean": summaries[-1] if summaries else None,
        "experts": _experts(findings),
        "algebra": [answer.question.text for answer in findings.cells],
        "distinctions": [
            {"experts": [names[k] for k in members], "cells": [assembly.describe(mask(x)) for x in algebra.cells]}
            for algebra, members in findings.views().items()
        ],
        "cells": [_answer(findings, each) for each in findings.cells],
        "cumulative": [_answer(findings, each) for each in findings.cumulative],
        "pairs": None if found.pairs is None else list(tallies),
        "conflicts": None if found.pairs is None else [[names[a], names[b]] for a, b in sorted(found.pairs)],
        "minimal_conflict": _group(findings),
        "widening": _text(found.widening),
        "float_noise": findings.is_noise,
        "narrowing": _narrowing(findings, findings.cells),
        "evidence": findings.evidence.value,
    }


def to_json(fields: dict[str, Any]) -> str:
    """A line for each field, and for each item of a list of objects."""

    def text(value: Any) -> str:
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n  " + ",\n  ".join(map(json.dumps, value)) + "\n ]"
        return json.dumps(value)

    return "{\n" + ",\n".join(f' "{name}": {text(value)}' for name, value in fields.items()) + "\n}"


def _text(value: fmpq | None) -> str | None:
    return None if value is None else str(value)


def _space(findings: Findings) -> dict[str, Any]:
    worlds = findings.assembly.worlds
    quantity = {"name": worlds.name, "step": _text(worlds.step)} if isinstance(worlds, Scale) else None
    return {"quantity": quantity, "worlds": [worlds.label(world) for world in range(worlds.count)]}


def _experts(findings: Findings) -> list[dict[str, Any]]:
    assembly, sets = findings.assembly, findings.pools.experts
    return [
        {
            "name": assembly.experts[k].name,
            "source": source.name,
            "line": assembly.experts[k].span.line,
            "weight": str(assembly.weights[k]),
            "rescaled": assembly.experts[k].rescaled,
            "coherent": not sets[k].empty,
            "widening": _text(findings.disagreement.incoherent.get(k)) if sets[k].empty else "0",
        }
        for source in assembly.sources
        for k in source.members
    ]


def _bounds(bounds: Bounds | Ends | None) -> dict[str, Any] | None:
    return None if bounds is None else {"lower": _text(bounds.lower), "upper": _text(bounds.upper)}


def _answer(findings: Findings, answer: Answer) -> dict[str, Any]:
    pools: dict[str, Any] = {rule: _bounds(bounds) for rule, bounds in answer.pools.items()}
    if pools[UNION]:
        pools[UNION]["pieces"] = list(map(_bounds, answer.pieces))
    single = {INTERPOLATED: _text(findings.spread.probability(answer.question))} if findings.spread else {}
    return {"event": answer.question.text, "given": answer.question.condition, **pools, **single}


def _summary(findings: Findings, summary: Summary) -> dict[str, Any]:
    level = {} if summary.level is None else {"level": str(summary.level)}
    single = {INTERPOLATED: _text(findings.spread.summary(summary.level))} if findings.spread else {}
    return {**level, **{rule: _bounds(ends) for rule, ends in summary.pools.items()}, **single}


def _narrowing(findings: Findings, answers: list[Answer]) -> list[dict[str, str]]:
    return [{"expert": findings.names[k], "width": str(gain)} for k, gain in findings.narrowers(answers)]


def _group(findings: Findings) -> dict[str, Any] | None:
    group, writer = findings.disagreement.group, Writer(findings, exact=True)
    if group is None:
        return None
    statements = []
    for bet in group.bets:
        span, (if_so, if_not) = bet.statement.span, map(str, bet.payoffs)
        gamble = [if_so if world in bet.statement.event else if_not for world in range(findings.assembly.worlds.count)]
        said = {"agent": findings.names[bet.expert], "file": span.source.path, "line": span.line}
        statements.append(said | {"statement": writer.statement(bet), "stake": str(abs(bet.amount)), "gamble": gamble})
    experts = [findings.names[k] for k in group.members]
    return {
        "experts": experts,
        "widening": str(group.widening),
        "statements": statements,
        "sure_loss": str(group.loss.lower),
    }


class Figure(NamedTuple):
    """One rule's bounds on one thing. The first two numbers are rounded outwards, so they still are bounds."""

    kind: str
    name: str
    given: str
    rule: str
    numbers: tuple[str, ...]  # lower and upper as decimals, then exactly


def figures(findings: Findings, kinds: dict[str, list[Answer]]) -> Iterator[Figure]:
    """Of some answers by their kind, and then of the quantiles and the mean."""
    spread = findings.spread
    for kind, answers in kinds.items():
        for each in answers:
            names = kind, each.question.text, each.question.condition or ""
            yield from (Figure(*names, rule, _numbers(bounds)) for rule, bounds in each.pools.items())
            yield from [Figure(*names, INTERPOLATED, _single(spread.probability(each.question)))] if spread else []
    for summary in findings.summaries:
        names = "mean" if summary.level is None else "quantile", summary.name, ""
        yield from (Figure(*names, rule, _numbers(ends)) for rule, ends in summary.pools.items())
        yield from [Figure(*names, INTERPOLATED, _single(spread.summary(summary.level)))] if spread else []


def to_csv(findings: Findings) -> str:
    found = figures(findings, {"cell": findings.cells, "cumulative": findings.cumulative, "event": findings.events})
    header = "kind", "event", "given", "rule", "lower", "upper", "lower_exact", "upper_exact"
    return csv_text([header, *((x.kind, inert(x.name), inert(x.given), x.rule, *x.numbers) for x in found)])


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(rows)
    return stream.getvalue()


def _single(value: fmpq | None) -> tuple[str, ...]:
    return _numbers(None if value is None else Bounds(value, value))


def _numbers(bounds: Bounds | Ends | None) -> tuple[str, ...]:
    if bounds is None:
        return ("",) * 4
    scale, (lower, upper) = 10**12, bounds
    low = (
        ("-inf",) * 2 if lower is None else (write_decimal(fmpq((lower * scale).floor(), scale)), write_decimal(lower))
    )
    high = ("inf",) * 2 if upper is None else (write_decimal(fmpq((upper * scale).ceil(), scale)), write_decimal(upper))
    return low[0], high[0], low[1], high[1]


def inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula, and is no plain number."""
    text = safe(text)
    formula = text.startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠")) and not (
        text[0] == "-" and text[1:].isdigit()
    )
    return "'" + text if formula else text
