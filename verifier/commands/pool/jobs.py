"""Reading and pooling in workers, where a limit of time or memory can stop either."""

from __future__ import annotations

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

from verifier.commands.pool import pipeline
from verifier.commands.pool.overview import Outcome
from verifier.commands.pool.settings import Settings
from verifier.commands.pool.sources import Study, load
from verifier.core.clock import Clock
from verifier.core.errors import Diagnostic, Fault
from verifier.protocol.envelopes import Stopped
from verifier.protocol.options import Options
from verifier.protocol.tasks import Task
from verifier.run.jobs import run_jobs
from verifier.run.workers import Pool
from verifier.tables.questions import Key


@dataclass(frozen=True)
class Inputs:
    """Each worker gets the files' bytes, since a pipe can be read only once, and a file may change."""

    settings: Settings
    contents: tuple[tuple[str, bytes], ...]

    @cached_property
    def study(self) -> Study:
        return _loaded(self)


@lru_cache(maxsize=1)
def _loaded(inputs: Inputs) -> Study:
    return load(inputs.settings, dict(inputs.contents))


def _begin(task: Task) -> list[Key] | Outcome:
    """The questions, or the outcome of the only one."""
    keys = pipeline.keys_of(task.shared.study)
    return keys if len(keys) > 1 else _answer(0, task)


def _answer(position: int, task: Task) -> Outcome:
    return pipeline.answer(task.shared.study, position, task.clock, task.publish)


def outcomes(
    inputs: Inputs, options: Options, clock: Clock, plan: Callable[[int], None]
) -> Generator[Outcome, None, None]:
    """In the order of the questions. `plan` is told how many there are, if several."""
    with closing(Pool()) as pool:
        (first,) = run_jobs(pool, [_begin], options, shared=inputs, clock=clock)
        if not isinstance(first, list):
            yield _as_outcome({}, first)
            return
        plan(len(first))
        works = [partial(_answer, position) for position in range(len(first))]
        with closing(run_jobs(pool, works, options, shared=inputs, clock=clock)) as results:
            yield from map(_as_outcome, first, results)


def _as_outcome(key: Key, result: Outcome | Stopped | Diagnostic | Fault) -> Outcome:
    if isinstance(result, Diagnostic):
        return pipeline.refused(key, result)
    if isinstance(result, Stopped):
        return result.so_far or pipeline.unknown(key, result.reason)
    return Outcome(key, 4, f"internal error: {result.message}") if isinstance(result, Fault) else result
