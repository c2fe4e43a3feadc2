"""An exact simplex method on a sparse dictionary. The evaluator checks what it returns.

Each row has a slack, which is the value of its form. Basic variables are kept as forms in the non-basic ones, which
are 0. Multipliers are then read off as the coefficients of the non-basic slacks.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from verifier.core.clock import Clock
from verifier.core.linear import CONSTANT, Answer, Infeasible, Linear, Optimal, Row, Unbounded
from verifier.core.numbers import ONE, ZERO, Irrational, Real
from verifier.provers.metered import Metered

_OBJECTIVE, _GUIDE = -2, -3
_TERMS_PER_STEP = 4
_STALLS = 30  # pivots with no progress before Bland's rule, which cannot cycle, takes over


class TooLong(Exception):
    """The work allowed is used up."""


def maximize(rows: Sequence[Row], objective: Linear, clock: Clock, work: float = math.inf) -> Answer:
    """Raises TooLong once it has rewritten more entries than `work`."""
    return _Dictionary(rows, objective, clock, work).solve()


def add_to(row: Linear, times: Real, other: Linear) -> None:
    for k, weight in other.items():
        if k not in row:
            row[k] = times * weight
        elif total := row[k] + times * weight:
            row[k] = total
        else:
            del row[k]


class _Dictionary:
    """The slack of row k is variable k. The program's own variables are numbered after the slacks."""

    def __init__(self, rows: Sequence[Row], objective: Linear, clock: Clock, work: float) -> None:
        self.clock, self.slacks, self.work = clock, len(rows), work
        self.equations = {k for k, row in enumerate(rows) if row.relation == "="}
        # A row `a * x >= 0` needs no line of its own: x is its slack over a.
        self.column: dict[int, tuple[int, Real]] = {CONSTANT: (CONSTANT, ONE)}
        signs = set()
        for k, row in enumerate(rows):
            if len(row.form) == 1 and k not in self.equations:
                ((variable, weight),) = row.form.items()
                if variable not in self.column:
                    self.column[variable] = k, ONE / weight
                if variable != CONSTANT and (weight > 0) == (self.column[variable][1] > 0):
                    signs.add(k)
        self.lines = {k: self._renamed(row.form) for k, row in enumerate(rows) if k not in signs}
        self.lines[_OBJECTIVE] = self._renamed(objective)
        self.solved: list[tuple[int, Linear]] = []  # free variables, each in terms of what was non-basic at the time

    def _renamed(self, form: Linear) -> Linear:
        renamed = {}
        for variable, weight in form.items():
            if variable not in self.column:
                self.column[variable] = self.slacks + len(self.column), ONE
            column, scale = self.column[variable]
            renamed[column] = weight if scale is ONE else weight * scale
        return renamed

    def pivot(self, leaving: int, entering: int) -> None:
        self.clock.tick()
        self.work -= len(self.lines) // 8
        if self.work < 0:
            raise TooLong
        line = self.lines.pop(leaving)
        scale = -ONE / line.pop(entering)
        solved = {variable: weight * scale for variable, weight in line.items()}
        solved[leaving] = -scale
        for other in self.lines.values():
            if (factor := other.pop(entering, None)) is not None:
                self.work -= len(solved)
                if type(factor) is Irrational and isinstance(self.clock, Metered):  # such numbers swell as they combine
                    self.clock.spend(len(solved) * len(factor.numerator) * len(factor.denominator) / _TERMS_PER_STEP)
                add_to(other, factor, solved)
        if entering < self.slacks:
            self.lines[entering] = solved
        else:
            self.solved.append((entering, solved))

    def movable(self, line: Linear) -> list[int]:
        return [variable for variable in line if variable != CONSTANT and variable not in self.equations]

    def solve(self) -> Answer:
        for k in sorted(self.lines, key=lambda k: (k not in self.equations, len(self.lines[k]))):
            if k < 0:
                continue
            line = self.lines[k]
            movable = self.movable(line)
            entering = next((variable for variable in movable if variable >= self.slacks), None)
            if entering is None and k in self.equations:
                if not movable and CONSTANT in line:
                    return self.contradiction(k, ONE if line[CONSTANT] < 0 else -ONE)
                entering = movable[-1] if movable else None
            if entering is not None:
                self.pivot(k, entering)
        return self.make_feasible() or self.climb()

    def contradiction(self, k: int, direction: Real = ONE) -> Infeasible:
        multipliers = {j: -direction * weight for j, weight in self.lines[k].items() if j != CONSTANT}
        return Infeasible(multipliers | {k: direction})

    def make_feasible(self) -> Infeasible | None:
        """The dual simplex method, on a guiding objective that the starting point maximises."""
        columns = {variable for k, line in self.lines.items() if k >= 0 for variable in self.movable(line)}
        guide = self.lines[_GUIDE] = {variable: -ONE * (7 + variable % 5) for variable in columns}
        stalls = 0
        while broken := [k for k, line in self.lines.items() if k >= 0 and line.get(CONSTANT, ZERO) < 0]:
            leaving = min(broken) if stalls > _STALLS else min(broken, key=lambda k: self.lines[k][CONSTANT])
            line = self.lines[leaving]
            options = [(-guide.get(j, ZERO) / line[j], j) for j in self.movable(line) if line[j] > 0]
            if not options:
                return self.contradiction(leaving)
            cost, entering = min(options)
            stalls = 0 if cost else stalls + 1
            self.pivot(leaving, entering)
        del self.lines[_GUIDE]
        return None

    def climb(self) -> Optimal | Unbounded:
        objective, stalls = self.lines[_OBJECTIVE], 0
        while gaining := [j for j in self.movable(objective) if objective[j] > 0 or j >= self.slacks]:
            entering = min(gaining) if stalls > _STALLS else max(gaining, key=objective.__getitem__)
            limits = [
                (-line.get(CONSTANT, ZERO) / line[entering], k)
                for k, line in self.lines.items()
                if k >= 0 and entering in line and line[entering] < 0
            ]
            if not limits:
                step = ONE if objective[entering] > 0 else -ONE
                return Unbounded(self.read({CONSTANT: ONE}), self.read({entering: step}))
            room, leaving = min(limits)
            stalls = 0 if room else stalls + 1
            self.pivot(leaving, entering)
        return Optimal(self.read({CONSTANT: ONE}), {j: -weight for j, weight in objective.items() if j != CONSTANT})

    def read(self, given: Linear) -> dict[int, Real]:
        """The program's variables, where the non-basic ones have the given values and are otherwise 0."""
        ((start, amount),) = given.items()
        values = given | {k: line[start] * amount for k, line in self.lines.items() if k >= 0 and start in line}
        for variable, line in reversed(self.solved):
            values[variable] = sum((weight * values[j] for j, weight in line.items() if j in values), ZERO)
        found = {variable: values[j] * scale for variable, (j, scale) in self.column.items() if j in values}
        return {variable: value for variable, value in found.items() if variable != CONSTANT and value}
