"""The rules for sets that have no formula: any set of gambles, and the hull or the cone of such a set."""

from collections.abc import Sequence

from verifier.core.errors import EvidenceError
from verifier.core.numbers import ONE, ZERO
from verifier.core.polynomials import Scalar, minus, plus
from verifier.kernel.logic import TRUE, Belongs, Closure, Formula, ForSets, Logic
from verifier.kernel.rules import as_vectors, implies, node_of
from verifier.kernel.set_operations import posi
from verifier.kernel.sets import Hull, Point, Posi, Set, Shape, Test, Unknown, bounded, complement, exists, member
from verifier.kernel.sets import union
from verifier.kernel.vectors import LINE, Vector, everywhere, mixture, scaled

Entries = Sequence[Scalar]


def set_instance(logic: Logic, formula: Formula, chosen: tuple[int, int, Sequence[Entries]]) -> Formula:
    """What holds of all sets holds of a finite one, of its `posi`, and of their complements."""
    node, (cone, outside, values) = node_of(logic, formula, ForSets), chosen
    s = union(node.frame, (Point(node.frame, x) for x in as_vectors([node.frame] * len(values), values)))
    s = posi(s) if cone else s
    return implies(logic, (node, s), formula, lambda: node.body(complement(s) if outside else s))


def set_witness(logic: Logic, formula: Formula) -> Formula:
    node = node_of(logic, formula, ForSets)
    return implies(logic, node, -formula, lambda: -node.body(Unknown(node.frame, formula)))


def congruence(logic: Logic, first: Formula, second: Formula) -> Formula:
    """Equal vectors are in the same sets."""
    one, other = node_of(logic, first, Belongs), node_of(logic, second, Belongs)
    if one.set != other.set or not (isinstance(one.vector, Vector) and isinstance(other.vector, Vector)):
        raise EvidenceError("two memberships are not of one set")
    equal = everywhere(logic, logic.equal, one.vector, other.vector)
    return implies(logic, (one, other), equal, lambda: logic.same(first, second))


def combination(logic: Logic, formula: Formula, terms: Sequence[tuple[Scalar, Entries]]) -> Formula:
    """A hull or a cone holds the combinations of its members and generators."""
    s, x = _generated(logic, formula)
    if not terms:
        raise EvidenceError("a combination has no term")
    weights, ys = tuple(weight for weight, _ in terms), as_vectors([s.frame] * len(terms), [y for _, y in terms])

    def conclusion() -> Formula:
        facts = [logic.above(weight, ZERO) for weight in weights]
        facts += (logic.either(member(logic, s.inner, y), member(logic, s, y)) for y in ys)
        facts.append(logic.equal(plus(*weights), ONE) if isinstance(s, Hull) else TRUE)
        facts.append(everywhere(logic, logic.equal, x, mixture(weights, ys)))
        return logic.either(-logic.all_of(facts), formula)

    return implies(logic, (s, x, weights, ys), TRUE, conclusion)


def induction(logic: Logic, formula: Formula, subject: Formula, factor: Scalar) -> Formula:
    """If a member of a hull or a cone passes a test, then some combination of generators is the first to pass it.

    The test is to be this member; or that of a quantifier over a set; or to leave another set, times the factor.
    """
    s, x = _generated(logic, formula)
    match node := logic.nodes[max(subject, 0)]:
        case _ if subject == formula:
            test = Closure(everywhere, (logic, logic.equal, x))
        case _ if (found := bounded(node)) and found[0].frame == s.frame:
            test = found[1]
        case Belongs(Shape(s.frame) as other):
            test = Closure(_leaves, (logic, other, factor))
        case _:
            raise EvidenceError("an induction has no test of the members")
    first, frames = Closure(_is_first, (logic, s, test)), [LINE, s.frame, s.frame]
    return implies(logic, (x, first), formula, lambda: logic.either(-test(x), exists(logic, frames, first)))


def _leaves(logic: Logic, s: Set, factor: Scalar, x: Vector) -> Formula:
    return -member(logic, s, scaled(factor, x))


def _is_first(logic: Logic, s: Hull | Posi, test: Test, share: Vector, generator: Vector, rest: Vector) -> Formula:
    (t,), mixing = share.entries, isinstance(s, Hull)
    whole = mixture([t, minus(ONE, t) if mixing else ONE], [generator, rest])
    step = logic.both(logic.above(ONE, t) if mixing else TRUE, member(logic, s, rest), -test(rest), test(whole))
    passes = logic.either(test(generator if mixing else scaled(t, generator)), step)
    return logic.both(logic.above(t, ZERO), member(logic, s.inner, generator), passes)


def _generated(logic: Logic, formula: Formula) -> tuple[Hull | Posi, Vector]:
    node = node_of(logic, formula, Belongs)
    if not (isinstance(node.set, Hull | Posi) and isinstance(node.vector, Vector)):
        raise EvidenceError("a rule about hulls and cones is applied to another set")
    return node.set, node.vector
