"""For each rule of the kernel, what its lemma in Lean says of the same arguments."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import cast

from verifier.core.polynomials import Poly, Scalar
from verifier.kernel import sets
from verifier.kernel.logic import Formula, ForSets, ForVectors, Member
from verifier.kernel.rules import as_vectors, node_of
from verifier.kernel.set_operations import posi
from verifier.lean.formulas import negation
from verifier.lean.memberships import Memberships
from verifier.lean.quantifiers import provided
from verifier.lean.table import is_ours, unpacked
from verifier.lean.terms import (
    NAT,
    ONE,
    TRUE_TERM,
    USE,
    ZERO,
    Inexpressible,
    Term,
    call,
    function,
    literal,
    make,
    picked,
    variable,
)

Fact = tuple[Term, Term]  # a statement and its proof
Entries = Sequence[Scalar]
_OF_POLYNOMIALS = ("product", "logarithm_of_product", "tangent", "pade", "halving")


class Rules:
    def __init__(self, formulas: Memberships) -> None:
        self.formulas, self.table, self.logic = formulas, formulas.table, formulas.logic
        self._facts: dict[str, Callable[..., Fact]] = {
            "instance": self._instance,
            "witness": self._witness,
            "corners": self._corners,
            "cases": self._cases,
            "definition": self._definition,
            "index": self._index,
            "index_witness": self._index_witness,
            "summation": self._summation,
            "exchange": self._exchange,
            "algebra_witness": self._algebra_witness,
            "set_instance": self._set_instance,
            "set_witness": self._witness,
            "congruence": self._congruence,
            "combination": self._combination,
            "induction": self._induction,
        }

    def fact(self, rule: str, args: Sequence[object]) -> Fact:
        if rule in _OF_POLYNOMIALS:
            return self.lemma(f"{rule}_rule", *(self.table.poly(each) for each in args if isinstance(each, Poly)))
        if rule not in self._facts:
            raise Inexpressible(f"its proof uses the rule `{rule}`, which has no lemma in Lean")
        return self._facts[rule](*args)

    def lemma(self, name: str, *args: Term) -> Fact:
        return self.formulas.unfolding.rule(name, *args), make(name, *args)

    def _guarded(self, used: object, fact: Fact) -> Fact:
        """By the properness of the factors, without which a quotient has no normal form."""
        proper = self.formulas.properness(used)
        return (
            fact if proper is TRUE_TERM else (provided(proper, fact[0]), function(variable("proper", proper), fact[1]))
        )

    def _assuming(self, literal: Formula, fact: Fact) -> Fact:
        return make("Implies", self.table.formula(literal), fact[0]), function(
            self.formulas.hypothesis(literal), fact[1]
        )

    # Quantifiers.

    def _instance(self, formula: Formula, values: Sequence[Entries]) -> Fact:
        if (term := self.table.formula(formula)).head == "delayed":
            return self._assuming(formula, (term.args[0], self.formulas.hypothesis(formula)))
        test, node = unpacked(self.table.formula(formula))[1], node_of(self.logic, formula, ForVectors)
        array = self.formulas.instance(formula, vectors := as_vectors(node.frames, values))
        fact = call(test, array), make("instance_rule", test, array, self.formulas.hypothesis(formula))
        return self._assuming(formula, self._guarded((node, vectors), fact))

    def _witness(self, formula: Formula) -> Fact:
        if (term := self.table.formula(formula)).head == "delayed":
            return self._assuming(-formula, (negation(term.args[0]), self.formulas.hypothesis(-formula)))
        denied, witness = self.formulas.hypothesis(-formula), self.table.counterexamples[formula].term
        lemma = "set_witness_rule" if witness.head == "failingSet" else "witness_rule"
        fact = negation(call(witness.args[-1], witness)), make(lemma, *witness.args, denied)
        return self._assuming(-formula, self._guarded(self.logic.nodes[formula], fact))

    def polytope(self, formula: Formula) -> Term | None:
        """The quantifier as one over mixtures, if it is one over their weights."""
        node = self.logic.nodes[formula]
        if not (isinstance(node, ForVectors) and is_ours(node)):
            return None
        term, members, _ = cast(tuple[Term, tuple[Member, ...], object], node.body.args)
        found = self.formulas.polytopes.get(term)
        return found and self.table.at(found, members)

    def _corners(self, formula: Formula) -> Fact:
        args = cast(Term, self.polytope(formula)).args
        proof = make(USE, make("corners_rule", *args), self.formulas.hypothesis(formula))
        fact = self.formulas.unfolding.rule("AtCorners", *args), proof
        return self._assuming(formula, self._guarded(self.logic.nodes[formula], fact))

    def _cases(self, formula: Formula) -> Fact:
        term, place = self.table.formula(formula), variable("place", NAT)

        def cases(bits: list[Term]) -> Term:
            if len(bits) < term.args[0].count:
                return make("And", *(cases([*bits, make("bit", each)]) for each in (ZERO, ONE)))
            return call(term.args[1], function(place, picked(place, bits)))

        return make("Iff", term, cases([])), make("cases_rule", *term.args)

    def _algebra_witness(self, formula: Formula) -> Fact:
        return self.lemma("algebra_witness_rule", *self.table.formula(formula).args, make("computed"))

    def _definition(self, atom: Poly) -> Fact:
        term = self.table.poly(atom)
        if term.head == "root":
            return self.lemma("root_rule", literal(term.args[0].count - 1), term.args[1])
        if term.head in ("least", "multiplied"):
            filled = self.table.within(self.table.sort_of(term.args[0]), literal(0))
            return self.lemma(f"{term.head}_rule", *term.args, filled)
        return self.lemma("choice_rule" if term.head == "choose" else f"{term.head}_rule", *term.args)

    # Any size.

    def _member(self, count: Term, label: int) -> tuple[Term, Term]:
        sort = self.table.sort_of(count)
        return (member := self.table.label(sort, label)), self.table.within(sort, member)

    def _index(self, formula: Formula, label: int) -> Fact:
        count, test = self.table.formula(formula).args
        return self.lemma("index_rule", count, test, *self._member(count, label))

    def _index_witness(self, formula: Formula) -> Fact:
        term = self.table.formula(formula)
        member = self._member(term.args[0], formula)[0]
        return make("Or", term, negation(call(term.args[1], member))), make("index_witness_rule", *term.args)

    def _summation(self, sort: int, poly: Poly, label: int) -> Fact:
        count, summand = self.table.extents[sort].size, function(self.table.current(sort), self.table.poly(poly))
        return self.lemma("summation_rule", count, summand, *self._member(count, label))

    def _exchange(self, first: int, second: int, poly: Poly) -> Fact:
        summand = function(self.table.current(first), function(self.table.current(second), self.table.poly(poly)))
        return self.lemma("exchange_rule", self.table.extents[first].size, self.table.extents[second].size, summand)

    # Sets that have no formula.

    def _set_instance(self, formula: Formula, chosen: tuple[int, int, Sequence[Entries]]) -> Fact:
        (size, test), (cone, outside, values) = self.table.formula(formula).args, chosen
        frame = node_of(self.logic, formula, ForSets).frame
        s = sets.union(frame, (sets.Point(frame, x) for x in as_vectors([frame] * len(values), values)))
        s = posi(s) if cone else s
        given = self.formulas.collection(size, sets.complement(s) if outside else s)
        proof = make("set_instance_rule", test, given, self.formulas.hypothesis(formula))
        return self._assuming(formula, (call(test, given), proof))

    def _congruence(self, first: Formula, second: Formula) -> Fact:
        (size, s, x), other = self.table.formula(first).args, self.table.formula(second).args[2]
        used = self.logic.nodes[first], self.logic.nodes[second]
        return self._guarded(used, self.lemma("congruence_rule", size, s, x, other))

    def _combination(self, formula: Formula, terms: Sequence[tuple[Scalar, Entries]]) -> Fact:
        (size, cone, x), count = self.table.formula(formula).args, literal(len(terms))
        weights = self.formulas.array([count], [weight for weight, _ in terms])
        vectors = self.formulas.array([count, size], [entry for _, entries in terms for entry in entries])
        fact = self.lemma("combination_rule", *cone.args, x, literal(len(terms) - 1), weights, vectors)
        return self._guarded((self.logic.nodes[formula], tuple(terms)), fact)

    def _induction(self, formula: Formula, subject: Formula, factor: Scalar) -> Fact:
        (_, cone, x), node = self.table.formula(formula).args, self.logic.nodes[formula]
        if subject == formula:
            return self._guarded(node, self.lemma("generation_rule", *cone.args, x))
        other = self.table.formula(subject).args[1]
        fact = self.lemma("induction_rule", *cone.args, x, other, self.formulas.scalar(factor))
        return self._guarded((node, factor), fact)
