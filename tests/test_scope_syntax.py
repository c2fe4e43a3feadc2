"""Scopes that are open: `any worlds` and `3.. agents`."""

import pytest
from support import error, verdict

from verifier.core.errors import Source
from verifier.core.scope import Onward, Scope
from verifier.lang.fragments import parse_scope
from verifier.lang.printer import write_scope


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        ("any worlds", Scope((2, 8), onward=Onward(worlds=2))),
        ("3.. worlds, any agents", Scope((3, 8), (2, 6), onward=Onward(3, 2))),
        ("2..3 worlds, 1.. agents, any vertices", Scope((2, 3), (1, 6), (2, 6), Onward(0, 1, 2))),
        ("9.. worlds, 3 agents", Scope((9, 11), (3, 3), onward=Onward(worlds=9))),
    ],
)
def test_an_open_scope_is_read_and_written_back(text, scope):
    assert parse_scope(Source("scope", text)) == scope
    assert write_scope(scope) == text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('worlds a, b\ncheck "x" for any worlds: true', "than the 2 that the file declares"),
        ('worlds a, b\ncheck "x" for 2.. worlds: true', "than the 2 that the file declares"),
        ('check "x" for any worlds, 3 worlds: true', "gives worlds twice"),
        ('check "x" for 0.. agents: true', "holds no size"),
        ('check "x" for 5000.. agents: true', "past the limit"),
        ('check "x" for any: true', "unexpected `:`"),
    ],
)
def test_a_bad_scope_is_an_error(text, message):
    assert message in error(text).message


def test_the_sizes_that_are_searched_do_not_certify_an_open_scope():
    assert verdict('check "x" for any worlds: len(omega) < 20') != "certified"
    assert verdict('check "x" for any agents: len(agent_numbers) < 20') != "certified"
    assert verdict('check "x" for any worlds: len(omega) < 8') == "refuted"
