"""What each construct means. Every claim is also checked negated, so that no test passes by a constant answer."""

import pytest
from support import one, run, shown, verdict

SCENARIO = """
worlds a, b, c
agent Half over [a, not a] { P(a) = 1/2 }
agent Open { P(a) < P(b) }
agent Exact { P(a) = 1/5; Pr(b) = 3/10 }
agent Unaware over [a, b] { P(a) >= 1/4 }
agent Nobody { P(a) > 1 }
agent Given { P(a | {a, b}) >= 1/2 }
agent Either { P(a) = 1 or P(b) = 1 }
agent Near { abs(P(a) - P(b)) <= 1/10; P(c) = 0 }
let p = prob(1/2, 1/2, 0)
let q = prob(0, 1/4, 3/4)
let S = partition([{a, b}, c])
let nothing = 1 / 0
"""

TRUE = [
    # numbers
    "0.1 + 0.2 = 0.3 and 35% = 7/20 and 1e-3 = 1/1000 and .5 = 1/2 and 2.5E1 = 25",
    "-2 ^ 2 = -4 and 2 ^ -1 = 1/2 and 2 ^ 3 ^ 2 = 512 and 0 ^ 0 = 1 and (-8) ^ (1/3) = -2 and 1 - 2 - 3 = -4",
    "2 ^ (1/2) * 3 ^ (1/2) = 6 ^ (1/2) and (3 + 2 * 2 ^ (1/2)) ^ (1/2) = 1 + 2 ^ (1/2)",
    "1.4142135623730950488 < 2 ^ (1/2) < 1.4142135623730950489",
    "1 < 2 <= 2 != 3 and abs(-2) = 2 and min([3, 1, 2]) = 1 and max(1, 2) = 2 and sum([]) = 0 and product([]) = 1",
    # events and algebras
    "(a or b) = {a, b} and (not a) = {b, c} and ({a, b} & ~b) = a and {} subset a and a in {a, b} and len({a, b}) = 2",
    "(a implies b) = {b, c} and ({a, b} iff {b, c}) = b and omega = {a, b, c} and empty(a and b)",
    "{} in S and {a, b} in S and not a in S and S subset events and len(S) = 4 and cells(S) = [{a, b}, c]",
    "join([partition([a, b]), partition([{b, c}])]) = events and space(algebra(Unaware)) = {a, b}",
    "meet([partition([a, b]), partition([a, {b, c}])]) = partition([a]) and len(meet([S, algebra(Half)])) = 2",
    "S in algebras and not algebra(Unaware) in algebras and algebra(Unaware) in agendas and len(algebras) = 5",
    "{w in omega where p(w) > 0} = {a, b} and len({A in events where p(A) = 1}) = 2 and S = {{}, {a, b}, c, omega}",
    "forall A in {{a, b}, {b, c}}. len(A) = 2",
    # gambles
    "(1, -2, 0) + a = (2, -2, 0) and (1, 2, 3) * (2, 0, 1) / 2 = (1, 0, 3/2) and (1, 4, 9) ^ (1/2) = (1, 2, 3)",
    "(1, 2, 3)[b] = 2 and len((1, 2, 3)) = 3 and (1, 2, 3) >= 1 and not (1, 2, 3) > 1 and (1, 2, 3) != (1, 2, 4)",
    "not (1, 0, 0) >= (0, 1, 0) and not (1, 0, 0) < (0, 1, 0) and min([(1, 5, 0), 2]) = (1, 2, 0)",
    # probabilities
    "p((2, 4, 100)) = 3 and q(b | {a, b}) = 1 and q((0, 4, 8) | omega) = 7 and uniform(a) = 1/3 and p in probs",
    "normalize((1, 1, 0)) = p and update(uniform, {a, b}) = p and update(q, (5, 3, 1)) = prob(0, 1/2, 1/2)",
    "restrict(q, S) = prob(1/4, 3/4) and restrict(q, S)(c) = 3/4 and len(restrict(q, S)) = 2",
    "multiplicative(uniform)([restrict(q, S)]) = prob(2/5, 3/5)",
    "prob(restrict(q, S) / 2 + 1/2 * uniform) = prob(11/24, 13/24)",
    "prob(restrict({q}, S) / 2 + probs / 2)(c) = interval(3/8, 7/8)",
    "linear([1/4, 3/4])([p, q]) = prob(1/8, 5/16, 9/16) and dictator(2)([p, q]) = q",
    "geometric([1/3, 2/3])([prob(1/9, 8/9, 0), prob(8/9, 1/9, 0)]) = prob(2/3, 1/3, 0)",
    "geometric_mean([Exact, Exact]) = Exact and Exact(a) + Exact(b) = 1/2 and Exact(a) < 1/4 and Exact in probs",
    # credal sets
    "Half(b) = interval(0, 1/2) and Unaware(c) = 0 and Unaware(b) = interval(0, 3/4) and Half(not a) = 1 - Half(a)",
    "upper(Open, a) = 1/2 and not 1/2 in Open(a) and 0 in Open(a) and Open(a) != interval(0, 1/2)",
    "not 1/2 in hull([Open, Open])(a) and 1/2 in hull([Open, p])(a) and not 0 in average([Open, Open])(b)",
    "prob(0, 0, 1) in Given and lower(Given, a | {a, b}) = 1/2 and convex(Given)",
    "Either(a) = {0, 1} and len(Either) = 2 and not convex(Either) and hull([Either]) = {r in probs where r(c) = 0}",
    "Near(a) = interval(9/20, 11/20)",
    "Nobody(a) = {} and not Nobody(a) = 0 and empty(average([Nobody, Half])) and hull([Nobody, Half]) = Half",
    "empty(update({p}, c)) and empty({p}(a | c)) and update({p, q}, c) = prob(0, 0, 1)",
    "extreme_points(Half) = {prob(1/2, 1/2, 0), prob(1/2, 0, 1/2)} and extreme_points(Open) = {prob(0, 1, 0)}",
    "extension(q, S) = {r in probs where r(c) = 3/4} and extension(restrict(Half, S), S)(c) = interval(0, 1/2)",
    "extension(q, partition([b])) = {r in probs where r(b) = 1/4}",
    "restrict(probs, S) = probs and restrict(Half, S) = {r in probs where r(c) <= 1/2}",
    "prob(Half / 2 + {q} / 2)(a) = 1/4 and (Half and Open) = {} and (not Half)(a) != interval(0, 1)",
    "union([Half, q])(a) = {0, 1/2} and hull([Half, q])(a) = interval(0, 1/2) and intersection([]) = probs",
    "geometric_mean([p, prob(2/3, 1/3, 0)]) in hull([p, prob(2/3, 1/3, 0)])",
    # sets of values and of gambles
    "interval(1, 0) = {} and 1 = {1} and len({1, 2/2}) = 1 and (interval(0, 2) and not {1}) != interval(0, 2)",
    "not 0 in posi({(1, 0, 0)}) and 0 in span({}) and empty(posi({})) and (2, 0, 0) in rays({a})",
    "{(1, 0, 0)} + {(0, 1, 0), 0} = {(1, 1, 0), (1, 0, 0)} and -{(1, 0, 0)} = {(-1, 0, 0)} and empty({} + {0})",
    "(1, 0, 0) in likelihoods and not 0 in likelihoods and [1/3, 2/3] in weights and [p, q] in profiles",
    # lists and functions
    "[1, 2] + [3] = [1, 2, 3] and 2 in [1, 2] and [1] != [1, 2] and len(permutations([1, 2, 3])) = 6",
    "[x * y for x, y in zip([1, 2], [3, 4])] = [3, 8] and (x -> y -> x - y)(3)(1) = 2 and all([]) and not any([])",
    'forall F in [hull, union]. F([p, q])(b) subset interval(1/4, 1/2) and [Half, Open]["Open"] = Open',
    "(if 1 < 2 then 1 else [1][5]) = 1 and (len([1]) > 1 implies [1][2] = 0)",
    "forall A in events, B in events. empty(A and B) and nonempty(A) implies A in partition([A, B])",
    # quantifiers
    "forall f in gambles, g in gambles. lower(Open, f + g) >= lower(Open, f) + lower(Open, g)",
    "forall r in Half. exists s in Half. r(b) = s(c)",
    "forall x in reals. exists y in reals. y > x",
    "exists x in reals. x * x = 2 and x > 0",
    "exists r in probs. r(a) * r(a) * r(a) = r(b) and r(c) = 0",
    "forall T in algebras. Half subset extension(Half, T)",
    "forall r in probs. (if r(a) > 0 then r else {r})(omega) = 1",
    "forall ws in weights. linear(ws)([Half, Exact]) subset hull([Half, Exact])",
    "∀ r ∈ Half. ¬ r(a) ≠ 1/2 ∧ (r(b) ≤ 1/2 ∨ false) ∧ (r(Ω) ≥ 1 ↔ true) ∧ (a ⊆ Ω → (∃ x ∈ reals. x = 1))",
    # undefined terms
    "not (false and nothing = 1) and (true or nothing = 1) and (nothing = 1 implies true)",
    "not defined(nothing) and defined(p(a | b)) and not all([nothing = 1, false]) and any([nothing = 1, true])",
    "{r in probs where r(a | {a, b}) >= 0} = {r in probs where r(c) < 1}",
    "exists r in probs. r(a | b or a) = 1",
]

UNDEFINED = [
    "nothing = nothing",
    "0 * nothing = 0",
    "true and nothing = 1",
    "p(a | c) = 0",
    "update(p, c) = p",
    "normalize(0) = p",
    "prob(1, 1, 0)(a) = 1",
    "prob(2, -1, 0) in probs",
    "(-4) ^ (1/2) = 2",
    "0 ^ -1 = 0",
    "((1, 2, 3) / (1, 0, 1))[a] = 1",
    "lower(Nobody, a) = 0",
    "upper(p, a | c) = 0",
    "len(update(p, c)) = 3",
    "1 in {1, nothing}",
    "empty(prob(Half + Half))",
    "empty(update(Half, (1, -1, 1)))",
    "(if nothing = 1 then 1 else 1) = 1",
    "forall r in {update(p, c)}. true",
    "restrict(q, algebra(Unaware))(a) = 0",
    "kullback_leibler(events, p, q) > 0",
]


@pytest.mark.parametrize("claim", TRUE)
def test_a_true_claim_is_certified_and_its_negation_refuted(claim):
    results = run(f'{SCENARIO}check "": {claim}\ncheck "": not ({claim})', timeout=30)
    assert [each.verdict.value for each in results] == ["certified", "refuted"]


@pytest.mark.parametrize("claim", UNDEFINED)
def test_a_claim_with_no_value_is_undefined_and_so_is_its_negation(claim):
    results = run(f'{SCENARIO}check "": {claim}\ncheck "": not ({claim})')
    assert [each.verdict.value for each in results] == ["undefined", "undefined"]
    assert all(each.explanation.undefined for each in results)


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        (": 1 > 2 implies false", "vacuous"),
        (": forall x in []. false", "vacuous"),
        (": forall r in Half. r(a) > 1/2 implies false", "vacuous"),
        (": forall r in Half. r(b) > 0 implies forall s in Nobody. false", "vacuous"),
        (": forall K in [Nobody, Half], r in K. r(a) = 1/2", "certified"),
        (": true and (forall r in Nobody. false)", "certified"),
        (": all([false for x in []])", "certified"),
        (": forall r in Half. nothing = 1 implies true", "vacuous"),
        (" where defined: nothing = 1", "vacuous"),
        (" where defined: forall r in probs. r(a | {a, b}) < 1", "refuted"),
        (" where defined: exists r in probs. r(a | {a, b}) > 1", "undefined"),
        (" where defined: forall x in [1]. exists r in probs. r(a | {a, b}) > x", "undefined"),
        (" where defined: forall r in probs. exists x in reals. x = r(a | {a, b})", "certified"),
        (": exists r in probs. r(a) > 1", "refuted"),
        (": exists x in reals. p in (if x = x then {q} else {p})", "refuted"),
        (": forall r in probs, s in (if r(a) > 1/3 then Nobody else Half). s(a) = 1/2", "certified"),
        (": forall r in probs, s in (if r(a) <= 1 then Nobody else Half). false", "vacuous"),
        (": forall r in probs. if r(a) * r(b) > 1/5 then true else (r(c) > 1 implies false)", "certified"),
    ],
)
def test_the_edges_of_the_verdicts(check, expected):
    assert verdict(f'{SCENARIO}check ""{check}') == expected


@pytest.mark.parametrize(
    ("check", "expected", "scope"),
    [
        (": forall p in probs. p(w1) + p(w2) = 1", "refuted", "3 worlds"),
        (": exists p in probs. forall w in omega. p(w) < 1/3", "certified", "4 worlds"),
        (" for 2..3 worlds: exists p in probs. forall w in omega. p(w) < 1/3", "refuted", "2..3 worlds"),
        (": len(omega) > 2 implies uniform(w3) > 0", "certified", "2..4 worlds"),
        (": len(omega) > 4 implies false", "vacuous", "2..4 worlds"),
        (": forall p in probs. len(p) < 5", "certified", "2..4 worlds"),
        (": forall p in probs. uniform != p or max(p) >= 1/4", "certified", "2..4 worlds"),
        (": forall p in probs, A in events. p(A) <= 1", "certified", "any number of worlds"),
        (" for 2..3 worlds, 1..3 agents: forall ps in profiles. len(ps) < 3", "refuted", "2 worlds, 3 agents"),
        (
            " for 3 worlds, 1..3 vertices: forall K in credals. len(extreme_points(K)) < 3",
            "refuted",
            "3 worlds, 3 vertices",
        ),
        (": (1 / (len(omega) - 2)) < 1", "refuted", "3 worlds"),
    ],
)
def test_sizes_are_tried_smallest_first_and_the_scope_is_what_was_shown(check, expected, scope):
    result = one(f'check ""{check}')
    assert (result.verdict.value, str(result.scope)) == (expected, scope)


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("Half(b)", "[0, 1/2]"),
        ("Open(a)", "[0, 1/2)"),
        ("union([Half, q])(c)", "[0, 1/2] or {3/4}"),
        ("Exact(a)", "1/5"),
        ("Nobody(a)", "{}"),
        ("1 / 7000", "1/7000 (≈ 0.0001429)"),
        ("geometric_mean([p, prob(2/3, 1/3, 0)])(a) * (1 + 2 ^ (1/2))", "2^(1/2) (≈ 1.414)"),
        ("[p, not a, S, 1 < 2]", "[(1/2, 1/2, 0), {b, c}, partition([{a, b}, {c}]), true]"),
        ("Half", "hull of {(1/2, 1/2, 0), (1/2, 0, 1/2)}"),
        ("Open", "{p in probs where p(a) - p(b) < 0}"),
        ("nothing", "undefined"),
        ("upper({r in probs where r(a) = r(b) * r(b)}, b)", "-1/2 + 1/2 * 5^(1/2) (≈ 0.6180)"),
    ],
)
def test_show_prints_exact_values(expression, text):
    assert shown(f'{SCENARIO}show "": {expression}') == text


@pytest.mark.parametrize(
    "text",
    [
        'worlds 雨, बारिश, ฝนตก, é\ncheck "": uniform({雨, बारिश, ฝนตก, e\u0301}) = 1',
        'worlds `3 or more`, `none`\ncheck "": (1, 2)[none] = 2 and uniform(`3 or more`) = 1/2',
        'atoms A, B\ncheck "": (1, 2, 3, 4) * A = (1, 2, 0, 0) and (1, 2, 3, 4) * B = (1, 0, 3, 0)',
        'atoms P, Q\nagent K { Pr(P) = 1/2; P(Q | P) = 1 }\ncheck "": K(P and Q) = 1/2',
        'worlds a, b\nlet step = 1\nlet agents = 2\nlet index = 3\ncheck "": step + agents = index',
        'worlds a, b\ndef average(ps) = 7\nlet sum = 0\ncheck "": average(1) = 7 and linear([1])([uniform])(a) > 0',
        'worlds a, b\ncheck "": later = 1\nlet later = 1',
        'quantity x\ncheck "": len(omega) = 5 and (x < 1) != (x <= 1) and (x < 1 or 1 <= x < 2 or x = 2) = (not x > 2)',
        'quantity x step 0.5\ncheck "": (x < 1) = (x <= 0.7) and empty(x = 0.6) and len(omega) = 2',
        'quantity x\ndef above(t) = x > t\ncheck "": [uniform(above(t)) for t in [1, 2, 3]] = [3/4, 1/2, 1/4]',
        'quantity x\ndef unused(K) = K(-1 < x)\ncheck "": len(omega) = 2',
        'atoms A, B\nagent K { P(A and B) = P(A) * P(B); P(A) = 1/2 }\ncheck "": K(A and B) = interval(0, 1/2)',
        'worlds a, b, c\nagent K over [{a, b}, c] { P((2, 2, 0)) = 1 }\ncheck "": K(c) = 1/2',
        'worlds a, b, c\nagent K over [a, b] { P(not a) = 1/4 }\ncheck "": K = prob(3/4, 1/4, 0)',
        'worlds a, b\ncheck "": ' + " + ".join(["1"] * 5000) + " = 5000",
    ],
)
def test_declarations_and_names(text):
    assert verdict(text) == "certified"


def test_use_brings_definitions_and_agents_but_no_checks(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "base.prop").write_text("def half(x) = x / 2")
    (tmp_path / "lib" / "left.prop").write_text(
        'use "base.prop"\nworlds a, b\nagent K { P(a) = half(1) }\ncheck "": false'
    )
    (tmp_path / "main.prop").write_text('use "lib/left.prop"\nuse "lib/base.prop"\ncheck "": K(a) = half(1)')
    assert [each.verdict.value for each in run(path=tmp_path / "main.prop")] == ["certified"]


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    file = tmp_path / "a.prop"
    file.write_bytes('\ufeffworlds a, b # é\r\n\r\n\tcheck "x":\u00a0uniform(a) = 1/2 expect Certified\r\n'.encode())
    assert [(each.ok, each.heading.line) for each in run(path=file)] == [(True, 3)]
