"""The library against the answers of R that answers.R stored. Running these needs no R.

Every number must agree to a relative 1e-9. In two situations R's own answer is not that good, and
rational arithmetic decides: where the true value is exactly 0, so that both sides hold only
rounding, and in the sandwich errors of Longley's data, where R keeps about eight digits.
"""

import json
from fractions import Fraction
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import sympy

import linreg_teach as lt

LINES = Path(__file__).with_name("answers.jsonl").read_text(encoding="utf-8").splitlines()
ANSWERS = {answer["id"]: SimpleNamespace(**answer) for answer in map(json.loads, LINES)}


def models(having=lambda r: True):
    """Run a test on every model for which R has the answer."""
    chosen = [r for r in ANSWERS.values() if having(r)]
    assert chosen
    return pytest.mark.parametrize("r", chosen, ids=lambda r: r.id)


def agree(ours, theirs, zero=False):
    """Each number agrees to a relative 1e-9, and each is undefined only where R's is.

    Where `zero` says that the true value is 0, the 1e-9 is relative to the largest number.
    """
    if isinstance(theirs, dict):
        for key in theirs:
            agree(ours[key], theirs[key])
        return
    ours, theirs = np.asarray(ours, float).ravel(), np.asarray(theirs, float).ravel()
    zero = np.broadcast_to(zero, theirs.shape)
    np.testing.assert_allclose(ours[~zero], theirs[~zero], rtol=1e-9, atol=0, strict=True)
    if zero.any():
        assert np.abs(ours[zero]).max() < 1e-9 * np.nanmax(np.abs(theirs))


def fit_to(formula, data, r):
    weights = r.weights and data.eval(r.weights)
    singular = "drop" if r.aliased else "raise"
    return lt.ols(formula, data, weights=weights, missing="drop", singular=singular)


@cache
def fitted(model_id):
    r = ANSWERS[model_id]
    return fit_to(r.formula, lt.datasets.load(r.data), r)


@cache
def exact(model_id):
    """(X'X)⁻¹, the rows of X(X'X)⁻¹, the leverages and the residuals, as exact fractions."""
    fit = fitted(model_id)
    assert fit.weights is None
    rational = np.vectorize(lambda value: Fraction(str(value)), otypes=[object])
    X, y = rational(fit.X), rational(fit.y)
    inverse = rational(np.array(sympy.Matrix(X.T @ X).inv()))
    B = X @ inverse
    return SimpleNamespace(inverse=inverse, B=B, h=(B * X).sum(axis=1), e=y - X @ (y @ B))


def zeros(r):
    """Which covariances with the last coefficient, which pulls on it and which residuals are 0."""
    if r.id not in ("anscombe", "barley", "penguins-slopes", "penguins-empty-cells"):
        return SimpleNamespace(cov=False, pull=False, residual=False)
    truth, cases = exact(r.id), fitted(r.id).rows.get_indexer(r.rows)
    return SimpleNamespace(
        cov=truth.inverse[-1] == 0, pull=truth.B[cases, -1] == 0, residual=truth.e[cases] == 0
    )


def test_every_data_set_is_covered():
    assert {r.data for r in ANSWERS.values()} == set(lt.datasets.names())


@models()
def test_summary(r):
    fit = fitted(r.id)
    ours = {
        "n": fit.n,
        "rank": fit.rank,
        "df_resid": fit.df_resid,
        "sigma": fit.sigma,
        "rss": lt.sums_of_squares(fit).rss,
        "r_squared": fit.r_squared,
        "adj_r_squared": fit.adj_r_squared,
        "overall_f": fit.f_statistic,
        "log_likelihood": lt.log_likelihood(fit),
        "aic": lt.aic(fit),
        "bic": lt.bic(fit),
        "variance_mle": lt.sigma2_mle(fit),
        "variance_interval": lt.sigma2_interval(fit, r.level),
        "press": lt.press(fit),
    }
    agree(ours, r.summary)


@models()
def test_coefficients(r):
    fit = fitted(r.id)
    agree(lt.coef_table(fit, r.level), r.coefficients)
    agree(fit.cov[-1], r.cov_last_row, zeros(r).cov)
    spelling = lambda names: [name.replace(" ", "") for name in names]
    assert spelling(fit.names) == spelling(r.names)
    assert spelling(fit.dropped_columns) == spelling(r.aliased)


@models(lambda r: r.id != "longley")
@pytest.mark.parametrize("kind", ["HC0", "HC1", "HC2", "HC3"])
def test_sandwich_errors(r, kind):
    fit = fitted(r.id)
    if None in r.sandwich_se[kind]:
        with pytest.raises(lt.LinregError, match="leverage is 1"):
            lt.coef_table(fit, cov=kind)
    else:
        agree(lt.coef_table(fit, cov=kind)["se"], r.sandwich_se[kind])
        agree(np.sqrt(np.diag(lt.sandwich_cov(fit, kind))), r.sandwich_se[kind])


@pytest.mark.parametrize("kind", ["HC0", "HC1", "HC2", "HC3"])
def test_sandwich_errors_on_longley_are_nearer_the_truth_than_r(kind):
    truth = exact("longley")
    divisor = {"HC0": 1, "HC1": Fraction(16 - 7, 16), "HC2": 1 - truth.h, "HC3": (1 - truth.h) ** 2}
    se = np.sqrt(((truth.e**2 / divisor[kind]) @ truth.B**2).astype(float))
    np.testing.assert_allclose(lt.sandwich_se(fitted("longley"), kind), se, rtol=1e-12)
    assert 1e-9 < np.abs(ANSWERS["longley"].sandwich_se[kind] / se - 1).max() < 1e-7


@models()
def test_anova(r):
    agree(lt.anova(fitted(r.id)), r.anova)


@models(lambda r: r.reduced)
def test_nested_models(r):
    full = fitted(r.id)
    reduced = fit_to(r.reduced, lt.datasets.load(r.data).loc[full.rows], r)
    agree(lt.f_test(reduced, full)._asdict(), r.nested)


@models()
def test_general_linear_hypothesis(r):
    test = lt.linear_hypothesis(fitted(r.id), r.hypothesis["C"], r.hypothesis["rhs"])
    agree(test._asdict(), r.hypothesis["result"])


@models(lambda r: r.ellipse)
def test_confidence_region(r):
    """Each point on R's ellipse is inside ours when pulled in by 1e-9, and outside when pushed."""
    fit = fitted(r.id)
    region = lt.confidence_region(fit, fit.names[-2:], r.level)
    spokes = np.array(r.ellipse) - region.centre
    assert region.contains(region.centre + (1 - 1e-9) * spokes).all()
    assert not region.contains(region.centre + (1 + 1e-9) * spokes).any()


@models()
def test_influence(r):
    fit = fitted(r.id)
    table = lt.influence(fit)
    table = table.assign(fitted=fit.fitted, residual=fit.residuals, dfbetas=table.iloc[:, -1])
    table["dfbeta"], table["loo_sigma"] = lt.dfbeta(fit)[:, -1], lt.loo_sigma(fit)
    table, theirs, zero = table.loc[r.rows], pd.DataFrame(r.influence, r.rows), zeros(r)
    agree(table["residual"], theirs.pop("residual"), zero.residual)
    for column in ("dfbeta", "dfbetas"):
        # Without a case of leverage 1 the estimate does not exist. R reports a change of 0.
        agree(table[column], theirs.pop(column).mask(theirs["leverage"] == 1), zero.pull)
    agree(table, theirs.to_dict("list"))


@models()
def test_outlier_test(r):
    worst = lt.outlier_test(fitted(r.id)).rename_axis("row").reset_index().iloc[0]
    agree(worst, r.outlier)


@models(lambda r: r.partial)
def test_partitioned_regression(r):
    fit = fitted(r.id)
    x, y = lt.partial_out(fit, -1)
    cases = fit.rows.get_indexer(r.rows)
    agree(x[cases], r.partial["x"], zeros(r).pull)
    agree(y[cases], r.partial["y"])


@models()
def test_condition_numbers(r):
    agree(lt.condition_number(fitted(r.id), scale=False), r.collinearity["condition_raw"])
    agree(lt.condition_number(fitted(r.id)), r.collinearity["condition_scaled"])


@models(lambda r: "vif" in r.collinearity)
def test_variance_inflation(r):
    agree(lt.vif(fitted(r.id)), r.collinearity["vif"])


@models(lambda r: "components" in r.collinearity)
def test_principal_components(r):
    ours, theirs = lt.principal_components(fitted(r.id)), r.collinearity["components"]
    agree(ours.variances, theirs["variance"])
    if "first" in theirs:
        sign = np.sign(ours.loadings["PC1"] @ theirs["first"])  # a direction's sign is arbitrary
        agree(sign * ours.loadings["PC1"], theirs["first"])
        agree(sign * ours.scores.loc[r.rows, "PC1"], theirs["scores"])


@models()
@pytest.mark.parametrize("interval", ["confidence", "prediction"])
def test_predictions(r, interval):
    new = lt.datasets.load(r.data).loc[r.rows]
    weights = r.weights and new.eval(r.weights)
    new[r.moved] = new[r.moved] * 1.03
    agree(lt.predict(fitted(r.id), new, interval, r.level, weights), getattr(r, interval))
