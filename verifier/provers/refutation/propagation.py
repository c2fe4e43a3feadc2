"""Unit propagation, both into conjunctions and out of them, which finds what the rule `propagation` must cite."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from verifier.kernel.logic import TRUE, Conjunction, Formula, Logic


class Trail:
    def __init__(self, logic: Logic, given: Iterable[Formula]) -> None:
        self.logic = logic
        self.true: dict[Formula, tuple[Formula, Sequence[Formula]]] = dict.fromkeys([TRUE, *given], (0, ()))
        self._gates: dict[Formula, tuple[Formula, ...]] = {}

    def add(self, lemma: Formula) -> None:
        """It holds, and the conjunctions within it may be cited."""
        self.true.setdefault(lemma, (0, ()))
        pending = [abs(lemma)]
        for formula in pending:
            if formula not in self._gates and isinstance(node := self.logic.nodes[formula], Conjunction) and node.parts:
                self._gates[formula] = node.parts
                pending += map(abs, node.parts)

    def cited(self, goal: Formula = 0) -> list[Formula] | None:
        """The conjunctions that lead to the goal or to a clash, in order. None if they lead to neither."""
        true, size = self.true, 0
        if clash := next((x for x in true if -x in true), None):
            return self._leading_to(-clash, clash)
        while goal not in true and len(true) > size:
            size = len(true)
            for gate, parts in reversed(self._gates.items()):
                left = [part for part in parts if part not in true]
                if gate in true:
                    new, causes = left, [gate]
                elif not left:
                    new, causes = [gate], list(parts)
                elif false := [-part for part in left if -part in true]:
                    new, causes = [-gate], false[:1]
                elif len(left) == 1 and -gate in true:
                    new, causes = [-left[0]], [-gate, *(part for part in parts if part in true)]
                else:
                    continue
                for each in new:
                    true.setdefault(each, (gate, causes))
                    if -each in true:
                        return self._leading_to(-each, each)
        return self._leading_to(goal) if goal in true else None

    def _leading_to(self, *literals: Formula) -> list[Formula]:
        needed, pending = set(literals), list(literals)
        for literal in pending:
            pending += (new := [x for x in self.true[literal][1] if x not in needed])
            needed.update(new)
        return [gate for literal, (gate, _) in self.true.items() if gate and literal in needed]
