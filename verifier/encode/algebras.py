"""Algebras, which may be variables, as formulas about which worlds share a cell."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import combinations

from verifier.core.algebra import Algebra
from verifier.core.errors import Undecided
from verifier.core.numbers import Real
from verifier.core.terms import Kind, Op, Term
from verifier.encode.formulas import Formula, atom, both, conjunction, implies, truth
from verifier.encode.polynomials import Symbol, of, variables
from verifier.encode.quotients import Quotient

_MOST_WORLDS = 200


class Carving:
    """A variable partition of all the worlds. Two share a cell if their labels are equal."""

    def __init__(self, worlds: int) -> None:
        if worlds > _MOST_WORLDS:
            raise Undecided(f"a variable algebra has over {_MOST_WORLDS} worlds")
        self.labels = variables(worlds)

    def together(self, first: int, second: int) -> Formula:
        return atom(of(self.labels[first]) - of(self.labels[second]), "=")

    def read(self, model: Mapping[Symbol, Real]) -> Algebra:
        labels = [model.get(each, 0) for each in self.labels]
        return Algebra({frozenset(world for world, other in enumerate(labels) if other == label) for label in labels})


def holds_event(algebra: Algebra | Carving, event: Quotient) -> Formula:
    tops = event.tops
    if isinstance(algebra, Carving):
        pairs = combinations(range(len(tops)), 2)
        return conjunction(implies(algebra.together(v, w), atom(tops[v] - tops[w], "=")) for v, w in pairs)
    outside = (atom(top, "=") for world, top in enumerate(tops) if world not in algebra.space)
    return both(*outside, *(atom(tops[world] - tops[min(cell)], "=") for cell in algebra.cells for world in cell))


def coarser(inner: Algebra | Carving, outer: Algebra | Carving) -> Formula:
    """Every event of `inner` is one of `outer`: each world of its space is in the other's, and no cell there is cut."""

    def space(algebra: Algebra | Carving) -> frozenset[int]:
        return algebra.space if isinstance(algebra, Algebra) else frozenset(range(len(algebra.labels)))

    def together(algebra: Algebra | Carving, v: int, w: int) -> Formula:
        if isinstance(algebra, Carving):
            return algebra.together(v, w)
        return truth(algebra.cell_of.get(v) == algebra.cell_of.get(w))

    pairs = combinations(sorted(space(outer)), 2)
    uncut = (implies(together(outer, v, w), together(inner, v, w)) for v, w in pairs)
    return both(truth(space(inner) <= space(outer)), *uncut)


_ADDITIVE = {Op.MARGINAL, Op.PROB, Op.UNION, Op.INTERSECTION, Op.HULL, Op.SUM, Op.SCALE, Op.FINITE, Op.EXTENSION}
_ADDITIVE |= {Op.ADD, Op.MULTIPLY, Op.DIVIDE, Op.EMPTY, Op.DEFINED, Op.REQUIRE, Op.IF}


def require_liftable(term: Term) -> None:
    """NOTE(lifting): a value on a variable algebra is encoded as one on the worlds whose marginal it is.

    That is right for the operations that commute with taking marginals, and for expectations of the algebra's events.
    """
    on_variable = [arg for arg in term.args if _on_variable_algebra(arg)]
    if not on_variable and not _on_variable_algebra(term):
        return
    if term.op in (Op.EXPECT, Op.VALUES, Op.UPDATE):
        fits = term.args[0].op is not Op.INDICATOR and all(arg.op is Op.INDICATOR for arg in term.args[1:])
    elif term.op in (Op.INDICATOR, Op.UNIVERSE):
        fits = term.op is Op.INDICATOR or term.kind is Kind.CREDAL
    else:
        fits = term.op in _ADDITIVE and all(arg.op is not Op.INDICATOR for arg in on_variable)
        fits = fits and (term.op is not Op.ADD or len(on_variable) == len(term.args))
        fits = fits and (term.op is not Op.MULTIPLY or len(on_variable) == 1)
        fits = fits and (term.op is not Op.DIVIDE or term.args[1].frame is None)
        fits = fits and (term.op is not Op.INTERSECTION or all(arg.kind is Kind.CREDAL for arg in term.args))
    if not fits:
        raise Undecided("there are too many algebras to try one by one, and the claim needs their cells")


def _on_variable_algebra(term: Term) -> bool:
    return term.frame is not None and term.frame.open and term.kind is not Kind.EVENT
