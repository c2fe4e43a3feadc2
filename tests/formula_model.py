"""A naive evaluation of the kernel's formulas, in one structure that is drawn at random.

A quantifier ranges over GRID, or over FINE if it is of one number, and its witness is the first counterexample there.
"""

import math
from dataclasses import replace
from functools import cache
from itertools import product
from random import Random

from flint import fmpq

from verifier.core import numbers
from verifier.core.algebra import partitions
from verifier.core.polynomials import Quotient
from verifier.kernel import logic as kinds
from verifier.kernel.logic import CURRENT, WORLDS, Sort, Witness
from verifier.kernel.sets import member
from verifier.kernel.vectors import LINE, number, sorts_of, width, witnesses

GRID = [fmpq(-1), fmpq(0), fmpq(1), fmpq(2)]
BITS = [fmpq(0), fmpq(1)]
FINE = [fmpq(k, 2) for k in range(-8, 9)]  # enough to tell sets of numbers apart, if their ends lie in GRID


class Model:
    """`at` gives the current member of each sort. `chosen` fixes the witnesses of some quantifiers."""

    def __init__(self, logic, seed, worlds, chosen=None):
        self.logic, self.seed, self.worlds, self.chosen = logic, seed, worlds, chosen or {}
        self.counterexample = cache(self.counterexample)

    def holds(self, formula, at=()):
        if formula < 0:
            return not self.holds(-formula, at)
        formula = self.closed(formula, at)
        match node := self.logic.nodes[formula]:
            case kinds.Positive():
                return self.value(node.poly, at) > 0
            case kinds.Conjunction():
                return all(self.holds(part, at) for part in node.parts)
            case kinds.Every():
                return all(self.holds(node.body, each) for each in self.across(node.sort, at))
            case kinds.ForItems():
                return all(self.holds(node.body(item)) for item in node.items)
            case kinds.ForAlgebras(worlds=worlds) if not isinstance(worlds, Sort):
                return all(self.holds(node.body(each)) for each in partitions(len(worlds), node.partial))
            case kinds.Named():
                return False
            case kinds.HasInfimum():
                return self.infimum(node) is not None
        return self.counterexample(formula) is None

    def closed(self, formula, at):
        """A quantifier, with each current member given by its place."""
        if not isinstance(node := self.logic.nodes[formula], kinds.Positive | kinds.Conjunction | kinds.Every):
            for sort in self.logic.sorts(node):
                place = self.logic.formula(kinds.Named(self.member(sort, CURRENT, at) + 1))
                formula = self.logic.formula_at(formula, sort, place)
        return formula

    def value(self, x, at=()):
        if isinstance(x, Quotient):
            return self.value(x.top, at) / math.prod(self.value(factor.poly, at) for factor in x.bottom)
        if isinstance(x, numbers.Real):
            return x
        return sum((c * math.prod(self.atom(atom, at) for atom in m) for m, c in x.terms.items()), fmpq(0))

    def atom(self, atom, at):
        match meaning := self.logic.atoms[atom]:
            case kinds.Choice():
                return self.value(meaning.then if self.holds(meaning.condition, at) else meaning.otherwise, at)
            case kinds.Root():
                x = self.value(meaning.poly, at)
                return numbers.sign(x) * numbers.power(numbers.magnitude(x), fmpq(1, meaning.index))
            case kinds.Inverse():
                return 1 / x if (x := self.value(meaning.poly, at)) else x
            case kinds.Logarithm():
                return numbers.logarithm(x) if (x := self.value(meaning.poly, at)) > 0 else fmpq(7)
            case kinds.Sum():
                return sum(self.value(meaning.poly, each) for each in self.across(meaning.sort, at))
            case kinds.Product():
                return numbers.product(self.value(meaning.poly, each) for each in self.across(meaning.sort, at))
            case kinds.Least():
                passing = (each for each in self.across(meaning.sort, at) if self.holds(meaning.guard, each))
                return min((self.value(meaning.poly, each) for each in passing), default=BITS[0])
            case kinds.Exponential():
                return numbers.exponential(self.value(meaning.poly, at))
            case kinds.Power():
                return numbers.power(self.value(meaning.base, at), self.value(meaning.exponent, at)) or BITS[0]
            case kinds.Same():
                return BITS[len({self.member(each.sort, each.label, at) for each in meaning.members}) == 1]
        meaning = replace(meaning, formula=self.closed(meaning.formula, at))
        return self.witness(meaning, tuple(self.member(*index, at) for index in meaning.indices))

    def witness(self, meaning, members):
        node = self.logic.nodes[meaning.formula]
        if isinstance(node, kinds.HasInfimum) and (least := self.infimum(node)) is not None:
            return least
        if isinstance(node, kinds.ForAlgebras):
            return BITS[members[1] in self.cells(meaning.formula)[members[0]]]
        if isinstance(node, kinds.ForVectors) and (table := self.counterexample(meaning.formula)):
            return table[meaning.position, members]
        return Random(f"{self.seed} {meaning.position} {members}").choice(BITS if meaning.binary else GRID)

    def counterexample(self, formula):
        if formula in self.chosen:
            return self.chosen[formula]
        node = self.logic.nodes[formula]
        if isinstance(node, kinds.ForAlgebras):
            incidence = self.logic.atom(Witness(formula, 0, True, ((formula, CURRENT), (WORLDS, CURRENT))))
            body, options = node.body(Sort(formula, Quotient(incidence))), partitions(self.worlds, node.partial)
        else:
            body = node.body(*witnesses(self.logic, formula, node.frames, node.binary))
            frames = enumerate(frame for frame in node.frames for _ in range(width(frame)))
            places = [(k, index) for k, frame in frames for index in self.indices(frame)]
            rows = product(BITS if node.binary else FINE if node.frames == (LINE,) else GRID, repeat=len(places))
            options = (dict(zip(places, row, strict=True)) for row in rows)
        for option in options:
            if not Model(self.logic, self.seed, self.worlds, self.chosen | {formula: option}).holds(body):
                return option
        return None

    def infimum(self, node):
        found = [x for x in FINE if self.holds(member(self.logic, node.some.args[1], number(x)))]
        if not found or found[0] == FINE[0]:
            return None
        return found[0] if found[0].q == 1 else found[0] - fmpq(1, 2)

    def cells(self, sort):
        return (self.counterexample(sort) or next(partitions(self.worlds, False))).cells

    def size(self, sort):
        if isinstance(self.logic.nodes[sort], kinds.ForAlgebras):
            return len(self.cells(sort))
        return self.worlds if sort == WORLDS else 2

    def indices(self, frame):
        return list(product(*(range(self.size(sort)) for sort in sorts_of(frame))))

    def across(self, sort, at):
        return [{**dict(at), sort: k} for k in range(self.size(sort))]

    def member(self, sort, label, at):
        if label == CURRENT:
            return dict(at).get(sort, self.seed % self.size(sort))
        node = self.logic.nodes[label]
        if isinstance(node, kinds.Named):
            return (node.key - 1) % self.size(sort)
        if isinstance(node, kinds.Every) and node.sort == sort:
            return next((each[sort] for each in self.across(sort, ()) if not self.holds(node.body, each)), 0)
        return (self.seed + label) % self.size(sort)
