"""Second answers to the exercises on power and multiple tests."""

from itertools import combinations, count

import numpy as np
import statsmodels.api as sm
from scipy import linalg, stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestIndPower, TTestPower


def band_for_gentoos(gentoos, length, m):
    fit = sm.OLS(gentoos["body_mass_g"], sm.add_constant(gentoos["flipper_length_mm"])).fit()
    at = fit.get_prediction([1, length])
    half = lambda lengths: np.ptp(at.conf_int(alpha=0.05 / lengths)) / 2
    # In two dimensions the squared radius has the tail (1 + x / df) ** (-df / 2).
    band = at.se_mean[0] * np.sqrt(fit.df_resid * (0.05 ** (-2 / fit.df_resid) - 1))
    return {
        "half_widths": [half(1), half(m), band],
        "break_even": next(k for k in count(1) if band < half(k)),
    }


def best_against_worst(g, r, t):
    df = g * r - g
    p_values = [stats.f(1, df).sf(t**2) for _ in combinations(range(g), 2)]
    return {
        "adjusted": multipletests(p_values, method="bonferroni")[1][0],
        "bar": np.sqrt(df * stats.betaprime((g - 1) / 2, df / 2).isf(0.05)),
    }


def f_without_a_pair(r, means):
    contrasts = linalg.null_space(np.ones((1, 4)))
    best = contrasts @ np.linalg.eigh(contrasts.T @ np.outer(means, means) @ contrasts)[1][:, -1]
    t = lambda a, b: stats.ttest_ind_from_stats(a, 1, r, b, 1, r).statistic
    return {
        "contrast": best,
        "t_best": abs(best @ means) * np.sqrt(r),
        "t_pair": max(abs(t(a, b)) for a, b in combinations(means, 2)),
    }


def holm_by_hand(p):
    rejected, adjusted, *_ = multipletests(p, method="holm")
    return {
        "by_bonferroni": multipletests(p, method="bonferroni")[0].sum(),
        "by_holm": rejected.sum(),
        "adjusted": adjusted,
    }


def keep_looking(looks, batch, alpha, rng):
    cases = rng.normal(size=(20_000, looks * batch))
    sizes = batch * np.arange(1, looks + 1)
    # The mean's share of the sum of squares has a beta law.
    share = cases.cumsum(1)[:, sizes - 1] ** 2 / sizes / (cases**2).cumsum(1)[:, sizes - 1]
    rate = lambda level: (share > stats.beta.isf(level, 1 / 2, (sizes - 1) / 2)).any(1).mean()
    return {"rate_naive": rate(alpha), "rate_bonferroni": rate(alpha / looks)}


def matched_pairs(r, gain, within, overall):
    return {
        "unrelated": TTestIndPower().power(gain / overall, r, 0.05),
        "twins": TTestPower().power(gain / (within * np.sqrt(2)), r, 0.05),
    }


def of_any_design():
    def power(X, beta, sigma, k):
        n, p = X.shape
        last = np.asarray(beta)[-k:]
        shift = last @ np.linalg.solve(sigma**2 * np.linalg.inv(X.T @ X)[-k:, -k:], last)
        # The extra sum of squares is a Poisson mixture of central chi-squares.
        j = np.arange(int(shift) + 100)
        bar = stats.beta.isf(0.05, k / 2, (n - p) / 2)
        return stats.poisson.pmf(j, shift / 2) @ stats.beta.sf(bar, k / 2 + j, (n - p) / 2)

    return {"power": power}


def plan_a_trial(sigma, gain):
    # The smallest group that puts the gain far enough past the bar, with the prompt's rounded z.
    needed = lambda z: next(r for r in count(1) if gain / (sigma * np.sqrt(2 / r)) - z >= 1.282)
    return {"one_outcome": needed(1.960), "five_outcomes": needed(2.576)}
