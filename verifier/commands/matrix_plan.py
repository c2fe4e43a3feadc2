"""The checks of a table of rules against axioms, as a property file.

Nothing here knows a rule or an axiom by name. A definition is one or the other if it can be grounded as one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from flint import fmpq

from verifier.core.clock import Clock
from verifier.core.errors import Code, InputError, Source, Undecided, suggest
from verifier.core.scope import Scope, Size
from verifier.core.terms import Kind, Op, Term, claim
from verifier.decide.preparation import prepare
from verifier.decide.runner import Runner
from verifier.encode.encoder import Encoder
from verifier.encode.sharing import Sharing
from verifier.geometry.logic import Goal
from verifier.ground.probe import probe
from verifier.lang import syntax
from verifier.lang.fragments import parse_expression, parse_scope
from verifier.lang.printer import write, write_file
from verifier.lang.program import library, listed, load
from verifier.lang.trees import BUILT, Part, bind, call, chain, check, forall, form, shipped, show, string, verbatim

NAME = "<matrix>"
_AXIOM = "an axiom is a `def` of a rule and one or two profiles"
# What is tried for a rule's parameter, in turn: none, all weights, and some constants.
_ALL_WEIGHTS = "ws"
_PARAMETERS: tuple[Part | None, ...] = (None, _ALL_WEIGHTS, form("list", fmpq(1, 3), fmpq(2, 3)), "uniform", fmpq(1))
_AGENTS = (2, 3)
# Grounds only on a list of credences. A real rule may also ground on a probability, which it reads as its payoffs.
_UPDATED = bind("comprehension", "q", chain("qs", "+", form("list")), call(shipped("update"), "q", fmpq(1)))
_STRICT_RULE = bind("function", "qs", form("index", _UPDATED, fmpq(1)))


@dataclass(frozen=True)
class _Rule:
    expression: Part
    weights: list[str]  # the names in it that range over all weights
    on_sets: bool
    agents: tuple[int, ...]
    total: bool  # whether it is known to have a value for every profile


class Planner:
    """`file`, if any, supplies rules and axioms of the user's own."""

    def __init__(self, file: str | None, tolerance: fmpq) -> None:
        if file and ('"' in file or "\n" in file):
            raise InputError(Code.FILE, "the file's name has a double quote or a line break", "rename it")
        self.header, self.tolerance = [syntax.Use(file, BUILT)] if file else [], tolerance
        program = load(self._source())
        prepare(program.source, tolerance, Clock())
        self.declared = program.space is not None
        self.own = [each.name for each in sorted(program.definitions, key=lambda each: each.span.start)]
        self.definitions = {**library(), **{each.name: each for each in program.definitions}}

    def text(self, rules: Sequence[str], axioms: Sequence[str], scope: str | None) -> str:
        """With no rule named, the file's own, or else the library's usual ones. With no axiom named, both."""
        named, sizes = list(map(self._named_rule, rules)), parse_scope(Source("--scope", scope)) if scope else None
        usual = [name for name, each in library().items() if each.span.source.path == "library/pooling.prop"]
        rows = named or self._found(self.own) or self._found([*usual, *map(write, listed("built_in_rules"))])
        columns = {name: self._named_axiom(name) for name in axioms}
        known = (name for name in self.definitions if name in usual or name in self.own)
        columns = columns or {name: count for name in known if (count := self._profiles_of(name))}
        return self._source(*(self._check(rule, *column, sizes) for rule in rows for column in columns.items())).text

    def _source(self, *statements: syntax.Statement) -> Source:
        return Source(NAME, write_file([*self.header, *statements]))

    def _check(self, rule: _Rule, axiom: str, count: int, scope: Scope | None) -> syntax.Check:
        domain, names = "credal_profiles" if rule.on_sets else "profiles", ["ps", "qs"][:count]
        worlds = None if self.declared else (2, 4 if rule.on_sets else 5)
        scope = scope or Scope(worlds, (rule.agents[0], rule.agents[-1]))
        body = forall(rule.weights, "weights", forall(names, domain, call(axiom, rule.expression, *names)))
        return check(f"{write(rule.expression)}: {axiom}", body, scope, where_defined=not rule.total)

    def _trial(self, expression: Part, agents: int, test: Callable[[Runner, Size, Term], bool] | None = None) -> bool:
        """Whether the expression grounds with no error, to a term that passes the test."""
        try:
            scenario = prepare(self._source(show(expression)), self.tolerance, Clock())
            runner = Runner(scenario)
            size = Size(runner.worlds.count if runner.worlds else 3, agents, 2)
            term = runner.stage_at(size).grounder.statement(scenario.program.statements[0].body)
            probe(term, set())
            return isinstance(term, Term) and (test is None or test(runner, size, term))
        except (InputError, Undecided):
            return False

    def _rule(self, function: Part) -> _Rule | None:
        for parameter in _PARAMETERS:
            rule = function if parameter is None else call(function, parameter)
            weights = [_ALL_WEIGHTS] if parameter is _ALL_WEIGHTS else []
            applied, over_sets = (
                forall(weights, "weights", forall(["ps"], domain, call("defined", call(rule, "ps"))))
                for domain in ("profiles", "credal_profiles")
            )
            fits = partial(_gives, {Kind.PROBABILITY, Kind.CREDAL})
            agents = tuple(count for count in _AGENTS if self._trial(applied, count, fits))
            if agents and (not weights or self._trial(applied, agents[0], _is_encodable)):
                on_sets = self._trial(applied, agents[0], partial(_gives, {Kind.CREDAL}))
                on_sets = on_sets and self._trial(over_sets, agents[0], _is_encodable)
                total = all(self._trial(over_sets if on_sets else applied, count, _holds) for count in agents)
                return _Rule(rule, weights, on_sets, agents, total)
        return None

    def _found(self, names: Sequence[str]) -> list[_Rule]:
        def takes_one(name: str) -> bool:
            body = self.definitions[name].body if name in self.definitions else None
            return not isinstance(body, syntax.Binder) or len(body.names) == 1

        return [rule for name in names if takes_one(name) and (rule := self._rule(name))]

    def _named_rule(self, expression: str) -> _Rule:
        if '"' not in expression and "\n" not in expression:  # it becomes part of a check's name
            node = parse_expression(Source("--rule", expression))
            load(self._source(), asked=[show(node)])  # for its errors of names
            if rule := self._rule(verbatim(write(node, "atom"))):
                return rule
        remedy = "a rule is a function from a list of probabilities or credal sets to one of them"
        raise InputError(Code.KIND, f"`{expression}` is not a pooling rule", remedy)

    def _profiles_of(self, name: str) -> int | None:
        """How many profiles an axiom takes after its rule; None if this is no axiom."""
        body = self.definitions[name].body
        names = body.names if isinstance(body, syntax.Binder) and body.form == "function" else ()
        count = len(names) - 1
        called = count in (1, 2) and any(isinstance(x, syntax.Name) and x.name == names[0] for x in _callees(body))

        def takes(*arguments: Part) -> bool:
            applied = forall(["ws"], shipped("weights"), call(name, _STRICT_RULE, *arguments))
            applied = forall(["ps"], shipped("profiles"), applied)
            return any(self._trial(applied, agents) for agents in _AGENTS)

        def takes_at(position: int, argument: Part) -> bool:
            return takes(*(argument if k == position else "ps" for k in range(count)))

        if not (called and takes(*["ps"] * count)):
            return None
        # A profile also grounds where weights are meant. A parameter that takes even text is not used at all.
        return None if any(takes_at(k, "ws") and not takes_at(k, string("")) for k in range(count)) else count

    def _named_axiom(self, name: str) -> int:
        if name in self.definitions and (count := self._profiles_of(name)):
            return count
        remedy = _AXIOM if name in self.definitions else suggest(name, self.definitions, _AXIOM)
        raise InputError(Code.UNKNOWN_NAME, f"`{name}` is not an axiom", remedy)


def _callees(body: syntax.Node) -> Iterator[syntax.Node]:
    """What is called or passed on, anywhere in a definition."""
    for child in body.children:
        yield from _callees(child)
    if isinstance(body, syntax.Form) and body.form == "call":
        yield from body.children


def _gives(kinds: set[Kind], _runner: Runner, _size: Size, term: Term) -> bool:
    while term.op in (Op.FORALL, Op.BIND):
        term = term.args[0] if term.op is Op.BIND else term.data(term.args[0].member(Op.VARIABLE, None))
    return term.op is Op.DEFINED and term.args[0].kind in kinds


def _is_encodable(runner: Runner, size: Size, term: Term) -> bool:
    with Sharing().in_force():
        return Encoder(size.worlds, runner.clock, None).holds(term, True) is not None


def _holds(runner: Runner, size: Size, term: Term) -> bool:
    return runner.stage_at(size).evaluator.meets(Goal(claim(Op.HOLDS, term), True))
