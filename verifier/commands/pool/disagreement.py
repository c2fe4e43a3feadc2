"""Who conflicts with whom, the largest conflict, and a Dutch book that proves it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

from flint import fmpq

from verifier.commands.pool.assembly import Assembly, Question
from verifier.commands.pool.checks import Bounds, require_sure_loss
from verifier.commands.pool.credal import Credal, Side, Widening
from verifier.commands.pool.masks import mask
from verifier.commands.pool.pools import Answer, Pools
from verifier.core.numbers import ZERO
from verifier.core.quickxplain import quickxplain
from verifier.space.opinions import Statement

Pair = tuple[int, int]
_MOST_EVENTS = 200  # stated ones on which the experts are compared, beside the cells and the cumulative events
_RIVALS = 5


class Gap(NamedTuple):
    """The upper probability of one expert is below the lower probability of another."""

    answer: Answer
    low: int
    high: int
    size: fmpq


class Bet(NamedTuple):
    """The expert buys `amount` of the statement's event at `price`. A negative amount is a sale."""

    expert: int
    statement: Statement
    amount: fmpq
    price: fmpq

    @property
    def payoffs(self) -> tuple[fmpq, fmpq]:
        """At a stake of 1, if the event happens and if it does not."""
        return (1 - self.price, -self.price) if self.amount > 0 else (self.price - 1, self.price)


@dataclass(frozen=True)
class Group:
    """Experts whom no one probability suits, though one suits the rest when any of them leaves."""

    members: list[int]
    widening: fmpq
    bets: list[Bet]
    loss: Bounds


@dataclass
class Disagreement:
    """Filled in from the top, for as long as there is time. What is not known yet is None."""

    gap: Gap | None = None  # the largest
    incoherent: dict[int, fmpq] = field(default_factory=dict)  # the least widening that makes each coherent
    pairs: set[Pair] | None = None  # of coherent experts who conflict
    group: Group | None = None
    widening: fmpq | None = None  # the least that lets one probability suit everyone

    def work_out(self, assembly: Assembly, pools: Pools, answers: list[Answer]) -> None:
        """`answers` are those for the cells and the cumulative events. Raises OutOfTime."""
        experts = pools.experts
        if not pools.common.empty:
            self.pairs, self.widening = set(), ZERO
            return
        seen = {answer.question.event for answer in answers}
        stated = [event for event in pools.common.limits if event not in seen][:_MOST_EVENTS]
        answers = answers + pools.answers([Question(assembly.describe(event), event) for event in stated])
        gaps = _gaps(answers)
        self.gap = gaps[0] if gaps else None
        self.incoherent = {k: expert.least_widening().amount for k, expert in enumerate(experts) if expert.empty}
        self.pairs = _conflicting_pairs(experts, answers)
        if gaps and not all(each.quantiles for each in assembly.experts):  # for those, it is half the gap
            self.gap = _hardest(gaps, pools)
        if self.incoherent:
            members = [max(self.incoherent, key=self.incoherent.__getitem__)]
        else:
            members = sorted(self.gap[1:3] if self.gap else min(self.pairs, default=())) or _irreducible(experts)
        self.group = _group(assembly, experts, members)
        self.widening = self.group.widening if len(members) == len(experts) else pools.common.least_widening().amount


def _gaps(answers: Sequence[Answer]) -> list[Gap]:
    """For each event, between the two experts who are furthest apart on it. The widest comes first."""
    gaps = []
    for answer in (each for each in answers if len(each.views) > 1):
        low, high = min(answer.views, key=lambda bounds: bounds.upper), answer.views[-1]
        if high.lower > low.upper:
            gaps.append(Gap(answer, answer.experts.index(low), answer.experts.index(high), high.lower - low.upper))
    return sorted(gaps, key=lambda gap: -gap.size)


def _hardest(gaps: list[Gap], pools: Pools) -> Gap:
    """Of the widest gaps, on stated events and on any, the one whose two experts take the most widening."""
    stated = [gap for gap in gaps if gap.answer.question.event in pools.common.limits]
    rivals: dict[frozenset[int], Gap] = {}
    for gap in gaps[:_RIVALS] + stated[:_RIVALS]:
        rivals.setdefault(frozenset((gap.low, gap.high)), gap)
    if len(rivals) == 1:
        return gaps[0]
    return max(
        rivals.values(),
        key=lambda x: Credal.common([pools.experts[x.low], pools.experts[x.high]]).least_widening().amount,
    )


def _conflicting_pairs(experts: Sequence[Credal], answers: Sequence[Answer]) -> set[Pair]:
    """Two who share no value for one event conflict, which spares most linear programs."""
    coherent = [k for k, expert in enumerate(experts) if not expert.empty]
    apart = dict.fromkeys(coherent, 0)
    for answer in () if all(expert.band for expert in experts) else answers:
        experts[0].programs.budget.spend()
        _mark_apart(answer, apart)
    pairs = set()
    for first, second in combinations(coherent, 2):
        experts[first].programs.budget.spend()
        separated = apart[first] >> second & 1 or apart[second] >> first & 1
        if separated or not experts[first].meets(experts[second]):
            pairs.add((first, second))
    return pairs


def _mark_apart(answer: Answer, apart: dict[int, int]) -> None:
    """Sets bit j of `apart[k]` where the upper bound of j is below the lower bound of k."""
    ends = [(end, is_upper, k) for k, own in enumerate(answer.experts) for is_upper, end in enumerate(own or ())]
    passed = 0
    for _, is_upper, k in sorted(ends):
        if is_upper:
            passed |= 1 << k
        else:
            apart[k] |= passed


def _irreducible(experts: Sequence[Credal]) -> list[int]:
    def conflict(members: list[int]) -> bool:
        return bool(members) and Credal.common([experts[k] for k in members]).empty

    return list(quickxplain(range(len(experts)), conflict))


def _group(assembly: Assembly, experts: Sequence[Credal], members: list[int]) -> Group:
    together = Credal.common([experts[k] for k in members])
    widening = together.least_widening()
    stakes = _whole(_fewest(together, widening))
    bets, purchases = [], together.bets(stakes)
    for event, amount, price in purchases:
        said = ((k, each) for k in members for each in assembly.experts[k].statements if mask(each.event) == event)
        bets.append(next(Bet(k, x, amount, price) for k, x in said if (x.lower if amount > 0 else x.upper) == price))
    bets.sort(key=lambda bet: (bet.expert, bet.statement.span.start))
    return Group(members, widening.amount, bets, require_sure_loss(purchases, assembly.worlds.count))


def _fewest(together: Credal, widening: Widening) -> dict[Side, fmpq]:
    """Stakes on limits that conflict, of which none can be dropped."""
    sides = list(quickxplain(list(widening.stakes), lambda rest: together.only(rest).empty))
    return widening.stakes if len(sides) == len(widening.stakes) else together.only(sides).least_widening().stakes


def _whole(stakes: dict[Side, fmpq]) -> dict[Side, fmpq]:
    """In the same proportions, as small whole numbers where they can be."""
    scale = fmpq(math.lcm(*(int(x.q) for x in stakes.values())), math.gcd(*(int(x.p) for x in stakes.values())))
    scale = scale if max(stakes.values()) * scale <= 1000 else 1 / max(stakes.values())
    return {side: stake * scale for side, stake in stakes.items()}
