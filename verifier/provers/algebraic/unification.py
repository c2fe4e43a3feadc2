"""Terms for some unknowns that make equations hold whatever the other atoms are."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import reduce

from flint import fmpq_mpoly

from verifier.core.numbers import ZERO, Real
from verifier.core.polynomials import Atom, Factor, Monomial, Poly, Scalar, product, quotient
from verifier.provers.polynomials import from_flint, layers, over, scaled, to_flint

Row = dict[Atom, fmpq_mpoly]  # the coefficient of each unknown, and at _REST what has none
_REST = 0
_MOST_TERMS = 2_000  # of an entry


def is_linear(poly: Poly, unknowns: Collection[Atom]) -> bool:
    return max(layers(poly, set(unknowns)), default=0) == 1


def eliminated(poly: Poly, atom: Atom, equation: Poly) -> Poly:
    """A multiple of the polynomial, without an atom in which the equation is linear."""
    slope = over(equation, (atom,))
    while atom in poly.atoms():
        poly = product([slope, poly]) - over(max(layers(poly, [atom]).items())[1], (atom,)) * equation
    return poly


def without_scale(equations: Sequence[Poly], unknowns: Collection[Atom]) -> tuple[Poly, list[Poly]]:
    """The factor that all the unknowns are multiplied by, and the equations for the unknowns times that."""
    atoms = sorted({atom for poly in equations for atom in poly.atoms()})
    linear = [layers(poly, unknowns)[1] for poly in equations]
    scale = reduce(fmpq_mpoly.gcd, (to_flint(over(part, (x,)), atoms) for part in linear for x in unknowns))
    rests = (from_flint(to_flint(part, atoms) / scale, atoms) for part in linear)
    return from_flint(scale, atoms), [poly - a + b for poly, a, b in zip(equations, linear, rests, strict=True)]


def coefficients(poly: Poly, atoms: Collection[Atom]) -> list[Poly]:
    """Of the monomials in some atoms."""
    found: dict[Monomial, dict[Monomial, Real]] = {}
    for m, c in poly.terms.items():
        found.setdefault(tuple(x for x in m if x in atoms), {})[tuple(x for x in m if x not in atoms)] = c
    return list(map(Poly, found.values()))


def solution(needed: Iterable[Poly], wanted: Iterable[Poly], unknowns: Sequence[Atom]) -> dict[Atom, Scalar] | None:
    """By Gauss-Jordan elimination. An equation that is only wanted may be left unmet. An unknown that is free in
    the equations is 0, and one that is in none is left out."""
    equations = [*((x, True) for x in dict.fromkeys(needed)), *((x, False) for x in wanted)]
    atoms = sorted({atom for poly, _ in equations for atom in poly.atoms()}.difference(unknowns)) or [_REST]
    solved: dict[Atom, Row] = {}
    for poly, must in equations:
        parts = {x: over(poly, (x,)) for x in unknowns} | {_REST: layers(poly, unknowns).get(0, Poly({}))}
        row = {x: to_flint(part, atoms) for x, part in parts.items() if part.terms}
        for x, other in solved.items():
            row = _without(row, x, other)
        if any(len(entry) > _MOST_TERMS for entry in row.values()) or (must and row.keys() == {_REST}):
            return None
        if pivot := min(row.keys() - {_REST}, key=lambda x: (len(row[x]), x), default=None):
            solved = {x: _without(other, pivot, row) for x, other in solved.items()} | {pivot: row}
    free: dict[Atom, Scalar] = {x: ZERO for row in solved.values() for x in row if x != _REST}
    return free | {x: _quotient(-row[_REST], row[x], atoms) for x, row in solved.items() if _REST in row}


def _without(row: Row, unknown: Atom, other: Row) -> Row:
    if unknown not in row:
        return row
    entries = {x: other[unknown] * row.get(x, 0) - row[unknown] * other.get(x, 0) for x in row | other}
    entries = {x: entry for x, entry in entries.items() if entry}
    common = reduce(fmpq_mpoly.gcd, entries.values()) if entries else 1
    return {x: entry / common for x, entry in entries.items()}


def _quotient(top: fmpq_mpoly, bottom: fmpq_mpoly, atoms: Sequence[Atom]) -> Scalar:
    common = top.gcd(bottom)
    scale, found = (bottom / common).factor()
    polys = (from_flint(factor, atoms) for factor, count in found for _ in range(count))
    factors = [Factor(poly, all(c > 0 for c in poly.terms.values())) for poly in polys]
    return quotient(scaled(1 / scale, from_flint(top / common, atoms)), factors)
