"""The numbers in a table's cells, read exactly."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from flint import fmpq

from verifier.core.decimals import read_decimal
from verifier.core.errors import Code, InputError, Span
from verifier.tables.panel import MOST_DIGITS, fault, quoted

NUMBER = r"[-+]?(?:[0-9]++(?:[.,][0-9]++|\.)?|[.,][0-9]++)(?:[eE][-+]?[0-9]++)?(?:/[0-9]++)?(?: ?%)?"
_NUMBER = re.compile(NUMBER)
_MARKED = re.compile(r"[0-9]*+[.,][0-9]++|[0-9]++")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_TIGHT_INTERVAL = re.compile(r"([\[(] ?[-+]?[0-9.]+%?) ?,([-+]?[0-9.]+%? ?[\])])")
_SIGNS = str.maketrans({"−": "-", "–": "-", "—": "-", "≤": "<=", "≥": ">=", "％": "%", "．": ".", "－": "-"})


class Number(NamedTuple):
    value: fmpq  # as written: 35 for `35%`
    percent: bool

    @property
    def meant(self) -> fmpq:
        return self.value / 100 if self.percent else self.value


def plain(text: str) -> str:
    """Typographic signs and the digits of other scripts, in ASCII."""
    if text.isascii():
        return text
    return "".join(str(unicodedata.decimal(c, c)) for c in text.translate(_SIGNS))


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(plain(text)) is not None


def read_number(text: str, span: Span | None = None) -> Number | None:
    """A decimal with a point or a comma, or a fraction. None if the text is neither."""
    if not is_number(text):
        return None
    text = plain(text)
    top, _, bottom = text.removesuffix("%").rstrip().replace(",", ".").partition("/")
    if len(text) > MOST_DIGITS or len(text) + abs(int(top.lower().partition("e")[2] or 0)) > MOST_DIGITS:
        message = f"{quoted(text)} has more than {MOST_DIGITS} digits"
        raise InputError(Code.LIMIT, message, "write a number of ordinary size", span)
    value, divisor = read_decimal(top), int(bottom or 1)
    return Number(value / divisor, text.endswith("%")) if value is not None and divisor else None


def number_under(text: str, heading: str, span: Span | None) -> Number:
    number = read_number(text, span)
    if number is None:
        message = f"{quoted(text)} under {quoted(heading)} is not a number"
        raise fault(message, "write a number with no unit or thousands separator, or leave the cell empty", span)
    return number


def non_negative(text: str, heading: str, span: Span | None) -> Number:
    number = number_under(text, heading, span)
    if number.value < 0:
        raise fault(f"{quoted(text)} under {quoted(heading)} is negative", "write a number from 0 up", span)
    return number


def spaced(text: str) -> str:
    """`[1,2)` as `[1, 2)`, so that its comma is not taken for a decimal mark."""
    return _TIGHT_INTERVAL.sub(r"\1, \2", plain(text))


def require_plain_marks(texts: Iterable[tuple[str, Span | None]], expected: str) -> None:
    """Refuses `1,250`, which may be a decimal or a thousand, unless its mark is expected or other numbers show it."""
    doubtful: dict[str, tuple[str, Span | None]] = {}
    decimal: set[str] = set()
    for text, span in texts:
        for token in _MARKED.findall(spaced(text)):
            mark = token.strip("0123456789")
            if _GROUPED.fullmatch(token):
                doubtful.setdefault(mark, (token, span))
            elif mark:
                decimal.add(mark)
    for mark, (token, span) in doubtful.items():
        if mark not in (decimal or {expected}):
            message = f"`{token}` may be a decimal or a number with a thousands separator"
            raise fault(message, f"write `{token.replace(mark, '')}`, or `{token}0` if it is a decimal", span)
