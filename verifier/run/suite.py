"""Running files and folders. Results come in the order of the files and their statements, however many workers run."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from verifier.core.errors import Code, Diagnostic, Fault
from verifier.core.results import Checked, Evidence, Explanation, Heading, Note, Result, Shown, Verdict
from verifier.core.scope import Scope
from verifier.protocol.envelopes import Progress, Stopped
from verifier.protocol.messages import UNREAD, WHILE_READING, Load, Loading, Outline, Run, cut_short
from verifier.protocol.options import Options
from verifier.run.property_files import property_files
from verifier.run.workers import Died, Pool, awaited

_LEAST_LOADING_SECONDS = 2.0  # so that a short timeout does not fall on the imports that a small file needs


def run_paths(
    paths: Sequence[str | Path],
    options: Options,
    wanted: Callable[[Heading], bool] = lambda _: True,
    pool: Pool | None = None,
) -> Generator[Result, None, None]:
    """Gives an error if the files hold no statement, wanted or not."""
    loads, said = [Load(str(file), options) for file in property_files(paths)], False

    def seen(heading: Heading) -> bool:
        nonlocal said
        said = True
        return wanted(heading)

    with closing(run_suite(loads, options, seen, pool)) as results:
        for result in results:
            said = said or isinstance(result, Diagnostic | Fault)
            yield result
    if not said:
        yield nothing_to_do(loads[0].path) if loads else _no_files(str(paths[0]))


def nothing_to_do(file: str) -> Diagnostic:
    remedy = 'add a statement such as `check "name": ...` or `show "name": ...`'
    return Diagnostic(Code.NOTHING.value, "there is nothing to check or show", remedy, file, 1, 1)


def _no_files(folder: str) -> Diagnostic:
    return Diagnostic(Code.NOTHING.value, "there is nothing to check or show", "name a `.prop` file", folder)


def run_suite(
    loads: Iterable[Load],
    options: Options,
    wanted: Callable[[Heading], bool] = lambda _: True,
    lent: Pool | None = None,
) -> Generator[Result, None, None]:
    """Closing the iterator ends the workers, unless they are `lent`.

    An error that several statements share is given once.
    """
    cluster = None
    if options.scheduler:
        from verifier.run.cluster import Cluster

        cluster = Cluster(options.scheduler)
    pool, threads = lent or Pool(), ThreadPoolExecutor(options.jobs)
    pending: deque[Future[Result] | Result] = deque()
    reported: set[Diagnostic] = set()
    asides: deque[Diagnostic] = deque()

    def started(outline: Outline, index: int) -> Future[Result]:
        here = partial(run_statement, pool, outline, index, replace(options, scheduler=None), aside=asides.append)
        return cluster.submit(outline, index, options, here) if cluster else threads.submit(here)

    def oldest() -> Iterator[Result]:
        entry = pending.popleft()
        first = awaited(entry) if isinstance(entry, Future) else entry
        for result in (first, *(asides.popleft() for _ in range(len(asides)))):
            if not isinstance(result, Diagnostic) or result not in reported:
                yield _doubted(result) if options.require_certificates else result
            if isinstance(result, Diagnostic):
                reported.add(result)

    try:
        for load in loads:
            loading = threads.submit(load_file, pool, load)
            while pending and not loading.done() and not cluster:  # waiting here would leave a cluster idle
                yield from oldest()
            outline = awaited(loading)
            if not isinstance(outline, Outline):
                pending += (outline, *outline.others) if isinstance(outline, Diagnostic) else [outline]
                continue
            pending += outline.notes
            for index, heading in enumerate(outline.headings):
                if wanted(heading) or is_unread(heading):
                    pending.append(
                        _never_started(heading, outline.stopped) if outline.stopped else started(outline, index)
                    )
        while pending:
            yield from oldest()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        if not lent:
            pool.close()
        if cluster:
            cluster.close()


def _doubted(result: Result) -> Result:
    """`unknown` in place of what the kernel has not checked."""
    if not isinstance(result, Checked | Shown) or result.evidence is not Evidence.SOLVER:
        return result
    said = result.verdict.value if isinstance(result, Checked) else result.text
    reason = f"the solver says `{said}`, but no certificate was found"
    if isinstance(result, Shown):
        return replace(result, text="unknown", value=None, reason=reason, evidence=None, explanation=Explanation())
    unknown = Checked(result.heading, Verdict.UNKNOWN, result.heading.scope, reason=reason, seconds=result.seconds)
    return replace(unknown, provers=result.provers, holes=result.holes, statement=result.statement)


def load_file(pool: Pool, load: Load) -> Outline | Diagnostic | Fault:
    """Within the timeout. If a limit stops only the search for errors in definitions, it is read again without."""
    options = replace(load.options, timeout=max(load.options.timeout, _LEAST_LOADING_SECONDS))
    heard = [Progress()]
    with pool.worker() as worker:
        worker.token = None
        try:
            answer = worker.ask(replace(load, options=options), options, heard.append)
        except Died as death:
            answer = Fault(load.path, None, str(death))
        if isinstance(answer, Outline):
            worker.token = answer.token
    if not isinstance(answer, Stopped):
        assert isinstance(answer, Outline | Diagnostic | Fault)
        return answer
    reached: Loading = heard[-1].so_far or Loading(_stand_ins(load), runnable=False)
    if not reached.runnable:
        return Outline("", b"", reached.headings, [], answer.reason + WHILE_READING)
    outline = load_file(pool, replace(load, thorough=False))
    if isinstance(outline, Outline) and not outline.stopped:
        missed = "an error in an unused definition, or a note on a table, may be missing"
        outline.notes.append(Note(load.path, f"{answer.reason} while the definitions were examined, so {missed}"))
    return outline


def ask(pool: Pool, load: Load, request: type[Run] = Run) -> tuple[Checked | Shown | Diagnostic | Fault, list[Note]]:
    """The result of the first statement that is asked, and the notes on the file, whose own statements are not run."""
    outline = load_file(pool, load)
    if not isinstance(outline, Outline):
        return outline, []
    return run_statement(pool, outline, len(outline.headings) - len(load.asked), load.options, request), outline.notes


def _stand_ins(load: Load) -> list[Heading]:
    """For statements that were never read."""
    from verifier.lang.syntax import Check  # it loads FLINT, which only workers need

    expectations = [Verdict.CERTIFIED if isinstance(each, Check) else None for each in load.asked]
    return [Heading(load.path, 1, UNREAD, expected, Scope()) for expected in expectations or [Verdict.CERTIFIED]]


def is_unread(heading: Heading) -> bool:
    return heading.name == UNREAD and not heading.source


def _never_started(heading: Heading, reason: str) -> Checked | Shown:
    return cut_short(heading, Progress(), reason, 0.0)


def run_statement(
    pool: Pool,
    outline: Outline,
    index: int,
    options: Options,
    request: Callable[..., Run] = Run,
    aside: Callable[[Diagnostic], None] = lambda _: None,
) -> Checked | Shown | Diagnostic | Fault:
    """`aside` is told of errors that leave the result standing."""
    heading, latest, started = outline.headings[index], Progress(), None
    if outline.stopped:
        return _never_started(heading, outline.stopped)

    def heard(progress: Progress) -> None:
        nonlocal latest, started
        if progress.error:
            aside(progress.error)
        else:
            latest, started = progress, started or time.monotonic()

    with pool.worker() as worker:
        scenario = None if worker.token == outline.token else outline.scenario
        worker.token = outline.token
        try:
            answer = worker.ask(request(outline.token, scenario, index, heading, options), options, heard)
        except Died as death:
            answer = Fault(heading.file, heading.line, str(death))
        if isinstance(answer, Fault):
            worker.kill()  # its state is not to be trusted
    if isinstance(answer, Stopped):
        return cut_short(heading, latest, answer.reason, time.monotonic() - started if started else 0.0)
    assert isinstance(answer, Checked | Shown | Diagnostic | Fault)
    return answer
