"""Correct digits, against NIST's certified values and against exact rational arithmetic."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import linreg_teach as lt
from linreg_teach.arithmetic import EPS, norm, precise_product

NIST = Path(__file__).resolve().parents[3] / "shared" / "nist"
SETS = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
SETS += [f"Wampler{k}" for k in range(1, 6)]
rational = np.vectorize(Fraction, otypes=[object])


def digits(found, certified):
    certified = np.array(certified, dtype=float)
    error = np.abs(found - certified) / np.where(certified == 0, 1, np.abs(certified))
    return -np.log10(max(error.max(), 1e-15))


@pytest.mark.skipif(not NIST.is_dir(), reason="NIST's reference data is not in ../shared/nist")
@pytest.mark.parametrize("name", SETS)
def test_nist_in_any_row_order(name):
    certified = json.loads((NIST / "certified.json").read_text())[name]
    table = pd.read_csv(NIST / f"{name}.csv", dtype=str).map(float)
    y, X = table.pop("y").to_numpy(), table.to_numpy()
    if certified["degree"]:
        X = X ** np.arange(1, certified["degree"] + 1)
    rng, wanted = np.random.default_rng(0), 7 if name == "Filip" else 12
    for rows in [np.arange(len(y)), *(rng.permutation(len(y)) for _ in range(40))]:
        fit = lt.ols(X[rows], y[rows], intercept=certified["intercept"])
        assert digits(fit.coef, certified["coef"]) >= wanted
        assert digits(fit.se, certified["se"]) >= wanted
        assert digits(fit.sigma, certified["residual_sd"]) >= wanted
        assert digits(fit.r_squared, certified["r_squared"]) >= wanted
        if fit.sigma == 0:
            assert fit.f_statistic == np.inf
        else:
            assert digits(fit.f_statistic, certified["f_statistic"]) >= wanted


def exactly(X, y):
    """Coefficients, standard errors, RSS and leverages, with no rounding until the end."""
    X, y, p = rational(X), rational(y), X.shape[1]
    table = np.hstack([X.T @ X, rational(np.eye(p))])
    for j in range(p):
        table[j] /= table[j, j]
        for k in set(range(p)) - {j}:
            table[k] -= table[k, j] * table[j]
    inverse = table[:, p:]
    coef = inverse @ (X.T @ y)
    rss = ((y - X @ coef) ** 2).sum()
    se = np.sqrt((np.diag(inverse) * rss / (len(y) - p)).astype(float))
    return coef.astype(float), se, float(rss), (X @ inverse * X).sum(axis=1).astype(float)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10**6),
    closeness=st.integers(0, 9),
    x_offset=st.sampled_from([0, 3, 1e3]),
    y_offset=st.sampled_from([0, 1e4]),
    noise=st.integers(-2, 7),
    intercept=st.booleans(),
)
def test_twelve_digits_on_awkward_problems(seed, closeness, x_offset, y_offset, noise, intercept):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(12, 4))
    X[:, 3] = X[:, 2] + 10.0**-closeness * X[:, 3]
    X = (X + x_offset) * 10.0 ** rng.integers(-8, 8, 4)
    if intercept:
        X[:, 0] = 1
    y = y_offset + X @ (rng.normal(size=4) / np.abs(X).max(0)) + 10.0**-noise * rng.normal(size=12)
    fit = lt.ols(X, y, intercept=intercept, singular="drop")
    coef, se, rss, h = exactly(fit.X, y)
    size = np.maximum(np.abs(coef), se)
    allowed = 1e-12 * np.array([size, se])
    if intercept:  # it is ȳ − x̄'β̂, so it inherits the last bits of the slopes
        allowed[:, 0] += 4 * EPS * np.array([size, se]) @ np.abs(fit.X).mean(axis=0)
    assert np.all(np.abs([fit.coef - coef, fit.se - se]) <= allowed)
    assert_allclose(lt.sums_of_squares(fit).rss, rss, rtol=1e-12)
    assert_allclose(lt.leverage(fit), h, rtol=1e-9)


@pytest.mark.parametrize("closeness", [1, 1e-7])
@pytest.mark.parametrize("weights", [None, 4.0])
def test_many_blocks_of_rows_agree_with_one(closeness, weights):
    rng = np.random.default_rng(2)
    X, y = rng.normal(size=(20, 3)) + [0, 0, 1e6], rng.normal(size=20)
    X[:, 1] = X[:, 0] + closeness * X[:, 1]
    small, copies = lt.ols(X, y), 2000
    w = weights and np.full(20 * copies, weights)
    large = lt.ols(np.repeat(X, copies, axis=0), np.repeat(y, copies), weights=w)
    assert_allclose(large.coef, small.coef, rtol=1e-11)
    assert_allclose(large.se * large.df_resid**0.5, small.se * small.df_resid**0.5, rtol=1e-11)
    assert_allclose(lt.leverage(large)[::copies] * copies, lt.leverage(small), rtol=1e-10)


@pytest.mark.parametrize("formula", ["y ~ g + x", "y ~ 0 + g + x"])
@pytest.mark.parametrize(("column", "offset"), [("y", 2.0**40), ("x", 2.0**36), ("y", -1e9)])
def test_a_huge_offset_leaves_sums_of_squares_alone(data, formula, column, offset):
    data[["x", "y"]] = (data[["x", "y"]] * 64).round() / 64  # so that the shift is exact
    moved = data.assign(**{column: data[column] + offset})
    before, after = lt.ols(formula, data), lt.ols(formula, moved)
    assert_allclose(lt.sums_of_squares(after), lt.sums_of_squares(before), rtol=1e-11)
    assert_allclose(after.f_statistic, before.f_statistic, rtol=1e-11)
    assert_allclose(
        lt.anova(after).loc["x"], lt.anova(before).loc["x"], rtol=1e-3 if "0" in formula else 1e-10
    )
    tests = [lt.f_test(lt.ols("y ~ x", d), f) for d, f in [(moved, after), (data, before)]]
    assert_allclose(tests[0].statistic, tests[1].statistic, rtol=1e-11)


def test_precise_product_keeps_what_cancels():
    rng = np.random.default_rng(3)
    A, B = rng.normal(size=(5, 30)) * 10.0 ** rng.integers(-9, 9, 30), rng.normal(size=(30, 2))
    high, low = precise_product(A, B)
    error = rational(high) + rational(low) - rational(A) @ rational(B)
    assert np.abs(error.astype(float)).max() < 1e-21 * np.abs(A).max()


@pytest.mark.parametrize("size", [1e-200, 1, 1e200])
@pytest.mark.parametrize("shape", [(4,), (3, 4), (300, 4)])
def test_norm_neither_overflows_nor_underflows(size, shape):
    assert_allclose(norm(np.full(shape, size)), 2 * size, rtol=1e-15)
