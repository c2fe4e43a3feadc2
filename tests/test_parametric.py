"""Claims about sets with parameters get proofs that the kernel accepts, and their near misses get none."""

from random import Random

import pytest
from elaborated import has_proof
from flint import fmpq

from verifier.core.clock import Clock
from verifier.core.polynomials import UNIT, combination, constant
from verifier.core.scope import Size
from verifier.geometry.budget import Budget
from verifier.geometry.programs import Programs
from verifier.kernel.check import Obligation, Question
from verifier.kernel.logic import Logic, Named, Witness
from verifier.kernel.separation import nearest, separation
from verifier.provers.algebraic import nlsat
from verifier.provers.lp.maximizer import Maximizer
from verifier.provers.parametric.bases import Program
from verifier.provers.parametric.cells import Cells
from verifier.provers.parametric.instances import halves
from verifier.provers.polynomials import at
from verifier.provers.refutation.formulas import Row
from verifier.provers.refutation.lemmas import Lemmas

# For each: the size, the claim, what makes it true, and what makes it false.
CLAIMS = {
    "contamination": (
        Size(3),
        "forall p in probs, e in interval(0, 1), f in gambles."
        " lower(contaminated(p, e), f) = (1 - e) * p(f) + e * {}(f)",
        "min",
        "max",
    ),
    "a ball": (
        Size(3),
        "forall p in probs, d in reals. d >= 0 implies lower(total_variation_ball(p, d), w1) = max([0, p(w1) - {}])",
        "d",
        "2 * d",
    ),
    "an empty set has no bound": (
        Size(2),
        "forall l in gambles. defined(lower({{q in probs where q >= l}}, w1)) iff sum({}) <= 1",
        "max([l, 0])",
        "l",
    ),
    "a bound that is not attained": (
        Size(2),
        "forall a in reals, b in reals. {} implies upper({{x in reals where a * x < b}}) = b / a",
        "a > 0",
        "a != 0",
    ),
    "a conditional bound": (
        Size(3),
        "forall p in probs, e in reals. p > 0 and 0 < e < 1 implies"
        " lower(contaminated(p, e), w1 | {{w1, w2}}) = (1 - e) * p(w1) / ((1 - e) * p({{w1, w2}}) + {})",
        "e",
        "e / 2",
    ),
    "unanimous preference": (
        Size(3, 2),
        "forall ps in profiles, q in probs."
        " (forall f in gambles. {}([p(f) >= 0 for p in ps]) implies q(f) >= 0) iff q in hull(ps)",
        "all",
        "any",
    ),
    "no bet": (
        Size(2, None, 2),
        "forall K in credals, L in credals."
        " empty(K and L) iff (exists f in gambles. lower(K, f) > 0 and {}(L, -f) > 0)",
        "lower",
        "upper",
    ),
    "sure loss": (
        Size(2),
        "forall f in gambles, g in gambles."
        " {}(accept {{f, g}} reject {{}}) iff nonempty(credal(accept {{f, g}} reject {{}}))",
        "avoids_sure_loss",
        "avoids_partial_loss",
    ),
    "limbo": (
        Size(2),
        "forall f in gambles, g in gambles, h in gambles."
        " closable(accept {{f, g}} reject {{h}}) implies no_limbo({}(accept {{f, g}} reject {{h}}))",
        "model",
        "deductive_extension",
    ),
    "dominance": (
        Size(3),
        "forall c in gambles. {} implies exists p in probs. forall w in omega. sum((p - w) ^ 2) < sum((c - w) ^ 2)",
        "sum(c) != 1",
        "c[w1] != 1",
    ),
    "dominance by a weighted score": (
        Size(2, 2),
        "forall ps in profiles, q in probs. {} implies"
        " exists r in hull(ps). all([sum((1, 3) * (r - p) ^ 2) < sum((1, 3) * (q - p) ^ 2) for p in ps])",
        "not q in hull(ps)",
        "q != ps[1] and q != ps[2]",
    ),
}


def is_proved(size, claim):
    return has_proof(f'check "" for {size.worlds} worlds: {claim}', Obligation(size, Question.TRUE, True))


@pytest.mark.parametrize("name", CLAIMS)
def test_a_true_claim_is_proved(name):
    size, claim, right, _ = CLAIMS[name]
    assert is_proved(size, claim.format(right))


@pytest.mark.parametrize("name", CLAIMS)
def test_the_search_gives_up_on_a_near_miss(name):
    size, claim, _, wrong = CLAIMS[name]
    assert not is_proved(size, claim.format(wrong))


def programs():
    return Programs(Maximizer(Clock()), Budget(Clock()))


def test_just_one_side_of_a_separation_holds():
    solvable = []
    for seed in range(300):
        random, logic = Random(seed), Logic(Clock())
        count, width = random.randint(1, 5), random.randint(1, 4)
        rows = [[constant(fmpq(random.choice([-2, -1, 0, 0, 1, 3]))) for _ in range(width)] for _ in range(count)]
        lemma = separation(logic, rows, random.choices([1, 0, -1], k=count))
        cells = Cells(Lemmas(logic)).of(lemma)
        (side,) = [cell for cell in cells if Program(programs(), cell.rows, cell.unknowns, {}).is_solvable()]
        solvable.append(side.opened == logic.nodes[-lemma].parts[:1])
    assert 75 < sum(solvable) < 225


def test_the_weights_of_the_nearest_point_exist_and_give_it():
    for seed in range(25):
        random, logic = Random(seed), Logic(Clock())
        points = [[fmpq(random.randint(-3, 3)) for _ in "xy"] for _ in range(random.randint(1, 3))]
        lemma = nearest(logic, [[constant(a[0] * b[0] + a[1] * b[1]) for b in points] for a in points])
        (cell,) = Cells(Lemmas(logic)).of(lemma)
        literals = [*halves(logic, cell.rows), *cell.others]
        weights = nlsat.point({x: logic.nodes[abs(x)].poly for x in literals}, Clock())

        def distance(shares, points=points):
            return sum(sum(w * point[k] for w, point in zip(shares, points, strict=True)) ** 2 for k in (0, 1))

        draws = ([random.randint(1, 9) ** 3 for _ in points] for _ in range(40))
        least = distance([weights[x] for x in cell.unknowns])
        assert all(least <= distance([fmpq(x, sum(each)) for x in each]) for each in draws), seed


def test_a_basis_gives_terms_that_solve_a_system_or_multipliers_that_refute_it():
    outcomes = []
    for seed in range(150):
        random, logic = Random(seed), Logic(Clock())
        x, y, a, b = atoms = [logic.atom(Witness(logic.formula(Named(0)), k)) for k in range(4)]
        numbers = [next(iter(atom.atoms())) for atom in atoms]
        terms = [x, y, a * x, b * y, a * y, a, a * b, UNIT]
        polys = (combination((fmpq(random.choice([-1, 1, 2])), t) for t in random.sample(terms, 3)) for _ in "abcd")
        rows = [Row(poly, random.choice([">", ">=", ">=", "="])) for poly in polys]
        point = {atom: fmpq(random.randint(-1, 2)) for atom in numbers[2:]}
        program = Program(programs(), rows, numbers[:2], point)
        values, fact = program.solution(), program.refutation()
        assert (values is None) != (fact is None), seed
        if fact is None:
            solved = point | {atom: worth(values[atom], point) for atom in numbers[:2]}
            assert all(meets(at(row.poly, solved), row.relation) for row in rows), seed
        else:
            conditions = [each for each in fact.hypotheses if all(each.poly not in (r.poly, -r.poly) for r in rows)]
            assert fact.is_false(), seed
            assert all(meets(at(each.poly, point), ">" if each.strict else ">=") for each in conditions), seed
        outcomes.append(fact is None)
    assert 30 < sum(outcomes) < 120


def worth(x, point):
    if isinstance(x, fmpq):
        return x
    value = at(x.top, point)
    for factor in x.bottom:
        assert at(factor.poly, point) > 0
        value /= at(factor.poly, point)
    return value


def meets(value, relation):
    return {">": value > 0, ">=": value >= 0, "=": value == 0}[relation]
