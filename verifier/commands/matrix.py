"""Planning a table of rules against axioms and deciding its cells, all in workers that can be stopped."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

from flint import fmpq

from verifier.commands.matrix_plan import NAME, Planner
from verifier.core.decimals import read_decimal
from verifier.core.errors import Code, Diagnostic
from verifier.core.results import Checked, Result
from verifier.protocol.envelopes import Stopped
from verifier.protocol.messages import WHILE_READING, Load, Outline
from verifier.protocol.options import Options
from verifier.protocol.tasks import Task
from verifier.run.jobs import run_jobs
from verifier.run.suite import load_file, run_suite
from verifier.run.workers import Pool

_LEAST_PLANNING_SECONDS = 6.0  # the library's own rules and axioms take one


def cells(
    pool: Pool, file: str | None, rules: Sequence[str], axioms: Sequence[str], scope: str | None, options: Options
) -> list[Result] | str:
    """The results, or the reason why a limit left the whole table unknown."""
    if file:
        outline = load_file(pool, Load(file, options))
        if not isinstance(outline, Outline):
            return [outline]
        if outline.stopped:
            return outline.stopped
    planning = replace(options, timeout=max(options.timeout, _LEAST_PLANNING_SECONDS))
    (text,) = run_jobs(pool, [partial(_plan, file, rules, axioms, scope, options.tolerance)], planning)
    if isinstance(text, Stopped):
        return f"{text.reason} while the rules and axioms were sorted out"
    if not isinstance(text, str):
        return [text]
    results = []
    with closing(run_suite([Load(NAME, options, text, thorough=False)], options, lent=pool)) as run:
        for result in run:
            if isinstance(result, Checked) and result.reason and result.reason.endswith(WHILE_READING):
                return result.reason
            results.append(result)
            if isinstance(result, Diagnostic) and result.code == Code.SCOPE.value:
                break  # every cell has the same
    return results


def _plan(
    file: str | None, rules: Sequence[str], axioms: Sequence[str], scope: str | None, tolerance: str, _task: Task
) -> str:
    return Planner(file, read_decimal(tolerance) or fmpq(0)).text(rules, axioms, scope)
