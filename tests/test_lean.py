"""The export to Lean, as far as it can be tested without Lean. `test_lean_builds.py` has the rest."""

import json
from collections import Counter

import pytest
from lean_claims import random_theorems
from support import cocredo, one, run

from verifier.kernel.proofs import RULES
from verifier.lean import names, reader

LAW = 'check "halves": forall p in probs. p(w1) > 1/2 implies p(w2) < 1/2\n'
OTHERS = """worlds a, b
check "crossing": join([partition([a, b])]) = partition([a, b])
show "one": 1
"""


def exported(folder, *files):
    done = cocredo("check", *files, "--lean", "out", "--format", "json", "--jobs", 1, cwd=folder)
    return done.returncode, json.loads(done.stdout) if done.stdout else done.stderr


def contents(folder):
    return {str(x.relative_to(folder)): x.read_bytes() for x in folder.rglob("*") if x.is_file()}


def test_an_export_names_each_theorem_and_replaces_only_an_earlier_one(tmp_path):
    (tmp_path / "laws.prop").write_text(LAW)
    (tmp_path / "others.prop").write_text(OTHERS)
    out = tmp_path / "out"
    out.mkdir()
    (out / "notes.txt").write_text("mine")
    status, report = exported(tmp_path, "laws.prop", "others.prop")
    assert status == 0
    assert [(x["lean"], x.get("lean_reason")) for x in report["results"]] == [
        ("Claims.Laws.halves.certified", None),
        (None, "it uses the operation `join`, which has no form in Lean"),
        (None, "a shown value is no claim"),
    ]
    assert "-- " + LAW in (out / "Claims" / "Laws.lean").read_text("utf-8")
    assert (out / "lean-toolchain").read_text().startswith("leanprover/lean4:v4.")

    before = contents(out)
    assert exported(tmp_path, "missing.prop")[0] == 2
    assert contents(out) == before

    (tmp_path / "laws.prop").rename(tmp_path / "renamed.prop")
    assert exported(tmp_path, "renamed.prop")[0] == 0
    assert (out / "Claims" / "Renamed.lean").exists()
    assert not (out / "Claims" / "Laws.lean").exists()
    assert (out / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["lakefile.toml", "lean-toolchain", "Claims/Mine.lean"])
def test_a_project_of_the_users_is_left_alone(tmp_path, name):
    (tmp_path / "laws.prop").write_text(LAW)
    (tmp_path / "out" / name).parent.mkdir(parents=True)
    (tmp_path / "out" / name).write_text("mine")
    status, message = exported(tmp_path, "laws.prop")
    assert status == 2
    assert "is not of an earlier export" in str(message)
    assert contents(tmp_path / "out") == {name: b"mine"}


def test_a_statement_keeps_the_definitions_under_their_names():
    text = one('check "": forall ps in profiles. zero_preservation(average, ps)', evidence=True, lean=True).lean.text
    assert "\ndef average " in text
    assert "\ndef zero_preservation " in text
    assert "∀ worlds ≥ 2, ∀ agents ≥ 2, (claim (finest R worlds) agents).isTrue" in text
    assert "theorem premises_met" in text


def test_roots_and_logarithms_are_hypotheses_only_where_they_occur():
    claims = "x ^ 2 > 0", "x ^ (1/2) > 0", "log(x) < x"
    text = "".join(f'check "{k}" for 2 worlds: forall x in reals. x > 0 implies {x}\n' for k, x in enumerate(claims))
    texts = [each.lean.text for each in run(text, evidence=True, lean=True)]
    assert [("[HasRoots R]" in x, "[HasLogarithms R]" in x) for x in texts] == [(0, 0), (1, 0), (0, 1)]


def test_text_stays_a_name_or_a_comment():
    assert names.quoted(names.unused("a» := sorry\n«b")) == "«a? := sorry??b»"
    assert [names.quoted(names.unused(x)) for x in ("fun", "total", "hull", "")] == ["«fun»", "total'", "hull'", "x"]
    assert names.comment("one\rtwo\u2028axiom bad : False") == "-- one\n-- two\n-- axiom bad : False\n"


def test_each_rule_of_the_kernel_has_a_lemma_or_is_known_to_lack_one():
    text = "".join(reader.shipped(f"Cocredo/{name}.lean") for name in ("Rules", "Cones", "Logarithms"))
    lacking = {rule for rule in RULES if f"theorem {rule}_rule " not in text}
    with_other_names = {"farkas", "definition"}
    not_needed = {"propagation", "item", "item_witness", "algebra", "infimum"}
    assert lacking - with_other_names - not_needed == {"separation", "nearest"}


def test_what_is_proved_of_random_statements_is_what_the_reference_finds():
    """By the prelude's text. Lean checks such proofs in `test_lean_builds.py`."""
    found = list(random_theorems(range(60)))
    assert [(x.text, x.verdict) for x in found if x.verdict.value not in x.allowed] == []
    counts = Counter(x.verdict.value for x in found)
    assert min(counts["certified"], counts["refuted"]) >= 5, counts
