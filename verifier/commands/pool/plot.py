"""A picture of the findings: a row for each pool and, under those, one for each expert."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from flint import fmpq

from verifier.commands.pool.checks import Bounds
from verifier.commands.pool.findings import Findings
from verifier.commands.pool.pools import AVERAGE, HULL, INTERSECTION, Answer
from verifier.commands.pool.sources import USUAL_LEVELS
from verifier.commands.pool.summaries import quantile
from verifier.commands.pool.text import Writer
from verifier.core.figures import Point
from verifier.report.drawing import FAINT, MUTED, Drawing, Label, Path, rectangle, shortened, text_width, ticks
from verifier.space.scale import Scale

_COLOURS = {AVERAGE: "#17507f", HULL: "#7fa6cc", INTERSECTION: "#d97f00"}
_EXPERT = "#4a535d"
_MOST_NAMES = 100  # more experts are drawn closer together, and with no names
_ROW, _CURVE, _WIDE, _GUTTER = 12, 150, 420, 26  # points
_FAR = fmpq(10) ** 150  # floats end soon after its square
_OPEN = math.inf


class _Row(NamedTuple):
    name: str
    colour: str
    pick: Callable[[Answer], Bounds | None]


def draw(findings: Findings, titled: bool = True) -> Drawing:
    return list(_Picture(findings).items(titled))


def _float(value: fmpq) -> float:
    return float(max(-_FAR, min(value, _FAR)))


def _bar(left: float, right: float, middle: float, height: float) -> list[Point]:
    """A single value still shows."""
    extra = max(0.0, 2.5 - (right - left)) / 2
    return rectangle(left - extra, middle - height / 2, right - left + 2 * extra, height)


class _Picture:
    def __init__(self, findings: Findings) -> None:
        self.findings, worlds = findings, findings.assembly.worlds
        self.scale = worlds if isinstance(worlds, Scale) and findings.cumulative else None
        self.factor = 100 if findings.assembly.unit == "%" else 1
        shown = findings.events[: 3 if self.scale else 6]
        asked = {each.question.event for each in shown if each.question.given is None}
        cells = [] if self.scale else findings.likeliest(6 - len(shown))
        self.answers = shown + [each for each in cells if each.question.event not in asked]
        present = {AVERAGE: not findings.incoherent, HULL: bool(findings.coherent), INTERSECTION: findings.agreed}
        self.pools = [self._pool(rule) for rule in _COLOURS if present[rule]]
        self.rows = self.pools + sorted(map(self._expert, findings.coherent), key=self._rank)
        self.named = len(findings.coherent) <= _MOST_NAMES
        self.height = _ROW if self.named else _ROW * _MOST_NAMES / 2 / len(findings.coherent)
        steps = [_ROW + 3.0] * len(self.pools) + [self.height] * len(findings.coherent)
        self.middles = [y + 8 * (k >= len(self.pools)) for k, y in enumerate(accumulate(steps[:-1], initial=10.0))]
        self.bottom = self.middles[-1] + 10

    def _pool(self, rule: str) -> _Row:
        weighted = rule == AVERAGE and self.findings.assembly.weighted
        return _Row("weighted " * weighted + rule, _COLOURS[rule], lambda answer: answer.pools[rule])

    def _expert(self, k: int) -> _Row:
        return _Row(self.findings.callings[k], _EXPERT, lambda answer: answer.experts[k])

    def _rank(self, row: _Row) -> float:
        if self.scale:
            return sum(x for x in self._quantiles(row)[0] if abs(x) < _OPEN)
        return -sum(map(float, row.pick(self.answers[0]) or ()))

    def _quantiles(self, row: _Row) -> list[tuple[float, float]]:
        """Bounds on the median and on the low and the high quantile."""
        assert self.scale
        column = list(map(row.pick, self.findings.cumulative))
        found = (quantile(self.scale, self.findings.cumulative, column, level) for level in USUAL_LEVELS)
        return [
            (-_OPEN if x.lower is None else _float(x.lower), _OPEN if x.upper is None else _float(x.upper))
            for x in found
        ]

    def items(self, titled: bool) -> Iterator[Path | Label]:
        if titled:
            title = shortened(Writer(self.findings, False).title(), 110)
            yield Label((0, -_CURVE - 64 if self.scale else -44), title, size=11)
        for row, y in list(zip(self.rows, self.middles, strict=False))[: None if self.named else len(self.pools)]:
            yield Label((-10, y), shortened(row.name, 28), "end", 9 if row.colour == _EXPERT else 10, row.colour)
        if not self.named:
            yield Label((-10, self.bottom / 2), f"{len(self.findings.coherent):,} experts", "end", 10, _EXPERT)
        left, across = 0.0, 110 if self.scale else min(_WIDE, 600 / len(self.answers))
        if self.scale:
            yield from self._quantity(self.scale)
            left += _WIDE + _GUTTER
        for answer in self.answers:
            yield from self._event(answer, left, across)
            left += across + _GUTTER
        yield from (Label((0, self.bottom + 30 + 13 * k), x, size=9, colour=MUTED) for k, x in enumerate(self._key()))

    def _key(self) -> Iterator[str]:
        if self.scale:
            yield "Dark: where the median can lie. Pale: from the least 5% quantile to the greatest 95% quantile."
        if self.answers:
            hidden = not self.scale and len(self.findings.cells) > 6
            yield (
                "A bar runs from the lower to the upper probability."
                + f" Of {len(self.findings.cells):,} cells, the likeliest are shown." * hidden
            )
        if not self.findings.agreed:
            yield "There is no intersection, as the numbers conflict." + " Incoherent experts are left out." * bool(
                self.findings.incoherent
            )

    def _axis(self, marks: Sequence[tuple[float, str]], top: float) -> Iterator[Path | Label]:
        yield Path([[(x, top), (x, self.bottom)] for x, _ in marks], FAINT, 0.6)
        yield from (Label((x, self.bottom + 9), text, "middle", 8, MUTED) for x, text in marks)

    def _bars(self, spans: Sequence[tuple[float, float] | None], thickness: float, opacity: float) -> Iterator[Path]:
        """One for each row."""
        pieces: dict[str, list[list[Point]]] = {}
        for row, span, y in zip(self.rows, spans, self.middles, strict=False):
            height = thickness * (self.height if row.colour == _EXPERT else _ROW + 3)
            pieces.setdefault(row.colour, []).extend([_bar(*span, y, height)] if span else [])
        return (Path(own, fill=colour, opacity=opacity) for colour, own in pieces.items() if own)

    def _event(self, answer: Answer, left: float, across: float) -> Iterator[Path | Label]:
        name = answer.question.asked.replace("<=", "≤").replace(">=", "≥")
        room = max(16, int(len(name) * (across + _GUTTER - 6) / text_width(name)))
        yield Label((left + across / 2, -10), shortened(name, room), "middle")
        yield from self._axis([(left + across * k / 2, f"{50 * k}%") for k in range(3)], 0)
        found = (row.pick(answer) for row in self.rows)
        yield from self._bars(
            [x and (left + across * float(x.lower), left + across * float(x.upper)) for x in found], 0.65, 1
        )

    @cached_property
    def _boundaries(self) -> list[float]:
        assert self.scale
        return [_float(self.scale.cuts[each.question.event.bit_length() - 1][0]) for each in self.findings.cumulative]

    def _quantity(self, scale: Scale) -> Iterator[Path | Label]:
        spreads = list(map(self._quantiles, self.rows))
        finite = [x for own in spreads for ends in own for x in ends if abs(x) < _OPEN] or self._boundaries
        margin = (max(finite) - min(finite)) / 12 or abs(finite[0]) / 10 or 1
        low, high = min(finite) - margin, max(finite) + margin

        def place(value: float) -> float:
            return _WIDE * (max(low, min(value, high)) - low) / (high - low)

        marks = [
            (place(x / self.factor), text + "%" * (self.factor > 1))
            for x, text in ticks(low * self.factor, high * self.factor, 8)
        ]
        yield from self._axis(marks, -_CURVE - 24)
        yield from (Label((x, -14), text, "middle", 8, MUTED) for x, text in marks if len(self.rows) > 20)
        unit = self.findings.assembly.unit.strip("%")
        title = f"Probability that {shortened(scale.name, 40)} is at most this value" + f", in {unit}" * bool(unit)
        yield Label((0, -_CURVE - 40), title)
        yield from self._curves(place, _float(scale.step) if scale.step else 0)
        yield from self._bars([(place(own[1][0]), place(own[2][1])) for own in spreads], 0.35, 0.35)
        yield from self._bars([(place(own[0][0]), place(own[0][1])) for own in spreads], 0.65, 1)
        tips = [
            (x, side, y)
            for own, y in zip(spreads, self.middles, strict=False)
            for x, side, end in ((0, -1, own[1][0]), (_WIDE, 1, own[2][1]))
            if abs(end) == _OPEN
        ]
        if tips and self.named:  # an arrow's tip marks an open end
            yield Path([[(x, y - 3), (x + 5 * side, y), (x, y + 3)] for x, side, y in tips], fill=MUTED)

    def _curves(self, place: Callable[[float], float], step: float) -> Iterator[Path | Label]:
        """Between two boundaries, P(x <= t) lies from its lower bound at the first to its upper bound at the second.

        With a step, the last value below a boundary is one step down, and from there on the lower bound holds.
        """

        def level(share: float) -> float:
            return -24 - _CURVE * share

        def stairs(shares: list[float], shift: float) -> list[Point]:
            """Steps that are too narrow to see are joined."""
            points = [(0.0, level(shares[0]))]
            for boundary, share in zip(self._boundaries, shares[1:], strict=True):
                x = round(place(boundary - shift) * 2) / 2
                if len(points) > 1 and x == points[-1][0]:
                    points[-1] = x, level(share)
                elif abs(level(share) - points[-1][1]) > 0.05:
                    points += (x, points[-1][1]), (x, level(share))
            return [*points, (_WIDE, points[-1][1])]

        yield Path([[(0, level(k / 4)), (_WIDE, level(k / 4))] for k in range(5)], FAINT, 0.6)
        yield from (Label((-10, level(k / 4)), f"{25 * k}%", "end", 8, MUTED) for k in range(5))
        for row in sorted(self.pools, key=lambda row: row.colour != _COLOURS[HULL]):
            bounds = [x for answer in self.findings.cumulative if (x := row.pick(answer))]
            floor = stairs([0.0, *(float(x.lower) for x in bounds)], step)
            ceiling = stairs([*(float(x.upper) for x in bounds), 1.0], 0)
            if row.colour == _COLOURS[INTERSECTION]:  # an outline, as it lies within the average
                yield Path([floor, ceiling], row.colour, 1.4)
            else:
                opacity = 0.4 if row.colour == _COLOURS[HULL] else 0.85
                yield Path([floor + ceiling[::-1]], row.colour, 0.8, row.colour, opacity)
