"""What an expression stands for: a term, or a structure that elaboration takes apart."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from typing import ParamSpec

from verifier.core.errors import InputError
from verifier.elaborate.formulas import variable_over
from verifier.kernel.terms import ALGEBRA, CLAIM, CREDAL, EVENT, GAMBLE, GAMBLES, NUMBER, PROBABILITY, VALUES, Term
from verifier.kernel.terms import Type
from verifier.lang import mistakes

P = ParamSpec("P")
VECTORS, SETS = (GAMBLE, PROBABILITY), (VALUES, CREDAL, GAMBLES)


class Role(Enum):
    """A finer kind than a term's type. It comes of how the term was written, never of its value."""

    PLAIN = auto()
    WORLD = auto()  # braces around it make an event
    CELL = auto()  # an event that may serve as a world, where it holds just one
    LITERAL = auto()  # payoffs written out, which are not known to be one for each world
    WEIGHTED = auto()  # a sum of multiples of probabilities, which is restricted as they are
    MIXED = auto()  # a gamble that an `if` may make a number, or make WEIGHTED
    EXPECTATION = auto()  # `K(f)`, which beside a gamble is a number
    COMPLEMENT = auto()  # `not` of a set of values


@dataclass(frozen=True)
class Typed:
    """A term. A gamble, a probability or a set of them has a `frame`: the algebra on whose cells it lives."""

    term: Term
    frame: Term | None = None
    role: Role = Role.PLAIN
    onto: Callable[[Term], Term] | None = field(default=None, compare=False)  # if it takes the frame of what it meets
    over: Term | None = None  # an agent's algebra
    label: str | None = None  # the name of an agent, which then surely has a value


class Run:
    """The items that a function makes of some lists of the kernel, taken side by side.

    `sample` is the item at `variables`. Only a plain change of kind may be applied to it: anything else may use this
    run again and capture them, so it needs a new run. A run is `filled` if it is known never to be empty.
    """

    def __init__(self, domains: Sequence[Term], item: Callable[..., Value], filled: bool, name: str = "item") -> None:
        self.domains, self.item, self.filled = tuple(domains), cache(item), filled
        self.variables = tuple(variable_over(name, domain) for domain in domains)
        self.sample = self.item(*self.variables)


class Items:
    """A list: single items, which may differ in kind, and runs."""

    through_clauses: Callable[[str, Callable[..., Value]], Value] | None = None  # a built-in of it; see NOTE(clauses)

    def __init__(self, segments: Iterable[Value | Run], origin: Comprehension | None = None) -> None:
        self.segments, self.origin = tuple(segments), origin
        mistakes.require_short(len(self.segments))
        singles = [each for each in self.segments if not isinstance(each, Run)]
        self.written = singles if len(singles) == len(self.segments) else None
        self.filled = any(not isinstance(each, Run) or each.filled for each in self.segments)


@dataclass(frozen=True, eq=False)
class Comprehension:
    """A list over a set. `all` and `any` can use it even if the set is infinite."""

    name: str
    domain: Value
    item: Callable[[Value], Value]


@dataclass(frozen=True, eq=False)
class Function:
    apply: Callable[..., Value]
    least: int = 1  # arguments
    most: int = 1
    name: str = "this function"


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Assessment:
    accepted: Term
    rejected: Term


@dataclass(frozen=True)
class Empty:
    """`{}`, which takes the kind that is required of it."""

    may_be_event: bool = True


@dataclass(frozen=True)
class Quantity:
    pass


@dataclass(frozen=True, eq=False)
class Given:
    value: Value
    condition: Value


@dataclass(frozen=True, eq=False)
class Family:
    """A set of things other than numbers and gambles: the union of its sources, each narrowed by a test."""

    parts: tuple[tuple[Value, Callable[[Value], Term] | None], ...]

    def listed(self) -> Items | None:
        """The members, with any repeats, if the set was given as lists."""
        lists = [source for source, test in self.parts if isinstance(source, Items) and test is None]
        return Items(x for each in lists for x in each.segments) if len(lists) == len(self.parts) else None


@dataclass(frozen=True, eq=False)
class Domain:
    """A built-in set. Its members are made of those of a list or set of the kernel that pass the guard."""

    name: str
    term: Term
    member: Callable[[Term], Value]
    guard: Callable[[Term], Term] | None = None


@dataclass(frozen=True, eq=False)
class Choice:
    """An `if` whose branches are not one term. With no `otherwise`, it has a value only where the condition is true."""

    condition: Term
    then: Value
    otherwise: Value | None


Value = (
    Typed | Items | Comprehension | Function | Text | Assessment | Empty | Quantity | Given | Family | Domain | Choice
)
Bound = Mapping[str, Value]  # by name


def remembered(function: Callable[P, Term]) -> Callable[P, Term]:
    """For a walk over lists and sets, which may hold one part many times over. The first of them keeps the result."""

    def lookup(*args: P.args, **named: P.kwargs) -> Term:
        if not all(isinstance(each, Items | Family | Choice) for each in args):
            return function(*args, **named)
        known: dict[object, Term] = vars(args[0]).setdefault("remembered", {})
        if (function, args) not in known:
            known[function, args] = function(*args, **named)
        return known[function, args]

    return lookup


_NOUNS: dict[object, str] = {
    CLAIM: "a claim",
    NUMBER: "a number",
    EVENT: "an event",
    ALGEBRA: "an algebra",
    GAMBLE: "a gamble",
    PROBABILITY: "a probability",
    VALUES: "a set of values",
    CREDAL: "a credal set",
    GAMBLES: "a set of gambles",
    Items: "a list",
    Comprehension: "a list too long to write out",
    Function: "a function",
    Text: "text",
    Assessment: "an assessment",
    Empty: "the empty set",
    Quantity: "the quantity",
    Given: "a conditional `f | B`",
    Family: "a set",
    Domain: "a domain",
    Choice: "an `if` whose branches differ in kind",
}


def kind_of(value: Value | Run) -> Type | None:
    return value.term.type if isinstance(value, Typed) else None


def role_of(value: Value) -> Role:
    return value.role if isinstance(value, Typed) else Role.PLAIN


def noun(value: Value | Type) -> str:
    return _NOUNS.get(value.term.type if isinstance(value, Typed) else type(value)) or _NOUNS[value]


def mismatch(value: Value, wanted: str) -> InputError:
    """An error of kinds. The elaborator gives it the place of the operation."""
    return mistakes.mismatch(noun(value), wanted)
