"""From a claim at one size to the formulas that say it is true, and that it is false.

Where every value is a constant, this is plain evaluation, and the formula is TRUE or FALSE. A quantifier stays closed:
its body is evaluated only when a proof gives it a value.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import assert_never, cast

from flint import fmpq

from verifier.core.algebra import Algebra
from verifier.core.errors import Undecided
from verifier.core.numbers import ONE, ZERO
from verifier.core.polynomials import UNIT, Quotient
from verifier.core.scope import Size
from verifier.kernel import events, lists, runs, set_operations
from verifier.kernel.data import Data
from verifier.kernel.lists import MISSING, Items, Rule, whole
from verifier.kernel.logic import FALSE, TRUE, WORLDS, Closure, ForAlgebras, ForItems, Formula, ForVectors, Frame, Logic
from verifier.kernel.logic import ForSets, Member, Sort
from verifier.kernel.meanings import STRUCTURAL, least_counts, meanings
from verifier.kernel.polyhedra import passing
from verifier.kernel.runs import Run
from verifier.kernel.sets import Set, Shape, Test, exists, fails, intersection, member, some
from verifier.kernel.terms import CLAIM, Apply, Bind, Binder, Constant, Listed, ListOf, Op, Term, Variable
from verifier.kernel.vectors import BadInput, NoValue, Partial, Vector, cells_of, in_simplex, number
from verifier.kernel.vectors import indexed_by, pointwise, scaled, sorts_of, vector, width

_MOST_INSTANCES = 32  # of a quantifier over a list that are written out at once; either way it means the same
Bound = dict[Variable, Partial[object]]


class Instance(Data):
    """A term, with a value for each of its free variables. It is also the value of a claim."""

    term: Term
    values: tuple[Partial[object], ...]

    def bound(self) -> Bound:
        return dict(zip(self.term.free, self.values, strict=True))


def _instance(term: Term, bound: Bound) -> Instance:
    return Instance(term, tuple(map(bound.__getitem__, term.free)))


class Evaluation:
    def __init__(self, logic: Logic, size: Size) -> None:
        self.logic = logic
        self.worlds: Frame = Sort(WORLDS) if size.worlds < 0 else Algebra.finest(size.worlds)
        self._least = least_counts(size)
        counts = ((Quotient(logic.sum_over(sort, UNIT)), fmpq(k)) for sort, k in self._least.items() if k > 1)
        self.enough = logic.all_of(logic.at_least(*each) for each in counts)  # that the sorts have so many members
        self._meanings = meanings(logic, self.worlds, size)
        self._known: dict[object, Partial[object]] = {}

    def value(self, term: Term, bound: Bound) -> Partial[object]:
        if isinstance(term, Variable):
            return bound[term]
        return Partial(_instance(term, bound)) if term.type is CLAIM else self._computed(term, bound)

    def _computed(self, term: Term, bound: Bound) -> Partial[object]:
        key = (term, *map(bound.__getitem__, term.free))
        found = self._known.get(key)
        if found is None:
            self.logic.clock.tick()
            try:
                result = self._compute(term, bound)
            except NoValue:
                result = MISSING
            found = self._known[key] = result if result.defined != FALSE else MISSING
        return found

    def _compute(self, term: Term, bound: Bound) -> Partial[object]:
        match term:
            case Variable():
                return bound[term]
            case Constant():
                return Partial(self._constant(term))
            case Listed():
                return Partial(tuple(self.value(each, bound) for each in term.items))
            case Bind():
                return self._map(term, bound) if term.binder is Binder.MAP else self._filter(term, bound)
            case Apply(op=Op.IF):
                return self._if(term, bound)
            case Apply(op=Op.PROVIDED):
                if (condition := self.holds(term.args[1], bound, True)) == FALSE:
                    return MISSING
                value, defined = self.value(term.args[0], bound)
                return Partial(value, self.logic.both(condition, defined))
            case Apply():
                return self._applied(term, bound)
        assert_never(term)

    def _constant(self, term: Constant) -> object:
        value = term.value
        if isinstance(value, tuple):
            return vector(value, self.worlds)
        if isinstance(value, frozenset):
            if value and not value <= cells_of(self.worlds).space:
                raise BadInput("an event holds a world that there is not")
            return value
        assert not isinstance(value, bool)
        return number(value)

    def _applied(self, term: Apply, bound: Bound) -> Partial[object]:
        if term.op not in self._meanings:
            raise Undecided(f"{term.op.name} stands where it has no meaning")
        args = []
        for each in term.args:
            arg = self.value(each, bound)
            args.append(arg if term.op in STRUCTURAL else whole(self.logic, arg))
            if args[-1].defined == FALSE:
                return MISSING
        values = [arg.value for arg in args]
        if self._least and term.op not in (Op.CONCATENATE, Op.ITEM, Op.LENGTH, Op.POSITIONS):
            values = [tuple(runs.folded(self.logic, term.op, y) for y in x) if type(x) is tuple else x for x in values]
            runs.require_plain(tuple(values))
        result = self._meanings[term.op](*values)
        value, defined = result if isinstance(result, Partial) else (result, TRUE)
        return Partial(value, self.logic.both(*(arg.defined for arg in args), defined))

    def _items(self, term: Term, bound: Bound) -> tuple[Items, Formula]:
        items, defined = self.value(term, bound)
        return cast(Items, items or ()), defined

    def _map(self, term: Bind, bound: Bound) -> Partial[object]:
        sources, defined = zip(*(self._items(each, bound) for each in term.domains), strict=True)
        if FALSE in defined:
            return MISSING
        if len(set(map(len, sources))) > 1:
            raise BadInput("lists that are taken side by side differ in length")
        rows = map(partial(self._mapped, _instance(term, bound)), *sources)
        return Partial(tuple(rows), self.logic.all_of(defined))

    def _mapped(self, binder: Instance, *row: Partial[object]) -> Partial[object]:
        term, found = cast(Bind, binder.term), [each.value for each in row if isinstance(each.value, Run)]
        if not found:
            return self.value(term.body, binder.bound() | dict(zip(term.variables, row, strict=True)))
        if len(found) < len(row) or len({each.sort for each in found}) > 1:
            raise Undecided("lists that are taken side by side may differ in length")
        return runs.run(found[0].sort, self._mapped_at, binder, tuple(found))[0]

    def _mapped_at(self, binder: Instance, found: tuple[Run, ...], member: Member) -> Partial[object]:
        return self._mapped(binder, *(each.item(member) for each in found))

    def _filter(self, term: Bind, bound: Bound) -> Partial[object]:
        domain, defined = self.value(term.domains[0], bound)
        test = Closure(self._meets, (_instance(term, bound), True))
        if isinstance(domain, Shape):
            others = passing(self.logic, domain.frame, Closure(_of_value, (test,)))
            return Partial(intersection(domain.frame, [cast(Set, domain), others]), defined)
        runs.require_plain(domain)
        kept = [(item, test(item)) for item in cast(Items, domain or ())]
        if any(abs(passes) != TRUE for _, passes in kept):
            raise Undecided("the length of a list depends on a variable")
        return Partial(tuple(item for item, passes in kept if passes == TRUE), defined)

    def _if(self, term: Apply, bound: Bound) -> Partial[object]:
        yes, no = (self.holds(term.args[0], bound, outcome) for outcome in (True, False))
        then = MISSING if yes == FALSE else self.value(term.args[1], bound)
        return self._merged(yes, no, then, MISSING if no == FALSE else self.value(term.args[2], bound))

    def _merged(self, yes: Formula, no: Formula, then: Partial[object], otherwise: Partial[object]) -> Partial[object]:
        logic, a, b = self.logic, then.value, otherwise.value
        defined = logic.either(logic.both(yes, then.defined), logic.both(no, otherwise.defined))
        if isinstance(a, Run) or isinstance(b, Run):
            raise Undecided("the shape of the claim depends on the test of an `if`")
        if FALSE in (then.defined, otherwise.defined) or a == b:
            return Partial(b if then.defined == FALSE else a, defined)
        if isinstance(a, Vector) and isinstance(b, Vector):
            return Partial(pointwise(lambda x, y: logic.choose(yes, x, y), a, b), defined)
        if isinstance(a, Shape) and isinstance(b, Shape):
            return Partial(set_operations.chosen(logic, yes, cast(Set, a), cast(Set, b)), defined)
        if isinstance(a, frozenset | events.Indicated) and isinstance(b, frozenset | events.Indicated):
            f, g = (events.on_worlds(logic, self.worlds, each) for each in (a, b))
            if f.binds() and not any(g.entries):  # a product, so that `runs` sees which worlds it may hold
                return Partial(events.Indicated(scaled(logic.choose(yes, ONE, ZERO), f)), defined)
            return Partial(events.indicated(pointwise(lambda x, y: logic.choose(yes, x, y), f, g)), defined)
        if type(a) is tuple and type(b) is tuple and len(a) == len(b):
            return Partial(tuple(self._merged(yes, no, x, y) for x, y in zip(a, b, strict=True)), defined)
        raise Undecided("the shape of the claim depends on the test of an `if`")

    # Claims.

    def holds(self, term: Term, bound: Bound, truth: bool) -> Formula:
        """The formula that says the claim has this truth value."""
        if isinstance(term, Constant):
            return TRUE if term.value is truth else FALSE
        if isinstance(term, Bind):
            return self._quantifier(term, bound, truth)
        if isinstance(term, Apply) and (formula := self._connective(term, bound, truth)):
            return formula
        return self._has_truth(self._computed(term, bound), truth)

    def _has_truth(self, claim: Partial[object], truth: bool) -> Formula:
        found = claim.value
        if isinstance(found, Instance):
            return self.logic.given(claim.defined, lambda: self.holds(found.term, found.bound(), truth))
        return self.logic.given(claim.defined, lambda: cast(Formula, found) * (1 if truth else -1))

    def _is_signed(self, sign: int, truth: bool, claim: Partial[object]) -> Formula:
        return sign * self._has_truth(claim, truth)

    def _connective(self, term: Apply, bound: Bound, truth: bool) -> Formula | None:
        key = (truth, term, *map(bound.__getitem__, term.free))
        if key not in self._known:
            self._known[key] = Partial(self._connected(term, bound, truth))
        return cast(Formula | None, self._known[key].value)

    def _connected(self, term: Apply, bound: Bound, truth: bool) -> Formula | None:
        logic, args = self.logic, term.args

        def has(*wanted: tuple[int, bool]) -> Formula:
            return logic.all_of(self.holds(args[k], bound, outcome) for k, outcome in wanted)

        match term.op:
            case Op.NOT:
                return has((0, not truth))
            case Op.ALL | Op.EACH | Op.ANY | Op.EITHER:
                items, defined = self._items(args[0], bound)
                sign = 1 if truth == (term.op in (Op.ALL, Op.EACH)) else -1  # whether every item must have it
                test = Closure(self._is_signed, (sign, truth))
                return logic.given(defined, lambda: sign * logic.all_of(runs.each(logic, test, x) for x in items))
            case Op.IMPLIES:
                return logic.any_of(map(has, [(0, False), (1, True)])) if truth else has((0, True), (1, False))
            case Op.IFF:
                return logic.either(has((0, True), (1, truth)), has((0, False), (1, not truth)))
            case Op.HOLDS:
                return has((0, True)) * (1 if truth else -1)
            case Op.DEFINED:
                return self._defined(self.value(args[0], bound)) * (1 if truth else -1)
            case Op.IF:
                return logic.either(has((0, True), (1, truth)), has((0, False), (2, truth)))
            case Op.PROVIDED:
                return has((1, True), (0, truth))
            case Op.REQUIRED:
                if (misfit := has((0, False))) == TRUE or (self._least and misfit != FALSE):  # as it may at some size
                    raise BadInput("an index, a length or an algebra does not fit")
                return has((0, truth))
        return None

    def _defined(self, item: Partial[object]) -> Formula:
        if isinstance(item.value, Instance):
            return self.logic.any_of(self._has_truth(item, truth) for truth in (True, False))
        parts = item.value if type(item.value) is tuple else ()
        return self.logic.both(item.defined, *(runs.each(self.logic, Closure(self._defined, ()), x) for x in parts))

    def _quantifier(self, term: Bind, bound: Bound, truth: bool) -> Formula:
        """One instance makes a `forall` false or an `exists` true. The other outcome needs every instance."""
        one_will_do = truth == (term.binder is Binder.EXISTS)
        meets = Closure(self._meets, (_instance(term, bound), truth))
        test = meets if one_will_do else Closure(fails, (meets,))
        search, defined = self._some(term.domains[0], bound, term.variables[0].name)
        return self.logic.given(defined, lambda: search(test) * (1 if one_will_do else -1))

    def _meets(self, binder: Instance, truth: bool, item: Partial[object]) -> Formula:
        term = cast(Bind, binder.term)
        return self.holds(term.body, binder.bound() | {term.variables[0]: item}, truth)

    def _some(self, domain: Term, bound: Bound, name: str) -> tuple[Callable[[Test], Formula], Formula]:
        """The formula that some member passes a test, and where the domain has a value."""
        logic, op = self.logic, domain.op if isinstance(domain, Apply) else None
        if op in (Op.PARTITIONS, Op.AGENDAS):
            return lambda test: -logic.formula(ForAlgebras(self.worlds, op is Op.AGENDAS, _not(test), name)), TRUE
        if isinstance(domain, Apply) and op is Op.EVENTS:
            frame, defined = self.value(domain.args[0], bound)
            return lambda test: self._some_event(cast(Frame, frame), test, name), defined
        if isinstance(domain, Apply) and op is Op.SUBSETS:
            frame, defined = self.value(domain.args[0], bound)
            return lambda test: -logic.formula(ForSets(cast(Frame, frame), _not(test), name)), defined
        if isinstance(domain, Apply) and op is Op.RULES:
            profiles, defined = whole(logic, self.value(domain.args[0], bound))
            runs.require_plain(profiles)
            return lambda test: self._some_rule(cast(tuple[object, ...], profiles), test, name), defined
        lengths, conditions = [], []
        while isinstance(domain, Apply) and domain.op is Op.LISTS:
            (items, defined), domain = self._items(domain.args[0], bound), domain.args[1]
            lengths.append(_length(items))
            conditions.append(defined)
        members, defined = self.value(domain, bound)
        if isinstance(domain.type, ListOf):
            return lambda test: self._some_item(cast(Items, members), test, name), defined
        s, defined = cast(Set, members), logic.both(*conditions, defined)
        if lengths:
            return lambda test: self._some_list(s, tuple(lengths), test, name), defined
        return lambda test: some(logic, s, Closure(_of_value, (test,)), name), defined

    def _some_item(self, items: Items, test: Test, name: str) -> Formula:
        if len(items) <= _MOST_INSTANCES or any(isinstance(each.value, Run) for each in items):
            return self.logic.any_of(-runs.each(self.logic, Closure(fails, (test,)), each) for each in items)
        return -self.logic.formula(ForItems(items, Closure(fails, (test,)), name))

    def _some_list(self, s: Set, lengths: tuple[int, ...], test: Test, name: str) -> Formula:
        """Where some lengths are sorts, each entry of a vector is a variable with an index of each."""
        sorts, count = [-k for k in lengths if k < 0], math.prod(k for k in lengths if k >= 0)
        if len(set(indices := [*sorts, *sorts_of(s.frame)])) < len(indices):
            raise Undecided("a variable needs two indices of one sort")
        frames = [indexed_by(indices)] * width(s.frame) if sorts else [s.frame]
        return exists(self.logic, frames * count, Closure(self._of_list, (s, lengths, test)), name)

    def _some_event(self, frame: Frame, test: Test, name: str) -> Formula:
        body = Closure(fails, (Closure(self._of_event, (test,)),))
        return -self.logic.formula(ForVectors((frame,), body, name, binary=True))

    def _of_event(self, test: Test, cells: Vector) -> Formula:
        binary = events.is_binary(self.logic, cells)
        return self.logic.given(binary, lambda: test(Partial(events.of_cells(self.logic, self.worlds, cells))))

    def _of_list(self, s: Set, lengths: tuple[int, ...], test: Test, *vectors: Vector) -> Formula:
        value = self._nested(s.frame, lengths, vectors)
        return self.logic.given(self._all_in(s, value), lambda: test(value))

    def _nested(self, frame: Frame, lengths: tuple[int, ...], vectors: Sequence[Vector]) -> Partial[object]:
        if not lengths:
            return Partial(Vector(frame, tuple(x for each in vectors for x in each.entries)))
        if lengths[0] < 0:
            return Partial(runs.run(-lengths[0], self._nested_at, frame, lengths[1:], tuple(vectors)))
        step = len(vectors) // max(lengths[0], 1)
        chunks = (vectors[k * step : (k + 1) * step] for k in range(lengths[0]))
        return Partial(tuple(self._nested(frame, lengths[1:], chunk) for chunk in chunks))

    def _nested_at(self, frame: Frame, rest: tuple[int, ...], vectors: Sequence[Vector], at: Member) -> Partial[object]:
        return self._nested(frame, rest, [cast(Vector, runs.entry(self.logic, each, at).value) for each in vectors])

    def _all_in(self, s: Set, item: Partial[object]) -> Formula:
        if isinstance(item.value, Vector):
            return member(self.logic, s, item.value)
        return self.logic.all_of(runs.each(self.logic, Closure(self._all_in, (s,)), x) for x in cast(Items, item.value))

    def _some_rule(self, profiles: tuple[object, ...], test: Test, name: str) -> Formula:
        distinct = lists.distinct_profiles(profiles)
        return exists(self.logic, [self.worlds] * len(distinct), Closure(self._of_rule, (distinct, test)), name)

    def _of_rule(self, profiles: tuple[lists.Profile, ...], test: Test, *outputs: Vector) -> Formula:
        belong = self.logic.all_of(in_simplex(self.logic, x) for x in outputs)
        return self.logic.given(belong, lambda: test(Partial(Rule(profiles, outputs))))


def _of_value(test: Test, value: object) -> Formula:
    return test(Partial(value))


def _not(test: Test) -> Test:
    return Closure(fails, (Closure(_of_value, (test,)),))


def _length(items: Items) -> int:
    """The negative of its sort, for a run."""
    if len(items) == 1 and isinstance(items[0].value, Run):
        return -items[0].value.sort
    runs.require_plain(items)
    return len(items)
