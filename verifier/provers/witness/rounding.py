"""From a solution in floating point to rational numbers that meet its equations exactly.

Linear equations are solved. While others are left, a linear form that they multiply by is frozen at a simple value, and
the point is moved to fit. What is still free is then rounded to the coarsest grid that keeps the inequalities.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import islice
from random import Random

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from verifier.core.polynomials import Atom, Poly, combination, product
from verifier.kernel.logic import Choice
from verifier.provers.polynomials import from_flint, is_rational, term, to_flint
from verifier.provers.witness.descent import TIGHT, Point, Problem
from verifier.provers.witness.skolem import Condition, Sign

_FROZEN_DENOMINATORS = (4, 12, 60, 1_000)
_GRIDS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 30, 40, 60, 100, 200, 1_000, 10**4, 10**6)
_MOST_FORMS = 6  # that are tried for one freeze
_TERMS_PER_STEP = 40


class Rounding:
    def __init__(self, problem: Problem, point: Point, random: Random) -> None:
        self.problem, self.point, self.random, self.atoms = problem, point, random, problem.unknowns
        self.free = fmpq_mpoly_ctx.get(("x", len(self.atoms)), "lex").gens()
        self.solved = list(self.free)  # each unknown, in terms of those that are still free
        self.frozen: list[Condition] = []
        self.equations: list[fmpq_mpoly] = []
        self._known: set[Poly] = set()

    def values(self) -> dict[Atom, fmpq] | None:
        """They meet the inequalities in floating point, and the equations exactly where those are polynomial."""
        while True:
            self._collect()
            linear = [each for each in self.equations if each.total_degree() <= 1]
            if not all(map(self._solve, linear)):
                return None
            curved = (self._substituted(each) for each in self.equations if each.total_degree() > 1)
            self.equations = [self._vanishing(each) for each in curved if each]
            if any(each.total_degree() <= 1 for each in self.equations):
                continue
            if not self.equations:
                return self._on_a_grid()
            if not any(map(self._freeze, islice(self._forms(), _MOST_FORMS))):
                return None

    def _collect(self) -> None:
        """The equations that the point meets, and the weak inequalities that it only just meets."""
        for poly, sign in self.point.conditions:
            if sign is not Sign.POSITIVE and poly not in self._known and self.point.distance(poly) < 100 * TIGHT:
                self._known.add(poly)
                if (equation := self._exact(poly)) is not None:
                    self.equations.append(equation)

    def _exact(self, poly: Poly) -> fmpq_mpoly | None:
        """With each choice made as at the point. None if it is no polynomial in the unknowns."""

        @cache
        def resolved(part: Poly) -> Poly:
            if not any(isinstance(meanings[atom], Choice) for atom in set(part.atoms())):
                return part
            return combination((weight, product(map(chosen, m))) for m, weight in part.terms.items())

        def chosen(atom: Atom) -> Poly:
            return resolved(self.point.branch(x)) if isinstance(x := meanings[atom], Choice) else term(atom)

        meanings = self.problem.formula.logic.atoms
        poly = resolved(poly)
        plain = is_rational(poly) and set(poly.atoms()) <= set(self.atoms)
        self.problem.clock.spend(len(poly.terms) / _TERMS_PER_STEP)
        return to_flint(poly, self.atoms) if plain else None

    def _substituted(self, poly: fmpq_mpoly) -> fmpq_mpoly:
        """In the unknowns that are still free."""
        self.problem.clock.spend(1 + len(poly) / _TERMS_PER_STEP)
        return poly.compose(*self.solved)

    def _vanishing(self, equation: fmpq_mpoly) -> fmpq_mpoly:
        """The factor that is 0 at the point."""
        self.problem.clock.spend(len(equation) / _TERMS_PER_STEP)
        factors = [factor for factor, _ in equation.factor()[1]] if equation.total_degree() > 1 else []
        return min(factors, key=lambda each: abs(self._at_point(each)), default=equation)

    def _at_point(self, poly: fmpq_mpoly) -> fmpq:
        return poly(*(fmpq(round(x * 2**50), 2**50) for x in self.point.x))

    def _solve(self, equation: fmpq_mpoly) -> bool:
        """For its largest unknown, which can best absorb the rounding of the others. False if it has no solution."""
        if (linear := self._substituted(equation)).is_constant():
            return not linear
        slopes = {k: linear.derivative(k).leading_coefficient() for k in _support(linear.degrees())}
        k = max(slopes, key=lambda k: abs(float(slopes[k]) * self.point.x[k]))
        self.solved = [each - each.derivative(k) * linear / slopes[k] for each in self.solved]
        return True

    def _forms(self) -> Iterator[fmpq_mpoly]:
        """Linear factors of the highest terms; then what must be positive, as denominators are; then unknowns."""
        ring, counts = self.free[0].context(), Counter[Poly]()
        for equation in self.equations:
            top = ring.from_dict({m: c for m, c in equation.terms() if sum(m) == equation.total_degree()})
            counts.update(from_flint(x, self.atoms) for x, _ in top.factor()[1] if x.total_degree() == 1)
        yield from (to_flint(each, self.atoms) for each, _ in counts.most_common())
        curved = Counter(k for each in self.equations for m in each.monoms() if sum(m) > 1 for k in _support(m))
        positive = [poly for poly, sign in self.point.conditions if sign is Sign.POSITIVE and len(poly.terms) > 1]
        self.random.shuffle(positive)
        for poly in positive if self.random.random() < 0.8 else ():
            form = self._exact(poly) if max(map(len, poly.terms)) == 1 else None
            form = form and self._substituted(form)
            if form and not form.is_constant() and curved.keys() >= set(_support(form.degrees())):
                yield form
        yield from (self.free[k] for k, _ in curved.most_common())

    def _freeze(self, form: fmpq_mpoly) -> bool:
        here = Fraction(float(self._at_point(form)))
        for value in dict.fromkeys(map(here.limit_denominator, _FROZEN_DENOMINATORS)):
            equation = Condition(from_flint(form - fmpq(value.numerator, value.denominator), self.atoms), Sign.ZERO)
            if abs(value - here) < abs(here) / 4 + TIGHT and (
                moved := self.problem.solved(self.point.x, [*self.frozen, equation])
            ):
                self.point = moved
                self.frozen.append(equation)
                return True
        return False

    def _on_a_grid(self) -> dict[Atom, fmpq] | None:
        for steps in _GRIDS:
            rounded = [fmpq(round(x * steps), steps) for x in self.point.x]
            values = [each(*rounded) for each in self.solved]
            if self.problem.is_met(list(map(float, values))):
                return dict(zip(self.atoms, values, strict=True))
        return None


def _support(powers: tuple[int, ...]) -> Iterator[int]:
    return (k for k, power in enumerate(powers) if power > 0)
