"""Predictions at new points, with intervals for the mean response or for a new case."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linreg_teach import inputs
from linreg_teach.arithmetic import Array, across, norm
from linreg_teach.errors import LinregError, listing, which_rows
from linreg_teach.inference import Interval, t_interval
from linreg_teach.model import Fit, require_single
from linreg_teach.tables import table

INTERVALS = ("confidence", "prediction")


class _Points(NamedTuple):
    """The labels of some points, the estimate x'β̂ at each, and √(x'(X'X)⁻¹x)."""

    rows: pd.Index
    mean: Array
    unit_se: Array


def predict(
    fit: Fit,
    new: Any = None,
    interval: str | None = None,
    level: float = 0.95,
    weights: Any = None,
) -> pd.DataFrame:
    """Predict the response by x'β̂.

    Args:
        fit: A fit to one response.
        new: The new cases, by default those of the fit. Named columns are matched by name. The
            column of ones may be left out. With one predictor, a flat list is several cases.
        interval: "confidence" for the mean response x'β, "prediction" for a new case, or None.
        level: The chance that each interval covers its target.
        weights: The weights of the new cases, whose variance is σ²/w. As in R, they are 1 unless
            given, so give them for prediction intervals from a weighted fit.

    Returns:
        A row for each case, with the column fit and, for an interval, lower and upper.

    Raises:
        LinregError: If a value is missing, a level is new, or the fit dropped a column and the
            data don't determine the mean at some point.
    """
    require_single(fit, "A table of predictions")
    inputs.check_option("interval", interval, (None, *INTERVALS))
    inputs.check_level(level)
    points = _points(fit, new, with_se=interval is not None)
    columns = {"fit": points.mean}
    if interval is not None:
        se = _se(fit, points, interval, _weights(fit, new, weights, points.rows))
        columns |= t_interval(points.mean, se, fit.df_resid, level)._asdict()
    return table(columns, points.rows)


def predicted_mean(fit: Fit, new: Any = None) -> Array:
    """The prediction x'β̂ at each point, for one fit or a batch."""
    return _points(fit, new, with_se=False).mean


def prediction_se(
    fit: Fit, new: Any = None, interval: str = "prediction", weights: Any = None
) -> Array:
    """σ̂ √(1 + x'(X'X)⁻¹x) for "prediction", and the same without the 1 for "confidence"."""
    points = _points(fit, new)
    return _se(fit, points, interval, _weights(fit, new, weights, points.rows))


def prediction_limits(
    fit: Fit,
    new: Any = None,
    interval: str = "prediction",
    level: float = 0.95,
    weights: Any = None,
) -> Interval:
    """The intervals of `predict` as arrays, for one fit or a batch."""
    points = _points(fit, new)
    se = _se(fit, points, interval, _weights(fit, new, weights, points.rows))
    return t_interval(points.mean, se, fit.df_resid, level)


def _se(fit: Fit, points: _Points, interval: str, weights: Any) -> Array:
    inputs.check_option("interval", interval, INTERVALS)
    if interval == "confidence":
        return across(fit.sigma) * points.unit_se
    return across(fit.sigma) * np.sqrt(points.unit_se**2 + 1 / weights)


def _weights(fit: Fit, new: Any, weights: Any, rows: pd.Index) -> Any:
    if weights is None:
        return fit.weights if new is None and fit.weights is not None else 1.0
    if isinstance(weights, str) and inputs.is_table(new) and weights in new:
        weights = new[weights]
    if np.iterable(weights):
        weights = inputs.per_row(weights, "weights", len(rows), rows)
    return inputs.positive(weights, "weights")


def _points(fit: Fit, new: Any, with_se: bool = True) -> _Points:
    X, rows = (fit.design.X, fit.rows) if new is None else fit.design.coding.encode(new)
    mean, unit_se = np.empty((*fit.y.shape[:-1], len(X))), np.empty(len(X))
    for block in fit.qr.row_blocks(len(X)):
        Z = fit.qr.working(X[block])
        if fit.qr.relations and new is not None and not (known := fit.qr.estimable(Z)).all():
            raise LinregError(
                f"The data can't say what happens at new {which_rows(rows[block][~known])}. In "
                f"the fit, {listing(fit.dropped_columns)} followed exactly from other columns, "
                "and the new values break that relation."
            )
        mean[..., block] = across(fit.solution.origin) + fit.solution.coef @ Z.T
        if with_se:
            unit_se[block] = norm(fit.qr.orthonormal(Z))
    return _Points(rows, mean, unit_se)
