"""Facts that are derived without a search, where unit propagation and one linear program suffice."""

from __future__ import annotations

from collections.abc import Sequence, Set

from verifier.kernel.logic import Formula, Positive
from verifier.provers.refutation.arithmetic import Arithmetic
from verifier.provers.refutation.formulas import parts_of
from verifier.provers.refutation.lemmas import Step, Trigger
from verifier.provers.refutation.propagation import Trail
from verifier.provers.refutation.search import Refiner, Search
from verifier.provers.refutation.tableau import Clash
from verifier.provers.sums.facts import Fact, Facts


class _Unaided(Search):
    """Each fact names the definitions that it needs. Any other would only be split on."""

    def prepare(self, trigger: Trigger) -> None:
        if isinstance(trigger, int):
            super().prepare(trigger)


class DirectFacts(Facts):
    def __init__(self, search: Search) -> None:
        self._aided, self._unaided = search, _Unaided(search.logic, {}, ())
        self._unaided.lemmas.steps = search.lemmas.steps
        self._conjectures: dict[Formula, list[Fact]] = {}
        super().__init__(search)

    def conjecture(self, like: Fact, parents: Sequence[Fact], premises: Set[Formula]) -> Fact:
        """An earlier one serves if it has been proved from no more."""
        guess = self.fact(like.poly, like.relation, parents, premises=premises, guessed=True)
        earlier, known = self._conjectures.setdefault(like.formula, []), set(guess.premises)
        earlier.append(guess)
        return next((x for x in earlier if x in self._stated and known.issuperset(x.premises)), guess)

    def _derived(self, fact: Fact, refine: Refiner) -> Step:
        self.search = self._aided if fact.guessed else self._unaided
        closed = not fact.guessed and not any(self.logic.sorts(each.poly) for each in (fact, *fact.parents))
        return (closed and self._direct(fact)) or super()._derived(fact, refine)

    def _direct(self, fact: Fact) -> Step | None:
        logic, clause = self.logic, (*(-x for x in fact.premises), fact.formula)
        needs = [*self.stated(fact.parents), *(self.applied(*hint({})) for hint in fact.hints)]
        trail, arithmetic = Trail(logic), Arithmetic(logic, {}, self.search.programs)
        for formula in *(-x for x in clause), *(x.formula for x in needs):
            trail.add(formula)
        while not (derivation := trail.derivation()):
            logic.clock.tick()
            if not (goal := next((x for x in parts_of(logic, fact.formula) if x not in trail.true), None)):
                return None
            literals = [x for x in dict.fromkeys([*trail.true, -goal]) if isinstance(logic.nodes[abs(x)], Positive)]
            if not isinstance(found := arithmetic.solve(literals), Clash):
                return None
            needs.append(self.applied("farkas", tuple(found.multipliers), tuple(found.multipliers.values())))
            trail.add(needs[-1].formula)
        return Step("propagation", (clause, tuple(derivation.cited)), logic.any_of(clause), tuple(needs))
