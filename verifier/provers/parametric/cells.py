"""An existential formula as a union of linear systems, and the instances that a solution of one of them gives."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, product
from typing import NamedTuple, cast

from flint import fmpq

from verifier.core import numbers
from verifier.core.errors import Undecided
from verifier.core.numbers import ONE, ZERO, Real
from verifier.core.polynomials import Atom, Monomial, Poly, Scalar, as_quotient
from verifier.kernel.logic import FALSE, TRUE, Choice, Conjunction, Formula, ForVectors, Logic, Positive
from verifier.kernel.vectors import witnesses
from verifier.provers.polynomials import at, is_rational, layers, over, replaced
from verifier.provers.refutation.formulas import Row, atoms_in, is_plain, row_of, shaped_like, vectors_in
from verifier.provers.refutation.lemmas import Lemmas

REST = 0  # stands for no atom: the part of a row that no unknown multiplies
_MOST_CELLS = 64
Point = Mapping[Atom, Real]  # an atom that is left out is 0


class Cell(NamedTuple):
    """One way to make the formula true. The unknowns are the witnesses of the quantifiers that were opened."""

    opened: tuple[Formula, ...] = ()  # the outer ones first
    unknowns: tuple[Atom, ...] = ()
    rows: tuple[Row, ...] = ()  # linear in the unknowns
    conditions: tuple[Formula, ...] = ()  # with no unknown
    others: tuple[Formula, ...] = ()

    def joined(self, other: Cell) -> Cell:
        return Cell._make(tuple(dict.fromkeys(chain(*parts))) for parts in zip(self, other, strict=True))


def is_ordinary(logic: Logic, poly: Poly) -> bool:
    """Whether it has no irrational number, no atom that is its own square, and no index."""
    return is_rational(poly) and min(poly.atoms(), default=0) >= 0 and not logic.sorts(poly)


def with_equations(rows: Sequence[Row]) -> tuple[Row, ...]:
    """The two halves of an equation become one row."""
    weak, found = {row.poly for row in rows if row.relation == ">="}, dict[Row, None]()
    for row in rows:
        if row.relation != ">=" or -row.poly not in weak:
            found[row] = None
        elif Row(-row.poly, "=") not in found:
            found[Row(row.poly, "=")] = None
    return tuple(found)


def columns(poly: Poly, unknowns: Collection[Atom]) -> dict[Atom, Poly]:
    """The coefficient of each unknown in which the polynomial is linear."""
    found: dict[Atom, dict[Monomial, Real]] = {}
    for monomial, weight in poly.terms.items():
        unknown = next((atom for atom in monomial if atom in unknowns), REST)
        found.setdefault(unknown, {})[tuple(atom for atom in monomial if atom != unknown)] = weight
    return {unknown: Poly(terms) for unknown, terms in found.items()}


def is_parametric(cell: Cell) -> bool:
    """Whether a variable multiplies an unknown."""
    unknowns = set(cell.unknowns)
    return any(len(m) > 1 and not unknowns.isdisjoint(m) for row in cell.rows for m in row.poly.terms)


def arbitrary(atom: Atom) -> fmpq:
    """A value between 0 and 1 that stands in no simple relation to those of other atoms."""
    return fmpq(pow(757, abs(atom) ** 2, 1_009), 1_013)


class Cells:
    def __init__(self, lemmas: Lemmas) -> None:
        self.lemmas, self.logic = lemmas, lemmas.logic
        self._found: dict[tuple[int, ...], list[Cell]] = {}
        self._sources: dict[Atom, frozenset[Atom]] = {}

    def of(self, formula: Formula, *free: Atom) -> list[Cell]:
        """Empty if there are too many. The rows are linear in the `free` atoms too."""
        if (key := (formula, *free)) not in self._found:
            try:
                found = self._split(formula, frozenset(free))
            except Undecided:
                found = []
            self._found[key] = [cell._replace(rows=with_equations(cell.rows)) for cell in found]
        return self._found[key]

    def sources(self, atom: Atom) -> frozenset[Atom]:
        """The atom, and all that it is a function of."""
        if atom not in self._sources:
            self._sources[atom] = frozenset([atom]).union(*map(self.sources, self.lemmas.arguments(atom)))
        return self._sources[atom]

    def _split(self, formula: Formula, unknowns: frozenset[Atom]) -> list[Cell]:
        logic, node = self.logic, self.logic.nodes[abs(formula)]
        if abs(formula) == TRUE:
            return [] if formula == FALSE else [Cell()]
        hidden = [x for x in sorted(self.lemmas.parameters(formula)) if not unknowns.isdisjoint(self.sources(x))]
        if not hidden and (unknowns or not any(self._existentials(formula))):
            return [Cell(conditions=(formula,))]
        if isinstance(node, Conjunction):
            options = [self._split(part if formula > 0 else -part, unknowns) for part in node.parts]
            return _all_of(options) if formula > 0 else _few([cell for each in options for cell in each])
        if formula < 0 and is_plain(node):
            vectors = witnesses(logic, -formula, node.frames)
            own = Cell((-formula,), atoms_in(vectors))
            return _all_of([[own], self._split(-node.body(*vectors), unknowns.union(own.unknowns))])
        if isinstance(node, Positive) and is_ordinary(logic, node.poly):
            if unknowns.issuperset(hidden) and max(layers(node.poly, unknowns)) == 1:
                return [Cell(rows=(row_of(logic, formula),))]
            if choices := [x for x in hidden if isinstance(logic.atoms[x], Choice)]:
                return self._split(_by_cases(logic, node.poly, choices[-1], formula > 0), unknowns)
        return [Cell(others=(formula,))]

    def _existentials(self, formula: Formula) -> Iterator[Formula]:
        node = self.logic.nodes[abs(formula)]
        if formula < 0 and is_plain(node):
            yield -formula
        for part in node.parts if isinstance(node, Conjunction) else ():
            yield from self._existentials(part if formula > 0 else -part)

    def instances(self, formula: Formula, cell: Cell, values: Mapping[Atom, Scalar]) -> list[tuple[Formula, Formula]]:
        """Quantifiers, each with an instance, that show the formula true where the values solve the cell.

        An inner quantifier is made afresh by the instance of the outer one, so it is known by its vectors.
        """
        nodes, found = cast(Sequence[ForVectors], self.logic.nodes), []
        options = dict.fromkeys(self._existentials(formula))
        for generic in cell.opened:
            frames = nodes[generic].frames
            fitting = [each for each in options if nodes[each].frames == frames]
            if len(fitting) > 1:
                wanted = _fingerprint(nodes[generic], values)
                fitting.sort(key=lambda x: (x != generic, len(wanted ^ _fingerprint(nodes[x], {}))))
            for quantifier in fitting[:1]:
                unknown = witnesses(self.logic, generic, frames)
                vectors = shaped_like(unknown, (values.get(atom, ZERO) for atom in atoms_in(unknown)))
                found.append((quantifier, lemma := self.lemmas.apply("instance", quantifier, vectors)))
                options.update(dict.fromkeys(self._existentials(-lemma)))
        return found


def _few(cells: list[Cell]) -> list[Cell]:
    if len(cells) > _MOST_CELLS:
        raise Undecided("a quantifier has too many cases")
    return cells


def _all_of(options: Sequence[list[Cell]]) -> list[Cell]:
    found = [Cell()]
    for each in options:
        found = _few([first.joined(second) for first, second in product(found, each)])
    return found


def _by_cases(logic: Logic, poly: Poly, atom: Atom, above: bool) -> Formula:
    """That the polynomial is above 0, or that it is not, without a choice. A minimum or a maximum needs no test."""
    choice, sign = cast(Choice, logic.atoms[atom]), 1 if above else -1
    then, otherwise = (logic.positive(replaced(poly, atom, each)) for each in (choice.then, choice.otherwise))
    weight, gap = over(poly, (atom,)).value(), choice.then - choice.otherwise
    if weight and choice.condition in (greatest := logic.positive(gap), logic.positive(-gap)):
        return sign * (logic.either if (choice.condition == greatest) == (weight > 0) else logic.both)(then, otherwise)
    return logic.either(logic.both(choice.condition, sign * then), logic.both(-choice.condition, sign * otherwise))


def _fingerprint(node: ForVectors, values: Mapping[Atom, Scalar]) -> set[tuple[int, Real]]:
    """The entries of its vectors, in order, at an arbitrary point."""

    def worth(x: Scalar, given: Mapping[Atom, Scalar]) -> Real:
        top, bottom = as_quotient(x)
        atoms = {atom for poly in [top, *(factor.poly for factor in bottom)] for atom in poly.atoms()}
        point = {x: worth(given[x], {}) if x in given else arbitrary(x) for x in atoms}
        return at(top, point) / (numbers.product(at(factor.poly, point) for factor in bottom) or ONE)

    return set(enumerate(worth(x, values) for vector in vectors_in(node) for x in vector.entries))
