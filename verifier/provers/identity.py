"""Proofs by polynomial algebra: drop "sums to 1" by homogenising, remove roots by x = r^d, and factor every atom.

The result can be satisfied exactly when the formula can. Often it folds away; else it is far easier for z3.
"""

from __future__ import annotations

import math
from fractions import Fraction

from flint import fmpq, fmpq_mpoly_ctx

from verifier.encode import formulas as f
from verifier.encode.formulas import Formula, atom
from verifier.encode.polynomials import Monomial, Poly, Symbol, of, product, total, variables
from verifier.provers import products, smt
from verifier.provers.outcomes import Attempt, Impossible, Outcome
from verifier.provers.rewriting import mapped, propagated


def prove(formula: Formula, attempt: Attempt) -> Outcome:
    if formula.linear or formula.quantified or (simpler := _homogeneous(formula)) is None:
        return None
    simpler = propagated(simpler)
    if not simpler.linear and isinstance(products.prove(simpler, attempt), Impossible):
        return Impossible()
    outcome = smt.linear(simpler, attempt) or smt.nonlinear(simpler, attempt)
    return outcome if isinstance(outcome, Impossible) else None


def _homogeneous(formula: Formula) -> Formula | None:
    """None if the formula has functions other than roots of variables."""
    symbols = {x for each in f.subformulas(formula) if each.point for x in each.poly.symbols}
    roots = {
        each: min(each.free)
        for each in symbols
        if each.op == "root" and each.free and each.args[0] == of(min(each.free))
    }
    if any(each.binary or (each.op and each not in roots) for each in symbols):
        return None
    free = f.with_blocks(formula.free)
    index = {each.block: 1 for each in free}
    for each, variable in roots.items():
        index[variable.block] = math.lcm(index[variable.block], each.args[1])
    fresh = {each: variables(1, nonnegative=each.nonnegative)[0] for each in free}
    images = {each: of(fresh[each]) ** index[each.block] for each in free}
    images |= {each: of(fresh[x]) ** (index[x.block] // each.args[1]) for each, x in roots.items()}
    masses = {block: total(images[each] for each in block) for block in index if block[0].sums_to_one}
    owners = {fresh[each]: each.block for each in free}
    homogeneous = set(masses)
    atoms = {each: each.poly.replaced(images) for each in f.subformulas(formula) if each.point}

    def degrees(poly: Poly, block: tuple[Symbol, ...]) -> dict[Monomial, int]:
        return {m: sum(owners[each] is block for each in m) for m in poly.terms}

    for block in masses:
        if any(len({d % index[block] for d in degrees(poly, block).values()}) > 1 for poly in atoms.values()):
            homogeneous.discard(block)

    def rewritten(each: Formula) -> Formula:
        poly = atoms[each]
        for block in sorted(homogeneous):
            own = degrees(poly, block)
            if len(set(own.values())) > 1:
                top = max(own.values())
                layers = (
                    Poly({m: poly.terms[m] for m in own if own[m] == d}) * masses[block] ** ((top - d) // index[block])
                    for d in set(own.values())
                )
                poly = total(layers)
        return _factored(poly, each.op, set(masses.values()))

    sums = [
        atom(mass if block in homogeneous else mass - Poly({(): 1}), ">" if block in homogeneous else "=")
        for block, mass in masses.items()
    ]
    return f.both(mapped(formula, rewritten), *sums)


def _factored(poly: Poly, op: str, positive: set[Poly]) -> Formula:
    """The atom, said of the signs of the polynomial's irreducible factors."""
    if poly.constant is not None:
        return atom(poly, op)
    symbols = sorted(poly.symbols)
    ring = fmpq_mpoly_ctx.get(("x", len(symbols)), "lex")
    terms = {tuple(m.count(each) for each in symbols): fmpq(w.numerator, w.denominator) for m, w in poly.terms.items()}
    scale, found = ring.from_dict(terms).factor()
    nonzero, upright = f.TRUE, f.truth(scale > 0)
    for factor, times in found:
        own = total(
            product((of(each) ** int(k) for each, k in zip(symbols, powers, strict=True) if k)).scaled(
                Fraction(int(w.p), int(w.q))
            )
            for powers, w in factor.terms()
        )
        if own not in positive:
            nonzero = f.both(nonzero, atom(own, "!="))
            upright = f.iff(upright, atom(own, ">=")) if times % 2 else upright
    signs = {"=": f.negation(nonzero), "!=": nonzero, ">": f.both(nonzero, upright)}
    return signs.get(op) or f.either(f.negation(nonzero), upright)
