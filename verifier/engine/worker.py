"""The process that loads files and runs statements. It takes pickled requests on stdin and answers on stdout."""

from __future__ import annotations

import gc
import os
import pickle
import queue
import sys
import threading
import traceback
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

from flint import fmpq

from verifier.core import limits
from verifier.core.clock import Clock
from verifier.core.decimals import read_decimal
from verifier.core.errors import Code, Diagnostic, InputError, Source
from verifier.core.files import read_source
from verifier.core.results import Checked, Fault, Verdict
from verifier.engine.appending import extended
from verifier.engine.certificates.rechecking import rechecked
from verifier.engine.certificates.seeking import with_evidence
from verifier.engine.extras import drawn, with_extras
from verifier.engine.messages import Draw, Load, Outline, Progress, Recheck, Run, Stopped
from verifier.engine.queries import Queries
from verifier.engine.quoting import quoted_headings
from verifier.engine.runner import Runner
from verifier.engine.saving import scenario_text
from verifier.engine.scenario import prepare
from verifier.lang.syntax import Check

_LEAST_LOADING_SECONDS = 30


class _Sealed(dict[Any, Any]):
    """Tables that came from another machine. A file here by the name of a missing one may hold anything."""

    def __contains__(self, key: object) -> bool:
        if not super().__contains__(key):
            raise InputError(Code.FILE, "this table was not sent to the cluster", "run without `--scheduler`")
        return True


class Service:
    """Answers requests. It keeps the last scenario warm."""

    def __init__(self, send: Callable[[object], None]) -> None:
        self.send = send
        self.runner: Runner | None = None

    def answer(self, request: Load | Run) -> object:
        file, line = (request.path, None) if isinstance(request, Load) else (request.heading.file, request.heading.line)
        try:
            return self.load(request) if isinstance(request, Load) else self.run(request)
        except InputError as error:
            return error.diagnostic(file)
        except RecursionError:
            message = "unfolding the definitions nests too deeply"
            return Diagnostic(
                Code.LIMIT.value, message, "use a list with `sum`, `all` or `any` for a long chain", file, line
            )
        except MemoryError:
            return Stopped("memory ran out")
        except Exception as error:
            return Fault(file, line, f"{type(error).__name__}: {error}", traceback.format_exc())

    def load(self, request: Load) -> Outline:
        source = read_source(Path(request.path)) if request.text is None else Source(request.path, request.text)
        source = extended(source, request.appended)
        tolerance = read_decimal(request.options.tolerance) or fmpq(0)
        scenario = prepare(source, tolerance, Clock(max(request.options.timeout, _LEAST_LOADING_SECONDS)))
        outline = Outline(uuid.uuid4().hex, pickle.dumps(scenario), quoted_headings(scenario), scenario.notes())
        self.runner = Runner(scenario)
        return outline

    def run(self, request: Run) -> object:
        if request.scenario is not None:
            self.runner = Runner(pickle.loads(request.scenario))
            if request.options.scheduler:
                self.runner.scenario.panels = _Sealed(self.runner.scenario.panels)
        assert self.runner is not None
        self.send(Progress())
        if isinstance(request, Draw):
            return drawn(self.runner, request)
        if isinstance(request, Recheck):
            return rechecked(self.runner, request)
        self.runner.arguing = request.options.arguments
        with Queries(request) as queries:
            result = self.runner.run(
                request.index, request.heading, request.options.timeout, lambda x: self.send(Progress(x))
            )
        statement = self.runner.scenario.program.statements[request.index]
        refuted = isinstance(result, Checked) and result.verdict is Verdict.REFUTED
        if isinstance(result, Checked) and isinstance(statement, Check) and refuted and request.options.counterexamples:
            program, folder = self.runner.scenario.program, request.options.counterexamples
            result.explanation.scenario = scenario_text(program, statement, result, folder)
        result = queries.cross_checked(with_extras(self.runner, request, result, self.send), self.send)
        return with_evidence(self.runner, request, result, self.send)


def _serve(requests: queue.SimpleQueue[Load | Run], answers: BinaryIO) -> None:
    def send(message: object) -> None:
        answers.write(pickle.dumps(message))
        answers.flush()

    service = Service(send)
    try:
        while True:
            send(service.answer(requests.get()))
    finally:
        os._exit(1)


def main() -> None:
    """Works in a second thread, so that this one can end the process as soon as the parent is gone."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.setrecursionlimit(limits.PYTHON_FRAMES)
    gc.set_threshold(200_000, 30, 30)  # terms and formulas are many and long-lived, so frequent collection is wasted
    sys.set_int_max_str_digits(0)
    threading.stack_size(limits.STACK_BYTES)
    requests: queue.SimpleQueue[Load | Run] = queue.SimpleQueue()
    threading.Thread(target=_serve, args=(requests, answers), daemon=True).start()
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)
