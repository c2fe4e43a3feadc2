"""Values for the user's variables at which a formula seems to hold. Only the kernel's replay makes them a case."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from random import Random

from flint import fmpq

from verifier.core.errors import OutOfTime
from verifier.core.polynomials import Atom
from verifier.kernel.logic import Formula, Logic
from verifier.provers.metered import Metered
from verifier.provers.refutation.hints import Hint, Hints
from verifier.provers.witness.descent import Problem
from verifier.provers.witness.rounding import Rounding
from verifier.provers.witness.skolem import Skolemised

_MARGINS = (3e-2, 1e-2, 1e-2, 3e-3, 1e-3, 1e-4)
_MOST_UNKNOWNS = 300
_MOST_SOLUTIONS, _PLAIN = 8, 12  # are compared, unless one has no greater denominator than the second
_MOST_RESTARTS = 2_000


def candidates(logic: Logic, formula: Formula, clock: Metered, random: Random, shown: bool) -> list[Hints]:
    """Those that are found within the clock's steps, the easiest to read first. Unless it is `shown`, one will do."""
    found: list[tuple[int, Hints]] = []
    with suppress(OutOfTime):
        for each in islice(_solutions(logic, formula, clock, random), _MOST_SOLUTIONS if shown else 1):
            found.append(each)
            if each[0] <= _PLAIN:
                break
    return [hints for _, hints in sorted(found, key=lambda each: each[0])]


def _solutions(logic: Logic, formula: Formula, clock: Metered, random: Random) -> Iterator[tuple[int, Hints]]:
    """Each comes from another random start, and with its greatest denominator."""
    problem = None
    for _ in range(_MOST_RESTARTS):
        if problem is None or problem.formula.drawn:
            problem = Problem(Skolemised(logic, formula, random), clock)
        if not problem.formula.drawn and not 0 < len(problem.unknowns) <= _MOST_UNKNOWNS:
            return
        clock.spend(5)
        problem.margin = random.choice(_MARGINS)
        point = 0 < len(problem.unknowns) <= _MOST_UNKNOWNS and problem.solved(_start(problem.formula, random))
        if point and (values := Rounding(problem, point, random).values()):
            yield max(int(x.q) for x in values.values()), _hints(problem.formula, values)


def _start(formula: Skolemised, random: Random) -> list[float]:
    """Mostly probabilities: some nearly even, and some close to a corner."""
    start, evenness = [], random.choice((0.4, 1, 1, 4))
    for vector in (vector for _, vectors in formula.variables for vector in vectors):
        weights = [random.gammavariate(evenness, 1) + 1e-3 for _ in range(max(len(vector), 2))]
        signed = not formula.non_negative.issuperset(vector)
        start += [random.gauss(0, 1) if signed else each / sum(weights) for each in weights[: len(vector)]]
    return start


def _hints(formula: Skolemised, values: Mapping[Atom, fmpq]) -> Hints:
    found: defaultdict[str, list[Hint]] = defaultdict(list)
    for name, vectors in formula.variables:
        found[name].append(tuple(values[atom] for vector in vectors for atom in vector))
    for name, hint in formula.drawn:
        found[name].append(hint)
    return dict(found)
