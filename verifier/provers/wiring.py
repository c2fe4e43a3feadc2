"""A grounder, an evaluator and an advisor, wired together for one size."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TypeVar

from verifier.core.clock import Clock
from verifier.core.errors import Undecided
from verifier.core.scope import Size
from verifier.core.terms import Kind, Op, Term
from verifier.geometry.evaluator import Evaluator
from verifier.ground.context import Context, Tables
from verifier.ground.grounder import Grounder
from verifier.ground.relations import equal
from verifier.provers.advisor import Advisor
from verifier.provers.lp.maximizer import Maximizer
from verifier.provers.outcomes import Observer
from verifier.space.worlds import Worlds

T = TypeVar("T")
MOST_EFFORT = 8


class Stage:
    def __init__(self, worlds: Worlds, size: Size, tables: Tables, clock: Clock) -> None:
        self.worlds, self.size, self.clock = worlds, size, clock
        self.evaluator = Evaluator(Maximizer(clock), clock)
        self.ctx = Context(worlds, size, self.evaluator, tables, equal, clock)
        self.grounder = Grounder(self.ctx)
        self.probed: set[Hashable] = set()
        self.begin()

    def begin(self, observer: Observer | None = None) -> None:
        """Start on a statement. Values already found are kept; searches, which may have been cut short, are not."""
        self.advisor = Advisor(self.evaluator, self.worlds.count, self.clock, lambda: self.ctx.symmetric, observer)
        self.evaluator.advisor = self.advisor
        self.set_effort(0)

    def set_effort(self, effort: int) -> None:
        self.advisor.effort, self.evaluator.allowance = effort, 2_000 * 4**effort

    def lead_with_provers(self, term: Term) -> None:
        """Let the provers go first on the outermost quantifiers, where they can use the symmetry between worlds."""
        if term.op in (Op.FORALL, Op.EXISTS):
            self.advisor.roots.add(term.key)
        elif term.op in (Op.BIND, Op.NOT, Op.AND, Op.OR, Op.IMPLIES, Op.EACH) and term.kind is Kind.CLAIM:
            for arg in term.args:
                self.lead_with_provers(arg)

    def persevere(self, attempt: Callable[[], T], most: int = MOST_EFFORT) -> T:
        """Repeats an attempt with more and more effort."""
        for effort in range(most):
            self.set_effort(effort)
            try:
                return attempt()
            except Undecided:
                pass
        self.set_effort(most)
        return attempt()
