"""A sum of sums, read as one sum over several sorts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from verifier.core.polynomials import Atom, Monomial, Poly, monomial
from verifier.kernel.logic import Logic, Sum
from verifier.provers.polynomials import cofactor


class View(NamedTuple):
    sorts: tuple[int, ...]  # the outermost first
    summand: Monomial

    def unordered(self) -> tuple[frozenset[int], Monomial]:
        return frozenset(self.sorts), self.summand


def summand_of(logic: Logic, atom: Atom) -> tuple[int, Monomial] | None:
    meaning = logic.atoms[atom]
    return (meaning.sort, next(iter(meaning.poly.terms))) if isinstance(meaning, Sum) else None


def views(logic: Logic, view: View) -> Iterator[View]:
    """The view itself, and those that open further sums in it."""
    yield view
    for atom in dict.fromkeys(view.summand):
        if (inner := summand_of(logic, atom)) and inner[0] not in view.sorts:
            rest = cofactor(view.summand, (atom,)) or ()
            if all(inner[0] not in logic.varies[other] for other in rest):
                yield from views(logic, View((*view.sorts, inner[0]), monomial([*rest, *inner[1]])))


def views_of(logic: Logic, atom: Atom) -> list[View]:
    return list(views(logic, View((), (atom,))))[1:]


def nested(logic: Logic, sorts: Sequence[int], poly: Poly) -> Poly:
    return reduce(lambda inner, sort: logic.sum_over(sort, inner), reversed(sorts), poly)
