"""Second answers to the exercises of the case study."""

import numpy as np
import statsmodels.api as sm
import statsmodels.formula.api as smf
import sympy as sp
from scipy import integrate, optimize, stats
from statsmodels.stats.weightstats import DescrStatsW
from statsmodels.tools.eval_measures import mse, rmse


def count_the_misses(flats, houses, flats_covered, houses_covered):
    law = stats.binom([flats + houses, flats, houses], 0.9)
    covered = np.array([flats_covered + houses_covered, flats_covered, houses_covered])
    return {"z": (covered - law.mean()) / law.std()}


def error_bar(m, mean, spread, percent):
    margin = lambda cases: 1.96 * spread / np.sqrt(cases)
    return {
        "interval": np.sqrt([mean - margin(m), mean + margin(m)]),
        "cases": optimize.brentq(lambda cases: 100 * margin(cases) / mean - percent, 1, 1e6),
    }


def held_fixed(a, b, c, d):
    # Independent standard normals act as orthonormal vectors.
    x, t, u, v = (sp.eye(4).col(j) for j in range(4))
    w = a * x + t + u
    y = b * x + c * w + d * t + v
    slope = lambda X: sp.simplify(((X.T * X).inv() * X.T * y)[0])
    return {"slope_alone": slope(x), "slope_given_politics": slope(x.row_join(w))}


def leaderboard(rules, m):
    scores = np.linspace(0, 2, 2001)
    all_above = lambda score: stats.chi2.sf(m * score, m) ** rules
    return {
        "winning_score": integrate.trapezoid(all_above(scores), scores),
        "chance": 1 - all_above(1 - 1.96 * np.sqrt(2 / m)),
    }


def leak(X, y, train, test, keep):
    p_values = stats.pearsonr(X[train], y[train, None], axis=0).pvalue
    design = sm.add_constant(X[:, np.argsort(p_values)[:keep]])
    guesses = sm.OLS(y[train], design[train]).fit().predict(design[test])
    return {"ratio": mse(y[test], guesses) / mse(y[test], y[train].mean())}


def scorer():
    def compare(y, first, second):
        differences = DescrStatsW((second - first) * (2 * y - first - second))
        return differences.mean, *differences.zconfint_mean(alpha=2 * stats.norm.sf(1.96))

    return {"compare": compare}


def tomorrow(train, envelope):
    truth = envelope["temp_max"]
    season, both = (
        smf.ols(f"temp_max ~ {terms}", train).fit().predict(envelope)
        for terms in ("sine + cosine", "sine + cosine + earlier")
    )
    return {
        "scores": [rmse(truth, guess) for guess in (envelope["earlier"], season, both)],
        "average_error": truth.mean() - season.mean(),
        "correlation": (truth - season).autocorr(),
    }


def wider_in_the_middle(train, test):
    fit = smf.ols("party ~ closer + self_view", train).fit()

    def misses(people):
        guess = fit.predict(people)
        miss, middling = (people["party"] - guess).abs(), guess.between(2, 4, inclusive="neither")
        return miss[middling], miss[~middling]

    widths = [miss.quantile(0.8) for miss in misses(train)]
    return {
        "half_widths": widths,
        "coverage": [
            (miss <= width).mean() for miss, width in zip(misses(test), widths, strict=True)
        ],
    }
