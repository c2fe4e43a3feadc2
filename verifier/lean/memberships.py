"""What is said of the members of a polytope, of any set of gambles, and of the cone of a set."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from verifier.core.polynomials import Factor, Quotient, Scalar, quotient
from verifier.kernel.logic import Belongs, Closure, Formula
from verifier.kernel.sets import Passing, Posi, Set, Unknown
from verifier.kernel.vectors import Vector
from verifier.lean.fractions import Fraction, Link
from verifier.lean.mixtures import simpler
from verifier.lean.quantifiers import Held, Quantifiers
from verifier.lean.table import Table
from verifier.lean.terms import (
    ANY_SIZE,
    LITERAL,
    NAT,
    TRUE_TERM,
    USE,
    Inexpressible,
    Term,
    call,
    function,
    literal,
    make,
    step,
    variable,
)
from verifier.lean.unfolding import Unfolding


class Generators(NamedTuple):
    """A table of `size` vectors, and the proof that they generate a cone."""

    size: Term
    table: Term
    proof: Term


class Memberships(Quantifiers):
    """`generators` seeks those of a cone that depends on no variable."""

    def __init__(self, table: Table, unfolding: Unfolding, generators: Callable[[Term], Generators | None]) -> None:
        super().__init__(table)
        self.unfolding, self._generators = unfolding, generators
        self.polytopes: dict[Term, Term] = {}  # for a quantifier over weights: the same as one over mixtures

    def opaque(self, term: Term) -> Link:
        if term.head == "allMixtures":
            return self._mixtures(term)
        if term.head != "belongs":
            return super().opaque(term)
        if term.free:
            raise Inexpressible(ANY_SIZE)
        size, s, x = term.args
        if s.head == "Cone" and size.head == LITERAL and not self.witnesses_in(s) and (found := self._generators(s)):
            if unscaled := self._unscaled(term):
                return unscaled
            args = *found[:2], x
            proof = make("generators_rule", *s.args, *args, found.proof)
            return self.via(term, proof, self.unfolding.rule("Combines", size, *args))
        return self._atomic(term)

    def _mixtures(self, term: Term) -> Link:
        if found := simpler(term, self.unfolding):
            return self.via(term, *found)
        self.polytopes[by_weights := self.unfolding.rule("allMixtures", *term.args)] = term
        return self.via(term, make("Iff.refl", term), by_weights)

    def _entries(self, size: Term, x: Term) -> dict[Term, Fraction]:
        """By their places."""
        is_given = size.head == LITERAL
        places = map(literal, range(size.count)) if is_given else [self.table.current(self.table.sort_of(size))]
        return {place: self.fraction(call(x, place)) for place in places}

    def _unscaled(self, term: Term) -> Link | None:
        """A positive divisor makes no difference to a cone, and would make its formula nonlinear."""
        size, cone, x = term.args
        entries = self._entries(size, x).values()
        factors, *others = {each.factors for each in entries if each.poly.terms} or [()]
        if others or len(factors) != 1 or not self.knows(above := self.logic.positive(factors[0])):
            return None
        top, bottom = self.array([size], [quotient(each.poly) for each in entries]), self.table.poly(factors[0])
        y = function(place := variable("place", NAT), make("over", call(top, place), bottom))
        proof = make("cone_over", *cone.args, top, bottom, self.hypothesis(above))
        return self.via(
            term,
            self._congruent(term, y),
            self.via(make("belongs", size, cone, y), proof, make("belongs", size, cone, top)),
        )

    def _atomic(self, term: Term) -> Link:
        """Equal vectors that are written in different ways get one formula."""
        size, s, x = term.args
        vector = Vector(self.frame(size), tuple(map(self._as_scalar, self._entries(size, x).values())))
        plain = make("belongs", size, s, y := self.array([size], vector.entries))
        if plain not in self.table.formulas:
            self.table.name(self.logic.formula(Belongs(self._set(size, s), vector)), plain)
        return self.link(plain) if plain is term else self.via(term, self._congruent(term, y), plain)

    def _congruent(self, term: Term, y: Term) -> Term:
        """A proof that the membership is the same as that of an equal vector."""
        size, s, x = term.args
        said, agree = TRUE_TERM, make("True.intro")
        for place, entry in self._entries(size, x).items():
            equation, proof = self._equation(entry, call(y, place))
            if size.head == LITERAL:
                said, agree = make("And", said, equation), make("And.intro", said, equation, agree, proof)
            else:
                each = self.table.throughout(self.table.sort_of(size), proof)
                agree = make("every_of", size, function(place, equation), each)
        return make(USE, make("congruence_rule", size, s, x, y), agree)

    def _as_scalar(self, x: Fraction) -> Scalar:
        if not (x.factors and x.poly.terms):
            return quotient(x.poly)
        return Quotient(x.poly, tuple(Factor(each, self.knows(self.logic.positive(each))) for each in x.factors))

    def _equation(self, x: Fraction, y: Term) -> tuple[Term, Term]:
        (poly, first), (other, second) = self.exact(x), self.exact(self.fraction(y))
        if poly != other:
            raise Inexpressible("a vector in its proof has two forms that differ")
        return make("Equal", x.term, y), step("alike", first, second, x=x.term, y=y, s=self.table.poly(poly))

    def _set(self, size: Term, s: Term) -> Set:
        frame = self.frame(size)
        if s.head == "failingSet":
            return Unknown(frame, self.table.owners[s])
        return Posi(frame, Passing(frame, Closure(self._generates, (s, self.held(s)))))

    def _generates(self, cone: Term, _: Held, vector: Vector) -> Formula:
        size, inner = cone.args
        return self.apart(make("And", self.properness(vector), call(inner, self.array([size], vector.entries))))
