"""Making equal terms one object, so that a statement is as small as its distinct parts."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from typing import assert_never

from verifier.elaborate.formulas import FINEST, parts, upwards
from verifier.elaborate.values import Assessment, Items, Typed, Value
from verifier.kernel.data import Data
from verifier.kernel.terms import Apply, Bind, Constant, Listed, Term, Variable


class _Digested(Data):
    """A constant, with a hash that is quick for a long gamble."""

    value: object


class Sharing:
    def __init__(self) -> None:
        self._shared: dict[Term, Term] = {}
        self._by_shape: dict[object, Term] = {}
        self._lists: dict[Hashable, Items] = {}
        self.term(FINEST)

    def value(self, value: Value) -> Value:
        if isinstance(value, Typed):
            frame, over = (each and self.term(each) for each in (value.frame, value.over))
            return Typed(self.term(value.term), frame, value.role, value.onto, over, value.label)
        if isinstance(value, Assessment):
            return Assessment(self.term(value.accepted), self.term(value.rejected))
        return value

    def items(self, written: Items) -> Items:
        return self._lists.setdefault(written.segments, written)

    def term(self, root: Term) -> Term:
        shared = self._shared
        if root not in shared:
            for term in upwards(root, shared):
                inner = tuple(shared[part] for part in parts(term))
                shape = _head(term), inner
                if shape not in self._by_shape:
                    found = self._by_shape[shape] = term if inner == parts(term) else _rebuilt(term, inner)
                    shared[found] = found
                shared[term] = self._by_shape[shape]
        return shared[root]


def _head(term: Term) -> object:
    match term:
        case Variable():
            return term
        case Constant():
            return term.type, _Digested(term.value)
        case Listed():
            return term.item
        case Apply():
            return term.op
        case Bind():
            return term.binder
    assert_never(term)


def _rebuilt(term: Term, inner: tuple[Term, ...]) -> Term:
    if isinstance(term, Bind):
        return Bind(term.binder, term.variables, inner[len(term.variables) : -1], inner[-1])
    if isinstance(term, Listed):
        return replace(term, items=inner)
    assert isinstance(term, Apply)
    return Apply(term.op, inner)
