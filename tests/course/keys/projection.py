"""Second answers to the exercises on projection."""

import numpy as np
import statsmodels.api as sm
import sympy as sp
from scipy import linalg, optimize, stats


def algebra(a, b, H, M, I_n):
    # H is 1 on the fitted part and 0 on the residual part, which gives two scalar equations.
    c, d = sp.symbols("c d")
    inverse = sp.solve([a * (c + d) - 1, b * c - 1], [c, d])
    root = sp.sqrt(b) * I_n + (sp.sqrt(a) - sp.sqrt(b)) * H
    return {"c": inverse[c], "d": inverse[d], "root": root, "mirror": I_n - 2 * M}


def any_rank():
    def split(X, y):
        residual_space = linalg.null_space(X.T, rcond=1e-10)
        return y - residual_space @ (residual_space.T @ y), residual_space.shape[1]

    return {"split": split}


def long_shadow(ground, ray):
    # P keeps the ground and sends the ray to zero.
    return {"P": np.linalg.solve([ground, ray], [ground, [0, 0]]).T}


def onto_a_line(x, y):
    return {
        "H": [sm.OLS(unit, x).fit().fittedvalues for unit in np.eye(3)],
        "shadow": sm.OLS(y, x).fit().fittedvalues,
        "distance_squared": np.sum(np.cross(x, y) ** 2) / np.sum(x**2),
    }


def seasons(angle, warmth):
    waves = np.column_stack([np.cos(angle), np.sin(angle)])
    one, both = (sm.OLS(warmth, sm.add_constant(waves[:, :k])).fit() for k in (1, 2))

    def misfit(phi):
        return -np.corrcoef(np.cos(angle - phi), warmth)[0, 1]

    return {
        "correlations": [stats.pearsonr(one.resid, wave).statistic for wave in waves.T],
        "rss": [one.ssr, both.ssr],
        "peak": optimize.minimize_scalar(misfit, bounds=(0, 2 * np.pi)).x,
    }


def smudged_residuals(x, legible):
    X = sm.add_constant(x)
    basis = linalg.null_space(X.T)
    residuals = basis @ np.linalg.solve(basis[:3], legible)
    return {"missing": residuals[3:], "variance": sm.OLS(residuals, X).fit().scale}


def through_the_origin(x, y):
    residuals = sm.OLS(y, x).fit().resid
    return {"sums": [residuals.sum(), x @ residuals]}


def wrong_but_closer(x, mu, sigma):
    def miss(degree):
        smoother = np.vander(x, degree + 1) @ np.polyfit(x, np.eye(len(x)), degree)
        return np.sum((smoother @ mu - mu) ** 2) + sigma**2 * np.sum(smoother**2)

    return {"miss_line": miss(1), "miss_parabola": miss(2)}
