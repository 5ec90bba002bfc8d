"""Second answers to the exercises on partitioned regression, mostly by fitting the long model."""

import numpy as np
import statsmodels.api as sm
from scipy import stats


def _fit(y, *columns):
    return sm.OLS(y, np.column_stack([np.ones(len(y)), *columns])).fit()


def _axes(count):
    """Orthonormal vectors, each with mean zero."""
    return np.linalg.qr(np.vander(np.linspace(-1, 1, 12), count + 1, increasing=True)).Q.T[1:]


def _partial(fit):
    """The partial correlation of the response with the last column, from its t statistic."""
    t = fit.tvalues[-1]
    return t / np.sqrt(t**2 + fit.df_resid)


def borrowed(per_room, per_metre, metres_per_room):
    rooms, spare, noise = _axes(3)
    area = 30 + metres_per_room * rooms + spare
    price = 50 + per_room * rooms + per_metre * area + noise
    return {"short_slope": _fit(price, rooms).params[1]}


def gain_scores(X1, X2, b1, b2, a, C):
    # His fit is X1 (b1 - a) + X2 b2, with X2 written as (X2 - X1 C) + X1 C.
    # Dropping the second block is harmless when X1' (X2 - X1 C) = 0.
    return {
        "his_first": b1 - a + C * b2,
        "his_second": b2,
        "harmless_C": (X1.T * X1).inv() * X1.T * X2,
    }


def many_groups():
    def within(group, x, y):
        fit = sm.OLS(y, np.column_stack([x, np.equal.outer(group, np.unique(group))])).fit()
        return fit.params[0], fit.scale

    return {"within": within}


def no_refit(beta_hat, a, rss_z, cross, rss):
    x, u, v = _axes(3)
    X = sm.add_constant(x)
    z = X @ a + np.sqrt(rss_z) * u
    e = cross / np.sqrt(rss_z) * u + np.sqrt(rss - cross**2 / rss_z) * v
    fit = _fit(X @ beta_hat + e, x, z)
    return {"beta_new": fit.params, "rss_new": fit.ssr, "partial": _partial(fit)}


def rough_control(effect, tau):
    # Orthonormal columns have the population's moments. The variables are jointly normal, so
    # the population coefficient is also the mean of the estimate in a study of any size.
    s, u, v, error = _axes(4)
    y = effect * s + error
    true, reported = (_fit(y, s + u, control).params[1] for control in (s, s + tau * v))
    return {"given_true": true, "given_reported": reported, "limit": reported}


def trend(time, private, federal):
    fit = _fit(private, time, federal)
    return {
        "raw_slope": stats.linregress(federal, private).slope,
        "detrended_slope": fit.params[-1],
        "partial": _partial(fit),
    }


def two_classes(hours_a, hours_b, marks_a, marks_b):
    X = np.column_stack([np.r_[hours_a, hours_b], np.repeat(np.eye(2), 3, axis=0)])
    slope, *levels = sm.OLS(np.r_[marks_a, marks_b], X).fit().params
    return {"slope": slope, "levels": levels}


def two_stages(found, r2_course, r2_wage):
    # Make data with both values of R squared, in units of wage that give the authors' slope.
    control, u, v = _axes(3)
    weeks = np.sqrt(r2_course) * control + np.sqrt(1 - r2_course) * u
    wage = np.sqrt(r2_wage) * control + np.sqrt(1 - r2_wage) * (0.6 * u + 0.8 * v)
    wage *= found / _fit(_fit(wage, control).resid, weeks).params[1]
    return {"long_slope": _fit(wage, control, weeks).params[-1]}
