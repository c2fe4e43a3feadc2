"""Proofs for the kernel about rules on a finite set of profiles."""

import json
from itertools import product
from random import Random

import pytest
from certified import certificates, prepared, recheck
from elaborated import statements
from flint import fmpq
from formula_model import GRID, Model
from support import ROOT, one

from verifier.core.clock import Clock
from verifier.core.errors import EvidenceError, Undecided
from verifier.core.polynomials import Quotient
from verifier.core.results import Evidence
from verifier.core.scope import Size
from verifier.kernel import lists, rules
from verifier.kernel.check import Obligation, Question
from verifier.kernel.logic import TRUE, Closure, ForItems, Logic, Witness
from verifier.kernel.vectors import number
from verifier.provers.attempts import Attempts, steps_at
from verifier.provers.metered import Metered

DEFINITIONS = (ROOT / "properties" / "impossibility" / "definitions.prop").read_text("utf-8") + "let D = grid(2)\n"
EXCUSED = "(c -> defined(c) implies c)"
BAYESIAN = f"{EXCUSED}(forall ps in D. external_bayesianity(F, ps))"


@pytest.mark.parametrize(
    "claim",
    [
        "forall F in rules(D). setwise(F, D) implies is_linear(F, D)",
        "forall F in rules(D). weakly_setwise(F, D) and keeps_unanimity(F, D) implies keeps_zeros(F, D)",
        "forall F in rules(D). dictatorial(F, D) implies weakly_setwise(F, D)",
        "exists F in rules(D). setwise(F, D) and anonymous(F, D)",
        f"not (exists F in rules(D). {EXCUSED}(setwise(F, D)) and anonymous(F, D) and {BAYESIAN})",
    ],
)
def test_an_argument_is_stored_and_rechecked(claim):
    text = f'{DEFINITIONS}check "it" for 3 worlds: {claim}'
    scenario, checks = prepared(text)
    assert recheck(scenario, checks["it"], json.dumps(certificates(text)["it"]).encode())[0] == "certified"


def test_an_argument_too_long_to_print_gets_a_proof_in_a_plain_run():
    claim = "forall F in rules(E). weakly_setwise(F, E) and keeps_zeros(F, E) implies is_linear(F, E)"
    result = one(f'{DEFINITIONS}let E = grid(3)\ncheck "" for 3 worlds: {claim}', evidence=True)
    assert (result.evidence, result.explanation.arguments[0]["complete"]) == (Evidence.CERTIFICATE, False)


@pytest.mark.parametrize("changed", [None, 0, 17, 35])
def test_a_rule_is_setwise_for_all_pairs_at_once_unless_one_value_is_changed(changed):
    (statement,) = statements(f'{DEFINITIONS}check "" for 3 worlds: exists F in rules(D). setwise(F, D)')
    points = [p for p in product([fmpq(k, 2) for k in range(3)], repeat=3) if sum(p) == 1]
    pools = [[(x + 2 * y) / 3 for x, y in zip(*ps, strict=True)] for ps in product(points, repeat=2)]
    if changed is not None:
        pools[changed] = [fmpq(1, 7), fmpq(2, 7), fmpq(4, 7)]
    attempts, hints = Attempts(lambda: statement, Metered()), {"F": [tuple(x for pool in pools for x in pool)]}
    assert attempts.meets(Obligation(Size(3, 2), Question.TRUE, True), steps_at(0), hints) == (changed is None)
    assert not attempts.faults


@pytest.mark.parametrize("seed", range(30))
def test_a_rule_at_a_variable_is_the_rule_at_its_value(seed):
    random, logic = Random(seed), Logic(Clock())
    model, profiles = Model(logic, seed, 1), lists.distinct_profiles([(number(x),) for x in random.sample(GRID, 3)])
    rule = lists.Rule(profiles, tuple(number(random.choice(GRID)) for _ in profiles))
    x = Quotient(logic.atom(Witness(TRUE, 0)))
    found, plain = (lists.pooled(logic, rule, (number(each),)) for each in (x, model.value(x)))
    assert model.holds(found.defined) == model.holds(plain.defined)
    assert plain is lists.MISSING or model.value(found.value.entries[0]) == plain.value.entries[0]


@pytest.mark.parametrize(
    "items",
    [
        lambda x: (),
        lambda x: (number(x),),
        lambda x: lists.listed([lists.listed([number(x)])]),
        lambda x: lists.listed([number(GRID[0])]),
        lambda x: lists.listed([(lists.MISSING,)]),
        lambda x: lists.listed([lists.listed([frozenset()])]),
        lambda x: lists.listed(lists.listed([number(GRID[0])] * length) for length in (1, 2)),
    ],
    ids=["none", "switches", "a variable", "no list", "no value", "events", "two lengths"],
)
def test_a_profile_is_picked_only_among_plain_ones_of_one_length(items):
    logic = Logic(Clock())
    listed = items(Quotient(logic.atom(Witness(TRUE, 0))))
    formula = logic.formula(ForItems(listed, Closure(lambda _: TRUE, ()), ""))
    with pytest.raises((EvidenceError, Undecided)):
        _, none_fails = logic.nodes[-rules.item_witness(logic, formula)].parts
        rules.witness(logic, none_fails)
