"""Proofs that do not depend on the number of worlds."""

from __future__ import annotations

from random import Random

from verifier.core.clock import Clock
from verifier.core.errors import Undecided
from verifier.core.terms import SET_KINDS, Op, Term
from verifier.encode import formulas as f
from verifier.encode.formulas import Formula
from verifier.encode.generic import GenericEncoder
from verifier.encode.polynomials import Poly, of
from verifier.encode.sums import Sums
from verifier.kernel.logic import Goal
from verifier.provers import products, smt
from verifier.provers.cases import Case, cases
from verifier.provers.outcomes import Attempt, Impossible
from verifier.provers.rewriting import propagated, skolemized

_MOST_CASES = 200


def impossible(goal: Goal, base: Term, clock: Clock) -> bool:
    """True only if no number of worlds meets the goal. Its grounding must not have depended on that number."""
    sums, known = Sums(), dict[int, Formula]()
    encoder, attempt = GenericEncoder(base, clock, sums, {}), Attempt(0, clock, Random(0))

    def members(domain: Term, _: Case) -> list[tuple[Term, None]] | None:
        if domain.kind in SET_KINDS and domain.op not in (Op.UNIVERSE, Op.ORTHANT):
            return None
        data, fact = encoder.member(domain)
        member = domain.member(Op.VARIABLE, data)
        known[member.key] = fact
        return [(member, None)]

    def formula(case: Case, using: GenericEncoder) -> Formula:
        said = ((using.holds(each.term, each.value), each.met) for each in case.goals)
        return f.conjunction(holds if met else f.negation(holds) for holds, met in said)

    try:
        for count, case in enumerate(cases([goal], Case(), members)):
            whole = formula(case, encoder)
            if aliases := _aliases(whole, sums):
                whole = formula(case, GenericEncoder(base, clock, sums, aliases))
            if whole is f.FALSE:
                continue
            whole = f.both(whole, *(known[member.key] for _, member in case.choices))
            whole = propagated(skolemized(f.both(whole, sums.lemmas(whole.free))))
            if count > _MOST_CASES or not isinstance(
                smt.linear(whole, attempt) or products.prove(whole, attempt), Impossible
            ):
                return False
    except Undecided:
        return False
    return True


def _aliases(formula: Formula, sums: Sums) -> dict[Poly, Poly]:
    """Variables that a premise makes equal, at every world, to an earlier one of the same domain."""
    aliases = {}
    for inner, switch in sums.universals.items():
        if inner.op == "=" and switch in f.conjuncts(formula) and len(inner.poly.symbols) == 2:
            first, second = sorted(inner.poly.symbols)
            if {first, second} <= sums.varying and inner.poly == of(second) - of(first):
                aliases[of(second)] = of(first)
    return aliases
