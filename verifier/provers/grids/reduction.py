"""Rewriting a case by its linear equations. On a grid there are hundreds, which leave few of a rule's values free."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import cast

from verifier.core.numbers import ONE, Real
from verifier.core.polynomials import Atom, Monomial, Poly, combination
from verifier.kernel.logic import FALSE, TRUE, Conjunction, Formula, ForVectors, Positive
from verifier.kernel.rules import members
from verifier.provers.algebraic import facts
from verifier.provers.algebraic.facts import Equation, Fact
from verifier.provers.algebraic.premises import fact_of
from verifier.provers.algebraic.steps import Steps
from verifier.provers.polynomials import degree, directions, term
from verifier.provers.refutation.arithmetic import evaluated
from verifier.provers.refutation.lemmas import Lemmas, Step
from verifier.provers.refutation.search import is_few
from verifier.provers.refutation.tableau import Values

_FEWEST_TERMS = 100  # of the equations, for the rewriting to pay


class _Echelon:
    """Each row is 0, and holds one solved atom, with the weight 1. Its source says which sum of equations it is."""

    def __init__(self) -> None:
        self.rows: dict[Atom, Poly] = {}
        self.sources: dict[Atom, Poly] = {}  # each a form in the positions of the equations
        self._holding: defaultdict[Atom, set[Atom]] = defaultdict(set)  # the rows that may hold an atom

    def add(self, position: int, poly: Poly) -> None:
        used = [(-weight, m[0]) for m, weight in poly.terms.items() if m and m[0] in self.rows]
        poly = combination([(ONE, poly), *((weight, self.rows[atom]) for weight, atom in used)])
        if (pivot := max(poly.atoms(), default=None)) is None:
            return
        scale = ONE / poly.terms[pivot,]
        source = combination([(scale, term(position)), *((scale * weight, self.sources[x]) for weight, x in used)])
        poly, changed = combination([(scale, poly)]), self._holding.pop(pivot, set())
        for atom in changed:
            if weight := self.rows[atom].terms.get((pivot,)):
                self.rows[atom] = combination([(ONE, self.rows[atom]), (-weight, poly)])
                self.sources[atom] = combination([(ONE, self.sources[atom]), (-weight, source)])
        self.rows[pivot], self.sources[pivot] = poly, source
        for atom in poly.atoms():
            self._holding[atom] |= changed | {pivot}


def reduction(lemmas: Lemmas, literals: Collection[Formula]) -> Reduction | None:
    """By the equations among these inequalities, if they are many."""
    weak = {(fact := fact_of(lemmas.logic, x)).poly: fact for x in literals if x < 0}
    halves = (poly for poly in weak if degree(poly) == 1 and poly.terms[max(poly.terms)] > 0 and -poly in weak)
    equations = [Equation(weak[poly], weak[-poly]) for poly in sorted(halves, key=lambda poly: len(poly.terms))]
    return Reduction(lemmas, equations) if sum(len(each.up.poly.terms) for each in equations) >= _FEWEST_TERMS else None


class Reduction:
    """The lemmas name the equations that they rest on, so they are true in any other case too."""

    def __init__(self, lemmas: Lemmas, equations: Sequence[Equation]) -> None:
        self.lemmas, self.logic, self._steps = lemmas, lemmas.logic, Steps(lemmas)
        self._equations, self._echelon = equations, _Echelon()
        for position, equation in enumerate(equations):
            self.logic.clock.tick()
            self._echelon.add(position, equation.up.poly)
        self._solved: dict[Atom, Equation] = {}
        self._known: dict[Formula, tuple[Formula, Step | None]] = {}

    def lemma(self, literal: Formula) -> Formula | None:
        """See `Rewriting`."""
        if not isinstance(self.logic.nodes[abs(literal)], Conjunction | Positive):
            return None
        simpler, step = self._rewritten(literal)
        if step is None:
            return TRUE if simpler == TRUE else None
        return self.lemmas.steps.setdefault(step.formula, step).formula

    def complete(self, values: Values) -> None:
        for atom, row in self._echelon.rows.items():
            values.pop((atom,), None)
            values[atom,] = -evaluated(row, values)

    def _rewritten(self, literal: Formula) -> tuple[Formula, Step | None]:
        if literal not in self._known:
            self.logic.clock.tick()
            node = self.logic.nodes[abs(literal)]
            if isinstance(node, Conjunction):
                self._known[literal] = self._of_parts(literal, node.parts)
            elif isinstance(node, ForVectors) and literal < 0 and is_few(node):
                self._known[literal] = self._of_events(literal, node)
            else:
                self._known[literal] = self._of_inequality(literal) if isinstance(node, Positive) else (literal, None)
        return self._known[literal]

    def _of_events(self, literal: Formula, node: ForVectors) -> tuple[Formula, Step | None]:
        """That some event fails, as one option of many. Event by event, most are the same few inequalities."""
        if self.logic.proper(node) != TRUE:
            return literal, None
        cases, holds = self.lemmas.apply("cases", -literal), self.logic.all_of(map(node.body, members(node)))
        simpler, step = self._rewritten(-holds)
        if simpler == TRUE:
            return TRUE, None
        premises = [x for x in _clause(step) if x not in (holds, simpler)] if step else []
        clause = (*premises, -literal, *[simpler] * (simpler != FALSE))
        gates = (self.logic.both(literal, holds), -step.formula if step else TRUE)
        cited = tuple(x for x in gates if x > TRUE and isinstance(self.logic.nodes[x], Conjunction))
        needs = (self.lemmas.steps[cases], *filter(None, [step]))
        return simpler, Step("propagation", (clause, cited), self.logic.any_of(clause), needs)

    def _of_inequality(self, literal: Formula) -> tuple[Formula, Step | None]:
        fact = given = fact_of(self.logic, literal)
        rows = self._echelon.rows
        while cofactors := self._cofactors(fact.poly):
            fact = facts.plus(fact, *(self._equation(atom).times(-Poly(terms)) for atom, terms in cofactors.items()))
        used = [(-weight, m[0]) for m, weight in fact.poly.terms.items() if m and m[0] in rows]
        rest = combination([(ONE, fact.poly), *((weight, rows[atom]) for weight, atom in used)])
        if rest.value() is not None and not Fact(rest, fact.strict).is_false():
            return TRUE, None
        fact = self._plus(fact, combination((weight, self._echelon.sources[atom]) for weight, atom in used))
        if fact is given:
            return literal, None
        fact = fact if fact.is_false() else facts.rescaled(fact, directions(fact.poly)[0])
        clash = fact if fact.is_false() else facts.plus(fact, facts.denial(fact))
        return self._steps.literal(fact), self._steps.clause(clash)

    def _cofactors(self, poly: Poly) -> dict[Atom, dict[Monomial, Real]]:
        """The products that hold a solved atom, by the first such."""
        found: dict[Atom, dict[Monomial, Real]] = {}
        for m, weight in poly.terms.items():
            if len(m) > 1 and (k := next((k for k, x in enumerate(m) if x in self._echelon.rows), None)) is not None:
                self.logic.clock.tick()
                found.setdefault(m[k], {})[m[:k] + m[k + 1 :]] = weight
        return found

    def _plus(self, fact: Fact, source: Poly, sign: Real = ONE) -> Fact:
        """Adds a combination of the equations."""
        multiples = ((sign * weight, self._equations[k]) for (k,), weight in source.terms.items())
        return facts.added([(ONE, fact), *((x, each.up) if x > 0 else (-x, each.down) for x, each in multiples)])

    def _equation(self, atom: Atom) -> Equation:
        if atom not in self._solved:
            nothing = facts.added([])
            self._solved[atom] = Equation(*(self._plus(nothing, self._echelon.sources[atom], x) for x in (ONE, -ONE)))
        return self._solved[atom]

    def _of_parts(self, literal: Formula, parts: Sequence[Formula]) -> tuple[Formula, Step | None]:
        """By one propagation: from the literal down to its parts, through their lemmas, and up to the simpler one."""
        sign = 1 if literal > 0 else -1
        found = {sign * part: self._rewritten(sign * part) for part in parts}
        simpler = sign * self.logic.all_of(sorted({sign * new for new, _ in found.values()}))
        if simpler == TRUE or all(old == new for old, (new, _) in found.items()):
            return TRUE if simpler == TRUE else literal, None
        clashes = literal > 0 and simpler == FALSE  # then only the false parts matter
        steps = {old: step for old, (new, step) in found.items() if step and (new == FALSE or not clashes)}
        premises = (x for old, step in steps.items() for x in _clause(step) if x not in (-old, found[old][0]))
        clause = (*dict.fromkeys(premises), -literal, *[simpler] * (simpler != FALSE))
        gates = [abs(literal), *(-step.formula for step in steps.values() if len(_clause(step)) > 1)]
        gates += [abs(simpler)] * isinstance(self.logic.nodes[abs(simpler)], Conjunction)
        cited = tuple(gates if sign > 0 else gates[::-1])
        return simpler, Step("propagation", (clause, cited), self.logic.any_of(clause), tuple(steps.values()))


def _clause(step: Step) -> Sequence[Formula]:
    return cast(Sequence[Formula], step.args[0])
