"""What a worker does with a file: loading it, and running its statements."""

from __future__ import annotations

import os
import pickle
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from flint import fmpq

from verifier.certificates.evidence import with_evidence
from verifier.core.clock import Clock
from verifier.core.decimals import read_decimal
from verifier.core.errors import Code, Diagnostic, InputError, Source
from verifier.core.files import read_source
from verifier.core.results import Checked, Note, Verdict
from verifier.decide.preparation import examine, fix_worlds
from verifier.decide.runner import Runner
from verifier.elaborate.error_search import errors_in
from verifier.elaborate.scenario import Scenario
from verifier.lang.fragments import parse_expression
from verifier.lang.printer import write
from verifier.lang.program import library, load
from verifier.lang.syntax import Check, Show
from verifier.protocol.envelopes import Progress
from verifier.protocol.headings import headings_of
from verifier.protocol.messages import EXPRESSION, Draw, Load, Loading, Outline, Run
from verifier.protocol.tasks import attempt
from verifier.run.smt_log import Queries

_OF_KINDS = (Code.KIND, Code.ARGUMENTS)


class _Sealed(dict[Any, Any]):
    """Tables that came from another machine. A file here by the name of a missing one may hold anything."""

    def __contains__(self, key: object) -> bool:
        if not super().__contains__(key):
            raise InputError(Code.FILE, "this table was not sent to the cluster", "run without `--scheduler`")
        return True


def _placed(statement: Show, file: Source) -> Show:
    """With a text of its own, which errors and explanations can quote."""
    body = parse_expression(Source(EXPRESSION, write(statement.body), about=file.path))
    return replace(statement, span=body.span, body=body)


def _with_others(error: InputError, scenario: Scenario) -> Diagnostic:
    """An error in a definition stops the file, so those of kinds and names in its other parts go with it."""
    of_kinds = (x for x in errors_in(scenario) if x.code in _OF_KINDS and x.span != error.span)
    others = [*(each.diagnostic() for each in of_kinds), *scenario.program.errors.values()]
    others.sort(key=lambda each: (each.file or "", each.line or 0, each.column or 0))
    return replace(error.diagnostic(), others=tuple(others))


class Service:
    """Answers requests. It keeps the last scenario warm."""

    def __init__(self, send: Callable[[object], None]) -> None:
        self.send = send
        self.runner: Runner | None = None

    def answer(self, request: Load | Run) -> object:
        file, line = (request.path, None) if isinstance(request, Load) else (request.heading.file, request.heading.line)
        work = partial(self.load, request) if isinstance(request, Load) else partial(self.run, request)
        return attempt(work, file, line, request.options.timeout)

    def load(self, request: Load) -> Outline | Diagnostic:
        library()  # the first parse builds the parser, which is not on the file's time
        self.send(Progress())
        clock = Clock(request.options.timeout)
        source = read_source(Path(request.path)) if request.text is None else Source(request.path, request.text)
        program = load(source, lenient=True, asked=(_placed(each, source) for each in request.asked))
        scenario = Scenario(program, read_decimal(request.options.tolerance) or fmpq(0))
        if program.space and program.space.form == "quantity":  # only its worlds take time to find
            self.send(Progress(Loading(headings_of(scenario), runnable=False)))
        fix_worlds(scenario, clock)
        headings = headings_of(scenario)
        if request.thorough:
            self.send(Progress(Loading(headings, runnable=True)))
            try:
                examine(scenario, clock)
            except InputError as error:
                if error.code not in _OF_KINDS:
                    raise
                return _with_others(error, scenario)
        notes = [Note(source.path, note) for remarks in scenario.remarks.values() for note in remarks]
        outline = Outline(os.urandom(16).hex(), pickle.dumps(scenario), headings, notes)
        self.runner = Runner(scenario)
        return outline

    def run(self, request: Run) -> object:
        if request.scenario is not None:
            self.runner = Runner(pickle.loads(request.scenario))
            if request.options.scheduler:
                self.runner.scenario.panels = _Sealed(self.runner.scenario.panels)
        assert self.runner is not None
        self.send(Progress())
        program = self.runner.scenario.program
        asked = program.statements[request.index : None if isinstance(request, Draw) else request.index + 1]
        if error := next(filter(None, map(program.errors.get, asked)), None):
            return error
        if isinstance(request, Draw):
            from verifier.pictures.illustration import drawn

            return drawn(self.runner, request)
        self.runner.arguing = request.options.arguments
        queries = Queries(request, self.send)
        self.runner.observer = queries.observer
        result = self.runner.run(
            request.index, request.heading, request.options.timeout, lambda x: self.send(Progress(x))
        )
        self.runner.observer = None
        statement = asked[0]
        refuted = isinstance(result, Checked) and result.verdict is Verdict.REFUTED
        if isinstance(result, Checked) and isinstance(statement, Check) and refuted and request.options.counterexamples:
            from verifier.explain.counterexamples import scenario_text

            result.explanation.scenario = scenario_text(program, statement, result, request.options.counterexamples)
        if request.options.plain or request.options.pictures:
            from verifier.run.attachments import with_attachments

            result = with_attachments(self.runner, request, result, self.send)
        result = queries.cross_checked(result, self.runner.remaining())
        return with_evidence(self.runner, request, result, self.send)
