"""`cocredo matrix`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import click

from verifier.cli import options
from verifier.cli.terminal import report_error
from verifier.core.errors import Code, Diagnostic, Fault, InputError
from verifier.core.outputs import Outputs
from verifier.core.results import Checked, Verdict
from verifier.protocol.options import Options
from verifier.report import formats
from verifier.report import matrix as tables
from verifier.report.lines import fault_lines
from verifier.run.property_files import named_files

_TABLES = {"text": tables.text, "markdown": tables.markdown, "latex": tables.latex}
_EMPTY_CELL = "an empty cell: the axiom gives the rule a profile that it does not take"
_NOT_APPLICABLE = (Code.WIDE.value, Code.LENGTH.value, Code.INDEX.value, Code.SPACE.value)


@click.command()
@click.argument("file", required=False)
@click.option("--rule", "rules", multiple=True, metavar="NAME", help="A rule, or an expression for one.")
@click.option("--axiom", "axioms", multiple=True, metavar="NAME", help="An axiom.")
@click.option("--scope", metavar="SCOPE", help='The sizes to try, as in "3..5 worlds, 2 agents".')
@click.option("--format", "form", type=click.Choice([*_TABLES, "html", "json"], case_sensitive=False), default="text")
@click.option("--output", "-o", type=click.Path(path_type=Path), metavar="FILE", help="Write the table to a file.")
@options.timeout
@options.memory
@options.jobs
@options.tolerance
def matrix(
    file: str | None,
    rules: tuple[str, ...],
    axioms: tuple[str, ...],
    scope: str | None,
    form: str,
    output: Path | None,
    timeout: float,
    memory: int,
    jobs: int,
    tolerance: str,
) -> int:
    """Print the table of rules against axioms, with the smallest failing size in each cell.

    FILE may define rules and axioms of your own. With no --rule, its rules are shown, or else the library's.
    """
    from verifier.cli.workers import command_pool
    from verifier.commands.matrix import cells

    outputs = Outputs(named_files([file] if file else [], rules))
    if output:
        outputs.reserve(output)
    settings = Options(timeout, tolerance, jobs, pictures=form == "html", memory=memory)
    with command_pool() as pool:
        results = cells(pool, file, rules, axioms, scope, settings)
    if isinstance(results, str):
        click.echo(f"unknown: {results}\n  help: raise `--timeout` or `--memory`", err=True)
        return 3
    # The table expects nothing of its cells.
    checks = [replace(x, heading=replace(x.heading, expected=x.verdict)) for x in results if isinstance(x, Checked)]
    errors = [x for x in results if isinstance(x, Diagnostic) and (x.code not in _NOT_APPLICABLE or not checks)]
    faults = [each for each in results if isinstance(each, Fault)]
    for error in errors:
        report_error(error)
    for fault in faults:
        click.echo("\n".join(fault_lines(fault)), err=True)
    if checks:
        remarks = (_EMPTY_CELL,) if any(isinstance(x, Diagnostic) and x not in errors for x in results) else ()
        report = _rendered(form, replace(tables.matrix_of(checks), remarks=remarks))
        if output:
            try:
                outputs.write(output, report)
            except InputError:
                click.echo(tables.text(tables.matrix_of(checks)), nl=False)  # so it is not lost
                raise
        else:
            click.echo(report, nl=False)
    return 4 if faults else 2 if errors else 3 * any(each.verdict is Verdict.UNKNOWN for each in checks)


def _rendered(form: str, table: tables.Matrix) -> str:
    if form == "html":
        from verifier.report import html

        return html.matrix_page(table)
    return _TABLES[form](table) if form in _TABLES else formats.render(form, table.checks)
