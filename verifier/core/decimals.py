"""Reading decimal text as exact rationals."""

import re

from flint import fmpq, fmpz

from verifier.core import limits
from verifier.core.errors import Code, InputError

_DECIMAL = re.compile(r"([-+]?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([-+]?[0-9]+))?\s*(%?)")


def read_decimal(text: str) -> fmpq | None:
    """The exact value of text such as `12`, `-.4`, `8.6e-07` or `35%`; None if it is no number."""
    match = _DECIMAL.fullmatch(text)
    if not match:
        return None
    sign, whole, fraction, exponent, percent = match.groups("")
    if len(exponent) > 12 or len(whole) + len(fraction) + abs(int(exponent or 0)) > limits.NUMBER_DIGITS:
        raise InputError(
            Code.LIMIT, f"this number has more than {limits.NUMBER_DIGITS:,} digits", "write a number of ordinary size"
        )
    shift = int(exponent or 0) - len(fraction) - (2 if percent else 0)
    digits = fmpz(whole + fraction)
    value = fmpq(digits * fmpz(10) ** shift) if shift >= 0 else fmpq(digits, fmpz(10) ** -shift)
    return -value if sign == "-" else value


def write_decimal(value: fmpq) -> str:
    """A finite decimal where the value has a short one, else a fraction."""
    for places in range(25):
        scaled = abs(value) * 10**places
        if scaled.q == 1:
            digits = str(scaled.p).rjust(places + 1, "0")
            text = f"{digits[:-places]}.{digits[-places:]}" if places else digits
            return f"-{text}" if value < 0 else text
    return str(value)
