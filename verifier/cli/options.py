"""The options that every command which decides claims shares."""

from __future__ import annotations

import os
import re

import click

from verifier.core import limits
from verifier.protocol.options import Options


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _seconds(_context: click.Context, _parameter: click.Parameter, value: float) -> float:
    if not value > 0:
        raise click.BadParameter("give a positive number of seconds")
    return value


def _share(_context: click.Context, _parameter: click.Parameter, value: str) -> str:
    match = re.fullmatch(r"([0-9]{1,3}\.?[0-9]{0,30}|\.[0-9]{1,30}) ?(%?)", value)
    if not match or float(match[1]) >= (100 if match[2] else 1):
        raise click.BadParameter("give a share below 1, such as 2% or 0.02")
    return value


timeout = click.option(
    "--timeout", default=Options.timeout, callback=_seconds, metavar="SECONDS", help="Time for each check (default 60)."
)
memory = click.option(
    "--memory",
    type=click.IntRange(limits.LEAST_MEGABYTES),
    default=Options.memory,
    metavar="MB",
    help=f"Memory for each worker (default {Options.memory}).",
)
tolerance = click.option(
    "--tolerance",
    default=Options.tolerance,
    callback=_share,
    metavar="SHARE",
    help="How far a table's row may miss 100% and still be rescaled (default 1%).",
)
jobs = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1),
    default=_cores,
    metavar="N",
    help="Checks to run at once (default: all cores).",
)
