"""`=`, `in`, `subset` and the connectives, on every kind that has them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from operator import attrgetter

from verifier.core.errors import Undecided
from verifier.elaborate.arithmetic import order
from verifier.elaborate.choices import branching, provided, through
from verifier.elaborate.formulas import FALSE, FINEST, NO_WORLDS, OMEGA, across, apply, arguments, both, joined, mutual
from verifier.elaborate.formulas import TRUE, surely_has_value
from verifier.elaborate.kinds import Sets, as_algebra, as_assessment, as_claim, as_event, as_list, as_number, as_set
from verifier.elaborate.kinds import as_sets, as_world, common_frame, meeting, placed, single
from verifier.elaborate.lists import despite, fold, leaves, length, listed, mapped, packed, run_over, settled, zipped
from verifier.elaborate.quantifiers import Test, defined, each_of, listing, needing, quantify, varying_event
from verifier.elaborate.values import SETS, VECTORS, Assessment, Choice, Domain, Empty, Family, Function, Items, Role
from verifier.elaborate.values import Text, Typed, Value, kind_of, mismatch, noun, remembered
from verifier.kernel.terms import ALGEBRA, CLAIM, CREDAL, EVENT, GAMBLE, GAMBLES, NUMBER, PROBABILITY, VALUES, Binder
from verifier.kernel.terms import Constant, Listed, Op, SetOf, Term, Variable
from verifier.lang import mistakes

_NUMERIC = (NUMBER, *VECTORS)


def _are_events(values: Sequence[Value]) -> bool:
    return all(kind_of(value) is EVENT or isinstance(value, Empty) for value in values)


def _are_families(values: Sequence[Value]) -> bool:
    """Whether these sets are related through their members, and not as sets of numbers or gambles."""
    if any(kind_of(value) in (*SETS, *_NUMERIC) for value in values):
        return False
    return any(isinstance(each, Family | Domain | Items) or kind_of(each) is ALGEBRA for each in values)


@remembered
def equal(left: Value, right: Value) -> Term:
    pair, kinds = (left, right), {kind_of(left), kind_of(right)}
    match pair:
        case (Choice(), _) | (_, Choice()):
            return as_claim(branching(lambda *sides: Typed(equal(*sides)), *pair))
        case Items() as first, Items() as second:
            return _equal_lists(first, second)
        case Text(), Text():
            return Constant(left == right)
        case Assessment() as one, Assessment() as other:
            return _on_both_sides(one, other, equality=True)
    if kinds == {CLAIM}:
        return apply(Op.IFF, as_claim(left), as_claim(right))
    if kinds == {ALGEBRA}:
        return mutual(Op.COARSER, as_algebra(left), as_algebra(right))
    if _are_events(pair):
        return mutual(Op.ENTAILS, as_event(left), as_event(right))
    if CLAIM in kinds or any(isinstance(value, Items | Text | Assessment | Function) for value in pair):
        raise mistakes.incomparable(*map(noun, pair))
    if _are_families(pair):
        return both(subset(left, right), subset(right, left))
    if kinds <= {*_NUMERIC, EVENT}:
        return order("=", left, right)
    if ALGEBRA in kinds or kinds in ({VALUES, EVENT}, {CREDAL, EVENT}):
        raise mistakes.incomparable(*map(noun, pair))
    return mutual(Op.SUBSET, *as_sets(left, right))


def _equal_lists(left: Items, right: Items) -> Term:
    written = left.written is not None and right.written is not None
    if written and len(left.segments) != len(right.segments):
        return FALSE
    pairs = zipped([left, right])
    alike = through(lambda rows: each_of(Op.ALL, as_list(rows), lambda x: equal(*as_list(x).written or ())), pairs)
    return alike if written else both(apply(Op.EQUAL, length(left), length(right)), alike)


def _on_both_sides(left: Assessment, right: Assessment, equality: bool) -> Term:
    sides = ((left.accepted, right.accepted), (left.rejected, right.rejected))
    claims = ((mutual if equality else apply)(Op.SUBSET, *side) for side in sides)
    return needing(both(*claims), *map(Typed, (*sides[0], *sides[1])))


def subset(left: Value, right: Value) -> Term:
    pair = (left, right)
    if isinstance(left, Assessment) or isinstance(right, Assessment):
        return _on_both_sides(as_assessment(left), as_assessment(right), equality=False)
    if _are_events(pair):
        return apply(Op.ENTAILS, as_event(left), as_event(right))
    if kind_of(left) is kind_of(right) is ALGEBRA:
        if isinstance(as_algebra(left), Variable) and isinstance(as_algebra(right), Variable):  # this serves any size
            return needing(_of_every_member(left, lambda each: member(each, right)), right)
        return apply(Op.COARSER, as_algebra(left), as_algebra(right))
    if _are_families(pair) or isinstance(left, Items) or isinstance(right, Items):
        return needing(_of_every_member(left, lambda each: member(each, right)), right)
    if EVENT in map(kind_of, pair):
        raise mistakes.incomparable(*map(noun, pair))
    return apply(Op.SUBSET, *as_sets(left, right))


def _of_every_member(domain: Value, test: Test) -> Term:
    """A `forall` that was not written as one. The wrapper keeps the vacuity test from reading it as a leading one."""
    return both(quantify(Binder.FORALL, "member", domain, test))


def member(item: Value, container: Value) -> Term:
    if isinstance(item, Choice) or isinstance(container, Choice):
        return as_claim(branching(lambda *sides: Typed(member(*sides)), item, container))
    if isinstance(container, Items | Empty):
        return needing(each_of(Op.ANY, listing(container), partial(equal, item)), item)
    if isinstance(container, Family):
        options = (
            both(member(item, source), apply(Op.HOLDS, test(item))) if test else member(item, source)
            for source, test in container.parts
        )
        return needing(across(Op.ANY, CLAIM, *options), item)
    if isinstance(container, Domain):
        return _in_domain(item, container)
    if kind_of(container) is EVENT:
        if world := as_world(item):
            inside = isinstance(world, Variable) and varying_event(container)
            return inside(item) if inside else apply(Op.ENTAILS, world, as_event(container))
        raise mistakes.no_world(noun(item))
    if kind_of(container) is ALGEBRA:
        return apply(Op.MEASURABLE, as_event(item), as_algebra(container))
    members, item = as_set(container), single(item)
    if members.frame is None and kind_of(item) not in (*VECTORS, EVENT):
        match arguments(members.term, Op.FINITE):
            case (Listed(items=written),) if kind_of(item) is not NUMBER:
                return needing(member(item, Items(map(Typed, written))), members)
        return apply(Op.MEMBER, as_number(item), members.term)
    frame = common_frame([item, members])
    return apply(Op.MEMBER, placed(item, frame), Sets(GAMBLES, frame).term(members))


def _in_domain(item: Value, domain: Domain) -> Term:
    if domain.name == "algebras":
        return apply(Op.ENTAILS, OMEGA, apply(Op.SPACE, as_algebra(item)))
    if domain.name == "agendas":
        return apply(Op.NOT, apply(Op.ENTAILS, apply(Op.SPACE, as_algebra(item)), NO_WORLDS))
    if domain.name == "assessments":
        return needing(both(), Typed(as_assessment(item).accepted), Typed(as_assessment(item).rejected))
    if domain.name == "grid":
        return member(as_list(item), listing(domain))
    if domain.name not in ("weights", "profiles"):
        raise Undecided(f"membership of `{domain.name}` is not decided; quantify over it instead")
    items = as_list(item)
    fits = apply(Op.EQUAL, length(items), apply(Op.LENGTH, apply(Op.AGENTS)))
    if domain.guard:
        return both(fits, domain.guard(listed(items, NUMBER, as_number)))
    return both(fits, each_of(Op.ALL, items, lambda each: member(each, universe(CREDAL))))


def universe(kind: object) -> Typed:
    """`probs` or `gambles`, which take the frame of what they meet."""
    onto = partial(apply, Op.PROBS if kind == CREDAL else Op.ALL_GAMBLES)
    return Typed(onto(FINEST), FINEST, onto=onto)


def combine(conjoin: bool, items: Items) -> Value:
    """`and` or `or`: of claims, events, sets or assessments."""
    return settled(partial(_combine, conjoin), sort_of_set, items)


def sort_of_set(value: Value) -> object:
    kind = kind_of(value)
    return None if isinstance(value, Empty) else SetOf(kind) if kind in _NUMERIC and kind else kind or "no term"


def _combine(conjoin: bool, items: Items) -> Value:
    found, op = leaves(items), Op.INTERSECTION if conjoin else Op.UNION
    kinds = set(map(kind_of, found))
    if CLAIM in kinds:
        return Typed(fold(Op.ALL if conjoin else Op.ANY, items, CLAIM, as_claim))
    if any(isinstance(each, Assessment) for each in found):
        gambles = Sets(GAMBLES, FINEST)

        def side(name: str) -> Term:
            neutral = gambles.everything() if conjoin else gambles.nothing()
            return fold(op, items, GAMBLES, lambda each: attrgetter(name)(as_assessment(each)), neutral)

        return Assessment(side("accepted"), side("rejected"))
    if all(isinstance(each, Empty) for each in found):
        return despite(found[0] if found else Empty(), items)
    if _are_events(found):
        events, op = listed(items, EVENT, as_event), Op.CONJUNCTION if conjoin else Op.DISJUNCTION
        return Typed(joined(op, *events.items) if isinstance(events, Listed) else apply(op, events))
    if _are_families(found):
        return of_families(_combine_families(conjoin, items), items)
    if {GAMBLE, EVENT} & kinds and GAMBLES not in kinds:
        raise mismatch(next(each for each in found if kind_of(each) is not EVENT), "an event")
    sets = meeting(found)
    result = fold(op, items, sets.kind, sets.term, sets.everything() if conjoin else sets.nothing())
    if conjoin and sets.kind == GAMBLES and {CREDAL, PROBABILITY} & set(map(kind_of, items.segments)):
        result = apply(Op.AMONG, Sets(CREDAL, sets.frame).everything(), result)
    return Typed(result, sets.frame)


def of_families(result: Family, operands: Items) -> Value:
    """It has no value where an algebra among the operands has none, though a test of its members would only fail."""

    def condition(operand: Value) -> Term:
        doubtful = isinstance(operand, Typed) and operand.term.type is ALGEBRA and not surely_has_value(operand.term)
        return defined(operand) if doubtful else TRUE

    if all(condition(each) is TRUE for each in leaves(operands)):
        return result
    return provided(result, each_of(Op.ALL, operands, partial(through, condition)))


def _combine_families(conjoin: bool, items: Items) -> Family:
    if conjoin:
        if isinstance(first := items.segments[0], Value):
            return Family(((first, lambda x: each_of(Op.ALL, Items(items.segments[1:]), partial(member, x))),))
        return Family(((_combine_families(False, items), lambda x: each_of(Op.ALL, items, partial(member, x))),))
    if items.written is not None:
        return Family(tuple(p for x in items.written for p in (x.parts if isinstance(x, Family) else [(x, None)])))
    lists = packed(mapped(items, partial(branching, listing)))
    members = packed(as_list(lists.sample))
    return Family(((run_over(apply(Op.CONCATENATE, *lists.domains), members.item, False), None),))


def complement(value: Value) -> Value:
    if kind_of(value) is CLAIM:
        return Typed(apply(Op.NOT, as_claim(value)))
    if _are_events([value]):
        return Typed(apply(Op.NEGATION, as_event(value)))
    if kind_of(value) is ALGEBRA or (isinstance(value, Family) and _holds_events(value)):
        outside = Family(((Typed(FINEST), lambda each: apply(Op.NOT, member(each, value))),))
        return of_families(outside, Items([value]))
    if kind_of(value) in (NUMBER, GAMBLE):
        raise mismatch(value, "a claim")
    members = as_set(value)
    kind, onto = members.term.type, members.onto
    others = Sets(kind, members.frame).complement(members.term)
    role = Role.COMPLEMENT if kind == VALUES else Role.PLAIN
    return Typed(others, members.frame, role, onto and (lambda frame: Sets(kind, frame).complement(onto(frame))))


def _holds_events(source: Value) -> bool:
    if isinstance(source, Family):
        return all(_holds_events(inner) for inner, _ in source.parts)
    return _are_events(leaves(source)) if isinstance(source, Items) else kind_of(source) is ALGEBRA


def conditional(op: Op, left: Value, right: Value) -> Typed:
    """IMPLIES or IFF: of two claims, or of two events."""
    if not _are_events([left]):
        return Typed(apply(op, as_claim(left), as_claim(right)))
    first, second = as_event(left), as_event(right)
    forwards = joined(Op.DISJUNCTION, apply(Op.NEGATION, first), second)
    backwards = joined(Op.DISJUNCTION, apply(Op.NEGATION, second), first)
    return Typed(forwards if op is Op.IMPLIES else joined(Op.CONJUNCTION, forwards, backwards))


def is_empty(value: Value) -> Term:
    if _are_events([value]):
        return apply(Op.ENTAILS, as_event(value), NO_WORLDS)
    if _are_families([value]):
        return _of_every_member(value, lambda _: FALSE)
    return apply(Op.EMPTY, as_set(value).term)
