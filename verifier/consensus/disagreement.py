"""Who conflicts with whom, and a minimal group that conflicts, with its Dutch book."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NoReturn

from flint import fmpq

from verifier.consensus.assembly import Assembly
from verifier.consensus.credal import Credal
from verifier.consensus.pools import Answer
from verifier.core.clock import Clock
from verifier.core.errors import EvidenceError
from verifier.core.results import Block
from verifier.core.scope import Size
from verifier.core.terms import Kind, Op
from verifier.engine.conflicts import Conflict
from verifier.engine.stage import Stage
from verifier.ground.agents import holder

Pair = tuple[int, int]


@dataclass(frozen=True)
class Group:
    """Experts whom no one probability suits, though one suits the rest when any of them leaves."""

    members: list[int]
    widening: fmpq
    book: list[Block]
    book_json: dict[str, Any]


def conflicting_pairs(experts: Sequence[Credal], answers: Sequence[Answer]) -> set[Pair]:
    """Among the coherent experts. `answers` are unconditional; two who share no value for one of them conflict."""
    coherent = [k for k, expert in enumerate(experts) if not expert.empty]
    apart = dict.fromkeys(coherent, 0)
    for answer in answers:
        experts[0].programs.budget.spend()
        _mark_apart(answer, apart)
    pairs = set()
    for first, second in combinations(coherent, 2):
        experts[first].programs.budget.spend()
        separated = apart[first] >> second & 1 or apart[second] >> first & 1
        if separated or not experts[first].meets(experts[second]):
            pairs.add((first, second))
    return pairs


def _mark_apart(answer: Answer, apart: dict[int, int]) -> None:
    """Sets bit j of `apart[k]` where the upper bound of j is below the lower bound of k."""
    ends = [(end, is_upper, k) for k, own in enumerate(answer.experts) for is_upper, end in enumerate(own or ())]
    passed = 0
    for _, is_upper, k in sorted(ends):
        if is_upper:
            passed |= 1 << k
        else:
            apart[k] |= passed


def minimal_group(assembly: Assembly, experts: Sequence[Credal], pairs: set[Pair], clock: Clock) -> Group:
    """The experts' intersection must be empty. One expert is preferred to two, and two to more."""
    members = [k for k, expert in enumerate(experts) if expert.empty][:1] or list(min(pairs, default=()))
    members = members or _irreducible(experts)
    stage = Stage(assembly.worlds, Size(assembly.worlds.count, 2, 2), _no_tables, clock)
    ctx, opinions = stage.ctx, [assembly.experts[k] for k in members]
    ctx.span = opinions[0].span
    together = ctx.term(Op.INTERSECTION, Kind.CREDAL, [holder(ctx, each) for each in opinions], frame=ctx.base)
    book, book_json = Conflict(stage, together).explain()
    if "sure_loss" not in book_json:
        raise EvidenceError("a conflicting group has no Dutch book")
    return Group(members, Credal.common([experts[k] for k in members]).least_widening(), book, book_json)


def _irreducible(experts: Sequence[Credal]) -> list[int]:
    """Drops ever smaller runs of experts while the rest still conflict."""
    members, run = list(range(len(experts))), len(experts)
    while run > 1:
        run, start = (run + 1) // 2, 0
        while start < len(members):
            rest = members[:start] + members[start + run :]
            if rest and Credal.common([experts[k] for k in rest]).empty:
                members = rest
            else:
                start += run
    return members


def _no_tables(*_args: object, **_named: object) -> NoReturn:
    raise EvidenceError("an expert who was already read asks for a table")
