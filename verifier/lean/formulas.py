"""An unfolded statement as a formula of the kernel, with the proof that they say the same."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import cache, partial

from verifier.core.polynomials import Poly
from verifier.kernel.logic import (
    FALSE,
    TRUE,
    Conjunction,
    Formula,
)
from verifier.lean.fractions import Fraction, Fractions, Link
from verifier.lean.table import Table, ratio, rational
from verifier.lean.terms import (
    ANY_SIZE,
    USE,
    ZERO,
    Inexpressible,
    Term,
    function,
    literal,
    make,
    step,
    variable,
)


def negation(term: Term) -> Term:
    return make("Not", term)


class Formulas(Fractions):
    def __init__(self, table: Table) -> None:
        super().__init__(table)
        setattr(self, self._conjuncts.__name__, cache(self._conjuncts))

    @abstractmethod
    def opaque(self, term: Term) -> Link:
        """Of a quantifier or a membership."""

    # Proofs about links.

    def equivalence(self, link: Link) -> Term:
        return link.proof or make("Iff.refl", link.term)

    def forward(self, link: Link, proof: Term) -> Term:
        """From a proof of the term, one of the formula."""
        return make("Iff.mp", link.term, self.table.formula(link.formula), link.proof, proof) if link.proof else proof

    def backward(self, link: Link, proof: Term) -> Term:
        return make("Iff.mpr", link.term, self.table.formula(link.formula), link.proof, proof) if link.proof else proof

    def hypothesis(self, formula: Formula) -> Term:
        return variable(("holds", formula), self.table.formula(formula))

    def parts(self, formula: Formula) -> tuple[Formula, ...]:
        node = self.logic.nodes[max(formula, 0)]
        return node.parts if isinstance(node, Conjunction) else ()

    def projections(self, formula: Formula, proof: Term) -> Iterator[tuple[Formula, Term]]:
        """From a proof of a conjunction, one of each part."""
        term, parts = self.table.formula(formula), self.parts(formula)
        for part in parts[:-1]:
            yield part, make("And.left", *term.args, proof)
            term, proof = term.args[1], make("And.right", *term.args, proof)
        yield from ((part, proof) for part in parts[-1:])

    def _conjuncts(self, formula: Formula) -> frozenset[Formula]:
        return frozenset([formula]).union(*map(self._conjuncts, self.parts(formula)))

    def _conjunct(self, wanted: Formula, formula: Formula, proof: Term) -> Term:
        while formula != wanted:
            formula, proof = next(x for x in self.projections(formula, proof) if wanted in self._conjuncts(x[0]))
        return proof

    def knows(self, formula: Formula) -> bool:
        self.asked.add(formula)
        return formula in self.facts

    def proper(self, factor: Poly) -> Term | None:
        f = self.table.poly(factor)
        if self.knows(above := self.logic.positive(factor)):
            return step("proper_of_positive", self.hypothesis(above), f=f)
        link = self.link(negation(make("Equal", f, ZERO)))
        return self.backward(link, self.hypothesis(link.formula)) if self.knows(link.formula) else None

    # Connectives.

    def link(self, term: Term) -> Link:
        known = self.table.formulas.get(term)
        return Link(term, known) if known else self.remembered(term, self._link)

    def _link(self, term: Term) -> Link:
        a, b = (*term.args, term, term)[:2]
        match term.head:
            case "False":
                return Link(term, FALSE, make("false_iff"))
            case "Not":
                return self._not(self.link(a))
            case "And":
                return self._and(self.link(a), b, partial(self.link, b))
            case "Or":
                return self.via(term, make("or_iff", a, b), negation(make("And", negation(a), negation(b))))
            case "Implies":
                return self.via(term, make("implies_iff", a, b), negation(make("And", a, negation(b))))
            case "Iff":
                both = make("And", make("Or", negation(a), b), make("Or", a, negation(b)))
                return self.via(term, make("iff_iff", a, b), both)
            case "Less" if a is ZERO:
                return self._positive(self.fraction(b))
            case "Less":
                return self.via(term, make("less_iff", a, b), make("Less", ZERO, _difference(b, a)))
            case "AtMost":
                return self.via(term, make("at_most_iff", a, b), negation(make("Less", ZERO, _difference(a, b))))
            case "Equal":
                return self._equal(term)
            case "every" if self.table.current(self.table.sort_of(a)) in term.free:
                return self.via(term, make("Iff.refl", term), make("delayed", term))
            case "every":
                return self._every(term)
        return self.opaque(term)

    def via(self, term: Term, proof: Term, other: Term | Link) -> Link:
        """The proof shows that the term says the same as the other."""
        link = other if isinstance(other, Link) else self.link(other)
        if link.proof:
            proof = make("Iff.trans", term, link.term, self.table.formula(link.formula), proof, link.proof)
        return Link(term, link.formula, proof)

    def _not(self, link: Link) -> Link:
        if link.formula > 0 and not link.proof:
            return Link(negation(link.term), -link.formula)
        lemma, inner = "iff_not" if link.formula > 0 else "iff_not_not", self.table.formula(abs(link.formula))
        return Link(negation(link.term), -link.formula, make(lemma, link.term, inner, self.equivalence(link)))

    def _and(self, first: Link, rest: Term, later: Callable[[], Link]) -> Link:
        """The second part may divide by what the first shows not to be 0."""
        term = make("And", first.term, rest)
        if first.formula == FALSE:
            return Link(term, FALSE, make("iff_and_false", first.term, rest, self.equivalence(first)))
        given = self._conjuncts(first.formula) if rest.divides else frozenset()
        facts, asked, self.facts, self.asked = self.facts, self.asked, self.facts | given, set()
        second = later()
        self.facts, self.asked = facts, asked | (self.asked - given)
        assumed, proof = self.hypothesis(first.formula), self.equivalence(second)
        for used in sorted(each for each in given & self._hypotheses(proof) if each != first.formula):
            proof = make(USE, function(self.hypothesis(used), proof), self._conjunct(used, first.formula, assumed))
        a, b = self.table.formula(first.formula), self.table.formula(second.formula)
        both, formula = make("And", a, b), self.logic.both(first.formula, second.formula)
        if both is self.table.formula(formula):
            simpler = Link(both, formula)
        elif first.formula == TRUE:
            simpler = Link(both, formula, make("true_and", b))
        else:
            lemma = {TRUE: "and_true", FALSE: "and_false"}.get(second.formula, "and_self")
            simpler = Link(both, formula, make(lemma, a))
        if both is term:
            return simpler
        proof = make("iff_and", first.term, rest, a, b, self.equivalence(first), function(assumed, proof))
        return self.via(term, proof, simpler)

    def _hypotheses(self, proof: Term) -> set[Formula]:
        return {each.mark[1] for each in proof.free if isinstance(each.mark, tuple) and each.mark[0] == "holds"}

    def _both(self, first: Link, second: Link) -> Link:
        return self._and(first, second.term, lambda: second)

    def _either(self, first: Link, second: Link) -> Link:
        neither = self._both(self._not(first), self._not(second))
        return self.via(
            make("Or", first.term, second.term), make("or_iff", first.term, second.term), self._not(neither)
        )

    def _every(self, term: Term) -> Link:
        sort, body = self.at_current(term)
        link, member = self.link(body), self.table.current(sort)
        inner, formula = self.table.formula(link.formula), self.logic.every(sort, link.formula)
        plain = Link(make("every", term.args[0], function(member, inner)), formula)
        if formula == link.formula:
            if member in inner.free:
                raise Inexpressible(ANY_SIZE)
            plain = plain._replace(
                proof=make("every_constant", term.args[0], inner, self.table.within(sort, literal(0)))
            )
        each = self.table.throughout(sort, self.equivalence(link))
        return self.via(term, make("every_congr", *term.args, plain.term.args[1], each), plain)

    # Comparisons.

    def _positive(self, x: Fraction) -> Link:
        term = make("Less", ZERO, x.term)
        if not x.factors:
            return self._sign(term, x)
        factor, rest = x.factors[0], self.peeled(x)
        f, above = self.table.poly(factor), self.logic.positive(factor)
        sides = {"x": x.term, "t": x.top, "i": self.bottom(rest.factors), "f": f}
        if self.knows(above):
            return self.via(
                term, step("sign_over_positive", self.shown(x), self.hypothesis(above), **sides), self._positive(rest)
            )
        opposite = self.peeled(x._replace(poly=-x.poly, top=make("minus", x.top)))
        sign = Link(self.table.formula(above), above)
        cases = self._both(sign, self._positive(rest)), self._both(self._not(sign), self._positive(opposite))
        return self.via(term, step("sign_over", self.shown(x), self.nonzero(factor), **sides), self._either(*cases))

    def _sign(self, term: Term, x: Fraction) -> Link:
        (poly, proof), value = self.exact(x), x.poly.value()
        written, formula = self.table.poly(poly), self.logic.positive(poly)
        link = Link(make("Less", ZERO, written), formula)
        if value:
            size, plain = abs(rational(value)), ratio(rational(value))
            lemma = "constant_positive" if value > 0 else "constant_negative"
            link = Link(
                make("Less", ZERO, plain), formula, make(lemma, literal(int(size.p) - 1), literal(int(size.q) - 1))
            )
            proof, written = (
                step("chain", proof, self.table.identity(written, plain), x=x.term, y=written, z=plain),
                plain,
            )
        elif value is not None:
            link = link._replace(proof=make("constant_zero"))
        return link if link.term is term else self.via(term, step("positive_congr", proof, x=x.term, y=written), link)

    def _equal(self, term: Term) -> Link:
        gap, proper = self.settled(self.fraction(_difference(*term.args))), make("proper_one")
        for k in reversed(range(len(gap.factors))):
            sides = {"i": self.bottom(gap.factors[k + 1 :]), "f": self.table.poly(gap.factors[k])}
            proper = step("proper_more", self.nonzero(gap.factors[k]), proper, **sides)
        sides = {"x": term.args[0], "y": term.args[1], "t": gap.top, "i": self.bottom(gap.factors)}
        up, down = (negation(make("Less", ZERO, each)) for each in (gap.top, make("minus", gap.top)))
        return self.via(term, step("zero_of", self.shown(gap), proper, **sides), make("And", up, down))


def _difference(x: Term, y: Term) -> Term:
    return make("plus", x, make("minus", y))
