"""Linear constraints, and the answers that a linear solver may propose about them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from verifier.core.numbers import Real

CONSTANT = -1  # the variable whose value is always 1
Linear = dict[int, Real]  # non-zero coefficients by variable; never changed once built
Point = Mapping[int, Real]  # a variable left out is 0
Relation = Literal[">", ">=", "="]


class Row(NamedTuple):
    """`form relation 0`."""

    form: Linear
    relation: Relation


@dataclass(frozen=True)
class Infeasible:
    """Multipliers, by position of the row, that add the rows up to a negative constant."""

    multipliers: Mapping[int, Real]


@dataclass(frozen=True)
class Optimal:
    """A point, and multipliers that add the rows up to `objective(point) - objective`."""

    point: Point
    multipliers: Mapping[int, Real]


@dataclass(frozen=True)
class Unbounded:
    """A point, and a direction from it that keeps the rows and raises the objective."""

    point: Point
    direction: Point


Answer = Infeasible | Optimal | Unbounded


class Maximizer(Protocol):
    def __call__(self, rows: Sequence[Row], objective: Linear) -> Answer:
        """Maximise over the rows, reading `>` as `>=`."""
