"""Second answers to the exercises on leverage."""

import numpy as np
import statsmodels.api as sm
import sympy as sp
from scipy import optimize, stats


def _leverages(inputs):
    return (
        sm.OLS(np.arange(len(inputs)), sm.add_constant(inputs))
        .fit()
        .get_influence()
        .hat_matrix_diag
    )


def false_alarms(n, d, rng):
    # With normal predictors, a leverage is 1/n plus (1 - 1/n) times a beta variable.
    law = stats.beta(d / 2, (n - d - 1) / 2, loc=1 / n, scale=1 - 1 / n)
    skewed = rng.lognormal(size=(2000, n, d))
    U = np.linalg.svd(skewed - skewed.mean(axis=1, keepdims=True), full_matrices=False).U
    return {
        "flagged": n * law.sf(2 * (d + 1) / n),
        "largest_skewed": 1 / n + (U**2).sum(axis=2).max(axis=1).mean(),
    }


def five_cases(x, slip):
    fit = sm.OLS([0, 0, 0, 0, slip], sm.add_constant(x)).fit()
    return {"h": _leverages(x), "fitted_rise": fit.fittedvalues[-1], "residual_rise": fit.resid[-1]}


def largest_house(n, average, sd, h):
    X = sm.add_constant(average + sd * stats.zscore(np.arange(n), ddof=1))

    def area(leverage):
        gap = lambda a: np.sum(([1, a] @ np.linalg.pinv(X)) ** 2) - leverage
        return optimize.brentq(gap, average, average + n * sd)

    return {"largest": area(h), "flagged_above": area(2 * 2 / n)}


def plant_days(plant):
    def fit(days):
        X = sm.add_constant(days[["air_flow", "water_temp", "acid_conc"]])
        return sm.OLS(days["stack_loss"], X).fit()

    full = fit(plant)
    influence = full.get_influence()
    lever = plant.index[influence.hat_matrix_diag.argmax()]
    outlier = plant.index[np.abs(influence.resid_studentized_external).argmax()]
    return {
        "lever_day": lever,
        "leverage": influence.hat_matrix_diag.max(),
        "outlier_day": outlier,
        "changes": [
            (fit(plant.drop(day)).params - full.params)["water_temp"] for day in (lever, outlier)
        ],
    }


def safety_in_numbers(h, m):
    # The other cases act on the fitted value like one response of 0 with some weight.
    fitted, weight = sp.symbols("fitted weight")

    def rise(raised, unmoved):
        rss = raised * (1 - fitted) ** 2 + (unmoved + weight) * fitted**2
        return sp.solve(rss.diff(fitted), fitted)[0]

    (others,) = sp.solve(rise(1, 0) - h, weight)
    return {
        "each": rise(1, m - 1).subs(weight, others),
        "together": rise(m, 0).subs(weight, others),
    }


def without_the_hat():
    def high_leverage(inputs):
        h = _leverages(inputs)
        return h, np.sum(h > 2 * h.mean())

    return {"high_leverage": high_leverage}
