"""Putting values into a term that was grounded once on variables, and evaluating whatever that closes."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import product
from typing import Any, Protocol, TypeVar

from verifier.core.errors import Undecided, ValueFault
from verifier.core.grids import Profiles, is_axis
from verifier.core.terms import TRUE, WHOLE_DOMAINS, Body, Kind, Op, Term
from verifier.geometry import values

T = TypeVar("T")
Assignment = Mapping[int, Term]  # by the key of the variable
ANY = -1  # among the variables of a term: a body in it cannot be looked into, so it may hold any

_FOLDED = frozenset({Kind.CLAIM, Kind.NUMBER, Kind.EVENT, Kind.GAMBLE, Kind.PROBABILITY})
_TOTAL = frozenset(
    {Op.ADD, Op.MULTIPLY, Op.EXPECT, Op.ENTRY, Op.VECTOR, Op.INDICATOR, Op.FINITE, Op.HULL, Op.VALUES, Op.REQUIRE}
    | {Op.UNION, Op.INTERSECTION, Op.COMPLEMENT, Op.COMPARE, Op.NOT, Op.AND, Op.OR, Op.WORLD}
    | {Op.EACH, Op.BIND, Op.IMPLIES, Op.IFF, Op.EQUAL, Op.MEMBER, Op.SUBSET}
)  # each has a value wherever its arguments have
_STEPS = 300  # for evaluating one closed part
_MOST_REMEMBERED = 1_000_000


class Evaluating(values.Evaluation, Protocol):
    def alone(self, steps: int, attempt: Callable[[], T]) -> T: ...


class Templates:
    """`surrounded` tells whether the terms may hold variables besides those that are given values here."""

    def __init__(self, evaluator: Evaluating, surrounded: bool) -> None:
        self.evaluator, self.surrounded = evaluator, surrounded
        self._domains: dict[int, Term] = {}
        self._opened: dict[int, tuple[Term, Term] | None] = {}
        self._variables: dict[int, frozenset[int]] = {}
        self._total: dict[int, bool] = {}
        self._filled: dict[Hashable, Term] = {}

    def opened(self, binder: Term) -> tuple[Term, Term] | None:
        """A variable and what the binder says of it. None if the body takes its shape from the value."""
        if binder.key not in self._opened:
            domain, found = binder.args[0], None
            if domain.kind is not Kind.ALGEBRAS and not (domain.kind is Kind.ALGEBRA and domain.open):
                variable = domain.member(Op.VARIABLE, None)
                self._domains[variable.key] = domain
                try:
                    found = variable, binder.data(variable)
                except (Undecided, ValueFault):
                    found = None
            self._opened[binder.key] = found
        return self._opened[binder.key]

    def variables(self, term: Term) -> frozenset[int]:
        if not term.open:
            return frozenset()
        if term.key not in self._variables:
            parts = [*map(self.variables, term.args), self.variables(term.frame) if term.frame else frozenset()]
            own = {term.key} if term.op is Op.VARIABLE else self.in_body(term)
            self._variables[term.key] = frozenset(own).union(*parts)
        return self._variables[term.key]

    def in_body(self, term: Term) -> frozenset[int]:
        if type(term.data) is not Body or not term.data.open:
            return frozenset()
        opened = self.opened(term)
        return self.variables(opened[1]) - {opened[0].key} if opened else frozenset({ANY})

    def filled(self, term: Term, given: Assignment) -> Term:
        """A term with the value that `term` has under the assignment. Names for explanations are dropped."""
        if term.op is Op.VARIABLE or not term.args:
            return given.get(term.key, term)
        own = self.variables(term)
        used = given if ANY in own else [each for each in own if each in given]
        key = (term.key, *used, *[given[each].key for each in used])
        found = self._filled.get(key)
        if found is None:
            if len(self._filled) > _MOST_REMEMBERED:
                self._filled.clear()
            found = self._filled[key] = self._rebuilt(term, given)
        return found

    def _rebuilt(self, term: Term, given: Assignment) -> Term:
        if term.op is Op.DEFINED and self.is_total(term.args[0]):
            return TRUE
        if not term.open and term.kind not in _FOLDED:
            return term
        args = [self.filled(arg, given) for arg in term.args]
        if term.op is Op.BIND:
            return args[0]
        if type(term.data) is Body:
            return self._folded(
                Term(term.op, term.kind, args, self.body(term, given), term.frame, term.span, term.keys)
            )
        key = ("from", term.key, *[arg.key for arg in args])
        if key not in self._filled:
            self._filled[key] = self._folded(
                Term(term.op, term.kind, args, term.data, term.frame, term.span, term.keys)
            )
        return self._filled[key]

    def body(self, binder: Term, given: Assignment) -> Body:
        """As `filled`, for what a binder says."""
        body: Body = binder.data
        own = self.in_body(binder)
        used = {variable: value for variable, value in given.items() if variable in own or ANY in own}
        if not used and (own or not body.open):
            return body
        key = ("filled", body.key, *used, *[value.key for value in used.values()])
        left = own - used.keys() - (set() if self.surrounded else {ANY})
        is_open = bool(left) or any(value.open for value in used.values())
        if opened := self.opened(binder):
            variable, template = opened
            return Body(lambda member: self.filled(template, used | {variable.key: member}), key, body.site, is_open)
        return Body(lambda member: self.filled(body(member), used), key, body.site, is_open)

    def _folded(self, term: Term) -> Term:
        """A constant, where the evaluator finds the value quickly."""
        if term.op is Op.DEFINED and self.is_total(term.args[0]):
            return TRUE
        if term.open or term.kind not in _FOLDED or term.op is Op.INDICATOR:
            return term
        try:
            value = self.evaluator.alone(_STEPS, lambda: self.evaluator.value(term))
        except (Undecided, ValueFault):
            return term  # a fault counts only if an instance needs this value
        return Term(Op.CONSTANT, term.kind, data=value, frame=term.frame, span=term.span, keys=term.keys)

    def is_total(self, term: Term) -> bool:
        """True only where it is evident that the term has a value, whatever its variables stand for."""
        if term.op in WHOLE_DOMAINS:
            return term.op is not Op.CONSTANT or term.data is not None
        if term.op in (Op.HOLDS, Op.DEFINED):
            return True
        if term.key not in self._total:
            self._total[term.key] = (
                self._within(term.args[1:], term.data)
                if term.op is Op.APPLY
                else term.op in _TOTAL and all(map(self.is_total, term.args))
            )
        return self._total[term.key]

    def _within(self, arguments: Sequence[Term], profiles: Profiles) -> bool:
        options: list[list[Any]] = []
        for each in arguments:
            domain = self._domains.get(each.key)
            if domain and is_axis(domain):
                options.append([point.data for point in domain.args])
            elif each.op is Op.CONSTANT and each.data is not None:
                options.append([each.data])
            else:
                return False
        return all(profiles.position(profile) is not None for profile in product(*options))
