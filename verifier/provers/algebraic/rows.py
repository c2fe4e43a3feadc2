"""Inequalities in flint's polynomials, for searches in which most are never used: a proof is made only on demand."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

from flint import fmpq_mpoly

from verifier.core.polynomials import Atom, Poly
from verifier.kernel.rules import atom_of
from verifier.provers.algebraic import facts
from verifier.provers.algebraic.coordinates import Coordinate
from verifier.provers.algebraic.facts import Equation, Fact

Names = tuple[Callable[[], Atom], ...]  # the atom that each generator of a ring stands for
Key = tuple[str, bool]  # of all the positive multiples of a polynomial; the negative ones differ in the second part


def named(poly: fmpq_mpoly, names: Names) -> Poly:
    atoms = sorted((names[k](), k) for k, power in enumerate(poly.degrees()) if power > 0)
    return Poly({tuple(atom for atom, k in atoms for _ in range(powers[k])): c for powers, c in poly.terms()})


def renamed(names: Names, k: int, new: Callable[[], Coordinate]) -> Names:
    return (*names[:k], lambda: atom_of(new().atom), *names[k + 1 :])


def key_of(poly: fmpq_mpoly) -> Key:
    lead = poly.leading_coefficient()
    return str(poly / lead), lead > 0


def opposite(key: Key) -> Key:
    return key[0], not key[1]


class Row:
    """The polynomial is at least 0 or, if `strict`, above 0.

    From the facts of the premises, `make` derives that of a positive multiple.
    """

    def __init__(self, poly: fmpq_mpoly, strict: bool, names: Names, make: Callable[..., Fact], *premises: Row) -> None:
        self.poly = poly if poly.is_zero() else poly / abs(poly.leading_coefficient())
        self.strict, self.names, self._make, self._premises = strict, names, make, premises
        self.guesses: frozenset[Row] = frozenset().union(*(each.guesses for each in premises))
        self.weak = self  # or a weak row about the same polynomial that rests on fewer guesses

    @cached_property
    def key(self) -> Key:
        return key_of(self.poly)

    @cached_property
    def degrees(self) -> tuple[int, ...]:
        return tuple(map(int, self.poly.degrees()))

    @cached_property
    def variables(self) -> tuple[int, ...]:
        return tuple(k for k, power in enumerate(self.degrees) if power > 0)

    @cached_property
    def fact(self) -> Fact:
        fact = self._make(*(each.fact for each in self._premises))
        if fact.is_false():
            return fact
        fact = fact if self.strict else facts.weakened(fact)
        return fact if self.poly.is_zero() else facts.rescaled(fact, named(self.poly, self.names))


def guessed(poly: fmpq_mpoly, strict: bool, names: Names) -> Row:
    row: Row = Row(poly, strict, names, lambda: Fact(named(row.poly, names), strict))
    row.guesses = frozenset([row])
    return row


def denied(guess: Row, contradiction: Row) -> Row:
    row = Row(-guess.poly, False, guess.names, facts.absurd, guess, contradiction)
    row.guesses -= {guess}
    return row


def clash(a: Row, b: Row) -> Row:
    """From rows about opposite multiples of one polynomial, of which one is strict."""
    return Row(a.poly * 0, True, a.names, facts.clash, a, b)


def product(names: Names, first: Row, *others: Row) -> Row:
    if not others:
        return first
    poly, rows = first.poly, (first, *others)
    for row in others:
        poly = poly * row.poly
    return Row(poly, all(row.strict for row in rows), names, facts.times, *rows)


def total(names: Names, *parts: tuple[fmpq_mpoly, Row]) -> Row:
    """The sum of some polynomials, each with the row about a multiple of it."""
    weights = [abs(poly.leading_coefficient()) for poly, _ in parts]
    poly, rows = sum((poly for poly, _ in parts[1:]), parts[0][0]), [row for _, row in parts]
    return Row(
        poly, any(x.strict for x in rows), names, lambda *given: facts.added(zip(weights, given, strict=True)), *rows
    )


def plus_multiple(cofactor: fmpq_mpoly, names: Names, fact: Fact, up: Fact, down: Fact) -> Fact:
    """Adds a multiple of an equation."""
    return fact if cofactor.is_zero() else facts.plus(fact, Equation(up, down).times(named(cofactor, names)))


def divided_difference(parts: Sequence[fmpq_mpoly], x: Poly, y: fmpq_mpoly, names: Names) -> Poly:
    """(f(x) - f(y)) / (x - y), for the f that has these coefficients, by Horner's rule."""
    found, partial = Poly({}), 0 * y
    for part in reversed(parts[1:]):
        partial = partial * y + part
        found = found * x + named(partial, names)
    return found


def square(poly: fmpq_mpoly, names: Names) -> Row:
    return Row(poly * poly, False, names, lambda: facts.square(named(poly, names)))


def cancelled(row: Row, factor: Row, names: Names) -> Row:
    """One of the two is strict."""
    rest = row.poly / factor.poly
    return Row(rest, row.strict, names, lambda a, b: facts.cancelled(a, b, named(rest, names)), row, factor)


def layers(poly: fmpq_mpoly, k: int) -> list[fmpq_mpoly]:
    """The coefficients of the powers of a generator."""
    found, x = [], poly.context().gen(k)
    while not poly.is_zero():
        poly, rest = divmod(poly, x)
        found.append(rest)
    return found
