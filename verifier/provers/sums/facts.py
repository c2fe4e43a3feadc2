"""Facts that hold at every member of their sorts, each proved as a lemma of its own, and only if it is used."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate
from typing import cast

from verifier.core.errors import Undecided
from verifier.core.linear import Relation
from verifier.core.numbers import ONE
from verifier.core.polynomials import UNIT, Atom, Poly, product
from verifier.kernel.logic import CURRENT, TRUE, Every, Formula, Logic, Member
from verifier.provers.refutation.cdcl import Model, Solver
from verifier.provers.refutation.formulas import compared
from verifier.provers.refutation.lemmas import Step
from verifier.provers.refutation.search import Refiner, Search
from verifier.provers.sums.labels import failing, grouped

Labels = Mapping[int, int]  # by sort
Hint = Callable[[Labels], tuple[object, ...]]  # a rule and its arguments, at the members where a fact would fail


@dataclass(frozen=True, eq=False)
class Fact:
    """`formula` says how `poly` compares with 0. It follows from the `premises`, by way of the parents and hints."""

    poly: Poly
    relation: Relation
    formula: Formula
    premises: tuple[Formula, ...]
    parents: tuple[Fact, ...]
    hints: tuple[Hint, ...]
    guessed: bool  # whether the proof takes a search, which may fail
    members: tuple[Member, ...]  # at which its parents are used, beside those where it would fail

    @cached_property
    def guesses(self) -> tuple[Fact, ...]:
        """Those that it rests on, each after its own."""
        return tuple(dict.fromkeys([*(x for parent in self.parents for x in parent.guesses), *[self] * self.guessed]))


def moved(logic: Logic, poly: Poly, labels: Labels) -> Poly:
    for sort, label in labels.items():
        poly = logic.poly_at(poly, sort, label)
    return poly


def pushed(solver: Solver, steps: Iterable[Step]) -> bool:
    """Whether any is new."""
    return sum(solver.push(solver.facts.setdefault(step.formula, step).formula) for step in steps) > 0


class _Owed(Step):
    """A lemma that is derived when the proof is written."""

    def __init__(self, formula: Formula, derive: Callable[[], Step]) -> None:
        self.__dict__.update(rule="propagation", args=((formula,), ()), formula=formula, derive=derive)

    @cached_property
    def needs(self) -> tuple[Step, ...]:
        return (self.__dict__["derive"](),)


class Facts:
    def __init__(self, search: Search) -> None:
        self.search, self.lemmas, self.logic = search, search.lemmas, search.logic
        self._made: dict[object, Fact] = {}
        self._guesses: dict[tuple[Poly, Relation], list[Fact]] = {}
        self._instances: dict[tuple[Formula, int], Step] = {}
        self._stated: dict[Fact, Step] = {}
        self._steps: dict[Formula, Step] = {}
        self.factors: dict[Fact, list[Fact]] = {}  # of each product
        self.failed: set[Fact] = set()
        self.unit = self.fact(UNIT, ">")

    def fact(
        self,
        poly: Poly,
        relation: Relation,
        parents: Iterable[Fact] = (),
        hints: Iterable[Hint] = (),
        premises: Iterable[Formula] = (),
        guessed: bool = False,
        members: Iterable[Member] = (),
    ) -> Fact:
        formula, parents = compared(self.logic, poly, relation), tuple(parents)
        for sort in sorted(self.logic.sorts(poly)):
            formula = self.logic.every(sort, formula)
        needed = tuple(sorted({*premises, *(each for parent in parents for each in parent.premises)}))
        return Fact(poly, relation, formula, needed, parents, tuple(hints), guessed, tuple(members))

    def law(self, formula: Formula, parents: Iterable[Fact], hints: Iterable[Hint]) -> Fact:
        """A formula that is no comparison, at every member. It serves only as a parent."""
        for sort in sorted(self.logic.sorts(self.logic.nodes[abs(formula)])):
            formula = self.logic.every(sort, formula)
        return replace(self.fact(UNIT, ">", parents, hints), formula=formula)

    def guess(self, poly: Poly, relation: Relation, premises: Sequence[Formula]) -> Fact:
        """An earlier one serves if it rests on no more."""
        earlier, known = self._guesses.setdefault((poly, relation), []), set(premises)
        for each in earlier:
            if known.issubset(each.premises) if each in self.failed else known.issuperset(each.premises):
                return each
        earlier.append(self.fact(poly, relation, premises=premises, guessed=True))
        return earlier[-1]

    def combined(self, poly: Poly, relation: Relation, parents: Iterable[Fact]) -> Fact:
        """One that follows from its parents by linear arithmetic."""
        first, *others = parents
        if others and (poly, first, *others) not in self._made:
            self._made[poly, first, *others] = self.fact(poly, relation, [first, *others])
        return self._made[poly, first, *others] if others else first

    def defining(self, poly: Poly, relation: Relation, atom: Atom) -> Fact:
        """One that follows at once from what the atom stands for."""
        if (key := (poly, relation, atom)) not in self._made:
            subject = Poly({(atom,): ONE})
            self._made[key] = self.fact(poly, relation, (), [lambda at: ("definition", moved(self.logic, subject, at))])
        return self._made[key]

    def times(self, first: Fact, second: Fact | Poly) -> Fact:
        """Only an equation may be multiplied by a polynomial of unknown sign."""
        if second in (self.unit, UNIT) or (first is self.unit and isinstance(second, Fact)):
            return cast(Fact, second) if first is self.unit else first
        if (key := (first, second)) not in self._made:
            other = second.poly if isinstance(second, Fact) else second
            parents = [first, second] if isinstance(second, Fact) else [first]
            relations = {each.relation for each in parents}
            relation: Relation = "=" if "=" in relations else ">=" if ">=" in relations else ">"
            self._made[key] = self.fact(first.poly * other, relation, parents, [self._product(first.poly, other)])
            self.factors[self._made[key]] = parents
        return self._made[key]

    def multiple(self, equation: Fact, factor: Poly) -> Fact:
        """A guess that has failed may yet hold wherever the factor is not 0."""
        if equation not in self.failed or factor == UNIT:
            return self.times(equation, factor)
        if (key := ("guess", equation, factor)) not in self._made:
            self._made[key] = self.fact(equation.poly * factor, "=", equation.parents, (), equation.premises, True)
        return self._made[key]

    def cancelled(self, equation: Fact, factor: Fact, rest: Poly) -> Fact:
        """The equation is about the product of a positive factor and the rest."""
        if (key := (equation, factor, rest)) not in self._made:
            self._made[key] = self.fact(rest, "=", [equation, factor], [self._product(factor.poly, rest)])
        return self._made[key]

    def vanishing(
        self, fact: Fact, sorts: Sequence[int], parents: Iterable[Fact], premises: Sequence[Formula]
    ) -> list[Fact]:
        """The fact is 0 everywhere, if its sum is by the parents and premises. So it is without positive factors."""
        stages = list(accumulate(reversed(sorts), self.summed, initial=fact))[:-1]
        hints = [self.summation(sort, stage.poly) for sort, stage in zip(reversed(sorts), stages, strict=True)]
        zeros = [self.fact(fact.poly, "=", [*stages, *parents], hints, premises)]
        factors = self._all_factors(fact)
        for factor in [each for each in factors if each.relation == ">"]:
            factors.remove(factor)
            zeros.append(self.cancelled(zeros[-1], factor, product(each.poly for each in factors)))
        return zeros

    def _all_factors(self, fact: Fact) -> list[Fact]:
        return [x for part in self.factors[fact] for x in self._all_factors(part)] if fact in self.factors else [fact]

    def _product(self, first: Poly, second: Poly) -> Hint:
        return lambda at: ("product", moved(self.logic, first, at), moved(self.logic, second, at))

    def square(self, poly: Poly) -> Fact:
        if poly not in self._made:
            self._made[poly] = self.fact(poly * poly, ">=", (), [self._product(poly, poly)])
        return self._made[poly]

    def summation(self, sort: int, poly: Poly) -> Hint:
        def hint(at: Labels) -> tuple[object, ...]:
            others = {other: label for other, label in at.items() if other != sort}
            return "summation", sort, moved(self.logic, poly, others), at.get(sort, CURRENT)

        return hint

    def summed(self, fact: Fact, sort: int, less_a_term: bool = False) -> Fact:
        """The sum of a fact over a sort, or that of all its terms but the current one."""
        if (key := (fact, sort, less_a_term)) not in self._made:
            total = self.logic.sum_over(sort, fact.poly)
            hints = [self.summation(sort, x) for x in (fact.poly, -fact.poly)[: 1 + (fact.relation == "=")]]
            poly = total - fact.poly if less_a_term else total
            self._made[key] = self.fact(poly, ">=" if less_a_term else fact.relation, [fact], hints)
        return self._made[key]

    def overlap(self, sort: int, first: Poly, second: Poly, parents: Iterable[Fact]) -> Fact:
        """For terms that are 0 or 1, within one that is 1 at most once: the product of their sums is a sum of products.

        The parents bound that sum. What is left is that the first sum is 0 or, since one of its terms is 1, at least 1.
        """
        logic = self.logic
        x, y, both = (logic.sum_over(sort, each) for each in (first, second, first * second))

        def where(hint: Hint, at: Labels) -> tuple[object, ...]:
            return hint({**at, sort: logic.every(sort, -logic.positive(moved(logic, first, at)))})

        there = [self.summation(sort, -first), self.summation(sort, first), self._product(first, UNIT - first)]
        hints: list[Hint] = [partial(where, hint) for hint in there]
        hints += self._product(x, y), self._product(x - UNIT, y)
        return self.fact(x * y - both, "=", parents, hints)

    def applied(self, rule: object, *args: object) -> Step:
        return self.lemmas.steps[self.lemmas.apply(str(rule), *args)]

    def instance(self, literal: Formula, label: int) -> Step:
        if (literal, label) not in self._instances:
            self._instances[literal, label] = self.applied("index", literal, label)
        return self._instances[literal, label]

    def instances(self, model: Model, labels: Callable[[int], Iterable[int]]) -> list[Step]:
        """What the model says of every member of a sort, at each of the sort's labels."""
        nodes = [(x, self.logic.nodes[x]) for x in model.quantifiers if x > 0]
        return [self.instance(x, label) for x, node in nodes if isinstance(node, Every) for label in labels(node.sort)]

    def at(self, fact: Fact, labels: Labels) -> Fact:
        if (key := (fact, *labels.items())) not in self._made:
            members = [Member(*each) for each in labels.items()]
            self._made[key] = self.fact(moved(self.logic, fact.poly, labels), fact.relation, [fact], members=members)
        return self._made[key]

    def stated(self, facts: Iterable[Fact]) -> list[Step]:
        """For each, the lemma that its premises give it."""
        wanted = [fact for fact in facts if fact.formula not in (TRUE, *fact.premises)]
        for fact in wanted:
            if fact not in self._stated:
                self.stated(fact.parents)  # they come first, so that no lemma rests on itself
                owed = _Owed(self._implication(fact), partial(self._derived, fact, lambda *_: True))
                self._stated[fact] = self._steps.setdefault(owed.formula, owed)
        return [self._stated[fact] for fact in wanted]

    def confirmed(self, fact: Fact, refine: Refiner) -> bool:
        """Tries to prove the guesses that it rests on, with `refine` for what the hints leave open."""
        for guess in fact.guesses:
            if guess in self.failed:
                return False
            if guess not in self._stated:
                self.failed.add(guess)  # meanwhile, so that it cannot rest on itself
                try:
                    self._stated[guess] = self._derived(guess, refine)
                except Undecided:
                    return False
                self.failed.remove(guess)
        return True

    def _implication(self, fact: Fact) -> Formula:
        return self.logic.either(*(-each for each in fact.premises), fact.formula)

    def _derived(self, fact: Fact, refine: Refiner) -> Step:
        logic, labels, formula = self.logic, dict[int, int](), fact.formula
        while formula > 0 and isinstance(node := logic.nodes[formula], Every):
            labels[node.sort], formula = formula, logic.formula_at(node.body, node.sort, formula)
        hints = [self.applied(*hint(labels)) for hint in fact.hints]
        given = self.stated(fact.parents)

        def judge(search: Search, solver: Solver, model: Model) -> bool:
            found = grouped([*failing(logic, model.quantifiers), *fact.members])
            instances = self.instances(model, lambda sort: [*found.get(sort, ()), *[CURRENT] * (sort not in labels)])
            if fact.guessed:
                return not pushed(solver, [*given, *hints]) and refine(search, solver, model)
            return not pushed(solver, [*given, *instances, *hints])

        theory = copy(self.search)
        theory.refiners = [judge]
        solver = Solver(theory, -self._implication(fact), supposed=True)
        if solver.solve() or solver.refutation is None:
            raise Undecided("a lemma about sums is left open")
        return solver.refutation
