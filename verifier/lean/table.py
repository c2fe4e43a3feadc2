"""The term of Lean for each formula, atom and label of the kernel."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache, partial, reduce
from typing import NamedTuple

from flint import fmpq

from verifier.core.numbers import ONE, Real
from verifier.core.polynomials import Atom, Poly
from verifier.kernel.logic import (
    CURRENT,
    TRUE,
    Choice,
    Closure,
    Conjunction,
    Every,
    Exponential,
    ForAlgebras,
    Formula,
    ForSets,
    ForVectors,
    Inverse,
    Least,
    Logarithm,
    Logic,
    Member,
    Named,
    Positive,
    Power,
    Product,
    Root,
    Same,
    Sum,
    Witness,
)
from verifier.lean.terms import (
    ANY_SIZE,
    ARRAY,
    FREE,
    LITERAL,
    NAT,
    QUANTIFIERS,
    STRAY,
    TRUE_TERM,
    ZERO,
    Inexpressible,
    Term,
    balanced,
    call,
    function,
    literal,
    make,
    nat,
    substituted,
    variable,
)

_SORTS_APART = 1_000
_RING = ("plus", "times", "minus")
_OVER = {Sum: "total", Product: "multiplied", Least: "least"}


class Extent(NamedTuple):
    """A sort has `size` members, and `enough` proves that this is at least `least`."""

    size: Term
    least: int
    enough: Term


class Counterexample(NamedTuple):
    """The witness of a quantifier, as a function of indices. Each of its sizes is a number, or a sort's count."""

    term: Term
    sizes: tuple[Term, ...]


class Table:
    def __init__(self, logic: Logic) -> None:
        self.logic = logic
        self.extents: dict[int, Extent] = {}
        self.counterexamples: dict[Formula, Counterexample] = {}
        self.owners: dict[Term, Formula] = {}  # the quantifier of each witness
        self.formulas: dict[Term, Formula] = {TRUE_TERM: TRUE}
        self.terms: dict[Formula, Term] = {TRUE: TRUE_TERM}
        self._labels: dict[Term, int] = {}
        self._sorts: dict[Term, int] = {}
        for method in self.poly, self._atom, self.identity, self.label:
            setattr(self, method.__name__, cache(method))

    def formula(self, formula: Formula) -> Term:
        if formula not in self.terms:
            self.name(formula, self._formula(formula))
        return self.terms[formula]

    def name(self, formula: Formula, term: Term) -> None:
        self.terms[formula], self.formulas[term] = term, formula
        if term.head in QUANTIFIERS:
            self.counterexamples[formula] = found = _counterexample(term)
            self.owners[found.term] = formula

    def _formula(self, formula: Formula) -> Term:
        if formula < 0:
            return make("Not", self.formula(-formula))
        match node := self.logic.nodes[formula]:
            case Positive(poly):
                return make("Less", ZERO, self.poly(poly))
            case Conjunction(parts):
                return reduce(lambda rest, part: make("And", part, rest), map(self.formula, reversed(parts)))
            case Every(sort, body):
                return make("every", self.extents[sort].size, function(self.current(sort), self.formula(body)))
            case ForVectors() | ForAlgebras() | ForSets() if is_ours(node):
                term, members, _ = node.body.args
                assert isinstance(term, Term) and isinstance(members, tuple)
                return self.at(term, members)
        raise Inexpressible(f"its proof has a formula of the kind {type(node).__name__}, which has no lemma in Lean")

    def poly(self, poly: Poly) -> Term:
        summands = [
            reduce(partial(make, "times"), [number(weight)] * (weight != ONE or not atoms) + [*map(self._atom, atoms)])
            for atoms, weight in sorted(poly.terms.items(), key=lambda each: each[0])
        ]
        return balanced(summands or [ZERO], lambda _, x, y: make("plus", x, y))

    def _atom(self, atom: Atom) -> Term:
        match meaning := self.logic.atoms[atom]:
            case Witness():
                entry = self._entry(meaning) or make(STRAY, *(self.label(*x) for x in meaning.indices), mark=meaning)
                return make("bit", entry) if meaning.binary else entry
            case Choice(condition, then, otherwise):
                return make("choose", self.formula(condition), self.poly(then), self.poly(otherwise))
            case Inverse(poly):
                return make("inverse", self.poly(poly))
            case Root(poly, index):
                return make("root", literal(index), self.poly(poly))
            case Logarithm(poly) | Exponential(poly):
                return make("log" if isinstance(meaning, Logarithm) else "exp", self.poly(poly))
            case Same(members):
                ordered = sorted(members, key=lambda each: each.label)
                return make("bit", make("identical", *(self.label(each.sort, each.label) for each in ordered)))
            case Power(base, exponent):
                return make("power", self.poly(base), self.poly(exponent))
            case Sum(sort, poly) | Product(sort, poly) | Least(sort, 1, poly):
                head = _OVER[type(meaning)]
                return make(head, self.extents[sort].size, function(self.current(sort), self.poly(poly)))
        raise Inexpressible(f"its proof has a number of the kind {type(meaning).__name__}, which has no lemma in Lean")

    def _entry(self, witness: Witness) -> Term | None:
        if not is_ours(self.logic.nodes[witness.formula]) or self.formula(witness.formula).head not in QUANTIFIERS:
            return None
        term, sizes = self.counterexamples[witness.formula]
        labels, position, found = dict(witness.indices), witness.position, []
        if not 0 <= position < places(sizes):
            return None
        for size in reversed(sizes):
            if size.head == LITERAL:
                position, place = divmod(position, size.count)
                found.append(literal(place))
            else:
                found.append(self.label(sort := self.sort_of(size), labels[sort]))
        return call(term, *reversed(found))

    # Sorts and labels; see NOTE(sorts).

    def sort_of(self, count: Term) -> int:
        for sort, extent in self.extents.items():
            if extent.size is count:
                return sort
        raise Inexpressible(ANY_SIZE)

    def members(self, term: Term) -> tuple[Member, ...]:
        """The current ones that it depends on."""
        return tuple(Member(sort, CURRENT) for sort in self.extents if self.current(sort) in term.free)

    def at(self, term: Term, members: Sequence[Member]) -> Term:
        return substituted(term, {self.current(each.sort): self.label(each.sort, each.label) for each in members})

    def current(self, sort: int) -> Term:
        return variable(("current", sort), NAT)

    def label(self, sort: int, label: int) -> Term:
        node = self.logic.nodes[label]
        if isinstance(node, Named) and isinstance(node.key, int) and node.key < 0:
            self._labels[outer := variable(("outer", sort, label), NAT)], self._sorts[outer] = label, sort
            return outer
        if label == CURRENT:
            return self.current(sort)
        if isinstance(node, Named) and isinstance(node.key, int) and 0 < node.key <= self.extents[sort].least:
            return literal(node.key - 1)
        if isinstance(node, Every) and node.sort == sort:
            term = substituted(make("failing", *self.formula(label).args), self.outermost())
        else:
            term = make("anyone", literal(label * _SORTS_APART + list(self.extents).index(sort)))
        self._labels[term] = label
        self._sorts[term] = sort
        return term

    def label_of(self, term: Term) -> int:
        if term.head == LITERAL:
            return self.logic.formula(Named(term.count + 1))
        return self._labels.get(term, CURRENT) if term.head == FREE else self._labels[term]

    def sort_among(self, members: Sequence[Term]) -> int:
        """Of members that are not both numbers."""
        known = {self.current(sort): sort for sort in self.extents} | self._sorts
        for sort in (known[each] for each in members if each in known):
            return sort
        raise Inexpressible(ANY_SIZE)

    def within(self, sort: int, member: Term) -> Term:
        """A proof that the member is one of the sort. Of a variable, it is a hypothesis."""
        count, least, enough = self.extents[sort]
        if member.head == FREE:
            return variable(("within", member), make("Below", member, count))
        if member.head == "failing":
            return make("failing_below", *member.args, self.within(sort, literal(0)))
        place = member if member.head == LITERAL else literal(0)
        if place.count >= least:
            raise Inexpressible("it names an agent or a world that not every size has")
        return make("literal_below", place, literal(least), count, enough, make("computed"))

    def outermost(self) -> dict[Term, Term]:
        """What the current members stand for outside all binders."""
        anyone, values = make("anyone", literal(CURRENT)), dict[Term, Term]()
        for sort in self.extents:
            values |= {self.current(sort): anyone, self.within(sort, self.current(sort)): self.within(sort, anyone)}
        return values

    def throughout(self, sort: int, proof: Term) -> Term:
        """From a proof about the current member, one about all."""
        member = self.current(sort)
        return function(member, function(self.within(sort, member), proof))

    def identity(self, left: Term, right: Term) -> Term:
        """A proof that the two sides multiply out to the same."""
        if left is right:
            return make("same", left)
        keys: dict[Term, int] = {}

        @cache
        def quoted(term: Term) -> Term:
            if term.head in _RING:
                return make(f"Expression.{term.head}", *map(quoted, term.args))
            if term.head in ("nat", "ratio"):
                return make(f"Expression.{term.head}", *term.args)
            return make("Expression.atom", literal(2 * keys.setdefault(term, len(keys)) + (term.head == "bit")))

        sides = quoted(left), quoted(right)
        leaves = [make("Atoms.one", each.args[0] if each.head == "bit" else each) for each in keys or [ZERO]]
        atoms = balanced(leaves, lambda k, low, high: make("Atoms.two", literal(2 * k), low, high))
        return make("identity", left, right, atoms, *sides, make("same", left), make("same", right), make("computed"))


def is_ours(node: object) -> bool:
    """Whether it is a quantifier that stands for a term of Lean."""
    body = getattr(node, "body", None)
    return isinstance(body, Closure) and bool(body.args) and isinstance(body.args[0], Term)


def unpacked(term: Term) -> tuple[tuple[Term, ...], Term]:
    """The sizes and the body of a quantifier over arrays or over bits."""
    if term.head == "allArrays":
        return term.args[:3], term.args[3]
    (count, test), array, place = term.args, variable("array", ARRAY), variable("place", NAT)
    bits = function(place, make("bit", make("cut", count, call(array, literal(0), literal(0)), place)))
    return (literal(1), literal(1), count), function(array, call(test, bits))


def _counterexample(term: Term) -> Counterexample:
    if term.head == "allPartitions":
        return Counterexample(make("failingTable", *term.args), (make("failingCells", *term.args), term.args[1]))
    if term.head == "allSets":
        return Counterexample(make("failingSet", *term.args, mark=term.mark), ())
    sizes, test = unpacked(term)
    return Counterexample(make("counterexample", *sizes, test, mark=term.mark), sizes)


def rational(value: Real) -> fmpq:
    if not isinstance(value, fmpq):
        raise Inexpressible("its proof has an irrational number, which has no lemma in Lean")
    return value


def ratio(value: fmpq) -> Term:
    size = make("ratio", literal(abs(int(value.p))), literal(int(value.q) - 1))
    return make("minus", size) if value < 0 else size


def number(value: Real) -> Term:
    value = rational(value)
    return nat(int(value.p)) if value.q == 1 and value >= 0 else ratio(value)


def places(sizes: Sequence[Term]) -> int:
    """How many entries an array has along those of its sizes that are numbers."""
    return math.prod(size.count for size in sizes if size.head == LITERAL)
