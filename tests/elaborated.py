"""Elaborating property text, and asking the kernel what a statement comes to."""

from flint import fmpq

from verifier.core.clock import Clock
from verifier.core.errors import Source, Undecided
from verifier.decide.preparation import prepare
from verifier.elaborate.elaborator import Elaborator
from verifier.elaborate.scenario import Scenario
from verifier.kernel.check import Obligation, denial
from verifier.kernel.evaluation import Evaluation
from verifier.kernel.logic import TRUE, Logic
from verifier.kernel.proofs import Hole, require_refuted
from verifier.lang import syntax
from verifier.lang.program import load
from verifier.provers.attempts import Attempts, steps_at
from verifier.provers.metered import Metered
from verifier.provers.proof_search import refutation

TOLERANCE = fmpq(1, 50)


def elaborator(text, path="test.prop"):
    """With its scenario. Only a quantity needs the other front end, to find its worlds."""
    source = Source(str(path), text)
    scenario = Scenario(load(source), TOLERANCE)
    if scenario.program.space and scenario.program.space.form == "quantity":
        scenario = prepare(source, TOLERANCE, Clock())
    return Elaborator(scenario.program, scenario.declared_worlds(), scenario.table), scenario


def statements(text, path="test.prop"):
    """Those of the checks. Each `show` is elaborated too."""
    (front, scenario), found = elaborator(text, path), []
    worlds = scenario.declared_worlds()
    for each in scenario.program.statements:
        if isinstance(each, syntax.Check):
            scope = scenario.scope_of(each, worlds)
            found.append(front.statement(each, scope, scope))
        else:
            front.value(each.body)
    return found


def folded(statement):
    """At the smallest size: "true", "false" or "no value" where plain evaluation settles it, and else "open"."""
    evaluation = Evaluation(Logic(Clock()), next(statement.scope.sizes()))
    try:
        formulas = tuple(evaluation.holds(statement.claim, {}, truth) for truth in (True, False))
    except Undecided:
        return "open"
    return {(TRUE, -TRUE): "true", (-TRUE, TRUE): "false", (-TRUE, -TRUE): "no value"}.get(formulas, "open")


def is_proved(claim, size, question, answer, effort=0, definitions=""):
    """Whether the kernel's provers meet the obligation within the steps of this effort."""
    attempts = Attempts(lambda: statements(f'{definitions}check "": {claim}')[0], Metered())
    met = attempts.meets(Obligation(size, question, answer), steps_at(effort))
    assert attempts.statement and not attempts.faults
    return met


def has_proof(text, obligation):
    """Whether the search for a refutation, with no limit, finds one for the check. The kernel must accept it."""
    (statement,) = statements(text)
    found = refutation(statement, obligation, {}, Clock())
    if isinstance(found, Hole):
        return False
    logic = Logic(Clock())
    require_refuted(logic, denial(statement, obligation, logic), found)
    return True
