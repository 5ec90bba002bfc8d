"""Second answers to the exercises on the Gauss-Markov theorem."""

import numpy as np
import statsmodels.api as sm
import sympy as sp
from scipy import linalg, optimize, stats


def best_shrinkage(sd, truth, factor):
    def error(c, slope):
        return stats.norm(c * slope - slope, c * sd).moment(2)

    best = optimize.minimize_scalar(error, bounds=(0.01, 1), args=(truth,), options={"xatol": 1e-9})
    limit = optimize.brentq(lambda slope: error(factor, slope) - error(1, slope), 0, 100 * sd)
    return {"best_c": best.x, "least_error": best.fun, "limit": limit}


def copied_rows(n, copies, se, rng):
    x, y = rng.normal(size=(2, n))
    y *= se / stats.linregress(x, y).stderr
    fit = sm.OLS(np.repeat(y, copies), sm.add_constant(np.repeat(x, copies))).fit()
    # The copies of a case share one error, so their weights add before they are squared.
    weights = np.linalg.pinv(fit.model.exog)[1].reshape(n, copies).sum(axis=1)
    sigma = np.sqrt(sm.OLS(y, sm.add_constant(x)).fit().scale)
    return {"se_reported": fit.bse[1], "se_honest": sigma * np.linalg.norm(weights)}


def improve_any_weights():
    def improve(X, w):
        c = w @ X
        shortest = linalg.lstsq(X.T, c)[0]  # of all the weights that are unbiased for c'beta
        return c, shortest, (shortest @ shortest) / (w @ w)

    return {"improve": improve}


def nile_trend(year, volume):
    fit = sm.OLS(volume, sm.add_constant(year)).fit()
    rho = sm.tsa.acf(fit.resid, nlags=1)[1]
    covariance = fit.scale * linalg.toeplitz(rho ** np.arange(len(year)))
    weights = np.polyfit(year, np.eye(len(year)), 1)[0]
    sd = np.sqrt(weights @ covariance @ weights)
    return {"se_usual": fit.bse[1], "rho": rho, "se_correlated": sd}


def noisy_predictor(slope, tau):
    # The readings are jointly normal, so the mean fitted slope is the population's slope.
    x, error, noise = np.eye(3)
    y = slope * x + error
    return {
        "mean_noisy_y": sm.OLS(y + tau * noise, x).fit().params[0],
        "mean_noisy_x": sm.OLS(y, x + tau * noise).fit().params[0],
    }


def omitted_columns(n, p, sigma, X, W, beta, gamma, M):
    weights = (X.T * X).inv() * X.T
    mean = X * beta + W * gamma
    return {
        "bias": weights * mean - beta,
        "covariance": sigma**2 * weights * weights.T,
        "mean_rss": sigma**2 * (n - p) + sp.trace(gamma.T * W.T * M * W * gamma),
    }


def read_the_matrix(n, rss, G, rng):
    # Make data with this inverse and this RSS, and fit them.
    axes = np.linalg.qr(rng.normal(size=(n, 4))).Q
    X = axes[:, :3] @ linalg.cholesky(np.linalg.inv(G))
    fit = sm.OLS(np.sqrt(rss) * axes[:, 3], X).fit()
    return {"se_slopes": fit.bse[1:], "se_difference": fit.t_test([0, 1, -1]).sd.item()}


def three_rivals(x, sigma):
    def estimates(y):
        return np.array([np.mean(y / x), y.sum() / x.sum(), sm.OLS(y, x).fit().params[0]])

    # These six equally likely errors have mean 0 and covariance sigma^2 I. The true slope is 2.
    errors = sigma * np.sqrt(3) * np.r_[np.eye(3), -np.eye(3)]
    values = np.array([estimates(2 * x + error) for error in errors])
    return {"unbiased": np.isclose(values.mean(axis=0), 2).sum(), "variances": values.var(axis=0)}


def where_to_measure(step, low, sigma):
    def sd(steps):
        return sigma * np.linalg.norm(np.polyfit(low + step * steps, np.eye(6), 1)[0])

    return {"sd_even": sd(np.arange(6)), "sd_ends": sd(np.repeat([0, 5], 3))}
