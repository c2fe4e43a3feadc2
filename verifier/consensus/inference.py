"""The worlds or the quantity that some tables speak of."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import cache

from flint import fmpq

from verifier.consensus.settings import Settings
from verifier.core.decimals import write_decimal
from verifier.core.errors import Code, InputError
from verifier.ground.opinions import neighbours, percent_signs, ranges_of
from verifier.ground.phrases import ends, leaves, pieces
from verifier.ground.worlds import Scale, Worlds
from verifier.lang.syntax import Space
from verifier.tables.cells import NUMBER, plain, read_number, require_plain_marks
from verifier.tables.panel import Entry, Layout, Panel, Range, fault, listed, quoted
from verifier.tables.ranges import Written, read_range
from verifier.tables.rows import likeness, tidy

MOST_WORLDS = 5_000
# A name such as `<10 mm` must not pass for a category: categories exclude each other, and ranges need not.
_LIKE_A_RANGE = re.compile(
    rf"[<>]|^[\[(] ?{NUMBER} ?[,;]|^\W?{NUMBER} ?\S* ?(?:to |-) ?\W?[0-9]|^(?:below|under|above|over) \W?[0-9]",
    re.IGNORECASE,
)


def infer_worlds(panels: Sequence[Panel], asked: Sequence[str], settings: Settings) -> tuple[Worlds, list[str]]:
    """The worlds, cut also by the events asked about, and notes on what was assumed."""
    if not any(reply.entries for panel in panels for reply in panel.replies):
        raise fault("no expert gives any number", "fill in the table", panels[0].header)
    entries = [entry for panel in panels for entry in panel.mentions()]
    if settings.worlds is not None:
        if settings.quantity or settings.step:
            raise fault("`--worlds` excludes `--quantity` and `--step`", "give categories or a quantity", None)
        return _named(_listed_worlds(settings.worlds)), []
    ranged = [entry for entry in entries if _is_ranged(entry)]
    if ranged or settings.quantity or settings.step:
        return _scale(panels, entries, asked, settings)
    names = _categories(entries)
    note = f"took the possibilities to be {listed(names)} and no other; `--worlds` lists more"
    return _named(names), [note]


def _is_ranged(entry: Entry) -> bool:
    try:
        return isinstance(entry.event, Range) or all(map(read_range, leaves(entry.event, read_range)))
    except InputError as error:
        error.span = entry.named_at
        raise


def _require_few(count: int) -> None:
    if count > MOST_WORLDS:
        message = f"the tables tell {count:,} possibilities apart, which is past the limit of {MOST_WORLDS:,}"
        raise InputError(Code.LIMIT, message, "merge categories, or round the bounds with `--step`")


def _named(names: list[str]) -> Worlds:
    _require_few(len(names))
    return Worlds(len(names), tuple(names))


def _listed_worlds(text: str) -> list[str]:
    names = [name for name in map(tidy, text.split(";" if ";" in text else ",")) if name]
    if not names or len(set(names)) < len(names):
        raise fault("`--worlds` needs distinct names", 'list them as `--worlds "rain, snow, dry"`', None)
    return names


def _categories(entries: list[Entry]) -> list[str]:
    """In the order and spelling of their first mention. `not rain` is a category only if all else is `rain`."""
    names: dict[str, str] = {}
    for entry in entries:
        for name in _mentions(entry.heading):
            if _LIKE_A_RANGE.search(plain(name)):
                remedy = "write ranges as `<1`, `1 to 1.9` or `[2, 3)`, with no unit; or list categories in `--worlds`"
                raise fault(f"{quoted(name)} looks like a range, but cannot be read as one", remedy, entry.named_at)
            if (first := names.setdefault(likeness(name), name)).casefold() != name.casefold():
                message = f"{quoted(name)} is nearly the same as {quoted(first)}"
                raise fault(message, "spell a category in one way, or list both in `--worlds`", entry.named_at)
    positive = [name for key, name in names.items() if not (key.startswith("not ") and key[4:] in names)]
    return positive if len(positive) > 1 else list(names.values())


def _mentions(heading: str) -> Iterator[str]:
    braced = heading.startswith("{") and heading.endswith("}")
    for piece in pieces(heading[1:-1], ",") if braced else pieces(heading, "or"):
        yield piece[1:-1] if re.fullmatch("`[^`]+`", piece) else piece


def _scale(
    panels: Sequence[Panel], entries: list[Entry], asked: Sequence[str], settings: Settings
) -> tuple[Scale, list[str]]:
    require_plain_marks(((text, None) for text in asked), ".")
    _require_same_unit(panels, entries, asked)
    questions = _written(asked)
    headings = _written([entry.heading for entry in entries if isinstance(entry.event, str) and _is_ranged(entry)])
    names = (settings.quantity, settings.series and settings.series.lower(), *(x.name for x in headings + questions))
    step, notes = _step(panels, settings)
    space = Space("quantity", (tidy(next(filter(None, names), "x")),), panels[0].header, step)
    ranges = [values for entry in entries for values in ranges_of(entry)] + [each.values for each in questions]
    blank = Scale(space, ())
    cuts = {cut for values in ranges for cut in ends(blank, values) if cut}
    _require_few(len(cuts) + 1)
    return Scale(space, cuts), notes


def _written(texts: Sequence[str]) -> list[Written]:
    return [written for text in texts for leaf in leaves(text, read_range) if (written := read_range(leaf))]


def _require_same_unit(panels: Sequence[Panel], entries: list[Entry], asked: Sequence[str]) -> None:
    """`2%` is 0.02, which is not what someone means who asks about a table of bare percentages."""
    stated = percent_signs([entry.heading for entry in entries])
    for panel in panels:
        if panel.layout is Layout.SURVEY:
            stated[False] = panel.replies[0].entries[-1].heading
    signs = percent_signs(asked) | stated
    if len(signs) > 1:
        message = f"{quoted(signs[True])} has a percent sign, but {quoted(signs[False])} has none"
        spans = [entry.named_at for entry in entries if entry.heading in stated.values()]
        remedy = "write the bounds of all tables and events alike, since `2%` is 0.02"
        raise fault(message, remedy, spans[-1] if len(stated) > 1 else None)


def _step(panels: Sequence[Panel], settings: Settings) -> tuple[fmpq | None, list[str]]:
    """Bins such as `1.0 to 1.4` and `1.5 to 1.9` show a step: a gap of one unit in the last decimal place used."""
    if settings.step is not None:
        number = read_number(settings.step.strip())
        if number is None or number.value <= 0 or "/" in write_decimal(number.meant):
            raise fault(f"the step {quoted(settings.step)} is not a positive decimal", "give one such as 0.1", None)
        return number.meant, []
    if any(panel.layout is Layout.SURVEY for panel in panels):
        return fmpq(1, 10), []
    read, bounds, gaps = cache(read_range), set[fmpq](), set[fmpq]()
    for reply in (reply for panel in panels if panel.layout is Layout.EVENTS for reply in panel.replies):
        own = [(written.values, entry) for entry in reply.entries if (written := read(entry.heading))]
        bounds |= {end for values, _ in own for end in (values.low, values.high) if end is not None}
        for (below, _), (above, _) in neighbours(own):
            if below.high_included and above.low_included and below.high is not None and above.low is not None:
                gaps.add(above.low - below.high)
    units = (fmpq(1, 10**places) for places in range(13))
    step = next((unit for unit in units if all((bound / unit).q == 1 for bound in bounds)), None)
    if step is None or step not in gaps:
        return None, []
    return step, [f"took the values to come in steps of {write_decimal(step)}, as the ranges do; `--step` sets another"]
