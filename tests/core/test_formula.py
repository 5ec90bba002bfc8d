"""Formulas give R's columns, and never quietly mean something else."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import linreg_teach as lt


@pytest.mark.parametrize(
    ("right", "names"),
    [
        ("z + x", "1 z x"),
        ("x:z + g + x", "1 gb gc x x:z"),
        ("h:g + g + h", "1 gb gc hv hv:gb hv:gc"),
        ("g * h", "1 gb gc hv gb:hv gc:hv"),
        ("0 + g + h", "ga gb gc hv"),
        ("g:h - 1", "ga:hu gb:hu gc:hu ga:hv gb:hv gc:hv"),
        ("g / x", "1 gb gc ga:x gb:x gc:x"),
        ("x + x:g", "1 x x:gb x:gc"),
        ("(x + z + h)^2", "1 x z hv x:z x:hv z:hv"),
        (". - w - h", "1 x z gb gc"),
        ("I(x^2) + I(x**3 / 2) + log(z) + np.sqrt(z)", "1 I(x^2) I(x^3/2) log(z) np.sqrt(z)"),
        ("1", "1"),
    ],
)
def test_names_and_order_are_those_of_r(data, right, names):
    fit = lt.ols(f"y ~ {right}", data)
    assert fit.names == ["(Intercept)" if name == "1" else name for name in names.split()]
    assert_allclose(lt.predict(fit, data[::-7])["fit"], fit.fitted[::-7])


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("g * h + x", "g * h + x"),
        ("as.factor(g) + log(z, 2)", "g + np.log2(z)"),
        ("exp(x > 0) + I(-(z > 3))", "np.exp(1.0 * (x > 0)) + I(-1 * (z > 3))"),
        ("C(g, contr.sum) * x", "C(g, Sum) * x"),
        ("C(g, contr.helmert)", "C(g, Helmert)"),
        ("C(g, contr.treatment('c'))", "C(g, Treatment('c'))"),
        ("C(g, levels=['b', 'c', 'a'])", "C(g, levels=['b', 'c', 'a'])"),
        ("center(x) + I(2 * z^2 + 1)", "center(x) + I(2 * z**2 + 1)"),
        ("bs(z, df=5)", "bs(z, df=5)"),
        ("factor(np.round(z)) + I(x > 0)", "C(np.round(z)) + I(x > 0)"),
        ("I(g == 'b'):x + x", "I(g == 'b'):x + x"),
        ("I((x > 0) + (z > 3))", "I(1 * (x > 0) + 1 * (z > 3))"),
        ("I((x > 0) & (z > 3))", "I((x > 0) & (z > 3))"),
    ],
)
def test_against_statsmodels(data, ours, theirs):
    fit, peer = lt.ols(f"y ~ {ours}", data), smf.ols(f"y ~ {theirs}", data).fit()
    assert_allclose(np.sort(fit.coef), np.sort(peer.params))
    assert_allclose(lt.predict(fit, data[3:5])["fit"], peer.predict(data[3:5]))


def test_transformations_remember_their_constants(data):
    fit = pickle.loads(pickle.dumps(lt.ols("y ~ poly(x, 2) + scale(z) + C(g, contr.sum)", data)))
    raw = lt.ols("y ~ x + I(x^2) + z + g", data)
    new = {"x": [3, 4], "z": [0, 10], "g": ["c", "c"]}
    assert_allclose(lt.predict(fit, new, "confidence"), lt.predict(raw, new, "confidence"))


@pytest.mark.parametrize(
    "part", ["I((x - x.mean()) / 1e12)", "np.cumsum(x)", "I(x > np.median(x))", "I(z / np.max(z))"]
)
def test_an_expression_that_looks_at_other_rows_cannot_predict(data, part):
    fit = lt.ols(f"y ~ {part}", data)
    with pytest.raises(lt.LinregError, match="depends on the other rows"):
        lt.predict(fit, data[:3])


def test_the_left_side_is_arithmetic(six):
    assert_allclose(lt.ols("y - z ~ x", six).y, six.y - six.z)
    assert_allclose(lt.ols("y^2 ~ .", six).X[:, 1:], six[["x", "z"]])
    assert_allclose(lt.ols("y > 7 ~ x", six).y, [0, 0, 0, 1, 1, 1])


@pytest.mark.parametrize("dtype", ["int64", "int32", "Int64", object])
def test_integers_do_not_overflow(dtype):
    table = {"x": pd.Series(10**6 * np.arange(1, 7), dtype=dtype), "y": np.arange(1, 7) ** 3}
    fit = lt.ols("y ~ 0 + I(x**3)", table)
    assert_allclose(fit.coef, [1e-18])
    assert_allclose(lt.predict(fit, [10**7])["fit"], 1000)


@pytest.mark.parametrize(
    "name", ["body mass (g)", "größe", "µg", "Sepal.Length", "a^b ~ c", "C", "log", "class", "2020"]
)
def test_awkward_names(six, name):
    table = six.rename(columns={"x": name})
    spellings = [f"`{name}`"] + [name] * (
        name in ("größe", "µg", "Sepal.Length", "C", "log", "class")
    )
    for x in spellings:
        fit = lt.ols(f"y ~ {x} + log({x})", table)
        assert fit.names[1] == name
        assert_allclose(fit.coef, lt.ols("y ~ x + log(x)", six).coef)
        assert_allclose(lt.predict(fit, table)["fit"], fit.fitted)
        assert_allclose(lt.ols(f"{x} ~ .", table).coef, lt.ols("x ~ z + y", six).coef)


@pytest.mark.parametrize(
    ("column", "names"),
    [
        ([True, False] * 3, ["kTrue"]),
        (pd.array([True, False] * 3, dtype="boolean"), ["kTrue"]),
        (pd.array(list("baCaba"), dtype="string"), ["kb", "kC"]),
        (pd.Categorical(list("abcabc"), list("zcba")), ["kb", "ka"]),
        (pd.Categorical([4, 6, 8] * 2), ["k6", "k8"]),
        (pd.Categorical(list("abcabc"), ordered=True), ["k.L", "k.Q"]),
    ],
)
def test_kinds_of_factor(six, column, names):
    table = six.assign(k=column)
    fit = lt.ols("y ~ k", table)
    assert fit.names[1:] == names
    assert_allclose(fit.fitted, table.groupby("k", observed=True).y.transform("mean"))
    assert_allclose(lt.predict(fit, {"k": list(column)[:2]})["fit"], fit.fitted[:2])


@pytest.mark.parametrize("slip", ["Low", "low ", " low"])
def test_a_slip_in_a_name_does_not_split_a_group(six, slip):
    table = six.assign(k=["low", "high", slip, "high", "low", "high"])
    with pytest.raises(lt.LinregError, match=f"both .*'{slip}'"):
        lt.ols("y ~ k", table)
    assert lt.ols("y ~ C(k)", table).rank == 3


def test_truth_values_add_as_numbers(six):
    table = six.assign(a=six.x > 2, b=six.x > 4)
    assert_allclose(lt.ols("y ~ I(a + b)", table).X[:, 1], [0, 0, 1, 1, 2, 2])
    assert_allclose(lt.ols("y ~ I(a & ~b)", table).X[:, 1], [0, 0, 1, 1, 0, 0])


@pytest.mark.parametrize(
    ("right", "change"),
    [
        ("x", {"x": np.nan}),
        ("I(x > 0)", {"x": np.nan}),
        ("center(x) + poly(z, 2)", {"x": np.nan}),
        ("log(z) + scale(x)", {"z": -1}),
        ("center(log(z))", {"z": -1}),
        ("I(log(z) > 1)", {"z": -1}),
        ("g", {"g": None}),
        ("g", {"g": " "}),
        ("g + x", {"g": "only here", "x": np.nan}),
    ],
)
def test_gaps_are_named_or_dropped(data, right, change):
    data.index += 100
    rest = lt.ols(f"y ~ {right}", data.drop(107))
    data.loc[107, list(change)] = list(change.values())
    data.loc[110, "w"] = np.nan  # not in the model
    with pytest.raises(lt.LinregError, match="missing or undefined in row 107\\."):
        lt.ols(f"y ~ {right}", data)
    with pytest.raises(lt.LinregError, match="missing or undefined in row 107\\."):
        lt.predict(rest, data)
    fit = lt.ols(f"y ~ {right}", data, missing="drop")
    assert fit.dropped_rows == [107]
    assert_allclose(fit.coef, rest.coef)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ x + x^2", r"I\(x\^2\)"),
        ("y ~ x + (x)**2", r"I\(x\^2\)"),
        ("y ~ x*x", r"I\(x\^2\)"),
        ("y ~ x + x:x", r"I\(x\^2\)"),
        ("y ~ z*x*x", r"I\(x\^2\)"),
        ("y ~ log(z)^2", r"I\(log\(z\)\^2\)"),
        ("y ~ 2*x", "I\\("),
        ("y ~ 2:x", "I\\("),
        ("y ~ x | z", "can't be read"),
        ("y ~ x +", "can't be read"),
        ("y ~ (x", "can't be read"),
        ("y ~ x z", "backticks"),
        ("x + z", "one ~"),
        ("~ x", "one ~"),
        ("y ~ 0", "nothing to estimate"),
        ("y ~ y + x", "both sides"),
        ("y ~ xx", "Did you mean `x`"),
        ("y ~ X", "Did you mean `x`"),
        ("y ~ . - zz", "no `zz` before it"),
        ("y ~ x - z", r"I\(x - z\)"),
        ("y ~ 1/x", r"I\(1 / x\)"),
        ("y ~ I(x > 0 & z > 3)", "in brackets"),
        ("y ~ sqrt(z, x) + x", "can't be worked out"),
        ("y ~ poly(x, 0)", "one value for each row"),
        ("y ~ ln(x)", "`ln`"),
        ("y ~ log(g)", "can't be worked out"),
        ("y ~ np.mean(x)", "one value for each row"),
        ("y ~ log(x - x)", "infinite"),
        ("g ~ x", "real numbers"),
        ("y ~ C(x)", "different in every row"),
        ("y ~ C(g, contr.treatment('q'))", "contrasts"),
        ("y ~ C(g, levels=['a', 'b'])", "`c`"),
        ("y ~ I(x > 99)", "always False"),
    ],
)
def test_refused_formulas(data, formula, message):
    with pytest.raises(lt.LinregError, match=message):
        lt.ols(formula, data)


@pytest.mark.parametrize("right", ["k", "log(k)", "I(k * 2)", "k:x"])
@pytest.mark.parametrize(
    ("column", "message"),
    [
        ([1, 2, "3o", 1, 2, 3], "'3o'"),
        (["1.5", "2", "?", "1.5", "2", "2"], r"'\?'"),
        (["1,5", "2,5"] * 3, "stored as text"),
        (pd.date_range("2020", periods=6), "dates"),
        (pd.to_timedelta(range(6), "D"), "dates"),
        (pd.period_range("2020", periods=6, freq="M").repeat(2)[:6], "dates"),
        (pd.date_range("2020", periods=3).repeat(2).date, "dates"),
        (np.arange(6) + 1j, "real numbers"),
    ],
)
def test_columns_that_are_not_what_they_seem(six, right, column, message):
    with pytest.raises(lt.LinregError, match=message):
        lt.ols(f"y ~ {right}", six.assign(k=column))


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ({"g": "d", "x": 0}, "`d`, which is not among"),
        ({"g": 1, "x": 0}, "not among"),
        ({"g": "a", "x": "0"}, "real numbers"),
        ([["a", 0]], "data frame"),
    ],
)
def test_refused_new_data(data, new, message):
    with pytest.raises(lt.LinregError, match=message):
        lt.predict(lt.ols("y ~ g + x", data), new)


def test_an_empty_cell_is_not_estimable(data):
    fit = lt.ols("y ~ g * h", data.query("not (g == 'b' and h == 'v')"), singular="drop")
    assert fit.dropped_columns == ["gb:hv"]
    assert lt.anova(fit).loc["g:h", "df"] == 1
    with pytest.raises(lt.LinregError, match="can't say"):
        lt.predict(fit, {"g": "b", "h": "v"})
