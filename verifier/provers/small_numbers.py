"""Trading a solution for one that is easier to read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from flint import fmpq

from verifier.encode import formulas as f
from verifier.encode.formulas import Formula
from verifier.encode.polynomials import Symbol
from verifier.provers import smt
from verifier.provers.outcomes import Attempt, Model, Satisfied
from verifier.provers.sampling import blocks_of, draw, pinned, sample

_GRIDS = (1, 2, 3, 4, 5, 6, 8, 10, 12)


def _size(model: Model) -> int:
    """How hard the numbers are to read."""
    return max((int(max(x.q, abs(x.p))) if isinstance(x, fmpq) else 10**9 for x in model.values()), default=1)


def simplest(formula: Formula, model: Model, attempt: Attempt) -> Model:
    """A solution with small numbers if one is soon found, else the given one."""
    if formula.linear:
        return _on_a_grid(formula, model, attempt)
    best = _block_by_block(formula, model, attempt)
    for _ in range(10):
        if _size(best) <= _GRIDS[-1] or attempt.clock.remaining() < 5:
            break
        if isinstance(found := sample(formula, replace(attempt, effort=1), tries=6), Satisfied):
            best = min(best, _block_by_block(formula, found.model, attempt), key=_size)
    return best


def _block_by_block(formula: Formula, model: Model, attempt: Attempt) -> Model:
    best = dict(model)
    for block in blocks_of(formula) if all(isinstance(value, fmpq) for value in model.values()) else ():
        own = {each: best[each] for each in block if each in best}
        if _size(own) <= 2 or attempt.clock.remaining() < 5:
            continue
        rest = pinned(formula, {each: value for each, value in best.items() if each not in block})
        if rest.linear:
            best |= _on_a_grid(rest, own, attempt)
        elif rest.free <= set(block):
            options = (dict(zip(block, draw(block, attempt, count // 4, ()), strict=True)) for count in range(40))
            best |= next((x for x in options if _size(x) < _size(own) and pinned(rest, x) is f.TRUE), own)
    return best


def _on_a_grid(formula: Formula, model: Model, attempt: Attempt) -> Model:
    for denominator in _GRIDS:
        if denominator >= _size(model) or attempt.clock.remaining() < 5:
            break

        def grid(names: Mapping[Symbol, str], d: int = denominator) -> str:
            reals = (name for each, name in names.items() if each in model and not each.binary)
            return "".join(
                f"(declare-const k{x} Int) (assert (<= (- {d * d}) k{x} {d * d})) "
                f"(assert (= (* {d}.0 {x}) (to_real k{x})))"
                for x in reals
            )

        found = smt.solve(formula, 0.25, attempt.observer, "default" if formula.quantified else "smt", grid)
        if found is None:
            break
        if isinstance(found, Satisfied):
            return min(model, {each: found.model.get(each, model[each]) for each in model}, key=_size)
    return model
