"""Sets with no variables, as the evaluator knows them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, Protocol

from verifier.core.errors import Undecided
from verifier.core.numbers import Real
from verifier.core.terms import Term
from verifier.encode import quotients as q
from verifier.encode import shapes
from verifier.encode.formulas import Formula, both, disjunction
from verifier.encode.quotients import Quotient
from verifier.encode.shapes import Piece, Shape


class Facts(Protocol):
    """What the evaluator knows of closed terms. Each method raises Undecided if it cannot tell."""

    def value(self, term: Term) -> Any: ...

    def is_convex(self, term: Term) -> bool:
        """True only where that is evident."""

    def corners(self, term: Term) -> tuple[Sequence[Sequence[Real]], bool]:
        """Points with the same closed hull as the set, and whether the set is that hull."""

    def instances(self, binder: Term, value: bool, met: bool) -> Iterable[tuple[Term, bool, bool]]:
        """For a quantifier over a grid: goals that are all met just if this goal is met by all its instances."""


class Given:
    def __init__(self, term: Term, facts: Facts) -> None:
        self.term, self.facts, self.convex = term, facts, facts.is_convex(term)

    @cached_property
    def corners(self) -> tuple[Piece, bool] | None:
        try:
            points, exact = self.facts.corners(self.term)
        except Undecided:
            return None
        return [q.of_reals(point) for point in points], exact

    def pieces(self, loosely: bool) -> list[Piece] | None:
        if self.corners is None or not (loosely or self.corners[1]):
            return None
        return [self.corners[0]] if self.corners[0] else []


def line(intervals: Sequence[Any]) -> Shape:
    """A known set of values, from intervals that are bounded but may be open."""
    ends = [(q.of_reals([each.low]), q.of_reals([each.high])) for each in intervals]
    if all(each.low_closed and each.high_closed for each in intervals):
        return shapes.of_pieces(1, ends)

    def inside(x: Quotient) -> Formula:
        return disjunction(
            both(
                q.compare(low, "<=" if each.low_closed else "<", x),
                q.compare(x, "<=" if each.high_closed else "<", high),
            )
            for each, (low, high) in zip(intervals, ends, strict=True)
        )

    return shapes.tested(
        shapes.shape("all", 1), inside, ("line", tuple(ends), *((x.low_closed, x.high_closed) for x in intervals))
    )
