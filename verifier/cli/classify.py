"""`cocredo classify`."""

from __future__ import annotations

from contextlib import closing

import click

from verifier.cli import options
from verifier.core.errors import Diagnostic, Fault
from verifier.core.results import Checked, Shown
from verifier.protocol.options import Options
from verifier.report import text


@click.command()
@click.argument("file")
@click.argument("assessment")
@click.argument("gambles", nargs=-1, required=True, metavar="GAMBLE...")
@options.timeout
@options.memory
def classify(file: str, assessment: str, gambles: tuple[str, ...], timeout: float, memory: int) -> int:
    """Say what each gamble is under an assessment, as stated and after extension, and why.

    ASSESSMENT and each GAMBLE are names or expressions, read with the definitions of FILE, as in

    \b
        cocredo classify bets.prop "A or no_partial_loss" "(2, -1)"
    """
    from verifier.cli.workers import command_pool
    from verifier.commands.classify import NAME, questions, report
    from verifier.protocol.messages import WHILE_READING, Load
    from verifier.run.suite import run_suite

    settings = Options(timeout, evidence=False, memory=memory)  # one worker, as the questions share most of their work
    load = Load(NAME, settings, questions(file, assessment, gambles))
    with command_pool() as pool, closing(run_suite([load], settings, lent=pool)) as run:
        everything = list(run)
    if problem := next((each for each in everything if isinstance(each, Diagnostic | Fault)), None):
        click.echo("\n".join(text.result_lines(problem)), err=True)
        return 2 if isinstance(problem, Diagnostic) else 4
    closable, *results = (each for each in everything if isinstance(each, Checked | Shown))
    if (closable.reason or "").endswith(WHILE_READING):
        click.echo(f"unknown: {closable.reason}", err=True)
        return 3
    click.echo("\n".join(report(gambles, closable, results)))
    return 3 if any(result.reason for result in (closable, *results)) else 0
