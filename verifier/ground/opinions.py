"""What the rows of a table say about given worlds: each agent's algebra and statements, with rounding removed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from verifier.core.algebra import Algebra, Event
from verifier.core.decimals import write_decimal
from verifier.core.errors import Code, InputError, Span
from verifier.core.numbers import approximate
from verifier.ground.phrases import Phrases, ends, leaves
from verifier.ground.worlds import Scale, Worlds
from verifier.tables.panel import Entry, Layout, Panel, Range, Reply, fault, quoted
from verifier.tables.ranges import read_range

MOST_MEMBERS = 10_000_000  # worlds, added up over a table's distinct events and algebras


class Statement(NamedTuple):
    event: Event
    lower: fmpq
    upper: fmpq
    span: Span


@dataclass(frozen=True)
class Opinion:
    """The probabilities on all the worlds that meet the statements."""

    name: str  # for display
    label: str  # as the table has it
    span: Span
    algebra: Algebra
    statements: tuple[Statement, ...]
    rescaled: bool = False


@dataclass(frozen=True)
class Placed:
    opinions: tuple[Opinion, ...]
    notes: tuple[str, ...]


def place(panel: Panel, worlds: Worlds, tolerance: fmpq) -> Placed:
    """While a scale is being discovered and lacks a cut, this only notes the cuts and gives no opinions."""
    placer = _Placer(panel, worlds, tolerance)
    if isinstance(worlds, Scale) and worlds.missing:
        return Placed((), ())
    opinions = tuple(map(placer.opinion, panel.replies))
    notes = [f"{panel.title}: {note}" for note in (*panel.notes, *placer.notes[:1])]
    if count := sum(opinion.rescaled for opinion in opinions):
        notes.append(
            f"rescaled {count} of {len(opinions)} replies in {panel.title} whose totals missed 100% by rounding"
        )
    return Placed(opinions, tuple(notes))


def ranges_of(entry: Entry) -> list[Range]:
    """The ranges that an entry mentions."""
    if isinstance(entry.event, Range):
        return [entry.event]
    return [written.values for written in map(read_range, leaves(entry.event, read_range)) if written]


class _Placer:
    def __init__(self, panel: Panel, worlds: Worlds, tolerance: fmpq) -> None:
        self.panel, self.worlds, self.tolerance = panel, worlds, tolerance
        self.notes: list[str] = []
        self._members = 0
        self._algebras: dict[frozenset[Event], Algebra] = {}
        phrases = Phrases(worlds)
        entries = panel.mentions()
        self._events = {entry.event: self._event(entry, phrases) for entry in entries}
        self._ranges: dict[Range | str, Range] = {}
        if isinstance(worlds, Scale) and panel.layout is Layout.SURVEY:
            _require_tiling(worlds, panel)
        elif isinstance(worlds, Scale) and panel.layout is Layout.EVENTS:
            _require_one_unit(entries)
            self._ranges = {entry.event: x.values for entry in entries if (x := read_range(entry.heading))}

    def _event(self, entry: Entry, phrases: Phrases) -> Event:
        if isinstance(entry.event, str):
            try:
                event = phrases.event(entry.event)
            except InputError as error:
                error.span = entry.named_at
                raise
        elif isinstance(self.worlds, Scale):
            event = self.worlds.between(*ends(self.worlds, entry.event))
        else:
            message = "this table gives values of a quantity, but the worlds are named"
            raise fault(message, "use it with a quantity, such as `quantity x`", self.panel.header)
        self._spend(len(event))
        return event

    def _spend(self, members: int) -> None:
        self._members += members
        if self._members > MOST_MEMBERS:
            message = f"the events and algebras of this table hold more than {MOST_MEMBERS:,} worlds in all"
            raise InputError(Code.LIMIT, message, "use fewer distinct bounds, or a larger step", self.panel.header)

    def opinion(self, reply: Reply) -> Opinion:
        statements = tuple(Statement(self._events[x.event], x.lower, x.upper, x.span) for x in reply.entries)
        events = [each.event for each in statements]
        if self.panel.layout is Layout.EVENTS:
            _require_distinct(reply, events)
            if isinstance(self.worlds, Scale):
                self._check_neighbours(reply, self.worlds)
        algebra = self._generated(frozenset(events))
        name = f"{self.panel.name} #{reply.label}" if self.panel.layout is Layout.SURVEY else reply.label
        opinion = Opinion(name, reply.label, reply.span, algebra, statements)
        partition = len(events) == len(algebra) and set(events) == set(algebra.cells)
        if partition and all(entry.precise for entry in reply.entries) and self.panel.layout is not Layout.QUANTILES:
            return _without_rounding(opinion, self.tolerance)
        return opinion

    def _generated(self, events: frozenset[Event]) -> Algebra:
        if events not in self._algebras:
            self._spend(self.worlds.count)
            self._algebras[events] = generated(events, self.worlds.count)
        return self._algebras[events]

    def _check_neighbours(self, reply: Reply, scale: Scale) -> None:
        own = [(self._ranges[entry.event], entry) for entry in reply.entries if entry.event in self._ranges]
        total = sum((entry.lower for entry in reply.entries), fmpq(0))
        pairs = list(neighbours(own))
        # Bins that were meant as a partition, whose total would otherwise go unchecked.
        bins = len(pairs) + 1 == len(reply.entries) > 2 and all(entry.precise for entry in reply.entries)
        for (below, first), (above, second) in pairs:
            both = f"the ranges {quoted(first.heading)} and {quoted(second.heading)}"
            closed = below.high_included and above.low_included
            if closed and above.low is not None and below.high == above.low:
                shared = f"{both} both hold {write_decimal(above.low)}"
                remedy = "if they should not, write bins as `[1, 2)` or `1 to <2`"
                if bins and (total > 1 or (total < 1 and self._covers(reply))):
                    message = f"{shared}, and those of {quoted(reply.label)} total {_percent(total)}"
                    raise fault(message, remedy, second.span)
                self.notes.append(f"{shared}; {remedy}")
            elif (closed or abs(total - 1) <= self.tolerance) and self._is_gap(reply, scale, below, above):
                raise fault(f"{both} of {quoted(reply.label)} leave a gap", _gap_remedy(scale, above), second.span)

    def _covers(self, reply: Reply) -> bool:
        return len(frozenset().union(*(self._events[entry.event] for entry in reply.entries))) == self.worlds.count

    def _is_gap(self, reply: Reply, scale: Scale, below: Range, above: Range) -> bool:
        """Not if the agent speaks of it, or if it holds one of the table's events, on which the agent is silent."""
        between = scale.between(ends(scale, below)[1], ends(scale, above)[0])
        if scale.step is not None or any(self._events[entry.event] >= between for entry in reply.entries):
            return False
        return not any(event <= between for event in self._events.values())


def _gap_remedy(scale: Scale, above: Range) -> str:
    step = f"declare the step in which the values are written, as `quantity {scale.name} step 0.1` or `--step 0.1`; "
    if above.low == above.high:
        return step + "if these are the levels of quantiles, write them as `5%`"
    return step + "or make the ranges meet, as `[1, 1.5)` and `[1.5, 2)` do"


def _percent(share: fmpq) -> str:
    written = write_decimal(100 * share)
    return f"about {approximate(100 * share)}%" if "/" in written else f"{written}%"


def neighbours(own: list[tuple[Range, Entry]]) -> Iterator[tuple[tuple[Range, Entry], tuple[Range, Entry]]]:
    """The pairs of ranges, next to each other from the left, that share one value at most."""
    for left, right in pairwise(sorted(own, key=lambda pair: (pair[0].low is not None, pair[0].low or 0))):
        if left[0].high is not None and right[0].low is not None and left[0].high <= right[0].low:
            yield left, right


def generated(events: frozenset[Event], count: int) -> Algebra:
    """The coarsest partition of `count` worlds in which every event is a union of cells."""
    signatures: list[list[int]] = [[] for _ in range(count)]
    for number, event in enumerate(events):
        for world in event:
            signatures[world].append(number)
    cells: dict[tuple[int, ...], list[int]] = {}
    for world, signature in enumerate(signatures):
        cells.setdefault(tuple(signature), []).append(world)
    return Algebra(map(frozenset, cells.values()))


def percent_signs(texts: Sequence[str]) -> dict[bool, str]:
    """A range whose bounds have a percent sign, and one whose bounds have none, as far as there are such."""
    found = ((read_range(leaf), text) for text in reversed(texts) for leaf in leaves(text, read_range))
    return {written.percent: text for written, text in found if written and written.percent is not None}


def _require_one_unit(entries: list[Entry]) -> None:
    signs = percent_signs([entry.heading for entry in entries])
    if len(signs) > 1:
        message = f"{quoted(signs[True])} has a percent sign, but {quoted(signs[False])} has none"
        span = next(entry.named_at for entry in entries if entry.heading == signs[False])
        raise fault(message, "write all the ranges in one unit", span)


def _require_distinct(reply: Reply, events: list[Event]) -> None:
    seen: dict[Event, Entry] = {}
    for entry, event in zip(reply.entries, events, strict=True):
        if not event:
            remedy = "correct it, or use a finer step if it is a range"
            raise fault(f"the event {quoted(entry.heading)} can never happen", remedy, entry.named_at)
        if (first := seen.setdefault(event, entry)) is not entry:
            where = "in another column" if first.span == entry.span else f"at line {first.span.line}"
            message = f"{quoted(reply.label)} already spoke of {quoted(entry.heading)} {where}"
            raise fault(message, "keep one of the two", entry.span)


def _without_rounding(opinion: Opinion, tolerance: fmpq) -> Opinion:
    """Rescales the probabilities of a partition, if their total misses 1 by no more than the tolerance."""
    total = sum((each.lower for each in opinion.statements), fmpq(0))
    if total == 1:
        return opinion
    if abs(total - 1) > tolerance or not total:
        message = f"the probabilities of {quoted(opinion.label)} total {_percent(total)}, not 100%"
        remedy = f"correct them, or allow more than {write_decimal(100 * tolerance)}% for rounding with `--tolerance`"
        raise fault(message, remedy, opinion.span)
    statements = tuple(x._replace(lower=x.lower / total, upper=x.upper / total) for x in opinion.statements)
    return replace(opinion, statements=statements, rescaled=True)


def _require_tiling(scale: Scale, panel: Panel) -> None:
    """The survey's bins must cover the quantity with no gap, overlap or empty bin."""
    entries = panel.replies[0].entries
    cuts = [ends(scale, ranges_of(entry)[0]) for entry in entries]
    remedy = f"declare the step in which the bins are written, as `quantity {scale.name} step 0.1`"
    if scale.step == fmpq(1, 10):
        remedy = "restore the header as it was published"
    for (first, (_, high)), (second, (low, following)) in pairwise(zip(entries, cuts, strict=True)):
        if high is None or low is None or high != low:
            wrong = "leave a gap" if high and low and high < low else "overlap"
            raise fault(f"the bins `{first.heading}` and `{second.heading}` {wrong}", remedy, panel.header)
        if following is not None and following <= low:
            raise fault(f"the bin `{second.heading}` holds no value", remedy, panel.header)
    if cuts[-1][1] is not None:
        message = f"no bin lies above `{entries[-1].heading}`"
        raise fault(message, "restore the top bin, such as `F5_0`", panel.header)
