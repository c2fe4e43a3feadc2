"""A statement as text for people. Shared parts are named once, and long data is cut short."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, assert_never

from flint import fmpq

from verifier.core.approximation import approximate
from verifier.elaborate.formulas import arguments, parts, upwards
from verifier.kernel.terms import Apply, Bind, Binder, Constant, Listed, Op, Statement, Term, Variable

_MOST_ITEMS, _MOST_DIGITS, _MOST_NAMES = 12, 40, 40
_SHORT, _LONG = 40, 400  # characters of a part that is named if it is shared, and of one that is named in any case
_BETWEEN = {Op.IMPLIES: "implies", Op.IFF: "iff", Op.LESS: "<", Op.AT_MOST: "<=", Op.EQUAL: "=", Op.DIVIDE: "/"}
_BETWEEN |= {Op.POWER: "^", Op.MEMBER: "in", Op.SUBSET: "subset"}
_AMONG = {Op.ALL: "and", Op.ANY: "or", Op.ADD: "+", Op.MULTIPLY: "*"}


class _Text(NamedTuple):
    text: str
    loose: bool = False  # whether it needs parentheses as an operand
    names: tuple[Term, ...] = ()  # the named parts that it mentions


def lines(statement: Statement, label: Callable[[int], str] = lambda world: f"w{world + 1}") -> list[str]:
    """The claim, then what each name in it stands for. `label` gives the name of a world."""
    terms = list(upwards(statement.claim))
    printer = _Printer(label, Counter(part for term in terms for part in parts(term)))
    for term in terms:
        printer.add(term, term is statement.claim)
    claim = printer.texts[statement.claim]
    heading = f"for {statement.scope}{', where defined' * statement.where_defined}"
    named = dict.fromkeys(claim.names)
    order = list(named)
    for term in order:
        order += (each for each in dict.fromkeys(printer.bodies[term].names) if each not in named)
        named |= dict.fromkeys(printer.bodies[term].names)
    shown = [f"  {printer.texts[term].text} = {printer.bodies[term].text}" for term in order[:_MOST_NAMES]]
    rest = [f"  and {len(order) - len(shown):,} more"] * (len(order) > len(shown))
    return [f"{heading}: {claim.text}", *["where"] * bool(shown), *shown, *rest]


class _Printer:
    def __init__(self, label: Callable[[int], str], uses: Counter[Term]) -> None:
        self.label, self.uses = label, uses
        self.texts: dict[Term, _Text] = {}
        self.bodies: dict[Term, _Text] = {}  # of the named parts
        self._variables: Counter[str] = Counter()

    def add(self, term: Term, last: bool) -> None:
        """After all its parts."""
        text, loose, inner = self._written(term)
        found = _Text(text, loose, tuple(name for part in inner for name in self.texts[part].names))
        if not (last or isinstance(term, Variable | Listed)) and len(text) > (_SHORT if self.uses[term] > 1 else _LONG):
            self.bodies[term] = found
            free = ", ".join(self.texts[each].text for each in term.free)
            found = _Text(f"#{len(self.bodies)}" + (f"({free})" if free else ""), names=(term,))
        self.texts[term] = found

    def _written(self, term: Term) -> tuple[str, bool, Sequence[Term]]:
        """The text, whether it is loose, and the parts that it shows."""
        match term:
            case Variable():
                self._variables[term.name] += 1
                count = self._variables[term.name]
                return term.name + (f"#{count}" if count > 1 else ""), False, ()
            case Constant():
                text = self._constant(term)
                return text, isinstance(term.value, fmpq) and not text.isdigit(), ()
            case Listed(items=items):
                return f"[{_cut(self._plain(items[:_MOST_ITEMS]), len(items))}]", False, items[:_MOST_ITEMS]
            case Bind():
                return self._bound(term), term.binder in (Binder.FORALL, Binder.EXISTS), parts(term)
            case Apply(op=op, args=(Listed(items=items),)) if op in _AMONG and 1 < len(items) <= _MOST_ITEMS:
                return f" {_AMONG[op]} ".join(self._operands(items)), True, items
            case Apply(op=op, args=args):
                if op in _BETWEEN:
                    return f" {_BETWEEN[op]} ".join(self._operands(args)), True, args
                if op is Op.SPACE and arguments(args[0], Op.FINEST) is not None:
                    return "omega", False, ()
                return op.name.lower() + (f"({', '.join(self._plain(args))})" if args else ""), False, args
        assert_never(term)

    def _plain(self, terms: Sequence[Term]) -> list[str]:
        return [self.texts[term].text for term in terms]

    def _operands(self, terms: Sequence[Term]) -> list[str]:
        return [f"({each.text})" if each.loose else each.text for each in map(self.texts.__getitem__, terms)]

    def _bound(self, term: Bind) -> str:
        ranges = zip(self._plain(term.variables), self._operands(term.domains), strict=True)
        head, body = ", ".join(f"{name} in {domain}" for name, domain in ranges), self.texts[term.body].text
        if term.binder is Binder.MAP:
            return f"[{body} for {head}]"
        return (
            f"{{{head} where {body}}}" if term.binder is Binder.FILTER else f"{term.binder.name.lower()} {head}. {body}"
        )

    def _constant(self, term: Constant) -> str:
        value = term.value
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, frozenset):
            return "{" + _cut(list(map(self.label, sorted(value)[:_MOST_ITEMS])), len(value)) + "}"
        if isinstance(value, tuple):
            return f"({_cut(list(map(_number, value[:_MOST_ITEMS])), len(value))})"
        return _number(value) if isinstance(value, fmpq) else f"about {approximate(value)}"


def _number(value: fmpq) -> str:
    return str(value) if value.height_bits() < 3 * _MOST_DIGITS else f"about {approximate(value)}"


def _cut(shown: list[str], count: int) -> str:
    return ", ".join(shown) + (f", and {count - len(shown):,} more" if count > len(shown) else "")
