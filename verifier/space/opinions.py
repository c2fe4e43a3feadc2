"""What the rows of a table say about given worlds: each agent's algebra and statements, with rounding removed."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from verifier.core.algebra import Algebra, Event
from verifier.core.decimals import write_decimal
from verifier.core.errors import Code, InputError, Span
from verifier.core.numbers import ZERO
from verifier.space.phrases import Phrases, ends, leaves, pieces
from verifier.space.rounding import require_no_stray_column, without_rounding
from verifier.space.scale import Scale
from verifier.space.worlds import Assignments, Worlds
from verifier.tables.histograms import Touch, as_histograms, bins_of, precedes
from verifier.tables.panel import Entry, Layout, Panel, Range, Reply, fault, quoted
from verifier.tables.ranges import Written, read_range
from verifier.tables.units import one_unit

MOST_MEMBERS = 10_000_000  # worlds, added up over a table's distinct events and algebras
_OTHER = re.compile(
    r"(?:all |any )?others?(?: outcomes?| candidates?| \(.*\))?|(?:some|any|every)(?:thing|one) else|"
    r"(?:the )?rest|none of (?:these|the above)",
    re.IGNORECASE,
)


class Statement(NamedTuple):
    event: Event
    lower: fmpq
    upper: fmpq
    span: Span
    fixed: bool = False  # a 0 that no one estimated, and that is never widened


@dataclass(frozen=True)
class Opinion:
    """The probabilities on all the worlds that meet the statements."""

    name: str  # for display
    label: str  # as the table has it
    span: Span
    algebra: Algebra
    statements: tuple[Statement, ...]
    rescaled: bool = False
    quantiles: bool = False  # whether the statements are points of a cumulative distribution


@dataclass(frozen=True)
class Placed:
    opinions: tuple[Opinion, ...]
    notes: tuple[str, ...]


def place(panel: Panel, worlds: Worlds, tolerance: fmpq) -> Placed:
    """While a scale is being discovered and lacks a cut, this only notes the cuts and gives no opinions."""
    placer = _Placer(panel, worlds, tolerance)
    if isinstance(worlds, Scale) and worlds.missing:
        return Placed((), ())
    opinions = placer.opinions()
    notes = [*panel.notes, *placer.notes]
    if count := sum(opinion.rescaled for opinion in opinions):
        notes.append(f"rescaled {count} of {len(opinions)} replies whose totals missed 100% by rounding")
    return Placed(opinions, tuple(f"{panel.title}: {note}" for note in notes))


def relations(statement: Statement) -> list[tuple[str, fmpq]]:
    """What a statement says of its event's probability, less what goes without saying."""
    if statement.lower == statement.upper:
        return [("=", statement.lower)]
    return [(">=", statement.lower)] * (statement.lower > 0) + [("<=", statement.upper)] * (statement.upper < 1)


def written_in(text: str) -> list[Written]:
    """The ranges that a phrase mentions."""
    return [written for written in map(read_range, leaves(text, read_range)) if written]


def ranges_of(entry: Entry) -> list[Range]:
    return [entry.event] if isinstance(entry.event, Range) else [each.values for each in written_in(entry.event)]


def is_other(text: str) -> bool:
    """Whether a name stands for whatever its agent did not name."""
    return _OTHER.fullmatch(text) is not None


class _Placer:
    def __init__(self, panel: Panel, worlds: Worlds, tolerance: fmpq) -> None:
        self.panel, self.worlds, self.tolerance = panel, worlds, tolerance
        self.notes: list[str] = []
        self._members = 0
        self._algebras: dict[frozenset[Event], Algebra] = {}
        self._phrases, entries = Phrases(worlds), panel.mentions()
        self._open: set[Range | str] = set()  # the events that hold an `other`
        self._events = {entry.event: self._event(entry) for entry in entries}
        self._bins = bins_of(entries) if isinstance(worlds, Scale) else []
        self._replies = panel.replies
        if isinstance(worlds, Scale) and panel.layout is Layout.SURVEY:
            _require_tiling(worlds, panel)
        elif isinstance(worlds, Scale):
            unit_of((entry.heading, entry.named_at) for entry in entries)
            spelt, touch = as_histograms(panel)
            if touch:
                self._note_touch(touch, worlds)
                self._replies = spelt.replies
                self._events |= {x.event: self._event(x) for x in spelt.mentions() if x.event not in self._events}

    def _note_touch(self, touch: Touch, scale: Scale) -> None:
        both = f"the bins {quoted(touch.below.heading)} and {quoted(touch.above.heading)}"
        if scale.step is not None and (touch.edge / scale.step).q == 1:
            edge, step = write_decimal(touch.edge), write_decimal(scale.step)
            message = f"{both} both hold {edge}, which is a possible value with steps of {step}"
            raise fault(message, "write bins that do not touch, as `0 to <10`; or use no step", touch.above.named_at)
        self.notes.append("read bins that touch as a histogram: they hold all the weight, and a shared edge has none")

    def _event(self, entry: Entry) -> Event:
        """Without the part that an `other` stands for, which differs from agent to agent."""
        if isinstance(entry.event, str):
            parts = pieces(entry.event, "or")
            named = [part for part in parts if not is_other(part) or isinstance(self.worlds, Assignments)]
            try:
                if len(named) < len(parts) and (len(parts) == 1 or self._phrases.simple(entry.event) is None):
                    self._open.add(entry.event)
                    event = frozenset[int]().union(*map(self._phrases.event, named))
                else:
                    event = self._phrases.event(entry.event)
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

    def opinions(self) -> tuple[Opinion, ...]:
        if not isinstance(self.worlds, Scale | Assignments):
            alone = [x for x, event in self._events.items() if len(event) == 1 and x not in self._open]
            if len(alone) == len(self._events) == self.worlds.count:
                require_no_stray_column(self.panel.replies, self.tolerance)
        return tuple(map(self._opinion, self.panel.replies, self._replies))

    def _opinion(self, typed: Reply, reply: Reply) -> Opinion:
        reply, events = self._resolved(reply)
        layout = self.panel.layout
        if layout is Layout.EVENTS:
            _require_distinct(reply, events)
        exhaustive = (
            isinstance(self.worlds, Scale) and layout is Layout.EVENTS and self._check_gaps(typed, events, self.worlds)
        )
        algebra, entries = self._generated(frozenset(events)), reply.entries
        if layout is not Layout.QUANTILES and entries and all(entry.precise for entry in entries):
            covered = len(frozenset[int]().union(*events))
            if covered == sum(map(len, events)):
                entries = without_rounding(reply, exhaustive or covered == self.worlds.count, self.tolerance)
        statements = tuple(
            Statement(event, x.lower, x.upper, x.span, x.fixed) for event, x in zip(events, entries, strict=True)
        )
        name = f"{self.panel.name} #{reply.label}" if layout is Layout.SURVEY else reply.label
        return Opinion(
            name, reply.label, reply.span, algebra, statements, entries is not reply.entries, layout is Layout.QUANTILES
        )

    def _resolved(self, reply: Reply) -> tuple[Reply, list[Event]]:
        """The event of each entry. An `other` of 0 goes without saying where the agent named everything."""
        events = [self._events[entry.event] for entry in reply.entries]
        if not self._open or not (others := [x for x in reply.entries if x.event in self._open]):
            return reply, events
        if len(others) > 1:
            message = (
                f"{quoted(others[0].heading)} and {quoted(others[1].heading)} both stand for all that is not named"
            )
            raise fault(
                message, "add them up, or put backticks around the one that is an outcome's name", others[1].span
            )
        rest = self.worlds.omega.difference(*events)
        self._spend(len(rest))
        placed = [
            (x, event | rest if x is others[0] else event) for x, event in zip(reply.entries, events, strict=True)
        ]
        kept = [(x, event) for x, event in placed if event or x.lower or x is not others[0]]
        return replace(reply, entries=tuple(x for x, _ in kept)), [event for _, event in kept]

    def _generated(self, events: frozenset[Event]) -> Algebra:
        if events not in self._algebras:
            self._spend(self.worlds.count)
            self._algebras[events] = generated(events, self.worlds.count)
        return self._algebras[events]

    def _check_gaps(self, reply: Reply, events: list[Event], scale: Scale) -> bool:
        """Also says whether the reply spreads all its weight over single values, which leave gaps by their nature."""
        own = bins_of(reply.entries)
        whole = abs(sum((entry.lower for entry in reply.entries), ZERO) - 1) <= self.tolerance
        for (below, first), (above, second) in pairwise(own) if scale.step is None else ():
            closed = below.high_included and above.low_included
            if not precedes(below, above) or not (closed or whole) or (whole and (below.is_point or above.is_point)):
                continue
            # It is no fault if the agent speaks of the gap, or is silent on an event of the table that lies in it.
            low, high = ends(scale, below)[1], ends(scale, above)[0]
            between = scale.between(low, high) if low and high and low < high else frozenset()
            silent = (precedes(below, x) and precedes(x, above) and x not in (below, above) for x, _ in self._bins)
            if between and not any(x >= between for x in events) and not any(silent):
                both = f"the ranges {quoted(first.heading)} and {quoted(second.heading)}"
                raise fault(f"{both} of {quoted(reply.label)} leave a gap", _gap_remedy(scale, above), second.span)
        return whole and not reply.blank and 1 < len(own) == len(events) and all(x.is_point for x, _ in own)


def _gap_remedy(scale: Scale, above: Range) -> str:
    step = f"declare the step in which the values are written, as `quantity {scale.name} step 0.1` or `--step 0.1`; "
    if above.is_point:
        return step + "if these are the levels of quantiles, give `--read-as quantiles`"
    return step + "or make the ranges meet, as `[1, 1.5)` and `[1.5, 2)` do"


def generated(events: Iterable[Event], count: int) -> Algebra:
    """The coarsest partition of `count` worlds in which every event is a union of cells."""
    changes = defaultdict[int, int](int, {0: 0, count: 0})  # bit k is set where event k starts or stops
    for number, event in enumerate(filter(None, events)):
        first = min(event)
        solid = max(event) - first < len(event)
        for start, stop in [(first, first + len(event))] if solid else ((x, x + 1) for x in event):
            changes[start] ^= 1 << number
            changes[stop] ^= 1 << number
    cells, signature = defaultdict[int, list[int]](list), 0
    for start, stop in pairwise(sorted(changes)):
        signature ^= changes[start]
        cells[signature] += range(start, stop)
    return Algebra(map(frozenset, cells.values()))


def unit_of(phrases: Iterable[tuple[str, Span | None]]) -> str:
    """The one unit of some ranges, which may be `%`. `2%` is 0.02, so it does not go with a bare number."""
    signs: dict[bool, tuple[str, Span | None]] = {}
    units: dict[str, tuple[str, Span | None]] = {}
    for text, span in phrases:
        for written in written_in(text):
            units.setdefault(written.unit, (text, span))
            if written.percent is not None:
                signs.setdefault(written.percent, (text, span))
    if len(signs) > 1:
        message = f"{quoted(signs[True][0])} has a percent sign, but {quoted(signs[False][0])} has none"
        raise fault(
            message, "write the bounds of all tables and events alike, since `2%` is 0.02", list(signs.values())[1][1]
        )
    return "%" if True in signs else one_unit(units)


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
