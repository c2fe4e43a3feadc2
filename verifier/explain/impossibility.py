"""Why no rule meets a goal: a minimal set of steps for people."""

from __future__ import annotations

from typing import Any

from verifier.core.errors import Undecided
from verifier.core.results import Block, Explanation, Table
from verifier.core.terms import Kind, Op
from verifier.explain.argument_steps import StepWriter, step_text
from verifier.explain.display import Display
from verifier.explain.plain_values import Entries, as_json
from verifier.explain.rule_table import profile_table
from verifier.geometry.logic import Goal, is_universal
from verifier.provers.grids.minimal_core import Core, minimal_core
from verifier.provers.grids.rule_search import Refutation, RuleSearch
from verifier.provers.wiring import Stage


def is_about_rules(goal: Goal) -> bool:
    return goal.term.op in (Op.FORALL, Op.EXISTS) and goal.term.args[0].kind is Kind.RULES


def core_of(stage: Stage, search: RuleSearch, refutation: Refutation) -> Core | str:
    """The reason, if there is no short one."""
    if refutation.core is None:
        try:
            with stage.advisor.sharing.in_force():
                refutation.core = minimal_core(search, refutation, stage.advisor.attempt())
        except Undecided as stop:
            refutation.core = str(stop)
    found: Core | str = refutation.core
    return found


def argue(stage: Stage, goal: Goal, explanation: Explanation) -> None:
    """For a goal that every rule meets. Adds the argument for each of its cases."""
    search = stage.advisor.rules.get(goal.term.args[0].key)
    refutations = search.refutations.get(goal.opposite().key) if search and is_universal(goal) else None
    if search is None or not refutations:
        return
    cores = [core_of(stage, search, each) for each in refutations]
    for number, core in enumerate(cores, 1):
        explanation.blocks += [f"case {number} of {len(cores)}:"] * (len(cores) > 1)
        if isinstance(core, str):
            explanation.blocks.append(f"no short argument is given: {core}")
            continue
        blocks, data = _written(stage, search, core)
        explanation.blocks += blocks
        explanation.arguments.append(data)
    explanation.blocks.append(
        f"this is about a rule's values at the {len(search.profiles):,} profiles of its domain, "
        "and says nothing of other profiles"
    )


def _written(stage: Stage, search: RuleSearch, core: Core) -> tuple[list[Block], dict[str, Any]]:
    display = Display(stage)
    writer = StepWriter(display, search.rule.instances.templates)
    opening = "no rule meets all these steps, and some rule meets all but any one:"
    if core.sample:
        opening = f"the whole argument is too long to give, so here it is at {writer.name(core.sample)}; {opening}"
    steps = [writer.entry(step, core.sample if any(step is x for x in core.narrowed) else None) for step in core.steps]
    rows = tuple((f"{k}.", entry["from"], step_text(entry)) for k, entry in enumerate(steps, 1))
    named = dict(writer.profiles.values())
    blocks: list[Block] = [opening, Table(("step", "from", "says"), rows)]
    if named:
        blocks += ["where", profile_table(list(named.values()), "profile", list(named), first=True)]
    profiles = {name: [as_json(Entries(each)) for each in profile] for name, profile in named.items()}
    return blocks, {"steps": steps, "profiles": profiles, "complete": core.sample is None}
