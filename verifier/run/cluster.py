"""Running statements on a Dask cluster.

Files are read here and travel with the statements, so no file system is shared. Tasks are made of the standard
library's functions and of bytes, so the scheduler needs no Cocredo.
"""

from __future__ import annotations

import hashlib
import logging
import operator
import pickle
import pkgutil
import time
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from verifier.core.errors import Code, Diagnostic, InputError
from verifier.core.results import Checked, Result
from verifier.protocol.messages import Outline
from verifier.protocol.options import Options

try:
    import distributed
except ImportError:
    _REMEDY = 'install the extra, with `pip install ".[dask]"` in the checkout of Cocredo'
    raise InputError(Code.CLUSTER, "`--scheduler` needs Dask, which is not installed", _REMEDY) from None

CONNECTING_SECONDS = 5
WORKERLESS_SECONDS = 120.0  # long enough for a cluster that starts its workers on demand
_GLANCE_SECONDS = 1.0
_ENTRY = "verifier.run.dask_worker:run"
_SAME_CODE = "install this same version of Cocredo, with the `dask` extra, on every worker"


@cache
def fingerprint() -> str:
    """Equal on two machines only if they have the same code and library."""
    root = Path(__file__).parent.parent
    files = sorted(file.as_posix() for pattern in ("*.py", "*.prop", "*.lark") for file in root.rglob(pattern))
    return hashlib.sha256("".join(Path(file).read_text(encoding="utf-8") for file in files).encode()).hexdigest()


class Cluster:
    """Raises InputError, here or from a result, if the cluster cannot be used."""

    def __init__(self, address: str) -> None:
        self._address, self._closed = address, False
        # Dask would print tracebacks for faults that are reported here, and advice that users cannot act on.
        for name in ("distributed", "tornado"):
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
        warnings.filterwarnings("ignore", module=r"distributed\..*")
        try:
            self._client = distributed.Client(address, timeout=CONNECTING_SECONDS, set_as_default=False)
        except Exception as error:  # Dask has no one type for a bad address, a refusal or a failed handshake
            cause = "nothing answers there" if isinstance(error, OSError) else str(error)
            remedy = "start one with `dask scheduler`, and give the address that it prints"
            raise InputError(Code.CLUSTER, f"cannot use the scheduler at `{address}`: {cause}", remedy) from None
        self._entry = self._client.submit(pkgutil.resolve_name, _ENTRY, pure=False)
        self._sent: tuple[Outline, Any] | None = None
        self._waiter = ThreadPoolExecutor(1)  # results are wanted in order, so one thread can wait for all

    def submit(self, outline: Outline, index: int, options: Options, here: Callable[[], Result]) -> Future[Result]:
        """`here` runs the statement on this machine: where files or errors are involved, or after lost workers."""
        try:
            if self._sent is None or self._sent[0] is not outline:
                # The result of a task can be made again when its worker dies. Scattered data cannot.
                self._sent = outline, self._client.submit(bytes, pickle.dumps(outline), pure=False)
            job = fingerprint(), self._sent[1], index, pickle.dumps(options)
            task = self._client.submit(operator.call, self._entry, *job, pure=False)
        except (CancelledError, distributed.client.ClosedClientError):
            raise self._lost() from None
        return self._waiter.submit(self._result, task, here)

    def _result(self, task: Any, here: Callable[[], Result]) -> Result:
        try:
            answer = self._awaited(task)
        except distributed.KilledWorker:
            return here()
        except (CancelledError, OSError):
            raise self._lost() from None
        except (ImportError, AttributeError):
            raise self._fault("has a worker without Cocredo", _SAME_CODE) from None
        except TypeError:  # its entry takes other arguments
            answer = None
        if answer is None:
            raise self._fault("has a worker with another version of Cocredo", _SAME_CODE)
        result: Result = pickle.loads(answer)
        names_files = isinstance(result, Checked) and result.explanation.scenario  # a counterexample to be saved
        return here() if names_files or isinstance(result, Diagnostic) else result

    def _awaited(self, task: Any) -> bytes | None:
        staffed = time.monotonic()
        while not self._closed:
            try:
                answer: bytes | None = task.result(timeout=_GLANCE_SECONDS)
            except TimeoutError:
                if self._client.status != "running":
                    break
                if self._client.nthreads():
                    staffed = time.monotonic()
                elif time.monotonic() > staffed + WORKERLESS_SECONDS:
                    remedy = f"start some with `dask worker {self._address}`"
                    raise self._fault(f"has had no worker for {WORKERLESS_SECONDS:g} s", remedy) from None
            else:
                return answer
        raise self._lost()

    def _fault(self, cause: str, remedy: str) -> InputError:
        return InputError(Code.CLUSTER, f"the scheduler at `{self._address}` {cause}", remedy)

    def _lost(self) -> InputError:
        return self._fault("stopped answering", "start it again and repeat the run")

    def close(self) -> None:
        """The scheduler then forgets the statements that have not started."""
        self._closed = True
        self._waiter.shutdown(wait=False, cancel_futures=True)
        with suppress(OSError):  # it may be gone
            self._client.close(timeout=CONNECTING_SECONDS)
