"""Only the kernel raises the evidence of a verdict or a value above `solver`."""

import time
from dataclasses import replace

import pytest
from flint import fmpq
from support import ROOT, one, run

from verifier.certificates import evidence
from verifier.core.clock import Clock
from verifier.core.errors import OutOfTime
from verifier.core.results import Evidence, Verdict
from verifier.decide import show
from verifier.explain.plain_values import Entries, Labelled, Line, Members, Polytopes
from verifier.geometry.intervals import Interval
from verifier.kernel.proofs import Hole
from verifier.protocol.messages import Load, Run
from verifier.protocol.options import Options
from verifier.provers import smt
from verifier.provers.proof_search import refutation
from verifier.report import text
from verifier.run.service import Service

SQUARES = 'check "": forall x in reals, y in reals. x * x + y * y >= 2 * x * y'
AGENTS = """worlds a, b, c
agent Ann { P(a) >= 1/2; P(b) >= 1/5 }
agent Bob over [a, b or c] { P(a) <= 1/3 }
"""


def with_any_hole(source):
    service, options = Service(lambda _: None), Options()
    outline = service.answer(Load("test.prop", options, source))
    return service.answer(Run(outline.token, None, 0, outline.headings[0], options))


def test_a_proof_is_sought_by_default():
    assert with_any_hole(SQUARES).evidence is Evidence.CERTIFICATE


@pytest.mark.parametrize("source", [SQUARES, 'check "": 1 = 1', 'check "": 1 = 2', 'show "": 1 + 1'])
def test_with_no_proof_nothing_counts_as_checked(source):
    assert one(source, evidence=False).evidence is Evidence.SOLVER


@pytest.mark.parametrize(
    ("failure", "hole"),
    [(OutOfTime, "time ran out"), (MemoryError, "memory ran out"), (KeyError, "a fault in Cocredo: KeyError")],
)
def test_a_search_that_fails_leaves_the_verdict(monkeypatch, failure, hole):
    def failing(*_):
        raise failure

    monkeypatch.setattr(evidence, "prove", failing)
    result = with_any_hole(SQUARES)
    assert (result.verdict, result.evidence) == (Verdict.CERTIFIED, Evidence.SOLVER)
    assert f"hole: {hole}" in text.render([result], explain=True) and "hole" not in text.render([result])


def test_a_lying_solver_gets_no_certificate(monkeypatch):
    monkeypatch.setattr(smt, "refutes", lambda *_: True)
    monkeypatch.setattr(smt, "core", lambda text, switches, seconds: set(switches))
    result = one('check "" for 2 worlds: forall p in probs. p(w1) * p(w1) != 1/2', certificates=True, timeout=20)
    assert (result.verdict, result.evidence, result.certificate) == (Verdict.CERTIFIED, Evidence.SOLVER, None)


def test_a_lying_prover_is_named(monkeypatch):
    honest = evidence.prove

    def lying(*args):
        proof = honest(*args)
        return replace(proof, refutations={each: lines[:1] for each, lines in proof.refutations.items()})

    monkeypatch.setattr(evidence, "prove", lying)
    result = with_any_hole(SQUARES)
    assert result.evidence is Evidence.SOLVER and "the kernel rejected the proof" in result.holes[0]
    with pytest.raises(AssertionError, match="the kernel rejected"):
        one(SQUARES, evidence=True)


def test_the_scope_is_the_one_that_the_kernel_checked(monkeypatch):
    law = 'check "": forall Ks in credal_profiles. unanimity(hull, Ks)'
    assert bool(one(law, evidence=True).scope.onward.worlds)
    monkeypatch.setattr(
        "verifier.provers.attempts.refutation",
        lambda statement, needed, *rest: Hole("no") if needed.size.worlds < 0 else refutation(statement, needed, *rest),
    )
    result = one(law, evidence=True)
    assert (result.evidence, bool(result.scope.onward.worlds)) == (Evidence.CERTIFICATE, False)


def test_explain_prints_the_statement():
    report = text.render([one(SQUARES, evidence=True, statements=True)], explain=True)
    assert "statement: for 2..4 worlds: forall x in reals" in report


def test_worlds_that_the_elaborator_cannot_find_are_a_hole():
    source = "quantity x\nlet t = max([1, 2] )^2\nlet A = x < (if forall y in reals. y * y >= 0 then t else 0)\n"
    result = one(source + 'check "": len(omega) = 2', evidence=True)
    assert (result.verdict, result.evidence) == (Verdict.CERTIFIED, Evidence.SOLVER) and "line 3" in result.holes[0]


def test_shown_values_of_every_kind_are_checked():
    expressions = [
        *("Ann", "Ann(a)", "not Ann", "union([Ann, Bob])", "intersection([Ann, Bob])", "extreme_points(Ann)"),
        *("lower(Ann, a | a or b)", "restrict(Bob, algebra(Bob))", "[1, a, (1, 2, 3), 1/0]", "algebra(Bob)", "events"),
        *("posi({(1, -1, 0), (0, 1, 1)})", "normalize((2^(1/2), 1, 1))", "{}", '"text"', "update(uniform, {})"),
        *("if Ann(a) = 1 then 3 else a", "accept {(1, 0, 0)} reject {(0, -1, 0)}", "forall p in Ann. p(a) > 0"),
        "{x in reals where x > 1 or x = 0}",
    ]
    results = run(AGENTS + "\n".join(f'show "{k}": {x}' for k, x in enumerate(expressions)), evidence=True)
    assert [(x.holes, x.evidence) for x in results] == [((), Evidence.CERTIFICATE)] * len(expressions)


@pytest.mark.parametrize(
    ("expression", "wrong"),
    [
        ("lower(Ann, a)", fmpq(1, 3)),
        ("lower(Ann, a)", None),
        ("1/0", fmpq(0)),
        ("1 < 2", False),
        ("a or b", Labelled(frozenset({0}), ["a"], "{a}")),
        ("uniform", Entries([fmpq(1), fmpq(0), fmpq(0)])),
        ("[1, 2]", [fmpq(1)]),
        ("[1, 2]", [fmpq(2), fmpq(1)]),
        ("algebra(Ann)", None),
        ("{a or b, a or c}", Members([Labelled(frozenset({0, 1}), ["a", "b"], "{a, b}")] * 2)),
        ("Ann(a)", Line([Interval(fmpq(1, 2), fmpq(4, 5), high_closed=False)])),
        ("Ann", Polytopes([[Entries((x, 1 - x, fmpq(0))) for x in (fmpq(1, 2), fmpq(4, 5))]], "corners")),
    ],
)
def test_a_wrong_value_is_not_checked(monkeypatch, expression, wrong):
    assert one(f'{AGENTS}show "": {expression}', evidence=True).evidence is Evidence.CERTIFICATE
    honest = show.show
    monkeypatch.setattr(show, "show", lambda *args: (honest(*args)[0], wrong))
    assert one(f'{AGENTS}show "": {expression}', evidence=True).evidence is Evidence.SOLVER


def test_waiting_for_the_processor_uses_none_of_a_share(monkeypatch):
    now = {"monotonic": 0, "process_time": 0}
    for name in now:
        monkeypatch.setattr(time, name, lambda name=name: now[name])
    share, short = evidence._Share(2, Clock(60)), evidence._Share(2, Clock(10))
    now.update(monotonic=30, process_time=1)
    share.tick()
    with pytest.raises(OutOfTime):
        short.tick()
    now.update(monotonic=32, process_time=3)
    with pytest.raises(OutOfTime):
        share.tick()


def test_progress_renews_a_share_but_not_for_ever(monkeypatch):
    now = [0.0]
    for name in ("monotonic", "process_time"):
        monkeypatch.setattr(time, name, lambda: now[0])
    share = evidence._Share(2, Clock(60))
    for now[0] in (1.5, 3, 4.5, 5.9):
        share.tick()
        share.renew()
    now[0] = 6.1
    with pytest.raises(OutOfTime):
        share.tick()


def test_the_kernel_does_not_grow():
    """The aim is 3,000 lines. Lower this number as it shrinks."""
    assert sum(each.read_text("utf-8").count("\n") for each in (ROOT / "verifier" / "kernel").rglob("*.py")) <= 3_681
