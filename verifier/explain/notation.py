"""Numbers, vectors and intervals as text and as JSON. Text is exact; a decimal after `≈` is only a guide."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from flint import fmpq

from verifier.core.approximation import approximate, bracket, root_between
from verifier.core.errors import Undecided
from verifier.core.numbers import ONE, Irrational, Real, base_logarithm, magnitude
from verifier.core.surds import UNIT, Base, Exponential, Logarithm, PolynomialRoot, Radicand, Surd
from verifier.geometry.intervals import Intervals


def exact(value: Real) -> str:
    if isinstance(value, fmpq):
        return str(value)
    plain = _plainest(value)
    if isinstance(plain, fmpq):
        return str(plain)
    if plain.denominator == {UNIT: ONE}:
        return _surd(plain.numerator)
    scale = ONE / max(map(abs, plain.denominator.values()))
    top, bottom = (_surd({m: c * scale for m, c in part.items()}) for part in (plain.numerator, plain.denominator))
    return f"({top}) / ({bottom})"


def _plainest(value: Irrational) -> Real:
    """A root of a quadratic in its usual form, and any other number as it is."""
    if len(value.numerator) + len(value.denominator) <= 6:
        with suppress(Undecided):
            if (polynomial := value.minimal_polynomial()).degree() <= 2:
                return root_between([int(c) for c in polynomial.coeffs()], *bracket(value, polynomial)) or value
    return value


def signed_sum(terms: Sequence[tuple[Real, str]]) -> str:
    """Coefficients with their factors; a factor may be empty."""
    text = ""
    for weight, factor in terms:
        size = exact(magnitude(weight)) if isinstance(weight, fmpq) else f"({exact(magnitude(weight))})"
        body = factor if factor and size == "1" else f"{size} * {factor}" if factor else size
        text += (" - " if text else "-") + body if weight < 0 else (" + " if text else "") + body
    return text or "0"


def _surd(surd: Surd) -> str:
    terms = [(weight, " * ".join(sorted(_power(*factor) for factor in monomial))) for monomial, weight in surd.items()]
    return signed_sum(sorted(terms, key=lambda term: term[1]))


def _power(base: Base, exponent: Fraction) -> str:
    if isinstance(base, Exponential):
        return f"exp({exact(fmpq(exponent.numerator, exponent.denominator) * base_logarithm(base))})"
    if isinstance(base, PolynomialRoot):
        text = f"root {base.index + 1} of ({polynomial_text(base.coefficients)})"
        return f"({text})" if exponent == 1 else f"({text})^{exponent}"
    text = (
        f"{'log' * isinstance(base, Logarithm)}({_surd(dict(base.terms))})"
        if isinstance(base, Radicand | Logarithm)
        else str(base)
    )
    return text if exponent == 1 else f"{text}^({exponent})"


def polynomial_text(coefficients: Sequence[int]) -> str:
    powers = [(fmpq(c), "" if k == 0 else "x" if k == 1 else f"x^{k}") for k, c in enumerate(coefficients) if c]
    return signed_sum(powers[::-1])


def is_long(value: Real) -> bool:
    return isinstance(value, Irrational) or (value.q > 1 and max(value.q, abs(value.p)) > 999)


def number(value: Real) -> str:
    return f"{exact(value)} (≈ {approximate(value)})" if is_long(value) else exact(value)


def brief(value: Real) -> str:
    """For the cells of a table, where a long number would not fit."""
    return f"≈ {approximate(value)}" if is_long(value) and len(exact(value)) > 9 else exact(value)


def vector(entries: Sequence[Real]) -> str:
    text = "(" + ", ".join(map(exact, entries)) + ")"
    return f"{text} ≈ ({', '.join(map(approximate, entries))})" if any(map(is_long, entries)) else text


def line(intervals: Intervals, short: bool = False) -> str:
    def written(write: Any) -> str:
        if all(each.is_point for each in intervals):
            inside = ", ".join(write(each.low) for each in intervals)
            return inside if len(intervals) == 1 else "{" + inside + "}"
        return " or ".join(
            f"{{{write(each.low)}}}"
            if each.is_point
            else f"{'[' if each.low_closed else '('}{'-inf' if each.low is None else write(each.low)}, "
            f"{'inf' if each.high is None else write(each.high)}{']' if each.high_closed else ')'}"
            for each in intervals
        )

    if not any(end is not None and is_long(end) for each in intervals for end in each[:2]):
        return written(exact)
    return f"≈ {written(approximate)}" if short else f"{written(exact)} (≈ {written(approximate)})"


def number_json(value: Real) -> Any:
    if isinstance(value, fmpq):
        return str(value)
    try:
        polynomial = value.minimal_polynomial()
    except Undecided:
        polynomial = None
    if polynomial is not None and polynomial.degree() == 1:
        return str(-fmpq(polynomial[0], polynomial[1]))
    return {
        "minimal_polynomial": None if polynomial is None else polynomial_text([int(c) for c in polynomial.coeffs()]),
        "interval": [str(end) for end in bracket(value, polynomial)],
        "decimal": approximate(value, 16),
        "expression": exact(value),
    }


def line_json(intervals: Intervals) -> Any:
    if len(intervals) == 1 and intervals[0].is_point and intervals[0].low is not None:
        return number_json(intervals[0].low)
    ends = [[None if end is None else number_json(end) for end in each[:2]] for each in intervals]
    return {
        "intervals": [
            {"lower": low, "upper": high, "lower_closed": each.low_closed, "upper_closed": each.high_closed}
            for each, (low, high) in zip(intervals, ends, strict=True)
        ]
    }
