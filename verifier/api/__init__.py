"""The Python library. Users import its names from `verifier`."""

from verifier.api.errors import InputError, InternalError
from verifier.api.frames import questions
from verifier.api.outcomes import Check, Picture, Report, Value
from verifier.api.scenario import Scenario
from verifier.api.shortcuts import check, check_text, evaluate
from verifier.core.plain import Interval, Irrational, Region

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
