"""The stored form of a certificate. `docs/certificates.md` describes it."""

from __future__ import annotations

import hashlib
import json
import re
from typing import Any, NamedTuple

from verifier.core import limits
from verifier.core.errors import Code, InputError

MARK, FORMAT = "cocredo certificate", 1
Document = dict[str, Any]
_DEPTH = 60  # of arrays and objects


class _Table(NamedTuple):
    """An object with any keys."""

    values: Any


class _Either(NamedTuple):
    """The first option of the right JSON type; for an object, the one with its keys."""

    options: list[Any]


# A shape is a type, a pattern for a string, [shape] for an array, a tuple for an array of that length, or a dict.
_INTEGER = re.compile(r"-?[0-9]+")
_RATIONAL = re.compile(r"-?[0-9]+(/[1-9][0-9]*)?")
_BASE = _Either([_INTEGER, {"zero": [_INTEGER], "index": int}])
_SURD = [(_RATIONAL, [(_BASE, _RATIONAL)])]
_BASE.options.extend([{"sum": _SURD}, {"log": _SURD}])
_NUMBER = _Either([_RATIONAL, {"top": _SURD, "bottom": _SURD}])
_VALUE = _Either([*_NUMBER.options, [_NUMBER], {"event": [int]}, {"cells": [[int]]}, {"rule": [[_NUMBER]]}])
_SPARSE = [(int, _NUMBER)]
_ANSWERS = [{"farkas": _SPARSE}, {"point": _SPARSE, "dual": _SPARSE}, {"point": _SPARSE, "ray": _SPARSE}]
_POLYNOMIAL = [(_INTEGER, [int])]
_STEP = _Either([{"farkas": [(int, _INTEGER)]}, {"clause": [int], "from": [int]}])
_SHAPE = {
    "kind": re.compile(MARK),
    "format": int,
    "file": str,
    "check": str,
    "occurrence": int,
    "inputs": _Table(str),
    "verdict": re.compile("certified|refuted|undefined|vacuous"),
    "size": _Table(int),
    "any_worlds": bool,
    "general": bool,
    "effort": int,
    "advice": _Table(_Either([re.compile("none|always"), {"witness": [(str, _VALUE)], "sure": bool}])),
    "programs": _Table(_Either(_ANSWERS)),
    "refutations": _Table({"products": [(_POLYNOMIAL, _POLYNOMIAL)], "steps": [_STEP]}),
}


def digest(content: Any) -> str:
    """A name for JSON data. No proof rests on it: what is found under a name is checked all the same."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:20]


def malformed(cause: str) -> InputError:
    return InputError(Code.CERTIFICATE, cause, "write it again with `cocredo check --certificates`")


def write(document: Document) -> str:
    """One field to a line."""
    fields = (f"{json.dumps(key)}: {json.dumps(document[key], separators=(',', ':'))}" for key in _SHAPE)
    return "{" + ",\n ".join(fields) + "}\n"


def read(content: bytes) -> Document:
    """Raises InputError unless the content has the shape of a certificate."""
    if len(content) > limits.CERTIFICATE_BYTES:
        message = f"the certificate is larger than the limit of {limits.CERTIFICATE_BYTES // 10**6} MB"
        raise InputError(Code.LIMIT, message, "certify the claim in smaller parts")
    try:
        document = json.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}, column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
        raise malformed(f"the certificate is not valid JSON{where}") from None
    if not isinstance(document, dict) or document.get("kind") != MARK:
        raise InputError(Code.CERTIFICATE, "this is not a certificate", "keep only certificates in this folder")
    if type(version := document.get("format")) is int and version > FORMAT:
        raise InputError(Code.CERTIFICATE, f"the certificate has a later format than {FORMAT}", "upgrade Cocredo")
    if version != FORMAT or document.keys() != _SHAPE.keys():
        odd = sorted(document.keys() ^ _SHAPE.keys()) or ["format"]
        raise malformed(f"the certificate's field `{odd[0][:40]}` is missing or out of place")
    for key, shape in _SHAPE.items():
        if not _fits(document[key], shape, _DEPTH):
            raise malformed(f"the certificate's field `{key}` is malformed")
    return document


def _is_container_for(value: object, shape: Any) -> bool:
    return isinstance(value, dict if isinstance(shape, dict | _Table) else list)


def _fits(value: Any, shape: Any, depth: int) -> bool:
    if isinstance(shape, type):
        return type(value) is shape
    if isinstance(shape, re.Pattern):
        return isinstance(value, str) and len(value) <= 2 * limits.NUMBER_DIGITS and bool(shape.fullmatch(value))
    if isinstance(shape, _Either):
        return any(_fits(value, option, depth) for option in shape.options)
    if not depth or not _is_container_for(value, shape):
        return False
    if isinstance(shape, _Table):
        return all(_fits(each, shape.values, depth - 1) for each in value.values())
    if isinstance(shape, dict):
        return value.keys() == shape.keys() and all(_fits(value[key], shape[key], depth - 1) for key in shape)
    if isinstance(shape, list):
        return all(_fits(each, shape[0], depth - 1) for each in value)
    return len(value) == len(shape) and all(_fits(x, y, depth - 1) for x, y in zip(value, shape, strict=True))
