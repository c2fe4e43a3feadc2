"""Running a command under a cap, and reading its cost from the system.

The command starts from a small go-between, this module, since a child's peak memory counts that of its parent.
"""

from __future__ import annotations

import json
import os
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
_MEMORY_CAP = 8 * 2**30


class Cost(NamedTuple):
    output: str
    status: int
    cpu: float  # seconds, of the command and the processes that it started
    wall: float
    megabytes: float  # the peak of the largest of those processes

    @property
    def capped(self) -> bool:
        return self.status == -signal.SIGKILL


def measure(arguments: Sequence[object], cap: int) -> Cost:
    """Runs Python with the arguments. Each process is killed after `cap` seconds of CPU."""
    command = [sys.executable, "-m", __name__, str(cap), *map(str, arguments)]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    return Cost(*json.loads(subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, check=True).stdout))


def _main(cap: str, *arguments: str) -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (int(cap), int(cap)))
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_CAP, _MEMORY_CAP))
    started = time.monotonic()
    done = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", check=False)
    wall, used = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(json.dumps(Cost(done.stdout, done.returncode, used.ru_utime + used.ru_stime, wall, used.ru_maxrss / 1024)))


if __name__ == "__main__":
    _main(*sys.argv[1:])
