"""A conjunction of inequalities, with the simplifications that need no search."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from flint import fmpq

from verifier.core import numbers
from verifier.core.numbers import ONE, ZERO, Real
from verifier.core.polynomials import UNIT, Atom, Monomial, Poly, combination, constant, product
from verifier.geometry.budget import Budget
from verifier.provers.algebraic import facts
from verifier.provers.algebraic.facts import Equation, Fact, added, plus, times
from verifier.provers.polynomials import (
    atoms_of,
    cofactor,
    degree,
    directions,
    factors,
    layers,
    leading,
    over,
    ratio,
    scaled,
    term,
)

MOST_TERMS = 3_000  # of a product that is worked out


class Contradiction(Exception):
    def __init__(self, fact: Fact) -> None:
        self.fact = fact


class System:
    """Any method may raise Contradiction."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.facts: dict[Poly, Fact] = {}  # by direction; together they say all that is kept
        self.known: dict[Poly, Fact] = {}  # those, and the facts that they have replaced
        self.signs: dict[Atom, Fact] = {}  # about an atom or its negative
        self._solved: list[tuple[Atom, Equation, Fact]] = []  # each with the sign of its coefficient
        self._sums: tuple[Fact, ...] = ()  # what is known to be above 0, with no constant term
        self._unchecked: list[Poly] = []
        self._signed: set[Atom] = set()  # since the facts were last checked

    def copy(self, more: Iterable[Fact] = ()) -> System:
        other = System(self.budget)
        other.facts, other.known, other.signs = dict(self.facts), dict(self.known), dict(self.signs)
        other._unchecked, other._sums = list(self._unchecked), self._sums
        other._solved, other._signed = list(self._solved), set(self._signed)
        for fact in more:
            other._substitute(fact, self._solved)
        return other

    def add(self, fact: Fact) -> None:
        if fact.poly.value() is not None:
            if fact.is_false():
                raise Contradiction(fact)
            return
        key, opposite = directions(fact.poly)
        if (other := self.known.get(opposite)) and (other.strict or fact.strict):
            raise Contradiction(facts.clash(fact, other))
        old = self.known.get(key)
        if old and (old.strict or not fact.strict):
            if key in self.facts:
                return
            fact = old
        self.facts[key] = self.known[key] = fact
        self._unchecked.append(key)
        if len(key.terms) == 1 and len(monomial := next(iter(key.terms))) == 1:
            self.signs[monomial[0]] = facts.rescaled(fact, key)
            self._signed.add(monomial[0])
        elif (spare := -fact.poly.terms.get((), ZERO)) > 0 or (fact.strict and not spare):
            self._sums += (added([(ONE, fact)], spare),)

    def _replace(self, key: Poly, *new: Fact) -> None:
        del self.facts[key]
        for fact in new:
            self.add(fact)

    # Signs that can be seen.

    def direction(self, monomial: Monomial) -> int:
        """The sign that it has unless it is 0. If that is not known, 0."""
        sign = 1
        for atom in monomial:
            if atom in self.signs:
                sign = sign if self.signs[atom].poly.terms[atom,] > 0 else -sign
            elif monomial.count(atom) % 2:
                return 0
        return sign

    def _is_termwise(self, poly: Poly) -> bool:
        return all(self.direction(m) == (1 if c > 0 else -1) for m, c in poly.terms.items())

    def termwise(self, poly: Poly, strict: bool = True) -> Fact:
        """For a polynomial with no negative term. It is strict only if that is wanted."""
        if strict:
            if (best := self._sure(poly)) is None:
                return self.termwise(poly, False)
            if len(poly.terms) > 1:
                first = Poly({best: poly.terms[best]})
                return plus(self.termwise(first), self.termwise(poly - first, False))
        groups: dict[Monomial, dict[Monomial, Real]] = {}
        for m, c in poly.terms.items():
            if m:
                cut = 1 if m[0] in self.signs else 2
                groups.setdefault(m[:cut], {})[m[cut:]] = c
        parts = []
        for head, terms in groups.items():
            sign = self.signs[head[0]] if len(head) == 1 else facts.square(term(head[0]))
            sign, rest = sign if strict else facts.weakened(sign), Poly(terms)
            rest = rest if sign.poly.terms[head] > 0 else -rest
            value = rest.value()
            parts.append((value, sign) if value else (ONE, times(sign, self.termwise(rest, strict))))
        return added(parts, poly.terms.get((), ZERO))

    def evident(self, poly: Poly, strict: bool = False) -> Fact | None:
        """That the polynomial is above 0, or else at least 0 unless it must be `strict`, if that needs no search."""
        found = self.known.get(directions(poly)[0]) if poly.terms else None
        if not (found and found.strict) and self._is_termwise(poly):
            if own := self.termwise(poly) if self._sure(poly) is not None else self._exceeding(poly):
                return own
            if not found and not strict:
                return self.termwise(poly, False)
        return facts.rescaled(found, poly) if found and found.strict >= strict else None

    def _sure(self, poly: Poly) -> Monomial | None:
        """A monomial that is not 0."""
        sure = (m for m in poly.terms if all(atom in self.signs and self.signs[atom].strict for atom in m))
        return min(sure, key=len, default=None)

    def _exceeding(self, poly: Poly) -> Fact | None:
        """For a polynomial with no negative term: that it is above 0, since some of its terms are."""
        for fact in self._sums:
            if fact.poly.terms.keys() <= poly.terms.keys():
                weight = min(poly.terms[m] / c for m, c in fact.poly.terms.items())
                if weight > 0:
                    rest = combination([(ONE, poly), (-weight, fact.poly)])
                    return added([(weight, fact), (ONE, self.termwise(rest, False))])
        return None

    def signed(self, poly: Poly, strict: bool = False) -> tuple[Fact, int] | None:
        """What is evident of it or of its negative, with 1 or -1 to say which."""
        if found := self.evident(poly, strict):
            return found, 1
        return (found, -1) if (found := self.evident(-poly, strict)) else None

    # Simplifying one fact.

    def simplify(self) -> None:
        while self._unchecked:
            keys, signed = set(self._unchecked), self._signed
            self._unchecked, self._signed = [], set()
            for key in [x for x in self.facts if x in keys or factors(x) or not signed.isdisjoint(atoms_of(x))]:
                if key in self.facts:
                    self.budget.spend(1 + len(key.terms) // 4)
                    self._simplify(key, self.facts[key])

    def _simplify(self, key: Poly, fact: Fact) -> None:
        poly, opposite = fact.poly, directions(key)[1]
        if len(key.terms) == 1 and len(next(iter(key.terms))) == 1:
            return
        if self._is_termwise(opposite):
            if against := self.termwise(-poly, False) if fact.strict else self.evident(-poly, True):
                raise Contradiction(plus(fact, against))
            if len(poly.terms) > 1:
                self._replace(key, *self._zero_parts(fact))
                return
            if opposite not in self.facts:
                self.add(self.termwise(-poly, False))
        elif self._is_termwise(key) and not fact.strict and opposite not in self.facts:
            del self.facts[key]
            return
        if simpler := self._by_factors(fact) or self._by_bases(fact) or self._by_radical(fact):
            self._replace(key, *simpler)

    def _zero_parts(self, fact: Fact) -> Iterator[Fact]:
        """The fact says that terms which are not negative add up to 0. So each is 0, or one of its atoms is."""
        total = -fact.poly
        for atom in sorted(set(total.atoms())) if len(total.terms) > 4 else ():
            rest = over(total, (atom,))
            if self.direction((atom,)) > 0 and len(rest.terms) > 1 and (sign := self._positive(rest)):
                part = plus(fact, self.termwise(total - rest * term(atom), False))
                yield facts.cancelled(part, sign, -term(atom))
                yield plus(fact, self.termwise(rest * term(atom), False))
                return
        yield from (plus(fact, self.termwise(total - Poly({m: c}), False)) for m, c in total.terms.items())

    def _positive(self, poly: Poly) -> Fact | None:
        """Above 0, as each of its factors evidently is."""
        parts = [factor for factor, count, _ in factors(poly) for _ in range(count)] or [poly]
        signs = [found[0] for factor in parts if (found := self.signed(factor, True))]
        whole = times(*signs) if len(signs) == len(parts) else None
        return facts.rescaled(whole, poly) if whole and ratio(poly, whole.poly) > 0 else None

    def _by_factors(self, fact: Fact) -> list[Fact]:
        key = directions(fact.poly)[0]
        for factor, count, rest in factors(key):
            if found := self.signed(factor, not fact.strict):
                sign, rest = found[0], scaled(ratio(fact.poly, key) * found[1], rest)
                other = facts.cancelled(fact, sign, rest)
                return [other] if sign.strict else [other, facts.cancelled(fact, other, sign.poly)]
            if count == 2 and len(factors(key)) == 1 and fact.poly.terms[leading(fact.poly)] < 0:
                if fact.strict:
                    raise Contradiction(facts.clash(fact, facts.square(factor)))
                return list(facts.zero_root(fact, factor))
        return []

    def _by_radical(self, fact: Fact) -> list[Fact]:
        """If a product of powers of atoms that have signs is 0, so is the product of the atoms."""
        (monomial, weight), *others = fact.poly.terms.items()
        atoms = tuple(dict.fromkeys(monomial))
        if others or atoms == monomial or not self.signs.keys() >= set(atoms) or self.direction(monomial) * weight > 0:
            return []
        nonzero = Fact(term(*atoms, weight=ONE * self.direction(atoms)), True)
        power = nonzero
        for atom in cast(Monomial, cofactor(monomial, atoms)):
            sign, rest = self.signs[atom], over(nonzero.poly, (atom,))
            rest = rest if self.direction((atom,)) > 0 else -rest
            others_positive = facts.cancelled(nonzero, sign, rest)
            power = times(power, facts.cancelled(nonzero, others_positive, sign.poly))
        return [facts.absurd(nonzero, facts.clash(fact, power))]

    def _by_bases(self, fact: Fact) -> list[Fact]:
        """Takes the root of both sides of a comparison of two powers."""
        terms = fact.poly.terms
        index = math.gcd(*(m.count(atom) for m in terms for atom in m)) if len(terms) == 2 else 1
        if index < 2 or not all(isinstance(c, fmpq) for c in terms.values()):
            return []
        (low, a), (high, b) = sorted(terms.items(), key=lambda each: cast(fmpq, each[1]))
        weight = numbers.power(-a / b, fmpq(1, index)) if a < 0 < b else None
        if not isinstance(weight, fmpq):
            return []
        bases = self.evident(term(*high[::index])), self.evident(term(*low[::index], weight=weight))
        return [facts.bases_ordered(fact, bases[0], bases[1], index)] if bases[0] and bases[1] else []

    # Equations.

    def equations(self) -> Iterator[tuple[Poly, Poly]]:
        """The keys of both halves."""
        for key, fact in self.facts.items():
            if not fact.strict and (opposite := directions(key)[1]) in self.facts and key.terms[max(key.terms)] > 0:
                yield key, opposite

    def equation(self, key: Poly) -> Equation:
        return facts.equation(self.facts[key], self.facts[directions(key)[1]])

    def solve(self, key: Poly, atom: Atom) -> None:
        """Replaces the atom everywhere. Its coefficient in the equation is evidently above 0."""
        equation = self.equation(key)
        slope = self.evident(over(equation.up.poly, (atom,)))
        assert slope is not None
        del self.facts[key], self.facts[directions(key)[1]]
        self.signs.pop(atom, None)
        touched = [self.facts.pop(each) for each in list(self.facts) if atom in atoms_of(each)]
        replaced = [self.known.pop(each) for each in list(self.known) if atom in atoms_of(each)]
        signs = [each for each in replaced if each.strict and len(each.poly.terms) < 8 and each not in touched]
        self._solved.append((atom, equation, slope))
        for fact in sorted([*touched, *signs], key=lambda each: len(each.poly.terms)):
            self._substitute(fact, self._solved[-1:])

    def _substitute(self, fact: Fact, solved: Iterable[tuple[Atom, Equation, Fact]]) -> None:
        """Adds the fact without these atoms, unless it grows too long."""
        for atom, equation, slope in solved:
            while atom in fact.poly.atoms():
                top = max(layers(fact.poly, [atom]).items())[1]
                cost = len(top.terms) * len(equation.up.poly.terms) + len(fact.poly.terms) * len(slope.poly.terms)
                if cost > MOST_TERMS:
                    return
                self.budget.spend(1 + cost // 4)
                cancelling = equation.times(-over(top, (atom,)))
                value = slope.poly.value()
                fact = added([(value, fact), (ONE, cancelling)]) if value else plus(times(slope, fact), cancelling)
        self.add(fact)

    def reduce(self, key: Poly) -> bool:
        """Divides the other facts by an equation, and keeps the remainders. Returns whether any changed."""
        equation, changed = self.equation(key), False
        head = leading(equation.up.poly)
        weight = -ONE / equation.up.poly.terms[head]
        for other, fact in list(self.facts.items()):
            if other in directions(key) or head[0] not in atoms_of(other):
                continue
            for _ in range(len(leading(other))):
                part = over(fact.poly, head)
                if not 0 < (cost := len(part.terms) * len(key.terms)) <= MOST_TERMS:
                    break
                self.budget.spend(1 + cost // 4)
                fact = plus(fact, equation.times(combination([(weight, part)])))
            if other in self.facts and fact.poly != self.facts[other].poly:
                changed = True
                self._replace(other, fact)
        return changed

    def overlap(self, first: Poly, second: Poly) -> None:
        """Adds the S-polynomial of two equations, by which a remainder may be divided further."""
        a, b = self.equation(first), self.equation(second)
        m, n = leading(a.up.poly), leading(b.up.poly)
        if shared := tuple((Counter(m) & Counter(n)).elements()):
            self.budget.spend(len(first.terms) + len(second.terms))
            x, y = over(term(*n, weight=b.up.poly.terms[n]), shared), over(term(*m, weight=a.up.poly.terms[m]), shared)
            for fact in plus(a.times(x), b.times(-y)), plus(a.times(-x), b.times(y)):
                self.add(fact)

    def combine(self, keys: Sequence[Poly]) -> bool:
        """Adds multiples of equations to other facts, where that lets a factor be cancelled."""
        equations, changed = [self.equation(key) for key in keys], False
        for other, fact in list(self.facts.items()):
            total = fact
            for equation in equations if other in self.facts else ():
                terms = equation.up.poly.terms
                shared = [m for m in total.poly.terms if len(m) > 1 and m in terms and m in other.terms]
                if terms.keys() != other.terms.keys() and 4 * len(shared) >= len(other.terms):
                    self.budget.spend(len(terms))
                    total = plus(total, equation.times(constant(-total.poly.terms[shared[0]] / terms[shared[0]])))
                    if simpler := self._by_factors(total) if total.poly.value() is None else [total]:
                        changed = True
                        self._replace(other, *simpler)
                        break
        return changed

    def homogenise(self, key: Poly, growth: int) -> None:
        """By an equation that sets a sum of atoms to a number, where a fact grows at most so many times."""
        equation, atoms = self.equation(key), set(key.atoms())
        scale = -ONE / equation.up.poly.terms[()]
        one = combination([(scale, equation.up.poly), (ONE, UNIT)])
        for other, fact in list(self.facts.items()):
            if other in directions(key) or other not in self.facts or atoms.isdisjoint(atoms_of(other)):
                continue
            parts = layers(fact.poly, atoms)
            gaps = [(part, *divmod(max(parts) - k, degree(key))) for k, part in parts.items()]
            cost = sum(len(part.terms) * len(atoms) ** gap for part, gap, _ in gaps)
            if len(parts) > 1 and cost <= MOST_TERMS and not any(odd for *_, odd in gaps):
                self.budget.spend(1 + cost // 4)
                lifts = (product([part, *[one] * j]) for part, gap, _ in gaps for j in range(gap))
                even = plus(fact, equation.times(combination((scale, each) for each in lifts)))
                if len(even.poly.terms) <= growth * len(other.terms):
                    self._replace(other, even)
