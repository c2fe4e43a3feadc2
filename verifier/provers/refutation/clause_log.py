"""A refutation from z3's log of clauses, for a search with many cases, through which z3 goes far faster.

z3 gets the lemmas so far, with each monomial as a variable and each quantifier as an unknown truth value. Its log is
only advice: each clause is derived afresh, by unit propagation or from multipliers, and one that cannot be is skipped.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import cast

from flint import fmpq

from verifier.core.polynomials import Monomial, Poly
from verifier.encode.smtlib import numeral
from verifier.kernel.logic import Conjunction, ForItems, Formula, ForVectors, Logic, Positive
from verifier.provers import smt
from verifier.provers.polynomials import directions, is_rational
from verifier.provers.refutation.arithmetic import Arithmetic
from verifier.provers.refutation.lemmas import Lemmas, Step
from verifier.provers.refutation.propagation import Trail
from verifier.provers.refutation.tableau import Clash


def closing(
    lemmas: Lemmas, arithmetic: Arithmetic, facts: Mapping[Formula, Step], supposed: Formula, steps: int, some: bool
) -> Step | None:
    """That what is `supposed` is false; or, if that is 0, a refutation of the facts. z3 gets so many of its own steps.

    If closing `some` cases will do, the step may leave those in which an existential holds that is not yet opened.
    """
    logic, goal = lemmas.logic, [supposed] * bool(supposed)
    problem = _Problem(logic, [*facts, *goal])
    later = [-x for x in problem.existentials if some and not (lemmas.attached.get(x) or x == supposed or x in facts)]
    assumed = dict.fromkeys([*goal, *later])
    if (log := smt.clause_log(problem.text(later), steps, logic.clock, problem.literal)) is None:
        return None
    trail, known = Trail(logic), dict(facts)
    for formula in *facts, *assumed:
        trail.add(formula)

    def adopt(step: Step) -> None:
        trail.add(known.setdefault(step.formula, step).formula)

    def by_multipliers(literals: Sequence[Formula]) -> bool:
        found = arithmetic.solve([x for x in literals if isinstance(logic.nodes[abs(x)], Positive)])
        if isinstance(found, Clash):
            adopt(lemmas.steps[lemmas.apply("farkas", tuple(found.multipliers), tuple(found.multipliers.values()))])
        return isinstance(found, Clash)

    def by_propagation(clause: Sequence[Formula]) -> Step | None:
        """The log leaves some linear steps out."""
        with trail.supposing(-x for x in clause):
            found = trail.derivation()
            reached = [] if found else list(trail.true)
        if not found:
            return by_propagation(clause) if by_multipliers(reached) else None
        whole = tuple(dict.fromkeys([*clause, *(-x for x in [*goal, *found.given] if x in assumed)]))
        needs = tuple(known[x] for x in found.given if x in known and -x not in whole)
        return Step("propagation", (whole, tuple(found.cited)), logic.any_of(whole), needs)

    for pair in problem.twins:
        by_multipliers(pair)
    for is_linear, clause in log:
        logic.clock.tick()
        if trail.derivation():
            break
        if not (is_linear and by_multipliers([-x for x in clause])) and (step := by_propagation(clause)):
            adopt(step)
    return by_propagation(())


class _Problem:
    """Clauses in SMT-LIB, by Plaisted and Greenbaum's encoding. z3 rewrites inequalities, so they are read back."""

    def __init__(self, logic: Logic, formulas: Sequence[Formula]) -> None:
        self.logic = logic
        self.twins: list[tuple[Formula, Formula]] = []  # that clash, since z3 may take multiples for one inequality
        self._names: dict[Formula, str] = {}
        self._variables: dict[Monomial, str] = {(): "1.0"}
        self._directions: dict[Poly, Formula] = {}
        clauses, pending, seen = [[x] for x in formulas], list(formulas), set(formulas)
        for x in pending:
            if isinstance(node := logic.nodes[abs(x)], Conjunction):
                parts = [part if x > 0 else -part for part in node.parts]
                clauses += [[-x, part] for part in parts] if x > 0 else [[-x, *parts]]
                pending += (part for part in parts if part not in seen)
                seen.update(parts)
        self.existentials = [x for x in pending if x < 0 and isinstance(logic.nodes[-x], ForVectors | ForItems)]
        self._clauses = [" ".join(map(self._written, clause)) for clause in clauses]
        self._monomials = {name: monomial for monomial, name in self._variables.items()} | {"": ()}

    def text(self, assumed: Sequence[Formula]) -> str:
        lines = [f"(declare-const {name} Real)" for monomial, name in self._variables.items() if monomial]
        lines += (f"(declare-const {name} Bool)" for name in self._names.values() if name[0] == "b")
        lines += (f"(assert (or false {clause}))" for clause in [*self._clauses, *map(self._written, assumed)])
        return "\n".join(lines)

    def _written(self, literal: Formula) -> str:
        number, node = abs(literal), self.logic.nodes[abs(literal)]
        if number not in self._names and isinstance(node, Positive) and is_rational(node.poly):
            if (first := self._directions.setdefault(directions(node.poly)[0], number)) != number:
                self.twins += (first, -number), (-first, number)
            names = {m: self._variables.setdefault(m, f"x{len(self._variables)}") for m in node.poly.terms}
            terms = (f"(* {numeral(cast(fmpq, c))} {names[m]})" for m, c in node.poly.terms.items())
            self._names[number] = f"(> (+ 0.0 {' '.join(terms)}) 0.0)"
        name = self._names.setdefault(number, f"b{number}")
        return name if literal > 0 else f"(not {name})"

    def literal(self, atom: smt.Atom) -> Formula:
        if isinstance(atom, str):
            return int(atom[1:]) if atom[0] == "b" and atom[1:].isdigit() else 0
        poly = Poly({self._monomials[name]: weight for name, weight in atom.items()})
        return -(self._directions.get(directions(poly)[0]) or self.logic.positive(poly))
