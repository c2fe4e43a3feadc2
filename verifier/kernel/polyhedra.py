"""Sets that are given by linear tests: their half-spaces, and their vertices."""

from collections.abc import Iterable, Sequence

from verifier.core.errors import Undecided
from verifier.core.numbers import ONE, ZERO, Real, total
from verifier.core.polynomials import Monomial, Poly, Quotient, combination, minus, quotient, times
from verifier.kernel.logic import TRUE, Choice, Closure, Conjunction, Formula, Frame, Logic, Named, Positive, Sort
from verifier.kernel.sets import HalfSpace, Intersection, Passing, Point, Set, Simplex, Test, intersection, member
from verifier.kernel.sets import union
from verifier.kernel.vectors import LINE, Vector, witnesses

# Past these limits a set keeps the description that it has.
_MOST_EXTREMA, _MOST_CELLS, _MOST_VERTICES = 5, 16, 48
_Vertex = tuple[tuple[Real, ...], int]  # with a bit for each half-space on whose border it lies


def passing(logic: Logic, frame: Frame, test: Test) -> Set:
    """The vectors that pass. Where the test is linear, they are described by half-spaces."""
    if isinstance(frame, Sort):
        return Passing(frame, test)
    first = len(logic.atoms) + 1  # no proof can make this name, so these atoms are new, and come in order
    (x,) = witnesses(logic, logic.formula(Named((first,))), [frame])
    try:
        return _described(logic, frame, test(x), range(first, first + len(frame)))
    except Undecided:
        return Passing(frame, test)


def _described(logic: Logic, frame: Frame, formula: Formula, entries: range) -> Set:
    """An atom that was made before the entries cannot depend on them."""
    logic.clock.tick()
    node = logic.nodes[abs(formula)]
    if isinstance(node, Conjunction):
        parts = (_described(logic, frame, part if formula > 0 else -part, entries) for part in node.parts)
        return (intersection if formula > 0 else union)(frame, parts)
    if not isinstance(node, Positive):
        raise Undecided("a test has a quantifier")
    if (split := _without_extremum(logic, node.poly, entries)) is not None:
        return _described(logic, frame, split if formula > 0 else -split, entries)
    weights, first = dict[int, dict[Monomial, Real]](), entries.start
    for monomial, weight in (node.poly if formula > 0 else -node.poly).terms.items():
        late = monomial if len(monomial) == 1 and monomial[0] in entries else [x for x in monomial if abs(x) >= first]
        if len(late) > 1 or (late and late[0] not in entries):
            raise Undecided("a test is not linear")
        position = late[0] - first if late else -1
        weights.setdefault(position, {})[monomial[: len(monomial) - len(late)]] = weight
    found = {k: x[()] if len(x) == 1 and () in x else quotient(Poly(x)) for k, x in sorted(weights.items())}
    offset = found.pop(-1, ZERO)
    return HalfSpace(frame, tuple(found), tuple(found.values()), offset, formula > 0)


def _without_extremum(logic: Logic, poly: Poly, entries: range) -> Formula | None:
    """`min(a, b) > 0` is `a > 0 and b > 0`, and so on. None unless the polynomial has such a term."""
    choices = [m[0] for m in poly.terms if len(m) == 1 and m[0] >= entries.stop]
    if not 0 < len(choices) <= _MOST_EXTREMA or not isinstance(choice := logic.atoms[choices[0]], Choice):
        return None
    weight, gap, atom = poly.terms[choices[0],], choice.then - choice.otherwise, Poly({(choices[0],): ONE})
    if choice.condition not in (greatest := logic.positive(gap), logic.positive(-gap)):
        return None
    options = (combination([(ONE, poly), (weight, each - atom)]) for each in (choice.then, choice.otherwise))
    either = (choice.condition == greatest) == (weight > 0)
    return (logic.any_of if either else logic.all_of)(map(logic.positive, options))


def vertices(logic: Logic, s: Set) -> list[Point] | None:
    """By the double description method, if the set is evidently a small polytope of probabilities."""
    if Simplex(s.frame) not in (s.parts if isinstance(s, Intersection) else [s]):
        return None
    if isinstance(s.frame, Sort) or (count := len(s.frame)) > _MOST_CELLS:
        return None
    described = passing(logic, s.frame, Closure(member, (logic, s)))
    found = _clipped(count, described.parts if isinstance(described, Intersection) else [described])
    return None if found is None else [Point(s.frame, Vector(s.frame, point)) for point in found]


def outermost(points: Sequence[Point]) -> list[Point] | None:
    """Of a few plain points: those that no weights make of the others. Equal ones may be written differently."""
    if len(points) > _MOST_CELLS or any(p.guard != TRUE or Quotient in map(type, p.vector.entries) for p in points):
        return None
    kept = []
    for point in points:
        others = [each.vector.entries for each in points if each.vector.entries != point.vector.entries]
        rows = zip(zip(*others, strict=True), point.vector.entries, strict=False)
        gaps = ([times(sign, minus(y, x)) for y in row] for row, x in rows for sign in (ONE, -ONE))
        sides = (HalfSpace(LINE, tuple(range(len(others))), tuple(gap), ZERO, False) for gap in gaps)
        if (weights := _clipped(len(others), sides)) is None:
            return None
        kept += [] if weights else [point]
    return kept


def _clipped(count: int, halves: Iterable[Set]) -> list[tuple[Real, ...]] | None:
    """The vertices of what closed half-spaces leave of a simplex."""
    found: list[_Vertex] = [(tuple(ONE * (j == k) for j in range(count)), 2**count - 1 - 2**k) for k in range(count)]
    for position, half in enumerate(halves):
        if not isinstance(half, HalfSpace) or half.strict or len(found) > _MOST_VERTICES:
            return None
        numbers = [x for x in (half.offset, *half.weights) if not isinstance(x, Quotient)]
        if len(numbers) <= len(half.weights):
            return None
        weights = list(zip(half.positions, numbers[1:], strict=True))
        heights = [numbers[0] + total(weight * point[k] for k, weight in weights) for point, _ in found]
        found = _cut(found, heights, 2 ** (count + position))
    return [point for point, _ in found]


def _cut(found: list[_Vertex], heights: list[Real], bit: int) -> list[_Vertex]:
    """Those that are not below the border, and one where it crosses each edge."""
    pairs = list(zip(found, heights, strict=True))
    kept = [(p, tight if height else tight | bit) for (p, tight), height in pairs if height >= 0]
    for (p, p_tight), up in [each for each in pairs if each[1] > 0]:
        for (q, q_tight), down in [each for each in pairs if each[1] < 0]:
            shared = p_tight & q_tight
            if sum(tight & shared == shared for _, tight in found) == 2:  # the least face with both is an edge
                kept.append((tuple((up * b - down * a) / (up - down) for a, b in zip(p, q, strict=True)), shared | bit))
    return kept
