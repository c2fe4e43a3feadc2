"""`--certificates`, `recheck`, `--require-certificates`, `--smt2` and `--cross-check`, as users run them."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import z3
from certified import LAWS
from support import CASES, ROOT, cocredo

from verifier.core.errors import Fault
from verifier.core.results import exit_status
from verifier.protocol.messages import Load, Run
from verifier.protocol.options import Options
from verifier.provers import cvc5_solver
from verifier.run.service import Service

WEATHER = """worlds rain, sun
let panel = table("panel.csv")
let bar = 1/5
check "likely enough": lower(hull(panel), rain) >= bar
check "zeros": zero_preservation(hull, panel)
"""
# True, but no rule of the kernel gives a root of a polynomial whose coefficients are unknown.
SOLVER_ONLY = 'check "roots" for 2 worlds: forall x in reals. exists y in reals. y * y * y + y = x\n'


def without_solvers(folder, *args, first=()):
    """Runs the command where no solver can be imported, with other hashes than the run that wrote the proofs."""
    blocked = folder / "blocked"
    blocked.mkdir(exist_ok=True)
    for name in ("z3", "cvc5", "highspy", "numpy"):
        (blocked / f"{name}.py").write_text("raise ImportError")
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [blocked, *first])), "PYTHONHASHSEED": "7"}
    command = [sys.executable, "-m", "verifier", *map(str, args)]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, encoding="utf-8", check=False)


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    (folder / "weather.prop").write_text(WEATHER)
    (folder / "panel.csv").write_text("agent,rain,sun\nAnn,0.3,0.7\nBob,0.6,0.4\n")
    assert cocredo("check", "weather.prop", "--certificates", "proofs", "-j1", cwd=folder).returncode == 0
    return folder


@pytest.fixture
def moved(written, tmp_path):
    return shutil.copytree(written, tmp_path / "moved")


def edit(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def test_reference_cases_are_rechecked_with_no_solver(tmp_path):
    cases = [CASES / "scenarios" / "phlogiston.prop", CASES / "profiles" / "one_credence.prop"]
    assert cocredo("check", *cases, "--certificates", tmp_path / "proofs", "--require-certificates").returncode == 0
    done = without_solvers(tmp_path, "recheck", "proofs")
    assert done.returncode == 0 and "25 of 25 certificates valid" in done.stdout


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("weather.prop", ">= bar", "> bar", "the claim changed"),
        ("weather.prop", "1/5", "1/6", "the definition `bar` changed"),
        ("panel.csv", "0.6,0.4", "0.5,0.5", "the table `panel.csv` changed"),
        ("weather.prop", "likely enough", "likely", 'no longer has the check "likely enough"'),
    ],
)
def test_recheck_says_what_changed(moved, file, old, new, said):
    edit(moved / file, old, new)
    done = cocredo("recheck", "proofs", "-j1", cwd=moved)
    assert done.returncode == 1 and said in done.stderr and "weather_likely_enough.json" in done.stderr


def test_recheck_names_a_changed_library_definition(moved):
    shutil.copytree(ROOT / "verifier", moved / "other" / "verifier")
    opening = "def zero_preservation(F, ps) ="
    edit(moved / "other/verifier/lang/library/pooling.prop", opening, f"{opening} if empty(ps[1]) then 1 = 1 else")
    done = without_solvers(moved, "recheck", "proofs", "-j1", first=[moved / "other"])
    assert done.returncode == 1 and "the library definition `zero_preservation` changed" in done.stderr
    assert "1 of 2 certificates valid; 1 rejected" in done.stdout


def test_layout_does_not_matter_and_no_other_file_is_overwritten(moved):
    edit(moved / "weather.prop", "let bar", "# a comment\n\nlet   bar")
    assert cocredo("recheck", "proofs", "-j1", cwd=moved).returncode == 0
    (moved / "proofs" / "weather_zeros.json").write_text('{"mine": 1}')
    assert cocredo("check", "weather.prop", "--certificates", "proofs", "-j1", cwd=moved).returncode == 0
    assert (moved / "proofs" / "weather_zeros.json").read_text() == '{"mine": 1}'
    done = cocredo("recheck", "proofs", "-j1", cwd=moved)
    assert done.returncode == 2 and "weather_zeros.json: error[E106]: this is not a certificate" in done.stderr
    assert "2 of 3 certificates valid" in done.stdout


def test_missing_input_is_explained(moved):
    (moved / "empty").mkdir()
    (moved / "weather.prop").unlink()
    for folder, said in (("nowhere", "no folder"), ("empty", "holds no certificates"), ("proofs", "is not there")):
        done = cocredo("recheck", folder, cwd=moved)
        assert done.returncode == 2 and said in done.stderr and "help:" in done.stderr


def test_the_solvers_word_can_be_refused(tmp_path):
    (tmp_path / "a.prop").write_text(SOLVER_ONLY)
    done = cocredo("check", "a.prop", "--certificates", "proofs", "--timeout", 10, cwd=tmp_path)
    assert done.returncode == 0 and 'no certificate for "roots"' in done.stdout and "1 solver" in done.stdout
    done = cocredo("check", "a.prop", "--require-certificates", "--timeout", 10, "--format", "json", cwd=tmp_path)
    (result,) = json.loads(done.stdout)["results"]
    assert (done.returncode, result["verdict"], result["evidence"]) == (3, "unknown", None)


def test_both_solvers_read_the_queries_and_agree(tmp_path):
    odd = 'check "a) (assert false) ; é" for 2 worlds: forall `1 |é)` in reals. `1 |é)` * `1 |é)` != 3 expect refuted\n'
    (tmp_path / "a.prop").write_text(LAWS + odd, encoding="utf-8")
    done = cocredo("check", "a.prop", "--smt2", "queries", "--cross-check", "-j1", cwd=tmp_path)
    assert done.returncode == 0 and "cvc5 agrees with z3 on" in done.stdout
    scripts, pairs = [path.read_text("ascii") for path in Path(tmp_path, "queries").iterdir()], set()
    for script in scripts:
        assert "; unsat means" in script and "; sat means" in script
        solver = z3.Solver()
        solver.set("timeout", 500)
        solver.from_string(script)
        pairs.add((str(solver.check()), cvc5_solver.answer(script, 0.2)))
    assert {("sat", "sat"), ("unsat", "unsat")} <= pairs and not pairs & {("sat", "unsat"), ("unsat", "sat")}
    assert any("(declare-const q_" in script for script in scripts)


def test_a_disagreement_is_an_internal_error(monkeypatch):
    monkeypatch.setattr(cvc5_solver, "answer", lambda *_: "sat")
    service, options = Service(lambda _: None), Options(cross_check=True)
    outline = service.answer(Load("a.prop", options, LAWS))
    result = service.answer(Run(outline.token, None, 0, outline.headings[0], options))
    assert isinstance(result, Fault) and "z3 says unsat and cvc5 says sat" in result.message
    assert exit_status([result]) == 4
