"""One model, read as memberships, and the lemmas that they call for."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple, cast

from verifier.core.linear import Relation
from verifier.core.numbers import ONE
from verifier.core.polynomials import Quotient, Scalar
from verifier.kernel.logic import Belongs, Closure, Formula, ForVectors, Frame, Positive
from verifier.kernel.sets import Hull, Posi, Set, alternatives, bounded, exists, member
from verifier.kernel.vectors import LINE, Vector, filled, width, witnesses
from verifier.provers.predicates.forms import Form, combined, difference, multiplier, times
from verifier.provers.predicates.matching import Beliefs, Known, Match, Matcher, Membership, Pattern, is_cone
from verifier.provers.predicates.patterns import branches, is_matchable, unknowns
from verifier.provers.predicates.pointwise import Pointwise
from verifier.provers.predicates.ratios import plain
from verifier.provers.refutation.cdcl import Model


class Lemma(NamedTuple):
    """A rule with its arguments. The `age` is that of the oldest membership that suggested it."""

    rule: str
    args: tuple[object, ...]
    age: int = 0


class Reading:
    """What models have in common if they have the same equations between vectors, and give numbers the same signs."""

    def __init__(self, matcher: Matcher) -> None:
        self.matcher, self.space, self.logic = matcher, matcher.space, matcher.logic
        self._known: list[Known] = []
        for method in self.vector, self.failures, self.generating, self.belonging, self.sign, self.entries:
            setattr(self, method.__name__, cache(method))
        self.values = cache(self._values)

    def known(self, form: Form, age: int) -> Known:
        """One object for equal forms."""
        if (found := next((x for x in self._known if x.is_(form)), None)) is None:
            self._known.append(found := Known(form, age))
        return found

    def vector(self, vector: Vector, age: int) -> Known | None:
        found = self.matcher.scaled(vector)
        return self.known(found.top, age) if found else None

    def sign(self, fact: Pointwise) -> Known | None:
        return self.vector(Vector(self.space.frame, tuple(map(Quotient, fact.polys))), 0)

    def entries(self, known: Known) -> tuple[Scalar, ...]:
        return self.space.value(known.form, width(self.space.frame))

    def _values(self, match: Match, sizes: tuple[int, ...]) -> tuple[tuple[Scalar, ...], ...]:
        return tuple(map(self.space.value, match.values, sizes))

    def _patterns(self, formula: Formula, vectors: Sequence[Vector]) -> list[Pattern]:
        return [self.matcher.pattern(each, tuple(vectors)) for each in branches(self.logic, formula, self.space.frame)]

    def failures(self, universal: Formula) -> list[Pattern]:
        frames = cast(ForVectors, self.logic.nodes[universal]).frames
        return self._patterns(-universal, unknowns(self.logic, universal, frames))

    def generating(self, cone: Hull | Posi) -> list[Pattern]:
        return self.failures(-exists(self.logic, [cone.frame], Closure(member, (self.logic, cone.inner))))

    def belonging(self, membership: Formula) -> list[Pattern]:
        return self._patterns(membership, [])


class Case:
    """`ages` are by the number of a formula."""

    def __init__(self, reading: Reading, model: Model, facts: Sequence[Pointwise], ages: Mapping[Formula, int]) -> None:
        self.reading, self.logic, self.model, self.ages = reading, reading.logic, model, ages
        self.frame: Frame = reading.space.frame
        self.literals: dict[tuple[Set, bool], dict[Known, Formula]] = {}
        self.universals = [x for x in model.quantifiers if x > 0 and is_matchable(self.logic, x, self.frame)]
        for literal in model.quantifiers:
            node = self.logic.nodes[abs(literal)]
            if isinstance(node, Belongs) and (known := reading.vector(cast(Vector, node.vector), ages[abs(literal)])):
                self.literals.setdefault((cast(Set, node.set), literal > 0), {}).setdefault(known, abs(literal))
        signs: dict[Relation, list[Known | None]] = {
            ">": [reading.vector(filled(self.frame, ONE), 0)],
            ">=": [],
            "=": [],
        }
        for k in range(count := width(self.frame)):
            signs[">="].append(reading.vector(Vector(self.frame, tuple(ONE * (j == k) for j in range(count))), 0))
        for fact in facts:
            signs[fact.relation] += [reading.sign(fact)] * (fact.relation != "=")
        self._generators: dict[tuple[Set, bool], tuple[Known, ...]] = {}
        self.beliefs = Beliefs(
            {key: tuple(found) for key, found in self.literals.items()},
            {relation: tuple(dict.fromkeys(filter(None, found))) for relation, found in signs.items()},
            tuple(dict.fromkeys([*self._named(), *(x for found in self.literals.values() for x in found)])),
            self._generating,
        )

    def _named(self) -> Iterator[Known]:
        """The vectors that the model says exist, those that its universal formulas are about, and 0."""
        for literal in self.model.quantifiers:
            if isinstance(node := self.logic.nodes[abs(literal)], ForVectors):
                vectors = witnesses(self.logic, -literal, node.frames) if literal < 0 else _vectors_in(node.body)
                yield from filter(None, (self.reading.vector(each, self.ages[abs(literal)]) for each in vectors))
        yield self.reading.known({}, 0)

    def _generating(self, cone: Set, doubtful: bool) -> tuple[Known, ...]:
        """The doubtful ones are members of other cones, and vectors that meet all but one condition on a generator."""
        if (cone, doubtful) not in self._generators:
            found = dict.fromkeys(self._generating(cone, False) if doubtful else self.literals.get((cone, True), ()))
            self._generators[cone, doubtful] = tuple(found)
            for pattern in self.reading.generating(cast(Posi, cone)):
                if pattern.signs or any(x.wanted and is_cone(x.set) for x in pattern.memberships):
                    candidates = () if doubtful else [*self.beliefs.at_hand, *self._signed() * bool(pattern.signs)]
                    found |= dict.fromkeys(
                        x for x in candidates if x not in found and self._passes(cast(Posi, cone), x)
                    )
                else:
                    found |= {self.reading.known(x.values[0], x.age): None for x in self._matches(pattern, doubtful)}
            if doubtful:
                others = (each for (s, inside), each in self.literals.items() if inside and is_cone(s))
                found |= dict.fromkeys(
                    x for each in others for x in each if x not in self.literals.get((cone, False), ())
                )
            self._generators[cone, doubtful] = tuple(found)
        return self._generators[cone, doubtful]

    def _signed(self) -> list[Known]:
        found = [x for each in self.beliefs.signs.values() for x in each]
        return [*found, *(self.reading.known(combined([(plain(-1), x.form)]), x.age) for x in found)]

    def _passes(self, cone: Hull | Posi, known: Known) -> bool:
        patterns = self.reading.belonging(
            member(self.logic, cone.inner, Vector(self.frame, self.reading.entries(known)))
        )
        return any(any(self._matches(each, 0)) for each in patterns)

    def _matches(self, pattern: Pattern, guesses: int) -> Iterator[Match]:
        """None leaves a literal open that the model has settled."""
        holds = self.model.quantifiers.keys() | self.model.inequalities.keys() if pattern.rest else set()
        doubts = [x for x in pattern.rest if x not in holds]
        price = min(len(doubts), 1)
        if guesses >= price and not any(-x in holds for x in doubts):
            fix = guesses > price or not all(isinstance(self.logic.nodes[abs(x)], Positive) for x in doubts)
            found = self.reading.matcher.matches(pattern, self.beliefs, guesses - price, fix)
            yield from (match for match in found if not any(map(self._is_settled, match.left)))

    def _is_settled(self, goal: Membership) -> bool:
        top, bottom = goal.vector
        members = (x for inside in (True, False) for x in self.literals.get((goal.set, inside), ()))
        return not bottom or any(
            x.form.keys() == top.keys() and not difference(top, times(bottom, x.form)) for x in members
        )

    def congruences(self) -> Iterator[Lemma]:
        for (s, inside), found in self.literals.items():
            outside = self.literals.get((s, False), {}) if inside else {}
            yield from (Lemma("congruence", (found[x], outside[x])) for x in found if x in outside)

    def combinations(self, guesses: int) -> Iterator[Lemma]:
        """For the vectors that the model keeps out of a cone."""
        for (s, inside), found in self.literals.items():
            for known, literal in found.items() if is_cone(s) and not inside else ():
                for match in (x for each in self.reading.belonging(literal) for x in self._matches(each, guesses)):
                    terms = [(*self.reading.space.value(w, 0), self.reading.entries(x)) for w, x in match.terms]
                    yield from [Lemma("combination", (literal, tuple(terms)), max(match.age, known.age))] * bool(terms)

    def inductions(self) -> Iterator[tuple[int, Lemma]]:
        """With their prices. A member of a cone is in another cone, or has a property, because the generators do."""
        cones = [(cast(Posi, s), inside, found) for (s, inside), found in self.literals.items() if is_cone(s)]
        numbers = self.reading.space.numbers
        excluded = [(s, *each) for s, inside, found in cones if not inside for each in found.items()]
        ranges = [(x, found[0]) for x in self.model.quantifiers if (found := bounded(self.logic.nodes[abs(x)]))]
        for s, known, literal in ((s, *each) for s, inside, found in cones if inside for each in found.items()):
            subjects: list[tuple[int, Formula, Scalar]] = [(4, literal, ONE)]
            subjects += ((1, -x, ONE) for x, domain in ranges if x < 0 and domain == s)
            subjects += ((3, x, ONE) for x, domain in ranges if x > 0 and domain in alternatives(s.inner))
            for other, vector, subject in excluded:
                if other != s and (factor := multiplier(vector.form, known.form)):
                    subjects.append((1 if numbers.value(factor) > 0 else 2, subject, numbers.scalar(factor)))
            for price, *args in subjects:
                yield price, Lemma("induction", (literal, *args), max(known.age, self.ages[literal]))

    def instances(self, guesses: int) -> Iterator[Lemma]:
        """A guess at a vector that is not at hand counts as older."""
        for universal in self.universals:
            frames = cast(ForVectors, self.logic.nodes[universal]).frames
            sizes = tuple(0 if frame == LINE else width(frame) for frame in frames)
            for match in (x for each in self.reading.failures(universal) for x in self._matches(each, guesses)):
                values = self.reading.values(match, sizes)
                vectors = (form for form, size in zip(match.values, sizes, strict=True) if size and guesses)
                novel = not all(any(x.is_(form) for x in self.beliefs.at_hand) for form in vectors)
                yield Lemma("instance", (universal, values), max(match.age, self.ages[universal]) + novel)


def _vectors_in(value: object) -> Iterator[Vector]:
    if isinstance(value, Vector):
        yield value
    for each in value.args if isinstance(value, Closure) else ():
        yield from _vectors_in(each)
