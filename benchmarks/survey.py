"""Two questions about all the ECB's forecasters. The peers' programs are built from the CSV files without Cocredo."""

from __future__ import annotations

import csv
import re
from bisect import bisect_right
from collections.abc import Iterator
from fractions import Fraction
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import NamedTuple

from benchmarks.workloads import Problem, Statement, Workload

ROUNDS = ("ecb_spf_2024Q3.csv", "ecb_spf_2024Q4.csv")
_TARGET = "2025"
_ZERO = Fraction(0)


class _Reply(NamedTuple):
    starts: list[Fraction]  # of every bin but the lowest
    masses: list[Fraction]


def conditional_average(folder: Path) -> Workload:
    """The masses of each forecaster total one shared scale, which makes the condition's total 1."""
    replies, cuts = _panel(folder)
    cells = len(cuts) + 1
    scale = len(replies) * cells

    def above(bound: int) -> dict[int, int]:
        return {k: 1 for k in range(scale) if k % cells > cuts.index(Fraction(bound))}

    statements = [Statement(above(2), "=", Fraction(1))]
    statements += (each for k, reply in enumerate(replies) for each in _bins(reply, cuts, k * cells, scale))
    text = _file(folder, "lower(average(everyone), inflation >= 3 | inflation >= 2)")
    return Workload(Problem(scale + 1, statements, above(3)), text)


def uniform_in_hull(folder: Path) -> Workload:
    """The masses of each forecaster total a weight of its own."""
    replies, cuts = _panel(folder)
    cells = len(cuts) + 1
    weights = len(replies) * cells
    statements = [Statement(dict.fromkeys(range(k, weights, cells), 1), "=", Fraction(1, cells)) for k in range(cells)]
    statements += (each for k, reply in enumerate(replies) for each in _bins(reply, cuts, k * cells, weights + k))
    return Workload(Problem(weights + len(replies), statements, None), _file(folder, "uniform in hull(everyone)"))


def _panel(folder: Path) -> tuple[list[_Reply], list[Fraction]]:
    replies = [reply for name in ROUNDS for reply in _replies(folder / name)]
    return replies, sorted({start for reply in replies for start in reply.starts})


def _replies(path: Path) -> Iterator[_Reply]:
    """Of the first section, which is on inflation."""
    rows = dropwhile(lambda row: row[0] != "TARGET_PERIOD", csv.reader(path.read_text(encoding="utf-8").splitlines()))
    lows = [re.split("[FT]", label)[1] for label in next(rows)[4:] if label]
    starts = [Fraction(low.replace("N", "-").replace("_", ".")) for low in lows]
    for row in takewhile(lambda row: row[0] != "TARGET_PERIOD", rows):
        shares = [Fraction(cell or 0) for cell in row[3 : 4 + len(starts)]] if row[0] == _TARGET else []
        if any(shares):
            yield _Reply(starts, [share / sum(shares) for share in shares])


def _bins(reply: _Reply, cuts: list[Fraction], first: int, scale: int) -> Iterator[Statement]:
    places = [0, *(bisect_right(reply.starts, cut) for cut in cuts)]
    for place, mass in enumerate(reply.masses):
        gamble: dict[int, int | Fraction] = {first + cell: 1 for cell, own in enumerate(places) if own == place}
        yield Statement(gamble | ({scale: -mass} if mass else {}), "=", _ZERO)


def _file(folder: Path, question: str) -> str:
    rounds = " + ".join(f'ecb_spf("{(folder / name).resolve()}", "inflation", "{_TARGET}")' for name in ROUNDS)
    return f'quantity inflation step 0.1\nlet everyone = {rounds}\nshow "answer": {question}\n'
