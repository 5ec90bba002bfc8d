"""Second answers to the exercises on maximum likelihood and least squares."""

import numpy as np
import statsmodels.api as sm
import sympy as sp
from scipy import optimize, stats


def fresh_responses(X, n, sigma):
    # Each error vector is a linear map of independent noise, so sum the squares of the map.
    smoother = X @ np.linalg.pinv(X)
    maps = {"error_fitted": np.eye(n) - smoother, "error_fresh": np.hstack([np.eye(n), -smoother])}
    return {name: sigma**2 * np.sum(each**2) / n for name, each in maps.items()}


def growing_variance(distance, minutes):
    fits = [sm.WLS(minutes, distance, weights=1 / distance**power).fit() for power in range(3)]
    return {"estimates": [fit.params[0] for fit in fits]}


def likelihood_ratio(n, rss_a, rss_b, sigma):
    def likelihood(rss, sd):
        return stats.norm.pdf(np.full(n, np.sqrt(rss / n)), scale=sd).prod()

    def best(rss):
        search = optimize.minimize_scalar(lambda sd: -np.log(likelihood(rss, sd)), bounds=(1, 10))
        return likelihood(rss, search.x)

    return {
        "ratio_known": likelihood(rss_a, sigma) / likelihood(rss_b, sigma),
        "ratio_free": best(rss_a) / best(rss_b),
    }


def line_by_hand(x, y):
    fit = sm.OLS(y, sm.add_constant(x)).fit()
    gram = [[np.sum(x ** (i + j)) for j in range(2)] for i in range(2)]
    return {"gram": gram, "coef": fit.params, "variance_ml": stats.norm.fit(fit.resid)[1] ** 2}


def one_column_at_a_time(x, y):
    return {
        "residual_sum": np.sum(y - y.mean() - sm.OLS(y, x).fit().fittedvalues),
        "c": optimize.brentq(lambda c: np.sum(x - c), x.min(), x.max()),
        "slope": stats.linregress(x, y).slope,
    }


def penalty(X, y, b, lam, n):
    gradient = ((y - X * b).T * (y - X * b) + lam * b.T * b).diff(b).T
    # Through the responses' side: an n × n inverse, where the usual formula has a p × p one.
    minimiser = X.T * (X * X.T + lam * sp.Identity(n)).inv() * y
    return {"gradient": gradient, "minimiser": minimiser}


def profile():
    def maximise(X, y):
        fit = sm.OLS(y, X).fit()
        return fit.params, stats.norm.fit(fit.resid, floc=0)[1] ** 2, fit.llf

    return {"maximise": maximise}


def three_weighings(first, second, both):
    fit = sm.OLS([first, second, both], [[1, 0], [0, 1], [1, 1]]).fit()
    return {"masses": fit.params, "variance": fit.scale}


def two_lines(flipper, mass):
    line = stats.linregress(flipper, mass)
    return {"slope_direct": line.slope, "slope_inverted": line.slope / line.rvalue**2}
