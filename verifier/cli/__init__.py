"""The `cocredo` command. Subcommands import the engine only when they run, which keeps `--help` quick."""

from __future__ import annotations

import io
import os
import signal
import sys

import click

from verifier.cli.check import check
from verifier.cli.classify import classify
from verifier.cli.frontier import frontier
from verifier.cli.init import init
from verifier.cli.library import library
from verifier.cli.matrix import matrix
from verifier.cli.output import report_error
from verifier.cli.plot import plot
from verifier.cli.pool import pool
from verifier.cli.recheck import recheck
from verifier.cli.schema import schema
from verifier.core.errors import InputError


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cocredo", prog_name="cocredo")
def cocredo() -> None:
    """Check claims about pooled and imprecise beliefs, exactly."""


cocredo.add_command(check)
cocredo.add_command(recheck)
cocredo.add_command(matrix)
cocredo.add_command(classify)
cocredo.add_command(pool)
cocredo.add_command(frontier)
cocredo.add_command(library)
cocredo.add_command(plot)
cocredo.add_command(init)
cocredo.add_command(schema)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for ending in (signal.SIGINT, signal.SIGTERM):  # either one unwinds the run, which ends its workers
        signal.signal(ending, signal.default_int_handler)
    try:
        status = cocredo.main(prog_name="cocredo", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        status = 2
    except InputError as error:
        report_error(error.diagnostic())
        status = 2
    except click.Abort:
        click.echo("interrupted", err=True)
        status = 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 141
    except Exception as error:
        click.echo(f"internal error: {error!r}\n  help: this is a fault in Cocredo; please report it", err=True)
        status = 4
    sys.exit(status)
