"""One z3 query for each check of a file: `python -m benchmarks.naive FILE SIZES SECONDS` prints JSON.

The query is Cocredo's own formula for "the claim is false", whole, with no case split, symmetry or other prover.
"""

from __future__ import annotations

import json
import sys
from functools import partial
from pathlib import Path

import z3
from flint import fmpq

from benchmarks.measuring import forked
from verifier.core.clock import Clock
from verifier.core.files import read_source
from verifier.core.scope import Size
from verifier.decide.preparation import prepare
from verifier.decide.runner import Runner
from verifier.encode.encoder import Encoder
from verifier.encode.smtlib import Script
from verifier.provers.facts import KernelFacts


def _query(runner: Runner, index: int, size: Size) -> str:
    stage = runner.stage_at(size)
    claim = stage.grounder.claim(runner.scenario.program.statements[index].body)
    solver = z3.Solver()
    with stage.advisor.sharing.in_force():
        false = Encoder(size.worlds, stage.clock, KernelFacts(stage.evaluator)).holds(claim, False)
        solver.from_string(Script(false).text)
    return {"sat": "refuted", "unsat": "certified"}.get(str(solver.check()), "unknown")


def main(file: str, sizes: str, seconds: str) -> None:
    sys.setrecursionlimit(20_000)
    runner = Runner(prepare(read_source(Path(file)), fmpq(0), Clock()))
    queries = (partial(_query, runner, k, Size(*size)) for k, size in enumerate(json.loads(sizes)))
    print(json.dumps([forked(query, float(seconds)) for query in queries]))


if __name__ == "__main__":
    main(*sys.argv[1:])
