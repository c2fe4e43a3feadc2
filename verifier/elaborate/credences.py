"""Probabilities and credal sets: making them, applying them, and moving them between algebras."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from verifier.elaborate.formulas import FINEST, apply, arguments, both, rational, upwards
from verifier.elaborate.kinds import Sets, as_algebra, as_credence, as_event, as_list, as_number, as_set, common_frame
from verifier.elaborate.kinds import marginal, placed, reframed, single
from verifier.elaborate.lists import fold, listed
from verifier.elaborate.values import Empty, Family, Given, Items, Role, Typed, Value, kind_of, mismatch, noun
from verifier.kernel.terms import ALGEBRA, CREDAL, EVENT, GAMBLE, GAMBLES, NUMBER, PROBABILITY, VALUES, Constant, Listed
from verifier.kernel.terms import Op, Term
from verifier.lang import mistakes


def gamble(worlds: int | None, entries: Items, finish: Callable[[Term], Term] = lambda term: term) -> Typed:
    """Payoffs written out. Unless they are one for each of the declared `worlds`, they may be for a coarser algebra."""
    payoffs = listed(entries, NUMBER, as_number)
    if isinstance(payoffs, Listed) and len(payoffs.items) == worlds:
        literals = tuple(value for value in map(rational, payoffs.items) if value is not None)
        return Typed(
            finish(Constant(literals) if len(literals) == worlds else apply(Op.VECTOR, payoffs, FINEST)), FINEST
        )
    whole = finish(apply(Op.VECTOR, payoffs, FINEST))

    def onto(frame: Term) -> Term:
        coarser = marginal(whole, frame) if whole.type is PROBABILITY else apply(Op.COARSEN, whole, frame)
        on_cells = finish(apply(Op.VECTOR, payoffs, frame))
        return (
            on_cells
            if worlds and isinstance(payoffs, Listed)
            else apply(Op.IF, _fits(payoffs, frame), on_cells, coarser)
        )

    return Typed(whole, FINEST, Role.LITERAL, onto)


def _fits_the_worlds(literal: Term) -> Term:
    """Whether the payoffs that are written out in a term are one for each world."""
    vectors = (args for part in upwards(literal) if (args := arguments(part, Op.VECTOR)) and args[1] is FINEST)
    return both(*(_fits(*args) for args in vectors if set(args[0].free) <= set(literal.free)))


def _fits(payoffs: Term, frame: Term) -> Term:
    return apply(Op.EQUAL, apply(Op.LENGTH, payoffs), apply(Op.LENGTH, apply(Op.CELLS, frame)))


def _of_gamble(op: Op, worlds: int | None, value: Value) -> Typed:
    """PROB or NORMALIZE. A list of numbers serves as a gamble."""
    if isinstance(value, Items):
        return gamble(worlds, value, partial(apply, op))
    frame = common_frame([value])
    result = apply(op, placed(value, frame))
    if isinstance(value, Typed) and value.role is Role.LITERAL and (onto := value.onto) and op is Op.PROB:

        def moved(other: Term) -> Term:
            return apply(Op.IF, _fits_the_worlds(value.term), marginal(result, other), apply(op, onto(other)))

        return Typed(result, frame, Role.LITERAL, moved)
    return Typed(result, frame)


def prob(worlds: int | None, *args: Value) -> Typed:
    value = args[0] if len(args) == 1 else Items(args)
    if kind_of(value) in (CREDAL, GAMBLES) or isinstance(value, Empty | Family):
        members = as_set(value)
        if members.frame:
            return Typed(apply(Op.CREDAL_SET, members.term), members.frame)
    return _of_gamble(Op.PROB, worlds, value)


def normalize(worlds: int | None, value: Value) -> Typed:
    return _of_gamble(Op.NORMALIZE, worlds, value)


def _against(subject: Value, value: Value) -> tuple[Term, Term, Term]:
    """A credence, a gamble, and their one frame. A gamble on finer cells serves if it is constant on each cell."""
    credence, value = as_credence(subject), single(value)
    frame = common_frame([credence, value])
    finer = isinstance(value, Typed) and value.term.type is GAMBLE and value.frame is not frame
    if isinstance(value, Typed) and finer and value.role is Role.PLAIN:
        return reframed(credence, frame), apply(Op.COARSEN, value.term, frame), frame
    return reframed(credence, frame), placed(value, frame), frame


def expectation(subject: Value, argument: Value) -> Typed:
    """`p(f)` and `p(f | B)`: a number, or for a credal set a set of values."""
    credence, payoffs, _ = _against(subject, argument.value if isinstance(argument, Given) else argument)
    given = [as_event(argument.condition)] if isinstance(argument, Given) else []
    if credence.type is PROBABILITY:
        return Typed(apply(Op.CONDITIONAL if given else Op.EXPECT, credence, payoffs, *given))
    return Typed(apply(Op.CONDITIONALS if given else Op.EXPECTATIONS, credence, payoffs, *given), role=Role.EXPECTATION)


def bound(op: Op, *args: Value) -> Typed:
    """INFIMUM or SUPREMUM."""
    values = expectation(*args) if len(args) == 2 else as_set(args[0], VALUES)
    if values.frame:
        raise mistakes.bound_of_nothing()
    return values if values.term.type is NUMBER else Typed(apply(op, values.term))


def update(subject: Value, evidence: Value) -> Typed:
    credence, likelihood, frame = _against(subject, evidence)
    return Typed(apply(Op.UPDATE if credence.type is PROBABILITY else Op.UPDATES, credence, likelihood), frame)


def restrict(subject: Value, algebra: Value) -> Typed:
    frame, credence = as_algebra(algebra), as_credence(subject)
    as_it_is = credence.frame is frame or credence.role is Role.LITERAL
    return Typed(reframed(credence, frame) if as_it_is else marginal(credence.term, frame), frame)


def extension(subject: Value, algebra: Value) -> Typed:
    frame, credence = as_algebra(algebra), as_credence(subject)
    result = apply(Op.EXTENSION, as_set(credence).term, frame)
    if credence.role is Role.LITERAL:
        on_cells = apply(Op.EXTENSION, Sets(CREDAL, frame).term(credence), frame)
        result = apply(Op.IF, _fits_the_worlds(credence.term), result, on_cells)
    return Typed(result, FINEST)


def partition(cells: Value) -> Typed:
    return Typed(fold(Op.PARTITION, as_list(cells), EVENT, as_event))


def algebra_of(value: Value) -> Typed:
    if not isinstance(value, Typed) or value.frame is None:
        raise mismatch(value, "an agent")
    if value.over or value.term.type is PROBABILITY or value.frame is not FINEST:
        algebra = value.over or value.frame
        return Typed(algebra if value.label else apply(Op.PROVIDED, algebra, apply(Op.DEFINED, value.term)))
    raise mistakes.no_agent(noun(value))


def of_algebras(op: Op, algebras: Value) -> Typed:
    """JOIN or MEET."""
    return Typed(fold(op, as_list(algebras), ALGEBRA, as_algebra, FINEST if op is Op.MEET else None))
