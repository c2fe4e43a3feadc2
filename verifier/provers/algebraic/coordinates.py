"""Atoms that stand for a polynomial or for a share, with what is known of them."""

from __future__ import annotations

from typing import NamedTuple

from verifier.core.polynomials import UNIT, Poly
from verifier.kernel.logic import Inverse, Logic, Root
from verifier.provers.algebraic import facts
from verifier.provers.algebraic.facts import By, Equation, Fact


class Coordinate(NamedTuple):
    atom: Poly
    equation: Equation  # that defines it
    bounds: tuple[Fact, ...] = ()


def name_for(logic: Logic, poly: Poly) -> Coordinate:
    """Its first root. The equation is about the atom less the polynomial."""
    atom = logic.atom(Root(poly, 1))
    return Coordinate(atom, _defined(atom, atom - poly))


def share_of(logic: Logic, part: Fact, rest: Fact) -> Coordinate:
    """An s in [0, 1] with s * (part + rest) - part = 0. If both are 0, so is s."""
    part, rest = facts.weakened(part), facts.weakened(rest)
    whole = facts.plus(part, rest)
    if (value := whole.poly.value()) is not None:
        atom, named, _ = name_for(logic, facts.added([(1 / value, part)]).poly)
        up, down = (facts.added([(value, half)]) for half in named)
        return Coordinate(atom, Equation(up, down), (facts.plus(up, part), facts.plus(down, rest)))
    inverse = logic.atom(Inverse(whole.poly))
    atom, named, _ = name_for(logic, part.poly * inverse)
    positive = Fact(whole.poly, True)
    inverts = _defined(inverse, inverse * whole.poly - UNIT, positive)

    def half(sign: Poly) -> Fact:
        def at_zero(zero: Fact) -> Fact:
            empty = Equation(part, facts.plus(zero, rest))
            return facts.plus(Equation(whole, zero).times(sign * atom), empty.times(-sign))

        inside = facts.plus(named.times(sign * whole.poly), inverts.times(sign * part.poly))
        return facts.by_cases(positive, inside, at_zero)

    def vanishes(zero: Fact, sign: Poly) -> Fact:
        return facts.plus(named.times(sign), _defined(inverse, inverse, whole, zero).times(sign * part.poly))

    equation = Equation(half(UNIT), half(-UNIT))
    floor = facts.cancelled(facts.plus(equation.up, part), positive, atom)
    cap = facts.cancelled(facts.plus(equation.down, rest), positive, UNIT - atom)
    low = facts.by_cases(positive, floor, lambda zero: vanishes(zero, UNIT))
    high = facts.by_cases(positive, cap, lambda zero: facts.plus(vanishes(zero, -UNIT), facts.TRIVIAL))
    return Coordinate(atom, equation, (low, high))


def _defined(atom: Poly, zero: Poly, *premises: Fact) -> Equation:
    return Equation(*(Fact(poly, False, By.DEFINITION, premises, (atom,)) for poly in (zero, -zero)))
