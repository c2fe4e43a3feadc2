"""Pointwise facts that hold at some sample points, and so are worth an attempt at a proof."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import islice
from random import Random

from flint import fmpq

from verifier.core.linear import Relation
from verifier.core.numbers import ZERO, Real
from verifier.core.polynomials import UNIT, Atom, Poly, combination
from verifier.kernel.logic import Choice, Conjunction, Every, Formula, Inverse, Least, Logic, Positive, Root, Sum
from verifier.provers.polynomials import term
from verifier.provers.refutation.formulas import comparisons
from verifier.provers.sums.summands import Summands

_POINTS = 48
_TRIES = 30  # to meet one formula at one point
_TOLERANCE = 1e-9


class _Point:
    """Values in floating point, drawn when they are first needed. They are often 0, or equal to an earlier one."""

    def __init__(self, logic: Logic, random: Random) -> None:
        self.logic, self.random = logic, random
        self.values: dict[Atom, float] = {}

    def meets(self, formula: Formula) -> bool:
        """Draws the atoms that have no value yet until the formula holds."""
        before = dict(self.values)
        for _ in range(_TRIES):
            if self.holds(formula):
                return True
            if len(self.values) == len(before):
                break
            self.values = dict(before)
        return False

    def holds(self, formula: Formula) -> bool:
        match self.logic.nodes[abs(formula)]:
            case Conjunction(parts):
                return all(map(self.holds, parts)) == (formula > 0)
            case Positive(poly):
                return (self.value(poly) > 0) == (formula > 0)
            case Every(_, body) if formula > 0:
                return self.holds(body)
        return True

    def value(self, poly: Poly) -> float:
        weights = ((m, c if isinstance(c, fmpq) else c.enclose()) for m, c in poly.terms.items())
        terms = [float(c) * math.prod(map(self._atom, m)) for m, c in weights]
        total = sum(terms)
        return total if abs(total) > _TOLERANCE * sum(map(abs, terms)) else 0.0

    def _atom(self, atom: Atom) -> float:
        if atom not in self.values:
            self.values[atom] = self._drawn(atom)
        return self.values[atom]

    def _drawn(self, atom: Atom) -> float:
        match self.logic.atoms[atom]:
            case Choice(condition, then, otherwise):
                return self.value(then if self.holds(condition) else otherwise)
            case Root(poly, index):
                return math.copysign(abs(x := self.value(poly)) ** (1 / index), x)
            case Inverse(poly):
                return (x := self.value(poly)) and 1 / x
        if atom < 0:
            return self.random.randrange(2)
        new = self.random.uniform(0.1, 2) * self.random.choice([1, 1, 1, 1, 10, 100])
        earlier = [x for other, x in self.values.items() if other > 0 and self.logic.varies[other]] or [new]
        options = [new, new, new, -new, 0.0, self.random.choice(earlier)]
        return self.random.choice(options) if self.logic.varies[atom] else new


def _has_sum(logic: Logic, atoms: Iterable[Atom]) -> bool:
    """A sample cannot give it its value."""
    return any(isinstance(logic.atoms[x], Sum | Least) and logic.varies[x] for x in atoms)


def _conditions(logic: Logic, formula: Formula) -> Iterator[Formula]:
    """Its parts that a point can meet."""
    node = logic.nodes[abs(formula)]
    is_equation = [relation for _, relation in comparisons(logic, formula)] == ["="] and not isinstance(node, Every)
    if isinstance(node, Conjunction | Every) and formula > 0 and not is_equation:
        for part in node.parts if isinstance(node, Conjunction) else [node.body]:
            yield from _conditions(logic, part)
    elif not any(_has_sum(logic, poly.atoms()) for poly, _ in comparisons(logic, formula)):
        yield formula


def _envelope(extreme: Callable[[Real, Real], Real], choice: Choice) -> Poly:
    """A bound on both branches, where no monomial is negative."""
    one, other = choice.then.terms, choice.otherwise.terms
    return combination((extreme(one.get(m, ZERO), other.get(m, ZERO)), term(*m)) for m in one | other)


class Samples:
    """Points at which some pointwise formulas hold. An equation that chance does not meet leaves too few."""

    def __init__(self, logic: Logic, formulas: Sequence[Formula]) -> None:
        self.logic, self.formulas = logic, formulas
        self._values: dict[Poly, list[float]] = {}

    @cached_property
    def points(self) -> list[_Point]:
        random = Random(0)
        points = (_Point(self.logic, random) for _ in range(_POINTS * 3))
        parts = [part for formula in self.formulas for part in _conditions(self.logic, formula)]
        return list(islice((point for point in points if all(map(point.meets, parts))), _POINTS))

    def conjectures(self, summands: Summands, some_vanish: bool) -> list[tuple[Poly, Relation]]:
        """Signs of functions, terms that vanish, and linear relations between summands."""
        monomials = [m for _, m in summands.sums.values() if not _has_sum(self.logic, m)]
        atoms = sorted({atom for m in monomials for atom in m})
        functions = [x for x in atoms if isinstance(self.logic.atoms[x], Choice | Root | Inverse)]
        if not (functions or some_vanish) or len(self.points) < _POINTS // 2:
            return []
        polys, branches = list(map(term, functions)), []
        for atom in functions:
            if isinstance(choice := self.logic.atoms[atom], Choice):
                branches += [choice.then, choice.otherwise]
                tests = [poly for poly, _ in comparisons(self.logic, choice.condition)] * (
                    choice.then.value() is not None
                )
                gaps = (gap for x in branches[-2:] for gap in (term(atom) - x, x - term(atom)))
                polys += (gap * factor for gap in gaps for factor in (UNIT, *tests))
                polys += term(atom) - _envelope(min, choice), _envelope(max, choice) - term(atom)
        found = [(poly, relation) for poly in polys if (relation := self._relation(poly))]
        terms = (x.poly for x, _ in summands.terms if x.relation == ">=")
        found += ((poly, "=") for poly in terms if self._relation(poly) == "=")
        related = [*branches, *map(term, functions), *(term(*m) for m in monomials)] if functions else []
        found += ((poly, "=") for poly in self._dependencies(list(dict.fromkeys(related))))
        return [each for each in dict.fromkeys(found) if each[0].value() is None and not summands.has(*each)]

    def _of(self, poly: Poly) -> list[float]:
        if poly not in self._values:
            self._values[poly] = [point.value(poly) for point in self.points]
        return self._values[poly]

    def _relation(self, poly: Poly) -> Relation | None:
        values = self._of(poly)
        return None if min(values) < 0 else ">" if all(values) else ">=" if any(values) else "="

    def _dependencies(self, polys: Sequence[Poly]) -> Iterator[Poly]:
        """Combinations that are 0 at every point, by Gaussian elimination. A row ends in its coefficients."""
        basis: list[tuple[int, list[float]]] = []
        count = len(self.points)
        for poly in polys[: count * 2 // 3]:
            row = [*self._of(poly), *(float(poly is other) for other in polys)]
            for pivot, other in basis:
                row = [x - row[pivot] / other[pivot] * y for x, y in zip(row, other, strict=True)]
            if abs(row[pivot := max(range(count), key=lambda k: abs(row[k]))]) > _TOLERANCE:
                basis.append((pivot, row))
            elif any(self._of(poly)):
                weights = (fmpq(*Fraction(x).limit_denominator(100).as_integer_ratio()) for x in row[count:])
                if self._relation(gap := combination(zip(weights, polys, strict=True))) == "=":
                    yield gap
