"""What `kernel.check` asks of each verdict, and proofs that are built to deceive it."""

from dataclasses import replace

import pytest
from elaborated import statements
from flint import fmpq
from formula_model import Model
from support import verdict

from verifier.core.clock import Clock
from verifier.core.errors import EvidenceError
from verifier.core.polynomials import Quotient, constant
from verifier.core.scope import CLOSED, Onward, Size
from verifier.core.verdicts import Evidence, Verdict
from verifier.kernel import rules
from verifier.kernel.check import Proof, check, obligations
from verifier.kernel.evaluation import Evaluation
from verifier.kernel.logic import TRUE, Closure, ForVectors, Logic, Witness
from verifier.kernel.proofs import Hole, Line
from verifier.kernel.sets import Passing, Point, Sums, below, cone
from verifier.kernel.vectors import LINE, Partial, Vector, number
from verifier.provers.proof_search import prove

VERDICTS = [each for each in Verdict if each is not Verdict.UNKNOWN]
NESTED = "forall z in reals. if z > 1 then true else exists x in {}, y in {}. x / y < 0"


def provable(statement):
    found = set()
    for each in VERDICTS:
        for size in statement.scope.sizes():
            try:
                judgement = check(statement, prove(statement, each, size, CLOSED, {}, Clock()), Clock())
            except EvidenceError:
                continue
            found |= set() if judgement.evidence is Evidence.SOLVER else {each.value}
    return found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (": len(omega) > 1", "certified"),
        (": len(omega) = 2", "refuted"),
        (": len(omega) = 3", "refuted"),
        (": 1 / (len(omega) - 3) < 0", "undefined"),
        (": 1 / (len(omega) - 2) < 0", "refuted"),
        (": len(omega) = 3 implies true", "certified"),
        (": len(omega) = 4 implies false", "vacuous"),
        (": 1 / 0 > 0 implies true", "vacuous"),
        (": exists x in [3]. len(omega) = x", "certified"),
        (": exists x in [4]. len(omega) = x", "refuted"),
        (": exists x in [3]. 1 / (len(omega) - x) > 0", "undefined"),
        (": exists x in [2]. 1 / (len(omega) - x) > 0", "certified"),
        (" where defined: 1 / (len(omega) - 3) < 0", "certified"),
        (" where defined: 1 / 0 < 0", "vacuous"),
        (" where defined: true and (exists x in [0, 1]. 1 / x < 0)", "undefined"),
        (" where defined: forall y in [0, 1]. exists x in [1]. x / y > 0", "certified"),
        (" where defined: " + NESTED.format("[1, 2]", "[0, 1]"), "undefined"),
        (" where defined: " + NESTED.format("interval(1, 2)", "interval(0, 1)"), "undefined"),
        (" where defined: " + NESTED.format("[1, 2]", "{0, 1}"), "undefined"),
        (" where defined: " + NESTED.format("[1, 2]", "[0]"), "certified"),
    ],
)
def test_only_the_right_verdict_can_be_proved(text, expected):
    text = f'check "" for 2..3 worlds{text}'
    assert provable(*statements(text)) == {expected}
    assert verdict(text) == expected


def test_a_proof_must_meet_every_obligation_and_no_other_will_do():
    (law,) = statements('check "" for 2..3 worlds: forall p in probs. p(w1) <= 1')
    proof = prove(law, Verdict.CERTIFIED, Size(2), CLOSED, {}, Clock())
    assert check(law, proof, Clock()).evidence is Evidence.CERTIFICATE
    for obligation in proof.refutations:
        others = {key: value for key, value in proof.refutations.items() if key != obligation}
        for changed in (others, others | {obligation: []}):
            with pytest.raises(EvidenceError):
                check(law, replace(proof, refutations=changed), Clock())
        holed = replace(proof, refutations=others | {obligation: Hole("why")})
        assert check(law, holed, Clock()).evidence is Evidence.SOLVER
    changes = [{"size": Size(4)}, {"size": None}, {"onward": Onward(2)}, {"onward": Onward(-2)}]
    for change in changes + [{"verdict": each} for each in Verdict if each is not Verdict.CERTIFIED]:
        with pytest.raises(EvidenceError):
            check(law, replace(proof, **change), Clock())


@pytest.mark.parametrize(
    ("claim", "value"), [("x ^ (10 ^ 9) > 0", 3), ("2 ^ x > 0", 10**9), ("len(grid(x)) > 0", 10**12), ("[1][x] > 0", 2)]
)
def test_an_instance_that_cannot_be_worked_out_is_rejected(claim, value):
    (law,) = statements(f'check "" for 1 world: forall x in reals. {claim}')
    (obligation,) = obligations(law, Verdict.REFUTED, Size(1, 2 if "grid" in claim else None), CLOSED)
    proof = Proof(Verdict.REFUTED, obligation.size, CLOSED, {obligation: [Line("instance", (2, ((fmpq(value),),)))]})
    with pytest.raises(EvidenceError, match="cannot be checked"):
        check(law, proof, Clock())


def test_claims_that_double_are_read_once():
    steps = "".join(f"let c{k + 1} = c{k} and c{k}\n" for k in range(60))
    assert provable(*statements(f'let c0 = len(omega) > 0\n{steps}check "" where defined: c60')) == {"certified"}


# NOTE(closures): behind its guard a quantifier may hold nonsense, and its instances must still agree with its witness.


def valued(logic, value):
    """A variable, as far as the kernel can see."""
    x = logic.atom(Witness(TRUE, 0))
    return Quotient(logic.choice(logic.positive(x * x + constant(fmpq(1))), constant(fmpq(value)), x))


def assert_consistent(logic, formula, *entries):
    assert isinstance(logic.nodes[formula], ForVectors)
    assert Model(logic, 0, 2).holds(rules.instance(logic, formula, [entries]))


def test_a_negative_scale_makes_no_contradiction():
    logic = Logic(Clock())
    t, positive = valued(logic, -1), Passing(LINE, Closure(lambda x: -below(logic, fmpq(0), False, x), ()))
    split = cone(logic, Sums(LINE, (positive, Point(LINE, number(fmpq(0))))), number(t), t)
    assert_consistent(logic, -split, t)


def test_a_negative_probability_makes_no_contradiction():
    chosen = "update(if x > 0 then hull([p, uniform]) else hull([uniform, prob(1, 0)]), 1) subset probs"
    (law,) = statements(f'worlds a, b check "": forall p in probs, x in reals. {chosen}')
    logic = Logic(Clock())
    evaluation = Evaluation(logic, Size(2))
    p = Vector(evaluation.worlds, (valued(logic, 2), valued(logic, -1)))
    formula = evaluation.holds(law.claim.body, {law.claim.variables[0]: Partial(p)}, True)
    assert_consistent(logic, formula, fmpq(1))
