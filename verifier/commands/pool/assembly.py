"""The experts of one question, their weights and the events asked about, ready to be pooled."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from flint import fmpq

from verifier.commands.pool.inference import infer_worlds
from verifier.commands.pool.masks import mask, runs
from verifier.commands.pool.sources import Study
from verifier.core import limits
from verifier.core.algebra import Event
from verifier.core.decimals import read_decimal, write_decimal
from verifier.core.errors import Code, InputError
from verifier.core.numbers import ONE, ZERO
from verifier.space.opinions import Opinion, Statement, generated, place
from verifier.space.phrases import Phrases
from verifier.space.scale import Scale
from verifier.space.worlds import Worlds
from verifier.tables.marks import Marks
from verifier.tables.panel import Panel, Request, fault, listed, quoted
from verifier.tables.questions import Key, Topic
from verifier.tables.ranges import read_range
from verifier.tables.rows import tidy
from verifier.tables.weights import Weight

MOST_BOUNDS = 1_000_000  # each expert has bounds for each world


class Source(NamedTuple):
    name: str
    title: str
    request: Request
    members: range  # the positions of its experts


class Question(NamedTuple):
    """An event whose probability is asked for. Events are masks."""

    text: str
    event: int
    given: int | None = None
    condition: str | None = None  # `given` as text

    @property
    def asked(self) -> str:
        return self.text + (f" given {self.condition}" if self.condition else "")


@dataclass(frozen=True)
class Assembly:
    """The experts have distinct names. The weights total 1."""

    key: Key
    worlds: Worlds
    unit: str
    sources: list[Source]
    experts: list[Opinion]
    weights: list[fmpq]
    questions: list[Question]
    misfits: dict[str, InputError]  # the events that this question cannot be asked about, with the reason
    notes: list[str]
    as_read: bool  # whether `cocredo check`, with no options, reads the same experts from the same files

    @property
    def weighted(self) -> bool:
        return any(weight != self.weights[0] for weight in self.weights)

    def describe(self, event: int) -> str:
        """An event in the words of a table."""
        worlds = self.worlds
        if isinstance(worlds, Scale):
            return " or ".join(worlds.stretch(start, stop - 1) for start, stop in runs(event)) or "{}"
        return " or ".join(worlds.label(world) for run in runs(event) for world in range(*run)) or "{}"


def assemble(study: Study, topic: Topic) -> Assembly:
    settings, panels = study.settings, [part.read() for part in topic.parts]
    count = sum(len(panel.replies) for panel in panels)
    if count > limits.AGENTS:
        message = f"{count:,} experts are past the limit of {limits.AGENTS:,}"
        raise InputError(Code.LIMIT, message, "pool a part of the panel at a time")
    asked = [_phrase(x, study) for x in (*settings.events, settings.given) if x is not None]
    outside = _outside(study)
    space = infer_worlds(panels, asked, outside, settings, topic.key, lenient=len(study.topics) > 1)
    worlds, notes = space.worlds, [*topic.notes, *space.notes]
    if count * worlds.count > MOST_BOUNDS:
        message = f"{count:,} experts times {worlds.count:,} possibilities is past the limit of {MOST_BOUNDS:,}"
        raise InputError(Code.LIMIT, message, "pool fewer experts, or round the bounds with `--step`")
    tolerance = read_decimal(settings.tolerance) or ZERO
    sources, experts = list[Source](), list[Opinion]()
    for name, part, panel in zip(_source_names(topic, panels), topic.parts, panels, strict=True):
        placed = place(panel, worlds, tolerance)
        sources.append(Source(name, panel.title, part.request, range(len(experts), len(experts) + len(panel.replies))))
        experts += placed.opinions
        notes += placed.notes
    experts = _named_apart(experts, sources)
    if ranged := bool(outside and isinstance(worlds, Scale)):
        tails = list(map(Phrases(worlds).event, outside))
        experts = [_within(expert, tails, worlds) for expert in experts]
        notes.append(f"took no value to be {' or '.join(outside)}, as `--range` says")
    if study.widening is not None:
        experts = [widened(expert, study.widening) for expert in experts]
        notes.append(f"widened every stated number by {write_decimal(study.widening)} each way, as `--widen` asks")
    as_read = study.widening is None and tolerance <= fmpq(1, 100) and not ranged
    weights, (questions, misfits) = (
        _weights(study.weights, experts, notes),
        _questions(worlds, asked, study, space.misfits),
    )
    notes += (f"left out the event {quoted(text)} where it does not apply" for text in misfits)
    return Assembly(topic.key, worlds, space.unit, sources, experts, weights, questions, misfits, notes, as_read)


def _phrase(text: str, study: Study) -> str:
    """A quantity's name of several words is put in backticks, as in a property file."""
    settings = study.settings
    text, name = tidy(text), tidy(settings.quantity or "")
    text = text.replace(name, f"`{name}`") if name and not name.isidentifier() and "`" not in text else text
    return (
        Marks([text], ".", settings.read_as).ungrouped(text, None)
        if "<" in text or ">" in text or read_range(text)
        else text
    )


def _outside(study: Study) -> list[str]:
    """The ranges that `--range` rules out."""
    ends = zip("<>", study.settings.range or ("-inf", "inf"), ("-inf", "inf"), strict=True)
    texts = [_phrase(sign + end, study) for sign, end, no_end in ends if end.strip().lower() != no_end]
    found = [written.values for written in map(read_range, texts) if written]
    if len(found) < len(texts) or (len(found) == 2 and not (found[0].high or ZERO) < (found[1].low or ZERO)):
        raise fault("`--range` takes two numbers, the lower first", "write `--range 0 100`, or `--range 0 inf`", None)
    return texts


def _within(opinion: Opinion, tails: list[Event], worlds: Worlds) -> Opinion:
    """The same opinion, with no weight on the tails. Bins are cut to fit, so that they stay disjoint."""
    outside, statements = frozenset[int]().union(*tails), []
    for each in opinion.statements:
        inside = each.event - outside
        if (each.lower and not inside) or (each.upper < 1 and len(inside) + len(outside) == worlds.count):
            message = f"{quoted(opinion.name)} puts weight outside `--range`"
            raise fault(message, f"widen it: this row speaks of {worlds.describe(each.event)}", each.span)
        statements += [each] if opinion.quantiles else [each._replace(event=inside)] * bool(inside)
    statements += (Statement(tail, ZERO, ZERO, opinion.span, True) for tail in tails)
    return replace(
        opinion, statements=tuple(statements), algebra=generated([x.event for x in statements], worlds.count)
    )


def _source_names(topic: Topic, panels: list[Panel]) -> list[str]:
    names = [panel.name for panel in panels]
    return names if len(set(names)) == len(names) else [part.request.path for part in topic.parts]


def _named_apart(experts: list[Opinion], sources: list[Source]) -> list[Opinion]:
    if max(Counter(expert.name for expert in experts).values()) == 1:
        return experts
    return [replace(experts[k], name=f"{x.name} #{experts[k].label}") for x in sources for k in x.members]


def widened(opinion: Opinion, amount: fmpq) -> Opinion:
    statements = (
        x if x.fixed else x._replace(lower=max(x.lower - amount, ZERO), upper=min(x.upper + amount, ONE))
        for x in opinion.statements
    )
    return replace(opinion, statements=tuple(statements), quantiles=opinion.quantiles and not amount)


def _questions(
    worlds: Worlds, asked: list[str], study: Study, misfits: dict[str, InputError]
) -> tuple[list[Question], dict[str, InputError]]:
    """Among several questions, an event may apply to only some."""
    phrases, events, count = Phrases(worlds), dict[str, int](), len(study.settings.events)
    for position, text in enumerate(asked):
        try:
            if text in misfits:
                raise misfits[text]
            events[text] = mask(phrases.event(text))
        except InputError as error:
            option = "--event" if position < count else "--given"
            misfits[text] = InputError(error.code, f"in `{option}`: {error.message}", error.remedy)
            if len(study.topics) == 1:
                raise misfits[text] from None
    condition = asked[count] if asked[count:] else None
    if condition in misfits:
        return [], misfits
    return [
        Question(x, events[x], events.get(condition or ""), condition) for x in asked[:count] if x in events
    ], misfits


def _weights(weights: list[Weight] | None, experts: list[Opinion], notes: list[str]) -> list[fmpq]:
    """A weight goes to the expert of that name or, in several rounds of a survey, to each reply with that label."""
    if weights is None:
        return [fmpq(1, len(experts))] * len(experts)
    found: dict[int, fmpq] = {}
    for weight in weights:
        label = weight.label.casefold()
        members = [k for k, x in enumerate(experts) if label in (x.name.casefold(), x.label.casefold())]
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
