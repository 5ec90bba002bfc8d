"""Time fits, tests, diagnostics, predictions and simulations against statsmodels and R."""

import io
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from racing import Job, Race, Timed, against_statsmodels, clock, main
from statsmodels.stats.outliers_influence import variance_inflation_factor

import linreg_teach as lt


def sample(n: int, p: int, kind: str = "plain") -> tuple[np.ndarray, np.ndarray]:
    """A design with a column of ones, and a response."""
    rng = np.random.default_rng(n + p)
    X = rng.normal(size=(n, p))
    if kind == "offset":
        X += 1000
    if kind == "collinear":
        X[:, -1] = X[:, 1] + 1e-6 * X[:, -1]
    X[:, 0] = 1
    return X, X @ rng.normal(size=p) + rng.normal(size=n)


def table(n: int) -> pd.DataFrame:
    """Five numeric predictors, a factor and a response."""
    X, y = sample(n, 6)
    data = pd.DataFrame(X[:, 1:], columns=list("abcde"))
    return data.assign(y=y, g=np.random.default_rng(n).choice(list("pqrstu"), n))


def summary(fit: lt.Fit) -> Any:
    return fit.se, fit.p_values, fit.r_squared, fit.sigma


def peer_summary(fit: Any) -> Any:
    return fit.bse, fit.pvalues, fit.rsquared, fit.scale**0.5


def on_arrays(ours: Callable[..., Any], peer: Callable[..., Any], *size: Any) -> Race:
    """Fit from arrays, then make one call on the fit."""
    X, y = sample(*size)
    return Race(lambda: ours(lt.ols(X, y)), lambda: peer(sm.OLS(y, X).fit()), X.nbytes)


def on_formula(ours: Callable[..., Any], peer: Callable[..., Any], formula: str, n: int) -> Race:
    """Fit from a formula, then make one call on the fit and the data."""
    data = table(n)
    return Race(
        lambda: ours(lt.ols(formula, data), data),
        lambda: peer(smf.ols(formula, data).fit(), data),
        lt.ols(formula, data).X.nbytes,
    )


def from_frame(n: int, p: int) -> Race:
    X, y = sample(n, p)
    frame, series = pd.DataFrame(X).add_prefix("x"), pd.Series(y)
    peer = lambda: peer_summary(sm.OLS(series, frame).fit())
    return Race(lambda: summary(lt.ols(frame, series)), peer, X.nbytes)


def weighted(n: int, p: int) -> Race:
    X, y = sample(n, p)
    w = np.linspace(1, 5, n)
    peer = lambda: peer_summary(sm.WLS(y, X, weights=w).fit())
    return Race(lambda: summary(lt.ols(X, y, weights=w)), peer, X.nbytes)


def nested(n: int, p: int) -> Race:
    X, y = sample(n, p)
    ours = lambda: lt.f_test(lt.ols(X[:, :2], y), lt.ols(X, y)).statistic
    peer = lambda: sm.OLS(y, X).fit().compare_f_test(sm.OLS(y, X[:, :2]).fit())[0]
    return Race(ours, peer, X.nbytes)


def prediction(ours: Callable[..., Any], peer: Callable[..., Any], n: int, p: int) -> Race:
    """Intervals at n new points, from fits made beforehand."""
    X, y = sample(n, p)
    fit, peer_fit, new = lt.ols(X, y), sm.OLS(y, X).fit(), X[::-1].copy()
    return Race(lambda: ours(fit, new), lambda: peer(peer_fit, new), X.nbytes)


def robust_table(n: int, p: int) -> Race:
    X, y = sample(n, p)
    peer = lambda: peer_table(sm.OLS(y, X).fit(cov_type="HC3", use_t=True))
    return Race(lambda: lt.coef_table(lt.ols(X, y), cov="HC3"), peer, X.nbytes)


R_INFLUENCE = """
d <- as.data.frame(matrix(readBin("{file}", "double", {n} * {p}), {n}, byrow = TRUE))
best <- Inf
for (i in 1:{rounds}) {{
  fit <- lm(V1 ~ ., d)
  start <- Sys.time()
  measures <- influence.measures(fit)
  best <- min(best, as.numeric(Sys.time() - start, units = "secs"))
}}
cat(sprintf("%.15g", c(max(measures$infmat[, "cook.d"]), best)))
"""


def influence_in_r(n: int, p: int) -> Race:
    """The table alone on both sides, each from a new fit. R's start-up is not counted."""
    X, y = sample(n, p)

    def ours() -> Timed:
        fit = lt.ols(X, y)
        measures, seconds = clock(lambda: lt.influence(fit))
        return Timed(measures["cooks_distance"].max(), seconds)

    def peer() -> Timed:
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "data")
            np.column_stack([y, X[:, 1:]]).tofile(file)
            script = R_INFLUENCE.format(file=file.as_posix(), n=n, p=p, rounds=1 + 100_000 // n)
            run = subprocess.run(["Rscript", "-"], input=script.encode(), capture_output=True)
        run.check_returncode()
        return Timed(*map(float, run.stdout.split()))

    return Race(ours, peer, X.nbytes)


def simulation(n: int, p: int, reps: int, against_noise: bool) -> Race:
    X, _ = sample(n, p)
    beta, rng = np.ones(p), np.random.default_rng(0)
    ours = lambda: lt.simulate(X, beta, reps=reps, seed=rng)
    if against_noise:
        return Race(ours, lambda: rng.standard_normal((reps, n)), 8 * n * reps, compare=False)
    loop = lambda: [sm.OLS(X @ beta + rng.standard_normal(n), X).fit().bse for _ in range(1000)]
    return Race(ours, loop, 8 * n * reps, share=1000 / reps, compare=False)


def slopes(fit: Any) -> np.ndarray:
    return np.eye(len(fit.coef if isinstance(fit, lt.Fit) else fit.params))[1:]


def peer_added_variable(fit: Any) -> Any:
    X, y = fit.model.exog, fit.model.endog
    return [sm.OLS(v, X[:, :-1]).fit().resid for v in (X[:, -1], y)]


def peer_table(fit: Any) -> pd.DataFrame:
    columns = [fit.params, fit.bse, fit.tvalues, fit.pvalues, *fit.conf_int().T]
    return pd.DataFrame(np.transpose(columns), fit.model.exog_names)


#: Each call on a fit that statsmodels also has: ours, then theirs.
CALLS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "coef_table": (lt.coef_table, peer_table),
    "confidence_intervals": (lt.confidence_intervals, lambda f: f.conf_int().T),
    "sandwich_se HC3": (lt.sandwich_se, lambda f: f.HC3_se),
    "sandwich_cov HC0": (lambda f: lt.sandwich_cov(f, "HC0"), lambda f: f.cov_HC0),
    "t_test": (lambda f: lt.t_test(f, 1).statistic, lambda f: f.t_test(slopes(f)[0]).tvalue),
    "linear_hypothesis": (
        lambda f: lt.linear_hypothesis(f, slopes(f)).statistic,
        lambda f: f.f_test(slopes(f)).fvalue,
    ),
    "overall_f_test, sums_of_squares": (
        lambda f: (lt.overall_f_test(f).p_value, lt.sums_of_squares(f)),
        lambda f: (f.f_pvalue, f.centered_tss, f.ess, f.ssr),
    ),
    "log_likelihood, aic, bic": (
        lambda f: (lt.log_likelihood(f), lt.aic(f) - 2, lt.bic(f) - np.log(f.n)),
        lambda f: (f.llf, f.aic, f.bic),
    ),
    "leverage, standardized, Cook, press": (
        lambda f: (lt.leverage(f), lt.standardized_residuals(f), lt.cooks_distance(f), lt.press(f)),
        lambda f: (
            (i := f.get_influence()).hat_matrix_diag,
            i.resid_studentized_internal,
            i.cooks_distance[0],
            i.ess_press,
        ),
    ),
    "vif": (
        lt.vif,
        lambda f: [variance_inflation_factor(f.model.exog, j) for j in range(1, len(f.params))],
    ),
    "condition_number": (lambda f: lt.condition_number(f, False), lambda f: f.condition_number),
    "principal_components": (
        lambda f: lt.principal_components(f).variances * f.n,
        lambda f: sm.PCA(f.model.exog[:, 1:]).eigenvals,
    ),
    "partial_out": (lambda f: lt.partial_out(f, -1), peer_added_variable),
}
#: Prediction intervals as a data frame on both sides, and as arrays on both sides.
PREDICTIONS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "predict alone": (
        lambda f, new: lt.predict(f, new, "prediction")["upper"],
        lambda f, new: f.get_prediction(new).summary_frame()["obs_ci_upper"],
    ),
    "prediction_limits alone": (
        lt.prediction_limits,
        lambda f, new: f.get_prediction(new).conf_int(obs=True).T,
    ),
}
#: statsmodels refits n times for these, so they run on few rows.
REFITTING_CALLS: dict[str, tuple[Callable[..., Any], Callable[..., Any]]] = {
    "influence": (
        lambda f: lt.influence(f)["dffits"],
        lambda f: f.get_influence().summary_frame()["dffits"],
    ),
    "outlier_test": (
        lambda f: lt.outlier_test(f)["p_value"].min(),
        lambda f: f.outlier_test()[:, 1].min(),
    ),
}


def jobs() -> Iterator[Job]:
    fit = partial(on_arrays, summary, peer_summary)
    for size in [(100, 4), (10_000, 10), (1_000_000, 20), (20_000, 300)]:
        job = against_statsmodels("fit", fit, *size)
        yield job._replace(most_memory=2) if size[0] > 10_000 else job
    for kind in ("offset", "collinear"):
        yield against_statsmodels(f"fit, {kind} columns", fit, 200_000, 20, kind)
    formulas = {"numbers": "y ~ a + b + c + d + e", "a factor": "y ~ a * g + np.exp(b) + I(c**2)"}
    for n in (100, 100_000, 1_000_000):
        for name, formula in formulas.items():
            calls = lambda f, _: (np.sort(f.se), f.p_values.max(), f.r_squared)
            peer = lambda f, _: (np.sort(f.bse), f.pvalues.max(), f.rsquared)
            build = partial(on_formula, calls, peer, formula)
            yield against_statsmodels(f"fit, formula with {name}", build, n)
    for size in [(100, 4), (100_000, 10)]:
        yield against_statsmodels("fit, data frame", from_frame, *size)
        yield against_statsmodels("fit, weights", weighted, *size)
        yield against_statsmodels("coef_table HC3", robust_table, *size)
        yield against_statsmodels("f_test", nested, *size)
        for name, pair in CALLS.items():
            yield against_statsmodels(name, partial(on_arrays, *pair), *size)
        for name, pair in {
            "anova": (
                lambda f, _: lt.anova(f)["sum_sq"],
                lambda f, _: sm.stats.anova_lm(f)["sum_sq"],
            ),
            "predict, formula": (
                lambda f, new: lt.predict(f, new, "prediction")["upper"],
                lambda f, new: f.get_prediction(new).conf_int(obs=True)[:, 1],
            ),
        }.items():
            yield against_statsmodels(name, partial(on_formula, *pair, "y ~ g + a + b"), size[0])
    for size in [(100, 4), (100_000, 10), (1_000_000, 20)]:
        for name, pair in PREDICTIONS.items():
            yield against_statsmodels(name, partial(prediction, *pair), *size)
    for name, pair in REFITTING_CALLS.items():
        yield against_statsmodels(name, partial(on_arrays, *pair), 500, 10)
    for n in (2_000, 100_000, 1_000_000) if shutil.which("Rscript") else ():
        yield Job(f"influence alone, {n:,} × 10", "R", 2, partial(influence_in_r, n, 10))
    for n, p, reps in [(50, 4, 100_000), (5, 2, 200_000)]:
        name = f"simulate {reps:,} fits, {n} × {p}"
        yield Job(name, "statsmodels loop", 100, partial(simulation, n, p, reps, False))
        yield Job(name, "drawing the noise", 0.5, partial(simulation, n, p, reps, True))


def unopposed() -> Iterator[tuple[str, float]]:
    """Seconds for what has no peer: the import, and plots drawn to a PNG."""
    timer = "import time; t = time.process_time(); import {}; print(time.process_time() - t)"
    for modules in "linreg_teach", "numpy, pandas, scipy.linalg, scipy.special":
        command = [sys.executable, "-c", timer.format(modules)]
        yield f"`import {modules}`", min(float(subprocess.check_output(command)) for _ in range(3))
    fit = lt.ols("y ~ a * g", table(100_000))
    for plot in lt.plots.residuals_vs_fitted, lt.plots.fit_with_bands, lt.plots.diagnostic_panel:
        draw = lambda plot=plot: np.ravel(plot(fit))[0].figure.savefig(io.BytesIO())
        yield f"`plots.{plot.__name__}`, 100,000 cases", min(clock(draw).seconds for _ in range(3))


if __name__ == "__main__":
    main(jobs(), unopposed)
    if not shutil.which("Rscript"):
        print("\nRscript was not found, so the jobs against R were left out.")
