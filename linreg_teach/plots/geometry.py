"""Drawings of vectors, planes and angles, to scale, in two or three dimensions."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch, Polygon
from numpy.typing import ArrayLike, NDArray

from linreg_teach.errors import LinregError
from linreg_teach.plots.style import BLACK, BLUE, GREY

Array = NDArray[np.float64]
Offset = tuple[float, float]


def coordinates(*vectors: ArrayLike) -> Array:
    """Up to three independent vectors of any length, as rows of as many coordinates.

    Lengths and angles are kept. The first vector lies along the first axis, and the second in the
    plane of the first two axes, which a ``Scene`` draws as the floor.
    """
    R = np.linalg.qr(np.array(vectors, float).T).R
    return (R * np.where(np.diag(R) < 0, -1, 1)[:, None]).T


class Scene:
    """A drawing in which points of two coordinates lie flat and points of three are seen in depth.

    A label's ``offset`` is in points, to the right and up.

    Args:
        ax: The axes to draw on; by default those of a new figure.
        elevation: How far above the floor the eye is, in degrees.
        turn: How far the floor is turned anticlockwise, in degrees. At 0 the first axis points
            to the right and the second away from the eye.
    """

    def __init__(self, ax: Axes | None = None, elevation: float = 22, turn: float = -20) -> None:
        self.ax = plt.subplots()[1] if ax is None else ax
        self.ax.set_aspect("equal")
        self.ax.set_axis_off()
        self.ax.margins(0.08)
        up, around = np.radians([elevation, turn])
        self._camera = np.array(
            [
                [np.cos(around), -np.sin(around), 0],
                [np.sin(up) * np.sin(around), np.sin(up) * np.cos(around), np.cos(up)],
            ]
        )

    def on_page(self, points: ArrayLike) -> Array:
        """Where a point, or each row of points, falls on the page."""
        points = np.asarray(points, float)
        return points if points.shape[-1] == 2 else points @ self._camera.T

    def label(self, at: ArrayLike, text: str, color: str = BLACK, offset: Offset = (0, 10)) -> None:
        """Write beside a point."""
        x, y = self.on_page(at)
        self.ax.annotate(
            text,
            (x, y),
            xytext=offset,
            textcoords="offset points",
            color=color,
            fontsize=13,
            ha="center",
            va="center",
            annotation_clip=False,
            zorder=5,
        )

    def point(
        self, at: ArrayLike, label: str = "", color: str = BLACK, offset: Offset = (0, 10)
    ) -> None:
        """Mark a point."""
        self.ax.plot(*self.on_page(at), "o", color=color, zorder=4)
        self.label(at, label, color, offset)

    def arrow(
        self,
        tip: ArrayLike,
        label: str = "",
        color: str = BLACK,
        offset: Offset = (0, 10),
        *,
        start: ArrayLike | None = None,
        along: float = 1,
    ) -> None:
        """Draw an arrow from ``start``, or the origin, labelled at a share ``along`` its length."""
        end = np.asarray(tip, float)
        begin = np.zeros_like(end) if start is None else np.asarray(start, float)
        ends = self.on_page([begin, end])
        self.ax.add_patch(
            FancyArrowPatch(
                tuple(ends[0]),
                tuple(ends[1]),
                arrowstyle="-|>",
                mutation_scale=14,
                shrinkA=0,
                shrinkB=0,
                color=color,
                linewidth=1.8,
                zorder=3,
            )
        )
        self.ax.update_datalim(ends)
        self.ax.autoscale_view()
        self.label(begin + along * (end - begin), label, color, offset)

    def segment(
        self,
        start: ArrayLike,
        end: ArrayLike,
        label: str = "",
        color: str = GREY,
        offset: Offset = (0, 10),
        *,
        style: str = "--",
    ) -> None:
        """Join two points by a thin line, labelled at its middle."""
        ends = np.array([start, end], float)
        self.ax.plot(*self.on_page(ends).T, style, color=color, linewidth=1.2, zorder=2)
        self.label(ends.mean(axis=0), label, color, offset)

    def plane(
        self,
        u: ArrayLike,
        v: ArrayLike,
        label: str = "",
        color: str = BLUE,
        offset: Offset = (0, 10),
        *,
        extent: tuple[float, float, float, float] = (-0.3, 1.3, -0.3, 1.3),
    ) -> None:
        """Shade the points su + tv within ``extent``, labelled at the corner of most s, least t."""
        s0, s1, t0, t1 = extent
        corners = np.array([[s0, t0], [s1, t0], [s1, t1], [s0, t1]]) @ np.array([u, v], float)
        self.ax.add_patch(
            Polygon(self.on_page(corners), facecolor=(color, 0.12), edgecolor=(color, 0.45))
        )
        self.ax.autoscale_view()
        self.label(corners[1], label, color, offset)

    def right_angle(self, at: ArrayLike, a: ArrayLike, b: ArrayLike, size: float = 0.15) -> None:
        """Mark the right angle at ``at`` between the points a and b. Refuses any other angle."""
        corner, u, v = _arms(at, a, b)
        if not abs(u @ v) < 1e-8:
            degrees = np.degrees(np.arccos(np.clip(u @ v, -1, 1)))
            raise LinregError(f"The angle to be marked as a right angle is {degrees:.6g} degrees.")
        mark = corner + size * np.array([u, u + v, v])
        self.ax.plot(*self.on_page(mark).T, color=BLACK, linewidth=0.9, zorder=2)

    def angle(
        self, at: ArrayLike, a: ArrayLike, b: ArrayLike, label: str = "", size: float = 0.4
    ) -> None:
        """Draw the arc of the angle at ``at`` between the points a and b."""
        corner, u, v = _arms(at, a, b)
        chord = np.linspace(u, v, 41)
        arc = size * chord / np.linalg.norm(chord, axis=1, keepdims=True)
        self.ax.plot(*self.on_page(corner + arc).T, color=BLACK, linewidth=0.9, zorder=2)
        self.label(corner + 1.4 * arc[20], label, offset=(0, 0))


def _arms(at: ArrayLike, a: ArrayLike, b: ArrayLike) -> tuple[Array, Array, Array]:
    """The corner, and unit vectors from it towards a and b."""
    corner = np.asarray(at, float)
    arms = np.array([a, b], float) - corner
    u, v = arms / np.linalg.norm(arms, axis=1, keepdims=True)
    return corner, u, v
