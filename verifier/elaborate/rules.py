"""`rules(D)`: all functions from a finite set of profiles to the probabilities."""

from __future__ import annotations

from functools import partial

from verifier.elaborate.choices import branching
from verifier.elaborate.formulas import FINEST, apply
from verifier.elaborate.kinds import as_credence, as_list, placed
from verifier.elaborate.lists import listed
from verifier.elaborate.quantifiers import listing
from verifier.elaborate.values import Domain, Empty, Family, Function, Items, Typed, Value, noun
from verifier.kernel.terms import PROBABILITY, ListOf, Op, Term
from verifier.lang import mistakes


def rules(domain: Value) -> Domain:
    if not _is_listable(domain):
        raise mistakes.no_profiles(f"`{domain.name}`" if isinstance(domain, Domain) else noun(domain))

    def profile(member: Value) -> Term:
        if not isinstance(member, Items):
            raise mistakes.no_profile(noun(member))
        return _probabilities(member)

    def rule(term: Term) -> Function:
        pool = partial(branching, lambda each: Typed(apply(Op.POOLED, term, _probabilities(as_list(each))), FINEST))
        return Function(pool, name="this rule")

    profiles = listed(listing(domain), ListOf(PROBABILITY), profile)
    return Domain(
        "rules", apply(Op.RULES, apply(Op.DISTINCT, profiles) if isinstance(domain, Items) else profiles), rule
    )


def _probabilities(profile: Items) -> Term:
    return listed(profile, PROBABILITY, lambda each: placed(as_credence(each), FINEST))


def _is_listable(domain: Value) -> bool:
    if isinstance(domain, Family):
        return all(_is_listable(source) for source, _ in domain.parts)
    return isinstance(domain, Items | Empty) or (isinstance(domain, Domain) and domain.name == "grid")
