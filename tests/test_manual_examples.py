"""The examples of the tutorial and of the pages on suites, reports and the library, run as a reader would."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

ELLIPSIS = re.compile(r"^\.\.\.\n|\.\.\.", re.MULTILINE)
FENCE = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def blocks(page):
    return FENCE.findall((ROOT / "docs" / page).read_text(encoding="utf-8"))


def shell(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}
    return subprocess.run(
        command, shell=True, cwd=folder, env=inherited | {"PATH": path}, capture_output=True, text=True, check=False
    )


def follow(session, folder):
    """A command must succeed, unless the page goes on to show its status."""
    status = 0
    for command, expected in re.findall(r"^\$ (.*)\n((?:[^$].*\n|\n)*?)(?=\$ |\Z)", session, re.MULTILINE):
        if command == "echo $?":
            assert status == int(expected)
            status = 0
            continue
        assert status == 0
        done = shell(command, folder)
        pattern = ".*".join(map(re.escape, ELLIPSIS.split(expected)))
        assert re.fullmatch(pattern, done.stdout, re.DOTALL), f"$ {command}\n{done.stdout}{done.stderr}"
        status = done.returncode
        yield command
    assert status == 0


@pytest.mark.parametrize("page", ["tutorial.md", "regression.md", "reports.md", "impossibility.md"])
def test_the_commands_print_what_the_page_says(page, tmp_path):
    commands = []
    for language, name, content in blocks(page):
        if language == "prop":
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content, encoding="utf-8")
        elif language == "console":
            commands += follow(content, tmp_path)
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    assert commands == re.findall(r"^\$ (?!echo)(.*)", text, re.MULTILINE) != []
    for image in re.findall(r"\]\(images/(.*?)\)", text):
        assert (tmp_path / image).exists() and (ROOT / "docs" / "images" / image).exists()


def test_the_python_examples_give_what_the_page_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = "\n".join(content for language, _, content in blocks("python.md") if language == "pycon")
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(source, {}, "python.md", None, 0))
    assert outcome.failed == 0 < outcome.attempted
