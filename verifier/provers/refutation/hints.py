"""Values that an earlier search found for the user's variables, as instances of quantifiers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from verifier.core.algebra import Algebra, Event
from verifier.core.numbers import ONE, ZERO, Real
from verifier.core.polynomials import Quotient
from verifier.kernel.evaluation import Instance
from verifier.kernel.logic import Closure, ForAlgebras, ForItems, ForSets, ForVectors, Node
from verifier.kernel.vectors import Partial, Vector, width

Hint = Event | Algebra | tuple[Real, ...]  # a list, a polytope or a rule is all its numbers, one after another
Case = Mapping[str, Hint]  # values of nested variables that belong together, as in one step of an argument
Hints = Mapping[str, Sequence[Hint | Case]]  # by the name of the variable; cases stand under CASES
CASES = "cases of an argument"
MEMBER = "a member of a set"  # in a case, for a variable whose name is not known


def hinted(given: Hints, node: Node) -> Iterator[tuple[str, object]]:
    """A rule and its values, for each hint of the right name and shape."""
    if not isinstance(node, ForVectors | ForItems | ForAlgebras | ForSets):
        return
    hints = [each for each in given.get(node.name, ()) if not isinstance(each, Mapping)]
    around = _bound(node.body) if CASES in given else {}
    cases = cast(Sequence[Case], given.get(CASES, ()))
    for name, value in around.items():
        cases = [case for case in cases if case.get(name, value) == value]
    hints += (own for case in cases if (own := case.get(node.name, case.get(MEMBER))) is not None)
    if isinstance(node, ForItems) and hints:
        yield from (("item", k) for k, item in enumerate(node.items) if _as_hint(item) in hints)
    if isinstance(node, ForAlgebras) and isinstance(node.worlds, Algebra):
        for hint in hints:
            if isinstance(hint, Algebra) and hint.cells and (node.partial or hint.space == node.worlds.space):
                yield "algebra", tuple(tuple(sorted(cell)) for cell in hint.cells)
    if isinstance(node, ForSets) and isinstance(node.frame, Algebra):
        count = len(node.frame)
        for hint in (each for each in hints if isinstance(each, tuple) and not len(each) % count):
            yield "set_instance", (0, 0, tuple(hint[k : k + count] for k in range(0, len(hint), count)))
    if isinstance(node, ForVectors) and all(isinstance(frame, Algebra) for frame in node.frames):
        widths = list(map(width, node.frames))
        for hint in hints:
            if node.binary and isinstance(hint, frozenset) and isinstance(frame := node.frames[0], Algebra):
                yield "instance", (tuple(ONE if cell <= hint else ZERO for cell in frame.cells),)
            elif not node.binary and isinstance(hint, tuple) and len(hint) == sum(widths):
                numbers = iter(hint)
                yield "instance", tuple(tuple(next(numbers) for _ in range(count)) for count in widths)


def binder_of(body: object) -> Instance | None:
    """The user's quantifier that has this body, with the values of its free variables."""
    if isinstance(body, Closure):
        return next(filter(None, map(binder_of, body.args)), None)
    return body if isinstance(body, Instance) else None


def _bound(body: object) -> dict[str, Hint]:
    instance = binder_of(body)
    named = ((variable.name, _as_hint(each)) for variable, each in (instance.bound() if instance else {}).items())
    return {name: hint for name, hint in named if hint is not None}


def _as_hint(item: object) -> Hint | None:
    value = item.value if isinstance(item, Partial) else None
    if isinstance(value, Vector):
        numbers = tuple(x for x in value.entries if not isinstance(x, Quotient))
        return numbers if len(numbers) == len(value.entries) else None
    if isinstance(value, tuple):
        parts = [part for part in map(_as_hint, value) if isinstance(part, tuple)]
        return tuple(x for part in parts for x in part) if len(parts) == len(value) else None
    return value if isinstance(value, frozenset | Algebra) else None
