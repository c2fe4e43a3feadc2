"""Warm worker processes, each of which is killed if it overruns.

They are plain subprocesses, so a script or notebook that uses them needs no `__main__` guard.
"""

from __future__ import annotations

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from verifier.engine.messages import Load, Run

_START = "import sys; sys.path[:] = sys.argv[1:]; from verifier.engine.worker import main; main()"
_PATIENCE = 0.25  # seconds that a task waits for a busy worker before another is started


class Died(Exception):
    """The worker ended by itself. `killed` suggests that the system ran out of memory."""

    def __init__(self, status: int) -> None:
        super().__init__(f"a worker ended with status {status}")
        self.killed = -status == getattr(signal, "SIGKILL", None)


class Worker:
    def __init__(self) -> None:
        self.token: str | None = None  # of the scenario that it holds
        self._answers: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # else numpy starts a thread for each core, in each worker
            start_new_session=True,  # Ctrl-C goes to the parent alone, which then ends its workers
        )
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as stream, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._answers.put(pickle.load(stream))
        self._answers.put(Died(self._process.wait()))

    def send(self, request: Load | Run) -> None:
        assert self._process.stdin is not None
        with suppress(OSError, ValueError):  # `receive` reports a worker that has died
            self._process.stdin.write(pickle.dumps(request))
            self._process.stdin.flush()

    def receive(self, seconds: float) -> object:
        """Raises TimeoutError or Died, and then the worker is gone."""
        try:
            answer = self._answers.get(timeout=min(max(seconds, 0), threading.TIMEOUT_MAX))
        except queue.Empty:
            self.kill()
            raise TimeoutError from None
        if isinstance(answer, Died):
            raise answer
        return answer

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()  # type: ignore[union-attr]


class Pool:
    """Callers bound how many workers are busy at once."""

    def __init__(self) -> None:
        self._idle: queue.LifoQueue[Worker] = queue.LifoQueue()
        self._all: set[Worker] = set()
        self._lock, self._closed = threading.Lock(), False

    @contextmanager
    def worker(self) -> Iterator[Worker]:
        try:
            worker = self._idle.get(timeout=_PATIENCE if self._all else 0)
        except queue.Empty:
            with self._lock:
                if self._closed:
                    raise Died(0) from None
                self._all.add(worker := Worker())
        try:
            yield worker
        finally:
            if worker.alive:
                self._idle.put(worker)
            else:
                worker.kill()
                with self._lock:
                    self._all.discard(worker)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._all:
                worker.kill()
