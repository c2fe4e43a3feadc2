"""Single numbers for the average, on the assumption that each expert spreads the weight of a bin evenly."""

from __future__ import annotations

from itertools import accumulate, pairwise

from flint import fmpq

from verifier.commands.pool.assembly import Assembly, Question
from verifier.commands.pool.credal import Credal
from verifier.commands.pool.masks import mask, members, runs
from verifier.commands.pool.summaries import extent
from verifier.core.numbers import ZERO
from verifier.space.opinions import Opinion
from verifier.space.scale import Scale


class Spread:
    """An answer is None where it depends on weight that cannot be spread: that of an open end, or of a range."""

    def __init__(self, assembly: Assembly, experts: list[Credal]) -> None:
        worlds = self.worlds = assembly.worlds
        sizes = list(map(self._size, range(worlds.count)))
        before = list(accumulate((size or ZERO for size in sizes), initial=ZERO))
        changes, self.masses = [ZERO] * (worlds.count + 1), [ZERO] * worlds.count
        self.loose: dict[int, fmpq] = {}  # the weight that is not spread, by its event
        self.imprecise: list[str] = []
        for weight, opinion, credal in zip(assembly.weights, assembly.experts, experts, strict=True):
            bins = _bins(opinion, credal) if weight else []
            if bins is None:
                self.imprecise.append(opinion.name)
                bins = [((1 << worlds.count) - 1, fmpq(1))]
            for event, mass in ((event, weight * mass) for event, mass in bins if mass):
                own = runs(event)
                size = sum((before[stop] - before[start] for start, stop in own), ZERO)
                if opinion.name in self.imprecise[-1:] or sizes[own[0][0]] is None or sizes[own[-1][1] - 1] is None:
                    self.loose[event] = self.loose.get(event, ZERO) + mass
                    continue
                for start, stop in own:
                    if size:
                        changes[start], changes[stop] = changes[start] + mass / size, changes[stop] - mass / size
                    else:  # single values
                        self.masses[start] += mass / len(own)
        spread = zip(self.masses, accumulate(changes), sizes, strict=False)
        self.masses = [mass + density * (size or ZERO) for mass, density, size in spread]

    def _size(self, world: int) -> fmpq | None:
        """A category counts 1, and a range its length; with a step, that goes by its number of values."""
        if not isinstance(self.worlds, Scale):
            return fmpq(1)
        lower, upper = extent(self.worlds, world, world + 1)
        return None if lower is None or upper is None else upper - lower + (self.worlds.step or ZERO)

    def _mass(self, event: int) -> fmpq | None:
        if any(loose & event and loose & ~event for loose in self.loose):
            return None
        held = (mass for loose, mass in self.loose.items() if loose & event)
        return sum((self.masses[world] for world in members(event)), sum(held, ZERO))

    def probability(self, question: Question) -> fmpq | None:
        if question.given is None:
            return self._mass(question.event)
        both, given = self._mass(question.event & question.given), self._mass(question.given)
        return both / given if both is not None and given else None

    def summary(self, level: fmpq | None) -> fmpq | None:
        """A quantile, or the mean."""
        scale = self.worlds
        assert isinstance(scale, Scale)
        if level is None:
            ends = ((mass, extent(scale, k, k + 1)) for k, mass in enumerate(self.masses) if mass)
            return (
                None
                if self.loose
                else sum((mass * ((x.lower or ZERO) + (x.upper or ZERO)) / 2 for mass, x in ends), ZERO)
            )
        masses = list(self.masses)
        for event, mass in self.loose.items():
            masses[event.bit_length() - 1] += mass
        world, total = next((k, total) for k, total in enumerate(accumulate(masses)) if total >= level)
        lower, upper = extent(scale, world, world + 1)
        inside = any(event & ((2 << world) - 1) and event >> world for event in self.loose)
        if inside and total == level and self._mass((2 << world) - 1) is not None:
            return upper
        if inside or lower is None or upper is None:
            return None
        share = 1 - (total - level) / masses[world]
        if scale.step:
            return lower + ((share * (upper - lower + scale.step) / scale.step).ceil() - 1) * scale.step
        return lower + share * (upper - lower)


def _bins(opinion: Opinion, credal: Credal) -> list[tuple[int, fmpq]] | None:
    """The weight of each of an expert's cells, if that is fixed. Tied quantiles are taken at their levels."""
    if credal.empty:
        return None
    if credal.band and opinion.quantiles:
        reached = {mask(each.event).bit_length() for each in opinion.statements if each.lower}
        sums = [floor if cut in reached else ceiling for cut, floor, ceiling in zip(*credal.band, strict=True)]
        steps = zip(pairwise(credal.band.cuts), pairwise(sums), strict=True)
        if opinion.statements:
            return [((1 << stop) - (1 << start), high - low) for (start, stop), (low, high) in steps]
    bounds = [credal.bounds(cell) for cell in credal.cells]
    if any(each.lower != each.upper for each in bounds):
        return None
    return [(cell, each.lower) for cell, each in zip(credal.cells, bounds, strict=True)]
