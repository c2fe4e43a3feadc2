"""The infimum of a set of numbers, compared with each bound that the claim itself sets on it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verifier.core.polynomials import Poly, Quotient, Scalar, quotient
from verifier.kernel.logic import Formula, HasInfimum, Logic, Positive, Witness
from verifier.provers.polynomials import over
from verifier.provers.refutation.bounds import infima
from verifier.provers.refutation.cdcl import Model
from verifier.provers.refutation.lemmas import Step
from verifier.provers.sums.facts import Facts

_MOST_BOUNDS = 4


def about_infima(facts: Facts, model: Model) -> Iterator[Step]:
    def lemmas(formula: Formula) -> list[Step]:
        least = facts.logic.atom(Witness(formula, 0))
        bounds = [Quotient(least), *list(dict.fromkeys(_bounds(facts.logic, least)))[:_MOST_BOUNDS]]
        return [facts.applied("infimum", formula, bound) for bound in bounds]

    for formula in infima(facts.logic, model):
        yield from facts.search.kept((HasInfimum, formula), partial(lemmas, formula))


def _bounds(logic: Logic, least: Poly) -> Iterator[Scalar]:
    (atom,) = least.atoms()
    for node in list(logic.nodes):
        if isinstance(node, Positive) and atom in node.poly.atoms() and not logic.members(node.poly):
            slope = over(node.poly, (atom,))
            if slope.value() is not None:
                yield logic.divide(quotient(slope * least - node.poly), quotient(slope))
