"""`+ - * / ^` and the order relations, on numbers, gambles, sets and lists."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

from flint import fmpq

from verifier.elaborate.choices import branching, provided
from verifier.elaborate.formulas import FALSE, ONE, ZERO, apply, arguments, number, rational
from verifier.elaborate.kinds import as_list, as_number, as_set, common_frame, is_weighted, may_be_event, meeting
from verifier.elaborate.kinds import placed
from verifier.elaborate.lists import Convert, concatenated, despite, fold, leaves, listed, mapped, options, positions
from verifier.elaborate.lists import settled
from verifier.elaborate.values import SETS, VECTORS, Empty, Family, Items, Role, Typed, Value, kind_of, role_of
from verifier.kernel.terms import EVENT, GAMBLE, GAMBLES, NUMBER, VALUES, Listed, Op, Term

_SCALARS = (NUMBER, VALUES)
_FOLDED_BITS = 10_000  # a longer number is left for the kernel to work out
_ORDERS = {"<": Op.LESS, "<=": Op.AT_MOST, "=": Op.EQUAL, ">=": Op.AT_MOST, ">": Op.LESS}


def _numeric(values: Sequence[Value]) -> tuple[Convert, Term | None]:
    """How to read the values as numbers, or else as gambles on the frame that is returned."""
    if all(kind_of(value) in _SCALARS for value in values):
        return as_number, None
    frame = common_frame(values)
    return partial(placed, frame=frame), frame


def _folded(op: Op, term: Term) -> Term:
    """The term, as a literal if it is plain arithmetic on literals."""
    args = arguments(term, op) or ()
    args = args[0].items if args and isinstance(args[0], Listed) else args
    values = [value for value in map(rational, args) if value is not None]
    if not args or len(values) < len(args):
        return term
    bits = sum(value.height_bits() for value in values)
    if op in (Op.ADD, Op.MINIMUM, Op.MAXIMUM):
        return number(sum(values, fmpq(0)) if op is Op.ADD else min(values) if op is Op.MINIMUM else max(values))
    if op is Op.MULTIPLY and bits < _FOLDED_BITS:
        return number(math.prod(values, start=fmpq(1)))
    if op is Op.DIVIDE and values[1]:
        return number(values[0] / values[1])
    if op is Op.POWER and values[0] and values[1].q == 1 and bits * abs(values[1]) < _FOLDED_BITS:
        return number(values[0] ** int(values[1].p))
    return term


def pointwise(op: Op, items: Items) -> Typed:
    """ADD, MULTIPLY, MINIMUM or MAXIMUM."""
    found = leaves(items)
    convert, frame = _numeric(found)
    neutral = {Op.ADD: ZERO, Op.MULTIPLY: ONE}.get(op) or apply(Op.PROVIDED, ZERO, FALSE)
    if frame is None:
        return Typed(_folded(op, fold(op, items, NUMBER, convert, neutral)) if found else neutral)
    factors = [each for each in found if kind_of(each) not in _SCALARS]
    multiple = op is Op.MULTIPLY and items.written is not None and len(factors) == 1 and is_weighted(factors[0])
    role = Role.WEIGHTED if multiple or (op is Op.ADD and all(map(is_weighted, found))) else Role.PLAIN
    if Role.MIXED in map(role_of, found) or any(
        len({(kind_of(x) in _SCALARS, is_weighted(x)) for x in each}) > 1 for each in options(items)
    ):
        role = Role.MIXED
    return Typed(fold(op, items, GAMBLE, convert, apply(Op.SPREAD, neutral, frame)), frame, role)


def ordered(items: Items) -> Items:
    """Each item needs the values of all, though the length does not."""
    convert, frame = _numeric(leaves(items))
    whole = apply(Op.SORTED, listed(items, GAMBLE if frame else NUMBER, convert))
    return mapped(positions(items), lambda position: Typed(apply(Op.ITEM, whole, as_number(position)), frame))


def unary(op: Op, value: Value) -> Typed:
    """LOG or EXP."""
    convert, frame = _numeric([value])
    return Typed(apply(op, convert(value)), frame, Role.MIXED if role_of(value) is Role.MIXED else Role.PLAIN)


def binary(op: Op, left: Value, right: Value) -> Typed:
    """DIVIDE or POWER."""
    convert, frame = _numeric([left, right])
    role = Role.WEIGHTED if op is Op.DIVIDE and is_weighted(left) and kind_of(right) in _SCALARS else Role.PLAIN
    role = Role.MIXED if Role.MIXED in (role_of(left), role_of(right)) else role
    return Typed(_folded(op, apply(op, convert(left), convert(right))), frame, role)


def _is_set(value: Value) -> bool:
    return kind_of(value) in SETS or isinstance(value, Empty | Family)


def add(items: Items) -> Value:
    return settled(_add, lambda each: (kind_of(each), role_of(each)) if _is_set(each) else "not a set", items)


def _add(items: Items) -> Value:
    found = leaves(items)
    if any(isinstance(each, Items) for each in found):
        return concatenated(items, as_list)
    if found and all(isinstance(each, Empty) for each in found):
        return despite(found[0], items)
    # Unless another set is added, `{}` is the empty event, and beside a gamble `K(A)` is a number.
    beside_gamble = any(kind_of(each) in (EVENT, *VECTORS) for each in found)
    if all(not _is_set(x) or may_be_event(x) or (beside_gamble and role_of(x) is Role.EXPECTATION) for x in found):
        return pointwise(Op.ADD, items)
    sets = meeting(list(map(_summand, found)))
    kind, zero = GAMBLES if sets.frame else VALUES, sets.finite(Items([Typed(ZERO)]))
    role = Role.WEIGHTED if all(map(is_weighted, found)) else Role.PLAIN
    if all(kind_of(each) is NUMBER or role_of(each) is Role.EXPECTATION for each in found):
        role = Role.EXPECTATION
    return Typed(fold(Op.SUMS, items, kind, lambda each: sets.term(_summand(each)), zero), sets.frame, role)


def _summand(value: Value) -> Value:
    return Family(((Items([value]), None),)) if kind_of(value) is EVENT else value


def multiply(left: Value, right: Value) -> Value:
    for factor, other in ((left, right), (right, left)):
        scalar = kind_of(factor) is NUMBER or (kind_of(factor) == VALUES and kind_of(other) not in _SCALARS)
        if scalar and _is_set(other):
            return _scaled(as_number(factor), other)
    return pointwise(Op.MULTIPLY, Items([left, right]))


def _scaled(factor: Term, value: Value) -> Value:
    if isinstance(value, Empty):
        return value if rational(factor) is not None else provided(value, apply(Op.DEFINED, factor))
    members = as_set(value)
    role = Role.WEIGHTED if is_weighted(members) else members.role
    scale, onto = partial(apply, Op.MULTIPLES, factor), members.onto
    return Typed(scale(members.term), members.frame, role, onto and (lambda frame: scale(onto(frame))))


def negate(value: Value) -> Value:
    return multiply(Typed(number(-1)), value)


def divide(left: Value, right: Value) -> Value:
    if _is_set(left) and kind_of(right) in _SCALARS:
        return multiply(binary(Op.DIVIDE, Typed(ONE), right), left)
    return binary(Op.DIVIDE, left, right)


def signed_sum(signs: Sequence[str], first: Value, *others: Value) -> Value:
    terms = (each if sign == "+" else branching(negate, each) for sign, each in zip(signs, others, strict=True))
    return add(Items([first, *terms]))


def product(operators: Sequence[str], first: Value, *others: Value) -> Value:
    for operator, other in zip(operators, others, strict=True):
        first = branching(multiply if operator == "*" else divide, first, other)
    return first


def order(relation: str, left: Value, right: Value) -> Term:
    """`<`, `<=`, `>`, `>=` or `=`, at every world."""
    sides = list(map(_numeric([left, right])[0], (left, right)))
    return apply(_ORDERS[relation], *(reversed(sides) if ">" in relation else sides))
