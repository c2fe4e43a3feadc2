"""The `cocredo` command."""

import gc
import sys
from contextlib import suppress

from verifier.run.processes import launch

_DECIDING = ("check", "classify", "frontier", "matrix", "plot")


def main() -> None:
    """A command that will need a worker starts it first, so that the two load their code at the same time."""
    gc.set_threshold(50_000)
    ahead = None
    if len(sys.argv) > 2 and sys.argv[1] in _DECIDING and not {"-h", "--help"}.intersection(sys.argv):
        with suppress(OSError):  # the pool meets it again
            ahead = launch(eager=True)
    try:
        from verifier.cli.group import run

        status = run(ahead)
    finally:
        if ahead:  # it may never have been used
            ahead.kill()
            ahead.wait()
    gc.freeze()  # spares the search for cycles as Python exits
    sys.exit(status)
