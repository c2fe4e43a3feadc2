"""The quantifiers of an unfolded statement. Each stays closed until the prover gives it a value."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial, reduce

from verifier.core.algebra import Algebra
from verifier.core.polynomials import UNIT, Factor, Poly, Quotient, Scalar, as_quotient
from verifier.kernel.data import factors_in
from verifier.kernel.logic import (
    WORLDS,
    Closure,
    ForAlgebras,
    Formula,
    ForSets,
    ForVectors,
    Frame,
    Member,
    Sort,
    Witness,
)
from verifier.kernel.sets import Intersection, Outside, Point, Posi, Set, Union, Unknown
from verifier.kernel.vectors import LINE, Vector, indexed_by, witnesses
from verifier.lean.formulas import Formulas, negation
from verifier.lean.fractions import Link
from verifier.lean.table import Extent, Table, places, unpacked
from verifier.lean.terms import (
    ANY_SIZE,
    LITERAL,
    NAT,
    STRAY,
    TRUE_TERM,
    VECTOR,
    WITNESSES,
    ZERO,
    Inexpressible,
    Term,
    call,
    function,
    literal,
    make,
    picked,
    variable,
)

Held = tuple[object, ...]  # what a term depends on, in the kernel's terms, as a guide to provers


def provided(condition: Term, claim: Term) -> Term:
    return claim if condition is TRUE_TERM else make("Implies", condition, claim)


def all_of(claims: Sequence[Term]) -> Term:
    return reduce(partial(make, "And"), claims, TRUE_TERM)


class Quantifiers(Formulas):
    def __init__(self, table: Table) -> None:
        super().__init__(table)
        for method in self.witnesses_in, self._divisors_in:
            setattr(self, method.__name__, cache(method))

    def opaque(self, term: Term) -> Link:
        members = self.table.members(term)
        if len(members) < len(term.free) or (members and term.head not in ("allArrays", "allBits", "delayed")):
            raise Inexpressible(ANY_SIZE)
        formula = self._formula(term, members, self.held(term) + self._divisors(term))
        if term.head == "allPartitions":
            self.table.extents[formula] = Extent(make("failingCells", *term.args), 1, make("some_cell", *term.args))
        self.table.name(formula, term)
        return Link(term, formula)

    def _formula(self, term: Term, members: tuple[Member, ...], held: Held) -> Formula:
        args, name = (term, members, held), str(term.mark)
        if term.head == "allPartitions":
            return self.logic.formula(
                ForAlgebras(Sort(WORLDS), not term.args[0].count, Closure(self._of_algebra, args), "")
            )
        if term.head == "allSets":
            return self.logic.formula(ForSets(self.frame(term.args[0]), Closure(self._of_set, args), name))
        if term.head == "delayed":
            return self.logic.formula(ForVectors((), Closure(self._of_nothing, args)))
        frames = self._frames(unpacked(term)[0])
        return self.logic.formula(ForVectors(frames, Closure(self._of_vectors, args), name, term.head == "allBits"))

    def frame(self, size: Term) -> Frame:
        return self._frames([size])[0]

    def _frames(self, sizes: Sequence[Term]) -> tuple[Frame, ...]:
        if sorts := [self.table.sort_of(size) for size in reversed(sizes) if size.head != LITERAL]:
            return (indexed_by(sorts),) * places(sizes)
        return (Algebra.finest(sizes[-1].count) if sizes[-1].count > 1 else LINE,) * places(sizes[:-1])

    # What a term depends on.

    def held(self, term: Term) -> Held:
        return tuple(self._value(self._owner(each)) for each in self.witnesses_in(term))

    def witnesses_in(self, term: Term) -> tuple[Term, ...]:
        """The outermost ones."""
        if term.head in WITNESSES and not term.loose:
            return () if term.head == "failing" else (term,)
        return tuple(dict.fromkeys(each for part in term.args for each in self.witnesses_in(part)))

    def _divisors_in(self, term: Term) -> tuple[Term, ...]:
        own = [each for each in term.args[1:] if term.head == "over" and not (each.loose or each.free)]
        inner = (each for part in term.args if part.divides for each in self._divisors_in(part))
        return tuple(dict.fromkeys([*own, *inner]))

    def _divisors(self, term: Term) -> Held:
        """Those that are known to be positive here. Each rule about the quantifier then assumes that they are."""
        found = map(self.fraction, self._divisors_in(term) if term.head == "allArrays" else ())
        polys = [x.poly for x in found if not x.factors and x.poly.value() is None]
        return tuple(Quotient(UNIT, (Factor(x, True),)) for x in polys if self.knows(self.logic.positive(x)))

    def _owner(self, witness: Term) -> Formula:
        if witness.head == "failingCells":
            return self.table.sort_of(witness)
        return self.table.owners.get(witness) or self.link(make("allArrays", *witness.args, mark=witness.mark)).formula

    def _value(self, formula: Formula) -> object:
        """Of its witness."""
        node = self.logic.nodes[formula]
        if isinstance(node, ForVectors):
            return tuple(witnesses(self.logic, formula, node.frames, node.binary))
        if isinstance(node, ForSets):
            return Unknown(node.frame, formula)
        return tuple(witnesses(self.logic, formula, [indexed_by([formula, WORLDS])], True))

    def entry(self, term: Term, binary: bool) -> Poly | None:
        if term.head == STRAY:
            assert isinstance(term.mark, Witness)
            moved = ((sort, self.table.label_of(x)) for (sort, _), x in zip(term.mark.indices, term.args, strict=True))
            return self.logic.atom(replace(term.mark, indices=tuple(moved)))
        formula = self._owner(term.args[0])
        node, position, labels = self.logic.nodes[formula], 0, []
        for size, place in zip(self.table.counterexamples[formula].sizes, term.args[1:], strict=True):
            if size.head != LITERAL:
                labels.append((self.table.sort_of(size), self.table.label_of(place)))
            elif place.head == LITERAL and place.count < size.count:
                position = position * size.count + place.count
            else:
                raise Inexpressible(ANY_SIZE)
        if binary and isinstance(node, ForVectors) and not node.binary:
            return None
        indices = tuple(reversed(labels) if isinstance(node, ForVectors) else labels)
        return self.logic.atom(Witness(formula, position, binary, indices))

    # Bodies.

    def apart(self, term: Term) -> Formula:
        """With no facts."""
        self.facts, self.asked = frozenset(), set()
        return self.link(term).formula

    def _of_algebra(self, term: Term, _: object, __: Held, frame: Frame) -> Formula:
        cell, world = variable("cell", NAT), variable("world", NAT)
        inside = function(cell, function(world, make("bit", call(make("failingTable", *term.args), cell, world))))
        return self.apart(call(term.args[2], make("failingCells", *term.args), inside))

    def _of_nothing(self, term: Term, members: tuple[Member, ...], _: Held) -> Formula:
        return self.apart(self.table.at(term, members).args[0])

    def _of_set(self, term: Term, _: object, __: Held, s: Set) -> Formula:
        return self.apart(call(term.args[1], self.collection(term.args[0], s)))

    def _of_vectors(self, term: Term, members: tuple[Member, ...], held: Held, *vectors: Vector) -> Formula:
        formula = self._formula(term, members, held)
        test = unpacked(self.table.formula(formula))[1]
        return self.apart(provided(self.properness((held, vectors)), call(test, self.instance(formula, vectors))))

    # The kernel's values as terms.

    def properness(self, value: object) -> Term:
        """That the factors in it are proper."""
        factors = ((self.table.poly(each.poly), each.positive) for each in factors_in(value))
        return all_of([make("Less", ZERO, f) if up else negation(make("Equal", f, ZERO)) for f, up in factors])

    def instance(self, formula: Formula, vectors: Sequence[Vector]) -> Term:
        """The vectors as an array for the quantifier."""
        counterexample, sizes = self.table.counterexamples[formula]
        if tuple(vectors) == self._value(formula):
            return counterexample
        return self.array(sizes, [x for vector in vectors for x in vector.entries])

    def array(self, sizes: Sequence[Term], scalars: Sequence[Scalar]) -> Term:
        entries = list(map(self.scalar, scalars))
        names = [
            self.table.current(self.table.sort_of(x)) if x.head != LITERAL else variable(("place", k), NAT)
            for k, x in enumerate(sizes)
        ]
        for size, name in reversed(list(zip(sizes, names, strict=True))):
            if size.head == LITERAL:
                entries = [picked(name, entries[k : k + size.count]) for k in range(0, len(entries), size.count)]
        return reduce(lambda body, name: function(name, body), reversed(names), entries[0])

    def scalar(self, x: Scalar) -> Term:
        top, bottom = as_quotient(x)
        return reduce(partial(make, "over"), (self.table.poly(each.poly) for each in bottom), self.table.poly(top))

    def collection(self, size: Term, s: Set) -> Term:
        """A witness, or one of the sets that `set_instance` makes."""
        if isinstance(s, Unknown):
            return self.table.counterexamples[s.name].term
        x = variable("member", VECTOR)
        return function(x, self._holds(size, s, x))

    def _holds(self, size: Term, s: Set, x: Term) -> Term:
        place = variable("place", NAT)
        match s:
            case Point():
                y = self.array([size], s.vector.entries)
                if size.head == LITERAL:
                    return all_of([make("Equal", call(x, literal(k)), call(y, literal(k))) for k in range(size.count)])
                return make("every", size, function(place, make("Equal", call(x, place), call(y, place))))
            case Intersection():
                return all_of([self._holds(size, part, x) for part in s.parts])
            case Union():
                return negation(all_of([negation(self._holds(size, part, x)) for part in s.parts]))
            case Outside():
                return negation(self._holds(size, s.inner, x))
        assert isinstance(s, Posi)
        return make(
            "belongs", size, make("Cone", size, self.collection(size, s.inner)), function(place, call(x, place))
        )
