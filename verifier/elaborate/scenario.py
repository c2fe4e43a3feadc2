"""A property file made ready to check: its program, its tables, and the worlds that they fix."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from flint import fmpq

from verifier.core.errors import Code, InputError, Span
from verifier.core.scope import Scope
from verifier.elaborate.elaborator import Elaborator
from verifier.lang import syntax
from verifier.lang.builtins import USE_AGENTS, USE_VERTICES
from verifier.lang.program import Program, reachable
from verifier.space.worlds import Assignments, Worlds

if TYPE_CHECKING:
    from verifier.space.opinions import Placed
    from verifier.space.scale import Cut
    from verifier.tables.panel import Panel, Request

_PROVED_VERTICES, _SOUGHT_VERTICES = (2, 3), (4, 6)  # for a check on `credals` that names no number of vertices


@dataclass
class Scenario:
    """Holds all that was read from disk, so that every worker sees the same input."""

    program: Program
    tolerance: fmpq
    cuts: set[Cut] = field(default_factory=set)
    doubt: str | None = None  # why the elaborator alone cannot vouch for the cuts
    panels: dict[Request, Panel] = field(default_factory=dict)
    remarks: dict[Request, tuple[str, ...]] = field(default_factory=dict)

    def table(self, request: Request, worlds: Worlds, asked_at: Span) -> Placed:
        from verifier.space.opinions import place  # only a file with a table needs these
        from verifier.tables.files import read_panel

        request = located(request, asked_at)
        if request not in self.panels:
            self.panels[request] = read_panel(request, asked_at)
        placed = place(self.panels[request], worlds, self.tolerance)
        self.remarks[request] = placed.notes
        return placed

    def declared_worlds(self) -> Worlds | None:
        space = self.program.space
        if space is None:
            return None
        if space.form == "quantity":
            from verifier.space.scale import Scale

            return Scale(space, self.cuts)
        return Assignments(space.names) if space.form == "atoms" else Worlds(len(space.names), space.names)

    def scope_of(self, statement: syntax.Show, declared: Worlds | None) -> Scope:
        """The statement's own scope, with defaults for the dimensions that it uses."""
        given = statement.scope if isinstance(statement, syntax.Check) else Scope()
        names = (node.target for node in reachable(statement.body) if isinstance(node, syntax.Name))
        used = {target.name for target in names if isinstance(target, syntax.Builtin)}
        worlds = given.worlds or (2, 4) if declared is None else (declared.count, declared.count)
        agents = given.agents or ((2, 2) if used & USE_AGENTS else None)
        vertices = given.vertices or (_PROVED_VERTICES if used & USE_VERTICES else None)
        return Scope(worlds, agents, vertices, given.onward if declared is None else given.onward._replace(worlds=0))

    def scopes(self, check: syntax.Check) -> tuple[Scope, Scope]:
        """The sizes that a proof must cover, and those at which a witness or counterexample counts."""
        scope = self.scope_of(check, self.declared_worlds())
        if not (more := further(check, scope)):
            return scope, scope
        return scope, replace(more, vertices=(_PROVED_VERTICES[0], _SOUGHT_VERTICES[1]))

    def refuse_other_worlds(self) -> None:
        """Gives an error to each check whose scope asks for other worlds than the file declares."""
        if worlds := self.declared_worlds():
            for each in self.program.statements:
                if isinstance(each, syntax.Check) and each.scope.worlds not in (None, (worlds.count, worlds.count)):
                    count = worlds.count
                    message = f"the scope asks for other numbers of worlds than the {count} that the file declares"
                    remedy = "drop `worlds` from the scope, or drop the declaration"
                    error = InputError(Code.SCOPE, message, remedy, each.span)
                    self.program.errors.setdefault(each, error.diagnostic())

    def elaborator(self) -> Elaborator:
        return Elaborator(self.program, self.declared_worlds(), self.table)


def located(request: Request, asked_at: Span) -> Request:
    """A table's path is relative to the file that names it."""
    return request._replace(path=str(Path(asked_at.source.about or asked_at.source.path).parent / request.path))


def further(check: syntax.Check, scope: Scope) -> Scope | None:
    """Where a witness or counterexample counts too, though no proof has to reach it."""
    if scope.vertices is None or check.scope.vertices is not None:
        return None
    return replace(scope, vertices=_SOUGHT_VERTICES)
