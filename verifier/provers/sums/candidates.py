"""Values at which to use a universal premise about vectors on sorts: those at hand, or those its equations call for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations, islice, product
from typing import cast

from verifier.core.linear import Relation
from verifier.core.numbers import ONE, ZERO
from verifier.core.polynomials import Atom, Monomial, Poly, Scalar, as_quotient, dot, minus, plus, quotient, times
from verifier.kernel.logic import CURRENT, TRUE, Conjunction, Formula, ForVectors, Frame, Member, Sort, Sum, Witness
from verifier.kernel.sets import mixed
from verifier.kernel.vectors import Vector, number, sorts_of, total, width, witnesses
from verifier.provers.polynomials import over, term
from verifier.provers.refutation.formulas import atoms_within, comparisons, vectors_in
from verifier.provers.refutation.lemmas import Step
from verifier.provers.sums.facts import Facts
from verifier.provers.sums.labels import Labels
from verifier.provers.sums.weights import matched, ratio

_MOST_CHOICES = 40  # of vectors at hand, for one quantifier
Known = dict[Atom, Scalar]
Values = tuple[tuple[Scalar, ...], ...]


class Candidates:
    """`failing` are the quantifiers whose witnesses are at hand, and `equations` are 0 at every member.

    With a `reach` of 1, events are also joined. With 2 they are negated, the gaps in failing comparisons give
    more vectors, and none is ruled out as unpromising.
    """

    def __init__(
        self, facts: Facts, failing: Sequence[Formula], equations: Sequence[Poly], labels: Labels, reach: int
    ) -> None:
        self.labels = labels
        self.facts, self.logic, self.failing, self.reach = facts, facts.logic, failing, reach
        nodes = [(x, node) for x in failing if isinstance(node := self.logic.nodes[x], ForVectors)]
        self.gaps = [
            side
            for x in failing
            for poly, how in comparisons(self.logic, x)
            for side in (-poly, poly)[: 1 + (how == "=")]
        ]
        self.witnesses = [
            (v, node.binary) for x, node in nodes for v in witnesses(self.logic, x, node.frames, node.binary)
        ]
        self.aliases = [self._aliases(order) for order in dict.fromkeys([(), tuple(equations), tuple(equations[::-1])])]
        self._lemmas: dict[Formula, list[Step]] = {}

    def _aliases(self, equations: Sequence[Poly]) -> Known:
        """Each equation gives one vector in terms of the others, unless another equation has done so."""
        logic, known = self.logic, Known()
        for poly in equations:
            variables = {x for x in poly.atoms() if logic.varies[x] and isinstance(logic.atoms[x], Witness)}
            vectors = sorted(variables, key=lambda x: ((x,) not in poly.terms, -abs(x)))
            for atom, value in islice(((x, y) for x in vectors if (y := self._solved(poly, x)) is not None), 1):
                if atom not in known and atom not in as_quotient(value := self._replaced(value, known)).top.atoms():
                    known = self._extended(known, atom, value)
        return known

    def lemmas(self, literal: Formula) -> list[Step]:
        """An instance is promising if each universal that it may lead to has failed, or has instances in turn."""
        if literal not in self._lemmas:
            found: dict[Formula, Step] = {}
            for aliases in self.aliases:
                for values, body in islice(self._instances(literal, aliases), _MOST_CHOICES):
                    if self.reach > 1 or all(x in self.failing or self.lemmas(x) for x in self._universals(body)):
                        found.setdefault(body, self.facts.applied("instance", literal, values))
                if found:
                    break
            self._lemmas[literal] = list(found.values())
        return self._lemmas[literal]

    def _universals(self, formula: Formula) -> Iterator[Formula]:
        node = self.logic.nodes[abs(formula)]
        if isinstance(node, Conjunction) and formula < 0:
            yield from (x for part in node.parts for x in self._universals(-part))
        elif isinstance(node, ForVectors) and formula > 0:
            yield formula

    def _replaced(self, x: Scalar, values: Known) -> Scalar:
        def within(poly: Poly) -> Scalar:
            factors = ([values.get(atom, quotient(term(atom))) for atom in m] for m in poly.terms)
            return dot(poly.terms.values(), [reduce(times, [ONE, *each]) for each in factors])

        top, bottom = as_quotient(x)
        return times(within(top), quotient(term(), bottom))

    def _extended(self, values: Known, atom: Atom, value: Scalar) -> Known:
        return {other: self._replaced(x, {atom: value}) for other, x in values.items()} | {atom: value}

    def _solved(self, poly: Poly, atom: Atom) -> Scalar | None:
        """The value of the atom that makes the polynomial 0."""
        slope = over(poly, (atom,))
        if not slope.terms or atom in slope.atoms() or self.logic.sorts(slope):
            return None
        return self.logic.divide(quotient(slope * term(atom) - poly), quotient(slope))

    def _at_hand(self, node: ForVectors, frame: Frame) -> list[Scalar]:
        """For one entry."""
        logic = self.logic
        events = [v.entries[0] for v, binary in self.witnesses if v.frame == frame and binary and width(frame) == 1]
        sides = [poly for poly in self.gaps if isinstance(frame, Sort) and logic.sorts(poly) == {frame.number}]
        joined = [times(a, b) for a, b in combinations(events, 2) if self.reach]
        others = [minus(ONE, a) for a in events] + [logic.choose(logic.positive(x), ONE, ZERO) for x in sides]
        events += joined + others * (self.reach > 1)
        if node.binary:
            return [*events, ONE]
        vectors = [*vectors_in(node.body, set()), *(vector for vector, _ in self.witnesses)]
        found = [x for vector in vectors if _serves(vector.frame, frame) for x in self._entries(vector, frame)]
        if isinstance(frame, Sort) and self.reach > 1:
            found += [*map(quotient, sides), *(logic.divide(x, total(logic, Vector(frame, (x,)))) for x in events)]
        return [*found, *([*events, ONE, ZERO] if self.reach or not isinstance(frame, Sort) else [])]

    def _entries(self, vector: Vector, frame: Frame) -> Iterator[Scalar]:
        """With a label for each index that the frame lacks."""
        for x in vector.entries:
            sorts = sorted(self.logic.sorts(x).difference(sorts_of(frame)))
            for chosen in product(*(self.labels.get(sort, ()) for sort in sorts)):
                members = zip((Member(sort, CURRENT) for sort in sorts), chosen, strict=True)
                yield reduce(lambda value, pair: self.logic.moved(value, *pair), members, x)

    def _corners(self, atom: Atom, wanted: Sequence[tuple[Poly, Relation]], frame: Frame) -> Iterator[Scalar]:
        """For weights: each lower bound, with all that is left of a total of 1 put on one member."""
        logic, sorts = self.logic, sorts_of(frame)
        solved = (self._solved(poly, atom) for poly, relation in wanted if relation == ">=" and sorts)
        for bound in (x for x in solved if x is not None and logic.sorts(x).issubset(sorts)):
            left = minus(ONE, mixed(logic, sorts, bound, number(ONE)).entries[0])
            for label in self.labels.get(sorts[-1], ()) if sorts[1:] else ():  # or on one for each outer member
                yield quotient(logic.identical(Member(sorts[-1], CURRENT), Member(sorts[-1], label)))
            for chosen in product(*(self.labels.get(sort, ()) for sort in sorts)):
                pairs = ((Member(sort, CURRENT), Member(sort, x)) for sort, x in zip(sorts, chosen, strict=True))
                yield plus(bound, reduce(times, (quotient(logic.identical(*pair)) for pair in pairs), left))

    def _under_sums(self, equations: Sequence[Poly], atom: Atom, aliases: Known, frame: Frame) -> Iterator[Scalar]:
        """For a vector that an equation holds within a sum. If it also stands outside, the sum only scales it."""
        logic = self.logic
        for poly in equations:
            sums = {x for x in poly.atoms() if isinstance(logic.atoms[x], Sum)}
            sums = {x for x in sums if atom in atoms_within(logic, [term(x)])}
            if sums and atom not in poly.atoms():
                yield from filter(
                    None, [matched(logic, as_quotient(self._replaced(quotient(poly), aliases)).top, atom)]
                )
            elif sums and not any(logic.varies[x] for x in sums):
                top = as_quotient(self._replaced(quotient(poly), dict.fromkeys(sums, ONE))).top
                slope = over(top, (atom,))
                if len(slope.terms) == 1 and (rest := (top - slope * term(atom)).terms):
                    value = dot(rest.values(), [ratio(logic, m, max(slope.terms)) for m in rest])
                    if mass := mixed(logic, sorts_of(frame), value, number(ONE)).entries[0]:
                        yield logic.divide(value, mass)

    def _near_bounds(
        self, atom: Atom, wanted: Sequence[tuple[Poly, Relation]], unknown: Sequence[Atom]
    ) -> list[Scalar]:
        """For a number: its bounds, the points between them, and some beyond."""
        solved = (self._solved(poly, atom) for poly, _ in wanted if not self.logic.sorts(poly))
        bounds = [x for x in solved if x is not None and not any(_bulk(x, unknown)[:2])]
        middles = (dot([ONE / 2] * 2, pair) for pair in combinations(bounds, 2))
        return [*bounds, *middles, *(plus(x, step) for x in bounds for step in (ONE, -ONE))]

    def _instances(self, literal: Formula, aliases: Known) -> Iterator[tuple[Values, Formula]]:
        logic, node = self.logic, cast(ForVectors, self.logic.nodes[literal])
        vectors = witnesses(logic, literal, node.frames, node.binary)
        atoms = [[next(iter(as_quotient(x).top.atoms())) for x in vector.entries] for vector in vectors]
        frames = {atom: vector.frame for vector, own in zip(vectors, atoms, strict=True) for atom in own}

        def completed(known: Known) -> Iterator[tuple[Values, Formula]]:
            values = tuple(tuple(known.get(atom, quotient(term(atom))) for atom in own) for own in atoms)
            given = tuple(map(Vector, node.frames, values))
            if logic.sorts(given) or (body := node.body(*given)) == TRUE:
                return
            unknown = sorted((x for x in frames if x not in known), key=lambda x: not logic.varies[x])
            needs = list(comparisons(logic, -body))
            equations = [poly for poly, relation in needs if relation == "="]
            wanted = [x for x in unknown if logic.varies[x]]
            if not wanted and not all(logic.varies[x] for x in frames):
                equations = [each for poly in equations for each in self._coefficients(poly, aliases)]
            if any(poly.value() for poly in equations):
                return
            if not unknown:
                yield values, body
            elif found := self._solution(equations, wanted or unknown, unknown):
                yield from completed(self._extended(known, *found))
            else:
                atom = unknown[0]
                options = list(self._under_sums(equations, atom, aliases, frames[atom]))
                if any(atom in poly.atoms() for poly in equations):
                    options += [ZERO] * (not wanted)
                elif self.reach or atom not in atoms_within(logic, equations):
                    options += [*self._near_bounds(atom, needs, unknown), *self._at_hand(node, frames[atom])]
                    options += self._corners(atom, needs, frames[atom]) if self.reach else ()
                for value in dict.fromkeys(options):
                    yield from completed(self._extended(known, atom, value))

        return completed({})

    def _solution(
        self, equations: Sequence[Poly], wanted: Sequence[Atom], unknown: Sequence[Atom]
    ) -> tuple[Atom, Scalar] | None:
        """The plainest value that an equation gives to a wanted atom."""
        solved = ((atom, self._solved(poly, atom)) for poly in equations for atom in wanted)
        options = [(atom, x) for atom, x in solved if x is not None and not _bulk(x, unknown)[0]]
        return min(options, key=lambda each: _bulk(each[1], unknown), default=None)

    def _coefficients(self, poly: Poly, aliases: Known) -> list[Poly]:
        """Of the terms that vary. If all are 0, the polynomial is 0 at every member."""
        varies, found = self.logic.varies, dict[Monomial, Poly]()
        for m, c in as_quotient(self._replaced(quotient(poly), aliases)).top.terms.items():
            key, rest = tuple(x for x in m if varies[x]), term(*(x for x in m if not varies[x]), weight=c)
            found[key] = found[key] + rest if key in found else rest
        return list(found.values())


def _serves(found: Frame, wanted: Frame) -> bool:
    """Whether it is the frame, or that of a list of vectors on it."""
    return found == wanted or (isinstance(wanted, Sort) and set(sorts_of(found)) > set(sorts_of(wanted)))


def _bulk(x: Scalar, unknown: Sequence[Atom]) -> tuple[int, ...]:
    top, bottom = as_quotient(x)
    below = {atom for factor in bottom for atom in factor.poly.atoms()}
    return len(below.intersection(unknown)), len(set(top.atoms()).intersection(unknown)), len(bottom), len(top.terms)
