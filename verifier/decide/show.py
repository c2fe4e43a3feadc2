"""One `show` statement."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from verifier.core.errors import Code, InputError, OutOfTime, Undecided
from verifier.core.results import Evidence, Heading, Shown
from verifier.core.scope import Size
from verifier.core.terms import Body, Kind, Op, Term, claim
from verifier.explain.display import Display
from verifier.explain.explainer import Explainer
from verifier.explain.plain_values import Plain, as_json, as_text
from verifier.geometry.logic import Goal
from verifier.ground.kinds import placed
from verifier.ground.probe import probe
from verifier.ground.values import Loose, Value
from verifier.lang import syntax
from verifier.protocol.envelopes import out_of_time
from verifier.provers.wiring import Stage

_MOST_ANONYMOUS_WORLDS = 64


def show(
    statement: syntax.Show,
    heading: Heading,
    stage_at: Callable[[Size], Stage],
    proved: Callable[[Size], Plain],
    timeout: float,
) -> tuple[Shown, Plain]:
    """The value that the search proposes, for people and for the kernel. Where it cannot, one may be `proved`."""
    try:
        stage, value = grounded(statement, heading, stage_at)
        heading = replace(heading, scope=stage.size.scope())
        otherwise = cache(lambda: proved(stage.size))
        plain = stage.persevere(lambda: _plain(stage, value, otherwise))
        shown = Shown(heading, as_text(plain), as_json(plain), evidence=Evidence.SOLVER)
    except OutOfTime:
        return Shown(heading, "unknown", reason=out_of_time(timeout)), None
    except Undecided as stop:
        return Shown(heading, "unknown", reason=str(stop)), None
    if plain is None and isinstance(value, Term):
        shown = replace(shown, explanation=Explainer(stage).decided(Goal(claim(Op.DEFINED, value), False)))
    return shown, plain


def grounded(statement: syntax.Show, heading: Heading, stage_at: Callable[[Size], Stage]) -> tuple[Stage, Value]:
    """Where no worlds are declared, on the fewest for which the expression makes sense."""
    first = next(heading.scope.sizes())
    assert heading.scope.worlds is not None
    anonymous, fault = heading.scope.worlds[0] < heading.scope.worlds[1], None
    for worlds in range(first.worlds, (_MOST_ANONYMOUS_WORLDS if anonymous else first.worlds) + 1):
        stage = stage_at(first._replace(worlds=worlds))
        try:
            value = stage.persevere(lambda: stage.grounder.statement(statement.body))  # noqa: B023
            probe(value, stage.probed)
            value = placed(stage.ctx, value, stage.ctx.base) if isinstance(value, Loose) else value
        except InputError as error:
            fault = fault or error
            if error.code not in (Code.LENGTH, Code.UNKNOWN_NAME):
                raise
        else:
            return stage, value
    assert fault is not None
    raise fault


def _plain(stage: Stage, value: Value, otherwise: Callable[[], Plain]) -> Plain:
    display = Display(stage, strict=True)
    try:
        return display.plain(value)
    except Undecided as stop:
        numeric = isinstance(value, Term) and value.kind in (Kind.VALUES, Kind.NUMBER)
        if numeric and (proved := otherwise()) is not None:
            return proved
        if isinstance(value, Term) and value.kind is Kind.VALUES:
            raise Undecided(f"{stop}; show its `lower` and `upper`, or check it against an `interval`") from None
        if not (isinstance(value, Term) and value.kind is Kind.NUMBER):
            raise
    # A number that the evaluator cannot compute, such as a bound under nonlinear statements, is asked of the solver.
    key = object()
    body = Body(lambda x: Term(Op.COMPARE, Kind.CLAIM, [x, value], "="), key, key, open=False)
    if not stage.evaluator.meets(Goal(claim(Op.DEFINED, value), True)):
        return None
    found = stage.evaluator.instance(
        Goal(Term(Op.EXISTS, Kind.CLAIM, [stage.ctx.term(Op.UNIVERSE, Kind.VALUES)], body), True)
    )
    assert found is not None
    return display.plain(found)
