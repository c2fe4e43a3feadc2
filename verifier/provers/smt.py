"""Calling z3. It is handed SMT-LIB text, which is many times quicker than building terms through its Python API."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from flint import fmpq, fmpz

from verifier.core import approximation, numbers
from verifier.core.clock import Clock
from verifier.core.errors import Undecided
from verifier.encode.formulas import FALSE, TRUE, Formula
from verifier.encode.polynomials import Symbol
from verifier.encode.smtlib import Script
from verifier.provers.outcomes import Attempt, Impossible, Observer, Outcome, Satisfied

Atom = str | Mapping[str, numbers.Real]  # a name; or a linear form that is at most 0, with its constant under ""


def _z3() -> Any:
    try:
        import z3
    except ImportError:
        raise Undecided("z3 is needed for this, and cannot be imported: install `z3-solver`") from None
    return z3


def solve(
    formula: Formula,
    seconds: float,
    observer: Observer | None = None,
    engine: str = "smt",
    extra: Callable[[Mapping[Symbol, str]], str] | None = None,
) -> Outcome:
    """`engine` is "smt" (z3's core), "default" (z3 chooses), or a tactic. `extra` adds text about the variables."""
    if formula is FALSE or formula is TRUE:
        return Satisfied({}) if formula is TRUE else Impossible()
    z3 = _z3()
    script = Script(formula)
    solver, answer = _check(script.text + (extra(script.names) if extra else ""), seconds, observer, engine)
    if answer != z3.sat:
        return Impossible() if answer == z3.unsat else None
    model = solver.model()
    # Only the variables are read: a model also lists each abbreviation, and z3 is slow to give those.
    found = {symbol: model[(z3.Bool if symbol.binary else z3.Real)(name)] for symbol, name in script.names.items()}
    values = {symbol: numbers.ZERO if value is None else _real(value) for symbol, value in found.items()}
    exact = {symbol: value for symbol, value in values.items() if value is not None}
    return Satisfied(exact) if len(exact) == len(values) else None


def refute(formula: Formula, seconds: float, observer: Observer | None) -> Impossible | None:
    """For a weakened formula, whose solutions mean nothing."""
    return Impossible() if formula is FALSE or refutes(Script(formula).text, seconds, observer) else None


def refutes(text: str, seconds: float, observer: Observer | None) -> bool:
    """The same, for one that is written out."""
    return bool(_check(text, seconds, observer, "smt", weakened=True)[1] == _z3().unsat)


def core(text: str, switches: Sequence[str], seconds: float) -> set[str] | None:
    """Some of the switches that cannot all be on, or None if z3 finds no such."""
    z3 = _z3()
    solver = _solver(text, seconds, "smt")
    needed = [z3.Bool(name) for name in switches]
    if solver.check(needed) != z3.unsat:
        return None
    return {each.decl().name() for each in solver.unsat_core()}


def real_point(text: str, steps: int, clock: Clock) -> dict[str, numbers.Real] | None:
    """A solution by nlsat, or None if it finds that there is none. Raises Undecided once its steps are spent."""
    z3, solver = _z3(), _solver(text, clock.remaining(), "qfnra-nlsat")
    solver.set("rlimit", steps)
    answer = solver.check()
    clock.tick()
    if answer == z3.unsat:
        return None
    model = solver.model() if answer == z3.sat else {}
    found = {each.name(): value for each in model if not each.arity() and (value := _real(model[each])) is not None}
    if answer != z3.sat or len(found) < len(model):
        raise Undecided("a case in nonlinear arithmetic is left open")
    return found


def clause_log(
    text: str, steps: int, clock: Clock, read: Callable[[Atom], int]
) -> Iterator[tuple[bool, list[int]]] | None:
    """If z3 refutes the text within its steps: each clause that it inferred, after whether arithmetic alone gave it.

    `read` numbers an atom. A clause is left out if that gives 0. The log is slow to take, so a first run goes without.
    """
    z3, log = _z3(), list[tuple[bool, list[Any]]]()
    hints: dict[int, tuple[Any, str]] = {}  # each is kept, so that its address is not used again

    def note(hint: Any, _: object, clause: Any) -> None:
        _, name = hints.get(hint.ast.value) or hints.setdefault(hint.ast.value, (hint, hint.decl().name()))
        if name not in ("assumption", "del"):
            log.append((name != "rup", list(clause)))

    for logging in False, True:
        solver = z3.SimpleSolver(ctx=z3.Context())  # a fresh one, so that the log depends on the text alone
        solver.set(timeout=_milliseconds(clock.remaining()), rlimit=steps * (1 + logging), relevancy=0)
        solver.set("arith.propagation_mode", 0, "arith.propagate_eqs", False)  # else more steps are left out of it
        if logging:
            z3.OnClause(solver, note)
        solver.from_string(text)
        answer = solver.check()
        clock.tick()
        if answer != z3.unsat:
            return None
    known: dict[int, int] = {}

    def literal(term: Any) -> int:
        if (key := term.get_id()) not in known:
            if z3.is_le(term) or z3.is_ge(term):
                known[key] = read(_form(term.arg(0) - term.arg(1) if z3.is_le(term) else term.arg(1) - term.arg(0)))
            else:
                known[key] = -literal(term.arg(0)) if z3.is_not(term) else read(term.decl().name())
        return known[key]

    inferred = ((is_linear, list(map(literal, terms))) for is_linear, terms in log)
    return (each for each in inferred if all(each[1]))


def _form(term: Any) -> dict[str, numbers.Real]:
    z3, form, pending = _z3(), dict[str, numbers.Real](), [(numbers.ONE, term)]
    for weight, each in pending:
        if z3.is_mul(each):
            pending.append((weight * _rational(each.arg(0)), each.arg(1)))
        elif each.num_args():
            pending += ((-weight if k and z3.is_sub(each) else weight, x) for k, x in enumerate(each.children()))
        else:
            name, value = ("", _rational(each)) if z3.is_rational_value(each) else (each.decl().name(), numbers.ONE)
            form[name] = form.get(name, numbers.ZERO) + weight * value
    return form


def _milliseconds(seconds: float) -> int:
    return max(1, int(min(1000 * seconds, 2**31)))


def _solver(text: str, seconds: float, engine: str) -> Any:
    z3 = _z3()
    solver = (
        z3.SimpleSolver() if engine == "smt" else z3.Solver() if engine == "default" else z3.Tactic(engine).solver()
    )
    solver.set("timeout", _milliseconds(seconds))
    solver.from_string(text)
    return solver


def _check(
    text: str, seconds: float, observer: Observer | None, engine: str, weakened: bool = False
) -> tuple[Any, Any]:
    z3, tell = _z3(), observer or (lambda *_: None)
    tell(text, weakened, None)
    solver = _solver(text, seconds, engine)
    try:
        answer = solver.check()
    except z3.Z3Exception:
        answer = z3.unknown  # a tactic that does not apply, or ran out of memory
    tell(text, weakened, str(answer))
    return solver, answer


def _rational(value: Any) -> fmpq:
    top, _, bottom = value.as_string().partition("/")
    return fmpq(fmpz(top), fmpz(bottom or 1))


def _real(value: Any) -> numbers.Real | None:
    z3 = _z3()
    if z3.is_bool(value):
        return fmpq(int(z3.is_true(value)))
    if z3.is_rational_value(value):
        return _rational(value)
    if not z3.is_algebraic_value(value):
        return None
    coefficients = [int(each.as_string()) for each in value.poly()]
    for places in (20, 200, 2000):
        near, radius = _rational(value.approx(places)), fmpq(1, 10**places)
        if (root := approximation.root_between(coefficients, near - radius, near + radius)) is not None:
            return root
    return None


def linear(formula: Formula, attempt: Attempt) -> Outcome:
    """Linear real arithmetic, which z3 decides given time."""
    if not formula.linear:
        return None
    return solve(formula, attempt.seconds(0.7), attempt.observer, "default" if formula.quantified else "smt")


def nonlinear(formula: Formula, attempt: Attempt) -> Outcome:
    """Two engines in turn, since each is quick where the other stalls."""
    if formula.linear:
        return None
    engines = ("default", "smt") if formula.quantified else ("qfnra-nlsat", "smt")
    first = solve(formula, attempt.seconds(0.05), attempt.observer, engines[0])
    return first or solve(formula, attempt.seconds(0.03), attempt.observer, engines[1])
