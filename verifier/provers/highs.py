"""HiGHS proposes a basis in floating point, and its exact solution is tested. The kernel checks what is returned.

Where a near tie misled HiGHS, the program is moved to that solution and magnified until the fault is plain, and HiGHS
goes on from the same basis. This is iterative refinement, after Gleixner, Steffy and Wolter.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import cast

import highspy
import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from verifier.core.clock import Clock
from verifier.core.linear import CONSTANT, Linear, Optimal, Row
from verifier.core.numbers import ONE, ZERO
from verifier.kernel.constraints import values_at
from verifier.provers.bounded import Basis, Bound, Bounded, Vertex
from verifier.provers.equations import Singular, Sparse

Floats = NDArray[np.float64]
_Status = highspy.HighsBasisStatus
# Statements run in parallel already, and only the simplex method is sure to end at a basis.
_OPTIONS: dict[str, int | str] = {"output_flag": False, "threads": 1, "solver": "simplex", "presolve": "off"}
_REFINEMENTS = 12
_FAR = 10**9  # where a magnified bound or cost is cut off
_PLAINLY = 1e-9  # the share of its terms by which a row must hold in floats, to be spared the exact test


class _NoOptimum(Exception):
    """Usually the program is infeasible or unbounded."""


class FloatProgram:
    """Holds its last basis, so that a second objective starts where the first ended.

    Raises OverflowError for numbers beyond the range of floats.
    """

    def __init__(self, exact: Bounded, objective: Linear, clock: Clock) -> None:
        self.exact, self.clock, forms = exact, clock, list(exact.general.values())
        self.variables = sorted(set(objective).union(exact.lower, exact.upper, *forms) - {CONSTANT})
        self._names = np.array(self.variables, dtype=np.int64)
        names = np.fromiter(itertools.chain.from_iterable(forms), np.int64)
        varying = names != CONSTANT
        entries = _floats(itertools.chain.from_iterable(form.values() for form in forms))[varying]
        self._columns = np.searchsorted(self._names, names[varying]).astype(np.int32)
        lengths = np.array([len(form) - (CONSTANT in form) for form in forms], dtype=np.int32)
        self._starts = (np.cumsum(lengths) - lengths).astype(np.int32)
        # Each row is scaled by a power of two, which is exact, since HiGHS drops tiny entries and refuses huge ones.
        self._powers = -np.frexp(np.maximum.reduceat(np.abs(entries), self._starts))[1]
        self._entries = np.ldexp(entries, np.repeat(self._powers, lengths))
        self._floors = -np.ldexp(_floats(form.get(CONSTANT, ZERO) for form in forms), self._powers)
        self._equations = np.array([exact.rows[k].relation == "=" for k in exact.general], dtype=bool)
        self._solver = _solver(
            (self._ends(exact.lower, -np.inf), self._ends(exact.upper, np.inf)),
            (self._floors, np.where(self._equations, self._floors, np.inf)),
            (self._starts, self._columns, self._entries),
        )

    def _spread(self, values: Mapping[int, fmpq], default: float = 0.0) -> Floats:
        spread = np.full(len(self._names), default)
        spread[np.searchsorted(self._names, np.fromiter(values, np.int64))] = _floats(values.values())
        return spread

    def _ends(self, bounds: Mapping[int, Bound], default: float) -> Floats:
        return self._spread({j: bound.value for j, bound in bounds.items()}, default)

    def knows(self, objective: Linear) -> bool:
        return objective.keys() <= {CONSTANT, *self.variables}

    def optimum(self, objective: Linear, inside: Mapping[int, fmpq] | None = None) -> Optimal | None:
        """None if none is found. A point `inside` helps where the rows leave too little room for floats."""
        try:
            return self._optimum(objective, inside)
        except (_NoOptimum, Singular):
            return None

    def _optimum(self, objective: Linear, inside: Mapping[int, fmpq] | None) -> Optimal:
        slopes = {j: cast(fmpq, weight) for j, weight in objective.items() if j != CONSTANT}
        if inside is None:
            statuses = self._run(self._solver, self._spread(slopes))
        else:
            statuses = self._refined(Vertex(dict(inside), {}, slopes), ONE, ONE, None)
        for _ in range(_REFINEMENTS):
            vertex = self.exact.vertex(self._basis(statuses), objective, self.clock)
            excess, shortfall = self._excess(vertex.point, statuses), self.exact.shortfall(vertex)
            if not excess and not shortfall:
                return self.exact.optimum(vertex)
            statuses = self._refined(vertex, ONE / (excess or ONE), ONE / (shortfall or ONE), statuses)
        raise _NoOptimum

    def _run(self, solver: highspy.Highs, costs: Floats, rescale: bool = True) -> list[_Status]:
        """The status of each column, then of each row."""
        if rescale and costs.any():
            costs = costs / np.abs(costs).max()
        solver.changeColsCost(len(costs), np.arange(len(costs), dtype=np.int32), -costs)
        solver.setOptionValue("time_limit", solver.getRunTime() + max(self.clock.remaining(), 0.0))
        solver.run()
        self.clock.tick()
        basis = solver.getBasis()
        if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal or not basis.valid:
            raise _NoOptimum
        return [*basis.col_status, *basis.row_status]

    def _basis(self, statuses: Sequence[_Status]) -> Basis:
        codes, count = np.fromiter(map(int, statuses), np.int8), len(self.variables)
        basic, raised = (set(self._names[codes[:count] == int(x)].tolist()) for x in (_Status.kBasic, _Status.kUpper))
        return Basis(basic, raised, list(itertools.compress(self.exact.general, codes[count:] != int(_Status.kBasic))))

    def _excess(self, point: Sparse, statuses: Sequence[_Status]) -> fmpq:
        """By how much the point breaks a bound or a scaled row, at most."""
        terms = self._entries * self._spread(point)[self._columns]
        room = np.add.reduceat(terms, self._starts) - self._floors
        plain = (room > _PLAINLY * np.add.reduceat(np.abs(terms), self._starts) + 1e-200) & ~self._equations
        loose = np.array([each == _Status.kBasic for each in statuses[len(self.variables) :]], dtype=bool)
        doubtful = np.flatnonzero(loose & ~plain).tolist()
        slacks = zip(doubtful, self._slacks(point, doubtful), strict=True)
        return max([self.exact.excess(point), *(abs(x) if self._equations[k] else -x for k, x in slacks)])

    def _scale(self, position: int) -> fmpq:
        return fmpq(2) ** int(self._powers[position])

    def _slacks(self, point: Sparse, positions: Sequence[int]) -> list[fmpq]:
        rows: list[Row] = [self.exact.rows[k] for k in self.exact.general]
        scale, values = values_at((rows[k].form for k in positions), point)
        return [cast(fmpq, value / scale) * self._scale(k) for k, value in zip(positions, values, strict=True)]

    def _refined(self, vertex: Vertex, zoom: fmpq, boost: fmpq, statuses: list[_Status] | None) -> list[_Status]:
        """A basis for the program as seen from the vertex, with lengths times `zoom` and gains times `boost`.

        Each row's slack becomes a column, so that its multiplier can be a cost.
        """
        exact, count = self.exact, len(self._starts)
        floors = _clipped(-zoom * slack for slack in self._slacks(vertex.point, range(count)))
        ends = [
            self._spread({j: _near(zoom * (x.value - vertex.point.get(j, ZERO))) for j, x in bounds.items()}, default)
            for bounds, default in ((exact.lower, -np.inf), (exact.upper, np.inf))
        ]
        costs = self._spread({j: _near(boost * gain) for j, gain in vertex.gains.items()})
        prices = _clipped(
            -boost * vertex.multipliers.get(k, ZERO) / self._scale(n) for n, k in enumerate(exact.general)
        )
        own = np.arange(count, dtype=np.int32)
        columns = np.insert(self._columns, self._starts, own + len(self.variables))
        solver = _solver(
            (np.append(ends[0], floors), np.append(ends[1], np.where(self._equations, floors, np.inf))),
            (np.zeros(count), np.zeros(count)),
            (self._starts + own, columns, np.insert(self._entries, self._starts, -1.0)),
        )
        if statuses is not None:
            start = highspy.HighsBasis()
            start.col_status, start.row_status = statuses, [_Status.kLower] * count
            solver.setBasis(start)
        found = self._run(solver, np.append(costs, prices), rescale=statuses is None)
        slacks = zip(found[len(self.variables) : -count], found[-count:], strict=True)
        return [*found[: len(self.variables)], *(row if row == _Status.kBasic else slack for slack, row in slacks)]


def _floats(values: Iterable[fmpq]) -> Floats:
    return np.fromiter(map(float, values), np.float64)


def _near(value: fmpq) -> fmpq:
    return value if abs(value) < _FAR else fmpq(_FAR if value > 0 else -_FAR)


def _clipped(values: Iterable[fmpq]) -> Floats:
    return _floats(map(_near, values))


def _solver(
    columns: tuple[Floats, Floats],
    rows: tuple[Floats, Floats],
    matrix: tuple[NDArray[np.int32], NDArray[np.int32], Floats],
) -> highspy.Highs:
    """From the bounds of the columns and of the rows, and the matrix row by row."""
    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    for option, value in _OPTIONS.items():
        solver.setOptionValue(option, value)
    solver.addVars(len(columns[0]), *columns)
    starts, indices, entries = matrix
    solver.addRows(len(starts), *rows, len(entries), starts, indices, entries)
    if (solver.getNumCol(), solver.getNumRow()) != (len(columns[0]), len(starts)):  # it refuses a bound past 1e20
        raise OverflowError
    return solver
