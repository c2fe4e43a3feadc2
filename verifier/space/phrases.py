"""Events as tables write them: worlds or ranges, joined by `or`, `and` and `not`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property

from verifier.core.algebra import Event
from verifier.core.errors import Code, InputError, suggest
from verifier.space.scale import Cut, Scale
from verifier.space.worlds import Assignments, Worlds
from verifier.tables.cells import plain
from verifier.tables.panel import LONGEST_EVENT, Range, fault, listed, quoted
from verifier.tables.ranges import read_range
from verifier.tables.rows import tidy

_DEEPEST = 50
_TOKEN = re.compile(
    r"`[^`]*`|[\[({]|[\])}]|, ?|"
    r"(?<![0-9%]) (?:or|and) (?=(?:more|less|lower|higher) \w)|"
    r" (?:or|and) (?!(?:more|higher|above|over|greater|up|later|after|beyond|"
    r"less|lower|below|under|fewer|earlier|before|sooner)(?: [a-z]+)?(?:$|\)| or ))",
    re.IGNORECASE,
)


def pieces(text: str, joint: str) -> list[str]:
    """The text split at `or`, `and` or a comma, outside brackets. `4 or more` is one piece."""
    found, start, depth = [], 0, 0
    for token in _TOKEN.finditer(text):
        word = token[0].strip().lower()
        depth += (word in ("[", "(", "{")) - (word in ("]", ")", "}"))
        if word == joint and not depth:
            found.append(text[start : token.start()].strip())
            start = token.end()
    return [*found, text[start:].strip()]


def _parts(text: str) -> tuple[str, list[str]] | None:
    """The outermost connective and its operands."""
    for joint in ("or", "and"):
        if len(found := pieces(text, joint)) > 1:
            return joint, found
    if text[:4].lower() in ("not ", "not("):
        return "not", [text[3:].strip()]
    if text[:1] + text[-1:] in ("()", "{}"):
        return "or", pieces(text[1:-1], ",") if text[0] == "{" else [text[1:-1].strip()]
    return None


def leaves(text: str, is_leaf: Callable[[str], object], depth: int = 0) -> Iterator[str]:
    """The smallest parts of a phrase."""
    parts = None if is_leaf(text) or depth > _DEEPEST else _parts(text)
    if parts is None:
        yield text
    else:
        yield from (leaf for part in parts[1] for leaf in leaves(part, is_leaf, depth + 1))


def ends(scale: Scale, values: Range) -> tuple[Cut | None, Cut | None]:
    low = None if values.low is None else scale.cut(values.low, not values.low_included)
    return low, None if values.high is None else scale.cut(values.high, values.high_included)


class Phrases:
    """A whole phrase that is a world's name means that world, whatever words it holds."""

    def __init__(self, worlds: Worlds) -> None:
        self.worlds = worlds

    def event(self, text: str, depth: int = 0) -> Event:
        if depth > _DEEPEST or len(text) > LONGEST_EVENT:
            message = f"this event is longer than {LONGEST_EVENT:,} characters, or nested more than {_DEEPEST} deep"
            raise InputError(Code.LIMIT, message, "write it more simply")
        if (simple := self.simple(text)) is not None:
            return simple
        parts = _parts(text)
        if parts is None:
            raise self._unknown(text)
        first, *others = (self.event(part, depth + 1) for part in parts[1])
        if parts[0] == "not":
            return self.worlds.omega - first
        return first.union(*others) if parts[0] == "or" else first.intersection(*others)

    def simple(self, text: str) -> Event | None:
        worlds = self.worlds
        if not isinstance(worlds, Scale):
            name = text[1:-1] if re.fullmatch("`[^`]+`", text) else text
            found = self._names.get(name) or self._folded.get(name.casefold(), [])
            return found[0] if len(found) == 1 else None
        written = read_range(text)
        if written and written.name and written.name.casefold() not in (worlds.name.casefold(), "x"):
            message = f"{quoted(text)} speaks of {quoted(written.name)}, but the quantity is `{worlds.name}`"
            raise fault(message, "use one name for the quantity", None)
        return worlds.between(*ends(worlds, written.values)) if written else None

    @cached_property
    def _names(self) -> dict[str, list[Event]]:
        worlds = self.worlds
        names = {tidy(worlds.label(world)): [frozenset((world,))] for world in range(worlds.count)}
        if isinstance(worlds, Assignments):
            names |= {name: [worlds.event(atom)] for atom, name in enumerate(worlds.names)}
        return names

    @cached_property
    def _folded(self) -> dict[str, list[Event]]:
        folded: dict[str, list[Event]] = {}
        for name, events in self._names.items():
            folded.setdefault(name.casefold(), []).extend(events)
        return folded

    def _unknown(self, text: str) -> InputError:
        if isinstance(self.worlds, Scale):
            message = f"{quoted(text)} is not a range of `{self.worlds.name}`"
            return fault(
                message, "ranges look like `<1.0`, `1.0 to 1.4`, `[1, 1.5)` or `>=4`; `other` is the rest", None
            )
        if text.casefold() in self._folded:
            return fault(f"{quoted(text)} matches several worlds", "write it in the letter case of one of them", None)
        remedy = suggest(text[:200], self._names, f"the worlds are {listed(list(self._names))}")
        if re.match("[<>]", plain(text)):
            remedy = "a range needs a quantity, such as `quantity x`, in place of named worlds"
        return fault(f"{quoted(text)} is not a world", remedy, None)
