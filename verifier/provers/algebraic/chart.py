"""A conjunction of rows in one system of coordinates, and the changes of coordinates that keep its solutions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from verifier.geometry.budget import Budget
from verifier.kernel.logic import Logic
from verifier.provers.algebraic import bernstein, facts, rows
from verifier.provers.algebraic.bernstein import Box, Sign
from verifier.provers.algebraic.coordinates import Coordinate, name_for, share_of
from verifier.provers.algebraic.facts import Equation, Fact
from verifier.provers.algebraic.rows import Key, Names, Row, key_of, layers, named, opposite
from verifier.provers.polynomials import to_flint

_MOST_TERMS = 4_000  # of a row


class Refuted(Exception):
    def __init__(self, row: Row, chart: Chart) -> None:
        self.row, self.chart = row, chart


class Useless(Exception):
    """A step would make a row too long, or needs a guess that is known to be false."""


class Change(NamedTuple):
    """The old variable, times the slope, is the value, which is in the new variables."""

    variable: int
    slope: fmpq_mpoly
    value: fmpq_mpoly


@dataclass(frozen=True)
class _Keyed:
    """A polynomial, up to a multiple, as the key of a cache."""

    text: str
    variables: int
    poly: fmpq_mpoly = field(compare=False)


@lru_cache(8_192)
def _factored(key: _Keyed) -> list[tuple[fmpq_mpoly, int]]:
    """The cases of one proof meet the same polynomials again and again."""
    found = [(part / part.leading_coefficient(), int(count)) for part, count in key.poly.factor()[1]]
    return sorted(found, key=lambda each: (len(each[0]), str(each[0])))


class Chart:
    """Any method may raise Refuted.

    Where a step needs a factor to be above 0, that is guessed and noted. If `proving`, so is what simplifies a row.
    """

    def __init__(self, given: Sequence[Fact], logic: Logic, budget: Budget, proving: bool = True) -> None:
        atoms = sorted({atom for fact in given for atom in fact.poly.atoms()})
        self.logic, self.budget, self.proving = logic, budget, proving
        self.gens = fmpq_mpoly_ctx.get(("x", len(atoms)), "lex").gens()
        self.names: Names = tuple(partial(int, atom) for atom in atoms)
        self.rows: dict[Key, Row] = {}
        self.idle: set[Key] = set()  # the rows that say only that what is not negative is not 0, or bound a variable
        self.guesses: tuple[tuple[Row, Chart], ...] = ()  # each with the chart as it was before
        self.changes: tuple[Change, ...] = ()
        self.exact = True  # whether each solution of the rows gives one of the facts
        self.box = Box({}, {})
        self._pending = [Row(to_flint(x.poly, atoms), x.strict, self.names, partial(facts.plus, x)) for x in given]
        self._sides = {key_of(poly): (k, up) for k, x in enumerate(self.gens) for up, poly in enumerate([x, 1 - x])}
        self._factors: dict[str, list[tuple[fmpq_mpoly, int]]] = {}
        self._signs: dict[str, Sign | None] = {}

    def copy(self, *more: Row) -> Chart:
        other = copy(self)
        other.rows, other.idle, other._pending = dict(self.rows), set(self.idle), [*self._pending, *more]
        return other

    def active(self) -> list[Row]:
        return [row for key, row in self.rows.items() if key not in self.idle]

    def equations(self) -> list[Row]:
        """One half of each."""
        return [row for key, row in self.rows.items() if key[1] and opposite(key) in self.rows]

    def simplices(self) -> list[Row]:
        """The equations, with no variable in common, that set a sum of variables that are not negative to 1."""
        found, free = [], set(self.box.floors).difference(self.box.caps)
        for row in sorted(self.equations(), key=lambda each: -len(each.poly)):
            inside = row.variables
            if len(inside) > 1 and free.issuperset(inside) and row.poly == sum(self.gens[k] for k in inside) - 1:
                found.append(row)
                free.difference_update(inside)
        return found

    # Signs.

    def factors(self, poly: fmpq_mpoly) -> list[tuple[fmpq_mpoly, int]]:
        if poly.total_degree() < 2:
            return [] if poly.is_constant() else [(poly / poly.leading_coefficient(), 1)]
        if (text := key_of(poly)[0]) not in self._factors:
            self.budget.spend(10 + len(poly))
            self._factors[text] = _factored(_Keyed(text, poly.context().nvars(), poly))
        return self._factors[text]

    def _sign(self, factor: fmpq_mpoly) -> Sign | None:
        if (text := str(factor)) not in self._signs:
            self._signs[text] = bernstein.sign(factor, self.box, self.budget)
        return self._signs[text]

    def _signed(self, factor: fmpq_mpoly, strict: bool) -> Row | None:
        """About a factor or its negative. It is strict if that is wanted and evident."""
        key = key_of(factor)
        row = self.rows.get(key) or self.rows.get(opposite(key))
        if row and (row.strict or not strict or key in self._sides or not self._sign(factor)):
            return row if strict else row.weak
        found = self._sign(factor)
        return found and bernstein.evident(factor, found, self.box, self.names, strict and not found.lacking)

    def direction(self, poly: fmpq_mpoly) -> int:
        """The sign that it has unless it is 0, from those of its factors. If that is not evident, 0."""
        result = 1 if poly.leading_coefficient() > 0 else -1
        for factor, count in self.factors(poly):
            if count % 2:
                if not (row := self._signed(factor, False)):
                    return 0
                result = result if row.poly.leading_coefficient() > 0 else -result
        return result

    def guess(self, poly: fmpq_mpoly) -> Row:
        row = rows.guessed(poly, True, self.names)
        if opposite(row.key) in self.rows:
            raise Useless
        self.guesses = (*self.guesses, (row, self.copy()))
        self._enter(row)
        return row

    def suppose_zero(self, poly: fmpq_mpoly) -> Row:
        """For a search that is no proof."""
        for half in poly, -poly:
            self._enter(rows.guessed(half, False, self.names))
        return self.rows[key_of(poly)]

    def _nonzero(self, factor: fmpq_mpoly) -> Row:
        """A strict row about a factor or its negative."""
        row = self._signed(factor, True)
        return row if row and row.strict else self.guess(row.poly if row else factor)

    def _positive(self, poly: fmpq_mpoly) -> Row | None:
        """A strict row about a multiple of it. None for a constant."""
        parts = [row for factor, count in self.factors(poly) for row in [self._nonzero(factor)] * count]
        return rows.product(self.names, *parts) if parts else None

    def above_zero(self, poly: fmpq_mpoly) -> Row:
        """For a polynomial whose direction is not negative."""
        row = self._positive(poly) or Row(poly, True, self.names, lambda: facts.TRIVIAL)
        return row if row.key == key_of(poly) else self.guess(poly)

    def at_least_zero(self, poly: fmpq_mpoly) -> Row:
        """Likewise."""
        if self.direction(poly) <= 0 or poly.is_constant():
            return self.above_zero(poly)
        squares = [rows.square(factor, self.names) for factor, count in self.factors(poly) for _ in range(count // 2)]
        signs = [row for factor, count in self.factors(poly) if count % 2 and (row := self._signed(factor, False))]
        return rows.product(self.names, *squares, *signs)

    def replace(self, old: Iterable[Row], *new: Row) -> None:
        """By rows that may say less."""
        for row in old:
            self.rows.pop(row.key, None)
        self.idle.intersection_update(self.rows)
        self._bound()
        self._pending += new
        self.exact = False

    # Simplifying.

    def simplify(self) -> Chart:
        """Until each row is irreducible, has no evident sign, and does more than bound or rename one variable."""
        while self.tidy()._by_short_row() or (self.proving and self._by_guess()):
            pass
        return self

    def tidy(self) -> Chart:
        """As far as that needs no guess and no change of coordinates."""
        while True:
            self._pending.sort(key=lambda row: (-row.poly.total_degree(), -len(row.poly), -len(row.guesses)))
            while self._pending:
                row = self._pending.pop()
                if (simpler := self._simpler(row)) is None:
                    self._enter(row)
                else:
                    self._pending += simpler
            for row in self.active():
                if (simpler := self._simpler(row)) is not None:
                    del self.rows[row.key]
                    self._pending += simpler + [row.weak] * (row.weak is not row)
                elif row.strict and len(parts := self.factors(row.poly)) == 1 and self._sign(parts[0][0]):
                    self.idle.add(row.key)
            if not self._pending:
                return self

    def _simpler(self, row: Row) -> list[Row] | None:
        self.budget.spend(2 + len(row.poly) // 16)
        if row.poly.is_constant():
            if row.strict if row.poly.is_zero() else row.poly.leading_coefficient() < 0:
                raise Refuted(row, self)
            return []
        parts = self.factors(row.poly)
        if sum(count for _, count in parts) > 1:
            return self._without_factor(row, parts)
        if row.key in self._sides or not (found := self._sign(parts[0][0])):
            return None
        if (found.direction > 0) == row.key[1]:
            return None if row.strict and found.lacking else []
        if row.strict or not found.lacking:
            against = bernstein.evident(parts[0][0], found, self.box, self.names, not row.strict)
            raise Refuted(rows.clash(row, against), self)
        return None

    def _without_factor(self, row: Row, parts: list[tuple[fmpq_mpoly, int]]) -> list[Row] | None:
        if not row.strict:
            keys = (key_of(factor) for factor, _ in parts)
            if self.direction(row.poly) > 0 or any(key in self.rows and opposite(key) in self.rows for key in keys):
                return []
            sure = [
                x for factor, count in parts if (x := self._signed(factor, True)) and x.strict for _ in range(count)
            ]
            return [rows.cancelled(row, rows.product(self.names, *sure), self.names)] if sure else None
        for factor, count in parts:
            if sign := self._signed(factor, False):
                rest, best = rows.cancelled(row, sign, self.names), self._signed(factor, True)
                if rest.poly.is_constant() or (best and best.strict and best.guesses <= rest.guesses):
                    return [rest]
                return [rows.cancelled(row, rest, self.names), rest]
            if count > 1:
                return [rows.cancelled(row, rows.square(factor, self.names), self.names)]
        return None

    def _by_short_row(self) -> bool:
        """A simplex is left whole, but for its zeros."""
        short = [row for row in self.active() if len(row.poly) <= 2 and row.poly.total_degree() == 1]
        spared = {k for row in self.simplices() for k in row.variables} if short else set()
        for row in sorted(short, key=lambda each: opposite(each.key) not in self.rows):
            *others, k = sorted(row.variables, key=lambda each: each not in spared)
            if k in spared and len(row.poly) > 1:
                continue
            if opposite(row.key) in self.rows:
                self.solve(row, k)
                return True
            if not others:
                self.pivot(row, k)
                return True
        return False

    def _by_guess(self) -> bool:
        for row in sorted(self.active(), key=lambda each: (each.poly.total_degree(), len(each.poly))):
            parts = self.factors(row.poly)
            if sum(count for _, count in parts) > 1:
                signs = [found.poly for factor, _ in parts if (found := self._signed(factor, False))]
                self.guess(max(signs, key=len) if signs else parts[0][0])
                return True
            if sign := self._sign(parts[0][0]):
                self.guess(sign.lacking[0])
                return True
        return False

    def _enter(self, row: Row) -> None:
        key = row.key
        if (other := self.rows.get(opposite(key))) and (other.strict or row.strict):
            raise Refuted(rows.clash(row, other.weak if row.strict else other), self)
        if old := self.rows.get(key):
            best = min(old, row, key=lambda each: (not each.strict, len(each.guesses)))
            weak = min(best, old.weak, row, key=lambda each: len(each.guesses))
            if best is old and weak is old.weak:
                return
            row = best if weak is best else Row(best.poly, best.strict, best.names, facts.plus, best)
            row.weak = row.weak if weak is best else weak
        self.rows[key] = row
        if key in self._sides:
            self._bound()

    def _bound(self) -> None:
        sides = {side: key for key, side in self._sides.items() if key in self.rows}
        kept = {(k, up): key for (k, up), key in sides.items() if (k, 0) in sides}
        self.idle.update(kept.values())
        self.box = Box(*({k: self.rows[key] for (k, up), key in kept.items() if up == side} for side in (0, 1)))
        self._signs = {}

    def homogenise(self, total: Row) -> None:
        """By an equation that sets a sum of variables to 1."""
        halves, names = (total, self.rows[opposite(total.key)]), self.names
        inside, whole = total.variables, total.poly + 1

        for row in [row for row in self.rows.values() if row not in halves]:
            levels: dict[int, dict[tuple[int, ...], fmpq]] = {}
            for powers, c in row.poly.terms():
                levels.setdefault(sum(powers[k] for k in inside), {})[powers] = c
            if len(levels) > 1:
                even = row.poly * 0
                for level in range(min(levels), max(levels) + 1):
                    even = even * whole + whole.context().from_dict(levels.get(level, {}))
                    self.budget.spend(1 + len(even) // 4)
                    if len(even) > _MOST_TERMS:
                        raise Useless
                own = partial(rows.plus_multiple, (even - row.poly) / total.poly, names)
                self._pending += (Row(even, x.strict, names, own, x, *halves) for x in dict.fromkeys([row, row.weak]))
                del self.rows[row.key]
        self.idle.intersection_update(self.rows)
        self._bound()

    def rescale(self, total: Row) -> None:
        """Once the rows are homogeneous, all that matters of such an equation is that the sum is not 0."""
        del self.rows[total.key], self.rows[opposite(total.key)]
        self._pending.append(Row(total.poly + 1, True, self.names, partial(facts.plus, facts.TRIVIAL), total))

    # Changes of coordinates, by a row that is linear in the variable. Each leaves the rows to be simplified.

    def solve(self, row: Row, k: int) -> None:
        """Removes the variable by an equation."""
        slope = self._positive(layers(row.poly, k)[1])
        halves = [self.rows[row.key], self.rows[opposite(row.key)]]
        up, down = halves if _agrees(slope, row.poly, k) else halves[::-1]
        zero = Row(up.poly * 0, False, self.names, facts.plus, up, down)
        self._substitute(k, slope, up.poly, zero.poly, self.names, zero, lambda: Equation(up.fact, down.fact))

    def pivot(self, row: Row, k: int) -> None:
        """Makes the row a side of the box."""
        rising = _agrees(self._positive(layers(row.poly, k)[1]), row.poly, k)
        if other := (self.box.caps if rising else self.box.floors).get(k):
            self._between(*((row, other) if rising else (other, row)), k)
        else:
            self._shift(row, k)

    def share(self, i: int, j: int) -> None:
        """Of two variables that are not negative, the second gives way to their sum, and the first to its share."""
        first, second = self.box.floors[i].weak, self.box.floors[j].weak
        total = Row(first.poly + second.poly, False, self.names, facts.plus, first, second)
        new = self._shift(total, j)

        def make(fact: Fact, *_: Fact) -> Fact:
            return facts.plus(fact, new().equation.up)

        self._between(first, Row(self.gens[j] - self.gens[i], False, self.names, make, second), i)

    def _shift(self, row: Row, k: int) -> Callable[[], Coordinate]:
        """The polynomial of the row takes the place of the variable."""
        slope, names = self._positive(layers(row.poly, k)[1]), self.names
        sign, x = 1 if _agrees(slope, row.poly, k) else -1, self.gens[k]
        new = cache(lambda: name_for(self.logic, named(row.poly, names)))
        self._substitute(
            k, slope, row.poly * sign, x * sign, rows.renamed(self.names, k, new), None, _turned(new, sign)
        )
        self._enter(Row(x, False, self.names, lambda fact: facts.plus(fact, new().equation.up), row.weak))
        return new

    def _between(self, lower: Row, upper: Row, k: int) -> None:
        """The variable gives way to its share of the way from the one bound to the other."""
        a, b = (self._positive(layers(row.poly, k)[1]) for row in (lower, upper))
        part, rest = (rows.product(self.names, x.weak, *[y] if y else []) for x, y in ((lower, b), (upper, a)))
        weight = -layers(part.poly, k)[1].leading_coefficient() / layers(rest.poly, k)[1].leading_coefficient()
        width, x = part.poly + rest.poly * weight, self.gens[k]
        whole = rows.total(self.names, (part.poly, part), (rest.poly * weight, rest))
        if width.is_constant():
            self._simpler(whole)
        slope = rows.product(self.names, *both) if (both := [each for each in (a, b) if each]) else None
        new = cache(lambda: share_of(self.logic, part.fact, facts.added([(weight, rest.fact)])))
        self._substitute(k, slope, part.poly, x * width, rows.renamed(self.names, k, new), whole, _turned(new, 1))
        self._pending.append(whole)
        for j, side in enumerate([x, 1 - x]):
            self._enter(Row(side, False, self.names, partial(_bound_of, new, j), whole))

    def _substitute(
        self,
        k: int,
        slope: Row | None,
        left: fmpq_mpoly,
        right: fmpq_mpoly,
        names: Names,
        grounds: Row | None,
        equation: Callable[[], Equation],
    ) -> None:
        """By the equation that `left`, in the old variables, is `right`, in the new. It rests on the `grounds`."""
        offset, lead = layers(left, k)
        old, value = self.names, right - offset
        self.changes = (*self.changes, Change(k, lead, value))
        touched = [*(self.rows.pop(key) for key, row in list(self.rows.items()) if row.degrees[k] > 0), *self._pending]
        self.names, self._pending = names, []
        self.idle.intersection_update(self.rows)
        self._bound()

        def make(parts: list[fmpq_mpoly], fact: Fact, scale: Fact | None = None, *_: Fact) -> Fact:
            scaled = [part * lead ** (len(parts) - 1 - j) for j, part in enumerate(parts)]
            cofactor = rows.divided_difference(scaled, named(lead * self.gens[k], old), value, names)
            if slope and scale:
                fact = facts.times(*[facts.rescaled(scale, named(lead, old))] * (len(parts) - 1), fact)
            else:
                fact = facts.added([(lead.leading_coefficient() ** (len(parts) - 1), fact)])
            return facts.plus(fact, equation().times(-cofactor))

        for row in touched:
            if row.degrees[k] <= 0:
                self._pending.append(row)
                continue
            parts, total = layers(row.poly, k), lead * 0
            for j, part in enumerate(reversed(parts)):
                total = total * value + part * lead**j
                self.budget.spend(1 + len(total) // 16)
                if len(total) > _MOST_TERMS:
                    raise Useless
            for each in dict.fromkeys([row, row.weak]):
                premises = [x for x in (each, slope, grounds) if x]
                self._pending.append(Row(total, each.strict, names, partial(make, parts), *premises))


def _agrees(slope: Row | None, poly: fmpq_mpoly, k: int) -> bool:
    """Whether the polynomial grows with the variable."""
    return (layers(poly, k)[1].leading_coefficient() > 0) == (slope is None or slope.poly.leading_coefficient() > 0)


def _turned(new: Callable[[], Coordinate], sign: int) -> Callable[[], Equation]:
    return lambda: Equation(*new().equation[::-sign])


def _bound_of(new: Callable[[], Coordinate], position: int, _: Fact) -> Fact:
    return new().bounds[position]
