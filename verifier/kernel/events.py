"""Events and algebras, and what each operation on them means. `worlds` is the finest frame."""

from collections.abc import Sequence
from functools import reduce

from verifier.core.algebra import Algebra
from verifier.core.errors import Undecided
from verifier.core.numbers import ONE, ZERO
from verifier.core.polynomials import Quotient, Scalar, minus, times
from verifier.kernel.data import Data
from verifier.kernel.logic import FALSE, TRUE, Closure, Formula, ForVectors, Frame, Logic, Sort
from verifier.kernel.vectors import BadInput, Partial, Vector, cells_of, coarsen, everywhere, filled, inner, is_level
from verifier.kernel.vectors import number, pointwise, refined, require, total


class Indicated(Data):
    """An event that depends on variables. If it is known to cut no cell of some algebra, `cells` indicates it there."""

    worlds: Vector
    cells: Vector | None = None


Event = frozenset[int] | Indicated


def indicated(worlds: Vector, cells: Vector | None = None) -> Event:
    """Each entry is 0 or 1."""
    if isinstance(worlds.frame, Sort) or any(isinstance(x, Quotient) for x in worlds.entries):
        return Indicated(worlds, cells)
    return frozenset(world for world, x in enumerate(worlds.entries) if x)


def of_cells(logic: Logic, worlds: Frame, cells: Vector) -> Event:
    return indicated(refined(logic, cells, worlds), cells)


def fixed(event: Event) -> frozenset[int]:
    if isinstance(event, Indicated):
        raise Undecided("the shape of the claim depends on an event that is a variable")
    return event


def indicator(logic: Logic, worlds: Frame, event: Event, frame: Frame) -> Partial[Vector]:
    if isinstance(event, Indicated):
        if event.cells and event.cells.frame == frame:
            return Partial(event.cells)
        if isinstance(frame, Sort) and not isinstance(event.worlds.entries[0], Quotient):
            return Partial(filled(frame, event.worlds.entries[0]))
        return coarsen(logic, event.worlds, frame)
    if not event:
        return Partial(filled(frame, ZERO))
    if cells_of(frame).cut_by(event):
        raise BadInput("an event cuts a cell")
    entries: list[Scalar] = [ZERO] * len(cells_of(frame))
    for position in cells_of(frame).touched(event):
        entries[position] = ONE
    return Partial(Vector(frame, tuple(entries)))


def on_worlds(logic: Logic, worlds: Frame, event: Event) -> Vector:
    return indicator(logic, worlds, event, worlds).value


def space(logic: Logic, worlds: Frame, frame: Frame) -> Event:
    return of_cells(logic, worlds, filled(frame, ONE)) if isinstance(frame, Sort) else frame.space


def negation(logic: Logic, worlds: Frame, event: Event) -> Event:
    def others(f: Vector) -> Vector:
        return pointwise(lambda x: minus(ONE, x), f)

    if isinstance(event, Indicated):
        return indicated(others(event.worlds), event.cells and others(event.cells))
    return Indicated(filled(worlds, ONE)) if isinstance(worlds, Sort) and not event else cells_of(worlds).space - event


def conjunction(logic: Logic, worlds: Frame, events: Sequence[Event]) -> Event:
    def both(a: Event, b: Event) -> Event:
        if isinstance(a, frozenset) and isinstance(b, frozenset):
            return a & b
        cells = [x.cells for x in (a, b) if isinstance(x, Indicated) and x.cells]
        common = pointwise(times, *cells) if len(cells) == 2 and cells[0].frame == cells[1].frame else None
        return indicated(pointwise(times, on_worlds(logic, worlds, a), on_worlds(logic, worlds, b)), common)

    return reduce(both, events) if events else space(logic, worlds, worlds)


def disjunction(logic: Logic, worlds: Frame, events: Sequence[Event]) -> Event:
    if all(isinstance(event, frozenset) for event in events):
        return frozenset().union(*map(fixed, events))
    return negation(logic, worlds, conjunction(logic, worlds, [negation(logic, worlds, each) for each in events]))


def entails(logic: Logic, worlds: Frame, a: Event, b: Event) -> Formula:
    if isinstance(a, frozenset) and isinstance(b, frozenset):
        return TRUE if a <= b else FALSE
    return everywhere(logic, logic.at_least, on_worlds(logic, worlds, b), on_worlds(logic, worlds, a))


def measurable(logic: Logic, worlds: Frame, event: Event, frame: Frame) -> Formula:
    if isinstance(frame, Sort) and frame != worlds:
        misses = Closure(_is_not_made_of, (logic, on_worlds(logic, worlds, event)))
        return -logic.formula(ForVectors((frame,), misses, "", binary=True))
    uncut = is_level(logic, on_worlds(logic, worlds, event), frame)
    return logic.both(uncut, entails(logic, worlds, event, space(logic, worlds, frame)))


def is_binary(logic: Logic, f: Vector) -> Formula:
    return everywhere(logic, lambda x: logic.either(logic.equal(x, ZERO), logic.equal(x, ONE)), f)


def _is_not_made_of(logic: Logic, event: Vector, cells: Vector) -> Formula:
    union = refined(logic, cells, event.frame)
    return -logic.both(is_binary(logic, cells), everywhere(logic, logic.equal, event, union))


def conditional(logic: Logic, worlds: Frame, p: Vector, f: Vector, event: Event) -> Partial[Vector]:
    given, uncut = indicator(logic, worlds, event, p.frame)
    mass = inner(logic, p, given)
    defined = require(logic.both(uncut, logic.above(mass, ZERO)))
    return Partial(number(logic.divide(inner(logic, p, pointwise(times, f, given)), mass, True)), defined)


def entry(logic: Logic, f: Vector, event: Event) -> Vector:
    if isinstance(event, Indicated) and event.cells and event.cells.frame == f.frame and total(logic, event.cells) == 1:
        return number(inner(logic, f, event.cells))
    cell, frame = fixed(event), cells_of(f.frame)
    position = frame.cell_of.get(min(cell, default=-2))
    if position is None or frame.cells[position] != cell:
        raise BadInput("a gamble is indexed by an event that is not one of its cells")
    return number(f.entries[position])


def partition(cells: Sequence[Event]) -> Algebra:
    result = Algebra(map(fixed, cells))
    if sum(map(len, result.cells)) != len(result.space):
        raise BadInput("the cells of a partition overlap")
    return result
