"""Running property text in this process, and the command in another."""

import subprocess
import sys
from pathlib import Path

from verifier.core.errors import Diagnostic, Fault
from verifier.core.results import Checked, Shown
from verifier.protocol.messages import Load, Outline, Run
from verifier.protocol.options import Options
from verifier.provers.attempts import FAULT
from verifier.run.service import Service

ROOT = Path(__file__).resolve().parent.parent
CASES = ROOT / "tests" / "cases"
SHARED = ROOT.parent / "shared"  # for its `data`, which may not be committed


def run(text=None, path="test.prop", wanted=lambda _: True, **options):
    """The notes and `wanted` results of a file, or its one error. An internal error fails the test.

    So does a proof that the kernel rejects. Unless a test asks for `evidence`, no proof is sought.
    """
    service, settings = Service(lambda _: None), Options(**{"evidence": False} | options)
    outline = service.answer(Load(str(path), settings, text))
    results = [outline]
    if isinstance(outline, Outline):
        requests = (Run(outline.token, None, k, x, settings) for k, x in enumerate(outline.headings) if wanted(x))
        results = [*outline.notes, *map(service.answer, requests)]
    for result in results:
        assert not isinstance(result, Fault), result.trace
        assert not any(hole.startswith(FAULT) for hole in getattr(result, "holes", ())), result
    return results


def one(text, **options):
    (result,) = run(text, **options)
    return result


def verdict(text, **options):
    result = one(text, **options)
    assert isinstance(result, Checked), result
    return result.verdict.value


def shown(text, **options):
    result = one(text, **options)
    assert isinstance(result, Shown), result
    return result.text


def error(text, **options):
    result = one(text, **options)
    assert isinstance(result, Diagnostic), result
    return result


def assert_as_expected(results):
    """Every check met its expectation, every value was found, and there was something to run."""
    assert any(isinstance(each, Checked | Shown) for each in results), results
    assert [each for each in results if isinstance(each, Diagnostic)] == []
    assert [(x.heading.name, x.verdict.value, x.reason) for x in results if isinstance(x, Checked) and not x.ok] == []
    assert [(x.heading.name, x.reason) for x in results if isinstance(x, Shown) and x.reason] == []


def cocredo(*args, cwd=ROOT):
    command = [sys.executable, "-m", "verifier", *map(str, args)]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=600, check=False)
