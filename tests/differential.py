"""Comparing the two semantics, and verdicts with brute force. For a long run: `python tests/differential.py 20000`.

Each comparison returns "agreed" or "undecided", and fails with the claim if it finds a disagreement.
"""

import sys
from collections import Counter
from random import Random

from flint import fmpq
from random_claims import DOMAINS, Claims
from support import one

from verifier.core.clock import Clock
from verifier.core.errors import Diagnostic, OutOfTime, Source, Undecided, ValueFault
from verifier.core.results import Verdict
from verifier.core.scope import Size
from verifier.core.terms import Kind, Op
from verifier.encode import formulas as f
from verifier.encode import functions
from verifier.encode.encoder import Encoder
from verifier.engine.runner import Runner
from verifier.engine.scenario import prepare
from verifier.provers import draws, smt
from verifier.provers.facts import KernelFacts
from verifier.provers.outcomes import Satisfied

SECONDS = 2


def quantified(random, named=True):
    """A scenario, and a claim with leading `forall`s."""
    claims = Claims(random, ["a", "b", "c"][: random.randint(2, 3)] if named else [])
    scenario = claims.scenario() if named else ""
    domains = DOMAINS if named else DOMAINS | {"K": "credals", "S": "algebras"}
    kinds = random.choices([*domains, "p", "A"], k=random.randint(0 if named else 1, 3))
    binders = [(kind, f"{kind}0{k}") for k, kind in enumerate(kinds)]
    for kind, name in binders:
        claims.names.setdefault(kind, []).append(name)
    prefix = "".join(f"forall {name} in {domains[kind]}. " for kind, name in binders)
    return scenario, prefix, claims.claim(random.randint(1, 2 + named))


def grounded(text, worlds=None):
    runner = Runner(prepare(Source("random.prop", text), fmpq(0), Clock()))
    runner.clock.restart(3 * SECONDS)
    stage = runner.stage_at(Size(worlds or runner.worlds.count, 2, 2))
    stage.evaluator.advisor = None
    return stage, stage.grounder.claim(runner.scenario.program.statements[0].body)


def draw(random, domain):
    if domain.kind is Kind.ALGEBRA:
        return draws.event(random, domain.data)
    if domain.kind is Kind.ALGEBRAS:
        return draws.partition(random, domain.dimension, domain.data)
    if domain.kind is Kind.CREDAL:
        return tuple(draws.probability(random, domain.dimension, 3))
    point = draws.numbers(random, domain.dimension, 4, domain.op is Op.ORTHANT)
    point[0] += domain.op is Op.ORTHANT and not any(point)
    return tuple(point) if domain.kind is Kind.GAMBLES else point[0]


def instance(term, members):
    """The claim under its leading `forall`s, at the members that `members` gives for each domain."""
    while term.op is Op.BIND or (term.op is Op.FORALL and term.span.text.startswith("forall")):
        term = term.args[0] if term.op is Op.BIND else term.data(members(term.args[0]))
    return term


def encoder_agrees_with_kernel(random):
    """The claim's variables stay symbols in the encoding, and z3 is told their values."""
    scenario, prefix, body = quantified(random)
    text = f'{scenario}check "": {prefix}{body}'
    try:
        stage, term = grounded(text)
        encoder = Encoder(
            stage.worlds.count, stage.clock, KernelFacts(stage.evaluator) if random.random() < 0.3 else None
        )
        chosen, pins = [], []

        def constant(domain):
            chosen.append(draw(random, domain))
            return domain.member(Op.CONSTANT, chosen[-1])

        def variable(domain):
            _, data, _ = encoder.variable(domain)
            value = chosen.pop(0)
            values = [fmpq(w in value) for w in range(len(data.tops))] if isinstance(value, frozenset) else value
            for top, entry in zip(data.tops, values if isinstance(values, list | tuple) else [values], strict=True):
                pins.append(f.raw_atom(top - functions.real(entry)[0], "="))
            return domain.member(Op.VARIABLE, data)

        closed = instance(term, constant)
        expected = stage.evaluator.alone(20_000, lambda: stage.evaluator.value(closed))
        values, symbolic = list(chosen), instance(term, variable)
        for truth in (True, False):
            formula = f.both(encoder.holds(symbolic, truth), *pins)
            outcome = smt.solve(formula, SECONDS, "default")
            if outcome is None:
                return "undecided"
            assert isinstance(outcome, Satisfied) == (expected is truth), (
                f"{text}\nat {values} the kernel says {expected}"
            )
    except (Undecided, OutOfTime, ValueFault):
        return "undecided"
    return "agreed"


def verdict_survives_brute_force(random):
    """No instance on a grid may contradict the verdict, at any size that it claims. The kernel replays the rest."""
    named = random.random() < 0.6
    scenario, prefix, body = quantified(random, named)
    where_defined = random.random() < 0.3
    text = f'{scenario}check "" {"" if named else "for 2..3 worlds"} {"where defined" * where_defined}: {prefix}{body}'
    result = one(text, timeout=SECONDS, evidence=random.random() < 0.2)
    if isinstance(result, Diagnostic):
        assert result.code.startswith("E4"), f"{text}\n{result}"
        return "undecided"
    if result.verdict is Verdict.UNKNOWN or (not prefix and body.startswith("(exists")):
        return "undecided"
    allowed = {True, False, None} if result.verdict is Verdict.REFUTED and prefix else {False}
    if result.verdict is not Verdict.REFUTED:
        allowed = {True, None} if where_defined or result.verdict is Verdict.UNDEFINED else {True}
    sizes = [None] if named else [1, 2, 3, 4] if result.scope.any_worlds else [2, 3]
    try:
        for worlds in sizes:
            stage, term = grounded(text, worlds)
            for _ in range(25 if prefix and len(allowed) < 3 else 1):
                case = instance(term, lambda domain: domain.member(Op.CONSTANT, draw(random, domain)))
                value = stage.evaluator.alone(5_000, lambda: stage.evaluator.value(case))  # noqa: B023
                assert value in allowed, f"{text}\nis {result.verdict.value}, but an instance is {value}"
    except (Undecided, OutOfTime, ValueFault):
        return "undecided"
    return "agreed"


def campaign(seeds):
    tally = Counter()
    for seed in seeds:
        comparison = (encoder_agrees_with_kernel, verdict_survives_brute_force)[seed % 2]
        try:
            tally[comparison(Random(seed))] += 1
        except Exception as failure:
            tally["failed"] += 1
            print(f"seed {seed}: {type(failure).__name__}: {str(failure)[-900:]}\n", flush=True)
    return tally


if __name__ == "__main__":
    sys.setrecursionlimit(20_000)
    count, first = int(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0
    totals = campaign(range(first, first + count))
    print(dict(totals))
    sys.exit(bool(totals["failed"]))
