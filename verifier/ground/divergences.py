"""Bregman divergences. sympy differentiates the generator and checks that it is strictly convex."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from typing import Any

from flint import fmpq

from verifier.core.errors import Code, InputError
from verifier.core.terms import Kind, Op, Term
from verifier.ground import arithmetic
from verifier.ground.arithmetic import order, pointwise
from verifier.ground.context import Context, mismatch
from verifier.ground.credences import expectation
from verifier.ground.kinds import as_algebra, as_number
from verifier.ground.quantifiers import listing
from verifier.ground.values import Function, Value


def _summed(ctx: Context, gap: Callable[[Term, Term], Value], algebra: Value, old: Value, new: Value) -> Term:
    terms = []
    for event in listing(ctx, as_algebra(algebra)):
        x, y = (as_number(ctx, expectation(ctx, credence, event)) for credence in (old, new))
        terms.append(ctx.term(Op.DIVERGENCE, Kind.NUMBER, [as_number(ctx, gap(x, y)), x, y]))
    return pointwise(ctx, Op.ADD, terms)


def _minus(ctx: Context, left: Value, right: Value) -> Value:
    return arithmetic.add(ctx, left, arithmetic.negate(ctx, right))


def kullback_leibler(ctx: Context, algebra: Value, old: Value, new: Value) -> Term:
    def gap(x: Term, y: Term) -> Value:
        ratio = _minus(ctx, *(ctx.term(Op.LOG, Kind.NUMBER, [each]) for each in (x, y)))
        general = arithmetic.add(ctx, arithmetic.multiply(ctx, x, ratio), _minus(ctx, y, x))
        return ctx.either(order(ctx, "=", x, ctx.number(0)), y, general)

    return _summed(ctx, gap, algebra, old, new)


def bregman(ctx: Context, generator: Value) -> Function:
    if not isinstance(generator, Function) or not generator.arity[0] <= 1 <= generator.arity[1]:
        raise mismatch(generator, "a function of one number")
    variable = Term(Op.VARIABLE, Kind.NUMBER)
    slope = _slope_of_convex(_to_sympy(ctx, as_number(ctx, ctx.call(generator, variable)), variable))

    def gap(x: Term, y: Term) -> Value:
        rise = _minus(ctx, ctx.call(generator, x), ctx.call(generator, y))
        general = _minus(ctx, rise, arithmetic.multiply(ctx, _from_sympy(ctx, slope, y), _minus(ctx, x, y)))
        # The slope may be infinite at an end of the interval.
        return general if slope.is_polynomial() else ctx.either(order(ctx, "=", x, y), ctx.number(0), general)

    return Function(lambda *args: _summed(ctx, gap, *args), "bregman", [generator], "`bregman(phi)`", (3, 3))


def _to_sympy(ctx: Context, term: Term, variable: Term) -> Any:
    import sympy

    if term is variable:
        return sympy.Symbol("x", positive=True)
    if (term.op is Op.POWER and term.args[1].open) or term.op not in (Op.ADD, Op.MULTIPLY, Op.DIVIDE, Op.POWER):
        value = None if term.open and term.op is not Op.VARIABLE else ctx.force(term)
        if not isinstance(value, fmpq):
            message = "a Bregman generator is built from rational numbers and `+ - * / ^` with fixed exponents"
            raise InputError(Code.VALUE, message, "rewrite it so; `kullback_leibler` is the one with a logarithm")
        return sympy.Rational(int(value.p), int(value.q))
    args = [_to_sympy(ctx, arg, variable) for arg in term.args]
    if term.op is Op.DIVIDE:
        return args[0] / args[1]
    return {Op.ADD: sympy.Add, Op.MULTIPLY: sympy.Mul, Op.POWER: sympy.Pow}[term.op](*args)


def _from_sympy(ctx: Context, expression: Any, x: Term) -> Term:
    if expression.is_Symbol:
        return x
    if expression.is_Rational:
        return ctx.number(fmpq(expression.p, expression.q))
    op = Op.ADD if expression.is_Add else Op.MULTIPLY if expression.is_Mul else Op.POWER
    return pointwise(ctx, op, [_from_sympy(ctx, arg, x) for arg in expression.args])


@cache
def _slope_of_convex(phi: Any) -> Any:
    """The derivative, once phi'' is shown to be finite on (0, 1) and positive at all but finitely many points."""
    import sympy

    x, t = sympy.Symbol("x", positive=True), sympy.Symbol("t", positive=True)
    slope = sympy.diff(phi, x)
    index = math.lcm(*(power.exp.q for power in phi.atoms(sympy.Pow) if power.base == x and power.exp.is_Rational))
    # As t runs over the positive numbers, x runs over (0, 1).
    curvature = sympy.factor(sympy.diff(slope, x).subs(x, (t / (1 + t)) ** index))
    top, bottom = sympy.fraction(curvature)
    if top.is_polynomial(t) and bottom.is_polynomial(t):
        crossings = [factor for factor, times in sympy.sqf_list(top, t)[1] if times % 2] + [bottom]
        roots = [root for each in crossings for root in sympy.Poly(each, t).real_roots()] if top != 0 else [1]
        convex = not any(root > 0 for root in roots) and bool(sympy.LC(top, t) * sympy.LC(bottom, t) > 0)
    else:
        convex = bool(sympy.simplify(curvature).is_positive)
    plain = all(
        part.is_Add or part.is_Mul or part.is_Pow or part.is_Rational or part == x
        for part in sympy.preorder_traversal(slope)
    )
    if not (convex and plain):
        message = f"`{str(phi).replace('**', '^')}` is not shown to be strictly convex on (0, 1)"
        raise InputError(
            Code.VALUE, message, "give a generator with a positive second derivative, such as `x -> x ^ 2`"
        )
    return slope
