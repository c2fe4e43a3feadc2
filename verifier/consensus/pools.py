"""The probability of an event under each way of pooling."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq

from verifier.consensus.assembly import Question
from verifier.consensus.credal import Bounds, Credal, conditional, mask
from verifier.core.numbers import ONE, ZERO

RULES = ("hull", "union", "intersection", "average")


@dataclass(frozen=True)
class Answer:
    """A bound is None where the set has no member, or none that gives the condition any probability."""

    question: Question
    experts: list[Bounds | None]
    pieces: list[Bounds]  # the values that the union allows, as disjoint intervals from the left
    intersection: Bounds | None
    average: Bounds | None

    @property
    def hull(self) -> Bounds | None:
        """A mixture's probability, conditional or not, lies between those of its parts."""
        return Bounds(self.pieces[0].lower, self.pieces[-1].upper) if self.pieces else None

    @property
    def pools(self) -> dict[str, Bounds | None]:
        return dict(zip(RULES, (self.hull, self.hull, self.intersection, self.average), strict=True))


class Pools:
    def __init__(self, experts: Sequence[Credal], weights: Sequence[fmpq]) -> None:
        self.experts, self.common = experts, Credal.common(experts)
        # The weighted sums take a member of every set, so one empty set leaves none.
        self.mixture = [] if any(each.empty for each in experts) else list(zip(weights, experts, strict=True))

    def answer(self, question: Question) -> Answer:
        own = [_bounds(expert, question) for expert in self.experts]
        pieces = _merged([bounds for bounds in own if bounds])
        return Answer(question, own, pieces, _bounds(self.common, question), self._average(question, own))

    def _average(self, question: Question, own: list[Bounds | None]) -> Bounds | None:
        if not self.mixture:
            return None
        if question.given is not None:
            return conditional(self.mixture, mask(question.event), mask(question.given))
        weighted = [(weight, bounds) for (weight, _), bounds in zip(self.mixture, own, strict=True) if bounds]
        return Bounds(*(sum((weight * bounds[end] for weight, bounds in weighted), ZERO) for end in (0, 1)))


def _bounds(credal: Credal, question: Question) -> Bounds | None:
    if credal.empty:
        return None
    if question.given is None:
        return credal.bounds(mask(question.event))
    return conditional([(ONE, credal)], mask(question.event), mask(question.given))


def _merged(intervals: list[Bounds]) -> list[Bounds]:
    pieces: list[Bounds] = []
    for each in sorted(intervals):
        if pieces and each.lower <= pieces[-1].upper:
            pieces[-1] = Bounds(pieces[-1].lower, max(pieces[-1].upper, each.upper))
        else:
            pieces.append(each)
    return pieces


def narrowing(answers: Sequence[Answer], count: int) -> list[fmpq]:
    """For each expert, by how much the hull's widths for these questions shrink in total if only that one leaves."""
    gains = [ZERO] * count
    for answer in answers:
        lowers = sorted((bounds.lower, k) for k, bounds in enumerate(answer.experts) if bounds)
        uppers = sorted((-bounds.upper, k) for k, bounds in enumerate(answer.experts) if bounds)
        for ends in (lowers, uppers) if len(lowers) > 1 else ():
            gains[ends[0][1]] += ends[1][0] - ends[0][0]
    return gains
