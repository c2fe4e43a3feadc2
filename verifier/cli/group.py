"""The subcommands, and the exit status. They import their work only when they run, which keeps `--help` quick."""

from __future__ import annotations

import errno
import importlib
import io
import os
import signal
import sys
from contextlib import suppress
from subprocess import Popen

import click

from verifier.cli.terminal import report_error
from verifier.core.errors import Code, InputError

_COMMANDS = ("check", "classify", "frontier", "init", "library", "matrix", "plot", "pool", "recheck", "schema")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


class _ClosedPipe(Exception):
    """Carries a broken pipe past click, which would exit with 1, as if a verdict differed."""


class _Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Each command is in the module of its name. For a misspelt one, click needs them all to suggest another."""
        for name in [cmd_name] if cmd_name in _COMMANDS else _COMMANDS:
            self.add_command(getattr(importlib.import_module(f"{__package__}.{name}"), name))
        return super().get_command(ctx, cmd_name)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except BrokenPipeError:
            raise _ClosedPipe from None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise _ClosedPipe from None


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cocredo", prog_name="cocredo")
def cocredo() -> None:
    """Check claims about pooled and imprecise beliefs, exactly."""


def run(ahead: Popen[bytes] | None = None) -> int:
    """`ahead` is a worker that is starting already, for the command to take from its context."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    for name in ("SIGINT", "SIGTERM", "SIGBREAK"):  # each one unwinds the run, which ends its workers
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        status = _status(ahead)
    except OSError as error:  # from standard output or standard error, so there may be no way left to say so
        status = 141 if _is_closed_pipe(error) else 2
        if status == 2:
            message, remedy = f"cannot write the output: {error.strerror}", "make room, or send it elsewhere"
            with suppress(OSError):
                report_error(InputError(Code.FILE, message, remedy).diagnostic())
        for descriptor in (1, 2):  # else Python would try again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    return status


def _status(ahead: Popen[bytes] | None) -> int:
    try:
        status: int = cocredo.main(prog_name="cocredo", standalone_mode=False, obj=ahead)
    except _ClosedPipe:
        raise BrokenPipeError from None
    except click.ClickException as error:
        error.show()
        return 2
    except InputError as error:
        report_error(error.diagnostic())
        return 2
    except (click.Abort, KeyboardInterrupt):
        click.echo("interrupted", err=True)
        return 130
    except MemoryError:
        click.echo("unknown: memory ran out", err=True)
        return 3
    except Exception as error:
        if isinstance(error, OSError) and (error.errno in _NO_ROOM or _is_closed_pipe(error)):
            raise
        click.echo(f"internal error: {error!r}\n  help: this is a fault in Cocredo; please report it", err=True)
        return 4
    return status


def _is_closed_pipe(error: OSError) -> bool:
    on_windows = os.name == "nt" and error.errno == errno.EINVAL and error.filename is None
    return isinstance(error, BrokenPipeError) or on_windows
