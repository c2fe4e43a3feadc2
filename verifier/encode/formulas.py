"""First-order formulas of real arithmetic, in negation normal form. Equal formulas are one object."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any

from flint import fmpq

from verifier.core import numbers
from verifier.core.errors import Undecided
from verifier.encode.polynomials import ONE, Poly, Symbol, of, total
from verifier.encode.sharing import shared


class Formula:
    """`op` is one of:

    "=", "!=", ">", ">=": `poly op 0`
    "and", "or": of `parts`
    "exists", "forall": the variables `bound`, within their domains, in `parts[0]`
    "in", "not in": an uninterpreted predicate, `bound[0]`, of the polynomials `point`
    """

    __slots__ = ("bound", "exact", "free", "linear", "negated", "op", "parts", "point", "poly", "quantified")
    poly: Poly

    def __init__(
        self, op: str, parts: Sequence[Formula] = (), point: Sequence[Poly] = (), bound: Sequence[Any] = ()
    ) -> None:
        self.op, self.parts, self.point, self.bound = op, tuple(parts), tuple(point), tuple(bound)
        self.negated: Formula | None = None
        if point:
            self.poly = point[0]
        defined = [each for poly in point for each in poly.symbols if each.op]
        inner: list[Formula | Poly] = [*parts, *point]
        self.free: frozenset[Symbol] = inner[0].free if len(inner) == 1 else frozenset().union(*(x.free for x in inner))
        self.linear: bool = all(each.linear for each in inner)
        made_of: list[Formula | Symbol] = [*parts, *defined]
        self.quantified: bool = op in ("exists", "forall") or any(each.quantified for each in made_of)
        self.exact: bool = all(each.exact for each in made_of)
        if op in ("exists", "forall"):
            self.free = self.free.difference(bound)


TRUE, FALSE = Formula("and"), Formula("or")
TRUE.negated, FALSE.negated = FALSE, TRUE
RELATIONS: dict[str, Callable[[Any], bool]] = {
    "=": lambda x: x == 0,
    "!=": lambda x: x != 0,
    ">": lambda x: x > 0,
    ">=": lambda x: x >= 0,
}
_DUAL = {"=": "!=", ">": ">=", "and": "or", "exists": "forall", "in": "not in"}
_DUAL |= {second: first for first, second in _DUAL.items()}


def truth(value: bool) -> Formula:
    return TRUE if value else FALSE


def raw_atom(poly: Poly, op: str) -> Formula:
    """An atom exactly as given, for stating the domains and definitions that `atom` takes for granted."""
    return shared((op, poly), lambda: Formula(op, point=[poly]))


def atom(poly: Poly, op: str) -> Formula:
    if (value := poly.constant) is not None:
        return truth(RELATIONS[op](value))
    if not poly.free and (real := evaluate(poly)) is not None:
        return truth(RELATIONS[op](numbers.sign(real)))
    poly = poly.primitive()
    rising = poly.terms[max(poly.terms)] > 0
    upright = poly if rising else -poly
    if upright.nonnegative:
        if op == (">=" if rising else ">"):
            return truth(rising)
        return _positive(upright) if op in (">", "!=") else negation(_positive(upright))
    return raw_atom(upright if op in ("=", "!=") else poly, op)


def _positive(poly: Poly) -> Formula:
    """For an evidently non-negative polynomial. It is positive just where some monomial has no factor 0."""
    if () in poly.terms:
        return TRUE
    plain = all(len(monomial) == 1 and not monomial[0].nonzero for monomial in poly.terms)
    if plain and (len(poly.terms) == 1 or not any(each.binary for each in poly.symbols)):
        return raw_atom(Poly(dict.fromkeys(poly.terms, 1)), ">")

    def nonzero(symbol: Symbol) -> Formula:
        return symbol.nonzero or atom(of(symbol), "!=")

    return disjunction(conjunction(map(nonzero, monomial)) for monomial in poly.terms)


def evaluate(poly: Poly) -> numbers.Real | None:
    """The value of a polynomial whose symbols are all known constants."""
    values = {each: each.value for each in poly.symbols if each.value is not None}
    if len(values) < len(poly.symbols):
        return None
    return numbers.total(
        fmpq(weight.numerator, weight.denominator) * numbers.product(values[each] for each in monomial)
        for monomial, weight in poly.terms.items()
    )


def _junction(op: str, parts: Iterable[Formula]) -> Formula:
    absorbing = FALSE if op == "and" else TRUE
    kept: dict[Formula, None] = {}
    for part in parts:
        if part is absorbing:
            return absorbing
        kept.update(dict.fromkeys(part.parts) if part.op == op else {part: None})
    if any(part.negated in kept for part in kept):
        return absorbing
    if len(kept) < 2:
        return next(iter(kept), negation(absorbing))
    return shared((op, frozenset(kept)), lambda: Formula(op, list(kept)))


def conjunction(parts: Iterable[Formula]) -> Formula:
    return _junction("and", parts)


def disjunction(parts: Iterable[Formula]) -> Formula:
    return _junction("or", parts)


def both(*parts: Formula) -> Formula:
    return _junction("and", parts)


def either(*parts: Formula) -> Formula:
    return _junction("or", parts)


def implies(premise: Formula, conclusion: Formula) -> Formula:
    return either(negation(premise), conclusion)


def iff(left: Formula, right: Formula) -> Formula:
    return both(implies(left, right), implies(right, left))


def quantifier(op: str, bound: Sequence[Symbol], body: Formula) -> Formula:
    """Variables that the body ignores are dropped, a block that sums to 1 as a whole."""
    used = {block for block in {each.block for each in bound if each.sums_to_one} if not body.free.isdisjoint(block)}
    kept = tuple(each for each in bound if each in body.free or (each.sums_to_one and each.block in used))
    if not kept:
        return body
    if not body.exact:
        raise Undecided("a logarithm lies under a quantifier that cannot be removed")
    return shared((op, kept, body), lambda: Formula(op, [body], bound=kept))


def exists(bound: Sequence[Symbol], body: Formula) -> Formula:
    return quantifier("exists", bound, body)


def predicate(op: str, name: Hashable, point: Sequence[Poly]) -> Formula:
    return shared((op, name, tuple(point)), lambda: Formula(op, point=point, bound=[name]))


def negation(formula: Formula) -> Formula:
    if formula.negated is None:
        op = _DUAL[formula.op]
        if op in RELATIONS:
            result = raw_atom(formula.poly if op in ("=", "!=") else -formula.poly, op)
        elif op in ("and", "or"):
            result = _junction(op, map(negation, formula.parts))
        elif formula.parts:
            result = quantifier(op, formula.bound, negation(formula.parts[0]))
        else:
            result = predicate(op, formula.bound[0], formula.point)
        formula.negated = result
        result.negated = result.negated or formula
    return formula.negated


def conjuncts(formula: Formula) -> Sequence[Formula]:
    return formula.parts if formula.op == "and" else (formula,)


def subformulas(formula: Formula) -> Iterator[Formula]:
    """Each once, through "and" and "or" only."""
    pending, seen = [formula], {formula}
    while pending:
        yield (formula := pending.pop())
        if formula.op in ("and", "or"):
            fresh = [part for part in formula.parts if part not in seen]
            seen.update(fresh)
            pending += fresh


def domain_of(bound: Iterable[Symbol]) -> list[Formula]:
    """What the variables' flags say, except that a binary is a whole number."""
    bound = list(bound)
    signs = [raw_atom(of(each), ">=") for each in bound if each.nonnegative]
    caps = [raw_atom(Poly({(): 1, (each,): -1}), ">=") for each in bound if each.binary]
    blocks = dict.fromkeys(each.block for each in bound if each.sums_to_one)
    return [*signs, *caps, *(raw_atom(total(map(of, block)) - ONE, "=") for block in blocks)]


def with_blocks(symbols: Iterable[Symbol]) -> list[Symbol]:
    """The variables, and the rest of each block that sums to 1, in the order in which they were made."""
    found = set(symbols)
    return sorted(found.union(*{each.block for each in found if each.sums_to_one}))
