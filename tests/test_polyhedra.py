"""The kernel's half-spaces and vertices, against brute force."""

from itertools import combinations, product
from random import Random

from flint import fmpq, fmpq_mat

from verifier.core.algebra import Algebra
from verifier.core.clock import Clock
from verifier.core.polynomials import Quotient, dot, plus, times
from verifier.kernel.logic import TRUE, Closure, Logic, Witness
from verifier.kernel.polyhedra import outermost, passing, vertices
from verifier.kernel.sets import HalfSpace, Intersection, Passing, Point, Simplex, member
from verifier.kernel.vectors import LINE, Vector, number


def small(random, count):
    return tuple(fmpq(random.choice([-2, -1, 0, 0, 1, 1, 2])) for _ in range(count))


def corners(rows, count):
    """Each point of the simplex that lies on enough borders to be fixed by them, and within all the half-spaces."""
    rows = [*rows, *(tuple(fmpq(j == k) for j in range(count)) for k in range(count))]
    for chosen in combinations(rows, count - 1):
        if (matrix := fmpq_mat([[1] * count, *map(list, chosen)])).det():
            point = tuple(matrix.solve(fmpq_mat([[1], *[[0]] * (count - 1)])).entries())
            if all(dot(row, point) >= 0 for row in rows):
                yield point


def test_the_vertices_are_those_that_brute_force_finds():
    """Small whole weights make many borders meet at one point, and many polytopes flat or empty."""
    counts = set()
    for seed in range(300):
        random = Random(seed)
        count = random.randint(1, 5)
        frame, rows = Algebra.finest(count), [small(random, count + 1) for _ in range(random.randint(0, 4))]
        rows += [tuple(-x for x in row) for row in rows[: random.random() < 0.3]]
        halves = (HalfSpace(frame, tuple(range(count)), row[1:], row[0], False) for row in rows)
        found = vertices(Logic(Clock()), Intersection(frame, (Simplex(frame), *halves)))
        expected = set(corners([tuple(row[0] + x for x in row[1:]) for row in rows], count))
        if found is not None:
            assert sorted(each.vector.entries for each in found) == sorted(expected), seed
            counts.add(len(found))
    assert counts >= set(range(10))


def test_the_outermost_points_are_in_no_hull_of_the_others():
    """By Caratheodory's theorem, a point of the plane that is a mixture is one of at most three points."""

    def is_mixture(x, ys):
        matrix = fmpq_mat([[1] * len(ys), *map(list, zip(*ys, strict=True))])
        normal, target = matrix.transpose() * matrix, fmpq_mat([[1], *([each] for each in x)])
        weights = normal.solve(matrix.transpose() * target) if normal.det() else None
        return weights is not None and matrix * weights == target and min(weights.entries()) >= 0

    frame, counts = Algebra.finest(2), set()
    for seed in range(200):
        random = Random(seed)
        given = [small(random, 2) for _ in range(random.randint(1, 8))]
        some = [ys for k in (2, 3) for ys in combinations(given, k)]
        expected = [x for x in given if not any(x not in ys and is_mixture(x, ys) for ys in some)]
        assert [p.vector.entries for p in outermost([Point(frame, Vector(frame, x)) for x in given])] == expected, seed
        counts.add((len(expected), len(expected) < len(given)))
    assert counts >= {(1, False), (3, True), (5, True)}


def test_points_that_depend_on_a_variable_have_no_list_of_outermost_ones():
    logic = Logic(Clock())
    x, (zero, one) = logic.atom(Witness(TRUE, 0)), (Point(LINE, number(fmpq(k))) for k in (0, 1))
    assert outermost([zero, one, Point(LINE, number(Quotient(x)))]) is None
    assert outermost([zero, one, Point(LINE, number(fmpq(2)), logic.positive(x))]) is None


def test_an_open_set_has_no_list_of_vertices():
    frame = Algebra.finest(2)
    above = HalfSpace(frame, (0,), (fmpq(1),), fmpq(0), True)
    assert vertices(Logic(Clock()), Intersection(frame, (Simplex(frame), above))) is None
    assert vertices(Logic(Clock()), above) is None


def test_half_spaces_hold_just_what_passes_the_test():
    def value(logic, seed, x, depth):
        random = Random(seed)
        if not depth:
            return dot(small(random, 3), [*x.entries, fmpq(1)])
        a, b = (value(logic, random.random(), x, random.randrange(depth)) for _ in "ab")
        least, greatest = (logic.choose(logic.above(a, b), *pair) for pair in ((b, a), (a, b)))
        other = logic.choose(logic.above(a, fmpq(0)), a, b)
        return times(small(random, 1)[0], random.choice([least, greatest, least, greatest, plus(a, b), other]))

    def test(logic, seed, x):
        sides = (value(logic, seed + k / 2, x, 3) for k in (0, 1))
        return (logic.above if seed % 2 else logic.at_least)(*sides)

    frame, described = Algebra.finest(2), 0
    for seed in range(150):
        logic = Logic(Clock())
        s = passing(logic, frame, Closure(test, (logic, seed)))
        described += not isinstance(s, Passing)
        for entries in product(map(fmpq, (-1, 0, 2)), repeat=2):
            assert member(logic, s, Vector(frame, entries)) == test(logic, seed, Vector(frame, entries)), seed
    assert described >= 60
