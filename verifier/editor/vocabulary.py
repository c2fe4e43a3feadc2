"""What each name and keyword means at a place in a text: completions and hover text."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from verifier.core.errors import InputError, Source
from verifier.core.files import read_source
from verifier.core.results import Verdict
from verifier.editor.outline import Statement, name_of, statements, token_at
from verifier.lang.help import HELP
from verifier.lang.program import library

_MOST_CHARACTERS = 600  # of a definition that is quoted
_KEYWORDS = {
    "worlds": ("worlds a, b, c", "The possibilities. Exactly one of them is the case."),
    "atoms": ("atoms A, B", "Propositions. The worlds are their truth assignments."),
    "quantity": ("quantity x step 0.1", "An unknown number. Comparisons such as `1 <= x < 2` are events."),
    "let": ("let name = value", "Names a value. Within an expression, write `let x = value in body`."),
    "def": ("def f(a, b) = value", "Defines a function, such as a pooling rule or an axiom."),
    "agent": ("agent Ann { P(a) >= 1/2; ... }", "An agent stands for all the probabilities that fit what they say."),
    "over": ("agent Ann over [A, not A] { ... }", "The events that an agent can tell apart."),
    "use": ('use "other.prop"', "Takes the worlds, agents and definitions of another file."),
    "check": ('check "name": claim', "Decides a claim."),
    "show": ('show "name": value', "Prints an exact value."),
    "expect": ("expect refuted", "The verdict that a check should get. Without it, that is `certified`."),
    "for": ("for 2..4 worlds, any agents", "The sizes that a claim is about; or `[f(x) for x in xs if x > 0]`."),
    "where": ("{p in probs where claim}", "The members that meet a condition; `where defined` excuses the rest."),
    "forall": ("forall x in S. claim", "The claim holds of every member."),
    "exists": ("exists x in S. claim", "The claim holds of some member."),
    "accept": ("accept S reject T", "The assessment that accepts the gambles in S, and rejects those in T."),
    "and": ("x and y", "Of claims, both hold. Of events and sets, the intersection."),
    "or": ("x or y", "Of claims, at least one holds. Of events and sets, the union."),
    "not": ("not x", "Of a claim, its negation. Of an event or a set, the complement."),
}
_VERDICTS = {
    Verdict.CERTIFIED: "The claim holds throughout its scope.",
    Verdict.REFUTED: "The claim is false.",
    Verdict.UNDEFINED: "No case is false, but in some case a term has no value.",
    Verdict.VACUOUS: "The claim holds only because nothing meets its premises.",
    Verdict.UNKNOWN: "A limit was reached before the claim was decided.",
}


@dataclass(frozen=True)
class Entry:
    name: str  # as it must be typed
    kind: str  # keyword, function, constant or variable
    usage: str
    meaning: str
    definition: str = ""


@dataclass(frozen=True)
class Offer:
    """Entries for the text from `start` to `end`."""

    start: int
    end: int
    entries: list[Entry]


def complete(source: Source, offset: int) -> Offer | None:
    """All that may stand at the offset, for the editor to filter by what is typed. Nothing in a comment or a string."""
    token = token_at(source.text, offset)
    if token and token.lastgroup != "word":
        return None
    start = token.start() if token else offset
    before = source.text[max(start - 40, 0) : start]
    if re.search(r"\b(let|def|forall|exists) +\Z|(^|\n)(agent|quantity) +\Z|(^|\n)(worlds|atoms) [^\n]*\Z", before):
        return None  # a new name comes here
    entries = _verdicts() if re.search(r"\bexpect\s+\Z", before) else _in_scope(source, offset)
    return Offer(start, offset, list(entries.values()))


def hover(source: Source, offset: int) -> Offer | None:
    token = token_at(source.text, offset)
    if token is None or token.lastgroup != "word":
        return None
    entry = (_verdicts() | _in_scope(source, offset)).get(name_of(token))
    return Offer(token.start(), token.end(), [entry]) if entry and (entry.meaning or entry.definition) else None


def _verdicts() -> dict[str, Entry]:
    return {each.value: Entry(each.value, "keyword", f"expect {each.value}", text) for each, text in _VERDICTS.items()}


def _in_scope(source: Source, offset: int) -> dict[str, Entry]:
    """Later entries hide earlier ones, as names do."""
    own = statements(source.text)
    entries = _shipped() | dict(_declarations(source, own, {os.path.realpath(source.path)}))
    if here := next((each for each in reversed(own) if each.tokens[0].start() <= offset), None):
        if here.keyword == "agent":
            entries["P"] = Entry("P", "function", "P(A) or P(A | B)", "This agent's probability.")
        entries |= {name: Entry(_typed(name), "variable", name, "A variable.") for name in here.variables()}
    return entries


def _declarations(source: Source, own: list[Statement], seen: set[str]) -> Iterator[tuple[str, Entry]]:
    """Those of the files that it uses come first."""
    for use in (each for each in own if each.keyword == "use" and len(each.tokens) > 1):
        path = Path(source.path).parent / use.tokens[1][0].strip('"')
        with suppress(InputError, ValueError):
            if (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                used = read_source(path)
                yield from _declarations(used, statements(used.text), seen)
    for statement in own:
        text, parameters = statement.text, statement.parameters()
        quoted = text[:_MOST_CHARACTERS] + " ..." * (len(text) > _MOST_CHARACTERS)
        for name in statement.declared():
            kind, usage = ("function", f"{name}({', '.join(parameters)})") if parameters else ("constant", name)
            yield name, Entry(_typed(name), kind, usage, statement.comment, quoted)


def _typed(name: str) -> str:
    return name if name.isidentifier() else f"`{name}`"


@cache
def _shipped() -> dict[str, Entry]:
    grammar = files("verifier.lang").joinpath("grammar.lark").read_text(encoding="utf-8")
    keywords = re.findall(r'"([a-z]+)" _END', grammar)
    entries = {word: Entry(word, "keyword", *_KEYWORDS.get(word, (word, ""))) for word in keywords}
    for name, (usage, meaning) in HELP.items():
        entries[name] = Entry(name, "function" if "(" in usage else "constant", usage, f"Built in: {meaning}.")
    for source in dict.fromkeys(definition.whole.source for definition in library().values()):
        entries.update(_declarations(source, statements(source.text), set()))
    return entries
