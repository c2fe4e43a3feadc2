"""A linear program is solved at one value of its parameters. Its basis then gives terms that serve nearby too."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple, cast

from flint import fmpq, fmpq_mpoly

from verifier.core.errors import Undecided
from verifier.core.linear import CONSTANT, Answer, Infeasible, Optimal
from verifier.core.linear import Row as Constraint
from verifier.core.numbers import ONE, ZERO, Real
from verifier.core.polynomials import UNIT, Atom, Factor, Poly, Scalar, quotient
from verifier.geometry.programs import Programs
from verifier.provers.algebraic import facts
from verifier.provers.algebraic.facts import Equation, Fact
from verifier.provers.parametric.cells import REST, Point, columns
from verifier.provers.polynomials import at, from_flint, scaled, term, to_flint
from verifier.provers.refutation.formulas import Row

_MOST_TERMS = 400  # of an entry


class Vertex(NamedTuple):
    values: dict[Atom, Scalar]
    basis: list[Row]


class Program:
    """Rows that are linear in the unknowns, at a rational point."""

    def __init__(self, programs: Programs, rows: Sequence[Row], unknowns: Sequence[Atom], point: Point) -> None:
        self.programs, self.rows, self.unknowns, self.point = programs, rows, unknowns, point
        self.matrix = [columns(row.poly, set(unknowns)) for row in rows]
        forms = ({x or CONSTANT: at(poly, point) for x, poly in each.items()} for each in self.matrix)
        pairs = zip(forms, rows, strict=True)
        self.constraints = [Constraint({x: c for x, c in form.items() if c}, row.relation) for form, row in pairs]

    def is_solvable(self) -> bool:
        return not isinstance(self.programs.solve(self.constraints), Infeasible)

    def least(self, unknown: Atom) -> Answer:
        """On the closure."""
        return self.programs.maximize(self.constraints, {unknown: -ONE})

    def vertex(self, optimum: Optimal) -> Vertex:
        values = {x: optimum.point.get(x, ZERO) for x in self.unknowns}
        tight = [k for k, row in enumerate(self.rows) if not at(row.poly, {**self.point, **values})]
        tight.sort(key=lambda k: (self.rows[k].relation != "=", not optimum.multipliers.get(k)))
        system = _Elimination([self.matrix[k] for k in tight], values, self.point)
        return Vertex({x: system.value(x) for x in values}, [self.rows[tight[k]] for k in system.pivots.values()])

    def solution(self) -> dict[Atom, Scalar] | None:
        """A vertex at which the strict rows hold by the widest margin, up to 1."""
        margin = 1 + max([*self.unknowns, *(atom for row in self.rows for atom in row.poly.atoms())])
        rows = [Row(row.poly - term(margin), ">=") if row.relation == ">" else row for row in self.rows]
        wider = Program(self.programs, [*rows, Row(UNIT - term(margin), ">=")], [*self.unknowns, margin], self.point)
        answer = self.programs.maximize(wider.constraints, {margin: ONE})
        if not isinstance(answer, Optimal) or answer.point.get(margin, ZERO) <= 0:
            return None
        return wider.vertex(answer).values

    def refutation(self) -> Fact | None:
        """Farkas's sum, with polynomials for multipliers. Its hypotheses are rows, and what holds at the point."""
        answer = self.programs.solve(self.constraints)
        if not isinstance(answer, Infeasible):
            return None
        weights = {k + 1: answer.multipliers.get(k, ZERO) for k in range(len(self.rows))}
        order = sorted(weights, key=lambda k: (not weights[k], self.rows[k - 1].relation != "=", -k))
        cancelled = [{k + 1: row[x] for k, row in enumerate(self.matrix) if x in row} for x in self.unknowns]
        multipliers = _Elimination(cancelled, {k: weights[k] for k in order}, self.point).cleared()
        parts = [self._multiple(self.rows[k - 1], poly) for k, poly in multipliers.items() if poly.terms]
        for unknown, left in columns(facts.plus(*parts).poly, set(self.unknowns)).items():
            if unknown != REST:
                parts.append(_equation(left).times(-term(unknown)))
            elif left.value() is None:
                parts.append(Fact(-left, not any(part.strict for part in parts)))
        return facts.plus(*parts)

    def _multiple(self, row: Row, times: Poly) -> Fact:
        if row.relation == "=":
            return _equation(row.poly).times(times)
        strict = row.relation == ">"
        return facts.times(Fact(times, strict and at(times, self.point) > 0), Fact(row.poly, strict))


def _equation(poly: Poly) -> Equation:
    return Equation(Fact(poly, False), Fact(-poly, False))


class _Elimination:
    """Gauss-Jordan, with pivots that are not 0 at the point. Earlier equations and unknowns are preferred.

    `values` solve the equations at the point, and an unknown that gets no pivot keeps its value.
    """

    def __init__(self, equations: Sequence[Mapping[int, Poly]], values: Mapping[int, Real], point: Point) -> None:
        atoms = {atom for each in equations for poly in each.values() for atom in poly.atoms()}
        self.atoms, self.values = sorted(atoms) or [REST], cast(Mapping[int, fmpq], values)
        self.point = [cast(fmpq, point.get(atom, ZERO)) for atom in self.atoms]
        self.rows = [{x: to_flint(poly, self.atoms) for x, poly in each.items()} for each in equations]
        self.one = to_flint(UNIT, self.atoms)
        self.pivots: dict[int, int] = {}  # the position of its equation
        for x in values:
            free = (k for k, row in enumerate(self.rows) if x in row and k not in self.pivots.values())
            if (k := next((k for k in free if self.rows[k][x](*self.point)), None)) is not None:
                self.pivots[x], pivot = k, self.rows[k]
                self.rows = [row if row is pivot or x not in row else self._without(row, x, pivot) for row in self.rows]

    def _without(self, row: dict[int, fmpq_mpoly], x: int, pivot: dict[int, fmpq_mpoly]) -> dict[int, fmpq_mpoly]:
        entries = {y: pivot[x] * row.get(y, 0) - row[x] * pivot.get(y, 0) for y in row | pivot}
        common = reduce(fmpq_mpoly.gcd, entries.values())
        entries = {y: entry / common if common(*self.point) else entry for y, entry in entries.items() if entry}
        if any(len(entry) > _MOST_TERMS for entry in entries.values()):
            raise Undecided("a linear system has too many parameters")
        return entries

    def _fraction(self, x: int) -> tuple[fmpq_mpoly, fmpq_mpoly]:
        if x not in self.pivots:
            return self.one * self.values[x], self.one
        row = self.rows[self.pivots[x]]
        top = -sum((entry * self.values.get(y, ONE) for y, entry in row.items() if y != x), self.one * 0)
        common = top.gcd(row[x])
        return top / common, row[x] / common

    def value(self, x: int) -> Scalar:
        """Each factor of its denominator is above 0 at the point."""
        top, bottom = self._fraction(x)
        factors = []
        for factor, count in bottom.factor()[1]:
            upright = factor if factor(*self.point) > 0 else -factor
            factors += [Factor(from_flint(upright, self.atoms), True)] * count
            bottom = bottom / upright**count
        return quotient(scaled(ONE / bottom(*self.point), from_flint(top, self.atoms)), factors)

    def cleared(self) -> dict[int, Poly]:
        """The values, times a common denominator that is above 0 at the point."""
        fractions = {x: self._fraction(x) for x in self.values}
        common = reduce(lambda a, b: a * b / a.gcd(b), (bottom for _, bottom in fractions.values()))
        common = common if common(*self.point) > 0 else -common
        polys = {x: top * common / bottom for x, (top, bottom) in fractions.items()}
        scale = next(abs(poly.leading_coefficient()) for poly in polys.values() if poly)
        return {x: from_flint(poly / scale, self.atoms) for x, poly in polys.items()}
