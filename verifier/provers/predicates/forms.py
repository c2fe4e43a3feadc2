"""Vectors as linear combinations of those that a proof has named, and linear equations between them."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from flint import fmpq

from verifier.core.numbers import ONE, ZERO
from verifier.core.polynomials import UNIT, Atom, Monomial, Poly, Scalar, as_quotient, dot, product, quotient, without
from verifier.kernel.logic import ForVectors, Frame, Logic, Sort, Witness
from verifier.kernel.vectors import Vector, width
from verifier.provers.polynomials import cofactor, term
from verifier.provers.predicates.ratios import Numbers, Ratio, plain

UNKNOWN = 1_000  # added to the position of a witness, it gives an atom that is solved for, and that no proof holds
Part = tuple[Monomial | None, ...]  # a vector of the basis, by its entries; None is 0, and () stands for the number 1
Variable = int  # a number that is solved for: an atom, or any negative number; 0 stands for none
Form = dict[tuple[Part, Variable], Ratio]  # no coefficient is 0


def combined(parts: Iterable[tuple[Ratio, Form]]) -> Form:
    found: Form = {}
    for weight, form in parts:
        for key, x in form.items():
            found[key] = found[key] + weight * x if key in found else weight * x
    return {key: x for key, x in found.items() if x}


def times(scale: Form, vector: Form) -> Form:
    """The vector has no variable."""
    return {(part, variable): x * y for (_, variable), x in scale.items() for (part, _), y in vector.items()}


def difference(first: Form, second: Form) -> Form:
    return combined([(plain(1), first), (plain(-1), second)])


def multiplier(form: Form, other: Form) -> Ratio | None:
    """The number that takes the other one to the first, if there is one."""
    if form.keys() != other.keys():
        return None
    factor = next((form[key] / other[key] for key in form), plain(1))
    return None if combined([(plain(-1), form), (factor, other)]) else factor


def scale_of(variable: Variable) -> Form:
    return {((), variable): plain(1)}


def replaced(form: Form, values: Mapping[Part, Form]) -> Form:
    """No value holds a part that has one. A part that has a value has no variable beside it."""
    if not any(part in values for part, _ in form):
        return form
    return combined((x, values.get(key[0], {key: plain(1)})) for key, x in form.items())


def solved(values: Mapping[Part, Form], equation: Form, part: Part) -> dict[Part, Form]:
    """With the value for one more part that makes the form 0."""
    rest = {key: x for key, x in equation.items() if key != (part, 0)}
    value = {part: combined([(plain(-1) / equation[part, 0], rest)])}
    return {other: replaced(form, value) for other, form in values.items()} | value


class Scaled(NamedTuple):
    """A vector divided by a number."""

    top: Form
    bottom: Form


class Space:
    """The vectors on one frame. `aliases` give some of the basis in terms of the others."""

    def __init__(self, logic: Logic, frame: Frame, numbers: Numbers) -> None:
        self.logic, self.frame, self.numbers = logic, frame, numbers
        self.aliases: dict[Part, Form] = {}

    def equate(self, polys: Sequence[Poly]) -> None:
        """The latest vector gets a value."""
        if form := self.form(polys):
            part = max(
                (part for part, _ in form), key=lambda part: max((abs(x) for m in part for x in m or ()), default=0)
            )
            self.aliases = solved(self.aliases, form, part)

    def is_unknown(self, atom: Atom) -> bool:
        meaning = self.logic.atoms[atom]
        return isinstance(meaning, Witness) and meaning.position >= UNKNOWN

    def unknown_parts(self, form: Form) -> list[Part]:
        return [part for part, _ in form if part and part[0] and self.is_unknown(part[0][0])]

    def entries(self, atom: Atom) -> tuple[Atom, ...]:
        """On a fixed number of worlds: all those of the vector that it is an entry of, if it is one."""
        meaning = self.logic.atoms[atom]
        if not isinstance(meaning, Witness):
            return ()
        node, start = self.logic.nodes[meaning.formula], UNKNOWN * (meaning.position >= UNKNOWN)
        frames = node.frames if isinstance(node, ForVectors) else ()
        for frame in frames:
            if start <= meaning.position < start + width(frame) and frame == self.frame:
                others = (
                    Witness(meaning.formula, start + k, meaning.binary, meaning.indices) for k in range(width(frame))
                )
                return tuple(min(self.logic.atom(each).atoms()) for each in others)
            start += width(frame)
        return ()

    def _terms(self, polys: Sequence[Poly]) -> Iterator[tuple[Part, Monomial, object]]:
        """Each vector, with the monomial and the weight that multiply it."""
        if isinstance(self.frame, Sort):
            for monomial, weight in polys[0].terms.items():
                inside = tuple(atom for atom in monomial if self.frame.number in self.logic.varies[atom])
                yield (inside,), cofactor(monomial, inside) or (), weight
            return
        left = [dict(poly.terms) for poly in polys]
        for monomial, weight in polys[0].terms.items():
            for entries in filter(None, map(self.entries, monomial)):
                rest = cofactor(monomial, entries[:1])
                wanted = [min(term(*rest, atom).terms) for atom in entries] if rest is not None else []
                if wanted and all(terms.get(m) == weight for terms, m in zip(left, wanted, strict=True)):
                    yield tuple((atom,) for atom in entries), rest or (), weight
                    for terms, m in zip(left, wanted, strict=True):
                        del terms[m]
        for k, terms in enumerate(left):
            unit = tuple(() if j == k else None for j in range(len(left)))
            yield from ((unit, monomial, weight) for monomial, weight in terms.items())

    def _linear(self, terms: Iterable[tuple[Part, Monomial, object]]) -> Form | None:
        parts = []
        for part, monomial, weight in terms:
            unknown = [atom for m in (*part, monomial)[-2:] for atom in m or () if self.is_unknown(atom)]
            hidden = (self.logic.atoms[atom] for m in (*part[:1], monomial) for atom in m or ())
            if len(unknown) > 1 or not isinstance(weight, fmpq) or not all(isinstance(x, Witness) for x in hidden):
                return None
            variable = unknown[0] if unknown and unknown[0] in monomial else 0
            if (variable and self.entries(variable)) or (unknown and not variable and len(part[0] or ()) > 1):
                return None
            known = tuple(atom for atom in monomial if atom != variable)
            form = times(scale_of(variable), self.aliases.get(part, {(part, 0): plain(1)}))
            parts.append((self.numbers.ratio(weight, known), form))
        return combined(parts)

    def form(self, polys: Sequence[Poly]) -> Form | None:
        """Of the vector with these entries. None unless it is a polynomial in witnesses, linear in the unknowns."""
        return self._linear(self._terms(polys))

    def number(self, poly: Poly) -> Form | None:
        return None if self.logic.sorts(poly) else self._linear(((), m, weight) for m, weight in poly.terms.items())

    def scaled(self, vector: Vector) -> Scaled | None:
        """A known number is divided out."""
        quotients = list(map(as_quotient, vector.entries))
        below = max((each.bottom for each in quotients), key=len)
        tops = [each.top * product(x.poly for x in without(below, each.bottom)) for each in quotients]
        top, bottom = self.form(tops), self.number(product([UNIT, *(x.poly for x in below)]))
        if top is None or not bottom or any(without(each.bottom, below) for each in quotients):
            return None
        if list(bottom) == [((), 0)]:
            return Scaled(combined([(plain(1) / bottom[(), 0], top)]), scale_of(0))
        return Scaled(top, bottom)

    def value(self, form: Form, size: int) -> tuple[Scalar, ...]:
        """The entries of a form with no variable: a vector, or a number if `size` is 0."""
        weights = list(map(self.numbers.scalar, form.values()))
        if not size:
            return (dot(weights, [ONE] * len(weights)),)
        columns = ([ZERO if (m := part[k]) is None else quotient(term(*m)) for part, _ in form] for k in range(size))
        return tuple(dot(weights, column) for column in columns)


def parts_in(forms: Iterable[Form]) -> Collection[Part]:
    return dict.fromkeys(part for form in forms for part, _ in form)
