"""A statement as JSON data. Two statements that are written alike mean the same."""

from __future__ import annotations

import json
from typing import assert_never

from flint import fmpq

from verifier.core.errors import Undecided
from verifier.core.scope import Scope
from verifier.elaborate.formulas import parts, upwards
from verifier.kernel.terms import Apply, Basic, Bind, Constant, Listed, ListOf, Statement, Term, Type, Variable

Row = list[object]


def write(statement: Statement) -> dict[str, object]:
    """`nodes` has a row for each distinct part of the claim, which comes last. A row names earlier rows by position.

    It holds no name and no place, so it does not depend on how the file is laid out, or on what else the file holds.
    """
    rows: dict[str, tuple[int, Row]] = {}
    positions: dict[Term, int] = {}
    variables = 0
    for term in upwards(statement.claim):
        row = [*_head(term, variables), *(positions[part] for part in parts(term))]
        positions[term], _ = rows.setdefault(json.dumps(row), (len(rows), row))
        variables += isinstance(term, Variable)
    scope, reach = map(_scope, (statement.scope, statement.reach))
    return {
        "nodes": [row for _, row in rows.values()],
        "scope": scope,
        "reach": reach,
        "existential": statement.existential,
        "where_defined": statement.where_defined,
    }


def _head(term: Term, variables: int) -> Row:
    match term:
        case Variable():
            return ["variable", type_name(term.type), variables]
        case Constant(value=value):
            if isinstance(value, bool):
                return ["truth", value]
            if isinstance(value, frozenset):
                return ["event", sorted(value)]
            if isinstance(value, tuple):
                return ["gamble", list(map(str, value))]
            if not isinstance(value, fmpq):
                raise Undecided("a statement with an irrational constant cannot be stored")
            return ["number", str(value)]
        case Listed():
            return ["list", type_name(term.item)]
        case Apply():
            return ["apply", term.op.name]
        case Bind():
            return ["bind", term.binder.name]
    assert_never(term)


def type_name(kind: Type) -> str:
    if isinstance(kind, Basic):
        return kind.name.lower()
    return f"{'list' if isinstance(kind, ListOf) else 'set'} of {type_name(kind.item)}"


def _scope(scope: Scope) -> dict[str, list[int]]:
    """An open range has only its start."""
    return {name: list(ends[:1] if getattr(scope.onward, name) else ends) for name, ends in scope.ranges().items()}
