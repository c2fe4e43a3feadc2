"""Terms that solve a linear system by virtue of what is known: each unknown is a sum of monomials, over another.

The weights in those sums are found by a linear program, which asks each row to be a sum of known rows.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from verifier.core.linear import CONSTANT, Linear, Optimal
from verifier.core.linear import Row as Constraint
from verifier.core.numbers import ONE, ZERO
from verifier.core.polynomials import UNIT, Atom, Factor, Monomial, Poly, Scalar, combination, quotient
from verifier.geometry.programs import Programs
from verifier.provers.parametric.cases import Equations
from verifier.provers.parametric.cells import REST, Cell, columns
from verifier.provers.polynomials import cofactor, degree, replaced, scaled, term
from verifier.provers.refutation.formulas import Row

_MOST_ENTRIES = 40_000  # of a program, before it is pruned


Claim = tuple[Row, list[Row]]  # a row, and the known rows that it seems to follow from


class Template(NamedTuple):
    values: dict[Atom, Scalar]
    claims: list[Claim]  # for each row, at those values


class _Known(NamedTuple):
    """A row without the atoms that linear equations were solved for."""

    row: Row
    sources: tuple[Row, ...]


class Knowledge:
    def __init__(self, programs: Programs, rows: Sequence[Row]) -> None:
        self.programs, self.rows, self.equations = programs, rows, Equations(rows)
        self.known = self._reduced([_Known(Row(UNIT, ">"), ()), *(_Known(row, (row,)) for row in rows)])
        self.monomials = dict.fromkeys(m for each in self.known for m in each.row.poly.terms)

    def _reduced(self, found: Iterable[_Known]) -> list[_Known]:
        reduced = (_Known(Row(self.equations.reduced(x.poly), x.relation), sources) for x, sources in found)
        return list({each.row: each for each in reduced if each.row.poly.terms}.values())

    def template(self, cell: Cell) -> Template | None:
        """Some strict rows may be only weakly evident: the denominator, or those whose coefficients are numbers."""
        rows, defined = _without_definitions(cell)
        rows = [Row(UNIT, ">"), *rows]
        unknowns = [x for x in cell.unknowns if x not in defined]
        matrix = [columns(self.equations.reduced(row.poly), set(unknowns)) for row in rows]
        known = [*self.known, *self._reduced(_signed_products(self.rows, [*self.rows, *rows]))]
        if (program := self._program(rows, matrix, [each.row for each in known])) is None:
            return None
        strict = [k for k, row in enumerate(rows) if row.relation == ">"]
        varying = [k for k in strict if any(map(degree, matrix[k].values()))]
        for evident in dict.fromkeys(map(tuple, (strict, strict[1:], varying))):
            if evident and (weights := program.solve(self.programs, evident)) is not None:
                tops = {x: program.sum(x, weights) for x in [REST, *unknowns]}
                if not tops[REST].terms:
                    continue
                claims = []
                for k, row in enumerate(rows):
                    poly = combination((ONE, c * tops[x]) for x, c in columns(row.poly, set(unknowns)).items())
                    used = [x for j in program.used(k, weights) for x in known[j].sources]
                    sure = k in evident or k not in strict
                    claims.append((Row(poly, row.relation), [*used, *self.equations.rows] if sure else [*self.rows]))
                return Template(_values(tops, defined, cell.unknowns), claims)
        return None

    def _program(
        self, rows: Sequence[Row], matrix: Sequence[dict[Atom, Poly]], known: Sequence[Row]
    ) -> _Program | None:
        pool = dict.fromkeys([(), *((atom,) for m in self.monomials for atom in m)])
        coefficients = {m for row in matrix for poly in row.values() for m in poly.terms if m}
        offsets = [m for row in matrix for m in row.get(REST, UNIT).terms]
        rests = (cofactor(m, part) for m in [*self.monomials, *offsets] if len(m) > 2 for part in sorted(coefficients))
        pool.update(dict.fromkeys([*filter(None, rests), *((atom,) for m in offsets for atom in m)]))
        size = len(pool) * sum(len(poly.terms) for row in matrix for poly in row.values())
        size += len(rows) * sum(len(each.poly.terms) for each in known)
        self.programs.budget.spend(size // 20)
        return _Program(rows, matrix, list(pool), known) if size <= _MOST_ENTRIES else None


def _signed_products(rows: Sequence[Row], among: Sequence[Row]) -> Iterator[_Known]:
    """Of two atoms that have signs, where one multiplies the other."""
    signs = {m[0]: row for row in rows if len(row.poly.terms) == 1 for m in row.poly.terms if len(m) == 1}
    for m in dict.fromkeys(m for row in among for m in row.poly.terms if len(m) == 2 and signs.keys() >= set(m)):
        a, b = signs[m[0]], signs[m[1]]
        if "=" not in (a.relation, b.relation):
            yield _Known(Row(a.poly * b.poly, ">" if a.relation == b.relation == ">" else ">="), (a, b))


def _without_definitions(cell: Cell) -> tuple[list[Row], dict[Atom, Poly]]:
    """An equation in which an unknown has a number for its coefficient is solved for it, the outer unknowns first."""
    rows, defined = list(cell.rows), dict[Atom, Poly]()
    for atom in cell.unknowns:
        for row in rows:
            if row.relation == "=" and (weight := columns(row.poly, [atom]).get(atom, Poly({})).value()):
                value = term(atom) - scaled(ONE / weight, row.poly)
                rows = [Row(replaced(x.poly, atom, value), x.relation) for x in rows if x is not row]
                defined = {x: replaced(each, atom, value) for x, each in defined.items()} | {atom: value}
                break
    return rows, defined


def _values(tops: dict[Atom, Poly], defined: dict[Atom, Poly], unknowns: Sequence[Atom]) -> dict[Atom, Scalar]:
    for atom, poly in defined.items():
        tops[atom] = combination((ONE, c * tops[x]) for x, c in columns(poly, set(unknowns)).items())
    if value := tops[REST].value():
        return {x: quotient(scaled(ONE / value, tops[x])) for x in unknowns}
    return {x: quotient(tops[x], [Factor(tops[REST], True)]) for x in unknowns}


class _Program:
    """Its variables are the weight of a monomial in an unknown, and the weight of a known row in a row."""

    def __init__(
        self, rows: Sequence[Row], matrix: Sequence[dict[Atom, Poly]], pool: Sequence[Monomial], known: Sequence[Row]
    ) -> None:
        self.known, self.terms = known, dict[tuple[Atom, Monomial], int]()
        self.multipliers: list[dict[int, int]] = []  # for each row: the variable of each known row
        self.signed, forms = set[int](), defaultdict[tuple[int, Monomial], Linear](dict)
        for k, row in enumerate(matrix):
            for unknown, coefficient in row.items():
                for monomial in pool:
                    variable = self.terms.setdefault((unknown, monomial), len(self.terms))
                    for m, c in coefficient.terms.items():
                        forms[k, tuple(sorted(m + monomial))][variable] = c
        count = len(self.terms)
        for k, (_, relation) in enumerate(rows):
            usable = [j for j, each in enumerate(known) if relation != "=" or each.relation == "="]
            self.multipliers.append({j: count + position for position, j in enumerate(usable)})
            count += len(usable)
            for j, variable in self.multipliers[k].items():
                self.signed.update([variable] * (known[j].relation != "="))
                for m, c in known[j].poly.terms.items():
                    forms[k, m][variable] = -c
        self.forms = _pruned(list(forms.values()), self.signed)
        self.alive = {variable for form in self.forms for variable in form}

    def solve(self, programs: Programs, strict: Iterable[int]) -> Linear | None:
        """With as little of the known rows as may be, above all in the denominator."""
        pairs = (self.multipliers[k].items() for k in strict)
        sums: list[Linear] = [
            {x: ONE for j, x in each if self.known[j].relation == ">" and x in self.alive} for each in pairs
        ]
        bottom = [x for x in self.multipliers[0].values() if x in self.alive]
        if not (all(sums) and bottom):
            return None
        signed = sorted(self.signed & self.alive)
        constraints = [*(Constraint(form, "=") for form in self.forms), *(Constraint({x: ONE}, ">=") for x in signed)]
        constraints += (Constraint(form | {CONSTANT: -ONE}, ">=") for form in sums)
        costs: Linear = {x: -ONE * (8 if x in bottom and x != self.multipliers[0][0] else 1) for x in signed}
        programs.budget.spend(sum(map(len, self.forms)))
        answer = programs.maximize(constraints, costs)
        return dict(answer.point) if isinstance(answer, Optimal) else None

    def sum(self, unknown: Atom, weights: Linear) -> Poly:
        return Poly({m: weights.get(x, ZERO) for (own, m), x in self.terms.items() if own == unknown})

    def used(self, row: int, weights: Linear) -> list[int]:
        return [j for j, x in self.multipliers[row].items() if weights.get(x)]


def _pruned(forms: list[Linear], signed: set[int]) -> list[Linear]:
    """Without the variables that must be 0 for the forms to be, since nothing can cancel them."""
    uses = defaultdict[int, list[Linear]](list)
    for form in forms:
        for variable in form:
            uses[variable].append(form)
    pending = list(forms)
    while pending:
        form = pending.pop()
        if len(form) == 1 or (signed.issuperset(form) and len({c > 0 for c in form.values()}) == 1):
            for variable in list(form):
                for other in uses[variable]:
                    del other[variable]
                    pending.append(other)
    return [form for form in forms if form]
