"""Loading a property file for the search: its worlds, and the errors in its definitions."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import partial

from flint import fmpq

from verifier.core.clock import Clock
from verifier.core.errors import InputError, Source, Undecided
from verifier.core.scope import Size
from verifier.elaborate import cuts
from verifier.elaborate.scenario import Scenario
from verifier.ground.probe import probe
from verifier.lang import syntax
from verifier.lang.builtins import READERS, USE_AGENTS, USE_VERTICES
from verifier.lang.mistakes import locate
from verifier.lang.program import load, parts_of, reachable, walk
from verifier.provers.wiring import Stage
from verifier.space.scale import Scale
from verifier.space.worlds import Worlds


def prepare(source: Source, tolerance: fmpq, clock: Clock) -> Scenario:
    """With no search for errors in definitions. Raises InputError, also for an unknown name, or OutOfTime."""
    scenario = Scenario(load(source), tolerance)
    fix_worlds(scenario, clock)
    return scenario


def fix_worlds(scenario: Scenario, clock: Clock) -> None:
    """Raises OutOfTime, since no statement can be run in worlds that lack a cut."""
    cuts.find_cuts(scenario)
    if scenario.doubt:  # the grounder can work out a bound that the elaborator cannot
        scenario.cuts = set()
        cuts.discover(scenario, partial(_ground_bounds, scenario, clock))
    scenario.refuse_other_worlds()


def examine(scenario: Scenario, clock: Clock) -> None:
    """Looks for errors in definitions and notes on tables, which no verdict needs. Raises InputError or OutOfTime."""
    if worlds := scenario.declared_worlds():
        _ground_definitions(scenario, worlds, clock)
        _read_tables(scenario, worlds, clock)


def _ground_definitions(scenario: Scenario, worlds: Worlds, clock: Clock) -> None:
    """Finds the errors in definitions that no check uses. Those that depend on a check's scope wait for it."""
    stage, seen = Stage(worlds, Size(worlds.count, 2, 2), scenario.table, clock), set[Hashable]()
    scoped: set[object] = {syntax.Builtin(name) for name in USE_AGENTS | USE_VERTICES}
    for definition in scenario.program.definitions:
        nodes = (node for part in parts_of(definition) for node in walk(part))
        if any(isinstance(node, syntax.Name) and node.target in scoped for node in nodes):
            scoped.add(definition)
            continue
        try:
            with suppress(Undecided):
                stage.ctx.span = definition.span
                probe(stage.grounder.named(definition), seen)
        except InputError as error:
            locate(error, definition.span)
            raise


def _read_tables(scenario: Scenario, worlds: Worlds, clock: Clock) -> None:
    """Reads the tables that only a check names, so that their notes are not lost. Their errors wait for the check."""

    def reads(nodes: Iterable[syntax.Node]) -> bool:
        return any(isinstance(node, syntax.Name) and node.target in READERS for node in nodes)

    in_functions = any(isinstance(x.body, syntax.Binder) and reads(walk(x.body)) for x in scenario.program.definitions)
    for each in scenario.program.statements:
        if each not in scenario.program.errors and reads(reachable(each.body) if in_functions else walk(each.body)):
            stage = Stage(worlds, next(scenario.scope_of(each, worlds).sizes()), scenario.table, clock)
            stage.ctx.span = each.span
            with suppress(InputError, Undecided):
                probe(stage.grounder.statement(each.body), set())


def _ground_bounds(scenario: Scenario, clock: Clock, scale: Scale, cutting: cuts.Cutting) -> None:
    stages: dict[Size, Stage] = {}
    for each in cutting:
        scope = scenario.scope_of(each, scale) if isinstance(each, syntax.Show) else None
        size = next(scope.sizes()) if scope else Size(scale.count, 2, 2)
        stage = stages[size] = stages.get(size) or Stage(scale, size, scenario.table, clock)
        stage.ctx.span, grounder = each.span, stage.grounder
        # An error may come of a stand-in event. A real one comes up again once the worlds are known.
        with suppress(InputError, Undecided):
            value = grounder.statement(each.body) if isinstance(each, syntax.Show) else grounder.named(each)
            probe(value, stage.probed)
