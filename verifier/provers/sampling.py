"""Finding solutions: fix variables at small values until the rest is linear, then solve that. It proves nothing."""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpq

from verifier.core.numbers import Real
from verifier.encode import formulas as f
from verifier.encode import functions
from verifier.encode.formulas import Formula
from verifier.encode.functions import Substitution
from verifier.encode.polynomials import Symbol
from verifier.provers import draws, smt
from verifier.provers.outcomes import Attempt, Model, Outcome, Satisfied

Block = tuple[Symbol, ...]


def pinned(formula: Formula, model: Model) -> Formula:
    """The values must be rational, and cover whole blocks."""
    return Substitution({symbol: functions.real(value)[0] for symbol, value in model.items()}).formula(formula)


def blocks_of(formula: Formula) -> list[Block]:
    return sorted({each.block for each in formula.free})


def draw(block: Block, attempt: Attempt, reach: int, earlier: Sequence[Sequence[Real]]) -> Sequence[Real]:
    random = attempt.random
    if block[0].binary:
        return [fmpq(random.randrange(2)) for _ in block]
    if not block[0].sums_to_one:
        return draws.numbers(random, len(block), reach, block[0].nonnegative)
    alike = [values for values in earlier if len(values) == len(block)]
    if alike and random.random() < 0.2:
        return random.sample(list(random.choice(alike)), len(block))
    return draws.probability(random, len(block), reach)


def sample(formula: Formula, attempt: Attempt, tries: int | None = None) -> Outcome:
    if formula.linear:
        return None
    for count in range(tries or (1 if formula.quantified else 8) * 3 ** min(attempt.effort, 5)):
        attempt.clock.tick()
        if found := _once(formula, attempt, reach=2 + attempt.random.randint(0, 3 * attempt.effort + count // 8)):
            return found
    return None


def _once(formula: Formula, attempt: Attempt, reach: int) -> Satisfied | None:
    blocks = blocks_of(formula)
    attempt.random.shuffle(blocks)
    model: dict[Symbol, Real] = {}
    drawn: list[Sequence[Real]] = []
    for block in blocks:
        if formula.linear:
            break
        if formula.free.isdisjoint(block):
            continue
        for _ in range(6):
            values = draw(block, attempt, reach, drawn)
            if (rest := pinned(formula, dict(zip(block, values, strict=True)))) is not f.FALSE:
                break
        else:
            return None
        formula = rest
        model.update(zip(block, values, strict=True))
        drawn += [values] if block[0].sums_to_one else []
    solved = smt.solve(
        formula, min(attempt.seconds(0.2), 1.0), attempt.observer, "default" if formula.quantified else "smt"
    )
    return Satisfied({**model, **solved.model}) if isinstance(solved, Satisfied) else None
