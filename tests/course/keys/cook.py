"""Second answers to the exercises on Cook's distance."""

import numpy as np
import statsmodels.api as sm
import sympy as sp
from scipy import optimize, stats


def for_one_prediction():
    def shifts(X, y, a):
        full = sm.OLS(y, X).fit()
        without = [np.linalg.lstsq(np.delete(X, i, 0), np.delete(y, i))[0] for i in range(len(y))]
        return (full.params - without) @ a / full.t_test(a).sd.item()

    return {"shifts": shifts}


def four_over_n(n, x, draws, rng):
    X, Y = sm.add_constant(x), rng.standard_normal((n, draws))
    beta = np.linalg.pinv(X) @ Y
    variance = np.sum((Y - X @ beta) ** 2, axis=0) / (n - 2)
    marked = []
    for keep in ~np.eye(n, dtype=bool):
        move = beta - np.linalg.pinv(X * keep[:, None]) @ Y
        marked.append(np.sum(move * (X.T @ X @ move), axis=0) / (2 * variance) > 4 / n)
    return {
        "any_marked": np.any(marked, axis=0).mean(),
        "last_marked": marked[-1].mean(),
        "middle_marked": marked[n // 2].mean(),
    }


def not_a_test(n, d, D, h):
    p = d + 1
    squared_residual = stats.beta(1 / 2, (n - p - 1) / 2, scale=n - p)
    return {
        "level": stats.beta(p / 2, (n - p) / 2).cdf(p * D / (p * D + n - p)),
        "usual": squared_residual.mean() * h / (1 - h) / p,
    }


def plant_a_case(x, y, target):
    line = np.polynomial.Polynomial.fit(x, y, 1)

    def influence(position, height):
        X = sm.add_constant(np.append(x, position))
        return sm.OLS(np.append(y, line(position) + height), X).fit().get_influence()

    def gaps(logs):
        planted = influence(*np.exp(logs))
        return np.log(
            [planted.cooks_distance[0][-1] / target, planted.resid_studentized_internal[-1]]
        )

    position, height = np.exp(optimize.fsolve(gaps, np.log([20, 2])))
    leverage = influence(position, height).hat_matrix_diag[-1]
    return {"leverage": leverage, "position": position, "height": height}


def three_suspects(d, t, h):
    # With sigma 1, deleting a case moves the fit by its column of H times e / (1 - h).
    e = t * np.sqrt(1 - h)
    moves = np.sqrt(h) * np.abs(e) / (1 - h)
    return {"distances": moves**2 / (d + 1), "bound": moves.max()}


def twins(h, k):
    # The copies have response 1. The other cases act like one response of 0 with weight 1/h - k.
    def fitted(copies):
        return copies / (copies + 1 / h - k)

    # Both deletions move the coefficients in one direction, so compare the moves at this point.
    ratio = (fitted(k) - fitted(0)) / (fitted(k) - fitted(k - 1))
    return {
        "miss_factor": sp.factor((1 - fitted(0)) / (1 - fitted(k))),
        "distance_ratio": sp.factor(ratio) ** 2,
    }


def violent_crime(states):
    def fit(rows):
        return sm.OLS(rows["violent"], sm.add_constant(rows[["poverty", "single", "urban"]])).fit()

    distances = fit(states).get_influence().cooks_distance[0]
    top = np.argsort(-np.asarray(distances))[:2]
    first, second = states.index[top]
    deleted = [[], [first], [second], [first, second]]
    return {
        "distances": np.asarray(distances)[top],
        "slopes": [fit(states.drop(names)).params["single"] for names in deleted],
    }
