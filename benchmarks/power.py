"""Time power, adjusted p-values and type II tables against statsmodels, in processor time.

    python benchmarks/power.py

The method is that of library.py. statsmodels has no call for Scheffé's intervals or the band.
"""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import statsmodels.api as sm
from library import Call, Job, Race, Timed, on_arrays, on_formula, run
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import FTestAnovaPower, ftest_anova_power, ttest_power

import linreg_teach as lt


def on_processor(call: Call) -> Timed:
    """Time a call by the processor's clock, which other programs disturb less."""
    start = time.process_time()
    answer = call()
    return Timed(answer, time.process_time() - start)


def job(name: str, size: int, race: Race) -> Job:
    ours, peer = partial(on_processor, race.ours), partial(on_processor, race.peer)
    timed = race._replace(ours=ours, peer=peer)
    return Job(name, "statsmodels", 2 if size < 1000 else 3, lambda: timed)


def power_jobs(size: int) -> Iterator[Job]:
    effect: Any = np.linspace(0.05, 0.6, size) if size > 1 else 0.4
    ours = lambda: lt.t_power(effect * 30**0.5, 29)
    yield job(f"t_power, {size:,}", size, Race(ours, lambda: ttest_power(effect, 30, 0.05), 0))
    ours = lambda: lt.f_power(60 * effect**2, 2, 57)
    peer = lambda: ftest_anova_power(effect, 60, 0.05, k_groups=3)
    yield job(f"f_power, {size:,}", size, Race(ours, peer, 0))


def adjustment(method: str, m: int) -> Job:
    p = np.random.default_rng(m).uniform(size=m) ** 6
    race = Race(
        lambda: lt.adjust_p_values(p, method), lambda: multipletests(p, method=method)[1], 0
    )
    return job(f"adjust_p_values, {method}, {m:,}", m, race)


def fit_jobs(n: int) -> Iterator[Job]:
    ours = lambda fit, _: lt.adjusted_anova(fit)["sum_sq"].sort_values()
    peer = lambda fit, _: sm.stats.anova_lm(fit, typ=2)["sum_sq"].sort_values()
    yield job(f"adjusted_anova, {n:,} rows", n, on_formula(ours, peer, "y ~ g * a + b", n))
    race = on_arrays(
        lambda fit: lt.bonferroni_intervals(fit, np.eye(10)),
        lambda fit: fit.t_test(np.eye(10)).conf_int(0.005).T,
        n,
        10,
    )
    yield job(f"bonferroni_intervals, {n:,} × 10", n, race)


def jobs() -> Iterator[Job]:
    for size in (1, 10_000):
        yield from power_jobs(size)
    ours = lambda: lt.sample_size(0.04, tested=2, coefficients=3)
    peer = lambda: np.ceil(FTestAnovaPower().solve_power(0.2, None, 0.05, 0.8, k_groups=3))
    yield job("sample_size", 1, Race(ours, peer, 0))
    for method in ("holm", "bonferroni"):
        yield from (adjustment(method, m) for m in (45, 1_000_000))
    for n in (100, 100_000):
        yield from fit_jobs(n)


if __name__ == "__main__":
    print("| Job | Peer | Ours (ms) | Peer (ms) | Ratio | Target | Added memory / data |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for each in jobs():
        print(run(each, seconds=1), flush=True)
