"""Symbols that stand for functions of other symbols, and substitution through them.

NOTE(total-functions): each has exactly one value for any values of its arguments, so its definition may be stated
wherever those are bound, under any polarity. The exceptions are logarithms and exponentials, which are left open: they
are marked inexact, and `formulas.quantifier` keeps them outside all quantifiers, where that is a sound weakening.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import starmap
from typing import Any

from flint import fmpq, fmpz_poly

from verifier.core import approximation, numbers
from verifier.core.surds import UNIT, Base, Exponential, Logarithm, PolynomialRoot, Radicand, Surd, single
from verifier.encode import formulas as f
from verifier.encode.formulas import FALSE, TRUE, Formula, atom, raw_atom
from verifier.encode.polynomials import ONE, ZERO, Poly, Symbol, constant, of, product, total, variables
from verifier.encode.sharing import shared


def _function(op: str, args: tuple[Any, ...], **flags: Any) -> Poly:
    def make() -> Poly:
        symbol = Symbol()
        inner = [arg for arg in args if isinstance(arg, Poly | Formula)]
        nested = [x for arg in inner for x in ([arg] if isinstance(arg, Formula) else arg.symbols)]
        symbol.op, symbol.args, symbol.free = op, args, frozenset().union(*(arg.free for arg in inner))
        symbol.linear, symbol.exact = all(arg.linear for arg in inner), all(each.exact for each in nested)
        symbol.quantified = any(each.quantified for each in nested)
        vars(symbol).update(flags)
        symbol.degree = int(not symbol.binary)
        return of(symbol)

    return shared((op, frozenset(args) if op in ("min", "max") else args), make)


def choose(condition: Formula, then: Poly, otherwise: Poly) -> Poly:
    if condition is TRUE or condition is FALSE or then == otherwise:
        return otherwise if condition is FALSE else then
    if then.constant is not None and otherwise.constant is not None:
        return otherwise + (then - otherwise) * _function("if", (condition, ONE, ZERO), nonnegative=True, binary=True)
    return _function("if", (condition, then, otherwise), nonnegative=then.nonnegative and otherwise.nonnegative)


def extremum(op: str, options: Sequence[Poly]) -> Poly:
    """`op` is "min" or "max". Shifts and negations are moved outside, so that conjugate bounds share a symbol."""
    kept = list(dict.fromkeys(options))
    for option in list(kept) if len(kept) <= 24 else ():
        gaps = (option - other if op == "min" else other - option for other in kept if other is not option)
        if any(gap.nonnegative for gap in gaps):
            kept.remove(option)
    if len(kept) == 1:
        return kept[0]
    shift = kept[0].terms.get((), 0)
    if shift and all(option.terms.get((), 0) == shift for option in kept):
        return extremum(op, [option - constant(shift) for option in kept]) + constant(shift)
    if all(weight < 0 for option in kept for weight in option.terms.values()):
        return -extremum("max" if op == "min" else "min", [-option for option in kept])
    signs = [option.nonnegative for option in kept]
    binary = all(list(x.terms.values()) == [1] and all(each.binary for each in x.symbols) for x in kept)
    return _function(op, tuple(kept), nonnegative=all(signs) if op == "min" else any(signs), binary=binary)


def magnitude(poly: Poly) -> Poly:
    if poly.nonnegative or (-poly).nonnegative:
        return poly if poly.nonnegative else -poly
    return _function("max", (poly, -poly), nonnegative=True) if poly.free else choose(atom(poly, ">"), poly, -poly)


def root(poly: Poly, index: int) -> Poly:
    """The non-negative root of the absolute value."""
    if index == 1 or not poly.terms:
        return magnitude(poly)
    value = None if poly.free else f.evaluate(poly)
    if value is not None:
        top, bottom = real(numbers.power(numbers.magnitude(value), fmpq(1, index)) or numbers.ZERO)
        if bottom.constant is not None:
            return top.scaled(1 / Fraction(bottom.constant))
    if len(poly.terms) == 1 and poly.nonnegative and all(each.nonnegative for each in poly.symbols):
        ((monomial, weight),) = poly.terms.items()
        return product([_root_symbol(of(each), index) for each in monomial], root(constant(weight), index))
    return _root_symbol(magnitude(poly), index)


def _root_symbol(radicand: Poly, index: int) -> Poly:
    if (
        radicand.constant is None
        and all(each.binary for each in radicand.symbols)
        and list(radicand.terms.values()) == [1]
    ):
        return radicand
    value = None if radicand.free else f.evaluate(radicand)
    known = None if value is None else numbers.power(value, fmpq(1, index))
    return _function(
        "root", (radicand, index), nonnegative=True, linear=False, value=known, nonzero=atom(radicand, "!=")
    )


def power(poly: Poly, exponent: int) -> Poly:
    """An even power of a sum is left whole, so that a sum of such powers is evidently 0 just where each is."""
    if exponent % 2 or not exponent or len(poly.terms) < 2 or poly.nonnegative or not poly.free:
        return poly**exponent
    base = poly if poly.terms[max(poly.terms)] > 0 else -poly
    return _function("power", (base, exponent), nonnegative=True, linear=False, nonzero=atom(base, "!="))


def logarithm(poly: Poly) -> Poly:
    """Where the polynomial is positive."""
    value = None if poly.free else f.evaluate(poly)
    if value is not None and (value <= 0 or value == 1):
        return ZERO
    return _function("log", (poly,), exact=False, value=None if value is None else numbers.logarithm(value))


def exponential(top: Poly, bottom: Poly) -> Poly:
    """Of the quotient, where the bottom is positive."""
    x, y = (None if poly.free else f.evaluate(poly) for poly in (top, bottom))
    if not top.terms or (y is not None and y <= 0):
        return ONE
    value = None if x is None or y is None else numbers.exponential(x / y)
    return _function("exp", (top, bottom), exact=False, nonnegative=True, nonzero=TRUE, value=value)


def the(condition: Callable[[Poly], Formula], **flags: Any) -> Poly:
    """The number that meets a condition which exactly one number meets."""
    (placeholder,) = variables(1)
    formula = condition(of(placeholder))
    return _function("the", (formula, placeholder), free=formula.free - {placeholder}, **flags)


def real(value: numbers.Real) -> tuple[Poly, Poly]:
    """A constant as a quotient whose denominator is positive."""
    if isinstance(value, fmpq):
        return constant(int(value.p) if value.q == 1 else Fraction(int(value.p), int(value.q))), ONE
    return _surd(value.numerator), _surd(value.denominator)


def _surd(surd: Surd) -> Poly:
    return total(product(starmap(_factor, monomial), real(weight)[0]) for monomial, weight in surd.items())


def _factor(base: Base, exponent: Fraction) -> Poly:
    if isinstance(base, Exponential):
        return exponential(*real(fmpq(exponent.numerator, exponent.denominator) * numbers.base_logarithm(base)))
    return _base(base, exponent.denominator) ** exponent.numerator


def _base(base: Base, index: int) -> Poly:
    assert not isinstance(base, Exponential)
    if isinstance(base, Logarithm):
        return logarithm(_surd(dict(base.terms)))
    if not isinstance(base, PolynomialRoot):
        return _root_symbol(_surd(dict(base.terms)) if isinstance(base, Radicand) else constant(base), index)
    value = numbers.Irrational(single(base), {UNIT: numbers.ONE})
    low, high = (real(end)[0] for end in approximation.bracket(value, fmpz_poly(list(base.coefficients))))

    def isolates(x: Poly) -> Formula:
        vanishes = atom(total((x**k).scaled(weight) for k, weight in enumerate(base.coefficients)), "=")
        return f.both(vanishes, atom(x - low, ">="), atom(high - x, ">="))

    return shared(base, lambda: the(isolates, value=value))


def definition(symbol: Symbol, name: Poly) -> Formula:
    """Says that `name`, a plain variable, has the symbol's value."""
    args = symbol.args
    match symbol.op:
        case "if":
            return f.both(f.implies(args[0], atom(name - args[1], "=")), f.either(args[0], atom(name - args[2], "=")))
        case "min" | "max":
            gaps = [each - name if symbol.op == "min" else name - each for each in args]
            return f.both(*(atom(gap, ">=") for gap in gaps), f.disjunction(atom(-gap, ">=") for gap in gaps))
        case "root":
            signs = f.iff(raw_atom(name, ">"), atom(args[0], "!="))
            return f.both(raw_atom(name, ">="), atom(name ** args[1] - args[0], "="), signs)
        case "power":
            return f.both(atom(name - args[0] ** args[1], "="), f.iff(atom(name, "="), atom(args[0], "=")))
        case "the":
            return Substitution({args[1]: name}).formula(args[0])
        case "log":
            return TRUE
        case "exp":
            return raw_atom(name, ">")
    raise AssertionError(symbol.op)


class Substitution:
    """Puts polynomials in for variables. They must lie in the variables' domains, and no quantifier may bind them."""

    def __init__(self, images: Mapping[Symbol, Poly]) -> None:
        self.images, self.targets = dict(images), frozenset(images)
        self._formulas: dict[Formula, Formula] = {}

    def poly(self, poly: Poly) -> Poly:
        for each in poly.symbols:
            if each.op and each not in self.images and not self.targets.isdisjoint(each.free):
                self.images[each] = self._rebuilt(each)
        return poly.replaced(self.images)

    def _rebuilt(self, symbol: Symbol) -> Poly:
        args = symbol.args
        match symbol.op:
            case "if":
                return choose(self.formula(args[0]), self.poly(args[1]), self.poly(args[2]))
            case "min" | "max":
                return extremum(symbol.op, [self.poly(each) for each in args])
            case "root":
                return root(self.poly(args[0]), args[1])
            case "power":
                return power(self.poly(args[0]), args[1])
            case "log":
                return logarithm(self.poly(args[0]))
            case "exp":
                return exponential(*map(self.poly, args))
            case "the":
                inner = self.formula(args[0])
                return the(lambda x: Substitution({args[1]: x}).formula(inner))
        raise AssertionError(symbol.op)

    def formula(self, formula: Formula) -> Formula:
        if self.targets.isdisjoint(formula.free):
            return formula
        if formula not in self._formulas:
            op = formula.op
            if op in f.RELATIONS:
                result = atom(self.poly(formula.poly), op)
            elif op in ("and", "or"):
                result = (f.conjunction if op == "and" else f.disjunction)(map(self.formula, formula.parts))
            elif op in ("exists", "forall"):
                result = f.quantifier(op, formula.bound, self._under(formula.bound).formula(formula.parts[0]))
            elif op in ("in", "not in"):
                result = f.predicate(op, formula.bound[0], [self.poly(each) for each in formula.point])
            else:
                raise AssertionError(op)
            self._formulas[formula] = result
        return self._formulas[formula]

    def _under(self, bound: Sequence[Symbol]) -> Substitution:
        if self.targets.isdisjoint(bound):
            return self
        return Substitution({each: self.images[each] for each in self.targets.difference(bound)})
