"""Second answers to the exercises on the linear model."""

import numpy as np
import statsmodels.api as sm
import sympy as sp
from scipy import linalg, stats


def chance_of_a_response(slope, sigma, slow, fast, limit):
    first, second = (stats.norm(-10 + slope * speed, sigma) for speed in (slow, fast))
    return {"p_overrun": first.sf(limit), "p_reversed": first.expect(second.cdf)}


def design_matrix(area, distance, beta, rent):
    mean = beta[0] + beta[1] * area + beta[2] * distance
    X = [[1, *flat] for flat in zip(area, distance, strict=True)]
    return {"X": X, "mean_rent": mean, "errors": rent - mean}


def draw_responses():
    def responses(inputs, beta, sigma2, Z):
        mean = sm.add_constant(inputs, has_constant="add") @ beta
        return np.column_stack([mean + sigma2**0.5 * z for z in Z.T])

    return {"responses": responses}


def linear_summary(A, B, X, beta, sigma):
    second_moment = X * beta * beta.T * X.T + sigma**2 * sp.Identity(X.rows)

    def covariance(F, G):
        return F * second_moment * G.T - (F * X * beta) * (G * X * beta).T

    return {
        "disagreement": covariance(A, A) - covariance(A, B) - covariance(B, A) + covariance(B, B),
        "cross": covariance(A, B),
        "mean_square": sp.trace(A * second_moment * A.T),
    }


def one_error_for_all(n, sigma):
    w = np.full(n, 1 / n)
    return {
        "variance_model": w @ (sigma**2 * np.eye(n)) @ w,
        "variance_code": w @ np.full((n, n), sigma**2) @ w,
    }


def penguin_spread(penguins):
    mass = penguins["body_mass_g"].to_numpy()
    labels = (penguins["species"].astype(str) + penguins["sex"].astype(str)).to_numpy()
    within = [stats.tstd(mass[labels == label]) for label in set(labels)]
    return {"sd_overall": stats.tstd(mass), "sd_within": [min(within), max(within)]}


def same_moments(n, c):
    return {
        "alarm_normal": stats.binom.sf(0, n, stats.norm.sf(c)),
        "alarm_skewed": stats.binom.sf(0, n, stats.expon(loc=-1).sf(c)),
    }


def two_truths(X, beta):
    _, in_age, in_school = linalg.null_space(X)[:, 0]
    return {"agreed": beta[1] - in_age / in_school * beta[2]}
