"""What passes to and from a worker, whatever the work is."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from verifier.core.errors import Diagnostic


@dataclass(frozen=True)
class Job:
    """Call `work` with a `Task`. `shared` is pickled, and left out if the worker has it already."""

    work: Callable[[Any], object]
    shared: bytes | None
    file: str  # the one that an error names, if it has no place of its own


@dataclass(frozen=True)
class Envelope:
    """A pickled request, with its limits. Every message about it carries its `number`."""

    number: int
    seconds: float
    megabytes: int
    request: bytes


@dataclass(frozen=True)
class Progress:
    """The work has started, so its time runs. If the worker is killed, `so_far` is its result.

    With `seconds`, that result is final, and the worker has at most so long from now on to add to it.
    """

    so_far: Any = None
    seconds: float | None = None
    error: Diagnostic | None = None  # one that is to be reported beside the result


@dataclass(frozen=True)
class Stopped:
    """The worker ran out of memory, or of time. `so_far` is the last that it published."""

    reason: str
    so_far: Any = None


def out_of_time(timeout: float) -> str:
    return f"the time limit of {timeout:g} s was reached"


def out_of_memory(megabytes: int) -> str:
    return f"the memory limit of {megabytes} MB was reached"


def speaks_of_memory(complaint: str) -> bool:
    """Whether Python, FLINT, GMP, z3 or a C++ library says by this that it could get no more memory."""
    signs = "MemoryError|out of memory|allocate memory|bad_alloc|overflow in mpz|Overflow creating size"
    return bool(re.search(signs, complaint, re.IGNORECASE))
