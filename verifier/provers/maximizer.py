"""Choosing a method for each linear program: the exact simplex for a small one, HiGHS and flint for a large one."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, cast

from flint import fmpq

from verifier.core.clock import Clock
from verifier.core.linear import CONSTANT, Answer, Infeasible, Linear, Optimal, Row, Unbounded
from verifier.core.numbers import ONE, ZERO
from verifier.kernel.constraints import at, scaled, slope
from verifier.provers import simplex
from verifier.provers.bounded import Bounded
from verifier.provers.equations import Sparse

if TYPE_CHECKING:
    from verifier.provers.highs import FloatProgram

_MOST_ENTRIES = 3_000  # of a program that the exact simplex tries first
_MOST_WORK = 30_000  # entries that it may then rewrite, which takes about as long as loading HiGHS


class _Failed(Exception):
    """Floating point led to no exact answer."""


class Maximizer:
    """The choice depends on the program alone, so a run finds the same points however its statements are shared out."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self._last: FloatProgram | None = None

    def __call__(self, rows: Sequence[Row], objective: Linear) -> Answer:
        if sum(len(each.form) for each in rows) <= _MOST_ENTRIES:
            with suppress(simplex.TooLong):
                return simplex.maximize(rows, objective, self.clock, _MOST_WORK)
        return self.by_floats(rows, objective) or simplex.maximize(rows, objective, self.clock)

    def by_floats(self, rows: Sequence[Row], objective: Linear) -> Answer | None:
        """An exact answer, or None if the numbers are irrational or defeat floating point."""
        try:
            program = self._resumed(rows, objective) or self._program(rows, objective)
            if isinstance(program, Infeasible):
                return program
            self._last = program
            return program.optimum(objective) or self._diagnosed(program, objective)
        except (_Failed, OverflowError):
            return None

    def _resumed(self, rows: Sequence[Row], objective: Linear) -> FloatProgram | None:
        """The last program, for another bound on the very same rows.

        A search for a point starts afresh, so that a witness does not depend on what was asked before.
        """
        last = self._last
        if last and objective and len(rows) == len(last.exact.rows) and all(map(operator.is_, rows, last.exact.rows)):
            return last if last.knows(objective) and _is_rational(objective) else None
        return None

    def _program(self, rows: Sequence[Row], objective: Linear) -> FloatProgram | Infeasible:
        if not _is_rational(objective) or not all(_is_rational(each.form) for each in rows):
            raise _Failed
        exact = Bounded(tuple(rows))
        if exact.clash:
            return exact.clash
        if not exact.general:
            raise _Failed
        from verifier.provers.highs import FloatProgram  # numpy takes longer to load than a small file takes to check

        return FloatProgram(exact, objective, self.clock)

    def _solved(self, rows: Sequence[Row], objective: Linear) -> Optimal:
        """For a program that has an optimum."""
        program = self._program(rows, objective)
        if isinstance(program, Infeasible) or (answer := program.optimum(objective)) is None:
            raise _Failed
        return answer

    def _diagnosed(self, program: FloatProgram, objective: Linear) -> Answer:
        """Where HiGHS finds no optimum, programs that always have one tell why."""
        rows = program.exact.rows
        inside = self._inside(program.exact, max(program.variables[-1], 0) + 1)
        if isinstance(inside, Infeasible):
            return inside
        if not (gain := slope(objective)):
            return Optimal(inside, {})
        if answer := program.optimum(objective, inside):
            return answer
        capped = Row(scaled(-ONE, gain) | {CONSTANT: ONE}, ">=")
        direction = self._solved([*(Row(slope(each.form), each.relation) for each in rows), capped], gain).point
        if not at(gain, direction):
            raise _Failed
        return Unbounded(inside, direction)

    def _inside(self, exact: Bounded, leeway: int) -> Sparse | Infeasible:
        """Finds the least leeway, the same for every row but the bounds, that makes the rows solvable."""
        rows = [*exact.rows, Row({leeway: ONE}, ">=")]
        mirrored = {}
        for k in exact.general:
            form, relation = rows[k]
            rows[k] = Row(form | {leeway: ONE}, ">=")
            if relation == "=":
                mirrored[len(rows)] = k
                rows.append(Row(scaled(-ONE, form) | {leeway: ONE}, ">="))
        answer = self._solved(rows, {leeway: -ONE})
        if leeway not in answer.point:
            return cast(Sparse, answer.point)
        multipliers = {k: times for k, times in answer.multipliers.items() if k < len(exact.rows)}
        for mirror in mirrored.keys() & answer.multipliers.keys():
            multipliers[mirrored[mirror]] = multipliers.get(mirrored[mirror], ZERO) - answer.multipliers[mirror]
        return Infeasible(multipliers)


def _is_rational(form: Linear) -> bool:
    return set(map(type, form.values())) <= {fmpq}
