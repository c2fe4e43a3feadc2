"""Lists: their lengths and items, and the passage between them and the lists of the kernel."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from verifier.core.errors import Undecided
from verifier.elaborate.choices import branches, branching, either, merged, provided, through
from verifier.elaborate.formulas import ONE, TRUE, ZERO, across, apply, both, number, rational
from verifier.elaborate.values import Choice, Family, Items, Role, Run, Typed, Value, remembered
from verifier.kernel.terms import CLAIM, NUMBER, Bind, Binder, Listed, ListOf, Op, Term, Type
from verifier.lang import mistakes

Convert = Callable[[Value], Term]
_PLAIN_ENOUGH = (Role.PLAIN, Role.WORLD, Role.CELL, Role.LITERAL)  # items that differ in these are all taken as plain


def run_over(domain: Term, item: Callable[[Term], Value] = Typed, filled: bool = True) -> Items:
    return Items([Run([domain], item, filled)])


def mapped(items: Items, function: Callable[[Value], Value], name: str = "item") -> Items:
    def anew(run: Run) -> Run:
        return Run(run.domains, lambda *terms: function(run.item(*terms)), run.filled, name)

    return Items(anew(each) if isinstance(each, Run) else function(each) for each in items.segments)


def leaves(items: Items) -> list[Value]:
    """A value for each kind of item that the list may hold."""
    if not all(map(_has_one_frame, items.segments)):
        raise Undecided("the items of a list here live on algebras that vary from one to the next")
    return list(_samples(items))


def options(items: Items) -> list[list[Value]]:
    """For each segment, what an item of it may be."""
    return [branches(each.sample if isinstance(each, Run) else each) for each in items.segments]


def _samples(items: Items) -> Iterator[Value]:
    return itertools.chain.from_iterable(options(items))


def _has_one_frame(segment: Value | Run) -> bool:
    if not isinstance(segment, Run):
        return True
    pending, seen = branches(segment.sample), set()
    for value in pending:
        if isinstance(value, Typed) and value.frame and set(value.frame.free) & set(segment.variables):
            return False
        inner = value.listed() if isinstance(value, Family) else value
        if isinstance(inner, Items) and value not in seen:
            seen.add(value)
            pending += _samples(inner)
    return True


def settled(operation: Callable[[Items], Value], sort: Callable[[Value], object], items: Items) -> Value:
    """Applies an operation on all the items. The branches of an item that are of one sort take one kind.

    Where they are of several, the operation means another thing for each. The sort None suits every term.
    """
    for position, (segment, found) in enumerate(zip(items.segments, options(items), strict=True)):
        sorts = {sort(each) for each in found if isinstance(each, Typed)}
        others = [each for each in found if not isinstance(each, Typed) and (sort(each) is not None or not sorts)]
        if len(sorts) + len(others) > 1 or (others and isinstance(segment, Choice)):
            if isinstance(segment, Run):
                raise Undecided("an `if` in a list here has branches of different kinds")
            before, after = items.segments[:position], items.segments[position + 1 :]
            return branching(lambda each: settled(operation, sort, Items([*before, each, *after])), segment)  # noqa: B023
    return operation(items)


def despite(result: Value, items: Items) -> Value:
    """A result that takes nothing from the items, though it has no value unless the test of each `if` has."""
    if not any(isinstance(each, Run | Choice) for each in items.segments):
        return result
    return provided(result, fold(Op.ALL, items, CLAIM, lambda _: TRUE))


def listed(items: Items, kind: Type, convert: Convert) -> Term:
    """The kernel's list. `convert` may only change an item's kind; see `Run`."""
    pieces: list[Term] = []
    for are_runs, group in itertools.groupby(items.segments, lambda each: isinstance(each, Run)):
        terms = tuple(_spelt(x, convert) if isinstance(x, Run) else through(convert, x) for x in group)
        pieces += terms if are_runs else [Listed(kind, terms)]
    if len(pieces) > 1:
        return across(Op.CONCATENATE, ListOf(kind), *pieces)
    return pieces[0] if pieces else Listed(kind, ())


def _spelt(run: Run, convert: Convert) -> Term:
    body = through(convert, run.sample)
    return run.domains[0] if run.variables == (body,) else Bind(Binder.MAP, run.variables, run.domains, body)


def fold(op: Op, items: Items, kind: Type, convert: Convert, neutral: Term | None = None) -> Term:
    """`neutral` is the result for an empty list, on which the kernel's operation has no meaning."""
    terms = listed(items, kind, convert)
    if neutral is None or items.filled:
        return apply(op, terms)
    return apply(Op.IF, apply(Op.EQUAL, apply(Op.LENGTH, terms), ZERO), neutral, apply(op, terms))


def packed(items: Items) -> Run:
    """The list as a run over one list of the kernel, whose items are its own."""
    kind, pack, unpack = _packing(leaves(items))
    return Run([listed(items, kind, pack)], unpack, items.filled)


def _packing(found: Sequence[Value]) -> tuple[Type, Convert, Callable[[Term], Value]]:
    if lists := dict.fromkeys(each for each in found if isinstance(each, Items)):
        kind, pack, unpack = _packing([leaf for each in lists for leaf in leaves(each)])
        filled = all(each.filled for each in lists)

        @remembered
        def pack_list(value: Value) -> Term:
            assert isinstance(value, Items)
            return listed(value, kind, pack)

        if all(isinstance(each, Items) for each in found):
            return ListOf(kind), pack_list, lambda term: run_over(term, unpack, filled)
    typed = [each for each in found if isinstance(each, Typed)]
    kinds = {(x.term.type, x.frame, None if x.role in _PLAIN_ENOUGH else x.role) for x in typed}
    if len(typed) < len(found) or len(kinds) > 1:
        raise Undecided("a list here needs items of one kind, since its length or its order is not fixed")
    model = typed[0] if typed else Typed(ZERO)
    role = model.role if all(each.role is model.role and not each.onto for each in typed) else Role.PLAIN
    return model.term.type, _own_term, lambda term: Typed(term, model.frame, role)


def _own_term(value: Value) -> Term:
    assert isinstance(value, Typed)
    return value.term


def one_run(items: Items) -> Run:
    """The list as a run over one list of the kernel."""
    first = items.segments[0] if len(items.segments) == 1 else None
    return first if isinstance(first, Run) and len(first.domains) == 1 else packed(items)


def length(items: Items) -> Term:
    runs = [each for each in items.segments if isinstance(each, Run)]
    lengths = [apply(Op.LENGTH, _spelt(run, lambda _: ONE) if run.domains[1:] else run.domains[0]) for run in runs]
    if len(runs) < len(items.segments) or not runs:
        lengths.append(number(len(items.segments) - len(runs)))
    return across(Op.ADD, NUMBER, *lengths) if lengths[1:] else lengths[0]


def item_at(items: Items, position: Term) -> Value:
    """Counted from 1."""
    fixed, segments = rational(position), items.segments
    if fixed is not None and fixed.q == 1 and 1 <= fixed <= len(segments):
        before = segments[: int(fixed.p)]
        if (items.written or Items(before).written) and not isinstance(before[-1], Run):
            return before[-1]
    if items.written is not None:
        if fixed is not None or not segments:
            raise mistakes.no_item(fixed, len(segments))
        found = merged(items.written, lambda *terms: apply(Op.ITEM, Listed(terms[0].type, terms), position))
        if found:
            return found
    if len(segments) > 1:
        front, back = Items(segments[: len(segments) // 2]), Items(segments[len(segments) // 2 :])
        onwards = across(Op.ADD, NUMBER, position, across(Op.MULTIPLY, NUMBER, number(-1), length(front)))
        in_front = apply(Op.AT_MOST, position, length(front))
        return either(in_front, partial(item_at, front, position), partial(item_at, back, onwards))
    (only,) = segments
    if not isinstance(only, Run):
        return provided(only, apply(Op.REQUIRED, apply(Op.EQUAL, position, ONE)))
    sample = only.sample
    if isinstance(sample, Typed) and not (sample.onto or sample.over) and _has_one_frame(only):
        return replace(sample, term=apply(Op.ITEM, _spelt(only, _own_term), position))
    in_range = apply(Op.DEFINED, apply(Op.ITEM, _spelt(only, lambda _: ONE), position))
    return provided(only.item(*(apply(Op.ITEM, domain, position) for domain in only.domains)), in_range)


def zipped(lists: Sequence[Items]) -> Value:
    counts = [len(each.written) for each in lists if each.written is not None]
    mistakes.require_one_length(counts)
    if counts:
        columns = [x.written or [item_at(x, number(k + 1)) for k in range(counts[0])] for x in lists]
        rows = Items(map(Items, zip(*columns, strict=True)))
        fits = [apply(Op.EQUAL, length(each), number(counts[0])) for each in lists if each.written is None]
        return provided(rows, apply(Op.REQUIRED, both(*fits))) if fits else rows
    layouts = {tuple(isinstance(segment, Run) for segment in each.segments) for each in lists}
    if len(layouts) > 1 or sum(layouts.pop()) > 1:
        return Items([_side_by_side([one_run(each) for each in lists])])
    aligned = list(zip(*(each.segments for each in lists), strict=True))
    runs = _side_by_side([each for row in aligned for each in row if isinstance(each, Run)])
    rows = Items(runs if isinstance(row[0], Run) else Items(row) for row in aligned)
    return provided(rows, apply(Op.DEFINED, length(rows))) if aligned[1:] else rows


def _side_by_side(runs: Sequence[Run]) -> Run:
    domains = list(dict.fromkeys(domain for run in runs for domain in run.domains))

    def row(*terms: Term) -> Items:
        return Items(run.item(*(terms[domains.index(domain)] for domain in run.domains)) for run in runs)

    return Run(domains, row, any(run.filled for run in runs))


def positions(items: Items) -> Items:
    if items.written is not None:
        return Items(Typed(number(k + 1)) for k in range(len(items.written)))
    return run_over(apply(Op.POSITIONS, listed(items, NUMBER, lambda _: ONE)), filled=items.filled)


def permutations(items: Items) -> Items:
    if items.written is not None:
        mistakes.require_short(math.factorial(min(len(items.written), 20)))
        return Items(map(Items, itertools.permutations(items.written)))
    run = one_run(items)
    return run_over(apply(Op.PERMUTATIONS, *run.domains), lambda order: run_over(order, run.item, run.filled))


def concatenated(lists: Items, as_list: Callable[[Value], Items]) -> Value:
    if lists.written is not None:
        return branching(lambda *parts: Items(x for part in parts for x in as_list(part).segments), *lists.written)
    return flattened(lists, as_list)


def flattened(lists: Items, as_list: Callable[[Value], Items]) -> Items:
    """Their concatenation, as one list of the kernel."""
    run = packed(mapped(lists, lambda each: branching(as_list, each)))
    inner = one_run(as_list(run.sample))
    return run_over(apply(Op.CONCATENATE, *run.domains), inner.item, run.filled and inner.filled)
