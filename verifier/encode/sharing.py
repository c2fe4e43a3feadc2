"""Making equal formulas, symbols and shapes one object, within one search."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
_MOST_REMEMBERED = 1_500_000
_IN_FORCE: ContextVar[dict[Hashable, Any]] = ContextVar("sharing")


class Sharing:
    """A table, which whoever builds formulas owns and puts in force meanwhile, as with a context of `decimal`."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Any] = {}

    @contextmanager
    def in_force(self) -> Iterator[None]:
        token = _IN_FORCE.set(self._known)
        try:
            yield
        finally:
            _IN_FORCE.reset(token)


def shared(key: Hashable, make: Callable[[], T]) -> T:
    """One object for one key, in the table that is in force. To forget it, or to have none, loses only sharing."""
    known = _IN_FORCE.get({})
    found: T | None = known.get(key)
    if found is None:
        if len(known) > _MOST_REMEMBERED:
            known.clear()
        found = known[key] = make()
    return found
