"""One quick use of each dependency. `.ci/lowest` runs these with the oldest versions that are declared."""

import json

import openpyxl
import pytest
from support import cocredo

from verifier.cli.meter import Meter

CLAIMS = """worlds rain, snow, dry
let panel = table("panel.xlsx")
show "lower": lower(hull(panel), rain)
show "root": 2 ^ (1/2) + 3 ^ (1/3)
show "logarithm": kullback_leibler(events, uniform, prob((1/2, 1/4, 1/4)))
show "picture": hull(panel)
check "squares": forall x in reals. x * x + 1 > x
check "roots": forall x in reals. x * x != 2 expect refuted
"""


@pytest.fixture
def folder(tmp_path):
    book = openpyxl.Workbook()
    for row in (["agent", "rain", "snow", "dry"], ["Ann", 0.5, 0.25, 0.25], ["Bob", 0.2, 0.2, 0.6]):
        book.active.append(row)
    book.save(tmp_path / "panel.xlsx")
    (tmp_path / "a.prop").write_text(CLAIMS)
    return tmp_path


def test_a_page_with_certificates_and_a_second_solver(folder):
    options = ("--format", "html", "-o", "a.html", "--certificates", "proofs", "--cross-check", "-j1")
    done = cocredo("check", "a.prop", *options, cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "cvc5 agrees" in (folder / "a.html").read_text("utf-8")
    assert "2 of 2 certificates valid" in cocredo("recheck", "proofs", "-j1", cwd=folder).stdout


def test_a_picture(folder):
    assert cocredo("plot", "a.prop", "hull(panel)", "-o", "a.png", cwd=folder).returncode == 0
    assert (folder / "a.png").read_bytes().startswith(b"\x89PNG")


def test_a_pool_of_a_table_with_accents(tmp_path):
    (tmp_path / "t.csv").write_text("agent,rain,dry\nZoé,0.5,0.5\nBob,0.2,0.8\n", "utf-8")
    done = cocredo("pool", "t.csv", "--format", "json", "--plot", "t.pdf", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "Zoé" in str(json.loads(done.stdout)) and (tmp_path / "t.pdf").read_bytes().startswith(b"%PDF")


def test_the_line_of_progress(monkeypatch, capsys):
    monkeypatch.setattr("verifier.cli.meter.is_terminal", lambda _: True)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with Meter([], live=False) as meter:
        meter.plan()
    assert "0/1" in capsys.readouterr().err
