"""Turning a parser's stop into a cause and a remedy."""

import re
import unicodedata

from lark import Token, UnexpectedInput

from verifier.core.errors import Code, InputError, Source, Span, nearest

_STATEMENTS = ["worlds", "atoms", "quantity", "let", "def", "agent", "use", "check", "show"]
_KEYWORDS = [*_STATEMENTS, "expect", "forall", "exists", "implies", "subset", "where", "over", "and", "or", "not", "in"]
_CLOSERS = {"RPAR": ")", "RSQB": "]", "RBRACE": "}", "COLON": ":", "DOT": ".", "THEN": "then", "ELSE": "else"}
_HABITS = {
    "'": 'write text in straight double quotes, as "name"',
    "“": 'write text in straight double quotes, as "name"',
    "”": 'write text in straight double quotes, as "name"',
    '"': "close the quotes on the same line",
    "!": "write `not`, or `!=`",
    "–": "write a minus sign as `-`",
    "|": "`|` means given, as in `P(A | B)`; write `or` for a union",
    "\x00": "save the file with the encoding UTF-8",
}


def stop_error(
    source: Source, stop: UnexpectedInput, last: Token | None, in_agent: bool, closer: str | None
) -> InputError:
    """`last` is the last token that was read, and `closer` the terminal that closes the innermost open construct."""
    token = getattr(stop, "token", None)
    expected = set(getattr(stop, "expected", None) or getattr(stop, "allowed", ()))
    # The tables also list what may follow such an expression in other places.
    if not in_agent or closer != "RBRACE":
        expected.discard("SEMICOLON")
    if "NAME" not in expected and closer == "LOCAL_IN":
        expected = {"LOCAL_IN"}
    if token is not None and (token.type == "$END" or not token):
        end = (last and last.end_pos) or 0
        return syntax_error(source, end, end, expected)
    start = stop.pos_in_stream or 0
    return syntax_error(source, start, start + len(token or " "), expected)


def syntax_error(source: Source, start: int, end: int, expected: set[str]) -> InputError:
    """`expected` names the terminals that could have come; an empty range is the end of the file."""
    text = source.text
    word = re.compile(r"\w+").match(text, start)
    found = word[0] if word and end > start else text[start:end]
    found = found[0] if found[:1] in ("“", "”") else found
    if not found:
        message = "the file ends in the middle of a statement"
    elif (len(found) == 1 and not found.isascii()) or not found.isprintable():
        message = f"unexpected character U+{ord(found[0]):04X} ({unicodedata.name(found[0], 'control').lower()})"
    else:
        message = f"unexpected `{found[:40]}`"
    span = Span(source, start, start + max(len(found), 1))
    return InputError(Code.SYNTAX, message, _remedy(text[max(start - 80, 0) : start], found, expected), span)


def _remedy(before: str, found: str, expected: set[str]) -> str:
    previous = re.search(r"(\w+|\S)\s*$", before)
    last = previous[1] if previous else ""
    if found in _HABITS:
        return _HABITS[found]
    if (last, found) in {("=", "="), ("*", "*"), ("&", "&"), ("=", ">")}:
        return "write " + {"==": "`=`", "**": "`^`", "&&": "`and`", "=>": "`implies` or `>=`"}[last + found]
    if found == "," and last.isdigit() and before[-1:].isdigit():
        return "write decimals with a point, as `0.5`"
    nested_let = last == "let" and found.isidentifier()
    if last in ("forall", "exists", "∀", "∃", "if", "accept") or found in ("∀", "∃") or nested_let:
        return "put parentheses around a quantifier, `if`, `let` or assessment that is part of a larger expression"
    if found.isidentifier() and len(found) > 1:
        keyword = nearest(found, [word for word in _KEYWORDS if word.upper() in expected])
        if keyword and keyword != found:
            return f"did you mean `{keyword}`?"
    if found.isidentifier() and "SEMICOLON" in expected:
        return "separate an agent's statements with `;`, and end them with `}`"
    if "NUMBER" in expected and "NAME" in expected:
        return "a value or a name should come here"
    if expected == {"LOCAL_IN"}:
        return "`in` may be missing before this; a name within an expression is given as `let x = 1 in x + x`"
    if expected == {"STRING"}:
        return 'text in double quotes should come here, as in `check "its name": ...`'
    if expected == {"NAME"}:
        return "a name should come here; put one with spaces or a leading digit in backticks, as `` `3 or more` ``"
    closers = [f"`{text}`" for name, text in _CLOSERS.items() if name in expected]
    if closers and "CHECK" not in expected:
        return f"{' or '.join(closers)} may be missing before this"
    if "CHECK" in expected:
        return "an operator or a comma may be missing; a statement starts with one of " + ", ".join(_STATEMENTS)
    return "compare this line with the forms in the language reference"
