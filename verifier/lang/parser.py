"""Text to syntax tree."""

from __future__ import annotations

import io
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from flint import fmpq
from lark import Lark, Token, Transformer, Tree, UnexpectedInput
from lark.parse_tree_builder import ParseTreeBuilder
from lark.parsers.lalr_interactive_parser import InteractiveParser

from verifier.core import limits
from verifier.core.decimals import read_decimal
from verifier.core.errors import Code, InputError, Source, Span, suggest
from verifier.core.scope import ANY, Onward, Scope, require_small_scope, searched
from verifier.core.verdicts import Verdict
from verifier.lang import syntax
from verifier.lang.cache import FOLDER, kept
from verifier.lang.syntax import Binder, Chain, Form, Name, Node

_SPELLINGS = {"≤": "<=", "≥": ">=", "≠": "!=", "∈": "in", "⊆": "subset", "−": "-", "×": "*", "·": "*"}
_PLURAL = {"world": "worlds", "agent": "agents", "vertex": "vertices"}
_CLOSED_BY = {"LOCAL": ["LOCAL_IN"], "IF": ["ELSE"], "FORALL": ["DOT"], "EXISTS": ["DOT"], "ACCEPT": ["REJECT"]}
_CLOSED_BY |= {"LPAR": ["RPAR"], "LSQB": ["RSQB"], "LBRACE": ["RBRACE"], "FOR": ["IN"]}
_SHORT = 100  # characters of a number that needs no test against the limits
Parts = list[Any]


class _Bound(NamedTuple):
    dimension: str
    ends: tuple[int, int]
    span: Span
    is_open: bool


def _form(name: str) -> Callable[[_Tree, Parts], Node]:
    def build(self: _Tree, parts: Parts) -> Node:
        return self.checked(Form(self.span(parts), _nodes(parts), name))

    return build


def _chain(name: str) -> Callable[[_Tree, Parts], Node]:
    def build(self: _Tree, parts: Parts) -> Node:
        operators = tuple(_SPELLINGS.get(token, str(token)) for token in parts[1::2])
        return self.checked(Chain(self.span(parts), tuple(parts[::2]), name, operators))

    return build


def _nodes(parts: Parts) -> tuple[Node, ...]:
    return tuple(part for part in parts if isinstance(part, Node))


class _Tree(Transformer[Token, Any]):
    """Builds each node as the parser reduces it, so that nesting costs no stack. Methods are named after rules."""

    def __init__(self, source: Source) -> None:
        super().__init__(visit_tokens=False)
        self.source = source
        self.known: dict[str, fmpq] = {}  # the entries of gambles by their text, so that each is read and stored once

    def span(self, parts: Parts) -> Span:
        first, last = parts[0], next(part for part in reversed(parts) if part is not None)
        start = first.start_pos if isinstance(first, Token) else first.span.start
        return Span(self.source, start, last.end_pos if isinstance(last, Token) else last.span.end)  # type: ignore[arg-type]

    def checked(self, node: Node) -> Node:
        if node.depth > limits.NESTING:
            raise _too_deep(node.span)
        return node

    def word(self, token: Token) -> str:
        word = unicodedata.normalize("NFC", str(token))
        if word.startswith("`"):
            return word[1:-1]
        for offset, character in enumerate("" if word.isidentifier() or word == "∅" else token):
            if character not in "\u200c\u200d" and not ("x" * bool(offset) + character).isidentifier():
                from verifier.lang.syntax_errors import syntax_error

                start = (token.start_pos or 0) + offset
                raise syntax_error(self.source, start, start + 1, set())
        return word

    def value(self, text: str, token: Token) -> fmpq:
        try:
            top, _, bottom = text.strip().partition("/")
            value = read_decimal(top) or fmpq(0)
            return value / (read_decimal(bottom) or 1) if bottom else value
        except InputError as error:
            error.span = self.span([token])
            raise

    def start(self, parts: Parts) -> Parts:
        return parts

    def use(self, parts: Parts) -> syntax.Use:
        return syntax.Use(parts[1][1:-1], self.span(parts[1:]))

    def names(self, parts: Parts) -> Node:
        seen = set()
        names = tuple(self.name([token]) for token in parts[::2])
        for name in names:
            if name.name in seen:
                raise InputError(Code.DUPLICATE, f"`{name.name}` is listed twice", "remove or rename one", name.span)
            seen.add(name.name)
        return Node(self.span(parts), names)

    def worlds(self, parts: Parts) -> syntax.Space:
        form, names = str(parts[0]), _words(parts[1])
        if len(names) > (limits.WORLDS if form == "worlds" else limits.WORLDS.bit_length() - 1):
            raise _too_many_worlds(self.span(parts))
        return syntax.Space(form, names, self.span(parts))

    atoms = worlds

    def quantity(self, parts: Parts) -> syntax.Space:
        step = None if parts[-1] is None else self.value(parts[-1], parts[-1])
        if step == 0:
            raise InputError(Code.VALUE, "the step is 0", "give a positive step, or none", self.span(parts[-1:]))
        return syntax.Space("quantity", (self.word(parts[1]),), self.span(parts), step)

    def let(self, parts: Parts) -> syntax.Definition:
        return syntax.Definition(self.word(parts[1]), self.span(parts[1:2]), self.span(parts), parts[-1])

    def def_(self, parts: Parts) -> syntax.Definition:
        function = Binder(self.span(parts), (parts[-1],), "function", _words(parts[3]))
        return syntax.Definition(self.word(parts[1]), self.span(parts[1:2]), self.span(parts), function)

    def agent(self, parts: Parts) -> syntax.Agent:
        statements = Form(self.span(parts[4:]), _nodes(parts[4:]), "list")
        return syntax.Agent(self.word(parts[1]), self.span(parts[1:2]), self.span(parts), statements, parts[3])

    def check(self, parts: Parts) -> syntax.Check:
        _, name, scope, where_defined, _, _, body, _, verdict = parts
        known = [member.value for member in Verdict]
        if verdict is not None and verdict.lower() not in known:
            remedy = suggest(verdict, known, "expect one of " + ", ".join(known))
            raise InputError(Code.VERDICT, f"`{verdict}` is not a verdict", remedy, self.span([verdict]))
        expected = "certified" if verdict is None else verdict.lower()
        return syntax.Check(name[1:-1], self.span(parts), body, scope or Scope(), where_defined is not None, expected)

    def show(self, parts: Parts) -> syntax.Show:
        return syntax.Show(parts[1][1:-1], self.span(parts), parts[-1])

    def scope(self, parts: Parts) -> Scope:
        ranges: dict[str, tuple[int, int]] = {}
        starts: dict[str, int] = {}
        for name, bounds, span, is_open in parts[1::2]:
            if name in ranges:
                raise InputError(Code.SCOPE, f"the scope gives {name} twice", "write one range, as `2..4`", span)
            ranges[name], starts[name] = bounds, bounds[0] * is_open
        return Scope(ranges.get("worlds"), ranges.get("agents"), ranges.get("vertices"), Onward(**starts))

    def bound(self, parts: Parts) -> _Bound:
        return self.sizes(parts, parts[0], parts[2] or parts[0])

    def open_bound(self, parts: Parts) -> _Bound:
        name, (low, _), span, _ = self.sizes(parts, parts[0], parts[0])
        return _Bound(name, searched(name, low), span, True)

    def sizes(self, parts: Parts, *ends: Token) -> _Bound:
        name, span = _PLURAL.get(parts[-1], str(parts[-1])), self.span(parts)
        low, high = (ANY if end.type == "ANY" else int(self.value(end, end).p) for end in ends)
        require_small_scope(name, high, span)
        if not 1 <= low <= high:
            raise InputError(Code.SCOPE, "this range holds no size", "write it as `low..high`, from 1 up", span)
        return _Bound(name, (low, high), span, False)

    def binder(self, parts: Parts) -> tuple[str, Node]:
        return self.word(parts[0]), parts[2]

    def quantifier(self, parts: Parts) -> Node:
        body: Node = parts[-1]
        for name, domain in reversed(parts[1:-1:2]):
            body = self.checked(Binder(self.span(parts), (domain, body), parts[0].type.lower(), (name,)))
        return body

    def function(self, parts: Parts) -> Node:
        return self.checked(Binder(self.span(parts), (parts[2],), "function", (self.word(parts[0]),)))

    def comprehension(self, parts: Parts) -> Node:
        span, item, clauses = self.span(parts), parts[1], parts[2:-1]
        if parts[0] == "[" and len(clauses) == 1:
            names, domain = clauses[0]
            return self.checked(Binder(span, (domain, item), "comprehension", names))
        rest: Node = Form(item.span, (item,), "item")
        for names, part in reversed(clauses):
            rest = Binder(span, (part, rest), "for", names) if names else Form(span, (part, rest), "filter")
        return self.checked(Form(span, (rest,), "clauses" if parts[0] == "[" else "image"))

    def generator(self, parts: Parts) -> tuple[tuple[str, ...], Node]:
        return _words(parts[1]), parts[3]

    def filter(self, parts: Parts) -> tuple[tuple[str, ...], Node]:
        return (), parts[1]

    def local(self, parts: Parts) -> Node:
        return self.checked(Binder(self.span(parts), (parts[3], parts[5]), "let", (self.word(parts[1]),)))

    def builder(self, parts: Parts) -> Node:
        head = parts[1]
        if not (isinstance(head, Chain) and head.operators == ("in",) and isinstance(head.children[0], Name)):
            remedy = "write it as `{p in probs where ...}`"
            raise InputError(Code.SYNTAX, "a set builder starts with a name and its domain", remedy, head.span)
        return self.checked(Binder(self.span(parts), (head.children[1], parts[3]), "builder", (head.children[0].name,)))

    def name(self, parts: Parts) -> Name:
        return Name(self.span(parts), (), self.word(parts[0]))

    def number(self, parts: Parts) -> Node:
        return syntax.Number(self.span(parts), (), self.value(parts[0], parts[0]))

    def numbers(self, parts: Parts) -> Node:
        texts, known = parts[0][1:-1].split(","), self.known
        known |= {text: self.plain(text, parts[0]) for text in set(texts).difference(known)}
        return syntax.Numbers(self.span(parts), (), tuple(map(known.__getitem__, texts)))

    def plain(self, text: str, token: Token) -> fmpq:
        if len(text) > _SHORT:
            return self.value(text, token)
        top, slash, bottom = text.strip().partition("/")
        whole, _, places = top.partition(".")
        return fmpq(int(whole + places), int(bottom) if slash else 10 ** len(places))

    def many_names(self, parts: Parts) -> Node:
        return syntax.ManyNames(self.span(parts), (), "set")

    def string(self, parts: Parts) -> Node:
        return syntax.String(self.span(parts), (), parts[0][1:-1])

    def group(self, parts: Parts) -> Node:
        node: Node = parts[1]
        node.span, node.depth = self.span(parts), node.depth + 1
        return self.checked(node)

    if_, assessment, iff, implies = _form("if"), _form("assessment"), _form("iff"), _form("implies")
    or_, and_, not_, signed, power = _form("or"), _form("and"), _form("not"), _form("minus"), _form("power")
    call, index, given, gamble = _form("call"), _form("index"), _form("given"), _form("gamble")
    comparison, sum, product = _chain("comparison"), _chain("sum"), _chain("product")
    list, set = _form("list"), _form("set")


def _too_deep(span: Span) -> InputError:
    message = f"this expression is nested more than {limits.NESTING} deep"
    return InputError(Code.LIMIT, message, "name its inner parts with `let`", span)


def _too_many_worlds(span: Span) -> InputError:
    message = f"this declares more than the limit of {limits.WORLDS:,} worlds"
    return InputError(Code.LIMIT, message, "merge worlds that no statement tells apart", span)


def _words(names: Node) -> tuple[str, ...]:
    return tuple(child.name for child in names.children if isinstance(child, Name))


@cache
def _parser() -> tuple[Lark, ParseTreeBuilder]:
    def tables() -> bytes:
        grammar = (FOLDER / "grammar.lark").read_text(encoding="utf-8")
        Lark(grammar, parser="lalr", keep_all_tokens=True).save(stream := io.BytesIO())
        return stream.getvalue()

    parser = Lark.load(io.BytesIO(kept("parser", tables)))
    return parser, ParseTreeBuilder(parser.rules, Tree, maybe_placeholders=True)  # type: ignore[no-untyped-call]


def _awaited(stack: Sequence[object]) -> str | None:
    """The terminal that closes the innermost construct which is open on the parser's stack."""
    awaited: list[str] = []
    for kind in (each.type for each in stack if isinstance(each, Token)):
        if awaited[-1:] == [kind]:
            awaited.pop()
        awaited += _CLOSED_BY.get(kind, ())
    return awaited[-1] if awaited else None


def tokens_of(reading: InteractiveParser) -> Iterator[Token]:
    """Each before the parser takes it. An `in` that ends the value of a local name gets a type of its own."""
    unended = 0
    for token in reading.iter_parse():
        unended += token.type == "LOCAL"
        if unended and token.type == "IN" and _awaited(reading.parser_state.value_stack) == "LOCAL_IN":
            token.type, unended = "LOCAL_IN", unended - 1
        yield token


def parse(source: Source, before: Sequence[str] = (), after: Sequence[str] = ()) -> list[syntax.Statement]:
    """`before` and `after` name the terminals that make a whole statement of a text that is only part of one."""
    (parser, builder), tree = _parser(), _Tree(source)  # the tables are shared; all else belongs to this reading
    reading = parser.parse_interactive(source.text)

    def supply(terminals: Sequence[str], at: int) -> None:
        for terminal in terminals:
            reading.feed_token(Token(terminal, "", start_pos=at, end_pos=at))

    reading.parser_state.parse_conf.callbacks = builder.create_callback(tree)  # type: ignore[no-untyped-call]
    last, declaring, listed, stack = None, None, 0, reading.parser_state.value_stack
    try:
        supply(before, 0)
        for last in tokens_of(reading):
            if last.type not in ("NAME", "COMMA"):
                declaring, listed = last if last.type in ("WORLDS", "ATOMS") else None, 0
            elif declaring and (listed := listed + 1) > 2 * limits.WORLDS:
                raise _too_many_worlds(tree.span([declaring]))
            # Refuses a long run of openers at once; `checked` would only see it when they all close.
            if len(reading.parser_state.state_stack) > 12 * limits.NESTING:
                raise _too_deep(tree.span([last]))
        supply(after, len(source.text))
        statements: list[syntax.Statement] = reading.feed_eof(last)  # type: ignore[no-untyped-call]
    except UnexpectedInput as error:
        from verifier.lang.syntax_errors import stop_error  # a sound file needs none

        in_agent = any(isinstance(each, Token) and each.type == "AGENT" for each in stack)
        raise stop_error(source, error, last, in_agent, _awaited(stack)) from None
    return statements
