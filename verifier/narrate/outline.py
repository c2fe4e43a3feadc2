"""What is worth telling of a deduction: its cases, and in each the statements that arithmetic or an instance gives.

Propositional steps, and those that only name a witness or an index, leave no trace. A literal whose opposite is refuted
in a step or two counts as derived. Any other refutation of a supposition is a case.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cache
from typing import cast

from verifier.core.polynomials import Atom, Poly
from verifier.kernel.logic import CURRENT, FALSE, WORLDS, Conjunction, Every, Formula, ForVectors, Logic, Sum
from verifier.narrate.deductions import GOAL, SUPPOSED, Deduction, Use
from verifier.narrate.notation import comparison

EVENTS, ALGEBRA = Use("events"), Use("algebra of equations")  # each stands for many uses of rules
CASES = Use("listing")
_SILENT = {GOAL, SUPPOSED, "index", "cases", "item", "algebra"}  # and those that give a witness
_ROUTINE = {"farkas", "definition", "exchange", "congruence", EVENTS.rule, ALGEBRA.rule, CASES.rule}
_MOST_IDEAS, _MOST_SUMS = 3, 4  # of the rules that are not routine, and of Farkas steps, in one derived statement


class Role(Enum):
    GIVEN = auto()
    SUPPOSED = auto()  # in a case
    DERIVED = auto()


@dataclass(frozen=True, eq=False)
class Finding:
    literal: Formula
    role: Role
    grounds: tuple[Finding, ...] = ()
    uses: tuple[Use, ...] = ()
    labels: frozenset[int] = frozenset()  # those in the uses that stand for any member


@dataclass
class _Support:
    grounds: dict[Finding, None] = field(default_factory=dict)
    uses: dict[Use, None] = field(default_factory=dict)
    labels: set[int] = field(default_factory=set)

    def add(self, other: _Support | Finding) -> None:
        self.grounds |= dict.fromkeys(other.grounds)
        self.uses |= dict.fromkeys(other.uses)
        self.labels |= other.labels

    def finding(self, literal: Formula) -> Finding:
        return Finding(literal, Role.DERIVED, tuple(self.grounds), tuple(self.uses), frozenset(self.labels))


def ancestors(finding: Finding) -> list[Finding]:
    """It and all that it rests on, each after its grounds."""
    found: dict[Finding, None] = {}

    def visit(each: Finding) -> None:
        if each not in found:
            for ground in each.grounds:
                visit(ground)
            found[each] = None

    visit(finding)
    return list(found)


def together(literal: Formula, halves: Iterable[Finding]) -> Finding:
    found = _Support()
    for each in halves:
        found.add(each)
    return found.finding(literal)


def ideas(uses: Iterable[Use]) -> list[Use]:
    return [use for use in uses if use.rule not in _ROUTINE]


def shortened(logic: Logic, last: Finding, most: int) -> Finding:
    """The least telling statements are merged into those that they serve, until at most so many are left."""
    found = ancestors(last)
    served = Counter(ground for each in found for ground in each.grounds)
    summed = {x for each in found if any(use.rule == "summation" for use in each.uses) for x in each.grounds}

    def worth(finding: Finding) -> tuple[bool, bool, int]:
        own = ideas(finding.uses)
        polys = [x for use in own if use.rule == "product" for x in use.args if isinstance(x, Poly)]
        mere_signs = len(polys) == 2 * len(own) and all(len(x.terms) == 1 for x in polys)
        return not mere_signs, finding in last.grounds, served[finding]

    def is_half(finding: Finding, whole: Finding) -> bool:
        node = logic.nodes[max(whole.literal, 0)]
        return (
            isinstance(node, Conjunction) and finding.literal in node.parts and bool(comparison(logic, whole.literal))
        )

    def is_routine(finding: Finding) -> bool:
        rules = {use.rule for use in finding.uses} - {"farkas"}
        if served[finding] == 1 and any(finding in x.grounds and is_half(finding, x) for x in found):
            return True
        if not rules:
            return len(finding.grounds) == 1 and bool(finding.uses)
        return rules <= {EVENTS.rule, ALGEBRA.rule, CASES.rule} or (finding in summed and rules == {"product"})

    derived = [each for each in found[:-1] if each.role is Role.DERIVED]
    hidden = set(derived) - set(sorted((x for x in derived if not is_routine(x)), key=worth)[-most:])
    rebuilt: dict[Finding, Finding] = {}
    for each in found:
        support = _Support({}, dict.fromkeys(each.uses), set(each.labels))
        for ground in each.grounds:
            support.add(rebuilt[ground] if ground in hidden else _Support({rebuilt[ground]: None}))
        rebuilt[each] = replace(support.finding(each.literal), role=each.role) if each.grounds else each
    return rebuilt[last]


class Outline:
    def __init__(self, logic: Logic) -> None:
        self.logic, self._cases = logic, list[Finding]()
        self._findings: dict[object, Finding] = {}
        for method in self._support, self._folded, self._told:  # deductions share their premises
            setattr(self, method.__name__, cache(method))
        for test in self._is_plain, self._is_unfolded, self._needs_goal:
            setattr(self, test.__name__, cache(test))

    def cases(self, proof: Deduction) -> list[Finding]:
        """Each ends in FALSE, unless there is only one, which may end in what the deduction proves."""
        self._cases = []
        direct = self._folded(proof, False)
        if direct is not None and not self._cases:
            only = next(iter(direct.grounds), None)
            restated = only and only.role is Role.DERIVED and len(direct.grounds) == 1 and not direct.uses
            return [replace(only, literal=proof.literal) if only and restated else direct.finding(proof.literal)]
        last = self._closing(proof)
        return [*self._cases, last]

    def _closing(self, step: Deduction) -> Finding:
        return self._of_premises(step.premises[0]).finding(FALSE)

    def _is_indicator(self, atom: Atom) -> bool:
        meaning = self.logic.atoms[atom]
        return atom < 0 or (isinstance(meaning, Sum) and max(meaning.poly.atoms(), default=1) < 0)

    def _told(self, use: Use | None) -> dict[Use, None]:
        """Arithmetic on indicators, alone or under one weight for each world, is the algebra of events."""
        if use is None or use.rule in _SILENT or use.rule.endswith("witness"):
            return {}
        if use.rule == "exchange":
            return {use: None}
        polys = [x for x in use.args if isinstance(x, Poly)]
        if use.rule == "farkas":
            polys = [x.poly for each in cast(list[Formula], use.args[0]) if (x := comparison(self.logic, each))]
        atoms = {atom for poly in polys for atom in poly.atoms()}
        others = [atom for atom in atoms if not self._is_indicator(atom)]
        weights = [atom for atom in others if any(x.sort == WORLDS for x in self.logic.members(self.logic.atoms[atom]))]
        return {EVENTS if len(atoms) > len(others) and others == weights[:1] else use: None}

    def _is_statement(self, literal: Formula) -> bool:
        """What exists is told of its witness, and an equation as a whole. No statement has a free index."""
        node = self.logic.nodes[abs(literal)]
        if self.logic.sorts(node):
            return False
        if isinstance(node, Conjunction):
            return comparison(self.logic, literal) is not None
        return literal > 0 or not isinstance(node, Every | ForVectors)

    def _is_plain(self, step: Deduction) -> bool:
        """Whether it only unfolds what is given or supposed."""
        if step.discharges:
            folded = self._folded(step)
            return folded is None or not (folded.uses or any(each.role is Role.DERIVED for each in folded.grounds))
        return not self._told(step.use) and all(map(self._is_plain, step.premises))

    def _of_premises(self, step: Deduction) -> _Support:
        found = _Support(uses=dict(self._told(step.use)))
        for premise in step.premises:
            found.add(self._support(premise))
        return found

    def _support(self, step: Deduction) -> _Support:
        """The nearest statements that it rests on, which may be its own, and the rules that lead on from them."""
        literal, inner = step.literal, self._folded(step) if step.discharges else self._of_premises(step)
        if inner is None:
            self._cases.append(self._closing(step))
        supposed = inner is None or step in step.suppositions
        inner = inner or _Support()
        differs = self._labels([step]) and step.use and step.use.rule == GOAL
        if not (self._is_statement(literal) or differs) or self._restates(step, inner):
            return inner
        if not (supposed or step.suppositions or self._needs_goal(step)) and self._is_plain(step):
            return _Support(uses={CASES: None})
        if supposed or self._is_plain(step):
            outright = step.use or (step.premises and not step.suppositions and self._is_unfolded(step))
            finding = Finding(literal, Role.GIVEN if outright and not supposed else Role.SUPPOSED)
        else:
            finding = self._with_equations(inner).finding(literal)
            if (
                not inner.uses
                and comparison(self.logic, literal)
                and self.logic.members(self.logic.nodes[abs(literal)])
            ):
                return inner
        return _Support({self._findings.setdefault((literal, finding.role, finding.grounds), finding): None})

    def _needs_goal(self, step: Deduction) -> bool:
        given = step.use is not None and step.use.rule == GOAL
        return given or step.discharges is not None or any(map(self._needs_goal, step.premises))

    def _is_unfolded(self, step: Deduction) -> bool:
        """For a plain step: whether it owes nothing to the refutation of another case."""
        if step.discharges:
            return (folded := self._folded(step)) is not None and all(x.role is Role.GIVEN for x in folded.grounds)
        return all(map(self._is_unfolded, step.premises))

    def _with_equations(self, support: _Support) -> _Support:
        """To multiply an equation that holds no index is routine."""
        found = (comparison(self.logic, each.literal) for each in support.grounds)
        zeros = {poly for each in found if each and each.relation == "=" for poly in (each.poly, -each.poly)}
        uses = (ALGEBRA if use.rule == "product" and not zeros.isdisjoint(use.args) else use for use in support.uses)
        return replace(support, uses=dict.fromkeys(uses))

    def _restates(self, step: Deduction, inner: _Support) -> bool:
        """Whether it is a part of one statement, or an instance of it at an index."""
        if len(inner.grounds) != 1 or inner.uses:
            return False
        return step.discharges is not None or self._is_part(step.literal, next(iter(inner.grounds)).literal)

    def _is_part(self, literal: Formula, whole: Formula) -> bool:
        node = self.logic.nodes[abs(whole)]
        if literal == whole or whole < 0:
            return literal == whole
        if isinstance(node, Every):
            labels = {CURRENT, *(each.label for each in self.logic.members(self.logic.nodes[abs(literal)]))}
            return any(self._is_part(literal, self.logic.formula_at(node.body, node.sort, each)) for each in labels)
        return isinstance(node, Conjunction) and literal in node.parts

    def _folded(self, step: Deduction, lemma: bool = True) -> _Support | None:
        """For one that discharges a supposition. None if the refutation is too long to count as one step."""
        labels = self._labels(each for each, within in self._divided(step, set()) if within)
        steps = list(self._divided(step, {CURRENT, *labels} if lemma else set()))[::-1]
        found = _Support({}, {use: None for each, within in steps if within for use in self._told(each.use)}, labels)
        general = lemma and step.literal > 0 and isinstance(self.logic.nodes[step.literal], Every)
        sums = 0 if general else sum(use.rule == "farkas" for use in found.uses)
        if len(ideas(found.uses)) > (_MOST_IDEAS if lemma else 1) or sums > _MOST_SUMS:
            return None
        for each in (each for each, within in steps if not within):
            found.add(self._support(each))
        return found

    def _labels(self, steps: Iterable[Deduction]) -> set[int]:
        return {-x.literal for x in steps if x.literal < 0 and isinstance(self.logic.nodes[-x.literal], Every)}

    def _divided(self, step: Deduction, labels: set[int]) -> Iterator[tuple[Deduction, bool]]:
        """The steps that depend on the supposition or on some labels, with True; and what they take from outside."""
        pending, seen, own = [step], {step}, set[Deduction | None]()
        for each in pending:
            members = self.logic.members(self.logic.nodes[abs(each.literal)]) if labels else ()
            lemma = not each.premises and bool(self._told(each.use))
            within = each is step or lemma or any(x.label in labels for x in members) or bool(own & each.suppositions)
            yield each, within
            if within:
                own.add(each.discharges)
                pending += (x for x in dict.fromkeys(each.premises) if x not in seen)
                seen.update(each.premises)
