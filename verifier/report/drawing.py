"""A drawing is a list of paths and labels, in points, with y running down. It is saved as SVG, PDF or PNG."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal

from verifier.core.figures import Point
from verifier.report.lines import safe, width

INK, MUTED, RULE, FAINT = "#1c2128", "#59636e", "#aab1b9", "#d5d9de"
_MARGIN = 10
_FONTS = "DejaVu Sans, Helvetica, Arial, sans-serif"

Pieces = Sequence[Sequence[Point]]
Box = tuple[float, float, float, float]  # left, top, width and height


@dataclass(frozen=True)
class Path:
    """Lines, or polygons if `fill` is given. Only what lies within the polygons of `clip` shows, if there are any."""

    pieces: Pieces
    stroke: str | None = None
    width: float = 1
    fill: str | None = None
    opacity: float = 1
    dashes: tuple[float, ...] = ()
    clip: Pieces = ()


@dataclass(frozen=True)
class Label:
    """One line of text, whose middle is at the height of `at`. A `turned` one reads upwards."""

    at: Point
    text: str
    anchor: Literal["start", "middle", "end"] = "start"
    size: float = 10
    colour: str = INK
    turned: bool = False

    @property
    def baseline(self) -> Point:
        (x, y), drop = self.at, 0.35 * self.size
        return (x + drop, y) if self.turned else (x, y + drop)


Drawing = Sequence[Path | Label]  # later ones lie on top


def text_width(text: str, size: float = 10) -> float:
    """An estimate on the wide side, since the viewer's fonts set the text."""
    return size * sum(
        0.4 if c in " .,:;'!|()[]/fijlrtI" else 1 if c in "mwMW@%…" else 0.65 if "0" <= c <= "9" or "a" <= c <= "z"
        else 0.8 if width(c) == 1 else 0.55 * width(c)
        for c in safe(text)
    )  # fmt: skip


def shortened(text: str, most: int) -> str:
    shown = safe(text)
    return shown if len(shown) <= most else f"{shown[: most - 13]}…{shown[-12:]}"


def rectangle(left: float, top: float, across: float, down: float) -> list[Point]:
    return [(left, top), (left, top + down), (left + across, top + down), (left + across, top)]


def ticks(low: float, high: float, most: int = 6) -> list[tuple[float, str]]:
    """Round values from `low` to `high`, each with its text."""
    if not 1e-300 < (least := high / most - low / most) < math.inf:
        return []
    power = math.floor(math.log10(least))
    step = next(factor * 10.0**power for factor in (1, 2, 5, 10) if factor * 10.0**power >= least)
    values = [k * step for k in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]
    return [(value, f"{value:.12g}".replace("-", "−")) for value in values]


def bounds(drawing: Drawing) -> Box:
    """The page, which holds everything with a margin."""
    xs, ys = zip(*[point for item in drawing for point in _extent(item)] or [(0, 0)], strict=True)
    left, top = math.floor(min(xs)) - _MARGIN, math.floor(min(ys)) - _MARGIN
    return left, top, math.ceil(max(xs)) + _MARGIN - left, math.ceil(max(ys)) + _MARGIN - top


def _extent(item: Path | Label) -> Iterator[Point]:
    if isinstance(item, Path):
        yield from (point for piece in item.clip or item.pieces for point in piece)
        return
    (x, y), length = item.at, text_width(item.text, item.size)
    start = -length * ("start", "middle", "end").index(item.anchor) / 2
    for along, aside in ((start, -item.size / 2), (start + length, item.size / 2)):
        yield (x + aside, y - along) if item.turned else (x + along, y + aside)


def svg(drawing: Drawing) -> str:
    left, top, across, down = bounds(drawing)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{across}pt" height="{down}pt" '
        f'viewBox="{left} {top} {across} {down}" font-family="{_FONTS}" stroke-linejoin="round">',
        f'<rect x="{left}" y="{top}" width="{across}" height="{down}" fill="white"/>',
        *(_path(item) if isinstance(item, Path) else _label(item) for item in drawing),
    ]
    return "\n".join([*lines, "</svg>", ""])


def _number(value: float) -> str:
    return f"{round(value, 2) + 0:g}"


def _outline(pieces: Pieces, closed: bool) -> str:
    return "".join("M" + "L".join(f"{_number(x)} {_number(y)}" for x, y in piece) + "Z" * closed for piece in pieces)


def _tag(name: str, attributes: dict[str, str | float | None]) -> str:
    texts = {key: value if isinstance(value, str) else _number(value) for key, value in attributes.items() if value}
    return f"<{name}" + "".join(f' {key}="{escape(text)}"' for key, text in texts.items())


def _path(path: Path) -> str:
    window = _outline(path.clip, closed=True)
    name = "c" + hashlib.sha256(window.encode()).hexdigest()[:12]  # a notebook puts many pictures in one page
    attributes: dict[str, str | float | None] = {
        "d": _outline(path.pieces, closed=bool(path.fill)),
        "fill": path.fill or "none",
        "stroke": path.stroke,
        "stroke-width": path.stroke and path.width,
        "stroke-dasharray": " ".join(map(_number, path.dashes)),
        "opacity": path.opacity if path.opacity < 1 else None,
        "clip-path": window and f"url(#{name})",
    }
    return (window and f'<clipPath id="{name}"><path d="{window}"/></clipPath>') + _tag("path", attributes) + "/>"


def _label(label: Label) -> str:
    x, y = map(_number, label.baseline)
    attributes: dict[str, str | float | None] = {
        "x": x,
        "y": y,
        "font-size": label.size,
        "fill": label.colour,
        "text-anchor": label.anchor,
        "transform": f"rotate(-90 {x} {y})" if label.turned else None,
    }
    return f"{_tag('text', attributes)}>{escape(safe(label.text), quote=False)}</text>"
