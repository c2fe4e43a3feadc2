"""Claims that are easy to get wrong, as property text with the verdict that each must get."""

import shutil

import pytest
from support import ROOT, assert_as_expected, cocredo, error, one, run, verdict

CASES = ROOT / "tests" / "cases" / "faults"
FILES = sorted(CASES.glob("*.prop"))


def test_there_are_cases():
    assert len(FILES) > 20


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_every_check_gets_its_verdict(file):
    assert_as_expected(run(path=file))


@pytest.mark.parametrize("name", ["families_with_no_value", "the_empty_event", "more_vertices"])
def test_the_statement_means_what_the_search_finds(name):
    assert [x.heading.name for x in run(path=CASES / f"{name}.prop", evidence=True) if x.holes] == []


def test_every_fresh_certificate_passes_a_recheck(tmp_path):
    shutil.copytree(CASES, tmp_path / "cases")
    checked = cocredo("check", "cases", "--certificates", "proofs", "--jobs", "1", "--quiet", cwd=tmp_path)
    assert checked.returncode == 0, checked.stdout + checked.stderr
    written = [file.name for file in (tmp_path / "proofs").glob("*.json")]
    assert len(written) > 80 and any("no_variance" in name for name in written)
    rechecked = cocredo("recheck", "proofs", cwd=tmp_path)
    assert rechecked.returncode == 0, rechecked.stderr
    assert f"{len(written)} of {len(written)} certificates valid" in rechecked.stdout


@pytest.mark.parametrize(
    "phi",
    [
        "x * ((x - 2) ^ (2/3)) ^ (3/2)",  # x (2 - x)
        "x ^ 2 * ((-1) ^ (1/3)) ^ (3/2) * ((-1) ^ (1/3)) ^ (3/2) * -1",  # has no value
        "-(x ^ 2) * (-1) ^ (1/3) * (-1) ^ (2/3) * -1",  # -x^2
        "x ^ 2 + (x - 1/2) ^ (1/3)",
        "x ^ 2 - x ^ (5/2) * 0.5334",  # concave only past 0.9998
        "(1 + x ^ 2) ^ (1/2) - x ^ 2 * 0.177",  # likewise
        "x ^ 2 + 1 / (x ^ 2 - 1/2) ^ 2",  # has a pole
        "((1 + x) ^ (1/2) + 1) * ((1 + x) ^ (1/2) - 1)",  # x
    ],
)
def test_a_generator_that_is_not_convex_with_real_roots_is_refused(phi):
    text = f'worlds a, b\ncheck "": forall p in probs. bregman(x -> {phi})(events, p, uniform) >= 0'
    assert error(text).code == "E405"


@pytest.mark.parametrize(
    "phi",
    [
        "x ^ 2 - x ^ (5/2) * 0.5333",
        "(1 + x ^ 2) ^ (1/2) - x ^ 2 * 0.176",
        "(x ^ 2 - 1/2) ^ 4 + 2 * x ^ 2",
        "(x - 1/3) ^ 4",
        "-(x * (1 - x)) ^ (1/2)",
        "-((1 + x ^ (1/3)) ^ (1/2))",
    ],
)
def test_a_convex_generator_is_taken_and_both_front_ends_find_one_slope(phi):
    result = one(f'worlds a, b\ncheck "": bregman(x -> {phi})(events, prob(1/4, 3/4), uniform) > 0', evidence=True)
    assert result.ok and not result.holes


def test_the_complement_of_numbers_among_gambles_is_ambiguous():
    assert (
        "other numbers or the other gambles" in error('worlds a, b\ncheck "": (1, 2) in (gambles and not {0})').message
    )


def test_a_law_about_credals_is_certified_for_two_and_three_vertices_only():
    result = one('check "" for 3 worlds: forall K in credals, A in events. lower(K, A) <= upper(K, A)')
    assert (result.verdict.value, result.scope.vertices) == ("certified", (2, 3))


def test_a_named_number_of_vertices_is_not_exceeded():
    result = one('check "" for 3 worlds, 2 vertices: forall K in credals. len(extreme_points(K)) <= 2')
    assert (result.verdict.value, result.scope.vertices) == ("certified", (2, 2))


def test_a_case_with_no_value_is_sought_among_more_vertices():
    result = one('check "" for 3 worlds: forall K in credals. 0 / (len(extreme_points(K)) - 4) = 0')
    assert (result.verdict.value, result.scope.vertices) == ("undefined", (4, 4))


@pytest.mark.parametrize(
    "power", ["2 ^ 1700000", "2 ^ 3300000", "3 ^ 2000000", "(2 ^ (1/2)) ^ 4000000", "(1/2) ^ -1700000"]
)
def test_a_power_within_the_limit_is_worked_out(power):
    assert verdict(f'worlds a, b\ncheck "": {power} > 1') == "certified"


@pytest.mark.parametrize("power", ["2 ^ 3400000", "(2 ^ (1/2)) ^ 7000000", "(1 + 2 ^ (1/2)) ^ 1e9", "2 ^ 1e400"])
def test_a_power_past_the_limit_is_refused(power):
    assert error(f'worlds a, b\ncheck "": {power} > 1').code == "E601"


def test_a_long_number_is_not_copied_for_each_world(tmp_path):
    """Copies would take 24 GB, far past a worker's cap on memory."""
    atoms = ", ".join(f"X{k}" for k in range(16))
    (tmp_path / "long.prop").write_text(f'atoms {atoms}\ncheck "": max(X0 + 1e900000) = 1e900000 + 1', encoding="utf-8")
    result = cocredo("check", "long.prop", "--jobs", "1", cwd=tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_gamble_of_very_many_digits_is_refused():
    atoms = [f"X{k}" for k in range(10)]
    distinct = " + ".join(f"{2**k} * {atom}" for k, atom in enumerate(atoms))
    assert error(f'atoms {", ".join(atoms)}\ncheck "": max(({distinct}) + 1e900000) > 0').code == "E601"


AXIOMS = """
def on_a_set(F, D) = forall ps in D. F(ps) = F(ps)
def on_one(F, p) = F([p, p]) = p
def on_weights(F, ps, ws) = F(ps) = linear(ws)(ps)
def proper(F, ps) = F([ps[1], ps[1]]) = ps[1]
"""


def test_a_matrix_has_no_cell_for_an_axiom_that_takes_no_profile(tmp_path):
    (tmp_path / "own.prop").write_text(AXIOMS, encoding="utf-8")
    table = cocredo("matrix", "own.prop", "--rule", "average", "--scope", "2 worlds", "--jobs", "1", cwd=tmp_path)
    assert table.returncode == 0, table.stderr
    assert "proper" in table.stdout and "unanimity" in table.stdout
    assert [name for name in ("non_dictatorship", "on_a_set", "on_one", "on_weights") if name in table.stdout] == []
    named = cocredo("matrix", "--rule", "average", "--axiom", "non_dictatorship", "--jobs", "1")
    assert named.returncode == 2 and "one or two profiles" in named.stderr


def test_a_proof_is_found_beside_a_domain_with_no_value():
    results = run(path=CASES / "domain_with_no_value.prop", evidence=True)
    assert [each.holes for each in results] == [(), ()]
