"""Pictures and Python values, which are added to a result once it stands, and only on request."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from verifier.core.errors import Diagnostic, InputError, OutOfTime, Undecided
from verifier.core.results import Checked, Shown
from verifier.decide.runner import Runner
from verifier.explain.display import Display
from verifier.explain.exhibit import Exhibit
from verifier.explain.plain_values import as_python
from verifier.pictures.illustration import illustrate
from verifier.protocol.envelopes import Progress, out_of_time
from verifier.protocol.messages import Run

_PICTURE_SECONDS = 3.0


def with_attachments(
    runner: Runner, request: Run, result: Checked | Shown | Diagnostic, send: Callable[[Progress], None]
) -> Checked | Shown | Diagnostic:
    """Each step has time of its own, and the result is sent ahead of it, so that no step can cost a verdict."""
    if isinstance(result, Diagnostic) or result.reason:
        return result
    options, statement = request.options, runner.scenario.program.statements[request.index]
    if options.plain:
        cut_short = Shown(result.heading, "unknown", reason=out_of_time(options.timeout))
        send(Progress(result if isinstance(result, Checked) else cut_short, options.timeout))
        runner.clock.restart(options.timeout)
        if isinstance(result, Checked):
            _add_plain_witness(result)
        else:
            result = replace(result, plain=as_python(runner.shown))
    if options.pictures and not result.reason:
        send(Progress(result, _PICTURE_SECONDS))
        runner.clock.restart(_PICTURE_SECONDS)
        with suppress(Undecided, OutOfTime, InputError):
            illustrate(runner, statement, result)
    return result


def _add_plain_witness(result: Checked) -> None:
    if isinstance(exhibit := result.explanation.exhibit, Exhibit):
        for name, value in exhibit.witness.items():
            with suppress(Undecided, OutOfTime, InputError):
                result.explanation.plain[str(name)] = as_python(Display(exhibit.stage, full=True).plain(value))
