"""Numbers, gambles and events as polynomials over one denominator.

NOTE(no-division): z3 gives x / 0 an arbitrary value, so no formula holds a division. A quotient carries the condition
under which it has a value, and there its denominator is positive.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from verifier.core.errors import Undecided
from verifier.core.numbers import Real
from verifier.encode import functions
from verifier.encode.formulas import FALSE, TRUE, Formula, atom, both, conjunction, either, negation
from verifier.encode.functions import choose
from verifier.encode.polynomials import ONE, ZERO, Poly, Symbol, of, product, total
from verifier.encode.sharing import shared


class Quotient(NamedTuple):
    """A number has one top. An event has a top for each world, which is 0 or 1."""

    tops: tuple[Poly, ...]
    bottom: Poly = ONE
    defined: Formula = TRUE

    @property
    def top(self) -> Poly:
        return self.tops[0]

    def entry(self, position: int) -> Quotient:
        return Quotient((self.tops[position],), self.bottom, self.defined)

    def requiring(self, *conditions: Formula) -> Quotient:
        return Quotient(self.tops, self.bottom, both(self.defined, *conditions))


def quotient(tops: Iterable[Poly], bottom: Poly = ONE, defined: Formula = TRUE) -> Quotient:
    scale = bottom.constant
    if scale is None or scale == 1:
        tops = tuple(tops)
        whole = all(not top.terms or top == bottom for top in tops)
        return (
            Quotient(tuple(ONE if top.terms else ZERO for top in tops), ONE, defined)
            if whole
            else Quotient(tops, bottom, defined)
        )
    return Quotient(tuple(top.scaled(1 / Fraction(scale or 1)) for top in tops), ONE, defined if scale > 0 else FALSE)


def of_symbols(symbols: Sequence[Symbol], bottom: Poly = ONE) -> Quotient:
    return Quotient(tuple(map(of, symbols)), bottom)


def of_reals(values: Sequence[Real]) -> Quotient:
    return stacked([Quotient((top,), bottom) for top, bottom in map(functions.real, values)])


def aligned(values: Sequence[Quotient]) -> tuple[list[tuple[Poly, ...]], Poly, Formula]:
    """The tops over one bottom, with numbers spread over every world."""
    bottoms = list(dict.fromkeys(value.bottom for value in values))
    width = max((len(value.tops) for value in values), default=1)
    others = {bottom: product(other for other in bottoms if other != bottom) for bottom in bottoms}
    tops = [tuple(top * others[x.bottom] for top in x.tops) * (width // len(x.tops)) for x in values]
    return tops, product(bottoms), conjunction(value.defined for value in values)


def stacked(numbers: Sequence[Quotient]) -> Quotient:
    tops, bottom, defined = aligned(numbers)
    return Quotient(tuple(each[0] for each in tops), bottom, defined)


def add(values: Sequence[Quotient]) -> Quotient:
    tops, bottom, defined = aligned(values)
    return quotient(map(total, zip(*tops, strict=True)) if tops else [ZERO], bottom, defined)


def times(left: Quotient, right: Quotient) -> Quotient:
    if len(left.tops) < len(right.tops):
        left, right = right, left
    defined = both(left.defined, right.defined)
    if len(right.tops) == 1 and right.top == left.bottom:
        return quotient(left.tops, right.bottom, defined)
    if len(left.tops) == 1 and left.top == right.bottom:
        return quotient(right.tops, left.bottom, defined)
    factors = right.tops * (len(left.tops) // len(right.tops))
    return quotient((a * b for a, b in zip(left.tops, factors, strict=True)), left.bottom * right.bottom, defined)


def multiply(values: Sequence[Quotient]) -> Quotient:
    result = Quotient((ONE,))
    for value in values:
        result = times(value, result)
    return result


def _over(tops: Sequence[Poly], divisor: Poly, defined: Formula) -> Quotient:
    """Divides by a polynomial of any sign."""
    defined = both(defined, atom(divisor, "!="))
    if divisor.nonnegative:
        return quotient(tops, divisor, defined)
    positive = atom(divisor, ">")
    return quotient((choose(positive, top, -top) for top in tops), functions.magnitude(divisor), defined)


def divide(left: Quotient, right: Quotient) -> Quotient:
    if len(right.tops) > 1:
        return stacked([divide(left.entry(k % len(left.tops)), right.entry(k)) for k in range(len(right.tops))])
    defined = both(left.defined, right.defined)
    if left.bottom == right.bottom:
        return _over(left.tops, right.top, defined)
    partial = _over([top * right.bottom for top in left.tops], right.top, defined)
    return quotient(partial.tops, partial.bottom * left.bottom, partial.defined)


def power(base: Quotient, exponent: Quotient) -> Quotient:
    if len(set(exponent.tops)) > 1:
        return stacked([power(base.entry(k % len(base.tops)), exponent.entry(k)) for k in range(len(exponent.tops))])
    value = exponent.top.constant
    if value is None or exponent.bottom != ONE:
        raise Undecided("an exponent depends on a variable or is irrational, which real arithmetic cannot state")
    whole, index = abs(value.numerator), value.denominator
    tops, bottom, defined = base.tops, base.bottom, both(base.defined, exponent.defined)
    if index > 1:
        roots = [functions.root(top, index) for top in tops]
        if index % 2:
            roots = [choose(atom(top, ">="), each, -each) for top, each in zip(tops, roots, strict=True)]
        else:
            defined = both(defined, *(atom(top, ">=") for top in tops))
        tops, bottom = tuple(roots), functions.root(bottom, index)
    result = quotient((functions.power(top, whole) for top in tops), bottom**whole, defined)
    return divide(Quotient((ONE,)), result) if value < 0 else result


def extremum(op: str, values: Sequence[Quotient]) -> Quotient:
    if not values:
        return Quotient((ZERO,), ONE, FALSE)
    tops, bottom, defined = aligned(values)
    return quotient((functions.extremum(op, column) for column in zip(*tops, strict=True)), bottom, defined)


def best(op: str, numbers: Sequence[Quotient]) -> Quotient:
    """The least ("min") or greatest of those numbers that have a value."""
    numbers = [each for each in dict.fromkeys(numbers) if each.defined is not FALSE]
    if len({(each.defined, each.bottom) for each in numbers}) <= 1:
        return extremum(op, numbers)
    leader, *others = numbers
    for each in others:
        ahead = compare(each, "<" if op == "min" else ">", leader)
        taken = both(each.defined, either(negation(leader.defined), ahead))
        leader = select(taken, each, leader)._replace(defined=either(each.defined, leader.defined))
    return leader


def select(condition: Formula, then: Quotient, otherwise: Quotient) -> Quotient:
    tops = (choose(condition, a, b) for a, b in zip(then.tops, otherwise.tops, strict=True))
    defined = either(both(condition, then.defined), both(negation(condition), otherwise.defined))
    return quotient(
        tops,
        choose(condition, then.bottom, otherwise.bottom),
        TRUE if then.defined is otherwise.defined is TRUE else defined,
    )


def compare(left: Quotient, relation: str, right: Quotient) -> Formula:
    """At every world, where both have a value."""
    if relation in ("<", "<="):
        left, relation, right = right, relation.replace("<", ">"), left
    return shared((left[:2], relation, right[:2]), lambda: _compared(left, relation, right))


def _compared(left: Quotient, relation: str, right: Quotient) -> Formula:
    (highs, lows), _, _ = aligned([left, right])
    return conjunction(atom(a - b, relation) for a, b in zip(highs, lows, strict=True))


def dot(masses: Quotient, payoffs: Quotient) -> Quotient:
    top = total(a * b for a, b in zip(masses.tops, payoffs.tops, strict=True) if b.terms)
    return quotient([top.on_simplex()], masses.bottom * payoffs.bottom, both(masses.defined, payoffs.defined))


def is_nonnegative(value: Quotient) -> Formula:
    return conjunction(atom(top, ">=") for top in value.tops)


def is_probability(value: Quotient) -> Formula:
    return both(is_nonnegative(value), atom((total(value.tops) - value.bottom).on_simplex(), "="))


def normalize(value: Quotient) -> Quotient:
    result = _over(value.tops, total(value.tops).on_simplex(), value.defined)
    return result.requiring(is_nonnegative(result))


def totals(value: Quotient, groups: Sequence[Sequence[int]]) -> Quotient:
    return quotient((total(value.tops[k] for k in group).on_simplex() for group in groups), value.bottom, value.defined)
