"""What an expression stands for while it is grounded: a term, or a structure that grounding takes apart."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence

from verifier.core.errors import Span
from verifier.core.grids import Profiles
from verifier.core.keys import Keys, keys_of, stray_key
from verifier.core.terms import Kind, Term
from verifier.lang import mistakes


class Structure:
    """Like a term, it has a `key` that identifies it, and is `open` if it may hold a variable."""

    noun = ""

    def __init__(self, *parts: Value, tag: Hashable = None, keys: Keys | None = None) -> None:
        description = type(self).__name__, tag, *[part.key for part in parts]
        self.keys: Keys | None = keys or keys_of(parts)
        self.key: Hashable = self.keys.of(description) if self.keys else stray_key() if parts else description
        self.open: bool = any(part.open for part in parts)


Value = Term | Structure


class Items(Structure):
    noun = "a list"

    def __init__(self, items: Iterable[Value]) -> None:
        self.unordered = tuple(items)
        mistakes.require_short(len(self.unordered))
        self.has_choice = any(isinstance(each, Choice) for each in self.unordered)
        super().__init__(*self.unordered)

    @property
    def items(self) -> tuple[Value, ...]:
        return self.unordered


class Cells(Items):
    """A list in the order of the worlds, which reports any use that may depend on that order; see NOTE(symmetry)."""

    def __init__(self, items: Iterable[Value], on_use: Callable[[], None]) -> None:
        super().__init__(items)
        self._on_use = on_use

    @property
    def items(self) -> tuple[Value, ...]:
        self._on_use()
        return self.unordered


class Text(Structure):
    noun = "text"

    def __init__(self, text: str) -> None:
        super().__init__(tag=text)
        self.text = text


class Function(Structure):
    """`site` and `captured` must determine what `apply` does. `arity` is the least and most arguments."""

    noun = "a function"

    def __init__(
        self,
        apply: Callable[..., Value],
        site: Hashable,
        captured: Sequence[Value] = (),
        name: str = "this function",
        arity: tuple[int, int] = (1, 1),
    ) -> None:
        super().__init__(*captured, tag=site)
        self.apply, self.site, self.name, self.arity = apply, site, name, arity


class Bindings(Structure):
    """The values of bound names."""

    def __init__(self, outer: Bindings | Keys, names: Sequence[str] = (), values: Sequence[Value] = ()) -> None:
        """The outermost starts from the table of keys."""
        self.values: dict[str, Value] = dict(zip(names, values, strict=True))
        if isinstance(outer, Keys):
            super().__init__(*values, tag=tuple(names), keys=outer)
        else:
            super().__init__(outer, *values, tag=tuple(names))
            self.values = outer.values | self.values


class Assessment(Structure):
    noun = "an assessment"

    def __init__(self, accepted: Term, rejected: Term) -> None:
        super().__init__(accepted, rejected)
        self.accepted, self.rejected = accepted, rejected


class Empty(Structure):
    """`{}`, which takes the kind that is required of it."""

    noun = "the empty set"


class NoMembers(Empty):
    """What a set builder or a hull makes of an empty list. Arithmetic never takes it for the empty event."""


class Quantity(Structure):
    noun = "the quantity"


class Loose(Structure):
    """A gamble or probability that does not have an entry for each world. It can only meet a coarser algebra."""

    noun = "a gamble"

    def __init__(self, entries: Sequence[Term], kind: Kind, span: Span | None) -> None:
        super().__init__(*entries, tag=kind)
        self.entries, self.kind, self.span = entries, kind, span


class Given(Structure):
    noun = "a conditional `f | B`"

    def __init__(self, value: Value, condition: Value) -> None:
        super().__init__(value, condition)
        self.value, self.condition = value, condition


class Family(Structure):
    """A set of things other than numbers and gambles: the union of its sources, each narrowed by a test."""

    noun = "a set"

    def __init__(self, parts: Iterable[tuple[Value, Function | None]]) -> None:
        self.parts = tuple(parts)
        tested = tuple(test is not None for _, test in self.parts)
        super().__init__(*[value for part in self.parts for value in part if value is not None], tag=tested)

    def listed(self) -> list[Value] | None:
        """The members, with any repeats, if the set was written out."""
        lists = [source for source, test in self.parts if isinstance(source, Items) and test is None]
        return [item for each in lists for item in each.items] if len(lists) == len(self.parts) else None


class Domain(Structure):
    """A set whose members are assembled from one member of each factor."""

    noun = "a domain"

    def __init__(self, name: str, factors: Sequence[Term], assemble: Callable[[Sequence[Term]], Value]) -> None:
        super().__init__(*factors, tag=name)
        self.name, self.factors, self.assemble = name, factors, assemble


class Grid(Domain):
    """The profiles with one member of each finite factor."""

    def __init__(self, axes: Sequence[Term]) -> None:
        super().__init__("grid", axes, Items)


class Rule(Function):
    """A member of `rules(D)`: `term` is a constant or a variable, and `profiles` is D."""

    def __init__(self, apply: Callable[[Value], Value], term: Term, profiles: Profiles) -> None:
        super().__init__(apply, ("rule", profiles.key), [term], "this rule")
        self.term, self.profiles = term, profiles


class Mapped(Structure):
    """A comprehension over too many members to list. Only `all` and `any` can use it."""

    noun = "a list too long to write out"

    def __init__(self, domain: Value, name: str, function: Function) -> None:
        super().__init__(domain, function)
        self.domain, self.name, self.function = domain, name, function


class Choice(Structure):
    """An unsettled `if` whose branches are not merged into one term. Operations are applied to each branch."""

    noun = "an `if` on a variable, nested too deep in lists"

    def __init__(self, condition: Term, then: Value, otherwise: Value) -> None:
        super().__init__(condition, then, otherwise)
        self.condition, self.then, self.otherwise = condition, then, otherwise


def noun(value: Value) -> str:
    return value.kind.value if isinstance(value, Term) else value.noun


def kind_of(value: Value) -> Kind | None:
    return value.kind if isinstance(value, Term | Loose) else None


def can_be_event(value: Value) -> bool:
    return kind_of(value) is Kind.EVENT or type(value) is Empty
