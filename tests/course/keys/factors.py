"""Second answers to the exercises on factors."""

import numpy as np
import statsmodels.formula.api as smf
from scipy import optimize, stats


def build_a_paradox(within, pooled, d):
    centred = np.tile([-1.0, 0.0, 1.0], 2)
    second = np.repeat([0, 1], 3)
    x = centred + d * second

    def miss(average):
        return np.polyfit(x, within * centred + average * second, 1)[0] - pooled

    return {"theta": centred.var() / x.var(), "second_average": optimize.brentq(miss, -1e4, 1e4)}


def design_a_coding():
    def step_coding(g):
        means_to_coefficients = np.vstack([np.full(g, 1 / g), np.diff(np.eye(g), axis=0)])
        return np.linalg.inv(means_to_coefficients)

    return {"step_coding": step_coding}


def ignored_clusters(tanks, tau, percent):
    # In units of a fish's variance, the sums of squares for feeds, tanks and fish are
    # independent chi-squares, of which the first two are multiplied by `inflation`.
    inflation = 1 + 20 * tau**2
    df_tanks, df_fish = 3 * (tanks - 1), 3 * tanks * 19
    df = df_tanks + df_fish
    cut = stats.f.isf(percent / 100, 2, df) / df
    # The feeds' chi-square has 2 degrees of freedom, so its tail is exp(-x / 2), and the
    # chance of an alarm is a product of two moment generating functions.
    rate = (1 + 2 * cut) ** (-df_tanks / 2) * (1 + 2 * cut / inflation) ** (-df_fish / 2)
    return {"rate_fish": rate, "rate_tanks": percent / 100}


def penguin_interaction(penguins):
    cells = penguins.pivot_table("body_mass_g", "species", "sex", observed=True)
    gaps = (cells["male"] - cells["female"])[["Adelie", "Chinstrap", "Gentoo"]]
    full = smf.ols("body_mass_g ~ species * sex", penguins).fit()
    additive = smf.ols("body_mass_g ~ species + sex", penguins).fit()
    return {"gaps": gaps.to_numpy(), "f": full.compare_f_test(additive)[0]}


def read_the_codings(means, sizes):
    def fit(rows):
        return np.linalg.lstsq(np.repeat(rows, sizes, axis=0), np.repeat(means, sizes))[0]

    return {
        "treatment": fit([[1, 0, 0], [1, 1, 0], [1, 0, 1]]),
        "sum_coded": fit([[1, 1, 0], [1, 0, 1], [1, -1, -1]]),
    }


def table_from_summaries(sizes, means, sds):
    groups = [
        mean + sd * stats.zscore(np.arange(size), ddof=1)
        for size, mean, sd in zip(sizes, means, sds, strict=True)
    ]
    y = np.concatenate(groups)
    within = sum(len(group) * group.var() for group in groups)
    return {"between": len(y) * y.var() - within, "within": within, "f": stats.f_oneway(*groups)[0]}


def what_is_connected(t, averages):
    beta0, tau, s = np.split(np.eye(8), [1, 5])
    tau = tau[t - 1]
    X = beta0 + tau[[0, 1, 1, 2, 3]] + s[[0, 0, 1, 1, 2]]
    asked = [tau[0], tau[0] - tau[2], tau[0] - tau[3], beta0[0] + tau[0] + s[1]]
    inverse = np.linalg.pinv(X)
    return {"estimates": [c @ inverse @ averages for c in asked if np.allclose(c @ inverse @ X, c)]}


def wrong_row(cars):
    null, origin, weight, both = (
        smf.ols(f"mpg ~ {terms}", cars).fit()
        for terms in ["1", "origin", "weight", "origin + weight"]
    )
    return {
        "f": both.compare_f_test(weight)[0],
        "lost": (null.ssr - origin.ssr) - (weight.ssr - both.ssr),
    }
