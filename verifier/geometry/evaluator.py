"""The truth of closed claims.

What the evaluator cannot settle itself it asks an advisor. An instance that the advisor proposes is evaluated here
again.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, Protocol, TypeVar

from verifier.core.algebra import Algebra, count_partitions, partitions
from verifier.core.clock import Clock
from verifier.core.errors import EvidenceError, NotConstant, Undecided
from verifier.core.grids import Outputs, is_axis
from verifier.core.linear import Maximizer
from verifier.core.terms import FALSE, SET_KINDS, Binding, Body, Kind, Op, Term, claim
from verifier.geometry import arithmetic, corners, inclusion, lattice, values
from verifier.geometry import regions as r
from verifier.geometry.budget import Budget
from verifier.geometry.constraints import UNIT, all_of, any_of
from verifier.geometry.geometry import Geometry
from verifier.geometry.instances import Instances
from verifier.geometry.linearize import Linearizer
from verifier.geometry.logic import Goal, is_universal, unfold
from verifier.geometry.programs import Programs
from verifier.geometry.regions import Region

T = TypeVar("T")
_RELATIONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}
_GLANCE = 40  # members tried of a domain that is too large to go through


@dataclass(frozen=True)
class Finding:
    """Values for some binders, by site. Unless `sure`, the advisor only guesses that they meet the goal."""

    choices: Sequence[tuple[Hashable, Any]]
    sure: bool = True


class Advisor(Protocol):
    def find(self, goal: Goal) -> Finding | None:
        """What meets the goal, or None if nothing does. Raises Undecided if it cannot tell."""

    def leads(self, term: Term) -> bool:
        """Whether the advisor should try this quantifier before the evaluator does."""


class Evaluator:
    def __init__(self, maximizer: Maximizer, clock: Clock, advisor: Advisor | None = None) -> None:
        self.budget = Budget(clock)
        self.geometry = Geometry(Programs(maximizer, self.budget))
        self.advisor = advisor
        self.allowance = 2_000  # steps for one method, before the next is tried
        self._known: dict[Hashable, Any] = {}
        self._hints: Sequence[tuple[Hashable, Any]] = ()

    def _remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = compute()
        known: T = self._known[key]
        return known

    def value(self, term: Term) -> Any:
        """None if the term has no value."""
        if term.op is Op.CONSTANT:
            return term.data
        if term.kind is Kind.CLAIM:
            return False if self.meets(Goal(term, False)) else True if self.meets(Goal(term, True)) else None
        return self._remembered(term.key, lambda: values.compute(term, self))

    def members(self, term: Term) -> Sequence[Any] | None:
        """None unless the set is finite."""
        region = self.value(term)
        points = None if region is None else self.geometry.members(region)
        return None if points is None else [values.as_member(term, point) for point in points]

    def builder(self, term: Term, domain: Region) -> Region:
        def passes(point: r.Vector) -> bool:
            return self.meets(Goal(term.data(term.member(Op.CONSTANT, values.as_member(term, point))), True))

        if isinstance(domain, r.Points):
            return self.geometry.points(domain.dimension, filter(passes, domain.points))
        x, linearizer = self.geometry.fresh(domain.dimension), Linearizer(self)
        try:
            tree = linearizer.tree(Goal(term.data(linearizer.variable(term, x)), True), hiding=True)
            whole = all_of([domain.cone(x, UNIT, self.geometry), tree])
        except Undecided as stop:
            return r.Opaque(domain.dimension, domain, passes, str(stop))
        credal = isinstance(domain, r.Simplex)
        return self.geometry.simplified(r.Polyhedra([min(each) for each in x], whole, credal, tree if credal else None))

    def meets(self, goal: Goal) -> bool:
        if goal.term.op is Op.CONSTANT:
            return (goal.term.data is goal.value) == goal.met
        positive = Goal(goal.term, goal.value)
        return self._remembered(positive.key, lambda: self._has_value(positive)) == goal.met

    def _has_value(self, goal: Goal) -> bool:
        term = goal.term
        if parts := unfold(goal):
            needs_all, goals = parts
            return needs_all != bool(self._first(map(Goal.opposite, goals) if needs_all else goals, self.meets))
        if term.op in (Op.FORALL, Op.EXISTS):
            if not self.meets(Goal(claim(Op.DEFINED, term.args[0]), True)):
                return False
            return (self.instance(goal) is None) == is_universal(goal)
        try:
            return self._remembered(term.key, lambda: self._atom(term)) is goal.value
        except Undecided:
            if self.advisor is None:
                raise
        if spelt := as_quantifier(term):
            return self.meets(goal.about(spelt))
        finding = self._ask(self.advisor, goal)
        if finding and not finding.sure:
            raise Undecided("the solver's answer rests on a bound for a logarithm")
        return finding is not None

    def _first(self, options: Iterable[T], test: Callable[[T], bool]) -> tuple[T] | None:
        """The first option that passes. One that is undecided matters only if none does."""
        stop = None
        for option in options:
            try:
                if test(option):
                    return (option,)
            except Undecided as undecided:
                stop = stop or undecided
        if stop:
            raise stop
        return None

    def _atom(self, term: Term) -> bool | None:
        args = [self.value(arg) for arg in term.args]
        if any(arg is None for arg in args):
            return False if term.op is Op.DEFINED else None
        if term.op is Op.DEFINED:
            return True
        if term.op is Op.COMPARE:
            dimension = max(arg.dimension for arg in term.args)
            return all(_RELATIONS[term.data](*pair) for pair in arithmetic.columns(args, dimension))
        if term.args[-1].kind in SET_KINDS:
            return self.budget.within(25 * self.allowance, partial(self._of_sets, term.op, args))
        if term.op is Op.MEMBER:
            return args[0] in args[1]
        if term.op is Op.EQUAL:
            return bool(args[0] == args[1])
        if term.op is Op.SUBSET:
            return bool(args[1].refines(args[0]) if isinstance(args[0], Algebra) else args[0] <= args[1])
        raise AssertionError(term.op)

    def _of_sets(self, op: Op, args: list[Any]) -> bool:
        geometry = self.geometry
        if op is Op.MEMBER:
            return geometry.contains(args[1], values.as_vector(args[0]))
        if op is Op.EMPTY:
            return geometry.some(args[0]) is None
        if op is Op.CONVEX:
            return inclusion.dent(geometry, args[0]) is None
        pairs = {Op.SUBSET: [args], Op.EQUAL: [args, args[::-1]]}[op]
        return not self._first(pairs, lambda pair: inclusion.outlier(geometry, *pair) is not None)

    def instance(self, goal: Goal) -> Term | None:
        """For a quantifier: a member that meets the goal if any one will do, or that misses it if all are needed."""
        wanted = goal.opposite() if is_universal(goal) else goal
        return self._remembered(("instance", wanted.key), lambda: self._search(wanted))

    def _search(self, goal: Goal) -> Term | None:
        if found := self._hinted(goal):
            return found
        if is_axis(goal.term.args[0]):
            with suppress(NotConstant):
                return self._on_grid(goal)
        if self.advisor is None:
            return self._unaided(goal)
        # A proposed rule is evaluated directly where that is possible.
        led = self.advisor.leads(goal.term) and not any(isinstance(data, Outputs) for _, data in self._hints)
        if not led:
            try:
                return self.budget.within(self.allowance, lambda: self._unaided(goal))
            except Undecided:
                pass
        finding = self._ask(self.advisor, goal)
        return self._replay(goal, finding) if finding else None

    def _on_grid(self, goal: Goal) -> Term | None:
        """An instance that is found among the grouped ones is grounded afresh and evaluated again."""
        instances = Instances(self, self.budget.clock, goal.term.open).of_each(goal.opposite())
        found = self._first(instances, lambda each: not self.meets(each.goal))
        if not found:
            return None
        choices = [(site, member.data) for site, member in found[0].choices()]
        return self._replay(goal, Finding([*choices, *self._hints]))

    def _ask(self, advisor: Advisor, goal: Goal) -> Finding | None:
        self.budget.spend(10)
        steps, limit, self.budget.limit = self.budget.steps, self.budget.limit, None
        try:
            return advisor.find(goal)
        finally:
            self.budget.steps, self.budget.limit = steps, limit

    def alone(self, steps: int, attempt: Callable[[], T]) -> T:
        """Runs an attempt with no advisor. Raises Undecided if it takes more steps."""
        advisor, self.advisor = self.advisor, None
        try:
            return self.budget.within(steps, attempt)
        finally:
            self.advisor = advisor

    def _replay(self, goal: Goal, finding: Finding) -> Term:
        outer, self._hints = self._hints, finding.choices
        try:
            found = self._hinted(goal, strictly=True)
        finally:
            self._hints = outer
        if found is None and finding.sure:
            raise EvidenceError("the solver's witness does not hold when it is evaluated exactly")
        if found is None:
            raise Undecided("the solver's candidate rests on a bound for a logarithm, and does not hold")
        return found

    def _passes(self, goal: Goal, member: Term) -> bool:
        self.budget.spend()
        return self.meets(goal.about(goal.term.data(member)))

    def _hinted(self, goal: Goal, strictly: bool = False) -> Term | None:
        domain = goal.term.args[0]

        def works(data: Any) -> bool:
            member = domain.member(Op.CONSTANT, data)
            return self._belongs(member, domain) and self._passes(goal, member)

        try:
            found = self._first((data for site, data in self._hints if site == goal.term.data.site), works)
        except Undecided:
            if strictly:
                raise
            return None
        return domain.member(Op.CONSTANT, found[0]) if found else None

    def _belongs(self, member: Term, domain: Term) -> bool:
        data = member.data
        if domain.kind is Kind.RULES or isinstance(data, Outputs):
            fits = domain.kind is Kind.RULES and isinstance(data, Outputs) and len(data) == len(domain.data)
            return fits and all(len(x) == domain.dimension and arithmetic.as_probability(x) for x in data)
        if domain.kind is Kind.ALGEBRAS:
            space = domain.algebra.space
            return (
                isinstance(data, Algebra)
                and bool(data)
                and (data.space <= space if domain.data else data.space == space)
            )
        if isinstance(data, Algebra) or isinstance(data, frozenset) != (domain.kind is Kind.ALGEBRA):
            return False
        if domain.kind is not Kind.ALGEBRA and (len(data) if isinstance(data, tuple) else None) != (
            domain.frame and domain.dimension
        ):
            return False
        return self.meets(Goal(claim(Op.MEMBER, member, domain), True))

    def _unaided(self, goal: Goal) -> Term | None:
        domain = goal.term.args[0]
        if domain.kind is Kind.RULES:
            raise Undecided("the evaluator does not search for a rule")
        region = self.value(domain)
        if region is None:  # a domain with no value has no member to offer
            return None
        if isinstance(region, Region) and not isinstance(region, r.Points):
            return self._by_constraints(goal, region)
        count, members = _enumeration(domain, region)
        complete = self.budget.limit is None or count <= self.budget.limit - self.budget.steps
        tried = (domain.member(Op.CONSTANT, data) for data in (members if complete else islice(members, _GLANCE)))
        search = partial(self._first, tried, partial(self._passes, goal))
        found = search() if complete else self.budget.within(self.allowance // 5, search)
        if not found and not complete:
            raise Undecided("there are too many cases to go through one by one")
        return found[0] if found else None

    def _by_constraints(self, goal: Goal, region: Region) -> Term | None:
        domain, x, linearizer = goal.term.args[0], self.geometry.fresh(region.dimension), Linearizer(self)

        def first_passing(points: Iterable[r.Vector]) -> Term | None:
            members = (domain.member(Op.CONSTANT, values.as_member(domain, point)) for point in points)
            return next(iter(self._first(members, partial(self._passes, goal)) or ()), None)

        instance = None
        try:
            instance = goal.about(goal.term.data(linearizer.variable(domain, x)))
            tree = linearizer.tree(instance, hiding=True)
        except Undecided:
            if (points := self.geometry.members(region)) is not None:
                return first_passing(points)
            if instance is None or not (region.convex and region.compact):
                raise
            rest, degree = lattice.without_equations(instance.opposite())
            tree = any_of(linearizer.tree(each.opposite(), hiding=True) for each in rest)
            if found := first_passing(lattice.averages(corners.generators(self.geometry, region), degree)):
                return found
        point = inclusion.solution(self.geometry, region, x, tree)
        if point is not None and not (found := first_passing([point])):
            raise EvidenceError("a solution of a claim's constraints does not satisfy the claim")
        return None if point is None else found


def _enumeration(domain: Term, members: Any) -> tuple[int, Iterator[Any]]:
    if domain.kind is Kind.ALGEBRA:
        return 2 ** len(members), members.events()
    if domain.kind is Kind.ALGEBRAS:
        return count_partitions(len(members), domain.data), partitions(len(members), domain.data)
    assert domain.kind in SET_KINDS, domain.kind
    return len(members.points), (values.as_member(domain, point) for point in members.points)


def as_quantifier(term: Term) -> Term | None:
    """An atom about sets, said of their members, so that a failure has a witness."""
    if term.op not in (Op.EMPTY, Op.SUBSET, Op.EQUAL) or term.args[0].kind not in SET_KINDS:
        return None

    def every(inner: Term, outer: Term | None) -> Term:
        def inside(member: Term) -> Term:
            said = FALSE if outer is None else Term(Op.MEMBER, Kind.CLAIM, [member, outer])
            return Term(Op.BIND, Kind.CLAIM, [said], Binding("member", member))

        key = ("every member", inner.key, outer and outer.key)
        return Term(Op.FORALL, Kind.CLAIM, [inner], Body(inside, key, "member", open=False))

    if term.op is Op.EMPTY:
        return every(term.args[0], None)
    pairs = [term.args] if term.op is Op.SUBSET else [term.args, term.args[::-1]]
    return claim(Op.REQUIRE, claim(Op.AND, *(every(*pair) for pair in pairs)), *term.args)
