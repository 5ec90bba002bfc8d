"""Time power, adjusted p-values and type II tables against statsmodels.

statsmodels has no call for Scheffé's intervals or the confidence band.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import statsmodels.api as sm
from library import on_arrays, on_formula
from racing import Job, Race, against_statsmodels, main
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import FTestAnovaPower, ftest_anova_power, ttest_power

import linreg_teach as lt


def effects(count: int) -> Any:
    return np.linspace(0.05, 0.6, count) if count > 1 else 0.4


def t_power(count: int) -> Race:
    effect = effects(count)
    return Race(lambda: lt.t_power(effect * 30**0.5, 29), lambda: ttest_power(effect, 30, 0.05), 0)


def f_power(count: int) -> Race:
    effect = effects(count)
    peer = lambda: ftest_anova_power(effect, 60, 0.05, k_groups=3)
    return Race(lambda: lt.f_power(60 * effect**2, 2, 57), peer, 0)


def sample_size() -> Race:
    ours = lambda: lt.sample_size(0.04, tested=2, coefficients=3)
    peer = lambda: np.ceil(FTestAnovaPower().solve_power(0.2, None, 0.05, 0.8, k_groups=3))
    return Race(ours, peer, 0)


def adjustment(method: str, m: int) -> Race:
    p = np.random.default_rng(m).uniform(size=m) ** 6
    peer = lambda: multipletests(p, method=method)[1]
    return Race(lambda: lt.adjust_p_values(p, method), peer, 0)


def type_two(n: int) -> Race:
    ours = lambda fit, _: lt.adjusted_anova(fit)["sum_sq"].sort_values()
    peer = lambda fit, _: sm.stats.anova_lm(fit, typ=2)["sum_sq"].sort_values()
    return on_formula(ours, peer, "y ~ g * a + b", n)


def bonferroni(n: int, p: int) -> Race:
    peer = lambda fit: fit.t_test(np.eye(p)).conf_int(0.05 / p).T
    return on_arrays(lambda fit: lt.bonferroni_intervals(fit, np.eye(p)), peer, n, p)


def jobs() -> Iterator[Job]:
    for count, unit in [(1, "effect"), (10_000, "effects")]:
        yield against_statsmodels("t_power", t_power, count, unit=unit)
        yield against_statsmodels("f_power", f_power, count, unit=unit)
    yield Job("sample_size", "statsmodels", 2, sample_size)
    for method in ("holm", "bonferroni"):
        for m in (45, 1_000_000):
            name = f"adjust_p_values, {method}"
            yield against_statsmodels(name, partial(adjustment, method), m, unit="values")
    for n in (100, 100_000):
        yield against_statsmodels("adjusted_anova", type_two, n)
        yield against_statsmodels("bonferroni_intervals", bonferroni, n, 10)


if __name__ == "__main__":
    main(jobs())
