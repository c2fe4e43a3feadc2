"""Running any picklable functions in the workers, within limits of time and memory."""

from __future__ import annotations

import os
import pickle
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pkgutil import resolve_name
from typing import Any, TypeVar

from verifier.core.clock import Clock
from verifier.core.errors import Diagnostic, Fault
from verifier.protocol.envelopes import Job, Progress, Stopped, out_of_time
from verifier.protocol.options import Options
from verifier.protocol.tasks import Task
from verifier.run.workers import Died, Pool, awaited

T = TypeVar("T")


@dataclass(frozen=True)
class Named:
    """A function, as `module:name`, that only the worker need import. It is unpickled as the function itself."""

    name: str

    def __call__(self, *args: object) -> Any:
        return resolve_name(self.name)(*args)

    def __reduce__(self) -> tuple[Any, ...]:
        return resolve_name, (self.name,)


def run_jobs(
    pool: Pool,
    works: Iterable[Callable[[Task], T]],
    options: Options,
    *,
    shared: object = None,
    clock: Clock | None = None,
    heard: Callable[[int, Any], None] = lambda _position, _so_far: None,
    file: str = "",
) -> Generator[T | Stopped | Diagnostic | Fault, None, None]:
    """The outcome of each work, in their order. `options.jobs` run at once, each within `timeout` and `memory`.

    `clock` bounds them all together. `shared` goes to each worker once. `heard` is told, in another thread, what a
    job publishes. Closing the iterator drops the jobs that wait; closing the pool ends those that run.
    """
    token, pickled, overall = os.urandom(16).hex(), pickle.dumps(shared), clock or Clock()

    def outcome(position: int, work: Callable[[Task], T]) -> Any:
        so_far = None

        def note(progress: Progress) -> None:
            nonlocal so_far
            if progress.so_far is not None:
                so_far = progress.so_far
                heard(position, so_far)

        if (seconds := min(options.timeout, overall.remaining())) <= 0:
            return Stopped(out_of_time(options.timeout))
        with pool.worker() as worker:
            job = Job(work, None if worker.token == token else pickled, file)
            worker.token = token
            try:
                answer = worker.ask(job, replace(options, timeout=seconds), note)
            except Died as death:
                answer = Fault(file, None, str(death))
            if isinstance(answer, Fault):
                worker.kill()  # its state is not to be trusted
        if isinstance(answer, Stopped):
            late = answer.reason == out_of_time(seconds)
            return Stopped(out_of_time(options.timeout) if late else answer.reason, so_far)
        return answer

    threads = ThreadPoolExecutor(options.jobs)
    try:
        yield from map(awaited, [threads.submit(outcome, *each) for each in enumerate(works)])
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
