"""The values by which the search met a goal, as hints for the search for a proof."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from verifier.core.algebra import Algebra
from verifier.core.errors import InputError, Undecided
from verifier.core.numbers import Real
from verifier.core.terms import Kind, Op, Term
from verifier.geometry.contradictions import Step
from verifier.geometry.evaluator import Evaluator, as_quantifier
from verifier.geometry.logic import Goal, is_universal, unfold
from verifier.geometry.regions import Opaque
from verifier.ground.values import Assessment, Items, Rule, Value
from verifier.provers.refutation.hints import CASES, MEMBER, Case, Hint, Hints
from verifier.provers.wiring import Stage

if TYPE_CHECKING:
    from verifier.provers.grids.rule_search import RuleSearch

_MOST_GOALS = 300  # that are followed
_MOST_CASES = 1_000  # the time for a proof grows as their square
_STEPS = 30_000


def hints(evaluator: Evaluator, goal: Goal) -> Hints:
    """The goal is met, and the evaluator remembers how."""
    found: defaultdict[str, list[Hint]] = defaultdict(list)
    pending = [goal]

    def met(part: Goal) -> bool:
        with suppress(Undecided):
            return evaluator.alone(200, lambda: evaluator.meets(part))
        return False

    def follow(part: Goal) -> None:
        term = part.term
        for name, value in _variables(term.data.name, term.data.value) if term.op is Op.BIND else ():
            if (hint := _hint(evaluator, value)) is not None:
                found[name] += [] if hint in found[name] else [hint]
        if parts := unfold(part):
            needs_all, goals = parts
            pending.extend(goals if needs_all else [next(filter(met, goals), None) or goals[0]] if goals else [])
        elif term.op in (Op.FORALL, Op.EXISTS):
            if not is_universal(part) and (member := evaluator.instance(part)):
                pending.append(part.about(term.data(member)))
        elif term.op in (Op.EMPTY, Op.SUBSET, Op.EQUAL) and part.value != part.met and _is_opaque(evaluator, term):
            pending.extend(part.about(spelt) for spelt in [as_quantifier(term)] if spelt)

    for _ in range(_MOST_GOALS):
        if pending:
            with suppress(Undecided, InputError):
                evaluator.budget.within(_STEPS, lambda: follow(pending.pop()))
    return dict(found)


def argument(stages: Iterable[Stage]) -> Hints:
    """The steps by which the search found that no rule meets a goal, unless they are too many."""
    cases: list[Case] = []
    for stage, search in ((each, search) for each in stages for search in each.advisor.rules.values()):
        for refutation in (each for found in search.refutations.values() for each in found or ()):
            from verifier.explain.impossibility import core_of  # only a claim on a grid needs it

            core = core_of(stage, search, refutation)
            steps = search.independent(refutation) if isinstance(core, str) or core.sample else core.steps
            cases += (_case(stage, search, step) for step in steps if len(steps) <= _MOST_CASES)
    return {CASES: cases} if cases else {}


def _case(stage: Stage, search: RuleSearch, step: Step) -> Case:
    def filled(value: Value) -> Value:
        if isinstance(value, Items):
            return Items(map(filled, value.items))
        return search.rule.instances.templates.filled(value, step.instance.given) if isinstance(value, Term) else value

    bound = [(each.name, filled(each.value)) for each in step.instance.clause.bindings]
    bound += [(MEMBER, step.member)] if step.member else []
    found = ((name, _hint(stage.evaluator, value)) for name, value in bound if not value.open)
    return {name: hint for name, hint in found if hint is not None}


def _variables(name: str, value: Value) -> list[tuple[str, Value]]:
    """A statement binds each side of an assessment on its own."""
    if isinstance(value, Assessment):
        return [(f"accepted({name})", value.accepted), (f"rejected({name})", value.rejected)]
    return [(name, value)]


def _is_opaque(evaluator: Evaluator, term: Term) -> bool:
    """Whether linear programs alone do not settle an atom about sets."""
    return any(isinstance(evaluator.value(arg), Opaque) for arg in term.args)


def _hint(evaluator: Evaluator, value: Value) -> Hint | None:
    if isinstance(value, Term) and value.kind in (Kind.EVENT, Kind.ALGEBRA):
        chosen = evaluator.value(value)
        return chosen if isinstance(chosen, frozenset | Algebra) else None
    return _numbers(evaluator, value)


def _numbers(evaluator: Evaluator, value: Value) -> tuple[Real, ...] | None:
    if isinstance(value, Rule):
        outputs = sorted(zip(value.profiles.listed, evaluator.value(value.term), strict=True))
        return tuple(x for _, output in outputs for x in output)
    if isinstance(value, Term) and value.kind in (Kind.NUMBER, Kind.GAMBLE, Kind.PROBABILITY):
        found = evaluator.value(value)
        return found if found is None or isinstance(found, tuple) else (found,)
    listed = isinstance(value, Term) and value.op in (Op.HULL, Op.FINITE)
    parts = value.items if isinstance(value, Items) else value.args if isinstance(value, Term) and listed else ()
    numbers = [_numbers(evaluator, each) for each in parts]
    if isinstance(value, Term) and value.op is Op.FINITE and not parts:
        return ()
    return tuple(x for each in numbers for x in each or ()) if numbers and None not in numbers else None
