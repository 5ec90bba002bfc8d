"""GLS, the tests of the errors, Box–Cox and the bootstrap on awkward and mistaken input."""

import doctest
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import linreg_teach as lt

RNG = np.random.default_rng(0)
N = 30
X = RNG.integers(0, 64, (N, 2)).astype(float)
Y = 9 + (X @ [8, 1] + RNG.integers(0, 200, N)) / 64  # dyadic, so that a shift is exact
W = RNG.uniform(1, 9, N)
OMEGA = np.cov(RNG.normal(size=(N, 3 * N)))
FIT = lt.ols(X, Y)
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "y": Y}, index=range(100, 100 + N))
LABELLED = lt.ols("y ~ a + b", FRAME)

#: Numbers that no change of origin or units, and no redundant column, may alter.
INVARIANTS = {
    "gls": lambda fit: (g := lt.gls(fit, OMEGA)).coef[..., 1:] / g.se[..., 1:],
    "gls-rho": lambda fit: (g := lt.gls(fit, rho=0.6)).coef[..., 1:] / g.se[..., 1:],
    "breusch-pagan": lambda fit: lt.breusch_pagan(fit).p_value,
    "durbin-watson": lambda fit: lt.durbin_watson(fit).p_value,
    "pairs": lambda fit: (lt.bootstrap(fit, reps=50, seed=1).se / fit.se)[..., 1:],
    "residual": lambda fit: (lt.bootstrap(fit, "residual", 50, seed=1).se / fit.se)[..., 1:],
}
each_invariant = pytest.mark.parametrize("number", INVARIANTS.values(), ids=INVARIANTS)


@each_invariant
@pytest.mark.parametrize("weights", [None, W], ids=["plain", "weighted"])
def test_offsets_units_and_redundant_columns_change_nothing(number, weights):
    expected = number(lt.ols(X, Y, weights=weights))
    redundant = np.column_stack([X, X @ [1, 2]])
    for x, y in [(1.7e9 + 60 * X, Y + 2.0**36), (X * 1e-90, Y * 1e60), (redundant, Y * 1e-170)]:
        assert_allclose(number(lt.ols(x, y, weights=weights, singular="drop")), expected, rtol=1e-9)


@each_invariant
def test_a_batch_is_its_responses_one_by_one(number):
    responses = np.array([Y, Y**2, Y[::-1]])
    one_by_one = [number(lt.ols(X, y, weights=W)) for y in responses]
    assert_allclose(number(lt.ols_many(X, responses, weights=W)), one_by_one, rtol=1e-9)


def test_box_cox_ignores_the_units_of_y_and_the_origin_of_x():
    ours, plain = lt.box_cox(lt.ols(X + 1.7e9, Y * 1e-150)), lt.box_cox(FIT)
    assert_allclose([ours.power, *ours.interval], [plain.power, *plain.interval], atol=1e-6)


def test_box_cox_learns_little_from_a_response_far_from_zero():
    fit = lt.ols(X, Y + 2.0**36)
    assert_allclose(lt.box_cox_profile(fit, [-1, 0, 1]), lt.log_likelihood(FIT), rtol=1e-9)
    lower, upper = lt.box_cox(fit).interval
    assert upper - lower > 1e9


def test_exact_fits_give_no_number_made_of_rounding():
    x = np.arange(1, 31) / 10
    exact = lt.ols(x, 1 + 2 * x)
    assert np.isnan([lt.breusch_pagan(exact).p_value, lt.durbin_watson(exact).p_value]).all()
    for result in (lt.gls(exact, OMEGA), lt.bootstrap(exact), lt.bootstrap(exact, "residual")):
        assert not result.se.any()
    assert lt.box_cox(exact).power == pytest.approx(1, abs=1e-6)
    assert lt.box_cox(lt.ols(x, np.exp(x))).power == 0


def test_residuals_of_one_size_have_no_breusch_pagan_statistic():
    x = np.repeat([0.1, 0.7, 1.3], 2)
    assert np.isnan(lt.breusch_pagan(lt.ols(x, x / 3 + 0.1 * (-1) ** np.arange(6))).statistic)


def test_labelled_arguments_are_matched_by_label():
    omega = pd.DataFrame(OMEGA, FRAME.index, FRAME.index)
    shuffled = omega.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1)
    assert_allclose(lt.gls(LABELLED, shuffled).coef, lt.gls(FIT, OMEGA).coef)
    assert_allclose(lt.breusch_pagan(LABELLED, FRAME["a"][::-1]), lt.breusch_pagan(FIT, X[:, 0]))


def test_a_diagonal_omega_is_weighted_least_squares():
    weights = W * np.logspace(-8, 8, N)
    ours, weighted = lt.gls(FIT, np.diag(1 / weights)), lt.ols(X, Y, weights=weights)
    assert_allclose(ours.intervals(0.9), lt.confidence_intervals(weighted, 0.9), rtol=1e-7)


def test_a_series_may_lose_its_ends_but_not_its_middle():
    without = lambda row: lt.ols("y ~ a", FRAME.assign(y=FRAME.y.drop(row)), missing="drop")
    assert_allclose(lt.gls(without(100), rho=0.5).se, lt.gls(lt.ols(X[1:, 0], Y[1:]), rho=0.5).se)
    with pytest.raises(lt.LinregError, match="dropped row 107"):
        lt.gls(without(107), rho=0.5)


def test_durbin_watson_with_two_residual_dimensions_is_an_arcsine_law():
    for n in (3, 4, 12, 40):
        fit = lt.ols(RNG.normal(size=(n, n - 2)), RNG.normal(size=n), intercept=False)
        basis = np.linalg.svd(fit.X).U[:, -2:]
        high, low = np.linalg.svdvals(np.diff(basis, axis=0)) ** 2
        test = lt.durbin_watson(fit)
        share = (test.statistic - low) / (high - low)
        assert test.p_value == pytest.approx(2 / np.pi * np.arcsin(share**0.5), abs=1e-9)


def test_a_tiny_durbin_watson_p_value_is_zero_and_not_noise():
    t = np.arange(99.0)
    assert lt.durbin_watson(lt.ols(t, t**2)).p_value == 0
    assert lt.durbin_watson(lt.ols(t, (-1) ** t), "negative").p_value == 0


def test_singular_resamples_are_counted_or_refused():
    few = lt.bootstrap(lt.ols(np.arange(N) < 4, Y), seed=0)
    assert few.coef.shape == (1999, 2)
    assert 8 < few.redrawn < 55  # 1999 × (26/30)³⁰ = 27 are expected
    with pytest.raises(lt.LinregError, match="such as row 29"):
        lt.bootstrap(lt.ols(np.arange(N) == 29, Y), seed=0)


def test_percentile_intervals_are_order_statistics():
    draws = lt.bootstrap(FIT, reps=999, seed=0)
    assert_allclose(draws.intervals(), np.sort(draws.coef, axis=0)[[24, -25]])


def test_bootstrap_errors_are_sample_standard_deviations():
    draws = lt.bootstrap(FIT, reps=20, seed=0)
    assert_allclose(draws.se, draws.coef.std(axis=0, ddof=1))


def test_results_print_briefly():
    assert "on 27 df" in repr(lt.gls(FIT, rho=0.5))
    assert "p-value" in repr(lt.durbin_watson(FIT))
    assert "1,999" in repr(lt.bootstrap(FIT))


def test_memory_grows_with_n_and_not_its_square():
    x = RNG.normal(size=20_000)
    fit = lt.ols(x, np.exp(x + RNG.normal(size=len(x))))
    lt.box_cox(FIT)  # so that its imports are not counted
    tracemalloc.start()
    lt.gls(fit, rho=0.5), lt.breusch_pagan(fit), lt.durbin_watson(fit).p_value, lt.box_cox(fit)
    lt.bootstrap(fit, "pairs", 100), lt.bootstrap(fit, "residual", 100)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * x.nbytes


SATURATED = lt.ols([1, 2], [3, 5])
REFUSALS = {
    "one of the two": lambda: lt.gls(FIT),
    "rho=": lambda: lt.gls(FIT, 0.5),
    "between -1 and 1": lambda: lt.gls(FIT, rho=1),
    "weights=1 / variances": lambda: lt.gls(FIT, W),
    "symmetric": lambda: lt.gls(FIT, np.tril(OMEGA)),
    "positive definite": lambda: lt.gls(FIT, np.full((N, N), 0.1)),
    "diagonal of omega": lambda: lt.gls(FIT, -OMEGA),
    "missing, infinite": lambda: lt.gls(FIT, OMEGA * np.nan),
    "same length": lambda: lt.gls(FIT, [[1, 0], [1]]),
    "labels of `omega`": lambda: lt.gls(LABELLED, pd.DataFrame(OMEGA)),
    "nothing to estimate σ from": lambda: lt.gls(SATURATED, rho=0.5),
    "needs a fit": lambda: lt.durbin_watson(FIT.residuals),
    "`alternative`": lambda: lt.durbin_watson(FIT, "greater"),
    "two more cases": lambda: lt.durbin_watson(lt.ols([1, 2, 3], [3, 5, 4])),
    "something that varies": lambda: lt.breusch_pagan(FIT, np.full(N, 5)),
    "`Z` has 29 values": lambda: lt.breusch_pagan(FIT, X[1:]),
    "labels of `Z`": lambda: lt.breusch_pagan(LABELLED, pd.Series(W)),
    "`Z` can't be read": lambda: lt.breusch_pagan(FIT, W * np.nan),
    "more than 30 cases": lambda: lt.breusch_pagan(FIT, np.eye(N)),
    "negative in row 2": lambda: lt.box_cox(lt.ols(range(5), [1, 2, 0, 4, 3])),
    "needs an intercept": lambda: lt.box_cox(lt.ols(X, Y, intercept=False)),
    "never varies": lambda: lt.box_cox(lt.ols(X, np.full(N, 3.3))),
    "No power": lambda: lt.box_cox(lt.ols([0, 0, 1, 1], [2, 2, 5, 5])),
    "one response": lambda: lt.box_cox(lt.ols_many(X, [Y, Y])),
    "too large": lambda: lt.box_cox_profile(FIT, [1e5]),
    "`level`": lambda: lt.box_cox(FIT, 95),
    "`kind`": lambda: lt.bootstrap(FIT, "wild"),
    "`reps`": lambda: lt.bootstrap(FIT, reps=1e3),
    "`seed`": lambda: lt.bootstrap(FIT, seed=-1),
    "fewer resamples": lambda: lt.bootstrap(FIT, reps=10**10),
    "too few": lambda: lt.bootstrap(FIT, reps=20).intervals(),
    "all equal": lambda: lt.bootstrap(lt.ols([-1, 0, 1], [0, 1, 2], intercept=False), "residual"),
    "passes through every point": lambda: lt.bootstrap(SATURATED),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_refusals_name_their_cause(cause):
    with pytest.raises(lt.LinregError, match=cause):
        REFUSALS[cause]()


def test_example_in_docstring():
    (example,) = doctest.DocTestFinder().find(lt.gls, globs={"lt": lt, "gls": lt.gls})
    assert doctest.DocTestRunner().run(example).failed == 0
