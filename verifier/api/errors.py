"""The two exceptions of the library."""

from __future__ import annotations

from verifier.core.errors import Code, Diagnostic, Fault
from verifier.report.lines import diagnostic_lines, fault_lines


class InputError(ValueError):
    """The input is wrong. The text gives the place, the cause and the remedy, as the command does."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.code, self.message, self.help = diagnostic.code, diagnostic.message, diagnostic.remedy
        self.file, self.line = diagnostic.file, diagnostic.line

    def __str__(self) -> str:
        return "\n".join(diagnostic_lines(self.args[0]))

    def _render_traceback_(self) -> list[str]:
        """What IPython shows. The library's own frames say nothing about a fault in the input."""
        return str(self).splitlines()


class InternalError(RuntimeError):
    """A fault in Cocredo. It is never a verdict."""


def bad_input(message: str, remedy: str, code: Code = Code.VALUE) -> InputError:
    return InputError(Diagnostic(code.value, message, remedy))


def raise_any(result: object) -> None:
    if isinstance(result, Diagnostic):
        raise InputError(result)
    if isinstance(result, Fault):
        raise InternalError(f"{next(fault_lines(result))}\n{result.trace}")
