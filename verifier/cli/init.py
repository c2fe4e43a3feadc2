"""`cocredo init`."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

import click

from verifier.core.errors import Code, InputError
from verifier.report.text import safe

_DEFAULT = "claims.prop"


@click.command()
@click.argument("path", default=_DEFAULT)
def init(path: str) -> int:
    """Write a commented starter file (default: claims.prop). No file is ever replaced."""
    from importlib.resources import files

    target = Path(path, _DEFAULT) if os.path.isdir(path) or path.endswith(("/", os.sep)) else Path(path)
    if target.suffix.lower() != ".prop":
        raise InputError(Code.FILE, f"`{path}` is no folder and no `.prop` file", f"try `cocredo init {_DEFAULT}`")
    try:
        with target.open("xb") as stream:
            stream.write(files(__package__).joinpath("starter.prop").read_bytes())
    except FileExistsError:
        raise InputError(Code.FILE, f"`{target}` already exists", "name a new file: `cocredo init NAME.prop`") from None
    except OSError as error:
        remedy = "name a file in a folder that exists and is writable"
        raise InputError(Code.FILE, f"cannot write `{target}`: {error.strerror}", remedy) from None
    click.echo(safe(f"wrote {target}; check it with: cocredo check {shlex.quote(str(target))}"))
    return 0
