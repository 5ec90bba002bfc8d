"""Each closed form against its definition or against statsmodels, with and without weights."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy import stats

import linreg_teach as lt

FORMULA = "y ~ g + x + z"


@pytest.fixture(params=[False, True], ids=["plain", "weighted"])
def w(request, data):
    return data.w.to_numpy() if request.param else None


@pytest.fixture
def fit(data, w):
    return lt.ols(FORMULA, data, weights=w)


@pytest.fixture
def peer(data, w):
    return smf.wls(FORMULA, data, weights=1.0 if w is None else w).fit()


def test_summary(fit, peer):
    assert_allclose([fit.fitted, fit.residuals], [peer.fittedvalues, peer.resid])
    assert_allclose(fit.cov, peer.cov_params())
    assert_allclose(fit.gram_inverse, peer.normalized_cov_params)
    assert_allclose([fit.r_squared, fit.adj_r_squared], [peer.rsquared, peer.rsquared_adj])
    assert_allclose([fit.f_statistic, fit.f_p_value], [peer.fvalue, peer.f_pvalue])
    assert_allclose(lt.sums_of_squares(fit), [peer.centered_tss, peer.ess, peer.ssr])
    assert_allclose([lt.sigma2_unbiased(fit), lt.sigma2_mle(fit)], [peer.scale, peer.ssr / fit.n])
    assert_allclose([lt.aic(fit), lt.bic(fit)], [peer.aic + 2, peer.bic + np.log(fit.n)])
    assert_allclose(lt.sigma2_interval(fit, 0.9), peer.ssr / stats.chi2(35).ppf([0.95, 0.05]))


@pytest.mark.parametrize("cov", ["classical", "HC0", "HC1", "HC2", "HC3"])
def test_coefficient_table(fit, peer, cov):
    if cov != "classical":
        peer = peer.get_robustcov_results(cov, use_t=True)
        assert_allclose(lt.sandwich_cov(fit, cov), peer.cov_params())
    expected = np.c_[peer.params, peer.bse, peer.tvalues, peer.pvalues, peer.conf_int(0.1)]
    assert_allclose(lt.coef_table(fit, 0.9, cov), expected)
    assert_allclose(lt.confidence_intervals(fit, 0.9, cov), expected.T[-2:])


def test_likelihood_is_the_sum_of_normal_log_densities(fit, w):
    beta = np.arange(5) / 4
    sd = np.sqrt(2 / (1 if w is None else w))
    expected = stats.norm.logpdf(fit.y, fit.X @ beta, sd).sum()
    assert_allclose(lt.log_likelihood(fit, beta, 2), expected)
    assert_allclose(lt.log_likelihood(fit, pd.Series(beta, fit.names)[::-1], 2), expected)
    assert_allclose(lt.log_likelihood(fit), lt.log_likelihood(fit, fit.coef, lt.sigma2_mle(fit)))


def test_tests_of_hypotheses(data, w, fit, peer):
    R, c = np.array([[0, 1, -1, 0, 0], [0, 0, 0, 1, 2.0]]), [0.5, 1]
    ours, theirs = lt.linear_hypothesis(fit, R, c), peer.f_test((R, c))
    assert_allclose([ours.statistic, ours.p_value, *ours.df], [theirs.fvalue, theirs.pvalue, 2, 35])
    by_name = lt.linear_hypothesis(fit, [{"gc": -1, "gb": 1}, {"x": 1, "z": 2}], c)
    assert_allclose(by_name.statistic, ours.statistic)
    one, their_one = lt.t_test(fit, R[0], 0.5), peer.t_test((R[0], 0.5))
    assert_allclose([one.se, one.p_value], [their_one.sd.item(), their_one.pvalue])
    nested = lt.f_test(lt.ols("y ~ x + z", data, weights=w), fit)
    assert_allclose(nested.statistic, lt.linear_hypothesis(fit, ["gb", "gc"]).statistic)
    assert_allclose(nested.statistic, lt.linear_hypothesis(fit, "g").statistic)


def test_anova_adds_one_term_at_a_time(data, w, fit):
    table = lt.anova(fit)
    steps = [lt.ols(f"y ~ {right}", data, weights=w) for right in ("1", "g", "g + x", "g + x + z")]
    rss = [lt.sums_of_squares(step).rss for step in steps]
    assert list(table.index) == ["g", "x", "z", "Residuals"]
    assert list(table["df"]) == [2, 1, 1, 35]
    assert_allclose(table["sum_sq"], [*-np.diff(rss), rss[-1]])
    assert_allclose(table.loc["z", ["f", "p_value"]], [fit.t[-1] ** 2, fit.p_values[-1]])


def test_the_edge_of_a_region_is_where_the_test_turns(fit):
    region = lt.confidence_region(fit, ["x", "z"], level=0.9)
    edge = region.boundary(7)
    assert_allclose([lt.linear_hypothesis(fit, ["x", "z"], b).p_value for b in edge], 0.1)
    assert region.contains(region.centre + 0.99 * (edge - region.centre)).all()
    assert not region.contains(region.centre + 1.01 * (edge - region.centre)).any()


def test_labelled_values_match_by_name(fit):
    value = pd.Series({"z": 0.1, "x": 2.0})
    expected = lt.linear_hypothesis(fit, ["x", "z"], [2, 0.1]).statistic
    assert_allclose(lt.linear_hypothesis(fit, ["x", "z"], value).statistic, expected)
    assert lt.confidence_region(fit).contains(pd.Series(fit.coef, fit.names)[::-1])


def test_diagnostics_equal_what_refitting_gives(fit, w):
    table, weight = lt.influence(fit), np.ones(fit.n) if w is None else w
    X = fit.X * np.sqrt(weight)[:, None]
    assert_allclose(table["leverage"], np.diag(X @ np.linalg.pinv(X)))
    assert_allclose(table["standardized"], lt.normalized_residuals(fit, fit.sigma))
    assert_allclose(lt.press(fit), weight @ table["loo_residual"] ** 2)
    for i, row in table.iterrows():
        rest = sm.WLS(*(np.delete(v, i, axis=0) for v in (fit.y, fit.X, weight))).fit()
        move, s = fit.coef - rest.params, rest.scale**0.5
        miss = fit.y[i] - fit.X[i] @ rest.params
        assert_allclose(lt.loo_coef(fit)[i], rest.params)
        expected = {
            "loo_residual": miss,
            "studentized": miss
            / np.sqrt(s**2 / weight[i] + fit.X[i] @ rest.cov_params() @ fit.X[i]),
            "cooks_distance": np.sum((X @ move) ** 2) / (5 * fit.sigma**2),
            "dffits": X[i] @ move / (s * row["leverage"] ** 0.5),
            "covratio": np.linalg.det(rest.cov_params()) / np.linalg.det(fit.cov),
        }
        assert_allclose(row[list(expected)], list(expected.values()))
        assert_allclose(row.filter(like="dfbetas"), move / (s * fit.se / fit.sigma))


def test_outlier_test(data):
    data.loc[5, "y"] += 6
    table = lt.outlier_test(lt.ols(FORMULA, data))
    assert table.index[0] == 5
    assert_allclose(table.sort_index(), smf.ols(FORMULA, data).fit().outlier_test())


@pytest.mark.parametrize(("interval", "prefix"), [("confidence", "mean"), ("prediction", "obs")])
def test_prediction(data, fit, peer, w, interval, prefix):
    new = data[:4].assign(x=[-3, 0, 1, 9])
    columns = ["mean", f"{prefix}_ci_lower", f"{prefix}_ci_upper"]
    for ours, theirs in [(None, 1.0), (3, 3.0), ("w", new.w.to_numpy())]:
        expected = peer.get_prediction(new, weights=theirs).summary_frame(0.2)[columns]
        assert_allclose(lt.predict(fit, new, interval, 0.8, ours), expected)
    assert_allclose(lt.predict(fit, None, interval), lt.predict(fit, data, interval, weights=w))
    limits = lt.prediction_limits(fit, new, interval)
    margin = stats.t(35).ppf(0.975) * lt.prediction_se(fit, new, interval)
    assert_allclose(limits.upper, lt.predicted_mean(fit, new) + margin)


def test_frisch_waugh_lovell(fit):
    part = lt.ols(*lt.partial_out(fit, ["z", "gb"]), intercept=False)
    assert_allclose(part.coef, fit.coef[[4, 1]])
    assert_allclose(part.residuals, fit.weighted_residuals)
    x, y = lt.partial_out(fit, "x")
    assert_allclose(x @ y / (x @ x), fit.coef[3])


def test_collinearity(fit, w):
    weight = np.ones(fit.n) if w is None else w
    auxiliary = [sm.WLS(fit.X[:, j], np.delete(fit.X, j, 1), weight).fit() for j in range(1, 5)]
    assert_allclose(lt.vif(fit), [1 / (1 - a.rsquared) for a in auxiliary])
    X = fit.X * np.sqrt(weight)[:, None]
    assert_allclose(lt.condition_number(fit, scale=False), np.linalg.cond(X))
    singular = np.linalg.svd(X / np.linalg.norm(X, axis=0), compute_uv=False)
    assert_allclose(lt.condition_indices(fit), singular[0] / singular)


@pytest.mark.parametrize("scale", [True, False])
def test_principal_components(fit, w, scale):
    components = lt.principal_components(fit, scale)
    weight = None if w is None else w / w.mean()
    cov = lambda X: np.cov(X.T, aweights=weight, ddof=0) * fit.n / (fit.n - 1)
    S = cov(fit.X[:, 1:])
    S = S / np.sqrt(np.outer(np.diag(S), np.diag(S))) if scale else S
    V = components.loadings.to_numpy()
    assert_allclose(V * components.variances.to_numpy() @ V.T, S)
    assert_allclose(cov(components.scores), np.diag(components.variances), atol=1e-12)
    assert_allclose(lt.ols(components.scores, fit.y, weights=w).fitted, fit.fitted)
