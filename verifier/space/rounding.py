"""Totals that miss 100%: rescaled if rounding explains them, and else refused with the likely cause."""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpq

from verifier.core.approximation import approximate
from verifier.core.decimals import write_decimal
from verifier.core.numbers import ZERO
from verifier.tables.panel import Entry, Reply, fault, option, quoted
from verifier.tables.ranges import read_range

_USUAL_MISS = fmpq(1, 50)  # the worst row in the ECB's rounds misses by 1.89%


def without_rounding(reply: Reply, exhaustive: bool, tolerance: fmpq) -> tuple[Entry, ...]:
    """For probabilities of disjoint events. Unless they are `exhaustive`, a shortfall belongs to the other worlds."""
    total = _total(reply)
    if total == 1 or not (exhaustive or 1 < total <= 1 + tolerance):
        return reply.entries
    if abs(total - 1) > tolerance or not total:
        written = write_decimal(100 * total)
        shown = written if len(written) < 10 and "/" not in written else f"about {approximate(100 * total)}"
        message = f"the probabilities of {quoted(reply.label)} total {shown}%, not 100%"
        raise fault(message, _remedy(reply, total, tolerance), reply.span)
    return tuple(x._replace(lower=x.lower / total, upper=x.upper / total) for x in reply.entries)


def _total(reply: Reply) -> fmpq:
    return sum((entry.lower for entry in reply.entries), ZERO)


def _remedy(reply: Reply, total: fmpq, tolerance: fmpq) -> str:
    stated = [entry for entry in reply.entries if entry.lower]
    whole_points = all((100 * entry.lower).q == 1 for entry in stated)
    if not total:
        return f"if this is no reply, delete it or give {option('exclude', reply.label)}"
    if abs(total - 1) <= max(_USUAL_MISS, fmpq(len(stated), 200) * whole_points):
        return f"correct them, or allow more than {write_decimal(100 * tolerance)}% for rounding with `--tolerance`"
    if any(read_range(entry.heading) for entry in stated):
        return "correct them" + ", or add a bin for the rest" * (total < 1)
    more = ", or add the missing outcomes as `other` or with `--worlds`" * (total < 1)
    return f"correct them{more}; if each event is a yes-or-no question of its own, give `--read-as questions`"


def require_no_stray_column(replies: Sequence[Reply], tolerance: fmpq) -> None:
    """Refuses a column such as an age or a session's number, without which every row totals exactly 100%."""
    suspects: set[str] | None = None
    for reply in replies:
        excess = _total(reply) - 1
        if excess <= 0 or len(reply.entries) < 3 or (len(replies) == 1 and excess <= tolerance):
            return
        own = {x.heading for x in reply.entries if x.precise and x.lower == excess and x.named_at != x.span}
        if not (suspects := own if suspects is None else suspects & own):
            return
    heading = min(suspects or ())
    message = f"the rows total 100% without the column {quoted(heading)}, so it seems to be no outcome"
    remedy = (
        f"give {option('by', heading)} if it tells questions apart, or else {option('column', f'ignore={heading}')}"
    )
    raise fault(message, remedy, replies[0].entries[0].named_at)
