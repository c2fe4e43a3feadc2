"""A picture of the findings: the bounds for each cell and, for a quantity, the band of cumulative probability."""

from __future__ import annotations

import io
import warnings
from bisect import bisect_right
from typing import Any

import matplotlib
from flint import fmpq
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from verifier.consensus.credal import Bounds
from verifier.consensus.findings import Findings
from verifier.consensus.pools import Answer
from verifier.consensus.text import asked, counted
from verifier.core.errors import Code, InputError
from verifier.ground.worlds import Scale
from verifier.report.text import safe

_COLOURS = {"hull": "#c4d7ea", "average": "#17507f", "intersection": "#e08a00"}
_MOST_LABELS = 60
_FAR = fmpq(10) ** 300  # floats end soon after
_STYLE: Any = {"text.parse_math": False, "text.usetex": False, "font.size": 10, "svg.hashsalt": "cocredo"}


def draw(findings: Findings, form: str) -> bytes:
    """`form` is png, svg or pdf."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        stream = io.BytesIO()
        figure(findings).savefig(stream, format=form, dpi=130)
    return stream.getvalue()


def figure(findings: Findings) -> Figure:
    scale, events = findings.assembly.worlds, findings.events
    banded = isinstance(scale, Scale) and bool(findings.cumulative)
    heights = [min(len(findings.cells), _MOST_LABELS) + 1, *([len(events) + 0.5] if events else [])]
    size = (13.0 if banded else 8.5), max(5.0 if banded else 3.4, 1.9 + 0.6 * bool(events) + 0.25 * sum(heights))
    picture = Figure(figsize=size, layout="constrained")
    grid = picture.add_gridspec(len(heights), 1 + banded, height_ratios=heights)
    _bars(picture.add_subplot(grid[0, 0]), findings.cells, "Each cell, from its lower to its upper probability")
    if events:
        _bars(picture.add_subplot(grid[1, 0]), events, "Events asked about")
    if banded and isinstance(scale, Scale):
        _band(picture.add_subplot(grid[:, 1]), findings.cumulative, scale)
    sources = _short(", ".join(source.title for source in findings.assembly.sources), 100 if banded else 50)
    picture.suptitle(f"{counted(len(findings.names), 'expert')} in {sources}", size=12)
    picture.legend(handles=_legend(findings), loc="outside lower center", ncols=3, frameon=False)
    return picture


def _short(text: str, most: int) -> str:
    text = safe(text)
    return text if len(text) <= most else text[: most - 1] + "…"


def _legend(findings: Findings) -> list[Patch]:
    labels = {
        "hull": "hull and union: anyone's view",
        "average": "weighted average" if findings.assembly.weighted else "average",
        "intersection": "intersection: suits everyone",
    }
    missing = {"intersection": "no intersection: the numbers conflict"} if findings.group else {}
    missing |= {"average": "no average: an expert is incoherent"} if findings.incoherent else {}
    return [Patch(color="none" if x in missing else _COLOURS[x], label=(labels | missing)[x]) for x in labels]


def _frame(axes: Axes, title: str) -> None:
    axes.set_title(title, loc="left", size=11)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_axisbelow(True)


def _bars(axes: Axes, answers: list[Answer], title: str) -> None:
    """A bar has an outline, so that a single value still shows as a line."""
    shared = any(answer.intersection for answer in answers)
    shapes = {"hull": (0, 0.8), "average": (-0.17 * shared, 0.3), "intersection": (0.17, 0.3)}
    for rule, (shift, height) in shapes.items():
        rows = [(row, bounds) for row, answer in enumerate(answers) if (bounds := answer.pools[rule])]
        widths, lefts = [float(x.upper - x.lower) for _, x in rows], [float(x.lower) for _, x in rows]
        outline = 2 if rule != "hull" and len(answers) <= _MOST_LABELS else 0.5
        colour = _COLOURS[rule]
        axes.barh([row + shift for row, _ in rows], widths, height, lefts, color=colour, ec=colour, lw=outline)
    labelled = range(0, len(answers), -(-len(answers) // _MOST_LABELS))
    labels = (_short(asked(answers[row]), 48).replace("<=", "≤").replace(">=", "≥") for row in labelled)
    axes.set_yticks(labelled, labels)
    axes.set(xlim=(-0.01, 1.01), ylim=(len(answers) - 0.4, -0.6))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color="#e6e6e6")
    _frame(axes, title)


def _band(axes: Axes, answers: list[Answer], scale: Scale) -> None:
    """Between two boundaries, P(x <= t) lies from its lower bound at the first to its upper bound at the second."""
    places = [_coordinate(scale.cuts[len(answer.question.event) - 1][0]) for answer in answers]
    margin = (places[-1] - places[0]) / 12 or 1
    edges = [places[0] - margin, *places, places[-1] + margin]
    # With a step, the last value below a boundary is one step down, and from there on the bounds at the boundary hold.
    step = _coordinate(scale.step) if scale.step else 0
    for rule, colour in _COLOURS.items():
        bounds: list[Bounds] = [x for answer in answers if (x := answer.pools[rule])]
        if bounds:
            lower, upper = [0.0, *(float(x.lower) for x in bounds)], [*(float(x.upper) for x in bounds), 1.0]
            starts = [edges[0] - step, *(place - step for place in places), edges[-1]]
            grid = sorted({*starts, *edges})
            floor = [lower[bisect_right(starts, x, hi=len(lower)) - 1] for x in grid]
            ceiling = [upper[max(bisect_right(edges, x, hi=len(upper)) - 1, 0)] for x in grid]
            axes.fill_between(grid, floor, ceiling, step="post", color=colour, lw=1.2)
    name = _short(scale.name, 40)
    axes.set(xlim=(edges[0], edges[-1]), ylim=(-0.01, 1.01), xlabel=name)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(color="#e6e6e6")
    _frame(axes, f"Probability that {name} is at most this value")


def _coordinate(value: fmpq) -> float:
    if abs(value) > _FAR:
        raise InputError(Code.LIMIT, "a value beyond 1e300 cannot be plotted", "use a larger unit, or drop `--plot`")
    return float(value)
