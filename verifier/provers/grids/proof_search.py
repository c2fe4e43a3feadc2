"""The search for a refutation where a rule on a finite set of profiles is a variable."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import cast

from verifier.elaborate.formulas import upwards
from verifier.kernel.evaluation import Instance
from verifier.kernel.logic import ForItems, Formula, ForVectors, Logic
from verifier.kernel.terms import CLAIM, PROBABILITY, Bind, Binder, ListOf
from verifier.provers.grids.reduction import Reduction, reduction
from verifier.provers.refutation.cdcl import Model, Solver
from verifier.provers.refutation.hints import CASES, Hints, binder_of
from verifier.provers.refutation.search import Refiner, Search, is_few

_PROFILE = ListOf(PROBABILITY)


class GridSearch(Search):
    """It follows the argument in the hints, if there is one. If `symbolic`, it takes all pairs of profiles at once."""

    def __init__(self, logic: Logic, hints: Hints, refiners: Sequence[Refiner], symbolic: bool = False) -> None:
        super().__init__(logic, hints, refiners, symbolic)
        self._postponed: set[Formula] = set()  # quantifiers that fail, until the argument is seen to need that
        self._given: set[str] = set()  # the variables to which the argument has given real values

    def rewriting(self, inequalities: Collection[Formula]) -> Reduction | None:
        return reduction(self.lemmas, inequalities)

    def for_quantifier(self, literal: Formula) -> None:
        if literal > 0:
            super().for_quantifier(literal)
            node = self.logic.nodes[literal]
            if isinstance(node, ForVectors) and node.name and not is_few(node) and self.lemmas.attached.get(literal):
                self._given.add(node.name)
        elif CASES in self.hints and self._binder(literal) and self.lemmas.parameters(literal):
            self._postponed.add(literal)
        else:
            self._open(literal)

    def refine(self, solver: Solver, model: Model) -> bool:
        if CASES not in self.hints:
            return super().refine(solver, model)
        due = self._needed(model)
        for literal in due:
            self._postponed.remove(literal)
            self._open(literal)
        for literal in [x for x in model.quantifiers if x > 0]:  # no further values are sought for those variables
            if isinstance(node := self.logic.nodes[literal], ForVectors) and node.name in self._given:
                del model.quantifiers[literal]
        return not due and super().refine(solver, model)

    def _needed(self, model: Model) -> list[Formula]:
        """A `forall` with no value has no false instance, and one that is not true. No argument uses the latter."""
        asserted = filter(None, (self._binder(x) for x in model.quantifiers if x > 0))
        unused = {each for each in asserted if cast(Bind, each.term).binder is Binder.FORALL}
        return [x for x in model.quantifiers if x in self._postponed and self._binder(x) not in unused]

    def _binder(self, literal: Formula) -> Instance | None:
        node = self.logic.nodes[abs(literal)]
        return binder_of(node.body) if isinstance(node, ForItems | ForVectors) else None

    def _open(self, literal: Formula) -> None:
        if self.symbolic and isinstance(self.logic.nodes[-literal], ForItems) and self._is_over_pairs(literal):
            self.tentative = True
            self.lemmas.attach(literal, "item_witness", -literal)
        else:
            super().for_quantifier(literal)

    def _is_over_pairs(self, literal: Formula) -> bool:
        """Whether it is the outer or the inner of two quantifiers over profiles."""
        instance = self._binder(literal)
        if instance is None or (own := cast(Bind, instance.term)).variables[0].type != _PROFILE:
            return False
        picked = any(each.type == _PROFILE and self.lemmas.within(x) for each, x in instance.bound().items())
        inner = (each for each in upwards(own.body) if isinstance(each, Bind) and each.type is CLAIM)
        return picked or any(each.variables[0].type == _PROFILE and not each.domains[0].free for each in inner)
