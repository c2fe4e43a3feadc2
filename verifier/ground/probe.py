"""Finding the type errors under binders before anything is decided."""

from __future__ import annotations

from collections.abc import Hashable

from verifier.core.errors import NotConstant, ValueFault
from verifier.core.terms import Body, Kind, Op, Term
from verifier.ground.values import Assessment, Choice, Family, Items, Value


def probe(value: Value, sound: set[Hashable]) -> None:
    """Ground every body once, on a variable, so that no error hides behind an empty domain or a false premise.

    `sound` holds the keys of values that are known to have no such error, and gains those found here.
    """
    pending, seen = [value], set()
    while pending:
        value = pending.pop()
        if value.key in seen or value.key in sound:
            continue
        seen.add(value.key)
        if isinstance(value, Term):
            pending += reversed(value.args)
            if isinstance(value.data, Body):
                pending += filter(None, [sample(value)])
        elif isinstance(value, Items):
            pending += reversed(value.unordered)
        elif isinstance(value, Assessment):
            pending += value.rejected, value.accepted
        elif isinstance(value, Family):
            pending += [source for source, _ in value.parts]
        elif isinstance(value, Choice):
            pending += value.otherwise, value.then, value.condition
    sound |= seen


def sample(binder: Term) -> Term | None:
    """The body at a variable or, where it needs a value, at one member. It is only fit to be looked at."""
    domain = binder.args[0]
    body: Body = binder.data
    try:
        return body(domain.member(Op.VARIABLE, None))
    except NotConstant:
        pass
    try:
        if domain.kind is Kind.ALGEBRAS:
            return body(domain.member(Op.CONSTANT, domain.algebra))
        if domain.kind is Kind.ALGEBRA and domain.op is Op.CONSTANT:
            return body(domain.member(Op.CONSTANT, domain.data.space))
    except (NotConstant, ValueFault):
        pass  # a fault of values counts only at a member that the check reaches
    return None
