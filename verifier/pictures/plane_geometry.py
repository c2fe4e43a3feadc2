"""The areas, edges and odd points of a set in the plane, found exactly.

The lines of the set's constraints cut each other into segments. Membership is constant along a segment and on each
side of it, so one test at its midpoint tells whether it is a border, and whether the set holds it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, groupby, pairwise
from typing import NamedTuple

from verifier.core.approximation import approximate
from verifier.core.errors import Undecided
from verifier.core.figures import Dot, Edge, Point, Shape
from verifier.core.numbers import ONE, ZERO, Real, magnitude, sign

Exact = tuple[Real, Real]
_STILL: Exact = (ZERO, ZERO)
_MOST_LINES = 80


class Limit(NamedTuple):
    """`a * x + b * y + c relation 0`."""

    a: Real
    b: Real
    c: Real
    relation: str = "="

    def at(self, point: Exact) -> Real:
        return self.a * point[0] + self.b * point[1] + self.c

    def holds(self, point: Exact, nudge: Exact) -> bool:
        """At the point, moved an infinitely small way towards `nudge`."""
        side = sign(self.at(point)) or sign(self.a * nudge[0] + self.b * nudge[1])
        return side == 0 if self.relation == "=" else side > 0 or (side == 0 and self.relation == ">=")


_AXES = Limit(ONE, ZERO, ZERO), Limit(ZERO, ONE, ZERO)
Cells = Sequence[Sequence[Limit]]  # the set is the union of these intersections


class _Segment(NamedTuple):
    start: Exact
    end: Exact
    included: bool
    left: bool  # whether the set covers that side
    right: bool

    @property
    def is_border(self) -> bool:
        return not self.left == self.right == self.included


def rounded(value: Real) -> float:
    found = float(approximate(value, 15))
    if abs(found) > 1e150:
        raise Undecided("its numbers are too large to draw")
    return found


def _rounded(point: Exact) -> Point:
    return rounded(point[0]), rounded(point[1])


def of_points(label: str, points: Sequence[Exact]) -> Shape:
    return Shape(label, dots=tuple(Dot(_rounded(point), True) for point in points))


def of_cells(label: str, cells: Cells, reach: Real, tick: Callable[[], None], mark_zero: bool) -> Shape:
    """The part of the set within `reach` of both axes. `tick` may stop the work.

    With `mark_zero`, the origin gets a dot whenever it is on a border.
    """
    lines = _lines([*cells, _AXES if mark_zero else ()])
    segments = [list(_segments(line, lines, cells, reach, tick)) for line in lines]
    areas = (_area(cell, reach) for cell in cells)
    return Shape(
        label,
        tuple(tuple(map(_rounded, area)) for area in areas if area),
        tuple(edge for along in segments for edge in _edges(along)),
        tuple(_dots([each for along in segments for each in along], cells, reach, mark_zero)),
    )


def landmarks(cells: Cells) -> Iterator[Exact]:
    """Points that a picture should take in: the corners of each cell, and where its sides come nearest to 0."""
    for cell in cells:
        lines = _lines([cell])
        nearest = [(line, Limit(line.b, -line.a, ZERO)) for line in lines]
        for first, second in (*combinations(lines, 2), *nearest):
            point = _crossing(first, second)
            if point and all(each.holds(point, _STILL) or not each.at(point) for each in cell):
                yield point


def _contains(cells: Cells, point: Exact, nudge: Exact = _STILL) -> bool:
    return any(all(limit.holds(point, nudge) for limit in cell) for cell in cells)


def _lines(cells: Cells) -> list[Limit]:
    lines: list[Limit] = []  # no set: equal irrational numbers may be written differently
    for a, b, c, _ in (limit for cell in cells for limit in cell):
        if (lead := a or b) and (line := Limit(a / lead, b / lead, c / lead)) not in lines:
            lines.append(line)
        if len(lines) > _MOST_LINES:
            raise Undecided("it has too many sides")
    return lines


def _crossing(first: Limit, second: Limit) -> Exact | None:
    if not (determinant := first.a * second.b - first.b * second.a):
        return None
    x, y = first.b * second.c - first.c * second.b, first.c * second.a - first.a * second.c
    return x / determinant, y / determinant


def _segments(
    line: Limit, lines: Sequence[Limit], cells: Cells, reach: Real, tick: Callable[[], None]
) -> Iterator[_Segment]:
    frame = [Limit(a, b, c) for a, b in ((ONE, ZERO), (ZERO, ONE)) for c in (reach, -reach)]
    crossings = filter(None, (_crossing(line, other) for other in (*lines, *frame)))
    stops = [point for point, _ in groupby(sorted(each for each in crossings if max(map(magnitude, each)) <= reach))]
    for start, end in pairwise(stops):
        tick()
        middle = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
        dx, dy = end[0] - start[0], end[1] - start[1]
        yield _Segment(start, end, *(_contains(cells, middle, nudge) for nudge in (_STILL, (-dy, dx), (dy, -dx))))


def _edges(along_one_line: Sequence[_Segment]) -> Iterator[Edge]:
    for _, group in groupby(along_one_line, lambda each: (each.included, each.left, each.right)):
        run = list(group)
        if (first := run[0]).is_border:
            yield Edge(_rounded(first.start), _rounded(run[-1].end), first.included, first.left - first.right)


def _dots(segments: Sequence[_Segment], cells: Cells, reach: Real, mark_zero: bool) -> Iterator[Dot]:
    """The ends of lone edges, and the points whose membership differs from that of what meets there."""
    meeting: dict[Point, tuple[Exact, list[_Segment]]] = {}
    for segment in segments:
        for point in (segment.start, segment.end):
            if max(map(magnitude, point)) < reach:
                meeting.setdefault(_rounded(point), (point, []))[1].append(segment)
    for at, (point, around) in meeting.items():
        included, borders = _contains(cells, point), [each for each in around if each.is_border]
        marked = len(borders) == 1 or (mark_zero and borders and point == _STILL)
        if marked or any(each.included != included for each in borders or around):
            yield Dot(at, included)


def _area(cell: Sequence[Limit], reach: Real) -> list[Exact]:
    """The corners of the cell's closure within reach, or none if it has no inside."""
    corners: list[Exact] = [(-reach, -reach), (reach, -reach), (reach, reach), (-reach, reach)]
    for limit in (each for each in cell if each.a or each.b):
        if limit.relation == "=" or not any(limit.at(corner) > 0 for corner in corners):
            return []
        corners = list(_clipped(corners, limit))
    return corners


def _clipped(corners: list[Exact], limit: Limit) -> Iterator[Exact]:
    for start, end in pairwise([*corners, corners[0]]):
        here, there = limit.at(start), limit.at(end)
        if here >= 0:
            yield start
        if sign(here) * sign(there) < 0:
            share = here / (here - there)
            yield start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])
