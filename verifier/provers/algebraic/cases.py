"""The search for a contradiction among polynomial inequalities: solve, factor, split on signs, and multiply."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from operator import itemgetter

from verifier.core.errors import Undecided
from verifier.core.numbers import ZERO
from verifier.core.polynomials import UNIT, Atom, Poly
from verifier.geometry.budget import Budget
from verifier.provers.algebraic import facts, positivstellensatz, squares
from verifier.provers.algebraic.facts import Fact
from verifier.provers.algebraic.system import MOST_TERMS, Contradiction, System
from verifier.provers.polynomials import atoms_of, degree, directions, factors, slopes, term


@dataclass(frozen=True)
class Method:
    homogeneous: bool  # whether a sum that is set to a number makes the facts homogeneous, or replaces an atom
    splits: bool  # on the signs of factors
    rounds: int  # of products
    steps: int


QUICK = (Method(False, False, 0, 10_000),)
SHORT = (Method(True, True, 0, 2_500), Method(False, True, 0, 2_500))
BRIEF = (Method(True, True, 0, 20_000), Method(False, True, 0, 20_000), Method(True, True, 1, 40_000))
THOROUGH = (Method(True, True, 3, 200_000), Method(False, True, 3, 200_000))


def contradiction(system: System, given: Sequence[Fact], methods: Sequence[Method]) -> Fact | None:
    """By the first method that finds one within its steps."""
    try:
        system = system.copy([*given, *_binary_signs(system, given)])
        system.simplify()
    except Contradiction as found:
        return found.fact
    for method in methods:
        with suppress(Undecided):
            if proof := system.budget.within(method.steps, partial(_refuted, system, [], method)):
                return proof
    return None


def solved(given: Sequence[Fact], budget: Budget) -> System | None:
    """With its equations solved, to serve several cases. None if it is contradictory, or takes too many steps."""
    with suppress(Contradiction, Undecided):
        system = System(budget)
        system = system.copy([*given, *_binary_signs(system, given)])
        budget.within(QUICK[0].steps, partial(_normalise, system, False))
        return system
    return None


def _binary_signs(system: System, given: Sequence[Fact]) -> list[Fact]:
    """What is 0 or 1 is its own square, and so is its complement."""
    atoms = sorted({atom for fact in given for atom in fact.poly.atoms() if atom < 0 and atom not in system.signs})
    return [facts.square(poly) for atom in atoms for poly in (term(atom), UNIT - term(atom))]


def _refuted(system: System, more: Sequence[Fact], method: Method) -> Fact | None:
    try:
        system = system.copy(more)
        _normalise(system, method.homogeneous)
        while method.splits and squares.complete(system):
            _normalise(system, method.homogeneous)
        guesses = _factor_signs(system) if method.splits else []
        if not guesses:
            _reduce(system.copy())
            if found := positivstellensatz.linear(system):
                return found
            guesses = _strict_signs(system) if method.splits else []
    except Contradiction as stop:
        return stop.fact
    if not guesses:
        return positivstellensatz.by_products(system, method.rounds)
    found = _refuted(system, guesses, method)
    for k, guess in reversed(list(enumerate(guesses))):
        if found and guess in found.hypotheses:
            found = _refuted(system, [*guesses[:k], facts.absurd(guess, found)], method)
    return found


def _factor_signs(system: System) -> list[Fact]:
    """A hypothesis that lets a factor be cancelled."""
    options = (factor for key in system.facts for factor, _, _ in factors(key))
    for factor in sorted(options, key=lambda each: (degree(each), len(each.terms))):
        found = system.signed(factor)
        if found is None:
            return [Fact(factor, True)]
        if not found[0].strict and not system.evident(-found[0].poly):
            return [Fact(found[0].poly, True, premises=(found[0],))]
    return []


def _strict_signs(system: System) -> list[Fact]:
    """That no atom of a product is 0, where its sign is known."""
    multiplied = {atom for key in system.facts for m in key.terms if len(m) > 1 for atom in m}
    weak = (sign for atom, sign in system.signs.items() if atom in multiplied and atom > 0 and not sign.strict)
    return [Fact(sign.poly, True, premises=(sign,)) for sign in weak]


def _normalise(system: System, homogeneous: bool) -> None:
    """Solves the equations that can be solved, the shortest first."""
    while True:
        system.simplify()
        if short := next(_solutions(system, [x for x in system.equations() if len(x[0].terms) <= 2], False), None):
            system.solve(*short[1:])
            continue
        sums, equations = _sums(system), list(system.equations())
        rest = [x for x in equations if x[0] not in sums] if homogeneous else equations
        best = min(_solutions(system, rest, False), key=itemgetter(0), default=None)
        best = best or min(_solutions(system, rest, True), key=itemgetter(0), default=None)
        before = list(system.facts)
        for key in sums:
            if key in system.facts and directions(key)[1] in system.facts:
                system.homogenise(key, MOST_TERMS if homogeneous and best is None else 1)
        if list(system.facts) == before:
            if best is None:
                return
            system.solve(*best[1:])


def _sums(system: System) -> list[Poly]:
    """Equations, with no atom in common, that set a sum of terms that are not negative to a number."""
    found, used = [], set[Atom]()
    for key, _ in system.equations():
        terms = [(m, c) for m, c in key.terms.items() if m]
        level = len({len(m) for m, _ in terms}) == 1 and all(len(set(m)) == 1 and m[0] > 0 for m, _ in terms)
        upright = key.terms.get((), ZERO) < 0 and all(c > 0 and system.direction(m) > 0 for m, c in terms)
        if len(terms) > 1 and level and upright and used.isdisjoint(key.atoms()):
            found.append(key)
            used.update(key.atoms())
    return found


def _solutions(
    system: System, equations: Sequence[tuple[Poly, Poly]], dividing: bool
) -> Iterator[tuple[tuple[int, ...], Poly, Atom]]:
    """Each way to solve one for an atom, after its rank. If `dividing`, the coefficient need not be a number."""
    for key, opposite in equations:
        for atom, slope in reversed(slopes(key)):
            if (atom > 0 or degree(key) == len(atoms_of(key)) == 1) and (dividing or not degree(slope)):
                found = system.signed(slope, True) if dividing else None
                if found or not dividing:
                    upright = found[1] > 0 if found else slope.terms[()] > 0
                    rank = atom in system.signs, len(key.terms) * len(slope.terms), -atom
                    yield rank, key if upright else opposite, atom


def _reduce(system: System) -> None:
    """Divides by the equations that are left, the simplest first."""
    for attempt in range(3):
        keys = sorted((x for x, _ in system.equations() if degree(x) > 1), key=lambda x: (degree(x), len(x.terms)))
        held = (key for key in keys if all(each in system.facts for each in directions(key)))
        if attempt == 1 and len(keys) > 1:
            system.overlap(*keys[:2])
        elif not system.combine(keys) and not sum(map(system.reduce, held)) and (attempt or len(keys) < 2):
            return
        _normalise(system, False)
