"""The agents of a table as terms."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from verifier.core.decimals import write_decimal
from verifier.core.errors import Span
from verifier.elaborate.agents import agent
from verifier.elaborate.formulas import FINEST, across, apply, number, rational
from verifier.elaborate.values import Text, Typed, Value, mismatch
from verifier.kernel.terms import EVENT, Constant, Op, Term
from verifier.space.opinions import Opinion, Placed
from verifier.space.requests import request_of
from verifier.space.worlds import Worlds
from verifier.tables.panel import Request


def panel(
    reader: str,
    args: Sequence[Value],
    worlds: Worlds | None,
    tables: Callable[[Request, Worlds, Span], Placed],
    at: Span,
) -> list[Typed]:
    request = request_of(reader, worlds, *map(_text, args))
    assert worlds is not None
    return [_holder(opinion, worlds) for opinion in tables(request, worlds, at).opinions]


def _holder(opinion: Opinion, worlds: Worlds) -> Typed:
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


def _text(value: Value) -> str:
    if isinstance(value, Typed) and (literal := rational(value.term)) is not None:
        return write_decimal(literal)
    if not isinstance(value, Text):
        raise mismatch(value, "text in double quotes")
    return value.text
