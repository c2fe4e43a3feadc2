"""The one way in which Cocredo writes a user's files: never over an input, and whole or not at all."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from verifier.core.errors import Code, InputError

_INPUT_SUFFIXES = (".prop", ".csv", ".tsv", ".xlsx", ".xlsm")
_MOST_LINKS = 40


class Outputs:
    """Writes the files of a run that has these `inputs`. Every method raises InputError if it cannot.

    An input is known by its device and inode, so no link or other spelling of its path hides it.
    """

    def __init__(self, inputs: Iterable[str | Path] = ()) -> None:
        self._inputs: dict[object, str | Path] = {}
        for path in inputs:
            if identity := _identity(path):
                # An editor that saves an input during the run gives it another inode, so its path counts too.
                self._inputs[identity] = self._inputs[os.path.realpath(path)] = path
        self._reserved: set[object] = set()

    def reserve(self, path: Path) -> None:
        """Called before the work starts, so that a run is not lost for want of a place to put it."""
        with _explained(path):
            self._refuse_input(path)
            if _descriptor(path) is not None:
                return
            if os.path.isdir(path) or (path.exists() and not os.access(path, os.W_OK)):
                raise _unwritable(path)
            if _is_special(path):
                return
            if not (target := Path(os.path.realpath(path))).parent.is_dir() or target.is_symlink():  # a loop
                raise _unwritable(path)
            if target.exists() and {path.suffix.lower(), target.suffix.lower()} & {*_INPUT_SUFFIXES}:
                message = f"the report would overwrite `{path}`, which looks like input"
                raise InputError(Code.FILE, message, "choose another name")
            if (key := _identity(target) or target) in self._reserved:
                raise InputError(Code.FILE, "two outputs have the same name", "give each its own file")
            self._reserved.add(key)
            with _draft(target.parent, b"\n"):
                pass

    def reserve_folder(self, folder: Path) -> None:
        """Makes the folder. Only writing to it shows that it can be written to."""
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            message = f"cannot make the folder `{folder}`: {error.strerror}"
            raise InputError(Code.FILE, message, "name another") from None
        with _explained(folder), _draft(folder, b"\n"):
            pass

    def write(self, path: Path, content: str | bytes) -> None:
        """Replaces a file in one step. A stream such as `/dev/stdout`, a device or a pipe is added to."""
        data = _encoded(content)
        with _explained(path):
            self._refuse_input(path)
            if (descriptor := _descriptor(path)) is not None or _is_special(path):
                with open(path if descriptor is None else os.dup(descriptor), "wb") as stream:
                    stream.write(data)
                return
            target = Path(os.path.realpath(path))
            with _draft(target.parent, data, like=target) as draft:
                draft.replace(target)

    def create(self, path: Path, content: str | bytes) -> bool:
        """False if the name is taken, even by a broken link."""
        if os.path.lexists(path):
            return False
        with _explained(path), _draft(path.parent, _encoded(content)) as draft:
            try:
                os.link(draft, path)  # unlike a renaming, it fails if another run has taken the name meanwhile
            except OSError:
                if os.path.lexists(path):
                    return False
                draft.rename(path)  # this file system has no hard links
        return True

    def _refuse_input(self, path: Path) -> None:
        if found := self._inputs.get(_identity(path)) or self._inputs.get(os.path.realpath(path)):
            alias = "" if Path(found) == path else f", as `{found}`"
            message = f"the report would overwrite `{path}`, which is an input of this run{alias}"
            raise InputError(Code.FILE, message, "choose another name")


def is_standard_output(path: Path) -> bool:
    return _descriptor(path) == 1


def _unwritable(path: Path) -> InputError:
    return InputError(Code.FILE, f"cannot write `{path}`", "name a file in a folder that exists and is writable")


def _encoded(content: str | bytes) -> bytes:
    return content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content


def _identity(file: str | Path | int) -> tuple[int, int] | None:
    """Of a regular file. Writing to a terminal or a pipe destroys nothing that was read from it."""
    with suppress(OSError, ValueError):
        status = os.stat(file)
        if stat.S_ISREG(status.st_mode) and status.st_ino:
            return status.st_dev, status.st_ino
    return None


def _is_special(path: Path) -> bool:
    return path.exists() and not path.is_file()


def _descriptor(path: Path) -> int | None:
    """The open file that the path stands for. The shell has chosen whether that is added to or replaced."""
    step, table = os.fspath(path), os.path.realpath("/dev/fd")
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(step)
        if name.isdecimal() and os.path.realpath(folder) == table:
            os.stat(step)  # raises if no such descriptor is open
            return int(name)
        if not os.path.islink(step):
            break
        step = os.path.join(folder, os.readlink(step))
    identity = _identity(path)
    return next((stream for stream in (1, 2) if identity and identity == _identity(stream)), None)


@contextmanager
def _draft(folder: Path, data: bytes, like: Path | None = None) -> Iterator[Path]:
    """A hidden file that holds the data, with the permissions of `like`. It is gone afterwards."""
    draft = folder / f".cocredo-{os.urandom(8).hex()}.tmp"
    try:
        with draft.open("xb") as stream:
            if like and like.exists():
                draft.chmod(like.stat().st_mode)
            stream.write(data)
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(Code.FILE, f"cannot write `{path}`: {error.strerror}", "choose another place") from None


def file_stem(file: str, name: str) -> str:
    """What to call a file about the statement with this name."""
    words = re.findall(r"[^\W_]+", f"{Path(file).stem} {name}".lower())
    return "_".join(words).encode()[:120].decode(errors="ignore") or "check"
