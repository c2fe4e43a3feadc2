"""`cocredo pool`."""

from __future__ import annotations

import math
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from verifier.cli import options
from verifier.cli.meter import Meter
from verifier.cli.terminal import report_error
from verifier.commands.pool.settings import Form, Settings
from verifier.core.clock import Clock
from verifier.core.errors import Code, InputError
from verifier.core.outputs import Outputs
from verifier.protocol.options import Options
from verifier.report.lines import safe
from verifier.tables.selection import READINGS

if TYPE_CHECKING:
    from verifier.commands.pool.overview import Outcome

_PICTURES = (".png", ".svg", ".pdf")
_FILE = click.Path(path_type=Path)
_MOST_ERRORS = 10  # that are shown in full; the report has a line for each


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="TABLE...")
@click.option("--event", "-e", "events", multiple=True, metavar="EVENT", help='Ask about "rain or snow" or "x >= 2".')
@click.option("--given", metavar="EVENT", help="Condition every --event on this.")
@click.option("--quantile", "quantiles", multiple=True, metavar="LEVEL", help="Also bound this quantile, such as 25%.")
@click.option("--range", nargs=2, metavar="LOW HIGH", help="The quantity lies in this range, which bounds its mean.")
@click.option("--interpolate", is_flag=True, help="Add single numbers, by spreading each bin's weight evenly.")
@click.option("--weights", metavar="FILE", help='A table with `agent` and `weight`, or "Ann=2, Bob=1".')
@click.option("--where", multiple=True, metavar="HEADING=VALUE", help="Read only the rows with this value.")
@click.option("--by", multiple=True, metavar="HEADING", help="This column tells questions apart.")
@click.option(
    "--column",
    multiple=True,
    metavar="ROLE=HEADING",
    help="Name the column of agent, event, probability, lower, upper, quantile or value; or one to ignore.",
)
@click.option("--exclude", multiple=True, metavar="NAME", help="Leave out this expert.")
@click.option(
    "--read-as",
    multiple=True,
    type=click.Choice(READINGS),
    metavar="WORD",
    help=f"Settle what a table leaves open: {', '.join(READINGS)}.",
)
@click.option("--series", metavar="NAME", help="In an ECB round: inflation, core, growth or unemployment.")
@click.option("--target", metavar="PERIOD", help="In an ECB round: a period such as 2025 or 2025Sep.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
@click.option("--worlds", metavar="NAMES", help="All the categories, if the table leaves some out.")
@click.option("--quantity", metavar="NAME", help="What the ranges or quantiles are values of.")
@click.option("--step", metavar="NUMBER", help="The quantity takes only multiples of this.")
@options.tolerance
@click.option("--widen", metavar="AMOUNT", help="Widen every stated number by this much each way, such as 5%.")
@click.option(
    "--format",
    "form",
    type=click.Choice(get_args(Form), case_sensitive=False),
    help="The report's format (default: the ending of --output, or text).",
)
@click.option("--details", is_flag=True, help="Add every cell, who conflicts with whom, and the Dutch book.")
@click.option("--exact", is_flag=True, help="Print fractions in place of rounded numbers.")
@click.option("--output", "-o", type=_FILE, metavar="FILE", help="Write the report to a file.")
@click.option("--plot", type=_FILE, metavar="FILE", help="Draw the bounds in a .png, .svg or .pdf file.")
@click.option("--save", type=_FILE, metavar="FILE.prop", help="Write the panel, with the findings as checks.")
@click.option("--require-certificates", is_flag=True, help="Have the kernel check the findings, whatever their size.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help=f"Time for the whole run (default: {Options.timeout:g} for each question).",
)
@options.jobs
@options.memory
def pool(
    form: Form | None,
    output: Path | None,
    plot: Path | None,
    save: Path | None,
    require_certificates: bool,
    timeout: float | None,
    jobs: int,
    memory: int,
    **asked: Any,
) -> int:
    """Pool the opinions in CSV, TSV or xlsx tables, a forecast hub's files, or rounds of the ECB's survey.

    \b
    Exit status: 0 a report was made, whether or not the experts agree;
    2 bad input, if only in one question; 3 time ran out; 4 internal error.
    """
    from verifier.commands.pool import pipeline
    from verifier.commands.pool.sources import files_of

    if timeout is not None and math.isnan(timeout):
        raise click.BadParameter("give a positive number of seconds", param_hint="--timeout")
    ending = {".htm": "html"}.get(output.suffix.lower(), output.suffix.lower()[1:]) if output else ""
    form = form or next((each for each in get_args(Form) if each == ending), "text")
    asked |= {"plot": plot and plot.suffix.lower()[1:], "save": save and str(save)}
    settings = Settings(**asked, form=form, effort=math.inf if require_certificates else 1)
    outputs = _reserved(files_of(settings), output, plot, save)
    found = _run(settings, Options(timeout or Options.timeout, jobs=jobs, memory=memory), Clock(timeout or math.inf))
    if stray := pipeline.stray_event(found):
        report_error(stray)
        return 2
    if len(found) > 1 or not found[0].trouble:
        report = pipeline.compose(found, settings)
        if not output:
            click.echo(report, nl=False)
        for path, content in ((output, report), (plot, found[0].picture), (save, found[0].saved)):
            if path:
                outputs.write(path, content)
                click.echo(f"wrote {safe(str(path))}", err=True)
    _tell(found, settings)
    statuses = {each.status for each in found}
    return next((status for status in (4, 2, 3) if status in statuses), 0)


def _run(settings: Settings, limits: Options, clock: Clock) -> list[Outcome]:
    from verifier.commands.pool.jobs import Inputs, outcomes
    from verifier.commands.pool.sources import files_of
    from verifier.core.files import read_bytes

    inputs = Inputs(settings, tuple((name, read_bytes(Path(name))) for name in dict.fromkeys(files_of(settings))))
    found = []
    with Meter([], live=False) as meter, closing(outcomes(inputs, limits, clock, meter.plan)) as results:
        for outcome in results:
            found.append(outcome)
            meter.advance("questions")
    return found


def _tell(found: list[Outcome], settings: Settings) -> None:
    """On standard error: what went wrong, and the notes that CSV has no place for."""
    from verifier.commands.pool import overview

    errors = list(dict.fromkeys(each.error for each in found if each.error))
    for error in errors[:_MOST_ERRORS]:
        report_error(error)
    lines = [f"and {len(errors) - _MOST_ERRORS:,} more errors, which the report lists"] * (len(errors) > _MOST_ERRORS)
    if late := [each.trouble or _shortfall(each) for each in found if each.status == 3]:
        lines += [late[0] + f" ({len(late):,} of {len(found):,} questions)" * (len(found) > 1)]
        lines += [f"  help: raise `{'--memory' if 'memory' in late[0] else '--timeout'}`"]
    if faults := [each.trouble for each in found if each.status == 4]:
        lines += faults[0], "  help: this is a fault in Cocredo; please report it"
    lines += (f"note: {note}" for note in overview.notes(found).blocks if settings.form == "csv")
    for line in lines:
        click.echo(safe(line), err=True)


def _shortfall(outcome: Outcome) -> str:
    return f"unknown: {outcome.hole}" if outcome.finished else "unknown: the analysis of conflicts ran out of time"


def _reserved(inputs: list[str], output: Path | None, plot: Path | None, save: Path | None) -> Outputs:
    if plot and plot.suffix.lower() not in _PICTURES:
        raise InputError(Code.FILE, f"cannot tell what picture `{plot}` is", "end its name in .png, .svg or .pdf")
    if save and save.suffix.lower() != ".prop":
        raise InputError(Code.FILE, f"`{save}` is not a property file's name", "end it in .prop")
    if output and output.suffix.lower() in (".xlsx", ".xls", ".tsv"):
        remedy = "end its name in .html, .csv, .json or .txt"
        raise InputError(Code.FILE, f"the report cannot be written as `{output}`", remedy)
    outputs = Outputs(inputs)
    for path in filter(None, (output, plot, save)):
        outputs.reserve(path)
    return outputs
