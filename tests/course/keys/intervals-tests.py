"""Second answers to the exercises on intervals and t tests."""

import numpy as np
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats


def any_combination():
    def combination_test(X, y, a, c):
        test = sm.OLS(y, X).fit().t_test((a, c))
        return test.tvalue.item(), test.pvalue.item()

    return {"combination_test": combination_test}


def engine_size(cars):
    def interval(others):
        fit = smf.ols(f"mpg ~ hundreds {others}", cars.assign(hundreds=cars.displacement / 100))
        return fit.fit().conf_int().loc["hundreds"].to_numpy()

    return {"alone": interval(""), "adjusted": interval("+ weight + year")}


def instrument(n, sigma_hat):
    # The ratio of the estimate to sigma has a scaled chi law.
    low, high = stats.chi(n - 2, scale=(n - 2) ** -0.5).interval(0.95)
    return {"interval": [sigma_hat / high, sigma_hat / low]}


def overlapping(b1, b2, se1, se2, correlation):
    # Write each estimate in terms of two independent standard normal variables.
    first, second = np.linalg.cholesky([[1, correlation], [correlation, 1]])
    se = np.linalg.norm(se1 * first - se2 * second)
    return {"se_difference": se, "t": (b1 - b2) / se}


def replication(level, ratio):
    z = stats.norm.interval(level / 100)[1]

    def chance(copies):
        second = stats.norm(scale=copies**-0.5)
        return stats.norm.expect(lambda first: second.cdf(first + z) - second.cdf(first - z))

    return {"same_size": chance(1), "larger": chance(ratio)}


def selected_intervals(n, mean, limit):
    # The average is independent of sigma hat, so integrate over the quantiles of sigma hat.
    s = stats.chi(n - 1, scale=(n - 1) ** -0.5).ppf((np.arange(5000) + 0.5) / 5000)
    margin = stats.t.isf(0.025, n - 1) * s / np.sqrt(n)
    below = stats.norm(mean, n**-0.5).cdf

    def between(low, high):
        return np.maximum(below(high) - below(low), 0)

    covers = between(mean - margin, mean + margin)
    covers_zero_too = between(mean - margin, margin)
    significant = 1 - between(-margin, margin)
    return {
        "cover_precise": covers[s < limit].mean(),
        "cover_significant": (covers - covers_zero_too).sum() / significant.sum(),
    }


def torn_table(n, estimate, t):
    return {
        "se": estimate / t,
        "p_value": stats.f.sf(t**2, 1, n - 4),
        "interval": stats.t.interval(0.95, n - 4, estimate, estimate / t),
    }
