"""The Python library. Users import its names from `verifier`."""

from verifier.api.errors import InputError as InputError
from verifier.api.errors import InternalError as InternalError
from verifier.api.frames import questions as questions
from verifier.api.outcomes import Check as Check
from verifier.api.outcomes import Picture as Picture
from verifier.api.outcomes import Report as Report
from verifier.api.outcomes import Value as Value
from verifier.api.scenario import Scenario as Scenario
from verifier.api.shortcuts import check as check
from verifier.api.shortcuts import check_text as check_text
from verifier.api.shortcuts import evaluate as evaluate
from verifier.core.plain import Interval as Interval
from verifier.core.plain import Irrational as Irrational
from verifier.core.plain import Region as Region
