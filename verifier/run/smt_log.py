"""The queries that z3 is asked about one statement: written out as files, and put to cvc5."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from verifier.core.clock import Clock
from verifier.core.errors import Code, Diagnostic, EvidenceError, InputError
from verifier.core.outputs import Outputs, file_stem
from verifier.core.results import Checked, Shown
from verifier.protocol.envelopes import Progress
from verifier.protocol.messages import Run
from verifier.provers import cvc5_solver

_SECONDS = 2.0  # for cvc5 to answer one query
_LEAST_SECONDS = 0.01  # cvc5 counts in milliseconds, and takes 0 for no limit
_SAT = {
    False: "values meet this one case of the question. Cocredo evaluates a witness again before it counts.",
    True: "nothing, since the case was weakened: products or sets stand as unknowns of their own.",
}


class Queries:
    """`observer` is to be told of every query. It is None if no one has asked for them."""

    def __init__(self, request: Run, send: Callable[[Progress], None]) -> None:
        self.heading, self.options, self.send = request.heading, request.options, send
        self.answers: dict[str, str] = {}  # z3's "sat" or "unsat", by script
        self.observer = self._observe if self.options.smt2 or self.options.cross_check else None

    def _observe(self, text: str, weakened: bool, answer: str | None) -> None:
        script = self._script(text, weakened)
        if answer is None and self.options.smt2:
            self._write(Path(self.options.smt2), script)
        elif answer in ("sat", "unsat") and self.options.cross_check:
            self.answers[script] = answer

    def _script(self, text: str, weakened: bool) -> str:
        heading = self.heading
        comments = [
            # As JSON, a name is ASCII on one line, so it cannot end the comment.
            f"A query about {json.dumps(heading.name)}, line {heading.line} of {json.dumps(heading.file)}.",
            "It is one case of a question: is there a counterexample, a witness, an undefined term, or a way to",
            "meet the premises? The search for a witness may narrow a case, by fixing or rounding some values.",
            "unsat means: no values meet this case.",
            f"sat means: {_SAT[weakened]}",
        ]
        return "\n".join([*(f"; {line}" for line in comments), "(set-logic ALL)", text, "(check-sat)", ""])

    def _name(self, script: str) -> str:
        fingerprint = hashlib.sha256(script.encode()).hexdigest()[:12]
        return f"{file_stem(self.heading.file, self.heading.name)}_{fingerprint}.smt2"

    def _write(self, folder: Path, script: str) -> None:
        """The name comes from the content, so a file that is there already is left alone, unless it is cut short."""
        path, outputs = folder / self._name(script), Outputs()
        try:
            if not outputs.create(path, script) and _is_fragment(path, script):
                outputs.write(path, script)
        except InputError:
            remedy = "make room there, or name another folder"
            self.send(Progress(error=Diagnostic(Code.FILE.value, f"cannot write every query to `{folder}`", remedy)))

    def cross_checked(self, result: Checked | Shown | Diagnostic, seconds: float) -> Checked | Shown | Diagnostic:
        """Raises EvidenceError if cvc5 contradicts z3. A query that it does not settle in time is counted."""
        if not self.answers or isinstance(result, Diagnostic):
            return result
        self.send(Progress(self._counted(result, 0), seconds))
        clock, agreed = Clock(seconds), 0
        for script, first in sorted(self.answers.items(), key=lambda each: (each[1] == "sat", len(each[0]))):
            allowed = min(_SECONDS, clock.remaining())
            second = cvc5_solver.answer(script, allowed) if allowed > _LEAST_SECONDS else "unknown"
            if second not in (first, "unknown"):
                raise EvidenceError(f"z3 says {first} and cvc5 says {second} of the `--smt2` file {self._name(script)}")
            agreed += second == first
        return self._counted(result, agreed)

    def _counted(self, result: Checked | Shown, agreed: int) -> Checked | Shown:
        left = len(self.answers) - agreed
        line = f"cvc5 agrees with z3 on {agreed} of {len(self.answers)} queries" + ", and left the rest open" * bool(
            left
        )
        return replace(result, explanation=replace(result.explanation, blocks=[*result.explanation.blocks, line]))


def _is_fragment(path: Path, script: str) -> bool:
    with suppress(OSError):
        if path.is_file() and not path.is_symlink() and path.stat().st_size < len(script):
            return script.encode().startswith(path.read_bytes())
    return False
