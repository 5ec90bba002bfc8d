"""Second answers to the exercises on Cochran's theorem."""

import numpy as np
import statsmodels.api as sm
import sympy as sp
from scipy import linalg, optimize, stats


def _projection(X):
    return X @ np.linalg.pinv(X)


def _covariance(A, B):
    """The covariance of z'Az and z'Bz, for symmetric matrices and a standard normal z."""
    return 2 * np.sum(A * B)


def best_divisor(k, c, sigma):
    first, second = (2**r * sp.rf(k / 2, r) for r in (1, 2))  # moments of chi-squared
    mse = sigma**4 * (second / c**2 - 2 * first / c + 1)
    (best,) = sp.solve(mse.diff(c), c)
    return {"mse": sp.factor(mse), "best_c": best, "least": sp.factor(mse.subs(c, best))}


def doctor_visits(people):
    fit = sm.OLS(people["visits"], sm.add_constant(people["disease"])).fit()
    df, kurtosis = fit.df_resid, stats.kurtosis(fit.resid)
    return {
        "share_normal": stats.chi2(df, scale=1 / df).std(),
        "kurtosis": kurtosis,
        "share_actual": np.sqrt((2 + kurtosis) * df) / df,
    }


def doubly_unlucky(n, share, far):
    overconfident = stats.chi(n - 2, scale=(n - 2) ** -0.5).cdf(share)
    return {"p_overconfident": overconfident, "p_both": overconfident * stats.chi(1).sf(far)}


def how_variable(n, d, sigma, percent):
    def sd(cases):
        df = cases - d - 1
        return stats.chi2.std(df, scale=sigma**2 / df)

    return {
        "mean_rss": stats.chi2.mean(n - d - 1, scale=sigma**2),
        "sd_variance": sd(n),
        "cases": optimize.brentq(lambda cases: sd(cases) / sigma**2 - percent / 100, d + 2, 1e5),
    }


def independent_residuals():
    return {"residual_axes": lambda X: linalg.null_space(X.T)}


def pure_error(repeats, sigma, bend):
    x = np.repeat(np.arange(-2.0, 3), repeats)
    line, averages = _projection(np.vander(x, 2)), np.equal.outer(x, x) / repeats
    parts = line, averages - line, np.eye(len(x)) - averages
    mean = 1 + x + bend * x**2
    _, lack, pure = (np.sum((A @ mean) ** 2) + sigma**2 * np.sum(A**2) for A in parts)
    ranks = [np.linalg.matrix_rank(A, tol=1e-8) for A in parts]
    return {"ranks": ranks, "mean_lack": lack, "mean_pure": pure}


def rescaled_residuals(groups, m):
    # W is a sum over independent groups of one quadratic form.
    A = (np.eye(m) - 1 / m) / (1 - 1 / m)
    return {"mean": groups * np.trace(A), "variance": groups * _covariance(A, A)}


def two_estimates(n, sigma, Q):
    line, curve = (np.eye(n) - _projection(X) for X in (Q[:, :2], Q))

    def correlation(A):
        return _covariance(curve, A) / np.sqrt(_covariance(curve, curve) * _covariance(A, A))

    return {
        "with_line": correlation(line),
        "with_drop": correlation(line - curve),
        "covariance": sigma**4 * _covariance(curve, line),
        "exact": correlation(line),
    }
