"""Figures as SVG, PDF or PNG. Each set has a hatching and a marker of its own as well as a colour."""

from __future__ import annotations

import io
import math
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure as Page
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.transforms import offset_copy

from verifier.core.figures import Bar, Chart, Edge, Figure, Plane, Point, Shape, Triangle
from verifier.report.text import safe

_INK, _FAINT = "#1c2128", "#d5d9de"
_SETTINGS: dict[str, Any] = {
    "text.parse_math": False,  # a `$` in a name stays a `$`
    "font.size": 10,
    "text.color": _INK,
    "hatch.linewidth": 0.6,
    "legend.frameon": False,
    "svg.hashsalt": "cocredo",  # one figure gives one file, byte for byte
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}
_UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
_DASHED = (0, (2.4, 1.8))
_settings_lock = threading.Lock()  # matplotlib's settings are global


class _Style(NamedTuple):
    colour: str
    hatch: str
    marker: Any


_STYLES = [
    _Style("#0072b2", "///", "o"),
    _Style("#d55e00", "\\\\\\", "s"),
    _Style("#00845f", "..", "^"),
    _Style("#8f4ba8", "||", "D"),
    _Style("#9a6d00", "--", "v"),
    _Style("#3d4651", "xx", "P"),
    _Style("#c2417f", "++", "X"),
    _Style("#2a93b8", "oo", "p"),
]


def render(figure: Figure, form: str) -> bytes:
    """`form` is `svg`, `pdf` or `png`. The user's own matplotlib settings are neither used nor changed."""
    stream = io.BytesIO()
    with _settings_lock, matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        if form == "svg":  # the viewer's fonts draw the text
            warnings.filterwarnings("ignore", "Glyph .* missing from")
        page = Page()
        axes = page.add_axes((0, 0, 1, 1))
        if isinstance(figure, Chart):
            _chart(page, axes, figure)
        else:
            page.set_size_inches(4, 4 if isinstance(figure, Plane) else 3.75)
            place = _plane(axes, figure) if isinstance(figure, Plane) else _triangle(axes, figure)
            _legend(axes, _shapes(axes, figure.shapes, place), figure.notes, 0.45 * isinstance(figure, Plane))
        page.savefig(stream, format=form, dpi=200, bbox_inches="tight", pad_inches=0.15, metadata=_UNDATED[form])
    return stream.getvalue()


def _label(text: str, most: int = 56) -> str:
    shown = safe(text)
    return shown if len(shown) <= most else f"{shown[: most - 13]}…{shown[-12:]}"


def _in_triangle(point: Point) -> Point:
    """The first world is at the top, the second at the left and the third at the right."""
    return 1 - point[0] / 2 - point[1], point[0] * math.sqrt(3) / 2


def _triangle(axes: Axes, figure: Triangle) -> Callable[[Point], Point]:
    corners = [_in_triangle(corner) for corner in ((1, 0), (0, 1), (0, 0))]
    for level in (0.25, 0.5, 0.75):
        for ends in (((level, 0), (level, 1 - level)), ((0, level), (1 - level, level)), ((level, 0), (0, level))):
            axes.plot(*zip(*map(_in_triangle, ends), strict=True), color=_FAINT, linewidth=0.6, zorder=0)
        axes.annotate(
            f"{level * 4:.0f}/4".replace("2/4", "1/2"), _in_triangle((level, 1 - level)), (-7, 0),
            textcoords="offset points", ha="right", va="center", fontsize=8, color="#59636e",
        )  # fmt: skip
    axes.add_patch(Polygon(corners, fill=False, edgecolor="#aab1b9", linewidth=0.8, zorder=0))
    for world, corner, rise in zip(figure.worlds, corners, (14, -16, -16), strict=True):
        axes.annotate(_label(world, 28), corner, (0, rise), textcoords="offset points", ha="center", va="center")
    axes.set(xlim=(-0.05, 1.05), ylim=(-0.09, 0.94), aspect="equal")
    axes.set_axis_off()
    return _in_triangle


def _plane(axes: Axes, figure: Plane) -> Callable[[Point], Point]:
    axes.axhline(0, color="#aab1b9", linewidth=0.8, zorder=0)
    axes.axvline(0, color="#aab1b9", linewidth=0.8, zorder=0)
    across, up = (f"payoff if {_label(world, 40)}" for world in figure.worlds)
    span = -figure.reach, figure.reach
    axes.set(xlim=span, ylim=span, aspect="equal", xlabel=across, ylabel=up)
    axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
    axes.spines[:].set_color(_FAINT)
    return lambda point: point


def _mark(style: _Style, included: bool = True, size: float = 8) -> dict[str, Any]:
    fill, rim = (style.colour, "white") if included else ("white", style.colour)
    return {"marker": style.marker, "mfc": fill, "mec": rim, "mew": 0.7 if included else 1.2, "ms": size, "ls": "none"}


def _fills(style: _Style) -> list[dict[str, Any]]:
    """Tint and hatching are two patches, since in an SVG a hatching is as faint as the tint under it."""
    return [
        {"facecolor": to_rgba(style.colour, 0.12), "linewidth": 0},
        {"fill": False, "edgecolor": to_rgba(style.colour, 0.5), "hatch": style.hatch, "linewidth": 0},
    ]


def _shapes(axes: Axes, shapes: Sequence[Shape], place: Callable[[Point], Point]) -> list[tuple[Artist, str]]:
    """Draws them, and gives their entries for the legend."""
    entries: list[tuple[Artist, str]] = []
    _dots(axes, shapes, place)
    for position, (shape, style) in enumerate(zip(shapes, _STYLES, strict=False)):
        if shape.areas:  # as one path, so that overlapping pieces are not darker
            pieces = [Path([*map(place, area), (0, 0)], closed=True) for area in shape.areas]
            for fill in _fills(style):
                axes.add_patch(PathPatch(Path.make_compound_path(*pieces), zorder=1, **fill))
        # Earlier sets are drawn wider, so that later ones on top of them hide nothing.
        depth = (len(shapes) - 1 - position) / max(len(shapes) - 1, 2)
        for edge in shape.edges:
            _edge(axes, edge._replace(start=place(edge.start), end=place(edge.end)), style, 1.5 + 1.6 * depth)
        is_empty = not (shape.areas or shape.edges or shape.dots)
        entries.append((_sample(shape, style), _label(shape.label) + " (empty)" * is_empty))
    if any(not edge.included for shape in shapes for edge in shape.edges):
        entries.append((Line2D([], [], color=_INK, linestyle=_DASHED), "border not in the set"))
    if any(not dot.included for shape in shapes for dot in shape.dots):
        entries.append((Line2D([], [], **_mark(_Style(_INK, "", "o"), False)), "hollow: point not in the set"))
    return entries


def _dots(axes: Axes, shapes: Sequence[Shape], place: Callable[[Point], Point]) -> None:
    """Marks at one point are nested, with the hollow ones outermost."""
    stacks: dict[Point, list[tuple[bool, _Style]]] = {}
    for shape, style in zip(shapes, _STYLES, strict=False):
        for at, included in shape.dots:
            stacks.setdefault(at, []).append((included, style))
    for at, stack in stacks.items():
        for position, (included, style) in enumerate(sorted(stack, key=lambda mark: mark[0]), 1):
            size = 8.5 + (len(stack) - position) * min(5.5, 14 / len(stack))
            axes.plot(*place(at), zorder=5, clip_on=False, **_mark(style, included, size))


def _edge(axes: Axes, edge: Edge, style: _Style, width: float) -> None:
    """A dashed edge is moved a hair into its set, so that it stays legible along the solid edge of a neighbour."""
    xs, ys = zip(edge.start, edge.end, strict=True)
    if edge.included:
        axes.plot(xs, ys, color=style.colour, linewidth=width, zorder=3)
        return
    angle, shift = math.atan2(ys[1] - ys[0], xs[1] - xs[0]), 2.2 * edge.inside
    moved = offset_copy(
        axes.transData, axes.get_figure(True), -shift * math.sin(angle), shift * math.cos(angle), "points"
    )
    axes.add_line(Line2D(xs, ys, color=style.colour, linewidth=1.8, linestyle=_DASHED, zorder=4, transform=moved))


def _sample(shape: Shape, style: _Style) -> Artist:
    if shape.areas:
        return Patch(facecolor="white", edgecolor=style.colour, hatch=style.hatch)
    if shape.edges:
        return Line2D([], [], color=style.colour, marker=style.marker)
    return Line2D([], [], **_mark(style)) if shape.dots else Patch(visible=False)


def _legend(axes: Axes, entries: list[tuple[Artist, str]], notes: Sequence[str], drop: float) -> None:
    """It hangs `drop` inches below the axes."""
    entries = [*entries, *((Patch(visible=False), _label(note, 90)) for note in notes)]
    if entries:
        anchor = 0.5, -drop / axes.get_window_extent().height * axes.figure.dpi
        legend = axes.legend(
            [handle for handle, _ in entries], ["x"] * len(entries), loc="upper center", bbox_to_anchor=anchor,
            handlelength=2.4, handleheight=1.2,
        )  # fmt: skip
        for text, (_, label) in zip(legend.get_texts(), entries, strict=True):
            text.set_text(label)  # set late, since a legend drops labels that start with `_`


def _chart(page: Page, axes: Axes, figure: Chart) -> None:
    step = len(figure.series) + 0.8  # lines for each row
    lines = step * max(len(figure.rows), 1)
    page.set_size_inches(3.6, 0.17 * lines)
    low, high = _range(figure)
    for position, (series, style) in enumerate(zip(figure.series, _STYLES, strict=False)):
        for row, bar in enumerate(series.bars):
            _bar(axes, bar, row * step + position + 0.9, style, (low, high))
    for row in range(0, len(figure.rows), 2):
        axes.axhspan(row * step, (row + 1) * step, color="#f1f3f5", zorder=0)
    axes.set_yticks([(row + 0.5) * step for row in range(len(figure.rows))], [_label(x, 40) for x in figure.rows])
    axes.set(xlim=(low, high), ylim=(lines, 0), xlabel="probability" if figure.probabilities else "value")
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color=_FAINT, linewidth=0.6)
    axes.spines[:].set_color(_FAINT)
    pairs = zip(figure.series if figure.probabilities else (), _STYLES, strict=False)
    _legend(axes, [(Line2D([], [], **_mark(style)), _label(each.label)) for each, style in pairs], figure.notes, 0.45)


def _range(figure: Chart) -> tuple[float, float]:
    stretches = [stretch for series in figure.series for bar in series.bars for stretch in bar.stretches]
    ends = [end for stretch in stretches for end in stretch[:2] if end is not None] or [0.0, 1.0]
    low, high = (0.0, max(ends) if len(figure.rows) > 8 else 1.0) if figure.probabilities else (min(ends), max(ends))
    margin = (high - low) * (0.04 if figure.probabilities else 0.15) or abs(high) or 1
    return low - margin, high + margin


def _bar(axes: Axes, bar: Bar, height: float, style: _Style, rim: tuple[float, float]) -> None:
    for low, high, low_included, high_included in bar.stretches:
        ends = rim[0] if low is None else low, rim[1] if high is None else high
        axes.plot(ends, (height, height), color=style.colour, linewidth=2.2)
        for end, included in ((low, low_included), (high, high_included)):
            if end is not None:
                axes.plot(end, height, **_mark(style, included, 7.5 if included else 6))
    axes.annotate(
        _label(bar.text, 36), (rim[1], height), (5, 0), textcoords="offset points", va="center", fontsize=8,
        annotation_clip=False,
    )  # fmt: skip
