"""The report, in Markdown."""

from __future__ import annotations

import math
import os
import platform
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib import metadata

from benchmarks.races import COMMAND, Lap, Race, Table

Families = Mapping[str, Sequence[Race]]
DENSE = "Dense lower previsions"
LARGEST_CONFLICT = "50 agents in conflict"
_PEERS = ("pycddlib", "z3", "HiGHS")
_PACKAGES = ("cocredo", "python-flint", "highspy", "z3-solver", "pycddlib")
_KEY = """Times are CPU seconds, and memory is the peak of the largest process. `cocredo check` is the whole command on
one core, from reading the property file to writing JSON. A peer's cell gives its whole process, its solve alone, and
its memory. Peers are handed the numbers already parsed, and give no certificate or Dutch book. HiGHS is inexact.

"over" is a run killed at its cap, and "-" one left out because a smaller run took over a third of the cap.
[The method](../docs/performance.md) describes the workloads."""


def report(families: Families, tables: Sequence[Table], minutes: float) -> str:
    parts = ["# Benchmark", f"Written by `python -m benchmarks` in {minutes:.1f} minutes, on {_machine()}.", _KEY]
    parts += ["## Targets", _grid(["target", "wanted", "measured", "met"], _targets(families))]
    parts += ["## Growth at ten times the input", _growth(families)]
    for title, races in families.items():
        columns = ["work", f"`{COMMAND}`", "wall", "MB", "its solve", *_PEERS, "answer"]
        parts += [f"## {title}", _grid(columns, map(_row, races))]
    columns = ["table", "cells", "Cocredo decides", "time", "MB", "one z3 query decides", "time", "MB", "differ"]
    parts += ["## Axiom tables", _grid(columns, map(_table_row, tables))] if tables else []
    return "\n\n".join(parts) + "\n"


def _machine() -> str:
    installed = {each.name.lower().replace("_", "-"): each.version for each in metadata.distributions()}
    versions = ", ".join(f"{name} {installed[name]}" for name in _PACKAGES if name in installed)
    return f"{os.cpu_count()} {platform.machine()} cores with Python {platform.python_version()}, {versions}"


def _grid(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in [columns, ["---"] * len(columns), *rows])


def _figure(number: float) -> str:
    return "-" if math.isnan(number) else f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def _unanswered(lap: Lap | None) -> str:
    return "-" if lap is None else f"over {lap.cost.cpu:.0f}" if lap.cost.capped else f"failed at {lap.cost.cpu:.1f}"


def _peer(lap: Lap | None) -> str:
    if lap is None or not lap.answered:
        return _unanswered(lap)
    return f"{_figure(lap.cost.cpu)} / {_figure(lap.solve)} / {lap.cost.megabytes:.0f} MB"


def _row(race: Race) -> list[str]:
    own, solve = race.laps[COMMAND], race.laps.get("Cocredo")
    spent = [_figure(own.cost.cpu) if own.answered else _unanswered(own), _figure(own.cost.wall)]
    spent += [f"{own.cost.megabytes:.0f}", _figure(solve.solve) if solve and solve.answered else _unanswered(solve)]
    return [race.label, *spent, *(_peer(race.laps.get(name)) for name in _PEERS), _answer(race)]


def _answer(race: Race) -> str:
    own, peers = race.laps[COMMAND], sum(name in race.laps and race.laps[name].answered for name in _PEERS)
    if not own.answered or race.dissenters:
        return f"**differs: {', '.join(race.dissenters)}**" if own.answered else "**none**"
    said = "no solution" if own.value is None else f"{float(own.value):.6g}" if own.value else "solvable"
    compared = {0: "no peer to compare", 1: "1 peer agrees"}.get(peers, f"{peers} peers agree")
    return f"{f'Dutch book of {race.book}' if race.book else said}; {compared}"


def _table_row(table: Table) -> list[object]:
    row: list[object] = [f"`{table.label}`", len(table.verdicts)]
    for cost, answers in ((table.own, table.verdicts), (table.peer, table.answers)):
        row += [len(answers) - answers.count("unknown"), _figure(cost.cpu), f"{cost.megabytes:.0f}"]
    return [*row, table.differences]


def _reading(families: Families, family: str, worlds: int, name: str, what: str = "cpu") -> float:
    """Not a number unless that lap gave an answer."""
    laps = next((race.laps for race in families.get(family, ()) if race.label == f"{worlds:,} worlds"), {})
    if name not in laps or not laps[name].answered:
        return math.nan
    return laps[name].solve if what == "solve" else float(getattr(laps[name].cost, what))


def _targets(families: Families) -> Iterator[list[str]]:
    def dense(worlds: int, name: str, what: str = "cpu") -> float:
        return _reading(families, DENSE, worlds, name, what)

    def conflict(what: str) -> float:
        return _reading(families, LARGEST_CONFLICT, 10_000, COMMAND, what)

    at_least = [
        ("dense 200: pycddlib's process over Cocredo's", 5, dense(200, "pycddlib") / dense(200, COMMAND)),
        (
            "dense 200: pycddlib's solve over Cocredo's",
            50,
            dense(200, "pycddlib", "solve") / dense(200, "Cocredo", "solve"),
        ),
    ]
    at_most = [
        ("dense 632 over dense 200, which is a tenth of the input", 15, dense(632, COMMAND) / dense(200, COMMAND)),
        (
            "dense 1,000: the exact solve over HiGHS's",
            5,
            dense(1000, "Cocredo", "solve") / dense(1000, "HiGHS", "solve"),
        ),
        ("50 agents on 10,000 worlds, with the Dutch book: seconds", 20, conflict("cpu")),
        ("the same: MB", 2000, conflict("megabytes")),
    ]
    for words, sign, targets in (("at least", 1, at_least), ("at most", -1, at_most)):
        for text, wanted, found in targets:
            met = "not measured" if math.isnan(found) else "yes" if sign * found >= sign * wanted else "**no**"
            yield [text, f"{words} {wanted:,}", _figure(found), met]


def _growth(families: Families) -> str:
    """A dense file grows with the square of its worlds, and the others in proportion."""
    rows = []
    for family in families:
        for small, large in [(63, 200), (200, 632)] if family == DENSE else [(100, 1000), (1000, 10_000)]:
            readings = [(COMMAND, "cpu"), (COMMAND, "megabytes"), *((name, "cpu") for name in _PEERS)]
            ratios = [_reading(families, family, large, *x) / _reading(families, family, small, *x) for x in readings]
            if not math.isnan(ratios[0]):
                rows.append([family, f"{small:,} to {large:,}", *map(_figure, ratios)])
    return _grid(
        ["work", "worlds", "Cocredo's time, times", "its memory", *(f"{name}'s time" for name in _PEERS)], rows
    )
