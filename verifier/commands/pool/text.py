"""The findings on one question as sections of text. The answer comes first."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from flint import fmpq

from verifier.commands.pool.disagreement import Bet
from verifier.commands.pool.findings import Findings
from verifier.commands.pool.masks import mask
from verifier.commands.pool.pools import AVERAGE, RULES, UNION, Answer
from verifier.commands.pool.wording import Wording
from verifier.core.algebra import Algebra
from verifier.core.errors import counted
from verifier.core.results import Block, Table
from verifier.core.verdicts import Evidence
from verifier.report.text import block_lines
from verifier.space.opinions import relations
from verifier.space.scale import Scale
from verifier.tables.panel import listed
from verifier.tables.questions import title_of

NOISE = "no larger than the noise of floats"
_MOST_ROWS = 20  # of the lists that JSON has in full
_FIRST_CELLS = 10
_FIRST_NOTES = 6


class Section(NamedTuple):
    title: str
    blocks: list[Block]


def lines(sections: Iterable[Section]) -> Iterator[str]:
    for title, blocks in sections:
        yield from ["", *(_wrapped(title, "") if title else ())]
        for block in blocks:
            yield from _wrapped(block, "  ") if isinstance(block, str) else block_lines([block])


def _wrapped(text: str, indent: str) -> list[str]:
    (text,) = block_lines([text])
    return textwrap.wrap(text, 118, initial_indent=indent, subsequent_indent=indent + "    ", break_on_hyphens=False)


def render(findings: Findings, exact: bool = False, details: bool = False) -> str:
    writer = Writer(findings, exact)
    sections = [writer.answer(), writer.conflict(), writer.notes(details)]
    sections += (
        writer.details()
        if details
        else [Section("`--details` adds every cell, who conflicts with whom, and the proof.", [])]
    )
    sections.append(evidence_of([findings.hole]))
    return "\n".join([*_wrapped(writer.title(), ""), *lines(x for x in sections if x.title or x.blocks), ""])


def evidence_of(holes: list[str | None]) -> Section:
    """Of some questions, with the first reason why the kernel has not checked one."""
    counts = {Evidence.CERTIFICATE: holes.count(None), Evidence.SOLVER: len(holes) - holes.count(None)}
    said = ", ".join(f"{count:,} " * (len(holes) > 1) + kind.value for kind, count in counts.items() if count)
    why = "".join(f" ({hole})" for hole in [next(filter(None, holes), None)] if hole)
    return Section(f"evidence: {said}{why}" if holes else "", [])


class Writer:
    def __init__(self, findings: Findings, exact: bool) -> None:
        self.findings, self.assembly, self.names = findings, findings.assembly, findings.callings
        self.disagreement, self.words = findings.disagreement, Wording(exact, findings.assembly.unit)

    def title(self) -> str:
        sources = self.assembly.sources
        each = [f"{counted(len(x.members), 'expert')} in {x.title}" for x in sources]
        title = ", ".join(each) if len(each) < 3 else f"{counted(len(self.names), 'expert')} in {len(each)} files"
        key = {
            name: value
            for name, value in self.assembly.key.items()
            if f"{value}," not in title and f"{value})" not in title
        }
        return title + (f": {title_of(key)}" if key else "")

    def answer(self) -> Section:
        findings, spread = self.findings, self.findings.spread
        cells = (
            []
            if findings.summaries and findings.events
            else findings.likeliest(_FIRST_CELLS + 1 if findings.summaries else _FIRST_CELLS)
        )
        asked = {each.question.event for each in findings.events if each.question.given is None}
        if findings.summaries and (len(cells) > _FIRST_CELLS or any(x.quantiles for x in self.assembly.experts)):
            cells = []
        rows = list(map(self._row, findings.events))
        for each in findings.summaries:
            single = [self._single(spread.summary(each.level), False)] if spread else []
            rows.append((each.name, *map(self.words.ends, each.pools.values()), *single))
        rows += (self._row(each) for each in cells if each.question.event not in asked)
        return Section("", [self._table("", rows), *self._remarks(len(cells))])

    def _remarks(self, cells: int) -> Iterator[str]:
        findings, spread, worlds = self.findings, self.findings.spread, self.assembly.worlds
        if not findings.summaries and cells < len(findings.cells):
            yield f"These are the {cells} likeliest of {len(findings.cells):,} cells."
        if isinstance(worlds, Scale) and self.assembly.unit not in ("", "%"):
            yield f"Values of {worlds.name} are in {self.assembly.unit}."
        unspread = spread and spread.loose and not spread.imprecise
        if unspread or any(None in (x.pools[AVERAGE] or ()) for x in findings.summaries):
            yield "Some weight lies in an open end; `--range LOW HIGH` closes it, and so bounds the mean."
        if spread:
            yield f"* The {AVERAGE}, if each expert spreads the weight of a bin evenly. It rests on that assumption."
            yield from [
                f"{self._who(map(findings.names.index, spread.imprecise))} gave no single numbers to spread."
            ] * bool(spread.imprecise)
        conditioned = [each for each in findings.events[:1] if each.question.given is not None]
        if unable := [k for each in conditioned for k in findings.coherent if each.experts[k] is None]:
            yield f"The condition has probability 0 for {self._who(unable)}."

    def _single(self, value: fmpq | None, share: bool) -> str:
        return "none" if value is None else self.words.share(value) if share else self.words.value(value)

    def _row(self, answer: Answer) -> tuple[str, ...]:
        pools, spread = {rule: self.words.bounds(bounds) for rule, bounds in answer.pools.items()}, self.findings.spread
        pools[UNION] += f", {counted(len(answer.pieces) - 1, 'gap')}" if len(answer.pieces) > 1 else ""
        single = [self._single(spread.probability(answer.question), True)] if spread else []
        return answer.question.asked, *pools.values(), *single

    def _table(self, heading: str, rows: Iterable[tuple[str, ...]]) -> Table:
        rules = (f"weighted {rule}" if rule == AVERAGE and self.assembly.weighted else rule for rule in RULES)
        return Table((heading, *rules, *["interpolated*"] * bool(self.findings.spread)), tuple(rows))

    def conflict(self) -> Section:
        findings, found, words = self.findings, self.disagreement, self.words
        if findings.agreed:
            return Section("No conflict: one probability suits every expert" * (len(self.names) > 1), [])
        title, blocks = "The experts conflict", list[Block]()
        if found.pairs is not None and (total := sum(each.pairs for each in findings.tallies())):
            among = "coherent " * bool(findings.incoherent)
            title = (
                f"Conflicts: {len(found.pairs):,} of {counted(total, 'pair')} of {among}experts contradict each other"
            )
        if findings.incoherent:
            blocks.append(
                f"No probability fits the numbers of {self._who(findings.incoherent)}, so there is no {AVERAGE}."
            )
        if findings.incoherence_is_noise and not findings.is_noise:
            blocks.append(f"That is {NOISE}: `--widen 1e-12` ends it.")
        if gap := found.gap:
            low, high = (f"{words.bounds(gap.answer.experts[k])} for {self.names[k]}" for k in (gap.low, gap.high))
            blocks += [f"The largest: P({gap.answer.question.text}) is {low}, but {high}."] * (not findings.is_noise)
        elif found.group and not findings.incoherent:
            blocks.append(f"No one probability suits {self._who(found.group.members)}.")
        if found.widening is None:
            blocks.append("unknown: the analysis of conflicts ran out of time; raise `--timeout` for the rest of it.")
        elif findings.is_noise:
            blocks.append(f"The conflict is {NOISE}: `--widen 1e-12` ends it.")
        else:
            blocks.append(f"Widening every stated number by {words.widening(found.widening)} would end all conflict.")
        return Section(title, blocks)

    def notes(self, every: bool = True) -> Section:
        notes = merged_notes(self.assembly.notes, [source.title for source in self.assembly.sources])
        rest = [] if every else notes[_FIRST_NOTES + 1 :] and notes[_FIRST_NOTES:]
        shown: list[Block] = [*notes[: len(notes) - len(rest)], *[f"and {len(rest):,} more"] * bool(rest)]
        return Section("Notes" * bool(notes), shown)

    def details(self) -> list[Section]:
        sections = self._cells, self._incoherent, self._pairs, self._group, self._hull, self._algebra
        found = (list(section()) for section in sections)
        return [Section(str(blocks[0]), blocks[1:]) for blocks in found if blocks]

    def _who(self, experts: Iterable[int], most: int = 8) -> str:
        """A large table that is there in full is named in place of its experts."""
        members = list(experts)
        whole = [x for x in self.assembly.sources if len(x.members) > most and set(x.members) <= set(members)]
        others = [self.names[k] for k in members if not any(k in x.members for x in whole)]
        return listed([f"all {len(x.members)} of {x.name}" for x in whole] + others, most)

    def _cells(self) -> Iterator[Block]:
        yield "Lower and upper probability of each cell"
        yield self._table("cell", map(self._row, self.findings.cells))
        for answer in self.findings.events:
            if 1 < len(answer.pieces) <= 6:
                yield f"the {UNION}, on {answer.question.asked}: {', or '.join(map(self.words.bounds, answer.pieces))}"

    def _incoherent(self) -> Iterator[Block]:
        if incoherent := self.disagreement.incoherent:
            yield "Incoherent experts: no probability fits their own numbers"
            places = [expert.span for expert in self.assembly.experts]
            rows = ((self.names[k], places[k].place, self.words.widening(x)) for k, x in incoherent.items())
            yield Table(("expert", "at", "least widening that makes them coherent"), tuple(rows))
            yield "They add nothing to the hull or the union, and leave no intersection and no average."

    def _algebra(self) -> Iterator[Block]:
        views = self.findings.views()
        yield f"Common algebra: {counted(len(self.findings.cells), 'cell')}, made of these distinctions"
        for algebra, members in list(views.items())[:_MOST_ROWS]:
            yield f"{self._who(members)}: {self._distinctions(algebra)}"
        yield from _rest(len(views))

    def _distinctions(self, algebra: Algebra) -> str:
        scale, cell_of = self.assembly.worlds, algebra.cell_of
        if len(algebra) == 1:
            return "none"
        if not isinstance(scale, Scale):
            return " | ".join(self.assembly.describe(mask(cell)) for cell in algebra.cells)
        cuts = [self.words.value(cut[0]) for k, cut in enumerate(scale.cuts) if cell_of[k] != cell_of[k + 1]]
        return f"{'a new cell from' if scale.step else 'cuts at'} {listed(list(dict.fromkeys(cuts)), 30)}"

    def _pairs(self) -> Iterator[Block]:
        if not self.disagreement.pairs:
            return
        yield "Who conflicts with whom"
        tallies = [each for each in self.findings.tallies() if each.pairs]
        for x in tallies if 1 < len(self.assembly.sources) < len(self.names) / 2 else ():
            where = f"within {x.first.name}" if x.first is x.second else f"across {x.first.name} and {x.second.name}"
            yield f"{where}: {x.compatible:,} of {x.pairs:,} pairs can be held together"
        opponents = self.findings.opponents()
        if alone := [k for k, others in opponents.items() if len(others) == len(opponents) - 1]:
            yield f"in conflict with everyone else: {self._who(alone, 40)}"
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
        group, number = self.disagreement.group, self.words.number
        if group is None:
            return
        yield f"A minimal conflicting group: {self._who(group.members, len(group.members))}"
        yield "These statements cannot all hold, though any fewer can. Each commits its maker to a bet."
        rows = (
            (self.names[x.expert], self.statement(x), x.statement.span.place, number(abs(x.amount)), self._bet(x))
            for x in group.bets
        )
        yield Table(("who", "says", "at", "stake", "bet"), tuple(rows))
        exactly = "exactly" if group.loss.lower == group.loss.upper else "at least"
        yield f"A Dutch book: together these bets lose {exactly} {number(group.loss.lower)}, whatever happens."
        yield f"The least widening that ends the conflict in this group is {self.words.widening(group.widening)}."

    def statement(self, bet: Bet) -> str:
        said = relations(bet.statement)
        relation, bound = said[0] if bet.amount > 0 else said[-1]
        return f"P({self.assembly.worlds.describe(bet.statement.event)}) {relation} {self.words.decimal(bound)}"

    def _bet(self, bet: Bet) -> str:
        if_so, if_not = (f"{'lose' if x < 0 else 'win'} {self.words.number(abs(x))}" for x in bet.payoffs)
        return f"{if_so} if so, else {if_not}"

    def _hull(self) -> Iterator[Block]:
        findings = self.findings
        if len(findings.coherent) < 2:
            return
        narrowers = findings.narrowers(findings.cells)
        yield f"Whose removal narrows the hull most: {self._foremost(narrowers)}"
        if narrowers:
            rows = ((self.names[k], self.words.share(gain / findings.width)) for k, gain in narrowers[:5])
            yield Table(("without", "the cells' total width shrinks by"), tuple(rows))
        for answer in findings.events:
            yield f"on {answer.question.asked}: {self._foremost(findings.narrowers([answer]))}"

    def _foremost(self, narrowers: list[tuple[int, fmpq]]) -> str:
        tied = [k for k, gain in narrowers if gain == narrowers[0][1]]
        return self._who(tied) + " (equally)" * (len(tied) > 1) if tied else "no one alone"


def merged_notes(notes: Iterable[str], titles: Sequence[str]) -> list[str]:
    """A note that starts with the title of each of several files is given once."""
    found: dict[str, list[str]] = {}
    for note in dict.fromkeys(notes):
        title, _, rest = note.partition(": ")
        found.setdefault(rest if title in titles else note, []).extend([title] * (title in titles))
    return [f"{listed(own, 3)}: {note}" if 0 < len(own) < len(set(titles)) else note for note, own in found.items()]


def _rest(count: int) -> Iterator[str]:
    if count > _MOST_ROWS:
        yield f"and {count - _MOST_ROWS:,} more; `--format json` lists them all"
