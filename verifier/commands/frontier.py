"""Which sets of axioms some rule satisfies on a grid. Every question is an ordinary check, put after the user's file.

A rule *satisfies* an axiom here if no instance is false. An instance that needs the rule's value off the domain has
none, and so is excused.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from verifier.commands.axiom_lattice import Lattice, Subset
from verifier.core import limits
from verifier.core.errors import Code, Diagnostic, Fault, InputError, Source
from verifier.core.results import Checked, Evidence, Explanation, Shown, Verdict
from verifier.core.scope import Scope
from verifier.lang.fragments import parse_expression
from verifier.lang.printer import write
from verifier.lang.program import listed
from verifier.lang.trees import Part, bind, call, check, forall, form, verbatim
from verifier.protocol.messages import EXPRESSION, WHILE_READING, Load
from verifier.run.suite import ask
from verifier.run.workers import Pool

_SHAPES = (1, 2, 0)  # an axiom takes a rule and so many profiles; with none, it takes the whole domain


@dataclass(frozen=True)
class Question:
    """`domain` is an expression for a finite set of profiles. `worlds` is None for those of the file, or else 3."""

    axioms: tuple[str, ...]
    domain: str
    worlds: int | None
    agents: int
    explain: bool = False


@dataclass(frozen=True)
class Trial:
    """How a named rule fares with some axioms: those that it breaks, and those that were not decided."""

    broken: tuple[str, ...] = ()
    undecided: tuple[str, ...] = ()

    @property
    def satisfied(self) -> bool | None:
        return False if self.broken else None if self.undecided else True


@dataclass(frozen=True)
class Border:
    """A set of axioms on the frontier. Unless `sharp`, a neighbouring set is undecided."""

    axioms: tuple[str, ...]
    sharp: bool
    evidence: Evidence | None
    explanation: Explanation
    rule: str | None = None  # of a possible set: a library rule that satisfies it
    set_rules: dict[str, Trial] = field(default_factory=dict)  # of an impossible set


@dataclass(frozen=True)
class Frontier:
    question: Question
    scope: Scope
    impossible: list[Border]
    possible: list[Border]
    undecided: list[tuple[str, ...]]
    reason: str | None  # the limit behind the first of them


class Halt(Exception):
    """An error in the input, a fault, or a limit on reading the file ended the search."""

    def __init__(self, error: Diagnostic | Fault | Shown) -> None:
        self.error = error


def frontier(pool: Pool, load: Load, question: Question) -> Frontier:
    """`load` holds the user's definitions. Raises Halt or InputError."""
    if len(question.axioms) > limits.FRONTIER_AXIOMS:
        message = f"{len(question.axioms)} axioms are past the limit of {limits.FRONTIER_AXIOMS}"
        raise InputError(Code.LIMIT, message, "name fewer, or join some in one definition")
    for name in question.axioms:
        if not name.isidentifier():
            raise InputError(Code.SYNTAX, f"`{name}` is not a name", "define the axiom in a file, and give its name")
    return _Search(pool, load, question).run()


class _Search:
    def __init__(self, pool: Pool, load: Load, question: Question) -> None:
        self.pool, self.load, self.question, self.worlds = pool, load, question, question.worlds
        self.results: dict[Subset, Checked] = {}
        self._verdicts: dict[str, Verdict | None] = {}
        self._shapes: dict[str, int] = {}
        taken = {*question.axioms, *re.findall(r"\w+", question.domain)}
        self.rule, *self.profiles = (_unused(name, taken) for name in ("F", "ps", "qs"))
        self.domain = verbatim(write(parse_expression(Source(EXPRESSION, question.domain)), "atom"))

    def run(self) -> Frontier:
        scope = self._prepare()
        lattice = Lattice(self.question.axioms, self._is_possible)
        lattice.explore()
        impossible = [self._impossible(each, lattice.is_sharp(each)) for each in reversed(lattice.border(False))]
        possible = [self._possible(each, lattice.is_sharp(each)) for each in lattice.border(True)]
        undecided = lattice.undecided()
        reason = next((self.results[each].reason for each in undecided if each in self.results), None)
        return Frontier(self.question, scope, impossible, possible, list(map(self._listed, undecided)), reason)

    def _answer(self, claim: Part, arguments: bool = False, evidence: bool = False) -> Checked | Diagnostic:
        scope = Scope((self.worlds, self.worlds) if self.worlds else None, (self.question.agents,) * 2)
        options = replace(self.load.options, arguments=arguments, evidence=evidence)
        answer, _ = ask(self.pool, replace(self.load, options=options, asked=(check("", claim, scope),)))
        if isinstance(answer, Fault):
            raise Halt(answer)
        assert isinstance(answer, Checked | Diagnostic)
        if isinstance(answer, Checked) and (answer.reason or "").endswith(WHILE_READING):
            raise Halt(Shown(replace(answer.heading, name="the frontier"), "unknown", reason=answer.reason))
        self.load = replace(self.load, thorough=False)  # once is enough
        return answer

    def _checked(self, claim: Part, arguments: bool = False, evidence: bool = False) -> Checked:
        answer = self._answer(claim, arguments, evidence)
        if isinstance(answer, Diagnostic):
            raise Halt(_placed(answer))
        return answer

    def _prepare(self) -> Scope:
        """Finds the errors in the file, the domain and the axioms before any search."""
        if self.worlds is None and (declared := self._checked("true").heading.scope.worlds):
            self.worlds = declared[0] if declared[0] == declared[1] else 3
        answer = self._answer(form("or", "true", self._some_rule([])))
        if isinstance(answer, Diagnostic):
            raise Halt(_placed(answer))
        for axiom in self.question.axioms:
            self._shapes[axiom] = self._shape(axiom)
        return answer.heading.scope

    def _shape(self, axiom: str) -> int:
        """The first way of stating the axiom that is well typed."""
        errors = []
        for shape in _SHAPES:
            answer = self._answer(form("or", "true", self._some_rule([self._said(axiom, self.rule, shape)])))
            if isinstance(answer, Checked):
                return shape
            errors.append(answer)
        if errors[0].code == Code.UNKNOWN_NAME.value:
            raise InputError(Code.UNKNOWN_NAME, errors[0].message, errors[0].remedy)
        cause = next((each for each in errors if each.code != Code.ARGUMENTS.value), errors[0])
        remedy = "an axiom is a claim about `(F, ps)`, `(F, ps, qs)` or, for the whole domain, `(F, D)`"
        raise InputError(Code.KIND, f"`{axiom}` is not an axiom: {cause.message}", remedy)

    def _some_rule(self, claims: Sequence[Part]) -> Part:
        conjunction = form("and", *(form("group", each) for each in claims)) if claims else "true"
        return bind("exists", self.rule, call("rules", self.domain), conjunction)

    def _said(self, axiom: str, rule: Part, shape: int) -> Part:
        profiles = self.profiles[:shape]
        return forall(profiles, self.domain, call(axiom, rule, *profiles)) if shape else call(axiom, rule, self.domain)

    def _not_false(self, axiom: str, rule: Part) -> Part:
        excusing = bind("function", "c", form("implies", call("defined", "c"), "c"))
        return call(excusing, self._said(axiom, rule, self._shapes[axiom]))

    def _no_rule(self, axioms: Subset) -> Part:
        return form("not", self._some_rule([self._not_false(each, self.rule) for each in self._listed(axioms)]))

    def _listed(self, axioms: Subset) -> tuple[str, ...]:
        return tuple(each for each in self.question.axioms if each in axioms)

    def _is_possible(self, axioms: Subset) -> bool | None:
        result = self.results[axioms] = self._checked(self._no_rule(axioms))
        return {Verdict.CERTIFIED: False, Verdict.REFUTED: True}.get(result.verdict)

    def _verdict(self, claim: Part) -> Verdict | None:
        """None if the claim is ill typed, as where a precise rule is given a credal set. `all` is never vacuous."""
        if (text := write(claim)) not in self._verdicts:
            answer = self._answer(call("all", form("list", claim)))
            self._verdicts[text] = answer.verdict if isinstance(answer, Checked) else None
        return self._verdicts[text]

    def _proved(self, axioms: Subset, arguments: bool) -> Checked:
        """A proof is sought only for the sets that are reported."""
        found, again = self.results[axioms], self._checked(self._no_rule(axioms), arguments, evidence=True)
        return again if again.verdict is found.verdict else found

    def _impossible(self, axioms: Subset, sharp: bool) -> Border:
        result = self._proved(axioms, self.question.explain)
        trials = {write(rule): self._trial(rule, self._listed(axioms)) for rule in listed("frontier_set_rules")}
        return Border(self._listed(axioms), sharp, result.evidence, result.explanation, set_rules=trials)

    def _trial(self, rule: Part, axioms: Sequence[str]) -> Trial:
        verdicts = {axiom: self._verdict(self._not_false(axiom, rule)) for axiom in axioms}
        undecided = tuple(axiom for axiom, verdict in verdicts.items() if verdict in (Verdict.UNKNOWN, None))
        return Trial(tuple(axiom for axiom, verdict in verdicts.items() if verdict is Verdict.REFUTED), undecided)

    def _possible(self, axioms: Subset, sharp: bool) -> Border:
        result = self._proved(axioms, arguments=False)
        rule = next((write(each) for each in listed("frontier_rules") if self._fits(each, self._listed(axioms))), None)
        return Border(self._listed(axioms), sharp, result.evidence, result.explanation, rule)

    def _fits(self, rule: Part, axioms: Sequence[str]) -> bool:
        total = forall(self.profiles[:1], self.domain, call("defined", call(rule, self.profiles[0])))
        claims = (total, *(self._not_false(axiom, rule) for axiom in axioms))
        return all(self._verdict(each) is Verdict.CERTIFIED for each in claims)


def _placed(error: Diagnostic) -> Diagnostic:
    """With no place, if it lies in a question that the user did not write."""
    return Diagnostic(error.code, error.message, error.remedy) if error.file == EXPRESSION else error


def _unused(name: str, taken: set[str]) -> str:
    """A bound name must hide none that the user's expressions use."""
    return _unused(name + "_", taken) if name in taken else name
