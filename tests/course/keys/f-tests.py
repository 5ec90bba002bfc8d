"""Second answers to the exercises on F tests."""

import numpy as np
import statsmodels.api as sm
import sympy as sp
from scipy import stats


def borrowed_credit(n, slope, x, z):
    def rate(before):
        # The row's sum of squares, for a response without noise, is its noncentrality.
        without, with_x = (
            sm.OLS(slope * z, np.column_stack(c)).fit() for c in (before, [*before, x])
        )
        noncentrality = max(without.ssr - with_x.ssr, 1e-12)
        return stats.ncf.sf(stats.f.isf(0.05, 1, n - 3), 1, n - 3, noncentrality)

    return {"rate_first": rate([np.ones(n)]), "rate_last": rate([np.ones(n), z])}


def linear_hypothesis():
    return {"f_statistic": lambda X, y, L, c: float(sm.OLS(y, X).fit().f_test((L, c)).fvalue)}


def mean_of_the_top(n, p, p0, sigma, lam):
    # The mean depends on two moments only, so take it from the noncentral chi-squared law.
    s = sp.Symbol("s")
    generating = sp.exp(lam * s / (1 - 2 * s)) * (1 - 2 * s) ** (-(p - p0) / 2)
    top = generating.diff(s).subs(s, 0) / (p - p0)
    return {"numerator": sigma**2 * top, "mean_f": top * (n - p) / (n - p - 2)}


def other_disagreement(rho, size):
    t = np.array([size, -size])
    return {"F": t @ np.linalg.solve([[1, rho], [rho, 1]], t) / 2}


def seasons(days, angle):
    def test(a):
        X = np.column_stack([np.ones(len(a)), np.cos(a), np.sin(a), np.cos(2 * a), np.sin(2 * a)])
        fit = sm.OLS(days["temp_max"].to_numpy(), X).fit()
        return float(fit.f_test(np.eye(5)[3:]).fvalue), fit.tvalues[3]

    F, t = np.transpose([test(angle), test(angle - 2 * np.pi * 45 / 365.25)])
    return {"F_values": F, "t_values": t}


def significant_r2(d, small, large):
    # With no signal, R squared has a beta law.
    bars = stats.beta.isf(0.05, d / 2, (np.array([small, large]) - d - 1) / 2)
    return {"r2_small": bars[0], "r2_large": bars[1]}


def two_sums(n, rss, rss0):
    p_value = stats.beta((n - 6) / 2, 3 / 2).cdf(rss / rss0)
    return {"df": [3, n - 6], "F": stats.f.isf(p_value, 3, n - 6), "p_value": p_value}
