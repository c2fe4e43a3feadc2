"""Products of facts that add up to a contradiction, chosen by linear programming."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, combinations_with_replacement
from typing import NamedTuple

from flint import fmpq

from verifier.core.linear import CONSTANT, Infeasible, Row
from verifier.core.numbers import ONE
from verifier.core.polynomials import Monomial, Poly
from verifier.geometry.budget import Budget
from verifier.geometry.programs import Programs
from verifier.provers.algebraic import facts
from verifier.provers.algebraic.facts import Equation, Fact, times
from verifier.provers.algebraic.system import System
from verifier.provers.lp.maximizer import Maximizer
from verifier.provers.polynomials import degree, term

_MOST_ENTRIES = 12_000  # of one program

_MOST_IRRATIONAL = 8  # rows with such a coefficient; each pivot on one makes the numbers longer


class _Product(NamedTuple):
    """Of a fact or an equation, and of a monomial whose sign `poly` takes account of."""

    poly: Poly
    base: Fact | Equation
    monomial: Monomial = ()


def _bases(system: System) -> list[_Product]:
    halves = dict(system.equations())
    single = (fact for key, fact in system.facts.items() if key not in halves and key not in halves.values())
    equations = map(system.equation, halves)
    return [*(_Product(x.poly, x) for x in single), *(_Product(x.up.poly, x) for x in equations)]


def linear(system: System) -> Fact | None:
    """With no product but the monomials."""
    return _combination(system, _bases(system))


def by_products(system: System, rounds: int) -> Fact | None:
    """Each round multiplies by the monomials that lead to terms which are already there."""
    rows = _bases(system)
    bases = [each for each in rows if len(each.poly.terms) > 1 or len(next(iter(each.poly.terms))) > 1]
    highest, done = max((degree(each.poly) for each in bases), default=0), set[tuple[int, Monomial]]()
    for level in range(rounds):
        present = {m for row in rows for m in row.poly.terms} if not level else None
        pairs = list(_pairs(system, bases, highest + max(level - 1, 0), present))
        bases, rows = bases + pairs, rows + pairs
        rows += _multiples(system, bases, rows, done, highest + max(level - 1, 0), (0.5, 0.75, 1.0)[min(level, 2)])
        if found := _combination(system, rows):
            return found
    return None


def _pairs(
    system: System, bases: Sequence[_Product], highest: int, present: set[Monomial] | None
) -> Iterator[_Product]:
    """Products of two inequalities. If some monomials are `present`, half of those of a product must be."""
    plain = [each.base for each in bases if isinstance(each.base, Fact) and not each.monomial]
    made = {each.poly for each in bases}
    entries = 0
    graded = [(each, degree(each.poly)) for each in plain]
    room = highest - min((k for _, k in graded), default=0)
    low = [(each, k) for each, k in graded if k <= room]
    pairs = [(a, b) for (a, j), (b, k) in combinations_with_replacement(low, 2) if j + k <= highest]
    for a, b in sorted(pairs, key=lambda pair: len(pair[0].poly.terms) * len(pair[1].poly.terms)):
        entries += (cost := len(a.poly.terms) * len(b.poly.terms))
        if entries > _MOST_ENTRIES // 2:
            return
        system.budget.spend(1 + cost // 4)
        terms = (fact := times(a, b)).poly.terms
        if fact.poly not in made and (present is None or 2 * len(present.intersection(terms)) >= len(terms)):
            yield _Product(fact.poly, fact)


def _multiples(
    system: System,
    bases: Sequence[_Product],
    rows: Sequence[_Product],
    done: set[tuple[int, Monomial]],
    highest: int,
    novelty: float,
) -> list[_Product]:
    """Those in which at most this share of the monomials is new."""
    present = dict.fromkeys(m for row in rows for m in row.poly.terms)
    rests: defaultdict[Monomial, dict[Monomial, None]] = defaultdict(dict)
    for m in present:
        system.budget.spend(2 ** min(len(m), 8) // 8)
        for part, rest in _splits(m):
            rests[part][rest] = None
    atoms = [(atom,) for atom in sorted({atom for m in present for atom in m})] if novelty == 1 else []
    options = []
    for k, (poly, base, _) in enumerate(bases):
        hits = Counter(chain.from_iterable([rests.get(m, ()) for m in poly.terms]))
        hits.update(atoms)
        room = highest - degree(poly)
        for rest, count in hits.items():
            near = len(rest) <= room and count >= (1 - novelty) * len(poly.terms) and (k, rest) not in done
            if near and (sign := 1 if isinstance(base, Equation) else system.direction(rest)):
                options.append((-count / len(poly.terms), len(rest), k, rest, sign))
    found, entries = [], sum(len(row.poly.terms) for row in rows)
    for *_, k, rest, sign in sorted(options):
        if (entries := entries + len(bases[k].poly.terms)) > _MOST_ENTRIES:
            break
        done.add((k, rest))
        system.budget.spend(1 + len(bases[k].poly.terms) // 4)
        found.append(_Product(bases[k].poly * term(*rest, weight=ONE * sign), bases[k].base, rest))
    return found


@lru_cache(4_096)
def _splits(m: Monomial) -> tuple[tuple[Monomial, Monomial], ...]:
    """Proper divisors, each with its cofactor. Combinations of the complementary size come in the opposite order."""
    sizes = range(len(m)) if len(m) < 9 else (0, 1, 2)
    halves = (zip(combinations(m, k), reversed(list(combinations(m, len(m) - k))), strict=True) for k in sizes)
    return tuple(chain.from_iterable(halves))


def _useful(system: System, rows: Sequence[_Product]) -> list[_Product]:
    """Without the rows that have a term which nothing can cancel."""
    signed = [[(m, s) for m, c in row.poly.terms.items() if m for s in _sides(row, c > 0)] for row in rows]
    supply = Counter(each for terms in signed for each in terms)
    supply.update((m, sign > 0) for m in {m for m, _ in supply} if (sign := system.direction(m)))
    kept, count = list(range(len(rows))), -1
    while len(kept) != count:
        count, alive = len(kept), []
        for k in kept:
            own = isinstance(rows[k].base, Equation)
            sides = (signed[k][::2], signed[k][1::2]) if own else (signed[k],)
            if any(all(supply[m, not s] > own for m, s in side) for side in sides):
                alive.append(k)
            else:
                supply.subtract(signed[k])
        kept = alive
    return [rows[k] for k in kept]


def _sides(row: _Product, positive: bool) -> tuple[bool, ...]:
    return (positive, not positive) if isinstance(row.base, Equation) else (positive,)


def _combination(system: System, products: Sequence[_Product]) -> Fact | None:
    def is_strict(row: _Product) -> bool:
        sure = all(atom in system.signs and system.signs[atom].strict for atom in row.monomial)
        return isinstance(row.base, Fact) and row.base.strict and sure

    system.budget.spend(sum(len(row.poly.terms) for row in products) // 4)
    plain = [row for row in products if all(isinstance(c, fmpq) for m, c in row.poly.terms.items() if m)]
    if not (rows := _useful(system, products if len(products) - len(plain) <= _MOST_IRRATIONAL else plain)):
        return None
    columns = {(): CONSTANT} | {m: k for k, m in enumerate({m: None for row in rows for m in row.poly.terms if m})}
    signs = ((m, system.direction(m)) for m in columns if m)
    rows += (_Product(term(*m, weight=ONE * sign), facts.TRIVIAL, m) for m, sign in signs if sign)
    program = [
        Row(
            {columns[m]: c for m, c in row.poly.terms.items()},
            "=" if isinstance(row.base, Equation) else ">" if is_strict(row) else ">=",
        )
        for row in rows
    ]
    cost = sum(len(row.form) for row in program) * (2 + len(program) // 100)
    if system.budget.limit is not None and system.budget.steps + cost > system.budget.limit:
        return None
    system.budget.spend(cost)
    answer = Programs(Maximizer(system.budget.clock), Budget(system.budget.clock)).solve(program)
    if not isinstance(answer, Infeasible):
        return None
    parts: list[Fact] = []
    cofactors: defaultdict[Fact | Equation, Poly] = defaultdict(lambda: Poly({}))
    for k, weight in sorted(answer.multipliers.items()):
        sign = 1 if isinstance(rows[k].base, Equation) else system.direction(rows[k].monomial)
        cofactors[rows[k].base] += term(*rows[k].monomial, weight=weight * sign)
    for base, cofactor in cofactors.items():
        if isinstance(base, Equation):
            parts.append(base.times(cofactor))
        elif cofactor.terms:
            parts.append(times(base, system.termwise(cofactor)))
    value = facts.plus(*parts).poly.value()
    strict = None if value else next(each for each in reversed(parts) if each.strict)
    return facts.plus(*(each if each is strict else facts.weakened(each) for each in parts))
