"""Rational solutions at which as many inequalities as possible are tight. An optimum is mostly among them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from flint import fmpq, fmpq_mpoly

from verifier.core.numbers import ZERO, Real
from verifier.core.polynomials import Atom, constant
from verifier.geometry.budget import Budget
from verifier.kernel.logic import Logic
from verifier.provers.algebraic.chart import Chart, Refuted, Useless
from verifier.provers.algebraic.facts import Fact
from verifier.provers.algebraic.pivoting import Move, is_usable, readings, size
from verifier.provers.algebraic.rows import layers
from verifier.provers.polynomials import term
from verifier.provers.refutation.arithmetic import pinned

Point = dict[Atom, Real]
_MOST_IMPROVEMENTS = 30


def corner(given: Sequence[Fact], logic: Logic, budget: Budget) -> Point | None:
    if not all(map(is_usable, given)):
        return None
    with suppress(Refuted, Useless):
        start = Chart(given, logic, budget, proving=False)
        atoms = [name() for name in start.names]
        for values in _corners(min(readings(start.simplify()), key=size), set()):
            point: Point = dict(zip(atoms, values, strict=True))
            gaps = ((pinned(fact.poly, point).value() or ZERO, fact.strict) for fact in given)
            if all(gap > 0 if strict else gap >= 0 for gap, strict in gaps):
                return point
    return None


def lowest(given: Sequence[Fact], atom: Atom, logic: Logic, budget: Budget) -> Point | None:
    """The corner at which an atom is least."""
    best, bound = None, list[Fact]()
    for _ in range(_MOST_IMPROVEMENTS):
        if (point := corner([*given, *bound], logic, budget)) is None:
            return best
        best, bound = point, [Fact(constant(point[atom]) - term(atom), True)]
    return None


def _corners(chart: Chart, seen: set[object]) -> Iterator[list[fmpq]]:
    """Depth first: some row that holds a variable is made an equation, and solved for it."""
    if (key := frozenset(chart.rows)) in seen:
        return
    seen.add(key)
    if not (active := chart.active()):
        for outermost in True, False:
            with suppress(ZeroDivisionError):
                yield _original(chart, outermost)
        return
    variables = sorted({k for row in active for k in row.variables})
    k = min(variables, key=lambda each: (max(row.degrees[each] for row in active), each not in chart.box.caps))
    for move in _options(chart, k):
        with suppress(Refuted, Useless):
            move(other := chart.copy())
            yield from _corners(other.simplify(), seen)


def _options(chart: Chart, k: int) -> Iterator[Move]:
    weak = {row.key[0]: row for row in chart.rows.values() if row.degrees[k] == 1 and not row.strict}
    for row in sorted(weak.values(), key=lambda each: len(each.poly)):
        slope = layers(row.poly, k)[1]
        for guess in [None] if chart.direction(slope) else [slope, -slope]:
            yield partial(_tighten, poly=row.poly, k=k, guess=guess)
    if not weak:
        yield partial(_tighten, poly=2 * chart.gens[k] - 1, k=k, guess=None)


def _tighten(chart: Chart, poly: fmpq_mpoly, k: int, guess: fmpq_mpoly | None) -> None:
    if guess is not None:
        chart.guess(guess)
    chart.solve(chart.suppose_zero(poly), k)


def _original(chart: Chart, outermost: bool) -> list[fmpq]:
    """The first coordinates of the middle of the box, or of a point on those of its sides that belong to it."""
    point = [fmpq(1, 2)] * len(chart.gens)
    for side in (1, 0) if outermost else ():
        for k, row in chart.box[side].items():
            point[k] = point[k] if row.strict else fmpq(side)
    for k, slope, value in reversed(chart.changes):
        point[k] = value(*point) / slope(*point)
    return point
