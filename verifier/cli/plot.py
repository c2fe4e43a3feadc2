"""`cocredo plot`."""

from __future__ import annotations

import os
from pathlib import Path

import click

from verifier.cli import options
from verifier.core.errors import Code, InputError
from verifier.core.outputs import Outputs, is_standard_output
from verifier.core.results import Shown, exit_status
from verifier.protocol.options import Options
from verifier.report import formats, text
from verifier.report.lines import safe
from verifier.run.property_files import named_files


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.argument("expressions", nargs=-1, required=True, metavar="EXPRESSION...")
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="An .svg, .pdf or .png file (default: FILE's name with .svg, in this folder, unless that exists).",
)
@options.timeout
@options.memory
@options.tolerance
def plot(
    file: Path, expressions: tuple[str, ...], output: Path | None, timeout: float, memory: int, tolerance: str
) -> int:
    """Draw credal sets, assessments or sets of values.

    \b
    Example: cocredo plot panel.prop Ann Bob "hull([Ann, Bob])" -o panel.pdf
    """
    from verifier.cli.workers import command_pool
    from verifier.core.figures import labels
    from verifier.lang.trees import show, verbatim
    from verifier.protocol.messages import Draw, Load
    from verifier.run.suite import ask

    outputs, target = Outputs(named_files([file], expressions)), output or Path(f"{file.stem}.svg")
    taken = InputError(Code.FILE, f"`{target}` already exists", "name the picture's file with `--output`")
    if output is None and os.path.lexists(target):  # only a file that the user names is ever replaced
        raise taken
    outputs.reserve(target)
    form = formats.picture_format(target)
    load = Load(
        str(file), Options(timeout, tolerance, memory=memory), asked=tuple(show(verbatim(x)) for x in expressions)
    )
    with command_pool() as pool:
        answer, notes = ask(pool, load, Draw)
    if not isinstance(answer, Shown) or answer.reason:
        lines = [f"nothing was drawn: {answer.reason}"] if isinstance(answer, Shown) else text.result_lines(answer)
        click.echo("\n".join(lines), err=True)
        return exit_status([answer])
    (figure,) = answer.explanation.figures
    for message in (*(note.message for note in notes), *figure.notes):
        click.echo(safe(f"note: {message}"), err=True)
    if not labels(figure):
        click.echo("nothing was drawn", err=True)
        return 3
    from verifier.report import pictures

    picture = pictures.render(figure, form)
    if output:
        outputs.write(target, picture)
    elif not outputs.create(target, picture):
        raise taken
    click.echo(safe(f"wrote {target}"), err=is_standard_output(target))
    return 0
