"""Statements that a caller adds to a file, such as the expressions of `cocredo plot`.

They join the file's text, since a bound in one of them may cut a quantity into more worlds.
"""

from __future__ import annotations

from collections.abc import Sequence

from verifier.core.errors import Code, InputError, Source, Span
from verifier.engine.messages import EXPRESSION, Appended
from verifier.lang.parser import parse

_SHOW = 'show "":\n'


def extended(source: Source, appended: Sequence[Appended]) -> Source:
    """Raises InputError unless the file and each expression are well formed on their own."""
    if not appended:
        return source
    parse(source)
    for each in appended:
        require_expression(each.body)
    return Source(source.path, "\n".join([source.text, *(f"{each.head}:\n{each.body}" for each in appended)]))


def require_expression(text: str) -> None:
    alone = Source(EXPRESSION, text)
    try:
        first, *others = parse(Source(EXPRESSION, _SHOW + text))
    except InputError as error:
        if error.span:
            error.span = Span(alone, *(max(offset - len(_SHOW), 0) for offset in error.span[1:]))
        raise
    if others:
        rest = Span(alone, len(text) - len(text[first.span.end - len(_SHOW) :].lstrip()), len(text))
        raise InputError(Code.SYNTAX, "a statement follows the expression", "give one expression alone", rest)
