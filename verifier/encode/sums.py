"""Sums over an unknown number of worlds.

A gamble is one polynomial, in symbols of which some vary from world to world. The sum of each varying monomial is a
number of its own, and "at every world" is a truth value of its own. `lemmas` relates them. All lemmas are true for
any number of worlds, so a formula that they make unsatisfiable is unsatisfiable for every size.
"""

from __future__ import annotations

from itertools import product as choices

from verifier.core.errors import Undecided
from verifier.encode import formulas as f
from verifier.encode.formulas import Formula, atom
from verifier.encode.functions import Substitution
from verifier.encode.polynomials import ONE, Monomial, Poly, Symbol, is_nonnegative, of, product, total, variables

_MOST_WORLDS = 10  # that lemmas speak of


class Sums:
    def __init__(self) -> None:
        self.varying: set[Symbol] = set()
        self.bound: set[Symbol] = set()  # numbers under a quantifier, on which nothing opaque may depend
        self.totals: dict[Monomial, Poly] = {}
        self.universals: dict[Formula, Formula] = {}

    def gamble(self, *, nonnegative: bool = False, binary: bool = False, probability: bool = False) -> Poly:
        (symbol,) = variables(1, nonnegative=nonnegative or probability, binary=binary)
        self.varying.add(symbol)
        if probability:
            self.totals[(symbol,)] = ONE
        return of(symbol)

    def require_fixed(self, free: frozenset[Symbol]) -> None:
        if not self.bound.isdisjoint(free):
            raise Undecided("a sum over the worlds depends on a bound number")

    def over_worlds(self, poly: Poly) -> Poly:
        terms = []
        for monomial, weight in poly.terms.items():
            inside = tuple(each for each in monomial if not self.varying.isdisjoint(each.free))
            if inside not in self.totals:
                self.require_fixed(frozenset().union(*(each.free for each in inside)))
                self.totals[inside] = of(variables(1, nonnegative=is_nonnegative(inside))[0])
            terms.append(self.totals[inside] * Poly({tuple(x for x in monomial if x not in inside): weight}))
        return total(terms).on_simplex()

    def everywhere(self, formula: Formula) -> Formula:
        if self.varying.isdisjoint(formula.free):
            return formula
        self.require_fixed(formula.free)
        return self.universals.setdefault(formula, f.raw_atom(of(variables(1)[0]), ">"))

    def lemmas(self, mentioned: frozenset[Symbol]) -> Formula:
        """Those about the sums and truth values that are `mentioned`."""
        universals = {inner: switch for inner, switch in self.universals.items() if switch.free <= mentioned}
        found = [self._minterms(mentioned)]
        found += [
            f.implies(switch, atom(self.over_worlds(x.poly), x.op))
            for x, switch in universals.items()
            if x.point and x.op != "!="
        ]
        sums = {m: value for m, value in self.totals.items() if m and is_nonnegative(m) and value.free <= mentioned}
        somewhere = [(f.negation(switch), f.negation(inner)) for inner, switch in universals.items()]
        curved = {m: value for m, value in sums.items() if not Poly({m: 1}).linear}
        somewhere += [(atom(value, ">"), atom(Poly({m: 1}), ">")) for m, value in curved.items()]
        for condition, shown in somewhere[:_MOST_WORLDS]:
            copies = {x: of(variables(1, nonnegative=x.nonnegative, binary=x.binary)[0]) for x in sorted(self.varying)}
            there = Substitution(copies)
            found.append(f.implies(condition, there.formula(shown)))
            found += [f.implies(switch, there.formula(inner)) for inner, switch in universals.items()]
            found += [f.implies(atom(value, "="), there.formula(atom(Poly({m: 1}), "="))) for m, value in sums.items()]
        return f.conjunction(found)

    def _minterms(self, mentioned: frozenset[Symbol]) -> Formula:
        """A non-negative gamble has a non-negative sum on each cell that the events cut out."""
        events: dict[Monomial, set[Symbol]] = {}
        for monomial, value in self.totals.items():
            weight = tuple(each for each in monomial if not each.binary)
            if is_nonnegative(weight) and value.free <= mentioned:
                events.setdefault(weight, set()).update(each for each in monomial if each.binary)
        cells = (
            product(sides, Poly({weight: 1}))
            for weight, used in events.items()
            if 0 < len(used) < 5
            for sides in choices(*((of(each), ONE - of(each)) for each in sorted(used)))
        )
        return f.conjunction(atom(self.over_worlds(cell), ">=") for cell in cells)
