"""The steps that a refutation needs, as the lines that the kernel reads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import assert_never, cast

from verifier.core.errors import Undecided
from verifier.core.numbers import ONE, Real
from verifier.core.polynomials import Poly, Quotient
from verifier.kernel.logic import (
    TRUE,
    Choice,
    Conjunction,
    Every,
    Exponential,
    Formula,
    Inverse,
    Least,
    Logarithm,
    Logic,
    Named,
    Positive,
    Power,
    Product,
    Root,
    Same,
    Sum,
    Witness,
)
from verifier.kernel.proofs import BUILDERS, RULES, Argument, Kind, Line, Parameter
from verifier.provers.polynomials import lone
from verifier.provers.refutation.lemmas import Step

Parents = dict[Formula, tuple[Formula, int]]  # for a node: the one that it is a part of, and its position there


def written(logic: Logic, goal: Step, last: Step, facts: Sequence[Step]) -> list[Line]:
    """`facts` are all the lemmas that were used, in order: a quantifier can be named only as a part of one."""
    writer = _Writer(logic, goal, facts)
    writer.write(last)
    return writer.lines


def _flattened(facts: Sequence[Step]) -> Iterator[Step]:
    for step in facts:
        yield from _flattened(step.facts)
        yield step


class _Writer:
    def __init__(self, logic: Logic, goal: Step, facts: Sequence[Step]) -> None:
        self.logic, self.facts = logic, _flattened(facts)
        self.later: list[Step] = []  # the lemmas of those that are derived only now
        self.lines: list[Line] = []
        self.done = {goal}
        self.formulas: dict[Formula, int] = {TRUE: 1}  # by node; negative if the line is its negation
        self.polys: dict[Poly, int] = {}
        self.parents: Parents = {}
        self.origins: dict[Formula, Step] = {}
        self.waiting: dict[Formula, list[Step]] = {}  # lemmas, by the quantifier that they need first
        self._enter(goal.formula, 2)

    def write(self, last: Step) -> None:
        pending = [last]
        while pending:
            step = pending[-1]
            if waiting := [each for each in step.needs if each not in self.done]:
                pending += reversed(waiting)
                self.later += step.facts
            elif pending.pop() not in self.done:
                self.done.add(step)
                self._enter(step.formula, self._line(step.rule, *step.args))

    def _line(self, name: str, *args: object) -> int:
        encoded = self._argument((RULES.get(name) or BUILDERS[name])[1], args)
        self.lines.append(Line(name, cast(tuple[Argument, ...], encoded)))
        return len(self.lines) + 2

    def _enter(self, formula: Formula, line: int) -> None:
        self.formulas.setdefault(abs(formula), line if formula > 0 else -line)
        pending = [abs(formula)]
        while pending:
            for position, part in enumerate(self._parts(parent := pending.pop())):
                if abs(part) not in self.parents:
                    self.parents[abs(part)] = parent, position
                    pending.append(abs(part))

    def _parts(self, formula: Formula) -> Sequence[Formula]:
        node = self.logic.nodes[formula]
        return node.parts if isinstance(node, Conjunction) else [node.body] if isinstance(node, Every) else []

    def _argument(self, kind: Parameter, value: object) -> Argument:
        if not isinstance(kind, Kind):
            items = cast(Sequence[object], value)
            return tuple(map(self._argument, kind * len(items) if isinstance(kind, list) else kind, items))
        if isinstance(value, Quotient):
            return self._poly(value.top), tuple((self._poly(f.poly), int(f.positive)) for f in value.bottom)
        if isinstance(value, Poly):
            return self._poly(value)
        return self._formula(cast(int, value)) if kind in (Kind.FORMULA, Kind.NAME) else cast(int | Real, value)

    def _formula(self, formula: Formula) -> int:
        if formula < 0:
            return -self._formula(-formula)
        node = self.logic.nodes[formula]
        if formula in self.formulas:
            return self.formulas[formula]
        if formula in self.parents:
            parent, position = self.parents[formula]
            line = self._line("part", parent, position) * (1 if self._parts(parent)[position] > 0 else -1)
        elif isinstance(node, Positive):
            line = self._line("positive", node.poly)
        elif isinstance(node, Conjunction):
            line = self._line("conjunction", node.parts)
        elif isinstance(node, Named) and isinstance(node.key, int):
            line = self._line("name", node.key)
        elif isinstance(node, Every):
            line = self._line("every", node.sort, node.body)
        else:
            self.write(self._origin(formula))
            if formula not in self.parents and formula not in self.formulas:
                raise Undecided("a quantifier in the proof has no place in the statement")
            return self._formula(formula)
        self.formulas[formula] = line
        return line

    def _origin(self, formula: Formula) -> Step:
        """The first lemma that holds the formula, of those that can be written without it."""
        while formula not in self.origins:
            if (step := next(self.facts, None)) is None:
                if not self.later:
                    raise Undecided("a quantifier in the proof has no place in the statement")
                self.facts, self.later = _flattened(self.later), []
                continue
            about_one = step.rule and RULES[step.rule][1][0] is Kind.FORMULA
            subject = abs(cast(int, step.args[0])) if about_one else TRUE
            if subject in self.origins or not about_one or isinstance(self.logic.nodes[subject], Every):
                self._admit(step)
            else:
                self.waiting.setdefault(subject, []).append(step)
        return self.origins[formula]

    def _admit(self, step: Step) -> None:
        pending = [] if step.rule == "propagation" else [(abs(step.formula), step)]
        while pending:
            found, origin = pending.pop()
            if found not in self.origins:
                self.origins[found] = origin
                pending += ((abs(each.formula), each) for each in self.waiting.pop(found, ()))
                pending += ((abs(part), origin) for part in self._parts(found))

    def _poly(self, poly: Poly) -> int:
        if poly not in self.polys:
            if only := lone(poly):
                self.polys[poly] = self._atom(only)
            else:
                terms = [(weight, [Poly({(atom,): ONE}) for atom in m]) for m, weight in poly.terms.items()]
                self.polys[poly] = self._line("polynomial", terms)
        return self.polys[poly]

    def _atom(self, atom: int) -> int:
        match meaning := self.logic.atoms[atom]:
            case Witness():
                return self._line("variable", meaning.formula, meaning.position, int(meaning.binary), meaning.indices)
            case Choice():
                return self._line("choice", meaning.condition, meaning.then, meaning.otherwise)
            case Root():
                return self._line("root", meaning.poly, meaning.index)
            case Inverse():
                return self._line("inverse", meaning.poly)
            case Logarithm():
                return self._line("logarithm", meaning.poly)
            case Sum():
                return self._line("sum", meaning.sort, meaning.poly)
            case Exponential():
                return self._line("exponential", meaning.poly)
            case Power():
                return self._line("power", meaning.base, meaning.exponent)
            case Same():
                one, other = sorted(meaning.members, key=lambda member: member.label)
                return self._line("same", one.sort, one.label, other.label)
            case Product():
                return self._line("product_over", meaning.sort, meaning.poly)
            case Least():
                return self._line("least", meaning.sort, meaning.guard, meaning.poly)
        assert_never(meaning)
