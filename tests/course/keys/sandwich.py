"""Second answers to the exercises on sandwich standard errors and the bootstrap."""

import numpy as np
import statsmodels.api as sm
import sympy as sp
from scipy import stats


def a_ratio(cars, rng):
    X, y = cars[["weight", "year"]].to_numpy(float), np.log(cars["mpg"].to_numpy())
    X, n = sm.add_constant(X - X.mean(axis=0)), len(y)
    _, weight, year = sm.OLS(y, X).fit().params
    # A resample of pairs is a weighted fit, with multinomial counts for weights.
    weighted = rng.multinomial(n, np.full(n, 1 / n), 5_000)[:, None, :] * X.T
    coef = np.linalg.solve(weighted @ X, weighted @ y[:, None])
    return {"pounds": -year / weight, "pounds_se": np.std(coef[:, 2] / coef[:, 1], ddof=1)}


def broken_pairs():
    def bootstrap_se(x, y, picks):
        return stats.tstd([stats.linregress(x[rows], y[rows]).slope for rows in picks])

    return {"bootstrap_se": bootstrap_se}


def clusters(grunfeld):
    def cluster_se(X, y, cluster):
        options = {"groups": np.unique(cluster, return_inverse=True)[1], "use_correction": False}
        return sm.OLS(y, X).fit(cov_type="cluster", cov_kwds=options).bse

    X = sm.add_constant(grunfeld[["value", "capital"]])
    errors = cluster_se(X, grunfeld["invest"], grunfeld["id"])
    return {"cluster_se": cluster_se, "se_capital": errors["capital"]}


def four_points(x, y):
    fit = sm.OLS(y, x).fit()
    return {"classical": fit.bse[0] ** 2, "hc0": fit.cov_HC0[0, 0], "hc3": fit.cov_HC3[0, 0]}


def left_out(n, m):
    one, every = stats.binom.pmf(0, n, [1 / n, m / n])
    return {"one_absent": one, "all_absent": every, "expected": 2000 * every}


def one_district(states):
    x, y = states["single"].to_numpy(), states["murder"].to_numpy()
    fit = sm.OLS(y, sm.add_constant(x)).fit()
    # A row's term in HC3 is the squared change in the slope when that row is deleted.
    slopes = [np.polyfit(np.delete(x, i), np.delete(y, i), 1)[0] for i in range(len(y))]
    terms = (slopes - fit.params[1]) ** 2
    return {
        "errors": [fit.bse[1], fit.HC0_se[1], fit.HC3_se[1]],
        "share": terms.max() / terms.sum(),
    }


def two_groups(m, k, S, T):
    rows = sp.Matrix([[1, 1], [1, 0]])
    bread = (rows.T * sp.diag(m, k) * rows).inv()
    hat = rows * bread * rows.T

    def sandwich(*squares):
        return sp.factor((bread * rows.T * sp.diag(*squares) * rows * bread)[1, 1])

    return {
        "classical": (S + T) / (m + k - 2) * bread[1, 1],
        "hc0": sandwich(S, T),
        "hc2": sandwich(S / (1 - hat[0, 0]), T / (1 - hat[1, 1])),
    }


def which_group_is_noisy(m, k, ratio, percent, rng):
    # The slope is normal and independent of the two sums of squares, so only these are drawn.
    treated, controls = rng.chisquare([m - 1, k - 1], (50_000, 2)).T
    t = stats.t.ppf(0.5 + percent / 200, m + k - 2)

    def coverages(sd_treated, sd_controls):
        S, T = sd_treated**2 * treated, sd_controls**2 * controls
        classical = (S + T) / (m + k - 2) * (1 / m + 1 / k)
        hc3 = S / (m - 1) ** 2 + T / (k - 1) ** 2
        truth = sd_treated**2 / m + sd_controls**2 / k
        return [np.mean(2 * stats.norm.cdf(t * np.sqrt(v / truth)) - 1) for v in (classical, hc3)]

    classical, hc3 = coverages(ratio, 1)
    return {
        "classical_treated": classical,
        "hc3_treated": hc3,
        "classical_controls": coverages(1, ratio)[0],
    }


def wild():
    def refit(X, y, signs):
        fit = sm.OLS(y, X).fit()
        return np.array([sm.OLS(fit.fittedvalues + v * fit.resid, X).fit().params for v in signs])

    return {"wild": refit}
