"""Why a statement holds, in words. A rule that has no wording here is called by its name."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from verifier.core.errors import counted
from verifier.core.numbers import ONE, Real, magnitude
from verifier.core.polynomials import UNIT, Poly, Scalar
from verifier.kernel.logic import (
    CURRENT,
    FALSE,
    Choice,
    Every,
    Exponential,
    Formula,
    ForVectors,
    Inverse,
    Least,
    Logic,
    Positive,
    Power,
    Product,
    Root,
)
from verifier.kernel.vectors import Vector
from verifier.narrate.deductions import UNTOLD, Use
from verifier.narrate.notation import Notation, comparison, number
from verifier.narrate.outline import ALGEBRA, CASES, EVENTS, Finding
from verifier.provers.polynomials import directions, leading

_MOST_PHRASES, _MOST_CITED, _MOST_CHOSEN = 3, 8, 4
_LONGEST_QUOTED = 60  # characters of a formula within a reason
_TOLD_APART = {"farkas", "instance", "product", "summation", "definition", "tangent", ALGEBRA.rule}
_NOUNS: dict[type, str] = {
    Choice: "min, max and if",
    Root: "a root",
    Inverse: "a quotient",
    Exponential: "exp",
    Power: "a power",
    Product: "a product",
    Least: "a least term",
}
_WORDS = {
    "infimum": "what an infimum is",
    "exchange": "exchanging two sums",
    "congruence": "putting equals for equals",
    "combination": "closure under positive combinations",
    "induction": "induction on the number of generators in a combination",
    "logarithm_of_product": "the logarithm of a product",
    EVENTS.rule: "the algebra of events",
    CASES.rule: "working out each instance",
    "pade": "a rational bound on the logarithm",
    "set_instance": "taking a particular set",
    UNTOLD: "further cases",
}


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _polys(use: Use) -> list[Poly]:
    return [each for each in use.args if isinstance(each, Poly)]


def _direction(poly: Poly) -> Poly:
    """One polynomial for all its multiples."""
    return min(directions(poly), key=lambda each: each.terms[leading(each)] < 0) if poly.terms else poly


def _matrix(logic: Logic, formula: Formula) -> Formula:
    while formula > 0 and isinstance(node := logic.nodes[formula], Every):
        formula = node.body
    return formula


class Reasons:
    """`tags` are what the statements that have been told are cited by."""

    def __init__(self, notation: Notation, tags: Mapping[Finding, str]) -> None:
        self.notation, self.logic, self.names, self.tags = notation, notation.logic, notation.names, tags

    def of(self, finding: Finding, is_written: bool) -> str:
        """The last statement of a proof is not written out."""
        phrases = self._phrases(finding, is_written)
        if not phrases and (combination := self._combination(finding)):
            return f"by {combination}"
        if len(phrases) > _MOST_PHRASES + 1:
            phrases[_MOST_PHRASES:] = [counted(len(phrases) - _MOST_PHRASES, "more step")]
        if not phrases and any(use.rule == "farkas" for use in finding.uses):
            phrases = ["linear arithmetic"]
        if not finding.uses and finding.literal != FALSE:
            phrases = ["unfolding what is given or supposed"]
        cited = sorted({self.tags[each] for each in finding.grounds if each in self.tags}, key=lambda x: (len(x), x))
        if len(cited) > _MOST_CITED:
            cited[_MOST_CITED:] = ["more"]
        return ", ".join([f"from {listed(cited)}"] * bool(cited) + [f"by {listed(phrases)}"] * bool(phrases))

    def _phrases(self, finding: Finding, is_written: bool) -> list[str]:
        """A product that is summed, or that is the statement itself, is not mentioned again."""
        logic, phrases = self.logic, list[str]()
        pairs = [_polys(use) for use in finding.uses if use.rule == "product"]
        products = {_direction(self._general(x * y)): (x, y) for x, y in pairs}
        for use in finding.uses:
            if use.rule == "summation":
                sort, summand = cast(int, use.args[0]), self._general(_polys(use)[0])
                if (pair := products.get(_direction(summand))) and self._general(pair[0] * pair[1]) == summand:
                    self._shape(logic.sum_over(sort, summand), f"Σ_{self.names.index(sort)} {self._product(*pair)}")
                written = (
                    self._product(*pair) if pair else "" if is_written else self.notation.poly(_direction(summand))
                )
                term = f" `{written}`" * (0 < len(written) <= _LONGEST_QUOTED)
                phrases.append(f"summing{term} over the {self.names.plural(sort)}")
        for use in finding.uses:
            products.pop(_direction(self._general(_polys(use)[0])) if use.rule == "summation" else UNIT, None)
        chosen = [x for use in finding.uses[::-1] if use.rule == "instance" for x in self._chosen(use)]
        if chosen:
            phrases.append(f"taking `{', '.join(chosen[:_MOST_CHOSEN] + ['...'] * (len(chosen) > _MOST_CHOSEN))}`")
        own = comparison(logic, _matrix(logic, finding.literal))
        if own and is_written and (pair := products.pop(_direction(own.poly), None)):
            phrases.append("squaring" if _direction(pair[0]) == _direction(pair[1]) else "multiplying")
            self._shape(self._general(pair[0] * pair[1]), self._product(*pair))
        inner = {_direction(self._general(x)) for pair in pairs for x in pair}
        outer = [pair for poly, pair in products.items() if poly not in inner]
        long = [tuple(map(self._unsigned, pair)) for pair in outer if len((pair[0] * pair[1]).terms) > 1]
        signs = [
            f"`{self._product(x, x)} >= 0`" if x in (y, -y) else f"the sign of `{self._product(x, y)}`" for x, y in long
        ]
        phrases += [*self._tangents(finding), *(each for each in signs if len(each) <= _LONGEST_QUOTED + 30)]
        atoms = (min(_polys(use)[0].atoms()) for use in finding.uses if use.rule == "definition")
        nouns = dict.fromkeys(_NOUNS.get(type(logic.atoms[atom]), "an indicator") for atom in atoms)
        phrases += (
            _WORDS.get(x.rule, f"the rule of {x.rule.replace('_', ' ')}")
            for x in finding.uses
            if x.rule not in _TOLD_APART
        )
        phrases += [f"the meaning of {listed(list(nouns))}"] * bool(nouns)
        phrases += ["the signs of products"] * (len(set(signs) & set(phrases)) < len(outer))
        return list(dict.fromkeys(phrases)) or ["algebra"] * (ALGEBRA in finding.uses)

    def _unsigned(self, poly: Poly) -> Poly:
        return -poly if self.notation.poly(poly).startswith("-") else poly

    def _shape(self, poly: Poly, text: str) -> None:
        if len(poly.terms) > 2:
            self.notation.shapes[poly] = text

    def _general(self, poly: Poly) -> Poly:
        for member in self.logic.members(poly):
            poly = self.logic.moved(poly, member, CURRENT) if member.label in self.notation.generic else poly
        return poly

    def _product(self, x: Poly, y: Poly) -> str:
        """Its sign is kept."""
        write = self.notation
        if x in (y, -y):
            return "-" * (x != y) + write.power(x, 2)
        if len(x.terms) == len(y.terms) == 1:
            return write.poly(x * y)
        x, y = sorted([x, y], key=lambda each: len(each.terms))
        x, y = (-x, -y) if max(x.terms.values()) < 0 else (x, y)
        return f"{write.power(x)}*{write.power(y)}"

    def _tangents(self, finding: Finding) -> Iterator[str]:
        """The rule also says that equal numbers, and only those, have equal logarithms."""
        own = comparison(self.logic, _matrix(self.logic, finding.literal))
        for x, y in (map(self.notation.poly, _polys(use)) for use in finding.uses if use.rule == "tangent"):
            if (own and own.relation == "=") or len(x + y) > _LONGEST_QUOTED:
                yield "the logarithm being increasing and strictly concave"
            else:
                yield f"the tangent to the logarithm at `{y}`, which lies above it at `{x}`"

    def _chosen(self, instance: Use) -> Iterator[str]:
        (formula, values), position = cast(tuple[Formula, Sequence[Sequence[Scalar]]], instance.args), 0
        for frame, entries in zip(cast(ForVectors, self.logic.nodes[formula]).frames, values, strict=True):
            with self.names.binding(formula):
                name = self.names.vector(formula, position)[0]
            yield f"{name} := {self.notation.vector(Vector(frame, tuple(entries)))}"
            position += len(entries)

    def _combination(self, finding: Finding) -> str:
        """As in `(a) + 2 (b) - (3)`, if it is one Farkas step, and its inequalities are the grounds."""
        steps = [use for use in finding.uses if use.rule == "farkas"]
        if not steps or not 1 < len(finding.grounds) <= _MOST_CITED or any(x not in self.tags for x in finding.grounds):
            return ""
        own = comparison(self.logic, finding.literal)
        if len(steps) > 1 + bool(own and own.relation == "="):
            return ""
        weights: dict[Finding, Real] = {}
        scale: Real = ONE
        for literal, times in zip(*cast(tuple[Sequence[Formula], Sequence[Real]], steps[0].args), strict=True):
            poly = cast(Positive, self.logic.nodes[abs(literal)]).poly
            poly = poly if literal > 0 else -poly
            if found := next(((x, sign) for x in finding.grounds if (sign := self._sign(x.literal, poly))), None):
                weights[found[0]] = times * found[1]
            elif own and own.poly in (poly, -poly):
                scale = times if own.poly == -poly else -times
            else:
                return ""
        if len(weights) < len(finding.grounds):
            return ""
        terms = []
        for ground in sorted(weights, key=lambda each: (weights[each] / scale < 0, self.tags[each])):
            weight = magnitude(weights[ground] / scale)
            factor = f"{number(weight)}*" * (weight != ONE)
            terms.append(f"{'+' if weights[ground] / scale > 0 else '-'} {factor}{self.tags[ground]}")
        return "`" + " ".join(terms).removeprefix("+ ") + "`"

    def _sign(self, statement: Formula, poly: Poly) -> int:
        """1 if the statement bounds this polynomial, -1 if it is an equation for its negative, and else 0."""
        while statement > 0 and isinstance(node := self.logic.nodes[statement], Every):
            labels = [each.label for each in self.logic.members(poly) if each.sort == node.sort]
            statement = self.logic.formula_at(node.body, node.sort, labels[0]) if labels else node.body
        found = comparison(self.logic, statement)
        return 0 if not found else 1 if found.poly == poly else -(found == (-poly, "="))
