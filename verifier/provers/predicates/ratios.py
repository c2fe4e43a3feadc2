"""Rational functions of a proof's numbers, in lowest terms. They are the coefficients of vectors."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from verifier.core.errors import Undecided
from verifier.core.polynomials import Atom, Factor, Monomial, Poly, Scalar, quotient
from verifier.provers.polynomials import from_flint

_MOST_ATOMS = 48
_RING = fmpq_mpoly_ctx.get(("x", _MOST_ATOMS), "lex")
_UNIT = _RING.constant(1)


class Ratio:
    __slots__ = ("bottom", "top")

    def __init__(self, top: fmpq_mpoly, bottom: fmpq_mpoly = _UNIT) -> None:
        if not bottom.is_one():
            common = top.gcd(bottom) * bottom.leading_coefficient()
            top, bottom = top / common, bottom / common
        self.top, self.bottom = top, bottom

    def __add__(self, other: Ratio) -> Ratio:
        if self.bottom == other.bottom:
            return Ratio(self.top + other.top, self.bottom)
        return Ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __neg__(self) -> Ratio:
        return Ratio(-self.top, self.bottom)

    def __mul__(self, other: Ratio) -> Ratio:
        if self is _ONE or other is _ONE:
            return other if self is _ONE else self
        return Ratio(self.top * other.top, self.bottom * other.bottom)

    def __truediv__(self, other: Ratio) -> Ratio:
        return Ratio(self.top * other.bottom, self.bottom * other.top)

    def __bool__(self) -> bool:
        return not self.top.is_zero()


def constant(value: fmpq) -> Ratio:
    return Ratio(_RING.constant(value))


@cache
def plain(value: int) -> Ratio:
    return constant(fmpq(value))


_ONE = plain(1)


class Numbers:
    """The atoms of some ratios, and a point at which their signs are read."""

    def __init__(self, value: Callable[[Atom], fmpq]) -> None:
        self._value, self._atoms = value, list[Atom]()
        self._point = [fmpq(0)] * _MOST_ATOMS

    def ratio(self, weight: fmpq, monomial: Monomial) -> Ratio:
        """An atom that is 0 at the point counts as 0."""
        top = _RING.constant(weight)
        for atom in monomial:
            if atom not in self._atoms:
                if len(self._atoms) == _MOST_ATOMS:
                    raise Undecided("a case has too many multiples of gambles")
                self._point[len(self._atoms)] = self._value(atom)
                self._atoms.append(atom)
            position = self._atoms.index(atom)
            top *= _RING.gen(position) if self._point[position] else 0
        return Ratio(top)

    def value(self, x: Ratio) -> fmpq:
        """0 where it has none."""
        bottom = x.bottom(*self._point) if not x.bottom.is_one() else fmpq(1)
        top = x.top.leading_coefficient() if x.top.is_constant() else x.top(*self._point)
        return top / bottom if bottom else bottom

    def scalar(self, x: Ratio) -> Scalar:
        """Each factor below has the sign that makes it positive at the point."""
        weight, parts = x.bottom.factor()
        bottom = []
        for part, times in parts:
            sign = 1 if part(*self._point) > 0 else -1
            bottom += [Factor(self._poly(part * sign), True)] * int(times)
            weight *= sign ** int(times)
        return quotient(self._poly(x.top / weight), bottom)

    def _poly(self, x: fmpq_mpoly) -> Poly:
        found = from_flint(x, [*self._atoms, *[0] * (_MOST_ATOMS - len(self._atoms))])
        return Poly({tuple(sorted(monomial)): weight for monomial, weight in found.terms.items()})
