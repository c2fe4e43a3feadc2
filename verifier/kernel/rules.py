"""The rules of proof. Each but `propagation` gives a formula that is true whatever the atoms are, or raises."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from verifier.core import numbers
from verifier.core.algebra import Algebra
from verifier.core.errors import EvidenceError
from verifier.core.numbers import ONE, ZERO, Real
from verifier.core.polynomials import UNIT, Atom, Poly, Quotient, Scalar, combination, constant
from verifier.core.polynomials import product as multiplied
from verifier.kernel import lists
from verifier.kernel.data import factors_in
from verifier.kernel.logic import CURRENT, TRUE, WORLDS, Choice, Closure, Conjunction, Every, ForAlgebras, ForItems
from verifier.kernel.logic import Formula, ForVectors, HasInfimum, Inverse, Logic, Positive, Root, Sort, Witness
from verifier.kernel.logic import Exponential, Frame, Least, Logarithm, Power, Product, Same
from verifier.kernel.sets import Test, anything, below, exists
from verifier.kernel.vectors import LINE, Partial, Vector, cells_of, width, witnesses

T = TypeVar("T")


def node_of(logic: Logic, formula: Formula, kind: type[T]) -> T:
    node = logic.nodes[formula] if formula > 0 else None
    if not isinstance(node, kind):
        raise EvidenceError(f"a rule about {kind.__name__} is applied to another formula")
    return node


def implies(logic: Logic, used: object, premise: Formula, conclusion: Callable[[], Formula]) -> Formula:
    """`used` holds the values that the conclusion is computed from; see NOTE(proper) and NOTE(sorts)."""
    if logic.sorts(used) or any(logic.sorts(f.poly) or f.poly.value() is not None for f in factors_in(used)):
        raise EvidenceError("a value depends on an index that it may not, or has a constant in its denominator")
    return logic.either(-logic.proper(used), -premise, conclusion())


def as_vectors(frames: Sequence[Frame], values: Sequence[Sequence[Scalar]]) -> tuple[Vector, ...]:
    if list(map(len, values)) != list(map(width, frames)):
        raise EvidenceError("an instance has the wrong number of entries")
    return tuple(Vector(frame, tuple(entries)) for frame, entries in zip(frames, values, strict=True))


# Quantifiers.


def instance(logic: Logic, formula: Formula, values: Sequence[Sequence[Scalar]]) -> Formula:
    """What holds of all vectors holds of these."""
    node = node_of(logic, formula, ForVectors)
    vectors = as_vectors(node.frames, values)
    return implies(logic, (node, vectors), formula, lambda: node.body(*vectors))


def witness(logic: Logic, formula: Formula) -> Formula:
    """What does not hold of all vectors fails of its witness."""
    node = node_of(logic, formula, ForVectors)
    return implies(logic, node, -formula, lambda: -node.body(*witnesses(logic, formula, node.frames, node.binary)))


def item(logic: Logic, formula: Formula, position: int) -> Formula:
    node = node_of(logic, formula, ForItems)
    if not 0 <= position < len(node.items):
        raise EvidenceError("an instance is not in the list")
    return implies(logic, node, formula, lambda: node.body(node.items[position]))


def item_witness(logic: Logic, formula: Formula) -> Formula:
    """What does not hold of all the profiles in a list fails of some profile that is among them."""
    node = node_of(logic, formula, ForItems)
    found = [lists.whole(logic, each) if isinstance(each, Partial) else lists.MISSING for each in node.items]
    if {each.defined for each in found} != {TRUE}:
        raise EvidenceError("a list is empty, or an item of it may have no value")
    profiles = lists.distinct_profiles([each.value for each in found])
    fails = Closure(_fails_among, (logic, profiles, node.body))
    return implies(logic, node, -formula, lambda: exists(logic, [p.frame for p in profiles[0]], fails))


def _fails_among(logic: Logic, profiles: tuple[lists.Profile, ...], test: Test, *profile: Vector) -> Formula:
    return logic.both(lists.among(logic, profiles, profile), -test(Partial(lists.listed(profile))))


def algebra(logic: Logic, formula: Formula, cells: Sequence[Sequence[int]]) -> Formula:
    node, chosen = node_of(logic, formula, ForAlgebras), Algebra(map(frozenset, cells))
    space, worlds = chosen.space, cells_of(node.worlds).space
    if sum(map(len, cells)) != len(space) or not (space and space <= worlds if node.partial else space == worlds):
        raise EvidenceError("the cells of an instance do not make an algebra of the right kind")
    return implies(logic, node, formula, lambda: node.body(chosen))


def cases(logic: Logic, formula: Formula) -> Formula:
    """A quantifier over finitely many values is the conjunction of its instances."""
    node = logic.nodes[max(formula, 0)]
    if not (isinstance(node, ForItems | ForAlgebras) or (isinstance(node, ForVectors) and node.binary)):
        raise EvidenceError("a quantifier that is split into cases is not finite")
    return implies(logic, node, TRUE, lambda: logic.same(formula, logic.all_of(map(node.body, members(node)))))


def members(node: ForItems | ForAlgebras | ForVectors) -> Iterator[object]:
    if isinstance(node, ForVectors):
        (frame,) = node.frames
        lists.few(2 ** len(cells_of(frame)))
        return (Vector(frame, entries) for entries in itertools.product([ZERO, ONE], repeat=width(frame)))
    return iter(node.items if isinstance(node, ForItems) else lists.algebras(node.worlds, node.partial))


def infimum(logic: Logic, formula: Formula, bound: Scalar) -> Formula:
    """The reals are complete: a set with a member and a lower bound has a greatest one, `least`."""
    node, (least,) = node_of(logic, formula, HasInfimum), witnesses(logic, formula, [LINE])[0].entries
    improper = implies(logic, (node, bound), TRUE, lambda: -TRUE)
    under, up_to = (node.some(Closure(below, (logic, bound, strict))) for strict in (True, False))
    inhabited = node.some(Closure(anything, ()))
    exists = [logic.either(-each, inhabited) for each in (formula, under, up_to)]
    exists.append(logic.either(-inhabited, under, formula))
    value = logic.same(under, logic.above(bound, least)), logic.either(-up_to, logic.at_least(bound, least))
    return logic.either(improper, logic.both(*exists, logic.either(-formula, logic.both(*value))))


# Arithmetic.


def farkas(logic: Logic, literals: Sequence[Formula], multipliers: Sequence[Real]) -> Formula:
    """Not all the inequalities hold, if positive multiples add up to `c >= 0` with c < 0, or to `0 > 0`."""
    if len(literals) != len(multipliers) or not all(multiplier > 0 for multiplier in multipliers):
        raise EvidenceError("a Farkas step needs one positive multiplier for each inequality")
    sides = [node_of(logic, abs(literal), Positive).poly for literal in literals]
    signed = [times if literal > 0 else -times for literal, times in zip(literals, multipliers, strict=True)]
    total = combination(zip(signed, sides, strict=True)).value()
    if total is None or total > 0 or (total == 0 and not any(literal > 0 for literal in literals)):
        raise EvidenceError("the multipliers of a Farkas step do not lead to a contradiction")
    return -logic.all_of(literals)


def product(logic: Logic, p: Poly, q: Poly) -> Formula:
    """The sign of a product is that of its factors. This covers squares, and the cofactors of equations."""
    (p_up, p_down), (q_up, q_down), (up, down) = ((logic.positive(x), logic.positive(-x)) for x in (p, q, p * q))
    alike = logic.either(logic.both(p_up, q_up), logic.both(p_down, q_down))
    unlike = logic.either(logic.both(p_up, q_down), logic.both(p_down, q_up))
    return logic.both(logic.same(up, alike), logic.same(down, unlike))


def atom_of(poly: Poly) -> Atom:
    atoms = tuple(poly.atoms())
    if len(atoms) != 1 or poly.terms != {atoms: ONE}:
        raise EvidenceError("a polynomial stands where an atom must")
    return atoms[0]


def definition(logic: Logic, atom: Poly) -> Formula:
    """What an atom stands for."""
    match logic.atoms[atom_of(atom)]:
        case Choice(condition, then, otherwise):
            branches = (condition, then), (-condition, otherwise)
            return logic.all_of(logic.either(-test, logic.zero(atom - value)) for test, value in branches)
        case Root(poly, index):
            signs = (logic.same(logic.positive(x), logic.positive(y)) for x, y in ((atom, poly), (-atom, -poly)))
            real = TRUE if index % 2 else -logic.positive(-poly)
            return logic.both(*signs, logic.either(-real, logic.zero(multiplied([atom] * index) - poly)))
        case Inverse(poly):
            zero = logic.zero(poly)
            return logic.both(logic.either(zero, logic.zero(atom * poly - UNIT)), logic.either(-zero, logic.zero(atom)))
        case Witness(binary=True) | Same():
            return logic.either(logic.zero(atom), logic.zero(atom - UNIT))
        case Exponential(poly):
            return _has_logarithm(logic, atom, poly)
        case Power(base, exponent):
            above = logic.either(-logic.positive(base), _has_logarithm(logic, atom, exponent * log(logic, base)))
            at_zero = logic.choice(logic.zero(exponent), UNIT, constant(ZERO))
            return logic.both(above, logic.either(-logic.zero(base), logic.zero(atom - at_zero)))
        case Product(sort, poly):
            tests = logic.positive(poly), -logic.positive(-poly), -logic.zero(poly)
            up, not_down, not_0 = (logic.every(sort, test) for test in tests)
            above = logic.either(-up, _has_logarithm(logic, atom, logic.sum_over(sort, log(logic, poly))))
            at_least_0 = logic.either(-not_down, -logic.positive(-atom))
            return logic.both(above, at_least_0, logic.same(not_0, -logic.zero(atom)))
        case Least(sort, guard, poly):
            orders = -TRUE, -logic.positive(atom - poly), logic.positive(poly - atom)
            none, bound, missed = (logic.every(sort, logic.either(-guard, each)) for each in orders)
            return logic.both(bound, logic.either(none, -missed))
    raise EvidenceError("this atom has no definition")


def log(logic: Logic, poly: Poly) -> Poly:
    value = poly.value()
    return constant(numbers.logarithm(value)) if value is not None and value > 0 else logic.atom(Logarithm(poly))


def _has_logarithm(logic: Logic, x: Poly, value: Poly) -> Formula:
    return logic.both(logic.positive(x), logic.zero(log(logic, x) - value))


def logarithm_of_product(logic: Logic, x: Poly, y: Poly) -> Formula:
    law = logic.zero(log(logic, x * y) - log(logic, x) - log(logic, y))
    return logic.either(-logic.positive(x), -logic.positive(y), law)


def tangent(logic: Logic, x: Poly, y: Poly) -> Formula:
    """The logarithm of x lies below the tangent at y, and touches it only at y. So it is an increasing function."""
    rise = log(logic, x) - log(logic, y)
    touches = logic.both(logic.zero(x - y), logic.zero(rise))
    signs = [logic.same(logic.positive(a), logic.positive(b)) for a, b in ((rise, x - y), (-rise, y - x))]
    law = logic.both(*signs, logic.either(touches, logic.positive(x - y - y * rise)))
    return logic.either(-logic.positive(x), -logic.positive(y), law)


def pade(logic: Logic, x: Poly) -> Formula:
    """log x <= (x - 1)(x + 5) / (4x + 2). The gap is 0 at 1, and its slope is (x - 1)^3 / (x (2x + 1)^2)."""
    gap = (x - UNIT) * (x + constant(5 * ONE)) - (constant(4 * ONE) * x + constant(2 * ONE)) * log(logic, x)
    return logic.either(-logic.positive(x), -logic.positive(-gap))


# Any size; see NOTE(sorts).


def index(logic: Logic, formula: Formula, label: int) -> Formula:
    """What holds at every member of a sort holds at this one."""
    node = node_of(logic, formula, Every)
    return logic.either(-formula, logic.formula_at(node.body, node.sort, label))


def index_witness(logic: Logic, formula: Formula) -> Formula:
    """What does not hold at every member fails at the one that is labelled by the formula."""
    node = node_of(logic, formula, Every)
    return logic.either(formula, -logic.formula_at(node.body, node.sort, formula))


def summation(logic: Logic, sort: int, poly: Poly, label: int) -> Formula:
    """A sum with no negative term is at least each of its terms."""
    rest = logic.sum_over(sort, poly) - logic.poly_at(poly, sort, label)
    return logic.either(-logic.every(sort, -logic.positive(-poly)), -logic.positive(-rest))


def exchange(logic: Logic, first: int, second: int, poly: Poly) -> Formula:
    """Two sums can be taken in either order."""
    one, other = (logic.sum_over(a, logic.sum_over(b, poly)) for a, b in ((first, second), (second, first)))
    return logic.zero(one - other)


def algebra_witness(logic: Logic, formula: Formula) -> Formula:
    """What does not hold of all algebras fails of one whose cells are the sort that is numbered by the formula."""
    node = node_of(logic, formula, ForAlgebras)
    if not isinstance(node.worlds, Sort):
        raise EvidenceError("the algebras on a given number of worlds are split into cases")
    holds = logic.atom(Witness(formula, 0, True, ((formula, CURRENT), (WORLDS, CURRENT))))
    spare = logic.sum_over(formula, holds) - UNIT  # at a world: how many cells hold it, less 1
    disjoint = logic.every(WORLDS, -logic.positive(spare) if node.partial else logic.zero(spare))
    inhabited = logic.every(formula, logic.positive(logic.sum_over(WORLDS, holds)))
    frame = Sort(formula, Quotient(holds))
    return implies(logic, node, -formula, lambda: logic.both(disjoint, inhabited, -node.body(frame)))


# Propositional logic.


def propagation(logic: Logic, known: set[Formula], clause: Sequence[Formula], cited: Sequence[Formula]) -> Formula:
    """Reverse unit propagation. Suppose the clause false: then the cited conjunctions, in turn, lead to a clash."""
    true = {-literal for literal in clause}

    def holds(literal: Formula) -> bool:
        return literal in true or literal in known or literal == TRUE

    found = [TRUE, *true]
    for formula in cited:
        parts = node_of(logic, formula, Conjunction).parts
        unsettled = [part for part in parts if not holds(part)]
        if holds(formula):
            new = unsettled
        elif not unsettled or (any(holds(-part) for part in unsettled) and not holds(-formula)):
            new = [-formula if unsettled else formula]
        else:
            new = [-unsettled[0]] if len(unsettled) == 1 and holds(-formula) else []
        true.update(new)
        found += new
    if not any(holds(-literal) for literal in found):
        raise EvidenceError("a propagation step leaves a case open")
    return logic.any_of(clause)
