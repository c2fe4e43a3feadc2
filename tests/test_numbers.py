"""Exact numbers, against sympy."""

import math

import pytest
import sympy
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from verifier.core import approximation, numbers
from verifier.core.decimals import read_decimal
from verifier.core.errors import Undecided, ValueFault
from verifier.core.numbers import exponential, logarithm
from verifier.explain import notation

SMALL = st.fractions(0, 12, max_denominator=6)
ROOTS = st.tuples(st.integers(-2, 2), SMALL, st.sampled_from([(1, 2), (1, 3), (2, 3), (1, 1)]))


def both_ways(terms):
    own = numbers.total(c * numbers.power(fmpq(x.numerator, x.denominator), fmpq(*e)) for c, x, e in terms)
    return own, sum(c * sympy.Rational(x) ** sympy.Rational(*e) for c, x, e in terms)


@settings(max_examples=60)
@given(st.lists(ROOTS, min_size=1, max_size=3), st.lists(ROOTS, min_size=1, max_size=2))
def test_signs_and_field_laws(left, right):
    (a, exact_a), (b, exact_b) = both_ways(left), both_ways(right)
    assert numbers.sign(a - b) == sympy.sign(sympy.N(exact_a - exact_b, 60, chop=True))
    assert (a + b) * (a - b) == a * a - b * b
    assert not b or a / b * b == a
    assert numbers.power(a * a, fmpq(1, 2)) == numbers.magnitude(a)


@settings(max_examples=15)
@given(st.lists(ROOTS, min_size=1, max_size=2))
def test_minimal_polynomials(terms):
    own, exact = both_ways(terms)
    expected = sympy.minimal_polynomial(exact, polys=True).all_coeffs()[::-1]
    if isinstance(own, fmpq):
        assert own == fmpq(-int(expected[0]), int(expected[1]))
    else:
        low, high = approximation.bracket(own, own.minimal_polynomial())
        assert [int(c) for c in own.minimal_polynomial().coeffs()] == expected
        assert low < own < high


def test_numbers_that_differ_far_down_are_told_apart():
    root = numbers.power(1 + numbers.power(fmpq(2), fmpq(1, 2)), fmpq(1, 2))
    assert root < root + fmpq(1, 10**900)
    assert numbers.power(fmpq(10**800 + 1), fmpq(1, 2)) > 10**400


@settings(max_examples=40)
@given(st.lists(ROOTS, min_size=1, max_size=2), st.lists(ROOTS, min_size=1, max_size=2))
def test_the_laws_of_exponentials(left, right):
    (a, exact_a), (b, exact_b) = both_ways(left), both_ways(right)
    assert exponential(a) * exponential(b) == exponential(a + b) and exponential(a) / exponential(b) == exponential(
        a - b
    )
    assert logarithm(exponential(a)) == a and numbers.sign(exponential(a) - exponential(b)) == numbers.sign(a - b)
    if a > 0:
        assert exponential(logarithm(a)) == a and logarithm(a * 6) == logarithm(a) + logarithm(fmpq(6))
        assert math.isclose(float(approximation.approximate(numbers.power(a, b), 12)), exact_a**exact_b, rel_tol=1e-9)


def test_powers_with_irrational_exponents():
    two, root = fmpq(2), numbers.power(fmpq(2), fmpq(1, 2))
    assert numbers.power(numbers.power(two, root), root) == 4
    assert numbers.power(two, logarithm(fmpq(3)) / logarithm(two)) == 3
    assert numbers.power(two, root) * numbers.power(fmpq(3), root) == numbers.power(fmpq(6), root)
    assert (
        numbers.power(-two, root) is None
        and numbers.power(0 * two, root) == 0
        and logarithm(root) * 2 == logarithm(two)
    )
    assert notation.exact(numbers.power(two, root) / exponential(two)) == "exp(-2) * exp(2^(1/2) * log(2))"
    assert notation.number_json(exponential(two / 2))["decimal"] == "2.718281828459045"


def test_what_neither_a_normal_form_nor_a_ball_settles_is_undecided():
    e = exponential(fmpq(1))
    assert read_decimal("2.718281828459045235") < e < read_decimal("2.718281828459045236")
    with pytest.raises(Undecided):
        numbers.sign(logarithm(1 + e) - 1 - logarithm(1 + 1 / e))
    with pytest.raises(Undecided):
        numbers.power(fmpq(-2), e)  # not known here to be irrational
    with pytest.raises(ValueFault):
        exponential(exponential(fmpq(20)))


def test_decimals_are_read_exactly():
    texts = ["8.6e-07", ".4", "35%", "-1.", "1e3", "", ".", "1/2", "٣", "nan"]
    assert list(map(read_decimal, texts)) == [fmpq(86, 10**8), fmpq(2, 5), fmpq(7, 20), -1, 1000, *[None] * 5]
