"""Sets as the encoder sees them: how each was made, and its corners where those can be listed.

NOTE(guarded-points): a point that has no value is simply no member. That is how updating drops members.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from verifier.encode import functions
from verifier.encode import quotients as q
from verifier.encode.formulas import FALSE, TRUE, Formula, atom, both
from verifier.encode.polynomials import ONE, ZERO, total
from verifier.encode.quotients import Quotient
from verifier.encode.sharing import shared

Piece = Sequence[Quotient]  # stands for the hull of its points
Groups = tuple[tuple[int, ...], ...]
_MOST_CORNERS = 600


@dataclass(frozen=True, eq=False)
class Shape:
    """Equal descriptions are one object. `op` and `data` are:

    "all", "simplex", "orthant"
    "points": a tuple of quotients
    "test": of a set, and a function from a point to a formula
    "given": of a set with no variables, and a function that asks the evaluator for its corners
    "opaque": a name for a convex credal set of which nothing else is known
    "union", "intersection", "sum", "outside", "hull", "posi", "rays": of sets
    "scaled", "updated", "marginal": of a set, and a number, a likelihood or groups of coordinates
    "extended": of a credal set, and groups of worlds whose totals make a member
    "agreeing": of a credal set, and a variable algebra on which to agree with a member
    "ratios": of a credal set, and a gamble with perhaps an indicator
    """

    op: str
    dimension: int
    operands: tuple[Shape, ...] = ()
    data: Any = None
    convex: bool = field(default=False)
    credal: bool = field(default=False)  # evidently holds only probabilities

    @property
    def inner(self) -> Shape:
        return self.operands[0]

    @property
    def opaque(self) -> bool:
        return self.op == "opaque" or any(each.opaque for each in self.operands)

    @property
    def conic(self) -> bool:
        inherits = self.op in ("union", "intersection", "sum", "hull", "scaled", "outside", "given")
        return self.op in ("all", "orthant", "posi", "rays") or (inherits and all(x.conic for x in self.operands))


_KEEP_CONVEX = ("intersection", "sum", "rays", "scaled", "updated", "marginal", "extended", "agreeing", "ratios")


def shape(op: str, dimension: int, operands: Sequence[Shape] = (), data: Any = None, key: Hashable = None) -> Shape:
    """`key` stands for data that cannot be compared."""

    def make() -> Shape:
        convex = op in ("all", "simplex", "orthant", "opaque", "hull", "posi") or (op == "points" and len(data) < 2)
        convex = convex or (op in _KEEP_CONVEX and all(each.convex for each in operands))
        credal = op in ("simplex", "opaque", "updated", "extended", "agreeing")
        credal = credal or (op in ("test", "given", "union", "hull") and all(each.credal for each in operands))
        credal = credal or (op == "intersection" and any(each.credal for each in operands))
        if op == "given":
            convex = data.convex
        return Shape(op, dimension, tuple(operands), data, convex, credal)

    order = tuple(sorted(operands, key=id))
    return shared((op, dimension, order, data if key is None else key), make)


def points(dimension: int, members: Iterable[Quotient]) -> Shape:
    kept = tuple(dict.fromkeys(each for each in members if each.defined is not FALSE))
    if isinstance(members, Ends) and len(kept) == 2:
        return shape("points", dimension, (), members, ("span", members))
    return shape("points", dimension, (), kept, frozenset(kept))


def combined(op: str, operands: Sequence[Shape]) -> Shape:
    """A union or an intersection."""
    flat = list(dict.fromkeys(x for each in operands for x in (each.operands if each.op == op else [each])))
    if op == "intersection" and sum(each.credal for each in flat) > 1:
        flat = [each for each in flat if each.op != "simplex"]
    if op == "union" and all(each.op == "points" for each in flat):
        return points(flat[0].dimension, (point for each in flat for point in each.data))
    return flat[0] if len(flat) == 1 else shape(op, flat[0].dimension, flat)


def hull(inner: Shape) -> Shape:
    if inner.op == "union":
        inner = combined("union", [each.inner if each.op == "hull" else each for each in inner.operands])
    return inner if inner.convex else shape("hull", inner.dimension, [inner])


def of_pieces(dimension: int, parts: Sequence[Piece]) -> Shape:
    return combined("union", [hull(points(dimension, part)) for part in parts]) if parts else points(dimension, ())


def image(op: str, data: Any, point: Quotient) -> Quotient:
    match op:
        case "marginal":
            return q.totals(point, data)
        case "scaled":
            return q.times(point, data)
        case "updated":
            return _updated(point, data)
    raise AssertionError(op)


def mapped(op: str, inner: Shape, data: Any) -> Shape:
    """Scaling, updating and marginalising keep segments, so they move inside unions and hulls."""
    dimension = len(data) if op == "marginal" else inner.dimension
    if inner.op == "points":
        return points(dimension, (image(op, data, point) for point in inner.data))
    if inner.op in ("union", "hull"):
        operands = [mapped(op, each, data) for each in inner.operands]
        return hull(operands[0]) if inner.op == "hull" else combined("union", operands)
    return shape(op, dimension, [inner], data)


def _updated(point: Quotient, likelihood: Quotient) -> Quotient:
    """Both are non-negative, even where that is not evident."""
    tops = [a * b for a, b in zip(point.tops, likelihood.tops, strict=True)]
    mass = total(tops).on_simplex()
    return q.quotient(tops, mass, both(point.defined, atom(mass, ">")))


def summed(operands: Sequence[Shape]) -> Shape:
    whole = shape("sum", operands[0].dimension, operands)
    listed = all(each.op == "points" or (each.op == "hull" and each.inner.op == "points") for each in operands)
    found = pieces(whole) if listed else None
    return operands[0] if len(operands) == 1 else whole if found is None else of_pieces(whole.dimension, found)


def pieces(region: Shape, loosely: bool = False) -> Sequence[Piece] | None:
    """Polytopes whose union is the set or, if `loosely`, has the same closed hull. None if they cannot be listed."""
    op, data = region.op, region.data
    if op == "points":
        return [[point] for point in data]
    if op == "hull" and isinstance(region.inner.data, Ends):
        return [region.inner.data]
    if op == "given":
        return data.pieces(loosely)  # type: ignore[no-any-return]
    if op == "simplex" and region.dimension <= 64:
        return [
            [Quotient(tuple(ONE if j == k else ZERO for j in range(region.dimension))) for k in range(region.dimension)]
        ]
    if op == "ratios":
        return values(region.inner, data[0], data[1], loosely)
    if op not in ("union", "hull", "sum", "scaled", "updated", "marginal", "extended"):
        return None
    inner = _each(region.operands, lambda each: pieces(each, loosely))
    if inner is None:
        return None
    if op == "sum":
        return _sums(inner)
    flat = [piece for each in inner for piece in each]
    if op == "extended":
        return _each(flat, lambda piece: _spread_out(piece, data, region.dimension))
    if op in ("union", "hull"):
        return flat if op == "union" else [[point for piece in flat for point in piece]]
    return [[image(op, data, x) for x in piece] for piece in flat]


def _each(items: Iterable[Any], find: Callable[[Any], Any]) -> list[Any] | None:
    found = []
    for item in items:
        found.append(find(item))
        if found[-1] is None:
            return None
    return found


def _sums(operands: Sequence[Sequence[Piece]]) -> list[Piece] | None:
    found = list(operands[0])
    for others in operands[1:]:
        if sum(map(len, found)) * sum(map(len, others)) > _MOST_CORNERS:
            return None
        found = [_plus(left, right) for left in found for right in others]
    return found


def _plus(left: Piece, right: Piece) -> Piece:
    if all(len(x.tops) == 1 and x.defined is TRUE and x.bottom == ONE for x in (*left, *right)) and left and right:
        return Ends(q.add([_ends(left)[k], _ends(right)[k]]) for k in (0, 1))
    return list(dict.fromkeys(q.add([a, b]) for a in left for b in right))


class Ends(tuple[Quotient, ...]):
    """A piece of two numbers that always have a value: the least and the greatest."""


def _ends(piece: Piece) -> Piece:
    return piece if isinstance(piece, Ends) else Ends(q.extremum(op, piece) for op in ("min", "max"))


def bound(op: str, parts: Sequence[Piece]) -> Quotient:
    """The least ("min") or greatest number in some pieces."""
    return q.best(op, [x for piece in parts for x in ([piece[op == "max"]] if isinstance(piece, Ends) else piece)])


def _cells(point: Quotient, groups: Groups, worlds: int) -> list[tuple[Any, Sequence[int]]]:
    """The mass of each group, with what is left over on the worlds outside them all."""
    outside = sorted(set(range(worlds)).difference(*groups))
    cells = [*zip(point.tops, groups, strict=True), *([(point.bottom - total(point.tops), outside)] if outside else [])]
    return [(mass, group) for mass, group in cells if mass.terms]


def _spread_out(piece: Piece, groups: Groups, worlds: int) -> Piece | None:
    found: list[Quotient] = []
    for point in piece:
        cells = _cells(point, groups, worlds)
        if len(found) + math.prod(len(group) for _, group in cells) > _MOST_CORNERS:
            return None
        for chosen in itertools.product(*(group for _, group in cells)):
            masses = {world: mass for world, (mass, _) in zip(chosen, cells, strict=True)}
            found.append(point._replace(tops=tuple(masses.get(world, ZERO) for world in range(worlds))))
    return found


def values(
    region: Shape, gamble: Quotient, given: Quotient | None = None, loosely: bool = False
) -> Sequence[Piece] | None:
    """`pieces` for the set of expectations. Without a condition, it follows the structure and lists few corners."""
    op = region.op
    if given is None and op == "simplex":
        return [_ends([gamble.entry(k) for k in range(region.dimension)])]
    if given is None and op == "marginal":
        cell_of = {k: cell for cell, group in enumerate(region.data) for k in group}
        tops = tuple(gamble.tops[cell_of[k]] if k in cell_of else ZERO for k in range(region.inner.dimension))
        return values(region.inner, gamble._replace(tops=tops), None, loosely)
    if given is None and op == "extended":
        inner = pieces(region.inner, loosely)
        return None if inner is None else [_cell_by_cell(piece, region, gamble) for piece in inner]
    if op in ("union", "hull") or (given is None and op in ("sum", "scaled")):
        parts = _each(region.operands, lambda each: values(each, gamble, given, loosely))
        if parts is None or op == "sum":
            return parts and _sums(parts)
        flat = [piece for each in parts for piece in each]
        if op == "scaled":
            keep = Ends if region.data.top.nonnegative else list
            return [
                (keep if isinstance(piece, Ends) else list)(q.times(x, region.data) for x in piece) for piece in flat
            ]
        if op == "hull" and flat and all(isinstance(piece, Ends) for piece in flat):
            return [Ends(bound(end, flat) for end in ("min", "max"))]
        return flat if op == "union" else [[x for piece in flat for x in piece]]
    found = pieces(region, loosely)
    if found is None or given is None:
        return found and [list(dict.fromkeys(q.dot(point, gamble) for point in piece)) for piece in found]
    return [[conditional(point, gamble, given) for point in piece] for piece in found]


def conditional(point: Quotient, gamble: Quotient, given: Quotient) -> Quotient:
    measure = Quotient(point.tops)
    joint, mass = q.dot(measure, q.times(gamble, given)), q.dot(measure, given).top
    return q.quotient(joint.tops, joint.bottom * mass, both(point.defined, atom(mass, ">")))


def _cell_by_cell(piece: Piece, region: Shape, gamble: Quotient) -> Piece:
    """An extension is least where each cell's mass sits on the cell's worst world, and greatest on its best."""

    def end(op: str, point: Quotient) -> Quotient:
        cells = _cells(point, region.data, region.dimension)
        top = total(mass * functions.extremum(op, [gamble.tops[world] for world in group]) for mass, group in cells)
        return q.quotient([top], point.bottom * gamble.bottom, point.defined)

    found = [end(op, point) for point in piece for op in ("min", "max")]
    return Ends(found) if len(piece) == 1 and piece[0].defined is TRUE else found


def tested(domain: Shape, test: Callable[[Quotient], Formula], key: Hashable) -> Shape:
    return shape("test", domain.dimension, [domain], test, key)


def guarded(region: Shape, condition: Formula) -> Shape:
    """The set where the condition holds, and the empty set elsewhere."""
    if region.op == "points":
        return points(region.dimension, (point.requiring(condition) for point in region.data))
    if region.op in ("union", "hull"):
        operands = [guarded(each, condition) for each in region.operands]
        return hull(operands[0]) if region.op == "hull" else combined("union", operands)
    return region if condition is TRUE else tested(region, lambda _: condition, condition)
