"""Second answers to the exercises on prediction."""

import numpy as np
import statsmodels.api as sm
import sympy as sp
from scipy import stats


def cars_of_the_future(train, held_out, late):
    fit = sm.OLS(np.log(train["mpg"]), np.vander(train["weight"], 2)).fit()

    def interval(weights):
        return np.exp(fit.get_prediction(np.vander(weights, 2)).conf_int(obs=True))

    caught = [cars["mpg"].between(*interval(cars["weight"]).T).mean() for cars in (held_out, late)]
    return {"interval": interval([3000])[0], "caught": caught}


def full_crate(sigma, h, m):
    # Uncorrelated sources: two items' errors, the sum of the other errors, and the prediction.
    V = sigma**2 * sp.diag(1, 1, m - 2, h)
    first, second, total = map(sp.Matrix, ([1, 0, 0, -1], [0, 1, 0, -1], [1, 1, 1, -m]))
    return {
        "correlation": first.dot(V * second) / first.dot(V * first),
        "total_variance": total.dot(V * total),
    }


def limit_coverage(level):
    error = stats.laplace()
    _, upper = stats.norm(scale=error.std()).interval(level / 100)
    return {"miss": 2 * error.sf(upper), "multiplier": error.interval(level / 100)[1] / error.std()}


def many_points():
    def limits(X, y, X_new, level):
        return tuple(sm.OLS(y, X).fit().get_prediction(X_new).conf_int(obs=True, alpha=1 - level).T)

    return {"limits": limits}


def missed_bend(x, bend, far, rng):
    n, mean = len(x), bend * x**2
    line = sm.OLS(mean, sm.add_constant(x)).fit()
    # The missed bend makes RSS noncentral; it is still independent of the normal prediction error.
    sigma_hat = np.sqrt(rng.noncentral_chisquare(n - 2, line.ssr, 20_000) / (n - 2))
    margin = stats.t.isf(0.025, n - 2) * sigma_hat

    def coverage(at):
        point = np.array([1, at])
        sd = np.sqrt(1 + point @ line.normalized_cov_params @ point)
        error = stats.norm((bend * at**2 - point @ line.params) / sd)
        return np.mean(error.cdf(margin) - error.cdf(-margin))

    warned = stats.ncf.sf(stats.f.isf(0.05, 1, n - 3), 1, n - 3, line.ssr)
    return {"inside": coverage(0.5), "outside": coverage(far), "warned": warned}


def more_data(n, sigma, r2_gain):
    def margin(cases, variance):
        weights = np.append(1, np.full(cases, -1 / cases))  # A new journey minus the old average.
        return 1.96 * np.sqrt(variance * weights @ weights)

    return {
        "now": margin(n, sigma**2),
        "more_data": margin(4 * n, sigma**2),
        "better_model": margin(n, sigma**2 * (100 - r2_gain) / 100),
    }


def two_margins(n, average, spread, sigma_hat, area):
    _, u, v = np.linalg.qr(np.vander(np.arange(n), 3, increasing=True)).Q.T
    x, y = average + np.sqrt(spread) * u, sigma_hat * np.sqrt(n - 2) * v
    prediction = sm.OLS(y, sm.add_constant(x)).fit().get_prediction([1, area])
    return {
        "tenant": np.ptp(prediction.conf_int(obs=True)) / 2,
        "official": np.ptp(prediction.conf_int()) / 2,
    }


def wrong_interval(centre, margin, sigma_hat):
    # The margin for the mean and the margin for the noise add like the sides of a right triangle.
    noise = 2 * sigma_hat
    both = np.hypot(margin, noise)
    return {"h_new": (margin / noise) ** 2, "interval": [centre - both, centre + both]}
