"""The errors that the elaborator and the grounder both raise. Each of the two decides by itself when one applies."""

from __future__ import annotations

from collections.abc import Sequence

from verifier.core import limits
from verifier.core.errors import Code, InputError, Span, ValueFault, suggest

CREDENCE = "a probability or a credal set"
COMPARE_IT = "compare it with a number: `x < 2`"
_HINTS = {  # by what was found, and what was wanted
    ("an event", "a claim"): "an event is no claim; ask for its probability, as `K(A) = 1`, or use `nonempty(A)`",
    ("a number", "a claim"): "compare it with `=`, `<` or `<=`",
    ("a set of values", "a claim"): "compare it with `=` or `subset`, or compare `lower(...)` and `upper(...)`",
    ("a credal set", "a claim"): "say something of it, as `nonempty(K)` or `K(A) = 1/2`",
    ("a credal set", "an algebra"): "write `algebra(K)` for an agent's algebra",
    ("a credal set", "a number"): "apply it to an event, as `K(A)` or `lower(K, A)`",
    ("a credal set", "a list"): "put the agents in brackets, as `[A, B]`",
    ("a probability", "a list"): "put the probabilities in brackets, as `[p, q]`",
    ("a gamble", CREDENCE): "wrap it in `prob(...)` or `normalize(...)`",
    ("a set of gambles", CREDENCE): "wrap it in `prob(...)`",
    ("a claim", "an event"): "only a `quantity` makes an event of a comparison",
}


def mismatch(found: str, wanted: str, hinted: bool = True) -> InputError:
    hint = "call it with its arguments" if found == "a function" else hinted and _HINTS.get((found, wanted))
    return InputError(Code.KIND, f"expected {wanted}, but found {found}", hint or f"put {wanted} here")


def require_shallow(depth: int) -> None:
    if depth > limits.UNFOLDING:
        message = f"unfolding the definitions here nests more than {limits.UNFOLDING:,} deep"
        raise InputError(Code.LIMIT, message, "check that no function is applied to itself")


def require_arguments(name: str, least: int, most: int, given: int) -> None:
    if not least <= given <= most:
        wanted = f"{least}" if least == most else f"{least} or {'more' if most > least + 1 else most}"
        message = f"{name} takes {wanted} argument{'s' * (most > 1)}, but was given {given}"
        remedy = "several agents or weights go in one list, as `[A, B]`" if given > most else "add what is missing"
        raise InputError(Code.ARGUMENTS, message, remedy)


def require_one_gamble(given: int) -> None:
    if given != 1:
        message = f"a credence takes one event or gamble, but was given {given} arguments"
        raise InputError(Code.ARGUMENTS, message, "write `P({a, b})`, `P(A | B)` or, for a gamble, `P((1, 2))`")


def require_one_name_each(names: int, items: int) -> None:
    if names != items:
        message = f"{names} names cannot take apart a list of {items}"
        raise InputError(Code.ARGUMENTS, message, "give one name for each list that was zipped")


def require_one_length(lengths: Sequence[int]) -> None:
    if len(set(lengths)) > 1:
        message = "`zip` was given lists of lengths " + " and ".join(map(str, lengths))
        raise ValueFault(Code.LENGTH, message, "give lists of one length, such as one weight for each agent")


def require_one_agent(label: str, found: int, labels: Sequence[str]) -> None:
    if found > 1:
        message = f"{found} agents in this list have the label `{label}`"
        raise ValueFault(Code.INDEX, message, "pick it from one table, before the lists are joined")
    if not found:
        remedy = "its labels are " + ", ".join(labels[:60]) if labels else "only agents have labels; index by position"
        raise ValueFault(Code.INDEX, f"no agent in this list has the label `{label}`", suggest(label, labels, remedy))


def no_item(position: object, length: int) -> ValueFault:
    message = f"there is no item{'' if position is None else f' {position}'} in a list of {length}"
    return ValueFault(Code.INDEX, message, "items are counted from 1 up to `len` of the list")


def incomparable(left: str, right: str) -> InputError:
    remedy = "compare values of one kind; comparisons bind tighter than `and`, `or` and `not`, so add parentheses"
    return InputError(Code.KIND, f"{left} cannot be compared with {right}", remedy)


def no_world(found: str) -> InputError:
    return InputError(Code.KIND, f"only a world can be in an event, not {found}", "write `subset`")


def no_agent(found: str) -> InputError:
    remedy = "take `algebra` of each agent, and `join` them"
    return InputError(Code.KIND, f"expected an agent, but found {found} that was not declared so", remedy)


def no_profiles(found: str) -> InputError:
    remedy = "use `grid(k)`, `{ps in grid(k) where ...}`, or a list of profiles"
    return InputError(Code.KIND, f"`rules` needs a finite set of profiles, but was given {found}", remedy)


def no_profile(found: str) -> InputError:
    remedy = "a profile is a list of probabilities, as in `[[p, q], [q, p]]`"
    return InputError(Code.KIND, f"`rules` needs a set of profiles, but this holds {found}", remedy)


def family_for_event() -> InputError:
    remedy = "braces join worlds only; join events with `or`"
    return InputError(Code.KIND, "expected an event, but found a set of other things than worlds", remedy)


def event_for_set() -> InputError:
    remedy = "write `{A}` for its indicator alone, or `{{a}, {b}}` for one gamble for each world"
    return InputError(Code.KIND, "expected a set of gambles, but found an event", remedy)


def quantity_for_gamble() -> InputError:
    return InputError(Code.KIND, "the quantity has no one value at each world", COMPARE_IT)


def ambiguous_complement() -> InputError:
    message = "`not` of a set of numbers may mean the other numbers or the other gambles"
    return InputError(Code.KIND, message, "say which, as in `{f in gambles where f != 0}`")


def bound_of_nothing() -> InputError:
    return InputError(Code.ARGUMENTS, "a bound needs an event or a gamble", "write it as `lower(K, A)`")


def aware_of_nothing() -> InputError:
    return InputError(Code.VALUE, "the agent is aware of no world", "list at least one event")


def odd_generator() -> InputError:
    message = "a Bregman generator is built from rational numbers and `+ - * / ^` with fixed exponents"
    return InputError(Code.VALUE, message, "rewrite it so; `kullback_leibler` is the one with a logarithm")


def locate(error: InputError, span: Span) -> None:
    """Gives an error the innermost place that is in the user's own files, and says where in the library it arose."""
    if error.span is not None and error.span.source.library and not span.source.library:
        error.message += f" (in the library's `{error.span.text}`)"
        error.span = None
    error.span = error.span or span


def require_short(length: int) -> None:
    if length > limits.LIST_ITEMS:
        message = f"this list is past the limit of {limits.LIST_ITEMS:,} items"
        raise InputError(Code.LIMIT, message, "use a quantifier, or a shorter list")
