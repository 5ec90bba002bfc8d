"""What the statistical plots share: axes, dots, notes, and names for the extreme cases."""

import textwrap
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox, ScaledTranslation

from linreg_teach import inputs
from linreg_teach.arithmetic import Array
from linreg_teach.errors import LinregError
from linreg_teach.plots.style import BLACK, GREY, RED

MAX_NAMES = 20
MAX_NAME_LENGTH = 24

#: Text properties that stop matplotlib from reading a name such as "US$ per A$" as mathematics.
VERBATIM: dict[str, Any] = {"parse_math": False, "usetex": False}

# Where a tag may go, in points from its anchor.
_OFFSETS = [
    (side * across, up)
    for across, height in [(5, 0), (4, 8), (8, 18), (8, 30), (30, 12), (8, 42), (40, 30), (8, 54)]
    for up in (height, -height)
    for side in (1, -1)
]


def labelled_axes(ax: Axes | None, xlabel: str, ylabel: str) -> Axes:
    """The given axes, or new ones, with their labels."""
    if ax is None:
        _, ax = plt.subplots(layout="constrained")
    elif not isinstance(ax, Axes):
        raise LinregError(f"`ax` must be one matplotlib Axes, not {type(ax).__name__}.")
    ax.set_xlabel(xlabel, **VERBATIM)
    ax.set_ylabel(ylabel, **VERBATIM)
    return ax


def draw_cases(ax: Axes, x: Array, y: Array, color: str = BLACK, marker: str = "o") -> None:
    """One dot for each case, smaller and fainter the more there are."""
    fade = lambda *steps: np.interp(np.log10(len(y)), np.log10([30, 400, 100_000]), steps)
    ax.plot(
        x,
        y,
        linestyle="none",
        marker=marker,
        markersize=fade(5.5, 4, 1.6),
        markeredgewidth=0,
        color=color,
        alpha=fade(0.85, 0.5, 0.2),
        rasterized=len(y) > 5000,
        gid="cases",
    )


def draw_zero(ax: Axes) -> None:
    """A quiet horizontal line through 0."""
    ax.axhline(0, color=GREY, linewidth=0.8, zorder=1)


def add_legend(ax: Axes, entries: dict[str, Any]) -> None:
    """A legend in the emptiest corner or, if it is too long for one, under the axes."""
    place: dict[str, Any] = {"loc": "best"}
    if len(entries) > 2:
        down = ScaledTranslation(0, -0.45, ax.figure.dpi_scale_trans)  # in inches
        place = {"loc": "upper center", "ncols": 2, "columnspacing": 1}
        place |= {"bbox_to_anchor": (0.5, 0), "bbox_transform": ax.transAxes + down}
    legend = ax.legend(entries.values(), entries, fontsize="small", frameon=False, **place)
    for text in legend.get_texts():
        text.set(**VERBATIM)


def add_note(ax: Axes, text: str) -> None:
    """Small print under the label of the horizontal axis, narrow enough for a small panel."""
    text = "\n".join(textwrap.fill(line, 38, break_on_hyphens=False) for line in text.splitlines())
    place: dict[str, Any] = {"xycoords": ax.xaxis.label, "textcoords": "offset points"}
    ax.annotate(text, (0.5, 0), (0, -3), ha="center", va="top", size="small", **place, **VERBATIM)


def check_count(label: int) -> None:
    """Refuse a number of names that can't be drawn."""
    if not inputs.is_integer(label) or not 0 <= label <= MAX_NAMES:
        raise LinregError(f"`label` is how many cases to name, 0 to {MAX_NAMES}, not {label!r}.")


def name_cases(ax: Axes, x: Array, y: Array, rows: pd.Index, score: Array, count: int) -> None:
    """Name by their row labels the `count` cases of highest positive score."""
    points = np.column_stack([x, y])
    candidates = np.flatnonzero(np.isfinite(points).all(axis=1) & (score > 0))
    extreme = candidates[np.argsort(-score[candidates], kind="stable")[:count]]
    obstacles = np.vstack([points[extreme], points[:: 1 + len(y) // 2000]])
    ax.plot(x[extreme], y[extreme], "o", color=RED, markersize=6, markeredgewidth=0, gid="named")
    for case in extreme:
        ax.add_artist(Tag(short_name(rows[case]), points[case], obstacles, gid="name"))


def short_name(label: object) -> str:
    """A label on one short line. A date at midnight loses its time, and 4.0 its zero."""
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    text = " ".join(map(str, label)) if isinstance(label, tuple) else str(label)
    text = " ".join(text.removesuffix(" 00:00:00").split())
    return text if len(text) <= MAX_NAME_LENGTH else f"{text[:14]}…{text[-9:]}"


class Tag(Annotation):
    """Text that looks for a free place near a point whenever it is drawn, at whatever size.

    It keeps clear of earlier tags, stays inside the axes and, if it can, avoids the obstacles.
    """

    def __init__(self, text: str, point: Array, obstacles: Array, **properties: Any) -> None:
        super().__init__(
            text,
            (point[0], point[1]),
            xytext=_OFFSETS[0],
            textcoords="offset points",
            arrowprops={"arrowstyle": "-", "color": GREY, "lw": 0.6, "shrinkA": 0, "shrinkB": 3},
            bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.7, "pad": 0.5},
            **{"color": BLACK, "va": "center", "size": "small", **VERBATIM, **properties},
        )
        self.set_in_layout(False)
        self._obstacles = obstacles
        self._room = Bbox.null()

    def draw(self, renderer: RendererBase) -> None:
        ax = self.axes
        assert isinstance(ax, Axes)
        dots = ax.transData.transform(self._obstacles)
        tags = [text for text in ax.texts if isinstance(text, Tag)]
        taken = [tag._room for tag in tags[: tags.index(self)]]

        def cost(offset: tuple[int, int]) -> tuple[int, bool, float]:
            room = self._move(offset, renderer)
            outside = ax.bbox.count_contains(room.corners()) < 4
            clutter = room.padded(ax.figure.dpi / 36).count_contains(dots)
            return room.count_overlaps(taken), outside, clutter + np.hypot(*offset) / 8

        self._room = self._move(min(_OFFSETS, key=cost), renderer)
        if self.arrow_patch is not None:  # a short leader would read as a minus sign
            self.arrow_patch.set_visible(abs(self.xyann[1]) > 8)
        super().draw(renderer)

    def _move(self, offset: tuple[int, int], renderer: RendererBase) -> Bbox:
        """Go to an offset, and return the room that the text takes there."""
        self.xyann = offset
        self.set_horizontalalignment("left" if offset[0] > 0 else "right")
        self.update_positions(renderer)
        return Text.get_window_extent(self, renderer).padded(1.5)
