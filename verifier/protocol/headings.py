"""What reports say of each statement of a file."""

from __future__ import annotations

from verifier.core.results import Heading, Verdict
from verifier.elaborate.scenario import Scenario
from verifier.lang import syntax

_MOST_CHARACTERS = 2_000


def headings_of(scenario: Scenario) -> list[Heading]:
    declared, headings, line, offset = scenario.declared_worlds(), [], 1, 0
    for each in scenario.program.statements:
        source, start, end = each.span
        line, offset = line + source.text.count("\n", offset, start), start
        quoted = source.text[start : min(end, start + _MOST_CHARACTERS)] + " ..." * (end - start > _MOST_CHARACTERS)
        expected = Verdict(each.expected) if isinstance(each, syntax.Check) else None
        where_defined = isinstance(each, syntax.Check) and each.where_defined
        scope = scenario.scope_of(each, declared)
        headings.append(Heading(source.path, line, each.name, expected, scope, quoted, where_defined))
    return headings
