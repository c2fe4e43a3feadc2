"""The shape that each operation on sets gives, and the numbers that can be read off a shape."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, Protocol

from verifier.core.algebra import Algebra
from verifier.core.errors import Undecided
from verifier.core.terms import Kind, Op, Term
from verifier.encode import functions, ranging, shapes
from verifier.encode import quotients as q
from verifier.encode.algebras import Carving
from verifier.encode.formulas import FALSE, Formula, both, negation
from verifier.encode.membership import contains
from verifier.encode.polynomials import ONE, ZERO, total
from verifier.encode.quotients import Quotient
from verifier.encode.shapes import Shape


class Encoding(Hashable, Protocol):
    """What the encoder lends to its part for sets."""

    worlds: int
    opaque: bool
    met_polytope: bool

    def width(self, term: Term) -> int: ...
    def holds(self, term: Term, value: bool) -> Formula: ...
    def value(self, term: Term) -> Any: ...
    def lifted(self, term: Term, value: Any) -> Any: ...


def shape_of(encoder: Encoding, term: Term, args: list[Any]) -> Shape:
    width, lifted = encoder.width(term), term.frame is not None and term.frame.open
    match term.op:
        case Op.UNIVERSE | Op.ORTHANT:
            return shapes.shape(
                "orthant" if term.op is Op.ORTHANT else "simplex" if term.kind is Kind.CREDAL else "all", width
            )
        case Op.FINITE:
            return shapes.points(width, args)
        case Op.BUILDER:
            test = lambda x: encoder.holds(term.data(term.member(Op.VARIABLE, x)), True)  # noqa: E731
            return shapes.tested(args[0], test, (term.key, encoder))
        case Op.AGENT:
            return args[0]  # type: ignore[no-any-return]
        case Op.INTERVAL:
            return shapes.of_pieces(1, [[end.requiring(q.compare(args[0], "<=", args[1])) for end in args]])
        case Op.INTERSECTION if lifted and term.frame:
            args = [shapes.shape("agreeing", width, [each], encoder.value(term.frame)) for each in args]
            return shapes.combined("intersection", args)
        case Op.UNION:
            return shapes.combined("union", args)
        case Op.INTERSECTION:
            return ranging.intersection(args)
        case Op.COMPLEMENT:
            outside = shapes.shape("outside", width, args)
            return (
                shapes.combined("intersection", [shapes.shape("simplex", width), outside])
                if term.kind is Kind.CREDAL
                else outside
            )
        case Op.HULL:
            variable = term.args[0].op is Op.FINITE and all(arg.op is Op.VARIABLE for arg in term.args[0].args)
            hideable = variable and term.kind is Kind.CREDAL and _outermost(term.args[0].args)
            encoder.met_polytope |= hideable
            if encoder.opaque and hideable:
                return shapes.shape("opaque", width, (), term.key)
            return shapes.hull(args[0])
        case Op.POSI | Op.RAYS:
            unchanged = args[0].conic and (args[0].convex or term.op is Op.RAYS)
            return args[0] if unchanged else shapes.shape(term.op.name.lower(), width, args)
        case Op.SUM:
            return shapes.summed(args)
        case Op.SCALE:
            return shapes.mapped("scaled", args[1], args[0])
        case Op.UPDATE:
            return shapes.mapped("updated", args[0], args[1])
        case Op.MARGINAL:
            if lifted:
                return encoder.lifted(term, args[0])  # type: ignore[no-any-return]
            return shapes.mapped("marginal", args[0], groups(term.args[0].algebra, term.algebra))
        case Op.EXTENSION:
            return _extension(encoder, term, *args)
        case Op.VALUES:
            given = args[2] if len(args) > 2 else None
            found = shapes.values(args[0], args[1], given)
            return (
                shapes.shape("ratios", 1, args[:1], (args[1], given)) if found is None else shapes.of_pieces(1, found)
            )
        case Op.EXTREME:
            return ranging.extreme(args[0])
        case Op.DUAL:
            return ranging.dual(args[0])
    raise AssertionError(term.op)


def _extension(encoder: Encoding, term: Term, credal: Shape, algebra: Algebra | Carving) -> Shape:
    if isinstance(algebra, Carving):
        if credal.dimension != encoder.worlds:
            raise Undecided("an extension to a variable algebra is taken of a marginal")
        return shapes.shape("agreeing", encoder.worlds, [credal], algebra)
    source = term.args[0].algebra
    totals = credal if source == algebra else shapes.mapped("marginal", credal, groups(source, algebra))
    return shapes.shape("extended", encoder.worlds, [totals], groups(term.algebra, algebra))


def _outermost(vertices: Sequence[Term]) -> bool:
    """Whether these variables are bound outside the formula, so that the set of them is one fixed set."""
    return all(symbol.outermost for vertex in vertices for top in vertex.data.tops for symbol in top.symbols)


def groups(fine: Algebra, coarse: Algebra) -> shapes.Groups:
    return tuple(tuple(sorted({fine.cell_of[world] for world in cell})) for cell in coarse.cells)


def read_off(op: Op, region: Shape) -> Quotient:
    if op in (Op.INFIMUM, Op.SUPREMUM):
        return ranging.bound("min" if op is Op.INFIMUM else "max", region)
    assert op in (Op.ONLY, Op.COUNT), op
    found = shapes.pieces(region)
    members = list(dict.fromkeys(point for piece in found or () for point in piece))
    if found is None or any(len(set(piece)) > 1 for piece in found) or (op is Op.ONLY and len(members) > 1):
        raise Undecided("the claim counts a set, or takes its one member, and that set depends on a variable")
    if op is Op.ONLY:
        return members[0] if members else Quotient((ZERO,) * region.dimension, ONE, FALSE)
    new = (
        both(x.defined, negation(contains(shapes.points(region.dimension, members[:k]), x)))
        for k, x in enumerate(members)
    )
    return Quotient((total(functions.choose(each, ONE, ZERO) for each in new),))
