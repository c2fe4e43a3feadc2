"""Many facts about sums, boiled down to what they say of the atoms that a model speaks of."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

from verifier.core.linear import Relation
from verifier.core.numbers import ONE
from verifier.core.polynomials import Atom, Monomial, Poly, combination
from verifier.provers.polynomials import cofactor, degree, directions, term
from verifier.provers.sums.facts import Fact, Facts

_MOST_STEPS = 200  # for one fact


class _Row(NamedTuple):
    poly: Poly
    relation: Relation
    parents: dict[Fact, None]


def fixes_an_atom(poly: Poly) -> bool:
    return [len(m) for m in poly.terms if m] == [1]


def boiled_down(facts: Facts, given: Sequence[Fact], wanted: Container[Atom]) -> list[Fact]:
    """Equations are solved for the other monomials. Then a fact goes if it has one that no fact can cancel."""

    def is_spare(m: Monomial) -> bool:
        return any(atom not in wanted for atom in m)

    solved: dict[Monomial, _Row] = {}  # each is free of the earlier ones
    rows: list[_Row] = []
    for fact in sorted(given, key=lambda x: (x.relation != "=", degree(x.poly), bool(x.guesses), len(x.poly.terms))):
        facts.logic.clock.tick()
        row = _reduced(facts, _Row(fact.poly, fact.relation, {fact: None}), solved)
        spare = [m for m in row.poly.terms if is_spare(m)]
        if row.relation == "=" and spare:
            solved[max(spare, key=lambda m: (len(m), m))] = row
        elif row.poly.terms or row.relation == ">":
            rows.append(row)
            if row.relation == "=" and fixes_an_atom(row.poly):
                solved[max(row.poly.terms)] = row
    distinct: dict[tuple[Poly, Relation], _Row] = {}
    for row in _cancellable(rows, is_spare):
        key = directions(row.poly) if row.poly.terms else (row.poly, row.poly)
        if row.relation != "=" or (key[1], "=") not in distinct:
            distinct.setdefault((key[0], row.relation), row)
    return [facts.combined(*row) for row in distinct.values()]


def _reduced(facts: Facts, row: _Row, solved: dict[Monomial, _Row]) -> _Row:
    """An atom that is solved for is also replaced within products."""
    poly, relation, parents = row
    for _ in range(_MOST_STEPS):
        options = ((m, part) for m in poly.terms for part in (m, *((atom,) for atom in m)) if part in solved)
        if not (found := next(options, None)):
            break
        equation = solved[found[1]]
        if rest := cofactor(*found):
            multiple = facts.times(facts.combined(*equation), term(*rest))
            equation = _Row(multiple.poly, "=", {multiple: None})
        poly = combination([(ONE, poly), (-poly.terms[found[0]] / equation.poly.terms[found[0]], equation.poly)])
        parents = parents | equation.parents
    return _Row(poly, relation, parents)


def _cancellable(rows: Sequence[_Row], is_spare: Callable[[Monomial], bool]) -> list[_Row]:
    kept = [(row, [(m, c > 0) for m, c in row.poly.terms.items() if is_spare(m)]) for row in rows]
    while True:
        supply = Counter(each for _, terms in kept for each in terms)
        left = [(row, terms) for row, terms in kept if all(supply[m, not up] for m, up in terms)]
        if len(left) == len(kept):
            return [row for row, _ in kept]
        kept = left
