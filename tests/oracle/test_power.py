"""Power, simultaneous inference and type II tables, against power.R and on hard inputs."""

import json
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import linreg_teach as lt

R = json.loads(
    Path(__file__).with_name("power.json").read_text(encoding="utf-8"),
    object_hook=lambda fields: SimpleNamespace(**fields),
)
SIX = pd.DataFrame(
    {
        "x": np.arange(1.0, 7),
        "z": [3.0, 1, 4, 1, 5, 9],
        "g": list("aabbbb"),
        "y": [2.1, 3.9, 6.2, 7.8, 10.1, 12.2],
    }
)
LINE = lt.ols(SIX[["x"]], SIX["y"])


def test_f_power_agrees_with_r():
    for r in R.f_power:  # R sums its series to 1e-9
        ours = lt.f_power(r.noncentrality, r.df1, r.df2, r.alpha)
        assert ours == pytest.approx(r.power, abs=2e-9)


def test_t_power_agrees_with_r():
    for r in R.t_power:
        ours = lt.t_power(-r.gap * (r.size / 2) ** 0.5, 2 * r.size - 2, r.alpha)
        assert ours == pytest.approx(r.power, abs=2e-9)


def test_sample_size_agrees_with_r():
    for r in R.sizes:
        g = r.groups
        effect = r.between * (g - 1) / g
        n = lt.sample_size(effect, tested=g - 1, coefficients=g, power=r.power, alpha=r.alpha)
        assert n == np.ceil(g * r.size)


def test_power_is_the_poisson_mixture_even_at_the_extremes():
    j = np.arange(3000)
    for size, k, m, alpha in product(
        [0, 1e-300, 1e-20, 1e-5, 5, 1500, 3000], [1, 2, 7], [1, 5, 30, 1000], [1e-10, 0.05, 0.5]
    ):
        tails = special.betainc(m / 2, k / 2 + j, special.betaincinv(m / 2, k / 2, alpha))
        expected = stats.poisson.pmf(j, size / 2) @ tails
        assert lt.f_power(size, k, m, alpha) == pytest.approx(expected, rel=1e-6, abs=1e-11)


def test_power_takes_arrays_and_climbs_from_alpha_to_one():
    power = lt.t_power(np.geomspace(1e-200, 1e200, 4001), [[2], [40]])
    assert_allclose(power[:, [0, -1]], [[0.05, 1], [0.05, 1]])
    assert np.diff(power).min() > -1e-14


def test_sample_size_is_the_least_that_is_enough():
    rng = np.random.default_rng(0)
    for effect in 10 ** rng.uniform(-5, 4, 40):
        k, p = sorted(rng.integers(1, 30, 2))
        n = lt.sample_size(effect, tested=k, coefficients=p, power=0.9)
        assert lt.f_power(n * effect, k, n - p) >= 0.9
        assert n == p + 1 or lt.f_power((n - 1) * effect, k, n - 1 - p) < 0.9


@pytest.mark.parametrize("method", ["holm", "bonferroni"])
def test_adjusted_p_values_agree_with_r(method):
    for r in R.adjusted:
        assert_allclose(lt.adjust_p_values(r.p, method), np.array(getattr(r, method), float))
    two = R.adjusted[1:3]
    p = np.array([r.p for r in two], float)
    assert_allclose(
        lt.adjust_p_values(p, method), np.array([getattr(r, method) for r in two], float)
    )
    assert_allclose(p, np.array([r.p for r in two], float))  # the input is untouched


def test_adjusted_p_values_keep_their_labels():
    assert lt.adjust_p_values(pd.Series({"b": 0.04, "a": 0.01})).to_dict() == {"b": 0.04, "a": 0.02}


@pytest.mark.parametrize("r", R.models, ids=lambda r: r.formula)
def test_tables_and_intervals_agree_with_r(r):
    data = lt.datasets.load(r.data).dropna()
    fit = lt.ols(r.formula, data, weights=r.weights and data.eval(r.weights), singular="drop")
    table = lt.adjusted_anova(fit)
    assert [name.replace(" ", "") for name in table.index] == [t.replace(" ", "") for t in r.terms]
    assert table["df"].tolist() == r.df
    some = table["df"] > 0
    for column in ("sum_sq", "f", "p_value"):
        assert_allclose(table[column][some], np.array(getattr(r, column), float)[some], rtol=1e-8)
    assert (table["sum_sq"][~some] == 0).all()
    assert table["p_value"][~some].isna().all()

    last = fit.names[-2:]
    assert_allclose(np.transpose(lt.bonferroni_intervals(fit, fit.names, 0.9)), r.bonferroni, 1e-8)
    assert_allclose(np.transpose(lt.scheffe_intervals(fit, last, last, 0.9)), r.scheffe, 1e-8)
    assert_allclose(np.transpose(lt.confidence_band(fit, data[:4], 0.9)), r.band, 1e-8)


def test_type_two_table_ignores_order_contrasts_and_rows():
    birds = lt.datasets.load("penguins").dropna()
    one = lt.adjusted_anova(lt.ols("body_mass_g ~ species * sex", birds))
    other = lt.adjusted_anova(lt.ols("body_mass_g ~ sex * C(species, contr.sum)", birds[::-1]))
    assert_allclose(one, other.iloc[[1, 0, 2, 3]])


def test_a_colon_in_a_name_is_not_an_interaction():
    data = SIX.rename(columns={"z": "x:z"})
    for fit in lt.ols("y ~ x + `x:z`", data), lt.ols(data[["x", "x:z"]], data["y"]):
        assert_allclose(lt.adjusted_anova(fit)["f"][:2], fit.t[1:] ** 2)


def test_tables_of_models_with_little_to_test():
    assert lt.adjusted_anova(lt.ols("y ~ 1", SIX)).index.tolist() == ["Residuals"]
    fit = lt.ols("y ~ 0 + x + I(0 * x)", SIX, singular="drop")
    assert lt.adjusted_anova(fit)["df"].tolist() == [1, 0, 5]


def test_huge_offsets_change_nothing():
    far = SIX.assign(x=1_700_000_000 + 60 * SIX["x"], y=SIX["y"] + 1e6)
    for formula in ("y ~ x + z", "y ~ x * g", "y ~ x + z + I(x + z)"):
        near_fit, far_fit = (lt.ols(formula, data, singular="drop") for data in (SIX, far))
        assert_allclose(lt.adjusted_anova(far_fit), lt.adjusted_anova(near_fit), rtol=1e-6)
    fit, band = lt.ols("y ~ x", far), lt.confidence_band(LINE)
    assert_allclose(np.subtract(lt.confidence_band(fit), 1e6), band, atol=1e-8)
    assert_allclose(np.subtract(lt.scheffe_intervals(fit, fit.X, fit.X), 1e6), band, atol=1e-6)
    with pytest.raises(lt.LinregError, match="not a combination"):
        lt.scheffe_intervals(fit, fit.X[1], within=fit.X[0])


def test_an_exact_fit_makes_no_test_out_of_rounding():
    fit = lt.ols("y ~ x + z", SIX.assign(y=1 + 0.1 * SIX["x"]))
    assert_allclose(lt.adjusted_anova(fit)["f"], [np.inf, np.nan, np.nan])
    assert_allclose(lt.confidence_band(fit), [fit.y, fit.y])
    assert lt.adjusted_anova(lt.ols("y ~ x + z", SIX.assign(y=3.3)))["f"].isna().all()


def test_scheffe_counts_dimensions_and_not_rows():
    fit = lt.ols("y ~ x + z", SIX)
    rows = [{"x": 1}, {"z": 1}, {"x": 1 / 3, "z": -0.1}]
    assert_allclose(
        lt.scheffe_intervals(fit, rows, rows), lt.scheffe_intervals(fit, rows, ["x", "z"])
    )
    assert_allclose(lt.scheffe_intervals(fit, fit.X), lt.confidence_band(fit))
    alone = lt.scheffe_intervals(fit, "x", within="x")
    assert_allclose(np.ravel(alone), np.array(lt.confidence_intervals(fit))[:, 1])


@pytest.mark.parametrize(
    "call", [lt.scheffe_intervals, lt.bonferroni_intervals, lt.confidence_band]
)
def test_a_batch_matches_its_fits(call):
    Y, rows = SIX[["y", "z"]].to_numpy().T, np.array([[1.0, 0], [1, 4], [1, 9]])
    batch = np.array(call(lt.ols_many(LINE, Y), rows))
    for i, y in enumerate(Y):
        assert_allclose(batch[:, i], call(lt.refit(LINE, y), rows))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: lt.f_power(-1, 1, 5), "negative"),
        (lambda: lt.f_power(np.nan, 1, 5), "noncentrality"),
        (lambda: lt.f_power(1, 1, 0), "df2"),
        (lambda: lt.f_power([1, 2], 1, [5, 6, 7]), "length"),
        (lambda: lt.f_power(1e12, 1, 1, 1e-6), "so large an effect"),
        (lambda: lt.t_power("2", 5), "shift"),
        (lambda: lt.t_power(2, 5, alpha=5), "alpha"),
        (lambda: lt.sample_size(0, tested=1, coefficients=2), "effect"),
        (lambda: lt.sample_size(1e-12, tested=1, coefficients=2), "more than"),
        (lambda: lt.sample_size(0.1, tested=3, coefficients=2), "tested"),
        (lambda: lt.sample_size(0.1, tested=1, coefficients=2, power=80), "power"),
        (lambda: lt.adjust_p_values([0.1, 5]), "between 0 and 1"),
        (lambda: lt.adjust_p_values([0.1], "fdr"), "method"),
        (lambda: lt.adjust_p_values([[0.1], [0.2]]), "flat list"),
        (lambda: lt.adjust_p_values(lt.coef_table(LINE)), "one column"),
        (lambda: lt.bonferroni_intervals(LINE, ["x", "(Intercept)"], -0.5), "level"),
        (lambda: lt.bonferroni_intervals(LINE, [0, 0]), "all zeros"),
        (lambda: lt.scheffe_intervals(LINE, [1, 1], within="x"), "not a combination"),
        (lambda: lt.scheffe_intervals(SIX, "x"), "lt.ols"),
        (lambda: lt.confidence_band(LINE, level=95), "level"),
        (lambda: lt.confidence_band(lt.ols("y ~ x", SIX[:2])), "more cases"),
        (lambda: lt.adjusted_anova(lt.ols("y ~ x", SIX[:2])), "more cases"),
        (lambda: lt.adjusted_anova(lt.ols("y ~ 0 + g + x", SIX)), "with an intercept"),
        (lambda: lt.adjusted_anova(lt.ols_many(LINE, np.eye(6))), "batch"),
    ],
)
def test_bad_arguments_are_refused_with_their_cause(call, cause):
    with pytest.raises(lt.LinregError, match=cause):
        call()
