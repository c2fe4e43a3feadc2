"""`cocredo pool`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import click

from verifier.cli import options
from verifier.cli.output import require_writable, write_whole
from verifier.consensus.settings import Settings
from verifier.core.errors import Code, InputError, OutOfTime
from verifier.report.text import safe

_FORMATS = ("text", "json", "csv")
_PICTURES = (".png", ".svg", ".pdf")
_FILE = click.Path(path_type=Path)


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="TABLE...")
@click.option("--event", "-e", "events", multiple=True, metavar="EVENT", help='Ask about "rain or snow" or "x >= 2".')
@click.option("--given", metavar="EVENT", help="Condition every --event on this.")
@click.option("--weights", metavar="FILE", help='A table with `agent` and `weight`, or "Ann=2, Bob=1".')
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
    type=click.Choice(_FORMATS, case_sensitive=False),
    help="The report's format (default: the ending of --output, or text).",
)
@click.option("--exact", is_flag=True, help="In text, print fractions in place of percentages.")
@click.option("--output", "-o", type=_FILE, metavar="FILE", help="Write the report to a file.")
@click.option("--plot", type=_FILE, metavar="FILE", help="Draw the bounds in a .png, .svg or .pdf file.")
@click.option("--save", type=_FILE, metavar="FILE.prop", help="Write the panel, with the findings as checks.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=60,
    metavar="SECONDS",
    help="Time for the analysis (default 60).",
)
def pool(
    form: str | None,
    exact: bool,
    output: Path | None,
    plot: Path | None,
    save: Path | None,
    timeout: float,
    **asked: Any,
) -> int:
    """Pool the opinions in CSV, TSV or xlsx tables, or in rounds of the ECB's survey.

    \b
    Exit status: 0 a report was made, whether or not the experts agree;
    2 bad input; 3 time ran out; 4 internal error.
    """
    from verifier.consensus import exports, saving, text
    from verifier.consensus.assembly import assemble
    from verifier.consensus.findings import analyse
    from verifier.core.clock import Clock

    settings = Settings(**asked)
    _check_outputs(settings, output, plot, save)
    try:
        findings = analyse(assemble(settings), Clock(timeout))
    except OutOfTime:
        click.echo(f"unknown: the analysis took more than {timeout:g} s\n  help: raise `--timeout`", err=True)
        return 3
    form = form or (output.suffix.lower()[1:] if output else "text")
    report = {"json": exports.to_json, "csv": exports.to_csv}.get(form, lambda x: text.render(x, exact))(findings)
    if plot:
        from verifier.consensus.plot import draw

        write_whole(plot, draw(findings, plot.suffix.lower()[1:]))
    if save:
        write_whole(save, saving.to_prop(findings, save))
    if output:
        write_whole(output, report)
    else:
        click.echo(report, nl=False)
    incoherent = [f"`{findings.names[k]}` is incoherent, so there is no average" for k in findings.incoherent]
    for note in (*findings.assembly.notes, *incoherent) if form == "csv" else ():
        click.echo(f"note: {safe(note)}", err=True)
    for path in filter(None, (output, plot, save)):
        click.echo(f"wrote {safe(str(path))}", err=True)
    return 0


def _check_outputs(settings: Settings, output: Path | None, plot: Path | None, save: Path | None) -> None:
    if plot and plot.suffix.lower() not in _PICTURES:
        raise InputError(Code.FILE, f"cannot tell what picture `{plot}` is", "end its name in .png, .svg or .pdf")
    if save and save.suffix.lower() != ".prop":
        raise InputError(Code.FILE, f"`{save}` is not a property file's name", "end it in .prop")
    if output and output.suffix.lower() in (".xlsx", ".xls", ".tsv"):
        raise InputError(
            Code.FILE, f"the report cannot be written as `{output}`", "end its name in .csv, .json or .txt"
        )
    outputs = list(filter(None, (output, plot, save)))
    if len(set(map(os.path.realpath, outputs))) < len(outputs):
        raise InputError(Code.FILE, "two outputs have the same name", "give each its own file")
    for path in outputs:
        require_writable(path, [Path(name) for name in (*settings.paths, settings.weights) if name])
