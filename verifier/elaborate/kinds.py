"""Reading a value as the kind that an operation requires, and bringing values onto one frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from verifier.core.errors import Undecided
from verifier.elaborate.choices import through
from verifier.elaborate.formulas import FINEST, NO_WORLDS, ONE, across, apply, arguments, mutual, size, worlds_of
from verifier.elaborate.lists import fold, leaves
from verifier.elaborate.values import SETS, VECTORS, Assessment, Comprehension, Empty, Family, Items, Quantity, Role
from verifier.elaborate.values import Typed, Value, kind_of, mismatch, noun, role_of
from verifier.kernel.terms import ALGEBRA, CLAIM, CREDAL, EVENT, GAMBLE, GAMBLES, NUMBER, PROBABILITY, VALUES, Op, SetOf
from verifier.kernel.terms import Term, Type
from verifier.lang import mistakes


def exactly(kind: Type, value: Value) -> Term:
    if not isinstance(value, Typed) or value.term.type != kind:
        raise mismatch(value, noun(kind))
    return value.term


def as_claim(value: Value) -> Term:
    return through(lambda branch: exactly(CLAIM, branch), value)


def as_algebra(value: Value) -> Term:
    return exactly(ALGEBRA, value)


def as_number(value: Value) -> Term:
    return exactly(NUMBER, single(value) if kind_of(value) == VALUES else value)


def may_be_event(value: Value) -> bool:
    return kind_of(value) is EVENT or (isinstance(value, Empty) and value.may_be_event)


def as_event(value: Value) -> Term:
    if isinstance(value, Family):
        raise mistakes.family_for_event()
    return NO_WORLDS if isinstance(value, Empty) else exactly(EVENT, value)


def as_world(value: Value) -> Term | None:
    """An event that is bad input unless it holds one world. None if it is not of a kind to serve as a world."""
    if not isinstance(value, Typed) or value.term.type is not EVENT:
        return None
    event, literal = value.term, worlds_of(value.term)
    if value.role is Role.WORLD or (literal and len(literal) == 1):
        return event
    if literal is not None or arguments(event, Op.SPACE) == (FINEST,) or (event.free and value.role is not Role.CELL):
        return None
    return apply(Op.PROVIDED, event, apply(Op.REQUIRED, apply(Op.EQUAL, size(event), ONE)))


def as_list(value: Value) -> Items:
    if isinstance(value, Comprehension):
        raise Undecided("a list here would be too long to write out")
    if not isinstance(value, Items):
        raise mismatch(value, "a list")
    return value


def as_assessment(value: Value) -> Assessment:
    if not isinstance(value, Assessment):
        raise mismatch(value, "an assessment")
    return value


def single(value: Value) -> Value:
    """A set of one member serves where a number, a probability or a gamble is required."""
    if not isinstance(value, Typed) or value.term.type not in SETS:
        return value
    onto = value.onto if value.role is Role.LITERAL else None
    role = value.role if value.role in (Role.WEIGHTED, Role.LITERAL) else Role.PLAIN
    return Typed(apply(Op.ONLY, value.term), value.frame, role, onto and (lambda frame: apply(Op.ONLY, onto(frame))))


def as_credence(value: Value) -> Typed:
    if isinstance(value, Empty | Family):
        value = as_set(value, CREDAL)
    if not isinstance(value, Typed) or value.term.type not in (PROBABILITY, CREDAL):
        raise mismatch(value, mistakes.CREDENCE)
    return value


def is_weighted(value: Value) -> bool:
    return kind_of(value) in (PROBABILITY, CREDAL) or role_of(value) is Role.WEIGHTED


def common_frame(values: Sequence[Value]) -> Term:
    """The coarsest frame among the values."""
    found = FINEST
    for frame in dict.fromkeys(each.frame for each in values if isinstance(each, Typed)):
        if frame and frame is not FINEST:
            found = frame if found is FINEST else apply(Op.IF, apply(Op.COARSER, frame, found), frame, found)
    return found


def placed(value: Value, frame: Term) -> Term:
    """A gamble or probability on the frame. An event is its indicator, and a number a constant."""
    value = single(value)
    if isinstance(value, Quantity):
        raise mistakes.quantity_for_gamble()
    if isinstance(value, Empty | Family) or kind_of(value) is EVENT:
        return apply(Op.INDICATOR, as_event(value), frame)
    if not isinstance(value, Typed) or value.term.type not in (*VECTORS, NUMBER):
        raise mismatch(value, "a number, an event or a gamble")
    return apply(Op.SPREAD, value.term, frame) if value.term.type is NUMBER else reframed(value, frame)


def reframed(value: Typed, frame: Term) -> Term:
    """Probabilities are restricted. Most other values are bad input on another algebra than their own."""
    term, own = value.term, value.frame
    assert own is not None
    if own is frame:
        return term
    if value.onto:
        return value.onto(frame)
    if value.role is Role.MIXED:
        raise Undecided("an `if` decides how a gamble here is brought onto a coarser algebra")
    if term.type is PROBABILITY:
        return marginal(term, frame)
    if term.type is GAMBLE and value.role is Role.WEIGHTED:
        inside = across(Op.MULTIPLY, GAMBLE, term, apply(Op.INDICATOR, apply(Op.SPACE, frame), own))
        return apply(Op.PROVIDED, apply(Op.MARGINAL, term, frame), apply(Op.EQUAL, term, inside))
    return apply(Op.PROVIDED, term, apply(Op.REQUIRED, mutual(Op.COARSER, own, frame)))


def marginal(credence: Term, frame: Term) -> Term:
    """Has no value where the frame leaves out a world that has weight."""
    if credence.type is PROBABILITY:
        return apply(Op.PROB, apply(Op.MARGINAL, credence, frame))
    return apply(Op.CREDAL_SET, apply(Op.MARGINALS, credence, frame))


class Sets(NamedTuple):
    """The kind and the frame on which some sets meet."""

    kind: Type
    frame: Term | None

    def everything(self) -> Term:
        if self.frame is None:
            return apply(Op.REALS)
        return apply(Op.PROBS if self.kind == CREDAL else Op.ALL_GAMBLES, self.frame)

    def complement(self, members: Term) -> Term:
        """That of a credal set is taken among the probabilities."""
        others = apply(Op.COMPLEMENT, members)
        return apply(Op.AMONG, self.everything(), others) if self.kind == CREDAL else others

    def nothing(self) -> Term:
        return self.complement(Sets(GAMBLES, self.frame).everything())

    def term(self, value: Value) -> Term:
        """A lone number or gamble is a set of one. A credal set stays one among sets of gambles."""
        content, frame = _content(value), self.frame
        if isinstance(content, Items):
            return self.finite(content)
        if frame is None:
            return content.term
        if content.role is Role.COMPLEMENT:
            raise mistakes.ambiguous_complement()
        return apply(Op.SPREADS, content.term, frame) if content.frame is None else reframed(content, frame)

    def finite(self, members: Items) -> Term:
        frame = self.frame
        if not members.segments:
            return self.nothing()
        if frame is None:
            return fold(Op.FINITE, members, NUMBER, as_number, self.nothing())
        kind = PROBABILITY if _member_kinds(leaves(members)) == {PROBABILITY} else GAMBLE
        return fold(Op.FINITE, members, kind, lambda each: placed(each, frame), self.nothing())


def _content(value: Value) -> Typed | Items:
    """The set as a term, or the list of its members."""
    if isinstance(value, Typed) and value.term.type in SETS:
        return value
    if isinstance(value, Empty) or (isinstance(value, Typed) and worlds_of(value.term) == frozenset()):
        return Items(())
    if isinstance(value, Family) and (members := value.listed()):
        return members
    if kind_of(value) is EVENT:
        if world := as_world(value):
            return Items([Typed(world)])
        raise mistakes.event_for_set()
    if kind_of(value) not in (NUMBER, *VECTORS):
        raise mismatch(value, "a set")
    return Items([value])


def _member_kinds(values: Sequence[Value]) -> set[Type | None]:
    return {kind.item if isinstance(kind, SetOf) else kind for kind in map(kind_of, values)}


def meeting(values: Sequence[Value], default: Type = GAMBLES) -> Sets:
    """Where these sets meet. `{}` takes the kind of the others, or else `default`."""
    flat = [x for each in map(_content, values) for x in (leaves(each) if isinstance(each, Items) else [each])]
    kinds = _member_kinds(flat)
    if kinds == {NUMBER, PROBABILITY}:
        raise mismatch(next(each for each in flat if kind_of(each) in (CREDAL, PROBABILITY)), "a number")
    kind = default if not kinds else VALUES if kinds == {NUMBER} else CREDAL if kinds == {PROBABILITY} else GAMBLES
    return Sets(kind, None if kind == VALUES else common_frame(flat))


def as_sets(*values: Value) -> list[Term]:
    return list(map(meeting(values).term, values))


def as_set(value: Value, default: Type = GAMBLES) -> Typed:
    content, sets = _content(value), meeting([value], default)
    if isinstance(content, Typed):
        return content
    if any(role_of(each) is Role.LITERAL for each in leaves(content)):
        return Typed(sets.term(value), sets.frame, Role.LITERAL, lambda frame: Sets(sets.kind, frame).term(value))
    return Typed(sets.term(value), sets.frame)


def as_gambles(value: Value) -> Typed:
    """A set of gambles, where a number is a constant gamble."""
    sets = meeting([value, Typed(apply(Op.ALL_GAMBLES, FINEST), FINEST)])
    return Typed(sets.term(value), sets.frame)
