"""Solving a formula's linear equations before z3 sees it. On a grid they fix nearly all of a rule's values."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction

from flint import fmpq

from verifier.core import numbers
from verifier.core.clock import Clock
from verifier.core.linear import CONSTANT
from verifier.encode import formulas as f
from verifier.encode.formulas import Formula
from verifier.encode.functions import Substitution
from verifier.encode.polynomials import Poly, Rational, Symbol
from verifier.provers.outcomes import Model

_Form = dict[int, fmpq]  # by symbol, or CONSTANT


class Elimination:
    """`rest` can be satisfied just if all the formulas can, and `completed` turns its models into theirs."""

    def __init__(self, formulas: Iterable[Formula], clock: Clock) -> None:
        self._solved: dict[int, _Form] = {}  # each in terms of earlier symbols
        conjuncts = dict.fromkeys(part for each in formulas for part in f.conjuncts(each))
        self.symbols = f.with_blocks(frozenset[Symbol]().union(*(each.free for each in conjuncts)))
        totals = (each for each in f.domain_of(self.symbols) if each.op == "=")
        kept = []
        self.implied: set[Formula] = set()  # the conjuncts that say no more than earlier equations
        for each in (*totals, *conjuncts):
            clock.tick()
            equations, rank = list(_equations(each)), len(self._solved)
            if not all(map(self._add, equations)):
                self.rest = f.FALSE
                return
            kept += [] if equations else [each]
            if equations and len(self._solved) == rank:
                self.implied.add(each)
        images = {each: _poly(self._value(each)) for each in self.symbols if each in self._solved}
        signs = (f.atom(image, ">=") for each, image in images.items() if each.nonnegative)
        self.rest = f.conjunction([*map(Substitution(images).formula, kept), *signs])

    def _add(self, equation: _Form) -> bool:
        """False if it contradicts the earlier ones."""
        for symbol in equation:
            if symbol in self._solved:
                self._value(symbol)
        form = self._substituted(equation)
        pivot = max(form, default=CONSTANT)
        if pivot != CONSTANT:
            scale = -1 / form.pop(pivot)
            self._solved[pivot] = {symbol: weight * scale for symbol, weight in form.items()}
        return pivot != CONSTANT or not form

    def _value(self, symbol: int) -> _Form:
        """In terms of the symbols that are still free."""
        pending = [symbol]
        while pending:
            form = self._solved[pending[-1]]
            stale = [each for each in form if each in self._solved]
            deeper = [each for each in stale if not self._solved.keys().isdisjoint(self._solved[each])]
            if deeper:
                pending += deeper
            elif stale:
                self._solved[pending.pop()] = self._substituted(form)
            else:
                pending.pop()
        return self._solved[symbol]

    def _substituted(self, form: _Form) -> _Form:
        total: _Form = {}
        for symbol, weight in form.items():
            for inner, factor in self._solved.get(symbol, {symbol: numbers.ONE}).items():
                total[inner] = total.get(inner, numbers.ZERO) + weight * factor
        return {symbol: weight for symbol, weight in total.items() if weight}

    def completed(self, model: Model) -> Model:
        values: dict[int, numbers.Real] = {each: model.get(each, numbers.ZERO) for each in self.symbols}
        values[CONSTANT] = numbers.ONE
        return {
            each: numbers.total(weight * values[inner] for inner, weight in self._solved[each].items())
            if each in self._solved
            else values[each]
            for each in self.symbols
        }


def _equations(formula: Formula) -> Iterator[_Form]:
    """Linear equations that say just what the formula says; none if there are none."""
    if formula.op not in ("=", ">=") or any(len(monomial) > 1 for monomial in formula.poly.terms):
        return
    poly = formula.poly
    if any(each.op or each.binary for each in poly.symbols):
        return
    if formula.op == "=":
        yield {m[0] if m else CONSTANT: fmpq(w.numerator, w.denominator) for m, w in poly.terms.items()}
    elif (-poly).nonnegative and () not in poly.terms:
        for each in poly.symbols:
            yield {each: numbers.ONE}


def _poly(form: _Form) -> Poly:
    def rational(weight: fmpq) -> Rational:
        return int(weight.p) if weight.q == 1 else Fraction(int(weight.p), int(weight.q))

    return Poly({(each,) if isinstance(each, Symbol) else (): rational(weight) for each, weight in form.items()})
