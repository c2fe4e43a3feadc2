"""Factoring, division and other algebra on the kernel's polynomials."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import cast

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from verifier.core.numbers import ONE, ZERO, Real, magnitude, product, total
from verifier.core.polynomials import Atom, Monomial, Poly

_REMEMBERED = 4_096
_MOST_ATOMS = 100  # of a polynomial that is factored; flint cannot be stopped, and takes seconds on hundreds


def term(*atoms: Atom, weight: Real = ONE) -> Poly:
    return Poly({tuple(sorted(atoms)): weight})


def scaled(weight: Real, poly: Poly) -> Poly:
    return poly if weight == 1 else Poly({m: weight * c for m, c in poly.terms.items()})


def degree(poly: Poly) -> int:
    return max(map(len, poly.terms), default=0)


def leading(poly: Poly) -> Monomial:
    """The greatest monomial: by degree, and then by the latest atoms."""
    return max(poly.terms, key=lambda m: (len(m), m[::-1]))


@lru_cache(_REMEMBERED)
def directions(poly: Poly) -> tuple[Poly, Poly]:
    """One polynomial for all its positive multiples, and one for all the negative."""
    unit = scaled(ONE / magnitude(poly.terms[max(poly.terms)]), poly)
    return _interned(unit), _interned(-unit)


@lru_cache(_REMEMBERED)
def _interned(poly: Poly) -> Poly:
    """One object for equal polynomials, which makes them quick to compare."""
    return poly


@lru_cache(_REMEMBERED)
def atoms_of(poly: Poly) -> frozenset[Atom]:
    return frozenset(poly.atoms())


@lru_cache(_REMEMBERED)
def slopes(poly: Poly) -> tuple[tuple[Atom, Poly], ...]:
    """The atoms in which it is linear, each with its coefficient."""
    curved = {atom for m in poly.terms for atom in m if m.count(atom) > 1}
    return tuple((atom, over(poly, (atom,))) for atom in sorted(atoms_of(poly) - curved))


def ratio(poly: Poly, part: Poly) -> Real:
    """Of two polynomials that are multiples of each other."""
    monomial = next(iter(part.terms))
    return poly.terms[monomial] / part.terms[monomial]


def cofactor(monomial: Monomial, part: Monomial) -> Monomial | None:
    rest = list(monomial)
    for atom in part:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)


def over(poly: Poly, part: Monomial) -> Poly:
    """The terms that the monomial divides, divided by it."""
    found = ((cofactor(m, part), c) for m, c in poly.terms.items() if not part or part[0] in m)
    return Poly({m: c for m, c in found if m is not None})


def layers(poly: Poly, atoms: Collection[Atom]) -> dict[int, Poly]:
    """The terms, by their degree in some atoms."""
    found: dict[int, dict[Monomial, Real]] = {}
    for m, c in poly.terms.items():
        found.setdefault(sum(atom in atoms for atom in m), {})[m] = c
    return {k: Poly(terms) for k, terms in found.items()}


def is_rational(poly: Poly) -> bool:
    return all(isinstance(c, fmpq) for c in poly.terms.values())


def to_flint(poly: Poly, atoms: Sequence[Atom]) -> fmpq_mpoly:
    ring = fmpq_mpoly_ctx.get(("x", len(atoms)), "lex")
    place = {atom: k for k, atom in enumerate(atoms)}

    def powers(monomial: Monomial) -> tuple[int, ...]:
        found = [0] * len(atoms)
        for atom in monomial:
            found[place[atom]] += 1
        return tuple(found)

    return ring.from_dict({powers(m): cast(fmpq, c) for m, c in poly.terms.items()})


def from_flint(poly: fmpq_mpoly, atoms: Sequence[Atom]) -> Poly:
    def monomial(powers: Iterable[int]) -> Monomial:
        return tuple(atom for atom, k in zip(atoms, powers, strict=True) if k for _ in range(k))

    return Poly({monomial(powers): c for powers, c in poly.terms()})


@lru_cache(_REMEMBERED)
def factors(poly: Poly) -> tuple[tuple[Poly, int, Poly], ...]:
    """Each irreducible factor, its multiplicity, and the polynomial divided by it once. None if it is irreducible."""
    if degree(poly) < 2 or (() in poly.terms and len(poly.terms) == 2 and len(set(max(poly.terms))) > 1):
        return ()
    atoms = sorted(set(poly.atoms()))
    if not is_rational(poly) or len(atoms) > _MOST_ATOMS:
        return ()
    whole = to_flint(poly, atoms)
    found = whole.factor()[1]
    if sum(times for _, times in found) < 2:
        return ()
    split = [(from_flint(part, atoms), int(times), from_flint(whole / part, atoms)) for part, times in found]
    return tuple(sorted(split, key=lambda each: (len(each[0].terms), sorted(each[0].terms))))


def at(poly: Poly, point: Mapping[Atom, Real]) -> Real:
    """An atom that the point leaves out is 0."""
    return total(c * product(point.get(x, ZERO) for x in m) for m, c in poly.terms.items())


def replaced(poly: Poly, atom: Atom, value: Poly) -> Poly:
    if atom not in poly.atoms():
        return poly
    return layers(poly, [atom]).get(0, Poly({})) + replaced(over(poly, (atom,)), atom, value) * value


def lone(poly: Poly) -> Atom:
    """The atom that the polynomial is, or else 0."""
    atoms = tuple(poly.atoms())
    return atoms[0] if len(atoms) == 1 and poly.terms == {atoms: ONE} else 0
