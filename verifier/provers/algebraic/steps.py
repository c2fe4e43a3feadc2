"""A derivation of a contradiction, as steps of the kernel."""

from __future__ import annotations

from verifier.core.numbers import ONE
from verifier.kernel.logic import TRUE, Conjunction, Formula
from verifier.provers.algebraic.facts import By, Fact
from verifier.provers.refutation.formulas import compared
from verifier.provers.refutation.lemmas import Lemmas, Step
from verifier.provers.refutation.propagation import Trail


class Steps:
    """It remembers the steps for each fact, which later derivations often share."""

    def __init__(self, lemmas: Lemmas) -> None:
        self.lemmas, self.logic = lemmas, lemmas.logic
        self._made: dict[Fact, tuple[Step, list[Formula]]] = {}
        self._literals: dict[Fact, Formula] = {}

    def lemma(self, contradiction: Fact) -> Formula:
        """That its hypotheses do not all hold."""
        step = self.clause(contradiction)
        return self.lemmas.steps.setdefault(step.formula, step).formula

    def literal(self, fact: Fact) -> Formula:
        if fact not in self._literals:
            self._literals[fact] = compared(self.logic, fact.poly, ">" if fact.strict else ">=")
        return self._literals[fact]

    def clause(self, contradiction: Fact) -> Step:
        seen, clause = set[Fact](), dict[Formula, None]()
        cited, needs = list[Formula](), list[Step]()

        def visit(fact: Fact) -> None:
            if fact in seen or self.literal(fact) == TRUE:
                return
            seen.add(fact)
            if fact.by is By.HYPOTHESIS:
                clause[-self.literal(fact)] = None
                return
            for premise in sorted(fact.hypotheses, key=self.literal) if fact.by is By.ABSURDITY else fact.premises:
                visit(premise)
            if fact not in self._made:
                self._made[fact] = self._step(fact)
            needs.append(self._made[fact][0])
            cited.extend(self._made[fact][1])

        visit(contradiction)
        formula = self.logic.any_of(clause)
        return Step("propagation", (tuple(clause), tuple(cited)), formula, tuple(dict.fromkeys(needs)))

    def _step(self, fact: Fact) -> tuple[Step, list[Formula]]:
        """A lemma, and the conjunctions in it through which the premises give the fact."""
        premises, goal = list(map(self.literal, fact.premises)), self.literal(fact)
        if fact.by is By.ABSURDITY:
            step = self.clause(fact.premises[1])
        elif fact.by is By.FARKAS:
            pairs = zip([*premises, -goal], [*fact.weights, ONE], strict=True)
            used = [pair for pair in pairs if abs(pair[0]) != TRUE]
            step = self.lemmas.steps[self.lemmas.apply("farkas", *zip(*used, strict=True))]
        else:
            step = self.lemmas.steps[self.lemmas.apply(fact.by.name.lower(), *fact.polys)]
            trail = Trail(self.logic, premises)
            trail.add(step.formula)
            found = trail.derivation(goal)
            assert found is not None
            return step, found.cited
        return step, [-step.formula] if isinstance(self.logic.nodes[abs(step.formula)], Conjunction) else []
