"""Work as seen from inside a worker: what it is given, and what remains of it if it fails or is stopped."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from typing import Any

from verifier.core.clock import Clock
from verifier.core.errors import Code, Diagnostic, Fault, InputError, OutOfTime
from verifier.protocol.envelopes import Progress, Stopped, out_of_time, speaks_of_memory


class Task:
    """What a job is called with. `shared` may be that of earlier jobs too, so it can carry caches."""

    def __init__(self, seconds: float, shared: Any = None, send: Callable[[Progress], None] = lambda _: None) -> None:
        self.seconds, self.clock, self.shared, self._send = seconds, Clock(seconds), shared, send

    def publish(self, so_far: object) -> None:
        """Tells the caller how far the job is. If the job is stopped, the last of these is what remains of it."""
        self._send(Progress(so_far))


def attempt(work: Callable[[], object], file: str, line: int | None = None, seconds: float = 0) -> object:
    """What the work returns, or else a Diagnostic, a Fault or Stopped. `seconds` is the time that it was given."""
    try:
        return work()
    except InputError as error:
        return error.diagnostic(file or None)
    except OutOfTime:
        return Stopped(out_of_time(seconds))
    except RecursionError:
        remedy = "use a list with `sum`, `all` or `any` for a long chain"
        return Diagnostic(Code.LIMIT.value, "unfolding the definitions nests too deeply", remedy, file, line)
    except Exception as error:
        complaint = f"{type(error).__name__}: {error}"
        if speaks_of_memory(complaint):
            return Stopped("memory ran out")
        return Fault(file, line, complaint, traceback.format_exc())
