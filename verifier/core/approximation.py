"""Finding and approximating irrational numbers, for the search and for display. No proof rests on it."""

from __future__ import annotations

from collections.abc import Sequence

from flint import arb, ctx, fmpq, fmpz, fmpz_poly

from verifier.core import surds
from verifier.core.numbers import ONE, Irrational, Real, power
from verifier.core.surds import UNIT, PolynomialRoot


def roots(coefficients: Sequence[int]) -> list[Real]:
    """The real roots of a polynomial, each once."""
    found: list[Real] = []
    for factor, _ in fmpz_poly(list(coefficients)).factor()[1]:
        whole = tuple(int(c) for c in factor.coeffs())
        if len(whole) == 2:
            found.append(fmpq(-whole[0], whole[1]))
        elif len(whole) == 3:
            c, b, a = whole
            root = power(fmpq(b * b - 4 * a * c), fmpq(1, 2))
            found += [] if root is None else [(-b + root) / (2 * a), (-b - root) / (2 * a)]
        else:
            count = len(surds.real_roots(factor))
            found += [Irrational(surds.single(PolynomialRoot(whole, k)), {UNIT: ONE}) for k in range(count)]
    return found


def root_between(coefficients: Sequence[int], low: fmpq, high: fmpq) -> Real | None:
    """The root of a polynomial in [low, high], or None unless there is exactly one."""
    inside = [root for root in roots(coefficients) if low <= root <= high]
    return inside[0] if len(inside) == 1 else None


def bracket(value: Irrational, polynomial: fmpz_poly | None = None) -> tuple[fmpq, fmpq]:
    """Decimals close below and above the value, with no other root of `polynomial` between them."""
    places = 12
    while True:
        with ctx.workprec(8 * places):
            ball = value.enclose() * 10**places
            if ball.rad() < 1:
                low, high = (fmpq(_floor(ball.mid()) + shift, 10**places) for shift in (-1, 2))
                around = arb(low).union(arb(high))
                if polynomial is None or sum(root.overlaps(around) for root in surds.real_roots(polynomial)) == 1:
                    return low, high
        places *= 2


def _floor(point: arb) -> fmpz:
    mantissa, exponent = point.man_exp()
    return (mantissa * fmpq(2) ** int(exponent)).floor()


def approximate(value: Real, digits: int = 4) -> str:
    """A decimal with this many significant digits, for display only."""
    if not value:
        return "0"
    precision = 8 * digits + 32
    while True:
        with ctx.workprec(precision):
            ball = value.enclose() if isinstance(value, Irrational) else arb(value)
            if ball.rel_accuracy_bits() > 4 * digits + 10:
                return ball.mid().str(digits, radius=False)
        precision *= 2
