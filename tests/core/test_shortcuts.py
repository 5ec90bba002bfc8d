"""Where a call takes a quicker way for some inputs, that way gives the plain answer."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from statsmodels.stats.multitest import multipletests

import linreg_teach as lt


@pytest.mark.parametrize("small", [0, 3, 9, 10, 11, 20])
def test_holm_on_either_side_of_half_the_family(small):
    p = np.random.default_rng(small).permutation(np.where(np.arange(20) < small, 0.004, 0.1))
    p[p < 0.1] *= np.arange(small) // 2  # with ties
    found = lt.adjust_p_values([*p, np.nan])
    assert_allclose(found, [*multipletests(p, method="holm")[1], np.nan])


@pytest.mark.parametrize("ones", [None, 0, 2])
def test_prediction_over_several_blocks(ones):
    rng = np.random.default_rng(0)
    X, w = rng.normal(3, 1, size=(30_000, 20)), rng.uniform(1, 5, 30_000)
    if ones is not None:
        X[:, ones] = 1
    y = rng.normal(size=100)
    fit = lt.ols(X[:100], y, weights=w[:100], intercept=False)
    peer = sm.WLS(y, X[:100], w[:100]).fit().get_prediction(X, weights=w)
    assert_allclose(lt.prediction_limits(fit, X, weights=w), peer.conf_int(obs=True).T, atol=1e-11)
    assert_allclose(lt.prediction_se(fit, X, "confidence"), peer.se_mean, rtol=1e-11)
    X[-1, 5] = np.nan
    for call in lambda: lt.predict(fit, X), lambda: lt.ridge(fit, 1).predict(X):
        with pytest.raises(lt.LinregError, match="missing or undefined in row 29999"):
            call()


@pytest.mark.parametrize("x", [1e-200, 1e200])
def test_prediction_where_a_square_would_leave_the_floats(six, x):
    fit = lt.ols(six.x, six.y, intercept=False)
    assert_allclose(lt.prediction_se(fit, [x], "confidence"), x * fit.se)
    assert_allclose(lt.prediction_se(fit, [x]), np.hypot(x * fit.se, fit.sigma))


def test_nesting_names_only_the_columns_outside(data):
    full = lt.ols("y ~ g + x + z + w", data)
    recoded = lt.f_test(lt.ols("y ~ C(g, contr.sum) + I(x + 1e9)", data), full)
    assert_allclose(recoded.statistic, lt.f_test(lt.ols("y ~ g + x", data), full).statistic, 1e-5)
    with pytest.raises(lt.LinregError, match="reproduce `hv` of"):
        lt.f_test(lt.ols("y ~ x + I(2 * z) + h", data), full)


@pytest.mark.parametrize("share", [1, 1e-9])
def test_type_two_table_with_some_terms_in_a_relation(data, share):
    data = data.assign(s=data.x + share * data.z)
    table = lt.adjusted_anova(lt.ols("y ~ x + z + s + g + w", data, singular="drop"))
    assert table.df[["x", "z", "s"]].tolist() == [0, 0, 0]
    plain = lt.adjusted_anova(lt.ols("y ~ x + z + g + w", data))
    assert_allclose(table.loc[["g", "w"]], plain.loc[["g", "w"]], rtol=1e-9)


def test_a_table_shares_nothing_with_the_next(data):
    fit = lt.ols("y ~ x + z", data)
    first = lt.vif(fit)
    expected = first.copy(deep=True).rename_axis(None)
    first.index.name, first.iloc[0] = "changed", 0.0
    pd.testing.assert_series_equal(lt.vif(fit), expected)
