"""`cocredo schema`."""

from __future__ import annotations

import click


@click.command()
def schema() -> int:
    """Print the JSON Schema of the JSON report."""
    from importlib.resources import files

    click.echo(files("verifier.report").joinpath("report.schema.json").read_text(encoding="utf-8"), nl=False)
    return 0
