"""The signs that polynomials evidently have in one case, each as a fact."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import reduce

from verifier.core.linear import Relation
from verifier.core.numbers import ONE, Real
from verifier.core.polynomials import UNIT, Atom, Poly, constant
from verifier.kernel.logic import Exponential, Formula, Inverse, Logarithm, Power, Product, Root, Sum
from verifier.provers.logarithms.atoms import rule
from verifier.provers.logarithms.zeros import Zeros
from verifier.provers.polynomials import directions, factors, over, term
from verifier.provers.refutation.arithmetic import Arithmetic
from verifier.provers.refutation.formulas import atoms_within, compared
from verifier.provers.refutation.tableau import Clash, Values
from verifier.provers.sums.facts import Fact, Facts


class Signs:
    """An argument that must be positive for its function to be smooth is supposed to be so, if the case allows it.

    That is then a premise of the lemmas, which leaves the solver the other case.
    """

    def __init__(
        self,
        facts: Facts,
        arithmetic: Arithmetic,
        literals: Collection[Formula],
        given: Sequence[Fact],
        zeros: Zeros | None,
    ) -> None:
        self.facts, self.logic, self.arithmetic, self.literals = facts, facts.logic, arithmetic, literals
        self.relieved: Callable[..., Fact] = zeros.relieved if zeros else lambda fact, *_: fact
        self.zeros = zeros
        self._stated: dict[Poly, Fact] = {}
        self._linear: dict[int, Fact] = {}
        self._found: dict[Poly, Fact | None] = {}
        for fact in sorted(given, key=lambda each: each.relation == ">"):
            for poly in (fact.poly, -fact.poly)[: 1 + (fact.relation == "=")]:
                self._stated[directions(poly)[0]] = fact
                if all(len(m) < 2 for m in poly.terms) or len(poly.terms) < 5:
                    self._linear[compared(self.logic, poly, ">" if fact.relation == ">" else ">=")] = fact
        self._monomials = {(), *(m for fact in self._linear.values() for m in fact.poly.terms)}
        self._points: list[Values] = []  # that meet the linear facts
        self.arguments: dict[Poly, Poly] = {}  # of logarithms and powers, by direction
        for atom in atoms_within(self.logic, (fact.poly for fact in given)):
            match self.logic.atoms[atom]:
                case Logarithm(poly) | Power(poly, _) | Product(_, poly) if poly.value() is None:
                    self.arguments.setdefault(directions(poly)[0], poly)

    def positive(self, poly: Poly) -> Fact | None:
        return found if (found := self.of(poly)) and found.relation == ">" else None

    def either(self, poly: Poly) -> Fact | None:
        """About the polynomial or its negative."""
        first, second = (-poly, poly) if all(c < 0 for c in poly.terms.values()) else (poly, -poly)
        return self.of(first) or self.of(second)

    def learn(self, fact: Fact) -> Fact:
        """Of a fact that says that something is above 0."""
        if not ((known := self._found.get(fact.poly)) and known.relation == ">"):
            self._found[fact.poly] = known = fact
        return known

    def of(self, poly: Poly) -> Fact | None:
        """That it is above 0, or else at least 0."""
        if poly not in self._found:
            self.logic.clock.tick()
            self._found[poly] = weak = None
            for fact in self._options(poly):
                if fact and fact.relation == ">":
                    self._found[poly] = fact
                    return fact
                weak = weak or fact
            self._found[poly] = weak
        return self._found[poly]

    def relation(self, atom: Atom) -> Fact | None:
        """The equation that defines an inverse or a root."""
        match self.logic.atoms[atom]:
            case Inverse(poly) if (sign := self.either(poly)) and sign.relation == ">":
                gap = term(atom) * poly - UNIT
            case Root(poly, index) if sign := self.of(poly):
                gap = term(*[atom] * index) - poly
            case _:
                return None
        return self.facts.fact(gap, "=", [sign], [rule(self.logic, "definition", term(atom))])

    def _options(self, poly: Poly) -> Iterator[Fact | None]:
        facts = self.facts
        if (value := poly.value()) is not None:
            yield facts.fact(poly, ">" if value else ">=") if value >= 0 else None
            return
        if known := self._stated.get(directions(poly)[0]):
            yield self._from(poly, ">" if known.relation == ">" else ">=", [known])
        if len(poly.terms) == 1 and len(monomial := next(iter(poly.terms))) == 1:
            yield self._scaled(poly, self._of_atom(monomial[0]))
        elif factors(poly):
            yield self._scaled(poly, self._of_product(poly))
        parts: list[Fact] = []
        if len(poly.terms) > 1:
            signs = [self.either(term(*m)) for m in poly.terms]
            parts = [each for each in signs if each]
            if all(x and x.poly.terms[m] * c > 0 for x, (m, c) in zip(signs, poly.terms.items(), strict=True)):
                yield self._from(poly, ">" if any(x.relation == ">" for x in parts) else ">=", parts)
        if len(poly.terms) > 1 and (event := min(poly.atoms())) < 0:
            yield self._by_event(poly, event)
        yield self._by_terms(poly) if len(poly.terms) > 1 else None
        yield self._supposed(poly, parts) if self.zeros and self.zeros.wholly else None
        yield self._by_program(poly, ">", parts)
        yield self._supposed(poly, parts)
        yield self._by_program(poly, ">=", parts)

    def _by_event(self, poly: Poly, atom: Atom) -> Fact | None:
        """From its signs where the atom is 0 and where it is 1."""
        own, rise = term(atom), over(poly, (atom,))
        signs = [found for value in (poly - own * rise, poly + (UNIT - own) * rise) if (found := self.of(value))]
        hints = [rule(self.logic, "product", side, rise) for side in (own, UNIT - own)]
        relation: Relation = ">" if all(x.relation == ">" for x in signs) else ">="
        return (
            self.facts.fact(poly, relation, signs, [rule(self.logic, "definition", own), *hints]) if signs[1:] else None
        )

    def _by_terms(self, poly: Poly) -> Fact | None:
        """Of multiples of sums over one sort, as of one sum."""
        summand, sorts = Poly({}), set()
        for m, c in poly.terms.items():
            sums = [(k, found) for k, atom in enumerate(m) if isinstance(found := self.logic.atoms[atom], Sum)]
            if len(sums) != 1:
                return None
            ((k, total),) = sums
            summand += total.poly * term(*m[:k], *m[k + 1 :], weight=c)
            sorts.add(total.sort)
        alike = len(sorts) == 1 and self.logic.sum_over(min(sorts), summand) == poly
        return self.facts.summed(sign, min(sorts)) if alike and (sign := self.of(summand)) else None

    def _supposed(self, poly: Poly, parts: Sequence[Fact]) -> Fact | None:
        if directions(poly)[0] not in self.arguments or self._by_program(-poly, ">=", parts):
            return None
        premise = self.facts.fact(poly, ">").formula
        return None if -premise in self.literals else self.facts.fact(poly, ">", premises=[premise])

    def _from(self, poly: Poly, relation: Relation, parents: Sequence[Fact]) -> Fact:
        same = [x for x in parents if x.poly == poly and x.relation == relation]
        return same[0] if same else self.facts.fact(poly, relation, parents)

    def _scaled(self, poly: Poly, fact: Fact | None) -> Fact | None:
        """The fact is about a multiple of the polynomial."""
        if fact is None or not fact.poly.terms or directions(fact.poly)[0] != directions(poly)[0]:
            return None
        return self._from(poly, fact.relation, [fact])

    def _of_product(self, poly: Poly) -> Fact | None:
        parts = []
        for factor, count, _ in factors(poly):
            if sign := self.either(factor):
                parts += [sign] * count
            elif count % 2:
                return None
            else:
                parts += [self.facts.square(factor)] * (count // 2)
        return reduce(self.facts.times, parts)

    def _of_atom(self, atom: Atom) -> Fact | None:
        facts, own = self.facts, term(atom)
        hints = [rule(self.logic, "definition", own)]
        match self.logic.atoms[atom]:
            case Exponential():
                return facts.fact(own, ">", (), hints)
            case Root(poly) | Inverse(poly) if sign := self.either(poly):
                direction: Real = ONE if sign.poly == poly else -ONE
                hints.append(rule(self.logic, "product", own, poly))
                return facts.fact(constant(direction) * own, sign.relation, [sign], hints)
            case Power(poly, _) | Product(_, poly) if sign := self.of(poly):
                if isinstance(power := self.logic.atoms[atom], Power) and sign.relation != ">":
                    at_zero = self.logic.choice(self.logic.zero(power.exponent), UNIT, Poly({}))
                    hints += [rule(self.logic, "definition", at_zero)] * (at_zero.value() is None)
                return facts.fact(own, sign.relation, [sign], hints)
            case Sum(sort, poly) if sign := self.either(poly):
                return facts.summed(sign, sort)
        return facts.square(own) if atom < 0 else None

    def _by_program(self, poly: Poly, relation: Relation, parts: Sequence[Fact]) -> Fact | None:
        logic, arithmetic = self.logic, self.arithmetic
        more = {compared(logic, x.poly, x.relation): x for x in parts if x.poly.value() is None}
        if not self._monomials.union(*(x.poly.terms for x in parts)).issuperset(poly.terms):
            return None
        denial, known = -compared(logic, poly, relation), self._linear | more
        if any(all(arithmetic.holds(x, point) for x in (denial, *more)) for point in self._points):
            return None
        logic.clock.tick()
        found = arithmetic.solve([*(x for x in known if x != denial), denial])
        if not isinstance(found, Clash):
            self._points.append(found)
            return None
        return self._from(poly, relation, list(dict.fromkeys(known[x] for x in found.multipliers if x in known)))
