"""Typed terms: what a claim is at one size, once functions, lists and overloading are gone.

The evaluator and the encoder each give these terms a meaning, separately. Every term may lack a value; so does an
operation on such a term, except that connectives and quantifiers follow strong Kleene logic.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from operator import attrgetter
from typing import Any

from flint import fmpq

from verifier.core.algebra import Algebra
from verifier.core.errors import NotConstant, Span
from verifier.core.keys import Keys, keys_of, stray_key
from verifier.core.numbers import Irrational


class Kind(Enum):
    CLAIM = "a claim"
    NUMBER = "a number"
    EVENT = "an event"
    ALGEBRA = "an algebra"
    GAMBLE = "a gamble"
    PROBABILITY = "a probability"
    VALUES = "a set of values"
    CREDAL = "a credal set"
    GAMBLES = "a set of gambles"
    ALGEBRAS = "a set of algebras"
    RULE = "a rule"
    RULES = "a set of rules"

    __hash__ = object.__hash__


MEMBER_KIND = {
    Kind.VALUES: Kind.NUMBER,
    Kind.CREDAL: Kind.PROBABILITY,
    Kind.GAMBLES: Kind.GAMBLE,
    Kind.ALGEBRA: Kind.EVENT,
    Kind.ALGEBRAS: Kind.ALGEBRA,
    Kind.RULES: Kind.RULE,
}
SET_KINDS = frozenset({Kind.VALUES, Kind.CREDAL, Kind.GAMBLES})
VECTOR_KINDS = frozenset({Kind.GAMBLE, Kind.PROBABILITY})


class Op(IntEnum):
    """Each comment gives the arguments and the meaning."""

    CONSTANT = auto()  # data: a truth value, Real, Event, Algebra or tuple of Reals; None for "no value"
    VARIABLE = auto()  # data: whatever the stage that made it needs
    IF = auto()  # claim, a, b
    REQUIRE = auto()  # a, b...: a, where every b has a value

    NOT = auto()
    AND = auto()
    OR = auto()  # data: EXISTS, if these are the instances of an `exists` over a list or a union
    IMPLIES = auto()
    IFF = auto()
    EACH = auto()  # the instances of a `forall` over a list; AND, except to the vacuity test
    FORALL = auto()  # domain; data: Body
    EXISTS = auto()  # domain; data: Body
    BIND = auto()  # claim; data: Binding, for explanations only
    HOLDS = auto()  # claim: true if it is true, else false
    STATEMENT = auto()  # claim: true unless it is false; data: Origin
    DEFINED = auto()
    COMPARE = auto()  # a, b: numbers, or gambles at every world; data: "<", "<=", "=", ">=" or ">"
    EQUAL = auto()  # two events, algebras or sets
    SUBSET = auto()  # two events, algebras or sets
    MEMBER = auto()  # x, set or algebra
    EMPTY = auto()
    CONVEX = auto()

    ADD = auto()  # these six act on numbers, and pointwise on gambles, where a number is a constant gamble
    MULTIPLY = auto()
    DIVIDE = auto()
    POWER = auto()
    MINIMUM = auto()
    MAXIMUM = auto()
    LOG = auto()
    EXP = auto()
    DIVERGENCE = auto()  # d, x, y: d, which is known to be positive, or 0 where x = y
    EXPECT = auto()  # probability, gamble
    ENTRY = auto()  # gamble; data: position
    INFIMUM = auto()  # set of values
    SUPREMUM = auto()
    COUNT = auto()  # set or event
    ONLY = auto()  # set: its one member; an input error if it has several

    VECTOR = auto()  # one number for each cell of the frame
    INDICATOR = auto()  # event, which cuts no cell of the frame
    COARSEN = auto()  # gamble: its value on each cell of the frame, where it must be constant
    PROB = auto()  # gamble or set of gambles: itself, if it holds only probabilities
    NORMALIZE = auto()  # gamble: divided by its total, if that gives a probability
    LIKELIHOOD = auto()  # gamble: itself, if it is nowhere negative
    MARGINAL = auto()  # gamble or set: totals on the cells of the frame

    WORLD = auto()  # data: an Event of one world, which was written as a world
    SELECT = auto()  # one claim for each world: the event where they are true
    SPACE = auto()  # algebra

    UNIVERSE = auto()  # all the members that the kind and frame allow
    ORTHANT = auto()  # the non-negative gambles other than 0
    PARTITIONS = auto()  # data: whether they may leave worlds out; frame: the worlds
    FINITE = auto()  # members; data: an Axis, if they are what one agent may believe on a grid
    BUILDER = auto()  # set; data: Body, true of the members that stay
    AGENT = auto()  # credal set, algebra; data: Label
    INTERVAL = auto()  # low, high
    UNION = auto()  # these three also act on events
    INTERSECTION = auto()
    COMPLEMENT = auto()
    HULL = auto()  # set: its finite mixtures
    POSI = auto()
    RAYS = auto()
    SUM = auto()  # sets: Minkowski
    SCALE = auto()  # number, set
    UPDATE = auto()  # credal set, likelihood: regular extension
    EXTENSION = auto()  # credal set, algebra: the probabilities on the frame that agree with a member on the algebra
    VALUES = auto()  # credal set, f, and perhaps an indicator B: p(f), or p(f * B) / p(B) where p(B) > 0
    EXTREME = auto()  # set: its extreme points
    DUAL = auto()  # set of gambles: the probabilities under which none has a negative expectation

    RULES = auto()  # data: Profiles; all the functions from them to the probabilities on the frame
    APPLY = auto()  # rule, one credence for each agent; data: Profiles, outside which it has no value


# These always have a value.
WHOLE_DOMAINS = frozenset({Op.CONSTANT, Op.VARIABLE, Op.UNIVERSE, Op.ORTHANT, Op.PARTITIONS, Op.RULES})


class Term:
    """Terms with one `key` are the same but for their spans. A term is `open` if it may hold a variable.

    `frame` is the algebra, itself a term, on whose cells a gamble, a probability or a set of them lives. The frame of
    an event is an algebra that holds it. A variable algebra has the worlds as its frame if it leaves none of them out.

    `keys` is the table that the key is from. Unless it is given, it is that of the frame or of an argument.
    """

    __slots__ = ("args", "data", "frame", "key", "keys", "kind", "op", "open", "span")

    def __init__(
        self,
        op: Op,
        kind: Kind,
        args: Sequence[Term] = (),
        data: Any = None,
        frame: Term | None = None,
        span: Span | None = None,
        keys: Keys | None = None,
    ) -> None:
        self.op, self.kind, self.args, self.data, self.frame, self.span = op, kind, tuple(args), data, frame, span
        self.open: bool = (
            op is Op.VARIABLE
            or any(arg.open for arg in args)
            or (frame is not None and frame.open)
            or (type(data) is Body and data.open)
        )
        keys = keys or (frame.keys if frame else None) or keys_of(self.args)
        self.keys: Keys | None = keys
        self.key: int
        if op is Op.CONSTANT and type(data) is bool:  # `TRUE` and `FALSE` serve with every table
            self.key = 1 + data
        elif keys is None:
            self.key = stray_key()
        elif op is Op.VARIABLE:
            self.key = keys.fresh()
        else:
            self.key = keys.of((op, kind, describe(data), frame and frame.key, *[arg.key for arg in args]))

    @property
    def algebra(self) -> Algebra:
        """The cells of the frame."""
        if self.frame is None or self.frame.op is not Op.CONSTANT:
            raise NotConstant("this needs the cells of an algebra that is a variable")
        cells: Algebra = self.frame.data
        return cells

    @property
    def dimension(self) -> int:
        return 1 if self.frame is None else len(self.algebra)

    def member(self, op: Op, data: Any) -> Term:
        """A constant or variable that could be a member of this domain."""
        frame = self if self.kind is Kind.ALGEBRA else self.frame
        if self.kind is Kind.ALGEBRAS and (op is Op.CONSTANT or self.data):
            frame = None
        return Term(op, MEMBER_KIND[self.kind], (), data, frame, keys=self.keys)


def describe(data: Any) -> Hashable:
    """A stand-in for data that is quick to hash. Data with equal stand-ins are equal."""
    if type(data) is fmpq:
        return int(data.p), int(data.q)
    if type(data) is tuple:
        if len(data) > 32 and set(map(type, data)) == {fmpq}:  # spares a long gamble a tuple for each entry
            return fmpq, *(tuple(map(int, map(attrgetter(part), data))) for part in "pq")
        return tuple(map(describe, data))
    if isinstance(data, Irrational):
        return frozenset(data.numerator.items()), frozenset(data.denominator.items())
    description: Hashable = getattr(data, "key", data)
    return description


class Body:
    """What a binder says of its variable, grounded afresh for each value so that values can shape it.

    Bodies with one `key` agree. `site` is the binder's place in the program, the same for all its instances.
    Certificates name a binder by its site, so no key may be part of it.
    """

    __slots__ = ("_ground", "_instances", "key", "open", "site")

    def __init__(self, ground: Callable[[Term], Term], key: Hashable, site: Hashable, open: bool) -> None:
        self._ground, self.key, self.site, self.open = ground, key, site, open
        self._instances: dict[int, Term] = {}

    def __call__(self, value: Term) -> Term:
        instance = self._instances.get(value.key)
        if instance is None:
            if len(self._instances) > 2_000:
                self._instances.clear()
            instance = self._instances[value.key] = self._ground(value)
        return instance

    def then(self, change: Callable[[Term], Term], name: str) -> Body:
        """The body with a change applied to each instance. `name` tells changes apart."""
        return Body(lambda value: change(self(value)), (name, self.key), self.site, self.open)


@dataclass(frozen=True, eq=False)
class Binding:
    """A bound name and its value, which is a term or a grounder's list of them."""

    name: str
    value: Any

    @property
    def key(self) -> Hashable:
        return self.name, self.value.key


@dataclass(frozen=True)
class Label:
    """`name` is for display; `lookup` is what `panel["7"]` matches."""

    name: str
    lookup: str
    span: Span


@dataclass(frozen=True)
class Origin:
    """Whose statement a constraint is, and where it stands. `text` replaces the span's, for a table's cell."""

    agent: str
    span: Span
    text: str | None = None


def claim(op: Op, *args: Term) -> Term:
    return Term(op, Kind.CLAIM, args)


TRUE = Term(Op.CONSTANT, Kind.CLAIM, data=True)
FALSE = Term(Op.CONSTANT, Kind.CLAIM, data=False)


def subterms(roots: Iterable[Term]) -> Iterator[Term]:
    """Each once, from the top and the left. An agent's statements are left out."""
    pending, seen = list(roots)[::-1], set()
    while pending:
        if (term := pending.pop()).key not in seen:
            seen.add(term.key)
            yield term
            pending += () if term.op is Op.AGENT else term.args[::-1]
