"""A formula with its existential quantifiers opened, as a tree of conditions on polynomials."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from random import Random
from typing import NamedTuple

from verifier.core.algebra import Algebra
from verifier.core.numbers import ONE, ZERO
from verifier.core.polynomials import Atom, Poly, as_quotient
from verifier.kernel import rules
from verifier.kernel.logic import Conjunction, ForAlgebras, ForItems, Formula, ForVectors, Logic, Positive
from verifier.kernel.vectors import Vector, cells_of, witnesses
from verifier.provers import draws
from verifier.provers.refutation.hints import Hint
from verifier.provers.refutation.search import is_few


class Sign(Enum):
    ZERO = "= 0"
    NON_NEGATIVE = ">= 0"
    POSITIVE = "> 0"


class Condition(NamedTuple):
    poly: Poly
    sign: Sign


class Junction(NamedTuple):
    needs_all: bool
    parts: tuple[Tree, ...]


Tree = Condition | Junction


class Skolemised:
    """Real variables become atoms, and events, algebras and items are drawn at random.

    What is said of all real values is left out, so a solution only proposes a case.
    """

    def __init__(self, logic: Logic, formula: Formula, random: Random) -> None:
        self.logic, self.random = logic, random
        self.variables: list[tuple[str, list[list[Atom]]]] = []  # each with the atoms of its vectors
        self.drawn: list[tuple[str, Hint]] = []
        self.non_negative: set[Atom] = set()  # those that some condition keeps at or above 0
        self._trees: dict[Formula, Tree] = {}
        self.root = self.tree(formula)

    def tree(self, formula: Formula) -> Tree:
        if formula not in self._trees:
            self.logic.clock.tick()
            self._trees[formula] = self._unfolded(formula)
        return self._trees[formula]

    def _unfolded(self, formula: Formula) -> Tree:
        node = self.logic.nodes[abs(formula)]
        if isinstance(node, Positive):
            poly = node.poly if formula > 0 else -node.poly
            if list(poly.terms.values()) == [ONE] and len(atoms := list(poly.atoms())) == 1:
                self.non_negative.update(atoms)
            return Condition(poly, Sign.POSITIVE if formula > 0 else Sign.NON_NEGATIVE)
        if isinstance(node, Conjunction):
            first = self.logic.nodes[abs(node.parts[0])] if len(node.parts) == 2 else None
            if isinstance(first, Positive) and formula == self.logic.zero(first.poly):
                return Condition(first.poly, Sign.ZERO)
            return self._joined(formula > 0, (part if formula > 0 else -part for part in node.parts))
        if not isinstance(node, ForVectors | ForItems | ForAlgebras):
            return self._joined(True, ())
        if formula > 0:
            return self._joined(True, map(node.body, rules.members(node)) if is_few(node) else ())
        return self.tree(-node.body(*self._chosen(-formula, node)))

    def _joined(self, needs_all: bool, parts: Iterable[Formula]) -> Junction:
        return Junction(needs_all, tuple(map(self.tree, parts)))

    def _chosen(self, formula: Formula, node: ForVectors | ForItems | ForAlgebras) -> Iterable[object]:
        if isinstance(node, ForItems):
            return [self.random.choice(node.items)]
        if isinstance(node, ForAlgebras):
            algebra = draws.partition(self.random, len(cells_of(node.worlds)), node.partial)
            self.drawn.append((node.name, algebra))
            return [algebra]
        if node.binary:
            frame: Algebra = cells_of(node.frames[0])
            events = (draws.event(self.random, frame) for _ in range(3))  # few claims fail only at a trivial event
            event = next((x for x in events if x and x != frame.space), None) or draws.event(self.random, frame)
            self.drawn.append((node.name, event))
            return [Vector(frame, tuple(ONE if cell <= event else ZERO for cell in frame.cells))]
        vectors = witnesses(self.logic, formula, node.frames)
        atoms = [[rules.atom_of(as_quotient(x).top) for x in vector.entries] for vector in vectors]
        self.variables.append((node.name, atoms))
        return vectors
