"""Inequalities that carry their derivations, and the ways to make one from others."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, reduce
from typing import NamedTuple

from verifier.core.numbers import ONE, ZERO, Real, magnitude
from verifier.core.polynomials import UNIT, Poly, combination, constant
from verifier.provers.polynomials import ratio, scaled


class By(Enum):
    HYPOTHESIS = auto()  # any premise is a weak form of it that is known anyway
    FARKAS = auto()
    PRODUCT = auto()
    DEFINITION = auto()
    ABSURDITY = auto()  # its premises are a hypothesis, and a contradiction that follows from that


@dataclass(frozen=True, eq=False)
class Fact:
    """The polynomial is at least 0 or, if `strict`, above 0. A contradiction is a false fact about a constant."""

    poly: Poly
    strict: bool
    by: By = By.HYPOTHESIS
    premises: tuple[Fact, ...] = ()
    polys: tuple[Poly, ...] = ()
    weights: tuple[Real, ...] = ()

    @cached_property
    def hypotheses(self) -> frozenset[Fact]:
        if self.by is By.HYPOTHESIS:
            return frozenset([self])
        if self.by is By.ABSURDITY:
            return self.premises[1].hypotheses - {self.premises[0]}
        return frozenset().union(*(each.hypotheses for each in self.premises))

    def is_false(self) -> bool:
        value = self.poly.value()
        return value is not None and (value <= 0 if self.strict else value < 0)


TRIVIAL = Fact(UNIT, True, By.FARKAS)


class Equation(NamedTuple):
    """That a polynomial and its negative are both at least 0."""

    up: Fact
    down: Fact

    def times(self, cofactor: Poly) -> Fact:
        if (value := cofactor.value()) is not None:
            return added([(magnitude(value), self.up if value > 0 else self.down)])
        return Fact(cofactor * self.up.poly, False, By.PRODUCT, self, (cofactor, self.up.poly))


def equation(up: Fact, down: Fact) -> Equation:
    return Equation(up, rescaled(down, -up.poly))


def added(parts: Iterable[tuple[Real, Fact]], spare: Real = ZERO) -> Fact:
    """A sum with positive weights, plus a number that is not negative."""
    kept = [(weight, fact) for weight, fact in parts if weight]
    if len(kept) == 1 and kept[0][0] == 1 and not spare:
        return kept[0][1]
    poly = combination([*((weight, fact.poly) for weight, fact in kept), (ONE, constant(spare))])
    strict = bool(spare) or any(fact.strict for _, fact in kept)
    return Fact(poly, strict, By.FARKAS, tuple(fact for _, fact in kept), (), tuple(weight for weight, _ in kept))


def plus(*facts: Fact) -> Fact:
    return added((ONE, fact) for fact in facts)


def rescaled(fact: Fact, poly: Poly) -> Fact:
    """Said of a positive multiple."""
    return added([(ratio(poly, fact.poly), fact)])


def weakened(fact: Fact) -> Fact:
    """Not strict, and resting on no hypothesis that only served to make it so."""
    if not fact.strict:
        return fact
    if fact.by is By.HYPOTHESIS and fact.premises:
        return fact.premises[0]
    if fact.by is By.PRODUCT and fact.polys == tuple(each.poly for each in fact.premises):
        return Fact(fact.poly, False, By.PRODUCT, tuple(map(weakened, fact.premises)), fact.polys)
    return Fact(fact.poly, False, By.FARKAS, (fact,), (), (ONE,))


def times(*facts: Fact) -> Fact:
    return reduce(_times, facts, TRIVIAL)


def _times(a: Fact, b: Fact) -> Fact:
    for number, other in (a, b), (b, a):
        if (value := number.poly.value()) is not None:
            return added([(value, other)])
    if a.strict != b.strict:
        a, b = weakened(a), weakened(b)
    return Fact(a.poly * b.poly, a.strict, By.PRODUCT, (a, b), (a.poly, b.poly))


def cancelled(fact: Fact, factor: Fact, rest: Poly) -> Fact:
    """The fact is about `factor * rest`. It or the factor is strict."""
    if (value := factor.poly.value()) is not None:
        return added([(ONE / value, fact)])
    if (value := rest.value()) is not None and value > 0:
        return added([], value)
    return Fact(rest, fact.strict, By.PRODUCT, (fact, weakened(factor) if fact.strict else factor), (factor.poly, rest))


def denial(fact: Fact) -> Fact:
    return Fact(-fact.poly, not fact.strict)


def absurd(hypothesis: Fact, contradiction: Fact) -> Fact:
    """The hypothesis is false."""
    return Fact(-hypothesis.poly, not hypothesis.strict, By.ABSURDITY, (hypothesis, contradiction))


def by_cases(hypothesis: Fact, fact: Fact, otherwise: Callable[[Fact], Fact]) -> Fact:
    """The fact, weakened and without the hypothesis, since it follows from the denial of that too."""
    wrong = Fact(-fact.poly, True)
    return absurd(wrong, plus(wrong, otherwise(absurd(hypothesis, plus(wrong, fact)))))


def clash(a: Fact, b: Fact) -> Fact:
    """From facts about opposite multiples of one polynomial, of which one is strict."""
    return added([(ONE, a), (-ratio(a.poly, b.poly), b)])


def square(poly: Poly) -> Fact:
    if (value := poly.value()) is not None:
        return added([], value * value)
    negative, up = Fact(-(poly * poly), True), Fact(poly, True)
    down = absurd(up, plus(negative, times(up, up)))
    return absurd(negative, plus(negative, times(down, down)))


def zero_root(fact: Fact, base: Poly) -> Sequence[Fact]:
    """From a fact about a negative multiple of the square of `base`."""
    return [absurd(up, clash(fact, times(up, up))) for up in (Fact(base, True), Fact(scaled(-ONE, base), True))]


def bases_ordered(fact: Fact, high: Fact, low: Fact, index: int) -> Fact:
    """From a fact about a multiple of `high ^ index - low ^ index`, the same about `high - low`."""
    gap = Fact(low.poly - high.poly, not fact.strict)
    if fact.strict:
        high, low = weakened(high), weakened(low)
    else:
        low = plus(gap, high)
    rest = plus(*(times(*[high] * k, *[low] * (index - 1 - k)) for k in range(index)))
    return absurd(gap, clash(fact, times(gap, rest)))
