"""A number or range that the search cannot compute, as under nonlinear statements. It counts only once proved."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from verifier.core.errors import InputError, Undecided, ValueFault
from verifier.core.numbers import Real
from verifier.core.polynomials import Quotient
from verifier.core.scope import Size
from verifier.elaborate.formulas import apply, bind, both
from verifier.elaborate.relations import equal
from verifier.elaborate.values import Typed, Value
from verifier.explain.plain_values import Line
from verifier.geometry.intervals import Interval
from verifier.kernel.check import Obligation, Question
from verifier.kernel.evaluation import Evaluation
from verifier.kernel.logic import TRUE, Logic, Witness
from verifier.kernel.rules import atom_of
from verifier.kernel.terms import NUMBER, VALUES, Binder, Constant, Op, Statement, Term
from verifier.kernel.vectors import Vector
from verifier.provers.attempts import Attempts, steps_at
from verifier.provers.metered import Metered
from verifier.provers.refiners import REFINERS
from verifier.provers.refutation.search import Search

_EFFORT = 3


def proved_value(elaborate: Callable[[], Value], size: Size, clock: Metered) -> Real | Line | None:
    """None if no value is found, or none is proved."""

    def holds(claim: Term) -> bool:
        statement = Statement(both(claim), size.scope(), size.scope(), False, False)
        return Attempts(lambda: statement, clock).meets(Obligation(size, Question.TRUE, True), steps_at(_EFFORT))

    with suppress(Undecided, InputError, ValueFault):
        value = elaborate()
        if isinstance(value, Typed) and value.term.type is NUMBER:
            number = _proposed(value.term, size, clock)
            return number if holds(equal(value, Typed(Constant(number)))) else None
        if isinstance(value, Typed) and value.term.type == VALUES:
            return _range(value.term, size, clock, holds)
    return None


def _range(values: Term, size: Size, clock: Metered, holds: Callable[[Term], bool]) -> Line | None:
    ends = [_proposed(apply(op, values), size, clock) for op in (Op.INFIMUM, Op.SUPREMUM)]
    low, high = map(Constant, ends)
    closed = [holds(apply(Op.MEMBER, end, values)) for end in (low, high)]
    above, below = (Op.AT_MOST if each else Op.LESS for each in closed)
    between = bind(Binder.FILTER, "x", apply(Op.REALS), lambda x: both(apply(above, low, x), apply(below, x, high)))
    return Line([Interval(ends[0], ends[1], *closed)]) if holds(equal(Typed(values), Typed(between))) else None


def _proposed(number: Term, size: Size, clock: Metered) -> Real:
    logic = Logic(clock)
    found, defined = Evaluation(logic, size).value(number, {})
    atom = logic.atom(Witness(TRUE, 0))
    if isinstance(found, Vector):
        goal = logic.both(defined, logic.equal(Quotient(atom), found.entries[0]))
        if model := Search(logic, {}, REFINERS).solver(goal, {}).solve():
            return model.value(atom_of(atom))
    raise Undecided("no value is found")
