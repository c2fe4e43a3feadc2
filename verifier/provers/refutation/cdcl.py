"""Conflict-driven clause learning over linear arithmetic, with a record of each step for the kernel.

Only what the goal needs is followed, and a disjunction is split only when the point at hand breaks it. So lemmas that
do not matter cost little. Once a point satisfies all that is needed, the theory judges it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple, Protocol

from verifier.core.errors import Undecided
from verifier.core.numbers import ZERO, Real
from verifier.core.polynomials import Atom, Monomial
from verifier.kernel.logic import FALSE, TRUE, Conjunction, Formula, Positive
from verifier.provers.refutation.arithmetic import Arithmetic, LargePrograms
from verifier.provers.refutation.lemmas import Lemmas, Step, Trigger
from verifier.provers.refutation.tableau import Clash, Values

_GROWTH = 1.05  # of the weight of a conflict over the one before
_FEW_CONFLICTS = 40  # after these, and whenever they have doubled, z3 is asked to close the open cases
_Z3_STEPS = 10_000  # in its own measure, for each conflict so far


@dataclass
class Model:
    """Literals that make the goal and the lemmas true, and values of monomials that make the inequalities true."""

    inequalities: dict[Formula, None] = field(default_factory=dict)
    quantifiers: dict[Formula, None] = field(default_factory=dict)
    apart: dict[Formula, None] = field(default_factory=dict)  # the quantifiers that are decided on their own
    monomials: dict[Monomial, None] = field(default_factory=dict)
    noted: set[frozenset[Atom]] = field(default_factory=set)  # the quantifiers' parameters; many have the same
    values: Values = field(default_factory=dict)
    sole: bool = False  # whether these literals follow from the goal, so that there is no other case

    def value(self, atom: Atom) -> Real:
        return self.values.get((atom,), ZERO)


class Reason(NamedTuple):
    """`premises` give a literal: by the conjunction `gate`, or as a `step` of their own if there are none."""

    premises: Sequence[Formula] = ()
    gate: Formula = 0
    step: Step | None = None


class Conflict(Exception):
    def __init__(self, reason: Reason) -> None:
        self.reason = reason


class Rewriting(Protocol):
    """By the equations of one case."""

    def lemma(self, literal: Formula) -> Formula | None:
        """That the literal implies a simpler one, which says as much. TRUE if it says nothing; None if it is simple."""

    def complete(self, values: Values) -> None:
        """Adds those of the atoms that were rewritten."""


class Theory(Protocol):
    lemmas: Lemmas
    programs: LargePrograms

    def prepare(self, trigger: Trigger) -> None:
        """Is told of each trigger before its lemmas are first used."""

    def apart(self, literal: Formula) -> bool:
        """Whether a quantifier has no parameters, and so is decided by a solver of its own."""

    def denied(self, literal: Formula) -> bool:
        """Whether such a literal has been refuted. Its negation is then a lemma."""

    def rewriting(self, inequalities: Collection[Formula]) -> Rewriting | None:
        """By the equations among them, if that pays."""

    def refine(self, solver: Solver, model: Model) -> bool:
        """True accepts the model. Else it has attached or pushed lemmas against it."""


class Solver:
    """With `fixed` values for some atoms it only looks for a model, and its refutations are no proofs.

    If the goal is only `supposed`, the refutation is a proof of its negation.
    """

    def __init__(
        self, theory: Theory, goal: Formula, fixed: Mapping[Atom, Real] | None = None, supposed: bool = False
    ) -> None:
        self.theory, self.lemmas, self.logic = theory, theory.lemmas, theory.lemmas.logic
        self.proving, self.fixed = fixed is None, fixed or {}
        self.arithmetic = Arithmetic(self.logic, self.fixed, theory.programs)
        self.goal, self.supposed = Step("", (), goal), goal if supposed else 0
        self.facts: dict[Formula, Step] = {} if supposed else {goal: self.goal}  # all that were ever pushed, in order
        self.refutation: Step | None = None
        self._always = list(self.facts)
        self._true: dict[Formula, tuple[int, Reason | None]] = {}  # in order, each with its level
        self._marks: list[int] = []  # the length of that at each split
        self._roots: dict[Formula, None] = {}
        self._learned: defaultdict[Formula, list[Reason]] = defaultdict(list)  # literals that cannot all hold
        self._units: dict[Formula, Step] = {}
        self._triggers: dict[Formula, tuple[Monomial, ...]] = {}
        self._activity: defaultdict[Formula, float] = defaultdict(float)
        self._weight, self._conflicts, self._patience = 1.0, 0, _FEW_CONFLICTS
        self._refined = False  # whether the theory has had to judge a model
        self._rewritings: list[tuple[int, Rewriting]] = []  # each with the level at which its equations hold

    def assume(self, formula: Formula) -> None:
        """Adds to the goal, for a search that is no proof."""
        self.facts[formula] = Step("", (), formula)
        self._always.append(formula)

    def solve(self) -> Model | None:
        """None once the goal is refuted."""
        while self.refutation is None:
            self.logic.clock.tick()
            try:
                if model := self._advance():
                    self._refined = True
                    if self.theory.refine(self, model):
                        return model
            except Conflict as conflict:
                self._learn(conflict.reason)
                self._conflicts += 1
                if self._conflicts == self._patience and self.proving and not self.refutation:
                    self._hand_over()
        return None

    def _hand_over(self) -> None:
        """Closing only some cases starts the search anew. That is not worth it once refiners have worked on a case."""
        from verifier.provers.refutation.clause_log import closing  # few proofs need it

        facts, self._patience = dict(self.facts), self._conflicts * 2
        with suppress(Undecided):
            self._add_definitions(facts)
            steps = self._conflicts * _Z3_STEPS
            if not (step := closing(self.lemmas, self.arithmetic, facts, self.supposed, steps, not self._refined)):
                return
            self.facts = facts
            if step.formula == (-self.supposed or FALSE):
                self.refutation = replace(step, facts=tuple(facts.values()) if self.supposed else ())
            elif step.formula not in facts:
                facts[step.formula], self._patience = step, self._conflicts + _FEW_CONFLICTS // 4
                self._always.append(step.formula)
                if self._marks:
                    self._go_back(0)

    def _add_definitions(self, facts: dict[Formula, Step]) -> None:
        """The lemmas of each atom, also of those that no case has come to yet."""
        pending = [*facts, self.supposed or TRUE]
        for atom in (x for each in pending for x in sorted(self.lemmas.parameters(each)) if not self.logic.varies[x]):
            self.theory.prepare((atom,))
            pending += (new := [x for x in self.lemmas.attached.get((atom,), ()) if x not in facts])
            facts.update((x, self.lemmas.steps[x]) for x in new)

    def push(self, lemma: Formula) -> bool:
        """Makes a lemma count until the search backs out of the present case. Returns whether it is new there."""
        if lemma in self._roots or lemma == TRUE:
            return False
        step = self.facts.setdefault(lemma, self.facts.get(lemma) or self.lemmas.steps[lemma])
        self._set(lemma, Reason(step=step))
        self._roots[lemma] = None
        return True

    def is_asserted(self, literal: Formula) -> bool:
        """Whether it holds in every case, or as a part of a conjunction that holds."""
        level, reason = self._true.get(literal, (1, None))
        return not level or (reason is not None and tuple(reason.premises) == (reason.gate,))

    def _set(self, literal: Formula, reason: Reason | None) -> None:
        true, pending = self._true, [(literal, reason)]
        for literal, reason in pending:
            if literal in true:
                continue
            if -literal in true or literal == FALSE:
                assert reason is not None
                raise Conflict(reason._replace(premises=[*reason.premises, *[-literal] * (literal != FALSE)]))
            true[literal] = len(self._marks), reason
            for clause in self._learned.get(literal, ()):
                left = [each for each in clause.premises if each not in true]
                if not left:
                    raise Conflict(clause)
                if len(left) == 1 and -left[0] not in true:
                    pending.append((-left[0], clause._replace(premises=[x for x in clause.premises if x != left[0]])))

    def _advance(self) -> Model | None:
        """Splits a disjunction or adds lemmas, if the point at hand calls for it. Else returns the model."""
        for each in self._always:
            self.push(each)
        if self.supposed and self.supposed not in self._true:
            if -self.supposed in self._true:
                self.refutation = replace(self._unit(-self.supposed), facts=tuple(self.facts.values()))
                return None
            self._decide(self.supposed)
            self._roots[self.supposed] = None
        model, waiting = self._follow()
        if self.proving and (new := self.theory.rewriting(model.inequalities)):
            self._rewritings.append((len(self._marks), new))
            return None
        found = self.arithmetic.solve(list(model.inequalities))
        if isinstance(found, Clash):
            literals, step = tuple(found.multipliers), Step("", (), 0)
            if self.proving:
                formula = self.lemmas.apply("farkas", literals, tuple(found.multipliers.values()))
                step = self.lemmas.steps[formula]
            raise Conflict(Reason(literals, -step.formula if len(literals) > 1 else 0, step))
        for _, rewriting in reversed(self._rewritings):
            rewriting.complete(found)
        model.values, model.sole, truths = found, not (waiting or self._marks), dict[Formula, bool]()
        broken = [options for options in waiting if not any(self._holds(each, found, truths) for each in options)]
        for literal in reversed(model.apart):
            if self.theory.denied(literal):
                self.push(-literal)
        if broken:
            self._split(min(broken, key=len))
            return None
        pending = [next(each for each in options if truths.get(each)) for options in waiting]
        changed, seen = False, set(pending)
        for literal in pending:
            node = self.logic.nodes[abs(literal)]
            if not isinstance(node, Conjunction):
                changed |= bool(self._note(literal, model))
                continue
            parts = node.parts if literal > 0 else [next(-x for x in node.parts if self._holds(-x, found, truths))]
            pending += (each for each in parts if each not in seen)
            seen.update(parts)
        return None if changed else model

    def _is_apart(self, literal: Formula) -> bool:
        return literal != self.supposed and self.theory.apart(literal)

    def _split(self, options: list[Formula]) -> None:
        for literal in sorted(options, key=lambda each: -self._activity[abs(each)]):
            if literal in self._true:
                return
            if self._is_apart(literal) and self.theory.denied(literal):
                self.push(-literal)
            elif -literal not in self._true:
                self._decide(literal)
                return

    def _decide(self, literal: Formula) -> None:
        self._marks.append(len(self._true))
        self._set(literal, None)

    def _follow(self) -> tuple[Model, list[list[Formula]]]:
        """What the roots need, and the options that are left of each disjunction that is not settled."""
        model, true, nodes = Model(), self._true, self.logic.nodes
        pending, seen, clauses = list(self._roots)[::-1], set[Formula](), list[Formula]()
        while True:
            while pending:
                if (literal := pending.pop()) in seen:
                    continue
                seen.add(literal)
                node = nodes[abs(literal)]
                if not isinstance(node, Conjunction):
                    pending += self._note(literal, model) if (new := self._instead(literal)) is None else new
                elif literal < 0:
                    clauses.append(literal)
                else:
                    reason = Reason((literal,), literal)
                    for part in node.parts:
                        if part not in true:
                            self._set(part, reason)
                    pending += node.parts[::-1]
            unsettled, waiting = [], []
            for clause in clauses:
                node = nodes[-clause]
                assert isinstance(node, Conjunction)
                options = [-part for part in node.parts if part not in true]
                if not options:
                    raise Conflict(Reason([clause, *node.parts], -clause))
                if len(options) == 1 and options[0] not in true:
                    self._set(options[0], Reason([clause, *(x for x in node.parts if x != -options[0])], -clause))
                met = [each for each in options if each in true]
                if not met and clause not in self._roots and (new := self._instead(clause)) is not None:
                    pending += new
                elif not met:
                    unsettled.append(clause)
                    waiting.append(options)
                elif seen.isdisjoint(met):
                    pending.append(met[0])
            if not pending and len(unsettled) == len(clauses):
                return model, waiting
            clauses = unsettled

    def _instead(self, literal: Formula) -> list[Formula] | None:
        """None unless the literal is rewritten. Else the lemma that stands for it, if that is new."""
        for _, rewriting in self._rewritings:
            if lemma := rewriting.lemma(literal):
                return [lemma] * self.push(lemma)
        return None

    def _note(self, literal: Formula, model: Model) -> list[Formula]:
        """Adds a literal to the model. Returns the lemmas that are new with it."""
        if isinstance(self.logic.nodes[abs(literal)], Positive):
            model.inequalities[literal] = None
            triggers: Iterable[Trigger] = [m for m in self._monomials(literal) if m not in model.monomials]
        elif self._is_apart(literal):
            model.apart[literal], triggers = None, []
        else:
            model.quantifiers[literal], atoms = None, self.lemmas.parameters(literal)
            fresh = () if atoms in model.noted else self._monomials(literal)
            triggers = [literal, *(m for m in fresh if m not in model.monomials)]
            model.noted.add(atoms)
        new = []
        for trigger in triggers:
            if isinstance(trigger, tuple):
                model.monomials[trigger] = None
            self.theory.prepare(trigger)
            new += [lemma for lemma in list(self.lemmas.attached.get(trigger, ())) if self.push(lemma)]
        return new

    def _monomials(self, literal: Formula) -> tuple[Monomial, ...]:
        """Those of an inequality, and the atoms of any literal."""
        number = abs(literal)
        if number not in self._triggers:
            terms = self.arithmetic.poly(number).terms if isinstance(self.logic.nodes[number], Positive) else {}
            if terms and not self.fixed and max(map(len, terms)) == 1:
                self._triggers[number] = tuple(filter(None, terms))
            else:
                free = (atom for atom in self.lemmas.parameters(number) if terms or not self.logic.varies[atom])
                atoms = ((atom,) for atom in sorted(free) if atom not in self.fixed)
                self._triggers[number] = tuple(chain(atoms, (m for m in terms if len(m) > 1)))
        return self._triggers[number]

    def _holds(self, literal: Formula, values: Values, truths: dict[Formula, bool]) -> bool:
        """At the point. A quantifier holds only if it has been chosen to."""
        if literal not in truths:
            node = self.logic.nodes[abs(literal)]
            if -literal in self._true:
                truths[literal] = False
            elif isinstance(node, Conjunction) and literal > 0:
                truths[literal] = all(self._holds(part, values, truths) for part in node.parts)
            elif isinstance(node, Conjunction):
                truths[literal] = any(self._holds(-part, values, truths) for part in node.parts)
            elif isinstance(node, Positive):
                truths[literal] = self.arithmetic.holds(literal, values)
            else:
                truths[literal] = literal in self._true
        return truths[literal]

    def _learn(self, conflict: Reason) -> None:
        """Resolves until one literal of the latest level is left, or none at all, and goes back to where it is new."""
        true = self._true
        cited, needs = [conflict.gate], [conflict.step]
        literals: dict[Formula, int] = {}  # that cannot all hold, with their levels
        counts: defaultdict[int, int] = defaultdict(int)  # of them, by level

        def include(premises: Iterable[Formula]) -> None:
            for each in premises:
                level, reason = true[each]
                if reason and not reason.premises:
                    needs.append(reason.step)
                    cited.append(reason.gate)
                elif level:
                    counts[level] += each not in literals
                    literals[each] = level
                    self._activity[abs(each)] += self._weight
                elif self.proving:
                    needs.append(self._unit(each))

        include(conflict.premises)
        for literal in reversed(true):
            if literal in literals:
                level, reason = true[literal]
                if reason is None or counts[level] == 1:
                    break
                counts[level] -= 1
                del literals[literal]
                cited.append(reason.gate)
                needs.append(reason.step)
                include(reason.premises)
        self._weight = min(self._weight * _GROWTH, 1e300)
        order = sorted(literals, key=literals.__getitem__)
        step = self._derived([-each for each in order], cited[::-1], needs)
        if not order:
            self.refutation = step
            return
        self._go_back(literals[order[-2]] if len(order) > 1 else 0)
        clause = Reason(order, -step.formula if len(order) > 1 else 0, step)
        for each in order if len(order) > 1 else ():
            self._learned[each].append(clause)
        try:
            self._set(-order[-1], clause._replace(premises=order[:-1]))
        except Conflict as again:
            self._learn(again.reason)

    def _derived(self, clause: list[Formula], cited: list[Formula], needs: list[Step | None]) -> Step:
        if not self.proving:
            return Step("", (), 0)
        gates = tuple(gate for k, gate in enumerate(cited) if gate and (not k or gate != cited[k - 1]))
        steps = tuple(dict.fromkeys(step for step in needs if step))
        return Step("propagation", (tuple(clause), gates), self.logic.any_of(clause), steps)

    def _unit(self, literal: Formula) -> Step:
        """A step after which the kernel knows a literal that needs no split."""
        if literal not in self._units:
            reason = self._true[literal][1]
            assert reason is not None
            needs = [reason.step, *map(self._unit, reason.premises)]
            given = not reason.premises or tuple(reason.premises) == (reason.gate,)
            found = (reason.step or needs[1]) if given else self._derived([literal], [reason.gate], needs)
            assert found is not None
            self._units[literal] = found
        return self._units[literal]

    def _go_back(self, level: int) -> None:
        while len(self._true) > self._marks[level]:
            self._roots.pop(self._true.popitem()[0], None)
        del self._marks[level:]
        self._rewritings = [each for each in self._rewritings if each[0] <= level]
