"""What a run finds, as plain data. Values are already in their JSON form and their text form."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from verifier.core.errors import Diagnostic, Fault
from verifier.core.scope import CLOSED, Onward, Scope
from verifier.core.verdicts import Evidence as Evidence
from verifier.core.verdicts import Verdict as Verdict

if TYPE_CHECKING:
    from verifier.core.figures import Figure


@dataclass(frozen=True)
class Table:
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


Block = str | Table


@dataclass
class Explanation:
    """`blocks` are for people; the other fields say the same to programs."""

    blocks: list[Block] = field(default_factory=list)
    witness: dict[str, Any] = field(default_factory=dict)
    conflict: dict[str, Any] | None = None
    sides: list[Any] | None = None  # of the comparison that failed
    undefined: str | None = None  # the term that has no value
    derivation: list[Block] = field(default_factory=list)  # those blocks that say why a gamble is in a set
    scenario: str | None = None  # with `Options.counterexamples`: a property file that is refuted again
    arguments: list[dict[str, Any]] = field(default_factory=list)  # why no rule meets a claim, for each of its cases
    figures: list[Figure] = field(default_factory=list)  # with `Options.pictures`
    plain: dict[str, Any] = field(default_factory=dict)  # with `Options.plain`: the witness as Python objects
    exhibit: object = field(default=None, compare=False, repr=False)  # what those two are made from, in the worker


@dataclass(frozen=True)
class Narration:
    """A proof for people. A step is a sentence and the lines under it, with formulas in backticks."""

    heading: str
    steps: tuple[tuple[str, ...], ...]


@dataclass(frozen=True)
class Theorem:
    """A verdict in Lean, or the reason why there is none. It has its name once it is in a project."""

    text: str = ""
    proofs: tuple[str, ...] = ()
    scope: Scope | None = None  # if it is narrower than that of the verdict, though no narrower than was asked for
    name: str | None = None
    reason: str | None = None


@dataclass(frozen=True)
class Heading:
    """Which statement a result is about. A `show` expects nothing."""

    file: str
    line: int
    name: str
    expected: Verdict | None
    scope: Scope
    source: str = ""  # the statement as it was written, cut short if it is long
    where_defined: bool = False


@dataclass(frozen=True)
class Checked:
    heading: Heading
    verdict: Verdict
    scope: Scope  # the range proved, or the size of the counterexample
    evidence: Evidence | None = None
    explanation: Explanation = field(default_factory=Explanation)
    reason: str | None = None  # the limit behind `unknown`
    decided: tuple[Scope, ...] = ()  # the sizes at which an `unknown` claim was settled
    undecided: tuple[Scope, ...] = ()  # sizes below a counterexample that were not
    provers: tuple[str, ...] = ()  # who settled what, for `--explain`
    seconds: float = 0.0
    certificate: dict[str, Any] | None = None  # with `Options.certificates`, in its JSON form
    holes: tuple[str, ...] = ()  # what keeps the evidence at `solver`
    statement: tuple[str, ...] = ()  # with `Options.statements`: what the kernel is asked, as lines of text
    proof: Narration | None = None  # with `Options.proofs`, of a certified claim
    lean: Theorem | None = None  # with `Options.lean`

    @property
    def ok(self) -> bool:
        return self.verdict is self.heading.expected

    @property
    def onward(self) -> Onward:
        """From which sizes up the verdict holds. An `unknown` holds at none, though its scope may be open."""
        return CLOSED if self.verdict is Verdict.UNKNOWN else self.scope.onward


@dataclass(frozen=True)
class Shown:
    heading: Heading
    text: str
    value: Any = None
    reason: str | None = None  # the limit that kept the value from being found
    evidence: Evidence | None = None
    explanation: Explanation = field(default_factory=Explanation)
    seconds: float = 0.0
    plain: Any = None  # with `Options.plain`: the value as a Python object
    holes: tuple[str, ...] = ()
    statement: tuple[str, ...] = ()
    lean: Theorem | None = None


@dataclass(frozen=True)
class Note:
    """Something done to the input that the user should know of."""

    file: str
    message: str


Result = Checked | Shown | Note | Diagnostic | Fault


def exit_status(results: list[Result]) -> int:
    """0 all met; 1 a verdict differs; 2 bad input; 3 something is unknown; 4 internal error. The gravest wins."""
    missed = [each.verdict for each in results if isinstance(each, Checked) and not each.ok]
    if any(isinstance(each, Fault) for each in results):
        return 4
    if any(isinstance(each, Diagnostic) for each in results):
        return 2
    if any(verdict is not Verdict.UNKNOWN for verdict in missed):
        return 1
    return 3 if missed or any(isinstance(each, Shown) and each.reason for each in results) else 0
