"""Second answers to the exercises on Gram–Schmidt and the QR factorisation."""

import numpy as np
import statsmodels.api as sm


def remainders(X):
    """Each column's residual from a regression on the columns before it."""
    X = np.asarray(X, float)
    later = [sm.OLS(X[:, j], X[:, :j]).fit().resid for j in range(1, X.shape[1])]
    return np.column_stack([X[:, 0], *later])


def back_substitution(R, c, total):
    # Four cases that have these summaries.
    X, y = np.vstack([R, np.zeros(3)]), np.append(c, np.sqrt(total - c @ c))
    full, short = sm.OLS(y, X).fit(), sm.OLS(y, X[:, :2]).fit()
    return {"beta_hat": full.params, "rss": full.ssr, "rss_without_last": short.ssr}


def by_hand(X):
    Z = remainders(X)
    return {"Z": Z, "Gamma": np.linalg.lstsq(Z, X)[0]}


def lost_loaf(height):
    X = np.column_stack([np.ones(6), [-1, 1, -1, 1, -1, 1], [-1, -1, 1, 1, 1, 1]])
    return {"beta_hat": sm.OLS(height, X).fit().params}


def modified(X_hard):
    Q = np.empty((4, 0))
    for column in X_hard.T:
        z = column - Q @ (Q.T @ column)
        Q = np.column_stack([Q, z / np.linalg.norm(z)])

    def householder(X):
        Q, R = np.linalg.qr(X)
        return Q * np.sign(np.diag(R))

    return {"angle_classical": np.degrees(np.arccos(Q[:, 1] @ Q[:, 2])), "modified": householder}


def short_remainder(X, sigma):
    sd = sigma * np.linalg.norm(np.linalg.pinv(X)[2])
    return {"sd_simulated": sd, "sd_exact": sd}


def slow_cars(cars):
    def fit(response, *predictors):
        return sm.OLS(cars[response], sm.add_constant(cars[list(predictors)])).fit()

    return {
        "alone": fit("mpg", "acceleration").params["acceleration"],
        "share_new": 1 - fit("acceleration", "weight", "horsepower").rsquared,
        "adjusted": fit("mpg", "acceleration", "weight", "horsepower").params["acceleration"],
    }


def without_gram(Q, R, x_new):
    gram_inverse = (R.T * R).inv()
    u = R * gram_inverse * x_new
    return {"gram_inverse": gram_inverse, "w": Q * u, "u": u}


def wrong_shadows(rng):
    def fails(X):
        shadows = X @ np.triu(X.T @ X / np.sum(X**2, axis=0)[:, None], 1)
        return not np.allclose(X - shadows, remainders(X))

    least = next(p for p in range(1, 7) if fails(rng.normal(size=(8, p))))
    return {"remainders": remainders, "fails_from": least}
