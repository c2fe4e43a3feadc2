"""The sums of pointwise facts that bear on some `Sum` atoms.

If a term of a fact divides a summand, the fact is multiplied by the rest of the summand, and summed. The sums that this
brings in are treated likewise, to a small depth. A sum of sums is also taken in each other order.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, reduce
from itertools import combinations, product
from typing import NamedTuple

from verifier.core.linear import Relation
from verifier.core.polynomials import UNIT, Atom, Monomial, Poly, monomial
from verifier.kernel.logic import CURRENT, Member
from verifier.provers.polynomials import cofactor, degree, term
from verifier.provers.sums.facts import Fact, Facts, moved
from verifier.provers.sums.labels import grouped, named_in
from verifier.provers.sums.nesting import View, nested, summand_of, views_of

_MOST_EVENTS = 4  # whose minterms are all summed
_MOST_INSTANCES = 64  # of one fact at labels


class Reach(NamedTuple):
    depth: int  # rounds in which inequalities bring in new sums; equations go on for as long as they simplify
    sums: int


NEAR, FAR = Reach(2, 120), Reach(4, 300)


class Summands:
    """`pointwise` and `totals` are the facts with a free index and with none. `terms` are those that were summed."""

    def __init__(
        self, facts: Facts, given: Sequence[Fact], atoms: Sequence[Atom], reach: Reach, beside: Sequence[Monomial]
    ) -> None:
        """`beside` are the factors of sums. An equation that fails may hold once it is multiplied by one of them."""
        self.facts, self.logic, self.reach, self._beside = facts, facts.logic, reach, beside
        self.pointwise: dict[tuple[Poly, str], Fact] = {}
        self.totals: dict[tuple[Poly, str], Fact] = {}
        self.terms: dict[tuple[Fact, tuple[int, ...]], None] = {}
        self.sums: dict[Atom, tuple[int, Monomial]] = {}
        for fact in given:
            self._keep(fact)
        self._given = list(self.pointwise.values())
        self._applicable, self._signs = cache(self._instances), cache(self._signed)
        self._events: dict[tuple[frozenset[int], Monomial], set[Atom]] = {}
        self._seen: set[tuple[frozenset[int], Monomial]] = set()
        closed = [atom for atom in atoms if not self.logic.varies[atom]]
        self._waiting = deque((atom, 0) for atom in closed)
        self._present = {view.unordered() for atom in closed for view in views_of(self.logic, atom)}
        self._inner = {atom for _, summand in self._present for atom in summand}
        for sorts, summand in self._present:
            weight, events = self._split(summand)
            self._events.setdefault((sorts, weight), set()).update(events)
        for fact in self._given if reach is FAR else ():
            self._bring(self._total(fact, sorted(self.logic.sorts(fact.poly))), 2)
        while self._waiting and len(self.sums) < reach.sums:
            self._visit(*self._waiting.popleft())
        self._fold_constants()

    def _split(self, summand: Monomial) -> tuple[Monomial, Monomial]:
        """A weight, and the indicators of events."""
        events = tuple(x for x in summand if x < 0 and len(self.logic.varies[x]) == 1)
        return tuple(x for x in summand if x not in events), events

    def _keep(self, fact: Fact) -> bool:
        """Whether it is new."""
        kept = self.pointwise if self.logic.sorts(fact.poly) else self.totals
        if fact.poly.value() is not None or (fact.relation == "=" and (-fact.poly, "=") in kept):
            return False
        return kept.setdefault((fact.poly, fact.relation), fact) is fact

    def has(self, poly: Poly, relation: Relation) -> bool:
        return (poly, relation) in self.pointwise or (relation == "=" and (-poly, relation) in self.pointwise)

    def closed(self, labels: Mapping[int, Sequence[int]]) -> Iterator[Fact]:
        """The totals, and at each label: the pointwise facts, and that no term exceeds its sum."""
        facts, sorts_of = self.facts, self.logic.sorts
        yield from self.totals.values()
        bounds = []
        orders = {(fact, order): None for fact, sorts in self.terms for order in (sorts, sorts[::-1])}
        for fact, over in orders:
            for sort in reversed(over) if fact.relation != "=" and labels.keys() >= sorts_of(fact.poly) else ():
                bounds.append(facts.summed(fact, sort, less_a_term=True))
                fact = facts.summed(fact, sort)
        for fact in [*(self._given if labels else ()), *bounds]:
            sorts = sorted(sorts_of(fact.poly))
            for _, chosen in zip(range(_MOST_INSTANCES), product(*(labels.get(x, ()) for x in sorts)), strict=False):
                yield facts.at(fact, dict(zip(sorts, chosen, strict=True))) if sorts else fact

    def _visit(self, atom: Atom, depth: int) -> None:
        if atom in self.sums or not (found := summand_of(self.logic, atom)):
            return
        self.logic.clock.tick()
        self.sums[atom] = found
        if merged := next(filter(None, map(self._overlap, combinations(found[1], 2))), None):
            rest = term(*cofactor(found[1], merged[1]) or ())
            self._bring(self.facts.summed(self.facts.times(merged[0], rest), found[0]), depth)
            return
        for view in views_of(self.logic, atom):
            if len(view.sorts) > 1:
                self._bring(self._exchanged(view), depth)
            if view.unordered() not in self._seen:
                self._seen.add(view.unordered())
                for fact, cost in self._products(view, depth):
                    self._bring(self._total(fact, view.sorts), depth + cost)

    def _products(self, view: View, depth: int) -> Iterator[tuple[Fact, int]]:
        """Each with what it adds to the depth."""
        yield from ((fact, 1) for fact in self._minterms(view.sorts, view.summand))
        if depth <= (self.reach is FAR):
            yield from ((fact, 1) for fact in [*self._squares(view), *self._spreads(view)])
        yield from self._multiples(view, depth)

    def _total(self, fact: Fact, sorts: Sequence[int]) -> Fact:
        self.terms[fact, tuple(sorts)] = None
        return reduce(self.facts.summed, reversed(sorts), fact)

    def _bring(self, fact: Fact, depth: int) -> None:
        if self._keep(fact):
            near = not self._waiting or depth <= self._waiting[0][1]
            (self._waiting.extendleft if near else self._waiting.extend)((atom, depth) for atom in fact.poly.atoms())

    def _exchanged(self, view: View) -> Fact:
        """With the two innermost sums in the other order."""
        logic, (*outer, first, second), poly = self.logic, view.sorts, term(*view.summand)
        gap = nested(logic, (first, second), poly) - nested(logic, (second, first), poly)
        fact = self.facts.fact(gap, "=", (), [lambda at: ("exchange", first, second, moved(logic, poly, at))])
        return reduce(self.facts.summed, reversed(outer), fact)

    def _fold_constants(self) -> None:
        """A sum that equals a number, or the size of a sort, may be a factor of a term."""
        logic, known = self.logic, dict[Atom, Fact]()
        for fact in (x for x in self.totals.values() if x.relation == "=" and degree(x.poly) == 1):
            atoms = [atom for atom in fact.poly.atoms() if (summand_of(logic, atom) or (0, True))[1]]
            known.update((atom, fact) for atom in atoms if len(atoms) == 1)
        products = list({m: None for poly, _ in self.totals for m in poly.terms if len(m) > 1})
        for m in products:
            if atom := next((each for each in m if each in known), None):
                multiple = self.facts.times(known[atom], term(*cofactor(m, (atom,)) or ()))
                products += [each for each in multiple.poly.terms if each != m and each[1:]] * self._keep(multiple)

    def _overlap(self, pair: tuple[Atom, Atom]) -> tuple[Fact, Monomial] | None:
        """That two sums over the cells that hold a world multiply to one such sum."""
        one, other = (summand_of(self.logic, atom) for atom in pair)
        if not (one and other) or one[0] != other[0] or max(one[1] + other[1], default=1) > 0:
            return None
        sort, facts = one[0], self.facts
        for shared in sorted(set(one[1]) & set(other[1])):
            room = UNIT - self.logic.sum_over(sort, term(shared))
            keys = (room, ">="), (room, "="), (-room, "=")
            if bound := next(filter(None, map(self.pointwise.get, keys)), None):
                cell, first, second = map(facts.square, (term(shared), term(*one[1]), term(*other[1])))
                sides = ([x, facts.square(cell.poly - x.poly)] for x in (first, second))
                parts = [facts.summed(facts.times(*each), sort) for each in product(*sides)]
                return facts.overlap(sort, first.poly, second.poly, [bound, first, *parts]), pair
        return None

    def _instances(self, members: frozenset[Member]) -> dict[tuple[Poly, str], Fact]:
        """The given facts, with each index either left as it is or put at one of these members."""
        labels, found = grouped(members), dict[tuple[Poly, str], Fact]()
        for fact in self._given:
            sorts = sorted(self.logic.sorts(fact.poly))
            for chosen in product(*([CURRENT, *labels.get(sort, ())] for sort in sorts)):
                at = {sort: label for sort, label in zip(sorts, chosen, strict=True) if label != CURRENT}
                each = self.facts.at(fact, at) if at else fact
                found.setdefault((each.poly, each.relation), each)
        return found

    def _about(self, atoms: Iterable[Atom]) -> dict[tuple[Poly, str], Fact]:
        return self._applicable(named_in(self.logic, term(*atoms)))

    def sign(self, factors: Monomial) -> Fact | None:
        """That it is not negative, or that it is positive."""
        return self._signs(factors)

    def _signed(self, factors: Monomial) -> Fact | None:
        if not factors:
            return self.facts.unit
        known, first = self._about(factors), factors[:1]
        if found := known.get((term(*factors), ">")) or known.get((term(*factors), ">=")):
            return found
        if len(factors) == 1:
            if inner := summand_of(self.logic, first[0]):
                return (found := self.sign(inner[1])) and self.facts.summed(found, inner[0])
            return self.facts.square(term(*first)) if first[0] < 0 else None
        head, rest = self.sign(first), factors[1:]
        if not head and rest[:1] == first:
            head, rest = self.facts.square(term(*first)), rest[1:]
        tail = head and self.sign(rest)
        return self.facts.times(head, tail) if head and tail else None

    def _minterms(self, sorts: Sequence[int], factors: Monomial) -> Iterator[Fact]:
        """Its weight, on each cell that is cut out by its events and the others that have that weight."""
        weight, own = self._split(factors)
        wider = {*own, *self._events.get((frozenset(sorts), weight), ())}
        events = sorted(wider if len(wider) <= _MOST_EVENTS else own)
        if not (sign := self.sign(weight)) or len(events) > _MOST_EVENTS + 1:
            yield from filter(None, [self.sign(factors)])
            return
        sides = ([self.facts.square(term(x)), self.facts.square(UNIT - term(x))] for x in events)
        yield from (reduce(self.facts.times, chosen, sign) for chosen in product(*sides))

    def _squares(self, view: View) -> Iterator[Fact]:
        """Weighted squares of a - b and a + b, and those that give the inequality of Cauchy and Schwarz."""
        sorts, summand = view
        for pair in dict.fromkeys([*combinations(summand, 2), *combinations(summand, 1)]):
            rest, a, b = cofactor(summand, pair) or (), term(*pair[:1]), term(*pair[1:])
            present = [self._has_square(sorts, rest, x) for x in pair]
            if a == b or max(pair) < 0 or not any(present) or not (sign := self.sign(rest)):
                continue
            bases = [a - b, a + b] if all(present) or len(sorts) > 1 else []
            if all(present):
                aa, ab, bb = (nested(self.logic, sorts, term(*rest) * x * y) for x, y in ((a, a), (a, b), (b, b)))
                bases += [a * bb - b * ab, b * aa - a * ab]
            yield from (self.facts.times(sign, self.facts.square(base)) for base in bases)

    def _has_square(self, sorts: Sequence[int], weight: Monomial, x: Atom) -> bool:
        """Whether the sum of its weighted square is spoken of, or an equation may lead to one that is."""
        known = any(relation == "=" and (x, x) in poly.terms for poly, relation in self._about([x]))
        return known or (frozenset(sorts), monomial([*weight, x, x])) in self._present

    def _spreads(self, view: View) -> Iterator[Fact]:
        """Where one of several sums is of a square: the square of the distance from the mean over that sort."""
        logic, (sorts, summand) = self.logic, view
        for atom in dict.fromkeys(x for x in summand if summand.count(x) > 1 and len(sorts) > 1):
            rest, x = cofactor(summand, (atom, atom)) or (), term(atom)
            for sort in sorted(logic.varies[atom]) if (sign := self.sign(rest)) else ():
                weight = term(*(each for each in rest if sort in logic.varies[each]))
                total, moment = logic.sum_over(sort, weight), logic.sum_over(sort, weight * x)
                if sign and self._inner.issuperset(moment.atoms()):
                    yield self.facts.times(sign, self.facts.square(x * total - moment))

    def _multiples(self, view: View, depth: int) -> Iterator[tuple[Fact, int]]:
        varies, (sorts, summand), deep = self.logic.varies, view, depth >= self.reach.depth
        for fact in self._about(summand).values():
            if not (own := self.logic.sorts(fact.poly)) or not own.issubset(sorts):
                continue
            parts = dict.fromkeys(tuple(x for x in m if varies[x]) for m in fact.poly.terms)
            heads = sorted(filter(None, parts), key=lambda m: (len(m), m[::-1]))
            for head in heads:
                if (rest := cofactor(summand, head)) is None:
                    continue
                if fact.relation == "=":
                    if head is heads[-1] or not deep:
                        yield (multiple := self.facts.multiple(fact, term(*rest))), head is not heads[-1]
                        weaker = self._beside if multiple in self.facts.failed else ()
                        yield from ((self.facts.multiple(multiple, term(*factor)), 1) for factor in weaker)
                elif not deep and fact.poly != term(*head):
                    yield from ((self.facts.times(fact, x), 1) for x in self._minterms(sorts, rest))
                    if self.reach is FAR and not depth and rest:
                        yield from ((self.facts.times(fact, x), 1) for x in self._bounds_on(rest))

    def _bounds_on(self, factors: Monomial) -> Iterator[Fact]:
        """The inequalities that have it as a term, and nothing else that varies."""
        for (poly, relation), fact in self._about(factors).items():
            varying = [m for m in poly.terms if any(map(self.logic.varies.get, m))]
            if relation != "=" and len(poly.terms) > 1 and varying == [factors]:
                yield fact
