"""Nonlinear claims get proofs that the kernel accepts, and their near misses get none."""

from random import Random

import pytest
from elaborated import has_proof
from flint import fmpq

from verifier.core.clock import Clock
from verifier.core.errors import Undecided
from verifier.core.polynomials import combination, constant, product
from verifier.core.scope import Size
from verifier.kernel.check import Obligation, Question
from verifier.kernel.logic import TRUE, Logic, Witness
from verifier.kernel.proofs import require_refuted
from verifier.provers.refiners import REFINERS
from verifier.provers.refutation.arithmetic import pinned
from verifier.provers.refutation.search import Search

SYSTEMS = 60
XYZ = "forall x in reals, y in reals, z in reals."
PQ = "forall p in probs, q in probs."

# The worlds, a claim with a gap, what makes it true there, and what makes it false.
CLAIMS = {
    "cofactor": (2, XYZ + " x + y = 1 implies x * z + y * z = {}", "z", "y"),
    "square": (2, XYZ + " x * x + y * y {} 2 * x * y", ">=", ">"),
    "signs of factors": (2, XYZ + " x * y > 0 and y * z {} 0 implies x * z > 0", ">", ">="),
    "products": (2, XYZ + " x >= 1 and y >= {} implies x * y >= x + y - 1", "1", "0"),
    "roots": (2, XYZ + " x >= 0 and y >= 0 implies (x * y * y) ^ (1/2) = {} * x ^ (1/2)", "y", "x"),
    "equal powers": (2, XYZ + " x >= 0 and y >= {} and x ^ 4 = y ^ 4 implies x = y", "0", "-1"),
    "completed squares": (3, PQ + " p != q implies sum(q * q) - {} * p(q) + p(p) > 0", "2", "3"),
    "remainders": (2, XYZ + " x * y = z * z and x * z = {} implies y * y * y = z * z * z", "y * y", "y"),
    "homogeneous": (3, PQ + " p(w1) > 0 and q {} 0 implies p(q) > 0", ">", ">="),
    "all events at once": (
        7,
        PQ + " forall A in events, B in events. p(A) = q(B) implies p(A) * p(w1) = q({}) * p(w1)",
        "B",
        "A",
    ),
    "events at hand": (
        3,
        PQ + " (forall A in events. p(A) * p(w1) <= q(A)) implies forall B in events. p(B) * p({}) <= q(B)",
        "w1",
        "w2",
    ),
    "weights": (
        3,
        PQ + " forall r in hull([p, q]), s in hull([p, {}]). s in hull([p, q])",
        "r",
        "uniform",
    ),
    "rescaled weights": (
        2,
        PQ + " forall l in likelihoods, r in hull([p, q]). l > 0 implies update(r, {}) in update(hull([p, q]), l)",
        "l",
        "l * l",
    ),
    "vectors at hand": (
        2,
        "forall K in credals, f in gambles. (forall p in K. p(f) ^ 2 > 1) implies forall q in K. q(f) ^ 2 > {}",
        "0",
        "2",
    ),
    "a real instance": (2, "exists x in reals, y in reals. x * y = 1 and x * x + y * y = {}", "3", "1"),
}


def is_proved(worlds, claim):
    """Whether there is a proof that no case makes the claim false."""
    return has_proof(f'check "" for {worlds} worlds: {claim}', Obligation(Size(worlds, 2, 3), Question.FALSE, False))


@pytest.mark.parametrize("name", CLAIMS)
def test_a_true_claim_is_proved(name):
    worlds, claim, right, _ = CLAIMS[name]
    assert is_proved(worlds, claim.format(right))


@pytest.mark.parametrize("name", CLAIMS)
def test_the_search_gives_up_on_a_near_miss(name):
    worlds, claim, _, wrong = CLAIMS[name]
    assert not is_proved(worlds, claim.format(wrong))


def random_system(logic, seed):
    """Inequalities and equations about products of a few linear forms, and a point at which to read them."""
    random = Random(seed)
    atoms = [logic.atom(Witness(TRUE, k, k == 3)) for k in range(4)]
    forms = [
        combination((fmpq(random.choice([-1, 1, 2])), x) for x in random.sample([*atoms, constant(fmpq(1))], 2))
        for _ in range(2)
    ]
    literals = []
    for _ in range(7):
        parts = [product(random.choices(atoms + forms, k=random.randint(1, 3))) for _ in range(random.randint(1, 2))]
        poly = combination((fmpq(random.choice([-1, 1])), part) for part in parts)
        literals.append((poly, random.choice([">", ">=", ">=", "="])))
    point = {atom: fmpq(random.randint(0, 1) if atom < 0 else random.randint(-1, 2)) for atom in logic.atoms}
    return literals, point


def goal_of(logic, literals):
    relations = {">": logic.positive, ">=": lambda poly: -logic.positive(-poly), "=": logic.zero}
    return logic.all_of(relations[relation](poly) for poly, relation in literals)


def test_the_kernel_accepts_every_refutation_of_a_random_system():
    refuted = 0
    for seed in range(SYSTEMS):
        logic, fresh = Logic(Clock()), Logic(Clock())
        try:
            lines = Search(logic, {}, REFINERS).refutation(goal_of(logic, random_system(logic, seed)[0]))
        except Undecided:
            continue
        require_refuted(fresh, goal_of(fresh, random_system(fresh, seed)[0]), lines)
        refuted += 1
    assert refuted > SYSTEMS // 3


def test_a_system_that_has_a_solution_is_not_refuted():
    for seed in range(10):
        logic = Logic(Clock())
        literals, point = random_system(logic, seed)
        shifted = [
            (poly - pinned(poly, point), relation.replace(">=", ">").replace(">", ">=")) for poly, relation in literals
        ]
        with pytest.raises(Undecided):
            Search(logic, {}, REFINERS).refutation(goal_of(logic, shifted))
