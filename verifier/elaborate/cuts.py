"""The bounds that cut a quantity into worlds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from flint import fmpq

from verifier.core.errors import Code, InputError, Undecided
from verifier.elaborate.elaborator import Elaborator
from verifier.elaborate.scenario import Scenario
from verifier.lang import syntax
from verifier.lang.builtins import READERS
from verifier.lang.program import parts_of, walk
from verifier.space.scale import MIRRORED, Scale

Cutting = Sequence[syntax.Definition | syntax.Show]


def find_cuts(scenario: Scenario) -> None:
    discover(scenario, partial(_elaborate, scenario))


def _elaborate(scenario: Scenario, scale: Scale, cutting: Cutting) -> None:
    elaborator, scenario.doubt = Elaborator(scenario.program, scale, scenario.table), None
    for each in cutting:
        body = each.body if isinstance(each, syntax.Show) else syntax.Name(each.span, (), each.name, each)
        try:
            elaborator.value(body)
        except (InputError, Undecided) as stop:
            if isinstance(stop, Undecided) or stop.code in (Code.VALUE, Code.LIMIT):  # the search meets any other too
                scenario.doubt = f"the worlds depend on line {each.span.line}, which has no statement: {stop}"


def discover(scenario: Scenario, visit: Callable[[Scale, Cutting], None]) -> None:
    """Takes the bounds that are written out, then visits the rest until no table or function adds another."""
    if not isinstance(scale := scenario.declared_worlds(), Scale):
        return
    program = scenario.program
    cutting: list[syntax.Definition | syntax.Show] = []  # those that may have a bound which is not written out
    sources: set[object] = {*READERS}  # the names that make whatever uses them such a one
    everything: list[syntax.Definition | syntax.Show] = [*program.definitions, *program.statements]
    for each in everything:
        parts = [each.body] if isinstance(each, syntax.Show) else parts_of(each)
        nodes = [node for part in parts for node in walk(part)]
        unsettled = {
            node for chain in nodes if isinstance(chain, syntax.Chain) for node in _cut(scenario, scale, chain)
        }
        compared = {child for node in nodes if _is_comparison(node) for child in node.children}
        names = (node for node in nodes if isinstance(node, syntax.Name))
        if any(x.target in sources or (_is_quantity(x) and (x in unsettled or x not in compared)) for x in names):
            cutting += [each] * (each not in program.errors)
            if not _is_table(each.body):
                sources.add(each)
    while True:
        assert program.space is not None
        scale = Scale(program.space, scenario.cuts)
        scale.missing = set()
        visit(scale, cutting)
        if not scale.missing:
            return
        scenario.cuts |= scale.missing


def _cut(scenario: Scenario, scale: Scale, chain: syntax.Chain) -> list[syntax.Node]:
    """Adds the cuts that the chain writes out. Returns the mentions of the quantity that it compares with more."""
    unsettled = []
    for relation, (left, right) in zip(chain.operators, pairwise(chain.children), strict=True):
        for subject, other, seen_as in ((left, right, relation), (right, left, MIRRORED.get(relation, "="))):
            if _is_quantity(subject) and _is_comparison(chain) and (bound := _literal(other)) is not None:
                found = scale.ends(seen_as if seen_as in MIRRORED else "=", bound)
                scenario.cuts.update(cut for cut in found if cut)
            elif _is_quantity(subject):
                unsettled.append(subject)
    return unsettled


def _is_quantity(node: syntax.Node) -> bool:
    return isinstance(node, syntax.Name) and isinstance(node.target, syntax.Declared)


def _is_comparison(node: syntax.Node) -> bool:
    return isinstance(node, syntax.Chain) and node.form == "comparison"


def _is_table(node: syntax.Node) -> bool:
    """Whether it reads a table that it names, and so has made all its cuts once it is grounded."""
    if not (isinstance(node, syntax.Form) and node.form == "call"):
        return False
    callee, *arguments = node.children
    named = all(isinstance(each, syntax.String) for each in arguments)
    return named and isinstance(callee, syntax.Name) and callee.target in READERS


def _literal(node: syntax.Node) -> fmpq | None:
    if isinstance(node, syntax.Form) and node.form == "minus":
        inner = _literal(node.children[0])
        return None if inner is None else -inner
    return node.value if isinstance(node, syntax.Number) else None
