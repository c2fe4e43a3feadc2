"""The search for coordinates in which some inequality is evidently false.

Each step makes one inequality a side of the box over which the variables range, or solves an equation. A probability
is first put in the coordinates of the chain rule, where most claims are linear in each variable.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from random import Random

from flint import fmpq, fmpq_mpoly

from verifier.geometry.budget import Budget
from verifier.kernel.logic import Logic, Witness
from verifier.provers.algebraic import projections
from verifier.provers.algebraic.chart import Chart, Refuted, Useless
from verifier.provers.algebraic.facts import Fact
from verifier.provers.algebraic.rows import Row, denied, layers, opposite
from verifier.provers.polynomials import is_rational

Move = Callable[[Chart], object]
_SAMPLES = 12
_CHANCE = 6  # what a row that is never true takes off the score of a chart
_ORDERS = 6  # of the chain rule that are kept


class _Unrefuted(Exception):
    """A case has a solution, or no move is left in it."""


def contradiction(given: Sequence[Fact], logic: Logic, budget: Budget) -> Fact | None:
    return row.fact if (row := false_row(given, logic, budget)) else None


def false_row(given: Sequence[Fact], logic: Logic, budget: Budget) -> Row | None:
    usable = list(filter(is_usable, given))
    with suppress(_Unrefuted, Useless):
        return _refuted(Chart(usable, logic, budget)) if usable else None
    return None


def is_usable(fact: Fact) -> bool:
    """Flint knows neither irrational numbers nor atoms that are their own squares."""
    return is_rational(fact.poly) and min(fact.poly.atoms(), default=0) > 0


def _refuted(chart: Chart) -> Row:
    """A false row that rests on no guess but those of the chart."""
    outer = len(chart.guesses)
    try:
        _search(chart.simplify())
    except Refuted as found:
        row, guesses = found.row, found.chart.guesses[outer:]
    else:
        raise _Unrefuted
    for guess, before in reversed(guesses):
        if guess in row.guesses:
            row = _refuted(before.copy(denied(guess, row)))
    return row


def _search(start: Chart) -> None:
    """Best first. A move is made only when its turn comes. Raises Refuted if it succeeds."""
    order, seen = count(), set[object]()
    heap: list[tuple[float, int, int, Chart, Move]] = []

    def expand(chart: Chart, depth: int) -> None:
        if (key := frozenset(chart.rows)) not in seen:
            seen.add(key)
            chances = _chances(chart)
            score = size(chart) + _CHANCE * min(chances.values(), default=1) + depth
            for row in [row for row, chance in chances.items() if not chance]:
                _by_squares(chart, row)
            for cost, move in _moves(chart):
                heapq.heappush(heap, (score + cost, next(order), depth + 1, chart, move))

    for chart in _starts(start):
        with suppress(Useless):
            expand(chart, 0)
    while heap:
        *_, depth, chart, move = heapq.heappop(heap)
        with suppress(Useless):
            move(chart := chart.copy())
            expand(chart.simplify(), depth)


def _by_squares(chart: Chart, row: Row) -> None:
    """For a row that seems to be false throughout the box."""
    with suppress(Useless):
        chart = chart.copy()
        chart.replace(each for each in chart.active() if each is not row and opposite(each.key) not in chart.rows)
        if row.poly.total_degree() > 3:
            with suppress(Useless):
                projections.name_sums(chart, row)
        if len(totals := chart.tidy().simplices()) == 1:
            chart.homogenise(totals[0])
        while options := [(len(a), each, k) for each in chart.tidy().active() for a, k in _concave(chart, each)]:
            _, row, k = min(options, key=lambda each: (each[0], each[2] in chart.box.floors))
            projections.complete_square(chart, row, k)


def _concave(chart: Chart, row: Row) -> Iterator[tuple[fmpq_mpoly, int]]:
    """The variables in which it is a parabola that opens downwards, each after its leading coefficient."""
    for k in row.variables if opposite(row.key) not in chart.rows else ():
        if row.degrees[k] == 2 and chart.direction(lead := layers(row.poly, k)[2]) < 0:
            yield lead, k


def size(chart: Chart) -> float:
    return sum(math.log2(2 + len(row.poly)) / (1 + (opposite(row.key) in chart.rows)) for row in chart.active())


def _chances(chart: Chart) -> dict[Row, float]:
    """How often each inequality holds at random points of the box. Raises an exception at a solution."""
    random, totals = Random(0), chart.simplices()
    hits = {row: 0 for row in chart.active() if opposite(row.key) not in chart.rows}
    chart.budget.spend(sum(2 + len(row.poly) // 2 for row in hits))
    for _ in range(_SAMPLES):
        point = [_sample(chart, k, random) for k in range(len(chart.gens))]
        for total in totals:
            mass = total.poly(*point) + 1
            point = [x / mass if k in total.variables else x for k, x in enumerate(point)]
        held = [row for row in hits if row.poly(*point) > 0]
        if len(held) == len(hits) and len(chart.equations()) == len(totals):
            raise _Unrefuted if chart.exact else Useless
        for row in held:
            hits[row] += 1
    return {row: number / _SAMPLES for row, number in hits.items()}


def _sample(chart: Chart, k: int, random: Random) -> fmpq:
    odds = fmpq(random.randint(4, 9), 6) * fmpq(4) ** random.randint(-2, 2)
    if k in chart.box.caps:
        return odds / (1 + odds)
    return odds if k in chart.box.floors or random.random() < 1 / 2 else -odds


def _moves(chart: Chart) -> Iterator[tuple[float, Move]]:
    """Each with a guess at how much it adds to the score. Equations come first, the shortest first."""
    for row in chart.equations():
        for k in row.variables:
            if (
                row.degrees[k] == 2
                and k in chart.box.floors
                and row.poly.derivative(k).monoms() == chart.gens[k].monoms()
            ):
                yield -4, partial(projections.square_away, equation=row, k=k)
    for row in sorted(chart.equations(), key=lambda each: len(each.poly)):
        if costs := list(_costs(chart, row)):
            yield from ((cost - 3, partial(Chart.solve, row=row, k=k)) for cost, k in costs)
            return
    for row in chart.active():
        yield from ((cost, partial(Chart.pivot, row=row, k=k)) for cost, k in _costs(chart, row))
        for lead, k in _concave(chart, row):
            yield math.log2(len(row.poly) * len(lead)), partial(projections.complete_square, row=row, k=k)


def _costs(chart: Chart, row: Row) -> Iterator[tuple[float, int]]:
    for k, power in enumerate(row.degrees):
        if power == 1:
            slope = layers(row.poly, k)[1]
            uses = sum(max(other.degrees[k], 0) for other in chart.active()) - 1
            cost = math.log2(len(row.poly) * len(slope)) * (1 + uses) / 6
            yield cost + (0 if chart.direction(slope) else 6) - (2 if k not in chart.box.floors else 0), k


def readings(start: Chart) -> Iterator[Chart]:
    """Homogeneous where that shortens the rows; with no last worlds; and by the chain rule."""
    lean, totals = start, start.simplices()
    for total in totals:
        with suppress(Useless):
            (even := lean.copy()).homogenise(total)
            lean = even if size(even.simplify()) <= size(lean) or len(totals) == 1 else lean
    yield lean
    if totals:
        with suppress(Useless):
            flat = start.copy()
            while left := flat.tidy().simplices():
                flat.solve(left[0], left[0].variables[-1])
            yield flat.simplify()
        yield from _chained(lean, lean.simplices())


def _starts(start: Chart) -> Iterator[Chart]:
    """The readings, and a single probability as a ray."""
    yield from readings(start)
    if len(totals := start.simplices()) == 1:
        with suppress(Useless):
            (even := start.copy()).homogenise(totals[0])
            even.rescale(totals[0])
            yield even.simplify()


def _chained(chart: Chart, totals: Sequence[Row]) -> list[Chart]:
    """Worlds whose positions differ in one bit are paired, and then the pairs are."""
    beam = [chart]
    for total in totals:
        level = [(each, _places(chart, total)) for each in beam]
        while len(level[0][1]) > 1:
            found = [each for parent, left in level for each in _paired(parent, left)]
            level = sorted(found, key=lambda each: size(each[0]))[: _ORDERS // len(totals) or 1]
            if not level:
                return []
        beam = [each for each, _ in level]
    return beam


def _places(chart: Chart, total: Row) -> dict[int, int]:
    """The variables by their positions, in the vector that they come from if there is one."""
    meanings = {k: chart.logic.atoms[chart.names[k]()] for k in total.variables}
    places = {x.position: k for k, x in meanings.items() if isinstance(x, Witness)}
    return places if len(places) == len(meanings) else dict(enumerate(meanings))


def _paired(chart: Chart, places: dict[int, int]) -> Iterator[tuple[Chart, dict[int, int]]]:
    """For each bit that tells some of the places apart."""
    if len(places) == 1:
        yield chart, places
    for bit in (1 << j for j in range(max(places).bit_length())):
        if len({place & bit for place in places}) > 1:
            with suppress(Useless):
                other, left = chart.copy(), dict[int, int]()
                for place, k in places.items():
                    if (i := left.get(place & ~bit)) is not None:
                        other.share(i, k)
                    left[place & ~bit] = k
                yield (other.simplify() if len(left) == 1 else other.tidy()), left
