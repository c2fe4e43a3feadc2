"""Objections to a model that speaks of sorts, the cheapest first.

Facts about sums are only proposed at first. Those that a contradiction rests on are then given to the solver.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import cast

from verifier.core.errors import Undecided
from verifier.core.linear import Relation
from verifier.core.polynomials import Atom, Poly
from verifier.kernel.logic import FALSE, Every, Formula, ForVectors, Sum
from verifier.provers.algebraic.cases import Method
from verifier.provers.algebraic.refiner import refuting, refuting_by_pivots
from verifier.provers.polynomials import term
from verifier.provers.refutation.arithmetic import Arithmetic, evaluated
from verifier.provers.refutation.cdcl import Model, Solver
from verifier.provers.refutation.formulas import comparisons, parts_of
from verifier.provers.refutation.lemmas import Lemmas, Step
from verifier.provers.refutation.search import Refiner, Search
from verifier.provers.refutation.tableau import Clash
from verifier.provers.sums.candidates import Candidates
from verifier.provers.sums.conjectures import Samples
from verifier.provers.sums.elimination import boiled_down, fixes_an_atom
from verifier.provers.sums.facts import Fact, Facts, pushed
from verifier.provers.sums.functions import (
    about_functions,
    bounded_extrema,
    constant_inverses,
    generalised,
    has_quantifier,
    terms_within_totals,
    termwise,
    unconditional,
    without_inverses,
)
from verifier.provers.sums.infima import about_infima
from verifier.provers.sums.labels import Labels, failing, is_numbered, labels_in, named_in, with_first
from verifier.provers.sums.nesting import nested
from verifier.provers.sums.summands import FAR, NEAR, Reach, Summands

_DEEPEST = 2  # of guesses within guesses
_QUICK = partial(refuting, methods=[Method(False, False, 0, 3_000)])
_BRIEF = partial(refuting, methods=[Method(False, True, 0, 5_000), Method(False, True, 2, 10_000)])
_THOROUGH = partial(refuting, methods=[Method(False, True, 0, 5_000), Method(True, True, 3, 20_000)])
Algebra = Callable[[Lemmas, list[Formula]], Formula | None]


def refine(search: Search, solver: Solver, model: Model, depth: int = 0, helpers: Sequence[Refiner] = ()) -> bool:
    """A claim with no sort in it is left to the other refiners. They cannot judge any other.

    `depth` counts the guesses that this case is to prove, one within another. The `helpers` judge the
    cases of a guess first.
    """
    if not solver.proving or not any(search.logic.varies.values()):
        return True
    if any(pushed(solver, steps) for steps in _Case(search, model, depth, helpers).objections()):
        return False
    raise Undecided("a case is left that no lemma about sums refutes")


class _Case:
    def __init__(self, search: Search, model: Model, depth: int, helpers: Sequence[Refiner]) -> None:
        self.helpers, self._kept = helpers, search.kept
        self.search, self.logic, self.model, self.depth = search, search.logic, model, depth
        self.facts = self._kept(Facts, lambda: Facts(search))
        self.arithmetic = self._kept(Arithmetic, lambda: Arithmetic(self.logic, {}, search.programs))
        self.derived = self._kept(Sum, set[Formula])  # the conclusions of lemmas, whose sums call for no more
        self.ignored = self.derived
        self.adopted = self._kept(Fact, dict[Fact, list[Formula]])  # with the literals that make each matter
        self.labels = labels_in(self.logic, model)
        self.universal = tuple(x for x in model.quantifiers if x > 0 and isinstance(self.logic.nodes[x], Every))
        self.proposed: dict[Formula, Fact] = {}  # by each inequality that they assert

    def objections(self) -> Iterator[Sequence[Step]]:
        literals = {*self.model.inequalities, *self.model.quantifiers}
        again = self.facts.stated(at_hand := [x for x, needs in self.adopted.items() if literals.issuperset(needs)])
        yield [*again, *self._instances(self.labels), *about_infima(self.facts, self.model)]
        yield self._by_products(_QUICK)
        given = [fact for x in self.universal for fact in self._kept((Every, x), partial(self._given, x))]
        given += self._constants()
        yield from self._by_sums(given)
        yield self._instances(with_first(self.logic, self.labels, self._sorts()))
        yield from self._with(given, self._about_functions(given))
        yield self._vectors(given, 0)
        yield from self._with(given, () if self.depth else self._generalised())
        for _ in range(2):
            zeros = list(self._zeros(self.summands))
            yield from self._with(given, [*zeros, *self._conjectures(self.summands, zeros)])
        yield from (self._by_products(_BRIEF, chosen) for chosen in (self._unlabelled, self._near_products))
        if not self.depth:
            yield self._vectors(given, 1)
            # Any other was derived elsewhere.
            self.ignored = {x for fact in at_hand for x in parts_of(self.logic, fact.formula)}
            yield from self._by_sums(given)
            yield self._by_products(refuting_by_pivots, self._unlabelled)
            yield from self._with(given, bounded_extrema(self.logic, self._atoms(), given, self._guess))
            yield from self._with(given, terms_within_totals(self.facts, given))
            yield from self._by_sums(given, FAR)
            yield self._by_products(_THOROUGH)
            yield self._vectors(given, 2)
            yield from self._with(given, termwise(self.logic, self._sources(), given, self._guess))
            yield self._instances(labels_in(self.logic, self.model, 2))

    def _with(self, given: list[Fact], more: Iterable[Fact]) -> Iterator[Sequence[Step]]:
        """Adds to the given facts."""
        if new := [x for x in dict.fromkeys(more) if x not in given and (self.depth < _DEEPEST or not x.guesses)]:
            given += new
            yield from self._by_sums(given)

    def _sorts(self) -> set[int]:
        return {node.sort for x in self.universal if isinstance(node := self.logic.nodes[x], Every)}

    def _instances(self, labels: Labels) -> list[Step]:
        return self.facts.instances(self.model, lambda sort: labels.get(sort, ()))

    def _by_sums(self, given: Sequence[Fact], reach: Reach = NEAR) -> Iterator[Sequence[Step]]:
        """Again for as long as guesses fail, since weaker ones may then take their place."""
        failures = -1
        while failures < (failures := len(self.facts.failed)):
            self.summands = self._summed(given, reach)
            yield self._linearly()
            yield self._by_products(_QUICK)

    def _sources(self) -> list[Formula]:
        return [x for x in self.model.inequalities if x not in self.ignored]

    def _guess(self, poly: Poly, relation: Relation, more: Sequence[Formula] = ()) -> Fact:
        """It may rest on what is said of every member, and on the numbers that speak of no further witness."""
        logic, own = self.logic, named_in(self.logic, poly)
        others = {x: named_in(logic, logic.nodes[abs(x)]) - own for x in self._sources()}
        plain = (x for x, members in others.items() if all(is_numbered(logic, each) for each in members))
        return self.facts.guess(poly, relation, [*self.universal, *plain, *more])

    def _about_functions(self, given: Sequence[Fact]) -> list[Fact]:
        found = list(about_functions(self.facts, self._atoms(), self._guess))
        found += (fact for literal in self.universal for fact in unconditional(self.logic, literal, self._guess))
        found += constant_inverses(self.logic, self._atoms(), given, self._guess)
        return [*found, *without_inverses(self.logic, [*given, *found], self._guess)]

    def _generalised(self) -> Iterator[Fact]:
        """A quantifier that is asserted of every member is used at one. What it gives there may hold of all."""
        logic = self.logic
        witnessed = [x for x in self.model.quantifiers if x < 0 and isinstance(logic.nodes[-x], ForVectors)]
        guess = partial(self._guess, more=[x for x in witnessed if not named_in(logic, logic.nodes[-x])])
        for sort in sorted({cast(Every, logic.nodes[x]).sort for x in self.universal if has_quantifier(logic, x)}):
            yield from generalised(logic, self._sources(), sort, guess)

    def _atoms(self) -> list[Atom]:
        return sorted(frozenset().union(*map(self.search.lemmas.parameters, [*self._sources(), *self.universal])))

    def _given(self, literal: Formula) -> list[Fact]:
        return [self.facts.fact(*each, premises=[literal]) for each in comparisons(self.logic, literal)]

    def _constants(self) -> Iterator[Fact]:
        """The sums that the model sets to a number."""
        for literal in self.model.inequalities:
            poly = self.arithmetic.poly(literal)
            if literal < 0 and fixes_an_atom(poly) and isinstance(self.logic.atoms[max(poly.terms)[0]], Sum):
                premises = literal, -self.logic.positive(-poly)
                if premises[0] < premises[1] and premises[1] in self.model.inequalities:
                    yield self._kept(premises, partial(self.facts.fact, poly, "=", premises=premises))

    def _summed(self, given: Sequence[Fact], reach: Reach) -> Summands:
        sums = tuple(atom for atom in self._atoms() if isinstance(self.logic.atoms[atom], Sum))
        failed = self.facts.failed
        products = (m for m in self.model.monomials if failed and not set(sums).isdisjoint(m))
        beside = sorted({tuple(x for x in m if x not in sums and named_in(self.logic, term(x))) for m in products})
        key = Summands, frozenset(given), sums, reach, len(failed), *beside
        summands = self._kept(key, lambda: Summands(self.facts, given, sums, reach, beside))
        wanted = {atom for m in self.model.monomials for atom in m}
        sound = [fact for fact in summands.closed(self.labels) if failed.isdisjoint(fact.guesses)]
        self.proposed = {}
        for fact in boiled_down(self.facts, sound, wanted):
            for literal in parts_of(self.logic, fact.formula):
                if literal not in self.model.inequalities:
                    self.proposed.setdefault(literal, fact)
        return summands

    def _inequalities(self) -> list[Formula]:
        return [*self.model.inequalities, *(x for x in self.proposed if x != FALSE)]

    def _linearly(self) -> list[Step]:
        if FALSE in self.proposed and (steps := self._adopted([FALSE])):
            return steps
        while isinstance(found := self.arithmetic.solve(self._inequalities()), Clash):
            if steps := self._adopted(found.multipliers):
                return steps
        return []

    def _has_products(self, literals: Iterable[Formula]) -> bool:
        return any(len(m) > 1 for x in literals for m in self.arithmetic.poly(x).terms)

    def _unlabelled(self) -> list[Formula]:
        return [x for x in self._inequalities() if not self.logic.members(self.arithmetic.poly(x))]

    def _near_products(self) -> list[Formula]:
        """The inequalities about nothing but the factors of the model's products, and what those are equal to."""
        polys = {x: self.arithmetic.poly(x) for x in self._inequalities()}
        atoms = {atom for x in self._sources() if self._has_products([x]) for atom in polys[x].atoms()}
        equations = [poly for x, poly in polys.items() if x < 0 and -self.logic.positive(-poly) in polys]
        atoms.update(*[set(poly.atoms()) for poly in equations if not atoms.isdisjoint(poly.atoms())])
        return [x for x, poly in polys.items() if atoms.issuperset(poly.atoms())]

    def _by_products(self, algebra: Algebra, chosen: Callable[[], list[Formula]] | None = None) -> list[Step]:
        lemmas = self.search.lemmas
        while self._has_products(literals := (chosen or self._inequalities)()):
            if not (lemma := self._kept((algebra, frozenset(literals)), partial(algebra, lemmas, literals))):
                break
            used = [x for x in parts_of(self.logic, -lemma) if x in self.proposed]
            if (steps := self._adopted(used)) or not used:
                return [*steps, lemmas.steps[lemma]]
        return []

    def _adopted(self, literals: Iterable[Formula]) -> list[Step]:
        """The lemmas for those that were proposed. If one rests on a guess that fails, it is withdrawn instead."""
        used = list(dict.fromkeys(self.proposed[x] for x in literals if x in self.proposed))
        if all(self.facts.confirmed(fact, self._judge) for fact in used):
            self.derived.update(x for fact in used for x in parts_of(self.logic, fact.formula) if x in self.proposed)
            witnesses = [-member.label for member in failing(self.logic, self.model.quantifiers)]
            self.adopted.update((fact, [*fact.premises, *witnesses]) for fact in used)
            return self.facts.stated(used)
        self.proposed = {x: fact for x, fact in self.proposed.items() if self.facts.failed.isdisjoint(fact.guesses)}
        return []

    def _judge(self, search: Search, solver: Solver, model: Model) -> bool:
        helped = all(each(self.search, solver, model) for each in self.helpers)
        return helped and refine(search, solver, model, self.depth + 1)

    def _vectors(self, given: Sequence[Fact], reach: int) -> list[Step]:
        premises = [x for x in self.model.quantifiers if x > 0 and isinstance(self.logic.nodes[x], ForVectors)]
        if not premises:
            return []
        failed = tuple(
            -x for x in self.model.quantifiers if x < 0 and (reach > 1 or not isinstance(self.logic.nodes[-x], Every))
        )
        equations = tuple(x.poly for x in given if x.relation == "=")
        key = Candidates, failed, equations, repr(self.labels), reach
        candidates = self._kept(key, lambda: Candidates(self.facts, failed, equations, self.labels, reach))
        return [step for x in premises for step in candidates.lemmas(x)]

    def _zeros(self, summands: Summands) -> Iterator[Fact]:
        """Terms that are never negative, and whose sum must be 0."""
        logic, facts = self.logic, self.facts
        rows = {x: fact for fact in summands.totals.values() for x in parts_of(self.logic, fact.formula)}
        rows = {x: fact for x, fact in rows.items() if x != FALSE and facts.failed.isdisjoint(fact.guesses)}
        literals = list(dict.fromkeys([*self.model.inequalities, *rows]))
        points = [found] if not isinstance(found := self.arithmetic.solve(literals), Clash) else []
        for fact, sorts in summands.terms if points else ():
            total = nested(logic, sorts, fact.poly)
            if fact.relation != ">=" or any(evaluated(total, each) for each in points):
                continue
            if not total.terms or summands.has(fact.poly, "=") or not facts.failed.isdisjoint(fact.guesses):
                continue
            found = self.arithmetic.solve([*literals, positive := logic.positive(total)])
            if not isinstance(found, Clash):
                points.append(found)
                continue
            used = [x for x in found.multipliers if x != positive]
            parents = dict.fromkeys(rows[x] for x in used if x not in self.model.inequalities)
            premises = [x for x in used if x in self.model.inequalities]
            yield from self._kept((fact, sorts, *used), partial(facts.vanishing, fact, sorts, parents, premises))

    def _conjectures(self, summands: Summands, zeros: Sequence[Fact]) -> list[Fact]:
        """From the pointwise premises that hold no number which depends on the rest of the model."""
        logic, parameters = self.logic, self.search.lemmas.parameters
        premises = [x for x in self.universal if all(logic.varies[atom] for atom in parameters(x))]
        formulas = tuple(sorted({*premises, *(zero.formula for zero in zeros)}, key=lambda x: (-len(parameters(x)), x)))
        samples = self._kept((Samples, formulas), lambda: Samples(logic, formulas))
        guess = partial(self.facts.fact, parents=zeros, premises=premises, guessed=True)
        found = [each for each in samples.conjectures(summands, bool(zeros)) if all(x.poly != each[0] for x in zeros)]
        guesses = [self._kept((*each, *premises, *zeros), partial(guess, *each)) for each in found]
        return [each for each in guesses if each not in self.facts.failed]
