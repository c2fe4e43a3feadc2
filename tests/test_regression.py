"""`cocredo check` as a regression suite, and `cocredo init`."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import cocredo, run

from verifier.core.errors import InputError
from verifier.core.results import Evidence, Verdict
from verifier.report import baseline, json_report, junit

COMMAND = [sys.executable, "-m", "verifier"]
MIXED = 'check "First": 1 = 1\ncheck "wrong": 1 = 2\ncheck "last": 2 = 2\nshow "half": 1/2\n'
posix = pytest.mark.skipif(os.name != "posix", reason="needs terminals and signals")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "a.prop").write_text(MIXED)
    return tmp_path


def names(done):
    return [each["name"] for each in json.loads(done.stdout)["results"]]


def test_keywords_pick_statements_and_no_match_is_an_error(folder):
    done = cocredo("check", ".", "-k", "FIRST", "-k", "hal", "--format", "json", cwd=folder)
    assert (done.returncode, names(done)) == (0, ["First", "half"])
    done = cocredo("check", ".", "-k", "frist", cwd=folder)
    assert done.returncode == 2 and "no statement has a name that holds `frist`" in done.stderr


def test_fail_fast_stops_says_so_and_calls_nothing_gone(folder):
    cocredo("check", ".", "--format", "json", "-o", "old.json", cwd=folder)
    done = cocredo("check", ".", "-x", "--format", "json", "--baseline", "old.json", cwd=folder)
    report = json.loads(done.stdout)
    assert (done.returncode, names(done), report["changes"]) == (1, ["First", "wrong"], [])
    assert "--fail-fast" in report["notes"][0]["message"]


def on_terminal(folder, **variables):
    import pty

    ours, theirs = pty.openpty()
    env = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"} | variables
    with subprocess.Popen([*COMMAND, "check", "."], cwd=folder, env=env, stdout=theirs, stderr=theirs):
        os.close(theirs)
        seen = b""
        with suppress(OSError):
            while chunk := os.read(ours, 65536):
                seen += chunk
    os.close(ours)
    return seen.decode()


@posix
def test_progress_and_colour_are_for_terminals_only(folder):
    colour = re.compile(r"\x1b\[(?:\d+;)*(?:3\d|9\d)[;m]")
    fancy, plain = on_terminal(folder), on_terminal(folder, NO_COLOR="1")
    assert "file 1 of 1: a.prop" in fancy and colour.search(fancy)
    assert "file 1 of 1: a.prop" in plain and not colour.search(plain)
    piped = cocredo("check", ".", cwd=folder)
    assert "\x1b" not in piped.stdout and piped.stderr == ""
    assert piped.stdout.endswith('a.prop:2: "wrong" is refuted, but was expected to be certified\n')


@posix
def test_watch_follows_used_files_new_files_and_errors(tmp_path):
    (tmp_path / "suite").mkdir()
    (tmp_path / "defs.prop").write_text("let x = 1")
    (tmp_path / "suite/a.prop").write_text('use "../defs.prop" show "x": x')
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*COMMAND, "check", "suite", "--watch"], cwd=tmp_path, **pipes) as process:
        rescue = threading.Timer(120, process.kill)
        rescue.start()

        def next_run():
            return "".join(iter(lambda: process.stdout.readline() or pytest.fail("it ended"), waiting))

        waiting = "watching for changes; Ctrl-C ends it\n"
        try:
            assert "x: 1" in next_run()
            (tmp_path / "defs.prop").write_text("let x = ")
            assert "error[E102]" in next_run()
            (tmp_path / "defs.prop").write_text("let x = 22")
            assert "x: 22" in next_run()
            (tmp_path / "suite/b.prop").write_text('show "y": 3')
            assert "y: 3" in next_run()
        finally:
            process.terminate()
            process.communicate()
            rescue.cancel()
    assert process.returncode == 130


@posix
def test_an_interrupted_run_leaves_the_earlier_report(tmp_path):
    (tmp_path / "a.prop").write_text("let = ")
    os.mkfifo(tmp_path / "b.prop")  # reading it never ends
    (tmp_path / "report.json").write_text("earlier")
    command = [*COMMAND, "check", "a.prop", "b.prop", "--format", "json", "-o", "report.json"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        assert "error" in process.stderr.readline()
        process.send_signal(signal.SIGTERM)
    assert (tmp_path / "report.json").read_text() == "earlier"
    assert sorted(each.name for each in tmp_path.iterdir()) == ["a.prop", "b.prop", "report.json"]


def changes(before, after):
    stored = json.loads(json_report.render(before))["results"]
    return [(x.kind, x.name, x.fails) for x in baseline.compare(stored, after, lambda _: True)]


def test_each_kind_of_change_is_listed_with_the_failing_ones_last():
    before = run("""check "flips": 1 = 1  show "v": 1/2  check "wide" for 2..3 worlds: uniform(w1) > 0
                    check "weak": 2 = 2  check "old": 3 = 3  check "same": 4 = 4""")
    after = run("""check "same": 4 = 4  check "flips": 1 = 2 expect refuted  show "v": 1/3
                   check "wide" for 2 worlds: uniform(w1) > 0  check "new": 3 = 3  check "weak": 2 = 2""")
    before[3] = replace(before[3], evidence=Evidence.CERTIFICATE)
    after[-1] = replace(after[-1], evidence=Evidence.SOLVER)
    assert changes(before, after) == [
        ("scope", "wide", False),
        ("added", "new", False),
        ("evidence", "weak", False),
        ("gone", "old", False),
        ("verdict", "flips", True),
        ("value", "v", True),
    ]
    assert changes(after[-1:], before[3:4]) == []  # stronger evidence


def test_points_differ_from_their_hull_and_namesakes_are_compared_in_order():
    points = "{prob(1, 0), prob(0, 1)}"
    assert changes(run(f'show "K": {points}'), run(f'show "K": hull([{points}])')) == [("value", "K", True)]
    assert changes(run('show "x": 1 show "x": 2'), run('show "x": 1 show "x": 3')) == [("value", "x", True)]


def test_a_baseline_serves_from_another_folder_and_is_never_overwritten(tmp_path):
    for name, value in (("one", 1), ("two", 2)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.prop").write_text(f'show "x": {value}')
    stored = cocredo("check", ".", "--format", "json", cwd=tmp_path).stdout
    (tmp_path / "old.json").write_text(stored.replace('"file": "', '"file": "/elsewhere/'))
    (tmp_path / "two/a.prop").write_text('show "x": 5')
    done = cocredo("check", "..", "--baseline", "../old.json", cwd=tmp_path / "one")
    assert done.returncode == 1
    assert '1 change since the baseline, 1 failing the run:\n  value    ../two/a.prop:1: "x" was 2' in done.stdout
    done = cocredo("check", ".", "--baseline", "old.json", "--format", "json", "-o", "old.json", cwd=tmp_path)
    assert done.returncode == 2 and "/elsewhere/" in (tmp_path / "old.json").read_text()


def test_a_file_that_is_left_out_is_not_gone_but_a_deleted_one_is(tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.prop").write_text(f'show "{name}": 1')
    (tmp_path / "old.json").write_text(cocredo("check", ".", "--format", "json", cwd=tmp_path).stdout)
    (tmp_path / "c.prop").unlink()
    done = cocredo("check", "a.prop", "--baseline", "old.json", "--format", "json", cwd=tmp_path)
    assert done.returncode == 0
    assert [(each["kind"], each["name"]) for each in json.loads(done.stdout)["changes"]] == [("gone", "c")]


GOOD = '{"file": "a.prop", "line": 1, "kind": "check", "name": "x", "verdict": "refuted"}'


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("", 1, "is not JSON"),
        ('{"format": 1,\n"results": [}', 2, "is not JSON"),
        ("[]", 1, "no list of `results`"),
        ("[" * 100_000, 1, "nesting"),
        ('{"format": 2, "results": []}', 1, "does not have format 1"),
        (f'{{"format": 1, "results": [\n{GOOD},\n7]}}', 3, "no valid `file` in result 2"),
        (f'{{"format": 1, "results": [\n{GOOD.replace("refuted", "true")}]}}', 2, "no valid `verdict`"),
        (f'{{"format": 1, "results": [{GOOD[:-1]}, "scope": {{"worlds": 3}}}}]}}', 1, "no valid `scope`"),
        (f'{{"format": 1, "results": [{GOOD.replace("a.prop", "b.prop")}]}}', 1, "no result for any of these files"),
    ],
    ids=range(9),
)
def test_a_bad_baseline_is_refused_with_its_place(tmp_path, content, line, cause):
    (tmp_path / "old.json").write_text(content)
    with pytest.raises(InputError, match=cause) as caught:
        baseline.read(tmp_path / "old.json", [Path("a.prop")])
    assert caught.value.diagnostic().line == line


def test_a_missing_baseline_ends_the_run_before_it_starts(folder):
    done = cocredo("check", ".", "--baseline", "none.json", cwd=folder)
    assert (done.returncode, done.stdout) == (2, "") and "cannot read `none.json`" in done.stderr


def test_junit_tells_failures_from_errors_and_is_well_formed_whatever_the_names():
    results = run('check "<a> & \x01 ]]>": 1 = 1 check "wrong": 1 = 2 check "slow": 1 = 1 show "v": 1 check "e": 1')
    results[2] = replace(results[2], verdict=Verdict.UNKNOWN, evidence=None, reason="time ran out")
    stored = json.loads(json_report.render(run('show "v": 2')))["results"]
    root = ElementTree.fromstring(junit.render(results, baseline.compare(stored, results, lambda _: True)).encode())
    assert [root.get(count) for count in ("tests", "failures", "errors")] == ["5", "2", "2"]
    assert [(case.get("name"), case[0].tag, case[0].get("type")) for case in root.iter("testcase")] == [
        (r"<a> & \x01 ]]>", "system-out", None),
        ("wrong", "failure", "mismatch"),
        ("slow", "error", "unknown"),
        ("v", "failure", "baseline"),
        ("error E301 at line 1", "error", "E301"),
    ]
    assert "the right side is 2" in root.find(".//failure").text


def test_init_replaces_nothing(tmp_path):
    (tmp_path / "claims.prop").write_text("mine")
    (tmp_path / "link.prop").symlink_to(tmp_path / "nowhere")
    for argument in (".", "link.prop", "no/such.prop", "notes.txt"):
        done = cocredo("init", argument, cwd=tmp_path)
        assert done.returncode == 2 and "help: " in done.stderr
    assert sorted(each.name for each in tmp_path.iterdir()) == ["claims.prop", "link.prop"]
    assert (tmp_path / "claims.prop").read_text() == "mine"
