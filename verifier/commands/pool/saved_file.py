"""The panel and its findings as a property file, which `cocredo check` decides by its own, separate route."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path

from flint import fmpq

from verifier.commands.pool.assembly import Source
from verifier.commands.pool.checks import Bounds
from verifier.commands.pool.findings import Findings
from verifier.commands.pool.masks import members
from verifier.commands.pool.pools import AVERAGE, INTERSECTION, UNION, Answer
from verifier.commands.pool.summaries import extent
from verifier.core.algebra import Event
from verifier.core.files import path_from
from verifier.core.numbers import ZERO
from verifier.lang import syntax
from verifier.lang.printer import write_file
from verifier.lang.trees import Part, bind, call, chain, check, forall, form, let, string, verbatim
from verifier.report.lines import safe
from verifier.space.declarations import agent_tree, event_tree, names_of, space_tree
from verifier.space.opinions import relations
from verifier.space.scale import Scale
from verifier.space.worlds import Worlds

Line = syntax.Statement | str  # a string is a comment
_MOST_PAIRS = 200  # that get a check each
# The names that a saved file relies on, which a world must not hide.
_RESERVED = re.compile(
    "algebra|all|average|cells|hull|intersection|interval|join|len|linear|lower|nonempty|omega|probs|reals|sum"
    "|table|union|upper|P|common|credence|panel|pooled|slack|widened|(?:table|expert|world)_[0-9]+"
)


def to_prop(findings: Findings, path: Path) -> str:
    """The file to be saved at `path`. It reads the tables again, so that a change in them is caught.

    Where reading them again would not give the same experts, their numbers are written out instead.
    """
    return write_file(_Saver(findings, findings.assembly.worlds, path).lines())


def as_claims(findings: Findings) -> str:
    """A file that needs no other, on worlds that are only numbered. It also has the cumulative events and the mean."""
    count = findings.assembly.worlds.count
    saver = _Saver(findings, Worlds(count, tuple(f"world_{k}" for k in range(1, count + 1))), None)
    return write_file([*saver.lines(), *saver.of_quantity()])


def _quotable(text: str) -> str:
    return safe(text).replace('"', "'")


def _can_quote(text: str) -> bool:
    return _quotable(text) == text


def _can_declare(name: str) -> bool:
    """Whether the language can write the name, and it hides none that the file needs."""
    return bool(name) and safe(name) == name and "`" not in name and not _RESERVED.fullmatch(name)


def _check(name: str, claim: Part, holds: bool = True) -> Line:
    return check(_quotable(name), claim, expected="certified" if holds else "refuted")


class _Saver:
    def __init__(self, findings: Findings, worlds: Worlds, path: Path | None) -> None:
        self.findings, self.assembly, self.worlds = findings, findings.assembly, worlds
        self.most_pairs = _MOST_PAIRS if path else math.inf
        names = names_of(self.worlds)
        self.names = [name if _can_declare(name) else f"world_{k}" for k, name in enumerate(names, 1)]
        self.legend = [
            (ours, theirs) for ours, theirs in zip(self.names, names, strict=True) if not _can_declare(theirs)
        ]
        calls = [_call(source, path) for source in self.assembly.sources] if path else []
        self.calls = list(filter(None, calls)) if self.assembly.as_read and all(calls) and not self.legend else []

    def lines(self) -> Iterator[Line]:
        findings, algebras = self.findings, bind("comprehension", "K", "panel", call("algebra", "K"))
        yield "Saved by `cocredo pool`. `cocredo check` on this file tells whether each finding still holds."
        yield from map(safe, self.assembly.notes)
        yield from (f"{identifier} stands for {safe(name)}" for identifier, name in self.legend)
        yield ""
        yield space_tree(self.worlds, self.names)
        yield from self._panel()
        yield let("pooled", self._average())
        yield let("common", call("cells", call("join", algebras)))
        yield ""
        yield _check("the experts", chain(call("len", "panel"), "=", fmpq(len(findings.names))))
        yield _check("the common algebra", chain(call("len", "common"), "=", fmpq(len(findings.cells))))
        yield from self._agreement()
        yield from self._narrowing()
        for answer in (*findings.events, *findings.cells):
            yield from ["", *self._bounds(answer)]

    def of_quantity(self) -> Iterator[Line]:
        """An open end that can hold weight leaves the mean no bound. One that cannot has a payoff that never counts."""
        scale = self.assembly.worlds
        if not isinstance(scale, Scale):
            return
        for answer in self.findings.cumulative:
            yield from self._bounds(answer)
        for side, (bound, world) in enumerate((("lower", 0), ("upper", scale.count - 1))):
            payoffs = [extent(scale, k, k + 1)[side] or ZERO for k in range(scale.count)]
            for rule, ends in self.findings.summaries[-1].pools.items():
                if ends is not None:
                    pool, mean = _pool(rule), ends[side]
                    yield _check("an open end", chain(call("upper", pool, self.names[world]), ">", ZERO), mean is None)
                    if mean is not None:
                        yield _check("the mean", chain(call(bound, pool, form("gamble", *payoffs)), "=", mean))

    def _event(self, event: Event) -> Part:
        return event_tree(self.worlds, self.names, event)

    def _panel(self) -> Iterator[Line]:
        if self.calls:
            tables = [f"table_{number}" for number in range(1, len(self.calls) + 1)]
            yield from map(let, tables, self.calls)
            yield let("panel", chain(*[part for table in tables for part in ("+", table)][1:]))
            return
        for k, expert in enumerate(self.assembly.experts, 1):
            said = [chain(call("P", self._event(x.event)), *bound) for x in expert.statements for bound in relations(x)]
            yield safe(expert.name)
            yield agent_tree(f"expert_{k}", list(map(self._event, expert.algebra.cells)), said)
        yield let("panel", self._experts(range(len(self.assembly.experts))))

    def _expert(self, k: int) -> Part:
        if not self.calls:
            return f"expert_{k + 1}"
        number, source = next((n, x) for n, x in enumerate(self.assembly.sources, 1) if k in x.members)
        label = self.assembly.experts[k].label
        return form(
            "index", f"table_{number}", string(label) if _can_quote(label) else fmpq(source.members.index(k) + 1)
        )

    def _experts(self, chosen: Iterable[int]) -> Part:
        return form("list", *map(self._expert, chosen))

    def _average(self) -> Part:
        if not self.assembly.weighted:
            return call("average", "panel")
        return call(
            call("linear", form("list", *self.assembly.weights)), self._experts(range(len(self.findings.names)))
        )

    def _agreement(self) -> Iterator[Line]:
        def suits(who: str, experts: Part, compatible: bool) -> Line:
            return _check(f"one probability suits {who}", call("nonempty", call("intersection", experts)), compatible)

        findings, found = self.findings, self.findings.disagreement
        group = found.group
        yield suits("everyone", "panel", findings.agreed)
        if group is None or found.pairs is None or found.widening is None:
            return
        claims = {(k,): False for k in findings.incoherent} | {tuple(group.members): False}
        claims |= {rest: True for rest in combinations(group.members, len(group.members) - 1) if rest}
        if len(findings.coherent) * (len(findings.coherent) - 1) <= 2 * self.most_pairs:
            claims |= {pair: pair not in found.pairs for pair in combinations(findings.coherent, 2)}
        for experts, compatible in claims.items():
            yield suits(", ".join(findings.names[k] for k in experts), self._experts(experts), compatible)
        yield from ["", *self._widening(verbatim(str(found.widening)))]

    def _widening(self, least: Part) -> Iterator[Line]:
        common, limits = self.findings.pools.common, []
        for bits, (lower, upper) in common.limits.items():
            most = upper if bits in common.fixed else chain(upper, "+", "slack")
            stated = call("credence", self._event(members(bits)))
            limits.append(chain(chain(lower, "-", "slack"), "<=", stated, "<=", most))
        widened = bind("builder", "credence", "probs", call("all", form("column", *limits)))
        yield "The tightest stated bounds on each event, each moved outwards by `slack`."
        yield let("widened", bind("function", "slack", widened))
        yield _check("this widening is enough", call("nonempty", call("widened", least)))
        only_wider = form("implies", call("nonempty", call("widened", "e")), chain("e", ">=", least))
        yield _check("no smaller one is", forall(["e"], "reals", only_wider))

    def _narrowing(self) -> Iterator[Line]:
        findings = self.findings
        widths = bind("comprehension", "A", "common", chain(call("upper", "K", "A"), "-", call("lower", "K", "A")))
        for k, gain in findings.narrowers(findings.cells)[:1]:
            rest = call("hull", self._experts(other for other in findings.coherent if other != k))
            narrowed = chain(call("sum", widths), "=", verbatim(str(findings.width - gain)))
            yield _check(
                f"the width of the hull without {findings.names[k]}", forall(["K"], form("list", rest), narrowed)
            )

    def _bounds(self, answer: Answer) -> Iterator[Line]:
        question = answer.question
        event = form("given", *(self._event(members(x)) for x in (question.event, question.given) if x is not None))
        for rule, bounds in answer.pools.items():
            pieces = answer.pieces if rule == UNION else []
            expected = form("or", *map(_interval, pieces)) if pieces[1:] else _interval(bounds)
            if self.findings.agreed or rule != INTERSECTION:
                yield _check(f"{rule}: {question.asked}", chain(call(_pool(rule), event), "=", expected))


def _pool(rule: str) -> Part:
    return "pooled" if rule == AVERAGE else call(rule, "panel")


def _interval(bounds: Bounds | None) -> Part:
    return form("set") if bounds is None else call("interval", *bounds)


def _call(source: Source, saved_at: Path) -> Part | None:
    """The expression that reads a source from the saved file's folder, if one can be written."""
    request = source.request
    if not os.path.isfile(request.path):
        return None
    table = Path(request.path).parent.resolve() / Path(request.path).name
    texts = [Path(path_from(saved_at.parent.resolve(), table)).as_posix(), *filter(None, [request.sheet])]
    texts += request.selection.options()
    return call("table", *map(string, texts)) if all(map(_can_quote, texts)) else None
