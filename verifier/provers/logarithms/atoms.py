"""Looking into the atoms and terms of polynomials."""

from __future__ import annotations

from collections.abc import Iterator

from flint import fmpq

from verifier.core import surds
from verifier.core.numbers import ONE, Irrational
from verifier.core.polynomials import Atom, Poly
from verifier.kernel.logic import Choice, Exponential, Inverse, Logarithm, Logic, Power, Product, Root
from verifier.provers.refutation.formulas import atoms_within
from verifier.provers.sums.facts import Hint, moved

TRANSCENDENTAL = Logarithm, Exponential, Power, Product
MULTIPLICATIVE = Exponential, Power, Product, Root, Inverse
WHOLE = {surds.UNIT: ONE}  # the denominator of an irrational number that has none


def rule(logic: Logic, name: str, *polys: Poly) -> Hint:
    return lambda at: (name, *(moved(logic, poly, at) for poly in polys))


def has(logic: Logic, *polys: Poly, kinds: tuple[type, ...] = TRANSCENDENTAL) -> bool:
    return any(isinstance(logic.atoms[atom], kinds) for atom in atoms_within(logic, polys))


def defined_by(logic: Logic, poly: Poly) -> Atom:
    """The choice whose difference from one of its branches the polynomial is, or else 0."""
    for atom in poly.atoms():
        if isinstance(choice := logic.atoms[atom], Choice):
            gaps = (Poly({(atom,): ONE}) - branch for branch in (choice.then, choice.otherwise))
            if any(gap in (poly, -poly) for gap in gaps):
                return atom
    return 0


def pieces(poly: Poly) -> Iterator[tuple[Poly, fmpq]]:
    """The polynomial as rational multiples of monomials, each with its irrational factor if it has one."""
    for monomial, weight in poly.terms.items():
        if isinstance(weight, Irrational):
            for part, times in weight.numerator.items():
                factor = Irrational({part: ONE}, weight.denominator) if part or weight.denominator != WHOLE else ONE
                yield Poly({monomial: factor}), times
        else:
            yield Poly({monomial: ONE}), weight
