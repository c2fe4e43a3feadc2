"""First-order formulas about real numbers, kept in a table so that equal ones have one number.

A formula is the number of a node, or the negative of one for its negation. So formulas serve as literals too.

NOTE(sorts): a proof for any size has sorts of worlds, agents and vertices, and one of cells for each algebra that is a
variable. A sort is finite and not empty. Its members are named by labels. The label CURRENT is the index that `Every`,
`Sum` and their like bind, so a gamble is one expression in it. Outside such a binder it is a member like any other, but
nothing is evaluated there: a binder's body is evaluated at a label of its own, which `abstracted` then makes CURRENT.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Generic, NamedTuple, TypeVar, cast

from verifier.core.algebra import Algebra
from verifier.core.clock import Clock
from verifier.core.errors import Undecided
from verifier.core.numbers import ONE, Real
from verifier.core.polynomials import UNIT, Atom, Factor, Poly, Quotient, Scalar, as_quotient, combination, minus
from verifier.core.polynomials import product, quotient, times, without
from verifier.kernel.data import Data, factors_in

T = TypeVar("T")
V = TypeVar("V", covariant=True)
Formula = int
TRUE, FALSE = 1, -1
WORLDS = CURRENT = TRUE
AGENTS, VERTICES = 2, 3  # further sorts and labels take the number of the formula that gave rise to them
_FORMULAS = {"body", "condition", "defined", "formula", "guard"}  # no value holds a formula but in such a field


class Captured(Undecided):
    """Two indices of one sort are needed at once."""


class Partial(NamedTuple, Generic[V]):
    """The value means nothing where `defined` is false."""

    value: V
    defined: Formula = TRUE


class Sort(Data):
    number: int
    incidence: Scalar = ONE  # for a sort of cells: 1 if the current cell holds the current world, and else 0
    others: tuple[int, ...] = ()  # for a variable that stands for a list: the further sorts that it has an index of


class Member(Data):
    sort: int
    label: int


class Binding(Data):
    sort: int

    def binds(self) -> tuple[int, ...]:
        return (self.sort,)


Frame = Algebra | Sort


class Closure(Data, Generic[T]):
    """A function of the kernel with its first arguments. Equal closures give equal results.

    NOTE(closures): a proof can take a quantifier from behind its guard, so the first arguments may be any proper ones:
    a "probability" may be negative, and so may a scale. Even then the result must depend only on what the further
    arguments are worth, and not on how they are written. Else `instance` and `witness` would contradict each other.
    """

    function: Callable[..., T]
    args: tuple[object, ...]

    def __call__(self, *rest: object) -> T:
        return self.function(*self.args, *rest)


class Positive(Data):
    poly: Poly


class Conjunction(Data):
    parts: tuple[Formula, ...]


class Every(Binding):
    body: Formula


class ForVectors(Data):
    """The body holds of all vectors, one on each frame. If `binary`, it holds unless each entry is 0 or 1."""

    frames: tuple[Frame, ...]
    body: Closure[Formula]
    name: str = ""  # of the user's variable, as a guide to provers
    binary: bool = False


class ForItems(Data):
    items: tuple[object, ...]
    body: Closure[Formula]
    name: str


class ForAlgebras(Data):
    """Over the partitions of the worlds or, if `partial`, of any set of them that is not empty."""

    worlds: Frame
    partial: bool
    body: Closure[Formula]
    name: str


class HasInfimum(Data):
    """Some set of numbers has a member and a lower bound. Its infimum is then the first `Witness` of this formula."""

    some: Closure[Formula]  # given a test of a vector, whether a member passes it


class ForSets(Data):
    frame: Frame
    body: Closure[Formula]
    name: str


class Belongs(Data):
    """The vector is in a set that has no formula of its own."""

    set: Data
    vector: Data


class Named(Data):
    """False. It serves only as a name: with a key k above 0, of a sort, or of the k-th member of any sort."""

    key: object


Node = Positive | Conjunction | Every | ForVectors | ForItems | ForAlgebras | ForSets | HasInfimum | Belongs | Named


class Witness(Data):
    """An entry of a counterexample to the formula, if it has one; else any number.

    It is Hilbert's epsilon, so two quantifiers that have the same counterexamples have the same witness.
    """

    formula: Formula
    position: int
    binary: bool = False
    indices: tuple[tuple[int, int], ...] = ()  # sorts, each with a label


class Choice(Data):
    condition: Formula
    then: Poly
    otherwise: Poly


class Root(Data):
    """The real root that has the sign of the polynomial, whatever the index."""

    poly: Poly
    index: int


class Inverse(Data):
    """0 at 0."""

    poly: Poly


class Logarithm(Data):
    """Any number unless the polynomial is positive."""

    poly: Poly


class Exponential(Data):
    poly: Poly


class Power(Data):
    """0 where the power has no value."""

    base: Poly
    exponent: Poly


class Same(Data):
    """1 if the two members are one, and else 0."""

    members: frozenset[Member]


class Sum(Binding):
    poly: Poly


class Product(Binding):
    poly: Poly


class Least(Binding):
    """Among the members that meet the guard; 0 if none does."""

    guard: Formula
    poly: Poly


Meaning = Witness | Choice | Root | Inverse | Logarithm | Exponential | Power | Same | Sum | Product | Least


class Logic:
    """The table of formulas and atoms."""

    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.nodes: list[Node] = [Conjunction(()), Conjunction(()), Named(AGENTS), Named(VERTICES)]
        self.atoms: dict[Atom, Meaning] = {}
        self.varies: dict[Atom, frozenset[int]] = {}  # the sorts on whose current member it depends
        self._numbers: dict[Node | Meaning, int] = {Named(sort): sort for sort in (AGENTS, VERTICES)}
        self._indexed, self._depth = False, 0  # whether any member has been named, and how many binders are open
        for method in self._members_in, self._formula_moved, self._atom_moved, self._data_moved:  # parts are shared
            setattr(self, method.__name__, cache(method))

    def formula(self, node: Node) -> Formula:
        number = self._numbers.setdefault(node, len(self.nodes))
        if number == len(self.nodes):
            self.clock.tick()
            self.nodes.append(node)
        return number

    def atom(self, meaning: Meaning) -> Poly:
        if meaning not in self._numbers:
            binary = isinstance(meaning, Same) or (isinstance(meaning, Witness) and meaning.binary)
            self._indexed |= isinstance(meaning, Same) or (isinstance(meaning, Witness) and bool(meaning.indices))
            atom = (len(self.atoms) + 1) * (-1 if binary else 1)
            self._numbers[meaning], self.atoms[atom], self.varies[atom] = atom, meaning, self.sorts(meaning)
        return Poly({(self._numbers[meaning],): ONE})

    # Connectives. They stop at a part that settles them, so that it can guard the making of the later ones.

    def all_of(self, parts: Iterable[Formula]) -> Formula:
        kept: dict[Formula, None] = {}
        for part in parts:
            if part == FALSE:
                return FALSE
            if part != TRUE:
                kept[part] = None
        return next(iter(kept), TRUE) if len(kept) < 2 else self.formula(Conjunction(tuple(kept)))

    def any_of(self, parts: Iterable[Formula]) -> Formula:
        return -self.all_of(-part for part in parts)

    def both(self, *parts: Formula) -> Formula:
        return self.all_of(parts)

    def either(self, *parts: Formula) -> Formula:
        return self.any_of(parts)

    def given(self, guard: Formula, rest: Callable[[], Formula]) -> Formula:
        """Both, where the rest may make no sense if the guard is false."""
        return FALSE if guard == FALSE else self.both(guard, rest())

    def same(self, first: Formula, second: Formula) -> Formula:
        return self.both(self.either(-first, second), self.either(first, -second))

    def every(self, sort: int, body: Formula) -> Formula:
        return self.formula(Every(sort, body)) if sort in self.sorts(self.nodes[abs(body)]) else body

    # Comparisons.

    def positive(self, poly: Poly) -> Formula:
        value = poly.value()
        return self.formula(Positive(poly)) if value is None else TRUE if value > 0 else FALSE

    def zero(self, poly: Poly) -> Formula:
        return self.both(-self.positive(poly), -self.positive(-poly))

    def above(self, x: Scalar, y: Scalar) -> Formula:
        """x > y. Each factor of unknown sign splits it into two cases."""
        gap = minus(x, y)
        if not isinstance(gap, Quotient):
            return TRUE if gap > 0 else FALSE
        up, down = self.positive(gap.top), None
        for factor in dict.fromkeys(gap.bottom):
            if not factor.positive and gap.bottom.count(factor) % 2:
                plus, down = self.positive(factor.poly), down or self.positive(-gap.top)
                up, down = (self.either(self.both(plus, a), self.both(-plus, b)) for a, b in ((up, down), (down, up)))
        return up

    def at_least(self, x: Scalar, y: Scalar) -> Formula:
        return -self.above(y, x)

    def equal(self, x: Scalar, y: Scalar) -> Formula:
        return self.zero(as_quotient(minus(x, y)).top)

    def proper(self, value: object) -> Formula:
        """See NOTE(proper)."""
        return self.all_of(self.positive(f.poly) if f.positive else -self.zero(f.poly) for f in factors_in(value))

    # Numbers that need the table.

    def divide(self, x: Scalar, y: Scalar, positive: bool = False) -> Scalar:
        """Where y is not 0; if `positive`, where y is above 0. No factor of the result depends on an index."""
        if not isinstance(y, Quotient):
            return times(x, ONE / y)
        x = as_quotient(x)
        top = product([x.top, *(factor.poly for factor in without(y.bottom, x.bottom))])
        bottom, value = without(x.bottom, y.bottom), y.top.value()
        if value is not None:
            return times(quotient(top, bottom), ONE / value)
        if self.sorts(y.top):
            return quotient(top * self.atom(Inverse(y.top)), bottom)
        return quotient(top, [*bottom, Factor(y.top, positive and all(factor.positive for factor in y.bottom))])

    def choice(self, condition: Formula, then: Poly, otherwise: Poly) -> Poly:
        if abs(condition) == TRUE or then == otherwise:
            return then if condition == TRUE else otherwise
        return self.atom(Choice(condition, then, otherwise))

    def choose(self, condition: Formula, then: Scalar, otherwise: Scalar) -> Scalar:
        """Only the factors of the chosen one need be proper."""
        if abs(condition) == TRUE:
            return then if condition == TRUE else otherwise
        x, y = as_quotient(then), as_quotient(otherwise)
        top = self.choice(condition, x.top, y.top)
        if x.bottom == y.bottom:
            return quotient(top, x.bottom)
        bottom = self.choice(condition, *(product(factor.poly for factor in each.bottom) for each in (x, y)))
        return self.divide(quotient(top), quotient(bottom), all(factor.positive for factor in x.bottom + y.bottom))

    def flat(self, x: Scalar) -> Poly:
        """Where its factors are proper."""
        top, bottom = as_quotient(x)
        return product([top, *(self.atom(Inverse(factor.poly)) for factor in bottom)])

    def identical(self, one: Member, other: Member) -> Poly:
        return UNIT if one == other else self.atom(Same(frozenset([one, other])))

    def sum_over(self, sort: int, poly: Poly) -> Poly:
        """What does not depend on the index moves out of the sum. A factor `Same` leaves only one term of it."""
        parts: list[tuple[Real, Poly]] = []
        for monomial, weight in poly.terms.items():
            inside = tuple(atom for atom in monomial if sort in self.varies[atom])
            outside = tuple(atom for atom in monomial if atom not in inside)
            pairs = (each.members for each in map(self.atoms.__getitem__, inside) if isinstance(each, Same))
            if labels := [each.label for pair in pairs for each in pair if each.label != CURRENT]:
                parts += ((weight / len(labels), self.poly_at(Poly({monomial: ONE}), sort, x)) for x in labels)
            else:
                parts.append((weight, Poly({outside: ONE}) * self.atom(Sum(sort, Poly({inside: ONE})))))
        return combination(parts)

    # Indices; see NOTE(sorts).

    def abstracted(self, sort: int, at: Callable[[Member], T]) -> T:
        """The value at the current member. No proof can name the label that it is computed at."""
        self._indexed, self._depth = True, self._depth + 1
        try:
            member = Member(sort, self.formula(Named(-self._depth)))
            return self.moved(at(member), member, CURRENT)
        finally:
            self._depth -= 1

    def throughout(self, sort: int, test: Closure[Formula]) -> Formula:
        """Of each member. A body that needs another index of the sort waits in a quantifier over nothing."""

        def later(member: Member) -> Formula:
            return self.formula(ForVectors((), Closure(test.function, (*test.args, member))))

        try:
            return self.every(sort, self.abstracted(sort, lambda member: Partial(None, test(member))).defined)
        except Captured:
            return self.every(sort, self.abstracted(sort, lambda member: Partial(None, later(member))).defined)

    def sorts(self, value: object) -> frozenset[int]:
        if isinstance(value, Poly):
            return frozenset().union(*map(self.varies.__getitem__, value.atoms()))
        return frozenset(member.sort for member in self.members(value) if member.label == CURRENT)

    def members(self, value: object) -> frozenset[Member]:
        """Those that are free in it."""
        if not self._indexed or isinstance(value, Sort) or not isinstance(value, Data | Poly | tuple | frozenset):
            return frozenset()
        if isinstance(value, Data):
            return self._members_in(value)
        parts = map(self.atoms.__getitem__, value.atoms()) if isinstance(value, Poly) else self._parts(value)
        return frozenset().union(*map(self.members, parts))

    def _members_in(self, value: Data) -> frozenset[Member]:
        if isinstance(value, Member):
            return frozenset([value])
        if isinstance(value, Witness):
            return frozenset(Member(*each) for each in value.indices) | self.members(self._subject(value))
        parts = (self.nodes[abs(x)] for x in value.parts) if isinstance(value, Conjunction) else self._parts(value)
        return frozenset().union(*map(self.members, parts)) - {Member(sort, CURRENT) for sort in value.binds()}

    def _subject(self, witness: Witness) -> Node | None:
        """None where its formula is a mere name."""
        node = self.nodes[abs(witness.formula)]
        return None if isinstance(node, Positive | Conjunction | Every) else node

    def _parts(self, value: Data | Iterable[object]) -> Iterable[object]:
        return (self.nodes[abs(cast(int, x))] if is_formula else x for is_formula, x in _fields(value))

    def formula_at(self, formula: Formula, sort: int, label: int) -> Formula:
        return self._formula_moved(formula, Member(sort, CURRENT), label)

    def poly_at(self, poly: Poly, sort: int, label: int) -> Poly:
        return self.moved(poly, Member(sort, CURRENT), label)

    def moved(self, value: T, old: Member, label: int) -> T:
        """With the label in place of the old member."""
        if old not in self.members(value):
            return value
        result: object
        if isinstance(value, Poly):
            factors = ([UNIT, *(self._atom_moved(atom, old, label) for atom in m)] for m in value.terms)
            result = combination(zip(value.terms.values(), map(product, factors), strict=True))
        elif isinstance(value, Quotient):
            result = quotient(self.moved(value.top, old, label))
            for poly, positive in value.bottom:
                result = self.divide(result, quotient(self.moved(poly, old, label)), positive)
        else:
            result = (self._data_moved if isinstance(value, Data) else self._rebuilt)(cast(Data, value), old, label)
        return cast(T, result)

    def _data_moved(self, value: Data, old: Member, label: int) -> object:
        if label == CURRENT and old.sort in value.binds():
            raise Captured("a sum or a list within another depends on the outer one's index")
        return Member(old.sort, label) if isinstance(value, Member) else self._rebuilt(value, old, label)

    def _rebuilt(self, value: Data | Iterable[object], old: Member, label: int) -> object:
        parts = [
            self._formula_moved(cast(int, x), old, label) if is_formula else self.moved(x, old, label)
            for is_formula, x in _fields(value)
        ]
        kind = cast(Callable[..., object], type(value))
        return kind(parts) if kind in (tuple, frozenset) else kind(*parts)

    def _formula_moved(self, formula: Formula, old: Member, label: int) -> Formula:
        if formula < 0:
            return -self._formula_moved(-formula, old, label)
        if old not in self.members(node := self.nodes[formula]):
            return formula
        if isinstance(node, Conjunction):
            return self.all_of(self._formula_moved(part, old, label) for part in node.parts)
        match node := self.moved(node, old, label):
            case Positive(poly):
                return self.positive(poly)
            case Every(sort, body):
                return self.every(sort, body)
        return self.formula(node)

    def _atom_moved(self, atom: Atom, old: Member, label: int) -> Poly:
        if old not in self.members(meaning := self.atoms[atom]):
            return Poly({(atom,): ONE})
        if isinstance(meaning, Witness):
            indices = tuple((old.sort, label) if Member(*each) == old else each for each in meaning.indices)
            formula = self._formula_moved(meaning.formula, old, label) if self._subject(meaning) else meaning.formula
            return self.atom(Witness(formula, meaning.position, meaning.binary, indices))
        match meaning := self.moved(meaning, old, label):
            case Choice(condition, then, otherwise):
                return self.choice(condition, then, otherwise)
            case Sum(sort, poly):
                return self.sum_over(sort, poly)
            case Same(members) if len(members) == 1:
                return UNIT
        return self.atom(meaning)


def _fields(value: Data | Iterable[object]) -> Sequence[tuple[bool, object]]:
    """Each, with whether it is a formula."""
    parts, names = value.fields() if isinstance(value, Data) else value, getattr(value, "__match_args__", None)
    return [(names is not None and names[k] in _FORMULAS and type(x) is int, x) for k, x in enumerate(parts)]
