"""What z3's log of clauses gives is a proof that the kernel accepts, and a bad log gives none."""

from random import Random

import pytest
from elaborated import is_proved
from flint import fmpq

from verifier.core.clock import Clock
from verifier.core.errors import Undecided
from verifier.core.polynomials import UNIT, combination
from verifier.core.scope import Size
from verifier.kernel.check import Question
from verifier.kernel.logic import TRUE, Logic, Witness
from verifier.kernel.proofs import require_refuted
from verifier.provers import smt
from verifier.provers.refutation import cdcl, clause_log
from verifier.provers.refutation.search import Search

SYSTEMS = 30


def random_clauses(logic, seed):
    """Some inequalities are multiples of others, which z3 does not tell apart."""
    random = Random(seed)
    atoms = [UNIT, *(logic.atom(Witness(TRUE, k)) for k in range(4))]
    polys = [combination((fmpq(random.randint(-3, 3)), x) for x in random.sample(atoms, 3)) for _ in range(10)]
    polys += [combination([(fmpq(random.choice([-2, 3]), 2), poly)]) for poly in polys[:4]]
    literals = [sign * logic.positive(poly) for poly in polys for sign in (1, -1)]
    return logic.all_of(logic.any_of(random.sample(literals, 3)) for _ in range(45))


def is_refuted(goal_of):
    logic, fresh = Logic(Clock()), Logic(Clock())
    try:
        lines = Search(logic, {}, []).refutation(goal_of(logic))
    except Undecided:
        return False
    require_refuted(fresh, goal_of(fresh), lines)
    return True


def refuted_systems():
    return [seed for seed in range(SYSTEMS) if is_refuted(lambda logic, seed=seed: random_clauses(logic, seed))]


@pytest.fixture(scope="module")
def without_z3():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cdcl, "_FEW_CONFLICTS", 0)
        found = refuted_systems()
    assert 5 < len(found) < SYSTEMS - 5
    return found


@pytest.fixture
def closed(monkeypatch):
    """The steps that z3 has given. It is asked from the first conflict on."""
    steps, closing = [], clause_log.closing
    monkeypatch.setattr(cdcl, "_FEW_CONFLICTS", 1)
    monkeypatch.setattr(cdcl, "_Z3_STEPS", 1_000_000)
    monkeypatch.setattr(clause_log, "closing", lambda *args: steps.append(closing(*args)) or steps[-1])
    return steps


def test_z3_refutes_just_what_the_learner_does(without_z3, closed):
    assert refuted_systems() == without_z3
    assert sum(map(bool, closed)) >= len(without_z3) - 2


@pytest.mark.parametrize("damage", ["cut", "negated", "claims a contradiction", "fails"])
def test_a_bad_log_changes_no_answer(without_z3, closed, monkeypatch, damage):
    real = smt.clause_log

    def damaged(*args):
        log = list(real(*args) or ())
        if damage == "fails":
            raise Undecided("z3 cannot be imported")
        negated = [(is_linear, [-x for x in clause]) for is_linear, clause in log]
        return {"cut": log[::2], "negated": negated, "claims a contradiction": [(True, []), (False, [])]}[damage]

    monkeypatch.setattr(smt, "clause_log", damaged)
    assert refuted_systems() == without_z3


@pytest.mark.parametrize("worlds", [3, 4])
def test_an_existential_that_is_not_yet_opened_is_left_for_later(closed, worlds):
    """Each event A has a quantifier over B of its own. The claim is false from four worlds up."""
    claim = "forall K in credals. two_monotone(K)"
    assert is_proved(claim, Size(worlds, None, 2), Question.TRUE, True, effort=worlds == 3) == (worlds == 3)
    assert worlds == 4 or any(len(step.args[0]) > 1 for step in closed if step)


@pytest.mark.parametrize(("relation", "proved"), [("<=", True), ("<", False)])
def test_z3_closes_the_cases_of_a_proof_for_any_number_of_worlds(closed, monkeypatch, relation, proved):
    monkeypatch.setattr(cdcl, "_FEW_CONFLICTS", 40)
    claim = (
        "forall ps in profiles, A in events, B in events."
        f" A subset B implies median([p(A) for p in ps]) {relation} median([p(B) for p in ps])"
    )
    assert is_proved(claim, Size(-2, 5), Question.TRUE, True) == proved
    assert any(closed) or not proved
