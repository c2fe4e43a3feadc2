"""Terms such as `if p = 0 then 0 else p * log(p)`, without a case for each way that some of them may be 0.

A case is argued as if each took the branch that has the logarithms. What that gives for one term mostly holds at 0
too. So it is guessed to hold without the supposition, and is then proved by itself, in a few cases.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property

from verifier.core.polynomials import Atom, Poly
from verifier.kernel.logic import Choice, Conjunction, Every, Formula, Logarithm, Logic, Positive, Witness
from verifier.provers.logarithms.atoms import defined_by, has, rule
from verifier.provers.logarithms.derivations import DirectFacts
from verifier.provers.polynomials import directions, factors, term
from verifier.provers.refutation.cdcl import Solver
from verifier.provers.refutation.formulas import atoms_within, comparisons
from verifier.provers.sums.facts import Fact


class Zeros:
    """`kept` are the sources without those that say which branch is taken, or that an argument is 0.

    If `wholly`, those that say that an argument is positive go too: they mostly hold by chance.
    """

    def __init__(
        self,
        facts: DirectFacts,
        solver: Solver,
        sources: Sequence[Formula],
        literals: Collection[Formula],
        wholly: bool,
    ) -> None:
        self.facts, self.logic, self.solver, self.literals = facts, facts.logic, solver, literals
        self.wholly = wholly
        logic, nodes = self.logic, self.logic.nodes
        polys = {x: node.poly for x in sources if isinstance(node := nodes[abs(x)], Positive)}
        atoms = atoms_within(logic, (term(atom) for x in sources for atom in facts.lemmas.parameters(x)))
        self.branches = {atom: found for atom in atoms if (found := _branch(logic, atom))}
        inner = (logic.atoms[x] for x in atoms_within(logic, (branch for _, branch in self.branches.values())))
        whole = [x.poly for x in inner if isinstance(x, Logarithm) and x.poly.terms]
        arguments = {directions(part)[0] for x in whole for part in (x, *(each[0] for each in factors(x)))}
        signs = {x for x, poly in polys.items() if (x < 0 or wholly) and directions(poly)[0] in arguments}
        chosen = {x for x, poly in polys.items() if x < 0 and defined_by(logic, poly) in self.branches}
        self.kept = [x for x in sources if x not in signs and x not in chosen]
        self.needed = any(x < 0 for x in signs) or any(logic.varies[atom] for atom in self.branches)

    def supposed(self) -> Iterator[Fact]:
        for atom, (test, branch) in self.branches.items():
            for sort in sorted(self.logic.sorts(self.logic.nodes[abs(test)])):
                test = self.logic.every(sort, test)
            yield self.facts.fact(term(atom) - branch, "=", (), [rule(self.logic, "definition", term(atom))], [test])

    def relieved(self, fact: Fact, *parents: Fact) -> Fact:
        """If it rests on a supposition: a guess that it follows from the parents and its variables' conditions."""
        known = {*self.kept, *(x for parent in parents for x in parent.premises)}
        if known.issuperset(fact.premises):
            return fact
        own, premises = self._variables(fact.poly.atoms()), known.intersection(fact.premises)
        if self.logic.sorts(fact.poly):  # the test of a choice may ask whether something is a probability
            closed = (x for x in self.kept if x < 0)
            premises.update(x for x in closed if not has(self.logic, *map(term, self.facts.lemmas.parameters(x))))
        for formula, variables in self._conditions:
            node = self.logic.nodes[abs(formula)]
            if isinstance(node, Every) or (variables <= own if isinstance(node, Positive) else variables == own):
                premises.add(formula)
        return self.facts.conjecture(fact, parents, premises)

    def _variables(self, atoms: Iterable[Atom]) -> set[Atom]:
        return {x for x in atoms_within(self.logic, map(term, atoms)) if isinstance(self.logic.atoms[x], Witness)}

    @cached_property
    def _conditions(self) -> list[tuple[Formula, set[Atom]]]:
        """Signs, universal premises and disjunctions, such as that the terms have values. Each with its variables."""
        logic, nodes = self.logic, self.logic.nodes
        plain = [x for x in self.kept if not isinstance(node := nodes[abs(x)], Positive) or len(node.poly.terms) == 1]
        found = ((x, self.facts.lemmas.parameters(x)) for x in [*plain, *self._disjunctions()])
        return [(x, self._variables(atoms)) for x, atoms in found if atoms and not has(logic, *map(term, atoms))]

    def _disjunctions(self) -> list[Formula]:
        """Those of the claim that the model makes true, because it needs them."""
        nodes = self.logic.nodes

        @cache
        def holds(formula: Formula) -> bool:
            if not isinstance(node := nodes[abs(formula)], Conjunction):
                return formula in self.literals
            return all(map(holds, node.parts)) if formula > 0 else any(holds(-x) for x in node.parts)

        stated = (x for x, step in self.solver.facts.items() if step.rule not in ("propagation", "definition"))
        pending, seen = [x for x in stated if holds(x)], dict[Formula, None]()
        for formula in pending:
            if formula not in seen and isinstance(node := nodes[abs(formula)], Conjunction):
                seen[formula] = None
                pending += node.parts if formula > 0 else [-x for x in node.parts if holds(-x)]
        return [x for x in seen if x < 0 and [kind for _, kind in comparisons(self.logic, -x)] != ["="]]


def _branch(logic: Logic, atom: Atom) -> tuple[Formula, Poly] | None:
    """Of a choice that has logarithms in only one: that one, after the condition for it.

    A model cannot decide a choice within a sum, so there the first of two such branches is taken.
    """
    if not isinstance(choice := logic.atoms[atom], Choice):
        return None
    both = (choice.condition, choice.then), (-choice.condition, choice.otherwise)
    branches = [each for each in both if has(logic, each[1], kinds=(Logarithm,))]
    return branches[0] if len(branches) == 1 or (branches and logic.varies[atom]) else None
