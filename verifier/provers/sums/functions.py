"""Pointwise facts about the functions that stand within sums, and about what holds only under a condition.

Most are guesses, which are proved from the premises only if they turn out to be of use.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import permutations
from operator import and_

from verifier.core.linear import Relation
from verifier.core.numbers import ONE
from verifier.core.polynomials import UNIT, Atom, Monomial, Poly, combination, monomial
from verifier.kernel.logic import (
    CURRENT,
    TRUE,
    Captured,
    Choice,
    Conjunction,
    Every,
    Formula,
    ForVectors,
    Inverse,
    Least,
    Logic,
    Positive,
    Sum,
)
from verifier.provers.polynomials import lone, over, scaled, term
from verifier.provers.refutation.formulas import atoms_within, comparisons
from verifier.provers.sums.elimination import fixes_an_atom
from verifier.provers.sums.facts import Fact, Facts
from verifier.provers.sums.labels import named_in
from verifier.provers.sums.nesting import View, nested, summand_of, views

Guess = Callable[[Poly, Relation], Fact]


def about_functions(facts: Facts, atoms: Iterable[Atom], guess: Guess) -> Iterator[Fact]:
    logic = facts.logic
    for atom in atoms_within(logic, map(term, atoms)):
        x = term(atom)
        match logic.atoms[atom] if logic.varies[atom] else None:
            case Inverse(poly):
                yield from (guess(poly * x - UNIT, "="), guess(x, ">"), guess(x, ">="))
            case Least(_, guard, poly):
                yield facts.defining(poly - x, ">=", atom) if guard == TRUE else guess(poly - x, ">=")
            case Choice(condition, a, b) if condition == logic.positive(a - b):
                yield from (facts.defining(x - each, ">=", atom) for each in (a, b))
                yield from [guess(x * x - a * a, "=")] * (a == -b)
            case Choice(condition, a, b) if condition == logic.positive(b - a):
                yield from (facts.defining(each - x, ">=", atom) for each in (a, b))


def terms_within_totals(facts: Facts, given: Sequence[Fact]) -> Iterator[Fact]:
    """That no term exceeds the number to which its sum is set, if none is negative."""
    signs = {x.poly: x for x in given if x.relation != "="}
    for total in (x for x in given if x.relation == "=" and fixes_an_atom(x.poly)):
        (m,) = filter(None, total.poly.terms)
        if isinstance(meaning := facts.logic.atoms[m[0]], Sum) and (sign := signs.get(meaning.poly)):
            rest = facts.summed(sign, meaning.sort, less_a_term=True)
            yield facts.combined(rest.poly - scaled(ONE / total.poly.terms[m], total.poly), ">=", [rest, total])


def unconditional(logic: Logic, formula: Formula, guess: Guess) -> Iterator[Fact]:
    """That the last of some alternatives holds at every member, unless it only says that something is 0 or 1."""
    node = logic.nodes[abs(formula)]
    if isinstance(node, Every) and formula > 0:
        yield from unconditional(logic, node.body, guess)
    elif isinstance(node, Conjunction) and formula > 0:
        yield from (each for part in node.parts for each in unconditional(logic, part, guess))
    elif isinstance(node, Conjunction):
        for poly, relation in comparisons(logic, -node.parts[-1]):
            if any(atom > 0 and logic.varies[atom] for atom in poly.atoms()):
                yield guess(poly, relation)


def without_inverses(logic: Logic, given: Iterable[Fact], guess: Guess) -> Iterator[Fact]:
    """Each fact that divides by something which varies, multiplied by it."""
    for fact in given:
        for atom in dict.fromkeys(fact.poly.atoms()):
            if isinstance(inverse := logic.atoms[atom], Inverse) and logic.varies[atom]:
                above = over(fact.poly, (atom,))
                rest = fact.poly - above * term(atom)
                if atom not in above.atoms() and rest.terms and (rest.value() is None or above.value() is None):
                    cleared = above + rest * inverse.poly
                    yield from [guess(cleared, fact.relation)] * bool(cleared.terms)


def bounded_extrema(logic: Logic, atoms: Iterable[Atom], given: Sequence[Fact], guess: Guess) -> Iterator[Fact]:
    """That the greater of two terms is at most one of them plus a premise, which cancels a part of their difference."""
    premises = [x.poly for x in given if x.relation != "=" and len(x.poly.terms) > 1]
    for atom in atoms_within(logic, map(term, atoms)):
        if not (isinstance(choice := logic.atoms[atom], Choice) and logic.varies[atom]):
            continue
        for x, a, b in (term(atom), choice.then, choice.otherwise), (-term(atom), -choice.then, -choice.otherwise):
            for own, gap in ((a, b - a), (b, a - b)) if choice.condition == logic.positive(a - b) else ():
                ratios = {(gap.terms[m] / p.terms[m], p): None for p in premises for m in p.terms if m in gap.terms}
                yield from (guess(own + scaled(k, poly) - x, ">=") for k, poly in ratios if k > 0)


def constant_inverses(logic: Logic, atoms: Iterable[Atom], given: Sequence[Fact], guess: Guess) -> Iterator[Fact]:
    """Where an equation says that a denominator is the same at every member."""
    for atom in atoms_within(logic, map(term, atoms)):
        if isinstance(inverse := logic.atoms[atom], Inverse) and logic.varies[atom]:
            values = (inverse.poly + side for x in given if x.relation == "=" for side in (x.poly, -x.poly))
            yield from (guess(x * term(atom) - UNIT, "=") for x in values if x.terms and not logic.sorts(x))


def generalised(logic: Logic, literals: Sequence[Formula], sort: int, guess: Guess) -> Iterator[Fact]:
    """That what these inequalities say of one member of the sort holds of each."""
    for literal in literals:
        for poly, relation in comparisons(logic, literal):
            members = [each for each in named_in(logic, poly) if each.sort == sort]
            if len(members) == 1 and any(isinstance(logic.atoms[x], Sum) for x in poly.atoms()):
                with suppress(Captured):
                    is_equation = relation == ">=" and -logic.positive(poly) in literals
                    yield guess(logic.moved(poly, members[0], CURRENT), "=" if is_equation else relation)


def has_quantifier(logic: Logic, formula: Formula) -> bool:
    node = logic.nodes[abs(formula)]
    parts = node.parts if isinstance(node, Conjunction) else [node.body] if isinstance(node, Every) else []
    return isinstance(node, ForVectors) or any(has_quantifier(logic, part) for part in parts)


def termwise(logic: Logic, literals: Sequence[Formula], given: Sequence[Fact], guess: Guess) -> Iterator[Fact]:
    """For an inequality that is all sums over one sort, but for a common factor: that each term goes against it.

    What is no such sum is multiplied by one that is set to 1, or by a simple affine combination of those.
    """
    set_to_one = (lone(UNIT + x.poly) or lone(UNIT - x.poly) for x in given if x.relation == "=")
    ones = [summand_of(logic, atom) for atom in set_to_one if atom]
    for node in (logic.nodes[literal] for literal in literals if literal > 0):
        assert isinstance(node, Positive)
        common = reduce(and_, map(Counter, node.poly.terms))
        whole = over(node.poly, monomial([*common.elements()])) if len(node.poly.terms) > 1 else node.poly
        options = {m: _summands(logic, m) for m in whole.terms}
        for sort in sorted({sort for each in options.values() for sort in each}):
            poly = combination((whole.terms[m], each[sort]) for m, each in options.items() if sort in each)
            rest = Poly({m: whole.terms[m] for m, each in options.items() if sort not in each})
            own = set(atoms_within(logic, [poly]))
            weights = [term(*x[1]) for x in ones if x and x[0] == sort and own.issuperset(x[1])]
            mean = [combination((ONE / len(weights), each) for each in weights)] * (len(weights) > 1)
            beyond = (a + a - b for a, b in permutations(weights, 2) if len(weights) == 2)
            sides = (poly + rest * each for each in [*mean, *weights, *beyond]) if rest.terms else [poly]
            yield from (guess(-each, ">=") for each in sides if each.terms)


def _summands(logic: Logic, m: Monomial) -> dict[int, Poly]:
    """By sort: what sums to the monomial over it."""
    found: dict[int, Poly] = {}
    for sorts, summand in views(logic, View((), m)):
        for sort in sorts:
            found.setdefault(sort, nested(logic, [each for each in sorts if each != sort], term(*summand)))
    return found
