"""Plots of residuals. Each draws on `ax`, or on new axes, and returns the axes.

They share two arguments. `kind` is "raw", "standardized" or "studentized"; the raw residuals of
a weighted fit are multiplied by the root of their weights, so that they should look equally
spread. `label` is how many of the most extreme cases to name by their row labels. A case that
can't be drawn, such as one of leverage 1, is named in a note under the plot.
"""

from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import ConciseDateFormatter
from scipy.interpolate import CubicSpline
from scipy.special import ndtri

from linreg_teach import inputs
from linreg_teach.arithmetic import Array
from linreg_teach.diagnostics import cooks_distance
from linreg_teach.errors import LinregError, listing
from linreg_teach.fitting import ols
from linreg_teach.model import Fit, require_single
from linreg_teach.plots import marks
from linreg_teach.plots.style import BLUE, GREY
from linreg_teach.residuals import leverage, standardized_residuals, studentized_residuals

MAX_GROUPS = 60


def residuals_vs_fitted(
    fit: Fit, ax: Axes | None = None, *, kind: str = "raw", label: int = 3, trend: bool = True
) -> Axes:
    """Residuals against fitted values. A bend means a wrong mean; a funnel, unequal variances.

    With `trend`, and enough cases, a smooth curve follows the mean of the residuals. It leaves
    out the 2% of cases at each end, so that a lone far point can't bend it.
    """
    e, name = _residuals(fit, kind, label)
    ax = marks.labelled_axes(ax, "Fitted value", name)
    marks.draw_zero(ax)
    return _scatter(ax, fit, _fitted(fit), e, label, trend=trend)


def residuals_vs_predictor(
    fit: Fit,
    x: Any,
    ax: Axes | None = None,
    *,
    kind: str = "raw",
    label: int = 3,
    trend: bool = True,
) -> Axes:
    """Residuals against a variable, in the model or not. A pattern is something the model missed.

    `x` is the name of a predictor, or a value for each case: numbers, dates or groups. A pandas
    series is matched to the cases by label, and may have rows that the fit left out.
    """
    e, name = _residuals(fit, kind, label)
    values = _variable(fit, x)
    ax = marks.labelled_axes(ax, str(values.name), name)
    marks.draw_zero(ax)
    if values.dtype.kind in "iufM":
        return _scatter(ax, fit, _along_scale(ax, values), e, label, trend=trend)
    return _scatter(ax, fit, _along_groups(ax, values), e, label)


def residuals_vs_order(
    fit: Fit, ax: Axes | None = None, *, kind: str = "raw", label: int = 3
) -> Axes:
    """Residuals in the order of the rows. Long runs on one side of 0 suggest correlated errors."""
    e, name = _residuals(fit, kind, label)
    ax = marks.labelled_axes(ax, "Position among the cases", name)
    ax.locator_params("x", integer=True)
    marks.draw_zero(ax)
    order = np.arange(fit.n, dtype=float)
    if fit.n <= 500:
        ax.plot(order, e, color=GREY, linewidth=0.6)
    return _scatter(ax, fit, order, e, label)


def normal_qq(
    fit: Fit, ax: Axes | None = None, *, kind: str = "standardized", label: int = 3
) -> Axes:
    """Sorted residuals against normal quantiles, taken at the probabilities of R's `ppoints`.

    Normal errors stay near the line, which has slope 1, or σ̂ for raw residuals.
    """
    e, name = _residuals(fit, kind, label)
    slope = float(fit.sigma) if kind == "raw" else 1.0
    n = np.count_nonzero(~np.isnan(e))
    shift = 3 / 8 if n <= 10 else 1 / 2
    quantiles = np.full(fit.n, np.nan)
    quantiles[np.argsort(e)[:n]] = ndtri((np.arange(1, n + 1) - shift) / (n + 1 - 2 * shift))
    ax = marks.labelled_axes(ax, "Normal quantile", name)
    ax.axline((0, 0), slope=slope, color=BLUE, linewidth=1.4, gid="line")
    return _scatter(ax, fit, quantiles, e, label)


def scale_location(
    fit: Fit,
    ax: Axes | None = None,
    *,
    kind: str = "standardized",
    label: int = 3,
    trend: bool = True,
) -> Axes:
    """The root of each residual's size against its fitted value: level if variances are equal."""
    e, name = _residuals(fit, kind, label)
    ax = marks.labelled_axes(ax, "Fitted value", f"√|{name}|")
    _scatter(ax, fit, _fitted(fit), np.sqrt(np.abs(e)), label, trend=trend)
    ax.set_ylim(bottom=0)
    return ax


def residuals_vs_leverage(
    fit: Fit, ax: Axes | None = None, *, contours: Any = None, label: int = 3
) -> Axes:
    """Standardized residuals against leverage, with curves of equal Cook's distance D.

    The cases named are those of largest D. `contours` lists the values of D to draw: by default
    0.5 and 1 or, if every case is far below those, two round values near the largest D.
    """
    t, name = _residuals(fit, "standardized", label)
    h, distance = leverage(fit), cooks_distance(fit)
    levels = _round_levels(np.nanmax(distance)) if contours is None else contours
    levels = np.ravel(inputs.positive(levels, "contours"))
    ax = marks.labelled_axes(ax, "Leverage", name)
    marks.draw_zero(ax)
    _scatter(ax, fit, h, t, label, score=distance)
    right, top = min(1.0, 1.25 * h[~np.isnan(t)].max()), 1.15 * np.nanmax(np.abs(t))
    ax.locator_params("x", nbins=5)
    ax.set(xlim=(0, right + 0.02 * (right == 1)), ylim=(-top, top))
    grid = np.linspace(0, right, 201)[1:]
    heights = np.sqrt(np.outer(levels, fit.rank * (1 - grid) / grid))  # Cook's D solved for t
    for height in [*heights, *-heights]:
        ax.plot(grid, height, "--", color=BLUE, linewidth=1, gid="contour")
    curves = [np.column_stack([grid, height])[::8] for height in [*heights, *-heights]]
    obstacles = np.vstack([np.column_stack([h, t])[:2000], *curves])
    for level, height, side in zip(levels[::-1], heights[::-1], cycle([1, -1])):
        if len(visible := np.flatnonzero(height < top)):
            at = visible[len(visible) * 3 // 4]
            anchor = np.array([grid[at], side * height[at]])
            ax.add_artist(marks.Tag(f"D = {level:g}", anchor, obstacles, color=BLUE))
    return ax


def diagnostic_panel(fit: Fit, ax: Any = None, *, label: int = 3) -> np.ndarray:
    """The four plots of R's `plot(fit)`: against fitted values, Q–Q, scale–location, leverage.

    Draws on the four axes in `ax`, or on a new 2 × 2 grid, and returns them as an array.
    """
    _residuals(fit, "standardized", label)  # refuse before anything is drawn
    if ax is None:
        _, ax = plt.subplots(2, 2, figsize=(6.4, 5.8), layout="constrained")
    axes = np.asarray(ax)
    if axes.size != 4:
        raise LinregError(f"The panel has four plots, but `ax` holds {axes.size} axes.")
    plots: tuple[Any, ...] = (residuals_vs_fitted, normal_qq, scale_location, residuals_vs_leverage)
    for plot, one in zip(plots, axes.flat, strict=True):
        plot(fit, one, label=label)
    return axes


def _residuals(fit: Fit, kind: str, label: int) -> tuple[Array, str]:
    """Check the shared arguments, and return the residuals of a kind with their axis label."""
    require_single(fit, "A plot")
    inputs.check_option("kind", kind, ("raw", "standardized", "studentized"))
    marks.check_count(label)
    if kind == "raw":
        return fit.weighted_residuals, "Residual" if fit.weights is None else "Weighted residual"
    if fit.sigma == 0:
        raise LinregError(f"The fit is exact: every residual is 0, so none can be {kind}.")
    if kind == "standardized":
        return standardized_residuals(fit), "Standardized residual"
    if fit.df_resid < 2:
        raise LinregError("Studentized residuals need at least two more cases than coefficients.")
    return studentized_residuals(fit), "Studentized residual"


def _fitted(fit: Fit) -> Array:
    """The fitted values, made equal if only rounding parts them, which the axis would magnify."""
    level = np.ptp(fit.fitted) <= 1e-14 * np.abs(fit.y).max()
    return np.full(fit.n, fit.fitted[0]) if level else fit.fitted


def _scatter(
    ax: Axes,
    fit: Fit,
    x: Array,
    y: Array,
    label: int,
    score: Array | None = None,
    trend: bool = False,
) -> Axes:
    """Draw the cases, name those of highest score (by default |y|), and note any left out."""
    marks.draw_cases(ax, x, y)
    shown = np.isfinite(x) & np.isfinite(y)
    if trend:
        _draw_trend(ax, x[shown], y[shown])
    marks.name_cases(ax, x, y, fit.rows, np.abs(y) if score is None else score, label)
    reasons = {
        "Leverage 1": np.isnan(y),
        "Infinite residual": np.isinf(y),
        "No value": np.isfinite(y) & ~shown,
    }
    notes = [
        f"{reason}, not shown: {listing(map(marks.short_name, fit.rows[cases]), '', most=2)}"
        for reason, cases in reasons.items()
        if cases.any()
    ]
    if notes:
        marks.add_note(ax, "\n".join(notes))
    return ax


def _draw_trend(ax: Axes, x: Array, y: Array) -> None:
    """A natural cubic spline, fitted by least squares, over the middle 96% of the cases."""
    if len(x) < 20:
        return
    low, high = np.quantile(x, [0.02, 0.98])
    middle = (low <= x) & (x <= high)
    u = (x[middle] - low) / (high - low or 1)
    distinct = np.unique(u.round(6))
    if len(distinct) < 8 or high - low < 1e-12 * abs(high):
        return
    knots = np.quantile(distinct, np.linspace(0, 1, 3 + (len(x) >= 60) + (len(x) >= 300)))
    basis = CubicSpline(knots, np.eye(len(knots)), bc_type="natural")
    grid = np.linspace(knots[0], knots[-1], 100)
    curve = basis(grid) @ ols(basis(u), y[middle], intercept=False).coef
    ax.plot(low + grid * (high - low), curve, color=BLUE, linewidth=1.8, gid="trend")


def _round_levels(largest: float) -> list[float]:
    if largest >= 0.3:
        return [0.5, 1.0]
    ladder = np.outer(10.0 ** np.arange(-12, 0), [1, 3]).ravel()
    return ladder[ladder < largest][-2:].tolist()


def _variable(fit: Fit, x: Any) -> pd.Series:
    """A named value for each case, in the order of the fit."""
    if isinstance(x, str):
        predictors = fit.predictors
        if x in predictors:
            return predictors[x]
        if x not in fit.names:
            raise LinregError(
                f"The model has no predictor `{x}`; it has {listing(predictors) or 'none'}. For "
                f"a variable outside the model, pass its values, as in data[{x!r}]."
            )
        return pd.Series(fit.X[:, fit.names.index(x)], name=x)
    if np.ndim(x) != 1:
        raise LinregError("`x` must be the name of a predictor, or one value for each case.")
    values = pd.Series(x)
    if isinstance(x, pd.Series) and fit.design.labels is not None and len(x) > fit.n:
        values = values[values.index.isin(fit.rows)]
    places = pd.Series(range(len(values)), values.index)
    places = places if isinstance(x, pd.Series) else places.to_numpy()
    values = values.iloc[inputs.per_row(places, "x", fit.n, fit.design.labels).astype(int)]
    if values.isna().all():
        raise LinregError("Every value of `x` is missing.")
    return values.infer_objects().rename("x" if values.name is None else values.name)


def _along_scale(ax: Axes, values: pd.Series) -> Array:
    """Positions for numbers or dates."""
    if values.dtype.kind != "M":
        return values.to_numpy(float, na_value=np.nan)
    dates = values.dt.tz_localize(None).to_numpy()
    ax.xaxis.update_units(dates)
    ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))
    return ax.convert_xunits(dates)


def _along_groups(ax: Axes, values: pd.Series) -> Array:
    """Positions for groups: a strip for each, in which its cases are spread out a little."""
    groups = pd.Categorical(values).remove_unused_categories()
    names = [marks.short_name(group) for group in groups.categories]
    if len(names) > MAX_GROUPS:
        raise LinregError(
            f"`{values.name}` is not numbers and has {len(names):,} different values. A plot has "
            f"room for {MAX_GROUPS} groups."
        )
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    crowded = len(names) * max(map(len, names)) > 36
    ax.set_xticks(range(len(names)), names, **(slant if crowded else {}), **marks.VERBATIM)
    ax.set_xlim(-0.5, len(names) - 0.5)
    jitter = np.random.default_rng(0).uniform(-0.2, 0.2, len(groups))
    return np.where(groups.codes < 0, np.nan, groups.codes + jitter)
