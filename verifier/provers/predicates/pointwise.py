"""The literals that compare a vector with 0 at every world."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple, cast

from verifier.core.linear import Relation
from verifier.core.polynomials import Poly
from verifier.kernel.logic import Every, Formula, Frame, Logic, Positive, Sort
from verifier.kernel.vectors import width
from verifier.provers.predicates.forms import Space
from verifier.provers.refutation.formulas import comparisons


class Pointwise(NamedTuple):
    """Each entry of a vector compares so with 0."""

    polys: tuple[Poly, ...]
    relation: Relation
    literals: tuple[Formula, ...]


def pointwise(space: Space, literals: Collection[Formula]) -> Iterator[Pointwise]:
    """On a fixed number of worlds, such a statement is an inequality or two for each world."""
    logic, frame = space.logic, space.frame
    if isinstance(frame, Sort):
        for literal in (x for x in literals if x > 0 and _is_over(logic, x, frame)):
            found = comparisons(logic, literal)
            yield from (Pointwise((x,), how, (literal,)) for x, how in found if logic.sorts(x) == {frame.number})
        return
    rows: dict[tuple[Poly, bool], dict[int, tuple[Poly, Formula]]] = {}
    for literal in literals:
        if isinstance(node := logic.nodes[abs(literal)], Positive):
            poly = node.poly if literal > 0 else -node.poly
            if place := _place(space, poly):
                rows.setdefault((place[1], literal > 0), {})[place[0]] = poly, literal
    whole = {
        key: [*zip(*map(found.get, sorted(found)), strict=True)]
        for key, found in rows.items()
        if len(found) == width(frame)
    }
    for (shape, strict), (polys, own) in whole.items():
        opposite = whole.get((-shape, False))
        if strict or not opposite or opposite[0] != tuple(-poly for poly in polys):
            yield Pointwise(polys, ">" if strict else ">=", own)
        elif own < opposite[1]:
            yield Pointwise(polys, "=", own + opposite[1])


def _is_over(logic: Logic, literal: Formula, frame: Frame) -> bool:
    node = logic.nodes[literal]
    return isinstance(node, Every) and node.sort == cast(Sort, frame).number


def _place(space: Space, poly: Poly) -> tuple[int, Poly] | None:
    """The one world that it has entries at, and its terms with entries, moved to the first world."""
    entries = {atom: found for atom in poly.atoms() if (found := space.entries(atom))}
    if len(places := {found.index(atom) for atom, found in entries.items()}) != 1:
        return None
    terms = {m: weight for m, weight in poly.terms.items() if not entries.keys().isdisjoint(m)}
    return places.pop(), Poly({tuple(sorted(entries.get(x, (x,))[0] for x in m)): c for m, c in terms.items()})
