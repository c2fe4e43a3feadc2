"""Random members of domains, with small denominators and many zeros: the corners where claims tend to fail."""

from __future__ import annotations

from random import Random

from flint import fmpq

from verifier.core.algebra import Algebra, Event

_DENOMINATORS = (1, 2, 2, 3, 3, 4, 4, 6, 6, 5, 8, 12, 10, 12, 24, 60, 100)


def probability(random: Random, worlds: int, reach: int) -> list[fmpq]:
    """A larger `reach` allows larger denominators."""
    if random.random() < 0.3:
        support = set(random.sample(range(worlds), random.randint(1, min(worlds, 2 + reach))))
        return [fmpq(int(world in support), len(support)) for world in range(worlds)]
    denominator = random.choice(_DENOMINATORS[: 3 + reach])
    counts = [int(denominator >= worlds and random.random() < 0.5)] * worlds
    for _ in range(denominator - sum(counts)):
        counts[random.randrange(worlds)] += 1
    return [fmpq(count, denominator) for count in counts]


def numbers(random: Random, count: int, reach: int, nonnegative: bool) -> list[fmpq]:
    top, denominator = 2 + reach // 3, random.choice((1, 1, *_DENOMINATORS[: reach // 2]))
    return [fmpq(random.randint(0 if nonnegative else -top, top), denominator) for _ in range(count)]


def event(random: Random, algebra: Algebra) -> Event:
    if len(algebra) > 8 and random.random() < 0.5:
        start = random.randrange(len(algebra))
        return frozenset().union(*algebra.cells[start : random.randint(start, len(algebra))])
    return frozenset().union(*(cell for cell in algebra.cells if random.random() < 0.5))


def partition(random: Random, worlds: int, partial: bool) -> Algebra:
    count = random.randint(1, min(worlds, 5))
    labels = [random.randint(-partial, count - 1) for _ in range(worlds)]
    labels[random.randrange(worlds)] = 0
    return Algebra(frozenset(world for world in range(worlds) if labels[world] == label) for label in range(count))
