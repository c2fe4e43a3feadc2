"""Two rules that say vectors exist which no term names: separating multipliers, and the weights of a nearest point."""

from collections.abc import Sequence

from verifier.core.errors import EvidenceError
from verifier.core.numbers import ONE, ZERO
from verifier.core.polynomials import Poly, Scalar, dot, minus, plus, quotient
from verifier.kernel.logic import TRUE, Closure, Formula, Logic
from verifier.kernel.sets import exists
from verifier.kernel.vectors import LINE, Vector

Matrix = tuple[tuple[Scalar, ...], ...]


def _matrix(logic: Logic, rows: Sequence[Sequence[Poly]]) -> Matrix:
    """A closure binds the indices that it holds, so an entry may have none. It has no denominator to be proper."""
    if len(set(map(len, rows))) != 1 or not rows[0] or any(logic.sorts(x) for row in rows for x in row):
        raise EvidenceError("a matrix is empty, is ragged, or depends on an index")
    return tuple(tuple(map(quotient, row)) for row in rows)


def separation(logic: Logic, rows: Sequence[Sequence[Poly]], kinds: Sequence[int]) -> Formula:
    """Motzkin's theorem: a linear system has a solution, or multipliers add its rows up to a contradiction.

    A row is its coefficients and then its constant. It is to be above 0, at least 0, or 0, as its kind is 1, 0 or -1.
    """
    args = logic, _matrix(logic, rows), tuple(kinds)
    if len(kinds) != len(rows) or not set(kinds) <= {1, 0, -1}:
        raise EvidenceError("a linear system needs one of the three kinds for each row")
    solution = exists(logic, [LINE] * (len(rows[0]) - 1), Closure(_solves, args))
    return logic.either(solution, exists(logic, [LINE] * len(rows), Closure(_refutes, args)))


def _solves(logic: Logic, rows: Matrix, kinds: Sequence[int], *unknowns: Vector) -> Formula:
    point, tests = [*(x.entries[0] for x in unknowns), ONE], {1: logic.above, 0: logic.at_least, -1: logic.equal}
    return logic.all_of(tests[kind](dot(row, point), ZERO) for row, kind in zip(rows, kinds, strict=True))


def _refutes(logic: Logic, rows: Matrix, kinds: Sequence[int], *multipliers: Vector) -> Formula:
    """The sum is a constant that is below 0, or else is 0 with a strict row in it."""
    times = [x.entries[0] for x in multipliers]
    *slopes, constant = (dot(column, times) for column in zip(*rows, strict=True))
    signs = (TRUE if kind < 0 else logic.at_least(x, ZERO) for x, kind in zip(times, kinds, strict=True))
    strict = dot([ONE * (kind > 0) for kind in kinds], times)
    cancels = (logic.equal(slope, ZERO) for slope in slopes)
    return logic.both(*signs, *cancels, logic.at_least(ZERO, constant), logic.above(strict, constant))


def nearest(logic: Logic, rows: Sequence[Sequence[Poly]]) -> Formula:
    """A quadratic form is least at some weights, and so does not fall from there towards any vertex of the simplex.

    For the inner products of some points, those are the weights of the point in their hull that is nearest to 0.
    """
    matrix = _matrix(logic, rows)
    if matrix != tuple(zip(*matrix, strict=True)):
        raise EvidenceError("the matrix of a quadratic form is not symmetric")
    return exists(logic, [LINE] * len(matrix), Closure(_is_least, (logic, matrix)))


def _is_least(logic: Logic, matrix: Matrix, *vectors: Vector) -> Formula:
    weights = [x.entries[0] for x in vectors]
    slopes = [dot(row, weights) for row in matrix]
    rises = [minus(slope, dot(slopes, weights)) for slope in slopes]
    return logic.both(logic.equal(plus(*weights), ONE), *(logic.at_least(x, ZERO) for x in [*weights, *rises]))
