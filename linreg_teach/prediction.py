"""Predictions at new points, with intervals for the mean response or for a new case."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from linreg_teach import inputs
from linreg_teach.arithmetic import Array, across, padded_norm
from linreg_teach.errors import LinregError, listing, which_rows
from linreg_teach.inference import Interval, t_interval
from linreg_teach.model import Fit, require_single
from linreg_teach.tables import labelled

INTERVALS = ("confidence", "prediction")
Report = Callable[[Array, Any], tuple[Array, ...]]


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
    limits = lambda mean, se: t_interval(mean, se, fit.df_resid, level) if interval else ()
    columns, rows = _evaluate(fit, new, lambda m, se: (m, *limits(m, se)), interval, weights)
    return labelled(columns.T, rows, ("fit", "lower", "upper")[: len(columns)])


def predicted_mean(fit: Fit, new: Any = None) -> Array:
    """The prediction x'β̂ at each point, for one fit or a batch."""
    return _evaluate(fit, new, lambda mean, _: (mean,))[0][0]


def prediction_se(
    fit: Fit, new: Any = None, interval: str = "prediction", weights: Any = None
) -> Array:
    """σ̂ √(1 + x'(X'X)⁻¹x) for "prediction", and the same without the 1 for "confidence"."""
    inputs.check_option("interval", interval, INTERVALS)
    return _evaluate(fit, new, lambda _, se: (se,), interval, weights)[0][0]


def prediction_limits(
    fit: Fit,
    new: Any = None,
    interval: str = "prediction",
    level: float = 0.95,
    weights: Any = None,
) -> Interval:
    """The intervals of `predict` as arrays, for one fit or a batch."""
    inputs.check_option("interval", interval, INTERVALS)
    limits = lambda mean, se: t_interval(mean, se, fit.df_resid, level)
    ends = _evaluate(fit, new, limits, interval, weights)[0]
    return Interval(ends[0], ends[1])


def _weights(fit: Fit, new: Any, weights: Any, rows: pd.Index) -> Any:
    if weights is None:
        return fit.weights if new is None and fit.weights is not None else 1.0
    if isinstance(weights, str) and inputs.is_table(new) and weights in new:
        weights = new[weights]
    if np.iterable(weights):
        weights = inputs.per_row(weights, "weights", len(rows), rows)
    return inputs.positive(weights, "weights")


def _evaluate(
    fit: Fit, new: Any, report: Report, interval: str | None = None, weights: Any = None
) -> tuple[Array, pd.Index]:
    """What `report` makes of x'β̂ and its standard error at each point, and the points' labels.

    Each block of points is checked and finished while it is in the processor's cache.
    """
    X, rows = (fit.design.X, fit.rows) if new is None else fit.design.coding.encode(new)
    # A new case has a variance of its own, σ²/w, on top of that of the estimate.
    own = (interval == "prediction") / _weights(fit, new, weights, rows) if interval else 0.0
    for block in fit.qr.row_blocks(len(X), times=4):
        if new is not None:
            fit.design.check_new(X, rows, block)
        Z = fit.qr.working(X[block])
        if fit.qr.relations and new is not None and not (known := fit.qr.estimable(Z)).all():
            raise LinregError(
                f"The data can't say what happens at new {which_rows(rows[block][~known])}. In "
                f"the fit, {listing(fit.dropped_columns)} followed exactly from other columns, "
                "and the new values break that relation."
            )
        if interval:
            mean, se = _with_se(fit, Z, own if isinstance(own, float) else own[block])
        else:
            mean, se = fit.solution.coef @ Z.T, None
        mean += across(fit.solution.origin)
        parts = report(mean, se)
        if block.start == 0:
            results = np.empty((len(parts), *mean.shape[:-1], len(X)))
        for k, part in enumerate(parts):
            results[k, ..., block] = part
    return results, rows


def _with_se(fit: Fit, Z: Array, own: Any) -> tuple[Array, Array]:
    """z'β̂ and σ̂ √(own + x'(X'X)⁻¹x), where the last term is the squared length of x in Q."""
    qr, coef = fit.qr, fit.solution.coef
    if fit.is_batch or qr.ill_conditioned:
        mean, Q = coef @ Z.T, qr.orthonormal(Z)
    else:  # one product gives both, and an intercept's column of Q is known to add 1/n
        known = qr.constant is not None
        both = np.concatenate([coef[None], qr.W.T[known:]]) @ Z.T
        mean, Q, own = both[0], both[1:].T, own + known / qr.ones_length**2
    return mean, across(fit.sigma) * padded_norm(Q, own)
