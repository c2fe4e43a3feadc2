"""Statements: what a check says, as closed and typed data.

One statement serves every size. It speaks of the worlds through `Op.FINEST`, and of the agents and vertices through
`Op.AGENTS` and `Op.VERTICES`. Any term may have no value, and then neither has an operation on it, but for the
connectives, `IF`, `DEFINED`, and the items of a list, which stand or fall one by one.

A gamble lives on the cells of an algebra, its frame. Gambles and sets that meet in an operation must share their frame,
so each change of frame is an operation of its own.

Bad input that only values reveal leaves a claim with no verdict where it is evident, and else counts as no value.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto

from flint import fmpq

from verifier.core.algebra import Event
from verifier.core.errors import EvidenceError
from verifier.core.numbers import Real
from verifier.core.scope import Scope


class Basic(Enum):
    CLAIM = auto()
    NUMBER = auto()
    EVENT = auto()
    ALGEBRA = auto()
    GAMBLE = auto()
    PROBABILITY = auto()  # serves wherever a gamble does
    RULE = auto()
    SOME = auto()  # in a signature: any type, the same throughout
    PAYOFF = auto()  # in a signature: NUMBER throughout, or GAMBLE throughout


@dataclass(frozen=True)
class ListOf:
    item: Type


@dataclass(frozen=True)
class SetOf:
    item: Type


Type = Basic | ListOf | SetOf
CLAIM, NUMBER, EVENT, ALGEBRA, GAMBLE, PROBABILITY, RULE, SOME, PAYOFF = Basic
VALUES, GAMBLES, CREDAL = SetOf(NUMBER), SetOf(GAMBLE), SetOf(PROBABILITY)


class Op(Enum):
    """Each operation's number, which only keeps them apart, its result, and its arguments."""

    def __init__(self, _: int, result: Type, *parameters: Type) -> None:
        self.result, self.parameters = result, parameters

    NOT = 1, CLAIM, CLAIM  # the connectives follow strong Kleene logic
    ALL = 2, CLAIM, ListOf(CLAIM)
    ANY = 3, CLAIM, ListOf(CLAIM)
    EACH = 4, CLAIM, ListOf(CLAIM)  # ALL, where the items are the instances of a `forall`
    EITHER = 5, CLAIM, ListOf(CLAIM)  # ANY, where they are those of an `exists`
    IMPLIES = 6, CLAIM, CLAIM, CLAIM
    IFF = 7, CLAIM, CLAIM, CLAIM
    HOLDS = 8, CLAIM, CLAIM  # true if the claim is true, and else false
    DEFINED = 9, CLAIM, SOME  # of a list: whether it and all its items have values
    IF = 10, SOME, CLAIM, SOME, SOME  # only the chosen branch needs a value
    PROVIDED = 11, SOME, SOME, CLAIM  # the first argument, with no value unless the claim is true
    REQUIRED = 12, CLAIM, CLAIM  # the claim, which is bad input if it is false

    LESS = 20, CLAIM, PAYOFF, PAYOFF  # these three hold if they hold at every cell
    AT_MOST = 21, CLAIM, PAYOFF, PAYOFF
    EQUAL = 22, CLAIM, PAYOFF, PAYOFF
    ADD = 23, PAYOFF, ListOf(PAYOFF)  # these eight act cell by cell
    MULTIPLY = 24, PAYOFF, ListOf(PAYOFF)
    MINIMUM = 25, PAYOFF, ListOf(PAYOFF)
    MAXIMUM = 26, PAYOFF, ListOf(PAYOFF)
    DIVIDE = 27, PAYOFF, PAYOFF, PAYOFF
    POWER = 28, PAYOFF, PAYOFF, PAYOFF
    LOG = 29, PAYOFF, PAYOFF
    EXP = 19, PAYOFF, PAYOFF

    VECTOR = 30, GAMBLE, ListOf(NUMBER), ALGEBRA  # one payoff for each cell
    SPREAD = 31, GAMBLE, NUMBER, ALGEBRA  # the same payoff on each cell
    INDICATOR = 32, GAMBLE, EVENT, ALGEBRA  # bad input if the event cuts a cell
    COARSEN = 33, GAMBLE, GAMBLE, ALGEBRA  # the same payoffs on coarser cells; bad input if they vary within one
    MARGINAL = 34, GAMBLE, GAMBLE, ALGEBRA  # the totals on coarser cells
    PAYOFFS = 35, ListOf(NUMBER), GAMBLE
    ENTRY = 36, NUMBER, GAMBLE, EVENT  # the payoff on the cell that is this event
    TOTAL = 37, NUMBER, GAMBLE
    PROB = 38, PROBABILITY, GAMBLE  # no value unless it is a probability
    NORMALIZE = 39, PROBABILITY, GAMBLE
    EXPECT = 40, NUMBER, PROBABILITY, GAMBLE
    CONDITIONAL = 41, NUMBER, PROBABILITY, GAMBLE, EVENT
    UPDATE = 42, PROBABILITY, PROBABILITY, GAMBLE

    FINEST = 50, ALGEBRA  # the one whose cells are the worlds
    PARTITION = 51, ALGEBRA, ListOf(EVENT)  # bad input if they overlap
    JOIN = 52, ALGEBRA, ListOf(ALGEBRA)
    MEET = 53, ALGEBRA, ListOf(ALGEBRA)
    COARSER = 54, CLAIM, ALGEBRA, ALGEBRA  # every event of the first is one of the second
    MEASURABLE = 55, CLAIM, EVENT, ALGEBRA  # it is a union of cells
    SPACE = 56, EVENT, ALGEBRA
    DISJUNCTION = 57, EVENT, ListOf(EVENT)
    CONJUNCTION = 58, EVENT, ListOf(EVENT)
    NEGATION = 59, EVENT, EVENT
    ENTAILS = 60, CLAIM, EVENT, EVENT  # the first lies within the second

    AGENTS = 70, ListOf(NUMBER)  # 1, 2, ... up to their number
    VERTICES = 71, ListOf(NUMBER)
    WORLDS = 72, ListOf(EVENT), EVENT  # each world of the event, as an event
    CELLS = 73, ListOf(EVENT), ALGEBRA
    EVENTS = 74, ListOf(EVENT), ALGEBRA  # those of fewest cells first
    PARTITIONS = 75, ListOf(ALGEBRA)  # of all the worlds
    AGENDAS = 76, ListOf(ALGEBRA)  # the partitions of any non-empty set of worlds
    CONCATENATE = 77, ListOf(SOME), ListOf(ListOf(SOME))
    ITEM = 78, SOME, ListOf(SOME), NUMBER  # counted from 1; bad input out of range
    LENGTH = 79, NUMBER, ListOf(SOME)
    PERMUTATIONS = 80, ListOf(ListOf(SOME)), ListOf(SOME)
    DISTINCT = 81, ListOf(SOME), ListOf(SOME)  # less its repeats
    MEMBERS = 82, ListOf(SOME), SetOf(SOME)  # of a finite set, each once
    GRID = 83, ListOf(ListOf(PROBABILITY)), NUMBER  # the profiles whose probabilities are multiples of 1 / k
    POSITIONS = 84, ListOf(NUMBER), ListOf(SOME)  # 1, 2, ... up to its length
    SORTED = 85, ListOf(PAYOFF), ListOf(PAYOFF)  # from least to greatest, cell by cell

    LISTS = 90, SetOf(ListOf(SOME)), ListOf(NUMBER), SetOf(SOME)  # as long as the list; only a quantifier's domain
    RULES = 91, SetOf(RULE), ListOf(ListOf(PROBABILITY))  # from these profiles to probabilities; likewise
    SUBSETS = 93, SetOf(GAMBLES), ALGEBRA  # every set of gambles on it; likewise
    POOLED = 92, PROBABILITY, RULE, ListOf(PROBABILITY)  # no value outside the rule's profiles

    REALS = 100, VALUES
    ALL_GAMBLES = 101, GAMBLES, ALGEBRA
    PROBS = 102, CREDAL, ALGEBRA
    FINITE = 103, SetOf(SOME), ListOf(SOME)  # of numbers or gambles; this and UNION need a list that is not empty
    INTERVAL = 104, VALUES, NUMBER, NUMBER
    UNION = 105, SetOf(SOME), ListOf(SetOf(SOME))
    INTERSECTION = 106, SetOf(SOME), ListOf(SetOf(SOME))
    AMONG = 107, CREDAL, CREDAL, GAMBLES  # the intersection, which is known to hold only probabilities
    COMPLEMENT = 108, SetOf(PAYOFF), SetOf(PAYOFF)  # among all numbers, or all gambles on the frame
    HULL = 109, SetOf(SOME), SetOf(SOME)
    POSI = 110, GAMBLES, GAMBLES
    RAYS = 111, GAMBLES, GAMBLES
    SUMS = 112, SetOf(PAYOFF), ListOf(SetOf(PAYOFF))  # of one member of each
    MULTIPLES = 113, SetOf(PAYOFF), NUMBER, SetOf(PAYOFF)
    SPREADS = 114, GAMBLES, VALUES, ALGEBRA  # these five are the operations above, on each member where it has a value
    MARGINALS = 115, GAMBLES, GAMBLES, ALGEBRA
    EXPECTATIONS = 116, VALUES, CREDAL, GAMBLE
    CONDITIONALS = 117, VALUES, CREDAL, GAMBLE, EVENT
    UPDATES = 118, CREDAL, CREDAL, GAMBLE  # no value if the gamble is negative somewhere
    CREDAL_SET = 119, CREDAL, GAMBLES  # no value unless every member is a probability
    EXTENSION = 120, CREDAL, CREDAL, ALGEBRA  # the probabilities on the worlds that agree with a member on the algebra
    DUAL = 121, CREDAL, GAMBLES  # the probabilities under which no member has a negative expectation
    EXTREME = 122, SetOf(SOME), SetOf(SOME)
    ONLY = 123, SOME, SetOf(SOME)  # no value if there is no member; bad input if there are several
    INFIMUM = 124, NUMBER, VALUES
    SUPREMUM = 125, NUMBER, VALUES
    MEMBER = 126, CLAIM, PAYOFF, SetOf(PAYOFF)
    SUBSET = 127, CLAIM, SetOf(PAYOFF), SetOf(PAYOFF)
    EMPTY = 128, CLAIM, SetOf(PAYOFF)
    CONVEX = 129, CLAIM, SetOf(PAYOFF)


class Binder(Enum):
    FORALL = auto()  # over one list or set
    EXISTS = auto()
    FILTER = auto()  # the members of one list or set for which the body is true
    MAP = auto()  # the list of the body's values, over one or more lists of one length, side by side


@dataclass(frozen=True, eq=False)
class Node:
    """Terms are equal only if they are one object. They may share parts."""

    type: Type = field(init=False)
    free: tuple[Variable, ...] = field(init=False)

    def _settle(self, found: Type, parts: tuple[Term, ...], bound: tuple[Variable, ...] = ()) -> None:
        free = dict.fromkeys(each for part in parts for each in part.free if each not in bound)
        object.__setattr__(self, "type", found)
        object.__setattr__(self, "free", tuple(free))


@dataclass(frozen=True, eq=False, repr=False)
class Variable(Node):
    name: str  # only for people: two variables of one name are different
    declared: Type

    def __post_init__(self) -> None:
        self._settle(self.declared, ())
        object.__setattr__(self, "free", (self,))


@dataclass(frozen=True, eq=False, repr=False)
class Constant(Node):
    """A truth value, a number, an event, or a gamble on the worlds. Worlds are numbered from 0."""

    value: bool | Real | Event | tuple[fmpq, ...]

    def __post_init__(self) -> None:
        by_class: dict[object, Type] = {bool: CLAIM, frozenset: EVENT, tuple: GAMBLE}
        self._settle(by_class.get(type(self.value), NUMBER), ())


@dataclass(frozen=True, eq=False, repr=False)
class Listed(Node):
    item: Type
    items: tuple[Term, ...]

    def __post_init__(self) -> None:
        if not all(serves(each.type, self.item) for each in self.items):
            raise EvidenceError(f"a list of {self.item} holds something else")
        self._settle(ListOf(self.item), self.items)


@dataclass(frozen=True, eq=False, repr=False)
class Apply(Node):
    op: Op
    args: tuple[Term, ...] = ()

    def __post_init__(self) -> None:
        found = [each.type for each in self.args]
        guesses = [guess for pair in zip(self.op.parameters, found, strict=False) for guess in _stand_ins(*pair)]
        for guess in guesses or [SOME]:
            wanted = [_filled(each, guess) for each in self.op.parameters]
            if len(found) == len(wanted) and all(map(serves, found, wanted)):
                return self._settle(_filled(self.op.result, guess), self.args)
        raise EvidenceError(f"{self.op.name} does not apply to {found}")


@dataclass(frozen=True, eq=False, repr=False)
class Bind(Node):
    """Each variable ranges over its own domain."""

    binder: Binder
    variables: tuple[Variable, ...]
    domains: tuple[Term, ...]
    body: Term

    def __post_init__(self) -> None:
        mapping, types = self.binder is Binder.MAP, [each.type for each in self.domains]
        items = [each.item for each in types if isinstance(each, ListOf if mapping else ListOf | SetOf)]
        if not items or len(items) != len(types) or items != [each.type for each in self.variables]:
            raise EvidenceError(f"the variables of {self.binder.name} do not match their domains")
        if not mapping and (len(items) > 1 or self.body.type is not CLAIM):
            raise EvidenceError(f"{self.binder.name} takes one variable and a claim")
        if any(variable in domain.free for variable in self.variables for domain in self.domains):
            raise EvidenceError("a variable occurs in its own domain")
        found = ListOf(self.body.type) if mapping else types[0] if self.binder is Binder.FILTER else CLAIM
        self._settle(found, (*self.domains, self.body), self.variables)


Term = Variable | Constant | Listed | Apply | Bind


@dataclass(frozen=True)
class Statement:
    claim: Term
    scope: Scope  # the sizes that a law must hold at
    reach: Scope  # the sizes at which a counterexample or a witness counts; they include the scope
    existential: bool  # whether the check starts with `exists`, and so needs a witness at one size only
    where_defined: bool

    def __post_init__(self) -> None:
        if self.claim.type is not CLAIM or self.claim.free:
            raise EvidenceError("a statement must be a claim with no free variable")


def serves(found: Type, wanted: Type) -> bool:
    if isinstance(found, Basic) or isinstance(wanted, Basic):
        return found is wanted or (found is PROBABILITY and wanted is GAMBLE)
    return type(found) is type(wanted) and serves(found.item, wanted.item)


def _stand_ins(parameter: Type, found: Type) -> list[Type]:
    """What SOME or PAYOFF in a parameter could stand for, given the argument's type."""
    if parameter is SOME:
        return [found]
    if parameter is PAYOFF:
        return [NUMBER if found is NUMBER else GAMBLE]
    return [] if isinstance(parameter, Basic) or isinstance(found, Basic) else _stand_ins(parameter.item, found.item)


def _filled(signature: Type, stand_in: Type) -> Type:
    if isinstance(signature, Basic):
        return stand_in if signature in (SOME, PAYOFF) else signature
    return type(signature)(_filled(signature.item, stand_in))
