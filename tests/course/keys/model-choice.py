"""Second answers to the exercises on choosing a model."""

from itertools import combinations

import numpy as np
import statsmodels.api as sm
import sympy as sp
from scipy import stats


def forward():
    def select(X, y):
        design = sm.add_constant(X, has_constant="add")
        bic = lambda columns: sm.OLS(y, design[:, columns]).fit().bic
        chosen = [0]
        while True:
            larger = [[*chosen, j] for j in range(design.shape[1]) if j not in chosen]
            best = min([chosen, *larger], key=bic)
            if best == chosen:
                return [chosen.index(j) if j in chosen else 0 for j in range(1, design.shape[1])]
            chosen = best

    return {"forward": select}


def _ridge(W, y, penalty):
    """The intercept and slopes, by least squares with a made-up case for each predictor."""
    n, d = W.shape
    design = np.block([[np.ones((n, 1)), W], [np.zeros((d, 1)), np.sqrt(penalty) * np.eye(d)]])
    return np.linalg.lstsq(design, np.r_[y, np.zeros(d)])[0]


def longley(economy, penalties, heavy):
    y, inputs = economy["employed"].to_numpy(float), economy.drop(columns="employed")
    W = stats.zscore(inputs.to_numpy(float))

    def error(W, penalty=0):
        guess = lambda i: np.r_[1, W[i]] @ _ridge(np.delete(W, i, 0), np.delete(y, i), penalty)
        return np.sqrt(np.mean([(y[i] - guess(i)) ** 2 for i in range(len(y))]))

    subsets = [list(columns) for size in range(7) for columns in combinations(range(6), size)]
    slopes = _ridge(W, y, heavy)[1:] / inputs.std(ddof=0)
    return {
        "errors": [
            error(W),
            min(error(W[:, s]) for s in subsets),
            min(error(W, each) for each in penalties),
        ],
        "gnp_slope": slopes["gnp"],
    }


def missing_experience(school, work, overlap, sd_work, sd_short):
    # Two centred columns with these standard deviations, when sigma is 1.
    x = np.array([1 / sd_short, 0])
    X = np.column_stack([x, -overlap * x + [0, 1 / sd_work]])
    mean = np.linalg.lstsq(X[:, :1], X @ [school, work])[0][0]
    return {
        "mean_short": mean,
        "mse_short": (mean - school) ** 2 + sd_short**2,
        "mse_long": np.linalg.inv(X.T @ X)[0, 0],
    }


def moving_average(n, k, sigma, B):
    # Every row of a smoother has the same weights: one on its own reading, and k - 1 on others.
    optimism = lambda own: 2 * sigma**2 * n * own
    variance = lambda own, other: sigma**2 * n * (own**2 + (k - 1) * other**2)
    slope = sp.diff(n * B * k**4 + variance(1 / k, 1 / k), k)
    return {
        "optimism": optimism(1 / k),
        "her_optimism": optimism(0),
        "her_variance": variance(0, 1 / (k - 1)),
        "best_k_to_the_fifth": sp.solve(sp.expand(slope * k**2), k**5)[0],
    }


def ridge_by_hand(n, r, penalty, slopes):
    _, u, v = np.linalg.qr(np.vander(np.arange(n), 3, increasing=True)).Q.T
    W = np.sqrt(n) * np.column_stack([u, r * u + np.sqrt(1 - r**2) * v])
    return {
        "ridge_slopes": _ridge(W, W @ slopes, penalty)[1:],
        "df": sum(
            np.r_[1, row] @ _ridge(W, unit, penalty) for row, unit in zip(W, np.eye(n), strict=True)
        ),
    }


def ridge_fit_risk(s, lam, sigma, tau):
    theta, noise, b = sp.symbols("theta noise b")
    estimate = sp.solve(sp.diff((s * theta + noise - s * b) ** 2 + lam * b**2, b), b)[0]
    miss = s * (estimate - theta)
    error = miss.diff(theta) ** 2 * tau**2 + miss.diff(noise) ** 2 * sigma**2
    (best,) = sp.solve(sp.numer(sp.together(error.diff(lam))), lam)
    return {"error": error, "best_lam": best, "least": error.subs(lam, best)}


def survivors_interval(x1, x2, beta2, rng):
    y = (x1 + beta2 * x2)[:, None] + rng.normal(size=(40, 10_000))

    def study(*columns):
        X = np.column_stack([np.ones(40), *columns])
        p = X.shape[1]
        beta, rss, *_ = np.linalg.lstsq(X, y)
        se = np.sqrt(rss / (40 - p) * np.linalg.inv(X.T @ X)[1, 1])
        return 40 * np.log(rss) + 2 * p, np.abs(beta[1] - 1) <= stats.t.isf(0.025, 40 - p) * se

    (aic_short, short_covers), (aic_long, long_covers) = study(x1), study(x1, x2)
    dropped = aic_short < aic_long
    return {
        "coverage": np.where(dropped, short_covers, long_covers).mean(),
        "dropped": dropped.mean(),
    }


def three_scores(n, rss):
    p = np.arange(2, 7)
    deviance = -2 * n * stats.norm.logpdf(np.sqrt(rss / n), scale=np.sqrt(rss / n))
    # Cp from the extra sum of squares against the largest model.
    return {
        "cp": (rss - rss[-1]) / (rss[-1] / (n - 6)) + 2 * p - 6,
        "p_aic": p[np.argmin(deviance + 2 * p)],
        "p_bic": p[np.argmin(deviance + np.log(n) * p)],
    }


def vanishing_rows(cars):
    both = cars.dropna(subset=["weight", "year", "lottery"])
    small = sm.OLS(both["mpg"], sm.add_constant(both[["weight", "year"]])).fit()
    change = lambda column: (
        sm.OLS(both["mpg"], np.c_[small.model.exog, column]).fit().aic - small.aic
    )
    # The least useful column is at right angles to the residuals.
    useless = sm.OLS(both["lottery"], small.resid).fit().resid
    return {"change": change(both["lottery"]), "largest_possible": change(useless)}
