"""Bregman divergences, written out by their formulas."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from flint import fmpq

from verifier.core.errors import Undecided
from verifier.elaborate.choices import branching, through
from verifier.elaborate.credences import expectation
from verifier.elaborate.formulas import ONE, ZERO, across, apply, bind, number, rational
from verifier.elaborate.kinds import as_algebra, as_number
from verifier.elaborate.values import Function, Typed, Value, mismatch
from verifier.kernel.terms import NUMBER, Apply, Bind, Binder, Listed, Op, Term, Variable
from verifier.lang import mistakes

Powers = dict[Term, fmpq]  # a product: each base with its exponent
_plus, _times = partial(across, Op.ADD, NUMBER), partial(across, Op.MULTIPLY, NUMBER)


def _minus(left: Term, right: Term) -> Term:
    return _plus(left, _times(number(-1), right))


def _summed(gap: Callable[[Variable, Variable], Term], algebra: Value, old: Value, new: Value) -> Typed:
    events = apply(Op.EVENTS, as_algebra(algebra))

    def credences(credence: Value) -> Term:
        return bind(Binder.MAP, "A", events, lambda event: as_number(expectation(credence, Typed(event))))

    x, y = Variable("x", NUMBER), Variable("y", NUMBER)
    return Typed(apply(Op.ADD, Bind(Binder.MAP, (x, y), (credences(old), credences(new)), gap(x, y))))


def kullback_leibler(algebra: Value, old: Value, new: Value) -> Typed:
    def gap(x: Term, y: Term) -> Term:
        general = _plus(_times(x, _minus(apply(Op.LOG, x), apply(Op.LOG, y))), _minus(y, x))
        return apply(Op.IF, apply(Op.EQUAL, x, ZERO), y, general)

    return _summed(gap, algebra, old, new)


def bregman(generator: Value) -> Function:
    """Whether the generator is convex is not asked here: the formula has a meaning either way."""
    if not isinstance(generator, Function) or not generator.least <= 1 <= generator.most:
        raise mismatch(generator, "a function of one number")

    def gap(x: Variable, y: Variable) -> Term:
        at_x, at_y = (through(as_number, generator.apply(Typed(each))) for each in (x, y))
        slope = _Slope(y)
        general = _minus(_minus(at_x, at_y), _times(slope.of(at_y), _minus(x, y)))
        # The slope may be infinite at an end of the interval.
        return general if slope.polynomial else apply(Op.IF, apply(Op.EQUAL, x, y), ZERO, general)

    gap(Variable("x", NUMBER), Variable("y", NUMBER))  # finds the errors in the generator
    return Function(partial(branching, partial(_summed, gap)), 3, 3, "`bregman(phi)`")


class _Slope:
    """Derivatives on (0, 1). Powers of one base are merged, so that `x * x ^ (1/2)` has a slope at 0."""

    def __init__(self, x: Variable) -> None:
        self.x, self.polynomial = x, True
        self._known: dict[Term, list[Powers]] = {x: [{}]}

    def of(self, term: Term) -> Term:
        products = [[(base, exponent) for base, exponent in each.items() if exponent] for each in self._summands(term)]
        return _plus(
            ZERO,
            *(_times(ONE, *(x if k == 1 else apply(Op.POWER, x, number(k)) for x, k in each)) for each in products),
        )

    def _summands(self, term: Term) -> list[Powers]:
        if self.x not in term.free:
            return []
        if term not in self._known:
            if isinstance(term, Apply) and term.op is Op.ADD and isinstance(term.args[0], Listed):
                self._known[term] = [each for part in term.args[0].items for each in self._summands(part)]
            else:
                self._known[term] = self._of_product(self._factors(term))
        return self._known[term]

    def _of_product(self, powers: Powers) -> list[Powers]:
        found = []
        for base, exponent in powers.items():
            if exponent and self.x in base.free:
                self.polynomial &= exponent.q == 1 and exponent > 0
                inner = self._summands(base)
                inner = inner if len(inner) == 1 else [{self.of(base): fmpq(1)}]
                found.append(_product(powers, {base: fmpq(-1), number(exponent): fmpq(1)}, *inner))
        return found

    def _factors(self, term: Term) -> Powers:
        if term is self.x or self.x not in term.free:
            return {term: fmpq(1)}
        match term:
            case Apply(op=Op.ADD, args=(Listed(),)):
                return {term: fmpq(1)}
            case Apply(op=Op.MULTIPLY, args=(Listed(items=factors),)):
                return _product(*map(self._factors, factors))
            case Apply(op=Op.DIVIDE, args=(top, bottom)):
                return _product(self._factors(top), {x: -k for x, k in self._factors(bottom).items()})
            case Apply(op=Op.POWER, args=(base, exponent)) if self.x not in exponent.free:
                if (power := rational(exponent)) is None:
                    raise Undecided("an exponent in this Bregman generator is not a plain fraction")
                inner = self._factors(base)
                # An even root of a product is not the product of the roots, unless every factor is positive.
                splits = power.q % 2 or all(x is self.x or (rational(x) or 0) > 0 for x in inner)
                return {x: k * power for x, k in inner.items()} if splits else {base: power}
        raise mistakes.odd_generator()


def _product(*factors: Powers) -> Powers:
    merged: Powers = {}
    for base, exponent in (pair for factor in factors for pair in factor.items()):
        merged[base] = merged.get(base, fmpq(0)) + exponent
    return merged
