"""Signs by completing squares: where a > 0, 4a(ax^2 + bx + c) is (2ax + b)^2 plus 4ac - b^2."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from flint import fmpq

from verifier.core.polynomials import Poly, product
from verifier.provers.algebraic import facts
from verifier.provers.algebraic.facts import Fact
from verifier.provers.algebraic.system import MOST_TERMS, System
from verifier.provers.polynomials import factors, layers, over, ratio, scaled, term


def complete(system: System) -> bool:
    """Finds a fact that says some squares are not positive, and adds that of one of them. Returns whether it did."""
    for fact in list(system.facts.values()):
        for lead, base, rest in islice(_completions(system, -fact.poly), 1):
            if base.value() is None and rest != Poly({}) and (found := _non_negative(system, rest)):
                before = len(system.known)
                system.add(facts.plus(facts.times(lead, fact), found))
                if len(system.known) > before:
                    return True
    return False


def _completions(system: System, poly: Poly) -> Iterator[tuple[Fact, Poly, Poly]]:
    """A positive factor that makes the polynomial the square of a base, plus a rest."""
    squared = {atom for m in poly.terms for atom in m if m.count(atom) == 2}
    options = [(atom, parts) for atom in sorted(squared) if max(parts := layers(poly, [atom])) == 2]
    for atom, parts in sorted(options, key=lambda each: len(each[1][2].terms)):
        a, b = over(parts[2], (atom, atom)), over(parts.get(1, Poly({})), (atom,))
        cost = len(a.terms) * len(poly.terms) + (len(a.terms) + len(b.terms)) ** 2
        if cost <= 4 * MOST_TERMS and (lead := system.evident(a, True)):
            system.budget.spend(1 + cost // 4)
            base = a * term(atom) + scaled(fmpq(1, 2), b)
            yield lead, base, a * poly - base * base


def _non_negative(system: System, poly: Poly) -> Fact | None:
    if found := system.evident(poly):
        return found
    if parts := factors(poly):
        known = [facts.square(factor) for factor, count, _ in parts for _ in range(count // 2)]
        odd = [factor for factor, count, _ in parts if count % 2]
        signs = {factor: sign[0] for factor in odd if (sign := system.signed(factor))}
        known += signs.values()
        rest = product(factor for factor in odd if factor not in signs)
        if known:
            rest = scaled(ratio(poly, product([*(each.poly for each in known), rest])), rest)
            return (found := _non_negative(system, rest)) and facts.times(*known, found)
    for lead, base, rest in islice(_completions(system, poly), 1):
        if found := _non_negative(system, rest):
            return facts.cancelled(facts.plus(facts.square(base), found), lead, poly)
    return None
