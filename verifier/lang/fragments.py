"""Parsing a text that is only part of a statement, such as the value of an option."""

from __future__ import annotations

from verifier.core.errors import Code, InputError, Source, Span
from verifier.core.scope import Scope
from verifier.lang import syntax
from verifier.lang.parser import parse
from verifier.lang.syntax import Node


def parse_expression(source: Source) -> Node:
    first, *others = parse(source, before=("SHOW", "STRING", "COLON"))
    if others:
        rest = Span(source, len(source.text) - len(source.text[first.span.end :].lstrip()), len(source.text))
        raise InputError(Code.SYNTAX, "a statement follows the expression", "give one expression alone", rest)
    assert isinstance(first, syntax.Show)
    return first.body


def parse_scope(source: Source) -> Scope:
    check = parse(source, before=("CHECK", "STRING", "FOR"), after=("COLON", "STRING"))[0]
    assert isinstance(check, syntax.Check)
    return check.scope
