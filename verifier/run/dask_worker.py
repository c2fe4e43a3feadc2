"""What a Dask worker runs. It hands each statement to a process of its own, which it can kill at the time limit."""

from __future__ import annotations

import pickle
from functools import lru_cache

from verifier.protocol.messages import Outline
from verifier.run.cluster import fingerprint
from verifier.run.suite import run_statement
from verifier.run.workers import Pool

_pool = Pool()  # its processes stay warm, and end with the Dask worker


@lru_cache(maxsize=1)
def _opened(outline: bytes) -> Outline:
    opened: Outline = pickle.loads(outline)
    return opened


def run(code: str, outline: bytes, index: int, options: bytes) -> bytes | None:
    """The pickled result, or None if the caller's code is not this one."""
    if code != fingerprint():
        return None
    return pickle.dumps(run_statement(_pool, _opened(outline), index, pickle.loads(options)))
