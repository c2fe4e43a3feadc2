"""A least or greatest of two values need not be split into cases where a bound on it serves: min(x, y) > 0."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from verifier.core.numbers import ONE, magnitude
from verifier.core.polynomials import Atom, Poly
from verifier.kernel.logic import Choice, Logic, Positive
from verifier.provers.algebraic import facts
from verifier.provers.algebraic.facts import By, Fact
from verifier.provers.polynomials import atoms_of, directions, over, ratio, scaled, term

_MOST_USES = 16  # facts about one extremum


class _Extremum(NamedTuple):
    bounds: tuple[Fact, Fact]  # that compare it with each of its values
    sign: int  # of the atom in those
    equations: frozenset[Poly]  # the halves of those that say which value it has
    tests: frozenset[Poly]


class Extrema:
    def __init__(self, logic: Logic) -> None:
        self._logic = logic
        self._extremum, self._without = cache(self._defined), cache(self._eliminated)

    def relaxed(self, given: Sequence[Fact], is_premise: Callable[[Fact], bool]) -> tuple[Fact, ...]:
        """Facts that follow from these, and do not say which value such an extremum has."""
        for atom in sorted({atom for fact in given for atom in atoms_of(fact.poly)}, reverse=True):
            if extremum := self._extremum(atom):
                rest = [x for x in given if x.by is not By.HYPOTHESIS or x.poly not in extremum.equations]
                uses = {x: over(x.poly, (atom,)).value() for x in rest if atom in atoms_of(x.poly)}
                if len(uses) <= _MOST_USES and all(slope and slope * extremum.sign < 0 for slope in uses.values()):
                    kept = (
                        x for x in rest if x.by is not By.HYPOTHESIS or x.poly not in extremum.tests or is_premise(x)
                    )
                    given = [new for x in kept for new in (self._without(x, atom) if x in uses else [x])]
        return tuple(given)

    def _eliminated(self, fact: Fact, atom: Atom) -> list[Fact]:
        extremum, weight = self._extremum(atom), magnitude(fact.poly.terms[atom,])
        assert extremum is not None
        return [facts.added([(ONE, fact), (weight, bound)]) for bound in extremum.bounds]

    def _defined(self, atom: Atom) -> _Extremum | None:
        meaning = self._logic.atoms[atom]
        if not isinstance(meaning, Choice) or not isinstance(
            node := self._logic.nodes[abs(meaning.condition)], Positive
        ):
            return None
        high, low = (meaning.then, meaning.otherwise)[:: 1 if meaning.condition > 0 else -1]
        if directions(node.poly)[0] not in directions(high - low):
            return None
        weight, own, test = ratio(high - low, node.poly), term(atom), Fact(node.poly, True)
        sign = 1 if weight > 0 else -1

        def exact(value: Poly, case: Fact) -> Fact:
            return Fact(scaled(ONE * sign, own - value), False, By.DEFINITION, (case,), (own,))

        def beyond(value: Poly, case: Fact) -> Fact:
            return facts.added([(ONE, exact(value, case)), (magnitude(weight), case)])

        first = facts.by_cases(test, exact(high, test), lambda case: beyond(low, case))
        second = facts.by_cases(test, beyond(high, test), lambda case: exact(low, case))
        halves = frozenset(half for value in (high, low) for half in (own - value, value - own))
        return _Extremum((first, second), sign, halves, frozenset([node.poly, -node.poly]))
