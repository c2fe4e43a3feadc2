"""The experts, their weights and the questions, ready to be pooled."""

from __future__ import annotations

import os
import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from flint import fmpq

from verifier.consensus.inference import infer_worlds
from verifier.consensus.settings import Settings
from verifier.consensus.sources import Input, read_inputs
from verifier.core.algebra import Event
from verifier.core.decimals import read_decimal, write_decimal
from verifier.core.errors import Code, InputError, suggest
from verifier.core.numbers import ONE, ZERO
from verifier.ground.opinions import Opinion, place
from verifier.ground.phrases import Phrases
from verifier.ground.worlds import Scale, Worlds
from verifier.tables.cells import non_negative, read_number
from verifier.tables.files import read_sheet
from verifier.tables.panel import Request, fault, listed, quoted
from verifier.tables.rows import tidy
from verifier.tables.weights import Weight, read_weights

MOST_BOUNDS = 1_000_000  # each expert has bounds for each world


class Source(NamedTuple):
    name: str
    title: str
    request: Request
    members: range  # the positions of its experts


class Question(NamedTuple):
    text: str
    event: Event
    given: Event | None = None
    condition: str | None = None  # `given` as text


@dataclass(frozen=True)
class Assembly:
    """The experts have distinct names. The weights total 1."""

    worlds: Worlds
    sources: list[Source]
    experts: list[Opinion]
    weights: list[fmpq]
    questions: list[Question]
    notes: list[str]
    as_read: bool  # whether `cocredo check`, with no options, reads the same experts from the same files

    @property
    def weighted(self) -> bool:
        return len(set(self.weights)) > 1

    def describe(self, event: Event) -> str:
        """An event in the words of a table."""
        if isinstance(self.worlds, Scale):
            return self.worlds.describe(event)
        return " or ".join(self.worlds.label(world) for world in sorted(event)) or "{}"


def assemble(settings: Settings) -> Assembly:
    if settings.given is not None and not settings.events:
        raise fault("`--given` conditions the events asked about, but there are none", "add an `--event`", None)
    inputs = read_inputs(settings)
    asked = [_phrase(text, settings.quantity) for text in (*settings.events, settings.given) if text is not None]
    worlds, notes = infer_worlds([each.panel for each in inputs], asked, settings)
    _require_modest(sum(len(each.panel.replies) for each in inputs), worlds.count)
    tolerance = read_decimal(settings.tolerance) or ZERO
    sources, experts = list[Source](), list[Opinion]()
    for name, each in zip(_source_names(inputs), inputs, strict=True):
        placed = place(each.panel, worlds, tolerance)
        sources.append(
            Source(name, each.panel.title, each.request, range(len(experts), len(experts) + len(placed.opinions)))
        )
        experts += placed.opinions
        notes += placed.notes
    experts = _named_apart(experts, sources)
    if settings.widen is not None:
        amount = _amount(settings.widen)
        experts = [widened(expert, amount) for expert in experts]
        notes.append(f"widened every stated number by {write_decimal(amount)} each way, as `--widen` asks")
    as_read = settings.widen is None and tolerance <= fmpq(1, 100)
    weights = _weights(settings.weights, experts, notes)
    return Assembly(worlds, sources, experts, weights, _questions(worlds, asked, settings), notes, as_read)


def _phrase(text: str, quantity: str | None) -> str:
    """A quantity's name of several words is put in backticks, as in a property file."""
    text, name = tidy(text), tidy(quantity or "")
    return text.replace(name, f"`{name}`") if name and not name.isidentifier() and "`" not in text else text


def _require_modest(experts: int, worlds: int) -> None:
    if experts * worlds > MOST_BOUNDS:
        message = f"{experts:,} experts times {worlds:,} possibilities is past the limit of {MOST_BOUNDS:,}"
        raise InputError(Code.LIMIT, message, "pool fewer experts, or round the bounds with `--step`")


def _source_names(inputs: list[Input]) -> list[str]:
    names = [each.panel.name for each in inputs]
    return names if len(set(names)) == len(names) else [each.request.path for each in inputs]


def _named_apart(experts: list[Opinion], sources: list[Source]) -> list[Opinion]:
    if max(Counter(expert.name for expert in experts).values()) == 1:
        return experts
    return [replace(experts[k], name=f"{x.name} #{experts[k].label}") for x in sources for k in x.members]


def _amount(text: str) -> fmpq:
    number = read_number(text.strip())
    if number is None or not 0 <= number.meant <= 1:
        raise fault(f"cannot widen by {quoted(text)}", "give a share from 0 to 1, such as 5%, 0.05 or 1/20", None)
    return number.meant


def widened(opinion: Opinion, amount: fmpq) -> Opinion:
    statements = (
        x._replace(lower=max(x.lower - amount, ZERO), upper=min(x.upper + amount, ONE)) for x in opinion.statements
    )
    return replace(opinion, statements=tuple(statements))


def _questions(worlds: Worlds, asked: list[str], settings: Settings) -> list[Question]:
    phrases, events = Phrases(worlds), []
    for position, text in enumerate(asked):
        try:
            events.append(phrases.event(text))
        except InputError as error:
            option = "--event" if position < len(settings.events) else "--given"
            raise InputError(error.code, f"in `{option}`: {error.message}", error.remedy) from None
    given, condition = (None, None) if settings.given is None else (events.pop(), asked[-1])
    return [Question(text, event, given, condition) for text, event in zip(asked, events, strict=False)]


def _weights(option: str | None, experts: list[Opinion], notes: list[str]) -> list[fmpq]:
    """A weight goes to the expert of that name or, in several rounds of a survey, to each reply with that label."""
    if option is None:
        return [fmpq(1, len(experts))] * len(experts)
    typed = "=" in option and not os.path.exists(option)
    found: dict[int, fmpq] = {}
    for weight in _typed_weights(option) if typed else read_weights(read_sheet(Path(option))):
        label = weight.label.casefold()
        members = [k for k, x in enumerate(experts) if label in (x.name.casefold(), x.label.casefold())]
        if not members:
            names = [expert.name for expert in experts]
            remedy = suggest(weight.label, names, f"the experts are {listed(names)}")
            raise fault(f"there is a weight for {quoted(weight.label)}, who is not an expert here", remedy, weight.span)
        if not found.keys().isdisjoint(members):
            raise fault(f"{quoted(weight.label)} already has a weight", "keep one of the two", weight.span)
        found |= dict.fromkeys(members, weight.value)
    if missing := [quoted(expert.name) for k, expert in enumerate(experts) if k not in found]:
        raise fault(f"there is no weight for {listed(missing)}", "give every expert one, which may be 0", None)
    total = sum(found.values(), ZERO)
    if not total:
        raise fault("all the weights are 0", "give someone a positive weight", None)
    if total != 1:
        notes.append(f"divided the weights by their total, {write_decimal(total)}")
    return [found[k] / total for k in range(len(experts))]


def _typed_weights(text: str) -> list[Weight]:
    weights, signs = [], set[bool]()
    for part in filter(str.strip, re.split(";" if ";" in text else ",", text)):
        label, _, value = map(tidy, part.rpartition("="))
        if not label:
            raise fault(f"cannot read the weight {quoted(part)}", 'write `--weights "Ann=2, Bob=0.5"`', None)
        number = non_negative(value, label, None)
        signs |= {number.percent} if number.value else set()
        weights.append(Weight(label, number.meant, None))
    if len(signs) > 1:
        raise fault("some weights have a percent sign and some have none", "write them all alike", None)
    return weights
