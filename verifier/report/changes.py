"""One difference between a run and its baseline."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

ChangeKind = Literal["verdict", "value", "scope", "evidence", "added", "gone"]


@dataclass(frozen=True)
class Change:
    """A statement that is gone has the place that it had in the baseline."""

    kind: ChangeKind
    file: str
    line: int
    name: str
    before: str | None
    after: str | None

    @property
    def fails(self) -> bool:
        return self.kind in ("verdict", "value")

    @property
    def description(self) -> str:
        if self.kind == "added":
            return f"is new: {self.after}"
        return f"was {self.before}" + ("" if self.kind == "gone" else f", is now {self.after}")
