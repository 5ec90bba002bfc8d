"""The pictures that simulation checks draw."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy import stats

from linreg_teach.plots.style import BLACK, BLUE, RED
from linreg_teach.verify.evidence import Array


def histogram(ax: Axes, draws: Array, law: Any, wrong: Any | None) -> None:
    """The middle 99% of the draws, under the claimed density and that of the twin."""
    low, high = np.quantile(draws, [0.005, 0.995])
    counts, edges = np.histogram(draws, bins=50, range=(low, high))
    heights = counts / len(draws) / np.diff(edges)
    ax.stairs(heights, edges, fill=True, color="#D0D0D0", label="simulated")
    grid = np.linspace(low, high, 400)
    ax.plot(grid, law.pdf(grid), color=BLUE, label="claimed law")
    if wrong is not None:
        ax.plot(grid, wrong.pdf(grid), "--", color=RED, label="wrong twin")
    ax.set(ylabel="density", ylim=(0, min(ax.get_ylim()[1], 2 * heights.max())))
    ax.legend()


def ranks(ax: Axes, a: Array, b: Array, shown: int = 3000) -> None:
    """The first entries against each other by rank. Independence fills the square evenly."""
    u, v = (stats.rankdata(x.reshape(len(x), -1)[:, 0]) / len(x) for x in (a, b))
    ax.scatter(u[:shown], v[:shown], s=4, color=BLACK, alpha=0.5)
    ax.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    ax.set(xlabel="rank of the first, as a share", ylabel="rank of the second, as a share")
