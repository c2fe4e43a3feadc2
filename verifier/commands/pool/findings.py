"""All that `cocredo pool` finds out about one question."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations_with_replacement
from typing import NamedTuple

from flint import fmpq

from verifier.commands.pool.assembly import Assembly, Question, Source
from verifier.commands.pool.credal import Credal, Frame
from verifier.commands.pool.disagreement import Disagreement
from verifier.commands.pool.interpolation import Spread
from verifier.commands.pool.masks import mask, runs
from verifier.commands.pool.pools import AVERAGE, HULL, Answer, Pools, narrowing
from verifier.commands.pool.sources import Study
from verifier.commands.pool.summaries import Summary, summarise
from verifier.core.algebra import Algebra
from verifier.core.clock import Clock
from verifier.core.numbers import ZERO
from verifier.core.verdicts import Evidence
from verifier.geometry.budget import Budget
from verifier.geometry.programs import Programs
from verifier.provers.lp.maximizer import Maximizer
from verifier.space.opinions import generated
from verifier.space.scale import Scale
from verifier.tables.probabilities import FLOAT_NOISE

_MANY = 8  # experts, from which on it pays to find those with equal bounds


class Tally(NamedTuple):
    """The pairs of coherent experts with one from each of two sources, or both from one."""

    first: Source
    second: Source
    pairs: int
    compatible: int


@dataclass(frozen=True)
class Findings:
    """Experts are named by their position in the assembly."""

    assembly: Assembly
    pools: Pools
    cells: list[Answer]
    cumulative: list[Answer]  # for a quantity, the worlds below each boundary between cells
    events: list[Answer]
    summaries: list[Summary]  # for a quantity, its quantiles and mean
    spread: Spread | None  # if single numbers are asked for
    disagreement: Disagreement = field(default_factory=Disagreement)
    hole: str | None = "time or memory ran out"  # why the kernel has not checked all this, or None if it has

    def find_conflicts(self, clock: Clock) -> None:
        """Raises OutOfTime, and keeps what was found until then."""
        self.pools.common.programs.budget.clock.restart(clock.remaining())
        self.disagreement.work_out(self.assembly, self.pools, self.cumulative + self.cells)

    @property
    def evidence(self) -> Evidence:
        return Evidence.CERTIFICATE if self.hole is None else Evidence.SOLVER

    @property
    def finished(self) -> bool:
        return self.disagreement.widening is not None

    @property
    def agreed(self) -> bool:
        """Whether one probability suits everyone."""
        return not self.pools.common.empty

    @property
    def is_noise(self) -> bool:
        """Whether there is a conflict, but one that the rounding of floats can explain."""
        return ZERO < (self.disagreement.widening or ZERO) <= FLOAT_NOISE

    @property
    def incoherence_is_noise(self) -> bool:
        return ZERO < max(self.disagreement.incoherent.values(), default=ZERO) <= FLOAT_NOISE

    @cached_property
    def incoherent(self) -> list[int]:
        return [k for k, expert in enumerate(self.pools.experts) if expert.empty]

    @cached_property
    def names(self) -> list[str]:
        return [expert.name for expert in self.assembly.experts]

    @cached_property
    def callings(self) -> list[str]:
        """The names for a sentence, where a bare number would not read as one."""
        return [f"expert {name}" if name.isdigit() else name for name in self.names]

    @cached_property
    def coherent(self) -> list[int]:
        return [k for k in range(len(self.names)) if not self.pools.experts[k].empty]

    @cached_property
    def width(self) -> fmpq:
        """The hull's upper less its lower probability, added up over the cells."""
        return sum((hull.upper - hull.lower for each in self.cells if (hull := each.pools[HULL])), ZERO)

    def likeliest(self, most: int) -> list[Answer]:
        """So many cells, in their own order. Values of a quantity that no one allows are left out."""
        ordered = isinstance(self.assembly.worlds, Scale)
        found = [(k, x.pools[AVERAGE] or x.pools[HULL]) for k, x in enumerate(self.cells)]
        ranked = sorted((-sum(x or (), ZERO), k) for k, x in found if not ordered or (x and x.upper))
        return [self.cells[k] for k in sorted(k for _, k in ranked[:most])]

    def views(self) -> dict[Algebra, list[int]]:
        """Who holds each algebra."""
        views: dict[Algebra, list[int]] = {}
        for k, expert in enumerate(self.assembly.experts):
            views.setdefault(expert.algebra, []).append(k)
        return views

    def opponents(self) -> dict[int, list[int]]:
        opponents: dict[int, list[int]] = {k: [] for k in self.coherent}
        for first, second in sorted(self.disagreement.pairs or ()):
            opponents[first].append(second)
            opponents[second].append(first)
        return opponents

    def tallies(self) -> list[Tally]:
        sources = self.assembly.sources
        home = {k: number for number, source in enumerate(sources) for k in source.members}
        sizes = Counter(home[k] for k in self.coherent)
        clashes = Counter((home[first], home[second]) for first, second in self.disagreement.pairs or ())
        tallies = []
        for a, b in combinations_with_replacement(range(len(sources)), 2):
            pairs = sizes[a] * (sizes[a] - 1) // 2 if a == b else sizes[a] * sizes[b]
            tallies.append(Tally(sources[a], sources[b], pairs, pairs - clashes[a, b]))
        return tallies

    def narrowers(self, answers: list[Answer]) -> list[tuple[int, fmpq]]:
        """Those whose removal narrows the hull on these questions, with the width that it loses; most first."""
        gains = narrowing(answers, len(self.names))
        return sorted(((k, gain) for k, gain in enumerate(gains) if gain), key=lambda pair: -pair[1])


def analyse(study: Study, assembly: Assembly, clock: Clock) -> Findings:
    """The pools, with no analysis of conflicts yet. Raises OutOfTime."""
    worlds, opinions = assembly.worlds, assembly.experts
    clock = Clock(clock.remaining())  # its own, as `find_conflicts` sets it anew
    programs = Programs(Maximizer(clock), Budget(clock))
    frame = Frame(worlds.count, isinstance(worlds, Scale), programs, {} if len(opinions) >= _MANY else None)
    experts = [Credal.of(opinion, frame) for opinion in opinions]
    pools = Pools(experts, assembly.weights)

    def answers(events: list[int]) -> list[Answer]:
        return pools.answers([Question(assembly.describe(event), event) for event in events])

    algebra = generated({cell for each in {x.algebra for x in opinions} for cell in each.cells}, worlds.count)
    pools.common.cells = list(map(mask, algebra.cells))
    cells, events = answers(pools.common.cells), list(map(pools.answer, assembly.questions))
    cumulative, summaries = [], []
    if isinstance(worlds, Scale):
        cuts = sorted(start for cell in pools.common.cells for start, _ in runs(cell) if start)
        cumulative = answers([(1 << cut) - 1 for cut in cuts])
        summaries = summarise(worlds, pools, cumulative, study.levels)
    spread = Spread(assembly, experts) if study.settings.interpolate else None
    return Findings(assembly, pools, cells, cumulative, events, summaries, spread)
