"""The kernel's prover, on formulas that stand for terms of Lean. Some lemmas then take their formulas from Lean's."""

from __future__ import annotations

import math

from flint import fmpq, fmpz

from verifier.core.errors import Undecided
from verifier.core.polynomials import Poly, constant
from verifier.kernel.logic import Formula, Logarithm, Power
from verifier.kernel.rules import atom_of
from verifier.lean.rules import Rules
from verifier.provers.refiners import REFINERS
from verifier.provers.refutation.hints import Hints
from verifier.provers.refutation.lemmas import Lemmas, Step, Trigger
from verifier.provers.refutation.search import Search

_GRID = 2**30  # of the square roots that bound a logarithm; the bounds are about one step of it apart
_SMALL = 2**20  # such numbers are taken apart into primes, so that equal logarithms show as equal


class _Lemmas(Lemmas):
    def __init__(self, rules: Rules) -> None:
        super().__init__(rules.logic)
        self._rules = rules

    def apply(self, rule: str, *args: object) -> Formula:
        of_constant = rule == "definition" and isinstance(args[0], Poly) and self._has_constant_base(args[0])
        if of_constant or rule in ("congruence", "combination", "induction"):
            return self.as_in_lean(rule, *args)
        return super().apply(rule, *args)

    def _has_constant_base(self, atom: Poly) -> bool:
        meaning = self.logic.atoms[atom_of(atom)]
        return isinstance(meaning, Power) and meaning.base.value() is not None

    def as_in_lean(self, rule: str, *args: object) -> Formula:
        formula = self._rules.formulas.apart(self._rules.fact(rule, args)[0])
        self.steps.setdefault(formula, Step(rule, args, formula))
        return formula


class LeanSearch(Search):
    """The logarithm of a constant is an atom here, where the kernel has an irrational number."""

    def __init__(self, rules: Rules, hints: Hints, symbolic: bool = False) -> None:
        super().__init__(rules.logic, hints, REFINERS, symbolic)
        self.lemmas = self._own = _Lemmas(rules)
        self._rules, self._roots, self._seen = rules, set[fmpq](), set[Formula]()

    def prepare(self, trigger: Trigger) -> None:
        super().prepare(trigger)
        if isinstance(trigger, int) and trigger > 0 and trigger not in self._seen:
            self._seen.add(trigger)
            if self._rules.polytope(trigger) and not self.logic.sorts(self.logic.nodes[trigger]):
                self.lemmas.link(trigger, self._own.as_in_lean("corners", trigger))
        meaning = self.logic.atoms[trigger[0]] if isinstance(trigger, tuple) and len(trigger) == 1 else None
        x = meaning.poly.value() if isinstance(meaning, Logarithm) else None
        if isinstance(x, fmpq) and x > 0 and not self.lemmas.attached.get(trigger):
            rule, *args = self._about_logarithm(x)
            self.lemmas.link(trigger, self._own.as_in_lean(rule, *map(constant, args)))

    def _about_logarithm(self, x: fmpq) -> tuple[str, fmpq, fmpq]:
        if x not in self._roots and max(x.p, x.q) < _SMALL:
            prime = fmpq(fmpz(x.q if x.q > 1 else x.p).factor()[0][0])
            if x != prime:
                return "logarithm_of_product", x if x.q > 1 else x / prime, prime
        steps = math.isqrt(int(x.p) * _GRID**2 // int(x.q))
        self._roots.add(root := fmpq(steps + (x < 1), _GRID))
        return "halving", x, fmpq(1) if root == x else root


def refuted(rules: Rules, goal: Formula, hints: Hints) -> Step:
    """The last step of a refutation. Raises Undecided if none is found."""
    search = LeanSearch(rules, hints, symbolic=True)
    try:
        return search.last_step(goal)[1]
    except Undecided:
        if not search.tentative:
            raise
    return LeanSearch(rules, hints).last_step(goal)[1]
