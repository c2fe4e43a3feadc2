"""`cocredo frontier`."""

from __future__ import annotations

import click

from verifier.cli import options
from verifier.core import limits
from verifier.core.results import exit_status
from verifier.protocol.options import Options
from verifier.report import text


@click.command()
@click.argument("words", nargs=-1, metavar="[FILE]")
@click.option("--axiom", "-a", "axioms", multiple=True, required=True, metavar="NAME...", help="The axioms to combine.")
@click.option("--grid", type=click.IntRange(1), metavar="K", help="Use the multiples of 1/K (default 2).")
@click.option("--domain", metavar="EXPRESSION", help="Use this finite set of profiles, and not a whole grid.")
@click.option("--worlds", type=click.IntRange(1, limits.WORLDS), metavar="N", help="Default: those of FILE, or 3.")
@click.option("--agents", type=click.IntRange(1, limits.AGENTS), default=2, metavar="N", help="Default: 2.")
@click.option("--allow-dictators", is_flag=True, help="Do not add `non_dictatorship` to the axioms.")
@click.option("--explain", is_flag=True, help="Give the arguments, and the rules that have no name.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", help="The report's format.")
@options.timeout
@options.memory
@options.tolerance
def frontier(
    words: tuple[str, ...],
    axioms: tuple[str, ...],
    grid: int | None,
    domain: str | None,
    worlds: int | None,
    agents: int,
    allow_dictators: bool,
    explain: bool,
    form: str,
    timeout: float,
    memory: int,
    tolerance: str,
) -> int:
    """Find the sets of axioms that no pooling rule satisfies on a grid, and those that some rule does.

    \b
    Example: cocredo frontier --axiom strong_setwise external_bayesianity symmetry
    FILE may define more axioms, each a claim about (F, ps), (F, ps, qs) or (F, D).
    Exit status: 0 every set was decided; 2 bad input; 3 some are undecided; 4 internal error.
    """
    from verifier.cli.workers import command_pool
    from verifier.commands import frontier as search
    from verifier.commands import frontier_report as report
    from verifier.lang import program
    from verifier.lang.printer import write
    from verifier.protocol.messages import EXPRESSION, Load

    if grid and domain:
        raise click.UsageError("give `--grid` or `--domain`, not both")
    files = [word for word in words if "." in word or "/" in word]
    if len(files) > 1:
        raise click.UsageError("give one FILE; it can `use` others")
    added = () if allow_dictators else map(write, program.listed("frontier_axioms"))
    listed = (*axioms, *(word for word in words if word not in files), *added)
    names = dict.fromkeys(name for each in listed for name in each.replace(",", " ").split())
    question = search.Question(tuple(names), domain or f"grid({grid or 2})", worlds, agents, explain)
    settings = Options(timeout, tolerance, memory=memory)
    try:
        with command_pool() as pool:
            load = Load(files[0], settings) if files else Load(EXPRESSION, settings, "")
            found = search.frontier(pool, load, question)
    except search.Halt as halt:
        click.echo("\n".join(text.result_lines(halt.error)), err=True)
        return exit_status([halt.error])
    click.echo(report.document(found) if form == "json" else report.text(found), nl=False)
    return 3 if found.undecided else 0
