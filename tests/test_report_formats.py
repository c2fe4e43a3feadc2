"""The JSON Schema against real output, and Markdown and LaTeX against real readers."""

import json
import re
import shutil
import subprocess

import jsonschema
import pytest
from markdown_it import MarkdownIt
from support import CASES, cocredo, run

from verifier.core.errors import Fault
from verifier.core.results import Note
from verifier.report import baseline, formats, json_report

EVERY_KIND = """
worlds a, b, c
agent Ann { P(a) >= 3/5 }
agent Bob { P(b) > 1/2 }
check "holds" for 2..3 agents: forall ps in profiles. unanimity(average, ps)
check "book": nonempty(Ann and Bob)
check "witness": forall ps in profiles, S in algebras, A in S. average(ps)(A) < 1
check "no value": forall p in probs. p(a | b) >= 0
check "empty": forall p in probs. p(a) > 1 implies false
show "values": [2^(1/2), Bob(b), reals, Ann, Bob, accept {(1, 0, -1)} reject {}, 1 = 1, {a}, algebra(Ann)]
show "nothing": 1/0
check "faulty": 1
"""
NAME = r"<b>x</b> *y* _z_ [l](u) | $a$ `c` \input{f} 100% & #1 ~^ ∀ ≤ --"


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(cocredo("schema").stdout)
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


@pytest.fixture(scope="module")
def report():
    results = [*run(EVERY_KIND), Note("test.prop", "rescaled"), Fault("test.prop", None, "broken")]
    stored = json_report.document(run('check "holds": 1 = 2 check "old": 1 = 1'))["results"]
    return json_report.render(results, baseline.compare(stored, results, lambda _: True))


def test_real_output_fits_the_schema_and_has_no_field_beyond_it(validator, report):
    document = json.loads(report)
    validator.validate(document)
    assert {each.get("verdict") for each in document["results"]} >= {"certified", "refuted", "undefined", "vacuous"}
    assert set(document) == set(validator.schema["properties"])
    assert {key for each in document["results"] for key in each} <= set(
        validator.schema["$defs"]["result"]["properties"]
    )


@pytest.mark.parametrize(
    "damage", [{"verdict": "true"}, {"scope": {"worlds": [3]}}, {"witness": {"p": [0.5]}}, {"kind": "show"}]
)
def test_the_schema_rejects_wrong_fields_but_allows_new_ones(validator, report, damage):
    document = json.loads(report)
    document["results"][0]["later"] = document["later"] = 1
    assert validator.is_valid(document)
    document["results"][0] |= damage
    assert not validator.is_valid(document)


def test_the_reference_scenarios_fit_the_schema(validator):
    done = cocredo("check", CASES / "scenarios", "--format", "json")
    validator.validate(document := json.loads(done.stdout))
    assert len(document["results"]) > 50


@pytest.fixture(scope="module")
def awkward():
    world = "`" + NAME.replace("`", "") + "`"
    return run(f"""worlds {world}, b
        check "{NAME}: one": forall p in probs. p({world} | omega) < 1 - 0^2
        check "{NAME}: two": 1 = 1
        show "1. list": (-1, 2^(1/2))""")


def test_markdown_keeps_names_as_text(awkward):
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(formats.render("markdown", awkward))
    tags = set(re.findall(r"<(\w+)", page))
    assert tags == {"p", "br", "strong", "code", "table", "thead", "tbody", "tr", "th", "td"}
    escaped = NAME.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert f"<th>{escaped}</th>" in page and f"<strong>{escaped}: one</strong>" in page


def test_latex_has_only_its_own_commands(awkward):
    text = formats.render("latex", awkward)
    assert r"\input" not in text and r"\textbackslash{}input" in text
    assert not re.search(r"(?<!\\)[%#_~^]", text) and text.isascii()


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs LaTeX")
def test_latex_compiles_with_no_package(awkward, tmp_path):
    body = formats.render("latex", [*awkward, *run(EVERY_KIND)])
    (tmp_path / "paper.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}")
    subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, stdin=subprocess.DEVNULL, check=True)
    printed = subprocess.run(["pdftotext", "paper.pdf", "-"], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "100% & #1" in printed.stdout and "Dutch book" in printed.stdout
