"""Worlds, events and agents as syntax trees that declare or denote them."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.core.algebra import Event
from verifier.lang import syntax
from verifier.lang.trees import BUILT, Part, chain, form
from verifier.space.scale import Scale
from verifier.space.worlds import Assignments, Worlds


def names_of(worlds: Worlds) -> Sequence[str]:
    """Of the worlds, the atoms or the quantity. The functions below take these, or others to stand for them."""
    return [worlds.name] if isinstance(worlds, Scale) else worlds.names or list(map(worlds.label, range(worlds.count)))


def space_tree(worlds: Worlds, names: Sequence[str]) -> syntax.Space:
    if isinstance(worlds, Scale):
        return syntax.Space("quantity", tuple(names), BUILT, worlds.step)
    return syntax.Space("atoms" if isinstance(worlds, Assignments) else "worlds", tuple(names), BUILT)


def event_tree(worlds: Worlds, names: Sequence[str], event: Event) -> syntax.Node:
    if not event or not isinstance(worlds, Scale | Assignments):
        return form("set", *(names[world] for world in sorted(event)))
    if isinstance(worlds, Scale):
        cases = [chain(*worlds.comparison(*run, names[0])) for run in worlds.runs(event)]
    else:
        truths = ([x if worlds.holds(k, w) else form("not", x) for k, x in enumerate(names)] for w in sorted(event))
        cases = [form("and", *each) for each in truths]
    return form("or", *cases) if cases[1:] else cases[0]


def agent_tree(name: str, cells: Sequence[Part], said: Sequence[Part]) -> syntax.Agent:
    """With no cells, the agent tells all worlds apart."""
    return syntax.Agent(name, BUILT, BUILT, form("list", *said), form("list", *cells) if cells else None)
