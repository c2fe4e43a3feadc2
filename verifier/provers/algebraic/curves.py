"""Instances of a universal quantifier over unknowns that multiply each other, as quotients in its parameters.

At the values of the parameters there is a corner that breaks the quantifier. The inequalities that are tight there
are solved for the unknowns, which gives a curve of such points. A few curves cover all the values.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from itertools import chain

from flint import fmpq, fmpq_mpoly

from verifier.core.numbers import Real
from verifier.core.polynomials import UNIT, Atom, Scalar, quotient
from verifier.kernel.logic import Conjunction, Formula, Logic, Positive
from verifier.kernel.vectors import witnesses
from verifier.provers.algebraic.premises import fact_of
from verifier.provers.algebraic.rows import layers
from verifier.provers.polynomials import from_flint, is_rational, to_flint
from verifier.provers.refutation.cdcl import Model, Solver
from verifier.provers.refutation.formulas import atoms_in, is_plain, shaped_like
from verifier.provers.refutation.instances import constant_key, values_of
from verifier.provers.refutation.search import Search

Fraction = tuple[fmpq_mpoly, fmpq_mpoly]
_MOST_CURVES = 40  # for one quantifier
_MOST_TERMS = 2_000


def instantiate(search: Search, solver: Solver, model: Model) -> bool:
    """Whether there is a new instance, for a model whose values are real."""
    logic = search.logic
    for literal in reversed(model.quantifiers):
        if not is_plain(node := logic.nodes[max(literal, 0)]):
            continue
        fixed, count = values_of(search, solver, model, literal), search.counts.get((Fraction, literal), 0)
        if not fixed or count >= _MOST_CURVES or (key := (literal, constant_key(fixed))) in search.memory:
            continue
        vectors = witnesses(logic, literal, node.frames)
        unknowns = atoms_in(vectors)
        goal = logic.both(logic.proper(node), -node.body(*vectors))
        if not _multiplies(logic, goal, set(unknowns)):
            search.counts[Fraction, literal] = _MOST_CURVES
        elif (found := search.solver(goal, fixed).solve()) is None:
            search.memory[key] = True
        elif terms := _curve(logic, found, fixed, unknowns):
            search.counts[Fraction, literal] = count + 1
            if search.lemmas.attach(literal, "instance", literal, shaped_like(vectors, terms)):
                return True
    return False


def _multiplies(logic: Logic, formula: Formula, unknowns: set[Atom]) -> bool:
    pending, seen = [abs(formula)], set[Formula]()
    for each in pending:
        node = logic.nodes[each]
        if isinstance(node, Positive) and any(sum(x in unknowns for x in m) > 1 for m in node.poly.terms if m[1:]):
            return True
        new = [abs(x) for x in node.parts if abs(x) not in seen] if isinstance(node, Conjunction) else []
        seen.update(new)
        pending += new
    return False


def _curve(logic: Logic, model: Model, fixed: Mapping[Atom, Real], wanted: Sequence[Atom]) -> list[Scalar] | None:
    weak = dict.fromkeys(fact_of(logic, x).poly for x in model.inequalities if x < 0)
    atoms = sorted({*fixed, *wanted, *(atom for poly in weak for atom in poly.atoms())})
    point = [x for atom in atoms if isinstance(x := fixed[atom] if atom in fixed else model.value(atom), fmpq)]
    if atoms[0] < 0 or not all(map(is_rational, weak)) or len(point) < len(atoms):
        return None
    sides = [(-poly in weak, to_flint(poly, atoms)) for poly in weak]
    equations, tight = ([x for both, x in sides if both is kind and not x(*point)] for kind in (True, False))
    free = {k for k, atom in enumerate(atoms) if atom not in fixed}
    solution, one = _Solution(point, free), to_flint(UNIT, atoms)
    gens = one.context().gens()
    if not solution.solve(equations, [*sorted(tight, key=len), *(gens[k] - point[k] for k in sorted(free))]):
        return None
    found = (solution.reduced(gens[atoms.index(atom)], one) for atom in wanted)
    return [logic.divide(quotient(from_flint(x, atoms)), quotient(from_flint(y, atoms)), True) for x, y in found]


class _Solution:
    """Quotients for some variables, in those that are left. At the point they have its values."""

    def __init__(self, point: Sequence[fmpq], free: Collection[int]) -> None:
        self.point, self.free, self.steps = point, set(free), list[tuple[int, fmpq_mpoly, fmpq_mpoly]]()

    def solve(self, needed: list[fmpq_mpoly], optional: list[fmpq_mpoly]) -> bool:
        """Whether the needed equations now hold, whatever the parameters are. The others use up the unknowns."""
        while needed := [poly for poly in map(self._rest, needed) if not poly.is_zero()]:
            choices = chain(sorted(needed, key=len), map(self._rest, optional))
            if max(map(len, needed)) > _MOST_TERMS or not any(map(self._eliminate, choices)):
                return False
        for poly in optional:
            self._eliminate(self._rest(poly))
        return not self.free

    def _rest(self, poly: fmpq_mpoly) -> fmpq_mpoly:
        """The factors that vanish at the point, once the quotients are put in."""
        top = self.reduced(poly, 0 * poly + 1)[0]
        vanishing = [factor for factor, _ in top.factor()[1] if not factor(*self.point)]
        return reduce(fmpq_mpoly.__mul__, vanishing) if vanishing else top

    def _eliminate(self, poly: fmpq_mpoly) -> bool:
        degrees = poly.degrees()
        linear = {k: layers(poly, k) for k in sorted(self.free) if degrees[k] == 1}
        if not (options := [(k, rest, slope) for k, (rest, slope) in linear.items() if slope(*self.point)]):
            return False
        k, rest, slope = min(options, key=lambda each: (each[2].total_degree(), len(each[2])))
        self.steps.append((k, -rest, slope))
        self.free.remove(k)
        return True

    def reduced(self, top: fmpq_mpoly, bottom: fmpq_mpoly) -> Fraction:
        """In lowest terms, with a denominator that is positive at the point."""
        for k, value, slope in self.steps:
            if (power := int(max(top.degrees()[k], bottom.degrees()[k]))) > 0:
                top, bottom = (
                    sum((part * value**j * slope ** (power - j) for j, part in enumerate(layers(x, k))), 0 * x)
                    for x in (top, bottom)
                )
                common = top.gcd(bottom)
                top, bottom = top / common, bottom / common
        return (top, bottom) if bottom(*self.point) > 0 else (-top, -bottom)
