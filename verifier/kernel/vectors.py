"""Numbers, gambles and probabilities as vectors, and what each operation on them means."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from flint import fmpq

from verifier.core import numbers
from verifier.core.algebra import Algebra
from verifier.core.errors import Undecided
from verifier.core.numbers import ONE, ZERO
from verifier.core.polynomials import Quotient, Scalar, as_quotient, dot, minus, plus, quotient, times
from verifier.kernel.data import Data
from verifier.kernel.logic import CURRENT, FALSE, TRUE, WORLDS, Exponential, Formula, Frame, Logarithm, Logic, Power
from verifier.kernel.logic import Partial as Partial, Root, Sort, Witness

LINE = Algebra([frozenset([-1])])  # the frame of a number
MOST_DEGREE = 1_000  # of a power or a root of a variable


class NoValue(Exception):
    """The operation has no value, whatever the variables are."""


class BadInput(Undecided):
    """The language makes this an error, so no verdict may pass it off as a term with no value."""


class Vector(Data):
    """An entry for each cell of the frame. On a sort it has one entry, an expression in the current member."""

    frame: Frame
    entries: tuple[Scalar, ...]

    def binds(self) -> tuple[int, ...]:
        return sorts_of(self.frame)


def sorts_of(frame: Frame) -> tuple[int, ...]:
    return (frame.number, *frame.others) if isinstance(frame, Sort) else ()


def indexed_by(sorts: Sequence[int]) -> Frame:
    return Sort(sorts[0], ONE, tuple(sorts[1:])) if sorts else LINE


def width(frame: Frame) -> int:
    return 1 if isinstance(frame, Sort) else len(frame)


def number(x: Scalar) -> Vector:
    return Vector(LINE, (x,))


def filled(frame: Frame, x: Scalar) -> Vector:
    return Vector(frame, (x,) * width(frame))


def cells_of(frame: Frame) -> Algebra:
    if isinstance(frame, Sort):
        raise Undecided("this depends on how many worlds there are")
    return frame


def shared(frames: Iterable[Frame]) -> Frame:
    found = set(frames)
    if len(found) != 1:
        raise Undecided("an operation is given no values, or values on different algebras")
    return found.pop()


def require(condition: Formula) -> Formula:
    if condition == FALSE:
        raise NoValue
    return condition


def witnesses(logic: Logic, formula: Formula, frames: Sequence[Frame], binary: bool = False) -> list[Vector]:
    """A different atom for each entry."""
    vectors, start = [], 0
    for frame in frames:
        indices = tuple((sort, CURRENT) for sort in sorts_of(frame))
        atoms = (logic.atom(Witness(formula, start + k, binary, indices)) for k in range(width(frame)))
        vectors.append(Vector(frame, tuple(map(Quotient, atoms))))
        start += width(frame)
    return vectors


def pointwise(operation: Callable[..., Scalar], *vectors: Vector) -> Vector:
    frame = shared(each.frame for each in vectors)
    return Vector(frame, tuple(map(operation, *(each.entries for each in vectors))))


def everywhere(logic: Logic, test: Callable[..., Formula], *vectors: Vector) -> Formula:
    frame = shared(each.frame for each in vectors)
    holds = logic.all_of(map(test, *(each.entries for each in vectors)))
    return logic.every(frame.number, holds) if isinstance(frame, Sort) else holds


def summed(logic: Logic, sort: int, x: Scalar) -> Scalar:
    top, bottom = as_quotient(x)
    return quotient(logic.sum_over(sort, top), bottom)


def inner(logic: Logic, first: Vector, second: Vector) -> Scalar:
    frame, products = shared([first.frame, second.frame]), dot(first.entries, second.entries)
    return summed(logic, frame.number, products) if isinstance(frame, Sort) else products


def total(logic: Logic, f: Vector) -> Scalar:
    return inner(logic, filled(f.frame, ONE), f)


def scaled(factor: Scalar, f: Vector) -> Vector:
    return pointwise(lambda x: times(factor, x), f)


def mixture(weights: Sequence[Scalar], vectors: Iterable[Vector]) -> Vector:
    return pointwise(lambda *row: dot(weights, row), *vectors)


def divided(logic: Logic, f: Vector, divisor: Scalar, positive: bool) -> Vector:
    return pointwise(lambda x: logic.divide(x, divisor, positive), f)


def non_negative(logic: Logic, f: Vector) -> Formula:
    return everywhere(logic, lambda x: logic.at_least(x, ZERO), f)


def in_simplex(logic: Logic, f: Vector, mass: Scalar = ONE) -> Formula:
    return logic.both(non_negative(logic, f), logic.equal(total(logic, f), mass))


def is_coarser(coarse: Frame, fine: Frame) -> bool:
    if coarse == fine or (isinstance(fine, Sort) and fine.number == WORLDS):
        return True
    return cells_of(fine).refines(cells_of(coarse))


def require_coarser(coarse: Frame, fine: Frame) -> None:
    if not is_coarser(coarse, fine):
        raise BadInput("a value is moved to an algebra that is not coarser than its own")


def _groups(f: Vector, frame: Frame) -> list[list[Scalar]]:
    """The entries within each cell of a coarser frame."""
    return [[f.entries[k] for k in sorted(cells_of(f.frame).touched(cell))] for cell in cells_of(frame).cells]


def marginal(logic: Logic, f: Vector, frame: Frame) -> Vector:
    require_coarser(frame, f.frame)
    if frame == f.frame:
        return f
    if isinstance(frame, Sort):
        return Vector(frame, (summed(logic, WORLDS, times(frame.incidence, f.entries[0])),))
    return Vector(frame, tuple(plus(*group) for group in _groups(f, frame)))


def is_level(logic: Logic, f: Vector, frame: Frame) -> Formula:
    """Whether it is constant on each cell of a coarser frame."""
    require_coarser(frame, f.frame)
    groups = [] if frame == f.frame else _groups(f, frame)
    return logic.all_of(logic.equal(group[0], x) for group in groups for x in group[1:])


def coarsen(logic: Logic, f: Vector, frame: Frame) -> Partial[Vector]:
    if (level := is_level(logic, f, frame)) == FALSE:
        raise BadInput("a gamble or an event cuts a cell")
    return Partial(f if frame == f.frame else Vector(frame, tuple(group[0] for group in _groups(f, frame))), level)


def refined(logic: Logic, f: Vector, finer: Frame) -> Vector:
    """Each cell of a finer frame gets the payoff of the cell that holds it, and 0 if none does."""
    if f.frame == finer:
        return f
    if isinstance(f.frame, Sort):
        return Vector(finer, (summed(logic, f.frame.number, times(f.frame.incidence, f.entries[0])),))
    positions = (f.frame.cell_of.get(min(cell)) for cell in cells_of(finer).cells)
    return Vector(finer, tuple(ZERO if k is None else f.entries[k] for k in positions))


def vector(entries: Sequence[Scalar], frame: Frame) -> Vector:
    if len(entries) != len(cells_of(frame)):
        raise BadInput("a gamble has the wrong number of payoffs")
    return Vector(frame, tuple(entries))


def folded(operation: Callable[[Scalar, Scalar], Scalar], operands: Sequence[Vector]) -> Vector:
    return pointwise(lambda *xs: reduce(operation, xs), *operands)


def divide(logic: Logic, f: Vector, g: Vector) -> Partial[Vector]:
    defined = require(everywhere(logic, lambda y: -logic.equal(y, ZERO), g))
    return Partial(pointwise(logic.divide, f, g), defined)


def _root(logic: Logic, x: Quotient, index: int) -> Scalar:
    """The root of a / b is that of a * b ^ (index - 1), over b; once b is squared, it is positive."""
    root: Scalar = ONE
    for poly, positive in x.bottom:
        x = Quotient(x.top if positive else x.top * poly)
        root = logic.divide(root, Quotient(logic.atom(Root(poly if positive else poly * poly, index))), True)
    return times(root, Quotient(logic.atom(Root(x.top, index))))


def _raised(logic: Logic, x: Scalar, exponent: Scalar) -> Partial[Scalar]:
    if not isinstance(x, Quotient) and not isinstance(exponent, Quotient):
        value = numbers.power(x, exponent)
        return Partial(ZERO, FALSE) if value is None else Partial(value)
    zero, positive = logic.equal(x, ZERO), logic.above(x, ZERO)
    if not isinstance(exponent, fmpq) or max(abs(exponent.p), exponent.q) > MOST_DEGREE:
        atom = logic.atom(Power(logic.flat(x), logic.flat(exponent)))
        at_zero, below = logic.both(zero, logic.at_least(exponent, ZERO)), logic.above(ZERO, x)
        return Partial(Quotient(atom), logic.either(positive, at_zero, logic.both(below, -logic.zero(atom))))
    assert isinstance(x, Quotient)
    defined = logic.both(TRUE if exponent.q % 2 else logic.at_least(x, ZERO), TRUE if exponent >= 0 else -zero)
    base = x if exponent.q == 1 else _root(logic, x, int(exponent.q))
    result = reduce(times, [ONE, *[base] * abs(int(exponent.p))])
    return Partial(result if exponent >= 0 else logic.divide(ONE, result), defined)


def power(logic: Logic, f: Vector, exponent: Vector) -> Partial[Vector]:
    defined = require(everywhere(logic, lambda x, e: _raised(logic, x, e).defined, f, exponent))
    return Partial(pointwise(lambda x, e: _raised(logic, x, e).value, f, exponent), defined)


def _logarithm(logic: Logic, x: Scalar) -> Scalar:
    if not isinstance(x, Quotient):
        return numbers.logarithm(x)
    result: Scalar = ZERO
    for poly, positive in x.bottom:  # as for a root
        x = Quotient(x.top if positive else x.top * poly)
        result = minus(result, Quotient(logic.atom(Logarithm(poly if positive else poly * poly))))
    return plus(result, Quotient(logic.atom(Logarithm(x.top))))


def logarithm(logic: Logic, f: Vector) -> Partial[Vector]:
    defined = require(everywhere(logic, lambda x: logic.above(x, ZERO), f))
    return Partial(pointwise(lambda x: _logarithm(logic, x), f), defined)


def exponential(logic: Logic, x: Scalar) -> Scalar:
    return Quotient(logic.atom(Exponential(logic.flat(x)))) if isinstance(x, Quotient) else numbers.exponential(x)


def normalize(logic: Logic, f: Vector) -> Partial[Vector]:
    """The entries must share one sign, which is then that of the total."""
    mass = total(logic, f)
    up = logic.both(logic.above(mass, ZERO), non_negative(logic, f))
    down = logic.both(logic.above(ZERO, mass), non_negative(logic, scaled(-ONE, f)))
    defined = require(logic.either(up, down))
    return Partial(divided(logic, f, mass, False), defined)


def update(logic: Logic, p: Vector, likelihood: Vector) -> Partial[Vector]:
    mass = inner(logic, p, likelihood)
    defined = require(logic.both(non_negative(logic, likelihood), logic.above(mass, ZERO)))
    return Partial(divided(logic, pointwise(times, p, likelihood), mass, True), defined)
