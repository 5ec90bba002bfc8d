"""What the plots draw, compared with statsmodels or with the definitions."""

from itertools import combinations

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from matplotlib.text import Text
from numpy.testing import assert_allclose
from scipy import stats

import linreg_teach as lt
from linreg_teach import plots

CRIME = lt.datasets.load("statecrime").set_index("state")
ENGEL = lt.datasets.load("engel")
PENGUINS = lt.datasets.load("penguins")
MODEL = "murder ~ poverty + single"
X = np.arange(1.0, 7)
Y = np.array([2.1, 3.9, 6.2, 7.8, 10.1, 12.2])

EVERY_PLOT = {
    "bands": plots.fit_with_bands,
    "fitted": plots.residuals_vs_fitted,
    "predictor": lambda fit, ax=None: plots.residuals_vs_predictor(fit, fit.names[-1], ax),
    "order": plots.residuals_vs_order,
    "qq": plots.normal_qq,
    "scale": plots.scale_location,
    "leverage": plots.residuals_vs_leverage,
    "added": lambda fit, ax=None: plots.added_variable(fit, -1, ax),
    "ellipse": lambda fit, ax=None: plots.confidence_ellipse(fit, ax=ax, rectangle=True),
}

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    plt.close("all")


@pytest.fixture(params=["plain", "weighted", "aliased"])
def fits(request):
    """Our fit, and statsmodels' ordinary fit to the same data after whitening."""
    w = CRIME["urban"] if request.param == "weighted" else None
    extra = " + I(poverty - single)" if request.param == "aliased" else ""
    root = np.ones(51) if w is None else np.sqrt(w.to_numpy())
    design = sm.add_constant(CRIME[["poverty", "single"]].to_numpy())
    peer = sm.OLS(root * CRIME["murder"].to_numpy(), root[:, None] * design).fit()
    peer.means = design @ peer.params
    return lt.ols(MODEL + extra, CRIME, weights=w, singular="drop"), peer


def drawn(ax, gid):
    return [line.get_xydata() for line in ax.lines if line.get_gid() == gid]


def cases(ax):
    (points,) = drawn(ax, "cases")
    return points.T


def names(ax):
    return [text.get_text() for text in ax.texts if text.get_gid() == "name"]


def words(ax):
    return [text.get_text() for text in ax.texts]


@pytest.mark.parametrize("kind", ["raw", "standardized", "studentized"])
def test_residuals_against_fitted_predictor_and_order(fits, kind):
    fit, peer = fits
    e = {
        "raw": peer.resid,
        "standardized": peer.get_influence().resid_studentized_internal,
        "studentized": peer.get_influence().resid_studentized_external,
    }[kind]
    for ax, x in [
        (plots.residuals_vs_fitted(fit, kind=kind), peer.means),
        (plots.residuals_vs_predictor(fit, "single", kind=kind), CRIME["single"]),
        (plots.residuals_vs_order(fit, kind=kind), range(51)),
    ]:
        assert_allclose(cases(ax), [x, e])
        assert names(ax) == list(CRIME.index[np.argsort(-abs(e))[:3]])
        assert ("Weighted" in ax.get_ylabel()) == (kind == "raw" and fit.weights is not None)


def test_the_panel_holds_its_four_plots(fits):
    fit, peer = fits
    truth = peer.get_influence()
    t = truth.resid_studentized_internal
    fitted, qq, scale, leverage = plots.diagnostic_panel(fit).flat
    assert_allclose(cases(fitted), [peer.means, peer.resid])
    assert_allclose(cases(qq), [stats.norm.ppf((stats.rankdata(t) - 0.5) / 51), t])
    assert_allclose(cases(scale), [peer.means, np.sqrt(abs(t))])
    assert_allclose(cases(leverage), [truth.hat_matrix_diag, t])
    assert names(leverage) == list(CRIME.index[np.argsort(-truth.cooks_distance[0])[:3]])


def test_small_samples_use_the_plotting_positions_of_r():
    x, _ = cases(plots.normal_qq(lt.ols(X, Y)))
    assert_allclose(stats.norm.cdf(np.sort(x)), [0.10, 0.26, 0.42, 0.58, 0.74, 0.90])  # ppoints(6)


def test_the_line_for_raw_residuals_has_slope_sigma():
    fit = lt.ols(X, Y)
    (line,) = (line for line in plots.normal_qq(fit, kind="raw").lines if line.get_gid() == "line")
    assert line.get_slope() == fit.sigma


def test_a_contour_passes_through_the_case_with_that_cooks_distance(fits):
    fit, peer = fits
    distance = peer.get_influence().cooks_distance[0]
    case = distance.argmax()
    ax = plots.residuals_vs_leverage(fit, contours=[distance[case]])
    h, t = cases(ax)[:, case]
    upper, lower = drawn(ax, "contour")
    assert np.interp(h, *upper.T) == pytest.approx(abs(t), rel=1e-4)  # the curve is a polygon
    assert_allclose(lower, upper * [1, -1])


def test_contours_come_into_view_when_every_distance_is_small():
    fit = lt.ols("bill_depth_mm ~ species", PENGUINS, missing="drop")
    assert 0.01 < lt.cooks_distance(fit).max() < 0.03
    assert {"D = 0.003", "D = 0.01"} <= set(words(plots.residuals_vs_leverage(fit)))


def test_the_trend_finds_a_curve_that_the_model_missed():
    x = np.linspace(-1, 1, 400)
    ax = plots.residuals_vs_predictor(lt.ols(x, x**2), "x1")
    ((grid, curve),) = (points.T for points in drawn(ax, "trend"))
    assert np.abs(curve - (grid**2 - np.mean(x**2))).max() < 0.05
    assert not drawn(plots.residuals_vs_fitted(lt.ols(X, Y)), "trend")


def test_the_added_variable_plot_shows_the_coefficient_and_the_residuals(fits):
    fit, peer = fits
    ax = plots.added_variable(fit, "single")
    x, y = cases(ax)
    assert_allclose(y - peer.params[2] * x, peer.resid)
    assert_allclose(x @ peer.model.exog[:, :2], 0, atol=1e-8)
    ((ends, heights),) = (line.T for line in drawn(ax, "fit"))
    assert_allclose(heights / ends, peer.params[2])
    named = drawn(plots.added_variable(fit, "single", label=10), "named")[0]
    assert_allclose(named[:, 0], x[np.argsort(-np.abs(x * peer.resid))[:10]])


def test_the_ellipse_is_where_the_f_test_just_rejects(fits):
    fit, peer = fits
    ax = plots.confidence_ellipse(fit, ["single", "poverty"], level=0.9, rectangle=True)
    ellipse, rectangle = ax.patches
    for point in ellipse.get_xy()[::25]:
        assert peer.f_test((np.eye(3)[[2, 1]], point)).pvalue == pytest.approx(0.1)
    assert_allclose(rectangle.get_bbox().get_points().T, peer.conf_int(0.1)[[2, 1]])
    assert ax.get_xlabel() == "Coefficient of single"


def test_the_bands_of_a_curve():
    formula = "food ~ income + I(income**2)"
    ax = plots.fit_with_bands(lt.ols(formula, ENGEL), level=0.9, span=(0, 6000))
    peer = smf.ols(formula, ENGEL).fit()
    at = lambda x: peer.get_prediction(pd.DataFrame({"income": x})).summary_frame(alpha=0.1)
    assert_allclose(cases(ax), ENGEL.to_numpy().T)
    ((x, mean),) = (line.T for line in drawn(ax, "fit"))
    assert (x[0], x[-1]) == (0, 6000)
    assert_allclose(mean, at(x)["mean"])
    limits = [line[:, 1] for line in drawn(ax, "prediction")]
    assert_allclose(limits, at(x)[["obs_ci_lower", "obs_ci_upper"]].T)
    edge = pd.DataFrame(ax.collections[0].get_paths()[0].vertices).groupby(0)[1]
    assert_allclose(edge.agg(["min", "max"]), at(x)[["mean_ci_lower", "mean_ci_upper"]])


def test_weighted_prediction_limits_use_the_weight_of_each_case():
    w = 1 / ENGEL["income"] ** 2
    ax = plots.fit_with_bands(lt.ols("food ~ income", ENGEL, weights=w))
    truth = smf.wls("food ~ income", ENGEL, weights=w).fit().get_prediction().conf_int(obs=True)
    assert_allclose([line[:, 1] for line in drawn(ax, "prediction")], truth.T)


def test_each_group_gets_its_own_line():
    fit = lt.ols("bill_depth_mm ~ bill_length_mm * species", PENGUINS, missing="drop")
    ax = plots.fit_with_bands(fit, bands=None)
    groups = PENGUINS.loc[fit.rows].groupby("species")
    for (_, birds), dots, line in zip(groups, drawn(ax, "cases"), drawn(ax, "fit"), strict=True):
        assert_allclose(dots, birds[["bill_length_mm", "bill_depth_mm"]])
        assert_allclose(np.polyfit(*line.T, 1), np.polyfit(*dots.T, 1))
    assert not ax.collections
    assert ax.get_legend().get_texts()[2].get_text() == "species = Gentoo"


def test_a_numbered_group_is_named_by_hand():
    ax = plots.fit_with_bands(
        lt.ols("body_mass_g ~ bill_length_mm + C(year)", PENGUINS, missing="drop"), by="year"
    )
    assert len(drawn(ax, "fit")) == 3


def test_an_outside_variable_is_matched_by_label():
    fit = lt.ols("body_mass_g ~ flipper_length_mm", PENGUINS, missing="drop")
    x, _ = cases(plots.residuals_vs_predictor(fit, PENGUINS["bill_depth_mm"][::-1]))
    assert_allclose(x, PENGUINS["bill_depth_mm"].dropna())
    with pytest.raises(lt.LinregError, match="labels"):
        plots.residuals_vs_predictor(lt.ols(MODEL, CRIME), CRIME["urban"].reset_index(drop=True))


def test_groups_get_strips_and_missing_values_a_note():
    fit = lt.ols("body_mass_g ~ flipper_length_mm", PENGUINS, missing="drop")
    ax = plots.residuals_vs_predictor(fit, PENGUINS["sex"])
    assert_allclose(cases(ax)[0].round(), PENGUINS["sex"][fit.rows].map({"female": 0, "male": 1}))
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["female", "male"]
    assert "No value, not shown: 8, 9 and 7 more" in words(ax)


def test_dates_serve_as_an_axis_and_as_names():
    co2 = lt.datasets.load("co2").set_index("date", drop=False)
    fit = lt.ols("co2 ~ year", co2, missing="drop")
    ax = plots.residuals_vs_predictor(fit, co2["date"], label=1)
    assert_allclose(cases(ax)[0], mpl.dates.date2num(fit.rows))
    assert names(ax) == [f"{fit.rows[abs(fit.residuals).argmax()]:%Y-%m-%d}"]


@pytest.mark.parametrize("plot", ["qq", "scale", "leverage"])
def test_a_case_of_leverage_one_is_left_out_and_named(plot):
    ax = EVERY_PLOT[plot](lt.ols(np.column_stack([X, X == 6]), [*Y[:5], 30]))
    assert np.isnan(cases(ax)[1]).tolist() == [False] * 5 + [True]
    assert "Leverage 1, not shown: 5" in words(ax)
    assert "5" not in names(ax)


def test_an_infinite_studentized_residual_is_named():
    ax = plots.residuals_vs_fitted(lt.ols(X, [2, 4, 6, 8, 10, 20]), kind="studentized")
    assert "Infinite residual, not shown: 5" in words(ax)


def test_an_exact_fit_shows_no_pattern_made_of_rounding():
    fit = lt.ols(X / 7, 0.1 + X / 3)
    ax = plots.residuals_vs_fitted(fit)
    assert not cases(ax)[1].any()
    assert not names(ax)
    plt.close("all")
    for plot in ("qq", "scale", "leverage", "ellipse"):
        with pytest.raises(lt.LinregError, match="exact"):
            EVERY_PLOT[plot](fit)
    assert not plt.get_fignums()


def test_fitted_values_that_differ_only_by_rounding_stand_in_one_column():
    y = np.sin(np.arange(50))
    ax = plots.residuals_vs_fitted(lt.ols("y ~ 1", {"y": y - y.mean() + 1e-9}))
    assert np.ptp(cases(ax)[0]) == 0


@pytest.mark.parametrize("size", [(3.2, 2.6), (8, 5)])
def test_names_neither_overlap_nor_leave_the_axes(size):
    y = pd.Series([*np.sin(range(40)), *[9.0] * 5], [f"household {k}" for k in range(45)])
    ax = plots.residuals_vs_fitted(lt.ols([*range(40), *[20] * 5], y), label=5)
    ax.figure.set_size_inches(size)
    ax.figure.draw_without_rendering()
    boxes = [Text.get_window_extent(text) for text in ax.texts]
    assert len(boxes) == 5
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(ax.bbox.count_contains(box.corners()) == 4 for box in boxes)


@pytest.mark.parametrize("plot", EVERY_PLOT.values(), ids=EVERY_PLOT)
def test_a_plot_uses_its_axes_keeps_names_as_text_and_leaves_the_settings(plot):
    rows = [rf"$\nonsense{k}$" for k in range(6)]  # drawing fails if read as mathematics
    fit = lt.ols(pd.Series(X, rows, name=r"$\x$"), pd.Series(Y, rows, name=r"$\y$"))
    _, ax = plt.subplots()
    before = mpl.rcParams.copy()
    assert plot(fit, ax) is ax
    ax.figure.draw_without_rendering()
    assert ax.get_xlabel()
    assert ax.get_ylabel()
    assert mpl.rcParams == before
    assert len(plt.get_fignums()) == 1


def test_the_names_of_groups_stay_text():
    data = {"x": X, "y": Y, "_g": [r"$\a$", r"$\b$"] * 3}
    fit = lt.ols("y ~ x + _g", data)
    bands, strips = plots.fit_with_bands(fit), plots.residuals_vs_predictor(fit, "_g")
    for ax in (bands, strips):
        ax.figure.draw_without_rendering()
    assert bands.get_legend().get_texts()[0].get_text() == r"_g = $\a$"
    assert strips.get_xticklabels()[1].get_text() == r"$\b$"


@pytest.mark.parametrize("plot", EVERY_PLOT.values(), ids=EVERY_PLOT)
def test_a_batch_is_refused(plot):
    with pytest.raises(lt.LinregError, match="batch"):
        plot(lt.ols_many(X, [Y, Y[::-1]]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: plots.fit_with_bands(fit), "one numeric predictor"),
        (lambda fit: plots.fit_with_bands(fit, by="single"), "tell 6 apart"),
        (lambda fit: plots.fit_with_bands(fit, bands="both"), "bands"),
        (lambda fit: plots.fit_with_bands(fit, level=95), "level"),
        (lambda fit: plots.fit_with_bands(fit, span=3), "two numbers"),
        (lambda fit: plots.residuals_vs_fitted(fit, kind="pearson"), "kind"),
        (lambda fit: plots.residuals_vs_fitted(fit, label=-1), "how many"),
        (lambda fit: plots.residuals_vs_fitted(fit, "raw"), "Axes"),
        (lambda fit: plots.residuals_vs_predictor(fit, "urban"), "pass its values"),
        (lambda fit: plots.residuals_vs_predictor(fit, [1, 2]), "51 rows"),
        (lambda fit: plots.residuals_vs_leverage(fit, contours=[0]), "contours"),
        (lambda fit: plots.added_variable(fit, ["single", "poverty"]), "one column"),
        (lambda fit: plots.confidence_ellipse(fit, "single"), "two coefficients"),
        (lambda fit: plots.diagnostic_panel(fit, []), "four plots"),
    ],
)
def test_a_bad_argument_is_refused_before_anything_is_drawn(call, message):
    with pytest.raises(lt.LinregError, match=message):
        call(lt.ols(MODEL, CRIME))
    assert not plt.get_fignums()


def test_numbers_declared_as_groups_get_a_curve_each():
    birds = PENGUINS.dropna()
    ax = plots.fit_with_bands(lt.ols("body_mass_g ~ bill_length_mm + C(year)", birds))
    assert [text.get_text() for text in ax.get_legend().get_texts()][:3] == [
        f"year = {year}" for year in (2007, 2008, 2009)
    ]
    with pytest.raises(lt.LinregError, match="only the groups of `year`"):
        plots.fit_with_bands(lt.ols("body_mass_g ~ C(year)", birds))


def test_a_long_note_does_not_squeeze_the_panel():
    rows = [f"a rather long label {i}" for i in range(12)]
    table = pd.DataFrame({"y": np.sin(range(12)), "g": list("aaaabbbbcdef")}, rows)
    axes = plots.diagnostic_panel(lt.ols("y ~ g", table))
    axes[0, 0].figure.draw_without_rendering()
    assert all(ax.get_position().width > 0.3 for ax in axes.flat)
