"""Bounds on the quantiles and the mean of a quantity."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, cast

from flint import fmpq

from verifier.commands.pool.checks import Bounds
from verifier.commands.pool.credal import Credal
from verifier.commands.pool.pools import AVERAGE, HULL, INTERSECTION, RULES, UNION, Answer, Pools
from verifier.core.decimals import write_decimal
from verifier.core.numbers import ZERO
from verifier.space.scale import Scale


class Ends(NamedTuple):
    """Values of the quantity. None is no bound."""

    lower: fmpq | None
    upper: fmpq | None


@dataclass(frozen=True)
class Summary:
    level: fmpq | None  # None for the mean
    pools: dict[str, Ends | None]

    @property
    def name(self) -> str:
        if self.level is None:
            return "mean"
        return "median" if 2 * self.level == 1 else f"{write_decimal(100 * self.level)}% quantile"


def extent(scale: Scale, start: int, stop: int) -> Ends:
    """The least and the greatest value in a run of worlds, or else those that it comes up to."""
    upper = scale.cuts[stop - 1][0] - (scale.step or ZERO) if stop < scale.count else None
    return Ends(scale.cuts[start - 1][0] if start else None, upper)


def quantile(scale: Scale, cumulative: Sequence[Answer], column: Sequence[Bounds | None], level: fmpq) -> Ends:
    """The shortest interval in which every member of a set has a quantile at this level.

    `column` is what the non-empty set gives each event of `cumulative`. The ends are the first value at which the upper
    probability passes the level, and the first at which the lower one reaches it.
    """
    bounds = cast(Sequence[Bounds], column)
    passed = bisect_right(bounds, level, key=lambda each: each.upper)
    reached = bisect_left(bounds, level, key=lambda each: each.lower)
    start = cumulative[passed - 1].question.event.bit_length() if passed else 0
    stop = cumulative[reached].question.event.bit_length() if reached < len(bounds) else scale.count
    lower, upper = extent(scale, start, stop)
    return Ends(upper, lower) if lower is not None and upper is not None and lower > upper else Ends(lower, upper)


def summarise(scale: Scale, pools: Pools, cumulative: Sequence[Answer], levels: Sequence[fmpq]) -> list[Summary]:
    mean = _mean(scale, pools)
    columns = {rule: [answer.pools[rule] for answer in cumulative] for rule in mean}
    found = [
        Summary(level, {rule: mean[rule] and quantile(scale, cumulative, columns[rule], level) for rule in mean})
        for level in levels
    ]
    return [*found, Summary(None, mean)]


def _mean(scale: Scale, pools: Pools) -> dict[str, Ends | None]:
    extents = [extent(scale, world, world + 1) for world in range(scale.count)]
    least, most = [-(each.lower or ZERO) for each in extents], [each.upper or ZERO for each in extents]

    def of(credal: Credal) -> Ends:
        """An open end that can hold any weight leaves no bound. One that cannot has a payoff that never counts."""
        below, above = (credal.bounds(1 << world).upper for world in (0, scale.count - 1))
        return Ends(
            None if below else -credal.highest_mean(least, False), None if above else credal.highest_mean(most, True)
        )

    own = [of(expert) for expert in pools.experts if not expert.empty]
    sides = [[x for each in own if (x := each[end]) is not None] for end in (0, 1)]
    hull = (
        Ends(*(pick(x) if len(x) == len(own) else None for pick, x in zip((min, max), sides, strict=True)))
        if own
        else None
    )

    def average(end: int) -> fmpq | None:
        weighted = [(weight, each[end]) for (weight, _), each in zip(pools.mixture, own, strict=True) if weight]
        known = [weight * value for weight, value in weighted if value is not None]
        return sum(known, ZERO) if len(known) == len(weighted) else None

    shared = None if pools.common.empty else of(pools.common)
    found = {
        HULL: hull,
        UNION: hull,
        INTERSECTION: shared,
        AVERAGE: Ends(average(0), average(1)) if pools.mixture else None,
    }
    return {rule: found[rule] for rule in RULES}
