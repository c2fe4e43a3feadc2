"""Formulas that range over a set: "some member", inclusion, convexity and bounds. They avoid quantifiers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement

from verifier.encode import functions, shapes
from verifier.encode import quotients as q
from verifier.encode.formulas import (
    FALSE,
    TRUE,
    Formula,
    atom,
    both,
    conjunction,
    disjunction,
    either,
    exists,
    implies,
    negation,
)
from verifier.encode.functions import Substitution
from verifier.encode.membership import contains, inhabited
from verifier.encode.polynomials import ONE, ZERO, Poly, Symbol, constant, of, total, variables
from verifier.encode.quotients import Quotient
from verifier.encode.shapes import Piece, Shape
from verifier.encode.sharing import shared


def coordinates(region: Shape, credal: bool) -> tuple[Symbol, ...]:
    return variables(region.dimension, nonnegative=region.op == "orthant", simplex=credal or region.credal)


def some(region: Shape, test: Callable[[Quotient], Formula], credal: bool = False) -> Formula:
    """Some member passes the test. `credal` says that all members are probabilities."""
    if region.op == "points":
        return disjunction(both(point.defined, test(Quotient(point.tops, point.bottom))) for point in region.data)
    if region.op == "union":
        return disjunction(some(each, test, credal) for each in region.operands)
    if region.op == "ratios" and region.opaque and region.data[1] is None:
        return some(region.inner, lambda y: test(q.dot(y, region.data[0])), credal=True)
    symbols = coordinates(region, credal)
    body = test(q.of_symbols(symbols))
    return _eliminated(region, symbols, body) or exists(symbols, both(contains(region, q.of_symbols(symbols)), body))


def _eliminated(region: Shape, x: Sequence[Symbol], body: Formula) -> Formula | None:
    """The same as "some member x satisfies the body", with x gone; None if corners do not settle that."""
    if body.free.isdisjoint(x):
        return body if body is FALSE else both(body, inhabited(region))
    if body.op in ("and", "or", "exists"):
        inside = [part for part in body.parts if body.op == "or" or not part.free.isdisjoint(x)]
        found = [_eliminated(region, x, part) for part in inside] if body.op == "or" or len(inside) == 1 else [None]
        solved = [each for each in found if each is not None]
        if len(solved) < len(found):
            return None
        if body.op == "and":
            return both(*(part for part in body.parts if part is not inside[0]), *solved)
        return disjunction(solved) if body.op == "or" else exists(body.bound, solved[0])
    if body.op not in ("=", "!=", ">", ">=") or any(
        each.op and not each.free.isdisjoint(x) for each in body.poly.symbols
    ):
        return None
    own = set(x)
    degree = max(sum(each in own for each in monomial) for monomial in body.poly.terms)
    if degree == 1:
        return _by_values(region, x, body)
    return _by_lattice(region, x, body, degree) if body.op == "!=" else None


def _by_values(region: Shape, x: Sequence[Symbol], body: Formula) -> Formula | None:
    """A linear condition on a member is a condition on the set of values of one gamble."""
    columns = body.poly.columns(set(x))
    level, gamble = Quotient((-columns.get(None, ZERO),)), Quotient(tuple(columns.get(each, ZERO) for each in x))
    found = shapes.values(region, gamble, loosely=body.op in (">", "!="))
    if found is None:
        return None
    if body.op == "=":
        return contains(shapes.of_pieces(1, found), level)
    return disjunction(both(end.defined, q.compare(end, body.op, level)) for piece in found for end in piece)


def _by_lattice(region: Shape, x: Sequence[Symbol], body: Formula, degree: int) -> Formula | None:
    """A polynomial of degree d vanishes on a polytope if it does at every average of d corners."""
    found = shapes.pieces(region)
    if found is None or any(len(piece) ** degree > 900 or any(p.bottom != ONE for p in piece) for piece in found):
        return None
    options = []
    for piece in found:
        for chosen in combinations_with_replacement(piece, degree):
            average = [
                total(column).scaled(Fraction(1, degree)) for column in zip(*(p.tops for p in chosen), strict=True)
            ]
            options.append(
                both(*(p.defined for p in chosen), Substitution(dict(zip(x, average, strict=True))).formula(body))
            )
    return disjunction(options)


def intersection(operands: Sequence[Shape]) -> Shape:
    """Listed points stay listed, each guarded by being in the other sets."""
    for position, each in enumerate(operands):
        others = [*operands[:position], *operands[position + 1 :]]
        if each.op == "points":
            return shapes.points(each.dimension, (x.requiring(*(contains(y, x) for y in others)) for x in each.data))
        if each.op == "union" and any(part.op == "points" for part in each.operands) and len(others) == 1:
            return shapes.combined("union", [intersection([part, *others]) for part in each.operands])
    return shapes.combined("intersection", operands)


def subset(inner: Shape, outer: Shape) -> Formula:
    return shared(("subset", inner, outer), lambda: _subset(inner, outer))


def _subset(inner: Shape, outer: Shape) -> Formula:
    if _evidently_within(inner, outer):
        return TRUE
    if inner.op == "union":
        return conjunction(subset(each, outer) for each in inner.operands)
    if outer.op == "intersection":
        return conjunction(subset(inner, each) for each in outer.operands)
    if all(each.op == "hull" and isinstance(each.inner.data, shapes.Ends) for each in (inner, outer)):
        (low, high), (floor, ceiling) = inner.inner.data, outer.inner.data
        return both(q.compare(floor, "<=", low), q.compare(high, "<=", ceiling))
    needs_convex, needs_conic = inner.op in ("hull", "posi"), inner.op in ("posi", "rays")
    if (needs_convex or needs_conic) and (outer.convex or not needs_convex) and (outer.conic or not needs_conic):
        return subset(inner.inner, outer)
    # These are only sufficient. Put beside the exact formula, they let provers match them against premises.
    hints = [subset(inner, each) for each in outer.operands] if outer.op == "union" and inner.op == "hull" else []
    if outer.dimension == 1 and inner.op != "points":
        own, others = shapes.pieces(inner), shapes.pieces(outer)
        if own is not None and others is not None:
            return either(*hints, conjunction(_covered(piece, outer, others) for piece in own))
    if (
        outer.convex
        and outer.op in ("hull", "sum", "updated", "marginal")
        and (own := shapes.pieces(inner)) is not None
    ):
        inner = shapes.points(inner.dimension, (point for piece in own for point in piece))
    return either(*hints, negation(some(inner, lambda x: negation(contains(outer, x)))))


def _covered(piece: Piece, outer: Shape, others: Sequence[Piece]) -> Formula:
    """A closed interval lies in a union of such if its ends do, and the union runs past each of its own ends inside."""

    def runs_past(part: Piece, x: Quotient) -> Formula:
        return conjunction(disjunction(both(p.defined, q.compare(p, side, x)) for p in part) for side in ("<=", ">"))

    ends = conjunction(implies(point.defined, contains(outer, point)) for point in piece)
    if len(others) < 2:
        return ends
    stops = (x for part in others for x in part)
    gaps = (
        implies(both(x.defined, runs_past(piece, x)), disjunction(runs_past(part, x) for part in others)) for x in stops
    )
    return both(ends, *gaps)


def _evidently_within(inner: Shape, outer: Shape) -> bool:
    if inner is outer or outer.op == "all" or (outer.op == "simplex" and inner.credal):
        return True
    if inner.op == "union":
        return all(_evidently_within(each, outer) for each in inner.operands)
    if outer.op == "intersection":
        return all(_evidently_within(inner, each) for each in outer.operands)
    if outer.convex and (parts := _mixed_from(inner)) and all(_evidently_within(part, outer) for part in parts):
        return True
    if outer.op in ("union", "hull", "posi", "rays", "agreeing") and any(
        _evidently_within(inner, x) for x in outer.operands
    ):
        return True
    if inner.op == outer.op and inner.op in ("ratios", "updated", "marginal", "extended") and inner.data == outer.data:
        return _evidently_within(inner.inner, outer.inner)
    return inner.op in ("intersection", "test", "given") and any(_evidently_within(x, outer) for x in inner.operands)


def _mixed_from(region: Shape) -> list[Shape]:
    """The sets of which this is evidently a mixture; none if it is not."""

    def terms(weight: Poly, each: Shape) -> list[tuple[Poly, Shape]]:
        if each.op == "scaled" and each.data.bottom == ONE:
            return terms(weight * each.data.top, each.inner)
        return [x for part in each.operands for x in terms(weight, part)] if each.op == "sum" else [(weight, each)]

    if region.op == "hull":
        return [region.inner]
    found = [term for term in terms(ONE, region) if term[1] is not region]
    mixes = all(weight.nonnegative for weight, _ in found) and total(w for w, _ in found).on_simplex() == ONE
    return [part for _, part in found] if mixes else []


def convex(region: Shape) -> Formula:
    """For the sets that real arithmetic can define, holding all midpoints is the same as being convex."""
    if region.convex:
        return TRUE
    half = Quotient((constant(Fraction(1, 2)),))
    return negation(
        some(region, lambda x: some(region, lambda y: negation(contains(region, q.times(q.add([x, y]), half)))))
    )


def extreme(region: Shape) -> Shape:
    found = shapes.pieces(region)
    if found is not None:
        corners = [point for piece in found for point in piece]

        def others(x: Quotient) -> Shape:
            apart = (point.requiring(negation(q.compare(point, "=", x))) for point in corners)
            return shapes.hull(shapes.points(region.dimension, apart))

        return shapes.points(region.dimension, (x.requiring(negation(contains(others(x), x))) for x in corners))
    whole, minus_one = shapes.hull(region), Quotient((-ONE,))

    def unsplit(x: Quotient) -> Formula:
        def splits(y: Quotient) -> Formula:
            return both(negation(q.compare(x, "=", y)), contains(whole, q.add([x, x, q.times(y, minus_one)])))

        return negation(some(whole, splits))

    return shapes.tested(region, unsplit, "extreme")


def dual(gambles: Shape) -> Shape:
    while gambles.op in ("posi", "rays", "hull"):
        gambles = gambles.inner
    if gambles.op == "union":
        return shapes.combined("intersection", [dual(each) for each in gambles.operands])
    simplex = shapes.shape("simplex", gambles.dimension)
    return shapes.tested(
        simplex, lambda p: negation(some(gambles, lambda f: atom(-q.dot(p, f).top, ">"))), ("dual", gambles)
    )


def bound(op: str, region: Shape) -> Quotient:
    """The infimum ("min") or supremum of a set of values."""
    if (found := shapes.pieces(region, loosely=True)) is not None:
        return shapes.bound(op, found)
    beyond = "<" if op == "min" else ">"

    def passed(level: Poly) -> Formula:
        return some(region, lambda x: q.compare(x, beyond, Quotient((level,))))

    def make() -> Quotient:
        (floor,), (nearer,), (other,) = variables(1), variables(1), variables(1)
        has_value = both(
            inhabited(region), TRUE if region.op == "ratios" else exists([floor], negation(passed(of(floor))))
        )

        def is_bound(level: Poly) -> Formula:
            inside = q.compare(Quotient((level,)), beyond, Quotient((of(nearer),)))
            tight = negation(exists([nearer], both(inside, negation(passed(of(nearer))))))
            return both(negation(passed(level)), tight)

        # Where the set itself has no value, `has_value` means nothing, yet the definition must be one that can be met;
        # see NOTE(total-functions).
        lacking = negation(exists([other], is_bound(of(other))))
        symbol = functions.the(lambda level: either(is_bound(level), both(lacking, atom(level, "="))))
        return Quotient((symbol,), ONE, has_value)

    return shared(("bound", op, region), make)
