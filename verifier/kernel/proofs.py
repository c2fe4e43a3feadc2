"""Proofs as data, and the loop that checks one.

A refutation is a list of lines. Each names a function and gives its arguments, where a formula or a polynomial is the
number of an earlier line, and `-n` is the negation of line n. Line 1 is TRUE, and line 2 is the formula to be refuted.
A builder's line only makes a formula or a polynomial. A rule's line also asserts its formula.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, cast

from flint import fmpq

from verifier.core.errors import EvidenceError
from verifier.core.numbers import ONE, Irrational, Real
from verifier.core.polynomials import Factor, Poly, combination, monomial, quotient
from verifier.kernel import predicates, rules, separation
from verifier.kernel.logic import FALSE, TRUE, Conjunction, Every, Formula, Inverse, Logarithm, Logic, Root, Witness
from verifier.kernel.logic import Exponential, Least, Member, Named, Power, Product
from verifier.kernel.vectors import MOST_DEGREE

Argument = int | Real | tuple["Argument", ...]


class Line(NamedTuple):
    name: str
    args: tuple[Argument, ...]


@dataclass(frozen=True)
class Hole:
    """Stands for a refutation that is missing. The reason names what was taken on trust."""

    reason: str


Refutation = Sequence[Line]


class Kind(Enum):
    FORMULA = auto()
    NAME = auto()  # of a sort or a label: a formula, less its sign
    POLYNOMIAL = auto()
    SCALAR = auto()  # a number; or a polynomial, with the factors that it is divided by, each with 1 if it is positive
    NUMBER = auto()
    INTEGER = auto()


Parameter = Kind | list["Parameter"] | tuple["Parameter", ...]  # a list stands for any number of its item
FORMULA, NAME, POLYNOMIAL, SCALAR, NUMBER, INTEGER = Kind


def part(logic: Logic, formula: Formula, position: int) -> Formula:
    node = logic.nodes[abs(formula)]
    parts = node.parts if isinstance(node, Conjunction) else (node.body,) if isinstance(node, Every) else ()
    if not 0 <= position < len(parts):
        raise EvidenceError("a formula has no such part")
    return parts[position]


def polynomial(logic: Logic, terms: Sequence[tuple[Real, Sequence[Poly]]]) -> Poly:
    """The factors are atoms, so that a line makes nothing larger than itself."""
    return combination((weight, Poly({monomial([*map(rules.atom_of, atoms)]): ONE})) for weight, atoms in terms)


def variable(logic: Logic, formula: int, position: int, binary: int, indices: Sequence[tuple[int, int]]) -> Poly:
    return logic.atom(Witness(formula, position, bool(binary), tuple(indices)))


def root(logic: Logic, poly: Poly, index: int) -> Poly:
    if not 1 <= index <= MOST_DEGREE:
        raise EvidenceError("the index of a root is out of range")
    return logic.atom(Root(poly, index))


def named(logic: Logic, key: int) -> Formula:
    if key < 1:
        raise EvidenceError("a name is a positive number")
    return logic.formula(Named(key))


Signature = tuple[Callable[..., Formula | Poly], tuple[Parameter, ...]]
BUILDERS: dict[str, Signature] = {
    "part": (part, (FORMULA, INTEGER)),
    "positive": (Logic.positive, (POLYNOMIAL,)),
    "conjunction": (Logic.all_of, ([FORMULA],)),
    "every": (Logic.every, (NAME, FORMULA)),
    "polynomial": (polynomial, ([(NUMBER, [POLYNOMIAL])],)),
    "variable": (variable, (NAME, INTEGER, INTEGER, [(NAME, NAME)])),
    "choice": (Logic.choice, (FORMULA, POLYNOMIAL, POLYNOMIAL)),
    "root": (root, (POLYNOMIAL, INTEGER)),
    "inverse": (lambda logic, poly: logic.atom(Inverse(poly)), (POLYNOMIAL,)),
    "logarithm": (lambda logic, poly: logic.atom(Logarithm(poly)), (POLYNOMIAL,)),
    "exponential": (lambda logic, poly: logic.atom(Exponential(poly)), (POLYNOMIAL,)),
    "power": (lambda logic, *polys: logic.atom(Power(*polys)), (POLYNOMIAL, POLYNOMIAL)),
    "name": (named, (INTEGER,)),
    "same": (lambda logic, sort, *labels: logic.identical(*(Member(sort, x) for x in labels)), (NAME, NAME, NAME)),
    "sum": (Logic.sum_over, (NAME, POLYNOMIAL)),
    "product_over": (lambda logic, *args: logic.atom(Product(*args)), (NAME, POLYNOMIAL)),
    "least": (lambda logic, *args: logic.atom(Least(*args)), (NAME, FORMULA, POLYNOMIAL)),
}
RULES: dict[str, Signature] = {
    "instance": (rules.instance, (FORMULA, [[SCALAR]])),
    "witness": (rules.witness, (FORMULA,)),
    "item": (rules.item, (FORMULA, INTEGER)),
    "item_witness": (rules.item_witness, (FORMULA,)),
    "algebra": (rules.algebra, (FORMULA, [[INTEGER]])),
    "cases": (rules.cases, (FORMULA,)),
    "infimum": (rules.infimum, (FORMULA, SCALAR)),
    "farkas": (rules.farkas, ([FORMULA], [NUMBER])),
    "product": (rules.product, (POLYNOMIAL, POLYNOMIAL)),
    "separation": (separation.separation, ([[POLYNOMIAL]], [INTEGER])),
    "nearest": (separation.nearest, ([[POLYNOMIAL]],)),
    "definition": (rules.definition, (POLYNOMIAL,)),
    "logarithm_of_product": (rules.logarithm_of_product, (POLYNOMIAL, POLYNOMIAL)),
    "pade": (rules.pade, (POLYNOMIAL,)),
    "tangent": (rules.tangent, (POLYNOMIAL, POLYNOMIAL)),
    "set_instance": (predicates.set_instance, (FORMULA, (INTEGER, INTEGER, [[SCALAR]]))),
    "set_witness": (predicates.set_witness, (FORMULA,)),
    "congruence": (predicates.congruence, (FORMULA, FORMULA)),
    "combination": (predicates.combination, (FORMULA, [(SCALAR, [SCALAR])])),
    "induction": (predicates.induction, (FORMULA, FORMULA, SCALAR)),
    "index": (rules.index, (FORMULA, NAME)),
    "index_witness": (rules.index_witness, (FORMULA,)),
    "summation": (rules.summation, (NAME, POLYNOMIAL, NAME)),
    "exchange": (rules.exchange, (NAME, NAME, POLYNOMIAL)),
    "algebra_witness": (rules.algebra_witness, (FORMULA,)),
    "propagation": (rules.propagation, ([FORMULA], [FORMULA])),
}


def require_refuted(logic: Logic, goal: Formula, lines: Refutation) -> Sequence[Formula | Poly]:
    """Accept only lines that derive FALSE from the goal. Gives what each made, by its number."""
    made: list[Formula | Poly] = [FALSE, TRUE, goal]
    known: set[Formula] = set()
    _assert(logic, known, goal)
    for name, args in lines:
        logic.clock.tick()
        if name not in RULES and name not in BUILDERS:
            raise EvidenceError(f"there is no rule `{name[:40]}`")
        function, parameters = RULES.get(name) or BUILDERS[name]
        given = cast(tuple[object, ...], read(made, parameters, args))
        made.append(function(logic, *[known] * (name == "propagation"), *given))
        if name in RULES:
            _assert(logic, known, cast(Formula, made[-1]))
    if FALSE not in known:
        raise EvidenceError("a proof stops short of a contradiction")
    return made


def _assert(logic: Logic, known: set[Formula], formula: Formula) -> None:
    """With a conjunction come its parts, and with a formula whose negation is known comes FALSE."""
    if formula not in known:
        known.update([formula, FALSE] if -formula in known else [formula])
        node = logic.nodes[max(formula, 0)]
        for each in node.parts if isinstance(node, Conjunction) else ():
            _assert(logic, known, each)


def read(made: Sequence[Formula | Poly], wanted: Parameter, given: Argument) -> object:
    if not isinstance(wanted, Kind):
        if isinstance(given, tuple) and (isinstance(wanted, list) or len(given) == len(wanted)):
            each = wanted * len(given) if isinstance(wanted, list) else wanted
            return tuple(read(made, *pair) for pair in zip(each, given, strict=True))
    elif isinstance(given, fmpq | Irrational):
        if wanted in (NUMBER, SCALAR):
            return given
    elif isinstance(given, tuple):
        match wanted is SCALAR and read(made, (POLYNOMIAL, [(POLYNOMIAL, INTEGER)]), given):
            case (Poly() as top, tuple() as bottom):
                return quotient(top, [Factor(poly, bool(positive)) for poly, positive in bottom])
    elif isinstance(given, int) and wanted is INTEGER:
        return given
    elif isinstance(given, int) and 0 < abs(given) < len(made):
        found = made[abs(given)]
        if isinstance(found, Poly) and wanted is POLYNOMIAL and given > 0:
            return found
        if isinstance(found, int) and wanted in (FORMULA, NAME):
            return abs(found) if wanted is NAME else found if given > 0 else -found
    raise EvidenceError("a line of the proof has an argument of the wrong kind")
