"""Polynomials with rational coefficients over symbols."""

from __future__ import annotations

import itertools
import math
from collections.abc import Container, Iterable, Mapping
from fractions import Fraction
from typing import Any

from verifier.core.errors import Undecided
from verifier.core.numbers import Real

Rational = int | Fraction
_MOST_TERMS = 400_000


class Symbol(int):
    """A real variable or, if it has an `op`, a function of other symbols that has one value wherever they have.

    A variable carries its own domain: it may be `nonnegative`, `binary` (0 or 1), or in a `block` that sums to 1.
    Whoever binds it must state that domain, so formulas may take it for granted.
    """

    _numbers = itertools.count()
    op: str | None = None
    args: tuple[Any, ...] = ()
    nonnegative = binary = False
    block: tuple[Symbol, ...] = ()  # the variables that were made with it
    sums_to_one = False
    label = "x"  # what SMT-LIB text calls it, before its number
    outermost = False  # whether it is free in the whole query
    value: Real | None = None  # of a constant that is not rational
    free: frozenset[Symbol]  # the variables that it depends on
    nonzero: Any = None  # a simpler formula for "is not 0", if there is one
    degree = 1  # what it adds to the degree of a monomial
    linear, quantified, exact = True, False, True  # of its definition

    def __new__(cls) -> Symbol:
        return super().__new__(cls, next(cls._numbers))


def variables(
    count: int, *, nonnegative: bool = False, binary: bool = False, simplex: bool = False
) -> tuple[Symbol, ...]:
    block = tuple(Symbol() for _ in range(count))
    for each in block:
        each.nonnegative, each.binary, each.sums_to_one = nonnegative or binary or simplex, binary, simplex
        each.block, each.free, each.degree = block, frozenset((each,)), int(not binary)
    return block


def copies(originals: Iterable[Symbol]) -> dict[Symbol, Symbol]:
    """Fresh variables with the same domains, for whole blocks."""
    renamed: dict[Symbol, Symbol] = {}
    for each in originals:
        if each not in renamed:
            block = variables(
                len(each.block), nonnegative=each.nonnegative, binary=each.binary, simplex=each.sums_to_one
            )
            renamed.update(zip(each.block, block, strict=True))
    return renamed


Monomial = tuple[Symbol, ...]  # sorted, with repeats


class Poly:
    __slots__ = ("_hash", "_symbols", "terms")

    def __init__(self, terms: dict[Monomial, Rational]) -> None:
        self.terms = terms
        self._hash: int | None = None
        self._symbols: frozenset[Symbol] | None = None

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms.items()))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Poly) and self.terms == other.terms)

    @property
    def symbols(self) -> frozenset[Symbol]:
        if self._symbols is None:
            self._symbols = frozenset(itertools.chain.from_iterable(self.terms))
        return self._symbols

    @property
    def free(self) -> frozenset[Symbol]:
        symbols = self.symbols
        return frozenset().union(*(each.free for each in symbols)) if any(each.op for each in symbols) else symbols

    @property
    def constant(self) -> Rational | None:
        """The value, if it is a rational constant."""
        return None if len(self.terms) > (() in self.terms) else self.terms.get((), 0)

    @property
    def linear(self) -> bool:
        low = all(len(monomial) < 2 or sum(each.degree for each in monomial) < 2 for monomial in self.terms)
        return low and all(each.linear for each in self.symbols)

    @property
    def nonnegative(self) -> bool:
        """True only where that is evident."""
        return all(weight > 0 for weight in self.terms.values()) and (
            all(each.nonnegative for each in self.symbols) or all(map(is_nonnegative, self.terms))
        )

    def __add__(self, other: Poly) -> Poly:
        return total((self, other))

    def __neg__(self) -> Poly:
        return self.scaled(-1)

    def __sub__(self, other: Poly) -> Poly:
        return ZERO if self is other else total((self, -other))

    def scaled(self, factor: Rational) -> Poly:
        if factor == 1 or not factor:
            return self if factor else ZERO
        return Poly({monomial: weight * factor for monomial, weight in self.terms.items()})

    def __mul__(self, other: Poly) -> Poly:
        for first, second in ((self, other), (other, self)):
            if (factor := first.constant) is not None:
                return second.scaled(factor)
        if len(self.terms) * len(other.terms) > _MOST_TERMS:
            raise Undecided(f"a polynomial in the claim has over {_MOST_TERMS:,} terms")
        terms: dict[Monomial, Rational] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                monomial = tuple(sorted(left + right))
                terms[monomial] = terms.get(monomial, 0) + a * b
        result = Poly({monomial: weight for monomial, weight in terms.items() if weight})
        if any(each.binary or each.op == "root" for each in self.symbols & other.symbols):
            return total(_reduced(monomial).scaled(weight) for monomial, weight in result.terms.items())
        return result

    def __pow__(self, exponent: int) -> Poly:
        if (value := self.constant) is not None:
            return constant(value**exponent)
        if exponent > 200:
            raise Undecided("a power of a variable has an exponent over 200")
        return product([self] * exponent)

    def primitive(self) -> Poly:
        """The positive multiple whose coefficients are coprime integers."""
        weights = self.terms.values()
        if all(type(weight) is int for weight in weights):
            common = math.gcd(*weights)  # type: ignore[arg-type]
            return (
                self if common <= 1 else Poly({monomial: weight // common for monomial, weight in self.terms.items()})
            )
        scale = math.lcm(*(weight.denominator for weight in weights))
        return Poly({monomial: int(weight * scale) for monomial, weight in self.terms.items()}).primitive()

    def replaced(self, images: Mapping[Symbol, Poly]) -> Poly:
        if images.keys().isdisjoint(self.symbols):
            return self
        fixed = {
            each: value for each in self.symbols if each in images and (value := images[each].constant) is not None
        }
        parts = []
        for monomial, weight in self.terms.items():
            for each in monomial:
                weight *= fixed.get(each, 1)
            if weight:
                kept = Poly({tuple(each for each in monomial if each not in images): weight})
                parts.append(product((images[each] for each in monomial if each in images and each not in fixed), kept))
        return total(parts)

    def columns(self, among: Container[Symbol]) -> dict[Symbol | None, Poly]:
        """For a polynomial linear in some variables: the coefficient of each that occurs, and under None the rest."""
        parts: dict[Symbol | None, dict[Monomial, Rational]] = {}
        for monomial, weight in self.terms.items():
            own = next((each for each in monomial if each in among), None)
            parts.setdefault(own, {})[tuple(each for each in monomial if each is not own)] = weight
        return {own: Poly(terms) for own, terms in parts.items()}

    def on_simplex(self) -> Poly:
        """A shorter polynomial with the same values, if using that blocks sum to 1 gives one."""
        result = self
        for block in sorted({each.block for each in self.symbols if each.sums_to_one}, reverse=True):
            if result.symbols.issuperset(block):
                shorter = result.replaced({block[-1]: ONE - total(map(of, block[:-1]))})
                result = shorter if len(shorter.terms) < len(result.terms) else result
        return result if result.nonnegative or not self.nonnegative else self


def is_nonnegative(monomial: Monomial) -> bool:
    return all(each.nonnegative or monomial.count(each) % 2 == 0 for each in monomial)


def _reduced(monomial: Monomial) -> Poly:
    """Uses that a binary is its own square, and that a root's power is its radicand."""
    kept: list[Symbol] = []
    radicands = []
    for each, run in itertools.groupby(monomial):
        count = 1 if each.binary else len(list(run))
        if each.op == "root":
            whole, count = divmod(count, each.args[1])
            radicands += [each.args[0]] * whole
        kept += [each] * count
    return product(radicands, Poly({tuple(kept): 1}))


def constant(value: Rational) -> Poly:
    return Poly({(): int(value) if value.denominator == 1 else value} if value else {})


def of(symbol: Symbol) -> Poly:
    return Poly({(symbol,): 1})


def total(polys: Iterable[Poly]) -> Poly:
    terms: dict[Monomial, Rational] = {}
    for poly in polys:
        for monomial, weight in poly.terms.items():
            terms[monomial] = terms[monomial] + weight if monomial in terms else weight
    return Poly({monomial: weight for monomial, weight in terms.items() if weight})


ZERO, ONE = Poly({}), Poly({(): 1})


def product(polys: Iterable[Poly], start: Poly = ONE) -> Poly:
    for poly in polys:
        start = start * poly
    return start
