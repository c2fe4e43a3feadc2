"""The laws of assessments and of the bridge, against an evaluator that solves small systems by elimination alone."""

from fractions import Fraction
from itertools import combinations, product

from hypothesis import given, settings
from hypothesis import strategies as st
from support import assert_as_expected, cocredo, run

GAMBLES = st.tuples(*[st.integers(-2, 2)] * 3)
LISTS = st.lists(GAMBLES, max_size=3)
PROBABILITIES = st.tuples(*[st.integers(0, 2)] * 3).filter(any).map(lambda xs: tuple(Fraction(x, sum(xs)) for x in xs))
POLYTOPES = st.lists(PROBABILITIES, min_size=1, max_size=3)
PROBES = list(product((-1, 0, 2), repeat=3))


def weights(columns, target):
    """The one solution of `sum of weight * column = target`, or None."""
    rows = [[Fraction(column[k]) for column in (*columns, target)] for k in range(3)]
    for k in range(len(columns)):
        pivot = next((row for row in rows[k:] if row[k]), None)
        if pivot is None:
            return None
        rows.remove(pivot)
        pivot = [x / pivot[k] for x in pivot]
        rows = [[x - row[k] * y for x, y in zip(row, pivot, strict=True)] for row in rows]
        rows.insert(k, pivot)
    return None if any(row[-1] for row in rows[len(columns) :]) else [row[-1] for row in rows[: len(columns)]]


def in_posi(gambles, f):
    if not any(f):
        return any(not any(g) or in_posi(gambles, tuple(-x for x in g)) for g in gambles)
    solutions = (weights(chosen, f) for size in (1, 2, 3) for chosen in combinations(gambles, size))
    return any(found and min(found) > 0 for found in solutions)


def is_rejected(accepted, rejected, f):
    return f in rejected or any(not in_posi(accepted, r) and in_posi([*accepted, f], r) for r in rejected)


def listed(gambles):
    return "{" + ", ".join(map(str, gambles)) + "}"


def checks(claims):
    return "".join(f'check "{text}": {text} expect {"certified" if true else "refuted"}\n' for text, true in claims)


@settings(max_examples=30)
@given(LISTS, LISTS, st.lists(GAMBLES, min_size=4, max_size=4))
def test_extension_obeys_its_laws(accepted, rejected, probes):
    closable = not any(in_posi(accepted, r) for r in rejected)
    claims = [
        ("closable(A)", closable),
        ("no_confusion(M)", closable),
        ("0 in rejected(A) - accepted(M)", not closable),
        ("model(M) = M and confusing(M) = (accepted(M) and rejected(A))", True),
        ("closable(drop_confusing_rejections(M)) and no_confusion(drop_confusing(A))", True),
        ("empty(indifferent(M)) or indifferent(M) = span(indifferent(M))", True),
    ]
    if closable:
        claims += [
            ("rays(rejected(M)) = rejected(M) and rejected(M) - accepted(M) subset rejected(M)", True),
            ("favourable(M) + accepted(M) subset favourable(M) and not 0 in favourable(M)", True),
            ("maximal_model(accept accepted(M) reject not accepted(M))", True),
        ]
    for f in (*probes, (0, 0, 0)):
        out = is_rejected(accepted, rejected, f)
        claims += [(f"{f} in accepted(M)", in_posi(accepted, f)), (f"{f} in rejected(M)", out)]
        claims += [(f"{f} in limbo(A)", out and f not in rejected)]
        claims += [(f"closable(A or (accept {{{f}}} reject {{}}))", not out)] * closable
    scenario = f"worlds a, b, c\nlet A = accept {listed(accepted)} reject {listed(rejected)}\nlet M = model(A)\n"
    assert_as_expected(run(scenario + checks(claims)))


@settings(max_examples=15)
@given(POLYTOPES, POLYTOPES, st.sampled_from(["closed_model", "open_model"]))
def test_models_of_credal_sets_pool_as_the_sets_do(first, second, border):
    def polytope(vertices):
        return "hull([" + ", ".join(f"prob({', '.join(map(str, p))})" for p in vertices) + "])"

    def expectations(f):
        return [sum(x * y for x, y in zip(p, f, strict=True)) for p in first + second]

    def accepts(f):
        return min(expectations(f)) >= 0 if border == "closed_model" else min(expectations(f)) > 0 or not any(f)

    touch = in_posi([tuple(x - y for x, y in zip(p, q, strict=True)) for p in first for q in second], (0, 0, 0))
    claims = [
        ("(E(K) and E(L)) = E(hull([K, L])) and credal(E(K)) = K", True),
        ("closable(E(K) or E(L))", touch),
        (f"reckoning_union([E(K), E(L)]) = ({'E(K and L)' if touch else 'accept gambles reject gambles'})", True),
        *((f"{f} in accepted(E(K) and E(L))", accepts(f)) for f in PROBES),
        *((f"{f} in rejected(E(K) and E(L))", max(expectations(f)) < 0) for f in PROBES),
    ]
    scenario = f"worlds a, b, c\nlet K = {polytope(first)}\nlet L = {polytope(second)}\nlet E = {border}\n"
    assert_as_expected(run(scenario + checks(claims)))


def test_the_model_of_an_empty_credal_set_has_no_value():
    results = run('worlds a, b\ncheck "": no_confusion(closed_model({})) expect undefined')
    assert_as_expected(results)


def test_classify_says_what_a_gamble_is_and_why(tmp_path):
    (tmp_path / "bets.prop").write_text("worlds a, b\nlet model = 1\nlet A = accept {(1, 0)}\n  reject {(1, -2)}\n")
    done = cocredo("classify", "bets.prop", "A", "(-1, -4)", "(3, 0)", "b", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    limbo, accepted, neither = (" ".join(part.split()) for part in done.stdout.split("\n\n"))
    assert "as stated unresolved, indeterminate deductively closed unresolved, indeterminate, in limbo" in limbo
    assert "extended rejected, indeterminate" in limbo
    assert "2 (1, -2) (1, -2) bets.prop:4 -3 (1, 0) (1, 0) bets.prop:3" in limbo
    assert "extended accepted why it is accepted" in accepted
    assert "would contradict no rejection" in neither


def test_classify_refuses_a_gamble_of_the_wrong_length(tmp_path):
    (tmp_path / "bets.prop").write_text("worlds a, b\nlet A = accept {(1, 0)} reject {}\n")
    done = cocredo("classify", "bets.prop", "A", "(1, 2, 3)", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "3 entries, but there are 2 worlds" in done.stderr
