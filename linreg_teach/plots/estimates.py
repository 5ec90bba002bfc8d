"""Plots of what a fit estimates: its curve, one coefficient, or a pair of them."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from linreg_teach import inputs
from linreg_teach.errors import LinregError, listing
from linreg_teach.ftests import confidence_region
from linreg_teach.inference import confidence_intervals
from linreg_teach.model import Fit, require_single
from linreg_teach.partitioned import partial_out
from linreg_teach.plots import marks
from linreg_teach.plots.style import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, RED, SKY
from linreg_teach.prediction import INTERVALS, predicted_mean, prediction_limits

# Groups differ in marker as well as colour.
_GROUP_STYLES = [(BLUE, "o"), (RED, "^"), (GREEN, "s"), (ORANGE, "D"), (PURPLE, "v"), (SKY, "P")]


def fit_with_bands(
    fit: Fit,
    ax: Axes | None = None,
    *,
    bands: Any = INTERVALS,
    level: float = 0.95,
    by: str | None = None,
    span: Any = None,
) -> Axes:
    """The data and the fitted curve, with a shaded confidence band and dashed prediction limits.

    The model must have one numeric predictor, which a formula may transform, and at most one
    that names groups. The bands hold at each x separately. Under weights there is no one
    prediction band, so each case gets two ticks: the limits for a new case of its weight.

    Args:
        fit: The fit.
        ax: Where to draw. By default on new axes.
        bands: "confidence", "prediction", both in a list, or None.
        level: The level of the bands.
        by: The predictor whose values each get a curve. Text and categoricals need no naming.
        span: The lowest and highest x of the curve. By default those of the data.
    """
    require_single(fit, "A plot")
    bands = [] if bands is None else list(np.atleast_1d(bands).tolist())
    for band in bands:
        inputs.check_option("bands", band, INTERVALS)
    percent = _percent(level)
    if span is not None and (span := inputs.finite(span, "span")).shape != (2,):
        raise LinregError("`span` must be two numbers: the lowest and the highest x.")
    data = fit.predictors
    name, by = _roles(list(data), fit.design.coding.groups(), by)
    groups = {None: np.arange(fit.n)} if by is None else data.groupby(by, observed=True).indices
    if len(groups) > len(_GROUP_STYLES):
        raise LinregError(
            f"`{by}` has {len(groups):,} values, and a plot can tell {len(_GROUP_STYLES)} apart."
        )

    x, grids = data[name].to_numpy(float), {}
    for group, cases in groups.items():
        low, high = (x[cases].min(), x[cases].max()) if span is None else span
        grid = pd.DataFrame({name: np.linspace(low, high, 200)})
        grids[group] = grid.assign(**{by: group}) if by else grid
    try:
        means = {group: predicted_mean(fit, grid) for group, grid in grids.items()}
    except LinregError as error:
        raise LinregError(
            f"A curve needs a prediction at every `{name}` along its span, and that fails: {error}"
        ) from None
    if bands and fit.df_resid == 0:
        raise LinregError("Bands need more cases than coefficients. Pass bands=None.")

    ax = marks.labelled_axes(ax, name, fit.response)
    legend: dict[str, Any] = {}
    for (group, cases), (colour, marker) in zip(groups.items(), _GROUP_STYLES, strict=False):
        grid = grids[group]
        marks.draw_cases(ax, x[cases], fit.y[cases], colour if by else BLACK, marker)
        ax.plot(grid[name], means[group], color=colour, linewidth=1.8, zorder=3, gid="fit")
        if by:
            legend[f"{by} = {marks.short_name(group)}"] = Line2D([], [], c=colour, marker=marker)
        if "confidence" in bands:
            limits = prediction_limits(fit, grid, "confidence", level)
            ax.fill_between(grid[name], *limits, color=colour, alpha=0.25, lw=0, gid="confidence")
        if "prediction" in bands and fit.weights is None:
            for limit in prediction_limits(fit, grid, "prediction", level):
                ax.plot(grid[name], limit, "--", color=colour, linewidth=1, gid="prediction")
        elif "prediction" in bands:
            for limit in prediction_limits(fit, None, "prediction", level):
                ax.plot(x[cases], limit[cases], "_", color=colour, ms=5, gid="prediction")

    key = GREY if by else BLUE
    if "confidence" in bands:
        legend[f"{percent} for the mean"] = Rectangle((0, 0), 1, 1, color=key, alpha=0.25, lw=0)
    if "prediction" in bands:
        style: Any = "--" if fit.weights is None else (0, (5, 30))  # one tick
        legend[f"{percent} for a new case"] = Line2D(
            [], [], color=key, linestyle=style, linewidth=1
        )
    if legend:
        marks.add_legend(ax, legend)
    return ax


def added_variable(fit: Fit, column: str | int, ax: Axes | None = None, *, label: int = 3) -> Axes:
    """The response against one column, after the other columns are taken out of both.

    The line's slope is that column's coefficient in the whole fit, and the gaps from the line
    are the fit's residuals. Under weights, both axes are multiplied by the root of the weights.

    Args:
        fit: The fit.
        column: The name or position of a coefficient.
        ax: Where to draw. By default on new axes.
        label: How many cases to name: those that pull hardest on the slope, by the product of
            residual and horizontal distance from 0.
    """
    require_single(fit, "A plot")
    marks.check_count(label)
    j, *more = inputs.positions(column, fit.names)
    if more:
        raise LinregError("An added-variable plot shows one column. Make a plot for each.")
    x, y = partial_out(fit, j)
    given = "| other columns" if fit.weights is None else "| others, weighted"
    ax = marks.labelled_axes(ax, f"{fit.names[j]} {given}", f"{fit.response} {given}")
    marks.draw_zero(ax)
    marks.draw_cases(ax, x, y)
    ends = np.array([x.min(), x.max()])
    ax.plot(ends, fit.coef[j] * ends, color=BLUE, linewidth=1.8, gid="fit")
    marks.name_cases(ax, x, y, fit.rows, np.abs(x * fit.weighted_residuals), label)
    return ax


def confidence_ellipse(
    fit: Fit,
    pair: Any = None,
    ax: Axes | None = None,
    *,
    level: float = 0.95,
    rectangle: bool = False,
) -> Axes:
    """The joint confidence region of two coefficients.

    Args:
        fit: The fit.
        pair: Two names or positions. Not needed if there are only two coefficients, or only two
            besides the intercept.
        ax: Where to draw. By default on new axes.
        level: The confidence level.
        rectangle: Whether to add the rectangle that the two separate t intervals make.
    """
    require_single(fit, "A plot")
    if fit.rank < 2:
        raise LinregError("An ellipse shows two coefficients, and this model has only one.")
    if pair is None:
        pair = [j for j in range(fit.rank) if j != fit.intercept or fit.rank == 2]
    chosen = inputs.positions(pair, fit.names)
    if len(chosen) != 2:
        raise LinregError(
            f"An ellipse shows two coefficients. Give `pair` two of {listing(fit.names)}."
        )
    region = confidence_region(fit, np.eye(fit.rank)[chosen], level)
    if fit.sigma == 0:
        raise LinregError("The fit is exact, so its confidence region is a single point.")
    percent = _percent(level)
    ax = marks.labelled_axes(ax, *(f"Coefficient of {fit.names[j]}" for j in chosen))
    edge = region.boundary()
    (ellipse,) = ax.fill(*edge.T, facecolor=(BLUE, 0.2), edgecolor=BLUE, lw=1.6, gid="ellipse")
    (estimate,) = ax.plot(*region.centre, "o", color=BLACK, gid="estimate")
    legend = {"Estimate": estimate, f"{percent} joint region": ellipse}
    if rectangle:
        lower, upper = np.array(confidence_intervals(fit, level))[:, chosen]
        box = Rectangle(lower, *(upper - lower), fill=False, ec=RED, ls="--", gid="rectangle")
        legend[f"{percent} intervals"] = ax.add_patch(box)
    ax.locator_params("x", nbins=5)
    marks.add_legend(ax, legend)
    return ax


def _percent(level: float) -> str:
    return f"{100 * inputs.check_level(level):g}%"


def _roles(names: list[str], groups: list[str], by: str | None) -> tuple[str, str | None]:
    """Which predictor goes along the horizontal axis, and which, if any, names the groups."""
    if names and names == groups:
        raise LinregError(
            f"A fitted curve needs one numeric predictor, but this model has only the groups of "
            f'{listing(names)}. lt.predict with interval="confidence" gives the mean of each '
            "group, and residuals_vs_predictor shows the spread within them."
        )
    if by is None:
        by = next(iter(groups), None)
    else:
        inputs.check_option("by", by, names)
    rest = [name for name in names if name != by]
    if len(rest) != 1 or rest[0] in groups:
        raise LinregError(
            "A fitted curve needs one numeric predictor, and at most one more that names groups, "
            f"but this model has {listing(names) or 'none'}. If one of two names groups, pass it "
            "as `by`. Write powers in a formula, as in y ~ x + I(x**2). For one predictor among "
            "several, use added_variable."
        )
    return rest[0], by
