"""Model-based projection: from one solution of some inequalities to terms that solve them for nearby parameters too."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from verifier.core.numbers import ONE, Real
from verifier.core.polynomials import UNIT, Atom, Poly, combination, constant
from verifier.kernel.logic import Logic, Positive
from verifier.provers.polynomials import at, replaced
from verifier.provers.refutation.arithmetic import pinned
from verifier.provers.refutation.cdcl import Model


class _Row(NamedTuple):
    """The polynomial is at least 0, or above it."""

    poly: Poly
    strict: bool


class _Limit(NamedTuple):
    """A bound on an unknown. The best has the least `rank`."""

    rank: tuple[Real, bool, bool, int]
    term: Poly
    strict: bool


def solved(logic: Logic, model: Model, fixed: Mapping[Atom, Real], wanted: Sequence[Atom]) -> list[Poly]:
    """For each wanted atom, a polynomial in the fixed atoms. At their values, these solve the model's inequalities."""
    polys = [(node.poly, x) for x in model.inequalities if isinstance(node := logic.nodes[abs(x)], Positive)]
    unknowns = dict.fromkeys(atom for poly, _ in polys for atom in poly.atoms() if atom not in fixed)
    values = {atom: model.value(atom) for atom in [*unknowns, *wanted]} | dict(fixed)
    multiplied = {atom for poly, _ in polys for m in poly.terms for atom in [x for x in m if x in unknowns][1:]}
    frozen = {atom: values[atom] for atom in unknowns if atom < 0 or atom in multiplied}
    rows = [_Row(_linear(pinned(poly if x > 0 else -poly, frozen), fixed), x > 0) for poly, x in polys]
    terms: list[tuple[Atom, Poly]] = []
    order = sorted((atom for atom in unknowns if atom not in frozen), key=lambda atom: (atom in wanted, -atom))
    while order:
        weak = {row.poly for row in rows if not row.strict}
        equations = {poly for poly in weak if -poly in weak}
        equated = {atom for poly in equations for atom in poly.atoms()}
        order.remove(atom := next((each for each in order if each in equated), order[0]))
        terms.append((atom, term := _choice(atom, rows, equations, values)))
        changed = (_Row(replaced(row.poly, atom, term), row.strict) for row in rows)
        rows = list(dict.fromkeys(row for row in changed if not fixed.keys() >= set(row.poly.atoms())))
    known = {atom: constant(values[atom]) for atom in wanted}
    for atom, term in reversed(terms):
        for other in [each for each in term.atoms() if each not in fixed]:
            term = replaced(term, other, known[other])
        known[atom] = term
    return [known[atom] for atom in wanted]


def _linear(poly: Poly, fixed: Mapping[Atom, Real]) -> Poly:
    """A fixed atom that multiplies an unknown takes its value."""
    mixed = Poly({m: weight for m, weight in poly.terms.items() if len(m) > 1 and not fixed.keys() >= set(m)})
    return poly - mixed + pinned(mixed, fixed) if mixed.terms else poly


def _choice(atom: Atom, rows: Sequence[_Row], equations: set[Poly], values: dict[Atom, Real]) -> Poly:
    """Its tightest bound, or the middle between two if they are strict. The value of the atom moves there."""
    lower: list[_Limit] = []
    upper: list[_Limit] = []
    for poly, strict in rows:
        if weight := poly.terms.get((atom,)):
            term = combination([(-ONE / weight, poly), (ONE, Poly({(atom,): ONE}))])
            value = at(term, values)
            rank = -value if weight > 0 else value, poly not in equations, not strict, len(term.terms)
            (lower if weight > 0 else upper).append(_Limit(rank, term, strict))
    best = [min(side, key=lambda limit: limit.rank) for side in (lower, upper) if side]
    weak = [limit for limit in best if not limit.strict]
    if weak:
        term = min(weak, key=lambda limit: limit.rank[1:]).term
    elif len(best) == 1:
        term = best[0].term + UNIT if lower else best[0].term - UNIT
    else:
        term = combination((ONE / 2, limit.term) for limit in best)
    values[atom] = at(term, values)
    return term
