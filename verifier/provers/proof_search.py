"""A proof of a verdict: a refutation, or a named hole, for each thing that the verdict requires."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from verifier.core.clock import Clock
from verifier.core.errors import OutOfTime, Undecided, ValueFault
from verifier.core.results import Verdict
from verifier.core.scope import Onward, Size
from verifier.elaborate.formulas import has_operation
from verifier.kernel.check import Obligation, Proof, denial, obligations
from verifier.kernel.logic import Logic
from verifier.kernel.proofs import Hole, Refutation
from verifier.kernel.terms import Op, Statement
from verifier.provers.refutation.cdcl import Model, Solver
from verifier.provers.refutation.hints import CASES, Hints
from verifier.provers.refutation.search import Search


def refine(search: Search, solver: Solver, model: Model) -> bool:
    """Many proofs never come to a model, and so need not load its judges."""
    from verifier.provers.refiners import REFINERS

    return all(refiner(search, solver, model) for refiner in REFINERS)


def _search_for(statement: Statement) -> type[Search]:
    if not has_operation(statement.claim, Op.RULES):
        return Search
    from verifier.provers.grids.proof_search import GridSearch

    return GridSearch


def prove(
    statement: Statement,
    verdict: Verdict,
    size: Size | None,
    onward: Onward,
    hints: Hints,
    clock: Clock,
    known: Mapping[Obligation, Refutation | Hole] | None = None,
    progress: Callable[[], None] = lambda: None,
) -> Proof:
    """`hints` are values for a witness at `size`. Neither the `known` nor, after one hole, the rest is tried."""
    refutations: dict[Obligation, Refutation | Hole] = {}
    hole: Hole | None = None
    for obligation in obligations(statement, verdict, size, onward):
        useful = hints if obligation.size == size else {name: hints[name] for name in hints if name == CASES}
        found = hole or (known or {}).get(obligation) or refutation(statement, obligation, useful, clock)
        refutations[obligation], hole = found, found if isinstance(found, Hole) else None
        if not hole:
            progress()
    return Proof(verdict, size, onward, refutations)


def refutation(statement: Statement, obligation: Obligation, hints: Hints, clock: Clock) -> Refutation | Hole:
    logic = Logic(clock)
    try:
        kind = _search_for(statement)
        goal, search = denial(statement, obligation, logic), kind(logic, hints, [refine], symbolic=True)
        try:
            return search.refutation(goal)
        except Undecided:
            if not search.tentative:
                raise
        return kind(logic, hints, [refine]).refutation(goal)
    except (Undecided, ValueFault) as stop:
        return Hole(str(stop))
    except OutOfTime:
        return Hole("time ran out")
