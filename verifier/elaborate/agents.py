"""Agents as terms, from statements or from the rows of a table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from verifier.core.decimals import write_decimal
from verifier.core.errors import Code, InputError
from verifier.elaborate.formulas import FINEST, across, apply, bind, both, number, rational
from verifier.elaborate.values import Text, Typed, Value, mismatch
from verifier.kernel.terms import EVENT, Binder, Constant, Op, Term
from verifier.space.worlds import Scale, Worlds

if TYPE_CHECKING:
    from verifier.space.opinions import Opinion
    from verifier.tables.panel import Request


def agent(label: str, frame: Term, statements: Callable[[Typed], Iterable[Term]]) -> Typed:
    """The probabilities on the worlds whose marginal on the frame makes no statement false."""

    def condition(own: Term) -> Term:
        said = statements(Typed(own, frame))
        return both(*(apply(Op.NOT, apply(Op.HOLDS, apply(Op.NOT, each))) for each in said))

    credal = bind(Binder.FILTER, "P", apply(Op.PROBS, frame), condition)
    return Typed(credal if frame is FINEST else apply(Op.EXTENSION, credal, frame), FINEST, over=frame, label=label)


def holder(opinion: Opinion, worlds: Worlds) -> Typed:
    """The agent who holds an opinion. A bound of 0 or 1 goes without saying."""
    cells = opinion.algebra.cells
    frame = FINEST if len(cells) == worlds.count else across(Op.PARTITION, EVENT, *map(Constant, cells))

    def statements(own: Typed) -> Iterator[Term]:
        for event, lower, upper, *_ in opinion.statements:
            probability = apply(Op.EXPECT, own.term, apply(Op.INDICATOR, Constant(event), frame))
            if lower == upper:
                yield apply(Op.EQUAL, probability, number(lower))
                continue
            if lower > 0:
                yield apply(Op.AT_MOST, number(lower), probability)
            if upper < 1:
                yield apply(Op.AT_MOST, probability, number(upper))

    return agent(opinion.label, frame, statements)


def table_request(worlds: Worlds | None, *args: Value) -> Request:
    from verifier.tables.panel import Request  # only a file with a table needs it

    request = Request.of_table(*map(_text, args))
    if worlds is None:
        remedy = "begin the file with `worlds rain, snow, dry` for categories, or `quantity x` for ranges"
        raise InputError(Code.TABLE, "a table speaks of worlds, but this file declares none", remedy)
    return request


def survey_request(worlds: Worlds | None, *args: Value) -> Request:
    from verifier.tables.panel import Request

    path, series, target, *rest = map(_text, args)
    if not isinstance(worlds, Scale):
        message = "the survey's bins are ranges of a quantity, but this file declares none"
        raise InputError(Code.TABLE, message, f"begin the file with `quantity {series} step 0.1`")
    return Request.of_survey(path, series, target, *rest)


def _text(value: Value) -> str:
    if isinstance(value, Typed) and (literal := rational(value.term)) is not None:
        return write_decimal(literal)
    if not isinstance(value, Text):
        raise mismatch(value, "text in double quotes")
    return value.text
