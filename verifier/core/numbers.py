"""Exact real numbers: rationals, and quotients of surds for roots, logarithms and exponentials."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce

from flint import arb, ctx, fmpq, fmpz_poly

from verifier.core import limits, surds
from verifier.core.errors import Code, Undecided, ValueFault
from verifier.core.surds import UNIT, Base, Exponential, Logarithm, PolynomialRoot, Radicand, Surd


class Irrational:
    """numerator / denominator, where the denominator is positive. Comparisons are exact."""

    __slots__ = ("denominator", "numerator")
    __hash__ = None  # type: ignore[assignment]  # equal numbers may be written differently

    def __init__(self, numerator: Surd, denominator: Surd) -> None:
        self.numerator, self.denominator = numerator, denominator

    def __add__(self, other: Real | int) -> Real:
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        top, bottom = _parts(other)
        if bottom == self.denominator:
            return _quotient(surds.add(self.numerator, top), bottom)
        crossed = surds.add(surds.multiply(self.numerator, bottom), surds.multiply(top, self.denominator))
        return _quotient(crossed, surds.multiply(self.denominator, bottom))

    def __mul__(self, other: Real | int) -> Real:
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        top, bottom = _parts(other)
        if top == self.denominator:
            return _quotient(self.numerator, bottom)
        if bottom == self.numerator:
            return _quotient(top, self.denominator)
        return _quotient(surds.multiply(self.numerator, top), surds.multiply(self.denominator, bottom))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Irrational:
        return Irrational(surds.add({}, self.numerator, -1), self.denominator)

    def __sub__(self, other: Real | int) -> Real:
        return self + -other

    def __rsub__(self, other: Real | int) -> Real:
        return -self + other

    def __truediv__(self, other: Real | int) -> Real:
        return self * (ONE / other)

    def __rtruediv__(self, other: Real | int) -> Real:
        direction = surds.sign(self.numerator)
        if not direction:
            raise ZeroDivisionError
        return _quotient(surds.add({}, self.denominator, direction), surds.add({}, self.numerator, direction)) * other

    def __bool__(self) -> bool:
        return surds.sign(self.numerator) != 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _OPERANDS) and not self - other

    def __lt__(self, other: Real | int) -> bool:
        return sign(self - other) < 0

    def __le__(self, other: Real | int) -> bool:
        return sign(self - other) <= 0

    def __gt__(self, other: Real | int) -> bool:
        return sign(self - other) > 0

    def __ge__(self, other: Real | int) -> bool:
        return sign(self - other) >= 0

    def enclose(self) -> arb:
        return surds.enclose(self.numerator) / surds.enclose(self.denominator)

    def minimal_polynomial(self) -> fmpz_poly:
        """Raises Undecided for a logarithm or an exponential, and where the degree is too high."""
        factors = [factor for factor, _ in surds.annihilator(self.numerator, self.denominator).numer().factor()[1]]
        precision = 64
        while len(factors) > 1:
            with ctx.workprec(precision):
                ball = self.enclose()
                factors = [factor for factor in factors if factor(ball).contains(0)]
            precision *= 2
        return factors[0]


Real = fmpq | Irrational
_OPERANDS = (int, fmpq, Irrational)
_POSITIVE = (int, Radicand, Exponential)  # the bases that are always above 0
ZERO, ONE = fmpq(0), fmpq(1)


def _parts(value: Real | int) -> tuple[Surd, Surd]:
    if isinstance(value, Irrational):
        return value.numerator, value.denominator
    return ({UNIT: fmpq(value)} if value else {}), {UNIT: ONE}


def _quotient(numerator: Surd, denominator: Surd) -> Real:
    """Rational where the two are proportional. The denominator is positive."""
    if not numerator:
        return ZERO
    monomial, scale = next(iter(denominator.items()))
    ratio = numerator.get(monomial, ZERO) / scale
    if numerator.keys() == denominator.keys() and not surds.add(numerator, denominator, -ratio):
        return ratio
    if len(denominator) == 1 and all(isinstance(base, int | Exponential) for base, _ in monomial):
        inverse = surds.add({}, surds.reduced({base: -exponent for base, exponent in monomial}), 1 / scale)
        return Irrational(surds.multiply(numerator, inverse), {UNIT: ONE})
    return Irrational(numerator, denominator)


def sign(value: Real) -> int:
    if isinstance(value, Irrational):
        return surds.sign(value.numerator)
    return (value > 0) - (value < 0)


def total(values: Iterable[Real]) -> Real:
    return sum(values, ZERO)


def product(values: Iterable[Real]) -> Real:
    result: Real = ONE
    for value in values:
        result *= value
    return result


def magnitude(value: Real) -> Real:
    return -value if value < 0 else value


def power(base: Real, exponent: Real) -> Real | None:
    """None where there is no value: 0 to a negative power, and an even root or irrational power of a negative."""
    if not base:
        return None if exponent < 0 else ZERO if exponent else ONE
    if base == 1:
        return ONE
    if isinstance(exponent, Irrational):
        with suppress(*[Undecided] * (base > 0)):  # only a negative base needs to know if the exponent is a fraction
            if (polynomial := exponent.minimal_polynomial()).degree() == 1:
                return power(base, -fmpq(polynomial[0], polynomial[1]))
        return exponential(exponent * logarithm(base)) if base > 0 else None
    if base < 0:
        magnitude = power(-base, exponent) if exponent.q % 2 else None
        return magnitude if magnitude is None or exponent.p % 2 == 0 else -magnitude
    _require_modest(base, exponent)
    if isinstance(base, fmpq) and exponent.q == 1:
        return base ** int(exponent.p)
    top, bottom = (_surd_power(part, Fraction(abs(int(exponent.p)), int(exponent.q))) for part in _parts(base))
    return _quotient(top, bottom) if exponent >= 0 else _quotient(bottom, top)


def _digits(surd: Surd) -> float:
    """About how many digits each further factor of the surd adds to a power of it."""
    most = Fraction(10**9)
    sizes = (
        math.log10(max(abs(int(weight.p)), int(weight.q)))
        + sum(math.log10(base if isinstance(base, int) else 2) * float(min(abs(k), most)) for base, k in monomial)
        for monomial, weight in surd.items()
    )
    return max(sizes) + math.log10(len(surd))


def _require_modest(base: Real, exponent: fmpq) -> None:
    digits = Fraction(max(map(_digits, _parts(base)))) * abs(int(exponent.p))
    if digits > limits.NUMBER_DIGITS * int(exponent.q) or exponent.q > limits.ROOT_INDEX:
        message = f"this power is past the limit of {limits.NUMBER_DIGITS:,} digits and roots of index 10^12"
        raise ValueFault(Code.LIMIT, message, "use a smaller exponent")


def _surd_power(surd: Surd, exponent: Fraction) -> Surd:
    """A positive surd to a non-negative power."""
    (monomial, coefficient), *others = surd.items()
    if not others and all(isinstance(base, _POSITIVE) for base, _ in monomial):
        powers: dict[Base, Fraction] = surds.prime_powers(coefficient)
        for base, times in monomial:
            powers[base] = powers.get(base, Fraction(0)) + times
        return surds.reduced({base: times * exponent for base, times in powers.items()})
    result = surds.single(Radicand(frozenset(surd.items())), exponent % 1) if exponent % 1 else {UNIT: ONE}
    whole = int(exponent)
    while whole:
        if whole % 2:
            result = surds.multiply(result, surd)
        whole //= 2
        surd = surds.multiply(surd, surd) if whole else surd
    return result


def logarithm(value: Real) -> Real:
    """The natural logarithm of a positive number, as a sum over its primes and its other evident factors."""
    top, bottom = map(_surd_logarithm, _parts(value))
    return top - bottom


def _surd_logarithm(surd: Surd) -> Real:
    (monomial, _), *others = surd.items()
    content = abs(reduce(fmpq.gcd, surd.values()))
    parts = list(surds.prime_powers(content).items())
    if others or not all(isinstance(base, _POSITIVE) for base, _ in monomial):
        rest = _logarithm_of(surds.add({}, surd, 1 / content))
    else:
        parts, rest = parts + list(monomial), ZERO
    return rest + total(fmpq(times.numerator, times.denominator) * base_logarithm(base) for base, times in parts)


def base_logarithm(base: Base) -> Real:
    """Of one of the bases that are always above 0."""
    if isinstance(base, Exponential):
        return _quotient({base.monomial: ONE}, dict(base.over))
    if isinstance(base, Radicand):
        return _surd_logarithm(dict(base.terms))
    assert isinstance(base, int), base
    return _logarithm_of({UNIT: fmpq(base)})


def _logarithm_of(surd: Surd) -> Real:
    return Irrational(surds.single(Logarithm(frozenset(surd.items()))), {UNIT: ONE})


def exponential(value: Real) -> Real:
    """A product with a factor for each term of the value. A multiple of a logarithm gives a power."""
    if magnitude(value) > 2 * limits.NUMBER_DIGITS:
        message = f"this exponential is past the limit of {limits.NUMBER_DIGITS:,} digits"
        raise ValueFault(Code.LIMIT, message, "use a smaller exponent")
    top, bottom = _parts(value)
    content = abs(reduce(fmpq.gcd, bottom.values()))
    over = surds.add({}, bottom, 1 / content)
    result: Real = ONE
    for monomial, weight in surds.add({}, top, 1 / content).items():
        match list(monomial):
            case [(Logarithm(terms), 1)] if over == {UNIT: ONE}:
                factor = power(_quotient(dict(terms), over), weight)
                assert factor is not None
            case _:
                base = Exponential(monomial, frozenset(over.items()))
                factor = Irrational(surds.single(base, Fraction(int(weight.p), int(weight.q))), {UNIT: ONE})
        result *= factor
    return result


def root_at(coefficients: Sequence[int], index: int) -> Real | None:
    """A real root, counted from the left. None unless the polynomial is irreducible, above degree 2, and has it."""
    polynomial = fmpz_poly(list(coefficients))
    if polynomial.degree() < 3 or polynomial.factor()[1] != [(polynomial, 1)]:
        return None
    root = PolynomialRoot(tuple(int(c) for c in polynomial.coeffs()), index)
    return Irrational(surds.single(root), {UNIT: ONE}) if 0 <= index < len(surds.real_roots(polynomial)) else None
