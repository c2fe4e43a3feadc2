"""Why a credal set is empty: a minimal set of conflicting statements, and a Dutch book against whoever makes them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from verifier.core.errors import EvidenceError, Span
from verifier.core.linear import CONSTANT, Infeasible, Linear, Row
from verifier.core.numbers import ONE, ZERO, Real, magnitude, total
from verifier.core.results import Block, Table
from verifier.core.terms import Kind, Op, Origin, Term
from verifier.engine import notation
from verifier.engine.stage import Stage
from verifier.kernel import regions as r
from verifier.kernel.constraints import UNIT, Tree, added, all_of, combination, row, rows_of, scaled, split
from verifier.kernel.linearize import Linearizer
from verifier.kernel.logic import Goal
from verifier.kernel.programs import consequence

_MOST_COLUMNS = 14


@dataclass(eq=False)
class _Statement:
    who: str
    span: Span
    text: str
    tree: Tree


@dataclass
class _Bet:
    """The agent is committed to `stake` times `gamble`: to at least breaking even on it or, if `strict`, to gaining."""

    stake: Real
    gamble: list[Real]
    strict: bool


class Conflict:
    def __init__(self, stage: Stage, credal: Term) -> None:
        self.stage, self.credal, self.geometry = stage, credal, stage.evaluator.geometry
        self.x = self.geometry.fresh(credal.dimension)
        self.simplex = list(rows_of(r.Simplex(len(self.x)).cone(self.x, UNIT, self.geometry)))

    def explain(self) -> tuple[list[Block], dict[str, Any]]:
        """The set must be empty."""
        statements = self._minimal(list(self._statements(self.credal, self.x, None)))
        bets = self._book(statements)
        listed = [
            {"agent": x.who, "file": x.span.source.path, "line": x.span.line, "statement": x.text} for x in statements
        ]
        count = (
            "this statement cannot hold"
            if len(statements) == 1
            else f"these {len(statements)} statements cannot all hold"
        )
        blocks: list[Block] = [f"{count}{'' if len(statements) == 1 else ', though any fewer can'}:"]
        if bets is None:
            blocks.append(Table(("who", "says", "at"), tuple((x.who, x.text, x.span.place) for x in statements)))
            return [*blocks, "they leave alternatives open, so no single Dutch book covers them all"], {
                "statements": listed
            }
        rows = tuple((str(k), x.who, x.text, x.span.place) for k, x in enumerate(statements, 1))
        net = [total(bet.stake * bet.gamble[world] for bet in bets) for world in range(len(self.x))]
        loss = -max(net)
        if loss < 0 or (not loss and not any(bet.strict for bet in bets)):
            raise EvidenceError("a Dutch book makes no loss")
        blocks += [Table(("", "who", "says", "at"), rows), *self._book_text(bets, net, loss)]
        for entry, bet in zip(listed, bets, strict=True):
            entry |= {"stake": notation.number_json(bet.stake), "gamble": list(map(notation.number_json, bet.gamble))}
        return blocks, {"statements": listed, "sure_loss": notation.number_json(loss)}

    def _statements(self, term: Term, x: r.Forms, who: str | None) -> Iterator[_Statement]:
        assert term.span is not None
        if term.op is Op.INTERSECTION:
            for operand in term.args:
                yield from self._statements(operand, x, who)
        elif term.op is Op.AGENT:
            label, algebra = term.data, term.args[1].data
            if outside := self.stage.worlds.omega - algebra.space:
                text = f"is unaware of {self.stage.worlds.describe(outside)}"
                yield _Statement(label.name, label.span, text, row(scaled(-ONE, added(x[w] for w in outside)), ">="))
            builder = term.args[0] if term.args[0].op is Op.BUILDER else term.args[0].args[0]
            yield from self._conditions(
                builder, [added(x[world] for world in cell) for cell in algebra.cells], label.name
            )
        elif term.op is Op.BUILDER and term.kind is Kind.CREDAL:
            yield from self._statements(term.args[0], x, who)
            yield from self._conditions(term, x, "")
        elif term.op is not Op.UNIVERSE:
            tree = self.stage.evaluator.value(term).cone(x, UNIT, self.geometry)
            yield _Statement("", term.span, f"the credence is in {term.span.text}", tree)

    def _conditions(self, builder: Term, x: r.Forms, who: str) -> Iterator[_Statement]:
        linearizer = Linearizer(self.stage.evaluator)
        pending = [builder.data(linearizer.variable(builder, x))]
        while pending:
            term = pending.pop()
            if term.op in (Op.AND, Op.BIND):
                pending += reversed(term.args)
                continue
            origin = term.data if isinstance(term.data, Origin) else Origin(who, term.span or builder.span)  # type: ignore[arg-type]
            yield _Statement(
                who, origin.span, origin.text or origin.span.text, linearizer.tree(Goal(term, True), hiding=True)
            )

    def _conflicts(self, statements: Sequence[_Statement]) -> bool:
        return self.geometry.programs.satisfy(all_of([*self.simplex, *(each.tree for each in statements)])) is None

    def _multipliers(self, statements: Sequence[_Statement]) -> list[tuple[list[Row], dict[int, Real]]] | None:
        """For each statement its outright rows and their multipliers, if those rows already conflict."""
        groups = [split(each.tree)[0] for each in statements]
        answer = self.geometry.programs.solve([*(each for rows in groups for each in rows), *self.simplex])
        if not isinstance(answer, Infeasible):
            return None
        found, start = [], 0
        for rows in groups:
            own = {k: answer.multipliers[start + k] for k in range(len(rows)) if answer.multipliers.get(start + k)}
            found.append((rows, own))
            start += len(rows)
        return found

    def _minimal(self, statements: list[_Statement]) -> list[_Statement]:
        if multipliers := self._multipliers(statements):
            statements = [each for each, (_, own) in zip(statements, multipliers, strict=True) if own]
        for each in list(statements):
            others = [other for other in statements if other is not each]
            if self._conflicts(others):
                statements = others
        return statements

    def _book(self, statements: Sequence[_Statement]) -> list[_Bet] | None:
        multipliers = self._multipliers(statements)
        if multipliers is None:
            return None
        bets = []
        for rows, own in multipliers:
            form = consequence(rows, own)
            # With one row, the gamble is the statement's own, at a stake. With more it is their combination.
            unit: Linear = (
                combination([(ONE if min(own.values()) > 0 else -ONE, rows[min(own)].form)]) if len(own) == 1 else form
            )
            gamble = [unit.get(min(each), ZERO) + unit.get(CONSTANT, ZERO) for each in self.x]
            stake = magnitude(min(own.values())) if len(own) == 1 else ONE
            bets.append(_Bet(stake, gamble, any(rows[k].relation == ">" for k in own)))
        stakes = [bet.stake for bet in bets if isinstance(bet.stake, fmpq)]
        scale = fmpq(math.lcm(*(int(x.q) for x in stakes)), math.gcd(*(int(x.p) for x in stakes))) if stakes else ONE
        scale = scale if all(stake * scale <= 1000 for stake in stakes) else ONE / max(stakes)
        return [_Bet(bet.stake * scale, bet.gamble, bet.strict) for bet in bets]

    def _book_text(self, bets: Sequence[_Bet], net: Sequence[Real], loss: Real) -> list[Block]:
        rows = tuple((str(k), notation.number(bet.stake), self._bet_text(bet.gamble)) for k, bet in enumerate(bets, 1))
        blocks: list[Block] = [
            "a Dutch book: each statement commits its maker to a bet",
            Table(("", "stake", "bet"), rows),
        ]
        if loss:
            exactly = "exactly" if min(net) == max(net) else "at least"
            return [*blocks, f"sure loss: together these bets lose {exactly} {notation.number(loss)}, whatever happens"]
        favoured = ", ".join(str(k) for k, bet in enumerate(bets, 1) if bet.strict)
        return [
            *blocks,
            f"no gain: together these bets win nothing, whatever happens, yet bet {favoured} was said to be favourable",
        ]

    def _event(self, cells: Sequence[int]) -> str:
        algebra = self.credal.algebra
        return self.stage.worlds.describe(frozenset().union(*(algebra.cells[k] for k in cells)))

    def _bet_text(self, gamble: Sequence[Real]) -> str:
        levels: list[tuple[Real, list[int]]] = []
        for cell, payoff in enumerate(gamble):
            level = next((cells for value, cells in levels if value == payoff), None)
            if level is None:
                levels.append((payoff, level := []))
            level.append(cell)
            if len(levels) > _MOST_COLUMNS:
                return f"take the gamble {notation.vector(gamble)}"
        levels.sort(key=lambda level: level[0], reverse=True)
        if len(levels) == 1:
            return f"{_outcome(levels[0][0])} whatever happens"
        return "; ".join(f"{_outcome(payoff)} if {self._event(cells)}" for payoff, cells in levels if payoff)


def _outcome(payoff: Real) -> str:
    return f"{'lose' if payoff < 0 else 'win'} {notation.number(magnitude(payoff))}"
