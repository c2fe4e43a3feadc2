"""A point that is nearer than a given one to each of some centres: the given point's projection on their hull."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from operator import add, mul
from typing import NamedTuple, cast

from flint import fmpq, fmpq_mat

from verifier.core.numbers import ONE, ZERO
from verifier.core.polynomials import Atom, Poly, as_quotient, combination
from verifier.kernel.logic import Formula, Positive
from verifier.provers.parametric.cases import Equations
from verifier.provers.parametric.cells import Cell, Cells, columns, is_ordinary
from verifier.provers.parametric.templates import Claim
from verifier.provers.polynomials import layers, replaced, scaled, term
from verifier.provers.refutation.formulas import Row, row_of, vectors_in

Form = list[list[fmpq]]  # symmetric


class Projection(NamedTuple):
    rule: Formula  # which gives the weights
    rows: tuple[Row, ...]  # that they meet
    point: list[Row]  # equations that set the unknowns to it
    claims: list[Claim]  # that each quadratic is, there, at most the negative of a sum of squares
    bases: list[Poly]  # of the squares


def projection(cells: Cells, equations: Equations, quantifier: Formula, cell: Cell) -> Projection | None:
    """For a cell whose other conditions say that some convex quadratics, which share a zero, are below 0."""
    logic, lemmas = cells.logic, cells.lemmas
    literals = [x for x in cell.others if isinstance(logic.nodes[abs(x)], Positive)]
    losses = [equations.reduced(-row_of(logic, x).poly) for x in literals]
    unknowns = [x for x in cell.unknowns if any(x in loss.atoms() for loss in losses)]
    if not unknowns or not all(is_ordinary(logic, x) for x in losses) or (form := _form(losses, unknowns)) is None:
        return None
    given = ([top for top, _ in map(as_quotient, vector.entries)] for vector in vectors_in(logic.nodes[quantifier]))
    zeros = (each for each in given if len(each) == len(unknowns))
    zeros = (x for x in zeros if not any(equations.reduced(_at(loss, unknowns, x)).terms for loss in losses))
    if (origin := next(zeros, None)) is None or not (squares := _squares(form)):
        return None
    arms = [_less(_centre(form, loss, unknowns), origin, equations) for loss in _rescaled(losses, unknowns)]
    rule = lemmas.apply("nearest", tuple(tuple(_inner(form, a, b) for b in arms) for a in arms))
    (own,) = cells.of(rule)
    weights = list(map(term, own.unknowns))
    rows = (*own.rows, *(row_of(logic, x) for x in own.others))
    step = [sum(map(mul, weights, each), Poly({})) for each in zip(*arms, strict=True)]
    point, length = list(map(add, origin, step)), _inner(form, step, step)
    known, claims = [*(row for row in rows if row.relation == "="), *equations.rows], []
    for literal, loss, arm in zip(literals, losses, arms, strict=True):
        gain = _at(row_of(logic, literal).poly, unknowns, point) - scaled(loss.terms[(unknowns[0],) * 2], length)
        claims.append((Row(gain, ">="), [Row(_inner(form, arm, step) - length, ">="), *known]))
    bases = [combination(zip(square, step, strict=True)) for square in squares]
    return Projection(rule, rows, [Row(term(x) - y, "=") for x, y in zip(unknowns, point, strict=True)], claims, bases)


def _rescaled(losses: Sequence[Poly], unknowns: Sequence[Atom]) -> Iterator[Poly]:
    """So that they can share their quadratic part."""
    for loss in losses:
        weight = loss.terms.get((unknowns[0],) * 2, ZERO)
        yield scaled(ONE / weight, loss) if weight > 0 else loss


def _form(losses: Sequence[Poly], unknowns: Sequence[Atom]) -> Form | None:
    """The quadratic part that they share, if it has numbers for coefficients."""
    tops = {max(layers(loss, unknowns).items(), default=(0, loss))[1] for loss in _rescaled(losses, unknowns)}
    if len(tops) != 1 or not all(len(m) == 2 and set(m) <= set(unknowns) for top in tops for m in top.terms):
        return None
    terms = tops.pop().terms
    return [[cast(fmpq, terms.get((min(x, y), max(x, y)), ZERO)) / (1 + (x != y)) for y in unknowns] for x in unknowns]


def _squares(form: Form) -> list[list[fmpq]]:
    """Linear forms whose squares it is a positive sum of. Empty unless it is positive definite."""
    found = []
    for k in range(len(form)):
        if (pivot := form[k])[k] <= 0:
            return []
        found.append(pivot)
        form = [[x - row[k] * y / pivot[k] for x, y in zip(row, pivot, strict=True)] for row in form]
    return found


def _at(poly: Poly, unknowns: Sequence[Atom], point: Sequence[Poly]) -> Poly:
    for atom, value in zip(unknowns, point, strict=True):
        poly = replaced(poly, atom, value)
    return poly


def _centre(form: Form, loss: Poly, unknowns: Sequence[Atom]) -> list[Poly]:
    slopes, inverse = columns(layers(loss, unknowns).get(1, Poly({})), unknowns), fmpq_mat(form).inv().tolist()
    pairs = ([(-c / 2, slopes[x]) for c, x in zip(row, unknowns, strict=True) if x in slopes] for row in inverse)
    return list(map(combination, pairs))


def _less(first: Sequence[Poly], second: Sequence[Poly], equations: Equations) -> list[Poly]:
    return [equations.reduced(x - y) for x, y in zip(first, second, strict=True)]


def _inner(form: Form, first: Sequence[Poly], second: Sequence[Poly]) -> Poly:
    return combination((c, x * y) for row, x in zip(form, first, strict=True) for c, y in zip(row, second, strict=True))
