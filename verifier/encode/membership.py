"""The formula that says a point is in a set.

A point's denominator is the scale of its cone, so mixing sets is adding points and updating is a change of scale.
"""

from __future__ import annotations

from collections.abc import Sequence

from verifier.encode import quotients as q
from verifier.encode.formulas import (
    TRUE,
    Formula,
    atom,
    both,
    conjunction,
    conjuncts,
    disjunction,
    either,
    exists,
    negation,
    predicate,
)
from verifier.encode.functions import choose
from verifier.encode.polynomials import ONE, ZERO, Poly, Symbol, of, total, variables
from verifier.encode.quotients import Quotient
from verifier.encode.shapes import Shape, conditional, pieces, points
from verifier.encode.sharing import shared


def contains(region: Shape, x: Quotient) -> Formula:
    """Right wherever the point has a value."""
    x = Quotient(x.tops, x.bottom)
    return shared(("contains", region, x), lambda: _contains(region, x))


def _equal(left: Sequence[Poly], right: Sequence[Poly]) -> Formula:
    return conjunction(atom(a - b, "=") for a, b in zip(left, right, strict=True))


def _hidden(region: Shape, scale: Poly) -> tuple[tuple[Symbol, ...], Quotient, Formula]:
    """Variables for a member on a scale, the member, and the formula that it is one."""
    symbols = variables(region.dimension, nonnegative=region.credal)
    point = q.of_symbols(symbols, scale)
    return symbols, point, contains(region, point)


def _rescaled(region: Shape) -> tuple[tuple[Symbol, ...], Quotient, Formula]:
    scale = variables(1, nonnegative=True)
    symbols, point, inside = _hidden(region, of(scale[0]))
    return (*symbols, *scale), point, both(atom(point.bottom, ">"), inside)


def _contains(region: Shape, x: Quotient) -> Formula:
    operands, data = region.operands, region.data
    match region.op:
        case "all":
            return TRUE
        case "simplex":
            return q.is_probability(x)
        case "orthant":
            return both(q.is_nonnegative(x), atom(total(x.tops), ">"))
        case "points":
            return disjunction(both(point.defined, q.compare(x, "=", point)) for point in data)
        case "test":
            inside = contains(region.inner, x)
            return inside if inside is negation(TRUE) else both(inside, data(x))
        case "given":
            return contains(region.inner, x)
        case "opaque":
            return both(q.is_probability(x), predicate("in", data, x.tops))
        case "union" | "intersection":
            return (disjunction if region.op == "union" else conjunction)(contains(each, x) for each in operands)
        case "outside":
            return negation(contains(region.inner, x))
        case "extended":
            return both(q.is_probability(x), contains(region.inner, q.totals(x, data)))
        case "scaled":
            return _scaled(region.inner, data, x)
        case "hull" | "posi":
            return _mixed(region, x)
        case "rays":
            (scale,) = variables(1, nonnegative=True)
            return exists([scale], both(atom(of(scale), ">"), contains(region.inner, Quotient(x.tops, of(scale)))))
        case "sum":
            groups, members, conditions = zip(*(_hidden(each, x.bottom) for each in operands), strict=True)
            sums = [total(column) for column in zip(*(member.tops for member in members), strict=True)]
            return exists([each for group in groups for each in group], both(*conditions, _equal(x.tops, sums)))
        case "marginal":
            symbols, y, inside = _hidden(region.inner, x.bottom)
            return exists(symbols, both(inside, _equal(x.tops, [total(y.tops[k] for k in group) for group in data])))
        case "agreeing":
            symbols, y, inside = _hidden(region.inner, x.bottom)
            gaps, worlds = [a - b for a, b in zip(x.tops, y.tops, strict=True)], range(region.dimension)
            agree = (atom(total(choose(data.together(w, v), gaps[v], ZERO) for v in worlds), "=") for w in worlds)
            return both(q.is_probability(x), exists(symbols, both(inside, *agree)))
        case "updated":
            symbols, y, inside = _rescaled(region.inner)
            weighted = [a * b for a, b in zip(data.tops, y.tops, strict=True)]
            return both(q.is_probability(x), exists(symbols, both(inside, _equal(x.tops, weighted))))
        case "ratios":
            return _among_ratios(region, x)
    raise AssertionError(region.op)


def _among_ratios(region: Shape, x: Quotient) -> Formula:
    gamble, given = region.data
    if region.opaque:  # all members are then on one scale, where a solver can match them with each other
        symbols = variables(region.inner.dimension, simplex=True)
        y = q.of_symbols(symbols)
        value = q.dot(y, gamble) if given is None else conditional(y, gamble, given)
        return exists(symbols, both(contains(region.inner, y), value.defined, q.compare(value, "=", x)))
    symbols, y, inside = _rescaled(region.inner)
    weighted = list(y.tops if given is None else (a * b for a, b in zip(given.tops, y.tops, strict=True)))
    payoff = total(a * b for a, b in zip(gamble.tops, weighted, strict=True))
    return exists(symbols, both(inside, _equal([total(weighted), payoff], [x.bottom, x.top * gamble.bottom])))


def inhabited(region: Shape) -> Formula:
    if region.op in ("hull", "posi", "rays", "scaled", "marginal", "extended", "agreeing", "union"):
        return disjunction(map(inhabited, region.operands))
    if region.op == "sum":
        return conjunction(map(inhabited, region.operands))
    if (found := pieces(region, loosely=True)) is not None:
        return disjunction(point.defined for piece in found for point in piece)
    if region.op == "ratios" and region.data[1] is None:
        return inhabited(region.inner)
    symbols, _, inside = _hidden(region, ONE)
    # Where the set is said to be empty, naming the origin spares a prover from guessing that instance.
    origin = contains(region, Quotient((ZERO,) * region.dimension)) if region.op == "intersection" else negation(TRUE)
    return shared(("inhabited", region), lambda: either(origin, exists(symbols, inside)))


def _scaled(inner: Shape, factor: Quotient, x: Quotient) -> Formula:
    """Dividing the point by the factor keeps the formula linear where multiplying the set would not."""
    options = []
    for direction in (1, -1):
        sign = atom(factor.top.scaled(direction), ">")
        if sign is not negation(TRUE):
            tops = [(top * factor.bottom).scaled(direction) for top in x.tops]
            options.append(both(sign, contains(inner, q.quotient(tops, (x.bottom * factor.top).scaled(direction)))))
    zero = both(atom(factor.top, "="), *(atom(top, "=") for top in x.tops))
    return either(*options, zero if zero is negation(TRUE) else both(zero, inhabited(inner)))


def _convex_parts(region: Shape, copies: int) -> list[Shape]:
    """By Carathéodory's theorem, enough copies of a set that is not convex serve as well as its convex parts."""
    if region.op == "union":
        return [part for each in region.operands for part in _convex_parts(each, copies)]
    if region.op == "points":
        return [points(region.dimension, [point]) for point in region.data]
    return [region] * (1 if region.convex else copies)


def _mixed(region: Shape, x: Quotient) -> Formula:
    """x is a sum of one multiple from each convex part."""
    inner, is_hull = region.inner, region.op == "hull"
    if inner.op == "points" and is_hull and region.dimension == 1:
        sides = (disjunction(both(p.defined, q.compare(p, side, x)) for p in inner.data) for side in ("<=", ">="))
        return conjunction(sides)
    evident = (
        [p.defined for p in inner.data if (p.tops, p.bottom) == (x.tops, x.bottom)] if inner.op == "points" else []
    )
    bound: list[Symbol] = []
    conditions, members = [], []
    for part in _convex_parts(inner, region.dimension + 1):
        (symbol,) = variables(1, nonnegative=True)
        weight = of(symbol)
        bound.append(symbol)
        if part.op == "points" and part.data:
            (point,) = part.data
            members.append(Quotient(tuple(weight * top for top in point.tops), weight * point.bottom))
            conditions.append(either(point.defined, atom(weight, "=")))
            continue
        symbols, member, inside = _hidden(part, weight)
        bound += symbols
        members.append(member)
        absent = _equal([weight, *member.tops], [ZERO] * (region.dimension + 1))
        conditions += [*_weakened(inside, {symbol, *symbols}), either(both(atom(weight, ">"), inside), absent)]
    mass = total(member.bottom for member in members)
    sums = [total(member.tops[k] for member in members) for k in range(region.dimension)]
    weighs = atom(mass - x.bottom, "=") if is_hull else atom(mass, ">")
    return either(*evident, exists(bound, both(*conditions, weighs, _equal(x.tops, sums))))


def _weakened(inside: Formula, own: set[Symbol]) -> list[Formula]:
    """Those conditions on a part that also hold where it is absent. Stated outright, they spare the solver cases."""
    plain = (each for each in conjuncts(inside) if each.op in ("=", ">", ">=") and each.poly.symbols <= own)
    return [atom(each.poly, "=" if each.op == "=" else ">=") for each in plain if () not in each.poly.terms]
