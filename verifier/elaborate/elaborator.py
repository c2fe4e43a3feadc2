"""The walk over the syntax tree that turns a check into a statement.

Tables, the quantity, assessments and clauses each have a module, which is loaded only for a claim that uses them.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, TypeVar

from verifier.core.errors import InputError, Span, ValueFault
from verifier.core.scope import Scope
from verifier.elaborate import agents, arithmetic, builtins, credences, relations, sets
from verifier.elaborate.choices import branching, chosen
from verifier.elaborate.formulas import FINEST, NO_TRUTH, number
from verifier.elaborate.kinds import as_claim
from verifier.elaborate.quantifiers import comprehension, quantify, varying_event
from verifier.elaborate.sharing import Sharing
from verifier.elaborate.values import Bound, Empty, Family, Function, Given, Items, Quantity, Role, Text, Typed, Value
from verifier.elaborate.values import kind_of, mismatch
from verifier.kernel.terms import CLAIM, EVENT, NUMBER, Binder, Constant, Op, Statement, Term
from verifier.lang import mistakes, syntax
from verifier.lang.builtins import READERS
from verifier.lang.program import OWN_PROBABILITY, Program
from verifier.lang.syntax import Chain, Form, Name, Node
from verifier.space.worlds import Assignments, Worlds

if TYPE_CHECKING:  # the readers of tables are loaded only for a file that has one
    from verifier.space.opinions import Placed
    from verifier.tables.panel import Request

Tables = Callable[["Request", Worlds, Span], "Placed"]
T = TypeVar("T")

_FORMS: dict[str, Callable[..., Value]] = {
    "not": relations.complement,
    "iff": partial(relations.conditional, Op.IFF),
    "minus": arithmetic.negate,
    "power": partial(arithmetic.binary, Op.POWER),
    "index": builtins.index,
    "given": Given,
}
_RELATIONS = {"=": relations.equal, "in": relations.member, "subset": relations.subset}
_NEGATED = {"!=": "=", "∉": "in"}
_QUANTIFIERS = {"forall": Binder.FORALL, "exists": Binder.EXISTS}


class Elaborator:
    """Raises InputError for bad input, and Undecided for what the kernel's terms cannot express."""

    def __init__(self, program: Program, declared_worlds: Worlds | None, tables: Tables) -> None:
        self._program, self._worlds, self._tables = program, declared_worlds, tables
        self._count = declared_worlds.count if declared_worlds else None
        self._sharing = Sharing()
        self._known: dict[Hashable, Value] = {}  # names, long literals and calls
        self._places: list[Span] = []  # of the expressions that are being elaborated, innermost last
        self._outside = 0  # how many of them lie outside the current definition

    def statement(self, check: syntax.Check, scope: Scope, reach: Scope) -> Statement:
        existential = isinstance(check.body, syntax.Binder) and check.body.form == "exists"
        claim = self._sharing.term(self._claim(check.body, {}))
        return Statement(claim, scope, reach, existential, check.where_defined)

    def value(self, node: Node) -> Value:
        return self._value(node, {})

    def _each(self, step: Callable[[Node, Bound], T], nodes: Sequence[Node], bound: Bound) -> list[T]:
        return [step(node, bound) for node in nodes]

    def _claim(self, node: Node, bound: Bound) -> Term:
        value = self._value(node, bound)
        try:
            return as_claim(value)
        except InputError as error:
            error.span = node.span
            raise

    def _value(self, node: Node, bound: Bound) -> Value:
        self._places.append(node.span)
        try:
            mistakes.require_shallow(len(self._places) - self._outside)
            return self._sharing.value(self._dispatch(node, bound))
        except InputError as error:
            mistakes.locate(error, node.span)
            raise
        finally:
            self._places.pop()

    def _once(self, key: Hashable, make: Callable[[], Value]) -> Value:
        if key not in self._known:
            self._known[key] = self._sharing.value(make())
        return self._known[key]

    def _dispatch(self, node: Node, bound: Bound) -> Value:
        match node:
            case Name(target=target):
                return bound[node.name] if target is None else self._once(target, partial(self._named, target))
            case syntax.Number():
                return Typed(number(node.value))
            case syntax.Numbers(values=payoffs) if len(payoffs) == self._count:
                return self._once(node, lambda: Typed(Constant(payoffs), FINEST))
            case syntax.Numbers():
                return credences.gamble(self._count, Items(Typed(number(each)) for each in node.values))
            case syntax.ManyNames(worlds=frozenset() as worlds):
                return Typed(Constant(worlds))
            case syntax.String():
                return Text(node.value)
            case syntax.Binder():
                return self._binder(node, bound)
            case Form(form="if"):
                return self._if(node, bound)
            case Form(form="clauses" | "image"):
                from verifier.elaborate.clauses import of_clauses

                return of_clauses(node, bound, self._value, self._claim)
            case Form(form="and" | "or" | "implies"):
                return self._connective(node, bound)
        values = self._each(self._value, node.children, bound)
        match node:
            case Chain(form="sum"):
                return arithmetic.signed_sum(node.operators, *values)
            case Chain(form="product"):
                return arithmetic.product(node.operators, *values)
            case Chain(form="comparison"):
                return branching(partial(self._comparison, node.operators), *values)
            case Form(form="call"):
                return branching(partial(self._call, values[1:]), values[0])
            case Form(form="list"):
                return self._sharing.items(sets.written_out(*values))
            case Form(form="set"):
                return branching(lambda *members: sets.literal(sets.written_out(*members)), *values)
            case Form(form="gamble"):
                return credences.gamble(self._count, Items(values))
            case Form(form="assessment"):
                from verifier.elaborate.assessments import assessment

                return branching(assessment, *values)
        assert isinstance(node, Form)
        return branching(_FORMS[node.form], *values)

    def _named(self, target: syntax.Definition | syntax.Builtin | syntax.Declared) -> Value:
        if isinstance(target, syntax.Builtin):
            if target in READERS:
                return builtins.function(target.name, partial(self._panel, target.name))
            return builtins.builtin(target.name, self._count)
        if isinstance(target, syntax.Declared):
            if isinstance(self._worlds, Assignments):
                return Typed(Constant(self._worlds.event(target.index)))
            world = Typed(Constant(frozenset({target.index})), role=Role.WORLD)
            return Quantity() if target.form == "quantity" else world
        # A name is elaborated once and cannot need itself, so a long chain of them does not count as nesting.
        outside, self._outside = self._outside, len(self._places)
        try:
            value = self._agent(target) if isinstance(target, syntax.Agent) else self._value(target.body, {})
        finally:
            self._outside = outside
        is_own = isinstance(target.body, syntax.Binder)
        return replace(value, name=f"`{target.name}`") if isinstance(value, Function) and is_own else value

    def _panel(self, reader: str, *args: Value) -> Items:
        from verifier.elaborate.panels import panel

        return Items(map(self._sharing.value, panel(reader, args, self._worlds, self._tables, self._places[-1])))

    def _agent(self, definition: syntax.Agent) -> Value:
        def over(cells: Value | None) -> Value:
            frame = FINEST if cells is None else self._sharing.term(credences.partition(cells).term)
            said = partial(self._each, self._claim, definition.body.children)
            return agents.agent(definition.name, frame, lambda own: said({OWN_PROBABILITY: own}))

        if definition.cells is None:
            return over(None)
        try:
            cells = self._value(definition.cells, {})
            if isinstance(cells, Items) and not cells.segments:
                raise mistakes.aware_of_nothing()
            return branching(over, cells)
        except InputError as error:
            mistakes.locate(error, definition.cells.span)
            raise

    def _binder(self, node: syntax.Binder, bound: Bound) -> Value:
        names, body = node.names, node.children[-1]

        def function(*args: Value) -> Value:
            return self._value(body, {**bound, **dict(zip(names, args, strict=True))})

        def test(member: Value) -> Term:
            return self._claim(body, {**bound, names[0]: member})

        if node.form == "function":
            return Function(function, len(names), len(names))
        domain = self._value(node.children[0], bound)
        if node.form == "let":
            return function(domain)
        if node.form == "comprehension":
            return branching(lambda source: _comprehension(names, source, function), domain)
        if node.form == "builder":
            return branching(lambda source: sets.builder(names[0], source, test), domain)
        return Typed(quantify(_QUANTIFIERS[node.form], names[0], domain, test))

    def _if(self, node: Form, bound: Bound) -> Value:
        condition = self._claim(node.children[0], bound)
        return chosen(condition, *(partial(self._value, branch, bound) for branch in node.children[1:]))

    def _connective(self, node: Form, bound: Bound) -> Value:
        values: list[Value] = []

        def operand(child: Node, bound: Bound) -> None:
            """A claim may rule out a fault of values in what follows it."""
            try:
                follows = node.form == "implies" and CLAIM in map(kind_of, values)
                values.append(Typed(self._claim(child, bound)) if follows else self._value(child, bound))
            except ValueFault:
                if CLAIM not in map(kind_of, values):
                    raise
                values.append(Typed(NO_TRUTH))

        self._each(operand, node.children, bound)
        if node.form == "implies":
            return branching(partial(relations.conditional, Op.IMPLIES), *values)
        return relations.combine(node.form == "and", Items(values))

    def _comparison(self, operators: Sequence[str], *values: Value) -> Value:
        links = [self._relation(operator, *pair) for operator, pair in zip(operators, pairwise(values), strict=True)]
        return links[0] if len(links) == 1 else relations.combine(True, Items(links))

    def _relation(self, operator: str, left: Value, right: Value) -> Value:
        if operator in _NEGATED:
            return relations.complement(self._relation(_NEGATED[operator], left, right))
        if isinstance(left, Quantity) or isinstance(right, Quantity):
            from verifier.elaborate.quantity import compare

            return Typed(compare(self._worlds, operator, left, right))
        return Typed(_RELATIONS.get(operator, partial(arithmetic.order, operator))(left, right))

    def _call(self, args: Sequence[Value], callee: Value) -> Value:
        if not isinstance(callee, Function):
            if kind_of(callee) in (None, CLAIM, NUMBER, EVENT) and not isinstance(callee, Empty | Family):
                raise mismatch(callee, "a function, a probability or a credal set to apply")
            mistakes.require_one_gamble(len(args))
            return branching(partial(credences.expectation, callee), *args)
        mistakes.require_arguments(callee.name, callee.least, callee.most, len(args))
        # The path of a table is relative to the file that names it.
        file = self._places[-1].source if any(isinstance(arg, Text) for arg in args) else None
        return self._once((callee, file, *args), partial(callee.apply, *args))


def _comprehension(names: Sequence[str], source: Value, item: Callable[..., Value]) -> Value:
    """With one `for` and no filter. It needs clauses only if the length of its source may vary."""
    if not ((isinstance(source, Items) and source.through_clauses) or varying_event(source)):
        return comprehension(names, source, item)
    from verifier.elaborate.clauses import of_one_clause

    return of_one_clause(names, source, item)
