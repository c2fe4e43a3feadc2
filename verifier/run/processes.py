"""Starting the process of a worker. This module loads quickly, so that a command can do it before all else."""

from __future__ import annotations

import os
import subprocess
import sys

# The worker takes this very copy of the package, wherever the search path would lead. Terms and formulas are many and
# long-lived, so frequent collection of cycles is wasted.
_START = """
import gc, sys
gc.set_threshold(700_000, 30, 30)
root, eager, sys.path[:] = *sys.argv[1:3], sys.argv[3:]
from importlib import machinery, util
spec = machinery.PathFinder.find_spec("verifier", [root])
sys.modules["verifier"] = util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["verifier"])
from verifier.run.worker_main import main
main(bool(eager))
"""
_ROOT = os.path.abspath(os.path.join(__file__, *[os.pardir] * (__name__.count(".") + 1)))


def launch(eager: bool = False) -> subprocess.Popen[bytes]:
    """If `eager`, the worker gets ready for a property file before it is asked."""
    # The working folder holds the user's data, so a worker takes no module from it in place of its own.
    here = os.path.realpath(os.curdir)
    path = sorted(filter(os.path.isabs, map(str, sys.path)), key=lambda entry: os.path.realpath(entry) == here)
    inherited = filter(os.path.isabs, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    settings = {
        "PYTHONPATH": os.pathsep.join(inherited),
        "OPENBLAS_NUM_THREADS": "1",  # else numpy starts a thread for each core, in each worker
    }
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _START, _ROOT, "eager" * eager, *path],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | settings,
        # Ctrl-C goes to the parent alone, which then ends its workers. Each system ignores the other's way.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
