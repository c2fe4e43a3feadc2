"""Cocredo: an exact checker for claims about pooled and imprecise beliefs.

The names in `__all__` are the Python library; see `docs/python.md`. They are loaded on first use, which keeps the
command and the pytest plugin quick to start.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verifier.api import (
        Check,
        InputError,
        InternalError,
        Interval,
        Irrational,
        Picture,
        Region,
        Report,
        Scenario,
        Value,
        check,
        check_text,
        evaluate,
        questions,
    )
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'verifier' has no attribute '{name}'")
        from verifier.core.imports import not_from_working_folder

        with not_from_working_folder():
            from verifier import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return list(__all__)


__all__ = [
    "Check",
    "InputError",
    "InternalError",
    "Interval",
    "Irrational",
    "Picture",
    "Region",
    "Report",
    "Scenario",
    "Value",
    "check",
    "check_text",
    "evaluate",
    "questions",
]
