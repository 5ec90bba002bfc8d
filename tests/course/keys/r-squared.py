"""Second answers to the exercises on R squared."""

import numpy as np
import statsmodels.api as sm
import sympy as sp
from scipy import integrate, stats


def any_rank():
    def r_squared(X, y):
        # Refit on an explicit intercept and a subset of the columns that is independent.
        design = np.ones((len(y), 1))
        for column in np.transpose(X):
            wider = np.column_stack([design, column])
            if np.linalg.matrix_rank(wider) == wider.shape[1]:
                design = wider
        fit = sm.OLS(y, design).fit()
        return fit.rsquared, fit.rsquared_adj

    return {"r_squared": r_squared}


def best_of_many(n, k):
    # Given the response, the k values of R squared are independent, each with this law.
    one = stats.beta(1 / 2, (n - 2) / 2)
    best = integrate.quad(lambda r2: 1 - one.cdf(r2) ** k, 0, 1)[0]
    return {
        "mean_best": best,
        "mean_best_adjusted": best - (1 - best) / (n - 2),
        "mean_in_advance": one.mean(),
    }


def forecaster(actual, forecast):
    return {"score": 1 - np.mean((actual - forecast) ** 2) / np.var(actual)}


def from_a_report(n, d, sd, sigma, rng):
    # Make data with the reported summaries, and fit them.
    axes = np.linalg.qr(sm.add_constant(rng.normal(size=(n, d + 1)))).Q
    e = sigma * np.sqrt(n - d - 1) * axes[:, -1]
    y = e + np.sqrt((n - 1) * sd**2 - e @ e) * axes[:, 1]
    fit = sm.OLS(y, sm.add_constant(axes[:, 1:-1])).fit()
    angle = np.degrees(np.arccos(np.corrcoef(y, fit.fittedvalues)[0, 1]))
    return {"r2": fit.rsquared, "r2_adjusted": fit.rsquared_adj, "angle": angle}


def narrow_range(cars, cutoff):
    frames = cars, cars[cars["weight"] > cutoff]
    fits = [sm.OLS(frame["mpg"], sm.add_constant(frame["weight"])).fit() for frame in frames]
    return {"r2": [fit.rsquared for fit in fits], "sigma": [fit.scale**0.5 for fit in fits]}


def of_averages(R2, w):
    # With TSS as the unit, the line, its lack of fit and the scatter within doses add up to 1.
    lack = sp.Symbol("lack")
    (lack,) = sp.solve(R2 + lack + w - 1, lack)
    return {"r2_averages": R2 / (R2 + lack), "ceiling": R2 + lack}


def two_rivals(x, y):
    fit = sm.OLS(y, x).fit()
    return {"rss": fit.ssr, "uncentred": fit.rsquared, "centred": 1 - fit.ssr / fit.centered_tss}
