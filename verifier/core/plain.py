"""The exact values that the Python library hands out, beside `Fraction` and the built-in containers."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Irrational:
    """A number that lies within `bounds`. `minimal_polynomial` is None if it has none, or none was found."""

    expression: str
    minimal_polynomial: str | None
    bounds: tuple[Fraction, Fraction]
    decimal: str

    def __float__(self) -> float:
        return float(self.decimal)


Number = Fraction | Irrational


@dataclass(frozen=True)
class Interval:
    """An end of None is infinite."""

    lower: Number | None
    upper: Number | None
    lower_closed: bool = True
    upper_closed: bool = True


@dataclass(frozen=True)
class Region:
    """A credal set or a set of gambles.

    If it is a finite union of polytopes, `polytopes` may hold points that span each; a lone member is a polytope of
    one point. Otherwise it is None, and `text` gives the constraints.
    """

    text: str
    polytopes: tuple[tuple[tuple[Number, ...], ...], ...] | None
