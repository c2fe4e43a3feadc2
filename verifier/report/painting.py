"""A drawing as PDF or PNG. matplotlib only paints the paths and labels, where the drawing has put them."""

from __future__ import annotations

import io
import threading
import warnings
from typing import Any

import matplotlib.path
import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.transforms import Affine2D

from verifier.report.drawing import Drawing, Label, Pieces, bounds
from verifier.report.lines import safe

_SETTINGS: dict[str, Any] = {"text.parse_math": False, "lines.scale_dashes": False, "pdf.fonttype": 42}
_UNDATED: dict[str, dict[str, Any]] = {"pdf": {"CreationDate": None}, "png": {}}
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}
_POINTS = 72  # in an inch
_settings_lock = threading.Lock()  # matplotlib's settings are global


def paint(drawing: Drawing, form: str) -> bytes:
    """The user's own matplotlib settings are neither used nor changed."""
    stream, (left, top, across, down) = io.BytesIO(), bounds(drawing)
    with _settings_lock, matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        page = Figure(figsize=(across / _POINTS, down / _POINTS))
        place = Affine2D().translate(-left, -top - down).scale(1 / across, -1 / down) + page.transFigure
        for level, item in enumerate(drawing):
            if isinstance(item, Label):
                page.text(
                    *item.baseline, safe(item.text), transform=place, zorder=level, size=item.size, color=item.colour,
                    ha=_ALIGNMENTS[item.anchor], rotation=90 * item.turned, rotation_mode="anchor",
                )  # fmt: skip
            elif item.pieces:
                patch = PathPatch(
                    _outline(item.pieces, closed=bool(item.fill)), transform=place, zorder=level, alpha=item.opacity,
                    facecolor=item.fill or "none", edgecolor=item.stroke or "none", linewidth=item.width,
                    linestyle=(0, item.dashes) if item.dashes else "solid", joinstyle="round",
                )  # fmt: skip
                page.add_artist(patch)
                if item.clip:
                    patch.set_clip_path(_outline(item.clip, closed=True), place)
        page.savefig(stream, format=form, dpi=200, metadata=_UNDATED[form])
    return stream.getvalue()


def _outline(pieces: Pieces, closed: bool) -> matplotlib.path.Path:
    paths = (matplotlib.path.Path([*piece, piece[0]] if closed else piece, closed=closed) for piece in pieces)
    return matplotlib.path.Path.make_compound_path(*paths)
