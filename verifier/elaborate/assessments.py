"""`accept A reject R`, whose two sides have a value together or not at all."""

from __future__ import annotations

from verifier.elaborate.formulas import FINEST, across, apply, both, parts
from verifier.elaborate.kinds import Sets, as_gambles
from verifier.elaborate.values import Assessment, Value
from verifier.kernel.terms import GAMBLES, Apply, Bind, Binder, Op, Term

# These have a value just if all their arguments have. An operation that is not listed counts as a gap.
_TOTAL = {
    *(Op.FINEST, Op.SPACE, Op.ADD, Op.MULTIPLY, Op.VECTOR, Op.SPREAD, Op.INDICATOR, Op.TOTAL, Op.CONCATENATE),
    *(Op.ALL_GAMBLES, Op.PROBS, Op.FINITE, Op.UNION, Op.INTERSECTION, Op.COMPLEMENT, Op.HULL, Op.POSI, Op.RAYS),
    *(Op.SUMS, Op.MULTIPLES, Op.SPREADS),
}


def _gaps(term: Term) -> list[Term]:
    """Parts that all have a value just if the term has one."""
    found, seen, pending = [], set(), [term]
    while pending:
        part = pending.pop()
        if part in seen:
            continue
        seen.add(part)
        match part:
            case Apply(op=Op.IF) if not any(map(_gaps, part.args[1:])):
                found.append(part.args[0])
            case Apply() if part.op not in _TOTAL:
                found.append(part)
            case Bind(binder=Binder.FILTER):
                pending += part.domains
            case Bind():
                found.append(part)
            case _:
                pending += parts(part)
    return found


def assessment(accepted: Value, rejected: Value) -> Assessment:
    sides = (Sets(GAMBLES, FINEST).term(as_gambles(side)) for side in (accepted, rejected))
    # A credal set is retyped, so that its complement is taken among all gambles.
    yes, no = (side if side.type == GAMBLES else across(Op.UNION, GAMBLES, side) for side in sides)
    return Assessment(_tied(yes, no), _tied(no, yes))


def _tied(side: Term, other: Term) -> Term:
    """One side of an assessment, which has no value unless the other has."""
    own = set(_gaps(side))
    tests = [apply(Op.DEFINED, gap) for gap in _gaps(other) if gap not in own]
    return apply(Op.PROVIDED, side, both(*tests)) if tests else side
