"""Credal sets that bounds on events cut out. `checks` or the kernel confirms every answer.

An event is a mask. A set is a box, with limits on disjoint cells; or a band of cumulative probability; or else it takes
linear programs. Those work on the cells that its own events make, as mass may move freely within a cell.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, cast

from flint import fmpq

from verifier.commands.pool.checks import Band, Bounds, band_of, require_least, require_sure_loss, within_box
from verifier.commands.pool.masks import Run, mask, runs
from verifier.core.errors import EvidenceError
from verifier.core.linear import CONSTANT, Infeasible, Linear, Optimal, Row
from verifier.core.numbers import ONE, ZERO
from verifier.geometry.programs import Programs
from verifier.space.opinions import Opinion

Limits = dict[int, Bounds]
Side = tuple[int, int]  # an event, and 1 for its lower limit or -1 for its upper


@dataclass
class Frame:
    """What the sets of one question share."""

    count: int  # of the worlds
    ordered: bool  # whether they are the values of a quantity
    programs: Programs
    known: dict[str, Bounds] | None = field(default=None)  # so that equal bounds of many experts are one object


class Widening(NamedTuple):
    """The least amount by which all limits must move outwards to leave a member, and stakes on them that prove it."""

    amount: fmpq
    stakes: dict[Side, fmpq]


class Credal:
    def __init__(self, limits: Limits, frame: Frame, fixed: frozenset[int] = frozenset()) -> None:
        """The upper limits of the `fixed` events are never widened."""
        self.limits, self.frame, self.fixed, self.programs = limits, frame, fixed, frame.programs
        self._known: dict[tuple[tuple[int, ...], int], fmpq] = {}

    @classmethod
    def of(cls, opinion: Opinion, frame: Frame) -> Credal:
        limits = tightest((mask(each.event), Bounds(each.lower, each.upper)) for each in opinion.statements)
        credal = cls(limits, frame, frozenset(mask(each.event) for each in opinion.statements if each.fixed))
        credal.cells = [mask(cell) for cell in opinion.algebra.cells]
        return credal

    @classmethod
    def common(cls, members: Sequence[Credal]) -> Credal:
        """The intersection."""
        limits, frame = tightest(pair for member in members for pair in member.limits.items()), members[0].frame
        credal = cls(limits, frame, frozenset[int]().union(*(member.fixed for member in members)))
        bands = [member.band for member in members if member.band]
        if len(bands) == len(members):
            stated = (((0, k), Bounds(*ends)) for band in bands for k, *ends in zip(*band, strict=True) if k)
            credal.band = band_of(stated, frame.count)
        return credal

    @cached_property
    def cells(self) -> list[int]:
        cells = [(1 << self.frame.count) - 1]
        for event in self.limits:
            self.programs.budget.spend()
            cells = [part for cell in cells for part in (cell & event, cell & ~event) if part]
        return sorted(cells, key=lambda cell: cell & -cell)

    @cached_property
    def band(self) -> Band | None:
        self.programs.budget.spend()
        if not self.frame.ordered or any(len(runs(event)) != 1 for event in self.limits):
            return None
        return band_of(((runs(event)[0], bounds) for event, bounds in self.limits.items()), self.frame.count)

    @cached_property
    def box(self) -> list[Bounds] | None:
        """The limits of each cell, if no other event has any."""
        stated = [self.limits.get(cell) for cell in self.cells]
        if sum(each is not None for each in stated) < len(self.limits):
            return None
        return [each or Bounds(ZERO, ONE) for each in stated]

    @cached_property
    def _slack(self) -> tuple[fmpq, fmpq]:
        """The mass that is left when each cell of the box has its lower limit, and that is too much at the upper."""
        lower, upper = (sum((each[end] for each in self.box or ()), ZERO) for end in (0, 1))
        return 1 - lower, upper - 1

    def _rows(self, slack: bool) -> tuple[list[Row], dict[int, Side]]:
        """Variable k is the mass of cell k. With `slack`, one more variable widens the limits."""
        count, sides = len(self.cells), {}
        rows = [Row({k: ONE}, ">=") for k in range(count + slack)]
        rows.append(Row({**dict.fromkeys(range(count), ONE), CONSTANT: -ONE}, "="))
        for event, (lower, upper) in self.limits.items():
            self.programs.budget.spend()
            inside = [k for k, cell in enumerate(self.cells) if cell & event]
            exact = lower == upper and not slack
            for sign, bound, needed in ((1, lower, exact or lower > 0), (-1, upper, not exact and upper < 1)):
                if needed:
                    form: Linear = dict.fromkeys(inside, sign * ONE)
                    form |= {CONSTANT: -sign * bound} if bound else {}
                    form |= {count: ONE} if slack and (sign > 0 or event not in self.fixed) else {}
                    sides[len(rows)] = event, sign
                    rows.append(Row(form, "=" if exact else ">="))
        return rows, sides

    @cached_property
    def rows(self) -> list[Row]:
        return self._rows(slack=False)[0]

    @cached_property
    def empty(self) -> bool:
        if any(lower > upper for lower, upper in self.limits.values()):
            return True
        if self.band:
            return self.band.empty
        if self.box:
            return min(self._slack) < 0
        return isinstance(self.programs.solve(self.rows), Infeasible)

    def meets(self, other: Credal) -> bool:
        """Whether two non-empty sets share a member."""
        if self.band and other.band:
            pairs = (self.band, other.band), (other.band, self.band)
            return all(
                floor <= y.ceiling(k) for x, y in pairs for k, floor in zip(x.cuts[1:-1], x.floors[1:], strict=False)
            )
        if not (self.box and other.box and self.cells == other.cells):
            return not Credal.common([self, other]).empty
        least = most = ZERO
        for (lower, upper), (other_lower, other_upper) in zip(self.box, other.box, strict=True):
            lower, upper = max(lower, other_lower), min(upper, other_upper)
            if lower > upper:
                return False
            least, most = least + lower, most + upper
        return least <= 1 <= most

    def least_widening(self) -> Widening:
        """The set must be empty."""
        if found := self._widening_of_band():
            return found
        rows, sides = self._rows(slack=True)
        answer = self._optimum(rows, {len(self.cells): -ONE})
        stakes = {
            sides[k]: cast(fmpq, times) for k, times in sorted(answer.multipliers.items()) if times and k in sides
        }
        return Widening(cast(fmpq, answer.point[len(self.cells)]), stakes)

    def _widening_of_band(self) -> Widening | None:
        """Where all limits are cumulative, half the most by which a floor tops a ceiling at its cut or a later one."""
        count, points = self.frame.count, []
        for event, (lower, upper) in self.limits.items():
            if not self.frame.ordered or len(own := runs(event)) != 1 or (own[0][0] and own[0][1] < count):
                return None
            start, stop = own[0]
            points.append((start, ONE - upper, ONE - lower, event, -1) if start else (stop, lower, upper, event, 1))
        best, top = Widening(ZERO, {}), (ZERO, (0, 0))
        for _, floor, ceiling, event, sign in sorted(points, key=lambda point: (point[0], -point[1])):
            top = (floor, (event, sign)) if floor > top[0] else top
            if (amount := (top[0] - ceiling) / 2) > best.amount:
                best = Widening(amount, {top[1]: ONE, (event, -sign): ONE})
        if not best.amount or any(event in self.fixed for event, _ in best.stakes) or self._widened(best.amount).empty:
            return None
        if require_sure_loss(self.bets(best.stakes), count).lower != 2 * best.amount:
            raise EvidenceError("a Dutch book does not show that a widening is the least")
        return best

    def _widened(self, amount: fmpq) -> Credal:
        limits = {
            x: Bounds(low - amount, high + amount * (x not in self.fixed)) for x, (low, high) in self.limits.items()
        }
        return Credal(limits, self.frame)

    def bets(self, stakes: dict[Side, fmpq]) -> list[tuple[int, fmpq, fmpq]]:
        """An event is bought at its lower limit, and sold at its upper."""
        return [(event, sign * stake, self.limits[event][sign < 0]) for (event, sign), stake in stakes.items()]

    def only(self, sides: Iterable[Side]) -> Credal:
        """The set that some of the limits cut out."""
        kept = (
            (x, Bounds(self.limits[x].lower, ONE) if sign > 0 else Bounds(ZERO, self.limits[x].upper))
            for x, sign in sides
        )
        return Credal(tightest(kept), self.frame, self.fixed)

    def _optimum(self, rows: list[Row], objective: Linear) -> Optimal:
        answer = self.programs.maximize(rows, objective)
        if not isinstance(answer, Optimal):
            raise EvidenceError("a program over a non-empty set of probabilities has no optimum")
        return answer

    def best(self, payoffs: Sequence[fmpq]) -> list[fmpq]:
        """Masses of the cells that maximise the expected payoff. The set must not be empty."""
        if self.box is None:
            point = self._optimum(self.rows, {k: x for k, x in enumerate(payoffs) if x}).point
            return [cast(fmpq, point.get(k, ZERO)) for k in range(len(self.cells))]
        masses, spare = [lower for lower, _ in self.box], self._slack[0]
        for k in sorted(range(len(masses)), key=lambda k: -payoffs[k]):
            extra = min(spare, self.box[k].upper - masses[k])
            masses[k], spare = masses[k] + extra, spare - extra
        return masses

    def highest_mean(self, payoffs: Sequence[fmpq], rising: bool) -> fmpq:
        """For payoffs that rise from world to world, or else fall. A band's best member is its floor or its ceiling."""
        if self.band:
            sums = self.band.floors if rising else self.band.ceilings
            steps = zip(pairwise(self.band.cuts), pairwise(sums), strict=True)
            return sum(
                ((high - low) * payoffs[stop - 1 if rising else start] for (start, stop), (low, high) in steps), ZERO
            )
        own = [payoffs[(cell if rising else cell & -cell).bit_length() - 1] for cell in self.cells]
        return sum((mass * payoff for mass, payoff in zip(self.best(own), own, strict=True)), ZERO)

    @cached_property
    def _places(self) -> list[int]:
        """For each cut, a number that it shares with the others that lie between the same two of the band's own."""
        assert self.band
        places = [0]
        for k, (start, stop) in enumerate(pairwise(self.band.cuts)):
            places += [2 * k + 1] * (stop - start - 1) + [2 * k + 2]
        return places

    def along(self, events: Sequence[int], spans: Sequence[tuple[Run, ...]]) -> list[Bounds]:
        """Bounds on many events, most of which a band does not tell apart. `spans` has their runs."""
        if not self.band:
            return list(map(self.bounds, events))
        places = self._places
        keys = [(places[x[0][0]], places[x[0][1]]) if len(x) == 1 else (-1, k) for k, x in enumerate(spans)]
        found = {key: self.bounds(event) for key, event in dict(zip(keys, events, strict=True)).items()}
        return [found[key] for key in keys]

    def bounds(self, event: int) -> Bounds:
        """The set must not be empty."""
        self.programs.budget.spend()
        found, shared = self._bounds(event), self.frame.known
        return found if shared is None else shared.setdefault(f"{found.lower} {found.upper}", found)

    def _bounds(self, event: int) -> Bounds:
        if self.band:
            rest = event ^ ((1 << self.frame.count) - 1)
            return Bounds(_least(self.band, runs(event)), ONE - _least(self.band, runs(rest)))
        if self.box and event in self.limits:  # a cell of its own
            return within_box([self.limits[event]], *self._slack)
        touched = [k for k, cell in enumerate(self.cells) if cell & event]
        return Bounds(self._extreme([k for k in touched if not self.cells[k] & ~event], -1), self._extreme(touched, 1))

    def _extreme(self, cells: list[int], sign: int) -> fmpq:
        """The most (sign 1) or the least (sign -1) that these cells can hold together."""
        if self.box:
            return within_box([self.box[k] for k in cells], *self._slack)[sign > 0]
        if (key := (tuple(cells), sign)) not in self._known:
            point = self._optimum(self.rows, dict.fromkeys(cells, sign * ONE)).point if cells else {}
            self._known[key] = sum((cast(fmpq, point.get(k, ZERO)) for k in cells), ZERO)
        return self._known[key]


def _least(band: Band, event: Sequence[Run]) -> fmpq:
    """As much as can be lies before each run, and then as little as must be within it."""
    witness: list[fmpq] = []
    for start, stop in event:
        first = band.ceiling(start)
        witness += first, max(first, band.floor(stop))
    return require_least(band, event, witness)


def tightest(limits: Iterable[tuple[int, Bounds]]) -> Limits:
    found: Limits = {}
    for event, (lower, upper) in limits:
        other = found.get(event)
        found[event] = Bounds(max(lower, other.lower), min(upper, other.upper)) if other else Bounds(lower, upper)
    return found
