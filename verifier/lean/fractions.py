"""A number of a statement as a fraction of the kernel's polynomials, with the proof that they are equal."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple, TypeVar

from flint import fmpq

from verifier.core import numbers
from verifier.core.polynomials import UNIT, Poly, constant, product
from verifier.kernel.logic import (
    CURRENT,
    FALSE,
    TRUE,
    Captured,
    Exponential,
    Formula,
    Inverse,
    Least,
    Logarithm,
    Member,
    Named,
    Power,
    Product,
    Root,
    Same,
    Sum,
)
from verifier.lean.table import Table, number, rational
from verifier.lean.terms import (
    CALL,
    ONE,
    STRAY,
    ZERO,
    Inexpressible,
    Term,
    call,
    function,
    literal,
    make,
    step,
    substituted,
)

T = TypeVar("T")
_NESTED = "a sum or a list within another depends on the outer one's index"
_OUTER = 1_000  # keeps the labels of outer indices apart from those that the kernel makes


class Fraction(NamedTuple):
    """`proof` shows that `term` is `top` times the inverses of the factors. With none, the term is its own top."""

    term: Term
    poly: Poly  # what `top` multiplies out to
    top: Term
    bulk: int = 1  # the number of products that Lean adds up on the way
    proof: Term | None = None
    factors: tuple[Poly, ...] = ()


class Link(NamedTuple):
    """`proof` shows that `term` holds just if the formula does. With none, the term is the formula's own."""

    term: Term
    formula: Formula
    proof: Term | None = None


def times(x: Term, y: Term) -> Term:
    return make("times", x, y)


class Fractions(ABC):
    """A divisor becomes a factor where the formula around it says that it is not 0, and else an `Inverse` atom."""

    def __init__(self, table: Table) -> None:
        self.table, self.logic = table, table.logic
        self.facts: frozenset[Formula] = frozenset()  # that a proof may use as hypotheses here
        self.asked: set[Formula] = set()  # the facts that have been looked for
        self._known: dict[Term, list[tuple[frozenset[Formula], frozenset[Formula], object]]] = {}
        self._ranks: dict[Poly, int] = {}

    @abstractmethod
    def link(self, term: Term) -> Link: ...

    @abstractmethod
    def equivalence(self, link: Link) -> Term: ...

    @abstractmethod
    def proper(self, factor: Poly) -> Term | None:
        """A proof from the facts that it is not 0."""

    @abstractmethod
    def entry(self, term: Term, binary: bool) -> Poly | None:
        """The atom for an entry of a witness, if it is of that kind."""

    def remembered(self, term: Term, compute: Callable[[Term], T]) -> T:
        for asked, found, result in self._known.setdefault(term, []):
            if asked & self.facts == found:
                self.asked |= asked
                return result  # type: ignore[return-value]
        self.logic.clock.tick()
        outer, self.asked = self.asked, set()
        made = compute(term)
        self._known[term].append((frozenset(self.asked), self.facts & self.asked, made))
        self.asked |= outer
        return made

    def fraction(self, term: Term) -> Fraction:
        return self.remembered(term, self._fraction)

    def _fraction(self, term: Term) -> Fraction:
        args = term.args
        match term.head:
            case "nat":
                return Fraction(term, constant(fmpq(args[0].count)), term)
            case "ratio":
                return Fraction(term, constant(fmpq(args[0].count, args[1].count + 1)), term)
            case "minus":
                x = self.fraction(args[0])
                proof = x.proof and step("negative_of", x.proof, x=x.term, t=x.top, i=self.bottom(x.factors))
                return Fraction(term, -x.poly, make("minus", x.top), x.bulk, proof, x.factors)
            case "plus":
                return self._sum(*map(self.fraction, args))
            case "times":
                return self._product(*map(self.fraction, args))
            case "over":
                return self._quotient(*map(self.fraction, args))
            case "inverse":
                poly, proof = self.exact(self.fraction(args[0]))
                proof = step("inverse_congr", proof, x=args[0], y=self.table.poly(poly))
                return self._atom(term, self.logic.atom(Inverse(poly)), proof)
            case "root":
                return self._root(term)
            case "choose":
                return self._choice(term)
            case "total" if self.table.current(self.table.sort_of(args[0])) in term.free:
                return self._inner_total(term)
            case "total":
                return self._total(term)
            case "least" | "multiplied":
                return self._fold(term)
            case "greatest":
                sort, body = self.at_current(term)
                other = make("minus", make("least", args[0], function(self.table.current(sort), make("minus", body))))
                return self._renamed(term, step("greatest_of", n=args[0], u=args[1]), self.fraction(other))
            case "log" | "exp":
                return self._transcendental(term)
            case "power":
                (base, first), (exponent, second) = (self.exact(self.fraction(each)) for each in args)
                proof = make("power_congr", *args, self.table.poly(base), self.table.poly(exponent), first, second)
                return self._atom(term, self.logic.atom(Power(base, exponent)), proof)
            case "identical":
                return self._renamed(term, make("identical_bit", *args), self.fraction(make("bit", term)))
            case "bit" if args[0].head == "identical":
                return self._same(term)
            case "bit":
                return self._bit(term)
            case "cut":
                proof = make(
                    "cut_of", args[0], args[2], args[1], self.table.within(self.table.sort_of(args[0]), args[2])
                )
                return self._renamed(term, proof, self.fraction(call(args[1], args[2])))
        if term.head in (CALL, STRAY) and (atom := self.entry(term, False)):
            return Fraction(term, atom, term)
        raise Inexpressible(f"it has a number made by `{term.head}`, which has no lemma in Lean")

    # Changes of form.

    def bottom(self, factors: Sequence[Poly]) -> Term:
        inverses = (make("inverse", self.table.poly(each)) for each in reversed(factors))
        return reduce(lambda rest, each: times(each, rest), inverses, ONE)

    def shown(self, x: Fraction) -> Term:
        return x.proof or step("whole", make("same", x.term), x=x.term, t=x.term)

    def exact(self, x: Fraction) -> tuple[Poly, Term]:
        """A polynomial, in which each factor is an atom, and the proof that the term is that."""
        poly = product([x.poly, *(self.logic.atom(Inverse(each)) for each in x.factors)])
        whole, written = times(x.top, self.bottom(x.factors)), self.table.poly(poly)
        if x.proof is None:
            return poly, self.table.identity(x.term, written)
        return poly, step("chain", x.proof, self.table.identity(whole, written), x=x.term, y=whole, z=written)

    def settled(self, x: Fraction) -> Fraction:
        """With its top multiplied out."""
        if (top := self.table.poly(x.poly)) is x.top:
            return x
        identity, bottom = self.table.identity(x.top, top), self.bottom(x.factors)
        proof = step("with_top", self.shown(x), identity, x=x.term, s=x.top, t=top, i=bottom)
        return Fraction(x.term, x.poly, top, len(x.poly.terms) or 1, proof, x.factors)

    def _lean(self, x: Fraction) -> Fraction:
        return self.settled(x) if x.bulk > 2 * len(x.poly.terms) + 2 else x

    def _atom(self, term: Term, poly: Poly, proof: Term) -> Fraction:
        top = self.table.poly(poly)
        return Fraction(term, poly, top, 1, None if top is term else step("whole", proof, x=term, t=top))

    def _renamed(self, term: Term, equation: Term, x: Fraction) -> Fraction:
        """The equation shows that the term is that of x."""
        proof = step("chain", equation, self.shown(x), x=term, y=x.term, z=times(x.top, self.bottom(x.factors)))
        return x._replace(term=term, proof=proof)

    def _ordered(self, x: Fraction, bottom: Term, factors: Sequence[Poly]) -> Fraction:
        """The proof of x has this bottom, with the same factors in any order."""
        if bottom is (wanted := self.bottom(factors)):
            return x._replace(factors=tuple(factors))
        proof = step(
            "with_bottom", self.shown(x), self.table.identity(bottom, wanted), x=x.term, t=x.top, i=bottom, j=wanted
        )
        return x._replace(proof=proof, factors=tuple(factors))

    def _sorted(self, factors: Sequence[Poly]) -> list[Poly]:
        return sorted(factors, key=lambda each: self._ranks.setdefault(each, len(self._ranks)))

    def nonzero(self, factor: Poly) -> Term:
        proof = self.proper(factor)
        assert proof is not None
        return proof

    def _widened(self, x: Fraction, factors: Sequence[Poly]) -> Fraction:
        for factor in (Counter(factors) - Counter(x.factors)).elements():
            x, f = self._lean(x), self.table.poly(factor)
            proof = step(
                "widened", self.shown(x), self.nonzero(factor), x=x.term, t=x.top, i=self.bottom(x.factors), f=f
            )
            x = Fraction(
                x.term, x.poly * factor, times(x.top, f), x.bulk * len(factor.terms), proof, (factor, *x.factors)
            )
        return self._ordered(x, self.bottom(x.factors), factors)

    def _alike(self, x: Fraction, y: Fraction) -> tuple[Fraction, Fraction]:
        if x.factors == y.factors:
            return x, y
        common = self._sorted(list((Counter(x.factors) | Counter(y.factors)).elements()))
        return self._widened(x, common), self._widened(y, common)

    # Operations.

    def _sum(self, x: Fraction, y: Fraction) -> Fraction:
        x, y = self._alike(x, y)
        sides = {"x": x.term, "y": y.term, "s": x.top, "t": y.top, "i": self.bottom(x.factors)}
        proof = (x.proof or y.proof) and step("sum_of", self.shown(x), self.shown(y), **sides)
        term, top = make("plus", x.term, y.term), make("plus", x.top, y.top)
        return Fraction(term, x.poly + y.poly, top, x.bulk + y.bulk, proof, x.factors)

    def _product(self, x: Fraction, y: Fraction) -> Fraction:
        x, y = self._lean(x), self._lean(y)
        result = Fraction(times(x.term, y.term), x.poly * y.poly, times(x.top, y.top), x.bulk * y.bulk)
        if not (x.proof or y.proof):
            return result
        proofs, sides = (self.shown(x), self.shown(y)), {"x": x.term, "y": y.term, "s": x.top, "t": y.top}
        if not (x.factors or y.factors):
            return result._replace(proof=step("plain_product_of", *proofs, **sides))
        i, j = self.bottom(x.factors), self.bottom(y.factors)
        result = result._replace(proof=step("product_of", *proofs, i=i, j=j, **sides))
        return self._ordered(result, times(i, j), self._sorted(x.factors + y.factors))

    def peeled(self, x: Fraction) -> Fraction:
        """x times its first factor."""
        term = times(x.top, self.bottom(x.factors[1:]))
        return Fraction(term, x.poly, x.top, x.bulk, make("same", term), x.factors[1:])

    def _quotient(self, x: Fraction, y: Fraction) -> Fraction:
        term = make("over", x.term, y.term)
        if y.factors:
            f, rest = self.table.poly(y.factors[0]), self.bottom(y.factors[1:])
            equation = step("quotient_step", self.shown(y), x=x.term, y=y.term, t=y.top, i=rest, f=f)
            return self._renamed(term, equation, self._quotient(self._cancelled(x, y.factors[0]), self.peeled(y)))
        poly, proof = self.exact(y)
        equation = step("quotient_of", proof, x=x.term, y=y.term, t=self.table.poly(poly))
        return self._renamed(term, equation, self._product(x, self._reciprocal(poly)))

    def _cancelled(self, x: Fraction, factor: Poly) -> Fraction:
        """x times the factor."""
        f = self.table.poly(factor)
        if factor not in x.factors:
            return self._product(x, Fraction(f, factor, f, len(factor.terms)))
        rest = self._sorted(list((Counter(x.factors) - Counter([factor])).elements()))
        x = self._ordered(x, self.bottom(x.factors), [factor, *rest])
        proof = step("cancelled", self.shown(x), self.nonzero(factor), x=x.term, t=x.top, i=self.bottom(rest), f=f)
        return Fraction(times(x.term, f), x.poly, x.top, x.bulk, proof, tuple(rest))

    def _reciprocal(self, poly: Poly) -> Fraction:
        f, value = self.table.poly(poly), poly.value()
        term = make("inverse", f)
        if value is None:
            if self.logic.sorts(poly) or self.proper(poly) is None:
                return Fraction(term, self.logic.atom(Inverse(poly)), term)
            return Fraction(term, UNIT, ONE, 1, step("reciprocal", f=f), (poly,))
        if not value:
            return self._atom(term, poly, make("inverse_zero"))
        other = number(1 / rational(value))
        proof = step("inverse_of", self.table.identity(times(f, other), ONE), x=f, y=other)
        return self._atom(term, constant(1 / rational(value)), proof)

    def _root(self, term: Term) -> Fraction:
        index, inner = term.args
        poly, proof = self.exact(self.fraction(inner))
        x, value = self.table.poly(poly), poly.value()
        equation, exact = step("root_congr", index, proof, x=inner, y=x), make("root", index, x)
        root = numbers.power(value, fmpq(1, index.count)) if value is not None and value >= 0 else None
        if not isinstance(root, fmpq):
            return self._atom(term, self.logic.atom(Root(poly, index.count)), equation)
        y = number(root)
        sign = self.link(make("AtMost", ZERO, y))
        above = make("Iff.mpr", sign.term, make("True"), self.equivalence(sign), make("True.intro"))
        power = self.table.identity(reduce(times, [y] * index.count), x)
        unique = make("root_unique", literal(index.count - 1), x, y, above, power)
        return self._renamed(term, equation, self._atom(exact, constant(root), unique))

    def _transcendental(self, term: Term) -> Fraction:
        poly, proof = self.exact(self.fraction(term.args[0]))
        equation = step("congruent", make(term.head), proof, x=term.args[0], y=self.table.poly(poly))
        if term.head == "log" and poly == UNIT:
            return self._renamed(term, equation, self._atom(make("log", ONE), Poly({}), make("log_one")))
        return self._atom(term, self.logic.atom((Logarithm if term.head == "log" else Exponential)(poly)), equation)

    def _choice(self, term: Term) -> Fraction:
        test, then, otherwise = term.args
        link = self.link(test)
        if link.formula in (TRUE, FALSE):
            lemma, chosen = ("choice_true", then) if link.formula == TRUE else ("choice_false", otherwise)
            return self._renamed(
                term, step(lemma, self.equivalence(link), x=then, y=otherwise, a=test), self.fraction(chosen)
            )
        x, y = map(self.settled, self._alike(self.fraction(then), self.fraction(otherwise)))
        condition, poly = self.table.formula(link.formula), self.logic.choice(link.formula, x.poly, y.poly)
        top, bottom = make("choose", condition, x.top, y.top), self.bottom(x.factors)
        sides = {"x": then, "y": otherwise, "s": x.top, "t": y.top, "i": bottom, "a": test, "b": condition}
        proof = step("choice_of", self.equivalence(link), self.shown(x), self.shown(y), **sides)
        if x.poly != y.poly:
            return Fraction(term, poly, top, 1, None if top is term else proof, x.factors)
        same = step("choice_same", x=x.top, a=condition)
        return x._replace(term=term, proof=step("with_top", proof, same, x=term, s=top, t=x.top, i=bottom))

    def _bit(self, term: Term) -> Fraction:
        poly, proof = self.exact(self.fraction(term.args[0]))
        inner = self.table.poly(poly)
        if poly * poly == poly:
            binary = self.table.identity(times(inner, inner), inner)
            equation = step("bit_of", proof, binary, x=term.args[0], y=inner)
            return self._renamed(term, equation, Fraction(inner, poly, inner, len(poly.terms) or 1))
        equation = step("bit_congr", proof, x=term.args[0], y=inner)
        if inner.head == CALL and (atom := self.entry(inner, True)):
            return self._atom(term, atom, equation)
        return self._renamed(term, equation, self.fraction(make("choose", make("Equal", inner, ONE), ONE, ZERO)))

    def _same(self, term: Term) -> Fraction:
        pair = term.args[0].args
        if pair[0] is pair[1]:
            return self._atom(term, UNIT, make("identical_self", pair[0]))
        sort = self.table.sort_among(pair)
        poly = self.logic.identical(*(Member(sort, self.table.label_of(each)) for each in pair))
        return self._atom(term, poly, make("identical_swap", *pair))

    def at_current(self, term: Term) -> tuple[int, Term]:
        """The sort of a sum or a conjunction, and its body at the current member."""
        sort = self.table.sort_of(term.args[0])
        if self.table.current(sort) in term.free:
            raise Inexpressible(_NESTED)
        return sort, call(term.args[1], self.table.current(sort))

    def _fold(self, term: Term) -> Fraction:
        sort, body = self.at_current(term)
        table, (poly, each) = self.table, self.exact(self.fraction(body))
        atom = self.logic.atom(Least(sort, TRUE, poly) if term.head == "least" else Product(sort, poly))
        premises = table.within(sort, literal(0)), table.throughout(sort, each)
        sides = {"n": term.args[0], "u": term.args[1], "v": table.poly(atom).args[1]}
        return self._atom(term, atom, step(f"{term.head}_congr", *premises, **sides))

    def _collapsed(self, sort: int, outside: Poly, inside: Poly) -> Iterator[tuple[Poly, Term, Term, Term]]:
        """As in `Logic.sum_over`: for each factor `Same`, a share of the sum, its summand, its value and the proof."""
        table, meanings = self.table, map(self.logic.atoms.__getitem__, inside.atoms())
        labels = [x.label for each in meanings if isinstance(each, Same) for x in each.members if x.label != CURRENT]
        count, member = table.extents[sort].size, table.current(sort)
        for label in labels:
            share, at, part = outside * constant(fmpq(1, len(labels))), table.label(sort, label), table.poly(inside)
            summand, factor = times(make("bit", make("identical", member, at)), part), table.poly(share)
            only = call(whole := function(member, part), at)
            poly, equal = self.exact(self.fraction(only))
            total, value = make("total", count, function(member, summand)), table.poly(poly)
            proof = step("total_identical", at, table.within(sort, at), n=count, u=whole)
            proof = step("scaled", step("chain", proof, equal, x=total, y=only, z=value), x=factor, y=total, z=value)
            sides = {"x": make("total", count, function(member, times(factor, summand))), "y": times(factor, total)}
            pulled = step("total_times", x=factor, n=count, u=total.args[1])
            yield (
                share * poly,
                times(factor, summand),
                times(factor, value),
                step("chain", pulled, proof, z=times(factor, value), **sides),
            )

    def _inner_total(self, term: Term) -> Fraction:
        """Of a sum within another of its sort. The outer index gets a label, which must then leave every sum."""
        table, sort = self.table, self.table.sort_of(term.args[0])
        current, label = table.current(sort), self.logic.formula(Named(-_OUTER - len(term.free)))
        outer = table.label(sort, label)
        if outer in term.free:
            raise Inexpressible(_NESTED)
        poly, proof = self.exact(self.fraction(substituted(term, {current: outer})))
        try:
            self.logic.moved(poly, Member(sort, label), CURRENT)
        except Captured:
            raise Inexpressible(_NESTED) from None
        back = {outer: current, table.within(sort, outer): table.within(sort, current)}
        return self._renamed(term, substituted(proof, back), self.fraction(substituted(table.poly(poly), back)))

    def _total(self, term: Term) -> Fraction:
        sort, body = self.at_current(term)
        table, count, x = self.table, term.args[0], self.fraction(body)
        member, summands, poly = table.current(sort), list[tuple[Term, Term, Term]](), Poly({})
        for atoms, weight in x.poly.terms.items() or [((), fmpq(0))]:
            inside = Poly({tuple(atom for atom in atoms if sort in self.logic.varies[atom]): fmpq(1)})
            outside = Poly({tuple(atom for atom in atoms if sort not in self.logic.varies[atom]): weight})
            if collapsed := list(self._collapsed(sort, outside, inside)):
                summands += (each[1:] for each in collapsed)
                poly = sum((each[0] for each in collapsed), poly)
                continue
            factor, part, total = table.poly(outside), table.poly(inside), self.logic.atom(Sum(sort, inside))
            proof = step("total_times", x=factor, n=count, u=function(member, part))
            summands.append((times(factor, part), times(factor, table.poly(total)), proof))
            poly += outside * total
        form, top, proof = summands.pop()
        for first, value, shown in summands:
            parts = {"u": function(member, first), "v": function(member, form)}
            proof = step("total_plus", shown, proof, x=value, y=top, n=count, **parts)
            form, top = make("plus", first, form), make("plus", value, top)
        bottom, summed = self.bottom(x.factors), function(member, form)
        each = step("with_top", self.shown(x), table.identity(x.top, form), x=body, s=x.top, t=form, i=bottom)
        whole = step("total_of", table.throughout(sort, each), i=bottom, n=count, u=term.args[1], v=summed)
        proof = step("with_top", whole, proof, x=term, s=make("total", count, summed), t=top, i=bottom)
        return Fraction(term, poly, top, len(summands) + 1, proof, x.factors)
