"""Objections to a model that speaks of sets with no formula. Lemmas that close the case come before guesses."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import cast

from flint import fmpq

from verifier.core.errors import Undecided
from verifier.core.polynomials import Atom, Monomial
from verifier.geometry.budget import Budget
from verifier.geometry.programs import Programs
from verifier.kernel.logic import Belongs, Conjunction, Every, Formula, ForSets, Frame, Positive
from verifier.kernel.sets import Shape, has_unknown
from verifier.provers.algebraic.cases import Method
from verifier.provers.algebraic.refiner import refuting
from verifier.provers.lp.maximizer import Maximizer
from verifier.provers.polynomials import term
from verifier.provers.predicates.case import Case, Lemma, Reading
from verifier.provers.predicates.forms import Space
from verifier.provers.predicates.matching import Matcher
from verifier.provers.predicates.pointwise import pointwise
from verifier.provers.predicates.ratios import Numbers
from verifier.provers.refutation.cdcl import Model, Solver
from verifier.provers.refutation.search import Search
from verifier.provers.sums import refiner as sums

_MOST_GUESSES, _DEAREST = 3, 6  # in one lemma; and with the age of what it is made from
_MOST_AT_ONCE, _MOST_ROUNDS = 8, 400
_QUICK = (Method(False, False, 0, 3_000),)


def refine(search: Search, solver: Solver, model: Model) -> bool:
    """The other refiners cannot judge what is said of a set that is unknown. Only the lemmas about sums are of use."""
    nodes = {x: search.logic.nodes[abs(x)] for x in model.quantifiers}
    unknown = [node.frame for x, node in nodes.items() if x < 0 and isinstance(node, ForSets)]
    frames = unknown or [cast(Shape, node.set).frame for node in nodes.values() if isinstance(node, Belongs)]
    if not (frames and solver.proving):
        return True
    if search.kept((_Chainer, frames[0]), lambda: _Chainer(search, frames[0])).objects(solver, model):
        return False
    if not unknown:
        return True
    plain = {x: None for x, node in nodes.items() if not has_unknown(node)}
    with suppress(Undecided):
        if not sums.refine(search, solver, replace(model, quantifiers=plain)):
            return False
    raise Undecided("a case is left that no lemma about memberships refutes")


class _Chainer:
    def __init__(self, search: Search, frame: Frame) -> None:
        self.search, self.lemmas, self.logic, self.frame = search, search.lemmas, search.logic, frame
        self.programs = Programs(Maximizer(self.logic.clock), Budget(self.logic.clock))
        self._bare = Space(self.logic, frame, Numbers(fmpq))
        self._readings: dict[object, Reading] = {}
        self._formulas: dict[object, Formula] = {}
        self._refutations: dict[frozenset[Formula], Formula | None] = {}
        self._products: set[Monomial] = set()
        self._ages: dict[Formula, int] = {}

    def objects(self, solver: Solver, model: Model) -> bool:
        for literal in model.quantifiers:
            age = self._ages.setdefault(abs(literal), 0)
            for lemma in self.lemmas.attached.get(literal, ()):
                self._date(lemma, age)
        if self._pushed(solver, self._at_indices(model)) or self._signed(model) or self._by_algebra(solver, model):
            return True
        case = self._case(model)
        for certain in case.congruences(), case.combinations(0), case.instances(0):
            if self._pushed(solver, certain, 1):
                return True
        self.search.spend(_Chainer, _MOST_ROUNDS, "a law about all sets needs too many instances")
        guessed: list[tuple[int, Lemma]] = [(price + each.age, each) for price, each in case.inductions()]
        for price in range(1, _DEAREST + 1):
            more = [*case.combinations(price), *case.instances(price)] if price <= _MOST_GUESSES else []
            guessed += ((price + each.age, each) for each in more)
            if self._pushed(solver, (x._replace(age=price) for own, x in guessed if own == price), _MOST_AT_ONCE):
                return True
        return False

    def _pushed(self, solver: Solver, lemmas: Iterable[Lemma], most: int | None = None) -> bool:
        count = 0
        for rule, args, age in lemmas:
            if (rule, args) not in self._formulas:
                self._formulas[rule, args] = self.lemmas.apply(rule, *args)
            self._date(lemma := self._formulas[rule, args], age)
            if solver.push(lemma) and (count := count + 1) == most:
                break
        return count > 0

    def _date(self, formula: Formula, age: int) -> None:
        """A formula is as old as the youngest lemma that holds it."""
        if self._ages.get(abs(formula), age + 1) > age:
            self._ages[abs(formula)], node = age, self.logic.nodes[abs(formula)]
            for part in node.parts if isinstance(node, Conjunction) else ():
                self._date(part, age)

    def _at_indices(self, model: Model) -> Iterator[Lemma]:
        """What holds at every member of a sort holds at those where something fails."""
        found = [(x, node.sort) for x in model.quantifiers if isinstance(node := self.logic.nodes[abs(x)], Every)]
        for label, sort in ((-x, sort) for x, sort in found if x < 0):
            yield from (Lemma("index", (x, label), self._ages[label]) for x, own in found if x > 0 and own == sort)

    def _is_number(self, atom: Atom) -> bool:
        return not (self._bare.entries(atom) or self.logic.members(self.logic.atoms[atom]))

    def _signed(self, model: Model) -> bool:
        """Attaches the sign of each product of numbers. That of a square tells if a number is 0 or only may be."""
        wanted = {m: m for m in model.monomials if len(m) > 1 and all(map(self._is_number, m))}
        wanted |= {(atom,): (atom, atom) for atom, (top, _) in self._values(model).items() if not top}
        new = [trigger for trigger in wanted if trigger not in self._products]
        for trigger in new:
            self._products.add(trigger)
            self.lemmas.attach(trigger, "product", term(wanted[trigger][0]), term(*wanted[trigger][1:]))
        return bool(new)

    def _by_algebra(self, solver: Solver, model: Model) -> bool:
        polys = [cast(Positive, self.logic.nodes[abs(x)]).poly for x in model.inequalities]
        if not any(len(poly.terms) > 1 and max(map(len, poly.terms)) > 1 for poly in polys):
            return False
        if (key := frozenset(model.inequalities)) not in self._refutations:
            self._refutations[key] = refuting(self.lemmas, model.inequalities, _QUICK)
        return bool(lemma := self._refutations[key]) and solver.push(cast(Formula, lemma))

    def _case(self, model: Model) -> Case:
        facts = list(pointwise(self._bare, [*model.quantifiers, *model.inequalities]))
        equations, values = tuple(x.polys for x in facts if x.relation == "="), self._values(model)
        if (key := (equations, frozenset(values.items()))) not in self._readings:
            numbers = Numbers(lambda atom: fmpq(*values.get(atom, (atom * atom + 3, 2 * abs(atom) + 1))))
            space = Space(self.logic, self.frame, numbers)
            for polys in equations:
                space.equate(polys)
            self._readings[key] = Reading(Matcher(space, self.programs))
        return Case(self._readings[key], model, facts, self._ages)

    def _values(self, model: Model) -> dict[Atom, tuple[int, int]]:
        """Of the numbers of which more is known than that they are positive. The others get values with no pattern."""
        polys = [cast(Positive, self.logic.nodes[abs(x)]).poly for x in model.inequalities]
        linear = [poly for poly in polys if max(map(len, poly.terms)) == 1 and all(map(self._is_number, poly.atoms()))]
        found = {atom for poly in linear for atom in poly.atoms() if len(poly.terms) > 1 or model.value(atom) <= 0}
        return {atom: (int(x.p), int(x.q)) for atom in found if isinstance(x := model.value(atom), fmpq)}
