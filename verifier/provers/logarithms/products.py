"""Products of powers over a sort, taken apart factor by factor. Unlike logarithms, this allows a base to be 0."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verifier.core.polynomials import UNIT, Atom, Poly
from verifier.kernel.logic import Power, Product
from verifier.kernel.rules import log
from verifier.provers.logarithms.atoms import rule
from verifier.provers.logarithms.normal_forms import Rewriting
from verifier.provers.logarithms.signs import Signs
from verifier.provers.polynomials import lone, term
from verifier.provers.refutation.formulas import atoms_within
from verifier.provers.sums.facts import Fact, Hint


def factored(signs: Signs, given: Sequence[Fact]) -> Iterator[tuple[Atom, Fact]]:
    """An equation for each product whose exponents total 1, and whose base may be 0."""
    logic = signs.logic
    equations = {poly: x for x in given if x.relation == "=" for poly in (x.poly, -x.poly)}
    for atom in atoms_within(logic, (fact.poly for fact in given)):
        if isinstance(whole := logic.atoms[atom], Product) and isinstance(
            power := logic.atoms.get(lone(whole.poly)), Power
        ):
            total, weight = equations.get(logic.sum_over(whole.sort, power.exponent) - UNIT), signs.of(power.exponent)
            sign = signs.of(power.base)
            if total and weight and sign and sign.relation != ">":
                found = _Powers(signs, whole.sort, weight, total, equations).product(sign)
                yield from [(atom, found)] if found else ()


class _Powers:
    """With one exponent, of which `weight` says that it is not negative, and `total` that it totals 1."""

    def __init__(self, signs: Signs, sort: int, weight: Fact, total: Fact, equations: dict[Poly, Fact]) -> None:
        self.signs, self.facts, self.logic = signs, signs.facts, signs.logic
        self.sort, self.weight, self.total, self.equations = sort, weight, total, equations

    def product(self, base: Fact) -> Fact | None:
        """About the product of the powers of what the fact says is not negative. None if it has no simpler form."""
        if self.sort not in self.logic.sorts(base.poly):
            return self._constant(base)
        for first, second, equal in self._halves(base.poly):
            if (x := self.signs.of(first)) and (y := self.signs.of(second)):
                work = Rewriting(self.signs, self._whole(base.poly))
                work.then(self._split(base, x, y, equal))
                for part in x, y:
                    if equation := self.product(part):
                        work.replace([lone(self._whole(part.poly))], equation)
                return work.fact()
        return None

    def _halves(self, base: Poly) -> Iterator[tuple[Poly, Poly, list[Fact]]]:
        """Two factors, with any equation that makes the base their product."""
        for poly, equation in self.equations.items():
            if self.sort not in self.logic.sorts(base - poly):
                yield base - poly, UNIT, [equation]
        if len(base.terms) == 1 and len(atoms := list(base.atoms())) > 1 and base == term(*atoms):
            yield term(atoms[0]), term(*atoms[1:]), []

    def _power(self, base: Poly) -> Poly:
        return self.logic.atom(Power(base, self.weight.poly))

    def _whole(self, base: Poly) -> Poly:
        return self.logic.atom(Product(self.sort, self._power(base)))

    def _hints(self, *rules: tuple[str, *tuple[Poly, ...]]) -> list[Hint]:
        return [rule(self.logic, *each) for each in rules]

    def _meaning(self, base: Poly) -> list[Hint]:
        """Of its power, which is 1 where the exponent is 0."""
        power, exponent = self._power(base), self.weight.poly
        at_zero = self.logic.choice(self.logic.zero(exponent), UNIT, Poly({}))
        steps = ("definition", power), ("product", exponent, log(self.logic, base)), ("tangent", power, UNIT)
        return self._hints(*steps, *[("definition", at_zero)] * (at_zero.value() is None))

    def _multiplying(self, whole: Poly, x: Poly, y: Poly) -> list[Hint]:
        return self._hints(("product", x, y), ("logarithm_of_product", x, y), ("tangent", whole, x * y))

    def _gap(self, whole: Poly, x: Poly, y: Poly) -> Poly:
        return log(self.logic, whole) - log(self.logic, x) - log(self.logic, y)

    def _summing(self, gap: Poly) -> list[Hint]:
        return [self.facts.summation(self.sort, each) for each in (gap, -gap)]

    def _split(self, base: Fact, x: Fact, y: Fact, equal: Sequence[Fact]) -> Fact:
        logic, bases = self.logic, (base.poly, x.poly, y.poly)
        h, f, g = map(self._power, bases)
        hints = [*(hint for each in bases for hint in self._meaning(each)), *self._multiplying(*bases)]
        hints += *self._multiplying(h, f, g), *self._hints(("product", self.weight.poly, self._gap(*bases)))
        hints += self._hints(("product", f - UNIT, g))
        both, gap = logic.both(logic.positive(f), logic.positive(g)), self._gap(h, f, g)
        some_zero = logic.both(logic.zero(h), logic.either(logic.zero(f), logic.zero(g)))
        cases = logic.either(logic.both(both, logic.positive(h), logic.zero(gap)), some_zero)
        law = self.facts.law(cases, [base, x, y, *equal], hints)
        whole, first, second = wholes = tuple(map(self._whole, bases))
        hints = [*self._hints(*(("definition", each) for each in wholes)), *self._multiplying(whole, first, second)]
        return self.facts.fact(whole - first * second, "=", [law], [*hints, *self._summing(gap)])

    def _constant(self, base: Fact) -> Fact:
        logic, x, exponent = self.logic, base.poly, self.weight.poly
        power, whole, logarithm = self._power(x), self._whole(x), log(logic, x)
        gap = log(logic, power) - exponent * logarithm
        above = logic.both(logic.positive(x), logic.positive(power), logic.zero(gap))
        at_zero = logic.both(logic.zero(x), logic.either(logic.zero(exponent), logic.zero(power)))
        law = self.facts.law(logic.either(above, at_zero), [base], self._meaning(x))
        hints = self._hints(("definition", whole), ("product", self.total.poly, logarithm), ("tangent", whole, x))
        hints += *self._summing(gap), self.facts.summation(self.sort, -exponent)
        return self.facts.fact(whole - x, "=", [law, self.total], hints)
