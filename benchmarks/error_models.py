"""Time GLS, the tests of the errors, Box–Cox and the bootstrap against statsmodels.

statsmodels has no bootstrap of a regression and no Box–Cox profile, so there the peer is a loop.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import statsmodels.api as sm
from library import on_arrays, sample
from racing import Job, Race, against_statsmodels, main
from scipy import special
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.stattools import durbin_watson

import linreg_teach as lt

RHO = 0.6
POWERS = np.linspace(-1, 2, 31)


def dense_gls(n: int, p: int) -> Race:
    X, y = sample(n, p)
    omega = RHO ** abs(np.arange(n) - np.arange(n)[:, None])
    ours = lambda: lt.gls(lt.ols(X, y), omega).se
    return Race(ours, lambda: sm.GLS(y, X, omega).fit().bse, omega.nbytes)


def series_gls(n: int, p: int) -> Race:
    """GLSAR leaves out the first case, so its answer is not quite the same."""
    X, y = sample(n, p)
    ours = lambda: lt.gls(lt.ols(X, y), rho=RHO).se
    return Race(ours, lambda: sm.GLSAR(y, X, rho=[RHO]).fit().bse, X.nbytes, compare=False)


def profile(n: int, p: int) -> Race:
    X, y = sample(n, p)
    y = y - y.min() + 1

    def peer() -> list[float]:
        jacobian = np.log(y).sum()
        return [sm.OLS(special.boxcox(y, k), X).fit().llf + (k - 1) * jacobian for k in POWERS]

    return Race(lambda: lt.box_cox_profile(lt.ols(X, y), POWERS), peer, X.nbytes)


def resampling(kind: str, n: int, p: int) -> Race:
    X, y = sample(n, p)
    rng, reps, share = np.random.default_rng(0), 2000 if n < 1000 else 200, 0.05
    fit = sm.OLS(y, X).fit()

    def one(rows: np.ndarray) -> Any:
        data = (y[rows], X[rows]) if kind == "pairs" else (fit.fittedvalues + fit.resid[rows], X)
        return sm.OLS(*data).fit().params

    ours = lambda: lt.bootstrap(lt.ols(X, y), kind, reps, seed=rng)
    peer = lambda: [one(rng.integers(n, size=n)) for _ in range(round(share * reps))]
    return Race(ours, peer, X.nbytes, share, compare=False)


RACES: dict[str, Callable[[int, int], Race]] = {
    "gls, rho": series_gls,
    "breusch_pagan": partial(
        on_arrays,
        lambda f: lt.breusch_pagan(f).statistic,
        lambda f: het_breuschpagan(f.resid, f.model.exog)[0],
    ),
    "durbin_watson, statistic": partial(
        on_arrays, lambda f: lt.durbin_watson(f).statistic, lambda f: durbin_watson(f.resid)
    ),
}
LOOPS: dict[str, Callable[[int, int], Race]] = {
    "box_cox_profile, 31 powers": profile,
    "bootstrap, pairs": partial(resampling, "pairs"),
    "bootstrap, residual": partial(resampling, "residual"),
}


def jobs() -> Iterator[Job]:
    for size in [(100, 4), (2_000, 10)]:
        yield against_statsmodels("gls, omega", dense_gls, *size)
    for size in [(100, 4), (100_000, 10)]:
        for name, build in (RACES | LOOPS).items():
            yield against_statsmodels(name, build, *size, loop=name in LOOPS)


if __name__ == "__main__":
    main(jobs())
