"""Bad input gets a place, a cause and a remedy."""

import json

import pytest
from support import cocredo, error, run

from verifier.core import limits
from verifier.core.errors import Diagnostic
from verifier.report.lines import diagnostic_lines

START = "worlds rain, snow, dry\nagent Ann { P(rain) >= 1/2 }\n"


@pytest.mark.parametrize(
    ("line", "column", "cause", "remedy"),
    [
        ('check "": Ann(rian) = 1', 15, "unknown name `rian`", "did you mean `rain`?"),
        ('check "": zero_preservaton(hull, [Ann])', 11, "unknown name", "`zero_preservation`"),
        ('check "": Ann(Rain) = 1', 15, "unknown name", "`rain`"),
        ('check "": P(rain) = 1', 11, "unknown name `P`", "inside `agent"),
        ("def unused(x) = y", 17, "unknown name `y`", "define it"),
        ('check "": true expect refutted', 23, "not a verdict", "`refuted`"),
        ('check "": rain', 11, "expected a claim, but found an event", "probability"),
        ('check "": Ann = 1/2', 11, "expected a number, but found a credal set", "apply it"),
        ('check "": rain and 1 < 2', 11, "expected a claim", "probability"),
        ('check "": false and hull(3) = Ann', 21, "expected a list", "list"),
        ('check "": forall p in {q in Ann where false}. p(Ann) = [1]', 47, "cannot be compared", "one kind"),
        ('check "": Ann + "x" = 1', 11, "expected a set, but found text", "put a set"),
        ('check "": hull(Ann, Ann) = Ann', 11, "takes 1 argument", "one list"),
        ('check "": (uniform + uniform)(rain) = 1', 11, "found a gamble", "prob("),
        ('check "": Ann((1, 2)) = 1', 15, "has 2 entries, but there are 3 worlds", "each of the 3"),
        ('show "": prob(1/2, 1/2)', 10, "has 2 entries", "each of the 3"),
        ("let f = (1, 2) + 1", 9, "has 2 entries", "each of the 3"),
        ("agent B over [{rain, snow}, {snow, dry}] { }", 14, "overlap: both hold {snow}", "disjoint"),
        ("agent B over [{rain, snow}, dry] { P(rain) = 1/2 }", 36, "cuts the cell {rain, snow}", "whole cells"),
        ("agent B over [{rain, snow}, dry] { P((1, 0, 0)) = 0 }", 36, "cuts the cell {rain, snow}", "whole cell"),
        ("agent B over [rain, snow] { P(dry) = 0.1 }", 29, "outside every cell", "add it"),
        ("agent B { P(rain) }", 11, "expected a claim, but found a number", "compare"),
        ("agent B { P(rain) = 1/2 P(snow) = 0 }", 25, "unexpected `P`", "`;`"),
        ("agent B { P(rain) = 0,5 }", 22, "unexpected `,`", "point"),
        ('check "": Ann(rain) >= 1/2', 11, "more than one member", "`lower`"),
        ('check "": geometric_mean([Ann, Ann]) = uniform', 11, "more than one member", "`hull`"),
        ('check "": linear([1])([Ann, Ann]) = Ann', 11, "lengths 1 and 2", "one weight"),
        ('check "": restrict(Ann, partition([rain, not rain])) = Ann', 11, "another algebra", "`restrict`"),
        ('check "": [1][0] = 1', 11, "no item 0", "from 1"),
        ('check "": len(Ann) = 1', 11, "infinitely many", "finite"),
        ("def f(x) = f(x)", 12, "in terms of itself", "recursive"),
        ("let x = y let y = x", 9, "in terms of itself", "recursive"),
        ('check "": (f -> f(f))(f -> f(f))', 28, "nests more than", "applied to itself"),
        ("let Ann = 1", 5, "already defined at line 2", "another name"),
        ("let rain = 1", 5, "already declared", "another name"),
        ("atoms A", 1, "already declared", "keep one"),
        ('use "nowhere.prop"', 5, "cannot read", "path"),
        ('check "" for 2 worlds: true', 1, "other numbers of worlds", "drop"),
        ('check "" for 3..2 agents: true', 14, "no size", "low..high"),
        ('check "": 1 == 1', 14, "unexpected `=`", "write `=`"),
        ('check "": (1 = 1', 17, "ends in the middle", "`)`"),
        ("check “x”: true", 7, "U+201C", "straight"),
        ('chek "x": true', 1, "unexpected `chek`", "`check`"),
        ('check "": true and forall p in Ann. true', 27, "unexpected `p`", "parentheses"),
        ('show "": 9 ^ 9 ^ 9 ^ 9', 14, "past the limit", "smaller exponent"),
        ('show "": 1e999999999', 10, "digits", "ordinary size"),
        ('show "": len(permutations([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]))', 14, "past the limit", "shorter"),
        ('show "": hull', 10, "cannot be shown", "show a number"),
        ('show "": bregman(x -> x ^ 2 - x ^ 3)(events, uniform, uniform)', 10, "strictly convex", "second derivative"),
    ],
)
def test_an_error_names_its_place_cause_and_remedy(line, column, cause, remedy):
    found = error(START + line)
    assert (found.file, found.line, found.column) == ("test.prop", 3, column), found
    assert cause in found.message
    assert remedy in found.remedy


def test_an_error_shows_its_source_line():
    assert list(diagnostic_lines(error(START + 'check "": Ann(rian) = 1'))) == [
        "test.prop:3:15: error[E201]: unknown name `rian`",
        '  3 | check "": Ann(rian) = 1',
        "    |               ^^^^",
        "  help: did you mean `rain`?",
    ]


def test_an_error_in_one_check_leaves_the_others_to_run():
    first, second = run(START + 'check "": Ann + "x" = 1\ncheck "": nonempty(Ann)')
    assert isinstance(first, Diagnostic)
    assert second.ok


def test_an_anonymous_world_is_an_error_only_where_it_is_missing():
    bad, good = run('let third = w3\ncheck "": nonempty(third)\ncheck "" for 3..4 worlds: nonempty(third)')
    assert "no world `w3` when there are 2" in bad.message
    assert good.ok


def test_files_that_use_each_other_are_named(tmp_path):
    (tmp_path / "a.prop").write_text('use "b.prop"')
    (tmp_path / "b.prop").write_text('\nuse "a.prop"')
    (found,) = run(path=tmp_path / "a.prop")
    assert (found.file, found.line) == (str(tmp_path / "b.prop"), 2)
    assert "`a.prop` uses `b.prop` uses `a.prop`" in found.message


def test_bytes_that_are_no_text_are_refused(tmp_path):
    (tmp_path / "a.prop").write_bytes(b"worlds a\nlet caf\x81 = 1")
    (found,) = run(path=tmp_path / "a.prop")
    assert found.message.endswith("is not UTF-8, UTF-16 or Windows-1252 text")


@pytest.mark.parametrize(
    "text",
    [
        "atoms " + ", ".join(f"A{k}" for k in range(17)),
        "worlds " + ", ".join(f"v{k}" for k in range(limits.WORLDS + 1)),
        'check "" for 2..100000 worlds: true',
        'show "": ' + "(" * 100_000 + "1" + ")" * 100_000,
        'show "": ' + "-" * 300 + "1",
        'check "": ' + "not " * 100_000 + "true",
        'show "": 2 ^ 1e7',
        "let y0 = 3\n" + "".join(f"let y{k + 1} = y{k} * y{k}\n" for k in range(60)) + 'show "": y60',
        "let x0 = [1]\n" + "".join(f"let x{k + 1} = x{k} + x{k}\n" for k in range(40)) + 'show "": len(x40)',
    ],
    ids=lambda text: text[:16],
)
def test_input_past_a_limit_is_refused(text):
    assert error(text).code == "E601"


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    (tmp_path / "a.prop").write_bytes(b"#" * (limits.FILE_BYTES + 1))
    assert [each.code for each in run(path=tmp_path / "a.prop")] == ["E601"]


def test_an_error_in_a_definition_comes_with_the_others_in_the_file(tmp_path):
    lines = ["worlds a, b", "let x = hull(3)", "let y = len(1, 2)", 'check "": x = x', 'check "": a', 'show "": rian']
    (tmp_path / "t.prop").write_text("\n".join(lines))
    report = json.loads(cocredo("check", "t.prop", "--format", "json", cwd=tmp_path).stdout)
    assert [each["line"] for each in report["errors"]] == [2, 3, 5, 6]
