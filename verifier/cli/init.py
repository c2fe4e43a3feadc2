"""`cocredo init`."""

from __future__ import annotations

import os
import shlex
import subprocess
from pathlib import Path

import click

from verifier.core.errors import Code, InputError
from verifier.core.outputs import Outputs
from verifier.report.lines import safe

_DEFAULT = "claims.prop"


@click.command()
@click.argument("path", default=_DEFAULT)
def init(path: str) -> int:
    """Write a commented starter file (default: claims.prop). No file is ever replaced."""
    from importlib.resources import files

    target = Path(path, _DEFAULT) if os.path.isdir(path) or path.endswith(("/", os.sep)) else Path(path)
    if target.suffix.lower() != ".prop":
        raise InputError(Code.FILE, f"`{path}` is no folder and no `.prop` file", f"try `cocredo init {_DEFAULT}`")
    outputs = Outputs()
    if not os.path.lexists(target):
        outputs.reserve(target)
    if not outputs.create(target, files(__package__).joinpath("starter.prop").read_bytes()):
        raise InputError(Code.FILE, f"`{target}` already exists", "name a new file: `cocredo init NAME.prop`")
    quoted = subprocess.list2cmdline([target]) if os.name == "nt" else shlex.quote(str(target))
    click.echo(safe(f"wrote {target}; check it with: cocredo check {quoted}"))
    return 0
