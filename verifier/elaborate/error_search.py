"""Finding all the errors of kinds in a file, and not only the first."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from verifier.core.errors import Code, InputError, Undecided, ValueFault
from verifier.elaborate.elaborator import Elaborator, T, Tables
from verifier.elaborate.scenario import Scenario
from verifier.elaborate.values import Bound
from verifier.lang import syntax
from verifier.lang.program import Program
from verifier.lang.syntax import Name, Node
from verifier.space.worlds import Worlds


def errors_in(scenario: Scenario) -> list[InputError]:
    """All that is wrong with the definitions and statements, each fault once and in the order of the text."""
    found = _ErrorSearch(scenario.program, scenario.declared_worlds(), scenario.table).run()
    distinct = {(error.span, error.message): error for error in found}
    return sorted(distinct.values(), key=lambda x: (x.span.source.path, x.span.start) if x.span else ("", 0))


class _ErrorSearch(Elaborator):
    """After an error of kinds in one part of an expression, it goes on to the other parts."""

    def __init__(self, program: Program, declared_worlds: Worlds | None, tables: Tables) -> None:
        super().__init__(program, declared_worlds, tables)
        self.found: list[InputError] = []
        self._searched: set[Node] = set()

    def run(self) -> list[InputError]:
        for definition in self._program.definitions:
            self.attempt(partial(self.value, Name(definition.span, (), definition.name, definition)))
        for each in (each for each in self._program.statements if each not in self._program.errors):
            self.attempt(partial(self._claim if isinstance(each, syntax.Check) else self._value, each.body, {}))
        return self.found

    def attempt(self, step: Callable[[], object], *ignored: type[Exception]) -> None:
        try:
            with suppress(Undecided, *ignored):
                step()
        except InputError as error:
            self.found.append(error)

    def _each(self, step: Callable[[Node, Bound], T], nodes: Sequence[Node], bound: Bound) -> list[T]:
        results = []
        for position, node in enumerate(nodes):
            try:
                results.append(step(node, bound))
            except InputError as error:
                if error.code is not Code.LIMIT and not isinstance(error, ValueFault) and not node.span.source.library:
                    for later in (each for each in nodes[position + 1 :] if each not in self._searched):
                        self._searched.add(later)
                        self.attempt(partial(step, later, bound), ValueFault)  # what failed may have been its guard
                raise
        return results
