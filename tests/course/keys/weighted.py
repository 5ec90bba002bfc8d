"""Second answers to the exercises on weighted and generalised least squares."""

import numpy as np
import statsmodels.api as sm
from scipy import linalg, optimize, special, stats
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.stattools import durbin_watson


def effective_size(rho, n):
    limit = np.sum(rho ** np.abs(np.arange(-1000, 1001)))
    return {
        "variance_of_three": linalg.toeplitz(rho ** np.arange(3)).mean(),
        "limit": limit,
        "worth": n / limit,
    }


def group_means(table):
    X, y = sm.add_constant(table["production"]), table["mean"]
    weighted = sm.WLS(y, X, weights=table["size"]).fit()
    return {
        "slope_ordinary": sm.OLS(y, X).fit().params["production"],
        "slope_weighted": weighted.params["production"],
        "se_weighted": weighted.bse["production"],
    }


def half_whitened():
    return {"weighted_line": lambda x, y, sd: np.polyfit(x, y, 1, w=1 / sd)[::-1]}


def interest_rates(quarters, n):
    X, y = sm.add_constant(quarters["inflation"].to_numpy()), quarters["tbill_rate"].to_numpy()
    ordinary = sm.OLS(y, X).fit()
    rho = sm.tsa.acf(ordinary.resid, nlags=1)[1]
    gls = sm.GLS(y, X, sigma=linalg.toeplitz(rho ** np.arange(n))).fit()
    return {
        "dw": durbin_watson(ordinary.resid),
        "rho_hat": rho,
        "slopes": [ordinary.params[1], gls.params[1]],
    }


def scale_for_strikes(strikes):
    X, y = sm.add_constant(strikes["production"].to_numpy()), strikes["duration"].to_numpy(float)

    def fit(power):
        return sm.OLS(special.boxcox(y, power), X).fit()

    def likelihood(power):
        return fit(power).llf + (power - 1) * np.log(y).sum()

    best = optimize.minimize_scalar(lambda power: -likelihood(power), (-1, 1)).x
    cut = likelihood(best) - stats.chi2.ppf(0.95, 1) / 2
    return {
        "pagan": [het_breuschpagan(fit(power).resid, X)[0] for power in (1, 0)],
        "gain": likelihood(0) - likelihood(1),
        "power": best,
        "interval": [optimize.brentq(lambda p: likelihood(p) - cut, best, end) for end in (-2, 2)],
    }


def three_scales(y, sd):
    fit = sm.GLS(y, np.ones(3), sigma=np.diag(sd**2.0)).fit(cov_type="fixed scale")
    return {
        "estimate": fit.params[0],
        "variance_best": fit.bse[0] ** 2,
        "variance_average": np.diag(sd**2).mean(),
    }


def two_random_walks(n, percent, rng):
    x, y = rng.normal(size=(2, 20_000, n)).cumsum(axis=2)
    rejected = stats.pearsonr(x, y, axis=1).pvalue < percent / 100
    # The differences are independent normal samples, for which the test is exact.
    return {"rate_levels": rejected.mean(), "rate_differences": percent / 100}


def two_step():
    def refit(X, y, lab):
        first = sm.OLS(y, X).fit()
        free = 1 - first.get_influence().hat_matrix_diag
        together = np.equal.outer(lab, lab)
        variances = (together @ first.resid**2) / (together @ free)
        second = sm.WLS(y, X, weights=1 / variances).fit(cov_type="fixed scale")
        return second.params, second.bse

    return {"two_step": refit}


def what_gls_leaves(X, Omega):
    P = X * (X.T * Omega.inv() * X).inv() * X.T * Omega.inv()
    return {
        "P": P,
        "cov_fitted": P * Omega * P.T,
        "cov_residuals": Omega - P * Omega - Omega * P.T + P * Omega * P.T,
    }
