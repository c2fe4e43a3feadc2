"""No prover may rule out a claim's counterexamples, however thin the slice that they lie in."""

from random import Random

import pytest
from elaborated import is_proved
from flint import fmpq
from support import one

from verifier.core.clock import Clock
from verifier.core.errors import EvidenceError, Source, Undecided
from verifier.core.scope import Size
from verifier.decide.preparation import prepare
from verifier.decide.runner import Runner
from verifier.geometry.evaluator import Finding
from verifier.geometry.logic import Goal
from verifier.kernel.check import Question
from verifier.provers import search
from verifier.provers.outcomes import Attempt, Impossible

# Each is false on three worlds.
FALSE = [
    "forall p in probs. p(w1) != 123456789/1000000007",
    "forall p in probs. p(w1) * p(w2) < 1/4",
    "forall p in probs. p(w1) * p(w1) != 1/2",
    "forall p in probs, q in probs. (p(w1) - q(w2)) ^ 2 + (p(w2) - 1/977) ^ 2 > 0",
    "forall p in probs, A in events. p(A) * p(not A) <= 1/4 - 1e-30",
    "forall p in probs. (forall x in reals. x * x >= p(w1) - 1) and (forall y in reals. y != p(w1) + 1/977)",
    "forall p in probs, q in probs. p(w1) >= q(w1) implies p(w1) <= q(w1) + 976/977",
    "forall x in reals, y in reals. x * x + y * y > 2 * x * y",
    "forall p in probs. p(w1) > 0 implies p(w1) ^ (1/2) > p(w1)",
    "forall ps in profiles. marginalization(geometric_mean, ps)",
    "forall ps in profiles. unanimity(geometric([1/2, 1/2 + 1/100]), ps)",
    "forall ps in profiles. external_bayesianity(linear([1 - 1e-20, 1e-20]), ps)",
    "forall ps in profiles, A in events. min([p(A) for p in ps]) <= geometric_mean(ps)(A)",
    "forall ws in weights, ps in profiles, A in events. ps[1](A) > 0 implies linear(ws)(ps)(A) > 0",
    "forall ps in profiles, A in events, B in events. all([p(B) > 0 for p in ps]) implies "
    "average(ps)(A | B) <= sum([p(A | B) for p in ps]) / 2",
    "forall Ks in credal_profiles. independence_preservation(hull, Ks)",
    "forall Ks in credal_profiles. external_bayesianity(intersection, Ks)",
    "forall Ks in credal_profiles. hull(Ks) subset union(Ks)",
    "forall K in credals, l in likelihoods. nonempty(update(K, l))",
    "forall f in gambles, g in gambles. f - g in posi({f, -g}) and not 0 in posi({f, g})",
    "forall f in gambles, g in gambles. g in posi({f}) or not f in span({g}) or -g in posi({f})",
    "forall p in probs, q in probs. kullback_leibler(events, p, q) > 0",
    "forall p in probs, q in probs. bregman(x -> x ^ 4)(events, p, q) = bregman(x -> x ^ 4)(events, q, p)",
]


def grounded(text, worlds=None):
    runner = Runner(prepare(Source("test.prop", text), fmpq(0), Clock()))
    stage = runner.stage_at(Size(worlds or runner.worlds.count, 2, 2))
    stage.evaluator.advisor = None
    return stage, stage.grounder.claim(runner.scenario.program.statements[0].body)


@pytest.mark.parametrize("claim", FALSE)
def test_no_prover_certifies_a_false_claim(claim):
    stage, term = grounded(f'check "": {claim}', worlds=3)
    stage.clock.restart(20)
    with stage.advisor.sharing.in_force():
        assert_no_prover_rules_out_every_case(stage, term)


def assert_no_prover_rules_out_every_case(stage, term):
    plan = search.CaseSearch(Goal(term, False), stage.advisor, symmetric=False).plans[0]
    cases = [search._Open(case, plan.formula(case, plan.encoder)) for case in plan.rest]
    cases.reverse()
    provers = [*(prover for _, _, prover in search.PROVERS), None]
    for prover in provers:

        def rules_out(each, prover=prover):
            attempt = Attempt(1, stage.clock, Random(0))
            try:
                outcome = prover(each.formula, attempt) if prover else plan._with_opaque_sets(each, attempt)
            except Undecided:
                return False
            return isinstance(outcome, Impossible)

        assert not all(map(rules_out, cases)), prover


@pytest.mark.parametrize("claim", FALSE)
def test_a_false_claim_is_not_proved_for_any_number_of_worlds(claim):
    assert not is_proved(claim, Size(-2, 2, 2), Question.FALSE, False)


@pytest.mark.parametrize("claim", FALSE)
def test_a_false_claim_is_refuted_by_a_replayed_witness(claim):
    result = one(f'check "" for 3 worlds: {claim}', evidence=True)
    assert (result.verdict.value, result.evidence.value) == ("refuted", "replayed")


@pytest.mark.parametrize(
    ("claim", "worlds"),
    [
        ("forall p in probs. len(p) < 4", 4),
        ("forall p in probs. max(p) >= 1/3", 4),
        ("forall A in events. nonempty(A) implies uniform(A) >= 1/3", 4),
        ("forall p in probs. if len(omega) > 3 then false else true", 4),
        (
            "forall p in probs, A in events, B in events. "
            "p(A) * p(B) != p(A and B) or p(A) * p(B) * p(not A) * p(not B) = 0",
            4,
        ),
        ("forall S in algebras. len(cells(S)) < 4", 4),
    ],
)
def test_a_claim_that_fails_on_more_worlds_is_not_called_a_theorem(claim, worlds):
    small, large = (one(f'check "" for {sizes} worlds: {claim}') for sizes in (f"2..{worlds - 1}", f"2..{worlds}"))
    assert (small.verdict.value, bool(small.scope.onward.worlds)) == ("certified", False)
    assert (large.verdict.value, large.scope.worlds) == ("refuted", (worlds, worlds))


@pytest.mark.parametrize(
    "claim",
    [
        "forall A in events. A != {w3}",
        "forall A in events. (0, 0, 1) != A",
        "forall A in events. A != cells(events)[3]",
        "forall A in events, f in gambles. len(A) = 1 and f = A implies f[3] = 0",
        "forall S in algebras. len(cells(S)[1]) > 1 or len(cells(S)) != 2",
        "forall S in algebras, p in probs. restrict(p, S)[1] > 0 or p(w1) > 0 or len(cells(S)) != 2",
    ],
)
def test_symmetry_is_not_assumed_of_a_claim_that_tells_worlds_apart(claim):
    assert one(f'check "" for 3 worlds: {claim}').verdict.value == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        "forall ws in weights, ps in profiles, A in events, B in events. all([p(B) > 0 for p in ps]) implies "
        "min([p(A | B) for p in ps]) <= linear(ws)(ps)(A | B)",
        "forall Ks in credal_profiles. "
        "zero_preservation(Ls -> if nonempty(intersection(Ls)) then intersection(Ls) else hull(Ls), Ks)",
        "forall Ks in credal_profiles. marginalization(Ls -> prob(9/10 * hull(Ls) + 1/10 * probs), Ks)",
        "forall K in credals, l in likelihoods, m in likelihoods. update(update(K, l), m) = update(K, l * m)",
        "forall p in probs, f in gambles. p(f ^ 2) >= p(f) ^ 2",
    ],
)
def test_claims_beyond_the_library_are_proved(claim):
    assert one(f'check "" for 2..3 worlds: {claim}').verdict.value == "certified"


def test_a_witness_that_does_not_hold_is_an_internal_error():
    stage, term = grounded('worlds a, b\ncheck "": forall p in probs. p(a) * p(b) <= 1')
    stage.evaluator.advisor = stage.advisor
    for point in [(1, 0), (2, 2)]:  # the second breaks the claim, but is no probability
        stage.advisor.find = lambda goal, point=point: Finding([(term.data.site, tuple(map(fmpq, point)))])
        with pytest.raises(EvidenceError):
            stage.evaluator.meets(Goal(term, False))


def test_a_claim_that_real_arithmetic_cannot_state_is_unknown():
    claim = "forall x in reals. x > 0 implies exp(x) >= 1 + x + x ^ 2 / 2 + x ^ 3 / 6 + x ^ 4 / 24 + x ^ 5 / 120"
    result = one(f'check "" for 2 worlds: {claim}', timeout=2)
    assert (result.verdict.value, result.evidence) == ("unknown", None)
