"""Steps that take a variable out of a chart's rows and may lose what was known of it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial, reduce

from flint import fmpq_mpoly

from verifier.core.polynomials import Poly
from verifier.provers.algebraic import facts, rows
from verifier.provers.algebraic.chart import Chart, Useless
from verifier.provers.algebraic.coordinates import Coordinate, name_for
from verifier.provers.algebraic.facts import Fact
from verifier.provers.algebraic.rows import Names, Row, layers, named, opposite

_MOST_PRODUCTS = 100_000  # of terms, in one step


def complete_square(chart: Chart, row: Row, k: int) -> None:
    """Where a < 0, ax^2 + bx + c >= 0 gives b^2 - 4ac >= (2ax + b)^2."""
    _, b, a = layers(row.poly, k)
    _afford(chart, len(a) * len(row.poly) + len(b) ** 2)
    base, lead = 2 * a * chart.gens[k] + b, chart.above_zero(-4 * a)
    square = rows.square(base, chart.names) if row.strict or b.is_zero() else chart.guess(base * base)
    chart.replace(
        [row], rows.total(chart.names, (-4 * a * row.poly, rows.product(chart.names, lead, row)), (base * base, square))
    )


def square_away(chart: Chart, equation: Row, k: int) -> None:
    """By an equation that gives the square of a variable with a sign: ax > b >= 0 becomes a^2 x^2 > b^2."""
    up, down, names = equation, chart.rows[opposite(equation.key)], chart.names
    touched = [row for row in chart.active() if row.degrees[k] > 0 and row not in (up, down)]
    c, _, lead = layers(up.poly, k)
    x, squared = chart.gens[k], -c / lead

    def reduced(row: Row) -> Row:
        rest = sum((part * squared ** (j // 2) * x ** (j % 2) for j, part in enumerate(layers(row.poly, k))), 0 * x)
        cofactor = (rest - row.poly) / up.poly
        return Row(rest, row.strict, names, partial(rows.plus_multiple, cofactor, names), row, up, down)

    def without_root(row: Row) -> Row:
        if row.degrees[k] <= 0:
            return row
        _afford(chart, len(row.poly) ** 2)
        b, a = layers(row.poly, k)
        low = a * x if chart.direction(a) < 0 or chart.direction(b) > 0 else b
        if low.is_zero() or chart.direction(row.poly - low) < 0:
            raise Useless
        conjugate = rows.total(names, (row.poly, row), (-2 * low, chart.at_least_zero(-low)))
        return reduced(rows.product(names, row, conjugate))

    chart.replace([*touched, up, down], *(without_root(reduced(row)) for row in touched))


def name_sums(chart: Chart, row: Row) -> None:
    """Keeps one row alone, with a variable for each linear form, such as an expectation, that it is a function of."""
    names, groups = chart.names, dict[str, dict[int, fmpq_mpoly]]()
    for k in row.variables:
        if row.degrees[k] > 1:
            slope = row.poly.derivative(k)
            common = max((factor for factor, _ in chart.factors(slope) if factor.degrees()[k]), key=len)
            groups.setdefault(str(common), {})[k] = slope / common
    new, used, hidden = row, set[int](), set[int]()
    for slopes in groups.values():
        inside = {k for slope in slopes.values() for k, power in enumerate(slope.degrees()) if power}
        content = reduce(fmpq_mpoly.gcd, slopes.values())
        form = sum((slope / content * chart.gens[k] for k, slope in slopes.items()), 0 * content)
        own = {k for k, power in enumerate(form.degrees()) if power}
        if len(slopes) > 1 and inside.isdisjoint(slopes) and used.isdisjoint(slopes) and hidden.isdisjoint(own):
            k, *others = slopes
            weight, parts = slopes[k] / content, layers(new.poly.subs(dict.fromkeys(others, 0)), k)
            coordinate = cache(partial(_name, chart, form, names))
            old, names = names, rows.renamed(names, k, coordinate)
            new = _in_terms_of(new, [x / weight**j for j, x in enumerate(parts)], form, k, old, names, coordinate)
            used, hidden = used | own, hidden | set(slopes)
    if new is row:
        raise Useless
    chart.names = names
    chart.replace([each for each in chart.rows.values() if not hidden.isdisjoint(each.variables)], new)


def _name(chart: Chart, form: fmpq_mpoly, names: Names) -> Coordinate:
    return name_for(chart.logic, named(form, names))


def _in_terms_of(
    row: Row, parts: list[fmpq_mpoly], form: fmpq_mpoly, k: int, old: Names, new: Names, name: Callable[[], Coordinate]
) -> Row:
    """The parts are the coefficients of the powers of the form."""
    x = form.context().gen(k)

    def make(fact: Fact) -> Fact:
        cofactor: Poly = rows.divided_difference(parts, named(form, old), x, new)
        return facts.plus(fact, name().equation.times(cofactor))

    return Row(sum((part * x**j for j, part in enumerate(parts)), 0 * x), row.strict, new, make, row)


def _afford(chart: Chart, products: int) -> None:
    if products > _MOST_PRODUCTS:
        raise Useless
    chart.budget.spend(1 + products // 64)
