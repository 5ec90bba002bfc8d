"""Inputs on which regression software commonly goes wrong, and others of the same kinds."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import linreg_teach as lt

x = np.arange(1.0, 7)
z = np.array([3.0, 1, 4, 1, 5, 9])
y = np.array([2.1, 3.9, 6.2, 7.8, 10.1, 12.2])
DUMMIES = pd.DataFrame({"a": [1, 1, 1, 0, 0, 0], "b": [0, 0, 0, 1, 1, 1]})
SCORES = ["standardized", "studentized", "cooks_distance", "dffits"]


def test_intercept_by_default_and_uncentred_without():
    flat = [10, 12, 9, 11, 10, 12]
    assert_allclose(lt.ols(x, flat).r_squared, 27 / 385)
    through_origin = lt.ols(x, flat, intercept=False)
    assert_allclose(through_origin.r_squared, 0.820656, rtol=1e-6)
    assert "uncentred" in repr(through_origin)


@pytest.mark.parametrize("scale", [1, 0.1, 1e100])
def test_columns_that_span_the_constant_give_a_centred_r_squared(scale):
    fit = lt.ols(DUMMIES * scale, [10, 12, 11, 11, 13, 12], intercept=False)
    test = lt.overall_f_test(fit)
    assert_allclose([fit.r_squared, test.statistic, *test.df], [3 / 11, 1.5, 1, 4])
    assert "uncentred" not in repr(fit)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (DUMMIES, r"`b` is a linear combination of `\(Intercept\)` and `a`"),
        ({"x": x, "five": 5 + 0 * x}, "`five` is always 5"),
        ({"none": 0 * x, "x": x}, "`none` is always 0"),
        ({"x": x, "near": [0.3, 0.1 + 0.2] * 3}, "`near` is always 0.3"),
        ({"lb": x * 2.2046, "z": z, "kg": x}, "`kg` is a multiple of `lb`,"),
        ({"big": x * 1e150, "z": z, "small": x * 1e-150}, "`small` is a multiple of `big`,"),
        ({"C": x / 7, "K": x / 7 + 273.15}, "`K` is a linear combination of .* and `C`"),
        ({"t": 1.7e9 + x / 10, "s": x / 10}, "`s` is a linear combination of .* and `t`"),
        ({"a": 1e6 * x + z / 3, "b": 1e6 * x, "c": z / 3}, "`c` .* of `a` and `b`"),
        ({"one": 1 + 0 * x, "again": 1 + 0 * x}, "`again` is always 1"),
    ],
)
def test_dependent_columns_are_named_or_dropped(X, message):
    with pytest.raises(lt.LinregError, match=message):
        lt.ols(X, y)
    fit = lt.ols(X, y, singular="drop")
    (dropped,) = fit.dropped_columns
    assert f"`{dropped}`" in repr(fit)
    without = lt.ols(pd.DataFrame(X).drop(columns=dropped), y)
    assert_allclose(lt.coef_table(fit), lt.coef_table(without), rtol=1e-9)
    assert_allclose(lt.predict(fit, X)["fit"], fit.fitted)


def test_a_prediction_that_the_data_cannot_determine_is_refused():
    fit = lt.ols({"x": x, "double": 2 * x}, y, singular="drop")
    assert_allclose(lt.predict(fit, [[10, 20]])["fit"], lt.predict(lt.ols(x, y), [10])["fit"])
    with pytest.raises(lt.LinregError, match="row 1.*`double`"):
        lt.predict(fit, [[10, 20], [1, 0]])


@pytest.mark.parametrize(("start", "step"), [(1.7e9, 60), (1e15, 1), (-1e12, 1), (1.7e18, 2.0**30)])
def test_timestamps(start, step):
    times = start + step * (x - 1)
    fit, plain = lt.ols(times, y), lt.ols(x, y)
    assert_allclose([fit.coef[1], fit.se[1]], np.array([0.0336667, 0.000712697]) * 60 / step, 2e-6)
    assert fit.df_resid == 4
    assert_allclose(lt.predict(fit, times, "prediction"), lt.predict(plain, x, "prediction"))
    assert_allclose(lt.influence(fit)[SCORES], lt.influence(plain)[SCORES])


@pytest.mark.parametrize("x_scale", [1e-150, 1, 1e150])
@pytest.mark.parametrize("y_scale", [1e-150, 1, 1e150])
def test_rescaling_changes_only_what_it_must(x_scale, y_scale):
    X = np.column_stack([x * x_scale, z])
    fit, plain = lt.ols(X, y * y_scale), lt.ols(np.column_stack([x, z]), y)
    units = y_scale / np.array([1, x_scale, 1])
    assert_allclose([fit.coef, fit.se], [plain.coef * units, plain.se * units])
    for unit_free in [
        lambda f: f.p_values,
        lambda f: f.adj_r_squared,
        lambda f: lt.influence(f).drop(columns="loo_residual"),
        lambda f: lt.anova(f)["f"],
        lambda f: lt.coef_table(f, cov="HC3")["t"],
        lambda f: lt.linear_hypothesis(f, ["x1", "x2"]).statistic,
        lambda f: lt.principal_components(f).scores,
        lambda f: lt.aic(f) - lt.aic(lt.ols(f.X[:, 1], f.y)),
        lambda f: lt.f_test(lt.ols(f.X[:, 1], f.y), f).statistic,
        lt.vif,
        lt.condition_number,
    ]:
        assert_allclose(unit_free(fit), unit_free(plain), rtol=1e-8)
    assert_allclose(
        lt.predict(fit, X, "prediction"), lt.predict(plain, None, "prediction") * y_scale
    )


def test_the_ones_may_stand_in_any_column():
    last, first = lt.ols(np.column_stack([x + 1e9, z, x**0]), y), lt.ols(np.c_[x + 1e9, z], y)
    assert last.names == ["x1", "x2", "(Intercept)"]
    assert_allclose(lt.coef_table(last).loc[first.names], lt.coef_table(first))
    assert_allclose(lt.anova(last), lt.anova(first))
    assert_allclose(lt.vif(last), lt.vif(first))
    assert_allclose(lt.predict(last, [1e9, 2]), lt.predict(first, [1, 1e9, 2]))


def test_new_columns_match_by_name(six):
    for fit in lt.ols(six[["x", "z"]], six.y), lt.ols("y ~ x + z", six):
        for new in six[["z", "y", "x"]], six.iloc[0][::-1], {"z": 3, "x": 1}, [{"z": 3, "x": 1}]:
            assert_allclose(lt.predict(fit, new)["fit"].iloc[0], 2.13182, rtol=1e-5)
        with pytest.raises(lt.LinregError, match="no column `z`"):
            lt.predict(fit, six[["x", "y"]])
    with pytest.raises(lt.LinregError, match="no column `x1`"):
        lt.predict(lt.ols(np.c_[x, z], y), six[["z", "x"]])
    with pytest.raises(lt.LinregError, match="no column `x`"):
        lt.predict(lt.ols(six.x, six.y), six.z)


def test_rows_match_by_label(six):
    fit = lt.ols(six[["x"]], six.y[::-1], weights=six.z.sample(frac=1, random_state=0))
    assert_allclose(fit.coef, lt.ols(x, y, weights=z).coef)
    with pytest.raises(lt.LinregError, match="labels"):
        lt.ols(six[["x"]], six.y.set_axis(range(1, 7)))


@pytest.mark.parametrize(
    "gappy",
    [
        np.where(x == 3, np.nan, y),
        np.ma.masked_array(y, x == 3),
        [*y[:2], None, *y[3:]],
        pd.Series(y, dtype="Float64").mask(x == 3),
    ],
)
def test_missing_values_are_named_or_dropped(gappy):
    with pytest.raises(lt.LinregError, match="`y` .* row 2"):
        lt.ols(x, gappy)
    with pytest.raises(lt.LinregError, match="`x1` .* row 2"):
        lt.ols(gappy, x)
    fit = lt.ols(x, gappy, missing="drop")
    assert_allclose(fit.coef, [-0.072093, 2.02558], rtol=1e-5)
    assert fit.dropped_rows == [2]
    assert "row 2" in repr(fit)
    assert list(lt.influence(fit).index) == [0, 1, 3, 4, 5]


@pytest.mark.parametrize("weights", [None, z])
@pytest.mark.parametrize("dummy", [x == 6, np.where(x == 6, 0.7, 1e9 / 3), x / 3 + (x == 6)])
def test_leverage_one(dummy, weights):
    fit = lt.ols(np.c_[x, dummy], [*y[:5], 30], weights=weights)
    table = lt.influence(fit)
    assert table["leverage"][5] == 1
    assert table.loc[5].drop("leverage").isna().all()
    rest = lt.ols(x[:5], y[:5], weights=None if weights is None else weights[:5])
    assert_allclose(table["studentized"][:5], lt.studentized_residuals(rest))
    assert np.isfinite(lt.coef_table(fit, cov="HC1")).all(axis=None)
    for kind in ("HC2", "HC3"):
        with pytest.raises(lt.LinregError, match="leverage is 1 in row 5"):
            lt.coef_table(fit, cov=kind)


def test_leverage_nearly_one_is_not_one():
    far = np.append(x[:5], 1e7)
    expected = y[5] - lt.predict(lt.ols(x[:5], y[:5]), [1e7])["fit"][0]
    assert_allclose(lt.loo_residuals(lt.ols(far, y))[5], expected, rtol=1e-7)


@pytest.mark.parametrize("constant", [3.3, 0, 1e15 / 7, -1e-150])
@pytest.mark.parametrize(("X", "intercept"), [(x, True), (DUMMIES.assign(x=x), False)])
def test_constant_response(constant, X, intercept):
    fit = lt.ols(X, np.full(6, constant), intercept=intercept)
    assert fit.coef[-1] == fit.sigma == 0
    assert np.isnan([fit.r_squared, fit.adj_r_squared, fit.f_statistic, fit.p_values[-1]]).all()
    assert "R² is undefined" in repr(fit)


@pytest.mark.parametrize("weights", [None, z])
@pytest.mark.parametrize(
    ("line", "at"),
    [(1 + 2 * x, x), (0.1 + x / 3, x), (1e9 + x / 7, x), (x * 1e-150 / 3, x), (x, 1e6 + x / 7)],
)
def test_exact_fit_has_no_statistic_made_of_rounding(line, at, weights):
    fit = lt.ols(np.c_[at, z], line, weights=weights)
    assert fit.sigma == 0
    assert fit.r_squared == 1
    assert not fit.residuals.any()
    assert fit.t[1] == np.inf
    assert np.isnan(fit.p_values[2])
    assert lt.influence(fit).drop(columns=["leverage", "loo_residual"]).isna().all(axis=None)
    assert lt.outlier_test(fit).isna().all(axis=None)
    assert np.isnan(lt.anova(fit).loc["x2", "f"])
    assert np.isnan(lt.coef_table(fit, cov="HC3").loc["x2", "t"])
    assert np.isnan(lt.f_test(lt.ols(at, line, weights=weights), fit).statistic)
    assert np.isnan(lt.linear_hypothesis(fit, "x2").p_value)
    assert "exact" in repr(fit)


def test_tiny_noise_is_not_taken_for_an_exact_fit():
    fit = lt.ols(x, x + 2.0**-40 * z)
    assert_allclose(fit.sigma, 2.0**-40 * lt.ols(x, z).sigma, rtol=1e-12)


@pytest.mark.parametrize("miss", [1e-6, 5, -1e9])
def test_exact_fit_after_deleting_one_case(miss):
    fit = lt.ols(x, 0.1 + x / 3 + miss * (x == 2))
    t = lt.studentized_residuals(fit)
    assert t[1] == np.sign(miss) * np.inf
    assert np.isfinite(np.delete(t, 1)).all()
    assert lt.outlier_test(fit).index[0] == 1


def test_a_gross_outlier_keeps_its_digits():
    fit, rest = lt.ols(x, [*y[:5], 1e9]), lt.ols(x[:5], y[:5])
    assert_allclose(lt.loo_sigma(fit)[5], rest.sigma, rtol=1e-6)


def test_as_many_coefficients_as_cases():
    fit = lt.ols([1, 3], [2, 8])
    assert_allclose(fit.coef, [-1, 3])
    assert_allclose(lt.predict(fit, [5])["fit"], 14)
    assert "can't be estimated" in repr(fit)
    for inference in lambda f: f.se, lt.coef_table, lt.anova, lt.influence, lt.sigma2_interval:
        with pytest.raises(lt.LinregError, match="more cases than coefficients"):
            inference(fit)
    with pytest.raises(lt.LinregError, match="2 cases can't determine 3"):
        lt.ols([[1, 2], [3, 5]], [2, 8])


def test_one_residual_degree_of_freedom_leaves_none_to_studentize_with():
    fit = lt.ols(x[:3], y[:3])
    assert_allclose(np.abs(lt.standardized_residuals(fit)), 1)
    assert np.isnan(lt.studentized_residuals(fit)).all()


def test_vif_ignores_the_origin():
    assert_allclose(lt.vif(lt.ols(np.c_[100 + x, [53, 51, 54, 51, 55, 52]], y)), 1.01744, rtol=1e-5)


def test_standardized_and_studentized_differ():
    last = lt.influence(lt.ols(x, [*y[:5], 16])).loc[5]
    assert_allclose(last[["standardized", "studentized"]], [1.98617, 14.6522], rtol=1e-5)


@pytest.mark.parametrize(
    ("reduced", "message"),
    [
        (lambda d: lt.ols("y ~ I(x^2)", d), "not nested"),
        (lambda d: lt.ols("y ~ x", d.assign(x=d.x[::-1].to_numpy() ** 2)), "not nested"),
        (lambda d: lt.ols("y ~ x", d.assign(x=1e12 + d.x**2)), "not nested"),
        (lambda d: lt.ols("log(y) ~ x", d), "different responses"),
        (lambda d: lt.ols("y ~ x", d[1:]), "same rows"),
        (lambda d: lt.ols("y ~ x", d, weights="z"), "different weights"),
        (lambda d: lt.ols("y ~ x + z", d), "fewer coefficients"),
        (lambda d: lt.ols("y ~ x * z", d), "comes first"),
        (lambda d: d, "two fits"),
    ],
)
def test_fits_that_cannot_be_compared(six, reduced, message):
    with pytest.raises(lt.LinregError, match=message):
        lt.f_test(reduced(six), lt.ols("y ~ x + z", six))


def test_nesting_is_about_spans_not_names(six):
    full = lt.ols("y ~ x + z", six)
    test = lt.f_test(lt.ols("y ~ I((x + z) / 3 + 1e9)", six), full)
    assert_allclose(test.statistic, lt.t_test(full, {"x": 1, "z": -1}).statistic ** 2, rtol=1e-5)


def test_inputs_are_neither_changed_nor_kept(six):
    X, response, w = np.asfortranarray(np.c_[x**0, x]), y.copy(), z.copy()
    six = six.astype(float)
    fits = [lt.ols(X, response, weights=w)]
    fits += [lt.ols(formula, six, weights="z") for formula in ("y ~ x", "y ~ I(x)")]
    assert_array_equal([X[:, 1], response, w], [x, y, z])
    X[:], response[:], w[:], six.iloc[:, :] = 7, 7, 7, 7
    expected = lt.ols(x, y, weights=z)
    for fit in fits:
        assert_allclose(lt.influence(fit), lt.influence(expected))
        assert_allclose(fit.predictors.iloc[:, 0], x)
        assert_allclose(fit.r_squared, expected.r_squared)


@pytest.mark.parametrize(
    "name", ["X", "y", "weights", "coef", "se", "t", "p_values", "cov", "fitted", "residuals", "Q"]
)
def test_a_fit_cannot_be_changed(name):
    fit = lt.ols(x, y, weights=z)
    with pytest.raises(ValueError, match="read-only"):
        getattr(fit, name)[0] = 0
    with pytest.raises(AttributeError):
        setattr(fit, name, 0)


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("formula", ["y ~ x * g", "y ~ 0 + g + x", "y ~ poly(x, 3)"])
@pytest.mark.parametrize("offset", [2000, 1.7e9, 1e12])
def test_a_shift_that_the_intercept_cannot_absorb(data, formula, offset, weights):
    data["x"] = np.arange(40)
    before = lt.ols(formula, data, weights=weights)
    after = lt.ols(formula, data.assign(x=data.x + offset), weights=weights)
    assert_allclose(lt.influence(after)[SCORES], lt.influence(before)[SCORES], rtol=1e-10)


@pytest.mark.parametrize("scale", [1e-200, 1e-9, 1e200])
def test_only_the_ratios_of_weights_matter(scale):
    fit, plain = lt.ols(x, y, weights=z * scale), lt.ols(x, y, weights=z)
    assert_allclose(lt.coef_table(fit, cov="HC3"), lt.coef_table(plain, cov="HC3"))
    assert_allclose(lt.influence(fit), lt.influence(plain))


def test_a_heavy_weight_pins_the_line_to_its_case():
    through_it = lt.ols(x - x[2], y - y[2], intercept=False)
    fit = lt.ols(x, y, weights=np.where(x == 3, 1e20, 1))
    assert_allclose(fit.coef[1], through_it.coef[0], rtol=1e-12)
    with pytest.raises(lt.LinregError, match="weights run from 1 to 1e"):
        lt.ols(x, y, weights=np.where(x == 3, 1e40, 1), singular="drop")


def test_a_list_of_series_is_matched_by_label(six):
    rows = [six.loc[i, ["x", "z"][:: (-1) ** i]] for i in six.index]
    fit = lt.ols(six[["x", "z"]], six.y)
    assert_allclose(lt.ols(rows, six.y).coef, fit.coef)
    assert_allclose(lt.predict(fit, rows)["fit"], fit.fitted)
    assert_allclose(lt.ols_many(fit, [six.y, six.y[::-1]]).coef, [fit.coef] * 2)
    only_z = pd.Series({"z": 1, "x": 0, "(Intercept)": 0})
    assert_allclose(lt.linear_hypothesis(fit, [only_z]).statistic, fit.t[2] ** 2)


def test_integers_that_floats_would_blur_are_refused():
    nanoseconds = 17 * 10**17 + 100 * np.arange(6)
    for arguments in (nanoseconds, y), ("y ~ C(t)", {"t": nanoseconds, "y": y}):
        with pytest.raises(lt.LinregError, match="Subtract the smallest"):
            lt.ols(*arguments)
    assert_allclose(lt.ols(17 * 10**17 + 6 * 10**10 * np.arange(6), y).t[1], lt.ols(x, y).t[1])


def test_changing_a_table_changes_no_other():
    fit = lt.ols(x, y)
    for make in lt.coef_table, lt.predict, lt.influence:
        first, saved = make(fit), make(fit).copy(deep=True)
        first.iloc[:, :] = 0.0
        first.index.name = first.columns.name = "changed"
        pd.testing.assert_frame_equal(make(fit), saved)
