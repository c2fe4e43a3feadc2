"""The search for a contradiction in one case: signs, then normal forms, then tangents, and algebra after each."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from verifier.core.linear import Relation
from verifier.core.numbers import Irrational
from verifier.core.polynomials import UNIT, Poly, constant
from verifier.kernel.logic import CURRENT, FALSE, TRUE, Exponential, Formula, Logarithm, Sum
from verifier.provers.algebraic.cases import BRIEF, QUICK, Method
from verifier.provers.algebraic.refiner import refuting
from verifier.provers.logarithms.atoms import MULTIPLICATIVE, WHOLE, has
from verifier.provers.logarithms.normal_forms import NormalForms
from verifier.provers.logarithms.orders import logged, means, orders
from verifier.provers.logarithms.signs import Signs
from verifier.provers.logarithms.tangents import Slack, Tangents
from verifier.provers.logarithms.zeros import Zeros
from verifier.provers.polynomials import term
from verifier.provers.refutation.arithmetic import Arithmetic
from verifier.provers.refutation.formulas import atoms_within, comparisons, parts_of
from verifier.provers.refutation.lemmas import Step
from verifier.provers.refutation.tableau import Clash
from verifier.provers.sums.facts import Fact, Facts

_MOST_BOUNDS = 10  # that get more than a glance from algebra


class Objection(NamedTuple):
    """Facts and lemmas that rule out the case, or leave only that some ratios are 1."""

    facts: Sequence[Fact]
    steps: Sequence[Step] = ()

    def premises(self) -> set[Formula]:
        return {x for fact in self.facts for x in fact.premises}


class Case:
    """It works from the `sources`, and supposes nothing that one of the `literals` denies."""

    def __init__(
        self,
        facts: Facts,
        arithmetic: Arithmetic,
        sources: Sequence[Formula],
        literals: Collection[Formula],
        zeros: Zeros | None = None,
        supposing: bool = True,
    ) -> None:
        self.facts, self.logic, self.arithmetic = facts, facts.logic, arithmetic
        self.given = [*self._given(sources), *(zeros.supposed() if zeros else ())]
        terms = self._terms(self.given, {x.poly: x for x in self.given if x.relation != "="}.get)
        self.signs = Signs(facts, arithmetic, literals, [*self.given, *terms], zeros)
        if not supposing:
            self.signs.arguments.clear()
        self.evident = self._atomic(self.given)
        self.consequences: list[Fact] = []  # what is worth telling the other refiners

    def _given(self, sources: Sequence[Formula]) -> list[Fact]:
        """With what holds of every member, at those that are named."""
        logic, facts = self.logic, self.facts
        found = [facts.fact(*each, premises=[x]) for x in sources for each in comparisons(logic, x)]
        weak = {x.poly: x for x in found if x.relation == ">="}
        given = [x for x in found if x.relation != ">=" or -x.poly not in weak]
        for poly, fact in weak.items():
            if (other := weak.get(-poly)) and poly.terms[max(poly.terms)] > 0:
                given.append(facts.fact(poly, "=", [fact, other]))
        return [fact for fact in [*given, *self._at_members(given, given)] if fact.poly.value() is None]

    def _at_members(self, general: Iterable[Fact], naming: Iterable[Fact]) -> Iterator[Fact]:
        logic = self.logic
        named = {x for fact in naming for x in logic.members(fact.poly) if x.label != CURRENT}
        for fact in general:
            sorts = sorted(logic.sorts(fact.poly))
            for chosen in product(*([CURRENT, *sorted(x.label for x in named if x.sort == sort)] for sort in sorts)):
                if labels := {sort: label for sort, label in zip(sorts, chosen, strict=True) if label != CURRENT}:
                    yield self.facts.at(fact, labels)

    def _terms(self, known: Iterable[Fact], sign_of: Callable[[Poly], Fact | None]) -> Iterator[Fact]:
        """That no term exceeds its sum."""
        for atom in atoms_within(self.logic, (x.poly for x in known)):
            if isinstance(total := self.logic.atoms[atom], Sum) and (sign := sign_of(total.poly)):
                yield self.facts.summed(sign, total.sort, less_a_term=True)

    def _implied(self) -> list[Fact]:
        """The short inequalities that can only be equations."""
        weak = (x for x in self.given if x.relation == ">=" and len(x.poly.terms) < 5)
        return [self.facts.fact(x.poly, "=", [x, other]) for x in weak if (other := self.signs.of(-x.poly))]

    def bounds_of(self, choice: Poly) -> list[Fact]:
        """For a term with logarithms that one tangent bounds: that bound, and that only touching meets it."""
        forms, facts = NormalForms(self.signs, self.given, eliminating=False), self.facts
        tangents, equation = Tangents(forms, []), forms.normal(choice)
        for side in UNIT, -UNIT:
            multiples = tangents.multiples(side * (equation.poly - choice), outermost=True)
            slacks = tangents.slacks(next(tangents.groupings(multiples)), "tangent")
            if len(slacks) == 1 and not has(
                self.logic, (gap := side * equation.poly + slacks[0].total.poly) - side * choice
            ):
                supposed, touch = (
                    [x for x in self.given if choice.terms.keys() <= x.poly.terms.keys()],
                    tangents.touching(slacks[0]),
                )
                claims: list[tuple[Poly, Relation, list[Formula]]] = [
                    (gap, ">=", []),
                    (touch.poly, "=", [-self.logic.positive(gap)]),
                    (gap, "=", [touch.formula]),
                ]
                return [
                    self.signs.relieved(facts.fact(poly, relation, supposed), facts.fact(UNIT, ">", premises=more))
                    for poly, relation, more in claims
                ]
        return []

    def by_signs(self) -> Objection | None:
        closed = [x for x in self.given if not self.logic.sorts(x.poly) and len(x.poly.terms) < 9]
        against = (self.signs.of(-x.poly) for fact in closed for x in self._sides(fact))
        return self._refuted([*self.given, *self.evident, *filter(None, against)], ())

    def by_normal_forms(self, thorough: bool) -> Objection | None:
        if not has(self.logic, *(x.poly for x in self.given)):
            return None
        self.given += self._implied()
        known = self._normal(NormalForms(self.signs, self.given, eliminating=True))
        self.consequences = [x for x in known if x not in self.given]
        if found := self._refuted(known, QUICK):
            return found
        known = self._normal(forms := NormalForms(self.signs, self.given, eliminating=False))
        tangents = Tangents(forms, [x.poly for x in known])
        closed = [side for x in known if not self.logic.sorts(x.poly) and x.formula != FALSE for side in self._sides(x)]
        more = [y for x in closed if has(self.logic, x.poly, kinds=(Exponential,)) and (y := logged(forms, x))]
        known = [*known, *more, *means(tangents, known), *orders(forms, [*closed, *more])]
        self.consequences += (known := [*known, *self._atomic(known)])
        terms = self._at_members(self._terms(known, self.signs.of), self.given)
        known = [*known, *map(forms.restated, terms)]
        return self._refuted(known, QUICK) or self._by_tangents(tangents, known, [*closed, *more], thorough)

    def _by_tangents(
        self, tangents: Tangents, known: Sequence[Fact], sources: Sequence[Fact], thorough: bool
    ) -> Objection | None:
        plain = [x for x in known if not has(self.logic, x.poly, kinds=(Logarithm,))]
        bounds: dict[Poly, tuple[Fact, list[Slack]]] = {}
        for source, slacks in self._slacks(tangents, sources, thorough):
            bound = tangents.bound(source, slacks)
            if bound.poly not in bounds and bound.poly != source.poly:
                bounds[bound.poly] = bound, slacks
                if found := self._by_bound(tangents, plain, QUICK, bound, slacks):
                    return found
                if thorough or all(x.touches for x in slacks):
                    self.consequences += [bound, *self._atomic([bound])]
        later = (self._by_bound(tangents, plain, BRIEF, *each) for each in islice(bounds.values(), _MOST_BOUNDS))
        return (self._refuted(known, BRIEF) or next(filter(None, later), None)) if thorough else None

    def _normal(self, forms: NormalForms) -> list[Fact]:
        """An equation that has served to replace an atom is kept as it is."""
        found = []
        for fact in self.given:
            restated = forms.restated(fact)
            found.append(fact if restated.formula == TRUE and not has(self.logic, fact.poly) else restated)
        found = [x for x in found if x.formula != TRUE]
        return [*found, *self._atomic(found)]

    def _atomic(self, known: Iterable[Fact]) -> list[Fact]:
        """The signs and definitions of the functions that occur."""
        atoms = atoms_within(self.logic, (x.poly for x in known))
        kinds = (*MULTIPLICATIVE, Sum)
        signs = (self.signs.either(term(x)) for x in atoms if isinstance(self.logic.atoms[x], kinds))
        return [x for x in (*signs, *map(self.signs.relation, atoms)) if x]

    def _sides(self, fact: Fact) -> list[Fact]:
        if fact.relation != "=":
            return [fact]
        return [self.facts.fact(poly, ">=", [fact]) for poly in (fact.poly, -fact.poly)]

    def _slacks(
        self, tangents: Tangents, sources: Sequence[Fact], thorough: bool
    ) -> Iterator[tuple[Fact, list[Slack]]]:
        """The likeliest first."""
        options, seen = [], set()
        for source in sorted(map(self._cleared, sources), key=lambda x: -len(x.poly.terms)):
            for outermost in True, False:
                if multiples := tangents.multiples(source.poly, outermost):
                    for grouping in tangents.groupings(multiples):
                        key = source, frozenset((x.sign.poly, x.sorts, form) for x, form in grouping)
                        if key not in seen:
                            seen.add(key)
                            options.append((source, grouping))
                            yield source, tangents.slacks(grouping, "tangent")
        closed = not any(x.sorts for _, grouping in options for x, _ in grouping)
        for bound, index in [
            ("order", 1),
            *(("tangent", index) for index in tangents.indices),
            *[("pade", 1)] * (thorough and closed),
        ]:
            for source, grouping in options:
                if has(self.logic, source.poly, kinds=(Logarithm,)):
                    yield source, tangents.slacks(grouping, bound, index)

    def _cleared(self, fact: Fact) -> Fact:
        """Of an irrational denominator, such as the logarithm of a base."""
        for weight in fact.poly.terms.values():
            if isinstance(weight, Irrational) and weight.denominator != WHOLE:
                scale = Irrational(weight.denominator, WHOLE)
                return self.facts.fact(constant(scale) * fact.poly, fact.relation, [fact])
        return fact

    def _by_bound(
        self, tangents: Tangents, known: Sequence[Fact], methods: Sequence[Method], bound: Fact, slacks: Sequence[Slack]
    ) -> Objection | None:
        """If the bound can only just hold, each tangent touches."""
        facts, known, room = self.facts, [*known, *self._atomic([bound])], self.logic.positive(bound.poly)
        if (found := self._refuted([bound, *known], methods)) or bound.relation == ">":
            return found
        strict = facts.fact(bound.poly, ">", premises=[room])
        if not (found := Objection(()) if room == FALSE else self._refuted([strict, *known], methods)):
            return None
        slacks = [x for x in slacks if x.touches]
        nones = [facts.fact(-x.total.poly, ">=", bound.parents, premises=[-room]) for x in slacks]
        stated = {poly for x in self.given if x.relation == "=" for poly in (x.poly, -x.poly)}
        touching = [x for x in map(tangents.touching, slacks) if x.formula != TRUE and x.poly not in stated]
        return found._replace(facts=[*found.facts, *nones, *touching]) if touching else None

    def _refuted(self, known: Iterable[Fact], methods: Sequence[Method]) -> Objection | None:
        lemmas, closed = self.facts.lemmas, [x for x in known if x.formula != TRUE and not self.logic.sorts(x.poly)]
        proposed = {literal: fact for fact in closed for literal in parts_of(self.logic, fact.formula)}
        steps: list[Step] = []
        if FALSE in proposed:
            used: Iterable[Formula] = [FALSE]
        elif isinstance(found := self.arithmetic.solve(list(proposed)), Clash):
            used = found.multipliers
        elif methods and (lemma := refuting(lemmas, proposed, methods)):
            used, steps = parts_of(self.logic, -lemma), [lemmas.steps[lemma]]
        else:
            return None
        return Objection(list(dict.fromkeys(proposed[x] for x in used if x in proposed)), steps)
