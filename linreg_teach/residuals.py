"""Leverage, the kinds of residual, and the test for outliers. Nothing here refits n times.

A case with leverage 1 is fitted exactly whatever its response, so its scores are NaN.
"""

import numpy as np
import pandas as pd

from linreg_teach import inputs
from linreg_teach.arithmetic import EPS, Array, PerResponse, across, divide, norm
from linreg_teach.distributions import t_p_value
from linreg_teach.errors import LinregError
from linreg_teach.model import Fit, require_fit, require_single
from linreg_teach.solver import leverages
from linreg_teach.tables import table


def leverage(fit: Fit) -> Array:
    """The diagonal h of H = QQ': the squared length of each row of Q."""
    require_fit(fit, "Leverage")
    return leverages(fit.qr)[0]


def one_minus_leverage(fit: Fit) -> Array:
    """1 − h, accurate even when h is nearly 1, and NaN where h is 1."""
    return leverages(fit.qr)[1]


def normalized_residuals(fit: Fit, sigma: float) -> Array:
    """The residuals over their true standard deviation: e / (σ √(1 − h))."""
    sd = inputs.positive(sigma, "sigma")
    if sd.shape not in ((), fit.y.shape[:-1]):
        raise LinregError("`sigma` must be one number. For unequal variances, fit with weights.")
    return fit.weighted_residuals / (across(sd) * np.sqrt(one_minus_leverage(fit)))


def standardized_residuals(fit: Fit) -> Array:
    """The residuals over their estimated standard deviation: e / (σ̂ √(1 − h)). R's `rstandard`."""
    return divide(fit.weighted_residuals, across(fit.sigma) * np.sqrt(one_minus_leverage(fit)))


def studentized_residuals(fit: Fit) -> Array:
    """The same with each case left out of its own σ̂: e / (σ̂₍₋ᵢ₎ √(1 − h)). R's `rstudent`.

    In the normal model each is t(n − p − 1). One is infinite if the other cases fit exactly.
    """
    return divide(fit.weighted_residuals, loo_sigma(fit) * np.sqrt(one_minus_leverage(fit)))


def loo_residuals(fit: Fit) -> Array:
    """The error in predicting each case from all the others: e / (1 − h), in the units of y."""
    return fit.residuals / one_minus_leverage(fit)


def press(fit: Fit) -> PerResponse:
    """The sum of the squared leave-one-out residuals, each with its weight."""
    return norm(fit.qr.whiten(loo_residuals(fit))) ** 2


def loo_sigma(fit: Fit) -> Array:
    """σ̂ with each case left out in turn, from RSS₍₋ᵢ₎ = RSS − e² / (1 − h)."""
    df, t = fit.df_resid, standardized_residuals(fit)
    if df == 1:
        return np.full_like(t, np.nan)
    share = 1 - np.nan_to_num(t) ** 2 / df  # of RSS that remains
    length = across(fit.solution.length) * np.sqrt(np.abs(share))
    if share.min() < 1e-4:
        length[share < 1e-4] = _remaining_length(fit, np.nonzero(share < 1e-4))
    return length / (df - 1) ** 0.5


def _remaining_length(fit: Fit, at: tuple[np.ndarray, ...]) -> Array:
    """√RSS₍₋ᵢ₎ from the residual vector itself, for a case that holds nearly all of RSS.

    There the subtraction of squares would leave only rounding error.
    """
    response, i = at[:-1], at[-1]
    miss = fit.weighted_residuals[at] / one_minus_leverage(fit)[i]
    others = fit.weighted_residuals[response] + across(miss) * (fit.Q[i] @ fit.Q.T)
    others[np.arange(len(i)), i] = 0
    length = norm(others)
    return np.where(length > np.asarray(fit.rounding)[response] + 16 * EPS * abs(miss), length, 0)


def outlier_test(fit: Fit) -> pd.DataFrame:
    """Test every case for being an outlier, with Bonferroni's allowance for testing them all.

    Returns:
        A row for each case, the most extreme first: studentized, p_value and bonferroni.
    """
    require_single(fit, "The outlier test")
    if fit.df_resid < 2:
        raise LinregError("The outlier test needs at least two more cases than coefficients.")
    t = studentized_residuals(fit)
    p = t_p_value(t, fit.df_resid - 1)
    bonferroni = np.minimum(p * np.count_nonzero(~np.isnan(t)), 1)
    tests = table({"studentized": t, "p_value": p, "bonferroni": bonferroni}, fit.rows)
    return tests.iloc[np.argsort(-np.abs(t), kind="stable")]
