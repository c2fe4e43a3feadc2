"""Syntax trees as text: what is printed reads back as the same tree."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.resources import files

import pytest
from flint import fmpq

from verifier.core.errors import InputError, Source
from verifier.core.scope import Scope
from verifier.lang import syntax
from verifier.lang.fragments import parse_expression, parse_scope
from verifier.lang.parser import parse
from verifier.lang.printer import quoted, write, write_file
from verifier.lang.program import library, walk
from verifier.lang.trees import BUILT, call, chain, check, forall, form, let, string

KEYWORDS = sorted(set(re.findall(r'"([a-z]+)"', files("verifier.lang").joinpath("grammar.lark").read_text("utf-8"))))


def read(text):
    return parse_expression(Source("", text))


def shape(node):
    fields = ("form", "name", "names", "operators", "value")
    return [(len(each.children), *(getattr(each, field, None) for field in fields)) for each in walk(node)]


def without_text(node):
    return replace(node, span=BUILT, children=tuple(map(without_text, node.children)))


@pytest.mark.parametrize("name", library())
def test_each_definition_of_the_library_reads_back(name):
    definition = library()[name]
    text = write_file([let(name, without_text(definition.body))])
    assert shape(parse(Source("", text))[0].body) == shape(definition.body)


@pytest.mark.parametrize(
    "text",
    [
        "a - (b - c)",
        "(a + b) * c / (d * e)",
        "(-a) ^ -b ^ c",
        "(a ^ b) ^ c",
        "(a implies b) implies c",
        "not (a and b) iff (exists x in (A or B). x)",
        "(x -> x)(1)[2]",
        "(a < b) = (c <= d < e)",
        'if p(A | B) then {f in S where f} else (a, "b")',
    ],
)
def test_parentheses_stand_just_where_they_are_needed(text):
    assert write(without_text(read(text))) == text


@pytest.mark.parametrize("name", [*KEYWORDS, "3 or more", "Zoë", "a·b", "∅", 'say "hi" # there', "library.hull"])
def test_any_name_stays_a_name(name):
    uses = form("list", name, call(name, name), chain(name, "+", name), form("set", name), form("not", name))
    body = forall([name], name, form("and", name, uses))
    lines = [syntax.Space("worlds", (name, "z"), BUILT), let(name, name), check("", body)]
    space, definition, claim = parse(Source("", write_file(lines)))
    assert (space.names, definition.name, shape(claim.body)) == ((name, "z"), name, shape(body))


@pytest.mark.parametrize("part", ["a`b", "a\nb", "", string('a" b'), string("a\nb")])
def test_what_would_break_out_of_its_quotes_is_refused(part):
    with pytest.raises(InputError):
        write(part)


def test_text_that_was_read_keeps_its_wording_and_its_meaning():
    assert (
        write(chain(read("0.50+x # half"), "*", read("(y  or z)"), "*", fmpq(-1, 3))) == "(0.50+x) * (y  or z) * (-1/3)"
    )
    assert quoted("plain") == "plain"


def test_a_scope_is_read_alone():
    assert parse_scope(Source("", "3..5 worlds, 1 agent")) == Scope((3, 5), (1, 1))
    for text in ("3", "3 worlds: true", "3 worlds,"):
        with pytest.raises(InputError):
            parse_scope(Source("", text))


def test_threads_that_parse_at_once_keep_their_sources_apart():
    sources = [Source(str(k), "let a = b + c\n" * 300) for k in range(4)]
    with ThreadPoolExecutor(4) as threads:
        for source, statements in zip(sources, threads.map(parse, sources), strict=True):
            assert {each.span.source for each in statements} == {source}
