"""The meaning of each operation that has no value unless its arguments have."""

from collections.abc import Callable, Sequence
from functools import partial

from verifier.core import algebra
from verifier.core.numbers import ONE
from verifier.core.polynomials import plus, times
from verifier.core.scope import Size
from verifier.kernel import events, lists, runs, vectors
from verifier.kernel import set_operations as on_sets
from verifier.kernel.logic import AGENTS, FALSE, TRUE, VERTICES, WORLDS, Frame, Logic, Sort
from verifier.kernel.sets import Intersection, Map, Point, Set, Simplex, complement, intersection, member, union
from verifier.kernel.terms import Op
from verifier.kernel.vectors import LINE, Partial, Vector, cells_of, everywhere, filled, folded, number, shared

# These take lists whose items may have no value. The others are given tuples of plain values.
STRUCTURAL = frozenset({Op.CONCATENATE, Op.ITEM, Op.LENGTH, Op.POSITIONS, Op.PERMUTATIONS, Op.DISTINCT})


def least_counts(size: Size) -> dict[int, int]:
    """For each sort that the size leaves open."""
    return {sort: -count for sort, count in zip((WORLDS, AGENTS, VERTICES), size, strict=True) if count and count < 0}


def meanings(logic: Logic, worlds: Frame, size: Size) -> dict[Op, Callable[..., object]]:
    """Each gives a value, a `Partial` one or, for a claim, the formula that says it is true. It may raise NoValue."""

    def using(function: Callable[..., object], *first: object) -> Callable[..., object]:
        return partial(function, logic, *first)

    def counting(sort: int, count: int | None) -> lists.Items:
        return runs.run(sort, runs.position, logic) if count and count < 0 else lists.counting(count)

    def cells(frame: Frame) -> lists.Items:
        if isinstance(frame, Sort):
            return runs.run(frame.number, runs.cell, logic, worlds, frame)
        return lists.listed(frame.cells)

    def each_world(event: events.Event) -> lists.Items:
        if isinstance(event, events.Indicated) and event.worlds == filled(Sort(WORLDS), ONE):
            return cells(worlds)
        return lists.listed(frozenset([world]) for world in sorted(events.fixed(event)))

    def payoffs(f: Vector) -> lists.Items:
        return runs.run(f.binds()[0], runs.entry, logic, f) if f.binds() else lists.listed(map(number, f.entries))

    def united(sets: Sequence[Set]) -> Set:
        return union(shared(s.frame for s in sets), sets)

    def item(items: lists.Items, place: Vector) -> Partial[object]:
        if any(isinstance(x.value, runs.Run) for x in items):
            return runs.item(logic, least_counts(size), items, place)
        return lists.item(items, place)

    least = partial(folded, lambda x, y: logic.choose(logic.above(x, y), y, x))
    greatest = partial(folded, lambda x, y: logic.choose(logic.above(x, y), x, y))

    def ordered(xs: Sequence[Vector]) -> lists.Items:
        done = list(xs)
        for k in (k for end in range(len(done)) for k in range(end, 0, -1)):  # insertion, as a sorting network
            done[k - 1 : k + 1] = least(done[k - 1 : k + 1]), greatest(done[k - 1 : k + 1])
        return lists.listed(done)

    return {
        Op.LESS: lambda f, g: everywhere(logic, logic.above, g, f),
        Op.AT_MOST: lambda f, g: everywhere(logic, logic.at_least, g, f),
        Op.EQUAL: using(everywhere, logic.equal),
        Op.ADD: lambda terms: vectors.pointwise(plus, *terms),
        Op.MULTIPLY: partial(folded, times),
        Op.MINIMUM: least,
        Op.MAXIMUM: greatest,
        Op.DIVIDE: using(vectors.divide),
        Op.POWER: using(vectors.power),
        Op.LOG: using(vectors.logarithm),
        Op.EXP: partial(vectors.pointwise, partial(vectors.exponential, logic)),
        Op.VECTOR: lambda numbers, frame: vectors.vector([x.entries[0] for x in numbers], frame),
        Op.SPREAD: lambda x, frame: filled(frame, x.entries[0]),
        Op.INDICATOR: using(events.indicator, worlds),
        Op.COARSEN: using(vectors.coarsen),
        Op.MARGINAL: using(vectors.marginal),
        Op.PAYOFFS: payoffs,
        Op.ENTRY: using(events.entry),
        Op.TOTAL: lambda f: number(vectors.total(logic, f)),
        Op.PROB: lambda f: Partial(f, vectors.in_simplex(logic, f)),
        Op.NORMALIZE: using(vectors.normalize),
        Op.EXPECT: lambda p, f: number(vectors.inner(logic, p, f)),
        Op.CONDITIONAL: using(events.conditional, worlds),
        Op.UPDATE: using(vectors.update),
        Op.FINEST: lambda: worlds,
        Op.PARTITION: events.partition,
        Op.JOIN: lambda frames: algebra.join([*map(cells_of, frames)]),
        Op.MEET: lambda frames: algebra.meet([*map(cells_of, frames)]) if frames else worlds,
        Op.COARSER: lambda coarse, fine: TRUE if vectors.is_coarser(coarse, fine) else FALSE,
        Op.MEASURABLE: using(events.measurable, worlds),
        Op.SPACE: using(events.space, worlds),
        Op.DISJUNCTION: using(events.disjunction, worlds),
        Op.CONJUNCTION: using(events.conjunction, worlds),
        Op.NEGATION: using(events.negation, worlds),
        Op.ENTAILS: using(events.entails, worlds),
        Op.AGENTS: lambda: counting(AGENTS, size.agents),
        Op.VERTICES: lambda: counting(VERTICES, size.vertices),
        Op.WORLDS: each_world,
        Op.CELLS: cells,
        Op.EVENTS: lists.events,
        Op.PARTITIONS: lambda: lists.listed(lists.algebras(worlds, partial=False)),
        Op.AGENDAS: lambda: lists.listed(lists.algebras(worlds, partial=True)),
        Op.CONCATENATE: using(lists.concatenate),
        Op.ITEM: item,
        Op.LENGTH: using(runs.length),
        Op.POSITIONS: using(lists.positions),
        Op.SORTED: ordered,
        Op.PERMUTATIONS: lists.permutations,
        Op.DISTINCT: using(lists.distinct),
        Op.MEMBERS: using(lists.members),
        Op.GRID: lambda steps: lists.grid(worlds, len(lists.counting(size.agents)), steps),
        Op.POOLED: using(lists.pooled),
        Op.REALS: lambda: Intersection(LINE, ()),
        Op.ALL_GAMBLES: lambda frame: Intersection(frame, ()),
        Op.PROBS: Simplex,
        Op.FINITE: lambda xs: united([Point(x.frame, x) if isinstance(x, Vector) else x for x in xs]),
        Op.INTERVAL: using(on_sets.interval),
        Op.UNION: united,
        Op.INTERSECTION: lambda sets: intersection(shared(s.frame for s in sets), sets),
        Op.AMONG: lambda a, b: intersection(shared([a.frame, b.frame]), [a, b]),
        Op.COMPLEMENT: complement,
        Op.HULL: on_sets.hull,
        Op.POSI: on_sets.posi,
        Op.RAYS: on_sets.rays,
        Op.SUMS: using(on_sets.sums),
        Op.MULTIPLES: using(on_sets.multiples),
        Op.SPREADS: lambda s, frame: on_sets.image(logic, s, Map(number(ONE), frame)),
        Op.MARGINALS: using(on_sets.marginals),
        Op.EXPECTATIONS: lambda s, f: on_sets.image(logic, s, Map(f, LINE)),
        Op.CONDITIONALS: using(on_sets.conditionals, worlds),
        Op.UPDATES: lambda s, likelihood: on_sets.renormalised(logic, s, likelihood, s.frame, likelihood),
        Op.CREDAL_SET: lambda s: Partial(s, on_sets.subset(logic, s, Simplex(s.frame))),
        Op.EXTENSION: using(on_sets.extension, worlds),
        Op.DUAL: using(on_sets.dual),
        Op.EXTREME: using(on_sets.extreme),
        Op.ONLY: using(on_sets.only),
        Op.INFIMUM: using(on_sets.infimum),
        Op.SUPREMUM: using(on_sets.supremum),
        Op.MEMBER: lambda x, s: member(logic, s, x),
        Op.SUBSET: using(on_sets.subset),
        Op.EMPTY: lambda s: -on_sets.nonempty(logic, s),
        Op.CONVEX: using(on_sets.convex),
    }
