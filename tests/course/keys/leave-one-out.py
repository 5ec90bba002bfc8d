"""Second answers to the exercises on leaving one case out, mostly by fitting again."""

import numpy as np
import statsmodels.api as sm
import sympy as sp
from scipy import linalg, stats


def _errors(X, e, rss):
    """A residual vector for the design X, with first entry e and squared length rss."""
    basis = linalg.null_space(X.T)
    along = e * basis[0] / (basis[0] @ basis[0])
    across = linalg.null_space(basis[:1])[:, 0]
    return basis @ (along + np.sqrt(rss - along @ along) * across)


def _line(n, h):
    """A design whose predictor has mean 0 and length 1, and gives the first case leverage h."""
    first = np.sqrt(h - 1 / n)
    return sm.add_constant(_errors(np.ones((n, 1)), first, 1))


def from_the_printout(n, h, e, rss, y):
    X = _line(n, h)
    response = y - e + _errors(X, e, rss)
    others = sm.OLS(response[1:], X[1:]).fit()
    return {
        "prediction": others.predict(X[:1])[0],
        "sigma_without": np.sqrt(others.scale),
        "studentized": sm.OLS(response, X).fit().get_influence().resid_studentized_external[0],
    }


def honest_score(mpg, power):
    def misses(degree, kept):
        return mpg - np.polyval(np.polyfit(power[kept], mpg[kept], degree), power)

    cases, degrees = np.arange(len(mpg)), range(1, 6)
    press = [sum(misses(k, cases != i)[i] ** 2 for i in cases) for k in degrees]
    rss = [np.sum(misses(k, cases) ** 2) for k in degrees]
    return {"rss": rss, "press": press, "degree": degrees[np.argmin(press)]}


def mend_the_misprint(n, x_bar, x_i, sxx, slope, e, excess, rss):
    x = x_bar + _errors(np.ones((n, 1)), x_i - x_bar, sxx)
    X = sm.add_constant(x)
    y = slope * x + _errors(X, e, rss)
    corrected = sm.OLS(y - excess * np.eye(n)[0], X).fit()
    return {
        "slope_without": sm.OLS(y[1:], X[1:]).fit().params[1],
        "slope_corrected": corrected.params[1],
        "rss_corrected": corrected.ssr,
    }


def one_more_row(g, miss, rss):
    # Choose coordinates in which the old design is orthonormal and the new row lies on one axis.
    step = sp.Symbol("step")
    residual = miss - sp.sqrt(g) * step
    total = rss + step**2 + residual**2
    (best,) = sp.solve(total.diff(step), step)
    return {
        "leverage": (sp.sqrt(g) * best).diff(miss),
        "residual": sp.factor(residual.subs(step, best)),
        "new_rss": rss + sp.factor(total.subs(step, best) - rss),
    }


def running_fit():
    def absorb(G, coef, x, y):
        gram = np.linalg.inv(G)
        new = np.linalg.inv(gram + np.outer(x, x))
        return new, new @ (gram @ coef + y * np.asarray(x))

    return {"absorb": absorb}


def two_slips(n, slip, x):
    X, cases = np.column_stack([np.ones(n), x, x == 4]), np.eye(n)

    def chance(mean):
        # The t statistic of the case's own dummy: both its top and its bottom are noncentral.
        fit = sm.OLS(mean, X).fit()
        top = stats.norm(fit.params[2] / np.sqrt(fit.normalized_cov_params[2, 2]))
        rss = stats.ncx2.ppf((np.arange(1000) + 0.5) / 1000, n - 3, fit.ssr + 1e-12)
        bar = stats.t.isf(0.005, n - 3) * np.sqrt(rss / (n - 3))
        return np.mean(top.sf(bar) + top.cdf(-bar))

    return {"alone": chance(slip * cases[4]), "together": chance(slip * (cases[4] + cases[5]))}


def wrong_table(n, t):
    p_value = stats.beta.sf(t**2 / (n - 4), 1 / 2, (n - 5) / 2)
    return {"statistic": stats.t.isf(p_value / 2, n - 5), "p_value": p_value}
