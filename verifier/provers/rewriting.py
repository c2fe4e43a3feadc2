"""Changes to a formula that keep whether it can be satisfied."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cache

from verifier.encode import formulas as f
from verifier.encode.formulas import Formula
from verifier.encode.functions import Substitution, definition
from verifier.encode.polynomials import Poly, Symbol, constant, copies, of, variables


def mapped(formula: Formula, leaf: Callable[[Formula], Formula]) -> Formula:
    """Changes each subformula that is no "and" or "or"."""

    @cache
    def walk(each: Formula) -> Formula:
        if each.op in ("and", "or"):
            return (f.conjunction if each.op == "and" else f.disjunction)(map(walk, each.parts))
        return leaf(each)

    return walk(formula)


def skolemized(formula: Formula) -> Formula:
    """Frees the variables of each `exists` that lies under no `forall`."""

    def freed(each: Formula) -> Formula:
        if each.op != "exists":
            return each
        renaming = Substitution({old: of(new) for old, new in copies(each.bound).items() if old in each.bound})
        return skolemized(renaming.formula(each.parts[0]))

    return mapped(formula, freed) if formula.quantified else formula


def in_context(formula: Formula, known: frozenset[Formula] = frozenset(), depth: int = 4) -> Formula:
    """Drops or settles the parts that the atoms of an enclosing conjunction decide."""
    if formula in known or formula.negated in known:
        return f.truth(formula in known)
    if formula.op not in ("and", "or") or not depth:
        return formula
    if formula.op == "or":
        return f.disjunction(in_context(part, known, depth - 1) for part in formula.parts)
    inner = known.union(part for part in formula.parts if part.op != "or")
    return f.conjunction(in_context(part, inner if part.op == "or" else known, depth - 1) for part in formula.parts)


def propagated(formula: Formula) -> Formula:
    """Uses each conjunct `x = y` or `x = c` in the others. It stays, so that models and domains carry over."""
    kept: list[Formula] = []
    while True:
        images: dict[Symbol, Poly] = {}
        used: set[Symbol] = set()
        rest = []
        for each in f.conjuncts(formula):
            solved = _solved(each)
            if (
                solved
                and used.isdisjoint(solved)
                and all(x not in images for image in solved.values() for x in image.symbols)
            ):
                images |= solved
                used.update(solved, *(image.symbols for image in solved.values()))
                kept.append(each)
            else:
                rest.append(each)
        if not images:
            return f.both(*kept, formula)
        formula = Substitution(images).formula(f.conjunction(rest))


def eliminated(formula: Formula) -> Formula:
    """Solves equations for the unconstrained variables that only the encoding brought in."""
    for each in f.conjuncts(formula) if len(formula.free) < 60 else ():
        for monomial, weight in each.poly.terms.items() if each.op == "=" else ():
            if len(monomial) == 1 and not (monomial[0].op or monomial[0].nonnegative or monomial[0].outermost):
                rest = each.poly - Poly({monomial: weight})
                if monomial[0] not in rest.free:
                    return eliminated(Substitution({monomial[0]: rest.scaled(-1 / Fraction(weight))}).formula(formula))
    return formula


def _solved(formula: Formula) -> dict[Symbol, Poly] | None:
    if formula.op not in ("=", ">=") or any(len(m) > 1 for m in formula.poly.terms):
        return None
    terms = formula.poly.terms
    if any(each.op or each.binary for each in formula.poly.symbols):
        return None
    if formula.op == ">=":
        return (
            dict.fromkeys(formula.poly.symbols, constant(0))
            if (-formula.poly).nonnegative and () not in terms
            else None
        )
    (last,), others = max(terms), sorted(terms)[:-1]
    if len(others) > 1:
        return None
    image = Poly({monomial: -Fraction(terms[monomial]) / terms[(last,)] for monomial in others})
    return {last: image} if not last.nonnegative or image.nonnegative else None


def purified(formula: Formula) -> Formula:
    """A weaker formula over plain variables, with no quantifiers.

    Function symbols become variables with their definitions, and quantified parts become unknown truth values.
    The domains of the variables are among its conjuncts, except that nothing keeps a binary a whole number.
    """
    names: dict[Symbol, Poly] = {}
    switches: dict[Formula, Formula] = {}
    pending: list[Formula] = []

    def leaf(each: Formula) -> Formula:
        if each.op not in f.RELATIONS:
            if each not in switches:
                switches[each] = f.raw_atom(of(variables(1)[0]), ">")
                switches[f.negation(each)] = f.negation(switches[each])
            return switches[each]
        for symbol in sorted(each.poly.symbols):
            if symbol.op and symbol not in names:
                names[symbol] = of(variables(1, nonnegative=symbol.nonnegative)[0])
                pending.append(definition(symbol, names[symbol]))
        poly = each.poly.replaced(names)
        return each if poly is each.poly else f.atom(poly, each.op)

    parts = [mapped(formula, leaf)]
    while pending:
        parts.append(mapped(skolemized(pending.pop()), leaf))
    whole = f.conjunction(parts)
    return f.both(whole, *f.domain_of(f.with_blocks(whole.free)))
