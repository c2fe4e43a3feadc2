"""Laws of logarithms, exponentials and powers: one for each technique, and a near miss of each."""

import math
from random import Random

import elaborated
import pytest
from support import verdict

from verifier.core.scope import Size
from verifier.kernel.check import Question

DEFINITIONS = """
def regular(ps) = all([p > 0 for p in ps])
def apart(p, q) = p(log(p / q))
def sharpen(p, a) = normalize(p ^ a)
"""
XY, PQ = "forall x in reals, y in reals. ", "forall p in probs, q in probs. "
REGULAR, PANEL = PQ + "regular([p, q]) implies ", "forall ws in weights, ps in profiles, q in probs. "
TWO, THREE, ANY, ALL = Size(2), Size(3), Size(-2), Size(-2, -2)

# Each law has a gap, with what makes it true there and what makes it false.
LAWS = {
    "exponents add": (TWO, XY + "exp(x + y) = exp(x) {} exp(y)", "*", "+"),
    "order": (TWO, XY + "x < y iff exp(x) {} exp(y)", "<", "<="),
    "a bound by a constant": (TWO, XY + "x >= {} implies log(x) > 1", "3", "2"),
    "a tangent": (TWO, XY + "y > 0 implies x * y {} exp(x) + y * log(y) - y", "<=", "<"),
    "weights that are left over": (TWO, XY + "x > 0 and y >= {} implies x ^ y >= 1 + y * (x - 1)", "1", "1/2"),
    "logarithms of both sides": (
        TWO,
        "forall p in probs, a in reals. a > {} and 1/2 < p[1] < 1 implies sharpen(p, a)[1] > p[1]",
        "1",
        "1/2",
    ),
    "the sharper bound": (TWO, REGULAR + "apart(p, q) >= {} * (p[1] - q[1]) ^ 2", "2", "2.1"),
    "roots": (TWO, REGULAR + "apart(p, q) >= {} * sum((p ^ (1/2) - q ^ (1/2)) ^ 2)", "1", "3"),
    "another base": (Size(4), "forall p in probs. p > 0 implies -p(log(p)) / log(2) <= {}", "2", "1.9"),
    "guarded terms": (TWO, PQ + "q > 0 implies (kullback_leibler(events, p, q) {} 0 iff p != q)", ">", ">="),
    "tangents that touch": (ANY, REGULAR + "(apart(p, q) = 0 iff p {} q)", "=", "!="),
    "guarded terms in a sum": (ANY, "forall p in probs. entropy(p) {} log(len(omega))", "<=", "<"),
    "a term of a sum": (ANY, "forall f in gambles. log(sum(exp(f))) >= max(f) + {}", "0", "1/2"),
    "powers of powers": (
        ANY,
        "forall p in probs, a in reals, b in reals. p > 0 implies sharpen(sharpen(p, a), b) = sharpen(p, a {} b)",
        "*",
        "+",
    ),
    "means": (ALL, PANEL + "regular(ps) implies sum(product([p ^ w for w, p in zip(ws, ps)])) {} 1", "<=", "<"),
    "products": (
        ALL,
        PANEL
        + "regular(ps) and q > 0 implies geometric(ws)([update(p, q) for p in ps]) = update(geometric(ws)(ps), {})",
        "q",
        "q ^ 2",
    ),
    "exponents as logarithms": (
        ALL,
        PANEL + "regular(ps) and q > 0 implies sum([w * apart(geometric(ws)(ps), p) for w, p in zip(ws, ps)])"
        " {} sum([w * apart(q, p) for w, p in zip(ws, ps)])",
        "<=",
        "<",
    ),
}


def is_proved(claim, size, effort=1):
    return elaborated.is_proved(claim, size, Question.TRUE, True, effort, DEFINITIONS)


@pytest.mark.parametrize("technique", LAWS)
def test_a_law_is_proved(technique):
    size, claim, right, _ = LAWS[technique]
    assert is_proved(claim.format(right), size)


@pytest.mark.parametrize("technique", LAWS)
def test_its_near_miss_is_refuted(technique):
    size, claim, _, wrong = LAWS[technique]
    assert verdict(f'{DEFINITIONS}check "" for {abs(size.worlds)} worlds: {claim.format(wrong)}') == "refuted"


@pytest.mark.parametrize("term", ["log(x)", "x * log(x ^ 2)", "(x - x) ^ x", "log(exp(x) - 1)"])
def test_no_law_is_proved_where_a_term_has_no_value(term):
    claim = f"forall x in reals. {term} = {term}"
    assert not is_proved(claim, TWO, effort=0)
    assert verdict(f'check "" for 2 worlds: {claim}') == "undefined"


def positive_term(random, depth):
    if not depth:
        return random.choice(["x", "y", "x", "y", "2", "(1/3)"])
    forms = ["({} + {})", "({} * {})", "({} / {})", "({} ^ (1/2))", "exp(log({}) - {})", "({} ^ log({}))"]
    return random.choice(forms).format(*(positive_term(random, random.randrange(depth)) for _ in "ab"))


def test_random_comparisons_raise_no_fault_and_only_true_ones_are_proved(count=25, seed=0):
    random, proved = Random(seed), 0
    for _ in range(count):
        a, b = (positive_term(random, 2) for _ in "ab")
        left, right = random.choice([(f"log({a} * {b})", f"log({a}) + log({b})"), (f"log({a})", f"{a} - 1"), (a, b)])
        if is_proved(f"{XY}x > 0 and y > 0 implies {left} <= {right}", TWO, effort=-1):
            proved += 1
            for x, y in (0.3, 2.0), (1.5, 0.7), (1.0, 1.0):
                gap = f"{right} - ({left})".replace("^", "**")
                assert eval(gap, {"x": x, "y": y, "log": math.log, "exp": math.exp}) > -1e-9
    assert proved >= count // 2
