"""What a picture shows, as plain data. Shapes are worked out exactly; only their coordinates are then rounded."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

Point = tuple[float, float]


class Edge(NamedTuple):
    start: Point
    end: Point
    included: bool
    inside: int  # 1 if the set lies only to its left, -1 if only to its right, else 0


class Dot(NamedTuple):
    """A point that the areas and edges around it would misrepresent."""

    at: Point
    included: bool


@dataclass(frozen=True)
class Shape:
    """A set in the plane. Its areas are convex, run anticlockwise and may overlap."""

    label: str
    areas: tuple[tuple[Point, ...], ...] = ()
    edges: tuple[Edge, ...] = ()
    dots: tuple[Dot, ...] = ()


@dataclass(frozen=True)
class Triangle:
    """Credences on three worlds. A point holds the probabilities of the first two."""

    worlds: tuple[str, ...]
    shapes: tuple[Shape, ...]
    notes: tuple[str, ...] = ()  # what is left out


@dataclass(frozen=True)
class Plane:
    """Gambles on two worlds, with payoffs up to `reach` in size."""

    worlds: tuple[str, ...]
    shapes: tuple[Shape, ...]
    reach: float
    notes: tuple[str, ...] = ()


class Stretch(NamedTuple):
    """An interval. An end of None is infinite."""

    low: float | None
    high: float | None
    low_included: bool
    high_included: bool


class Bar(NamedTuple):
    stretches: tuple[Stretch, ...]
    text: str


@dataclass(frozen=True)
class Series:
    label: str
    bars: tuple[Bar, ...]  # one for each row of the chart


@dataclass(frozen=True)
class Chart:
    """Sets of values: for each credence the probabilities of each world, or else plain numbers."""

    rows: tuple[str, ...]
    series: tuple[Series, ...]
    probabilities: bool
    notes: tuple[str, ...] = ()


Figure = Triangle | Plane | Chart


def labels(figure: Figure) -> list[str]:
    """Of what is drawn."""
    if isinstance(figure, Chart):
        return [each.label for each in figure.series] if figure.probabilities else list(figure.rows)
    return [shape.label for shape in figure.shapes]
