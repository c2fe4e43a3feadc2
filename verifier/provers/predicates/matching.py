"""E-matching modulo linear algebra: values for unknowns at which literals follow from the memberships in a model.

A literal that does not follow is left open, at a price. Its opposite is then what the instance adds to the model.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NamedTuple, cast

from verifier.core.linear import Relation
from verifier.core.polynomials import Quotient
from verifier.geometry.programs import Programs
from verifier.kernel.logic import Belongs, Formula, Positive
from verifier.kernel.sets import Hull, Posi, Set
from verifier.kernel.vectors import LINE, Vector
from verifier.provers.predicates.forms import (
    Form,
    Part,
    Scaled,
    Space,
    Variable,
    combined,
    difference,
    replaced,
    scale_of,
    solved,
    times,
)
from verifier.provers.predicates.pointwise import pointwise
from verifier.provers.predicates.programs import Condition, Solution, at, solution
from verifier.provers.predicates.ratios import plain


@dataclass(frozen=True, eq=False)
class Known:
    """A vector with no variable. Its `age` counts the guesses, one after another, that brought it in."""

    form: Form
    age: int = 0

    def is_(self, form: Form) -> bool:
        return self.form.keys() == form.keys() and not difference(self.form, form)


class Membership(NamedTuple):
    set: Set
    vector: Scaled
    wanted: bool  # whether it is to be a member


@dataclass(frozen=True, eq=False)
class Pattern:
    """The literals of one branch, by kind. `rest` are those that cannot be matched."""

    unknowns: Sequence[Form]
    equations: Sequence[Form]
    bounds: Sequence[Condition]
    signs: Sequence[tuple[Form, Relation]]
    memberships: Sequence[Membership]
    rest: Sequence[Formula]


@dataclass(frozen=True, eq=False)
class Match:
    values: Sequence[Form]  # of the unknowns
    age: int
    terms: Sequence[tuple[Form, Known]]  # that make up the members of cones, each with its weight
    left: Sequence[Membership]  # open, at those values


@dataclass(frozen=True)
class Beliefs:
    """`members` are by set, and by whether they are in it. A cone has `generators`, and more for a guess."""

    members: Mapping[tuple[Set, bool], tuple[Known, ...]]
    signs: Mapping[Relation, tuple[Known, ...]]
    at_hand: tuple[Known, ...]
    generators: Callable[[Set, bool], tuple[Known, ...]]


@dataclass(frozen=True)
class _State:
    values: Mapping[Part, Form] = field(default_factory=dict)
    conditions: tuple[Condition, ...] = ()
    weights: tuple[tuple[Variable, Known], ...] = ()
    left: tuple[Membership, ...] = ()
    age: int = 0


def is_cone(s: Set) -> bool:
    return isinstance(s, Hull | Posi)


class Matcher:
    """It remembers each answer, for the many models that differ only in what is of no concern to a pattern."""

    def __init__(self, space: Space, programs: Programs) -> None:
        self.space, self.logic, self.programs = space, space.logic, programs
        self._answers: dict[object, Match | None] = {}
        self._states: dict[object, _State | None] = {}
        for method in self.pattern, self.scaled:
            setattr(self, method.__name__, cache(method))

    def scaled(self, vector: Vector) -> Scaled | None:
        return self.space.scaled(vector) if vector.frame == self.space.frame else None

    def pattern(self, literals: tuple[Formula, ...], unknowns: tuple[Vector, ...]) -> Pattern:
        space, rest = self.space, dict.fromkeys(literals)
        equations, signs, bounds, memberships = list[Form](), list[Condition](), list[Condition](), list[Membership]()
        for polys, relation, own in pointwise(space, literals):
            if (form := space.form(polys)) is not None:
                equations += [form] * (relation == "=")
                signs += [(form, relation)] * (relation != "=")
                rest = {x: None for x in rest if x not in own}
        for literal in list(rest):
            node = self.logic.nodes[abs(literal)]
            if isinstance(node, Belongs) and (vector := self.scaled(cast(Vector, node.vector))):
                memberships.append(Membership(cast(Set, node.set), vector, literal > 0))
            elif (
                isinstance(node, Positive)
                and (form := space.number(node.poly if literal > 0 else -node.poly)) is not None
            ):
                bounds.append((form, ">" if literal > 0 else ">="))
            else:
                continue
            del rest[literal]
        memberships.sort(key=lambda each: (is_cone(each.set) and each.wanted, not each.wanted))
        tops = ([cast(Quotient, x).top for x in each.entries] for each in unknowns)
        forms = [
            space.number(*top) if x.frame == LINE else space.form(top) for x, top in zip(unknowns, tops, strict=True)
        ]
        return Pattern([each or {} for each in forms], equations, bounds, signs, memberships, list(rest))

    def matches(self, pattern: Pattern, beliefs: Beliefs, guesses: int, fix: bool) -> Iterator[Match]:
        """Those that take just so many guesses: open literals, vectors at hand, and doubtful generators."""
        if pattern not in self._states:
            state: _State | None = _State(conditions=tuple(pattern.bounds))
            for equation in pattern.equations:
                state = state and self._equated(state, equation)
            self._states[pattern] = state
        if start := self._states[pattern]:
            yield from self._matched(pattern, beliefs, start, 0, guesses, fix)

    def _after(self, state: _State, key: object, step: Callable[[], _State | None]) -> _State | None:
        """States are kept, so that their identities can key what follows."""
        if (key := (id(state), key)) not in self._states:
            self.logic.clock.tick()
            self._states[key] = step()
        return self._states[key]

    def _matched(
        self, pattern: Pattern, beliefs: Beliefs, state: _State, k: int, guesses: int, fix: bool
    ) -> Iterator[Match]:
        """From the k-th membership on. If `fix`, no unknown vector is left to the linear program."""
        goal = pattern.memberships[k] if k < len(pattern.memberships) else None
        options: list[tuple[_State | None, int, int]] = []
        last = not goal or (is_cone(goal.set) and goal.wanted)
        loose = [x for x in pattern.unknowns if fix and last and self.space.unknown_parts(replaced(x, state.values))]
        if loose:
            for known in beliefs.at_hand if guesses else ():
                options.append(
                    (self._after(state, known, partial(self._is, state, Scaled(loose[0], scale_of(0)), known)), k, 1)
                )
        elif not goal:
            if not guesses and (found := self._finished(pattern, beliefs, state)):
                yield found
        elif is_cone(goal.set) and goal.wanted:
            for doubtful in (False, True)[: 1 + bool(guesses)]:
                generators = beliefs.generators(goal.set, doubtful)
                if generators and (not doubtful or generators != beliefs.generators(goal.set, False)):
                    step = partial(self._generated, state, goal, generators)
                    options.append((self._after(state, (k, generators), step), k + 1, doubtful))
        else:
            for known in beliefs.members.get((goal.set, goal.wanted), ()):
                options.append(
                    (
                        self._after(
                            state, (k, known), partial(self._is, state, goal.vector, known, isinstance(goal.set, Posi))
                        ),
                        k + 1,
                        0,
                    )
                )
        if goal and guesses and not loose:
            options.append((self._after(state, k, partial(replace, state, left=(*state.left, goal))), k + 1, 1))
        for after, position, price in options:
            if after:
                yield from self._matched(pattern, beliefs, after, position, guesses - price, fix)

    def _equated(self, state: _State, equation: Form) -> _State | None:
        form = replaced(equation, state.values)
        if unknown := self.space.unknown_parts(form):
            return replace(state, values=solved(state.values, form, unknown[-1]))
        varying = {part for part, variable in form if variable}
        return (
            None
            if any(part not in varying for part, _ in form)
            else replace(state, conditions=(*state.conditions, (form, "=")))
        )

    def _is(self, state: _State, vector: Scaled, known: Known, any_multiple: bool = False) -> _State | None:
        state = replace(state, age=max(state.age, known.age))
        if any_multiple:
            return self._spanned(state, vector.top, [known], [known])
        return self._equated(state, difference(vector.top, times(vector.bottom, known.form)))

    def _generated(self, state: _State, goal: Membership, generators: Sequence[Known]) -> _State | None:
        total = goal.vector.bottom if isinstance(goal.set, Hull) else None
        return self._spanned(state, goal.vector.top, generators, generators, total)

    def _spanned(
        self,
        state: _State,
        form: Form,
        generators: Sequence[Known],
        some: Sequence[Known] | None,
        total: Form | None = None,
    ) -> _State | None:
        """The form is a combination of the generators, in which one of `some` takes part, or whose weights total so."""
        weights = [(-len(state.weights) - k, known) for k, known in enumerate(generators, 1)]
        mass = combined((plain(1), scale_of(x)) for x, known in weights if known in (some or ()))
        conditions: list[Condition] = [(difference(mass, total), "=")] if total else [(mass, ">")] * (some is not None)
        state = replace(state, weights=(*state.weights, *weights), conditions=(*state.conditions, *conditions))
        parts = [(plain(-1), times(scale_of(x), known.form)) for x, known in weights]
        return self._equated(state, combined([(plain(1), form), *parts]))

    def _finished(self, pattern: Pattern, beliefs: Beliefs, state: _State) -> Match | None:
        signs = tuple(dict.fromkeys([*beliefs.signs[">"], *beliefs.signs[">="]])) if pattern.signs else ()
        if (key := (id(state), signs, beliefs.signs[">"])) not in self._answers:
            after: _State | None = state
            for form, relation in pattern.signs:
                after = after and self._spanned(after, form, signs, beliefs.signs[">"] if relation == ">" else None)
            self._answers[key] = self._answer(pattern, after) if after else None
        return self._answers[key]

    def _answer(self, pattern: Pattern, state: _State) -> Match | None:
        found = solution(self.programs, self.space.numbers, state.conditions, [x for x, _ in state.weights])
        if found is None:
            return None
        terms = [(weight, known) for x, known in state.weights if (weight := at(scale_of(x), found))]
        left = [x._replace(vector=Scaled(*(self._value(form, state, found) for form in x.vector))) for x in state.left]
        age = max([state.age, *(known.age for _, known in terms)])
        return Match([self._value(form, state, found) for form in pattern.unknowns], age, terms, left)

    def _value(self, form: Form, state: _State, found: Solution) -> Form:
        """An unknown vector that nothing constrains is 0."""
        form = replaced(form, state.values)
        return at(replaced(form, {part: {} for part in self.space.unknown_parts(form)}), found)
