"""The search for a refutation of one formula: the lemmas that each literal brings, and the judging of models."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TypeVar, cast

from verifier.core.algebra import Algebra, count_partitions
from verifier.core.errors import Undecided
from verifier.core.numbers import ONE, Real
from verifier.core.polynomials import Atom, Poly
from verifier.kernel.logic import (
    TRUE,
    Belongs,
    Choice,
    Every,
    Exponential,
    ForAlgebras,
    ForItems,
    Formula,
    ForSets,
    ForVectors,
    HasInfimum,
    Inverse,
    Least,
    Logic,
    Node,
    Power,
    Product,
    Root,
    Sort,
    Sum,
    Witness,
)
from verifier.kernel.proofs import Line
from verifier.kernel.set_operations import ONLY_MEMBER, SHARE
from verifier.provers.refutation.arithmetic import LargePrograms
from verifier.provers.refutation.cdcl import Model, Rewriting, Solver
from verifier.provers.refutation.hints import Hints, hinted
from verifier.provers.refutation.lemmas import Lemmas, Step, Trigger
from verifier.provers.refutation.writing import written

# Each returns True if it has no objection to a model. Else it adds lemmas and returns False, or raises Undecided.
Refiner = Callable[["Search", Solver, Model], bool]
T = TypeVar("T")
_DEFINED = Choice, Root, Inverse, Exponential, Power, Product, Least
FACTORED = "products are taken apart"  # a count; their definitions would then only bring in cases
_MOST_CELLS = 8  # whose events are gone through one by one; on more, an event is variables that are 0 or 1
_MOST_ALGEBRAS = 1_200
_MOST_ITEMS = 2_000  # of all the long lists that are gone through, but for those that a guard rules out


class Search:
    """If `symbolic`, one argument is sought for all events at once, as vectors of atoms that are 0 or 1."""

    def __init__(self, logic: Logic, hints: Hints, refiners: Sequence[Refiner], symbolic: bool = False) -> None:
        self.symbolic, self.tentative = symbolic, False  # the second says that it has come to that
        self.logic, self.lemmas, self.refiners = logic, Lemmas(logic), refiners
        self.hints: Hints = {SHARE: [(ONE / 2,)], **hints}
        self.programs = LargePrograms(logic.clock)
        self.counts: dict[object, int] = {}  # of what the refiners have tried
        self.memory: dict[object, object] = {}  # of what they have found
        self._outcomes: dict[Formula, Model | Undecided | None] = {}
        self._counted = any(isinstance(x, Sum) for x in logic.atoms.values())  # then every part may need the sizes
        self._prepared: set[Trigger] = set()

    def refutation(self, goal: Formula) -> list[Line]:
        """Raises Undecided if none is found."""
        solver, last = self.last_step(goal)
        return written(self.logic, solver.goal, last, list(solver.facts.values()))

    def last_step(self, goal: Formula) -> tuple[Solver, Step]:
        """Likewise, with the solver that found it."""
        solver = self.solver(goal)
        if solver.solve() or solver.refutation is None:
            stops = (each for each in self._outcomes.values() if isinstance(each, Undecided))
            raise next(stops, Undecided("a case is left that no rule refutes"))
        return solver, solver.refutation

    def solver(self, goal: Formula, fixed: Mapping[Atom, Real] | None = None) -> Solver:
        return Solver(self, goal, fixed)

    def apart(self, literal: Formula) -> bool:
        quantifier = isinstance(self.logic.nodes[abs(literal)], ForVectors | ForItems | ForAlgebras)
        return quantifier and not self._counted and not self.lemmas.parameters(literal)

    def denied(self, literal: Formula) -> bool:
        return literal not in self.lemmas.steps and self.outcome(literal) is None

    def outcome(self, literal: Formula) -> Model | Undecided | None:
        """Of a literal with no parameters: a model, or None once its negation is a lemma."""
        if literal not in self._outcomes:
            solver = Solver(self, literal, supposed=True)
            try:
                self._outcomes[literal] = solver.solve()
            except Undecided as stop:
                self._outcomes[literal] = stop
            if solver.refutation:
                self.lemmas.steps[-literal] = solver.refutation
        return self._outcomes[literal]

    def split(self, literal: Formula) -> None:
        """Attaches all the instances of a finite quantifier."""
        if isinstance(node := self.logic.nodes[abs(literal)], ForItems):
            for _ in (item for item in node.items if node.body(item) != TRUE):
                self.spend(ForItems, _MOST_ITEMS, "there are too many profiles or items to go through")
        self.counts["cases", literal] = 1
        self.lemmas.attach(literal, "cases", abs(literal))

    def spend(self, key: object, most: int, reason: str, cost: int = 1) -> None:
        self.counts[key] = self.counts.get(key, 0) + cost
        if self.counts[key] > most:
            raise Undecided(reason)

    def kept(self, key: object, make: Callable[[], T]) -> T:
        if key not in self.memory:
            self.memory[key] = make()
        return cast(T, self.memory[key])

    def refine(self, solver: Solver, model: Model) -> bool:
        return all(refiner(self, solver, model) for refiner in self.refiners)

    def rewriting(self, inequalities: Collection[Formula]) -> Rewriting | None:
        return None

    def prepare(self, trigger: Trigger) -> None:
        if trigger in self._prepared:
            return
        self._prepared.add(trigger)
        if isinstance(trigger, int):
            self.for_quantifier(trigger)
        elif len(trigger) == 1:
            self._for_atom(trigger[0])

    def _for_atom(self, atom: Atom) -> None:
        meaning, attach = self.logic.atoms[atom], self.lemmas.attach
        if isinstance(meaning, Product | Power) and self.counts.get(FACTORED):
            return
        if isinstance(meaning, _DEFINED) or atom < 0:
            attach((atom,), "definition", Poly({(atom,): ONE}))
        elif isinstance(meaning, Witness):
            node = self.logic.nodes[meaning.formula]
            if isinstance(node, ForVectors) and node.name == ONLY_MEMBER:  # its witness is used outside it
                attach((atom,), "witness", meaning.formula)

    def for_quantifier(self, literal: Formula) -> None:
        node, attach = self.logic.nodes[abs(literal)], self.lemmas.attach
        if isinstance(node, HasInfimum | Belongs) or (not isinstance(node, Every) and self.logic.sorts(node)):
            return  # no rule opens a quantifier at the current member of a sort
        if literal > 0:
            for rule, values in hinted(self.hints, node):
                attach(literal, rule, literal, values)
            if isinstance(node, ForVectors) and not node.frames:
                attach(literal, "instance", literal, ())
        elif isinstance(node, ForSets):
            attach(literal, "set_witness", -literal)
        elif isinstance(node, Every):
            attach(literal, "index_witness", -literal)
        elif is_few(node) and self.symbolic and isinstance(node, ForVectors) and self.lemmas.parameters(literal):
            self.tentative = True
            attach(literal, "witness", -literal)
        elif is_few(node):
            self.split(literal)
        elif isinstance(node, ForVectors):
            attach(literal, "witness", -literal)
        elif isinstance(node, ForAlgebras) and isinstance(node.worlds, Sort):
            attach(literal, "algebra_witness", -literal)
        else:
            raise Undecided("there are too many algebras to go through")


def is_few(node: Node) -> bool:
    """Whether the quantifier is best split into cases."""
    if isinstance(node, ForAlgebras):
        return isinstance(node.worlds, Algebra) and count_partitions(len(node.worlds), node.partial) <= _MOST_ALGEBRAS
    if isinstance(node, ForVectors):
        return node.binary and isinstance(frame := node.frames[0], Algebra) and len(frame) <= _MOST_CELLS
    return isinstance(node, ForItems) and bool(node.name)  # one with no name says which profile is picked
