"""Coverage-guided fuzzing of the property parser: `python tests/fuzz/parser.py CORPUS -max_total_time=600`."""

import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["verifier", "lark.lexer", "lark.parsers"]):
    from verifier.core.errors import InputError, Source
    from verifier.lang.parser import parse


def parses_or_explains(data):
    with suppress(UnicodeDecodeError):
        try:
            parse(Source("fuzz.prop", data.decode()))
        except InputError as error:
            assert error.diagnostic().remedy


if __name__ == "__main__":
    sys.set_int_max_str_digits(0)  # as in a worker
    atheris.Setup(sys.argv, parses_or_explains)
    atheris.Fuzz()
