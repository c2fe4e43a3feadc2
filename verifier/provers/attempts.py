"""The attempts of the kernel's provers at the obligations of one statement. Each is given a number of steps."""

from __future__ import annotations

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cached_property
from random import Random

from verifier.core.clock import Clock
from verifier.core.errors import InputError, OutOfTime, Undecided
from verifier.core.scope import Size
from verifier.elaborate.formulas import has_operation
from verifier.kernel.check import Obligation, Question, denial
from verifier.kernel.logic import Logic
from verifier.kernel.proofs import Hole, Refutation, require_refuted
from verifier.kernel.terms import Op, Statement
from verifier.provers.metered import Metered, patience
from verifier.provers.proof_search import refutation
from verifier.provers.refutation.hints import Hints

Answer = tuple[Question, bool]
FAULT = "a fault in Cocredo"  # starts the name of a hole that should never be
_FIRST_STEPS = 15_000
_MOST_CANDIDATES = 3  # that are replayed after one numerical search


def steps_at(effort: float) -> int:
    return int(_FIRST_STEPS * 4**effort)


class Attempts:
    """Nothing is proved twice, and a refutation counts only once the kernel has checked it."""

    def __init__(self, elaborate: Callable[[], Statement], clock: Metered) -> None:
        self.elaborate, self.clock = elaborate, clock
        self.refutations: dict[Obligation, Refutation] = {}
        self.holes: dict[Obligation, Hole] = {}  # that no more steps would fill
        self.faults: list[str] = []
        self._spent: dict[Obligation, int] = {}  # the steps that were too few

    @cached_property
    def statement(self) -> Statement | None:
        try:
            return self.elaborate()
        except (Undecided, InputError, RecursionError):
            return None

    @cached_property
    def is_over_all_sets(self) -> bool:
        return self.statement is not None and has_operation(self.statement.claim, Op.SUBSETS)

    def covers(self, size: Size, answers: Collection[Answer]) -> bool:
        """Whether one of the answers is proved at this size, or for all sizes from some below it."""

        def includes(general: int | None, count: int | None) -> bool:
            return general == count or (general is not None and count is not None and 0 < -general <= count)

        return any(each[1:] in answers and all(map(includes, each.size, size)) for each in self.refutations)

    def is_hopeless(self, obligation: Obligation) -> bool:
        return self.statement is None or obligation in self.holes

    def exhausted(self, steps: int) -> list[Obligation]:
        """Those for which so many steps were too few."""
        return [each for each, spent in self._spent.items() if spent >= steps and each not in self.refutations]

    def meets(self, obligation: Obligation, steps: int, hints: Hints | None = None) -> bool:
        fresh = hints or (obligation not in self.holes and self._spent.get(obligation, 0) < steps)
        if obligation not in self.refutations and fresh and self.statement:
            self.clock.tick()
            clock = self._allowing(steps)
            found = self._checked(self.statement, obligation, hints or {}, clock)
            if not isinstance(found, Hole):
                self.refutations[obligation] = found
            elif clock.is_spent() and not hints:
                self._spent[obligation] = steps
            elif not hints:
                self.holes[obligation] = found
        return obligation in self.refutations

    def finds(self, obligation: Obligation, steps: int, shown: bool = True) -> bool:
        """Whether an obligation that asks for one case is met, at values that a numerical search proposes."""
        if self.statement and obligation not in self.refutations:
            clock = self._allowing(steps)
            with suppress(ImportError, OutOfTime, Undecided, InputError, RecursionError, OverflowError):
                from verifier.provers.witness.restarts import candidates  # it needs numpy, which the browser lacks

                logic = Logic(clock)
                proposed = candidates(logic, -denial(self.statement, obligation, logic), clock, Random(steps), shown)
                any(self.meets(obligation, steps // 4, hints) for hints in proposed[:_MOST_CANDIDATES])
        return obligation in self.refutations

    def _allowing(self, steps: int) -> Metered:
        return Metered(min(patience(steps), self.clock.remaining() / 2), steps)

    def _checked(self, statement: Statement, obligation: Obligation, hints: Hints, clock: Clock) -> Refutation | Hole:
        try:
            found = refutation(statement, obligation, hints, clock)
            if not isinstance(found, Hole):
                logic = Logic(self.clock)
                require_refuted(logic, denial(statement, obligation, logic), found)
            return found
        except OutOfTime:
            raise
        except (RecursionError, MemoryError):
            return Hole("the proof is too large")
        except Exception as error:  # another prover can still give the verdict
            self.faults.append(f"{FAULT}: {type(error).__name__}: {error}")
            return Hole(self.faults[-1])
