"""Intervals and t tests for the coefficients, and the interval for σ²."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linreg_teach import inputs
from linreg_teach.arithmetic import PerResponse, norm
from linreg_teach.distributions import chi2_critical, t_critical, t_p_value
from linreg_teach.errors import LinregError
from linreg_teach.model import Fit, require_single
from linreg_teach.sandwich import KINDS, sandwich_se
from linreg_teach.tables import table


class Interval(NamedTuple):
    """The two ends of an interval, or of an array of them.

    Attributes:
        lower: The lower end.
        upper: The upper end.
    """

    lower: PerResponse
    upper: PerResponse

    def contains(self, value: Any) -> PerResponse:
        """Whether each interval covers the value."""
        return (self.lower <= value) & (value <= self.upper)


class TTest(NamedTuple):
    """The result of a two-sided t test.

    Attributes:
        estimate: The estimate a'β̂.
        se: Its standard error.
        statistic: The t statistic.
        df: Its degrees of freedom.
        p_value: The chance of a statistic at least as far from 0 if the hypothesis holds.
    """

    estimate: PerResponse
    se: PerResponse
    statistic: PerResponse
    df: int
    p_value: PerResponse


def t_interval(estimate: PerResponse, se: PerResponse, df: int, level: float) -> Interval:
    """An estimate, plus and minus a quantile of t(df) times its standard error."""
    margin = t_critical(level, df) * se
    return Interval(estimate - margin, estimate + margin)


def confidence_intervals(fit: Fit, level: float = 0.95, cov: str = "classical") -> Interval:
    """The interval β̂ⱼ ± t·se(β̂ⱼ) for each coefficient. Arguments are as for `coef_table`."""
    return t_interval(fit.coef, _standard_errors(fit, cov), fit.df_resid, level)


def sigma2_interval(fit: Fit, level: float = 0.95) -> Interval:
    """The interval [RSS/b, RSS/a] for σ², where a and b cut equal tails off χ²(n − p)."""
    rss = fit.df_resid * fit.sigma**2
    a, b = chi2_critical(level, fit.df_resid)
    return Interval(rss / b, rss / a)


def combinations(fit: Fit, which: Any, name: str = "L") -> np.ndarray:
    """Read linear combinations of the coefficients as a matrix with one in each row."""
    listed = isinstance(which, list | tuple) and which and isinstance(which[0], str)
    if isinstance(which, str) and which not in fit.names:  # a factor stands for all its columns
        terms = np.array(fit.design.terms)[fit.qr.kept]
        if which in terms:
            return np.eye(fit.rank)[terms == which]
    if listed or isinstance(which, str) or inputs.is_integer(which):
        return np.eye(fit.rank)[inputs.positions(which, fit.names)]
    return np.atleast_2d(inputs.per_coefficient(which, name, fit.names, fill=True))


def t_test(fit: Fit, a: Any, value: Any = 0.0) -> TTest:
    """Test a'β = value by T = (a'β̂ − value) / (σ̂ √(a'(X'X)⁻¹a)).

    Args:
        fit: One fit or a batch.
        a: A coefficient's name or position, p numbers, or a dict such as {"x": 1, "z": -1}.
        value: The value of a'β under the hypothesis.
    """
    a, *more = combinations(fit, a, "a")
    value = inputs.finite(value, "value")
    if more or not a.any() or value.shape not in ((), fit.y.shape[:-1]):
        raise LinregError(
            "A t test takes one combination, not all zero, and one value. To test several at "
            "once, use lt.linear_hypothesis."
        )
    estimate, unit_se = fit.coef @ a, norm(a @ fit.qr.T)
    t = fit.in_sigmas((estimate - value) / unit_se)
    return TTest(estimate, fit.sigma * unit_se, t, fit.df_resid, t_p_value(t, fit.df_resid))


def coef_table(fit: Fit, level: float = 0.95, cov: str = "classical") -> pd.DataFrame:
    """A row for each coefficient: estimate, se, t, p_value, lower and upper.

    Args:
        fit: A fit to one response.
        level: The confidence level of the intervals.
        cov: "classical" for σ̂²(X'X)⁻¹, or "HC0" to "HC3" for sandwich errors. Tests and
            intervals use t(n − p) in either case, as R's `coeftest` does.
    """
    require_single(fit, "A table of coefficients")
    se = _standard_errors(fit, cov)
    t = fit.t if cov == "classical" or fit.sigma == 0 else fit.coef / np.where(se, se, np.nan)
    lower, upper = t_interval(fit.coef, se, fit.df_resid, level)
    test = {"estimate": fit.coef, "se": se, "t": t, "p_value": t_p_value(t, fit.df_resid)}
    return table(test | {"lower": lower, "upper": upper}, fit.names)


def _standard_errors(fit: Fit, cov: str) -> np.ndarray:
    inputs.check_option("cov", cov, ("classical", *KINDS))
    return fit.se if cov == "classical" else sandwich_se(fit, cov)
