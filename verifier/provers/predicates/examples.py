"""Instances for a claim that some sets exist. Some premises, such as being a maximal model, need infinite ones."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from verifier.core.errors import Undecided
from verifier.core.numbers import ONE
from verifier.kernel.logic import Conjunction, Formula, ForSets, Logic
from verifier.kernel.vectors import width
from verifier.provers.refutation.cdcl import Model, Solver
from verifier.provers.refutation.search import Search

# A set is the gambles that cannot lose, or none; and then it may be the complement of that.
_NOTHING, _ORTHANT, _EVERYTHING, _REST = ((orthant, outside) for outside in (0, 1) for orthant in (False, True))
# Nested quantifiers take the two sets of one pair in turn.
_PAIRS = (_NOTHING, _NOTHING), (_ORTHANT, _REST), (_ORTHANT, _NOTHING), (_EVERYTHING, _EVERYTHING)


def refine(search: Search, solver: Solver, model: Model) -> bool:
    """Raises Undecided once all are tried, unless the model has sets of its own to reason about."""
    found = [x for x in model.quantifiers if isinstance(search.logic.nodes[abs(x)], ForSets)]
    chosen = search.kept(ForSets, dict[Formula, tuple[int, int]])  # a pair, and a place in it
    for literal in (x for x in reversed(found) if x > 0):
        count = width(cast(ForSets, search.logic.nodes[literal]).frame)
        for pair, place in [chosen[literal]] if literal in chosen else ((k, 0) for k in range(len(_PAIRS))):
            orthant, outside = _PAIRS[pair][place]
            edges = tuple(tuple(ONE * (j == k) for j in range(count)) for k in range(count + 1)) if orthant else ()
            lemma = search.lemmas.apply("set_instance", literal, (1, outside, edges))
            if search.lemmas.link(literal, lemma):
                chosen.update((x, (pair, 1 - place)) for x in _within(search.logic, lemma) if x != literal)
                return False
    if found and min(found) > 0:
        raise Undecided("none of the sets that were tried is an example")
    return True


def _within(logic: Logic, formula: Formula) -> Iterator[Formula]:
    if isinstance(node := logic.nodes[abs(formula)], ForSets):
        yield abs(formula)
    for part in node.parts if isinstance(node, Conjunction) else ():
        yield from _within(logic, part)
