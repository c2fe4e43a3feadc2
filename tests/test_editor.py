"""Errors, completions and hover text. A `§` marks the cursor."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from verifier.core.errors import Source
from verifier.editor.problems import problems
from verifier.editor.vocabulary import complete, hover
from verifier.lang.help import HELP
from verifier.lang.program import library


def underlined(text, path="t.prop"):
    return [(text[each.start : each.end], each.message, each.remedy) for each in problems(Source(path, text), 600)]


def at_cursor(ask, text, path="t.prop"):
    offer = ask(Source(path, text.replace("§", "")), text.index("§"))
    return offer and {entry.name: entry for entry in offer.entries}


def test_an_error_has_its_place_and_its_remedy():
    text = '# 𝔸\nworlds rain, dry\ncheck "": uniform(rian) = 1/2'
    assert underlined(text) == [("rian", "unknown name `rian`", "did you mean `rain`?")]


def test_a_text_that_ends_too_soon_is_marked_at_its_end():
    ((marked, message, _),) = underlined('check "": 1 +')
    assert (marked, message) == ("+", "the file ends in the middle of a statement")


def test_each_statement_has_its_own_error_and_a_false_claim_is_none():
    text = 'worlds a, b\ncheck "": 1 = 2\nshow "": (1, 2, 3) + a\ncheck "": forall p in probs. hull show "": c'
    assert [marked for marked, _, _ in underlined(text)] == ["(1, 2, 3)", "hull", "c"]


def test_a_value_may_need_more_than_two_worlds():
    assert underlined('show "": uniform((1, 2, 3))') == []


def test_an_error_in_a_used_file_is_marked_where_that_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.prop").write_text("\nlet x = ,")
    ((marked, message, _),) = underlined('let y = 1 use "other.prop"')
    assert marked == '"other.prop"' and message.startswith("other.prop, line 2: ")


def test_the_whole_library_is_offered_with_its_meaning():
    offered = at_cursor(complete, 'check "": §')
    assert {*library(), *HELP, "forall"} <= offered.keys()
    assert offered["average"].usage == "average(ps)" and offered["average"].meaning


def test_own_names_are_offered_while_the_text_is_broken(tmp_path):
    (tmp_path / "other.prop").write_text('use "t.prop" def theirs(x) = x')
    text = """use "other.prop" worlds `3 or more`, b agent Ann { P(b) >
        check "one" for 2 worlds, 1 agent where defined: forall gone in probs. (
        check "two": forall p in probs, f in {g in gambles where b in omega}. all([x -> w§ for w, v in zip(p, f)"""
    path = str(tmp_path / "t.prop")
    offered, always = at_cursor(complete, text, path), at_cursor(complete, "§")
    assert offered.keys() - always.keys() == {"theirs", "`3 or more`", "b", "Ann", "p", "f", "g", "x", "w", "v"}
    assert offered["b"].kind == "constant" and offered["where"].kind == "keyword"


@pytest.mark.parametrize("text", ["# av§", 'check "av§', "let av§", "worlds a, av§", "forall av§", "let x = 1§"])
def test_nothing_is_offered_where_no_known_name_belongs(text):
    assert at_cursor(complete, text) is None


def test_only_verdicts_follow_expect():
    assert set(at_cursor(complete, "expect re§")) == {"certified", "refuted", "undefined", "vacuous", "unknown"}


def test_hover_text_is_that_of_the_name_in_scope():
    def meaning(text):
        (entry,) = at_cursor(hover, text).values()
        return entry.meaning

    assert meaning('show "": hu§ll') == f"Built in: {HELP['hull'][1]}."
    assert meaning('# Far.\n\n# Mine,\n# truly.\ndef hull(x) = x # aside\nshow "": hu§ll') == "Mine, truly."
    assert meaning('check "": forall hull in probs. §hull') == "A variable."
    assert at_cursor(hover, 'show "hu§ll": 1') is None


@given(st.lists(st.sampled_from([*'"`#(){}[],.:\n x∀', "def ", "use ", "check ", "agent ", " in "]), max_size=12))
def test_any_text_can_be_asked_about_anywhere(pieces):
    source = Source("t.prop", "".join(pieces))
    for offset in range(len(source.text) + 1):
        for offer in filter(None, (complete(source, offset), hover(source, offset))):
            assert 0 <= offer.start <= offset <= offer.end <= len(source.text)
    assert all(0 <= each.start <= each.end <= len(source.text) for each in problems(source))
