"""Second answers to the exercises on collinearity."""

import numpy as np
import statsmodels.api as sm
import sympy as sp
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor


def _inflation(predictors):
    X = sm.add_constant(np.asarray(predictors))
    return np.array([variance_inflation_factor(X, j) for j in range(1, X.shape[1])])


def _uncorrelated(n, d):
    """Uncorrelated columns, each with mean 0 and sample variance 1."""
    return np.linalg.qr(np.column_stack([np.ones(n), np.eye(n, d)])).Q[:, 1:] * np.sqrt(n - 1)


def all_the_factors():
    return {"inflation": _inflation}


def both_or_neither(X, slope, draws, rng):
    # Draw the slopes and the estimated variance from their laws, with no responses.
    gram, beta, df = X[:, 1:].T @ X[:, 1:], np.full(2, slope), len(X) - 3
    covariance, bar = np.linalg.inv(gram), stats.f.isf(0.05, 2, df)
    slopes = rng.multivariate_normal(beta, covariance, draws)
    variance = rng.chisquare(df, draws) / df
    overall = np.sum(slopes @ gram * slopes, axis=1) / (2 * variance) > bar
    single = slopes**2 / np.outer(variance, np.diag(covariance)) > stats.f.isf(0.05, 1, df)
    return {
        "f_rejects": stats.ncf.sf(bar, 2, df, beta @ gram @ beta),
        "puzzle": np.mean(overall & ~single.any(axis=1)),
        "wrong_sign": np.mean(slopes.min(axis=1) < 0),
    }


def no_guilty_pair(k, noise):
    columns = _uncorrelated(50, k + 1)
    items = columns[:, :k]
    rating = items.sum(axis=1) + np.sqrt(noise) * columns[:, k]
    factors = _inflation(np.column_stack([items, rating]))
    return {
        "correlation": np.corrcoef(rating, items[:, 0])[0, 1],
        "vif_rating": factors[-1],
        "vif_item": factors[0],
    }


def one_more_run(S, C, reach):
    X = np.linalg.cholesky([[S, C], [C, S]]).T
    more = {"now": [], "repeated": [X], "along": [[reach, reach]], "across": [[reach, -reach]]}
    return {
        name: np.sum(np.linalg.pinv(np.vstack([X, *runs]))[0] ** 2) for name, runs in more.items()
    }


def price_of_overlap(n, sd, sigma, r2):
    other, own = _uncorrelated(n, 2).T
    x = sd * (np.sqrt(r2) * other + np.sqrt(1 - r2) * own)

    def spread(predictor):
        return sigma * np.linalg.norm(np.linalg.pinv([np.ones(n), other, predictor])[:, -1])

    return {
        "vif": _inflation(np.column_stack([x, other]))[0],
        "sd_coefficient": spread(x),
        "factor": spread(x) / spread(sd * own),
    }


def sum_and_difference(sigma, S, rho):
    V = sigma**2 * sp.Matrix([[S, rho * S], [rho * S, S]]).inv()
    plus, minus = sp.Matrix([1, 1]), sp.Matrix([1, -1])
    return {
        "var_sum": plus.dot(V * plus),
        "var_difference": minus.dot(V * minus),
        "correlation": V[0, 1] / V[0, 0],  # The two variances are equal.
    }


def warm_seas(seas):
    months = seas[["may", "jun", "jul", "aug"]].to_numpy()
    fit = sm.OLS(seas["dec"].to_numpy(), sm.add_constant(months - months.mean(axis=0))).fit()
    return {
        "factors": _inflation(months),
        "se_slopes": fit.bse[1:],
        "se_sum": fit.t_test([0, 1, 1, 1, 1]).sd.item(),
        "se_years": fit.get_prediction([[1, 1, 1, 1, 1], [1, 1, -1, 1, -1]]).se_mean,
    }
