"""Rewriting polynomials to a normal form, with a fact that says that the two are equal.

A logarithm is written over the positive irreducible factors of its argument. A positive power, root, product or inverse
is written as the exponential of its logarithm, with a factor for each term of that. Sums over the worlds go outermost.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from flint import fmpq

from verifier.core import numbers
from verifier.core.errors import Undecided
from verifier.core.numbers import ONE, Real
from verifier.core.polynomials import UNIT, Atom, Poly, constant, product
from verifier.kernel.logic import (
    FALSE,
    Choice,
    Exponential,
    Inverse,
    Least,
    Logarithm,
    Power,
    Product,
    Root,
    Sum,
    Witness,
)
from verifier.kernel.rules import log
from verifier.provers.logarithms.atoms import MULTIPLICATIVE, defined_by, has, pieces, rule
from verifier.provers.logarithms.signs import Signs
from verifier.provers.polynomials import (
    cofactor,
    directions,
    factors,
    leading,
    lone,
    over,
    ratio,
    scaled,
    term,
)
from verifier.provers.refutation.formulas import atoms_within
from verifier.provers.sums.facts import Fact, moved

_MOST_TERMS = 1_500
_HIGHEST_POWER = 24


class Rewriting:
    """`value` is what has become of the polynomial, once multiples of equations have been taken from it."""

    def __init__(self, signs: Signs, poly: Poly) -> None:
        self.facts, self.start, self.value = signs.facts, poly, poly
        self.used: list[tuple[Fact, Poly]] = []

    def replace(self, head: Sequence[Atom], equation: Fact) -> None:
        """By the other terms of the equation, wherever it divides a term."""
        weight = ONE / equation.poly.terms[tuple(head)]
        while (part := scaled(weight, over(self.value, tuple(head)))).terms:
            self.facts.logic.clock.tick()
            if len(part.terms) * len(equation.poly.terms) > _MOST_TERMS:
                raise Undecided("a normal form is too long")
            self.value -= equation.poly * part
            self.used.append((equation, part))

    def then(self, equation: Fact) -> None:
        """It is about the present value less another."""
        self.value -= equation.poly
        self.used.append((equation, UNIT))

    def fact(self) -> Fact:
        gap = self.start - self.value
        used = [(x, part) for x, part in self.used if x.poly.terms and gap.terms]
        if len(used) == 1 and used[0][0].poly == gap:
            return used[0][0]
        hints = [rule(self.facts.logic, "product", x.poly, part) for x, part in used if part.value() is None]
        return self.facts.fact(gap, "=", dict.fromkeys(x for x, _ in used), hints)


class NormalForms:
    """Each method that gives an equation gives one about its argument less the result.

    If `eliminating`, long equations of the case are used in exponents, so that weights that total 1 are seen to.
    """

    def __init__(self, signs: Signs, given: Sequence[Fact], eliminating: bool) -> None:
        self.signs, self.facts, self.logic, self.eliminating = signs, signs.facts, signs.logic, eliminating
        self._short: dict[Atom, Fact] = {}  # equations, by the atom that they replace
        self._long: dict[Atom, Fact] = {}
        self._units: dict[Poly, fmpq] = {}  # by term of an exponent: a fraction that divides all its coefficients
        self._atoms: dict[Atom, Fact | None] = {}
        self._forms: dict[Poly, Fact] = {}
        self._logs: dict[Poly, Fact] = {}
        self._bases: dict[Poly, tuple[Fact, Fact]] = {}  # the first argument of a logarithm with each direction
        for fact in sorted((x for x in given if x.relation == "="), key=lambda x: len(x.poly.terms)):
            self._solve(fact)
        atoms = atoms_within(self.logic, (fact.poly for fact in given))
        for _ in range(3):
            units = dict(self._units)
            for memory in self._atoms, self._forms, self._logs, self._bases:
                memory.clear()
            for atom in atoms:
                self._atom(atom)
            if all(self._units[key] == units.get(key, ONE) for key in self._units):
                break

    def _solve(self, equation: Fact) -> None:
        """For the choice that it defines, or else for the latest of the atoms with most indices that stand alone."""
        logic, work = self.logic, Rewriting(self.signs, equation.poly)
        if choice := defined_by(logic, equation.poly):
            self._short[choice] = equation
            return
        if has(logic, equation.poly):
            return
        for atom, other in (self._short if len(equation.poly.terms) < 3 else self._short | self._long).items():
            work.replace([atom], other)
        poly = work.value
        alone = [m[0] for m in poly.terms if len(m) == 1 and isinstance(logic.atoms[m[0]], Witness | Sum | Least)]
        for atom in sorted(alone, key=lambda x: (x > 0, len(logic.varies[x]), x), reverse=True):
            rest = Poly({m: c for m, c in poly.terms.items() if m != (atom,)})
            if atom not in atoms_within(logic, [rest]) and logic.sorts(rest) <= logic.varies[atom]:
                solved = self.facts.fact(poly, "=", [equation, work.fact()]) if work.used else equation
                (self._short if len(rest.terms) < 2 else self._long).setdefault(atom, solved)
                return

    def eliminated(self, poly: Poly) -> Fact:
        work = Rewriting(self.signs, poly)
        for atom, equation in self._long.items():
            work.replace([atom], equation)
        return work.fact()

    def value(self, poly: Poly) -> Poly:
        return poly - self.normal(poly).poly

    def restated(self, fact: Fact, equation: Fact | None = None) -> Fact:
        """In normal form, or by an equation about its polynomial."""
        equation = equation or self.normal(fact.poly)
        if not equation.poly.terms:
            return fact
        return self.facts.fact(fact.poly - equation.poly, fact.relation, [fact, equation])

    def normal(self, poly: Poly) -> Fact:
        if poly not in self._forms:
            work = Rewriting(self.signs, poly)
            for atom in sorted(set(poly.atoms())):
                if equation := self._atom(atom):
                    work.replace([atom], equation)
            for atom in sorted(set(work.value.atoms()), reverse=True):
                if equation := self.signs.relation(atom):
                    self._cancel(work, atom, equation)
            self._forms[poly] = work.fact()
        return self._forms[poly]

    def _cancel(self, work: Rewriting, atom: Atom, equation: Fact) -> None:
        """A sum is cancelled against its inverse only where that leaves no inverse."""
        value, count = work.value, len(work.used)
        work.replace(leading(Poly({m: c for m, c in equation.poly.terms.items() if atom in m})), equation)
        if len(equation.poly.terms) > 2 and atom in work.value.atoms() and isinstance(self.logic.atoms[atom], Inverse):
            work.value, work.used = value, work.used[:count]

    def _atom(self, atom: Atom) -> Fact | None:
        if atom not in self._atoms:
            self._atoms[atom] = None
            if (step := self._short.get(atom) or self._step(atom)) and (atom,) in step.poly.terms:
                work = Rewriting(self.signs, term(atom))
                if over(step.poly, (atom,)).value() is not None:
                    work.replace([atom], step)
                    work.then(self.normal(work.value))
                    found = work.fact()
                    found = self.signs.relieved(found) if isinstance(self.logic.atoms[atom], Choice) else found
                    self._atoms[atom] = None if atom in work.value.atoms() else found
        return self._atoms[atom]

    def _step(self, atom: Atom) -> Fact | None:
        meaning = self.logic.atoms[atom]
        if isinstance(meaning, Logarithm):
            return (sign := self.signs.positive(meaning.poly)) and self.logarithm(sign)
        if isinstance(meaning, Sum):
            inner = self.normal(meaning.poly)
            return self.facts.summed(inner, meaning.sort) if inner.poly.terms else self._exchanged(meaning)
        if not isinstance(meaning, MULTIPLICATIVE) or not (sign := self.signs.positive(term(atom))):
            return None
        own = self._expanded(sign)
        form = log(self.logic, sign.poly) - own.poly
        if not (other := (power := self.exponential(form)) and self.signs.positive(power)) or power == sign.poly:
            return None
        theirs = self._expanded(other)
        if log(self.logic, other.poly) - theirs.poly != form:
            return None
        hint = rule(self.logic, "tangent", sign.poly, other.poly)
        return self.facts.fact(sign.poly - other.poly, "=", [sign, other, own, theirs], [hint])

    def _expanded(self, sign: Fact) -> Fact:
        work = Rewriting(self.signs, log(self.logic, sign.poly))
        work.then(self.logarithm(sign))
        if self.eliminating:
            work.then(self.eliminated(work.value))
        return work.fact()

    def _exchanged(self, outer: Sum) -> Fact | None:
        logic, (summand,) = self.logic, outer.poly.terms
        sums = [(x, found) for x in summand if isinstance(found := logic.atoms[x], Sum) and found.sort < outer.sort]
        chosen = sums if len(sums) == 1 else [each for each in sums if has(logic, each[1].poly)]
        if len(chosen) != 1:
            return None
        inner, rest = chosen[0][1], term(*cofactor(summand, chosen[0][:1]) or ())
        if inner.sort in logic.sorts(rest):
            return None
        poly, sorts = rest * inner.poly, (outer.sort, inner.sort)
        one, other = (logic.sum_over(a, logic.sum_over(b, poly)) for a, b in (sorts, sorts[::-1]))
        return self.facts.fact(one - other, "=", (), [lambda at: ("exchange", *sorts, moved(logic, poly, at))])

    def exponential(self, form: Poly) -> Poly | None:
        """Of a normal form. None if it has too high a degree."""
        logic, parts = self.logic, []
        for piece, times in pieces(form):
            meaning = logic.atoms.get(lone(piece))
            if (value := piece.value()) is not None:
                parts.append(constant(numbers.exponential(times * value)))
                continue
            unit = abs(self._units.get(piece, ONE).gcd(times))
            if max(abs(times), ONE) > _HIGHEST_POWER * unit:
                return None
            self._units[piece] = unit
            if isinstance(meaning, Logarithm):
                whole, rest = divmod(int((times / unit).p), int(unit.q))
                parts += [*self._power(meaning.poly, whole), *[logic.atom(Root(meaning.poly, int(unit.q)))] * rest]
            else:
                parts += self._power(logic.atom(Exponential(scaled(unit, piece))), int((times / unit).p))
        return product(parts)

    def _power(self, base: Poly, exponent: int) -> Iterable[Poly]:
        return [base if exponent >= 0 else self.logic.atom(Inverse(base))] * abs(exponent)

    def logarithm(self, sign: Fact) -> Fact:
        """For the logarithm of what the fact says is positive."""
        if sign.poly not in self._logs:
            work = Rewriting(self.signs, log(self.logic, sign.poly))
            self._logs[sign.poly] = work.fact()
            if sign.poly.value() is None:
                self._expand(work, self.signs.learn(sign))
            self._logs[sign.poly] = work.fact()
        return self._logs[sign.poly]

    def _expand(self, work: Rewriting, sign: Fact) -> None:
        logic, facts, poly = self.logic, self.facts, sign.poly
        definition = [rule(logic, "definition", poly)]
        match logic.atoms.get(lone(poly)):
            case Exponential(exponent):
                work.then(facts.fact(work.value - exponent, "=", (), definition))
            case Power(base, exponent) if inner := self.signs.positive(base):
                work.then(facts.fact(work.value - exponent * log(logic, base), "=", [inner], definition))
            case Product(sort, factor) if inner := self.signs.positive(factor):
                work.then(facts.fact(work.value - logic.sum_over(sort, log(logic, factor)), "=", [inner], definition))
            case Root(base, index) if (inner := self.signs.positive(base)) and (law := self.signs.relation(lone(poly))):
                gap = work.value - scaled(fmpq(1, index), log(logic, base))
                work.then(self._multiplied(gap, [sign] * index, inner, law))
            case Inverse(base) if (inner := self.signs.positive(base)) and (law := self.signs.relation(lone(poly))):
                work.then(self._multiplied(work.value + log(logic, base), [sign, inner], facts.unit, law))
            case _:
                if not (parts := self._factors(sign)):
                    return
                for part in parts[1:]:
                    self.signs.learn(part)
                gap = work.value - sum((log(logic, x.poly) for x in parts[1:]), Poly({}))
                work.then(self._multiplied(gap, parts[1:], sign, parts[0]))
                for part in parts[1:]:
                    work.then(self.logarithm(part))
                return
        work.then(self.normal(work.value))

    def _multiplied(self, gap: Poly, parts: Sequence[Fact], whole: Fact, equation: Fact) -> Fact:
        """The gap is 0, since the equation says that the product of the positive parts is the whole."""
        logic, partial, parents, hints = self.logic, parts[0], [*parts, whole, equation], []
        for part in parts[1:]:
            hints.append(rule(logic, "logarithm_of_product", partial.poly, part.poly))
            parents.append(partial := self.facts.times(partial, part))
        if partial.poly != whole.poly:
            hints.append(rule(logic, "tangent", partial.poly, whole.poly))
        return self.facts.fact(gap, "=", dict.fromkeys(parents), hints)

    def _factors(self, sign: Fact) -> list[Fact]:
        """An equation, and then simpler positive parts whose product it equates with this one. None if it is basic."""
        facts, poly, trivial = self.facts, sign.poly, self.normal(UNIT)

        def positive(part: Poly, *parents: Fact, other: Poly = UNIT) -> Fact:
            return facts.fact(part, ">", [sign, *parents], [rule(self.logic, "product", part, other)] * (other != UNIT))

        for factor, _, rest in factors(poly):
            if found := self.signs.either(factor):
                found = self.signs.of(self.signs.arguments.get(directions(found.poly)[0], found.poly)) or found
                rest = scaled(ratio(factor, found.poly), rest)
                return [trivial, positive(found.poly, found, other=rest), positive(rest, found, other=found.poly)]
        if (equation := self.normal(poly)).poly.terms and not isinstance(
            self.logic.atoms.get(lone(poly)), MULTIPLICATIVE
        ):
            other = positive(poly - equation.poly, equation)
            return [equation, other] if other.formula != FALSE else []
        if len(poly.terms) == 1 and (weight := next(iter(poly.terms.values()))) > 0 and weight != 1:
            return [trivial, positive(constant(weight)), positive(scaled(ONE / weight, poly))]
        equation = self.eliminated(poly)
        if (value := poly - equation.poly).value() is not None:
            return [equation, positive(value, equation)] if (value.value() or 0) > 0 else []
        first, its = self._bases.setdefault(directions(value)[0], (sign, equation))
        if first.poly == poly:
            return []
        scale: Real = ratio(value, first.poly - its.poly)
        gap = facts.fact(poly - scaled(scale, first.poly), "=", [equation, its])
        return [gap, first, *[positive(constant(scale))] * (scale != 1)]
