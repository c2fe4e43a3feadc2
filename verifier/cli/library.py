"""`cocredo library`."""

from __future__ import annotations

import re

import click

from verifier.core.errors import Code, InputError, suggest
from verifier.lang.help import HELP


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
def library(names: tuple[str, ...]) -> int:
    """Print the library's definitions, or those named."""
    from verifier.lang import program

    entries = {}
    for name, definition in program.library().items():
        text, (_, start, end) = definition.whole.source.text, definition.whole
        comment = re.findall(r"(?:^#.*\n)*\Z", text[:start], re.MULTILINE)[0]
        entries[name] = comment + text[start:end]
    built_in = {name: f"# Built in: {usage}: {meaning}." for name, (usage, meaning) in HELP.items()}
    known = entries | built_in
    for name in names:
        if name not in known:
            remedy = suggest(name, known, "`cocredo library` prints them all")
            raise InputError(Code.UNKNOWN_NAME, f"the library has no `{name}`", remedy)
    click.echo("\n\n".join([known[name] for name in names] or [*entries.values(), "\n".join(built_in.values())]))
    return 0
