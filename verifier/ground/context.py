"""The state that every grounding step shares, and the making of terms at the current place."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from flint import fmpq

from verifier.core.algebra import Algebra, Event
from verifier.core.clock import Clock
from verifier.core.errors import Code, InputError, NotConstant, Span, Undecided, ValueFault
from verifier.core.keys import Keys
from verifier.core.scope import Size
from verifier.core.terms import SET_KINDS, Kind, Op, Term
from verifier.ground.values import Assessment, Choice, Family, Function, Items, Loose, Value, noun
from verifier.lang import mistakes
from verifier.space.worlds import Worlds

if TYPE_CHECKING:
    from verifier.space.opinions import Placed
    from verifier.tables.panel import Request


class Oracle(Protocol):
    """Evaluates the closed terms on which the shape of a claim depends, such as an index or the test of an `if`."""

    def value(self, term: Term) -> Any:
        """None if the term has no value."""

    def members(self, term: Term) -> Sequence[Any] | None:
        """None unless the set is finite."""


class Tables(Protocol):
    def __call__(self, request: Request, worlds: Worlds, asked_at: Span) -> Placed: ...


class Context:
    def __init__(
        self,
        worlds: Worlds,
        size: Size,
        oracle: Oracle,
        tables: Tables,
        equal: Callable[[Context, Value, Value], Term],
        clock: Clock,
    ) -> None:
        self.equal = equal  # listing a family needs it, and the equality of families lists them in turn
        self.worlds, self.size, self.oracle, self.tables, self.clock = worlds, size, oracle, tables, clock
        self.span: Span | None = None
        self.keys = Keys()
        # NOTE(symmetry): this stays true until a step names a world, or depends on the order of the worlds. While it
        # is true, renaming the worlds in the values of its variables changes the truth of no claim grounded so far.
        self.symmetric = True
        self.gridded = False  # whether a step has made a grid or a set of rules

    @cached_property
    def base(self) -> Term:
        return Term(Op.CONSTANT, Kind.ALGEBRA, data=Algebra.finest(self.worlds.count), keys=self.keys)

    def term(self, op: Op, kind: Kind, args: Sequence[Term] = (), data: Any = None, frame: Term | None = None) -> Term:
        return Term(op, kind, args, data, frame, self.span, self.keys)

    def like(self, op: Op, model: Term, *args: Term) -> Term:
        """A term of the same kind and frame as `model`."""
        return Term(op, model.kind, args, None, model.frame, self.span, self.keys)

    def claim(self, op: Op, *args: Term, data: Any = None) -> Term:
        return Term(op, Kind.CLAIM, args, data, None, self.span, self.keys)

    def truth(self, value: bool) -> Term:
        return self.claim(Op.CONSTANT, data=value)

    def number(self, value: fmpq | int) -> Term:
        return self.term(Op.CONSTANT, Kind.NUMBER, data=fmpq(value))

    def event(self, worlds: Event) -> Term:
        return self.term(Op.CONSTANT, Kind.EVENT, data=worlds, frame=self.base)

    def world(self, index: int) -> Term:
        self.symmetric = False
        return self.term(Op.WORLD, Kind.EVENT, data=frozenset((index,)), frame=self.base)

    def depend_on_order(self) -> None:
        self.symmetric = False

    def depend_on_profiles(self) -> None:
        self.symmetric, self.gridded = False, True

    def needing(self, result: Term, *operands: Value) -> Term:
        """The result of an operation that ignores its operands, but has no value unless they have."""
        parts = (part for each in operands for part in _written_members(each))
        terms = [each for each in parts if isinstance(each, Term) and not is_constant(each)]
        return self.like(Op.REQUIRE, result, result, *terms) if terms else result

    def provided(self, result: Value, operand: Term) -> Value:
        """As `needing`, for a result that no term can leave without a value: an algebra, or `{}` of no kind yet."""
        if is_constant(operand) or operand.op is Op.VARIABLE:
            return result
        with suppress(Undecided):
            if not operand.open and self.oracle.value(operand) is not None:
                return result
        return Choice(self.needing(self.truth(True), operand), result, result)

    def force(self, term: Term) -> Any:
        """The value of a term that the shape of the claim depends on."""
        if is_constant(term):
            return term.data
        if term.open:
            raise NotConstant(f"the shape of the claim depends on {term.kind.value} that is a variable")
        value = self.oracle.value(term)
        if value is None:
            raise ValueFault(Code.VALUE, f"{term.kind.value} is needed here, but it has no value", "guard it with `if`")
        return value

    def call(self, function: Function, *args: Value) -> Value:
        """Keeps the current place, which a function's body moves."""
        span = self.span
        try:
            return function.apply(*args)
        finally:
            self.span = span

    def branching(self, operation: Callable[..., Value], *args: Value, in_lists: bool = True) -> Value:
        """Apply an operation to each branch of any `Choice` among the arguments or, if `in_lists`, in a list of them.

        The result has no value where the test has none, so `in_lists` is only for operations that need every item.
        """
        for position, arg in enumerate(args):
            inner = arg.items if in_lists and isinstance(arg, Items) and arg.has_choice else (arg,)
            for choice in inner:
                if isinstance(choice, Choice):
                    results = []
                    for branch in (choice.then, choice.otherwise):
                        chosen = branch if arg is choice else Items(branch if x is choice else x for x in inner)
                        changed = (*args[:position], chosen, *args[position + 1 :])
                        results.append(self.branching(operation, *changed, in_lists=in_lists))
                    return self.either(choice.condition, *results)
        return operation(*args)

    def chosen(
        self,
        condition: Term,
        then: Callable[[], Value],
        otherwise: Callable[[], Value],
        merge: Callable[[Term, Value, Value], Value],
    ) -> Value:
        """An `if`. Both branches are made, and merged, only if its test is not settled."""
        try:
            truth = None if condition.open else self.oracle.value(condition)
        except Undecided:
            truth = None
        if truth is not None:
            return then() if truth else otherwise()
        try:
            return merge(condition, then(), otherwise())
        except ValueFault:  # it may lie in a branch that is never chosen
            if not condition.open and self.oracle.value(condition) is None:
                for branch in (then, otherwise):
                    with suppress(ValueFault):
                        return merge(condition, sound := branch(), sound)
            self.force(condition)
            raise

    def either(self, condition: Term, then: Value, otherwise: Value) -> Value:
        if isinstance(then, Term) and isinstance(otherwise, Term):
            alike = then.kind is otherwise.kind and same_frame(then, otherwise)
            # Kept apart, a set keeps the structure that makes claims about it easy, and a world stays a world.
            apart = then.kind in (Kind.ALGEBRA, Kind.ALGEBRAS, *SET_KINDS) or Op.WORLD in (then.op, otherwise.op)
            if alike and not apart and is_weighted_probability(then) == is_weighted_probability(otherwise):
                return self.like(Op.IF, then, condition, then, otherwise)
        if isinstance(then, Assessment) and isinstance(otherwise, Assessment):
            sides = (then.accepted, otherwise.accepted), (then.rejected, otherwise.rejected)
            return Assessment(*(self.term(Op.IF, Kind.GAMBLES, [condition, *side], frame=self.base) for side in sides))
        return Choice(condition, then, otherwise)


def _written_members(value: Value) -> Sequence[Value]:
    """For a family, what stands between its braces, since it has no value unless they have. Else the value itself."""
    if not isinstance(value, Family):
        return [value]
    return [part for source, _ in value.parts if isinstance(source, Items | Family) for part in _parts(source)]


def _parts(member: Value) -> Sequence[Value]:
    if isinstance(member, Items):
        return [part for each in member.unordered for part in _parts(each)]
    if isinstance(member, Assessment):
        return member.accepted, member.rejected
    return member.entries if isinstance(member, Loose) else _written_members(member)


def is_constant(term: Term) -> bool:
    return term.op in (Op.CONSTANT, Op.WORLD) and term.data is not None


def is_weighted_probability(term: Term) -> bool:
    """Whether this is a sum of multiples of probabilities, such as `uniform / 10`, which is restricted as they are."""
    if term.kind not in (Kind.GAMBLE, Kind.GAMBLES):
        return term.kind in (Kind.PROBABILITY, Kind.CREDAL)
    framed = [arg for arg in term.args if arg.frame]
    if term.op in (Op.MULTIPLY, Op.DIVIDE, Op.SCALE, Op.ONLY):
        divides = term.op is Op.DIVIDE and term.args[1].frame is not None
        return len(framed) == 1 and not divides and is_weighted_probability(framed[0])
    if term.op is Op.IF:  # `either` merges only branches that agree in this
        return is_weighted_probability(framed[0])
    return term.op in (Op.ADD, Op.SUM) and all(map(is_weighted_probability, term.args))


def same_frame(first: Term, second: Term) -> bool:
    return (first.frame and first.frame.key) == (second.frame and second.frame.key)


def mismatch(value: Value, wanted: str) -> InputError:
    """A type error. The grounder gives it the place of the operation."""
    return mistakes.mismatch(noun(value), wanted, hinted=isinstance(value, Term))
