"""Upper bounds for a sum of multiples of logarithms, by `m log r <= m (r - 1)`.

The coefficients are written over some weights m that are not negative. Each weight then has a ratio r: the product of
the arguments, each to the power with which the weight occurs in its coefficient.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from flint import fmpq

from verifier.core import surds
from verifier.core.numbers import ONE, Irrational
from verifier.core.polynomials import UNIT, Monomial, Poly, combination, constant
from verifier.kernel.logic import Exponential, Inverse, Logarithm, Root, Sum
from verifier.kernel.rules import log
from verifier.provers.logarithms.atoms import WHOLE, has, pieces, rule
from verifier.provers.logarithms.normal_forms import NormalForms
from verifier.provers.polynomials import cofactor, degree, lone, scaled, term
from verifier.provers.refutation.formulas import atoms_within
from verifier.provers.sums.facts import Fact

Sorts = frozenset[int]


class Multiple(NamedTuple):
    """The sum over some sorts of a coefficient times a logarithm."""

    logarithm: Poly
    coefficient: Poly
    sorts: Sorts


class Weight(NamedTuple):
    sign: Fact
    sorts: Sorts


class Slack(NamedTuple):
    """`sums` start with the weight times what a bound exceeds the logarithm of `ratio` by, and sum it sort by sort."""

    weight: Fact
    ratio: Fact
    bound: Fact
    sums: list[tuple[Fact, int]]
    total: Fact
    touches: bool  # whether it is known to be 0 only where the ratio is 1


class _Span:
    """Gaussian elimination on polynomials, which keeps the earliest that are independent."""

    def __init__(self) -> None:
        self._rows: list[tuple[Monomial, Poly, Poly]] = []  # each with its weights, as the coefficients of positions

    def _reduced(self, poly: Poly, weights: Poly) -> tuple[Poly, Poly]:
        for head, row, own in self._rows:
            if head in poly.terms:
                times = -poly.terms[head] / row.terms[head]
                poly, weights = poly + scaled(times, row), weights + scaled(times, own)
        return poly, weights

    def add(self, poly: Poly, position: int) -> None:
        poly, weights = self._reduced(poly, term(position))
        if poly.terms:
            self._rows.append((max(poly.terms), poly, weights))

    def weights(self, poly: Poly) -> dict[int, fmpq] | None:
        rest, weights = self._reduced(poly, Poly({}))
        found = {m[0]: -c for m, c in weights.terms.items() if isinstance(c, fmpq)}
        return found if not rest.terms and len(found) == len(weights.terms) else None


class Tangents:
    def __init__(self, forms: NormalForms, polys: Sequence[Poly]) -> None:
        self.forms, self.signs, self.facts, self.logic = forms, forms.signs, forms.facts, forms.logic
        meanings = [self.logic.atoms[atom] for atom in atoms_within(self.logic, polys)]
        self.exponents = [m for x in meanings if isinstance(x, Exponential) for m in x.poly.terms if m]
        self.indices = sorted({x.index for x in meanings if isinstance(x, Root)})

    def multiples(self, poly: Poly, outermost: bool) -> list[Multiple]:
        """The exponent of an exponential counts as a logarithm. One may hold another: then either is taken."""
        totals: dict[tuple[Poly, Sorts], Poly] = {}
        for piece, times in pieces(poly):
            ((monomial, weight),) = piece.terms.items()
            found = self._within(monomial, frozenset(), outermost)
            if found:
                found = found._replace(coefficient=scaled(weight, found.coefficient))
            elif isinstance(weight, Irrational) and _is_logarithm(weight):
                found = Multiple(constant(weight), term(*monomial), frozenset())
            if found:
                key = found.logarithm, found.sorts
                totals[key] = totals.get(key, Poly({})) + scaled(times, found.coefficient)
        return [Multiple(logarithm, total, sorts) for (logarithm, sorts), total in totals.items() if total.terms]

    def _within(self, monomial: Monomial, sorts: Sorts, outermost: bool) -> Multiple | None:
        logic = self.logic
        own = [*((x,) for x in monomial if isinstance(logic.atoms[x], Logarithm)), *self.exponents]
        options = [
            Multiple(term(*part), term(*rest), sorts)
            for part in sorted(own, key=lambda m: -len(m) if outermost else len(m))
            if (rest := cofactor(monomial, part)) is not None
        ]
        for atom in () if outermost and options else monomial:
            rest = cofactor(monomial, (atom,)) or ()
            if isinstance(inner := logic.atoms[atom], Sum) and inner.sort not in sorts | logic.sorts(term(*rest)):
                (opened,) = (term(*rest) * inner.poly).terms
                found = self._within(opened, sorts | {inner.sort}, outermost)
                if found and inner.sort in logic.sorts(found.logarithm):
                    return found
        return next(iter(options), None)

    def groupings(self, multiples: Sequence[Multiple]) -> Iterator[list[tuple[Weight, Poly]]]:
        """Each has some weights, with the logarithm of the ratio of each."""
        ordered = sorted(multiples, key=lambda x: (-len(x.sorts), -degree(x.coefficient), len(x.coefficient.terms)))
        signed = [(x, self.signs.either(x.coefficient)) for x in ordered]
        signed.sort(key=lambda each: each[1] is None)
        yield self._grouped(signed, [], joining=True)
        yield self._grouped(signed, [], joining=False)
        parts = dict.fromkeys((m, x.sorts) for x in ordered for m in x.coefficient.terms if m)
        yield self._grouped(
            signed, [Weight(sign, sorts) for m, sorts in parts if (sign := self.signs.either(term(*m)))]
        )
        yield self._grouped(signed[::-1], [], joining=True)
        events = [atom for atom in atoms_within(self.logic, (x.coefficient for x in ordered)) if atom < 0]
        if 0 < len(events) < 3 and (first := signed[0][1]):
            cells = [first]
            for sides in ([self.facts.square(side) for side in (term(x), UNIT - term(x))] for x in events):
                cells = [self.facts.times(cell, side) for cell in cells for side in sides]
            yield self._grouped(signed, [Weight(cell, signed[0][0].sorts) for cell in cells if cell.poly.terms])

    def _grouped(
        self, signed: Sequence[tuple[Multiple, Fact | None]], weights: list[Weight], joining: bool = True
    ) -> list[tuple[Weight, Poly]]:
        """Unless `joining`, a coefficient that has a sign is a weight, whether or not it is a sum of others."""
        ratios: dict[int, Poly] = {}
        for multiple, sign in signed:
            own = self.logic.sorts(multiple.logarithm) & multiple.sorts
            wanted = self._summed(multiple.coefficient, multiple.sorts - own)
            fit = {k: self._summed(x.sign.poly, x.sorts - own) for k, x in enumerate(weights) if own <= x.sorts}
            spans = [fit] if joining or not sign else [{k: poly} for k, poly in fit.items()]
            options = [found for span in spans for found in self._solutions(wanted, span)]
            even = [x for x in options if len({times > 0 for times in x.values()}) < 2]
            found = next(iter(even if sign else options), None)
            if found is None and sign:
                direction, spare = ONE if sign.poly == multiple.coefficient else -ONE, None
                if joining and fit and all(weights[k].sorts == multiple.sorts for k in fit):
                    spare = self.signs.of(combination([(ONE, sign.poly), *((-ONE, weights[k].sign.poly) for k in fit)]))
                found = dict.fromkeys([*(fit if spare else ()), len(weights)], direction)
                weights.append(Weight(spare or sign, multiple.sorts))
            for k, times in (found or {}).items():
                ratios[k] = ratios.get(k, Poly({})) + scaled(times, multiple.logarithm)
        return [(weights[k], form) for k, form in ratios.items()]

    def _solutions(self, wanted: Poly, options: dict[int, Poly]) -> Iterator[dict[int, fmpq]]:
        """As the polynomials are written, and then by the equations of the case."""
        readings: list[Callable[[Poly], Poly]] = [lambda x: x, lambda x: x - self.forms.eliminated(x).poly]
        for read in readings:
            span = _Span()
            for position, poly in options.items():
                self.logic.clock.tick()
                span.add(read(poly), position)
            if (found := span.weights(read(wanted))) is not None:
                yield found

    def _summed(self, poly: Poly, sorts: Sorts) -> Poly:
        for sort in sorted(sorts, reverse=True):
            poly = self.logic.sum_over(sort, poly)
        return self.forms.value(poly)

    def slacks(self, grouping: Sequence[tuple[Weight, Poly]], bound: str, index: int = 1) -> list[Slack]:
        """With `order`, a logarithm that is evidently not positive is bounded by 0. `index` takes roots of ratios."""
        found = (self._slack(weight, form, bound, index) for weight, form in grouping if form.terms)
        return [each for each in found if each]

    def _slack(self, weight: Weight, form: Poly, bound: str, index: int) -> Slack | None:
        facts, logic = self.facts, self.logic
        scale = abs(reduce(fmpq.gcd, (times for _, times in pieces(form)))) * index
        if not (ratio := (power := self.forms.exponential(scaled(ONE / scale, form))) and self.signs.positive(power)):
            return None
        r, own = ratio.poly, log(logic, ratio.poly)
        if r.value() is not None:
            return None
        tangent = rule(logic, "tangent", r, UNIT)
        if bound == "order" and (below := self._at_most_one(ratio)):
            gap = facts.fact(-own, below.relation, [ratio, below], [tangent])
        elif bound == "pade":
            gap = self._pade(ratio)
        else:
            gap = facts.fact(r - UNIT - own, ">=", [ratio], [tangent])
        sign = facts.fact(scaled(scale, weight.sign.poly), weight.sign.relation, [weight.sign])
        total, sums = self.signs.relieved(self.forms.restated(facts.times(sign, gap))), []
        for sort in sorted(weight.sorts, reverse=True):
            sums.append((total, sort))
            total = self.forms.restated(facts.summed(total, sort))
        return Slack(sign, ratio, gap, sums, total, bound != "pade")

    def bound(self, source: Fact, slacks: Sequence[Slack]) -> Fact:
        """The source with the slacks added, and without the logarithms whose coefficients are then 0."""
        forms, totals = self.forms, [x.total for x in slacks]
        poly = forms.value(whole := sum((x.poly for x in totals), source.poly))
        logs = Poly(
            {
                m: c
                for m, c in poly.terms.items()
                if isinstance(c, Irrational) or has(self.logic, term(*m), kinds=(Logarithm,))
            }
        )
        parents = [source, *totals, forms.normal(whole), spent := forms.eliminated(logs)]
        return self.facts.fact(poly - spent.poly, ">" if any(x.relation == ">" for x in parents) else ">=", parents)

    def _denominator(self, poly: Poly) -> Fact:
        """A positive multiplier that cancels the inverses."""
        inverses = {x: found.poly for x in poly.atoms() if isinstance(found := self.logic.atoms[x], Inverse)}
        signs = ((self.signs.positive(base), max(m.count(x) for m in poly.terms)) for x, base in inverses.items())
        return reduce(self.facts.times, (sign for sign, count in signs if sign for _ in range(count)), self.facts.unit)

    def _at_most_one(self, ratio: Fact) -> Fact | None:
        bottom = self._denominator(ratio.poly)
        equation = self.forms.normal((room := UNIT - ratio.poly) * bottom.poly)
        if not (sign := self.signs.of(room * bottom.poly - equation.poly)):
            return None
        hint = rule(self.logic, "product", room, bottom.poly)
        return self.facts.fact(room, sign.relation, [bottom, equation, sign], [hint])

    def _pade(self, ratio: Fact) -> Fact:
        facts, logic, r = self.facts, self.logic, ratio.poly
        slope = facts.fact(scaled(4 * ONE, r) + scaled(2 * ONE, UNIT), ">", [ratio])
        poly = (r - UNIT) * (r + constant(5 * ONE)) - slope.poly * log(logic, r)
        inverse = logic.atom(Inverse(self.signs.learn(slope).poly))
        sign, law = self.signs.positive(inverse), self.signs.relation(lone(inverse))
        assert sign and law
        bound, logs = (
            facts.times(sign, facts.fact(poly, ">=", [ratio], [rule(logic, "pade", r)])),
            facts.times(law, log(logic, r)),
        )
        return facts.fact(bound.poly + logs.poly, ">=", [bound, logs])

    def touching(self, slack: Slack) -> Fact:
        """The ratio is 1 wherever its weight is not 0, if its total is not positive."""
        facts, logic = self.facts, self.logic
        none = facts.fact(-slack.total.poly, ">=", premises=[-logic.positive(slack.total.poly)])
        for inner, sort in reversed(slack.sums):
            parents = [none, inner, self.forms.normal(logic.sum_over(sort, inner.poly))]
            none = facts.fact(-inner.poly, ">=", parents, [facts.summation(sort, inner.poly)])
        weight, gap = slack.weight, slack.ratio.poly - UNIT
        factor = UNIT if weight.relation == ">" else weight.poly
        parents = [none, weight, slack.ratio, slack.bound, self.forms.normal(weight.poly * slack.bound.poly)]
        hints = [rule(logic, "product", weight.poly, x) for x in (slack.bound.poly, gap)]
        equal = facts.fact(factor * gap, "=", parents, [*hints, rule(logic, "tangent", slack.ratio.poly, UNIT)])
        return self.signs.relieved(self.forms.restated(facts.times(equal, self._denominator(gap).poly)), none)


def _is_logarithm(number: Irrational) -> bool:
    factors = [factor for monomial in number.numerator for factor in monomial]
    return (
        number.denominator == WHOLE
        and len(factors) == 1
        and isinstance(factors[0][0], surds.Logarithm)
        and factors[0][1] == 1
    )
