"""The figures of a statement: those that go with its result, and the one that `cocredo plot` asks for."""

from __future__ import annotations

from collections.abc import Callable

from verifier.core.errors import Code, InputError, OutOfTime, Undecided
from verifier.core.results import Checked, Explanation, Shown
from verifier.core.scope import Size
from verifier.core.terms import Term
from verifier.decide.runner import Runner
from verifier.decide.show import grounded
from verifier.explain.exhibit import Exhibit
from verifier.ground.values import Value, noun
from verifier.lang import syntax
from verifier.pictures import subjects
from verifier.pictures.figures import PAYOFFS, Subject, canvas, figure
from verifier.protocol.envelopes import out_of_time
from verifier.protocol.messages import Run
from verifier.provers.wiring import Stage

_MOST_FIGURES = 2


def illustrate(runner: Runner, statement: syntax.Show, result: Checked | Shown) -> None:
    exhibit = result.explanation.exhibit if isinstance(result.explanation.exhibit, Exhibit) else None
    one_case = isinstance(result, Shown) or runner.worlds is not None
    if exhibit and (one_case or exhibit.witness):
        stage = exhibit.stage
    elif one_case:
        stage = runner.stage_at(next(result.heading.scope.sizes()))
    else:
        return
    for group in subjects.groups(stage, statement.body, exhibit)[:_MOST_FIGURES]:
        result.explanation.figures.append(figure(stage, group, brief=True))


def drawn(runner: Runner, request: Run) -> Shown:
    """One figure of the values of the statements from the requested one on."""
    statements, heading = runner.scenario.program.statements[request.index :], request.heading
    runner.clock.restart(request.options.timeout)
    try:
        worlds = max(grounded(each, heading, _with_agents(runner))[0].size.worlds for each in statements)
        stage = _with_agents(runner)(Size(worlds))
        chosen: list[Subject] = []
        for each in statements:
            chosen += _plotted(stage, each.body, chosen)
        return Shown(heading, "", explanation=Explanation(figures=[figure(stage, chosen)]))
    except OutOfTime:
        return Shown(heading, "unknown", reason=out_of_time(request.options.timeout))
    except Undecided as stop:
        return Shown(heading, "unknown", reason=str(stop))


def _with_agents(runner: Runner) -> Callable[[Size], Stage]:
    """One stage must serve all the expressions, whichever of them speaks of agents or vertices."""
    return lambda size: runner.stage_at(Size(size.worlds, 2, 2))


def _plotted(stage: Stage, body: syntax.Node, earlier: list[Subject]) -> list[Subject]:
    found: list[Subject] = []
    value = stage.persevere(lambda: stage.grounder.statement(body))
    for label, part in list(subjects.parts(stage, body.span.text, value)) or [("", value)]:
        if not isinstance(part, Term) or canvas(part) is None:
            raise InputError(Code.KIND, *_not_drawable(part), body.span)
        found.append(Subject(label, part))
        if canvas(part) != canvas((first := (earlier or found)[0]).term):
            message = f"`{label}` and `{first.label}` differ in kind or in space, so they cannot share a picture"
            raise InputError(Code.KIND, message, "plot them one at a time", body.span)
    return found


def _not_drawable(value: Value) -> tuple[str, str]:
    if isinstance(value, Term) and value.kind in PAYOFFS:
        message = f"gambles are drawn only on two worlds, and these live on {value.dimension}"
        return message, "for an assessment `M`, plot its probabilities: `credal(M)`"
    return f"{noun(value)} cannot be drawn", "plot credences, gambles, assessments or sets of values"
