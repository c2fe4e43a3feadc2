"""Bregman divergences. The generator is shown to be strictly convex, so provers may take them to be positive."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import starmap

from flint import fmpq

from verifier.core.errors import Code, InputError
from verifier.core.numbers import ONE
from verifier.core.terms import Kind, Op, Term
from verifier.ground import arithmetic, generators
from verifier.ground.arithmetic import order, pointwise
from verifier.ground.context import Context, mismatch
from verifier.ground.credences import expectation
from verifier.ground.generators import Form
from verifier.ground.kinds import as_algebra, as_number
from verifier.ground.quantifiers import listing
from verifier.ground.values import Function, Value
from verifier.lang import mistakes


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
    variable = ctx.term(Op.VARIABLE, Kind.NUMBER)
    slope = generators.derivative(_form(ctx, as_number(ctx, ctx.call(generator, variable)), variable))
    if generators.sign(generators.derivative(slope), touching=True) <= 0:
        remedy = "give a generator with a positive second derivative, such as `x -> x ^ 2`"
        raise InputError(Code.VALUE, "this generator is not shown to be strictly convex on (0, 1)", remedy)

    def gap(x: Term, y: Term) -> Value:
        rise = _minus(ctx, ctx.call(generator, x), ctx.call(generator, y))
        general = _minus(ctx, rise, arithmetic.multiply(ctx, _term(ctx, slope, y), _minus(ctx, x, y)))
        # The slope may be infinite at an end of the interval.
        return general if generators.is_polynomial(slope) else ctx.either(order(ctx, "=", x, y), ctx.number(0), general)

    divergence = partial(ctx.branching, partial(_summed, ctx, gap))
    return Function(divergence, "bregman", [generator], "`bregman(phi)`", (3, 3))


def _form(ctx: Context, term: Term, variable: Term) -> Form:
    if term is variable:
        return generators.single(ONE, (None, ONE))
    if (term.op is Op.POWER and term.args[1].open) or term.op not in (Op.ADD, Op.MULTIPLY, Op.DIVIDE, Op.POWER):
        return generators.single(_rational(ctx, term))
    if term.op is Op.ADD:
        return generators.total(_form(ctx, arg, variable) for arg in term.args)
    if term.op is Op.POWER:
        factors = [(term.args[0], _rational(ctx, term.args[1]))]
    else:
        factors = [(arg, -ONE if k and term.op is Op.DIVIDE else ONE) for k, arg in enumerate(term.args)]
    powers = [generators.power(_form(ctx, base, variable), exponent) for base, exponent in factors]
    if None in powers:
        message = "a root or a quotient in this generator is not shown to be smooth on (0, 1)"
        remedy = "take roots of what is positive there, such as `x` or `1 - x`, and divide only by such"
        raise InputError(Code.VALUE, message, remedy)
    return generators.product(each for each in powers if each is not None)


def _rational(ctx: Context, term: Term) -> fmpq:
    if not isinstance(value := None if term.open and term.op is not Op.VARIABLE else ctx.force(term), fmpq):
        raise mistakes.odd_generator()
    return value


def _term(ctx: Context, form: Form, x: Term) -> Term:
    def power(base: Form | None, exponent: fmpq) -> Term:
        term = x if base is None else _term(ctx, base, x)
        return term if exponent == 1 else pointwise(ctx, Op.POWER, [term, ctx.number(exponent)])

    products = (
        [ctx.number(weight), *starmap(power, sorted(powers, key=_order))] for powers, weight in sorted(form, key=_order)
    )
    return pointwise(ctx, Op.ADD, [pointwise(ctx, Op.MULTIPLY, factors) for factors in products])


def _order(part: object) -> str:
    """The same in every run."""
    if isinstance(part, tuple | frozenset):
        return f"({' '.join((list if isinstance(part, tuple) else sorted)(map(_order, part)))})"
    return str(part)
