"""Which inequalities of a model to work from. The more a lemma leaves out, the more cases it settles."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple, cast

from verifier.core.polynomials import Atom, Poly
from verifier.geometry.budget import Budget
from verifier.kernel.logic import Formula, Logic, Positive
from verifier.provers.algebraic.cases import BRIEF, QUICK, SHORT, Method, solved
from verifier.provers.algebraic.extrema import Extrema
from verifier.provers.algebraic.facts import Fact
from verifier.provers.algebraic.system import System
from verifier.provers.polynomials import atoms_of, degree
from verifier.provers.refutation.cdcl import Model, Solver

Supports = Callable[[frozenset[Atom]], list[list[Formula]]]  # sets of equations that may bear on some atoms
_MOST_SEEDS = 3


class Attempt(NamedTuple):
    system: System  # that the facts are added to
    facts: tuple[Fact, ...]
    methods: Sequence[Method]


def fact_of(logic: Logic, literal: Formula) -> Fact:
    poly = cast(Positive, logic.nodes[abs(literal)]).poly
    return Fact(poly if literal > 0 else -poly, literal > 0)


class Premises:
    """It is shown one model after another. What has changed between two is likeliest to be what is wrong."""

    def __init__(self, logic: Logic, budget: Budget, supports: Supports) -> None:
        self._fact, self._empty, self._supports = cache(partial(fact_of, logic)), System(budget), supports
        self._latest: dict[Formula, None] = {}
        self._recent: list[Formula] = []  # the general literals of that model, the newest first
        self._whole: list[Formula] = []
        self._extrema, self._asserted = Extrema(logic), set[Fact]()
        self._shared: tuple[set[Formula], System | None] = set(), None  # what earlier models had in common

    def cheap(self, solver: Solver, model: Model, symbolic: bool) -> Iterator[Attempt]:
        """If events are `symbolic`, the values that they have by chance are never used."""
        polys = {x: self._fact(x).poly for x in model.inequalities}
        whole = [x for x, poly in polys.items() if not (symbolic and _is_value(poly)) or solver.is_asserted(x)]
        general = [x for x in whole if not _is_value(polys[x]) and (solver.is_asserted(x) or not _is_sign(polys[x], x))]
        self._asserted = {self._fact(x) for x in general if solver.is_asserted(x)}
        common = set(general).intersection(self._latest)
        new = sorted((x for x in general if x not in common), key=lambda x: (x < 0, degree(polys[x]) < 2, -abs(x)))
        self._recent = list(dict.fromkeys([*new, *(x for x in self._recent if x in common), *general]))
        self._latest, self._whole = model.inequalities, list(dict.fromkeys(self._recent + whole))
        nearby = [near for near in self._neighbourhoods() if len(near) < len(general)]
        yield from (self._attempt(near, QUICK) for near in nearby)
        if new and common and (system := self._solved(common)):
            yield self._attempt((x for x in self._recent if x not in self._shared[0]), QUICK)._replace(system=system)
        yield from self.complete(QUICK)
        plain = not symbolic and max(model.quantifiers, default=0) <= 0
        yield from (self._attempt(near, SHORT if plain else BRIEF) for near in nearby)

    def complete(self, methods: Sequence[Method]) -> list[Attempt]:
        """On the model that was last shown."""
        relaxed = self._extrema.relaxed([*map(self._fact, self._recent)], self._asserted.__contains__)
        return [Attempt(self._empty, relaxed, methods), self._attempt(self._whole, methods)]

    def _attempt(self, literals: Iterable[Formula], methods: Sequence[Method]) -> Attempt:
        return Attempt(self._empty, tuple(map(self._fact, literals)), methods)

    def _solved(self, common: set[Formula]) -> System | None:
        """Most of the literals, with their equations solved."""
        earlier, system = self._shared
        stable = earlier & common
        enough = 4 * len(stable) > 3 * len(common)
        if not (system and enough and stable == earlier):
            kept = stable if enough else common
            self._shared = kept, solved([self._fact(x) for x in self._latest if x in kept], self._empty.budget)
        return self._shared[1]

    def _neighbourhoods(self) -> Iterator[list[Formula]]:
        """For the literals that came last: those that are about the same atoms, events aside."""
        polys = {x: self._fact(x).poly for x in self._recent}
        atoms = {x: frozenset(atom for atom in atoms_of(poly) if atom > 0) for x, poly in polys.items()}
        curved = {x for x, poly in polys.items() if x < 0 and any(len(m) > 1 and m[-2] > 0 for m in poly.terms)}
        seeds: dict[frozenset[Atom], Formula] = {}
        for literal, own in atoms.items():
            if len(own) > 1 and len(seeds) < _MOST_SEEDS:
                seeds.setdefault(own, literal)
        for own, seed in seeds.items():
            for support in self._supports(own):
                within = own.union(*(atoms[x] for x in support if x in atoms))
                others = curved.difference([seed, *support]) if support else ()
                yield [x for x in self._recent if atoms[x] <= within and x not in others]


def _is_value(poly: Poly) -> bool:
    """Whether it is about one product of atoms that are 0 or 1."""
    monomials = [m for m in poly.terms if m]
    return len(monomials) == 1 and monomials[0][-1] < 0


def _is_sign(poly: Poly, literal: Formula) -> bool:
    """Whether it says that a monomial is above 0, or that it is not. At a corner many such hold by chance."""
    return len(poly.terms) == 1 and (literal > 0) == (min(poly.terms.values()) > 0)
