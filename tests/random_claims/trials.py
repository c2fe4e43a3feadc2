"""Random trials. Each runs some files, and has a rule that their answers must obey."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import NamedTuple

import reference

from random_claims.product import LIBRARY, answers
from random_claims.scenarios import Scenario, draw_scenario
from random_claims.templates import BRANCHES, DOMAINS, OBSERVATIONS, SAME_SET, lines
from random_claims.terms import Term, joined

STEPS = 2_500  # for the reference
TRUTH = {"certified": True, "vacuous": True, "refuted": False, "undefined": None}
SUBJECTS = [(kind, template) for kind in OBSERVATIONS for template in BRANCHES[kind]]
BINDINGS = [
    "forall {x} in {D}. {claim}",
    "exists {x} in {D}. {claim}",
    "forall {x} in {D}. {x} = {c} implies {claim}",
    "forall {x} in {D}. {x} != {c} or {claim}",
    "exists {x} in {D}. {x} = {c} and {claim}",
    "exists {x} in {D}. {claim} and {x} = {c}",
    "nonempty({{{x} in {D} where {x} = {c} and {claim}}})",
]


class Outcome(NamedTuple):
    """`word` is "agreed" only after a comparison that could have failed."""

    word: str  # "agreed", "reference open", "law idle", "unknown", "not convex", or one of FAILURES
    detail: str = ""


FAILURES = ("wrong", "crash", "refused")


class NoComparison(Exception):
    """Its argument is the Outcome."""


@dataclass(frozen=True)
class Trial:
    """`judge` takes the trial and the seconds for each check. Shrinking changes the terms, and keeps the judge."""

    scenario: Scenario
    terms: tuple
    judge: Callable
    head: str = ""  # the scope, and `where defined`
    proofs: bool = False

    def check(self, *claim, name="c"):
        return joined("check", f'check "{name}"{self.head}: ', *claim, " expect refuted" * self.proofs)

    def run(self, seconds, log=None):
        """`log` is a list to which the text of each file is added."""
        try:
            return self.judge(self, partial(self.ask, seconds, [] if log is None else log))
        except NoComparison as stop:
            return stop.args[0]

    def ask(self, seconds, log, *statements, scenario=None):
        """The answers to the checks, if all are verdicts other than `unknown`."""
        text, files = (scenario or self.scenario).texts(statements)
        log += [text, *(f"# {name}\n{content}" for name, content in files.items())]
        found = [each for each in answers(text, files, seconds, self.proofs) if each.word != "shown"]
        for word, detail, _ in sorted(found, key=lambda each: each.word != "crash"):
            if word in ("crash", "unknown"):
                raise NoComparison(Outcome(word, detail))
            if word not in TRUTH:  # the terms are well formed, but for a generator that may not be convex
                excused = word == "E405" and "bregman" in text
                raise NoComparison(Outcome("not convex" if excused else "refused", f"{word} {detail}"))
        return found

    def expected(self):
        text, _ = self.scenario.texts([self.check(*self.terms)], for_reference=True)
        return reference.verdicts(text, LIBRARY, STEPS)["c"]


def is_decisive(verdicts):
    return not {"certified", "refuted"} <= verdicts and not {"vacuous", "refuted"} <= verdicts


def by_reference(trial, ask):
    """Cocredo is not asked where the reference could not contradict it."""
    if not is_decisive(expected := trial.expected()):
        return Outcome("reference open")
    (found,) = ask(trial.check(*trial.terms))
    if found.any_worlds and found.word in expected:
        wider = replace(trial, head=re.sub(r"\S+ worlds", "2..4 worlds", trial.head)).expected()
        expected = expected if "certified" in wider else wider
    if found.word in expected:
        return Outcome("agreed", found.word)
    return Outcome("wrong", f"{found.word}, not {' or '.join(sorted(expected))}")


def verdict_of(agreed, complaint):
    return Outcome("agreed") if agreed else Outcome("wrong", complaint)


def draw_head(random, terms, claims, one_size=False):
    """A scope, and perhaps `where defined`. Unless `one_size`, the scope may hold several sizes."""
    text = " ".join(part for claim in claims for term in claim.subterms() for part in term.parts if type(part) is str)
    bounds = [] if terms.fixed else ["2..3 worlds" if not one_size and random.random() < 0.5 else "2 worlds"]
    if "credal" in text and (one_size or random.random() < 0.9):
        bounds.append(random.choice(["2 vertices", "2 vertices", "1 vertex", "3 vertices"]))
    if random.random() < 0.1:
        bounds.append("2 agents")
    return " for " * bool(bounds) + ", ".join(bounds) + " where defined" * (not one_size and random.random() < 0.15)


def formatted(template, **terms):
    parts = template.format(**{name: f"\0{name}\0" for name in terms}).split("\0")
    return Term("claim", tuple(terms[part] if k % 2 else part for k, part in enumerate(parts)))


def member(terms, kind):
    return terms.filled("member", DOMAINS[kind][1])


def draw_claim(terms):
    random = terms.random
    claim = terms.draw("quantified", 2) if random.random() < 0.4 else terms.draw("claim", random.choice([1, 2, 2, 3]))
    if claim.kind == "quantified":  # with no parentheses, so that it leads the check
        return Term("claim", (claim.parts[0][1:], *claim.parts[1:-1], claim.parts[-1][:-1]))
    return claim


def observed(scenario, terms, variables, constants):
    """A claim that turns on one template, each as often as any other.

    A random comparison would miss most wrong numbers, so a number is compared with the value that the reference finds.
    """
    random = terms.random
    kind, template = random.choice([each for each in SUBJECTS if terms.allows(each[1])])
    subject = terms.filled(kind, template, random.choice([0, 0, 1]), variables)
    for _ in range(5 * len(variables)):
        if not is_in("u", subject):
            subject = terms.filled(kind, template, random.choice([0, 1]), variables)
    numbers, claims = map(lines, OBSERVATIONS[kind])
    if not (numbers and terms.fixed and random.random() < 0.7):
        return terms.filled("claim", random.choice(claims), 0, variables, subject)
    number = terms.filled("number", random.choice(numbers), 0, variables, subject)
    lets = [joined("definition", "let u = ", value) for value in constants]
    text, _ = scenario.texts([*lets, joined("show", 'show "n": ', number)], for_reference=True)
    value = reference.numbers(text, LIBRARY, STEPS).get("n", 0)
    return joined("claim", "(", number, f" {random.choice(['=', '=', '!=', '<', '>='])} {value})")


def is_in(name, term):
    return any(each.parts == (name,) for each in term.subterms())


def claim_about(terms, kind):
    """One that uses `u`."""
    claim = terms.draw("claim", 2, [(kind, "u")])
    return claim if is_in("u", claim) else claim_about(terms, kind)


def against_reference(random):
    """A free claim or an observation, often at a variable that is pinned to one member of its domain.

    A pin makes Cocredo reason about a variable where the reference has only one case to work out.
    """
    scenario, terms = draw_scenario(random)
    kinds = random.choices([*DOMAINS, "number", "number", *["probability"] * 4], k=random.random() < 0.5)
    variables, constants = [(kind, "u") for kind in kinds], [member(terms, kind) for kind in kinds]
    if random.random() < 0.65:
        claim = observed(scenario, terms, variables, constants)
    else:
        claim = terms.draw("claim", 2, variables) if kinds else draw_claim(terms)
    if is_in("u", claim):
        claim = formatted(random.choice(BINDINGS), x="u", D=DOMAINS[kinds[0]][0], c=constants[0], claim=claim)
    return Trial(scenario, (claim,), by_reference, draw_head(random, terms, [claim]), random.random() < 0.1)


def negation(random):
    """A claim and its negation are never both certified, nor both refuted, and are undefined together."""
    scenario, terms = draw_scenario(random)
    claim = draw_claim(terms)

    def judge(trial, ask):
        plain, negated = (ask(trial.check(*each))[0].word for each in (trial.terms, ("not (", *trial.terms, ")")))
        opposite = {True: False, False: True, None: None}[TRUTH[plain]]
        return verdict_of(TRUTH[negated] is opposite, f"{plain}, and its negation {negated}")

    return Trial(scenario, (claim,), judge, draw_head(random, terms, [claim], one_size=True))


def instances(random):
    """A `forall` is no truer than its body with a member pasted in, or than a `forall` over listed members.

    All the events, listed, give the very same truth.
    """
    scenario, terms = draw_scenario(random, ["worlds"])
    kind = random.choice([*DOMAINS, "event", "event"])
    claim, rank = claim_about(terms, kind), [False, None, True].index
    subsets = product([False, True], repeat=terms.size)
    every = [terms.event_of([k for k, taken in enumerate(each) if taken]) for each in subsets]
    members = every if kind == "event" else [member(terms, kind) for _ in range(2)]
    pasted = random.choice(members)

    def judge(trial, ask):
        (claim,) = trial.terms
        (whole,) = ask(trial.check(f"forall u in {DOMAINS[kind][0]}. ", claim))
        if whole.word == "refuted" and kind != "event":
            return Outcome("law idle")
        instance = with_pasted(claim, pasted)
        listed = trial.check("forall u in ", terms.listed("[", members, ", ", "]"), ". ", claim, name="listed")
        one, several = ask(trial.check("(", instance, ")"), listed)
        least, found = rank(TRUTH[whole.word]), [rank(TRUTH[each.word]) for each in (one, several)]
        agreed = min(found) >= least and (kind != "event" or found[1] == least)
        return verdict_of(agreed, f"{whole.word}, but {one.word} when pasted and {several.word} when listed")

    head = draw_head(random, terms, [claim, joined("domain", DOMAINS[kind][0])], one_size=True)
    return Trial(scenario, (claim,), judge, head.replace("1 vertex", "2 vertices"))


def with_pasted(term, value):
    if term.parts == ("u",):
        return value
    return replace(term, parts=tuple(with_pasted(x, value) if isinstance(x, Term) else x for x in term.parts))


def renaming(random):
    """Other names for the worlds, and another order of them, change no verdict."""
    scenario, terms = draw_scenario(random, ["worlds"])
    scenario, claim = replace(scenario, read={}), draw_claim(terms)
    names = tuple(random.sample(["c", "a", "b", "w2", "`no rain`", "ω", "Z"], terms.size))
    order = random.choice([scenario.order[::-1], (*scenario.order[1:], 0)])

    def judge(trial, ask):
        check = trial.check(*trial.terms)
        ordered = any(x.ordered for each in (check, *trial.scenario.needed([check]).values()) for x in each.subterms())
        other = replace(trial.scenario, worlds=names, order=trial.scenario.order if ordered else order)
        (before,), (after,) = ask(check), ask(check, scenario=other)
        return verdict_of(before.word == after.word, f"{before.word}, but {after.word} with other worlds")

    return Trial(scenario, (claim,), judge, draw_head(random, terms, [claim]))


def equal_sets(random):
    """Two ways to write one set give one truth, whatever is done with it."""
    scenario, terms = draw_scenario(random)
    kind = random.choice(["credal", "credal", "values", "gambles"])
    first, claim = terms.draw(kind, 1), claim_about(terms, kind)
    agent, way = terms.draw("agent"), random.choice(SAME_SET[kind])
    second = terms.filled(kind, way.replace("$agent", "Other"))

    def judge(trial, ask):
        first, claim = trial.terms
        lets = [joined("definition", f"let {name} = ", value) for name, value in (("S", first), ("Other", agent))]
        checks = [
            trial.check("(", with_pasted(claim, each), ")", name=k)
            for k, each in enumerate([joined(kind, "S"), second])
        ]
        one, other, has_value = ask(*lets, *checks, trial.check("defined(S)"))
        if has_value.word != "certified":  # a set builder would turn it into the empty set
            return Outcome("law idle")
        return verdict_of(TRUTH[one.word] is TRUTH[other.word], f"{one.word}, but {other.word} of an equal set")

    return Trial(scenario, (first, claim), judge, draw_head(random, terms, [first, claim], one_size=True))


def order_of_checks(random):
    """The statements before a check do not change its verdict. These share a part, so that caches are hit."""
    scenario, terms = draw_scenario(random, ["worlds"])
    first, shown = draw_claim(terms), terms.draw("agent")
    second = formatted(
        f"({{other}}) {terms.draw('connective').parts[0]} ({{first}})", other=draw_claim(terms), first=first
    )

    def judge(trial, ask):
        checks = [trial.check(claim, name=k) for k, claim in enumerate(trial.terms)]
        forwards = [each.word for each in ask(*checks)]
        backwards = [each.word for each in ask(joined("show", 'show "s": ', shown), *checks[::-1])[::-1]]
        return verdict_of(forwards == backwards, f"{forwards}, but {backwards} in the other order")

    return Trial(scenario, (first, second), judge, draw_head(random, terms, [second]))


LAWS = [negation, instances, renaming, equal_sets, order_of_checks]
