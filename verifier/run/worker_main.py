"""The main program of a worker process. It takes pickled requests on stdin and answers on stdout."""

from __future__ import annotations

import builtins
import ctypes
import faulthandler
import importlib.util
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from contextlib import suppress
from typing import TYPE_CHECKING, BinaryIO

from verifier.core import limits
from verifier.protocol.envelopes import Envelope, Job, Progress
from verifier.protocol.tasks import Task, attempt

if TYPE_CHECKING:
    from verifier.run.service import Service

_PR_SET_PDEATHSIG = 1
_LAST_RESORT_SECONDS = 5  # after its time is up, for the parent to end a worker before it ends itself
_LONGEST_SECONDS = 10**6  # that the timer can count on every system


class _Server:
    def __init__(self, answers: BinaryIO) -> None:
        self.answers, self.number = answers, 0
        self.unstarted: float | None = None  # the timeout of a request whose time does not run yet
        self._service: Service | None = None
        self.shared: object = None

    def send(self, message: object) -> None:
        if isinstance(message, Progress) and self.unstarted is not None:
            # This timer needs no Python to run, so it ends even a long call of a library, with the parent gone.
            if self.unstarted < _LONGEST_SECONDS:
                faulthandler.dump_traceback_later(self.unstarted + _LAST_RESORT_SECONDS, exit=True)
            self.unstarted = None
        self.answers.write(pickle.dumps((self.number, message)))
        self.answers.flush()

    def serve(self, requests: queue.SimpleQueue[Envelope], eager: bool) -> None:
        try:
            if eager:
                self.service()
            while True:
                envelope = requests.get()
                self.number, self.unstarted = envelope.number, envelope.seconds
                _limit_memory(envelope.megabytes)
                self.send(self.answer(envelope))
                faulthandler.cancel_dump_traceback_later()
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)

    def answer(self, envelope: Envelope) -> object:
        request = pickle.loads(envelope.request)
        if isinstance(request, Job):
            if request.shared is not None:
                self.shared = pickle.loads(request.shared)
            self.send(Progress())
            task = Task(envelope.seconds, self.shared, self.send)
            return attempt(lambda: request.work(task), request.file, None, task.seconds)
        return self.service().answer(request)

    def service(self) -> Service:
        if self._service is None:
            from verifier.run.service import Service  # a job may need no solver

            self._service = Service(self.send)
        return self._service


def _limit_memory(megabytes: int) -> None:
    """The parent holds a worker to its limit. This looser one stops a vast allocation before the parent can look."""
    if sys.platform == "linux":
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_DATA)
        wanted = 2 * megabytes * 10**6 + 4 * limits.STACK_BYTES  # it counts pages that are reserved and never used
        with suppress(ValueError, OverflowError):  # the system's own limit is lower
            resource.setrlimit(resource.RLIMIT_DATA, (wanted, hard))


def _pin_z3() -> None:
    """z3 would look for its library in the working folder first, unless it is given these folders."""
    spec = importlib.util.find_spec("z3")
    package = os.path.dirname(spec.origin) if spec and spec.origin else sys.prefix
    vars(builtins)["Z3_LIB_DIRS"] = [package, os.path.join(package, "lib"), os.path.join(sys.prefix, "lib")]


def main(eager: bool) -> None:
    """Works in a second thread, so that this one can end the process as soon as the parent is gone."""
    if sys.platform == "linux":  # a long call of a library keeps every Python thread waiting, but not the kernel
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    answers.write(pickle.dumps(os.getpid()))
    answers.flush()
    _pin_z3()
    sys.setrecursionlimit(limits.PYTHON_FRAMES)
    sys.set_int_max_str_digits(0)
    threading.stack_size(limits.STACK_BYTES)
    requests: queue.SimpleQueue[Envelope] = queue.SimpleQueue()
    threading.Thread(target=_Server(answers).serve, args=(requests, eager), daemon=True).start()
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    except MemoryError:
        traceback.print_exc()
    finally:
        os._exit(0)
