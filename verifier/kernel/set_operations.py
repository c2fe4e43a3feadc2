"""What each operation on sets means. Maps move inside unions, hulls and sums, where equal sets then show as equal."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from verifier.core.numbers import ONE, ZERO
from verifier.core.polynomials import Quotient, Scalar, minus, plus, times
from verifier.kernel import events
from verifier.kernel.logic import FALSE, TRUE, Closure, Formula, Frame, HasInfimum, Least, Logic, Sort
from verifier.kernel.polyhedra import outermost, vertices
from verifier.kernel.sets import Blend, Each, Hull, Image, Intersection, Map, Passing, Point, Posi, Preimage, Rays, Set
from verifier.kernel.sets import Simplex, Sums, Union, Whenever, across, alternatives, anything, blend, each_part
from verifier.kernel.sets import exists, fails, family, intersection, is_conic, is_convex, is_points, lacking, member
from verifier.kernel.sets import mixed, some, union
from verifier.kernel.vectors import LINE, BadInput, NoValue, Partial, Vector, divided, everywhere, filled, inner
from verifier.kernel.vectors import mixture, non_negative, number, pointwise, refined, require, require_coarser, scaled
from verifier.kernel.vectors import shared, witnesses

ONLY_MEMBER, SHARE = "only member", "share of a mixture"  # names of variables, as a guide to provers
_MOST_SUMS = 64  # of corners that are written out; either way the set is the same


def _generators(s: Set, makers: tuple[type[Hull | Posi | Rays], ...]) -> Set:
    if isinstance(s, Each):
        return union(s.frame, (replace(s, inner=each) for each in alternatives(_generators(s.inner, makers))))
    if isinstance(s, Union):
        return union(s.frame, (_generators(part, makers) for part in s.parts))
    return _generators(s.inner, makers) if isinstance(s, makers) else s


def hull(s: Set) -> Set:
    generators = _generators(s, (Hull,))
    return generators if is_convex(generators) else Hull(s.frame, generators)


def posi(s: Set) -> Set:
    return s if is_convex(s) and is_conic(s) else Posi(s.frame, _generators(s, (Hull, Posi, Rays)))


def rays(s: Set) -> Set:
    return union(s.frame, (each if is_conic(each) else Rays(s.frame, each) for each in alternatives(s)))


def corners(s: Set) -> list[Point] | None:
    """The points of which it is the union or the hull, if it is."""
    parts = alternatives(s.inner if isinstance(s, Hull) else s)
    points = [part for part in parts if isinstance(part, Point)]
    return points if len(points) == len(parts) else None


def sums(logic: Logic, sets: Sequence[Set]) -> Set:
    """The sum of hulls is the hull of the sums."""
    frame, lists = shared(each.frame for each in sets), [each for each in map(corners, sets) if each is not None]
    hulls = any(isinstance(each, Hull) for each in sets)
    if len(lists) < len(sets) or math.prod(map(len, lists)) > _MOST_SUMS or (hulls and not all(map(is_convex, sets))):
        return sets[0] if len(sets) == 1 else Sums(frame, tuple(sets))
    points = (
        Point(frame, pointwise(plus, *(x.vector for x in chosen)), logic.all_of(x.guard for x in chosen))
        for chosen in product(*lists)
    )
    return hull(union(frame, points)) if hulls else union(frame, points)


def image(logic: Logic, s: Set, m: Map) -> Set:
    if isinstance(s, Union):
        return union(m.frame, (image(logic, part, m) for part in s.parts))
    if isinstance(s, Each):
        return across(logic, s.sort, lambda member: image(logic, s.at(logic, member), m))
    if isinstance(s, Blend) and not m.divisor:
        return blend(logic, s.sort, lambda member: hull(image(logic, s.at(logic, member), m)))
    if isinstance(s, Hull):
        return hull(image(logic, s.inner, m))
    if isinstance(s, Sums) and not m.divisor:
        return sums(logic, [image(logic, part, m) for part in s.parts])
    if isinstance(s, Image) and m.frame == LINE not in (s.frame, s.inner.frame) and not (m.divisor or s.map.divisor):
        weights = pointwise(times, s.map.weights, refined(logic, m.weights, s.inner.frame))
        return image(logic, s.inner, Map(weights, LINE))
    if not isinstance(s, Point):
        varies = any(isinstance(x, Quotient) for x in m.weights.entries)  # then corners keep the image linear
        if varies and (listed := polytope(logic, s)) != s:
            return image(logic, listed, m)
        return s if m.frame == s.frame and m.factor() == ONE else Image(m.frame, s, m)
    mass = inner(logic, m.divisor, s.vector) if m.divisor else ONE
    guard = logic.both(s.guard, logic.above(mass, ZERO))
    if guard == FALSE:
        return Union(m.frame, ())
    return Point(m.frame, divided(logic, m.linear(logic, s.vector), mass, True), guard)


def polytope(logic: Logic, s: Set) -> Set:
    """The same set, with each small polytope of probabilities in it as the hull of its vertices."""
    if isinstance(s, Union | Sums):
        parts = [polytope(logic, part) for part in s.parts]
        return union(s.frame, parts) if isinstance(s, Union) else sums(logic, parts)
    if isinstance(s, Hull | Image):
        inside = polytope(logic, s.inner)
        return s if inside == s.inner else hull(inside) if isinstance(s, Hull) else image(logic, inside, s.map)
    found = vertices(logic, s)
    return s if found is None else hull(union(s.frame, found))


def multiples(logic: Logic, factor: Vector, s: Set) -> Set:
    return image(logic, s, Map(filled(s.frame, factor.entries[0]), s.frame))


def marginals(logic: Logic, s: Set, frame: Frame) -> Set:
    require_coarser(frame, s.frame)
    return image(logic, s, Map(filled(s.frame, ONE), frame))


def renormalised(logic: Logic, s: Set, weights: Vector, frame: Frame, divisor: Vector) -> Partial[Set]:
    """What `Map` asks for is tested, and not taken from the types; see NOTE(closures)."""
    defined = require(logic.both(non_negative(logic, divisor), subset(logic, s, Simplex(s.frame))))
    return Partial(image(logic, s, Map(weights, frame, divisor)), defined)


def conditionals(logic: Logic, worlds: Frame, s: Set, f: Vector, event: events.Event) -> Partial[Set]:
    given, uncut = events.indicator(logic, worlds, event, s.frame)
    values, defined = renormalised(logic, s, pointwise(times, f, given), LINE, given)
    return Partial(values, logic.both(uncut, defined))


def extension(logic: Logic, worlds: Frame, s: Set, frame: Frame) -> Set:
    totals = marginals(logic, s, frame)
    agreeing = totals if frame == worlds else Preimage(worlds, totals, Map(filled(worlds, ONE), frame))
    return intersection(worlds, [Simplex(worlds), agreeing])


def interval(logic: Logic, low: Vector, high: Vector) -> Set:
    ordered = everywhere(logic, logic.at_least, high, low)
    return hull(union(LINE, [Point(LINE, low, ordered), Point(LINE, high, ordered)]))


def dual(logic: Logic, s: Set) -> Set:
    """Mixtures and multiples ask for nothing that their parts do not."""
    if isinstance(s, Union):
        return intersection(s.frame, [Simplex(s.frame), *(dual(logic, part) for part in s.parts)])
    if isinstance(s, Hull | Posi | Rays):
        return dual(logic, s.inner)
    return intersection(s.frame, [Simplex(s.frame), Passing(s.frame, Closure(_accepts, (logic, s)), convex=True)])


def _accepts(logic: Logic, s: Set, p: Vector) -> Formula:
    return -some(logic, s, Closure(_loses, (logic, p)))


def _loses(logic: Logic, p: Vector, f: Vector) -> Formula:
    return logic.above(ZERO, inner(logic, p, f))


def extreme(logic: Logic, s: Set) -> Set:
    found = vertices(logic, s) or ((points := corners(hull(polytope(logic, s)))) and outermost(points))
    if found is not None:
        return union(s.frame, found)
    return intersection(s.frame, [s, Passing(s.frame, Closure(_is_extreme, (logic, hull(s))))])


def _is_extreme(logic: Logic, convex: Set, x: Vector) -> Formula:
    """A mixture of other members is the midpoint of two different mixtures."""
    return -some(logic, convex, Closure(_has_mirror, (logic, convex, x)))


def _has_mirror(logic: Logic, s: Set, x: Vector, y: Vector) -> Formula:
    mirror = pointwise(lambda a, b: minus(plus(a, a), b), x, y)
    return logic.given(-everywhere(logic, logic.equal, x, y), lambda: member(logic, s, mirror))


def convex(logic: Logic, s: Set) -> Formula:
    return TRUE if is_convex(s) else -exists(logic, [LINE], Closure(_has_gap, (logic, s)), SHARE)


def _has_gap(logic: Logic, s: Set, share: Vector) -> Formula:
    weight = share.entries[0]
    between = logic.both(logic.above(weight, ZERO), logic.above(ONE, weight))
    return logic.both(between, exists(logic, [s.frame] * 2, Closure(_is_gap, (logic, s, share))))


def _is_gap(logic: Logic, s: Set, share: Vector, x: Vector, y: Vector) -> Formula:
    between = mixture([share.entries[0], minus(ONE, share.entries[0])], [x, y])
    return logic.both(member(logic, s, x), member(logic, s, y), -member(logic, s, between))


def nonempty(logic: Logic, s: Set) -> Formula:
    if isinstance(s, Hull | Posi | Rays):
        return nonempty(logic, s.inner)
    if isinstance(s, Union | Sums):
        return (logic.any_of if isinstance(s, Union) else logic.all_of)(nonempty(logic, part) for part in s.parts)
    if isinstance(s, Each):
        return -each_part(logic, s, Closure(lacking, (nonempty, logic, ())))
    return some(logic, s, Closure(anything, ()))


def subset(logic: Logic, a: Set, b: Set) -> Formula:
    shared([a.frame, b.frame])
    if _evidently_within(a, b):
        return TRUE
    if isinstance(a, Union):
        return logic.all_of(subset(logic, part, b) for part in a.parts)
    if isinstance(a, Each):
        return each_part(logic, a, Closure(fails, (Closure(lacking, (subset, logic, (b,))),)))
    if isinstance(a, Hull | Posi | Rays) and _is_closed_under(a, b):
        return subset(logic, a.inner, b)
    return -some(logic, a, Closure(fails, (Closure(member, (logic, b)),)), "" if a.frame == LINE else "member")


def _is_closed_under(maker: Hull | Posi | Rays, s: Set) -> bool:
    return (isinstance(maker, Rays) or is_convex(s)) and (isinstance(maker, Hull) or is_conic(s))


def _evidently_within(a: Set, b: Set) -> bool:
    if a == b or (isinstance(b, Simplex) and _mass(a) == ONE):
        return True
    if isinstance(a, Union):
        return all(_evidently_within(part, b) for part in a.parts)
    if isinstance(b, Intersection):
        return all(_evidently_within(a, part) for part in b.parts)
    if isinstance(a, Hull | Posi | Rays) and _is_closed_under(a, b) and _evidently_within(a.inner, b):
        return True
    if isinstance(a, Intersection) and (b in a.parts or any(_evidently_within(part, b) for part in a.parts)):
        return True
    if isinstance(a, Image) and isinstance(b, Image) and a.map == b.map:
        return _evidently_within(a.inner, b.inner)
    if isinstance(b, Union):
        return any(_evidently_within(a, part) for part in b.parts)
    return isinstance(b, Hull | Posi | Rays) and _evidently_within(a, b.inner)


def _mass(s: Set) -> Scalar | None:
    """The total of each member, if it is evident that they have one total and no negative entry."""
    if isinstance(s, Simplex) or (isinstance(s, Image) and s.map.divisor == s.map.weights and s.frame == s.inner.frame):
        return ONE
    if isinstance(s, Hull):
        return _mass(s.inner)
    if isinstance(s, Image):
        factor, mass = s.map.factor(), _mass(s.inner)
        whole = len({each if isinstance(each, Sort) else each.space for each in (s.frame, s.inner.frame)}) == 1
        return times(factor, mass) if whole and factor is not None and factor >= 0 and mass is not None else None
    if not isinstance(s, Intersection | Union | Sums):
        return None
    known = [mass for mass in map(_mass, s.parts) if mass is not None]
    if not known or (len(known) < len(s.parts) and not isinstance(s, Intersection)):
        return None
    return plus(*known) if isinstance(s, Sums) else known[0] if all(each == known[0] for each in known) else None


def only(logic: Logic, s: Set) -> Partial[Vector]:
    if isinstance(s, Point):
        return Partial(s.vector, s.guard)
    sure = [point.vector for point in corners(polytope(logic, s)) or () if point.guard == TRUE]
    if any(everywhere(logic, logic.equal, sure[0], x) == FALSE for x in sure):
        raise BadInput("a set of several members stands where one is required")
    inhabited = exists(logic, [s.frame], Closure(member, (logic, s)), ONLY_MEMBER)
    (x,) = witnesses(logic, -inhabited, [s.frame])
    return Partial(x, logic.both(inhabited, subset(logic, s, Point(s.frame, x))))


def infimum(logic: Logic, s: Set) -> Partial[Vector]:
    if isinstance(s, Sums):
        terms, conditions = zip(*(infimum(logic, part) for part in s.parts), strict=True)
        return Partial(pointwise(plus, *terms), logic.all_of(conditions))
    if isinstance(whole := s, Blend):
        x, defined = logic.abstracted(whole.sort, lambda member: infimum(logic, whole.at(logic, member)))
        return Partial(mixed(logic, [whole.sort], ONE, x), logic.every(whole.sort, defined))
    s = hull(s)
    s = s.inner if isinstance(s, Hull) else s
    if not all(map(is_points, alternatives(s))):
        bounded = logic.formula(HasInfimum(Closure(some, (logic, s))))
        return Partial(witnesses(logic, bounded, [LINE])[0], bounded)
    if not (points := [_lowest(logic, each) for each in alternatives(s)]):
        raise NoValue
    least, found = points[0].vector.entries[0], points[0].guard
    for point in points[1:]:
        lower = logic.both(point.guard, logic.either(-found, logic.above(least, point.vector.entries[0])))
        least, found = logic.choose(lower, point.vector.entries[0], least), logic.either(found, point.guard)
    return Partial(number(least), found)


def _lowest(logic: Logic, s: Set) -> Point:
    sorts, point = family(s)
    assert isinstance(point, Point)
    for sort in reversed(sorts):
        least = logic.atom(Least(sort, point.guard, logic.flat(point.vector.entries[0])))
        point = Point(LINE, number(Quotient(least)), -logic.every(sort, -point.guard))
    return point


def supremum(logic: Logic, s: Set) -> Partial[Vector]:
    least, defined = infimum(logic, multiples(logic, number(-ONE), s))
    return Partial(scaled(-ONE, least), defined)


def chosen(logic: Logic, condition: Formula, then: Set, otherwise: Set) -> Set:
    def guarded(guard: Formula, s: Set) -> Set:
        if isinstance(s, Point):
            return replace(s, guard=logic.both(guard, s.guard))
        return intersection(s.frame, [Whenever(s.frame, guard), s])

    return union(then.frame, [guarded(condition, then), guarded(-condition, otherwise)])
