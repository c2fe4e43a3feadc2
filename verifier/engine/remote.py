"""What a Dask worker runs. It hands each statement to a process of its own, which it can kill at the time limit."""

from __future__ import annotations

import pickle

from verifier.engine.cluster import fingerprint
from verifier.engine.messages import Outline
from verifier.engine.pool import Pool
from verifier.engine.suite import run_statement

_pool = Pool()  # its processes stay warm, and end with the Dask worker
_latest: dict[str, Outline] = {}


def run(code: str, token: str, outline: bytes, index: int, options: bytes) -> bytes | None:
    """The pickled result, or None if the caller's code is not this one."""
    global _latest
    if code != fingerprint():
        return None
    opened = _latest.get(token) or pickle.loads(outline)
    _latest = {token: opened}
    return pickle.dumps(run_statement(_pool, opened, index, pickle.loads(options)))
