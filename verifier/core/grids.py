"""Finite sets of profiles, rules on them, and the terms that speak of both."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

from flint import fmpq

from verifier.core.errors import Undecided
from verifier.core.keys import Keys
from verifier.core.numbers import Real
from verifier.core.terms import Kind, Op, Term, claim, describe

Credence = tuple[Real, ...]
Profile = tuple[Credence, ...]


class Axis(NamedTuple):
    """The data of the FINITE term that holds what one agent may believe on a grid. Agents count from 0."""

    agent: int


def is_axis(domain: Term) -> bool:
    return type(domain.data) is Axis


def is_rational(value: Any) -> bool:
    """Of a number, or of nested tuples of them. Only for these are unequal descriptions unequal values."""
    return all(map(is_rational, value)) if type(value) is tuple else type(value) is fmpq


class Profiles:
    """The domain of a rule: distinct profiles of rational credences, in a fixed order."""

    def __init__(self, profiles: Iterable[Profile], keys: Keys) -> None:
        distinct = {describe(profile): profile for profile in profiles}
        self.listed: tuple[Profile, ...] = tuple(distinct.values())
        self._positions: dict[Hashable, int] = {description: k for k, description in enumerate(distinct)}
        self.key = keys.of(("profiles", *distinct))

    def __len__(self) -> int:
        return len(self.listed)

    def position(self, profile: Profile) -> int | None:
        if is_rational(profile):
            return self._positions.get(describe(profile))
        return next((k for k, each in enumerate(self.listed) if each == profile), None)


class Outputs(tuple[Credence, ...]):
    """A rule: its value at each profile of its domain, in order."""

    key: object

    def __new__(cls, values: Iterable[Credence]) -> Outputs:
        outputs = super().__new__(cls, values)
        outputs.key = object()
        return outputs


class Unsettled(Undecided):
    """A rule is applied to a profile that depends on a variable; `by_profile` splits the claim into cases."""

    def __init__(self, application: Term) -> None:
        super().__init__("a rule is applied to a profile that depends on a variable")
        self.application = application


def credence_term(credence: Credence | None, frame: Term | None) -> Term:
    return Term(Op.CONSTANT, Kind.PROBABILITY, data=credence, frame=frame)


def says(term: Term, value: bool, met: bool = True) -> Term:
    """A claim that always has a value: that the term has this truth value or, unless `met`, that it has not."""
    holds = claim(Op.HOLDS, term if value else claim(Op.NOT, term))
    return holds if met else claim(Op.NOT, holds)


def applied_to(application: Term, profile: Profile) -> Term:
    """The claim, which always has a value, that the arguments of the application are this profile."""

    def same(argument: Term, credence: Credence) -> Term:
        point = credence_term(credence, argument.frame)
        if argument.kind is Kind.PROBABILITY:
            return Term(Op.COMPARE, Kind.CLAIM, [argument, point], "=")
        return claim(Op.EQUAL, argument, Term(Op.FINITE, Kind.CREDAL, [point], frame=argument.frame))

    if len(profile) != len(application.args) - 1:
        return claim(Op.OR)
    return claim(Op.AND, *(says(same(*pair), True) for pair in zip(application.args[1:], profile, strict=True)))


def by_profile(term: Term, value: bool, stop: Unsettled) -> Term:
    """That the claim has this truth value, said once for each profile that the rule may be applied to, and for none."""
    old = stop.application

    def given(new: Term) -> Term:
        changed = _replaced(term, old, new, {})
        if changed.key == term.key:
            raise Undecided(str(stop))
        return says(changed, value)

    def at(profile: Profile) -> Term:
        arguments: Sequence[Term] = [credence_term(each, old.frame) for each in profile]
        return Term(Op.APPLY, old.kind, [old.args[0], *arguments], old.data, old.frame, old.span)

    matches = [(applied_to(old, profile), profile) for profile in old.data.listed]
    outside = claim(Op.AND, given(credence_term(None, old.frame)), *(claim(Op.NOT, match) for match, _ in matches))
    return claim(Op.OR, outside, *(claim(Op.AND, match, given(at(profile))) for match, profile in matches))


def _replaced(term: Term, old: Term, new: Term, done: dict[int, Term]) -> Term:
    if term.key == old.key or not term.args:
        return new if term.key == old.key else term
    if term.key not in done:
        args = [_replaced(arg, old, new, done) for arg in term.args]
        done[term.key] = Term(term.op, term.kind, args, term.data, term.frame, term.span)
    return done[term.key]
