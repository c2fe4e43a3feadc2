"""The findings as lines for a terminal."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence

from flint import fmpq

from verifier.consensus.credal import Bounds
from verifier.consensus.findings import Findings
from verifier.consensus.pools import RULES, Answer
from verifier.core.algebra import Algebra
from verifier.core.decimals import write_decimal
from verifier.core.results import Block, Table
from verifier.ground.worlds import Scale
from verifier.report.text import block_lines
from verifier.tables.panel import listed

_MOST_ROWS = 20  # of the lists that JSON has in full


def percent(value: fmpq) -> str:
    """To two places, with `~` before a rounded number."""
    rounded = fmpq((value * 10_000 + fmpq(1, 2)).floor(), 100)
    return f"{'~' * (rounded != value * 100)}{write_decimal(rounded)}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def asked(answer: Answer) -> str:
    question = answer.question
    return question.text + (f" given {question.condition}" if question.condition else "")


def render(findings: Findings, exact: bool = False) -> str:
    return "\n".join([*block_lines(_Writer(findings, exact).blocks()), ""])


def _wrapped(text: str, indent: str = "  ", hanging: str | None = None) -> list[str]:
    return textwrap.wrap(text, 116, initial_indent=indent, subsequent_indent=hanging or indent, break_on_hyphens=False)


class _Writer:
    def __init__(self, findings: Findings, exact: bool) -> None:
        self.findings, self.assembly, self.names = findings, findings.assembly, findings.names
        self.number = str if exact else percent

    def blocks(self) -> Iterator[Block]:
        yield ", ".join(f"{counted(len(x.members), 'expert')} in {x.title}" for x in self.assembly.sources)
        for note in self.assembly.notes:
            yield from _wrapped(f"note: {note}", hanging=" " * 8)
        sections = self._incoherent, self._algebra, self._cells, self._events, self._pairs, self._group, self._hull
        for section in sections:
            if blocks := list(section()):
                yield from ["", *blocks]

    def _who(self, members: Sequence[int], most: int = 8) -> str:
        """A large table that is there in full is named in place of its experts."""
        whole = [x for x in self.assembly.sources if len(x.members) > most and set(x.members) <= set(members)]
        others = [self.names[k] for k in members if not any(k in x.members for x in whole)]
        return listed([f"all {len(x.members)} of {x.name}" for x in whole] + others, most)

    def _amount(self, value: fmpq) -> str:
        return f"{value} ({percent(value).removesuffix('%')} percentage points)"

    def _incoherent(self) -> Iterator[Block]:
        if incoherent := self.findings.incoherent:
            yield "Incoherent experts: no probability fits their own numbers"
            rows = (
                (self.names[k], self.assembly.experts[k].span.place, self._amount(x)) for k, x in incoherent.items()
            )
            yield Table(("expert", "at", "least widening that makes them coherent"), tuple(rows))
            yield "  They add nothing to the hull or the union, and leave no intersection and no average."

    def _algebra(self) -> Iterator[Block]:
        views = self.findings.views()
        yield f"Common algebra: {counted(len(self.findings.algebra), 'cell')}, made of these distinctions"
        for algebra, members in list(views.items())[:_MOST_ROWS]:
            yield from _wrapped(f"{self._who(members)}: {self._distinctions(algebra)}", hanging=" " * 6)
        yield from _rest(len(views))

    def _distinctions(self, algebra: Algebra) -> str:
        scale, cell_of = self.assembly.worlds, algebra.cell_of
        if len(algebra) == 1:
            return "none"
        if not isinstance(scale, Scale):
            return " | ".join(map(self.assembly.describe, algebra.cells))
        cuts = [write_decimal(cut[0]) for k, cut in enumerate(scale.cuts) if cell_of[k] != cell_of[k + 1]]
        return f"{'a new cell from' if scale.step else 'cuts at'} {', '.join(dict.fromkeys(cuts))}"

    def _range(self, bounds: Bounds | None) -> str:
        if bounds is None:
            return "none"
        return " to ".join(map(self.number, bounds if bounds.lower < bounds.upper else bounds[:1]))

    def _table(self, heading: str, answers: list[Answer]) -> Table:
        rows = []
        for answer in answers:
            pools = {rule: self._range(bounds) for rule, bounds in answer.pools.items()}
            pools["union"] += f", {counted(len(answer.pieces) - 1, 'gap')}" if len(answer.pieces) > 1 else ""
            rows.append((asked(answer), *pools.values()))
        return Table((heading, *RULES[:-1], "weighted average" if self.assembly.weighted else "average"), tuple(rows))

    def _cells(self) -> Iterator[Block]:
        yield "Lower and upper probabilities" + (" (~ marks a rounded number)" if self.number is percent else "")
        yield self._table("cell", self.findings.cells)

    def _events(self) -> Iterator[Block]:
        if events := self.findings.events:
            yield self._table("event", events)
        for answer in events:
            if 1 < len(answer.pieces) <= 6:
                yield from _wrapped(f"the union, on {asked(answer)}: {', or '.join(map(self._range, answer.pieces))}")
        if events and events[0].question.given is not None:
            unable = [k for k in self.findings.coherent if events[0].experts[k] is None]
            if unable:
                yield from _wrapped(f"the condition has probability 0 for {self._who(unable)}")

    def _pairs(self) -> Iterator[Block]:
        findings = self.findings
        if findings.group is None:
            yield "No conflict: one probability suits every expert"
            return
        tallies = [each for each in findings.tallies() if each.pairs]
        if not tallies:
            return
        total = sum(each.pairs for each in tallies)
        among = " of coherent experts" if findings.incoherent else ""
        yield f"Conflicts: {total - len(findings.conflicts):,} of {counted(total, 'pair')}{among} can be held together"
        for x in tallies if len(self.assembly.sources) > 1 else ():
            where = f"within {x.first.name}" if x.first is x.second else f"across {x.first.name} and {x.second.name}"
            yield f"  {where}: {x.compatible:,} of {x.pairs:,}"
        yield from self._opposition()

    def _opposition(self) -> Iterator[Block]:
        opponents = self.findings.opponents()
        alone = [k for k, others in opponents.items() if len(others) == len(opponents) - 1]
        if alone:
            # No-break spaces keep each name on one line; `block_lines` prints them as plain spaces.
            who = listed([self.names[k].replace(" ", "\xa0") for k in alone], 40)
            yield from _wrapped(f"in conflict with everyone else: {who}", hanging=" " * 6)
        opposed = [(k, others) for k, others in opponents.items() if 0 < len(others) < len(opponents) - 1]
        opposed.sort(key=lambda pair: -len(pair[1]))
        if rows := tuple((self.names[k], str(len(x)), self._opponents(k, x)) for k, x in opposed[:_MOST_ROWS]):
            yield Table(("expert", "conflicts", "with"), rows)
        yield from _rest(len(opposed))

    def _opponents(self, expert: int, others: list[int]) -> str:
        friends = sorted(set(self.findings.coherent) - {expert, *others})
        if len(others) <= max(6, len(friends)):
            return self._who(others, 6)
        return f"everyone but {self._who(friends, 6)}"

    def _group(self) -> Iterator[Block]:
        group, widening = self.findings.group, self.findings.widening
        if group is None:
            return
        yield f"A minimal conflicting group: {self._who(group.members, len(group.members))}"
        yield from (f"  {line}" for line in block_lines(group.book))
        yield ""
        yield "Least widening of every stated number, up and down, that ends the conflict (not applied)"
        if len(group.members) < len(self.names):
            yield f"  for that group: {self._amount(group.widening)}"
        yield f"  for the whole panel: {self._amount(widening)}"
        yield "  `--widen AMOUNT` pools the widened numbers."

    def _hull(self) -> Iterator[Block]:
        findings = self.findings
        if len(findings.coherent) < 2:
            return
        narrowers = findings.narrowers(findings.cells)
        yield f"Whose removal narrows the hull most: {self._foremost(narrowers)}"
        if narrowers:
            rows = ((self.names[k], self.number(gain / findings.width)) for k, gain in narrowers[:5])
            yield Table(("without", "the cells' total width shrinks by"), tuple(rows))
        for answer in findings.events:
            yield from _wrapped(f"on {asked(answer)}: {self._foremost(findings.narrowers([answer]))}")

    def _foremost(self, narrowers: list[tuple[int, fmpq]]) -> str:
        tied = [k for k, gain in narrowers if gain == narrowers[0][1]]
        return self._who(tied) + " (equally)" * (len(tied) > 1) if tied else "no one alone"


def _rest(count: int) -> Iterator[str]:
    if count > _MOST_ROWS:
        yield f"  and {count - _MOST_ROWS:,} more; `--format json` lists them all"
