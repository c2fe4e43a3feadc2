"""Laws about every assessment: the kernel's rules for sets with no formula, and the prover that uses them."""

from itertools import combinations, product
from math import prod
from random import Random

import pytest
from elaborated import is_proved
from flint import fmpq, fmpq_mat
from support import one

from verifier.core.algebra import Algebra
from verifier.core.clock import Clock
from verifier.core.errors import EvidenceError
from verifier.core.polynomials import Factor, Quotient, quotient
from verifier.core.results import Evidence
from verifier.core.scope import Size
from verifier.kernel import logic as kinds
from verifier.kernel import predicates, sets
from verifier.kernel.check import Question
from verifier.kernel.logic import CURRENT, TRUE, WORLDS, Closure, Logic, Sort, Witness
from verifier.kernel.proofs import RULES
from verifier.kernel.vectors import LINE, Vector, filled, total

ZERO, ONE = fmpq(0), fmpq(1)
PAIR = Algebra.finest(2)
GRID = list(product(map(fmpq, range(-1, 3)), repeat=2))


def combination_of(points, x, mixing):
    """Positive weights of some of the points that give x, and that total 1 if `mixing`. None if there are none."""
    lifted, goal = [(*p, ONE * mixing) for p in points], (*x, ONE * mixing)
    if not any(goal):  # 0 is a generator, or the negative of one is a combination
        for p in points:
            rest = {} if not any(p) else combination_of(points, (-p[0], -p[1]), False)
            if rest is not None:
                return rest | {p: rest.get(p, 0) + ONE}
        return None
    for chosen in (each for size in (1, 2, 3) for each in combinations(lifted, size)):
        reduced, rank = fmpq_mat([[*(p[k] for p in chosen), goal[k]] for k in range(3)]).rref()
        weights = [reduced[k, len(chosen)] for k in range(len(chosen))]
        if rank == len(chosen) and reduced[rank - 1, rank - 1] == 1 and min(weights) > 0:
            return {p[:2]: weight for p, weight in zip(chosen, weights, strict=True)}
    return None


class Structure:
    """Two worlds, given as a pair or as a sort. Each unknown set is a few points, and each variable has a value."""

    def __init__(self, seed):
        self.random, self.logic = Random(seed), Logic(Clock())
        self.frame, self.values = (PAIR, Sort(WORLDS))[seed % 2], {}
        self.points = {sets.Unknown(self.frame, k): self.random.sample(GRID, self.random.randint(1, 3)) for k in (2, 3)}
        self.unknown, self.other = self.points
        self.cone = self.random.choice([sets.Posi, sets.Posi, sets.Hull])(self.frame, self.unknown)
        self.name = self.logic.formula(kinds.Named(5))

    def variable(self, values, indices=()):
        atom = self.logic.atom(Witness(self.name, len(self.values), False, indices))
        self.values[min(atom.atoms())] = values
        return Quotient(atom)

    def number(self, x):
        """As a constant, a variable, or a quotient whose factor may be improper."""
        scale = self.random.choice([ONE, ONE, 2 * ONE, -ONE])
        top, bottom = self.variable([x * scale]).top, self.variable([scale]).top
        return self.random.choice([x, self.variable([x]), self.variable([x]), quotient(top, [Factor(bottom, True)])])

    def vector(self, x):
        on_sort = self.frame != PAIR
        return Vector(self.frame, (self.variable(x, ((WORLDS, CURRENT),)),) if on_sort else tuple(map(self.number, x)))

    def some_point(self):
        weights = [self.random.choice([ZERO, ONE / 2, ONE / 2, ONE]) for _ in self.points[self.unknown]]
        mixture = tuple(sum(w * p[k] for w, p in zip(weights, self.points[self.unknown], strict=True)) for k in (0, 1))
        return self.random.choice([mixture, mixture, self.random.choice(GRID)])

    def belongs(self, s, x):
        return self.logic.formula(kinds.Belongs(s, self.vector(x)))

    def value(self, x, world=0):
        if isinstance(x, Quotient):
            return self.value(x.top, world) / prod(self.value(factor.poly) for factor in x.bottom)
        if isinstance(x, fmpq):
            return x
        return sum((c * prod(self.atom(atom, world) for atom in m) for m, c in x.terms.items()), ZERO)

    def atom(self, atom, world):
        if isinstance(meaning := self.logic.atoms[atom], kinds.Sum):
            return self.value(meaning.poly, 0) + self.value(meaning.poly, 1)
        return self.values[atom][world % len(self.values[atom])]

    def point(self, vector):
        return tuple(self.value(vector.entries[k % len(vector.entries)], k) for k in (0, 1))

    def holds(self, formula, world=0):
        match node := self.logic.nodes[abs(formula)]:
            case kinds.Positive():
                found = self.value(node.poly, world) > 0
            case kinds.Conjunction():
                found = all(self.holds(part, world) for part in node.parts)
            case kinds.Every():
                found = self.holds(node.body, 0) and self.holds(node.body, 1)
            case kinds.Belongs(sets.Unknown()):
                found = self.point(node.vector) in self.points[node.set]
            case kinds.Belongs():
                found = self.generators(node.set, self.point(node.vector)) is not None
            case kinds.ForVectors():
                found = all(self.holds(node.body(*each)) for each in self.steps())
        return found == (formula > 0)

    def generators(self, cone, x):
        return combination_of(self.points[cone.inner], x, isinstance(cone, sets.Hull))

    def steps(self):
        """The partial sums of the member in question, each as a share, a generator and the sum before."""
        mixing, mass, rest = isinstance(self.cone, sets.Hull), ZERO, (ZERO, ZERO)
        for p, weight in (self.generators(self.cone, self.member) or {}).items():
            mass += weight
            share = weight / mass if mixing else weight
            yield Vector(LINE, (share,)), self.vector_of(p), self.vector_of(rest)
            rest = tuple(share * x + (1 - share * mixing) * y for x, y in zip(p, rest, strict=True))

    def vector_of(self, x):
        return Vector(PAIR, x) if self.frame == PAIR else self.vector(x)


def congruence(s):
    x, chosen = s.some_point(), s.random.choice([s.cone, s.unknown])
    return s.belongs(chosen, x), s.belongs(chosen, s.random.choice([x, s.some_point()]))


def combination(s):
    count, mixing = s.random.randint(1, 2), s.random.random() < 0.5
    weights = [ONE / count if mixing else s.random.choice([ONE, 2 * ONE, -ONE, ZERO]) for _ in range(count)]
    points = [s.random.choice([*s.points[s.unknown], s.some_point()]) for _ in weights]
    x = tuple(sum(w * p[k] for w, p in zip(weights, points, strict=True)) for k in (0, 1))
    terms = [(s.number(w), s.vector(p).entries) for w, p in zip(weights, points, strict=True)]
    return s.belongs(s.cone, s.random.choice([x, x, s.some_point()])), terms


def induction(s):
    s.member = s.some_point()
    formula, bound = s.belongs(s.cone, s.member), s.number(s.random.choice([ZERO, ONE]))
    large = -sets.some(s.logic, s.other, Closure(lambda bound, x: s.logic.above(total(s.logic, x), bound), (bound,)))
    others = (s.belongs(each, GRID[0]) for each in (s.other, sets.Posi(s.frame, s.other)))
    return formula, s.random.choice([formula, large, *others]), s.number(s.random.choice([ONE, -ONE]))


DRAWN = {"congruence": congruence, "combination": combination, "induction": induction}


def test_every_rule_of_the_module_is_tested_here():
    own = {name for name, (rule, _) in RULES.items() if rule.__module__ == predicates.__name__}
    assert own == {*DRAWN, "set_instance", "set_witness"}


@pytest.mark.parametrize("rule", DRAWN)
def test_a_rule_gives_true_formulas_and_none_of_their_cases_is_idle(rule):
    needed = 0
    for seed in range(150):
        structure = Structure(seed)
        formula = RULES[rule][0](structure.logic, *DRAWN[rule](structure))
        assert structure.holds(formula), seed
        if formula != TRUE:
            *guards, _ = structure.logic.nodes[abs(formula)].parts
            needed += all(map(structure.holds, guards))
    assert needed >= 20


def for_sets(logic, x):
    """That every set holds x."""
    return logic.formula(kinds.ForSets(PAIR, Closure(lambda x, s: sets.member(logic, s, x), (x,)), "S"))


@pytest.mark.parametrize("outside", [0, 1])
def test_an_instance_is_the_set_that_was_chosen(outside):
    for seed in range(20):
        logic, random = Logic(Clock()), Random(seed)
        points, x = random.sample(GRID, random.randrange(6)), random.choice(GRID)
        formula = for_sets(logic, Vector(PAIR, x))
        lemma = predicates.set_instance(logic, formula, (0, outside, points))
        assert lemma == (TRUE if (x in points) != outside else -formula)
        cone = sets.Posi(PAIR, sets.union(PAIR, (sets.Point(PAIR, Vector(PAIR, p)) for p in GRID[:2])))
        inside = sets.member(logic, cone, Vector(PAIR, x))
        lemma = predicates.set_instance(logic, formula, (1, outside, GRID[:2]))
        assert lemma == logic.either(-formula, -inside if outside else inside)


def test_each_quantifier_over_sets_has_a_witness_of_its_own():
    logic, x = Logic(Clock()), filled(PAIR, ONE)
    for formula in for_sets(logic, x), for_sets(logic, filled(PAIR, ZERO)):
        (x,) = logic.nodes[formula].body.args
        belongs = logic.formula(kinds.Belongs(sets.Unknown(PAIR, formula), x))
        assert predicates.set_witness(logic, formula) == logic.either(formula, -belongs)


def test_the_rules_reject_what_does_not_fit():
    s = Structure(0)
    logic, x = s.logic, GRID[0]
    in_cone, in_set, plain = s.belongs(s.cone, x), s.belongs(s.unknown, x), s.logic.positive(s.variable([ONE]).top)
    varying, every_set = s.variable([ONE], ((WORLDS, CURRENT),)), for_sets(logic, filled(PAIR, ONE))
    of_numbers = -sets.some(logic, sets.Intersection(LINE, ()), Closure(sets.anything, ()))
    wrong = [
        ("set_witness", -every_set),
        ("set_witness", plain),
        ("set_instance", -every_set, (0, 0, [])),
        ("set_instance", every_set, (0, 0, [[ONE]])),
        ("set_instance", every_set, (1, 0, [[ONE, varying]])),
        ("congruence", in_cone, in_set),
        ("congruence", in_cone, -in_cone),
        ("combination", in_set, [(ONE, x)]),
        ("combination", in_cone, []),
        ("combination", in_cone, [(ONE, x[:1])]),
        ("combination", in_cone, [(varying, x)]),
        ("induction", in_set, in_set, ONE),
        ("induction", -in_cone, in_cone, ONE),
        ("induction", in_cone, plain, ONE),
        ("induction", in_cone, -in_set, ONE),
        ("induction", in_cone, of_numbers, ONE),
        ("induction", in_cone, in_set, varying),
    ]
    for rule, *args in wrong:
        with pytest.raises(EvidenceError):
            RULES[rule][0](logic, *args)


MODEL = "deductively_closed(A) and no_limbo(A) and no_confusion(A)"
# Each law is its premise and its conclusion. It is false without the premise.
LAWS = [
    ("closable(A)", "no_confusion(model(A))"),
    (MODEL, "rays(rejected(A)) = rejected(A)"),
    (MODEL, "posi(favourable(A)) subset favourable(A)"),
    ("not 0 in posi(accepted(A))", "closable(favouring(accepted(A)))"),
    ("deductively_closed(A)", "convex(accepted(A))"),
    ("deductively_closed(A) and nonempty(indifferent(A))", "span(indifferent(A)) = indifferent(A)"),
    ("accepted(A) + accepted(A) subset accepted(A) and rays(accepted(A)) subset accepted(A)", "deductively_closed(A)"),
    ("nonempty(credal(A))", "avoids_sure_loss(A)"),
]


@pytest.mark.parametrize(("premise", "conclusion"), LAWS)
def test_a_law_is_proved_for_any_worlds_and_not_without_its_premise(premise, conclusion):
    assert is_proved(f"forall A in assessments. {premise} implies {conclusion}", Size(-2), Question.TRUE, True)
    assert not is_proved(f"forall A in assessments. {conclusion}", Size(-2), Question.TRUE, True)


@pytest.mark.parametrize(
    "claim",
    [
        "(1, -1, 0) in accepted(A) and (0, 1, -1) in accepted(A) implies (2, 0, -2) in accepted(model(A))",
        "(1, -1, 0) in accepted(A) and (-1, 0, 0) in accepted(A) implies not avoids_partial_loss(A)",
        "closable(A) implies no_limbo(model(A))",
        "maximal_model(A) implies no_limbo(A)",  # no finite sets meet the premise
    ],
)
def test_a_law_is_certified_on_declared_worlds(claim):
    result = one(f'worlds a, b, c\ncheck "": forall A in assessments. {claim}', evidence=True)
    assert result.ok and result.evidence is Evidence.CERTIFICATE
