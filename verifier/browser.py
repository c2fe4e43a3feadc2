"""What the playground's Web Worker calls. `playground/src/checker/protocol.ts` has the types of the other side.

The page may end a worker at any time, so it keeps all state itself, as pickles that it hands back unopened. Places are
counted in UTF-16 units here, as JavaScript counts them. The user's files lie in the working folder.
"""

from __future__ import annotations

import base64
import gc
import importlib
import json
import pickle
import sys
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from verifier.certificates import document
from verifier.commands.pool import pipeline, sources
from verifier.commands.pool.settings import Settings
from verifier.core import limits
from verifier.core.clock import Clock
from verifier.core.errors import Code, Diagnostic, Fault, Source
from verifier.core.outputs import file_stem
from verifier.core.results import Checked, Note, Result, Shown
from verifier.editor import problems, vocabulary
from verifier.protocol.envelopes import Progress, Stopped, out_of_time
from verifier.protocol.messages import Load, Outline, Run, cut_short
from verifier.protocol.options import Options
from verifier.protocol.tasks import attempt
from verifier.report import formats, html, text
from verifier.report.lines import safe
from verifier.run.service import Service
from verifier.tables.questions import title_of

Json = dict[str, Any]
_WARM_UP = 'worlds a, b, c check "": uniform(a) = 1'  # so that no user's check pays for loading what all checks need


def start(tell: Callable[[str], None]) -> Callable[[str, str], str]:
    """Gives the function that answers a request, by the name of a method of `Session` and its arguments as JSON."""
    sys.path[:] = filter(None, sys.path)  # no file in the working folder may ever be imported
    sys.setrecursionlimit(limits.PYTHON_FRAMES)
    sys.set_int_max_str_digits(0)
    gc.set_threshold(200_000, 30, 30)
    session = Session(lambda progress: tell(json.dumps(progress)))
    session.run(session.load("start.prop", _WARM_UP, 60)["outline"], 0, 60)
    importlib.import_module("z3")
    return lambda method, arguments: json.dumps(getattr(session, method)(**json.loads(arguments)))


class Session:
    """`tell` hears of progress: how many seconds the page should wait from now, and what it has if it stops then."""

    def __init__(self, tell: Callable[[Json], None]) -> None:
        self._tell = tell
        self._service = Service(lambda progress: self._progress(progress))
        self._token: str | None = None  # of the scenario that the service holds

    def _progress(self, progress: Any) -> None:
        self._tell({"seconds": progress.seconds, "progress": _sealed(progress)})

    def problems(self, name: str, text: str) -> list[Json]:
        return [_located(each, text) for each in problems.problems(Source(name, text))]

    def complete(self, name: str, text: str, offset: int) -> Json | None:
        offer = vocabulary.complete(Source(name, text), _index(text, offset))
        return _located(offer, text) if offer else None

    def hover(self, name: str, text: str, offset: int) -> Json | None:
        offer = vocabulary.hover(Source(name, text), _index(text, offset))
        return _located(offer, text) if offer else None

    def load(self, name: str, text: str, timeout: float) -> Json:
        source, outline = Source(name, text), self._service.answer(Load(name, Options(timeout), text))
        if isinstance(outline, Stopped):
            outline = Diagnostic(Code.LIMIT.value, f"{outline.reason} while the text was read", "make it smaller", name)
        if not isinstance(outline, Outline):
            assert isinstance(outline, Diagnostic | Fault)
            return {"outline": "", "statements": [], "remarks": [_outcome(outline, source)]}
        self._token = outline.token
        return {
            "outline": _sealed((source, outline)),
            "statements": [{"name": each.name, "line": each.line} for each in outline.headings],
            "remarks": [_outcome(each, source) for each in outline.notes],
        }

    def run(self, outline: str, index: int, timeout: float) -> Json:
        source, loaded = _opened(outline)
        return _outcome(self._answer(loaded, index, Options(timeout, pictures=True)), source)

    def abandon(self, outline: str, index: int, progress: str | None, timeout: float, crashed: bool) -> Json:
        """The outcome of a statement whose worker is gone."""
        source, loaded = _opened(outline)
        reason = "the browser ran out of memory or of stack" if crashed else out_of_time(timeout)
        latest = _opened(progress) if progress else Progress()
        return _outcome(cut_short(loaded.headings[index], latest, reason, timeout), source)

    def certificate(self, outline: str, index: int, timeout: float) -> Json:
        """It names the property file as its neighbour, so the two can be checked wherever they are saved together."""
        source, loaded = _opened(outline)
        result = self._answer(loaded, index, Options(timeout, certificates=True))
        if isinstance(result, Checked) and result.certificate:
            content = document.write(result.certificate | {"file": source.path})
            return {"name": f"{file_stem(source.path, result.heading.name)}.json", "content": content}
        why = ("; ".join(result.holes) or result.reason) if isinstance(result, Checked) else None
        return {"refusal": why or "the check did not finish"}

    def overview(self, results: list[str]) -> Json:
        opened = _results(results)
        return {"totals": next(text.summary_lines(opened)), "html": html.tables(opened)}

    def report(self, results: list[str], form: str) -> str:
        return formats.render(form, _results(results))

    def questions(self, fields: Json, pasted: str) -> Json:
        """`fields` are those of `Settings`. The pasted text stands for the file `pasted.csv`, if there is any."""

        def listed() -> Json:
            keys = [topic.key for topic in sources.load(_settings(fields), _contents(pasted)).topics]
            return {"questions": [{"title": title_of(key), "where": list(map("=".join, key.items()))} for key in keys]}

        return _or_error(listed, 0)

    def pool(self, fields: Json, pasted: str, timeout: float) -> Json:
        def pooled() -> Json:
            report, outcomes = pipeline.pool(_settings(fields), _contents(pasted), Clock(timeout))
            if error := pipeline.stray_event(outcomes):
                return {"error": html.entry(error)}
            return {"report": report, "saved": outcomes[0].saved}

        return _or_error(pooled, timeout)

    def _answer(self, outline: Outline, index: int, options: Options) -> Result:
        heading, scenario = outline.headings[index], None if outline.token == self._token else outline.scenario
        self._token = outline.token
        answer = self._service.answer(Run(outline.token, scenario, index, heading, options))
        if isinstance(answer, Stopped) and answer.reason == out_of_time(options.timeout):
            return cut_short(heading, Progress(), answer.reason, options.timeout)
        if isinstance(answer, Stopped):
            raise MemoryError  # the page then ends this worker
        assert isinstance(answer, Checked | Shown | Diagnostic | Fault)
        return answer


def _settings(fields: Json) -> Settings:
    given: Json = {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
    return Settings(**given)


def _contents(pasted: str) -> dict[str, bytes]:
    return {"pasted.csv": pasted.encode(errors="replace")} if pasted else {}


def _or_error(work: Callable[[], Json], timeout: float) -> Json:
    answer = attempt(work, "", seconds=timeout)
    if isinstance(answer, Stopped):
        remedy = "allow more time, choose one question, or pool fewer experts"
        answer = Diagnostic(Code.LIMIT.value, answer.reason, remedy)
    if isinstance(answer, Diagnostic | Fault):
        return {"error": html.entry(answer)}
    assert isinstance(answer, dict)
    return answer


def _outcome(result: Result, source: Source) -> Json:
    outcome: Json = {"result": _sealed(result), "html": html.entry(result), "missed": False, "problem": None}
    if isinstance(result, Checked):
        return outcome | {"word": result.verdict.value, "missed": not result.ok}
    if isinstance(result, Shown):
        return outcome | {"word": "unknown" if result.reason else "value", "value": safe(result.text)}
    if isinstance(result, Diagnostic):
        return outcome | {"word": "error", "problem": _located(problems.placed(result, source), source.text)}
    return outcome | {"word": "note" if isinstance(result, Note) else "fault"}


def _results(sealed: list[str]) -> list[Result]:
    """An error that several statements share is given once."""
    results = enumerate(map(_opened, sealed))
    return list({each if isinstance(each, Diagnostic) else k: each for k, each in results}.values())


def _located(found: problems.Problem | vocabulary.Offer, text: str) -> Json:
    return asdict(found) | {key: len(_utf16(text[: getattr(found, key)])) // 2 for key in ("start", "end")}


def _index(text: str, offset: int) -> int:
    return len(_utf16(text)[: 2 * offset].decode("utf-16-le", "surrogatepass"))


def _utf16(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")


def _sealed(value: object) -> str:
    return base64.b64encode(pickle.dumps(value)).decode()


def _opened(sealed: str) -> Any:
    return pickle.loads(base64.b64decode(sealed))
