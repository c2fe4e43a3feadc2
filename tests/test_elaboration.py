"""Checks become statements that mean what the manual says, and that are stored and printed faithfully."""

import json

import pytest
from elaborated import elaborator, folded, statements
from support import ROOT, error
from test_errors import START
from test_language import SCENARIO, TRUE, UNDEFINED

from verifier.core.clock import Clock
from verifier.core.errors import InputError, Undecided
from verifier.elaborate import printer, stored
from verifier.elaborate.error_search import errors_in
from verifier.elaborate.formulas import upwards
from verifier.kernel.evaluation import Evaluation
from verifier.kernel.logic import Logic
from verifier.kernel.terms import Constant
from verifier.kernel.vectors import BadInput

VALUES = """
worlds a, b, c
let p = prob(1/2, 1/2, 0)
let q = prob(0, 1/4, 3/4)
let S = partition([{a, b}, c])
let T = partition([a, {b, c}])
let yes = p(a) > 0
let ns = agent_numbers
"""


def claims(*texts, start=VALUES, scope=" for 3 agents"):
    return statements(start + "".join(f'check ""{scope}: {text}\n' for text in texts))


def written(text):
    return json.dumps(stored.write(statements(text)[-1]))


@pytest.mark.parametrize("folder", ["properties", "tests/cases"])
def test_every_check_becomes_a_statement(folder):
    files = sorted((ROOT / folder).rglob("*.prop"))
    texts = {file: file.read_text("utf-8") for file in files}
    found = [each for file, text in texts.items() if "data/" not in text for each in statements(text, file)]
    assert len(found) > 100
    assert all(printer.lines(each) and stored.write(each)["nodes"] for each in found)


@pytest.mark.parametrize(("texts", "meaning", "least"), [(TRUE, "true", 20), (UNDEFINED, "no value", 10)])
def test_plain_evaluation_agrees_with_the_tests_of_the_language(texts, meaning, least):
    found = dict(zip(texts, map(folded, claims(*texts, start=SCENARIO, scope="")), strict=True))
    assert {text: value for text, value in found.items() if value not in (meaning, "open")} == {}
    assert list(found.values()).count(meaning) >= least


@pytest.mark.parametrize(
    "claim",
    [
        # lists whose length is a size
        "ns + [7] = [1, 2, 3, 7] and len([0] + ns + ns) = 7 and ns != [1, 2] and [1, 2] != ns",
        "([0] + ns + [p])[3] = 2 and (ns + [p])[4](a) = 1/2 and ([0] + ns)[1] = 0",
        "[x * y for x, y in zip(ns, [4, 5, 6])] = [4, 10, 18]",
        "[x for x, y in zip(ns + [p], [2 * n for n in ns] + [q])][4](a) = 1/2",
        "[x + y for x, y in zip([0] + ns, ns + [0])] = [1, 3, 5, 3]",
        "[x - y for x, y in [[k for k in [n, 1]] for n in ns]] = [0, 1, 2]",
        "[sum([m * n for m in ns]) for n in ns] = [6, 12, 18]",
        "[[n, 2 * n] for n in ns][2] = [2, 4] and sum([[n, n] for n in ns]) = [1, 1, 2, 2, 3, 3]",
        "len(permutations(ns)) = 6 and [3, 1, 2] in permutations(ns) and not [1, 1, 2] in permutations(ns)",
        "[[p, 1, a][n] for n in ns] = [p, 1, a] and [[5, 6, 7][n] for n in ns] = [5, 6, 7]",
        "all([n in [m for m in ns] for n in ns]) and not all([n in [m + 1 for m in ns] for n in ns])",
        "sum([if n > 1 then p else 1 for n in ns]) = (2, 2, 1)",
        "union([if n > 1 then {n * p} else {} for n in ns]) = {2 * p, 3 * p}",
        "[x -> x + n for n in ns][2](5) = 7",
        # lists that turn out empty
        "sum([1 * w for w in (a and not a)]) = 0 and product([2 for w in not omega]) = 1",
        "union([{p} for w in not omega]) = {} and not defined(min([1 for w in not omega]))",
        # sets of other things
        "len({[1], [1], [2]}) = 2 and len({S, T, S}) = 2 and len({A in S where p(A) = 1} or {c, omega}) = 3",
        "exists A in ({A in S where p(A) = 1} or {{b, c}, omega}). A = {b, c}",
        "len(union([{E, not E} for E in cells(S)])) = 2 and {w in {a, c} where q(w) > 0} = c",
        "[1/2, 1/2, 0] in weights and not [1, 1, -1] in weights and not [1] in weights and [p, q, p] in profiles",
        "[p, p, p] in grid(2) and not [p, q, p] in grid(2)",
        # frames
        "restrict(q, S) = prob(1/4, 3/4) and restrict(q, S) = prob((1/4, 3/4)) and restrict(q, S) = q",
        "restrict(q, S)((4, 8)) = 7 and restrict(q, S)((4, 4, 8)) = 7 and restrict(q, S)(2 * q) = 5/4",
        "restrict(q, S) = restrict(q, join([S])) and restrict(q, join([S, T])) = restrict(q, S)",
        "restrict(q, S) in probs and restrict(q, S) in {r in probs where r(c) > 1/2}",
        "restrict(q, S) in {prob(1/4, 3/4)} and algebra(restrict(q, S)) = S",
        # choices and guards
        "(if yes then [1] else [1, 2])[1] = 1 and (if yes then 1 else [1][2]) = 1 and (yes or [1][2] = 1)",
        "(if yes then p else 3) = p and (if yes then x -> x else 0)(2) = 2 and (if 1 < 2 then 1 else a + [1]) = 1",
        "sum([if yes then {} else {1}, a]) = a and not defined(sum([if 1 / 0 > 0 then {} else {}]))",
        "not defined(update(average([if yes then p else {q}]), c)) and not defined(union([1 / 0 * {}]))",
        "{w in [if yes then a else {a, b}] where true} = a",
        "restrict(q, S)(sum([if yes then 2 * q else 3 * q])) = 5/4",
        # divergences
        "bregman(x -> x ^ 3)(S, p, q) = 54/64 + 27/32",
        "bregman(x -> x * x ^ (1/2))(S, q, p) = bregman(x -> x ^ (3/2))(S, q, p) > 0",
        "bregman(x -> 1 / (2 - x))(partition([a]), p, q) = 2/3 - 1/2 - 1/8",
        "bregman(x -> (x + 1) * (x + 2))(S, p, q) = squared_distance(S, p, q) and kullback_leibler(S, q, q) = 0",
    ],
)
def test_a_true_claim_is_true_and_its_negation_false(claim):
    assert list(map(folded, claims(claim, f"not ({claim})"))) == ["true", "false"]


@pytest.mark.parametrize(
    "claim",
    [
        "ns[4] = 1",
        "[[1] for n in ns][4] = [1]",
        "[p, 1][len(ns)] = 1",
        "len(zip(ns, [1, 2])) = 2",
        "len(zip(ns, ns + [1])) = 3",
        "zip(ns + [1], [1 for w in a or not b] + [1])[1][1] = 1",
        "[x for x, y in [ns]][1] = 1",
        "p((1, 2)) = 1",
        "restrict(q, S)(a) = 0",
        "restrict(q, S)((1, 2, 3)) = 0",
        "restrict(q, S) = restrict(q, T)",
        "restrict(q, S) + (1, 1, 1) = 0",
        "len(partition([a, {a, b}])) = 2",
        "yes and [1][2] = 1",
        "not defined(restrict(q, S)(a))",
        "(if yes then [1][2] else 1) = 1",
        "p[{a, b}] = 1",
        "p in Cutting",
        "{p, q}(a) < 1",
        "{r in probs where r(a) >= 1/2}(a) < 1",
    ],
)
def test_a_fault_of_values_leaves_no_verdict(claim):
    (statement,) = claims(claim, start=VALUES + "agent Cutting over [{a, b}, c] { P(a) = 1 }\n")
    with pytest.raises(BadInput):
        Evaluation(Logic(Clock()), next(statement.scope.sizes())).holds(statement.claim, {}, True)


@pytest.mark.parametrize(
    "claim",
    [
        "restrict(p, partition([a, b]))(2 * q) = 0",
        "len(algebra(update(p, c))) = 8",
        "bregman(x -> 0 - x ^ (1/2))(S, q, p) > 0",
    ],
)
def test_a_term_with_no_value_leaves_none(claim):
    assert folded(*claims(claim)) == "no value"


def test_written_payoffs_fit_the_worlds_or_the_cells_at_each_size():
    claim = "restrict(uniform, partition([w1, not w1]))((6, 0)) = 6 / len(omega)"
    assert [folded(*claims(claim, start="", scope=f" for {k} worlds")) for k in (2, 3)] == ["true", "true"]
    assert [folded(*claims("sum((6, 0)) = 6", start="", scope=f" for {k} worlds")) for k in (2, 3)] == [
        "true",
        "open",
    ]


@pytest.mark.parametrize(
    "claim",
    [
        "sum([restrict(p, X) for X in algebras]) = 1",
        "len(permutations(ns + [p])) = 24",
        "p in credals",
        "restrict(q, S)(sum([if n > 1 then q else 0 for n in ns])) = 1",
        "sum([if n > 1 then {} else {1} for n in ns] + [a]) = a",
    ],
)
def test_what_terms_cannot_express_is_undecided(claim):
    with pytest.raises(Undecided):
        claims(claim)


@pytest.mark.parametrize(
    "line",
    [
        'check "": rain',
        'check "": Ann = 1/2',
        'check "": rain and 1 < 2',
        'check "": false and hull(3) = Ann',
        'check "": forall p in {q in Ann where false}. p(Ann) = [1]',
        'check "": Ann + "x" = 1',
        'check "": hull(Ann, Ann) = Ann',
        'check "": (uniform + uniform)(rain) = 1',
        'check "": linear([1])([Ann, Ann]) = Ann',
        'check "": zero_preservation(1, [Ann])',
        'check "": [1][0] = 1',
        'check "": [Ann]["Bob"] = Ann',
        'check "": (f -> f(f))(f -> f(f))',
        'check "": forall A in events. A in rain',
        'check "": posi({rain, snow}) = {}',
        'check "": (not {0}) subset gambles',
        'check "": lower(Ann) = 0',
        'check "": algebra(hull([Ann])) = events',
        'check "": exists F in rules(profiles). true',
        'check "": all([p for p in [Ann]])',
        'check "": (if nonempty(Ann) then 1 else 2 < 3)(rain) = 1',
        'check "": bregman(x -> 2 ^ x)(events, uniform, uniform) = 0',
        'show "": len(permutations([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]))',
        "agent B { P(rain) }",
        "agent B over [] { }",
        "agent B over [1] { }",
    ],
)
def test_an_error_of_kinds_has_the_code_place_and_words_that_the_command_gives(line):
    (found,) = errors_in(elaborator(START + line)[1])
    assert found.diagnostic() == error(START + line)


def test_a_faulty_check_raises():
    with pytest.raises(InputError, match="expected a claim, but found a number"):
        claims("1")


def test_every_error_in_a_file_is_reported_once():
    text = """worlds a, b
    let bad = a + [1]
    agent K { P(a);
      P(b) = 1;
      P("b") = 1 }
    check "uses it": bad = 1
    check "two": hull(1) = probs and
      a(b) = 0
    check "fine": true
    show "last": [len(1),
      "x" * 2]
    """
    assert [each.span.line for each in errors_in(elaborator(text)[1])] == [2, 3, 5, 7, 8, 10, 11]


def test_a_law_names_no_world():
    (law,) = statements('check "": forall ps in profiles. marginalization(average, ps) and uniform(omega) = 1')
    constants = [each.value for each in upwards(law.claim) if isinstance(each, Constant)]
    assert [each for each in constants if isinstance(each, frozenset | tuple) and each] == []


@pytest.mark.parametrize("step", ["f{0}(x + 1) * f{0}(x + 1)", "sum([f{0}(x), f{0}(x)])", "max(f{0}([x][1]), f{0}(x))"])
def test_repeated_calls_are_shared(step):
    text = "def f0(x) = x\n" + "".join(f"def f{k + 1}(x) = {step.format(k)}\n" for k in range(60))
    (found,) = statements(text + 'check "": forall x in reals. f60(x) = 0')
    assert len(stored.write(found)["nodes"]) < 400
    assert len("".join(printer.lines(found))) < 5_000


@pytest.mark.parametrize("step", ["[@, @]", "{@, @}", "[@ for n in agent_numbers] + [@]", "[if yes then @ else @, @]"])
@pytest.mark.parametrize("claim", ["x40 = y40", "defined(x40)", "x39 in x40"])
def test_lists_that_double_are_gone_through_once(step, claim):
    steps = (f"let {x}{k + 1} = {step.replace('@', f'{x}{k}')}\n" for x in "xy" for k in range(40))
    (found,) = claims(claim, start=VALUES + "let x0 = [1]\nlet y0 = [2 * p(a)]\n" + "".join(steps))
    assert len(stored.write(found)["nodes"]) < 5_000
    assert folded(found) == "true"


PLAIN = 'worlds a, b\nagent K { P(a) >= 1/2 }\ncheck "x": forall p in K, q in K. p(a) - q(b) >= 0'


def test_the_stored_statement_ignores_names_layout_and_other_checks():
    other = """worlds left, right  # renamed
    def gap(r, s) = r(left) - s(right)
    check "first": forall s in Ann. gap(s, s) < 1
    agent Ann { Pr(left) >= 50% }
    check "second": forall r in Ann.
      forall s in Ann. 0 <= gap(r, s)"""
    assert written(other) == written(PLAIN)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1/2", "1/3"),
        ("q(b)", "p(b)"),
        ("p(a) - q(b)", "q(a) - p(b)"),
        ("q(b)", "q(a)"),
        (">= 0", "> 0"),
        ("forall", "exists"),
        ("a, b", "a, b, c"),
        ('"x"', '"x" where defined'),
        ('"x"', '"x" for 2 agents'),
    ],
)
def test_the_stored_statement_changes_with_the_meaning(old, new):
    assert written(PLAIN.replace(old, new)) != written(PLAIN)


def test_a_statement_is_printed_with_its_shared_parts_named_once():
    assert printer.lines(*statements(PLAIN), "ab".__getitem__) == [
        "for 2 worlds: forall p in #1. forall q in #1. "
        "0 <= (expect(p, indicator({a}, finest)) + ((-1) * expect(q, indicator({b}, finest))))",
        "where",
        "  #1 = {P in probs(finest) where all([not(holds(not((1/2) <= expect(P, indicator({a}, finest)))))])}",
    ]


def test_long_data_is_cut_short():
    text = f'atoms {", ".join("ABCDEFGHIJ")}\ncheck "": uniform(({", ".join(map(str, range(1024)))}) | A) < 1e999'
    (line,) = printer.lines(*statements(text))
    assert "11, and 1,012 more)" in line and "w12, and 500 more}" in line and len(line) < 300
