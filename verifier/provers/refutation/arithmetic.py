"""Whether some inequalities can hold together, with each monomial as a variable of its own."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping, Sequence
from operator import neg
from typing import cast

from verifier.core.clock import Clock
from verifier.core.linear import CONSTANT, Answer, Infeasible, Linear, Optimal, Point, Row, Unbounded
from verifier.core.numbers import ONE, ZERO, Real, magnitude, total
from verifier.core.polynomials import Atom, Monomial, Poly
from verifier.geometry.budget import Budget
from verifier.geometry.constraints import cleared, combination, values_at
from verifier.geometry.programs import Programs
from verifier.kernel.logic import Formula, Logic, Positive
from verifier.provers.lp.maximizer import Maximizer
from verifier.provers.lp.simplex import TooLong
from verifier.provers.refutation.tableau import Bound, Clash, Tableau, Values

_MOST_ENTRIES = 2_500  # of a system that the tableau takes; larger ones are solved in floating point first
_MOST_KEPT = 30  # multipliers of earlier programs


def pinned(poly: Poly, fixed: Mapping[Atom, Real]) -> Poly:
    """With values in place of some atoms."""
    if fixed.keys().isdisjoint(poly.atoms()):
        return poly
    terms: dict[Monomial, Real] = {}
    for monomial, weight in poly.terms.items():
        for atom in monomial:
            weight = weight * fixed[atom] if atom in fixed else weight
        rest = tuple(atom for atom in monomial if atom not in fixed)
        terms[rest] = terms.get(rest, ZERO) + weight
    return Poly(terms)


def evaluated(poly: Poly, values: Values) -> Real:
    return sum((weight * values[m] for m, weight in poly.terms.items() if m in values), ZERO)


class LargePrograms:
    """One question is often asked again about other atoms, so the last answers are tried first, by position."""

    def __init__(self, clock: Clock) -> None:
        self._programs = Programs(Maximizer(clock), Budget(clock))
        self._point: Point = {}
        self._multipliers: deque[Mapping[int, Real]] = deque(maxlen=_MOST_KEPT)
        self._optimum: tuple[Sequence[Row], Answer] | None = None

    def recalled(self, rows: Sequence[Row]) -> Point | Infeasible | None:
        values = zip(rows, values_at((each.form for each in rows), self._point)[1], strict=True)
        if self._point and all(x > 0 and row.relation != "=" if x else row.relation != ">" for row, x in values):
            return self._point
        return next((Infeasible(each) for each in self._multipliers if _refutes(each, rows)), None)

    def solve(self, rows: Sequence[Row]) -> Point | Infeasible:
        answer = self._programs.solve(rows)
        if isinstance(answer, Infeasible):
            self._remember(answer.multipliers)
        else:
            self._point = answer
        return answer

    def _remember(self, multipliers: Mapping[int, Real]) -> None:
        self._multipliers.appendleft(cleared({k: times for k, times in multipliers.items() if times})[1])

    def minimize(self, rows: Sequence[Row], column: int) -> Answer:
        if self._optimum is None or self._optimum[0] != rows:
            self._optimum = rows, self._programs.maximize(rows, {column: -ONE})
        if isinstance(answer := self._optimum[1], Optimal):
            self._point = answer.point
            self._remember(answer.multipliers)
        return answer


def _refutes(multipliers: Mapping[int, Real], rows: Sequence[Row]) -> bool:
    """The constants and then one variable are added up first, which rules most multipliers out."""
    if not multipliers or max(multipliers) >= len(rows):
        return False
    used = [(times, rows[k]) for k, times in multipliers.items()]
    constant, sample = (
        total(times * row.form[j] for times, row in used if j in row.form) for j in (CONSTANT, max(used[0][1].form))
    )
    if sample or constant > 0 or not (constant or any(row.relation == ">" for _, row in used)):
        return False
    if any(row.relation != "=" and times < 0 for times, row in used):
        return False
    return combination((times, row.form) for times, row in used).keys() <= {CONSTANT}


class Arithmetic:
    """Literals are read with the `fixed` values in place of their atoms."""

    def __init__(self, logic: Logic, fixed: Mapping[Atom, Real], programs: LargePrograms) -> None:
        self.logic, self.fixed = logic, fixed
        self._polys: dict[Formula, Poly] = {}
        self._tableau = Tableau(logic.clock)
        self._bounds: dict[Formula, Bound] = {}
        self._programs = programs
        self._columns: dict[Monomial, int] = {(): CONSTANT}
        self._rows: dict[Formula, Row] = {}
        self.objective: Monomial = ()  # what `least` minimises

    def poly(self, literal: Formula) -> Poly:
        """A positive literal says that this is above 0, and a negative one that it is not."""
        number = abs(literal)
        if number not in self._polys:
            node = self.logic.nodes[number]
            assert isinstance(node, Positive)
            self._polys[number] = pinned(node.poly, self.fixed) if self.fixed else node.poly
        return self._polys[number]

    def holds(self, literal: Formula, values: Values) -> bool:
        return (evaluated(self.poly(literal), values) > 0) == (literal > 0)

    def solve(self, literals: Sequence[Formula]) -> Values | Clash:
        varying, entries = [], 0
        for literal in literals:
            poly = self.poly(literal)
            if poly.value() is None:
                varying.append(literal)
                entries += len(poly.terms)
            elif not self.holds(literal, {(): ONE}):
                return Clash({literal: ONE})
        if entries <= _MOST_ENTRIES:
            try:
                return self._tableau.solve([self._bound(literal) for literal in varying])
            except TooLong:
                self._tableau, self._bounds = Tableau(self.logic.clock), {}
        rows, sources = self._program(varying)
        answer = self._programs.recalled(rows) or self._optimum(rows) or self._programs.solve(rows)
        if isinstance(answer, Infeasible):
            multipliers = cleared(answer.multipliers)[1].items()
            return Clash({sources[k][times < 0]: magnitude(times) for k, times in multipliers if times})
        return self._values(answer)

    def least(self, literals: Sequence[Formula]) -> Values | None:
        """Where the objective is least on the closure of some literals that can hold. None if it has no bound."""
        rows, _ = self._program([literal for literal in literals if self.poly(literal).value() is None])
        answer = self._programs.minimize(rows, self._column(self.objective))
        assert not isinstance(answer, Infeasible)
        return None if isinstance(answer, Unbounded) else self._values(answer.point)

    def _optimum(self, rows: Sequence[Row]) -> Point | Infeasible | None:
        """An optimum is no harder to find than any other point, and will be asked for next."""
        if not self.objective or any(each.relation == ">" for each in rows):
            return None
        answer = self._programs.minimize(rows, self._column(self.objective))
        return answer if isinstance(answer, Infeasible) else answer.point

    def _bound(self, literal: Formula) -> Bound:
        if literal not in self._bounds:
            self._bounds[literal] = self._tableau.bound(self.poly(literal), literal)
        return self._bounds[literal]

    def _column(self, monomial: Monomial) -> int:
        return self._columns.setdefault(monomial, len(self._columns))

    def _values(self, point: Mapping[int, Real]) -> Values:
        return {monomial: point[k] for monomial, k in self._columns.items() if k in point} | {(): ONE}

    def _program(self, literals: Sequence[Formula]) -> tuple[list[Row], list[list[Formula]]]:
        """The rows, each with its literal. The two halves of an equation, which come together, make one row."""
        rows: list[Row] = []
        sources: list[list[Formula]] = []
        for literal in literals:
            earlier = sources[-1] if sources else [1]
            if max(literal, *earlier) < 0 and len(earlier) == 1 and _opposed(self.poly(earlier[0]), self.poly(literal)):
                rows[-1] = Row(rows[-1].form, "=")
                earlier.append(literal)
                continue
            if literal not in self._rows:
                terms = self.poly(literal).terms
                if (columns := list(map(self._columns.get, terms))).count(None):
                    columns = list(map(self._column, terms))
                weights = terms.values() if literal > 0 else map(neg, terms.values())
                form = cast(Linear, dict(zip(columns, weights, strict=True)))
                self._rows[literal] = Row(form, ">" if literal > 0 else ">=")
            rows.append(self._rows[literal])
            sources.append([literal])
        return rows, sources


def _opposed(p: Poly, q: Poly) -> bool:
    monomial, weight = next(iter(p.terms.items()))
    return q.terms.get(monomial) == -weight and p == -q
