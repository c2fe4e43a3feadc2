"""`cocredo check`."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path

import click

from verifier.cli import options
from verifier.cli.output import require_writable, write_whole
from verifier.core.errors import Diagnostic
from verifier.core.results import Fault, Result, exit_status
from verifier.engine.options import Options
from verifier.report import json_report, text


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json"], case_sensitive=False),
    default="text",
    help="The report's format.",
)
@click.option("--output", "-o", type=click.Path(path_type=Path), metavar="FILE", help="Write the report to a file.")
@options.timeout
@options.jobs
@options.tolerance
@click.option("--quiet", "-q", is_flag=True, help="Leave out the checks that meet their expectation.")
@click.option("--explain", is_flag=True, help="Say which provers decided each check, and which others tried.")
def check(
    paths: tuple[str, ...],
    form: str,
    output: Path | None,
    timeout: float,
    jobs: int,
    tolerance: str,
    quiet: bool,
    explain: bool,
) -> int:
    """Decide the claims in property files and folders.

    \b
    Exit status: 0 every expectation was met; 1 a verdict differs; 2 bad input;
    3 something is unknown; 4 internal error.
    """
    from verifier.engine.suite import property_files, run_paths

    if output:
        require_writable(output, property_files(paths))
    narrator, results = text.Narrator(explain, quiet), list[Result]()
    live = form == "text" and not output
    with closing(run_paths(paths, Options(timeout, tolerance, jobs))) as run:
        for result in run:
            results.append(result)
            is_error = isinstance(result, Diagnostic | Fault)
            for line in narrator.lines(result) if live or is_error else ():
                click.echo(line, err=is_error)
    report = text.render(results, explain, quiet) if form == "text" else json_report.render(results)
    if output:
        write_whole(output, report)
    if live or output:
        click.echo("\n".join(narrator.closing(results)))
    else:
        click.echo(report, nl=False)
    return exit_status(results)
