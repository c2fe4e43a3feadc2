"""Weights that make one mixture equal to another, found by matching the two term by term."""

from __future__ import annotations

from functools import reduce

from verifier.core.numbers import ONE
from verifier.core.polynomials import Atom, Monomial, Poly, Scalar, combination, dot, quotient, times
from verifier.kernel.logic import CURRENT, Inverse, Logic, Member
from verifier.provers.polynomials import cofactor, over, term
from verifier.provers.sums.labels import named_in
from verifier.provers.sums.nesting import View, views


def matched(logic: Logic, poly: Poly, unknown: Atom) -> Scalar | None:
    """A value of a variable that stands within sums, with which some of the terms of those sums cancel."""
    sorts = logic.varies[unknown]
    spread = [(weight, _summand(logic, m, sorts, unknown)) for m, weight in poly.terms.items()]
    summand = combination((weight, cancelled(logic, each)) for weight, each in spread if each is not None)

    def elsewhere(m: Monomial) -> Monomial:
        return tuple(atom for atom in m if not logic.varies[atom] <= sorts)

    for factors, weight in over(summand, (unknown,)).terms.items():
        like = [(m, c) for m, c in summand.terms.items() if unknown not in m and elsewhere(m) == elsewhere(factors)]
        if like and unknown not in factors:
            return dot([-c / weight for _, c in like], [ratio(logic, m, factors) for m, _ in like])
    return None


def _summand(logic: Logic, m: Monomial, sorts: frozenset[int], unknown: Atom) -> Poly | None:
    """What sums to the monomial over these sorts. A term at a label is a sum too."""
    opened = (view for view in views(logic, View((), m)) if sorts.issuperset(view.sorts))
    view = max(opened, key=lambda each: (unknown in each.summand, len(each.sorts), _breadth(logic, each, sorts)))
    poly = term(*view.summand)
    for sort in sorts.difference(view.sorts):
        tops = [x for x in view.summand if not logic.varies[x] <= sorts] or view.summand
        members = [each for each in named_in(logic, term(*tops)) if each.sort == sort]
        if len(members) != 1:
            return None
        here = Member(sort, CURRENT)
        poly = logic.moved(poly, members[0], CURRENT) * logic.identical(here, members[0])
    return poly


def _breadth(logic: Logic, view: View, sorts: frozenset[int]) -> int:
    return sum(not logic.varies[atom] <= sorts and not logic.varies[atom].isdisjoint(sorts) for atom in view.summand)


def cancelled(logic: Logic, poly: Poly) -> Poly:
    """With no atom beside its inverse."""

    def plain(m: Monomial) -> Monomial:
        for atom in m:
            below = meaning.poly.terms if isinstance(meaning := logic.atoms[atom], Inverse) else {}
            if list(below.values()) == [ONE] and (rest := cofactor(m, (atom, *max(below)))) is not None:
                return plain(rest)
        return m

    return combination((weight, term(*plain(m))) for m, weight in poly.terms.items())


def ratio(logic: Logic, top: Monomial, bottom: Monomial) -> Scalar:
    below: list[Atom] = []
    for atom in bottom:
        rest = cofactor(top, (atom,))
        top, below = (top, [*below, atom]) if rest is None else (rest, below)

    def divided(x: Scalar, atom: Atom) -> Scalar:
        meaning = logic.atoms[atom]
        return (
            times(x, quotient(meaning.poly)) if isinstance(meaning, Inverse) else logic.divide(x, quotient(term(atom)))
        )

    return reduce(divided, below, quotient(term(*top)))
