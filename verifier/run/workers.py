"""Warm worker processes, each of which is killed if it takes too much time or memory.

They are plain subprocesses, so a script or notebook that uses them needs no `__main__` guard.
"""

from __future__ import annotations

import pickle
import queue
import signal
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import psutil

from verifier.protocol.envelopes import Envelope, Progress, Stopped, out_of_memory, out_of_time, speaks_of_memory
from verifier.protocol.options import Options
from verifier.run.processes import launch

T = TypeVar("T")

_PATIENCE = 0.25  # seconds that a task waits for a busy worker before another is started
_STARTING_SECONDS = 300  # for a worker to import its code and open a request, before the request's own time runs
_GRACE = 0.3  # seconds after its deadline for a worker to stop by itself
_GLANCE = 0.05  # seconds between two looks at a worker's memory


class Died(Exception):
    """The worker ended by itself, and not for want of memory."""


class Worker:
    """It answers one request at a time."""

    def __init__(self, ahead: subprocess.Popen[bytes] | None = None) -> None:
        self.token: str | None = None  # of the scenario or the shared value that it holds
        self._asked = 0
        self._answers: queue.SimpleQueue[tuple[int, object] | None] = queue.SimpleQueue()
        self._last_words: deque[bytes] = deque(maxlen=8)
        self._watched: psutil.Process | None = None
        started: Future[subprocess.Popen[bytes]] = Future()
        threading.Thread(target=self._attend, args=(ahead, started), daemon=True).start()
        self._process = started.result()

    def _attend(self, ahead: subprocess.Popen[bytes] | None, started: Future[subprocess.Popen[bytes]]) -> None:
        """Linux ends a worker when the thread that started it ends, so this one does, and outlasts it."""
        try:
            process = ahead or launch()
        except OSError as error:
            started.set_exception(error)
            return
        started.set_result(process)
        assert process.stdout is not None and process.stderr is not None
        overhearing = threading.Thread(target=self._last_words.extend, args=(process.stderr,), daemon=True)
        overhearing.start()
        with process.stdout as stream, process.stderr:
            with suppress(Exception):  # whatever breaks the stream, no later answer can be trusted
                self._watched = psutil.Process(pickle.load(stream))  # on Windows, `process` may be a mere launcher
                while True:
                    self._answers.put(pickle.load(stream))
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
            process.terminate()
            process.wait()
            overhearing.join()
        self._answers.put(None)

    def ask(self, request: object, options: Options, heard: Callable[[Progress], None] = lambda _: None) -> Any:
        """The answer, or `Stopped`. Raises Died. The worker may be gone afterwards.

        The timeout runs from the first `Progress`, and nothing that the worker says extends it.
        """
        try:
            self._asked += 1
            self._send(Envelope(self._asked, options.timeout, options.memory, pickle.dumps(request)))
            answer = self._follow(options, heard)
        except BaseException:
            self.kill()  # it is still at work, and its answer must reach no one else
            raise
        if isinstance(answer, Stopped) or self._megabytes() > options.memory / 2:  # the next request needs room too
            self.kill()
        return answer

    def _send(self, envelope: Envelope) -> None:
        assert self._process.stdin is not None
        data = pickle.dumps(envelope)
        try:
            self._process.stdin.write(data)
            self._process.stdin.flush()
        except (OSError, ValueError):
            self._process.terminate()  # it has died or has half a request; `_follow` says which

    def _follow(self, options: Options, heard: Callable[[Progress], None]) -> object:
        deadline, limit = time.monotonic() + _STARTING_SECONDS, None
        while True:
            if self._megabytes() > options.memory:
                return Stopped(out_of_memory(options.memory))
            try:
                said = self._answers.get(timeout=_GLANCE)
            except queue.Empty:
                if time.monotonic() > deadline + _GRACE:
                    return Stopped(out_of_time(options.timeout))
                continue
            if said is None:
                return self._cause_of_death(options, late=time.monotonic() > deadline)
            number, message = said
            if number != self._asked:
                raise Died("a worker answered another request than the one it was asked")
            if not isinstance(message, Progress):
                return message
            limit = limit or time.monotonic() + options.timeout
            deadline = limit if message.seconds is None else min(limit, time.monotonic() + message.seconds)
            heard(message)

    def _megabytes(self) -> float:
        with suppress(psutil.Error):
            return self._watched.memory_info().rss / 10**6 if self._watched else 0
        return 0

    def _cause_of_death(self, options: Options, late: bool) -> Stopped:
        status, words = self._process.wait(), b"".join(self._last_words).decode(errors="replace").strip()
        if late:
            return Stopped(out_of_time(options.timeout))
        if -status == getattr(signal, "SIGKILL", None) or speaks_of_memory(words):  # by the system, or FLINT's abort
            return Stopped("memory ran out")
        raise Died(f"a worker ended with status {status}" + "".join(f": {x}" for x in words.splitlines()[-1:]))

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()  # type: ignore[union-attr]


class Pool:
    """Callers bound how many workers are busy at once. The first takes the process that was launched `ahead`."""

    def __init__(self, ahead: subprocess.Popen[bytes] | None = None) -> None:
        self._ahead = ahead
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        self._all: set[Worker] = set()
        self._lock, self._closed = threading.Lock(), False

    @contextmanager
    def worker(self) -> Iterator[Worker]:
        """Any exception in the block ends the worker."""
        worker = self._living()
        try:
            yield worker
        except BaseException:
            self._retire(worker)
            raise
        if worker.alive:
            self._idle.put(worker)
        else:
            self._retire(worker)

    def _living(self) -> Worker:
        with suppress(queue.Empty):
            while not (worker := self._idle.get(timeout=_PATIENCE if self._all else 0)).alive:
                self._retire(worker)
            return worker
        with self._lock:
            if self._closed:
                raise Died("the workers were ended")
            ahead, self._ahead = self._ahead, None
            self._all.add(worker := Worker(ahead))
            return worker

    def _retire(self, worker: Worker) -> None:
        worker.kill()
        with self._lock:
            self._all.discard(worker)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._all:
                worker.kill()


def awaited(future: Future[T]) -> T:
    """Its result. On Windows, Ctrl-C does not interrupt a wait that has no end."""
    while not future.done():
        wait([future], _PATIENCE)
    return future.result()
