"""The simplex method of Dutertre and de Moura, which resumes from its last basis. Each monomial is a variable.

A value is a pair: a number, and a multiple of an infinitesimal that makes strict bounds exact.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from verifier.core.clock import Clock
from verifier.core.linear import Linear
from verifier.core.numbers import ONE, ZERO, Irrational, Real, magnitude
from verifier.core.polynomials import Monomial, Poly
from verifier.kernel.logic import Formula
from verifier.provers.lp.simplex import TooLong, add_to

Values = dict[Monomial, Real]  # a monomial that is left out is 0
Value = tuple[Real, Real]
_MOST_PIVOTS = 120  # for one system
_MOST_TERMS = 40
_STALLS = 50  # pivots before Bland's rule, which cannot cycle, takes over


class Clash(NamedTuple):
    """Positive multipliers that add some literals up to a contradiction."""

    multipliers: dict[Formula, Real]


class Bound(NamedTuple):
    """`literal` says `side * (variable - limit) >= 0`, and its polynomial is `scale` times that."""

    variable: int
    side: int
    limit: Value
    scale: Real
    literal: Formula


class Tableau:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.numbers: dict[Poly | Monomial, int] = {}
        self.forms: dict[int, Linear] = {}  # of the variables that stand for sums
        self.rows: dict[int, Linear] = {}  # the basic variables, in terms of the others
        self.values: dict[int, Value] = {}  # of the variables that are in the tableau
        self.monomials: dict[int, Monomial] = {}

    def _variable(self, key: Poly | Monomial) -> int:
        if key not in self.numbers:
            form = {self._variable(m): weight for m, weight in key.terms.items()} if isinstance(key, Poly) else {}
            number = self.numbers[key] = len(self.numbers)
            if isinstance(key, Poly):
                self.forms[number] = form
            else:
                self.monomials[number], self.values[number] = key, (ZERO, ZERO)
        return self.numbers[key]

    def bound(self, poly: Poly, literal: Formula) -> Bound:
        first = min(filter(None, poly.terms))
        lead = poly.terms[first]
        form = {monomial: weight / lead for monomial, weight in poly.terms.items() if monomial}
        side = 1 if (lead > 0) == (literal > 0) else -1
        limit = -poly.terms.get((), ZERO) / lead, ONE * side if literal > 0 else ZERO
        return Bound(self._variable(Poly(form) if len(form) > 1 else first), side, limit, magnitude(lead), literal)

    def solve(self, bounds: Sequence[Bound]) -> Values | Clash:
        """Raises TooLong if it takes many pivots. The tableau is then dense, and no longer worth resuming."""
        held: dict[tuple[int, int], Bound] = {}
        for bound in bounds:
            old = held.get(bound[:2])
            if old is None or _breaks(old.limit, bound):
                held[bound[:2]] = bound
                facing = held.get((bound.variable, -bound.side))
                if facing and _breaks(facing.limit, bound):
                    return _clash([(bound, ONE), (facing, ONE)])
        for variable in [k for k in self.rows if k in self.forms and (k, 1) not in held and (k, -1) not in held]:
            del self.rows[variable], self.values[variable]
        for bound in held.values():
            if bound.variable not in self.values:
                self._add_row(bound.variable)
        for bound in held.values():
            if bound.variable not in self.rows and _breaks(self.values[bound.variable], bound):
                self._move(bound.variable, bound.limit)
        return self._settle(held) or self._point(held)

    def _add_row(self, variable: int) -> None:
        row: Linear = {}
        for k, weight in self.forms[variable].items():
            add_to(row, weight, self.rows.get(k, {k: ONE}))
        real, tiny = (sum((w * self.values[k][j] for k, w in self.forms[variable].items()), ZERO) for j in (0, 1))
        self.rows[variable], self.values[variable] = row, (real, tiny)

    def _move(self, variable: int, target: Value) -> None:
        values = self.values
        real, tiny = target[0] - values[variable][0], target[1] - values[variable][1]
        values[variable] = target
        for basic, row in self.rows.items():
            if variable in row:
                values[basic] = values[basic][0] + row[variable] * real, values[basic][1] + row[variable] * tiny

    def _settle(self, held: dict[tuple[int, int], Bound]) -> Clash | None:
        pivots, rows, values = 0, self.rows, self.values
        while broken := [each for (k, _), each in held.items() if k in rows and _breaks(values[k], each)]:
            self.clock.tick()
            pivots += 1
            if pivots > _MOST_PIVOTS:
                raise TooLong
            bound = min(broken, key=lambda x: x.variable if pivots > _STALLS else len(rows[x.variable]))
            row = rows[bound.variable]
            if any(map(_is_swollen, (*values[bound.variable], *row.values()))):
                raise TooLong
            stops = {k: held.get((k, -bound.side if weight > 0 else bound.side)) for k, weight in row.items()}
            blocked = {k: stop for k, stop in stops.items() if stop and stop.limit == values[k]}
            if len(blocked) == len(row):
                return _clash([(bound, ONE), *((stop, magnitude(row[k])) for k, stop in blocked.items())])
            entering = min(row.keys() - blocked.keys())
            now, start = values[bound.variable], values[entering]
            real, tiny = (start[j] + (bound.limit[j] - now[j]) / row[entering] for j in (0, 1))
            self._move(entering, (real, tiny))
            self._pivot(bound.variable, entering)
        return None

    def _pivot(self, leaving: int, entering: int) -> None:
        row = self.rows.pop(leaving)
        scale = -ONE / row.pop(entering)
        solved = {k: weight * scale for k, weight in row.items()} | {leaving: -scale}
        for other in self.rows.values():
            if entering in other:
                add_to(other, other.pop(entering), solved)
        self.rows[entering] = solved

    def _point(self, held: dict[tuple[int, int], Bound]) -> Values:
        """The infinitesimal becomes a power of 1/2 that keeps every bound."""
        delta: Real = ONE
        for (k, side), bound in held.items():
            room, shrinking = (side * (self.values[k][j] - bound.limit[j]) for j in (0, 1))
            while shrinking < 0 and room + delta * shrinking <= 0:
                delta /= 2
        used = {each for k, _ in held for each in self.forms.get(k, [k])}
        found = ((self.monomials[k], self.values[k]) for k in used)
        return {monomial: real + delta * tiny if tiny else real for monomial, (real, tiny) in found} | {(): ONE}


def _is_swollen(x: Real) -> bool:
    """Quotients of irrational numbers are not cancelled, so each pivot may square their length."""
    return type(x) is Irrational and len(x.numerator) * len(x.denominator) > _MOST_TERMS


def _breaks(value: Value, bound: Bound) -> bool:
    return value < bound.limit if bound.side > 0 else value > bound.limit


def _clash(bounds: list[tuple[Bound, Real]]) -> Clash:
    return Clash({bound.literal: times / bound.scale for bound, times in bounds})
