"""The kernel's half-spaces and vertices, against brute force."""

from itertools import combinations, product
from random import Random

from flint import fmpq, fmpq_mat

from verifier.core.algebra import Algebra
from verifier.core.clock import Clock
from verifier.core.polynomials import dot, plus, times
from verifier.kernel.logic import Closure, Logic
from verifier.kernel.polyhedra import passing, vertices
from verifier.kernel.sets import HalfSpace, Intersection, Passing, Simplex, member
from verifier.kernel.vectors import Vector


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
