"""Keys: numbers that stand for the search's terms, so that equal terms are known at a glance."""

from __future__ import annotations

import itertools
import os
import sys
from collections.abc import Hashable, Iterable
from typing import Protocol

_MOST_REMEMBERED = 2_000_000


class Keys:
    """The table of one grounding. No number is given twice, so forgetting a description only loses sharing.

    Each table counts in a range of its own, in case terms of two should meet. A range starts at a number whose hash is
    0, so that a set of keys has the same order in every run.
    """

    def __init__(self) -> None:
        self._known: dict[Hashable, int] = {}
        self._numbers = itertools.count(stray_key() * sys.hash_info.modulus)

    def of(self, description: Hashable) -> int:
        key = self._known.get(description)
        if key is None:
            if len(self._known) > _MOST_REMEMBERED:
                self._known.clear()
            key = self._known[description] = next(self._numbers)
        return key

    def fresh(self) -> int:
        return next(self._numbers)


def stray_key() -> int:
    """For what belongs to no table, and so is shared with nothing."""
    return int.from_bytes(os.urandom(12))


class Keyed(Protocol):
    keys: Keys | None


def keys_of(parts: Iterable[Keyed]) -> Keys | None:
    for part in parts:
        if part.keys:
            return part.keys
    return None
