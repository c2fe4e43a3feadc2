"""The walk over the syntax tree that turns an expression into a value."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from itertools import pairwise

from verifier.core.errors import Code, InputError, Span, ValueFault
from verifier.core.terms import Kind, Label, Op, Origin, Term
from verifier.ground import agents, arithmetic, clauses, credences, lists, quantity, relations, sets
from verifier.ground.assessments import Assessments, run_of, with_the_others
from verifier.ground.builtins import builtin
from verifier.ground.context import Context, mismatch
from verifier.ground.kinds import as_claim, written_out
from verifier.ground.quantifiers import guarding, quantify
from verifier.ground.values import Bindings, Empty, Family, Function, Given, Quantity, Structure, Text, Value, kind_of
from verifier.lang import mistakes, syntax
from verifier.lang.program import OWN_PROBABILITY
from verifier.lang.syntax import Binder, Chain, Form, Name, Node
from verifier.space.worlds import Assignments

_FORMS: dict[str, Callable[..., Value]] = {
    "not": relations.complement,
    "iff": lambda ctx, left, right: relations.conditional(ctx, Op.IFF, left, right),
    "minus": arithmetic.negate,
    "power": lambda ctx, *pair: arithmetic.pointwise(ctx, Op.POWER, pair),
    "index": lists.index,
    "given": lambda ctx, value, condition: Given(value, condition),
    "gamble": credences.gamble,
    "set": sets.literal,
    "assessment": sets.assessment,
}
_RELATIONS = {"=": relations.equal, "in": relations.member, "subset": relations.subset}
_NEGATED = {"!=": "=", "∉": "in"}
_PRODUCTS = {"*": arithmetic.multiply, "/": arithmetic.divide}
_QUANTIFIERS = {"forall": Op.FORALL, "exists": Op.EXISTS}


class Grounder:
    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self._named: dict[object, Value] = {}
        self._calls: dict[Hashable, Value] = {}
        self._gambles: dict[Node, Term] = {}  # a long one is slow to give a key
        self._runs: dict[Binder, Binder | None] = {}  # for a quantifier in a `run_of` them, the first
        self._depth = 0

    def statement(self, node: Node) -> Value:
        self._calls.clear()  # a remembered call has the spans of the statement that first made it
        return self.value(node, Bindings(self.ctx.keys))

    def claim(self, node: Node, bound: Bindings | None = None) -> Term:
        value = self.statement(node) if bound is None else self.value(node, bound)
        try:
            return as_claim(value)
        except InputError as error:
            error.span = node.span
            raise

    def value(self, node: Node, bound: Bindings) -> Value:
        outer, self.ctx.span = self.ctx.span, node.span
        self._depth += 1
        try:
            mistakes.require_shallow(self._depth)
            return self._dispatch(node, bound)
        except InputError as error:
            mistakes.locate(error, node.span)
            raise
        finally:
            self._depth -= 1
            self.ctx.span = outer

    def _dispatch(self, node: Node, bound: Bindings) -> Value:
        ctx = self.ctx
        match node:
            case Name():
                return bound.values[node.name] if node.target is None else self.named(node.target)
            case syntax.Number():
                return ctx.number(node.value)
            case syntax.Numbers() if len(node.values) == ctx.worlds.count:
                ctx.depend_on_order()
                if node not in self._gambles:
                    self._gambles[node] = ctx.term(Op.CONSTANT, Kind.GAMBLE, data=node.values, frame=ctx.base)
                return self._gambles[node]
            case syntax.Numbers():
                return credences.gamble(ctx, *map(ctx.number, node.values))
            case syntax.ManyNames(worlds=frozenset() as worlds):
                ctx.depend_on_order()
                return ctx.event(worlds)
            case syntax.String():
                return Text(node.value)
            case Binder():
                return self._binder(node, bound)
            case Form(form="if"):
                return self._if(node, bound)
            case Form(form="clauses" | "image"):
                sifted = clauses.Sifted(partial(self._clause, node.children[0], bound), Structure(bound, tag=node))
                return (clauses.listed if node.form == "clauses" else clauses.image)(ctx, sifted)
            case Form(form="and" | "or" | "implies"):
                return self._connective(node, bound)
        values = [self.value(child, bound) for child in node.children]
        if isinstance(node, Chain):
            return ctx.branching(partial(self._chain, node), *values, in_lists=False)
        assert isinstance(node, Form)
        if node.form == "call":
            return ctx.branching(lambda callee: self._call(callee, values[1:]), values[0])
        if node.form == "list":
            return written_out(ctx, values)
        return ctx.branching(partial(_FORMS[node.form], ctx), *values, in_lists=node.form != "index")

    def named(self, target: syntax.Definition | syntax.Builtin | syntax.Declared) -> Value:
        if isinstance(target, syntax.Builtin):
            return builtin(self.ctx, target.name)
        if target not in self._named:
            if isinstance(target, syntax.Declared):
                value = self._declared(target)
            elif isinstance(target, syntax.Agent):
                value = self._agent(target)
            else:
                value = self._definition(target)
            self._named[target] = value
        return self._named[target]

    def _definition(self, definition: syntax.Definition) -> Value:
        """A name is grounded once and cannot need itself, so a long chain of them does not count as nesting."""
        depth, self._depth = self._depth, 0
        try:
            value = self.value(definition.body, Bindings(self.ctx.keys))
        finally:
            self._depth = depth
        if isinstance(value, Function) and isinstance(definition.body, Binder):
            value.name = f"`{definition.name}`"
        return value

    def _declared(self, target: syntax.Declared) -> Value:
        self.ctx.depend_on_order()
        worlds = self.ctx.worlds
        if isinstance(worlds, Assignments):
            return self.ctx.event(worlds.event(target.index))
        if target.form == "quantity":
            return Quantity()
        if target.index >= worlds.count:
            message = f"there is no world `w{target.index + 1}` when there are {worlds.count}"
            remedy = f"give the check a scope such as `for {target.index + 1} worlds`, or declare the `worlds`"
            raise ValueFault(Code.UNKNOWN_NAME, message, remedy)
        return self.ctx.world(target.index)

    def _agent(self, definition: syntax.Agent) -> Term:
        ctx, frame = self.ctx, self.ctx.base
        if definition.cells:
            cells = self.value(definition.cells, Bindings(self.ctx.keys))
            try:
                frame = credences.partition(ctx, cells)
                if not frame.data:
                    raise mistakes.aware_of_nothing()
            except InputError as error:
                mistakes.locate(error, definition.cells.span)
                raise

        def statements(own: Term) -> list[Term]:
            bound = Bindings(ctx.keys, [OWN_PROBABILITY], [own])
            return [
                Term(
                    Op.STATEMENT,
                    Kind.CLAIM,
                    [self.claim(node, bound)],
                    Origin(definition.name, node.span),
                    span=node.span,
                )
                for node in definition.body.children
            ]

        label = Label(definition.name, definition.name, definition.span)
        return agents.agent(ctx, label, frame, statements, definition)

    def _binder(self, node: Binder, bound: Bindings) -> Value:
        ctx, body, count = self.ctx, node.children[-1], len(node.names)
        ground = self.value if node.form in ("function", "let", "comprehension") else self.claim
        function = Function(
            lambda *args: ground(body, Bindings(bound, node.names, args)), node, [bound], arity=(count, count)
        )
        if node.form == "function":
            return function
        domain = self.value(node.children[0], bound)
        if node.form == "let":
            return ctx.call(function, domain)
        if node.form == "comprehension":
            mapped = partial(clauses.comprehension, ctx, node.names, function=function)
            return ctx.branching(mapped, domain, in_lists=False)
        if node.form == "builder":
            return ctx.branching(lambda source: sets.builder(ctx, node.names[0], source, function), domain)
        return self._quantifier(node, domain, function)

    def _quantifier(self, node: Binder, domain: Value, body: Function) -> Term:
        """See NOTE(stand-ins)."""
        if node not in self._runs:
            self._runs |= {node: None} | dict.fromkeys(run_of(node), node)
        op, first = _QUANTIFIERS[node.form], self._runs[node]
        members = domain.small if first and isinstance(domain, Assessments) else domain
        claim = quantify(self.ctx, op, node.names[0], members, body)
        return with_the_others(self.ctx, op, claim) if first is node else claim

    def _if(self, node: Form, bound: Bindings) -> Value:
        then, otherwise = (partial(self.value, branch, bound) for branch in node.children[1:])
        return self.ctx.chosen(self.claim(node.children[0], bound), then, otherwise, self.ctx.either)

    def _clause(self, node: Node, bound: Bindings, folding: clauses.Folding) -> Value:
        """See NOTE(clauses)."""
        first, last = node.children[0], node.children[-1]
        if isinstance(node, Binder):

            def rest(*row: Value) -> Value:
                self.ctx.clock.tick()
                return self._clause(last, Bindings(bound, node.names, row), folding)

            function = Function(rest, node, [bound, folding.unit])
            return clauses.ranging(self.ctx, folding, node.names, self.value(first, bound), function)
        if first is last:
            return self.ctx.call(folding.unit, self.value(first, bound))
        return folding.when(self.claim(first, bound), partial(self._clause, last, bound, folding))

    def _connective(self, node: Form, bound: Bindings) -> Value:
        ctx = self.ctx
        values = [self.value(node.children[0], bound)]
        if node.form == "implies":
            if isinstance(values[0], Term) and values[0].kind is Kind.CLAIM:
                return guarding(ctx, Op.IMPLIES, values[0], lambda: self.claim(node.children[1], bound))
            return ctx.branching(
                partial(relations.conditional, ctx, Op.IMPLIES), *values, self.value(node.children[1], bound)
            )
        op = Op.AND if node.form == "and" else Op.OR
        for child in node.children[1:]:
            try:
                values.append(self.value(child, bound))
            except ValueFault:
                earlier = relations.combine(ctx, op, *values)
                if kind_of(earlier) is not Kind.CLAIM:
                    raise
                decisive = as_claim(earlier) if op is Op.OR else ctx.claim(Op.NOT, as_claim(earlier))
                if not ctx.force(ctx.claim(Op.HOLDS, decisive)):
                    raise
                return earlier
        return ctx.branching(partial(relations.combine, ctx, op), *values)

    def _chain(self, node: Chain, *values: Value) -> Value:
        ctx = self.ctx
        if node.form == "sum":
            signed = zip(node.operators, values[1:], strict=True)
            return arithmetic.add(
                ctx, values[0], *(x if sign == "+" else arithmetic.negate(ctx, x) for sign, x in signed)
            )
        if node.form == "product":
            result = values[0]
            for operator, value in zip(node.operators, values[1:], strict=True):
                result = ctx.branching(partial(_PRODUCTS[operator], ctx), result, value)
            return result
        assert node.form == "comparison", node.form
        links = []
        for operator, (left, right), (first, last) in zip(
            node.operators, pairwise(values), pairwise(node.children), strict=True
        ):
            ctx.span = Span(node.span.source, first.span.start, last.span.end)
            links.append(self._relation(operator, left, right))
        ctx.span = node.span
        return links[0] if len(links) == 1 else relations.combine(ctx, Op.AND, *links)

    def _relation(self, operator: str, left: Value, right: Value) -> Value:
        if operator in _NEGATED:
            return relations.complement(self.ctx, self._relation(_NEGATED[operator], left, right))
        if isinstance(left, Quantity) or isinstance(right, Quantity):
            return quantity.compare(self.ctx, operator, left, right)
        if operator in _RELATIONS:
            return _RELATIONS[operator](self.ctx, left, right)
        return arithmetic.order(self.ctx, operator, left, right)

    def _call(self, callee: Value, args: list[Value]) -> Value:
        ctx = self.ctx
        if not isinstance(callee, Function):
            if kind_of(callee) in (None, Kind.CLAIM, Kind.NUMBER, Kind.EVENT) and not isinstance(
                callee, Empty | Family
            ):
                raise mismatch(callee, "a function, a probability or a credal set to apply")
            mistakes.require_one_gamble(len(args))
            return ctx.branching(partial(credences.expectation, ctx, callee), *args)
        mistakes.require_arguments(callee.name, *callee.arity, len(args))
        if not isinstance(callee.site, Binder):
            return ctx.call(callee, *args)
        ctx.clock.tick()
        key = (callee.key, *[arg.key for arg in args])
        if key not in self._calls:
            if len(self._calls) > 200_000:
                self._calls.clear()
            self._calls[key] = ctx.call(callee, *args)
        return self._calls[key]
