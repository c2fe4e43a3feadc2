"""What a gamble is under an assessment, as stated and after extension, and why."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from flint import fmpq

from verifier.core.errors import Source
from verifier.core.results import Checked, Result, Shown, Table, Verdict
from verifier.lang import syntax
from verifier.lang.fragments import parse_expression
from verifier.lang.printer import write, write_file
from verifier.lang.program import listed
from verifier.lang.trees import BUILT, Part, bind, call, chain, check, form, let, shipped, show, text_of
from verifier.report import text
from verifier.report.lines import safe

NAME = "<arguments>"
_ASSESSMENT = "the assessment"


def questions(file: str, assessment: str, gambles: Sequence[str]) -> str:
    """A property file whose results `report` reads. Raises InputError unless each argument is one expression."""
    given, *payoffs = (form("group", parse_expression(Source(NAME, each))) for each in (assessment, *gambles))
    lines: list[syntax.Statement] = [syntax.Use(file, BUILT), let(_ASSESSMENT, given)]
    lines += [check("", call(shipped("closable"), _ASSESSMENT))]
    for k, gamble in enumerate(payoffs, 1):
        lines.append(let(name := f"gamble {k}", chain(chain(fmpq(0), "*", shipped("omega")), "+", gamble)))
        lines += [show(_memberships(name, stage)) for stage in _applied("assessment_stages")]
        lines += [check("", form("not", chain(name, "in", each))) for each in _applied("gamble_reasons")]
    return write_file(lines)


def _applied(pairs: str) -> list[Part]:
    """What the function in each pair of a library's list gives for the assessment."""
    items = (form("index", shipped(pairs), fmpq(k)) for k, _ in enumerate(listed(pairs), 1))
    return [call(form("index", each, fmpq(2)), _ASSESSMENT) for each in items]


def _labels(pairs: str) -> list[str]:
    return [text_of(each.children[0]) for each in listed(pairs)]


def _memberships(gamble: str, stage: Part) -> Part:
    member = chain(gamble, "in", call("class", stage))
    return bind("comprehension", "class", shipped("gamble_classes"), member)


def report(gambles: Sequence[str], closable: Result, results: Sequence[Result]) -> list[str]:
    lines, each = list(_reason(closable, "the assessment is confused once it is closed:")), len(results) // len(gambles)
    for k, gamble in enumerate(gambles):
        lines += [""] * bool(lines) + list(_classified(gamble, results[k * each : (k + 1) * each]))
    return lines


def _reason(result: Result, lead: str) -> Iterator[str]:
    if isinstance(result, Checked) and result.verdict is Verdict.REFUTED:
        yield f"  {lead}"
        yield from (f"    {line}" for line in text.block_lines(result.explanation.derivation))


def _classes(result: Result) -> list[str]:
    if not isinstance(result, Shown) or not result.value or None in result.value:
        return ["unknown"]
    return [write(name) for name, holds in zip(listed("gamble_classes"), result.value, strict=True) if holds]


def _classified(gamble: str, results: Sequence[Result]) -> Iterator[str]:
    stages = _labels("assessment_stages")
    stated, closed, extended = classes = list(map(_classes, results[: len(stages)]))
    if "rejected" in extended and not {"rejected", "unknown"}.intersection(stated):
        closed.append("in limbo")
    yield safe(gamble)
    yield from list(text.block_lines([Table(("", ""), tuple(zip(stages, map(", ".join, classes), strict=True)))]))[1:]
    for result, lead in zip(results[len(stages) :], _labels("gamble_reasons"), strict=True):
        yield from _reason(result, lead)
    if "unresolved" in extended:
        yield "  no combination of accepted gambles gives it, and accepting it would contradict no rejection"
