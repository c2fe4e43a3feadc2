"""Solving a tree of conditions in floating point, by Levenberg-Marquardt steps.

Each polynomial is divided by the length of its gradient, so that it measures the distance to where it is 0. Of a
disjunction, the part that is nearest to being met is followed.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from verifier.core.approximation import approximate
from verifier.core.errors import Undecided
from verifier.core.numbers import Irrational, Real
from verifier.core.polynomials import Atom, Poly
from verifier.kernel.logic import Choice, Exponential, Inverse, Logarithm, Power, Root, Witness
from verifier.provers.metered import Metered
from verifier.provers.witness.skolem import Condition, Junction, Sign, Skolemised, Tree

Array = Any  # of floats
TIGHT = 1e-9  # a distance that counts as none
_NUDGE = 1e-7  # for the difference quotients
_MOST_ROUNDS, _PATIENCE = 60, 8
_PRODUCTS_PER_STEP = 50_000
_LONG = 2_000  # factors in all the terms of a polynomial
_TINY = 1e-300


def as_float(x: Real) -> float:
    return float(approximate(x, 17) if isinstance(x, Irrational) else x)


def _by_columns(known: Array, factors: Array, weights: Array) -> Array:
    """A polynomial's value at each column of values for its atoms."""
    terms = known[factors[0]] if len(factors) else np.ones((len(weights), known.shape[1]))
    for row in factors[1:]:
        terms *= known[row]
    return weights @ terms


def _by_gradient(known: Array, factors: Array, weights: Array) -> Array:
    """The same to first order, for columns that are near the first. It goes through the terms only at that one."""
    here, gradient = known[:, 0][factors], np.zeros(len(known))
    for k, row in enumerate(factors):
        others = np.delete(here, k, axis=0).prod(axis=0)
        gradient += np.bincount(row % len(known), weights * others, len(known))
    return weights @ here.prod(axis=0) + gradient @ (known - known[:, :1])


class Problem:
    """The unknowns are the atoms of the variables. Other atoms are functions of them."""

    def __init__(self, formula: Skolemised, clock: Metered) -> None:
        self.formula, self.clock = formula, clock
        self.margin = 1e-2  # by which strict conditions are to hold
        self.unknowns = [atom for _, vectors in formula.variables for vector in vectors for atom in vector]
        self._tables: dict[Poly, tuple[list[Atom], Array, Array]] = {}

    def table(self, poly: Poly) -> tuple[list[Atom], Array, Array]:
        """Its atoms; for each term, the positions of its factors among them, padded with -1; and the coefficients."""
        if poly not in self._tables:
            atoms, degree = sorted(set(poly.atoms())), max(map(len, poly.terms), default=0)
            position = {atom: k for k, atom in enumerate(atoms)}
            rows = [[*map(position.__getitem__, m), *[-1] * (degree - len(m))] for m in poly.terms]
            weights = np.array([as_float(c) for c in poly.terms.values()])
            self._tables[poly] = atoms, np.array(rows, dtype=int).reshape(len(rows), degree).T, weights
            self.clock.spend(len(rows) // 20)
        return self._tables[poly]

    def is_met(self, x: Sequence[float]) -> bool:
        """By any margin."""
        margin, self.margin = self.margin, 10 * TIGHT
        with np.errstate(all="ignore"):
            met = Point(self, np.array(x), self.formula.root).is_solution(TIGHT)
        self.margin = margin
        return met

    def solved(self, start: Sequence[float], extra: Sequence[Tree] = ()) -> Point | None:
        """A point near the start that meets the conditions, and the extra ones."""
        tree, damping = Junction(True, (self.formula.root, *extra)), 1e-3
        with np.errstate(all="ignore"):
            point, misses = Point(self, np.array(start), tree), list[float]()
            for _ in range(_MOST_ROUNDS):
                if point.is_solution(self.margin / 2):
                    return point
                misses.append(point.miss)
                if not math.isfinite(point.miss) or (len(misses) > _PATIENCE and point.miss > 0.7 * misses[-_PATIENCE]):
                    return None
                moved = Point(self, point.x + point.step(damping), tree)
                point, damping = (moved, max(damping / 8, 1e-12)) if moved.miss < point.miss else (point, damping * 10)
        return None


class _Branch(NamedTuple):
    miss: float
    conditions: list[Condition]


class Point:
    """Values of the unknowns. Each atom and polynomial has an array: its value here, then after a nudge to each."""

    def __init__(self, problem: Problem, x: Array, tree: Tree) -> None:
        self.problem, self.x, self._ones = problem, x, np.ones(len(x) + 1)
        self._atoms = dict(zip(problem.unknowns, x[:, None] + _NUDGE * np.eye(len(x), len(x) + 1, 1), strict=True))
        self._values: dict[Poly, Array] = {}
        self._distances: dict[Poly, tuple[float, Array]] = {}
        self._branches: dict[int, _Branch] = {}
        self.miss, followed = self._followed(tree)
        self.conditions = list(dict.fromkeys(followed))

    def is_solution(self, margin: float) -> bool:
        return math.isfinite(self.miss) and all(self._meets(each, margin) for each in self.conditions)

    def _meets(self, condition: Condition, margin: float) -> bool:
        distance = self.distance(condition.poly)
        if condition.sign is Sign.ZERO:
            return abs(distance) < TIGHT
        return distance > (margin if condition.sign is Sign.POSITIVE else -TIGHT)

    def holds(self, tree: Tree) -> bool:
        if isinstance(tree, Junction):
            return (all if tree.needs_all else any)(map(self.holds, tree.parts))
        value = self.value(tree.poly)[0]
        return bool(value > 0 if tree.sign is Sign.POSITIVE else value == 0 if tree.sign is Sign.ZERO else value >= 0)

    def step(self, damping: float) -> Array:
        """The least squares solution of the linearised conditions, where an inequality counts only if it is broken."""
        gaps = np.array([self._gap(each) for each in self.conditions])
        slopes = np.array([self._distances[each.poly][1] for each in self.conditions])
        equations, step = np.array([each.sign is Sign.ZERO for each in self.conditions]), np.zeros(len(self.x))
        active = equations | (gaps < 0)
        for _ in range(6):
            rows = slopes[active]
            step = np.linalg.solve(rows.T @ rows + damping * np.eye(len(step)), -rows.T @ gaps[active])
            if (active == (active := active | (gaps + slopes @ step < 0))).all():
                break
        self.problem.clock.spend(4 + len(step) ** 2 // 200)
        return step

    def _gap(self, condition: Condition) -> float:
        return self.distance(condition.poly) - self.problem.margin * (condition.sign is Sign.POSITIVE)

    def _followed(self, tree: Tree) -> _Branch:
        if id(tree) not in self._branches:
            if isinstance(tree, Condition):
                gap = self._gap(tree)
                miss = math.inf if math.isnan(gap) else gap * gap if gap < 0 or tree.sign is Sign.ZERO else 0.0
                found = _Branch(miss, [tree])
            elif tree.needs_all:
                parts = list(map(self._followed, tree.parts))
                found = _Branch(sum(x.miss for x in parts), list(dict.fromkeys(y for x in parts for y in x.conditions)))
            else:
                found = _Branch(math.inf, [])
                for part in tree.parts:
                    if found.miss and (other := self._followed(part)).miss < found.miss:
                        found = other
            self._branches[id(tree)] = found
        return self._branches[id(tree)]

    def distance(self, poly: Poly) -> float:
        if poly not in self._distances:
            values = self.value(poly)
            slope = (values[1:] - values[0]) / _NUDGE
            length = max(math.sqrt(slope @ slope), abs(values[0]) / 10, _TINY)
            self._distances[poly] = float(values[0] / length), slope / length
        return self._distances[poly][0]

    def value(self, poly: Poly) -> Array:
        if poly not in self._values:
            atoms, factors, weights = self.problem.table(poly)
            self.problem.clock.spend(0.5 + factors.size * len(self._ones) / _PRODUCTS_PER_STEP)
            known = np.array([*map(self._atom, atoms), self._ones])
            self._values[poly] = (_by_gradient if factors.size > _LONG else _by_columns)(known, factors, weights)
        return self._values[poly]

    def branch(self, choice: Choice) -> Poly:
        return choice.then if self.holds(self.problem.formula.tree(choice.condition)) else choice.otherwise

    def _atom(self, atom: Atom) -> Array:
        if atom not in self._atoms:
            self._atoms[atom] = self._computed(atom)
        return self._atoms[atom]

    def _computed(self, atom: Atom) -> Array:
        """Outside its domain a function gets some finite value. Other conditions lead back into the domain."""
        match meaning := self.problem.formula.logic.atoms[atom]:
            case Choice():
                return self.value(self.branch(meaning))
            case Root(poly, index):
                return np.sign(self.value(poly)) * abs(self.value(poly)) ** (1 / index)
            case Inverse(poly):
                return np.nan_to_num(1 / self.value(poly), posinf=0, neginf=0)
            case Logarithm(poly):
                return np.log(abs(self.value(poly)) + _TINY)
            case Exponential(poly):
                return np.exp(self.value(poly))
            case Power(base, exponent):
                return abs(self.value(base)) ** self.value(exponent)
        raise Undecided(f"a {'quantifier' if isinstance(meaning, Witness) else 'sum'} has no value in floating point")
