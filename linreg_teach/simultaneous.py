"""Tests and intervals whose promise holds for a whole family at once."""

from typing import Any

import numpy as np
import pandas as pd

from linreg_teach import inputs
from linreg_teach.arithmetic import Array, PerResponse, across, norm
from linreg_teach.distributions import f_critical
from linreg_teach.errors import LinregError
from linreg_teach.inference import Interval, combinations, t_interval
from linreg_teach.model import Fit, require_fit
from linreg_teach.prediction import predicted_mean, prediction_se


def adjust_p_values(p_values: Any, method: str = "holm") -> Any:
    """Raise p-values so that rejecting at α has a chance of at most α of any false alarm.

    Args:
        p_values: One family of p-values, or an array with a family in each row. As in R's
            `p.adjust`, a missing value stays missing and does not count as a test.
        method: "bonferroni" multiplies each by their number m. "holm" multiplies the smallest by
            m, the next by m − 1, and so on, and lets none fall below an earlier one.

    Returns:
        The adjusted values in the order given, as a Series if they came as one.
    """
    inputs.check_option("method", method, ("holm", "bonferroni"))
    if isinstance(p_values, pd.DataFrame):
        raise LinregError('Pass one column of the table, such as table["p_value"].')
    p = np.atleast_1d(inputs.numbers(p_values, "p_values"))
    if p.ndim > 2 or (p.shape[1:] == (1,) and len(p) > 1):
        raise LinregError(
            f"`p_values` must be a flat list, or have a family of several in each row, but its "
            f"shape is {p.shape}. To treat them all as one family, use .ravel()."
        )
    if np.count_nonzero(outside := (p < 0) | (p > 1)):
        raise LinregError(f"A p-value lies between 0 and 1, but {p[outside][0]:g} was given.")
    missing = np.isnan(p)
    m = p.shape[-1] - (missing.sum(axis=-1, keepdims=True) if np.count_nonzero(missing) else 0)
    adjusted = m * p
    if method == "holm":
        at = _in_order(p, m)
        steps = (m - np.arange(at[-1].shape[-1])) * p[at]
        adjusted[at] = np.maximum.accumulate(steps, axis=-1)
    np.minimum(adjusted, 1, out=adjusted)
    if isinstance(p_values, pd.Series):
        return pd.Series(adjusted, p_values.index, name=p_values.name)
    return adjusted


def _in_order(p: Array, m: Any) -> tuple[np.ndarray, ...]:
    """Where each family's p-values stand, from the smallest up, with missing values last."""
    if p.ndim == 2:
        return np.arange(len(p))[:, None], p.argsort()
    # If fewer than half are below 2/m, the rest end at 1 by either method, and need no sorting.
    small = np.flatnonzero(m * p < 2)
    return (small[p[small].argsort()] if 2 * len(small) < m else p.argsort(),)


def bonferroni_intervals(fit: Fit, L: Any, level: float = 0.95) -> Interval:
    """Intervals for m combinations chosen in advance, each allowed 1/m of the chance to miss.

    Args:
        fit: One fit or a batch.
        L: A combination in each row, the names of coefficients, or a dict for each row.
        level: The least chance that all the intervals cover.
    """
    L = _rows(fit, L)
    each = 1 - (1 - inputs.check_level(level)) / len(L)
    return t_interval(*_estimate_and_se(fit, L), fit.df_resid, each)


def scheffe_intervals(fit: Fit, L: Any, within: Any = None, level: float = 0.95) -> Interval:
    """Intervals a'β̂ ± √(k F) se(a'β̂), which hold for every a in a space of k dimensions.

    So the combinations may be chosen after seeing the data, provided that the space was not.

    Args:
        fit: One fit or a batch.
        L: The combinations, as for `bonferroni_intervals`.
        within: Combinations that span the space, in the same form. The names of a factor's
            coefficients give all its contrasts. By default the space holds every a, and k = p.
        level: The chance that the intervals for the whole space all cover.
    """
    L, k = _rows(fit, L), fit.rank
    if within is not None:
        within = _rows(fit, within)
        k = _dimension(fit, within)
        if _dimension(fit, np.vstack([within, L])) > k:
            raise LinregError(
                "A row of L is not a combination of the rows of `within`, so the guarantee would "
                "not cover it. Widen `within`, or leave it out."
            )
    return _scheffe(fit, *_estimate_and_se(fit, L), k, level)


def confidence_band(fit: Fit, new: Any = None, level: float = 0.95) -> Interval:
    """The Working–Hotelling band x'β̂ ± √(p F) se(x'β̂), which covers x'β at every x at once.

    Args:
        fit: One fit or a batch.
        new: The points at which to give the band, as for `predict`.
        level: The least chance that the band covers the whole regression surface.
    """
    require_fit(fit, "A confidence band")
    se = prediction_se(fit, new, "confidence")
    return _scheffe(fit, predicted_mean(fit, new), se, fit.rank, level)


def _scheffe(fit: Fit, estimate: PerResponse, se: PerResponse, k: int, level: float) -> Interval:
    margin = np.sqrt(k * f_critical(level, k, fit.df_resid)) * se
    return Interval(estimate - margin, estimate + margin)


def _estimate_and_se(fit: Fit, L: Array) -> tuple[Array, Array]:
    return fit.coef @ L.T, across(fit.sigma) * norm(L @ fit.qr.T)


def _rows(fit: Fit, which: Any) -> Array:
    require_fit(fit, "A family of intervals")
    rows = combinations(fit, which)
    if not rows.any(axis=1).all():
        raise LinregError("One of the combinations is all zeros. Remove it.")
    return rows


def _dimension(fit: Fit, rows: Array) -> int:
    """The rank of some combinations, whatever the units of the predictors."""
    rows = rows * fit.unit_se
    return int(np.linalg.matrix_rank(rows / across(norm(rows)), tol=1e-13 * len(rows) ** 0.5))
