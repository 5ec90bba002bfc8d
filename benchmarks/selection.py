"""Time ridge regression and the table of subsets against statsmodels.

statsmodels has a call for one ridge fit. For many penalties or subsets, the peer is a loop.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import statsmodels.api as sm
from library import sample
from racing import Job, Race, against_statsmodels, main

import linreg_teach as lt


def ridge(n: int, p: int, count: int) -> Race:
    """statsmodels divides RSS by n, and spares the intercept if its penalty is 0."""
    X, y = sample(n, p)
    penalties, slopes = np.geomspace(1, n, count), np.arange(p) > 0

    def peer() -> list[np.ndarray]:
        model = sm.OLS(y, X)
        return [model.fit_regularized(alpha=a / n * slopes, L1_wt=0).params for a in penalties]

    return Race(lambda: lt.ridge(lt.ols(X, y), penalties, scale=False).coef, peer, X.nbytes)


def subsets(n: int, p: int) -> Race:
    X, y = sample(n, p)

    def peer() -> list[tuple[float, float]]:
        chosen = (c for size in range(p) for c in combinations(range(1, p), size))
        fits = (sm.OLS(y, X[:, [0, *columns]]).fit() for columns in chosen)
        return [(fit.aic + 2, fit.get_influence().ess_press) for fit in fits]

    return Race(lambda: lt.all_subsets(lt.ols(X, y))[["aic", "press"]], peer, X.nbytes)


def jobs() -> Iterator[Job]:
    for size in [(100, 4), (100_000, 10)]:
        yield against_statsmodels("ridge", ridge, *size, 1)
        yield against_statsmodels("ridge at 50 penalties", ridge, *size, 50, loop=True)
    for n in (100, 10_000):
        yield against_statsmodels("all_subsets", subsets, n, 8, loop=True)


if __name__ == "__main__":
    main(jobs())
