"""Functions on (0, 1) that are built by `+ - * / ^`: their derivatives, and their signs, which are found exactly.

A form is a sum of products of powers. A base is the variable, or a form that is finite and positive on (0, 1).
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import lru_cache, reduce
from itertools import pairwise
from typing import TypeVar

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly

from verifier.core import approximation, numbers
from verifier.core.numbers import ONE, ZERO, Real

T = TypeVar("T")
Powers = frozenset[tuple["Form | None", fmpq]]  # None is the variable
Form = frozenset[tuple[Powers, fmpq]]


def _merged(pairs: Iterable[tuple[T, fmpq]]) -> frozenset[tuple[T, fmpq]]:
    totals: dict[T, fmpq] = {}
    for key, value in pairs:
        totals[key] = totals.get(key, ZERO) + value
    return frozenset(pair for pair in totals.items() if pair[1])


def single(weight: fmpq, *powers: tuple[Form | None, fmpq]) -> Form:
    return _merged([(_merged(powers), weight)])


def total(forms: Iterable[Form]) -> Form:
    return _merged(term for form in forms for term in form)


def product(forms: Iterable[Form]) -> Form:
    def times(left: Form, right: Form) -> Form:
        return total(single(a * b, *first, *second) for first, a in left for second, b in right)

    return reduce(times, forms, single(ONE))


def power(form: Form, exponent: fmpq) -> Form | None:
    """None unless it is shown to be smooth on (0, 1). Roots are real."""
    direction = sign(form)
    if not direction:
        whole = exponent.q == 1 and exponent >= 0
        return product([form] * int(exponent.p)) if whole else form if not form and exponent > 0 else None
    if direction < 0 and exponent.q % 2 == 0:
        return None
    outside, form = fmpq(direction) ** int(exponent.p % 2), product([form, single(fmpq(direction))])
    (powers, weight), *others = form
    if others:
        return single(outside, (form, exponent))
    raised = [(base, times * exponent) for base, times in powers]
    if isinstance(scale := numbers.power(weight, exponent), fmpq):
        return single(outside * scale, *raised)
    return single(outside, (single(weight), exponent), *raised)


def derivative(form: Form) -> Form:
    return total(
        product([single(weight * times, *powers, (base, -ONE)), single(ONE) if base is None else derivative(base)])
        for powers, weight in form
        for base, times in powers
    )


def is_polynomial(form: Form) -> bool:
    pairs = (pair for powers, _ in form for pair in powers)
    return all(times.q == 1 and times > 0 and (base is None or is_polynomial(base)) for base, times in pairs)


def bases(form: Form) -> dict[Form | None, int]:
    """Each after those within it, with the index of the root that all its powers are whole powers of."""
    found: dict[Form | None, int] = {None: 1}
    for base, times in (pair for powers, _ in form for pair in powers):
        for each, index in [*(bases(base).items() if base else ()), (base, int(times.q))]:
            found[each] = math.lcm(found.get(each, 1), index)
    return found


@lru_cache(256)
def sign(form: Form, touching: bool = False) -> int:
    """The sign that it has throughout (0, 1), or else 0. If `touching`, it may be 0 at finitely many points."""
    signs = {numbers.sign(weight) for _, weight in form}
    if len(signs) > 1:
        indices = bases(form)
        if not (polynomial := _zeros(form, indices)):
            return 0
        roots = sorted(x for x in approximation.roots([int(c) for c in polynomial.numer().coeffs()]) if 0 < x < 1)
        points = [*(_between(*ends) for ends in pairwise([ZERO, *roots, ONE])), *(() if touching else roots)]
        signs = {numbers.sign(_value(form, numbers.product([t] * indices[None]))) for t in points}
    return signs.pop() if len(signs) == 1 else 0


def _between(low: Real, high: Real) -> Real:
    middle = (low + high) / 2
    return near if not isinstance(middle, fmpq) and low < (near := approximation.bracket(middle)[0]) else middle


def _value(form: Form, x: Real) -> Real:
    return numbers.total(
        weight * numbers.product(numbers.power(_value(base, x) if base else x, times) or ZERO for base, times in powers)
        for powers, weight in form
    )


def _zeros(form: Form, indices: dict[Form | None, int]) -> fmpq_poly:
    """In the variable's root, a polynomial that is 0 at the form's isolated zeros. Resultants remove other roots."""
    ring = fmpq_mpoly_ctx.get(("t", len(indices) + 1), "lex")
    *roots, value = ring.gens()

    def equation(left: fmpq_mpoly, right: Form) -> fmpq_mpoly:
        """Multiplied through, so that no power is negative."""
        rows = {
            tuple(int(dict(powers).get(base, ZERO) * index) for base, index in indices.items()): weight
            for powers, weight in right
        }
        lift = [max(0, -min(column)) for column in zip(*rows, strict=True)]
        lifted = {(*map(sum, zip(row, lift, strict=True)), 0): weight for row, weight in rows.items()}
        return left * ring.from_dict({(*lift, 0): 1}) - ring.from_dict(lifted)

    found = equation(value, form)
    for position, (base, index) in reversed(list(enumerate(indices.items()))):
        if base:
            found = found.resultant(equation(roots[position] ** index, base), f"t{position}")
    lowest = min((powers[-1] for powers in found.monoms()), default=0)
    terms = {int(powers[0]): weight for powers, weight in found.terms() if powers[-1] == lowest}
    return fmpq_poly([terms.get(k, ZERO) for k in range(max(terms, default=0) + 1)])
