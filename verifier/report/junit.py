"""Results as JUnit XML: a suite for each file, and a case for each statement and each error."""

from __future__ import annotations

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from verifier.core.errors import Diagnostic, Fault
from verifier.core.results import Checked, Note, Result, Shown, Verdict
from verifier.report.changes import Change
from verifier.report.lines import safe
from verifier.report.text import result_lines


def render(results: Sequence[Result], changes: Sequence[Change] | None = None) -> str:
    root, suites = Element("testsuites", name="cocredo"), dict[str, Element]()
    failing = {(change.file, change.line, change.name): change for change in changes or () if change.fails}
    for result in (each for each in results if not isinstance(each, Note)):
        case = _statement(result, failing) if isinstance(result, Checked | Shown) else _error(result)
        if (file := case.attrib["file"]) not in suites:
            suites[file] = SubElement(root, "testsuite", name=file)
        suites[file].append(case)
    for file, suite in suites.items():
        if notes := [safe(each.message) for each in results if isinstance(each, Note) and safe(each.file) == file]:
            SubElement(suite, "system-out").text = "\n".join(notes)
    for element in (root, *suites.values()):
        _count(element)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, "unicode")}\n'


def _case(file: str, line: int | None, name: str, seconds: float) -> Element:
    """`safe` leaves no character that XML forbids."""
    fields = {"classname": file, "name": name, "file": file, "line": line, "time": f"{seconds:.3f}"}
    return Element("testcase", {key: safe(str(value)) for key, value in fields.items() if value is not None})


def _statement(result: Checked | Shown, failing: dict[tuple[str, int, str], Change]) -> Element:
    heading = result.heading
    case = _case(heading.file, heading.line, heading.name, result.seconds)
    if problem := _problem(result, failing.get((heading.file, heading.line, heading.name))):
        tag, kind, message = problem
        detail = SubElement(case, tag, type=kind, message=safe(message))
    else:
        detail = SubElement(case, "system-out")
    detail.text = "\n".join(result_lines(result))
    return case


def _problem(result: Checked | Shown, change: Change | None) -> tuple[str, str, str] | None:
    """The element, its type and its message."""
    missed = isinstance(result, Checked) and not result.ok
    if isinstance(result, Checked) and missed and result.verdict is not Verdict.UNKNOWN and result.heading.expected:
        return "failure", "mismatch", f"{result.verdict.value}, but expected {result.heading.expected.value}"
    if change:
        return "failure", "baseline", f"the {change.kind} {change.description}"
    if missed or (isinstance(result, Shown) and result.reason):
        return "error", "unknown", f"unknown: {result.reason}"
    return None


def _error(error: Diagnostic | Fault) -> Element:
    kind = error.code if isinstance(error, Diagnostic) else "internal"
    case = _case(error.file or "cocredo", error.line, f"error {kind}" + f" at line {error.line}" * bool(error.line), 0)
    SubElement(case, "error", type=kind, message=safe(error.message)).text = "\n".join(result_lines(error))
    return case


def _count(element: Element) -> None:
    for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
        element.set(attribute, str(len(element.findall(f".//{tag}"))))
    element.set("time", f"{sum(float(case.attrib['time']) for case in element.iter('testcase')):.3f}")
