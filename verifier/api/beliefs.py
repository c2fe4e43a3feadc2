"""What agents say of events, from Python values to the text of a scenario."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from flint import fmpq

from verifier.api.errors import bad_input
from verifier.api.writing import exact, label
from verifier.core.decimals import write_decimal
from verifier.core.errors import Code, suggest
from verifier.lang import syntax
from verifier.lang.printer import write_file
from verifier.lang.trees import BUILT, Part, call, chain, form, let
from verifier.space.declarations import agent_tree
from verifier.space.opinions import generated

PANEL = "panel"
_FLOAT_NOISE = fmpq(1, 10**6)


class Belief(NamedTuple):
    """The probability of some worlds lies from `lower` to `upper`."""

    event: tuple[str, ...]
    lower: fmpq
    upper: fmpq


Beliefs = dict[str, list[Belief]]  # by agent
Written = tuple[list[Part], list[tuple[Part, fmpq, fmpq]]]  # the cells of its algebra, if any, and bounds on events


def belief(event: Sequence[str], lower: object, upper: object, place: str) -> Belief:
    """`place` says, for errors, where the numbers stand."""
    low, high = (exact(each, f"{place}: the probability") for each in (lower, upper))
    if outside := [each for each in (low, high) if not 0 <= each <= 1]:
        remedy = 'give a number from 0 to 1, or text such as "35%"'
        raise bad_input(f"{place}: {write_decimal(outside[0])} is no probability", remedy)
    if low > high:
        raise bad_input(f"{place}: the lower bound is above the upper", "swap the two")
    return Belief(tuple(dict.fromkeys(event)), low, high)


def declared(worlds: Iterable[object] | None) -> list[str] | None:
    if isinstance(worlds, str | set | frozenset):
        raise bad_input("`worlds` is not a sequence of names", 'list them in order, as ["rain", "dry"]')
    return None if worlds is None else [label(world, "a world") for world in worlds]


def event_of(key: object, known: Sequence[str] | None, place: str) -> tuple[str, ...]:
    """A world, a collection of them, or text such as `rain or snow`."""
    if isinstance(key, tuple | frozenset):
        names = [label(each, f"{place}: a world") for each in key]
        names = sorted(names) if isinstance(key, frozenset) else names
    else:
        text = label(key, f"{place}: an event")
        names = [text] if known and text in known else [label(x, f"{place}: a world") for x in text.split(" or ")]
    if known is not None and (stray := next((world for world in names if world not in known), None)):
        remedy = suggest(stray, known, "add it to `worlds`")
        raise bad_input(f"{place}: unknown world `{stray}`", remedy, Code.UNKNOWN_NAME)
    return tuple(names)


def worlds_of(beliefs: Beliefs) -> list[str]:
    """In the order in which they are first named."""
    return list(dict.fromkeys(world for own in beliefs.values() for each in own for world in each.event))


def total(own: Sequence[Belief], worlds: Sequence[str]) -> fmpq | None:
    """Of precise probabilities whose events partition the worlds; else None."""
    if any(each.lower != each.upper for each in own) or sorted(w for x in own for w in x.event) != sorted(worlds):
        return None
    return sum((each.lower for each in own), fmpq(0))


def from_mapping(agents: Mapping[Any, Mapping[Any, Any]], worlds: Iterable[object] | None) -> str:
    """Nothing is rescaled, so an agent may be incoherent; but not by an evident accident."""
    known, beliefs = declared(worlds), Beliefs()
    for key, said in _items(agents, "the first argument"):
        if (agent := label(key, "an agent")) in beliefs:
            raise bad_input(f"two agents are named `{agent}`", "rename one", Code.DUPLICATE)
        beliefs[agent] = [_stated(agent, event, value, known) for event, value in _items(said, f"agent `{agent}`")]
    space = worlds_of(beliefs) if known is None else known
    has_floats = any(isinstance(value, float) for said in agents.values() for value in said.values())
    for agent, own in beliefs.items() if has_floats else ():
        if (found := total(own, space)) is not None and 0 < abs(found - 1) < _FLOAT_NOISE:
            message = f"the probabilities of agent `{agent}` total {write_decimal(found)}, not 1"
            raise bad_input(message, "a float is the decimal that it prints as; write Fraction(1, 3) for a third")
    return _scenario_text(beliefs, space, known is None)


def _items(mapping: Any, what: str) -> Iterable[tuple[Any, Any]]:
    if not isinstance(mapping, Mapping):
        raise bad_input(f"{what} is not a dict", 'write {"Ann": {"rain": 0.3, "dry": 0.7}}', Code.KIND)
    return mapping.items()


def _stated(agent: str, key: object, value: object, known: Sequence[str] | None) -> Belief:
    event = event_of(key, known, f"agent `{agent}`")
    ends = value if isinstance(value, tuple | list) and len(value) == 2 else (value, value)
    return belief(event, ends[0], ends[1], f"agent `{agent}`, event `{' or '.join(event)}`")


def _scenario_text(beliefs: Beliefs, worlds: Sequence[str], inferred: bool) -> str:
    """Worlds that are `inferred` must seem to be all."""
    if not beliefs or not worlds:
        raise bad_input(f"there are no {'worlds' if beliefs else 'agents'}", "give at least one", Code.NOTHING)
    if inferred and not any(_exhausts(own, worlds) for own in beliefs.values()):
        message = "no agent spreads a probability of 1 over the worlds that are named, so some may be missing"
        raise bad_input(message, "list them all with `worlds=`")
    agents = {
        agent: (_cells(own, worlds), [(listed_event(each.event), each.lower, each.upper) for each in own])
        for agent, own in beliefs.items()
    }
    return scenario_text(syntax.Space("worlds", tuple(worlds), BUILT), agents)


def scenario_text(space: syntax.Space, agents: Mapping[str, Written]) -> str:
    """The space, the agents, and the list `panel` of them."""
    if twice := [text for text, count in Counter([*space.names, *agents, PANEL]).items() if count > 1]:
        remedy = f"worlds and agents need names that differ from each other and from `{PANEL}`, the list of agents"
        raise bad_input(f"the name `{twice[0]}` is used twice", remedy, Code.DUPLICATE)
    declared = (agent_tree(name, cells, [_statement(*x) for x in said]) for name, (cells, said) in agents.items())
    return write_file([space, *declared, let(PANEL, form("list", *agents))])


def _exhausts(own: Sequence[Belief], worlds: Sequence[str]) -> bool:
    """Whether the events are disjoint and either must take all the probability, or cover the worlds and can."""
    named = [world for each in own for world in each.event]
    least, most = (sum(ends, fmpq(0)) for ends in ([each.lower for each in own], [each.upper for each in own]))
    covers = len(own) > 1 and len(named) == len(worlds)
    return len(set(named)) == len(named) and (least >= 1 or (covers and most >= 1))


def listed_event(worlds: Sequence[str]) -> Part:
    return worlds[0] if len(worlds) == 1 else form("set", *worlds)


def _cells(own: Sequence[Belief], worlds: Sequence[str]) -> list[Part]:
    """The algebra that the agent's events generate, unless it tells all worlds apart."""
    position = {world: k for k, world in enumerate(worlds)}
    cells = generated((frozenset(position[world] for world in each.event) for each in own), len(worlds)).cells
    return [] if len(cells) == len(worlds) else [listed_event([worlds[k] for k in sorted(cell)]) for cell in cells]


def _statement(event: Part, lower: fmpq, upper: fmpq) -> Part:
    return chain(call("P", event), "=", lower) if lower == upper else chain(lower, "<=", call("P", event), "<=", upper)
