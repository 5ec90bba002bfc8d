"""Second answers to the exercises on residual plots."""

import numpy as np
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sympy import Symbol, solve


def carbon(air):
    fits = [smf.ols(formula, air).fit() for formula in ("co2 ~ year", "co2 ~ year + s + c")]
    n, p = fits[0].model.exog.shape
    t = fits[0].get_influence().resid_studentized_internal
    p_values = stats.beta(1 / 2, (n - p - 1) / 2).sf(t**2 / (n - p))
    return {
        "outliers": np.sum(p_values < 0.05 / n),
        "neighbours": [fit.resid.autocorr() for fit in fits],
        "sigma_ratio": np.sqrt(fits[1].scale / fits[0].scale),
    }


def choose_a_power(k, means, sds):
    mu, lam = Symbol("mu", positive=True), Symbol("lam")
    spread = ((mu**lam - 1) / lam).diff(mu) * mu**k
    (power,) = solve((spread.diff(mu) / spread).simplify(), lam)
    slope = stats.linregress(np.log(means[[0, -1]]), np.log(sds[[0, -1]])).slope
    return {"power": power, "power_here": float(power.subs(k, slope))}


def deleting_to_significance(x, percent, draws, rng):
    Y = rng.standard_normal((draws, len(x)))
    reported = np.zeros(draws, bool)
    for keep in [np.full(len(x), True), *~np.eye(len(x), dtype=bool)]:
        r = stats.zscore(Y[:, keep], axis=1) @ stats.zscore(x[keep]) / keep.sum()
        reported |= r**2 > stats.beta.isf(percent / 100, 1 / 2, (keep.sum() - 2) / 2)
    return {"false_alarms": reported.mean()}


def envelope():
    def by_refitting(X, Z, level):
        ordered = [
            np.sort(sm.OLS(z, X).fit().get_influence().resid_studentized_internal) for z in Z
        ]
        return tuple(np.quantile(ordered, [(1 - level) / 2, (1 + level) / 2], axis=0))

    return {"envelope": by_refitting}


def sloping_plot(r2):
    _, x, noise = np.linalg.qr(np.vander(np.arange(5), 3, increasing=True)).Q.T
    y = np.sqrt(r2) * x + np.sqrt(1 - r2) * noise
    plot = stats.linregress(y, sm.OLS(y, sm.add_constant(x)).fit().resid)
    return {"slope": plot.slope, "correlation": plot.rvalue}


def worst_of_many(n, d, t_worst):
    # A studentized residual, squared, is the F statistic of an indicator for its case.
    square = stats.f(1, n - (d + 1) - 1)
    return {
        "expected": n * square.sf(2**2),
        "bar": np.sqrt(square.isf(0.05 / n)),
        "p_value": min(1, n * square.sf(t_worst**2)),
    }
