"""Comprehensions with a filter or with several `for`, and image sets; see NOTE(clauses)."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from verifier.core.errors import InputError, NotConstant, Undecided, ValueFault
from verifier.core.terms import SET_KINDS, VECTOR_KINDS, Kind, Op, Term
from verifier.ground import arithmetic, lists, relations, sets
from verifier.ground.context import Context
from verifier.ground.kinds import as_claim, as_list, as_numeric, as_sets, common_frame, placed
from verifier.ground.probe import probe
from verifier.ground.values import Choice, Empty, Family, Function, Items, Mapped, NoMembers, Structure, Value, kind_of

_VARIES = "the length of a list here depends on a variable"
_NUMERIC = (Kind.NUMBER, Kind.EVENT, *VECTOR_KINDS)


class Folding(NamedTuple):
    """What to make of a `for`, an `if` and an item. `unit` also identifies the rest."""

    combine: Callable[[Value], Value]  # a list of results
    when: Callable[[Term, Callable[[], Value]], Value]
    unit: Function
    source: Callable[[Value], Value] = lambda domain: domain
    finite: bool = False  # whether an infinite set is an error


class Sifted(Items):
    """A list that only a fold can use. `walk` takes a `Folding`, and is determined by the key of `clauses`."""

    has_choice = False

    def __init__(self, walk: Callable[[Folding], Value], clauses: Structure) -> None:
        Structure.__init__(self, clauses)
        self.walk = walk

    def __getattr__(self, name: str) -> object:
        if name == "unordered":
            raise NotConstant(_VARIES)
        raise AttributeError(name)


class NoGambles(Items):
    """What a filter leaves of gambles on a frame, if that is none of them. A fold of it is a gamble all the same."""

    def __init__(self, frame: Term) -> None:
        super().__init__(())
        Structure.__init__(self, frame)
        self.frame = frame


def ranging(ctx: Context, folding: Folding, names: tuple[str, ...], domain: Value, rest: Function) -> Value:
    """One `for`."""

    def of_item(item: Value) -> Value:
        return as_list(lists.comprehension(ctx, names, Items([item]), rest))[0]

    def over(source: Value) -> Value:
        if isinstance(source, Sifted):
            return source.walk(folding._replace(unit=Function(of_item, names, [rest])))
        source = folding.source(source)
        closed_event = kind_of(source) is Kind.EVENT and not source.open
        if isinstance(source, Term) and closed_event and ctx.oracle.value(source) is None:  # as a filter with no value
            return folding.when(ctx.needing(ctx.truth(True), source), partial(over, ctx.event(ctx.worlds.omega)))
        may_map = kind_of(source) in SET_KINDS and not (source.open or folding.finite or names[1:])
        if isinstance(source, Term) and may_map and ctx.oracle.members(source) is None:
            return ctx.branching(folding.combine, Mapped(source, names[0], rest))
        return ctx.branching(folding.combine, lists.comprehension(ctx, names, source, rest))

    return ctx.branching(over, domain, in_lists=False)


def comprehension(ctx: Context, names: tuple[str, ...], source: Value, function: Function) -> Value:
    """With one `for` and no filter."""
    if not isinstance(source, Sifted):
        return lists.comprehension(ctx, names, source, function)

    def walk(folding: Folding) -> Value:
        def item(*row: Value) -> Value:
            return ctx.call(folding.unit, ctx.call(function, *row))

        return ranging(ctx, folding, names, source, Function(item, function.site, [function, folding.unit]))

    return Sifted(walk, Items([source, function]))


def listed(ctx: Context, clauses: Sifted) -> Value:
    """The plain list, if each filter can be evaluated."""
    lacking: list[Term] = []

    def when(test: Term, rest: Callable[[], Value]) -> Value:
        if test.open:
            raise NotConstant(_VARIES)
        if (passes := ctx.oracle.value(test)) is None:
            lacking.append(test)
            with suppress(ValueFault):  # so that the list has the kind, and may have the length, that is asked of it
                return rest()
        return rest() if passes else Items(())

    def joined(parts: Value) -> Value:
        return arithmetic.add(ctx, Items(()), *as_list(parts))

    try:
        items = clauses.walk(Folding(joined, when, Function(lambda item: Items([item]), "listed")))
    except Undecided:
        return clauses
    if isinstance(items, Items) and not items.unordered:
        with suppress(Undecided, InputError):
            found = _samples(ctx, clauses)
            if found and all(kind_of(each) in VECTOR_KINDS for each in found):
                items = NoGambles(common_frame(ctx, found))
    return Choice(lacking[0], items, items) if lacking else items


def _fold(ctx: Context, clauses: Sifted, combine: Callable[[Value], Value], nothing: Value, unit: Function) -> Value:
    def when(test: Term, rest: Callable[[], Value]) -> Value:
        return ctx.chosen(test, rest, lambda: nothing, partial(_merged, ctx))

    unit = Function(unit.apply, unit.site, [unit, nothing])
    return clauses.walk(Folding(combine, when, unit, finite=kind_of(nothing) is not Kind.CLAIM))


def _merged(ctx: Context, test: Term, item: Value, nothing: Value) -> Value:
    """One term, so that a fold need not branch on each filter."""
    if isinstance(item, Choice):
        return ctx.branching(lambda branch: _merged(ctx, test, branch, nothing), item)
    if kind_of(item) is Kind.CLAIM or isinstance(item, Empty):
        return ctx.either(test, item, nothing)
    if kind_of(item) not in (*_NUMERIC, *(SET_KINDS if isinstance(nothing, Empty) else ())):
        raise NotConstant(_VARIES)
    if not isinstance(nothing, Empty):
        sides, frame = as_numeric(ctx, [item, nothing])
        sides = [placed(ctx, each, frame) for each in sides] if frame else sides
        return ctx.term(Op.IF, Kind.GAMBLE if frame else Kind.NUMBER, [test, *sides], frame=frame)
    if kind_of(item) is Kind.EVENT and not isinstance(nothing, NoMembers):
        assert isinstance(item, Term)
        return ctx.term(Op.IF, Kind.EVENT, [test, item, ctx.event(frozenset())], frame=ctx.base)
    members, none = as_sets(ctx, [item, nothing])
    return ctx.like(Op.IF, members, test, members, none)


def _claims(ctx: Context, every: bool, clauses: Sifted, test: Function) -> Term:
    return as_claim(_fold(ctx, clauses, partial(lists.every if every else lists.some, ctx), ctx.truth(every), test))


def _extreme(ctx: Context, name: str, clauses: Sifted) -> Value:
    """An item that is filtered out counts as a bound on those that are not."""

    def padded(op: Op, pad: Value) -> Value:
        def combine(items: Value) -> Value:
            return arithmetic.pointwise(ctx, op, [*as_list(items), pad])

        return _fold(ctx, clauses, combine, pad, Function(lambda item: item, op))

    op, opposite = (Op.MINIMUM, Op.MAXIMUM) if name == "min" else (Op.MAXIMUM, Op.MINIMUM)
    some = _claims(ctx, False, clauses, Function(lambda _: ctx.truth(True), "true"))
    result = ctx.branching(partial(padded, op), padded(opposite, ctx.number(0)))
    return _needing(ctx, result, ctx.claim(Op.OR, some, ctx.claim(Op.CONSTANT)))


def _needing(ctx: Context, result: Value, claim: Term) -> Value:
    def tied(value: Value) -> Value:
        return ctx.needing(value, claim) if isinstance(value, Term) else ctx.provided(value, claim)

    return ctx.branching(tied, result)


def folded(ctx: Context, name: str, function: Callable[..., Value], *args: Value) -> Value:
    """A built-in function, which goes through the clauses of its one argument if it is a fold that can."""
    clauses = args[0]
    if isinstance(clauses, NoGambles) and len(args) == 1 and name in ("sum", "product", "min", "max"):
        return placed(ctx, function(clauses), clauses.frame)
    if len(args) > 1 or not isinstance(clauses, Sifted):
        return function(*args)
    same = Function(lambda item: item, name)
    if name == "len":
        return _fold(ctx, clauses, partial(lists.total, ctx), ctx.number(0), Function(lambda _: ctx.number(1), name))
    if name in ("all", "any"):
        tested = _claims(ctx, True, clauses, Function(lambda _: ctx.truth(True), "true"))
        return ctx.needing(_claims(ctx, name == "all", clauses, same), tested)
    if name in ("min", "max"):
        return _extreme(ctx, name, clauses)
    neutral: dict[str, Value] = {"sum": ctx.number(0), "product": ctx.number(1), "union": Empty(), "hull": NoMembers()}
    return _fold(ctx, clauses, function, neutral[name], same) if name in neutral else function(*args)


def _samples(ctx: Context, clauses: Sifted) -> list[Value]:
    """What an item may be, whatever the filters say."""
    found: list[Value] = []

    def regardless(_: Term, rest: Callable[[], Value]) -> Value:
        with suppress(InputError):
            return rest()
        return ctx.truth(True)

    def record(item: Value) -> Value:
        found.append(item)
        return ctx.truth(True)

    def source(domain: Value) -> Value:
        if isinstance(domain, Term) and domain.kind in SET_KINDS:
            return Items([domain.member(Op.VARIABLE, None)])
        return ctx.event(ctx.worlds.omega) if kind_of(domain) is Kind.EVENT else domain

    unit = Function(lambda item: ctx.branching(record, item, in_lists=False), "sample")
    probe(clauses.walk(Folding(partial(lists.some, ctx), regardless, unit, source)), set())
    return found


def image(ctx: Context, clauses: Sifted) -> Value:
    """The set of the items. It has no value unless they all have."""

    def of(items: Value) -> Value:
        if not isinstance(items, Sifted) and as_list(items):
            return ctx.branching(partial(sets.literal, ctx), *as_list(items))
        domain = _all_like(ctx, _samples(ctx, clauses))
        if not isinstance(items, Sifted):
            return _none_of(ctx, domain)
        if domain is None:
            raise NotConstant(_VARIES)

        def reached(member: Value) -> Term:
            return _claims(ctx, False, clauses, Function(partial(relations.equal, ctx, member), "is", [member]))

        members = sets.builder(ctx, "member", domain, Function(reached, "image", [clauses]))
        # An item equals itself unless it has no value.
        own = Function(lambda item: relations.equal(ctx, item, item), "has a value")
        return _needing(ctx, members, _claims(ctx, True, clauses, own))

    return ctx.branching(of, listed(ctx, clauses), in_lists=False)


def _all_like(ctx: Context, samples: Sequence[Value]) -> Term | None:
    """A set of all that is of their kind, if there is one."""
    together = sets.literal(ctx, *samples)
    if isinstance(together, Family) and all(kind_of(each) is Kind.EVENT for each in samples):
        return ctx.base
    if not isinstance(together, Term) or (together.frame and together.frame.open):
        return None
    if together.kind is Kind.EVENT:
        return ctx.event(ctx.worlds.omega)
    return ctx.term(Op.UNIVERSE, together.kind, frame=together.frame)


def _none_of(ctx: Context, domain: Term | None) -> Value:
    if domain is None:
        return NoMembers()
    if domain.kind is Kind.ALGEBRA:
        return Family([(Items(()), None)])
    return ctx.event(frozenset()) if domain.kind is Kind.EVENT else ctx.like(Op.FINITE, domain)
