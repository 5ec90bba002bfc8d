"""Tail areas and quantiles of the t, F and χ² laws."""

import numpy as np
from scipy import special

from linreg_teach.arithmetic import PerResponse
from linreg_teach.inputs import check_level


def t_p_value(t: PerResponse, df: int) -> PerResponse:
    """P(|T| > |t|) for T ~ t(df)."""
    return 2 * special.stdtr(df, -np.abs(t))


def f_p_value(f: PerResponse, df1: PerResponse, df2: int) -> PerResponse:
    """P(F > f) for F ~ F(df1, df2)."""
    return special.fdtrc(df1, df2, f)


def t_critical(level: float, df: int) -> float:
    """The c with P(|T| ≤ c) = level for T ~ t(df)."""
    return -special.stdtrit(df, (1 - check_level(level)) / 2)


def f_critical(level: float, df1: int, df2: int) -> float:
    """The c with P(F ≤ c) = level for F ~ F(df1, df2)."""
    return special.fdtri(df1, df2, check_level(level))


def chi2_critical(level: float, df: int) -> tuple[float, float]:
    """The a < b that cut equal tails off χ²(df) and leave `level` between them."""
    tail = (1 - check_level(level)) / 2
    return 2 * special.gammaincinv(df / 2, tail), special.chdtri(df, tail)
