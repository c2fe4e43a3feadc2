"""Proofs for any number of worlds, agents or vertices, which spare the search at each number."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.core.scope import ANY, Onward, Scope
from verifier.kernel.check import Obligation
from verifier.provers.attempts import Answer, Attempts

UNASKED = 4  # times fewer steps


def _is_general(obligation: Obligation) -> bool:
    return min(filter(None, obligation.size)) < 0


class GeneralProof:
    """`declared` says that the file fixes the worlds."""

    def __init__(self, attempts: Attempts, scope: Scope, declared: bool) -> None:
        self.attempts, self.scope = attempts, scope
        free = (name for name in scope.ranges() if not (getattr(scope.onward, name) or (declared and name == "worlds")))
        self._starts = {name: min(scope.ranges()[name][0], ANY) for name in free}

    def is_possible(self) -> bool:
        return bool(self._starts) or any(self.scope.onward)

    def has_succeeded(self) -> bool:
        return any(map(_is_general, self.attempts.refutations))

    def widest(self, answers: Sequence[Answer], steps: int, thorough: bool = False) -> Onward | None:
        """From where on all the answers are proved, in the dimensions that the scope leaves open and in some more.

        All dimensions are tried at once, and then one after another until one fails. To be `thorough` is to go on past
        a failure that was not for lack of steps. Agents and vertices that were not asked for get a share of the steps.
        """
        asked, found = self.scope.onward, None

        def proves(onward: Onward) -> bool:
            share = steps if onward[1:] == asked[1:] else steps // UNASKED
            return all(self.attempts.meets(each, share) for each in self._obligations(answers, onward))

        if any(every := asked._replace(**self._starts)) and proves(every):
            return every
        if any(asked) and not proves(found := asked):
            return None
        too_long = not any(map(self.attempts.is_hopeless, self._obligations(answers, every)))
        for name, start in self._starts.items():
            if name != "worlds" and too_long:  # a fixed number of agents or vertices seldom makes a proof shorter
                break
            if proves(wider := (found or asked)._replace(**{name: start})):
                found = wider
            elif thorough and any(map(self.attempts.is_hopeless, self._obligations(answers, wider))):
                too_long = False  # more steps would not have proved all dimensions either
            else:
                break
        return found

    def throughout(self, answers: Sequence[Answer], steps: int) -> bool:
        """Whether they are proved in all dimensions at once. It is not tried if these steps were too few for fewer."""
        if any(each[1:] in answers and _is_general(each) for each in self.attempts.exhausted(steps)):
            return False
        every = self.scope.onward._replace(**self._starts)
        return any(every) and all(self.attempts.meets(each, steps) for each in self._obligations(answers, every))

    def is_hopeless(self, answer: Answer) -> bool:
        """Whether no more steps would prove it throughout the scope."""
        return any(map(self.attempts.is_hopeless, self._obligations([answer], self.scope.onward)))

    def _obligations(self, answers: Sequence[Answer], onward: Onward) -> Iterator[Obligation]:
        return (Obligation(size, *answer) for size in self.scope.sizes(onward) for answer in answers)
