"""Time ridge regression and the table of subsets against statsmodels.

    python benchmarks/selection.py

The method is that of library.py. statsmodels has a call for one ridge fit. For a path of penalties
or for all subsets, it is called in a loop.
"""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

import numpy as np
import statsmodels.api as sm
from library import Job, Race, run, sample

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
    for n, p in [(100, 4), (100_000, 10)]:
        target = 2 if n < 1000 else 3
        yield Job(f"ridge, {n:,} × {p}", "statsmodels", target, partial(ridge, n, p, 1))
        name = f"ridge at 50 penalties, {n:,} × {p}"
        yield Job(name, "statsmodels loop", target, partial(ridge, n, p, 50))
    for n, target in [(100, 2), (10_000, 3)]:
        yield Job(f"all_subsets, {n:,} × 8", "statsmodels loop", target, partial(subsets, n, 8))


if __name__ == "__main__":
    print("| Job | Peer | Ours (ms) | Peer (ms) | Ratio | Target | Added memory / data |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for each in jobs():
        print(run(each, seconds=1), flush=True)
