"""The worlds or the quantity that some tables speak of."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq

from verifier.commands.pool.settings import Settings
from verifier.core.decimals import write_decimal
from verifier.core.errors import Code, InputError, Span
from verifier.lang.syntax import Space
from verifier.space.opinions import is_other, ranges_of, unit_of, written_in
from verifier.space.phrases import ends, leaves, pieces
from verifier.space.scale import Scale
from verifier.space.worlds import Worlds
from verifier.tables.cells import NUMBER, plain, read_number
from verifier.tables.histograms import bins_of
from verifier.tables.panel import Entry, Layout, Panel, Range, fault, listed, quoted
from verifier.tables.questions import Key
from verifier.tables.ranges import read_range
from verifier.tables.rows import likeness, tidy

MOST_WORLDS = 5_000
# A name such as `<10 mm` must not pass for a category: categories exclude each other, and ranges need not.
_LIKE_A_RANGE = re.compile(
    rf"[<>]|^[\[(] ?{NUMBER} ?[,;]|^\W?{NUMBER} ?\S* ?(?:to |-) ?\W?[0-9]|^(?:below|under|above|over) \W?[0-9]",
    re.IGNORECASE,
)


class Inferred(NamedTuple):
    worlds: Worlds
    notes: list[str]  # what was assumed
    unit: str
    misfits: dict[str, InputError]  # the events that are in another unit


def infer_worlds(
    panels: Sequence[Panel], asked: Sequence[str], outside: Sequence[str], settings: Settings, key: Key, lenient: bool
) -> Inferred:
    """A quantity is also cut by the events asked about, and by the ranges `outside`.

    With `lenient`, the options for quantities and for categories each apply only to a question of their kind.
    """
    if not any(reply.entries for panel in panels for reply in panel.replies):
        raise fault("no expert gives any number", "fill in the table", panels[0].header)
    entries = [entry for panel in panels for entry in panel.mentions()]
    numeric = bool(settings.quantity or settings.step) and not lenient
    if settings.worlds is not None and not (lenient and any(isinstance(x.event, Range) for x in entries)):
        if numeric:
            raise fault("`--worlds` excludes `--quantity` and `--step`", "give categories or a quantity", None)
        names, notes = _listed_worlds(settings.worlds), []
    elif numeric or any(map(_is_ranged, entries)):
        return _scale(panels, entries, asked, outside, settings, key)
    else:
        names = _categories(entries)
        notes = [f"took the possibilities to be {listed(names)} and no other; `--worlds` lists more"]
    if not lenient and (settings.range or settings.quantiles):
        message = f"`--range` and `--quantile` apply to a quantity, but these are categories: {listed(names)}"
        raise fault(message, "leave them out", None)
    _require_few(len(names))
    return Inferred(Worlds(len(names), tuple(names)), notes, "", {})


def _is_ranged(entry: Entry) -> bool:
    """By itself, `25 bp` or `1st` may as well be a category."""
    if isinstance(entry.event, Range):
        return True
    try:
        found = list(map(read_range, leaves(entry.event, read_range)))
    except InputError as error:
        error.span = entry.named_at
        raise
    return all(x and not (x.values.is_point and x.unit[-1:].isalpha()) for x in found)


def _require_few(count: int) -> None:
    if count > MOST_WORLDS:
        message = f"the tables tell {count:,} possibilities apart, which is past the limit of {MOST_WORLDS:,}"
        raise InputError(Code.LIMIT, message, "merge categories, or round the bounds with `--step`")


def _listed_worlds(given: str | tuple[str, ...]) -> list[str]:
    parts = given.split(";" if ";" in given else ",") if isinstance(given, str) else given
    names = list(filter(None, map(tidy, parts)))
    if not names or len(set(names)) < len(names):
        raise fault("`--worlds` needs distinct names", 'list them as `--worlds "rain, snow, dry"`', None)
    return names


def _categories(entries: list[Entry]) -> list[str]:
    """In the order and spelling of their first mention. `not rain` is a category only if all else is `rain`.

    One event by itself is a yes-or-no question, so its opposite is added.
    """
    names: dict[str, str] = {}
    for entry in entries:
        for name in _mentions(entry.heading):
            if is_other(name) and f"`{name}`" not in entry.heading:
                names.setdefault("other", name)
                continue
            if _LIKE_A_RANGE.search(plain(name)):
                remedy = "write ranges as `<1`, `1 to 1.9` or `[2, 3)`; or list categories in `--worlds`"
                raise fault(f"{quoted(name)} looks like a range, but cannot be read as one", remedy, entry.named_at)
            if (first := names.setdefault(likeness(name), name)).casefold() != name.casefold():
                message = f"{quoted(name)} is nearly the same as {quoted(first)}"
                raise fault(message, "spell a category in one way, or list both in `--worlds`", entry.named_at)
    positive = [name for key, name in names.items() if not (key.startswith("not ") and key[4:] in names)]
    if len({likeness(entry.heading) for entry in entries}) == 1:
        return [*positive, _opposite(positive[0]) if len(positive) == 1 else "neither"]
    return positive if len(positive) > 1 else list(names.values())


def _opposite(name: str) -> str:
    if name.lower().startswith("not "):
        return name[4:]
    return {"yes": "no", "no": "yes"}.get(name.lower(), f"not {name}")


def _mentions(heading: str) -> Iterator[str]:
    braced = heading.startswith("{") and heading.endswith("}")
    for piece in pieces(heading[1:-1], ",") if braced else pieces(heading, "or"):
        yield piece[1:-1] if re.fullmatch("`[^`]+`", piece) else piece


def _scale(
    panels: Sequence[Panel],
    entries: list[Entry],
    asked: Sequence[str],
    outside: Sequence[str],
    settings: Settings,
    key: Key,
) -> Inferred:
    # The survey's labels are no ranges that `unit_of` reads, but they are bare numbers.
    stated: list[tuple[str, Span | None]] = [("0.5 to 0.9", None) for x in panels if x.layout is Layout.SURVEY]
    stated += ((entry.heading, entry.named_at) for entry in entries)
    unit = unit_of([*stated, *((text, None) for text in outside)])
    questions, misfits = [], {}
    for text in asked:
        try:
            unit_of([*stated, (text, None)])
            questions += written_in(text)
        except InputError as error:
            misfits[text] = error
    headings = [each for entry in entries if isinstance(entry.event, str) for each in written_in(entry.event)]
    series = key.get("series") if any(panel.layout is Layout.SURVEY for panel in panels) else None
    names = (settings.quantity, series, *(each.name for each in headings + questions))
    step, notes = _step(panels, settings)
    space = Space("quantity", (tidy(next(filter(None, names), "x")),), panels[0].header, step)
    ranges = [values for entry in entries for values in ranges_of(entry)]
    ranges += (each.values for each in (*questions, *(x for text in outside for x in written_in(text))))
    blank = Scale(space, ())
    cuts = {(str(cut[0]), cut[1]): cut for values in ranges for cut in ends(blank, values) if cut}
    _require_few(len(cuts) + 1)
    return Inferred(Scale(space, cuts.values()), notes, unit, misfits)


def _step(panels: Sequence[Panel], settings: Settings) -> tuple[fmpq | None, list[str]]:
    """Bins such as `1.0 to 1.4` and `1.5 to 1.9` show a step: a gap of one unit in the last decimal place used."""
    if settings.step is not None:
        number = read_number(settings.step.strip())
        if number is None or number.value <= 0 or "/" in write_decimal(number.meant):
            raise fault(f"the step {quoted(settings.step)} is not a positive decimal", "give one such as 0.1", None)
        return number.meant, []
    if any(panel.layout is Layout.SURVEY for panel in panels):
        return fmpq(1, 10), []
    bounds, gaps = set[fmpq](), set[fmpq]()
    replies = (reply for panel in panels if panel.layout is Layout.EVENTS for reply in panel.replies)
    for entries in {tuple(entry.event for entry in reply.entries): reply.entries for reply in replies}.values():
        own = bins_of(entries)
        bounds |= {end for values, _ in own for end in (values.low, values.high) if end is not None}
        for (below, _), (above, _) in pairwise(own):
            if below.high_included and above.low_included and below.high is not None and above.low is not None:
                gaps.add(above.low - below.high)
    units = (fmpq(1, 10**places) for places in range(13))
    step = next((unit for unit in units if all((bound / unit).q == 1 for bound in bounds)), None)
    if step is None or step not in gaps:
        return None, []
    return step, [f"took the values to come in steps of {write_decimal(step)}, as the ranges do; `--step` sets another"]
