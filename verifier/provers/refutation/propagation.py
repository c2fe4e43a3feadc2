"""Unit propagation, both into conjunctions and out of them, which finds what the rule `propagation` must cite."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from verifier.kernel.logic import TRUE, Conjunction, Formula, Logic


class Derivation(NamedTuple):
    given: list[Formula]  # that it starts from
    cited: list[Formula]  # the conjunctions that it goes through, in order


class Trail:
    """Each conjunction is read as Tseitin's clauses, of which the first two literals are watched."""

    def __init__(self, logic: Logic, given: Iterable[Formula] = ()) -> None:
        self.logic = logic
        self.true: dict[Formula, tuple[Formula, Sequence[Formula]]] = {}  # each with its conjunction and its clause
        self._watching = defaultdict[Formula, list[tuple[Formula, list[Formula]]]](list)
        self._gates, self._pending, self._clash = {TRUE}, list[Formula](), 0
        for literal in TRUE, *given:
            self._set(literal)

    def add(self, lemma: Formula) -> None:
        """It holds, and the conjunctions within it may be cited."""
        self._set(lemma)
        gates = [abs(lemma)]
        for gate in gates:
            if gate not in self._gates and isinstance(node := self.logic.nodes[gate], Conjunction):
                self._gates.add(gate)
                gates += map(abs, node.parts)
                self._watch(gate, [gate, *(-part for part in node.parts)])
                for part in node.parts if -gate not in self.true else ():
                    self._watch(gate, [part, -gate])

    @contextmanager
    def supposing(self, literals: Iterable[Formula]) -> Iterator[None]:
        """Nothing may be added meanwhile."""
        self._propagate()
        size, clash = len(self.true), self._clash
        for literal in literals:
            self._set(literal)
        yield
        while len(self.true) > size:
            self.true.popitem()
        self._pending, self._clash = [], clash

    def derivation(self, goal: Formula = 0) -> Derivation | None:
        """Of a clash, or else of the goal."""
        self._propagate(goal)
        if not self._clash and goal not in self.true:
            return None
        found, seen = Derivation([], []), set[Formula]()

        def visit(literal: Formula) -> None:
            seen.add(literal)
            gate, clause = self.true[literal]
            for each in clause:
                if each != literal and -each not in seen:
                    visit(-each)
            (found.cited if gate else found.given).append(gate or literal)

        for literal in (-self._clash, self._clash) if self._clash else (goal,):
            visit(literal)
        return found

    def _set(self, literal: Formula, gate: Formula = 0, clause: Sequence[Formula] = ()) -> None:
        if literal not in self.true and not self._clash:
            self.true[literal], self._clash = (gate, clause), literal if -literal in self.true else 0
            self._pending.append(literal)

    def _watch(self, gate: Formula, clause: list[Formula]) -> None:
        clause.sort(key=lambda each: -each in self.true)
        for literal in clause[:2]:
            self._watching[-literal].append((gate, clause))
        if -clause[1] in self.true:
            self._set(clause[0], gate, clause)

    def _propagate(self, goal: Formula = 0) -> None:
        true = self.true
        while self._pending and not self._clash and goal not in true:
            literal = self._pending.pop(0)
            for watched in self._watching.pop(literal, ()):
                gate, clause = watched
                if clause[0] == -literal:
                    clause[0], clause[1] = clause[1], clause[0]
                if clause[0] not in true:
                    if k := next((k for k in range(2, len(clause)) if -clause[k] not in true), 0):
                        clause[1], clause[k] = clause[k], clause[1]
                    else:
                        self._set(clause[0], gate, clause)
                self._watching[-clause[1]].append(watched)
