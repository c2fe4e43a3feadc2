"""The ways in which a universal formula can fail, each as conditions on unknown vectors and numbers."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice, product

from verifier.core.polynomials import Quotient
from verifier.kernel.logic import CURRENT, FALSE, TRUE, Conjunction, Formula, ForVectors, Frame, Logic, Witness
from verifier.kernel.vectors import LINE, Vector, sorts_of, width
from verifier.provers.predicates.forms import UNKNOWN

_MOST_BRANCHES = 64


def unknowns(logic: Logic, formula: Formula, frames: Sequence[Frame]) -> list[Vector]:
    found, start = [], UNKNOWN
    for frame in frames:
        indices = tuple((sort, CURRENT) for sort in sorts_of(frame))
        atoms = (logic.atom(Witness(formula, start + k, False, indices)) for k in range(width(frame)))
        found.append(Vector(frame, tuple(map(Quotient, atoms))))
        start += width(frame)
    return found


def is_matchable(logic: Logic, formula: Formula, frame: Frame) -> bool:
    node = logic.nodes[abs(formula)]
    return isinstance(node, ForVectors) and not node.binary and bool(node.frames) and {*node.frames} <= {frame, LINE}


def branches(logic: Logic, formula: Formula, frame: Frame) -> list[tuple[Formula, ...]]:
    """The formula holds if all the literals of one branch do, for some values of the unknowns."""
    node = logic.nodes[abs(formula)]
    if abs(formula) == TRUE:
        return [()] * (formula != FALSE)
    if formula < 0 and isinstance(node, ForVectors) and is_matchable(logic, formula, frame):
        return branches(logic, -node.body(*unknowns(logic, -formula, node.frames)), frame)
    if not isinstance(node, Conjunction):
        return [(formula,)]
    if formula < 0:
        return [each for part in node.parts for each in branches(logic, -part, frame)][:_MOST_BRANCHES]
    chosen = product(*(branches(logic, part, frame) for part in node.parts))
    joined = (tuple(dict.fromkeys(x for each in parts for x in each)) for parts in islice(chosen, _MOST_BRANCHES**2))
    return list(islice((each for each in joined if not any(-x in each for x in each)), _MOST_BRANCHES))
