"""Comparisons that follow since the logarithm is increasing and concave."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, product

from verifier.core.polynomials import UNIT, Monomial, Poly, constant
from verifier.kernel.logic import Exponential, Inverse, Logarithm, Sum
from verifier.kernel.rules import log
from verifier.provers.logarithms.atoms import rule
from verifier.provers.logarithms.normal_forms import NormalForms
from verifier.provers.logarithms.tangents import Multiple, Tangents
from verifier.provers.polynomials import lone, term
from verifier.provers.refutation.formulas import atoms_within
from verifier.provers.sums.facts import Fact

_MOST_PAIRS = 45  # of arguments that are compared


def logged(forms: NormalForms, fact: Fact) -> Fact | None:
    """The logarithms of both sides, once the terms are collected by their exponentials."""
    groups: dict[Monomial, Poly] = {}
    for m, c in fact.poly.terms.items():
        key = tuple(x for x in m if isinstance(forms.logic.atoms[x], Exponential | Inverse))
        groups[key] = groups.get(key, Poly({})) + Poly({m: c})
    ups = [x for x in groups.values() if forms.signs.positive(x)]
    top = sum(ups, Poly({}))
    high, low = forms.signs.positive(top), forms.signs.positive(top - fact.poly)
    return _compared(forms, fact, high, low) if high and low else None


def _compared(forms: NormalForms, fact: Fact, high: Fact, low: Fact) -> Fact:
    gap = log(forms.logic, high.poly) - log(forms.logic, low.poly)
    hint = rule(forms.logic, "tangent", high.poly, low.poly)
    return forms.restated(forms.facts.fact(gap, fact.relation, [fact, high, low], [hint]))


def orders(forms: NormalForms, known: Sequence[Fact]) -> Iterator[Fact]:
    """Logarithms are ordered as their arguments are, among which are 1 and the constants that bound them."""
    logic = forms.logic
    atoms = atoms_within(logic, (x.poly for x in known))
    polys = [x.poly for atom in atoms if isinstance(x := logic.atoms[atom], Logarithm) and not logic.varies[atom]]
    pairs = list(combinations([UNIT, *polys], 2))[:_MOST_PAIRS]
    for poly, fact in product(polys, known):
        if (monomial := max(poly.terms)) in fact.poly.terms:
            level = poly - constant(poly.terms[monomial] / fact.poly.terms[monomial]) * fact.poly
            pairs += [(poly, level)] * (level.value() is not None)
    for pair in pairs:
        one, other = map(forms.signs.positive, pair)
        if one and other and (sign := forms.signs.either(one.poly - other.poly)):
            high, low = (one, other) if sign.poly == one.poly - other.poly else (other, one)
            yield _compared(forms, sign, high, low)


def means(tangents: Tangents, known: Sequence[Fact]) -> Iterator[Fact]:
    """Bounds for each product of exponentials whose exponent is a sum of multiples of other logarithms."""
    logic, forms = tangents.logic, tangents.forms
    atoms = atoms_within(logic, (x.poly for x in known))
    polys = [*(x.poly for x in known), *(x.poly for atom in atoms if isinstance(x := logic.atoms[atom], Sum))]

    def is_exponential(atom: int) -> bool:
        meaning = logic.atoms[atom]
        return isinstance(logic.atoms.get(lone(meaning.poly)) if isinstance(meaning, Inverse) else meaning, Exponential)

    for monomial in dict.fromkeys(tuple(filter(is_exponential, m)) for poly in polys for m in poly.terms):
        if not monomial or not (mean := forms.signs.positive(term(*monomial))):
            continue
        form = forms.value(log(logic, mean.poly))
        inner = tangents.multiples(form, outermost=False)
        if all(x.coefficient.value() is not None and not x.sorts for x in inner):
            continue
        for side in UNIT, -UNIT:
            multiples = [x._replace(coefficient=side * x.coefficient) for x in inner]
            for grouping in tangents.groupings([*multiples, Multiple(form, -side, frozenset())]):
                slacks = tangents.slacks(grouping, "tangent")
                bound = tangents.bound(forms.facts.fact(Poly({}), ">="), slacks)
                if bound.poly.terms and not any(isinstance(logic.atoms[x], Logarithm) for x in bound.poly.atoms()):
                    yield forms.restated(forms.facts.times(bound, mean if side == UNIT else forms.facts.unit))
                    break
