"""Instances of universal quantifiers at terms: the vectors at hand, and the weights that mix given vectors.

Values from a model are no use where an unknown is multiplied by a variable, since each rules out one point alone.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, islice, product
from typing import cast

from verifier.core.algebra import Algebra
from verifier.core.numbers import ONE, ZERO
from verifier.core.polynomials import UNIT, Atom, Poly, Scalar, as_quotient, dot, plus, quotient, times
from verifier.kernel.logic import Closure, Conjunction, Formula, ForVectors, Logic, Positive, Witness
from verifier.kernel.sets import Image, Shape
from verifier.kernel.vectors import LINE, Vector, divided, filled, pointwise, scaled, witnesses
from verifier.provers.algebraic.unification import coefficients, eliminated, is_linear, solution, without_scale
from verifier.provers.polynomials import degree, directions, factors, is_rational, layers, over
from verifier.provers.refutation.cdcl import Model
from verifier.provers.refutation.formulas import atoms_in, is_plain, shaped_like
from verifier.provers.refutation.lemmas import Lemmas

Values = tuple[tuple[Scalar, ...], ...]
Family = tuple[Poly, ...]  # the equations that say two vectors are equal
_MOST_REWRITINGS = 60  # of the equations of one quantifier
_MOST_INSTANCES = 40  # of one quantifier
_FEW_VECTORS = 12  # at hand; of more, a quantifier gets only those that come from a set of its own
_MOST_EVENTS = 3
_MOST_TERMS = 1_500  # of an equation


def _sets(value: object) -> Iterator[Shape]:
    """Those over which the body of a quantifier ranges."""
    if isinstance(value, Closure):
        yield from (each for arg in value.args for each in _sets(arg))
    elif isinstance(value, Shape) and value.frame != LINE:
        yield value
    if isinstance(value, Image):
        yield from _sets(value.inner)


def _equation(logic: Logic, formula: Formula) -> Poly | None:
    node = logic.nodes[max(formula, 0)]
    if isinstance(node, Conjunction) and len(node.parts) == 2 and max(node.parts) < 0:
        first, second = (logic.nodes[-part] for part in node.parts)
        if isinstance(first, Positive) and isinstance(second, Positive) and first.poly == -second.poly:
            return first.poly if is_rational(first.poly) else None
    return None


def _family(logic: Logic, formula: Formula) -> Family:
    node = logic.nodes[max(formula, 0)]
    if not isinstance(node, Conjunction) or not node.parts or min(node.parts) < 0:
        return ()
    polys = [_equation(logic, part) for part in node.parts]
    return cast(Family, tuple(polys)) if all(polys) else ()


def _conjuncts(logic: Logic, formula: Formula) -> Iterator[Formula]:
    node = logic.nodes[max(formula, 0)]
    if isinstance(node, Conjunction) and not _family(logic, formula) and not _equation(logic, formula):
        for part in node.parts:
            yield from _conjuncts(logic, part)
    else:
        yield formula


class Matcher:
    def __init__(self, lemmas: Lemmas) -> None:
        self.lemmas, self.logic = lemmas, lemmas.logic
        self._families: dict[Family, list[Formula]] = {}  # in the table so far, each with its literals
        self._supports: list[tuple[set[Atom], list[Family]]] = []  # for the atoms of some weights, what led to them
        self._holds: list[Family] = []  # in the latest model
        self._scanned = 2
        self._tried: set[object] = set()
        self._instances: dict[Formula, set[Values]] = {}

    def instantiate(self, model: Model) -> bool:
        """Whether there is a new instance."""
        nodes = ((x, self.logic.nodes[abs(x)]) for x in model.quantifiers)
        plain = {x: node for x, node in nodes if is_plain(node)}
        families = self._holds = self._holding(model)
        if max(plain, default=0) <= 0:
            return False
        pool = {each: set(_sets(node.body)) for x, node in plain.items() if x < 0 for each in self._at_hand(-x, node)}
        state, new = (frozenset(families), frozenset(pool)), False
        linear = all(len(m) < 2 for m in model.monomials)
        for literal, node in plain.items():
            if literal > 0 and (literal, state) not in self._tried and (not linear or self.lemmas.parameters(literal)):
                own = set(_sets(node.body)) if len(pool) > _FEW_VECTORS else set()
                kindred = [vector for vector, sets in pool.items() if not own.isdisjoint(sets)]
                self._tried.add((literal, state))
                made = self._instances.setdefault(literal, set())
                for values in self._values(literal, node, model, families, kindred or list(pool)):
                    if values not in made and len(made) < _MOST_INSTANCES:
                        made.add(values)
                        new |= self.lemmas.attach(literal, "instance", literal, values)
        return new

    def supports(self, atoms: frozenset[Atom]) -> list[list[Formula]]:
        """The equations by which weights in these atoms were found. Else, ways to rewrite the latest atom."""
        fitting = [
            used
            for own, used in self._supports
            if len(own & atoms) > 1 and all(x in atoms or self._is_entry(x) for x in own)
        ]
        about = ([x] for x in self._holds if any(max(atoms) in poly.atoms() for poly in x))
        options = [max(fitting, key=len)] if fitting else [[], *islice(about, 1)]
        return [[x for family in used for x in self._families[family]] for used in options]

    def events(self, model: Model) -> bool:
        """Instances at the events at hand, at what two have in common, and at the whole. Returns whether one is new."""
        nodes = ((x, self.logic.nodes[abs(x)]) for x in model.quantifiers)
        binary = {x: node for x, node in nodes if isinstance(node, ForVectors) and node.binary}
        pool, new = [witnesses(self.logic, -x, node.frames, True)[0] for x, node in binary.items() if x < 0], False
        for literal, node in binary.items():
            if literal > 0 and isinstance(frame := node.frames[0], Algebra):
                plain = [each for each in pool if each.frame == frame][-_MOST_EVENTS:]
                meets = [pointwise(times, *pair) for pair in combinations(plain, 2)]
                for vector in filled(frame, ONE), *plain, *meets:
                    if (literal, vector) not in self._tried:
                        self._tried.add((literal, vector))
                        new |= self.lemmas.attach(literal, "instance", literal, (vector.entries,))
                        for top, _ in map(as_quotient, vector.entries if vector in meets else ()):
                            self.lemmas.attach(literal, "product", top, UNIT - top)
        return new

    def _holding(self, model: Model) -> list[Family]:
        nodes = self.logic.nodes
        for formula in range(self._scanned, len(nodes)):
            if family := _family(self.logic, formula):
                pairs = (cast(Conjunction, nodes[part]) for part in cast(Conjunction, nodes[formula]).parts)
                self._families[family] = [half for pair in pairs for half in pair.parts]
        self._scanned = len(nodes)
        return [family for family, literals in self._families.items() if all(x in model.inequalities for x in literals)]

    def _at_hand(self, formula: Formula, node: ForVectors) -> list[Vector]:
        """The vectors that witness it. One that comes with a scale is divided by that; see NOTE(cones)."""
        vectors = witnesses(self.logic, formula, node.frames)
        if len(vectors) == 2 and vectors[0].frame != LINE == vectors[1].frame:
            return [divided(self.logic, vectors[0], vectors[1].entries[0], True)]
        return [vector for vector in vectors if vector.frame != LINE]

    def _values(
        self, literal: Formula, node: ForVectors, model: Model, families: list[Family], pool: list[Vector]
    ) -> Iterator[Values]:
        logic = self.logic
        vectors = witnesses(logic, literal, node.frames)
        unknowns, parts = atoms_in(vectors), list(_conjuncts(logic, -node.body(*vectors)))
        needed = [poly for part in parts for poly in _family(logic, part) if is_linear(poly, unknowns)]
        wanted = [poly for part in parts if (poly := _equation(logic, part)) and is_linear(poly, unknowns)]
        if all(len(m) < 2 for m in model.monomials) and all(degree(poly) < 2 for poly in needed + wanted):
            return
        long = [vector for vector in vectors if vector.frame != LINE]
        if not needed and not long:
            found = [solution([], wanted, unknowns)] if wanted else []
        elif not long:
            found = list(islice(self._weights(needed, wanted, unknowns, families, model), 2))
        else:
            single = [poly for poly in needed if len(set(poly.atoms()).intersection(unknowns)) == 1]
            found = [solution(single, wanted, unknowns)] if len(single) >= len(atoms_in(long)) else []
        for known in filter(None, found):
            yield _completed(vectors, shaped_like(vectors, map(known.get, unknowns)))
        if long and not any(found):
            options = ([each for each in pool if each.frame == vector.frame] for vector in long)
            for chosen in islice(product(*options), _MOST_INSTANCES):
                given = iter(self._fitted(x, y, needed + wanted) for x, y in zip(long, chosen, strict=True))
                yield _completed(vectors, [[None] if x.frame == LINE else next(given).entries for x in vectors])

    def _fitted(self, unknown: Vector, vector: Vector, equations: Sequence[Poly]) -> Vector:
        """The multiple of the vector that gives a weighted sum the value that an equation asks for."""
        atoms = atoms_in([unknown])
        for poly in equations:
            if value := layers(poly, atoms).get(0, Poly({})).value():
                weights = [quotient(over(poly, (atom,))) for atom in atoms]
                tops = [as_quotient(x) for x in vector.entries]
                if all(x == ONE * -value for x in weights) or len({x.bottom for x in tops}) > 1:
                    continue
                plain = Vector(vector.frame, tuple(quotient(x.top) for x in tops))
                if mass := times(-ONE / value, dot(weights, plain.entries)):
                    return scaled(self.logic.divide(ONE, mass, True), plain)
        return vector

    def _weights(
        self, needed: list[Poly], wanted: list[Poly], unknowns: Sequence[Atom], families: list[Family], model: Model
    ) -> Iterator[dict[Atom, Scalar]]:
        """Rewrites the other side of the equations until it is made of the vectors that the unknowns multiply."""
        scale, needed = without_scale(needed, unknowns)
        wanted = [poly + (scale - UNIT) * layers(poly, unknowns).get(0, Poly({})) for poly in wanted]
        own = {atom for poly in needed for atom in layers(poly, unknowns)[1].atoms()}
        nodes = (self.logic.nodes[x] for x in model.inequalities if x > 0)
        nonzero = {key for node in nodes if isinstance(node, Positive) for key in directions(node.poly)}
        pending = [(needed, families)]
        for polys, left in islice(pending, _MOST_REWRITINGS):
            entries = {atom for poly in polys for atom in poly.atoms() if self._is_entry(atom)}
            foreign = entries - own
            matched = [each for poly in polys for each in coefficients(poly, entries)]
            found = None if foreign else solution(matched, wanted, unknowns) or solution(polys, wanted, unknowns)
            if found:
                terms = [*needed, *(as_quotient(value).top for value in found.values())]
                atoms = {atom for poly in terms for atom in poly.atoms()}.difference(entries, unknowns)
                self._supports.append((atoms, [family for family in families if family not in left]))
                yield {atom: self.logic.divide(x, quotient(scale), True) for atom, x in found.items()}
            for family in left if foreign else ():
                steps = [step for poly in family if (step := _definition(poly, foreign, nonzero))]
                if max(foreign) in dict(steps):
                    changed = polys
                    for atom, equation in steps:
                        changed = [eliminated(poly, atom, equation) for poly in changed]
                    if max(len(poly.terms) for poly in changed) <= _MOST_TERMS:
                        pending.append((changed, [each for each in left if each is not family]))

    def _is_entry(self, atom: Atom) -> bool:
        """Of a vector that is neither a number nor an event."""
        meaning = self.logic.atoms[atom]
        node = self.logic.nodes[max(meaning.formula, 0)] if isinstance(meaning, Witness) and atom > 0 else None
        if not isinstance(node, ForVectors) or not isinstance(meaning, Witness):
            return False
        return [frame != LINE for frame in node.frames for _ in range(len(cast(Algebra, frame)))][meaning.position]


def _definition(equation: Poly, atoms: set[Atom], nonzero: set[Poly]) -> tuple[Atom, Poly] | None:
    """An atom for which the equation can be solved."""
    for atom in sorted(atoms.intersection(equation.atoms()), reverse=True):
        slope = over(equation, (atom,))
        parts = [factor for factor, _, _ in factors(slope)] or [slope]
        if atom not in slope.atoms() and (slope.value() or all(directions(x)[0] in nonzero for x in parts)):
            return atom, equation
    return None


def _completed(vectors: Sequence[Vector], entries: Sequence[Sequence[Scalar | None]]) -> Values:
    """A number that is missing is the total of the first vector, as a scale would be. Any other entry is 0."""
    total = plus(*(x or ZERO for x in entries[0])) if vectors[0].frame != LINE else ZERO
    missing = (total if vector.frame == LINE else ZERO for vector in vectors)
    return tuple(tuple(fill if x is None else x for x in row) for row, fill in zip(entries, missing, strict=True))
