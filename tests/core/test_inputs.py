"""Every way of passing the same data gives the same fit, and bad input names its fault."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import linreg_teach as lt

x, y = [1, 2, 3, 4], [3, 5, 6, 9]
FIT = lt.ols(x, y)


@pytest.mark.parametrize(
    "form",
    [
        tuple,
        pd.Series,
        pd.DataFrame,
        pd.Index,
        lambda v: np.array(v, dtype="uint8"),
        lambda v: np.array(v, dtype="float32")[:, None],
        lambda v: np.array(v, dtype=">f8"),
        lambda v: pd.Series(v, dtype="Int64"),
        lambda v: pd.Series(v, dtype=object),
        lambda v: pd.array(v, dtype="Float32"),
        lambda v: pd.DataFrame({"a name": v}, index=list("pqrs")),
        lambda v: [Decimal(k) for k in v],
        lambda v: [[Fraction(k)] for k in v],
    ],
)
def test_forms_of_the_same_data(form):
    fit = lt.ols(form(x), form(y))
    assert_allclose(fit.coef, [1, 1.9])
    assert fit.residuals.shape == (4,)
    assert_allclose(lt.predict(fit, form(x))["fit"], fit.fitted)


def test_a_flat_list_is_several_points_only_with_one_predictor():
    assert_allclose(lt.predict(FIT, [1, 10])["fit"], [2.9, 20])
    assert_allclose(lt.predict(FIT, 10)["fit"], [20])
    two = lt.ols(np.c_[x, [0, 1, 0, 0]], y)
    assert_allclose(lt.predict(two, [2, 1])["fit"], [5])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lt.ols([], []), "no complete rows"),
        (lambda: lt.ols(x, [np.nan] * 4, missing="drop"), "no complete rows"),
        (lambda: lt.ols(x), "with a response"),
        (lambda: lt.ols(None, y), "real numbers"),
        (lambda: lt.ols(3, y), "shape"),
        (lambda: lt.ols(x, y[:3]), "3 values, but there are 4"),
        (lambda: lt.ols(x, pd.Series(y[:3])), "3 values, but there are 4"),
        (lambda: lt.ols([[1, 2], [3], [4, 5], [6, 7]], y), "same length"),
        (lambda: lt.ols({"a": x, "b": [1]}, y), "same length"),
        (lambda: lt.ols(np.ones((4, 2, 2)), y), "shape"),
        (lambda: lt.ols(x, np.ones((4, 2))), "one number for each case"),
        (lambda: lt.ols([1, 2, np.inf, 4], y, missing="drop"), "infinite.* row 2"),
        (lambda: lt.ols(x, [1, 2, 3, 10**400]), "too large"),
        (lambda: lt.ols([1, 2, "3o", 4], y), "row 2 has '3o'"),
        (lambda: lt.ols(pd.DataFrame({"a": ["1", "2", "n/a", "4"]}), y), "`a`.* row 2 has 'n/a'"),
        (lambda: lt.ols(np.array(x) + 1j, y), "real numbers"),
        (lambda: lt.ols(pd.Series(x, dtype="category"), y), "categorical"),
        (lambda: lt.ols(pd.DataFrame({"c": pd.Categorical(x)}), y), "`c` is categorical"),
        (lambda: lt.ols(pd.date_range("2020", periods=4), y), "dates"),
        (lambda: lt.ols(pd.Series(pd.date_range("2020", periods=4, tz="UTC")), y), "dates"),
        (lambda: lt.ols(pd.DataFrame(np.c_[x, y], columns=[1, "1"]), y), "more than one column"),
        (lambda: lt.ols(np.empty((4, 0)), y, intercept=False), "nothing to estimate"),
        (lambda: lt.ols([0] * 4, y, intercept=False, singular="drop"), "always 0"),
        (lambda: lt.ols({"x": x, "y": y}, "y ~ x"), "formula first"),
        (lambda: lt.ols(np.array(x) * 1e-200, np.array(y) * 1e200).coef, "too large"),
        (lambda: lt.ols(x, y, missing="omit"), "'raise', 'drop'"),
        (lambda: lt.ols(x, y, singular=True), "'raise', 'drop'"),
        (lambda: lt.ols(x, y, intercept="no"), "intercept"),
        (lambda: lt.ols(x, y, weights=[1, 0, 1, -1]), "rows 1 and 3"),
        (lambda: lt.ols(x, y, weights=[1, np.nan, 1, 1]), "`weights` is missing"),
        (lambda: lt.ols(x, y, weights=[1, 1]), "`weights` has 2"),
        (lambda: lt.coef_table(FIT, level=95), "0.95 for 95%"),
        (lambda: lt.coef_table(FIT, level=np.nan), "level"),
        (lambda: lt.coef_table(FIT, cov="HC9"), "'HC3'"),
        (lambda: lt.coef_table(np.array(x)), "needs a fit"),
        (lambda: lt.vif(pd.DataFrame({"x": x})), "needs a fit"),
        (lambda: lt.leverage(np.ones((4, 2))), "needs a fit"),
        (lambda: lt.sigma2_interval(FIT, 1), "level"),
        (lambda: lt.confidence_region(FIT, level=0), "level"),
        (lambda: lt.predict(FIT, [1], interval="both"), "'confidence'"),
        (lambda: lt.predict(FIT, []), "no rows"),
        (lambda: lt.predict(FIT, [1, np.nan]), "missing .* row 1"),
        (lambda: lt.predict(FIT, [1, np.inf]), "infinite"),
        (lambda: lt.predict(FIT, [[2, 3]]), "only ones"),
        (lambda: lt.predict(FIT, [[1, 2, 3]]), "one value for each predictor"),
        (lambda: lt.predict(FIT, [1], "prediction", weights=0), "positive"),
        (lambda: lt.t_test(FIT, "slope"), "no coefficient 'slope'"),
        (lambda: lt.t_test(FIT, [1, 2, 3]), "needs 2 numbers"),
        (lambda: lt.t_test(FIT, [0, 0]), "not all zero"),
        (lambda: lt.linear_hypothesis(FIT, [[0, 1], [0, 2]]), "follows from the others"),
        (lambda: lt.linear_hypothesis(FIT, np.eye(2), [1, 2, 3]), "needs 2 numbers"),
        (lambda: lt.log_likelihood(FIT, sigma2=-1), "positive"),
        (lambda: lt.vif(lt.ols(x, y, intercept=False)), "intercept"),
        (lambda: lt.log_likelihood(FIT, np.ones((3, 2)), [1, 2]), "one for each"),
        (lambda: lt.normalized_residuals(FIT, x), "one number"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(lt.LinregError, match=message):
        call()
