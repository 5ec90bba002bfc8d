"""Subsets and ridge regression, against selection.R and on hard inputs."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sympy
from numpy.testing import assert_allclose

import linreg_teach as lt
from linreg_teach import verify

R = json.loads(Path(__file__).with_name("selection.json").read_text(encoding="utf-8"))
X = pd.DataFrame({"x": np.arange(1.0, 7), "z": [3.0, 1, 4, 1, 5, 9]})
Y = np.array([2.1, 3.9, 6.2, 7.8, 10.1, 12.2])
FIT = lt.ols(X, Y)


def fit_of(case):
    data = lt.datasets.load(case["data"]).dropna()
    weights = case["weights"] and data.eval(case["weights"])
    return lt.ols(case["formula"], data, weights=weights, singular="drop")


@pytest.mark.parametrize("case", R["subsets"], ids=lambda case: case["data"])
def test_subsets_agree_with_r(case):
    ours, theirs = lt.all_subsets(fit_of(case)), pd.DataFrame(case["models"]).set_index("terms")
    assert sorted(ours.index) == sorted(theirs.index)
    assert_allclose(ours, theirs.loc[ours.index, ours.columns], rtol=1e-8)


@pytest.mark.parametrize("case", R["ridge"], ids=lambda case: case["data"])
def test_ridge_agrees_with_r(case):
    ours = lt.ridge(fit_of(case), case["penalties"], case["scale"])
    for name in ("coef", "df", "press"):
        assert_allclose(getattr(ours, name), case[name], rtol=1e-7)


def test_no_penalty_is_least_squares():
    for design, y in verify.designs(30):
        fit = lt.ols(design, y)
        none = lt.ridge(fit, 0)
        assert_allclose(none.coef, fit.coef, rtol=1e-8, atol=1e-10)
        assert_allclose(none.predict(), fit.fitted, atol=1e-9)
        assert_allclose([none.df, none.press], [fit.rank, lt.press(fit)])


@pytest.mark.parametrize("shape", [(9, 3), (5, 12)])
@pytest.mark.parametrize("penalty", [1e-12, 2])
def test_press_is_the_error_of_refitting_even_with_more_columns_than_cases(shape, penalty):
    rng = np.random.default_rng(shape)
    x, y, w = rng.normal(size=shape), rng.normal(size=shape[0]), rng.uniform(1, 9, shape[0])

    def shrunk(rows):
        return lt.ridge(lt.ols(x[rows], y[rows], weights=w[rows], singular="drop"), penalty, False)

    cases = np.arange(len(y))
    errors = np.array([y[i] - shrunk(cases != i).predict(x[[i]])[0] for i in cases])
    assert shrunk(cases).press == pytest.approx(w @ errors**2)


def test_one_penalty_is_a_row_of_the_path():
    one, path = lt.ridge(FIT, 3), lt.ridge(FIT, [1, 3])
    assert_allclose([*one.coef, one.df, one.press], [*path.coef[1], path.df[1], path.press[1]])
    assert_allclose(one.predict(X[["z", "x"]]), path.predict()[1])
    assert isinstance(one.press, float)
    assert "penalty 3" in repr(one)
    assert "2 penalties" in repr(path)


@pytest.mark.parametrize(("shift", "unit"), [(1.7e9, 60), (2.0**50, 1), (0, 1e-200), (0, 1e200)])
def test_the_origin_and_units_of_a_column_change_nothing(shift, unit):
    moved = lt.ols(X.assign(x=shift + unit * X["x"]), Y)
    ours, plain = lt.ridge(moved, 2), lt.ridge(FIT, 2)
    assert_allclose(ours.coef[1:] * [unit, 1], plain.coef[1:])
    assert_allclose([*ours.predict(), ours.press], [*plain.predict(), plain.press])
    assert_allclose(lt.all_subsets(moved), lt.all_subsets(FIT))


def test_unscaled_columns_of_very_different_sizes_keep_their_digits():
    x = np.column_stack([X["x"] * 1e-9, X["z"], X["x"] ** 2 * 1e9])
    A, b = (sympy.Matrix(part).applyfunc(sympy.Rational) for part in (x, Y))
    exact = (A.T * A + sympy.eye(3) / 2**60).solve(A.T * b)
    ours = lt.ridge(lt.ols(x, Y, intercept=False), 2.0**-60, scale=False)
    assert_allclose(ours.coef, np.array(exact, float).ravel(), rtol=1e-9)


def test_the_size_of_the_weights_and_the_place_of_the_ones_change_nothing():
    first = lt.ridge(lt.ols(X, Y, weights=X["z"]), 2)
    last = lt.ridge(lt.ols(X.assign(one=1.0), Y, weights=1e9 * X["z"]), 2)
    assert_allclose(last.coef, np.roll(first.coef, -1))


def test_copies_share_a_coefficient_and_a_constant_gets_none():
    padded = X.assign(copy=X["x"], five=5.0, nearly=[0.3, 0.1 + 0.2] * 3)
    ours = lt.ridge(lt.ols(padded, Y, singular="drop"), [0, 2])
    coef = pd.DataFrame(ours.coef, columns=ours.names)
    assert_allclose(coef["x"], coef["copy"])
    assert coef["x"][0] == pytest.approx(FIT.coef[1] / 2)
    assert not coef[["five", "nearly"]].to_numpy().any()


def test_exact_fits_give_no_number_made_of_rounding():
    exact = lt.refit(FIT, 1 + 2 * X["x"])
    table = lt.all_subsets(exact)
    assert table["cp"].isna().all()
    assert table.loc["x", ["rss", "aic", "press"]].tolist() == [0, -np.inf, 0]
    assert lt.ridge(exact, 0).press == 0
    assert_allclose(lt.ridge(lt.refit(FIT, np.full(6, 3.3)), 1).coef, [3.3, 0, 0])
    assert lt.all_subsets(lt.ols(X[:3], Y[:3]))["cp"].isna().all()


def test_a_case_of_leverage_one_has_no_press_until_it_is_penalised():
    fit = lt.ols(X.assign(z=[0, 0, 0, 0, 0, 1]), Y)
    assert lt.all_subsets(fit)["press"].isna().tolist() == [False, False, True, True]
    assert np.isnan(lt.ridge(fit, [0, 1]).press).tolist() == [True, False]


def test_every_subset_uses_the_rows_of_the_largest_model():
    gappy = lt.ols(X.assign(z=[np.nan, 1, 4, 1, 5, 9]), Y, missing="drop")
    assert lt.all_subsets(gappy).loc["x", "aic"] == pytest.approx(lt.aic(lt.ols(X.x[1:], Y[1:])))


@pytest.mark.parametrize("penalty", [-1, [1, -1], [], [[1, 2]], np.nan, np.inf, "big", None])
def test_a_bad_penalty_is_refused(penalty):
    with pytest.raises(lt.LinregError, match="penalty"):
        lt.ridge(FIT, penalty)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: lt.ridge(X, 1), "needs a fit"),
        (lambda: lt.ridge(FIT, 1, scale="no"), "scale"),
        (lambda: lt.ridge(lt.ols_many(X, [Y, Y]), 1), "batch"),
        (lambda: lt.ridge(lt.ols(np.ones(6), Y), 1), "nothing to shrink"),
        (lambda: lt.ridge(FIT, 1).predict(X[["x"]]), "z"),
        (lambda: lt.all_subsets(X), "needs a fit"),
        (lambda: lt.all_subsets(lt.ols(X, Y, intercept=False)), "intercept"),
        (lambda: lt.all_subsets(lt.ols(np.eye(20, 16), np.arange(20))), "limit is 15"),
    ],
)
def test_bad_requests_name_their_cause(call, cause):
    with pytest.raises(lt.LinregError, match=cause):
        call()
