"""Second answers to the exercises on residuals."""

from itertools import count

import numpy as np
import statsmodels.api as sm
import sympy as sp
from scipy import linalg, stats


def at_any_rank():
    def standardized(X, y):
        return sm.OLS(y, linalg.orth(X)).fit().get_influence().resid_studentized_internal

    return {"standardized": standardized}


def rule_that_never_fires(n, d, bar, rng):
    def largest(cases):
        # The worst response is an exact fit, spoilt in one case.
        X = sm.add_constant(rng.normal(size=(cases, d)))
        return sm.OLS(np.eye(cases)[0], X).fit().get_influence().resid_studentized_internal[0]

    return {"largest": largest(n), "least_n": next(m for m in count(d + 2) if largest(m) > bar)}


def stack_days(plant):
    y, X = plant["stack_loss"].to_numpy(), sm.add_constant(plant.drop(columns="stack_loss").values)
    fit = sm.OLS(y, X).fit()
    influence = fit.get_influence()
    i = np.abs(influence.resid_studentized_internal).argmax()
    direction = sm.OLS(np.eye(len(y))[i], X).fit().resid
    cosine = direction @ fit.resid / (linalg.norm(direction) * linalg.norm(fit.resid))
    return {
        "t_worst": influence.resid_studentized_internal[i],
        "angle": np.degrees(np.arccos(cosine)),
        "chance": 2 * stats.t.sf(abs(influence.resid_studentized_external[i]), fit.df_resid - 1),
    }


def three_points(x, sigma):
    X = np.vander(x, 2)
    covariance = sigma**2 * (np.eye(3) - X @ np.linalg.pinv(X))
    return {
        "direction": linalg.null_space(X.T).ravel(),
        "variances": np.diag(covariance),
        "correlation": covariance[0, 1] / np.sqrt(covariance[0, 0] * covariance[1, 1]),
    }


def unequal_errors(n, p, sigma, tau, h_ii, h_ij, h_jj):
    # The errors are the usual ones plus one extra draw, which M spreads along its column i.
    M = sp.eye(2) - sp.Matrix([[h_ii, h_ij], [h_ij, h_jj]])
    covariance = sigma**2 * M + tau**2 * M[:, 0] * M[0, :]
    return {
        "own": covariance[0, 0],
        "other": covariance[1, 1],
        "expected_estimate": sigma**2 + tau**2 * M[0, 0] / (n - p),
    }


def which_is_worse(n, rss, e_a, h_a, e_b, h_b):
    # Each is the cosine of an angle, times the root of the degrees of freedom.
    cosines = np.array([e_a, e_b]) / np.sqrt(rss * (1 - np.array([h_a, h_b])))
    return {"t": np.sqrt(n - 3) * cosines}


def who_gets_blamed(X, shift, rng):
    basis = linalg.null_space(X.T)
    sizes = np.abs((rng.normal(size=(100_000, 6)) + shift * basis[-1]) @ basis.T)
    # Sigma hat is common to the cases of a sample, so it cannot change who is accused.
    return {
        "raw_right": np.mean(sizes.argmax(axis=1) == 7),
        "standardized_right": np.mean((sizes / linalg.norm(basis, axis=1)).argmax(axis=1) == 7),
    }
