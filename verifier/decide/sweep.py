"""Seeking one kind of case through the sizes of a scope, in rounds of growing effort.

The search looks at the smallest size, and then a proof for all sizes is tried. After that the search and the kernel's
provers take turns at each size that is still open.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, count, islice

from verifier.core.errors import InputError, OutOfTime, Undecided
from verifier.core.scope import Size
from verifier.decide.obligations import Quest
from verifier.decide.stages import Stages
from verifier.geometry.logic import Goal
from verifier.kernel.check import Obligation
from verifier.provers.attempts import steps_at
from verifier.provers.general_proof import GeneralProof
from verifier.provers.wiring import MOST_EFFORT
from verifier.provers.witness.transfer import instances_in

_SIZES_PER_ROUND = 12  # so many more open sizes join in with each step up in effort
_SHRINKING_EFFORT = 2  # how hard smaller sizes are tried once a larger one has a case
_SHARE = 10  # steps for a proof, to each that the search has taken at that size; the search's are slower
# An open scope is not proved size by size, so most of its sizes get only guesses.
_GUESSED_PER_ROUND, _SEARCHED_PER_ROUND = 24, 8
_OPEN_EFFORTS = [2] * 8 + [0] * 16  # the most at each size that is searched, smallest first


def _is_within(size: Size, bound: Size) -> bool:
    return all((own or 0) <= (other or 0) for own, other in zip(size, bound, strict=True))


class Sweep:
    """`progress` is called whenever a size is cleared. If `smallest`, the case will be shown, and should be small."""

    def __init__(
        self, quest: Quest, stages: Stages, general: GeneralProof, progress: Callable[[], None], smallest: bool = True
    ) -> None:
        self.quest, self.stages, self.general, self.progress, self.smallest = quest, stages, general, progress, smallest
        self.attempts, self.scope, self.endless = general.attempts, general.scope, any(general.scope.onward)
        self.hit: Size | None = None
        self.goal: Goal | None = None  # that the search has met there; None if only the kernel has
        self.cleared: dict[Size, None] = {}
        self.open: dict[Size, str] = {}  # with the reason
        self._efforts: dict[Size, int] = {}
        self._work: dict[Size, int] = {}  # the steps that the search has taken in vain
        self._ends: list[Size] = []  # hits and faults, of which only the smaller sizes still matter
        self._fault: InputError | None = None
        self._everywhere = False  # whether a general proof has cleared the whole scope
        self._stuck = False  # whether the kernel's provers have failed at some size in this round
        # Where an earlier quest's proof, which would have served this one too, was slower than the search.
        self._unproved = {each.size for each in self.attempts.exhausted(1) if each[1:] in quest.absent}
        listed = sorted(self.scope.sizes(), key=lambda size: math.prod(filter(None, size))) if self.endless else []
        self._most = dict(zip(listed, _OPEN_EFFORTS, strict=False))
        self._upcoming: Iterator[Size] = iter(self._most) if self.endless else self.scope.sizes()
        self._unguessed = listed[1:]

    def run(self) -> None:
        """Raises Undecided unless it finds a case or rules out all. Raises OutOfTime, or the fault of some size."""
        clock = self.attempts.clock
        deadline = clock.deadline
        try:
            self._rounds()
        except OutOfTime:
            if not self.hit:
                raise
        finally:
            clock.deadline = deadline
        if self.hit:
            return
        if self._fault:
            raise self._fault
        if self.endless and not self._everywhere:
            raise Undecided(f"no {self.quest.sought} was found, and no proof for all sizes either")
        if self.open:
            raise Undecided(next(iter(self.open.values())))

    def is_hopeless(self) -> bool:
        """Whether no more effort can rule out a case throughout an open scope."""
        return self.endless and all(map(self.general.is_hopeless, self.quest.absent))

    def _rounds(self) -> None:
        if self.attempts.is_over_all_sets:
            self._prove_first()
        self._admit(1)
        if self.endless or (self.quest.unlikely and not self.open):  # else a larger size may well have a case
            self._generalise(0.5 if self.endless else 0, weaker=False)
        elif not self.quest.unlikely and self.smallest and self.general.has_succeeded() and not self._is_covered():
            self._generalise(1, weaker=False)  # an earlier quest has a general proof, so this one is likely to
        for effort in count():
            if effort in (1, 2) and len(self.scope.ranges()) > 1:
                self._generalise_wholly(steps_at(0) * effort)
            if effort and (self.open or self.endless):
                self._generalise(effort if self.endless else min(effort - 1, effort / 2))
            self._stuck = False
            for size in list(self.open) if effort else ():
                if size in self.open and self._efforts[size] < self._most_effort(size):
                    self._efforts[size] += 1
                    self._turn(size)
            guessed, self._unguessed = self._unguessed[:_GUESSED_PER_ROUND], self._unguessed[_GUESSED_PER_ROUND:]
            for size in guessed:
                self._guess(size)
            self._descend(guessed)
            if not self.endless:
                self._admit(_SIZES_PER_ROUND)
            elif effort or self.hit:
                self._admit(_SEARCHED_PER_ROUND)
            if self._is_over(effort):
                return

    def _prove_first(self) -> None:
        """The search has only small finite sets, with which it can neither clear a size nor meet some premises."""
        first = next(self.scope.sizes())
        if not self.smallest:
            if self.attempts.meets(Obligation(first, *self.quest.present), steps_at(0)):
                self._hit(first, None)
        elif self.quest.unlikely:
            self._generalise(1, weaker=False)
            if not (self._everywhere or self.endless):
                self._proved(first, steps_at(1))

    def _is_covered(self) -> bool:
        return all(self.attempts.covers(size, self.quest.absent) for size in self.scope.sizes())

    def _is_over(self, effort: int) -> bool:
        if self._everywhere:
            return True
        if following := next(filter(self._matters, self._upcoming), None) if self.endless or not self._ends else None:
            self._upcoming = chain([following], self._upcoming)
        hopeful = self.endless and not (self._ends or self.is_hopeless()) and effort < MOST_EFFORT
        retried = any(self._efforts[size] < self._most_effort(size) for size in self.open)
        return not (following or hopeful or retried or any(map(self._matters, self._unguessed)))

    def _most_effort(self, size: Size) -> int:
        return min(_SHRINKING_EFFORT if self.hit else MOST_EFFORT, self._most.get(size, MOST_EFFORT))

    def _matters(self, size: Size) -> bool:
        def is_below(end: Size) -> bool:
            return size < end and (_is_within(size, end) or not self.endless)

        settled = self._everywhere or size in self.cleared or (self.hit and not self.smallest)
        return not settled and all(map(is_below, self._ends))

    def _admit(self, more: int) -> None:
        """Starts on new sizes: so many if the scope is open, and else until so many more are left open."""
        enough = len(self.open) + more
        for size in islice(self._upcoming, more if self.endless or more == 1 else None):
            if self._matters(size):
                self._efforts[size] = 0
                self._turn(size)
            if self._everywhere or len(self.open) >= enough or (self._ends and not self.endless):
                return

    def _generalise(self, effort: float, weaker: bool = True) -> None:
        for k, answer in enumerate(self.quest.absent[: None if weaker else 1]):
            if not (self._ends or self._everywhere) and self.general.widest([answer], steps_at(effort - k)):
                self._everywhere, self.open = True, {}

    def _generalise_wholly(self, steps: int) -> None:
        """With several sizes open, one proof in all dimensions is worth the steps that each is about to get."""
        worthwhile = len(self.open) > 1 and self.quest.unlikely and not self._ends
        if worthwhile and self.general.throughout(self.quest.absent[:1], steps):
            self._everywhere, self.open = True, {}

    def _turn(self, size: Size) -> None:
        """At first only the search has one, unless the claim seems true: its evidence will then need a proof anyway.

        The kernel's provers get none on a grid, where they need the search's argument.
        """
        effort = self._efforts[size]
        search = partial(self._searched, size, effort)
        if self.attempts.covers(size, self.quest.absent):
            self._clear(size)
            return
        if not effort and self._seems_true() and self._proved(size, steps_at(0.5)):
            return
        if not effort or self.stages[size].ctx.gridded:
            # Where the claim took the kernel's provers, the search is slow to fail at its premises too.
            hard = not (effort or self.smallest) and any(each.size == size for each in self.attempts.refutations)
            if not (hard and self._found(size, partial(self.attempts.finds, shown=False), steps_at(-1))):
                search()
            return
        steps = steps_at(-1 if self.hit else effort - 2)
        least = steps_at(0) * self.quest.unlikely  # the search is slow to fail, and its success needs a proof too
        proof = partial(self._proved, size, steps if self.hit else max(steps, least, _SHARE * self._work[size]))
        finds = partial(self.attempts.finds, shown=self.smallest)
        floats = partial(self._found, size, finds, steps_at(-1) * 2**effort // 2 * (1 if self.quest.unlikely else 8))
        if self.hit or size in self._unproved:  # no verdict will need a proof, or none is likely soon
            order = [search, floats, proof]
        elif self.quest.unlikely and size != next(iter(self._efforts)):
            order = [proof, search, floats]
        else:
            order = [floats, proof, search]
        any(each() for each in [*order, partial(self._found, size, self.attempts.meets, steps)])

    def _seems_true(self) -> bool:
        smooth = self.cleared and not (self.open or self.endless or self._ends)
        return bool(smooth and self.quest.unlikely and not any(stage.ctx.gridded for stage in self.stages))

    def _searched(self, size: Size, effort: int) -> bool:
        if reason := self._search(size, effort):
            self.open[size] = reason
        return not reason

    def _guess(self, size: Size) -> None:
        fresh = size not in self.stages
        if self._matters(size) and self._search(size, 0, guessing=True) and fresh:
            self.stages.forget(size)

    def _descend(self, sizes: list[Size]) -> None:
        """A numerical search. A case mostly extends to larger sizes, so the others wait until the largest have one."""
        finds = partial(self.attempts.finds, shown=self.smallest)

        def has_case(size: Size) -> bool:
            return self._matters(size) and self._found(size, finds, steps_at(-1) // 2)

        largest = [size for size in sizes if not any(size != other and _is_within(size, other) for other in sizes)]
        if not self.hit and any(map(has_case, dict.fromkeys([*sizes[:2], *largest]))):
            any(map(has_case, sizes))

    def _search(self, size: Size, effort: int, guessing: bool = False) -> str | None:
        """The reason, if the size is left open."""
        clock = self.attempts.clock
        clock.tick()
        before = clock.taken
        try:
            goal = self.stages.met(size, self.quest.goal, effort, guessing)
        except Undecided as stop:
            self._work[size] = self._work.get(size, 0) + int(clock.taken - before)
            return str(stop) or "no prover settled the claim"
        except InputError as error:
            self._fault = error  # it counts unless a smaller size ends the check first
            self._end_at(size)
            return None
        if goal:
            self._hit(size, goal)
        else:
            self._clear(size)
        return None

    def _proved(self, size: Size, steps: int) -> bool:
        """That there is no case. It is not tried past a smaller size that has just run out of steps."""
        answers = self.quest.absent[: 0 if self._stuck else self._efforts.get(size) or 1]  # a weaker one waits a round
        needed = [Obligation(size, *answer) for answer in answers]
        if any(self.attempts.meets(each, steps // 4**k) for k, each in enumerate(needed)):
            self._clear(size)
            return True
        self._stuck |= not all(map(self.attempts.is_hopeless, needed))
        return False

    def _found(self, size: Size, attempt: Callable[[Obligation, int], bool], steps: int) -> bool:
        """Once the kernel has checked a case, the search is shown its values, so that it can explain it."""
        if not attempt(case := Obligation(size, *self.quest.present), steps):
            return False
        self._hit(size, None)
        if self.smallest:
            advisor = self.stages[size].advisor
            advisor.suggested = instances_in(self.attempts.refutations[case])
            with suppress(Undecided):
                self.goal = self.stages.met(size, self.quest.goal, self._efforts.get(size, 0))
            advisor.suggested = ()
        return True

    def _clear(self, size: Size) -> None:
        self.open.pop(size, None)
        self.cleared[size] = None
        if not self.hit:
            self.progress()

    def _hit(self, size: Size, goal: Goal | None) -> None:
        if not self.hit:  # the search for a smaller case leaves time to explain and check this one
            self.attempts.clock.restart(self.attempts.clock.remaining() * 2 / 3)
        self.hit, self.goal = size, goal
        self._end_at(size)

    def _end_at(self, size: Size) -> None:
        self._ends.append(size)
        self.open = {other: reason for other, reason in self.open.items() if self._matters(other)}
