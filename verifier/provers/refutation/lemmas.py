"""Applications of the kernel's rules, each kept with what it takes to apply it again."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from verifier.core.polynomials import Atom, Monomial, Poly
from verifier.kernel.data import Data
from verifier.kernel.logic import (
    Choice,
    Conjunction,
    Every,
    Formula,
    Least,
    Logic,
    Positive,
    Witness,
)
from verifier.kernel.proofs import RULES
from verifier.kernel.sets import Point, Unknown, Whenever
from verifier.kernel.vectors import Partial

Trigger = Formula | Monomial
_LONG = 32


@dataclass(frozen=True, eq=False)
class Step:
    """A line of a proof, with formulas and polynomials in place of line numbers. The goal has no rule."""

    rule: str
    args: tuple[object, ...]
    formula: Formula
    needs: tuple[Step, ...] = ()
    facts: tuple[Step, ...] = ()  # of a proof that was found apart: the lemmas that its search used, in order


class Lemmas:
    """What the solvers that work on one goal share."""

    def __init__(self, logic: Logic) -> None:
        self.logic = logic
        self.steps: dict[Formula, Step] = {}
        # The lemmas that matter wherever a literal holds, or a monomial occurs in one that does.
        self.attached: defaultdict[Trigger, dict[Formula, None]] = defaultdict(dict)
        self._in_formula: dict[Formula, frozenset[Atom]] = {}
        self._sets: dict[frozenset[Atom], frozenset[Atom]] = {}  # one object for equal ones, which is quick to find
        self._in_list: dict[int, tuple[object, frozenset[Atom]]] = {}  # by the identity of a long one, which is kept
        self._in_data: dict[Data, frozenset[Atom]] = {}

    def apply(self, rule: str, *args: object) -> Formula:
        formula = RULES[rule][0](self.logic, *args)
        assert isinstance(formula, int)
        self.steps.setdefault(formula, Step(rule, args, formula))
        return formula

    def attach(self, trigger: Trigger, rule: str, *args: object) -> bool:
        """Whether the lemma is new to its trigger."""
        return self.link(trigger, self.apply(rule, *args))

    def link(self, trigger: Trigger, formula: Formula) -> bool:
        """Likewise, for a lemma that has its step."""
        new = formula not in self.attached[trigger]
        self.attached[trigger][formula] = None
        return new

    def parameters(self, formula: Formula) -> frozenset[Atom]:
        """The atoms that are free in a formula."""
        number = abs(formula)
        if number not in self._in_formula:
            node = self.logic.nodes[number]
            if isinstance(node, Conjunction | Every):
                found = _union(map(self.parameters, node.parts if isinstance(node, Conjunction) else [node.body]))
            else:
                found = frozenset(node.poly.atoms()) if isinstance(node, Positive) else self.within(node)
            self._in_formula[number] = self._sets.setdefault(found, found)
        return self._in_formula[number]

    def arguments(self, atom: Atom) -> frozenset[Atom]:
        """The atoms that an atom is a function of."""
        meaning = self.logic.atoms[atom]
        if isinstance(meaning, Witness):
            return self.parameters(meaning.formula)
        if isinstance(meaning, Choice):
            return self.parameters(meaning.condition).union(meaning.then.atoms(), meaning.otherwise.atoms())
        return self.within(meaning)

    def within(self, value: object) -> frozenset[Atom]:
        if isinstance(value, Poly):
            return frozenset(value.atoms())
        if isinstance(value, Partial):
            return self.within(value.value) | self.parameters(value.defined)
        if isinstance(value, tuple):
            if (known := self._in_list.get(id(value))) is None:
                known = value, _union(self.within(each) for each in value if isinstance(each, tuple | Data | Poly))
                if len(value) > _LONG:
                    self._in_list[id(value)] = known
            return known[1]
        if isinstance(value, Unknown):  # an atom stands in for it, so that no formula about it is decided on its own
            return frozenset(self.logic.atom(Witness(value.name, 0)).atoms())
        if not isinstance(value, Data):
            return frozenset()
        if value not in self._in_data:
            guard = (
                value.guard if isinstance(value, Point | Least) else value.formula if isinstance(value, Whenever) else 1
            )
            self._in_data[value] = self.within(value.fields()) | self.parameters(guard)
        return self._in_data[value]


def _union(sets: Iterable[frozenset[Atom]]) -> frozenset[Atom]:
    return frozenset().union(*sets)
