"""Terms to formulas that hold for any number of worlds. The formulas are weaker, so only "impossible" carries over.

A credal set is a union of hulls of generic corners, an intersection of such, or all probabilities. What those corners
do not settle becomes a truth value of its own.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from itertools import product as choices
from typing import Any, NamedTuple

from verifier.core.clock import Clock
from verifier.core.errors import Undecided
from verifier.core.terms import SET_KINDS, Kind, Op, Term
from verifier.encode import quotients as q
from verifier.encode import ranging, shapes
from verifier.encode.encoder import Encoder, Members
from verifier.encode.formulas import (
    TRUE,
    Formula,
    atom,
    both,
    conjunction,
    disjunction,
    either,
    implies,
    negation,
    raw_atom,
)
from verifier.encode.polynomials import ONE, ZERO, Poly, of, total, variables
from verifier.encode.quotients import Quotient
from verifier.encode.sums import Sums

_SIZED = "the claim has a step that depends on the number of worlds"
_POINTWISE = {Op.ADD, Op.MULTIPLY, Op.DIVIDE, Op.POWER, Op.MINIMUM, Op.MAXIMUM, Op.IF, Op.UNION, Op.INTERSECTION}
Corners = frozenset[Quotient]
Polytopes = frozenset[Corners]


class Meet(NamedTuple):
    """The intersection of some sets; of none, all probabilities."""

    parts: frozenset[Any]


class GenericEncoder(Encoder):
    """`base` is the frame of the worlds in the terms. `aliases` names variables that are known to equal others."""

    def __init__(self, base: Term, clock: Clock, sums: Sums, aliases: Mapping[Poly, Poly]) -> None:
        super().__init__(1, clock, None)
        self.base, self.sums, self.aliases = base, sums, aliases
        self._unknowns: dict[Hashable, Formula] = {}

    def _on_worlds(self, term: Term) -> bool:
        return term.frame is not None and (term.frame.key == self.base.key or term.frame.open)

    def width(self, term: Term) -> int:
        return 1 if self._on_worlds(term) else term.dimension

    def member(self, domain: Term) -> tuple[Any, Formula]:
        """A variable over a whole domain, and what is known of it."""
        if domain.kind is Kind.ALGEBRAS and not domain.data:
            return None, TRUE
        if domain.kind is Kind.ALGEBRA and (domain.key == self.base.key or domain.op is Op.VARIABLE):
            return Quotient((self.sums.gamble(binary=True),)), TRUE
        if domain.op not in (Op.UNIVERSE, Op.ORTHANT):
            raise Undecided(_SIZED)
        credal, orthant = domain.kind is Kind.CREDAL, domain.op is Op.ORTHANT
        if not self._on_worlds(domain):
            return q.of_symbols(variables(domain.dimension, simplex=credal)), TRUE
        gamble = self.sums.gamble(nonnegative=orthant, probability=credal)
        return Quotient((gamble,)), atom(self.sums.over_worlds(gamble), ">") if orthant else TRUE

    def _unknown(self, key: Hashable, *points: Quotient) -> Formula:
        for point in points:
            self.sums.require_fixed(point.top.free | point.bottom.free | point.defined.free)
        return self._unknowns.setdefault(key, raw_atom(of(variables(1)[0]), ">"))

    def _some(self, binder: Term, value: bool, met: bool) -> Formula:
        domain = binder.args[0]
        if domain.kind is Kind.VALUES or domain.kind not in SET_KINDS or isinstance(self.value(domain).shape, Meet):
            raise Undecided(_SIZED)

        def in_hull(corners: list[Quotient]) -> Formula:
            def test(shares: Quotient) -> Formula:
                self.sums.bound.update(*(share.free for share in shares.tops))
                top, bottom = (
                    total(share * part for share, part in zip(shares.tops, parts, strict=True))
                    for parts in ([x.top for x in corners], [x.bottom for x in corners])
                )
                found = self.holds(
                    binder.data(domain.member(Op.VARIABLE, q.quotient([top], bottom.on_simplex()))), value
                )
                return found if met else negation(found)

            if any(corner.defined is not TRUE for corner in corners):
                raise Undecided(_SIZED)
            return ranging.some(shapes.shape("simplex", len(corners)), test) if corners else negation(TRUE)

        return disjunction(in_hull(_in_order(corners)) for corners in _in_order(self.value(domain).shape))

    def _atom(self, term: Term) -> Formula:
        first, last = term.args[0], term.args[-1]
        if all(arg.kind in (Kind.NUMBER, Kind.VALUES) for arg in term.args):
            return super()._atom(term)
        if not all(arg.frame is None or arg.frame.key == self.base.key or arg.kind is Kind.EVENT for arg in term.args):
            raise Undecided(_SIZED)
        if term.op is Op.COMPARE or (term.op in (Op.EQUAL, Op.SUBSET) and first.kind is Kind.EVENT):
            relation = term.data or ("=" if term.op is Op.EQUAL else "<=")
            return self.sums.everywhere(q.compare(self.value(first), relation, self.value(last)))
        if last.kind not in SET_KINDS:
            raise Undecided(_SIZED)
        outer = self.value(last).shape
        if term.op is Op.MEMBER and first.kind is Kind.PROBABILITY:
            return self._subset(_polytope([self.value(first)._replace(defined=TRUE)]), outer)
        if term.op is Op.CONVEX and not isinstance(outer, Meet) and len(outer) < 2:
            return TRUE
        if term.op is Op.EMPTY and not isinstance(outer, Meet):
            return conjunction(negation(corner.defined) for corners in outer for corner in corners)
        if term.op not in (Op.EQUAL, Op.SUBSET) or first.kind is not Kind.CREDAL:
            raise Undecided(_SIZED)
        inner = self.value(first).shape
        return both(self._subset(inner, outer), self._subset(outer, inner) if term.op is Op.EQUAL else TRUE)

    def _subset(self, inner: Polytopes | Meet, outer: Polytopes | Meet) -> Formula:
        if isinstance(outer, Meet):
            return conjunction(self._subset(inner, part) for part in _in_order(outer.parts))
        if self.sums.bound and (isinstance(inner, Meet) or len(outer) != 1):
            raise Undecided(_SIZED)
        if isinstance(inner, Meet):
            within_any = [self._subset(part, outer) for part in _in_order(inner.parts)]
            return either(*within_any, self._unknown((inner, outer)))

        def within(corners: Corners, hull: Corners) -> Formula:
            others = _in_order(corners - hull)
            return conjunction(implies(x.defined, self._unknown((x, hull), x, *hull)) for x in others)

        return conjunction(
            either(
                *(within(corners, hull) for hull in _in_order(outer)),
                self._unknown((corners, outer)) if len(outer) != 1 else negation(TRUE),
            )
            for corners in _in_order(inner)
        )

    def _constant(self, term: Term, data: Any) -> Any:
        if term.kind is Kind.PROBABILITY:  # `uniform`, for which any probability may stand
            return Quotient((self.sums.gamble(probability=True),))
        if term.kind is Kind.EVENT and len(data) in (0, len(self.base.data)):
            return Quotient((ONE if data else ZERO,))
        if term.kind is not Kind.NUMBER:
            raise Undecided(_SIZED)
        return super()._constant(term, data)

    def _value(self, term: Term) -> Any:
        if term.op is Op.VARIABLE and isinstance(term.data, Quotient) and term.data.top in self.aliases:
            return term.data._replace(tops=(self.aliases[term.data.top],))
        return super()._value(term)

    def _quotient(self, term: Term) -> Quotient:
        op, over_worlds = term.op, self.sums.over_worlds
        if term.frame is None and all(not self._on_worlds(arg) for arg in term.args):
            return super()._quotient(term)
        if not all(self._on_worlds(each) or each.frame is None for each in (term, *term.args)) or op is Op.SELECT:
            raise Undecided(_SIZED)
        if op in _POINTWISE or op is Op.COMPLEMENT:
            result = super()._quotient(term)
            # A quotient has one bottom and one condition for all worlds.
            if not self.sums.varying.isdisjoint(result.bottom.free):
                raise Undecided(_SIZED)
            return result._replace(defined=self.sums.everywhere(result.defined))
        x = self.value(term.args[0])
        if not isinstance(x, Quotient):
            raise Undecided(_SIZED)
        if op is Op.INDICATOR or (op is Op.MARGINAL and term.frame and term.frame.open):
            return x
        if op is Op.EXPECT:
            return self._expectation(x, self.value(term.args[1]))
        nonnegative = self.sums.everywhere(atom(x.top, ">="))
        if op is Op.LIKELIHOOD:
            return x.requiring(nonnegative)
        if op is Op.PROB:
            fits = both(nonnegative, atom(over_worlds(x.top) - x.bottom, "="))
            if fits is TRUE or not (term.frame and term.frame.open):
                return x.requiring(fits)
        if op is Op.NORMALIZE and nonnegative is TRUE:
            return self._normalized(x)
        raise Undecided(_SIZED)

    def _expectation(self, masses: Quotient, payoffs: Quotient) -> Quotient:
        top = self.sums.over_worlds(masses.top * payoffs.top)
        return q.quotient([top], masses.bottom * payoffs.bottom, both(masses.defined, payoffs.defined))

    def _normalized(self, x: Quotient) -> Quotient:
        """Of a gamble that is nowhere negative."""
        mass = self.sums.over_worlds(x.top)
        return q.quotient(x.tops, mass, both(x.defined, atom(mass, ">")))

    def _set(self, term: Term) -> Members:
        op = term.op
        if term.kind is Kind.VALUES and op not in (Op.VALUES, Op.BUILDER):
            return super()._set(term)
        lifted = term.frame is not None and term.frame.open
        if op is Op.UNIVERSE and term.kind is Kind.CREDAL and not lifted:
            return Members(Meet(frozenset()))  # type: ignore[arg-type]
        if (op is not Op.VALUES and not self._on_worlds(term)) or op in (Op.IF, Op.BUILDER, Op.EXTENSION, Op.AGENT):
            raise Undecided(_SIZED)
        values = [self.value(arg) for arg in term.args]
        args: list[Any] = [x.shape if isinstance(x, Members) else x._replace(defined=TRUE) for x in values]
        if op is Op.INTERSECTION and not lifted and all(arg.kind is Kind.CREDAL for arg in term.args):
            parts = frozenset(part for x in args for part in (x.parts if isinstance(x, Meet) else [x]))
            found: Any = next(iter(parts)) if len(parts) == 1 else Meet(parts)
        elif any(isinstance(each, Meet) for each in args):
            raise Undecided(_SIZED)
        else:
            found = self._by_corners(term, args, lifted)
        return Members(found, conjunction(each.defined for each in values))

    def _by_corners(self, term: Term, args: list[Any], lifted: bool) -> Any:
        def each(polytopes: Polytopes) -> list[list[Quotient]]:
            return [_in_order(corners) for corners in _in_order(polytopes)]

        match term.op:
            case Op.FINITE:
                return frozenset(frozenset([point]) for point in args)
            case Op.UNION:
                return frozenset().union(*args)
            case Op.HULL:
                return _polytope(frozenset().union(*args[0]))
            case Op.MARGINAL if lifted:
                return args[0]
            case Op.SCALE:
                return frozenset(frozenset(q.times(x, args[0]) for x in corners) for corners in each(args[1]))
            case Op.UPDATE:
                return frozenset(
                    frozenset(self._normalized(Quotient((x.top * args[1].top,), ONE, x.defined)) for x in corners)
                    for corners in each(args[0])
                )
            case Op.SUM if len(args) < 5:
                return frozenset(frozenset(map(q.add, choices(*parts))) for parts in choices(*map(each, args)))
            case Op.PROB if all(
                x.top.nonnegative and self.sums.over_worlds(x.top) == x.bottom
                for corners in each(args[0])
                for x in corners
            ):
                return args[0]
            case Op.VALUES:
                return shapes.of_pieces(
                    1, [[self._conditional(x, *args[1:]) for x in corners] for corners in each(args[0])]
                )
        raise Undecided(_SIZED)

    def _conditional(self, point: Quotient, gamble: Quotient, given: Quotient | None = None) -> Quotient:
        if given is None:
            return self._expectation(point, gamble)
        mass = self.sums.over_worlds(point.top * given.top)
        joint = self.sums.over_worlds(point.top * given.top * gamble.top)
        return q.quotient([joint], gamble.bottom * mass, both(point.defined, atom(mass, ">")))


def _in_order(members: frozenset[Any]) -> list[Any]:
    """Symbols are made in this order. A set's own order differs between runs, which would spoil a certificate."""

    def content(member: Any) -> list[Any]:
        if isinstance(member, Quotient):
            return [sorted(poly.terms.items()) for poly in (*member.tops, member.bottom)]
        return sorted(map(content, member))

    return sorted(members, key=content)


def _polytope(corners: Any) -> Polytopes:
    return frozenset([frozenset(corners)])
