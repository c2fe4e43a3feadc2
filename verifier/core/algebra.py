"""Events and algebras over worlds numbered from 0."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations

Event = frozenset[int]


class Algebra:
    """All unions of some disjoint, non-empty cells, which are ordered by their first world."""

    def __init__(self, cells: Iterable[Event]) -> None:
        self.cells: tuple[Event, ...] = tuple(sorted((cell for cell in cells if cell), key=min))
        self._hash = hash(self.cells)

    @classmethod
    def finest(cls, worlds: int) -> Algebra:
        return cls(frozenset((world,)) for world in range(worlds))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Algebra) and self.cells == other.cells)

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def cell_of(self) -> dict[int, int]:
        return {world: index for index, cell in enumerate(self.cells) for world in cell}

    @cached_property
    def space(self) -> Event:
        return frozenset(self.cell_of)

    def touched(self, event: Event) -> set[int]:
        """The positions of the cells that the event meets."""
        cell_of = self.cell_of
        return {cell_of[world] for world in event if world in cell_of}

    def cut_by(self, event: Event) -> Event | None:
        """The first cell that the event splits, if any."""
        if len(self.cells) == len(self.cell_of):
            return None
        return next((self.cells[k] for k in sorted(self.touched(event)) if not self.cells[k] <= event), None)

    def __contains__(self, event: Event) -> bool:
        return event <= self.space and self.cut_by(event) is None

    def refines(self, other: Algebra) -> bool:
        return all(cell in self for cell in other.cells)

    def events(self) -> Iterator[Event]:
        """Every member, with fewest cells first."""
        for size in range(len(self.cells) + 1):
            for chosen in combinations(self.cells, size):
                yield frozenset().union(*chosen)


def join(algebras: Sequence[Algebra]) -> Algebra:
    """The coarsest partition of the union of the spaces in which every given cell is an event."""
    signatures: dict[int, list[tuple[int, int]]] = {}
    for number, algebra in enumerate(dict.fromkeys(algebras)):
        for world, index in algebra.cell_of.items():
            signatures.setdefault(world, []).append((number, index))
    cells: dict[tuple[tuple[int, int], ...], list[int]] = {}
    for world, signature in signatures.items():
        cells.setdefault(tuple(signature), []).append(world)
    return Algebra(map(frozenset, cells.values()))


def meet(algebras: Sequence[Algebra]) -> Algebra:
    """The events common to all: cells that overlap merge, and a merged cell that leaves some space drops out."""
    distinct = list(dict.fromkeys(algebras))
    unseen, cells = set(distinct[0].space), []
    while unseen:
        frontier = [unseen.pop()]
        merged, visited = set(frontier), set()
        for world in frontier:
            for number, algebra in enumerate(distinct):
                index = algebra.cell_of.get(world)
                if index is not None and (number, index) not in visited:
                    visited.add((number, index))
                    frontier += algebra.cells[index] - merged
                    merged |= algebra.cells[index]
        unseen -= merged
        if all(merged <= algebra.space for algebra in distinct):
            cells.append(frozenset(merged))
    return Algebra(cells)


def partitions(worlds: int, partial: bool) -> Iterator[Algebra]:
    """Every partition of all the worlds or, if `partial`, of any non-empty set of them. Coarse ones come first."""

    def split(members: Sequence[int], count: int) -> Iterator[list[Event]]:
        if count == 1:
            yield [frozenset(members)]
            return
        for size in range(len(members) - count + 1):
            for others in combinations(members[1:], size):
                first = frozenset((members[0], *others))
                yield from ([first, *rest] for rest in split([w for w in members if w not in first], count - 1))

    for count in range(1, worlds + 1):
        for size in range(worlds, count - 1 if partial else worlds - 1, -1):
            for space in combinations(range(worlds), size):
                yield from map(Algebra, split(space, count))


def count_partitions(worlds: int, partial: bool) -> int:
    """How many `partitions` yields, or a number past every limit where that is astronomical."""
    row = [1]
    for _ in range(min(worlds, 30) + partial):
        following = [row[-1]]
        for entry in row:
            following.append(following[-1] + entry)
        row = following
    return row[0] - partial
