"""The workers of a command that decides claims."""

from __future__ import annotations

from contextlib import closing

import click

from verifier.run.workers import Pool


def command_pool() -> closing[Pool]:
    """The first pool of a command takes over the worker that `main` started ahead."""
    context = click.get_current_context()
    ahead, context.obj = context.obj, None
    return closing(Pool(ahead))
