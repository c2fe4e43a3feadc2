"""What a recheck gives back to the process that asks for it, which loads neither the elaborator nor the kernel."""

from __future__ import annotations

from dataclasses import dataclass, field

from verifier.core.scope import Scope
from verifier.core.verdicts import Verdict


@dataclass(frozen=True)
class Rechecked:
    """A check, and the verdict that its certificate proves. Until that is known, it is `unknown`."""

    file: str
    line: int
    name: str
    expected: Verdict | None = None
    scope: Scope = field(default_factory=Scope)
    verdict: Verdict = Verdict.UNKNOWN
    reason: str = ""  # the limit behind `unknown`
    upgraded: dict[str, object] | None = None  # for a certificate of format 1, the one that replaces it
