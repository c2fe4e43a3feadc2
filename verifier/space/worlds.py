"""The possibility space: named worlds, truth assignments, or the cells of a quantity."""

from __future__ import annotations

from functools import cached_property

from verifier.core.algebra import Event


class Worlds:
    def __init__(self, count: int, names: tuple[str, ...] = ()) -> None:
        self.count, self.names = count, names

    @cached_property
    def omega(self) -> Event:
        return frozenset(range(self.count))

    def label(self, world: int) -> str:
        return self.names[world] if self.names else f"w{world + 1}"

    def describe(self, event: Event, whole: bool = False) -> str:
        """Unless `whole`, a long event is cut short."""
        shown = [self.label(world) for world in sorted(event)[: None if whole else 12]]
        more = f", and {len(event) - len(shown):,} more" if len(event) > len(shown) else ""
        return "{" + ", ".join(shown) + more + "}"


class Assignments(Worlds):
    """The truth assignments to some atoms, true first."""

    def __init__(self, atoms: tuple[str, ...]) -> None:
        super().__init__(2 ** len(atoms), atoms)

    def holds(self, atom: int, world: int) -> bool:
        return not world >> (len(self.names) - 1 - atom) & 1

    def event(self, atom: int) -> Event:
        return frozenset(world for world in range(self.count) if self.holds(atom, world))

    def label(self, world: int) -> str:
        truths = [(name, self.holds(atom, world)) for atom, name in enumerate(self.names)]
        if all(len(name) == 1 and name.isupper() for name in self.names):
            return "".join(name if true else name.lower() for name, true in truths)
        return " & ".join(name if true else f"~{name}" for name, true in truths)
