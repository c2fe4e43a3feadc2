"""A counterexample as a property file of its own, which is refuted again when it is checked."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from verifier.core.algebra import Event
from verifier.core.errors import OutOfTime, Undecided
from verifier.core.files import path_from
from verifier.core.numbers import Real
from verifier.core.results import Checked
from verifier.core.scope import CLOSED
from verifier.core.terms import VECTOR_KINDS, Kind, Op, Term
from verifier.explain import notation
from verifier.explain.exhibit import Exhibit
from verifier.ground.values import Items, Value
from verifier.lang import syntax
from verifier.lang.builtins import BUILTINS
from verifier.lang.printer import write_file, write_statement
from verifier.lang.program import Program, library, reachable
from verifier.lang.trees import BUILT, Part, bind, call, form, let, verbatim
from verifier.provers.wiring import Stage
from verifier.space.declarations import event_tree, names_of, space_tree
from verifier.space.scale import Scale
from verifier.space.worlds import Worlds


def scenario_text(program: Program, check: syntax.Check, result: Checked, folder: str) -> str:
    """The claim's leading variables are fixed at their values. Quantifiers further in are searched again."""
    exhibit = result.explanation.exhibit
    witness = exhibit.witness if isinstance(exhibit, Exhibit) else {}
    writer = _Writer(exhibit.stage, program) if isinstance(exhibit, Exhibit) else None
    taken = {*BUILTINS, *library(), *(each.name for each in program.definitions)}
    taken.update(program.space.names if program.space else ())
    lets, bound, body = [], list[tuple[str, Part]](), check.body
    for name, value, rest in _fixed(body, witness, writer) if writer else ():
        if bound or name in taken or re.fullmatch(r"w\d+", name):
            bound.append((name, value))
        else:
            lets.append(let(name, value))
        taken.add(name)
        body = rest
    for name, value in reversed(bound):
        body = bind("forall", name, form("list", value), body)
    space, sizes = program.space, result.scope.ranges()["worlds"]
    if space is None and sizes[0] == sizes[1]:
        space = space_tree(worlds := Worlds(sizes[0]), names_of(worlds))
    onward = check.scope.onward if any(result.scope.onward) else CLOSED  # as asked, though more may have been proved
    scope = replace(result.scope, worlds=None if space else sizes, onward=onward)
    claim = replace(check, span=BUILT, body=body, scope=scope, expected="refuted")
    remark = "A counterexample, saved by `cocredo check --save-counterexamples`."
    head = write_file([remark, *filter(None, [space]), *_context(program, check, writer, folder), *lets, ""])
    return head + write_statement(claim, gap="\n  ") + "\n"


def _fixed(body: syntax.Node, witness: Mapping[str, Value], writer: _Writer) -> Iterator[tuple[str, Part, syntax.Node]]:
    """Each leading `forall` whose value can be written: its name, that value, and what it governs."""
    for name, value in witness.items():
        if not (isinstance(body, syntax.Binder) and body.form == "forall" and body.names == (name,)):
            return
        try:
            written = writer.value(value)
        except (Undecided, OutOfTime):
            return
        body = body.children[1]
        yield name, written, body


def _context(program: Program, check: syntax.Check, writer: _Writer | None, folder: str) -> Iterator[syntax.Statement]:
    """The declarations that the claim needs: copied if they stand alone, and else used from where they are."""
    nodes = list(reachable(check.body))
    needed = {node.target for node in nodes if isinstance(node, syntax.Name)}
    own = [each for each in program.definitions if each in needed]
    if any(isinstance(node, syntax.String) for node in nodes) or any(x.span.source is not program.source for x in own):
        yield syntax.Use(path_from(os.path.realpath(folder), os.path.realpath(program.source.path)), BUILT)
    else:
        yield from own
    if writer and isinstance(scale := writer.stage.worlds, Scale):  # the bounds in the other checks cut the worlds too
        yield let("all the worlds", form("list", *(writer.event(frozenset([w])) for w in range(scale.count))))


class _Writer:
    """Values as expressions of the language. Raises Undecided for one that has none."""

    def __init__(self, stage: Stage, program: Program) -> None:
        self.stage, self.names = stage, names_of(stage.worlds)
        names = {*(each.name for each in program.definitions), *(program.space.names if program.space else ())}
        self.hidden = not names.isdisjoint({"prob", "hull", "partition"})

    def _refuse(self, value: Value) -> Part:
        raise Undecided("the value cannot be written")

    def value(self, value: Value) -> Part:
        if self.hidden:
            return self._refuse(value)
        if isinstance(value, Items):
            return form("list", *map(self.value, value.items))
        if not isinstance(value, Term) or (value.kind in VECTOR_KINDS and value.dimension != self.stage.worlds.count):
            return self._refuse(value)
        if value.op is Op.HULL and value.args[0].op is Op.FINITE and value.kind is Kind.CREDAL:
            return call("hull", form("list", *map(self.value, value.args[0].args)))
        data = self.stage.evaluator.value(value)
        if data is None:
            return self._refuse(value)
        if value.kind is Kind.NUMBER:
            return _number(data)
        if value.kind in VECTOR_KINDS:
            entries = map(_number, data)
            return call("prob", *entries) if value.kind is Kind.PROBABILITY else form("gamble", *entries)
        if value.kind is Kind.EVENT:
            event = self.event(data)
            return event.children[0] if value.op is Op.WORLD and getattr(event, "form", "") == "set" else event
        if value.kind is Kind.ALGEBRA:
            return call("partition", form("list", *map(self.event, data.cells)))
        return self._refuse(value)

    def event(self, event: Event) -> syntax.Node:
        worlds = self.stage.worlds
        tree = form("not", form("set")) if len(event) == worlds.count else event_tree(worlds, self.names, event)
        return tree if type(worlds) is Worlds and 0 < len(event) < worlds.count else form("group", tree)


def _number(value: Real) -> Part:
    if re.search("[a-z]", text := notation.exact(value)):
        raise Undecided("a root of a polynomial has no notation")
    return verbatim(text)
