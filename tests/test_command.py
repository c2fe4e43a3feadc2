"""The command as users run it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import ROOT, cocredo

from verifier.ground.builtins import CONSTANTS, FUNCTIONS
from verifier.lang.builtins import BUILTINS
from verifier.lang.help import HELP

GOLDEN = Path(__file__).parent / "golden"
# One exact power that keeps the worker inside a single call, where it cannot look at the clock.
STUCK = 'check "stuck": ((3 ^ 300000 + 1) * (5 ^ 200000 + 2)) ^ (1/2) > 0\n'


def check(tmp_path, text, *options):
    (tmp_path / "a.prop").write_text(text, encoding="utf-8")
    return cocredo("check", "a.prop", *options, cwd=tmp_path)


@pytest.mark.parametrize("file", sorted(GOLDEN.glob("*.prop")), ids=lambda file: file.stem)
def test_what_users_see(file):
    done = cocredo("check", file.name, "--jobs", "1", cwd=GOLDEN)
    assert f"{done.stdout}{done.stderr}exit status {done.returncode}\n" == file.with_suffix(".txt").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ('check "": true', 0),
        ('show "": 1', 0),
        ('check "": false', 1),
        ("worlds a, b", 2),
        ('check "": false\ncheck "": 1', 2),
        (STUCK, 3),
        (STUCK + 'check "": false', 1),
    ],
)
def test_exit_status(tmp_path, text, status):
    done = check(tmp_path, text, "--timeout", "1")
    assert done.returncode == status
    assert "Traceback" not in done.stderr


def test_one_stuck_check_costs_one_unknown(tmp_path):
    done = check(
        tmp_path, f'check "before": true\n{STUCK}check "after": true', "--timeout", "1", "-j1", "--format", "json"
    )
    results = json.loads(done.stdout)["results"]
    assert [each["verdict"] for each in results] == ["certified", "unknown", "certified"]
    assert results[1]["reason"] == "the time limit of 1 s was reached"


def test_the_json_report_follows_the_contract(tmp_path):
    text = 'show "x": 0.3\n\ncheck "y" for 3 worlds: forall ps in profiles. ps[1] = ps[2] expect refuted'
    report = json.loads(check(tmp_path, text, "--format", "json").stdout)
    shown, checked = report["results"]
    assert report["format"] == 1
    assert shown.items() >= {"file": "a.prop", "line": 1, "kind": "show", "name": "x", "value": "3/10"}.items()
    wanted = {
        "line": 3,
        "kind": "check",
        "verdict": "refuted",
        "expected": "refuted",
        "ok": True,
        "evidence": "replayed",
    }
    assert checked.items() >= wanted.items()
    assert checked["scope"] == {"worlds": [3, 3], "agents": [2, 2]}
    assert checked["witness"]["ps"][0] != checked["witness"]["ps"][1]


def test_a_long_chain_of_names_is_no_nesting(tmp_path):
    chain = "".join(f"let x{k + 1} = x{k} + 1\n" for k in range(3000))
    assert check(tmp_path, f'worlds a, b\nlet x0 = uniform(a)\n{chain}check "": x3000 = 3000.5').returncode == 0


def test_a_bad_file_leaves_the_others_to_run(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "a.prop").write_text('check "": nope')
    (tmp_path / "deep" / "b.prop").write_text('check "good": true')
    done = cocredo("check", ".", "missing.prop", "--format", "json", cwd=tmp_path)
    report = json.loads(done.stdout)
    assert (done.returncode, [each["name"] for each in report["results"]]) == (2, ["good"])
    assert [(each["file"], each["code"]) for each in report["errors"]] == [("a.prop", "E201"), ("missing.prop", "E101")]
    assert "a.prop:1:11: error[E201]" in done.stderr


def test_a_report_never_overwrites_a_property_file(tmp_path):
    done = check(tmp_path, 'check "": true', "--output", "a.prop")
    assert (done.returncode, (tmp_path / "a.prop").read_text()) == (2, 'check "": true')


def test_control_characters_in_a_name_stay_text(tmp_path):
    done = check(tmp_path, 'check "\x1b[2J\x07": true')
    assert "\\x1b[2J\\x07" in done.stdout


def test_python_files_beside_a_property_file_are_never_run(tmp_path):
    for name in ("z3", "lark", "queue"):
        (tmp_path / f"{name}.py").write_text("open('ran', 'w')")
    (tmp_path / "a.prop").write_text('check "": forall x in reals. x * x >= 0')
    done = subprocess.run([sys.executable, "-P", "-m", "verifier", "check", "a.prop"], cwd=tmp_path, check=False)
    assert (done.returncode, (tmp_path / "ran").exists()) == (0, False)


def workers_of(parent):
    found = subprocess.run(["pgrep", "-P", str(parent)], capture_output=True, text=True, check=False)
    return [int(pid) for pid in found.stdout.split()]


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True, check=False).stdout
    return bool(state.strip()) and not state.strip().startswith("Z")


@pytest.mark.skipif(os.name != "posix" or not shutil.which("pgrep"), reason="needs signals and pgrep")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM"])
def test_an_interrupted_run_leaves_no_worker(tmp_path, ending):
    (tmp_path / "a.prop").write_text('check "first": true\n' + STUCK * 3)
    command = [sys.executable, "-m", "verifier", "check", "a.prop", "-j2"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        while len(workers := workers_of(process.pid)) < 2:
            time.sleep(0.1)
        process.send_signal(getattr(signal, ending))
        _, errors = process.communicate(timeout=60)
    assert (process.returncode, errors.strip()) == (130, "interrupted")
    assert not any(map(is_running, workers))


def test_help_loads_no_engine():
    code = """import io, sys, contextlib, verifier.cli.group
with contextlib.redirect_stdout(io.StringIO()):
    verifier.cli.group.cocredo.main(["--help"], standalone_mode=False)
print(sorted({"z3", "lark", "flint", "matplotlib"} & set(sys.modules)))"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"


def test_library_prints_definitions_in_the_language():
    assert cocredo("library", "average").stdout.endswith("def average(ps) = prob(sum(ps) / len(ps))\n")
    assert all(name in cocredo("library").stdout for name in ("def strong_rigidity(", "hull(list)"))
    missing = cocredo("library", "unanimty")
    assert (missing.returncode, "did you mean `unanimity`?" in missing.stderr) == (2, True)


def test_every_built_in_name_is_described():
    assert {*CONSTANTS, *FUNCTIONS} - {"{}"} == set(BUILTINS) == set(HELP)


def test_saved_counterexamples_are_refuted_again(tmp_path):
    (tmp_path / "atoms.prop").write_text('atoms A, B\nlet p = 1\ncheck "x": forall p in probs, E in events. p(E) < 1')
    (tmp_path / "scale.prop").write_text(
        'quantity t\nshow "": t < 5\ncheck "x": forall E in events, p in probs. p(E | t > 1) < 1'
    )
    text = """
        def own(ps) = normalize(min(ps))
        check "a/b" for 2..3 worlds where defined: forall ps in profiles. marginalization(own, ps)
        check "a/b": forall Ks in credal_profiles, l in likelihoods. nonempty(update(hull(Ks), l))
        check "root": forall x in reals, S in algebras, w in omega. x * x != 2
        check "none": exists p in probs. p(w1) > 1
    """
    (tmp_path / "a.prop").write_text(text)
    command = ("check", "a.prop", "atoms.prop", "scale.prop", "--save-counterexamples", "out")
    assert cocredo(*command, cwd=tmp_path).returncode == 1
    saved = {file.name: file.read_text("utf-8") for file in (tmp_path / "out").iterdir()}
    assert sorted(saved) == [f"{name}.prop" for name in ("a_a_b", "a_a_b_2", "a_none", "a_root", "atoms_x", "scale_x")]
    assert "worlds w1, w2, w3\ndef own(ps) = normalize(min(ps))\nlet ps = [prob(" in saved["a_a_b.prop"]
    again = cocredo("check", "out", "--format", "json", cwd=tmp_path)
    assert (again.returncode, [each["verdict"] for each in json.loads(again.stdout)["results"]]) == (0, ["refuted"] * 6)


def test_matrix_gives_the_row_of_a_rule_of_ones_own(tmp_path):
    (tmp_path / "mine.prop").write_text(
        "def cautious(ps) = normalize(min(ps))\ndef helper(x) = 2 * x\ndef modest(F, ps) = F(ps) <= max(ps)"
    )
    done = cocredo("matrix", "mine.prop", "--scope", "2..3 worlds", "--format", "json", cwd=tmp_path)
    cells = {each["name"]: (each["verdict"], each["scope"]["worlds"]) for each in json.loads(done.stdout)["results"]}
    assert done.returncode == 0
    assert {name.split(":")[0] for name in cells} == {"cautious"}
    assert cells["cautious: unanimity"] == ("certified", [2, 3])
    assert cells["cautious: marginalization"] == ("refuted", [3, 3])
    assert cells["cautious: modest"] == ("refuted", [3, 3])


def test_matrix_takes_named_rules_and_axioms():
    done = cocredo("matrix", "--rule", "linear", "--rule", "hull", "--axiom", "symmetry", cwd=ROOT)
    assert done.stdout.split("\n")[0].split() == ["linear(ws)", "hull"]
    assert done.stdout.split("\n")[1].split()[:4] == ["symmetry", "no", "2w", "2a"]
    for option, name in (("--rule", "hul"), ("--axiom", "symetry"), ("--rule", "unanimity")):
        refused = cocredo("matrix", option, name)
        assert (refused.returncode, "help:" in refused.stderr) == (2, True)
