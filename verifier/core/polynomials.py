"""Polynomials over numbered atoms, and quotients of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import chain
from typing import NamedTuple

from flint import fmpq

from verifier.core.errors import Undecided
from verifier.core.numbers import ONE, ZERO, Irrational, Real

Atom = int  # stands for a real number; one with a negative number is 0 or 1, and so is its own square
Monomial = tuple[Atom, ...]  # sorted, with repeats
_MOST_BULK = 10_000_000  # of a product: the atoms written in one factor, times those in the other


def digest(value: object) -> int:
    """A hash that takes numbers too."""
    if type(value) is fmpq:
        return bits if (bits := value.height_bits()) > 1_000 else hash(float(value))
    if isinstance(value, tuple) and type(value) is not Quotient:
        return hash(tuple(map(digest, value)))
    return 0 if type(value) is Irrational else hash(value)


class Poly:
    """No coefficient is 0, and `terms` is never changed."""

    __slots__ = ("_hash", "terms")

    def __init__(self, terms: dict[Monomial, Real]) -> None:
        self.terms = terms if all(terms.values()) else {m: c for m, c in terms.items() if c}
        self._hash = 0

    def __hash__(self) -> int:
        if not self._hash:
            self._hash = hash((frozenset(self.terms), digest(sum(self.terms.values())), digest(self.terms.get(()))))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __add__(self, other: Poly) -> Poly:
        return combination([(ONE, self), (ONE, other)])

    def __sub__(self, other: Poly) -> Poly:
        return combination([(ONE, self), (-ONE, other)])

    def __neg__(self) -> Poly:
        return Poly({m: -c for m, c in self.terms.items()})

    def __mul__(self, other: Poly) -> Poly:
        if sum(map(len, self.terms)) * sum(map(len, other.terms)) > _MOST_BULK:
            raise Undecided("a product of polynomials is too large to multiply out")
        terms: dict[Monomial, Real] = {}
        for m, a in self.terms.items():
            for n, b in other.terms.items():
                key = tuple(sorted([*m, *[atom for atom in n if atom > 0 or atom not in m]])) if m and n else m + n
                terms[key] = terms[key] + a * b if key in terms else a * b
        return Poly(terms)

    def value(self) -> Real | None:
        """None unless it is a constant."""
        return self.terms.get((), ZERO) if len(self.terms) == (() in self.terms) else None

    def atoms(self) -> Iterable[Atom]:
        return chain.from_iterable(self.terms)


def monomial(atoms: Sequence[Atom]) -> Monomial:
    return tuple(sorted([*{atom for atom in atoms if atom < 0}, *(atom for atom in atoms if atom > 0)]))


def constant(value: Real) -> Poly:
    return Poly({(): value})


UNIT = constant(ONE)


def combination(parts: Iterable[tuple[Real, Poly]]) -> Poly:
    terms: dict[Monomial, Real] = {}
    for weight, poly in parts:
        if weight is ONE and len(poly.terms) > 4 and terms.keys().isdisjoint(poly.terms.keys()):
            terms.update(poly.terms)
            continue
        for m, c in poly.terms.items():
            c = c if weight is ONE else weight if c is ONE else weight * c
            terms[m] = terms[m] + c if m in terms else c
    return Poly(terms)


def product(polys: Iterable[Poly]) -> Poly:
    return reduce(lambda result, poly: poly if result is UNIT else result * poly, polys, UNIT)


class Factor(NamedTuple):
    """Of a denominator. It is proper where it is not 0 or, if it is marked `positive`, where it is above 0.

    NOTE(proper): wherever a term has a value, the factors in that value are proper. Elsewhere a quotient means nothing,
    and the arithmetic below may cancel a 0. So each rule that computes with quotients assumes their factors proper.
    """

    poly: Poly
    positive: bool


class Quotient(NamedTuple):
    top: Poly
    bottom: tuple[Factor, ...] = ()  # with repeats; none is a constant


Scalar = Real | Quotient


def as_quotient(x: Scalar) -> Quotient:
    return x if isinstance(x, Quotient) else Quotient(constant(x))


def quotient(top: Poly, bottom: Sequence[Factor] = ()) -> Scalar:
    """A plain number wherever that is evident."""
    for factor in bottom:
        if factor.poly == top:
            return quotient(UNIT, without(bottom, [factor]))
    value = top.value()
    return value if value is not None and not (value and bottom) else Quotient(top, tuple(bottom))


def without(factors: Sequence[Factor], others: Sequence[Factor]) -> list[Factor]:
    left = list(factors)
    for factor in others:
        if factor in left:
            left.remove(factor)
    return left


def times(x: Scalar, y: Scalar) -> Scalar:
    if isinstance(x, Quotient) and isinstance(y, Quotient):
        return quotient(x.top * y.top, x.bottom + y.bottom)
    return y if x is ONE else dot([x], [y])


def dot(xs: Iterable[Scalar], ys: Iterable[Scalar]) -> Scalar:
    """The sum of the products, over their least evident common denominator."""
    plain: Real = ZERO
    groups: dict[tuple[Factor, ...], list[tuple[Real, Poly]]] = {}
    for x, y in zip(xs, ys, strict=True):
        if not (x and y):
            continue
        if isinstance(x, Quotient):
            if isinstance(y, Quotient):
                groups.setdefault(x.bottom + y.bottom, []).append((ONE, x.top * y.top))
            else:
                groups.setdefault(x.bottom, []).append((y, x.top))
        elif isinstance(y, Quotient):
            groups.setdefault(y.bottom, []).append((x, y.top))
        else:
            plain += x * y
    if not groups:
        return plain
    groups.setdefault((), []).extend([(plain, UNIT)] if plain else [])
    if len(groups) == 1:
        return quotient(combination(groups[()]))
    common: list[Factor] = []
    for bottom in groups:
        common += without(bottom, common)
    tops = [product([combination(parts), *(f.poly for f in without(common, own))]) for own, parts in groups.items()]
    return quotient(sum(tops[1:], tops[0]), common)


def plus(*xs: Scalar) -> Scalar:
    return xs[0] if len(xs) == 1 else dot([ONE] * len(xs), xs)


def minus(x: Scalar, y: Scalar) -> Scalar:
    return dot([ONE, -ONE], [x, y]) if y else x
