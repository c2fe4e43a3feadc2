"""The worlds of a quantity: the cells into which bounds cut the number line."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from itertools import groupby

from flint import fmpq

from verifier.core import limits
from verifier.core.algebra import Event
from verifier.core.decimals import write_decimal
from verifier.core.errors import Code, InputError, ValueFault
from verifier.lang.mistakes import COMPARE_IT
from verifier.lang.syntax import Space
from verifier.space.worlds import Worlds

Cut = tuple[fmpq, bool]  # a place on the number line: just above the value if the flag is set, else just below
MIRRORED = {"<": ">", "<=": ">=", "=": "=", ">=": "<=", ">": "<"}


def from_the_left(relation: str, is_left: bool) -> str:
    """The relation of a comparison, as it reads with the quantity on the left."""
    if relation not in MIRRORED:
        raise InputError(Code.KIND, f"`{relation}` does not apply to the quantity", COMPARE_IT)
    return relation if is_left else MIRRORED[relation]


class Scale(Worlds):
    """The cells that some cuts make of a quantity.

    While `missing` is a set, the scale is being discovered: a bound that is no cut yet is noted there, and the event
    returned for it is only a stand-in.
    """

    def __init__(self, space: Space, cuts: Iterable[Cut]) -> None:
        self.name, self.step, self.cuts = space.names[0], space.step, sorted(cuts)
        self.missing: set[Cut] | None = None
        if len(self.cuts) >= limits.WORLDS:
            message = f"the bounds on `{self.name}` cut it into more than {limits.WORLDS:,} worlds"
            raise InputError(Code.LIMIT, message, "use fewer distinct bounds, or a larger step", space.span)
        super().__init__(len(self.cuts) + 1)

    def cut(self, value: fmpq, above: bool) -> Cut:
        """With a step, all cuts between two neighbouring multiples are the one just below the upper multiple."""
        if self.step is None:
            return value, above
        steps = value / self.step
        return (steps.floor() + 1 if above else steps.ceil()) * self.step, False

    def ends(self, relation: str, bound: fmpq) -> tuple[Cut | None, Cut | None]:
        """Where `quantity relation bound` starts and ends."""
        low = self.cut(bound, relation == ">") if relation in ("=", ">=", ">") else None
        high = self.cut(bound, relation != "<") if relation in ("=", "<=", "<") else None
        return low, high

    def event(self, relation: str, bound: object) -> Event:
        """Where `quantity relation bound` holds."""
        if not isinstance(bound, fmpq):
            message = "a bound on the quantity must be a fixed rational number"
            raise InputError(Code.VALUE, message, "write it out, or range over a list of bounds")
        return self.between(*self.ends(relation, bound))

    def first_after(self, cut: Cut) -> int:
        """The first world above a cut."""
        position = bisect_left(self.cuts, cut)
        if position == len(self.cuts) or self.cuts[position] != cut:
            if self.missing is None:
                message = f"the bound {write_decimal(cut[0])} on `{self.name}` depends on a quantified variable"
                raise ValueFault(Code.VALUE, message, "write the bounds out, since they fix the worlds")
            self.missing.add(cut)
        return position + 1

    def between(self, low: Cut | None, high: Cut | None) -> Event:
        first = 0 if low is None else self.first_after(low)
        return frozenset(range(first, self.count if high is None else min(self.first_after(high), self.count)))

    def label(self, world: int) -> str:
        return self.stretch(world, world)

    def stretch(self, first: int, last: int) -> str:
        return " ".join(x if isinstance(x, str) else write_decimal(x) for x in self.comparison(first, last, self.name))

    def comparison(self, first: int, last: int, name: str) -> tuple[str | fmpq, ...]:
        """The words and numbers that say in the language that the quantity `name` lies in a run of worlds."""
        low = self.cuts[first - 1] if first else None
        high = self.cuts[last] if last < len(self.cuts) else None
        if high and self.step:
            high = high[0] - self.step, True
        if high is None:
            return ("omega",) if low is None else (name, ">" if low[1] else ">=", low[0])
        upper = name, "<=" if high[1] else "<", high[0]
        if low is None:
            return upper
        return (name, "=", low[0]) if low[0] == high[0] else (low[0], "<" if low[1] else "<=", *upper)

    def runs(self, event: Event) -> list[tuple[int, int]]:
        """The first and the last world of each."""
        runs = ([world for _, world in run] for _, run in groupby(enumerate(sorted(event)), lambda x: x[1] - x[0]))
        return [(run[0], run[-1]) for run in runs]

    def describe(self, event: Event, whole: bool = False) -> str:
        return " or ".join(self.stretch(*run) for run in self.runs(event)) or "{}"
