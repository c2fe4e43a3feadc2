"""The search keeps its tables of terms and formulas in objects, and different terms never share a key."""

from flint import fmpq

from verifier.core.keys import Keys
from verifier.core.terms import FALSE, TRUE, Kind, Op, Term, claim
from verifier.encode.formulas import atom
from verifier.encode.polynomials import of, variables
from verifier.encode.sharing import Sharing


def below(left, right, keys):
    sides = [Term(Op.CONSTANT, Kind.NUMBER, data=fmpq(each), keys=keys) for each in (left, right)]
    return Term(Op.COMPARE, Kind.CLAIM, sides, "<")


def test_equal_terms_of_one_table_have_one_key():
    keys = Keys()
    assert claim(Op.AND, TRUE, below(1, 2, keys)).key == claim(Op.AND, TRUE, below(1, 2, keys)).key
    assert below(1, 2, keys).key != below(2, 1, keys).key


def test_different_terms_of_two_tables_or_of_none_have_different_keys():
    terms = [below(1, 2, Keys()), below(2, 1, Keys()), below(3, 4, None), below(4, 3, None), TRUE, FALSE]
    terms += [claim(Op.NOT, each) for each in terms]
    assert len({each.key for each in terms}) == len(terms)


def test_formulas_are_shared_within_one_table_only():
    x = of(*variables(1))
    with Sharing().in_force():
        first = atom(x, ">")
        with Sharing().in_force():
            assert atom(x, ">") is not first
        assert atom(x, ">") is first
