"""Short ways to write terms."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from typing import assert_never

from flint import fmpq

from verifier.kernel.terms import CLAIM, EVENT, Apply, Bind, Binder, Constant, Listed, ListOf, Op, SetOf, Term, Type
from verifier.kernel.terms import Variable


def apply(op: Op, *args: Term) -> Term:
    return Apply(op, args)


def across(op: Op, item: Type, *items: Term) -> Term:
    """An operation on the list of these items."""
    return apply(op, Listed(item, items))


def number(value: fmpq | int) -> Term:
    return Constant(fmpq(value))


FINEST = apply(Op.FINEST)
OMEGA, NO_WORLDS = apply(Op.SPACE, FINEST), Constant(frozenset())
TRUE, FALSE, ZERO, ONE = Constant(True), Constant(False), number(0), number(1)
NO_TRUTH = apply(Op.PROVIDED, TRUE, apply(Op.REQUIRED, FALSE))  # bad input that a guard may rule out


def rational(term: Term) -> fmpq | None:
    """The value of a literal number."""
    return term.value if isinstance(term, Constant) and isinstance(term.value, fmpq) else None


def worlds_of(term: Term) -> frozenset[int] | None:
    """The value of a literal event."""
    return term.value if isinstance(term, Constant) and isinstance(term.value, frozenset) else None


def arguments(term: Term, op: Op) -> tuple[Term, ...] | None:
    """None unless the term applies this operation."""
    return term.args if isinstance(term, Apply) and term.op is op else None


def both(*claims: Term) -> Term:
    return across(Op.ALL, CLAIM, *claims)


def mutual(op: Op, left: Term, right: Term) -> Term:
    """Equality, where `op` is an inclusion."""
    return both(apply(op, left, right), apply(op, right, left))


def size(event: Term) -> Term:
    return apply(Op.TOTAL, apply(Op.INDICATOR, event, FINEST))


def joined(op: Op, *events: Term) -> Term:
    """The DISJUNCTION or CONJUNCTION, which of literal events is a literal."""
    sets = [worlds for worlds in map(worlds_of, events) if worlds is not None]
    if not sets or len(sets) < len(events):
        return across(op, EVENT, *events)
    return Constant(sets[0].union(*sets) if op is Op.DISJUNCTION else sets[0].intersection(*sets))


class _Item(Variable):
    """Of a list whose items may have no value."""


_WHOLE_LISTS = {Op.AGENTS, Op.VERTICES, Op.WORLDS, Op.CELLS, Op.EVENTS, Op.PARTITIONS, Op.AGENDAS, Op.PAYOFFS, Op.GRID}
_TOTAL = {Op.FINEST, Op.PARTITION, Op.JOIN, Op.MEET, Op.SPACE, Op.DISJUNCTION, Op.CONJUNCTION, Op.NEGATION}


def variable_over(name: str, domain: Term) -> Variable:
    assert isinstance(domain.type, ListOf | SetOf)
    whole = isinstance(domain.type, SetOf) or type(domain) is Variable or getattr(domain, "op", None) in _WHOLE_LISTS
    return (Variable if whole else _Item)(name, domain.type.item)


def surely_has_value(term: Term) -> bool:
    return all(x.op in _TOTAL if isinstance(x, Apply) else not isinstance(x, _Item | Bind) for x in upwards(term))


def bind(binder: Binder, name: str, domain: Term, body: Callable[[Term], Term]) -> Term:
    """The variable is new, so it captures nothing."""
    variable = variable_over(name, domain)
    return Bind(binder, (variable,), (domain,), body(variable))


def parts(term: Term) -> tuple[Term, ...]:
    match term:
        case Variable() | Constant():
            return ()
        case Listed():
            return term.items
        case Apply():
            return term.args
        case Bind():
            return (*term.variables, *term.domains, term.body)
    assert_never(term)


def upwards(root: Term, known: Container[Term] = ()) -> Iterator[Term]:
    """Each part of a term once, after its own parts and from the left. What is `known` is not entered."""
    seen, pending = set(), [(root, False)]
    while pending:
        term, ready = pending.pop()
        if ready:
            yield term
        elif term not in seen and term not in known:
            seen.add(term)
            pending += (term, True), *((part, False) for part in reversed(parts(term)))


def has_operation(root: Term, op: Op) -> bool:
    return any(arguments(each, op) is not None for each in upwards(root))
