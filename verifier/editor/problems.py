"""The errors that can be found in a text without deciding its claims."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from verifier.core.errors import Diagnostic, InputError, Source, Undecided
from verifier.core.results import Heading
from verifier.decide.runner import Runner
from verifier.decide.show import grounded
from verifier.ground.probe import probe
from verifier.lang import syntax
from verifier.lang.mistakes import locate
from verifier.protocol.headings import headings_of
from verifier.protocol.messages import Load
from verifier.protocol.options import Options
from verifier.protocol.tasks import attempt
from verifier.run.service import Service


@dataclass(frozen=True, order=True)
class Problem:
    start: int
    end: int
    message: str
    remedy: str


def problems(source: Source, seconds: float = 2.0) -> list[Problem]:
    """The errors that stop the whole file, or else those of its statements, as far as the time reaches."""
    errors = (each for each in _answers(source, seconds) if isinstance(each, Diagnostic))
    return sorted({placed(error, source) for first in errors for error in (first, *first.others)})


def _answers(source: Source, seconds: float) -> Iterator[object]:
    service = Service(lambda _: None)
    yield service.answer(Load(source.path, Options(seconds), source.text))
    if (runner := service.runner) is None:
        return
    program = runner.scenario.program
    yield from program.errors.values()
    runner.clock.restart(seconds)
    for statement, heading in zip(program.statements, headings_of(runner.scenario), strict=True):
        if statement not in program.errors and runner.clock.remaining() > 0:
            yield attempt(partial(_examine, runner, statement, heading), source.path, heading.line)


def _examine(runner: Runner, statement: syntax.Show, heading: Heading) -> None:
    """Raises InputError if the statement makes no sense at its smallest size."""
    try:
        with suppress(Undecided):
            if isinstance(statement, syntax.Check):
                stage = runner.stage_at(next(heading.scope.sizes()))
                probe(stage.grounder.claim(statement.body), stage.probed)
            else:
                grounded(statement, heading, runner.stage_at)
    except InputError as error:
        locate(error, statement.body.span)
        raise


def placed(error: Diagnostic, source: Source) -> Problem:
    """An error in another file is put where the text names that file, or else at the start."""
    text = source.text
    if error.file == source.path and error.line:
        start = sum(len(line) + 1 for line in text.split("\n")[: error.line - 1]) + (error.column or 1) - 1
        end = min(start + max(error.marked[1] - error.marked[0], 1), len(text))
        return Problem(max(min(start, end - 1), 0), end, error.message, error.remedy)
    name = f'"{error.file}"'
    start, length = (text.index(name), len(name)) if name in text else (0, 0)
    place = f"{error.file}{f', line {error.line}' if error.line else ''}: " * (error.file not in (None, source.path))
    return Problem(start, start + length, place + error.message, error.remedy)
