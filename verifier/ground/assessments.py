"""The domain `assessments`, of which the search knows only a few small members.

NOTE(stand-ins): a quantifier over it is one over those members, joined with a claim that stands for all the others and
that nothing can settle. So a small member may witness an `exists` or refute a `forall`, and no more.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from verifier.core.errors import NotConstant
from verifier.core.terms import Body, Kind, Op, Term
from verifier.ground.context import Context
from verifier.ground.values import Assessment, Domain, Family, Structure
from verifier.lang.syntax import Binder, Builtin, Form, Name, Node

_SHAPES = ((0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (2, 1), (2, 2))  # how many gambles are accepted, and rejected


class Assessments(Domain):
    def __init__(self, ctx: Context) -> None:
        def assemble(accepted: int, chosen: Sequence[Term]) -> Structure:
            sides = chosen[:accepted], chosen[accepted:]
            return Assessment(*(ctx.term(Op.FINITE, Kind.GAMBLES, side, frame=ctx.base) for side in sides))

        super().__init__("assessments", (), partial(assemble, 0))
        gambles = ctx.term(Op.UNIVERSE, Kind.GAMBLES, frame=ctx.base)
        shapes = (Domain(f"accept {k} reject {m}", [gambles] * (k + m), partial(assemble, k)) for k, m in _SHAPES)
        self.small = Family((shape, None) for shape in shapes)


def with_the_others(ctx: Context, op: Op, over_small: Term) -> Term:
    """`op` is FORALL or EXISTS."""

    def refuse(_: Term) -> Term:
        raise NotConstant("only small assessments were searched, and none decides the claim")

    one = ctx.term(Op.FINITE, Kind.VALUES, [ctx.number(0)])
    some_other = ctx.claim(Op.EXISTS, one, data=Body(refuse, "other assessments", "other assessments", False))
    if op is Op.EXISTS:
        return ctx.claim(Op.OR, over_small, some_other, data=Op.EXISTS)
    # As a premise, it also keeps the test of vacuity open.
    return ctx.claim(Op.EACH, over_small, ctx.claim(Op.IMPLIES, some_other, ctx.truth(False)))


def run_of(binder: Binder) -> list[Binder]:
    """A quantifier and those of its form that it leads to, up to the last that names `assessments`.

    The others need joining only once, outside them all. That leaves the solvers a claim which they can read.
    """
    run = list(_alike(binder))
    while run and not (isinstance(domain := run[-1].children[0], Name) and domain.target == Builtin("assessments")):
        run.pop()
    return run


def _alike(binder: Binder) -> Iterator[Binder]:
    node: Node = binder
    while True:
        if isinstance(node, Binder) and node.form == binder.form:
            yield node
        elif not (isinstance(node, Form) and node.form == ("implies" if binder.form == "forall" else "and")):
            return
        node = node.children[-1]
