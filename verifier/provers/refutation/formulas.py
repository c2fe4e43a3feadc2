"""Reading the kernel's formulas and atoms, as all the refiners do."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeGuard, TypeVar, cast

from verifier.core.algebra import Algebra
from verifier.core.linear import Relation
from verifier.core.polynomials import Atom, Poly, as_quotient
from verifier.kernel.data import Data
from verifier.kernel.logic import Conjunction, Every, Formula, ForVectors, Logic, Node, Positive
from verifier.kernel.vectors import Vector

T = TypeVar("T")


class Row(NamedTuple):
    """`poly relation 0`."""

    poly: Poly
    relation: Relation


def row_of(logic: Logic, literal: Formula) -> Row:
    poly = cast(Positive, logic.nodes[abs(literal)]).poly
    return Row(poly, ">") if literal > 0 else Row(-poly, ">=")


def compared(logic: Logic, poly: Poly, relation: Relation) -> Formula:
    return logic.zero(poly) if relation == "=" else logic.positive(poly) if relation == ">" else -logic.positive(-poly)


def comparisons(logic: Logic, formula: Formula) -> Iterator[tuple[Poly, Relation]]:
    """Those that the formula asserts outright, of every member of their sorts."""
    node = logic.nodes[abs(formula)]
    if isinstance(node, Positive):
        yield row_of(logic, formula)
    elif isinstance(node, Every) and formula > 0:
        yield from comparisons(logic, node.body)
    elif isinstance(node, Conjunction) and formula > 0:
        found = [each for part in node.parts for each in comparisons(logic, part)]
        if len(found) == 2 and found == [(found[0][0], ">="), (-found[0][0], ">=")]:
            found = [(found[1][0], "=")]
        yield from found


def parts_of(logic: Logic, formula: Formula) -> Sequence[Formula]:
    """Those of a conjunction. Anything else is its own only part."""
    node = logic.nodes[max(formula, 0)]
    return node.parts if formula > 0 and isinstance(node, Conjunction) else [formula]


def is_plain(node: Node) -> TypeGuard[ForVectors]:
    """Whether it is a quantifier over so many real numbers."""
    return isinstance(node, ForVectors) and not node.binary and all(isinstance(x, Algebra) for x in node.frames)


def atoms_in(vectors: Sequence[Vector]) -> tuple[Atom, ...]:
    return tuple(atom for vector in vectors for x in vector.entries for atom in as_quotient(x).top.atoms())


def shaped_like(vectors: Sequence[Vector], entries: Iterable[T]) -> tuple[tuple[T, ...], ...]:
    rest = iter(entries)
    return tuple(tuple(next(rest) for _ in vector.entries) for vector in vectors)


def vectors_in(value: object, seen: set[Data] | None = None) -> Iterator[Vector]:
    """Those that a quantifier's body was made from. With `seen`, a shared part is entered once."""
    if isinstance(value, Vector):
        yield value
    elif isinstance(value, tuple):
        yield from (vector for each in value for vector in vectors_in(each, seen))
    elif isinstance(value, Data) and value not in (seen or ()):
        if seen is not None:
            seen.add(value)
        yield from vectors_in(value.fields(), seen)


def atoms_within(logic: Logic, polys: Iterable[Poly]) -> list[Atom]:
    """With those in the arguments of functions and sums."""
    found = {atom for poly in polys for atom in poly.atoms()}
    inner = [x for atom in found for x in logic.atoms[atom].fields() if isinstance(x, Poly)]
    return sorted(found.union(atoms_within(logic, inner) if inner else ()))
