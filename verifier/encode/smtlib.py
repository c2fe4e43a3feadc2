"""Formulas as SMT-LIB text. Of the user's text, only ASCII letters and digits go into it, as parts of names."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Sequence

from flint import fmpq, fmpz

from verifier.encode import functions
from verifier.encode.formulas import FALSE, RELATIONS, TRUE, Formula, domain_of, with_blocks
from verifier.encode.polynomials import Monomial, Poly, Rational, Symbol, of, variables


def numeral(value: Rational | fmpq) -> str:
    top, bottom = abs(fmpz(value.numerator)), fmpz(value.denominator)
    text = f"{top}.0" if bottom == 1 else f"(/ {top}.0 {bottom}.0)"
    return f"(- {text})" if value < 0 else text


def _joined(op: str, parts: Sequence[str], neutral: str) -> str:
    return neutral if not parts else parts[0] if len(parts) == 1 else f"({op} {' '.join(parts)})"


class _Scope:
    """The top level or a quantifier: its variables, what it must state about them, and its abbreviations."""

    def __init__(self, bound: Iterable[Symbol]) -> None:
        self.bound = set(bound)
        self.declared: list[tuple[str, str]] = []
        self.conditions: list[str] = []
        self.lets: list[tuple[str, str, str]] = []
        self.names: dict[Symbol | Formula, str] = {}


class Script:
    """`text` asserts the formula. `names` holds the SMT name of each free variable; a binary one is a Bool."""

    def __init__(self, formula: Formula) -> None:
        self._count = 0
        self._predicates: dict[tuple[Hashable, int], str] = {}
        self._scopes: list[_Scope] = []
        free = with_blocks(formula.free)
        top = self._enter(free)
        body = self._formula(formula)
        self.names = {each: top.names[each] for each in free}
        lines = [
            f"(declare-fun {name} ({' '.join(['Real'] * arity)}) Bool)" for (_, arity), name in self._predicates.items()
        ]
        lines += [f"(declare-const {name} {sort})" for name, sort in top.declared]
        lines += [f"(define-fun {name} () {sort} {text})" for name, sort, text in top.lets]
        self.text = "\n".join([*lines, *(f"(assert {each})" for each in (*top.conditions, body))])

    def _fresh(self, prefix: str) -> str:
        self._count += 1
        return f"{prefix}{self._count}"

    def _enter(self, bound: Sequence[Symbol]) -> _Scope:
        self._scopes.append(scope := _Scope(bound))
        for each in bound:
            self._declare(scope, each)
        scope.conditions += map(self._formula, domain_of(each for each in bound if not each.binary))
        return scope

    def _declare(self, scope: _Scope, symbol: Symbol) -> str:
        label = re.sub("[^A-Za-z0-9_]", "", symbol.label)[:40]
        name = scope.names[symbol] = self._fresh(f"{label}!" if label[:1].isalpha() else f"x{label}!")
        scope.declared.append((name, "Bool" if symbol.binary else "Real"))
        return name

    def _home(self, free: frozenset[Symbol]) -> _Scope:
        """The outermost scope in which all these variables are bound."""
        return next((scope for scope in self._scopes[:0:-1] if not scope.bound.isdisjoint(free)), self._scopes[0])

    def _abbreviate(self, scope: _Scope, key: Symbol | Formula, sort: str, text: str) -> str:
        name = scope.names[key] = self._fresh("d")
        scope.lets.append((name, sort, text))
        return name

    def _symbol(self, symbol: Symbol) -> str:
        home = self._home(symbol.free)
        if symbol in home.names:
            return home.names[symbol]
        if symbol.op == "if":
            test, then, otherwise = self._formula(symbol.args[0]), *map(self._poly, symbol.args[1:])
            if symbol.binary:
                return self._abbreviate(home, symbol, "Bool", test)
            return self._abbreviate(home, symbol, "Real", f"(ite {test} {then} {otherwise})")
        if symbol.op in ("min", "max") and symbol.binary:
            options = [self._switch(min(each.terms)) for each in symbol.args]
            return self._abbreviate(home, symbol, "Bool", _joined("and" if symbol.op == "min" else "or", options, ""))
        if symbol.op in ("min", "max") and home is not self._scopes[0]:
            best, *others = (self._abbreviate(home, symbol, "Real", self._poly(each)) for each in symbol.args)
            for other in others:
                text = f"(ite ({'<' if symbol.op == 'min' else '>'} {other} {best}) {other} {best})"
                best = self._abbreviate(home, symbol, "Real", text)
            return best
        # A variable of its own, with its definition. See NOTE(total-functions).
        (stand_in,) = variables(1)
        home.bound.add(stand_in)
        name = home.names[symbol] = self._declare(home, stand_in)
        home.conditions.append(self._formula(functions.definition(symbol, of(stand_in))))
        return name

    def _term(self, monomial: Monomial, weight: Rational) -> str:
        factors = [self._symbol(each) for each in monomial if not each.binary]
        if len(factors) < len(monomial):  # the weight stays outside, so that all uses of the monomial share one term
            factors = [f"(ite {self._switch(monomial)} {_joined('*', factors, '1.0')} 0.0)"]
        return _joined("*", factors if weight == 1 and factors else [numeral(weight), *factors], "")

    def _switch(self, monomial: Monomial) -> str:
        return _joined("and", [self._symbol(each) for each in monomial if each.binary], "true")

    def _poly(self, poly: Poly) -> str:
        return _joined("+", [self._term(*term) for term in poly.terms.items()], "0.0")

    def _formula(self, formula: Formula) -> str:
        if formula is TRUE or formula is FALSE:
            return "true" if formula is TRUE else "false"
        home = self._home(formula.free)
        if formula in home.names:
            return home.names[formula]
        op = formula.op
        if op in RELATIONS:
            text = (
                f"(not (= {self._poly(formula.poly)} 0.0))" if op == "!=" else f"({op} {self._poly(formula.poly)} 0.0)"
            )
            if len(formula.poly.terms) < 4:
                return text
        elif op in ("and", "or"):
            text = _joined(op, [self._formula(part) for part in formula.parts], "")
        elif op in ("exists", "forall"):
            text = self._quantifier(formula)
        else:
            assert op in ("in", "not in"), op
            key = formula.bound[0], len(formula.point)
            name = self._predicates.get(key) or self._predicates.setdefault(key, self._fresh("K"))
            text = f"({name} {' '.join(map(self._poly, formula.point))})"
            return text if op == "in" else f"(not {text})"
        return self._abbreviate(home, formula, "Bool", text)

    def _quantifier(self, formula: Formula) -> str:
        scope = self._enter(formula.bound)
        body = self._formula(formula.parts[0])
        self._scopes.pop()
        domain = _joined("and", scope.conditions, "true")
        text = f"({'and' if formula.op == 'exists' else '=>'} {domain} {body})"
        lets = "".join(f"(let (({name} {value})) " for name, _, value in scope.lets)
        declared = " ".join(f"({name} {sort})" for name, sort in scope.declared)
        return f"({formula.op} ({declared}) {lets}{text}{')' * len(scope.lets)})"
