"""A batch gives what its responses give one at a time, and simulation draws what it says."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import linreg_teach as lt

X = np.array([[1, 3], [2, 1], [3, 4], [4, 1], [5, 5], [6, 9], [8, 2.0]])
ATTRIBUTES = ["coef", "se", "t", "p_values", "cov", "fitted", "residuals", "sigma", "r_squared"]
ATTRIBUTES += ["adj_r_squared", "f_statistic", "f_p_value"]
FUNCTIONS = [
    *(lambda fit, name=name: getattr(fit, name) for name in ATTRIBUTES),
    *(lt.standardized_residuals, lt.studentized_residuals, lt.loo_residuals, lt.loo_sigma),
    *(lt.cooks_distance, lt.dffits, lt.dfbeta, lt.dfbetas, lt.loo_coef, lt.covratio, lt.press),
    *(lt.log_likelihood, lt.aic, lt.bic, lt.sigma2_mle, lt.sandwich_se, lt.sandwich_cov),
    lambda fit: lt.log_likelihood(fit, [1, 2, 3], 4),
    lambda fit: lt.normalized_residuals(fit, 2),
    lambda fit: lt.sums_of_squares(fit).ess,
    lambda fit: lt.confidence_intervals(fit, cov="HC1").lower,
    lambda fit: lt.sigma2_interval(fit).upper,
    lambda fit: lt.t_test(fit, "x2", 1).p_value,
    lambda fit: lt.overall_f_test(fit).p_value,
    lambda fit: lt.linear_hypothesis(fit, ["x1", "x2"], [1, 0]).statistic,
    lambda fit: lt.confidence_region(fit).contains([0.1, 0.2, 0.3]),
    lambda fit: lt.confidence_region(fit, ["x1", "x2"]).boundary(5),
    lambda fit: lt.prediction_limits(fit, [[1, 2], [3, 4]]).upper,
    lambda fit: lt.partial_out(fit, "x1").y,
    lambda fit: (
        lt.f_test(
            (lt.ols_many if fit.is_batch else lt.ols)(X[:, 0], fit.y, weights=fit.weights), fit
        ).statistic
    ),
]


@pytest.mark.parametrize("weights", [None, X[:, 1]], ids=["plain", "weighted"])
@pytest.mark.parametrize("reps", [1, 3, 7, 40])
def test_a_batch_is_its_responses_one_by_one(weights, reps):
    Y = np.random.default_rng(0).normal(size=(reps, 7))
    special = [X[:, 0] / 3, np.full(7, 3.3), X[:, 0] + np.eye(7)[2], X[:, 1] + 1e-5 * Y[0]]
    Y[1:5] = np.array(special)[: reps - 1]
    batch = lt.ols_many(X, Y, weights=weights)
    singles = [lt.ols(X, y, weights=weights) for y in Y]
    for function in FUNCTIONS:
        assert_allclose(function(batch), [function(fit) for fit in singles], rtol=1e-8, atol=1e-10)


@pytest.mark.parametrize(
    "table", [lt.coef_table, lt.anova, lt.influence, lt.outlier_test, lt.predict]
)
def test_tables_refuse_a_batch(table):
    with pytest.raises(lt.LinregError, match="batch of 7"):
        table(lt.ols_many(X, np.eye(7)))


def test_a_fit_lends_its_design(data):
    fit = lt.ols("y ~ g + x", data, weights="w")
    other = lt.ols("z ~ g + x", data, weights="w")
    assert_allclose(lt.ols_many(fit, data[["y", "z"]][::-1].T).coef, [fit.coef, other.coef])
    assert_allclose(lt.refit(fit, data.z[::-1]).coef, other.coef)


def test_simulation_draws_the_stated_model():
    beta, w = [1, 2, 3], X[:, 1]
    Y = beta[0] + X @ beta[1:] + 2 * np.random.default_rng(5).normal(size=(30_000, 7)) / np.sqrt(w)
    expected = lt.ols_many(X, Y, weights=w)
    for seed in 5, np.random.default_rng(5):
        found = lt.simulate(X, beta, 2, 30_000, seed=seed, weights=w)
        assert_allclose(found.coef, expected.coef, atol=1e-12)
        assert_allclose(found.se, expected.se)
    assert stats.kstest((found.coef[:, 1] - 2) / found.se[:, 1], stats.t(4).cdf).pvalue > 1e-6


def test_noise_and_a_deviation_for_each_case():
    ones = lambda rng, shape: np.ones(shape)
    Y = lt.simulate(X, [0, 1, 0], X[:, 1], 2, noise=ones, statistic=lambda fit: fit.y)
    assert_allclose(Y, [X.sum(axis=1)] * 2)


@pytest.mark.parametrize("reps", [1, 2, 20_001])
def test_a_statistic_keeps_its_layout(reps):
    statistic = lambda fit: {"f": lt.overall_f_test(fit), "pair": (fit.sigma, fit.t[:, 1] > 0)}
    found = lt.simulate(X, [0, 0, 0], reps=reps, statistic=statistic, seed=0)
    assert found["f"].df == (2, 4)
    assert found["f"].p_value.shape == found["pair"][0].shape == (reps,)
    assert found["pair"][1].dtype == bool
    assert_array_equal(found["pair"][0], lt.simulate(X, [0, 0, 0], reps=reps, seed=0).sigma)


def test_memory_does_not_grow_with_the_draws():
    tracemalloc.start()
    lt.simulate(np.arange(500), [0, 1], reps=10_000, statistic=lambda fit: fit.sigma, seed=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 500 * 10_000 / 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"beta": [1, 2]}, "needs 3 numbers"),
        ({"beta": pd.Series({"x1": 1, "x2": 2})}, "Intercept"),
        ({"beta": [1e250, 1e250, 1e250]}, "rescale"),
        ({"sigma": -1}, "positive"),
        ({"reps": 0}, "reps"),
        ({"reps": 2.5}, "reps"),
        ({"seed": -1}, "seed"),
        ({"noise": "t"}, "function"),
        ({"noise": lambda rng, shape: rng.normal(size=7)}, "shape"),
        ({"noise": lambda rng, shape: np.full(shape, np.nan)}, "missing"),
        ({"statistic": lambda fit: fit.coef[1]}, "first axis"),
        ({"statistic": lambda fit: fit.sigma.mean()}, "first axis"),
        ({"statistic": lambda fit: int((fit.t > 2).sum())}, "first axis"),
        ({"statistic": lambda fit: (fit.sigma.min(), fit.sigma.max())}, "first axis"),
    ],
)
def test_refused_simulations(options, message):
    with pytest.raises(lt.LinregError, match=message):
        lt.simulate(X, **{"beta": [1, 2, 3]} | options)


@pytest.mark.parametrize(
    "Y", [np.ones(7), np.ones((7, 3)), np.full((2, 7), np.nan), np.ones((0, 7))]
)
def test_refused_batches(Y):
    with pytest.raises(lt.LinregError, match="`Y`"):
        lt.ols_many(X, Y)
