"""Each rule of the kernel gives only true formulas, each builder makes what it says, and both reject the rest."""

import math
from contextlib import suppress
from random import Random

import pytest
from flint import fmpq
from formula_model import BITS, GRID, Model

from verifier.core import numbers
from verifier.core.algebra import Algebra, partitions
from verifier.core.clock import Clock
from verifier.core.errors import EvidenceError, Undecided
from verifier.core.polynomials import UNIT, Factor, Quotient, combination, constant, plus, quotient, times
from verifier.kernel import lists, predicates, sets, vectors
from verifier.kernel.logic import (
    CURRENT,
    FALSE,
    TRUE,
    WORLDS,
    Closure,
    ForAlgebras,
    ForItems,
    ForVectors,
    HasInfimum,
    Logic,
    Sort,
    Witness,
)
from verifier.kernel.proofs import BUILDERS, RULES, Line, require_refuted
from verifier.kernel.vectors import LINE, Vector

ZERO, ONE = BITS
OTHERS = [name for name, (rule, _) in RULES.items() if rule.__module__ != predicates.__name__]  # see test_predicates.py
PAIR = Algebra.finest(2)
FRAMES = [LINE], [PAIR], [LINE, PAIR], [Sort(WORLDS)], [LINE, Sort(WORLDS)]


class Draw:
    """Random arguments, and a structure to judge them in."""

    def __init__(self, seed):
        self.random, self.logic = Random(seed), Logic(Clock())
        self.pick, self.model = self.random.choice, Model(self.logic, seed, 1 + seed % 3)
        self.sorts = [WORLDS, self.logic.positive(self.variable())]
        self.labels = [CURRENT, self.logic.positive(self.variable() + UNIT)]

    def variable(self, *indices):
        return self.logic.atom(Witness(TRUE, self.random.randrange(4), self.random.random() < 0.2, indices))

    def atom(self, depth=1):
        if not depth or self.random.random() < 0.5:
            sorts = self.random.sample(self.sorts, self.pick([0, 1, 1, 2]))
            return self.variable(*((sort, self.pick([CURRENT, *self.labels])) for sort in sorts))
        return self.made(self.pick(["choice", "root", "inverse", "sum", "sum", "same", "least"]), depth - 1)[1]

    def positive(self, *labels):
        """Mostly."""
        indices = [(sort, label) for sort in self.sorts for label in labels]
        return self.variable(*indices) + constant(self.pick([ONE / 2, ONE, 2 * ONE, 3 * ONE]))

    def made(self, builder, depth=0):
        half = combination([(ONE / 2, self.variable())])
        args = {
            "choice": lambda: (self.formula(depth), self.poly(depth), self.poly(depth)),
            "root": lambda: (self.poly(depth), self.pick([1, 2, 2, 3])),
            "sum": lambda: (self.pick(self.sorts), self.poly(depth)),
            "same": lambda: (self.pick(self.sorts), *self.labels),
            "least": lambda: (self.pick(self.sorts), self.pick([TRUE, self.formula(0)]), self.poly(depth)),
            "product_over": lambda: (self.pick(self.sorts), self.pick([self.poly(0), self.positive(CURRENT)])),
            "power": lambda: (self.pick([self.variable(), self.positive()]), self.pick([self.variable(), half])),
        }.get(builder, lambda: (self.poly(depth),))()
        return args, BUILDERS[builder][0](self.logic, *args)

    def poly(self, depth=1):
        monomials = [math.prod([self.atom(depth) for _ in range(self.pick([0, 1, 1, 2]))], start=UNIT) for _ in "ab"]
        return combination((self.pick(GRID), each) for each in monomials) + self.atom(depth)

    def formula(self, depth=1):
        form = self.pick(["positive", "both", "every"]) if depth else "positive"
        if form == "positive":
            return self.pick([1, -1]) * self.logic.positive(self.poly(depth))
        parts = self.formula(depth - 1), self.formula(depth - 1)
        return self.pick([1, -1]) * (self.logic.both(*parts) if form == "both" else self.every())

    def every(self):
        sort = self.pick(self.sorts)
        return self.logic.every(sort, self.logic.positive(self.poly(0) + self.variable((sort, CURRENT))))

    def scalar(self, *indices):
        """Its value lies in GRID, unless a factor is not proper."""
        x, y = self.variable(*indices), self.variable()
        return self.pick([self.pick(GRID), Quotient(x), quotient(x * y, [Factor(y, self.random.random() < 0.5)])])

    def test(self):
        """Of any vectors."""
        logic, bound, factor = self.logic, self.scalar(), self.scalar()
        relation, summed = self.pick([logic.above, logic.at_least]), self.random.random() < 0.5

        def body(bound, factor, *given):
            if summed:
                return relation(plus(*(vectors.total(logic, each) for each in given)), bound)
            return logic.any_of(vectors.everywhere(logic, lambda x: relation(times(x, x), bound), f) for f in given)

        return Closure(body, (bound, factor))

    def for_vectors(self, frames=FRAMES, binary=False):
        return self.logic.formula(ForVectors(tuple(self.pick(frames)), self.test(), "", binary))

    def for_items(self):
        return self.logic.formula(ForItems(tuple(vectors.number(self.scalar()) for _ in "abc"), self.test(), ""))

    def for_algebras(self, worlds):
        logic, test = self.logic, self.test()
        indices = [(WORLDS, CURRENT)] * isinstance(worlds, Sort)
        f = Vector(worlds, tuple(self.scalar(*indices) for _ in range(vectors.width(worlds))))
        body = Closure(lambda test, f, frame: test(vectors.marginal(logic, f, frame)), (test, f))
        return logic.formula(ForAlgebras(worlds, self.random.random() < 0.5, body, ""))


def instance(draw):
    formula = draw.for_vectors()
    frames = draw.logic.nodes[formula].frames
    indices = [[(WORLDS, draw.pick(draw.labels))] * isinstance(frame, Sort) for frame in frames]
    return formula, [[draw.scalar(*at) for _ in range(vectors.width(x))] for x, at in zip(frames, indices, strict=True)]


def item_witness(draw):
    """Each profile is two numbers of GRID. Some may be listed twice."""
    test = draw.test()
    profiles = lists.listed(lists.listed(vectors.number(draw.pick(GRID)) for _ in "ab") for _ in "abc")
    body = Closure(lambda test, profile: test(*(each.value for each in profile.value)), (test,))
    return [draw.logic.formula(ForItems(profiles, body, ""))]


def infimum(draw):
    def piece():
        sides = [sets.HalfSpace(LINE, (0,), (draw.pick([ONE, -ONE]),), draw.scalar(), strict) for strict in (0, 1)]
        point = sets.Point(LINE, vectors.number(draw.scalar()), draw.logic.positive(draw.variable()))
        return draw.pick([point, *sides, sets.Intersection(LINE, tuple(sides))])

    s = sets.Union(LINE, (piece(), piece()))
    return draw.logic.formula(HasInfimum(Closure(sets.some, (draw.logic, s)))), draw.scalar()


def farkas(draw):
    """Often it just fails to be a contradiction."""
    p, q, weights = draw.poly(0), draw.poly(0), [draw.pick([ONE, ONE, ONE, 2 * ONE, ZERO, -ONE]) for _ in "ab"]
    last = constant(draw.pick([-ONE, ZERO, ZERO, ONE])) - combination(zip(weights, (p, q), strict=True))
    return [draw.pick([draw.logic.positive(x), -draw.logic.positive(-x)]) for x in (p, q, last)], [*weights, ONE]


def propagation(draw):
    """All that is known is true."""
    literals = [draw.formula(0) for _ in "abc"]
    for _ in range(3):
        literals.append(draw.logic.both(*(draw.pick([1, -1]) * x for x in draw.random.sample(literals, 2))))
    known = {x if draw.model.holds(x) else -x for x in draw.random.sample(literals, 2)}
    clause = [draw.pick([1, -1]) * x for x in draw.random.sample(literals, 2)]
    return known, clause, draw.random.choices(literals[3:], k=4)


def summation(draw):
    x = draw.poly()
    return draw.pick(draw.sorts), draw.pick([x, x * x]), draw.pick(draw.labels)


DEFINED = ["choice", "root", "inverse", "exponential", "power", "product_over", "least", "same"]


def separation(draw):
    """With one unknown and entries this small, a solution lies in FINE or multipliers in GRID."""
    bit = draw.logic.atom(Witness(TRUE, 0, True))
    entries = [bit, -bit, UNIT - bit, UNIT, -UNIT]
    return [[draw.pick(entries) for _ in "ab"] for _ in "ab"], [draw.pick([1, 0, -1]) for _ in "ab"]


def nearest(draw):
    """The form is concave, so it is least at a vertex, which lies in GRID."""
    x, y = draw.variable(), draw.variable()
    return [[[-(x * x), -(x * y)], [-(x * y), -(y * y)]]]


ARGUMENTS = {
    "instance": instance,
    "witness": lambda draw: [draw.for_vectors(binary=draw.random.random() < 0.3)],
    "item": lambda draw: (draw.for_items(), draw.random.randint(-1, 3)),
    "item_witness": item_witness,
    "algebra": lambda draw: (draw.for_algebras(PAIR), draw.pick(list(partitions(draw.pick([2, 2, 3]), True))).cells),
    "cases": lambda draw: [draw.pick([draw.for_items(), draw.for_algebras(PAIR), draw.for_vectors([[PAIR]], True)])],
    "infimum": infimum,
    "farkas": farkas,
    "product": lambda draw: (draw.poly(), draw.poly(0)),
    "definition": lambda draw: [draw.pick([draw.atom(), *(draw.made(draw.pick(DEFINED))[1] for _ in "ab")])],
    "logarithm_of_product": lambda draw: (draw.pick([draw.positive(), draw.poly(0)]), draw.positive()),
    "tangent": lambda draw: (draw.positive(), draw.pick([draw.positive(), draw.poly(0), UNIT])),
    "pade": lambda draw: [draw.pick([draw.positive(), draw.poly(0)])],
    "separation": separation,
    "nearest": nearest,
    "index": lambda draw: (draw.logic.every(draw.pick(draw.sorts), draw.formula()), draw.pick(draw.labels)),
    "index_witness": lambda draw: [draw.logic.every(draw.pick(draw.sorts), draw.formula())],
    "summation": summation,
    "exchange": lambda draw: (*draw.random.choices(draw.sorts, k=2), draw.poly()),
    "algebra_witness": lambda draw: [draw.for_algebras(Sort(WORLDS))],
    "propagation": propagation,
}


@pytest.mark.parametrize("rule", OTHERS)
def test_a_rule_gives_true_formulas(rule):
    judged = 0
    for seed in range(100):
        draw = Draw(seed)
        args = ARGUMENTS[rule](draw)
        with suppress(EvidenceError):
            formula = RULES[rule][0](draw.logic, *args)
            assert draw.model.holds(formula), seed
            judged += 1
    assert judged >= 20


def made_of_parts(draw):
    parts = tuple(dict.fromkeys(draw.formula(0) for _ in "abc"))
    position = draw.random.randrange(len(parts))
    return (draw.logic.all_of(parts), position), draw.model.holds(parts[position])


def made_of_atoms(draw):
    terms = [(draw.pick(GRID), [draw.atom(0) for _ in range(draw.random.randrange(4))]) for _ in "abc"]
    return [terms], sum(weight * math.prod(map(draw.model.value, atoms)) for weight, atoms in terms)


def made_root(draw):
    x, index = draw.variable(), draw.pick([1, 2, 3])
    power = math.prod([x] * index, start=UNIT)
    return (power, index), draw.model.value(x) if index % 2 else abs(draw.model.value(x))


def made_variable(draw):
    binary, indices = draw.pick([0, 1]), [(WORLDS, CURRENT)]
    return (TRUE, 0, binary, indices), draw.model.value(draw.logic.atom(Witness(TRUE, 0, bool(binary), tuple(indices))))


def with_meaning(drawn, meaning):
    def make(draw):
        args = drawn(draw)
        return args, meaning(draw.model, *args)

    return make


BUILT = {
    "part": made_of_parts,
    "positive": with_meaning(lambda d: [d.poly()], lambda m, x: m.value(x) > 0),
    "conjunction": with_meaning(
        lambda d: [[d.pick([TRUE, FALSE, d.formula(), d.formula()]) for _ in "ab"]], lambda m, x: all(map(m.holds, x))
    ),
    "every": with_meaning(
        lambda d: (d.pick(d.sorts), d.formula()), lambda m, sort, x: all(m.holds(x, at) for at in m.across(sort, ()))
    ),
    "polynomial": made_of_atoms,
    "variable": made_variable,
    "choice": with_meaning(
        lambda d: (d.pick([TRUE, FALSE, d.formula(), d.formula()]), d.poly(), d.poly()),
        lambda m, test, x, y: m.value(x if m.holds(test) else y),
    ),
    "root": made_root,
    "inverse": with_meaning(lambda d: [d.poly()], lambda m, x: m.value(x) and 1 / m.value(x)),
    "logarithm": with_meaning(lambda d: [d.variable() + constant(2 * ONE)], lambda m, x: numbers.logarithm(m.value(x))),
    "exponential": with_meaning(lambda d: [d.poly(0)], lambda m, x: numbers.exponential(m.value(x))),
    "power": with_meaning(lambda d: (d.variable(), constant(3 * ONE)), lambda m, x, _: m.value(x) ** 3),
    "name": with_meaning(lambda d: [d.pick([1, 2, 7])], lambda m, _: False),
    "same": with_meaning(
        lambda d: (d.pick(d.sorts), d.pick(d.labels), d.pick(d.labels)),
        lambda m, sort, a, b: int(m.member(sort, a, ()) == m.member(sort, b, ())),
    ),
    "product_over": with_meaning(
        lambda d: (d.pick(d.sorts), d.poly(0)),
        lambda m, sort, x: math.prod(m.value(x, at) for at in m.across(sort, ())),
    ),
    "least": with_meaning(
        lambda d: (d.pick(d.sorts), TRUE, d.poly()),
        lambda m, sort, _, x: min(m.value(x, at) for at in m.across(sort, ())),
    ),
    "sum": with_meaning(
        lambda d: (d.pick(d.sorts), d.poly()), lambda m, sort, x: sum(m.value(x, at) for at in m.across(sort, ()))
    ),
}


@pytest.mark.parametrize("builder", BUILDERS)
def test_a_builder_makes_what_it_says(builder):
    judged = 0
    for seed in range(60):
        draw = Draw(seed)
        args, expected = BUILT[builder](draw)
        with suppress(EvidenceError):
            made = BUILDERS[builder][0](draw.logic, *args)
            assert (draw.model.holds if isinstance(made, int) else draw.model.value)(made) == expected, seed
            judged += 1
    assert judged >= 40


# Lines 3 to 15 of every proof below. The goal is a conjunction of quantifiers.
VECTORS, ITEMS, ALGEBRAS, BOUNDED, GAMBLES, ANY_ALGEBRAS, X, AT_WORLD, X_ABOVE_0, EVERY, TWO, TWICE_X, _ = range(3, 16)
START = [
    *(("part", 2, k) for k in range(6)),
    ("variable", 1, 0, 0, ()),
    ("variable", 1, 0, 0, ((1, 1),)),
    ("positive", X),
    ("part", 2, 6),
    ("polynomial", ((2 * ONE, ()),)),
    ("polynomial", ((2 * ONE, (X,)),)),
    ("positive", TWICE_X),
]


def failure(*lines):
    """The kernel's complaint. No proof here is whole, so one with no faulty line stops short."""
    logic = Logic(Clock())
    body = Closure(lambda *_: logic.positive(logic.atom(Witness(TRUE, 9))), ())
    nodes = [
        ForVectors((PAIR,), body),
        ForItems(lists.listed(lists.listed([vectors.number(x)]) for x in BITS), body, ""),
        ForAlgebras(PAIR, False, body, ""),
        HasInfimum(Closure(sets.some, (logic, sets.Intersection(LINE, ())))),
        ForVectors((Sort(WORLDS),), body),
        ForAlgebras(Sort(WORLDS), False, body, ""),
    ]
    every = logic.every(WORLDS, logic.positive(logic.atom(Witness(TRUE, 0, False, ((WORLDS, CURRENT),)))))
    with pytest.raises((EvidenceError, Undecided)) as caught:
        goal = logic.both(*map(logic.formula, nodes), every)
        require_refuted(logic, goal, [Line(name, tuple(args)) for name, *args in (*START, *lines)])
    return str(caught.value)


# For each: arguments that it takes, and then some that it does not.
CASES = {
    "part": [(2, 0), (2, 7), (2, -1), (X_ABOVE_0, 0), (VECTORS, 0), (EVERY, 1), (1, 0)],
    "positive": [(X,), (-X,), (X_ABOVE_0,), (0,), (99,)],
    "conjunction": [((1, -2),), ((X,),), (1,)],
    "every": [(1, X_ABOVE_0), (X, X_ABOVE_0), (1, X)],
    "polynomial": [(((ONE, (X, X)),),), (((ONE, (TWICE_X,)),),), (((ONE, (TWO,)),),), (((1, (X,)),),)],
    "variable": [(1, 0, 1, ((1, 2),)), (0, 0, 0, ()), (X, 0, 0, ()), (1, ONE, 0, ()), (1, 0, 0, ((1,),))],
    "choice": [(X_ABOVE_0, X, TWO), (X, X, TWO), (X_ABOVE_0, X, ONE)],
    "root": [(X, 2), (X, 0), (X, -2), (X, 10**9)],
    "inverse": [(X,), (X_ABOVE_0,), ()],
    "logarithm": [(X,), (ONE,), (X, X)],
    "exponential": [(X,), (X_ABOVE_0,)],
    "power": [(X, TWO), (X, ONE), (X,)],
    "name": [(1,), (0,), (-1,)],
    "same": [(1, 1, 2), (1, X, 2), (1, 1)],
    "product_over": [(1, AT_WORLD), (X, X)],
    "least": [(1, X_ABOVE_0, AT_WORLD), (1, X, AT_WORLD), (1, 1, EVERY)],
    "logarithm_of_product": [(X, TWO), (X, X_ABOVE_0), (X,)],
    "tangent": [(X, TWO), (X, ONE), (X,)],
    "pade": [(X,), (X_ABOVE_0,), (X, X)],
    "sum": [(1, AT_WORLD), (X, X), (1, EVERY)],
    "instance": [
        (VECTORS, ((ONE, (X, ((TWICE_X, 1),))),)),
        (-VECTORS, ((ONE, ONE),)),
        (VECTORS, ((ONE,),)),
        (VECTORS, ((ONE, ONE), (ONE, ONE))),
        (VECTORS, ((ONE, (AT_WORLD, ())),)),
        (VECTORS, ((ONE, (X, ((TWO, 1),))),)),
        (GAMBLES, (((X, ((AT_WORLD, 1),)),),)),
        (ITEMS, ((ONE, ONE),)),
    ],
    "witness": [(VECTORS,), (-VECTORS,), (ITEMS,), (BOUNDED,), (EVERY,)],
    "item": [(ITEMS, 1), (ITEMS, 2), (ITEMS, -1), (-ITEMS, 0), (VECTORS, 0)],
    "item_witness": [(ITEMS,), (-ITEMS,), (VECTORS,)],
    "algebra": [
        (ALGEBRAS, ((0,), (1,))),
        (ALGEBRAS, ((0,),)),
        (ALGEBRAS, ((0, 1), (1,))),
        (ALGEBRAS, ((0, 1, 2),)),
        (ALGEBRAS, ()),
        (-ALGEBRAS, ((0, 1),)),
        (ANY_ALGEBRAS, ((0, 1),)),
    ],
    "cases": [(ALGEBRAS,), (VECTORS,), (-ITEMS,), (ANY_ALGEBRAS,), (EVERY,)],
    "infimum": [(BOUNDED, ONE), (-BOUNDED, ONE), (VECTORS, ONE), (BOUNDED, (AT_WORLD, ()))],
    "farkas": [
        ((X_ABOVE_0, -15), (2 * ONE, ONE)),
        ((X_ABOVE_0, -15), (ONE, ONE)),
        ((X_ABOVE_0, 15), (2 * ONE, -ONE)),
        ((X_ABOVE_0, -15), (ZERO, ZERO)),
        ((X_ABOVE_0, -15), (2 * ONE,)),
        ((EVERY,), (ONE,)),
        ((), ()),
    ],
    "product": [(X, TWO), (X, X_ABOVE_0), (X,)],
    "definition": [(16,), (X,), (TWO,), (TWICE_X,)],
    "separation": [
        (((X, TWO), (TWO, X)), (1, -1)),
        (((X, TWO), (TWO,)), (1, 0)),
        (((X, TWO),), (1, 0)),
        (((X, TWO),), (2,)),
        (((AT_WORLD, TWO),), (0,)),
        (((),), (0,)),
        ((), ()),
    ],
    "nearest": [(((X, TWO), (TWO, X)),), (((X, TWO), (X, X)),), (((X, TWO),),), (((AT_WORLD,),),), ((),)],
    "index": [(EVERY, 2), (-EVERY, 2), (X_ABOVE_0, 2), (EVERY, X)],
    "index_witness": [(EVERY,), (-EVERY,), (VECTORS,)],
    "summation": [(1, AT_WORLD, 2), (1, EVERY, 2), (1, AT_WORLD, X)],
    "exchange": [(1, 2, AT_WORLD), (1, X, AT_WORLD), (1, 2, EVERY)],
    "algebra_witness": [(ANY_ALGEBRAS,), (-ANY_ALGEBRAS,), (ALGEBRAS,), (GAMBLES,)],
    "propagation": [((VECTORS,), ()), ((-VECTORS,), (2,)), ((), (2,)), ((X_ABOVE_0,), (2,)), ((VECTORS,), (ITEMS,))],
}


@pytest.mark.parametrize("name", [*BUILDERS, *OTHERS])
def test_a_line_with_wrong_arguments_is_rejected(name):
    right, *wrong = (failure(("inverse", X), (name, *args)) for args in CASES[name])
    assert "stops short" in right
    assert wrong
    assert [each for each in wrong if "stops short" in each] == []


@pytest.mark.parametrize("name", [*BUILDERS, *OTHERS])
@pytest.mark.parametrize("junk", ["1", None, 0.5, [1], (((((),),),),)])
def test_an_argument_of_no_kind_is_rejected(name, junk):
    right = CASES[name][0]
    for k in range(len(right)):
        assert "wrong kind" in failure(("inverse", X), (name, *right[:k], junk, *right[k + 1 :]))


def test_a_quantifier_that_depends_on_the_current_member_cannot_be_opened():
    logic = Logic(Clock())
    x = vectors.number(Quotient(logic.atom(Witness(TRUE, 0, False, ((WORLDS, CURRENT),)))))
    formula = logic.formula(ForVectors((LINE,), Closure(lambda x, y: logic.above(*x.entries, *y.entries), (x,))))
    for rule, args in (("witness", ()), ("instance", ([[ONE]],))):
        with pytest.raises(EvidenceError, match="index"):
            RULES[rule][0](logic, formula, *args)
        assert RULES[rule][0](logic, logic.formula_at(formula, WORLDS, formula), *args) != TRUE


def test_a_builder_asserts_nothing_and_a_name_must_be_known():
    assert "stops short" in failure(("conjunction", (-1,)), ("conjunction", (-2,)))
    assert "no rule" in failure(("assume", -1))


def test_formulas_that_share_their_parts_are_gone_through_once():
    lines = [("positive", AT_WORLD)]
    for last in range(16, 196, 3):
        lines += [("conjunction", (last, 15)), ("conjunction", (last, -15)), ("conjunction", (-last - 1, -last - 2))]
    assert "stops short" in failure(*lines, ("every", 1, 196), ("index", 197, 2))


def test_a_product_that_would_fill_the_memory_is_rejected():
    atoms = [("variable", 1, k, 0, ()) for k in range(4_000)]
    total = ("polynomial", tuple((fmpq(1), (16 + k,)) for k in range(4_000)))
    assert "too large" in failure(*atoms, total, ("product", 4_016, 4_016))
