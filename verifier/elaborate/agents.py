"""Agents as terms."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from verifier.elaborate.formulas import FINEST, apply, bind, both
from verifier.elaborate.values import Typed
from verifier.kernel.terms import Binder, Op, Term


def agent(label: str, frame: Term, statements: Callable[[Typed], Iterable[Term]]) -> Typed:
    """The probabilities on the worlds whose marginal on the frame makes no statement false."""

    def condition(own: Term) -> Term:
        said = statements(Typed(own, frame))
        return both(*(apply(Op.NOT, apply(Op.HOLDS, apply(Op.NOT, each))) for each in said))

    credal = bind(Binder.FILTER, "P", apply(Op.PROBS, frame), condition)
    return Typed(credal if frame is FINEST else apply(Op.EXTENSION, credal, frame), FINEST, over=frame, label=label)
