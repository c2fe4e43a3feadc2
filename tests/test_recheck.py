"""`cocredo recheck`: what it loads, and certificates of format 1."""

import json
import shutil

import pytest
from support import ROOT, cocredo

from benchmarks.evidence import PACKAGE, lines_of, loaded_by_recheck, ours
from verifier.kernel.proofs import BUILDERS, RULES

STORED = ROOT / "tests" / "stored"
LIBRARIES = {"z3", "cvc5", "numpy", "highspy"}


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def assert_no_search(files):
    assert not {part for file in files for part in file.parts} & LIBRARIES
    folders = {file.resolve().relative_to(PACKAGE).parts[0] for file in ours(files)}
    assert "kernel" in folders and not folders & {"provers", "geometry", "encode", "ground"}


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    folder = shutil.copytree(STORED, tmp_path_factory.mktemp("upgraded") / "stored")
    done = cocredo("recheck", "format1", "--upgrade", "-j1", cwd=folder)
    assert (done.returncode, done.stderr, done.stdout.count("rewritten in format 2")) == (0, "", 15)
    return folder


def test_format_1_is_proved_afresh_and_left_as_it_is(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "stored")
    done = cocredo("recheck", "format1", "-j1", cwd=folder)
    assert (done.returncode, done.stderr, done.stdout.count("proved afresh")) == (0, "", 15)
    assert "15 of 15 certificates valid" in done.stdout
    assert contents(folder / "format1") == contents(STORED / "format1")


def test_an_upgrade_keeps_each_subject_and_verdict(upgraded):
    old, new = contents(STORED / "format1"), contents(upgraded / "format1")
    assert old.keys() == new.keys()
    for before, after in ((json.loads(old[name]), json.loads(new[name])) for name in old):
        assert after["format"] == 2 and all(before[x] == after[x] for x in ("file", "check", "occurrence", "verdict"))


def test_format_2_is_checked_by_few_lines_and_no_search(upgraded):
    own, worker = loaded_by_recheck(upgraded / "format1")
    assert_no_search(own | worker)
    assert lines_of(ours(own | worker)) < 10_000
    assert not {file.parent.name for file in ours(own)} & {"kernel", "elaborate"}


def test_tables_and_cuts_are_read_with_no_search(tmp_path):
    (tmp_path / "t.csv").write_text("agent,x < 1,x >= 1\nAnn,0.3,0.7\nBob,0.6,0.4\n")
    (tmp_path / "a.prop").write_text(
        'quantity x\nlet panel = table("t.csv")\ndef below(t) = x < t + 1\n'
        'check "": lower(hull(panel), below(2)) = 0.3 and len(omega) = 3'
    )
    assert cocredo("check", "a.prop", "--certificates", "proofs", cwd=tmp_path).returncode == 0
    assert_no_search(set.union(*loaded_by_recheck(tmp_path / "proofs")))


def test_format_1_for_a_false_claim_is_rejected_and_not_rewritten(tmp_path):
    folder = shutil.copytree(STORED / "false_claims", tmp_path / "stored")
    done = cocredo("recheck", "format1", "--upgrade", "-j1", cwd=folder)
    assert done.returncode == 1 and "0 of 8 certificates valid; 8 rejected" in done.stdout
    assert done.stderr.count("decided afresh") == 8
    assert contents(folder / "format1") == contents(STORED / "false_claims" / "format1")


def test_format_1_for_a_changed_claim_is_rejected(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "stored")
    (folder / "panel.prop").write_text((STORED / "panel.prop").read_text().replace("= 3/10", "<= 1"))
    done = cocredo("recheck", "format1/panel_bound.json", cwd=folder)
    assert done.returncode == 1 and "the claim changed" in done.stderr


def test_the_manual_lists_every_rule():
    manual = (ROOT / "docs" / "certificates.md").read_text("utf-8")
    assert [name for name in RULES if f"\n| `{name}` |" not in manual] == []
    assert [name for name in BUILDERS if f"`{name}`" not in manual] == []
