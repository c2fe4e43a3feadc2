"""Lists, and the functions that fold them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from verifier.core.errors import Code, Undecided, ValueFault
from verifier.core.terms import SET_KINDS, VECTOR_KINDS, Kind, Op, Term
from verifier.ground import arithmetic
from verifier.ground.context import Context, mismatch
from verifier.ground.kinds import as_claim, as_event, as_index, as_list, as_numeric, placed, single
from verifier.ground.quantifiers import listing, of_every_member, quantify, too_many
from verifier.ground.values import Choice, Function, Items, Loose, Mapped, Text, Value, can_be_event, kind_of
from verifier.lang import mistakes


def comprehension(ctx: Context, names: tuple[str, ...], source: Value, function: Function) -> Value:
    if len(names) == 1:
        if too_many(ctx, source):
            return Mapped(source, names[0], function)
        return Items([ctx.call(function, item) for item in _items(ctx, source)])

    def taken_apart(item: Value) -> Value:
        parts = as_list(item)
        mistakes.require_one_name_each(len(names), len(parts))
        return ctx.call(function, *parts)

    return Items([ctx.branching(taken_apart, item, in_lists=False) for item in _items(ctx, source)])


def _items(ctx: Context, value: Value) -> list[Value]:
    return list(as_list(value) if isinstance(value, Mapped) else listing(ctx, value))


def index(ctx: Context, subject: Value, key: Value) -> Value:
    if isinstance(subject, Items):
        return (
            _labelled(subject, key.text)
            if isinstance(key, Text)
            else subject.items[as_index(ctx, key, len(subject.items))]
        )
    subject = single(ctx, subject)
    if kind_of(subject) not in (*VECTOR_KINDS, Kind.EVENT):
        raise mismatch(subject, "a list or a gamble to index")
    payoffs = subject if isinstance(subject, Term) and subject.kind in VECTOR_KINDS else placed(ctx, subject, ctx.base)
    if kind_of(key) is Kind.NUMBER:
        ctx.depend_on_order()
        return ctx.term(Op.ENTRY, Kind.NUMBER, [payoffs], as_index(ctx, key, payoffs.dimension))
    worlds = ctx.force(as_event(ctx, key))
    touched = payoffs.algebra.touched(worlds)
    if len(touched) != 1 or payoffs.algebra.cells[min(touched)] != worlds:
        message = f"{ctx.worlds.describe(worlds)} is not one of the worlds or cells that this gamble lives on"
        raise ValueFault(Code.INDEX, message, "index by one of them; for an event's probability write `p(A)`")
    return ctx.term(Op.ENTRY, Kind.NUMBER, [payoffs], min(touched))


def _labelled(panel: Items, label: str) -> Value:
    agents = [item for item in panel.items if isinstance(item, Term) and item.op is Op.AGENT]
    found = {agent.key: agent for agent in agents if agent.data.lookup == label}
    mistakes.require_one_agent(label, len(found), [agent.data.lookup for agent in agents])
    return found.popitem()[1]


def length(ctx: Context, value: Value) -> Term:
    if isinstance(value, Items):
        return ctx.number(len(value.unordered))
    if isinstance(value, Loose):
        value = placed(ctx, value, ctx.base)
    if isinstance(value, Term):
        if value.kind in VECTOR_KINDS:
            return ctx.needing(ctx.number(value.dimension), value)
        if value.kind in (*SET_KINDS, Kind.EVENT):
            return ctx.term(Op.COUNT, Kind.NUMBER, [value])
        if value.kind is Kind.ALGEBRA:
            return ctx.number(2 ** len(ctx.force(value)))
    return ctx.needing(ctx.number(len(_items(ctx, value))), value)


def _operands(ctx: Context, args: tuple[Value, ...]) -> list[Value]:
    """What `sum`, `product`, `min` and `max` fold. An event is its indicator, so they fold its payoffs."""
    if len(args) > 1:
        return list(args)
    return _items(ctx, placed(ctx, args[0], ctx.base) if can_be_event(args[0]) else args[0])


def total(ctx: Context, values: Value) -> Value:
    return arithmetic.add(ctx, *_operands(ctx, (values,)))


def product(ctx: Context, values: Value) -> Term:
    return arithmetic.pointwise(ctx, Op.MULTIPLY, _operands(ctx, (values,)))


def least(ctx: Context, *args: Value) -> Term:
    return arithmetic.pointwise(ctx, Op.MINIMUM, _operands(ctx, args))


def greatest(ctx: Context, *args: Value) -> Term:
    return arithmetic.pointwise(ctx, Op.MAXIMUM, _operands(ctx, args))


def ordered(ctx: Context, values: Value) -> Items:
    """Constants are sorted at once, and other items by insertion, as a network of `min` and `max`."""

    def of_pair(op: Op, pair: Sequence[Value]) -> Value:
        return ctx.branching(lambda *sides: arithmetic.pointwise(ctx, op, sides), *pair)

    done = _operands(ctx, (values,))
    if not any(isinstance(each, Choice) for each in done):
        terms, frame = as_numeric(ctx, done)
        with suppress(Undecided):
            known: list[Any] = [None if frame or term.open else ctx.oracle.value(term) for term in terms]
            if all(each is not None for each in known):
                return Items(ctx.term(Op.CONSTANT, Kind.NUMBER, data=each) for each in sorted(known))
        done = list(terms)
    for k in (k for end in range(len(done)) for k in range(end, 0, -1)):
        ctx.clock.tick()
        done[k - 1 : k + 1] = (of_pair(op, done[k - 1 : k + 1]) for op in (Op.MINIMUM, Op.MAXIMUM))
    return Items(done if done[1:] else (of_pair(Op.MINIMUM, [only]) for only in done))


def absolute(ctx: Context, value: Value) -> Term:
    value = single(ctx, value)
    return greatest(ctx, value, arithmetic.negate(ctx, value))


def _fold_claims(ctx: Context, op: Op, claims: Value) -> Term:
    if isinstance(claims, Mapped):
        if op is Op.AND:
            return of_every_member(ctx, claims.name, claims.domain, claims.function)
        return ctx.claim(op, quantify(ctx, Op.EXISTS, claims.name, claims.domain, claims.function))
    return ctx.claim(op, *map(as_claim, as_list(claims)))


def every(ctx: Context, claims: Value) -> Term:
    return _fold_claims(ctx, Op.AND, claims)


def some(ctx: Context, claims: Value) -> Term:
    return _fold_claims(ctx, Op.OR, claims)


def zipped(ctx: Context, *values: Value) -> Items:
    lists = [_items(ctx, value) for value in values]
    mistakes.require_one_length(list(map(len, lists)))
    return Items(map(Items, zip(*lists, strict=True)))


def positions(ctx: Context, values: Value) -> Items:
    return Items(ctx.number(k + 1) for k in range(len(_items(ctx, values))))


def permutations(ctx: Context, values: Value) -> Items:
    items = _items(ctx, values)
    mistakes.require_short(math.factorial(min(len(items), 20)))
    return Items(map(Items, itertools.permutations(items)))
