"""Seeded problems about given numbers, each as plain data for the peers and as a property file for Cocredo."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

Gamble = Mapping[int, int | Fraction]  # the non-zero payoffs, by world
CELLS = 10  # of each agent's partition


class Statement(NamedTuple):
    """`P(gamble) relation bound`."""

    gamble: Gamble
    relation: Literal[">=", "="]
    bound: Fraction


@dataclass(frozen=True)
class Problem:
    """The least value of `asked` on non-negative masses that meet the statements or, with none, if there are any."""

    worlds: int
    statements: list[Statement]
    asked: Gamble | None


class Workload(NamedTuple):
    problem: Problem
    text: str


def dense(worlds: int) -> Workload:
    """As many lower previsions as worlds, on gambles with a payoff from -99 to 99 at every world."""
    draw = random.Random(worlds)
    truth = _weights(draw, worlds)
    asked, *gambles = (_gamble(draw, worlds) for _ in range(worlds + 1))
    statements = [Statement(f, ">=", _below(truth, f, 100) - Fraction(draw.randint(1, 100), 100)) for f in gambles]
    said = [f"P({_vector(f, worlds)}) >= {bound}" for f, _, bound in statements]
    return Workload(_on_simplex(worlds, statements, asked), _prevision_file(worlds, said, asked))


def sparse(worlds: int) -> Workload:
    """As many lower probabilities as worlds, on events of five worlds."""
    draw = random.Random(worlds)
    truth, asked = _weights(draw, worlds), _gamble(draw, worlds)
    events = [dict.fromkeys(sorted(draw.sample(range(worlds), 5)), 1) for _ in range(worlds)]
    statements = [Statement(event, ">=", _below(truth, event, 10**6) * Fraction(4, 5)) for event in events]
    said = [f"P({_event(event)}) >= {bound}" for event, _, bound in statements]
    return Workload(_on_simplex(worlds, statements, asked), _prevision_file(worlds, said, asked))


def agreeing(agents: int, worlds: int) -> Workload:
    """Agents with random partitions, who each state the probabilities that one distribution gives their cells."""
    draw = random.Random(agents * worlds)
    partitions, truth = [_partition(draw, worlds) for _ in range(agents)], _weights(draw, worlds)
    masses = [[Fraction(sum(truth[w] for w in cell), sum(truth)) for cell in cells] for cells in partitions]
    return _panel(worlds, partitions, masses, "certified")


def conflicting(agents: int, worlds: int) -> Workload:
    """Each agent favours its first cell, by just more than any world could bear out for all of them."""
    draw = random.Random(agents * worlds)
    partitions = [_partition(draw, worlds) for _ in range(agents)]
    most = max(Counter(world for cells in partitions for world in cells[0]).values())
    favoured = Fraction(2 * most + 1, 2 * agents)
    shares = [_weights(draw, CELLS - 1) for _ in partitions]
    masses = [[favoured, *((1 - favoured) * Fraction(x, sum(each)) for x in each)] for each in shares]
    return _panel(worlds, partitions, masses, "refuted")


def _on_simplex(worlds: int, statements: list[Statement], asked: Gamble | None) -> Problem:
    return Problem(worlds, [Statement(dict.fromkeys(range(worlds), 1), "=", Fraction(1)), *statements], asked)


def _weights(draw: random.Random, count: int) -> list[int]:
    return [draw.randint(1, 9) for _ in range(count)]


def _gamble(draw: random.Random, worlds: int) -> Gamble:
    return {world: payoff for world, payoff in enumerate(draw.choices(range(-99, 100), k=worlds)) if payoff}


def _below(weights: Sequence[int], gamble: Gamble, denominator: int) -> Fraction:
    """The expectation, rounded down."""
    return Fraction(sum(weights[w] * payoff for w, payoff in gamble.items()) * denominator // sum(weights), denominator)


def _partition(draw: random.Random, worlds: int) -> list[list[int]]:
    shuffled = draw.sample(range(worlds), worlds)
    return [sorted(shuffled[start::CELLS]) for start in range(CELLS)]


def _names(worlds: Iterable[int]) -> str:
    return ", ".join(f"s{world}" for world in worlds)


def _event(worlds: Iterable[int]) -> str:
    return f"{{{_names(worlds)}}}"


def _vector(gamble: Gamble, worlds: int) -> str:
    return f"({', '.join(str(gamble.get(world, 0)) for world in range(worlds))})"


def _prevision_file(worlds: int, said: list[str], asked: Gamble) -> str:
    statements, question = ";\n  ".join(said), f"lower(K, {_vector(asked, worlds)})"
    return f'worlds {_names(range(worlds))}\nagent K {{\n  {statements}\n}}\nshow "lower prevision": {question}\n'


def _panel(worlds: int, partitions: list[list[list[int]]], masses: list[list[Fraction]], verdict: str) -> Workload:
    lines, statements = [f"worlds {_names(range(worlds))}"], list[Statement]()
    for agent, (cells, own) in enumerate(zip(partitions, masses, strict=True)):
        names = [f"C{agent}_{k}" for k in range(CELLS)]
        lines += (f"let {name} = {_event(cell)}" for name, cell in zip(names, cells, strict=True))
        said = "; ".join(f"P({name}) = {mass}" for name, mass in zip(names, own, strict=True))
        lines.append(f"agent A{agent} over [{', '.join(names)}] {{ {said} }}")
        statements += (Statement(dict.fromkeys(cell, 1), "=", mass) for cell, mass in zip(cells, own, strict=True))
    everyone = ", ".join(f"A{agent}" for agent in range(len(partitions)))
    lines.append(f'check "one credence suits all": nonempty(intersection([{everyone}])) expect {verdict}\n')
    return Workload(_on_simplex(worlds, statements, None), "\n".join(lines))
