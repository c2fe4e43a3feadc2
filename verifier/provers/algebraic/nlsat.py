"""Real values for the atoms of some inequalities, as z3 proposes them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import cast

from flint import fmpq

from verifier.core.clock import Clock
from verifier.core.errors import Undecided
from verifier.core.numbers import ZERO, Real
from verifier.core.polynomials import Atom, Poly
from verifier.encode.smtlib import numeral
from verifier.kernel.logic import Formula
from verifier.provers import smt
from verifier.provers.polynomials import degree, is_rational

_MOST_STEPS = 300_000  # in z3's own measure
_MOST_BULK = 600  # terms times degree: z3 counts no steps within a resultant, which can then take minutes


def point(literals: Mapping[Formula, Poly], clock: Clock) -> dict[Atom, Real] | None:
    """None if z3 finds that there is none. A positive literal says that its polynomial is above 0."""
    if not all(map(is_rational, literals.values())):
        raise Undecided("a case in nonlinear arithmetic has irrational coefficients")
    if any(len(poly.terms) * degree(poly) > _MOST_BULK and degree(poly) > 1 for poly in literals.values()):
        raise Undecided("a case in nonlinear arithmetic is left open")
    atoms = sorted({atom for poly in literals.values() for atom in poly.atoms()})
    lines = [f"(declare-const x{atom} Real)" for atom in atoms]
    lines += (f"(assert (or (= x{atom} 0) (= x{atom} 1)))" for atom in atoms if atom < 0)
    lines += (f"(assert ({'>' if x > 0 else '<='} {_text(poly)} 0))" for x, poly in literals.items())
    found = smt.real_point("\n".join(lines), _MOST_STEPS, clock)
    return None if found is None else {atom: found.get(f"x{atom}", ZERO) for atom in atoms}


def _text(poly: Poly) -> str:

    terms = (f"(* 1 {numeral(cast(fmpq, c))}{''.join(f' x{atom}' for atom in m)})" for m, c in poly.terms.items())
    return f"(+ 0 0 {' '.join(terms)})"
