"""Instances of the universal quantifiers that a model breaks: counterexample-guided instantiation."""

from __future__ import annotations

from collections.abc import Mapping

from verifier.core.algebra import Algebra
from verifier.core.errors import Undecided
from verifier.core.numbers import ZERO, Real
from verifier.core.polynomials import Atom, Poly, constant, quotient
from verifier.kernel.logic import Formula, ForVectors
from verifier.kernel.vectors import witnesses
from verifier.provers.refutation import projection
from verifier.provers.refutation.arithmetic import pinned
from verifier.provers.refutation.cdcl import Model, Solver
from verifier.provers.refutation.formulas import atoms_in, shaped_like
from verifier.provers.refutation.hints import CASES
from verifier.provers.refutation.search import Search, is_few

_MOST_INSTANCES = 200  # of one quantifier
_MOST_TRIES = 12  # at terms that also meet the quantifiers within


def by_cases(search: Search, solver: Solver, model: Model) -> bool:
    """All the instances of the finite quantifiers, once those from hints have proved too few."""
    if CASES in search.hints:
        return True
    finite = [x for x in model.quantifiers if x > 0 and ("cases", x) not in search.counts]
    finite = [x for x in finite if is_few(search.logic.nodes[x])]
    if search.tentative:  # events are then given instances at terms
        finite = [x for x in finite if not isinstance(search.logic.nodes[x], ForVectors)]
    hinted = [x for x in finite if search.lemmas.attached.get(x)]
    if len(hinted) == len(finite) and any(_is_infinite(search, x) for x in model.quantifiers):
        return True
    for literal in [x for x in finite if x not in hinted] or hinted:
        search.split(literal)
    return not finite


def _is_infinite(search: Search, literal: Formula) -> bool:
    node = search.logic.nodes[max(literal, 0)]
    return isinstance(node, ForVectors) and not is_few(node) and not search.lemmas.attached.get(literal)


def values_of(search: Search, solver: Solver, model: Model, formula: Formula) -> dict[Atom, Real]:
    """Of the atoms that are free in the formula."""
    atoms = sorted(search.lemmas.parameters(formula))
    return {atom: solver.fixed[atom] if atom in solver.fixed else model.value(atom) for atom in atoms}


def refine(search: Search, solver: Solver, model: Model) -> bool:
    nodes = search.logic.nodes
    universal = [x for x in model.quantifiers if x > 0 and isinstance(nodes[x], ForVectors) and not is_few(nodes[x])]
    # The latest come first: they lie within the instances of the earlier ones, and are smaller.
    for literal in reversed(universal):
        fixed = values_of(search, solver, model, literal)
        key = literal, constant_key(fixed)
        if key not in search.memory:
            if _instantiated(search, literal, fixed):
                return False
            search.memory[key] = True
    for literal in model.quantifiers:
        if literal > 0 and is_few(nodes[literal]) and ("cases", literal) not in search.counts:
            search.split(literal)
            return False
    return True


def constant_key(values: Mapping[Atom, Real]) -> Poly:
    return Poly({(atom,): value for atom, value in values.items()})


def _instantiated(search: Search, literal: Formula, fixed: dict[Atom, Real]) -> bool:
    """Attaches an instance that is false at these values, if there is one."""
    logic, node = search.logic, search.logic.nodes[literal]
    assert isinstance(node, ForVectors)
    if not all(isinstance(frame, Algebra) for frame in node.frames):
        return False
    vectors = witnesses(logic, literal, node.frames, node.binary)
    unknowns = atoms_in(vectors)
    goal = logic.both(logic.proper(node), -node.body(*vectors)) if fixed else -literal

    def attached(terms: list[Poly]) -> bool:
        return search.lemmas.attach(literal, "instance", literal, shaped_like(vectors, map(quotient, terms)))

    search.spend(literal, _MOST_INSTANCES, "a quantifier needs too many instances")
    for _ in range(_MOST_TRIES):
        found = search.solver(goal, fixed).solve() if fixed else search.outcome(-literal)
        if isinstance(found, Undecided):
            raise found
        if found is None:
            return False
        plain = [constant(found.value(atom)) for atom in unknowns]
        terms = projection.solved(logic, found, fixed, unknowns) if fixed else plain
        moved = {atom: pinned(term, fixed).value() or ZERO for atom, term in zip(unknowns, terms, strict=True)}
        exact = all(x < 0 for x in found.quantifiers) or all(found.value(atom) == moved[atom] for atom in unknowns)
        if exact or search.solver(goal, fixed | moved).solve():
            if attached(terms):
                return True
            break
    if attached(plain):
        return True
    raise Undecided("an instance that should refute a case does not")
