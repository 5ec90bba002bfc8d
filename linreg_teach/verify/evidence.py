"""The statistical tests behind the simulation checks. Each weighs draws against one hypothesis."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from linreg_teach.errors import LinregError

Array = NDArray[np.float64]

#: A spread below this share of the quantities involved is rounding error, not randomness.
ROUNDING = 1e-10


@dataclass(frozen=True)
class Evidence:
    """A p-value, and in words what the draws showed."""

    p: float
    found: str


def strongest(tests: Sequence[Evidence]) -> Evidence:
    """The strongest of several pieces of evidence, with Bonferroni's allowance for their number."""
    best = min(tests, key=lambda test: test.p)
    return Evidence(min(1.0, best.p * len(tests)), best.found)


def against_law(draws: Array, law: Any, what: str = "the draws") -> Evidence:
    """Kolmogorov's test, with the Dvoretzky–Kiefer–Wolfowitz bound, valid at every size, as p."""
    n = len(draws)
    cdf = law.cdf(np.sort(draws))
    if not np.isfinite(cdf).all():
        raise LinregError("The law's cdf is not a number. Check its parameters.")
    gap = np.abs(cdf - (np.arange(n) + 0.5) / n).max() + 0.5 / n
    found = f"the distribution function of {what} is off by as much as {gap:.3g}"
    return Evidence(min(1.0, 2 * np.exp(-2 * n * gap**2)), found)


def against_normal(draws: Array, mean: Array, cov: Array) -> Evidence:
    """Test the law of each entry, each principal axis and the length, and the covariances."""
    variances, axes = np.linalg.eigh(cov)
    floor = ROUNDING * np.abs(variances).max()
    if variances[0] < -floor or np.abs(cov - cov.T).max() > floor or floor == 0:
        return Evidence(0.0, "the stated matrix is not the covariance matrix of any random vector")
    deviations = draws - mean
    live = variances > floor
    if np.abs(deviations @ axes[:, ~live]).max(initial=0) > 10 * np.sqrt(floor):
        return Evidence(0.0, "the draws vary in a direction where the stated variance is 0")
    scores = deviations @ axes[:, live] / np.sqrt(variances[live])
    tests = [against_law((scores**2).sum(axis=1), stats.chi2(live.sum()), "the squared length")]
    tests += [against_law(z, stats.norm, f"principal axis {j}") for j, z in enumerate(scores.T)]
    tests += [
        against_law(deviations[:, j] / np.sqrt(cov[j, j]), stats.norm, f"entry {j}")
        for j in np.flatnonzero(np.diag(cov) > floor)
    ]
    return strongest([*tests, against_covariance(draws, cov, "=")])


def against_mean(draws: Array, mean: Array, relation: str) -> Evidence:
    """A large-sample test of each entry of the mean."""
    average = draws.mean(axis=0)
    deviations = draws - average
    squares = deviations**2
    floor = ROUNDING * np.abs(draws).max()
    moments = squares.mean(axis=0) + floor**2 * len(draws), (squares * deviations).mean(axis=0)
    return _against_average("mean", average, mean, *moments, len(draws), relation)


def against_covariance(draws: Array, cov: Array, relation: str) -> Evidence:
    """A large-sample test of each covariance, as the mean of a product. Assumes no normality."""
    n = len(draws)
    centred = draws - draws.mean(axis=0)
    squares = centred**2
    m1, m2, m3 = (power.T @ power / n for power in (centred, squares, squares * centred))
    # The second term, from estimating the means, matters only when a product is nearly constant.
    variance = np.maximum(m2 - m1**2, 0) + (np.outer(np.diag(m1), np.diag(m1)) + m1**2) / n
    variance += n * (ROUNDING * m1.max()) ** 2
    third = m3 - 3 * m1 * m2 + 2 * m1**3
    return _against_average("covariance", m1 * n / (n - 1), cov, variance, third, n, relation)


def against_rate(events: Array, rate: Array, relation: str) -> Evidence:
    """The exact binomial test of each column of events."""
    if ((rate < 0) | (rate > 1)).any():
        raise LinregError("A probability lies between 0 and 1: write 95% as 0.95.")
    n, count = len(events), events.sum(axis=0)
    below, above = stats.binom.cdf(count, n, rate), stats.binom.sf(count - 1, n, rate)
    return _worst_entry("rate", count / n, rate, below, above, relation)


def against_independence(a: Array, b: Array) -> Evidence:
    """Pearson's test on a grid of ranks, between each feature of a and each feature of b."""
    bins = int(np.clip(np.sqrt(len(a) / 100), 3, 8))
    second = _binned_features(b, bins)
    tests = []
    for name_a, rows in _binned_features(a, bins).items():
        for name_b, columns in second.items():
            table = np.bincount(rows * bins + columns, minlength=bins**2).reshape(bins, bins)
            table = table[table.any(axis=1)][:, table.any(axis=0)]
            result = stats.chi2_contingency(table, correction=False)
            if result.expected_freq.min() < 20:
                raise LinregError("Some values are too rare to test independence. Draw more.")
            found = f"{name_a} of the first depends on {name_b} of the second"
            tests.append(Evidence(result.pvalue, found))
    return strongest(tests)


def _binned_features(draws: Array, bins: int) -> dict[str, NDArray[np.intp]]:
    """Each entry that varies, and for a vector its distance from the centre, binned by rank."""
    columns = draws.reshape(len(draws), -1)
    varying = np.flatnonzero(np.ptp(columns, axis=0) > ROUNDING * np.abs(columns).max())
    if not varying.size:
        raise LinregError("The draws never vary, so there is no independence to test.")
    features = {"the value" if draws.ndim == 1 else f"entry {j}": columns[:, j] for j in varying}
    if len(varying) > 1:
        features["the length"] = np.linalg.norm(columns - np.median(columns, axis=0), axis=1)
    return {
        name: ((stats.rankdata(values) - 0.5) * bins / len(draws)).astype(np.intp)
        for name, values in features.items()
    }


def _against_average(
    what: str, average: Array, stated: Array, variance: Array, third: Array, n: int, relation: str
) -> Evidence:
    """A z test with Hall's correction for skewness, which matters this far out in the tails."""
    sd = np.sqrt(variance) + 1e-100
    t = np.clip(np.sqrt(n) * (average - stated) / sd, -1e50, 1e50)
    a = third / sd**3 / (3 * np.sqrt(n))
    z = t + a * t**2 + a**2 * t**3 / 3 + a / 2
    return _worst_entry(what, average, stated, special.ndtr(z), special.ndtr(-z), relation)


def _worst_entry(
    what: str, seen: Array, stated: Array, below: Array, above: Array, relation: str
) -> Evidence:
    """Combine the tail areas of all entries into one test of ``true value relation stated``."""
    p = {"=": 2 * np.minimum(below, above), "<=": above, ">=": below}[relation]
    seen, stated, p = np.broadcast_arrays(seen, stated, p)
    at = np.unravel_index(p.argmin(), p.shape)
    entry = f" at entry {[int(i) for i in at]}" if p.size > 1 else ""
    found = f"the simulated {what}{entry} is {seen[at]:.5g}, against the stated {stated[at]:.5g}"
    return Evidence(min(1.0, float(p[at]) * p.size), found)
