"""The root of a product is the product of the roots of its factors."""

from __future__ import annotations

from collections.abc import Callable

from verifier.core.polynomials import Poly, product
from verifier.kernel.logic import Logic, Root
from verifier.provers.algebraic import facts
from verifier.provers.algebraic.facts import By, Equation, Fact
from verifier.provers.polynomials import factors, ratio, scaled


def by_factors(logic: Logic, root: Root, index: int, is_negative: Callable[[Poly], bool]) -> list[Fact]:
    """Both halves of an equation, in roots of a multiple of its index, supposing that the factors keep their signs."""
    parts = [factor for factor, count, _ in factors(root.poly) for _ in range(count)] or [root.poly]
    polys = [-poly if is_negative(poly) else poly for poly in parts] if len(parts) > 1 else parts
    scale = ratio(root.poly, product(polys))
    if scale < 0 or (len(parts), index) == (1, root.index):
        return []
    polys[-1] = scaled(scale, polys[-1])
    signs = {poly: Fact(poly, False) for poly in polys}
    own, (up, down) = _defined(logic, facts.times(*map(signs.__getitem__, polys)), root.index)
    bases = []
    for k, poly in enumerate(list(polys)):
        base, equation = _defined(logic, signs[poly], index)
        bases += [base] * (index // root.index)
        rest = product(polys[:k] + polys[k + 1 :])
        up, down = facts.plus(up, equation.times(-rest)), facts.plus(down, equation.times(rest))
        polys[k] = equation.up.poly + poly
    other = facts.times(*bases)
    return [facts.bases_ordered(up, own, other, root.index), facts.bases_ordered(down, other, own, root.index)]


def _defined(logic: Logic, sign: Fact, index: int) -> tuple[Fact, Equation]:
    """That the root is not negative, and that its power less the radicand is 0."""
    root = logic.atom(Root(sign.poly, index))
    gap = product([root] * index) - sign.poly
    base, up, down = (Fact(poly, False, By.DEFINITION, (sign,), (root,)) for poly in (root, gap, -gap))
    return base, Equation(up, down)
