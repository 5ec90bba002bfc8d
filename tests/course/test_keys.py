"""Some of the bank's answer keys, each reached by another route than the solution takes.

test_bank.py judges a solution by its own answers, so it cannot see that a formula there is wrong.
"""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats

from linreg_teach.course.exercise import from_bank
from linreg_teach.course.problem import draw


@pytest.fixture(params=range(3))
def solved(request):
    """What an exercise's numbers and solution define, for one student."""
    return lambda name: draw(from_bank(name), request.param).scope


def test_the_moments_of_the_estimated_variance(solved):
    key = solved("cochran-how-variable")
    p, variance = key["d"] + 1, key["sigma"] ** 2
    estimate = lambda n: stats.chi2(n - p, scale=variance / (n - p))
    assert_allclose(key["mean_rss"], stats.chi2(key["n"] - p, scale=variance).mean())
    assert_allclose(key["sd_variance"], estimate(key["n"]).std())
    assert_allclose(estimate(key["cases"]).std(), variance * key["percent"] / 100)


def test_the_two_margins_are_those_of_a_fit_with_these_summaries(solved):
    key = solved("prediction-two-margins")
    n = key["n"]
    _, u, v = np.linalg.qr(np.vander(np.arange(n), 3, increasing=True)).Q.T
    x, y = key["average"] + key["spread"] ** 0.5 * u, key["sigma_hat"] * (n - 2) ** 0.5 * v
    prediction = sm.OLS(y, sm.add_constant(x)).fit().get_prediction([1, key["area"]])
    assert_allclose(np.ptp(prediction.conf_int(obs=True)) / 2, key["tenant"])
    assert_allclose(np.ptp(prediction.conf_int()) / 2, key["official"])


def test_cooks_distances_are_the_moves_of_the_fitted_values(solved):
    key = solved("cook-three-suspects")
    # With sigma 1, deleting a case moves the fit by its column of H times e / (1 - h).
    h = key["h"]
    e = key["t"] * np.sqrt(1 - h)
    moves = np.sqrt(h) * np.abs(e) / (1 - h)
    assert_allclose(key["distances"], moves**2 / (key["d"] + 1))
    assert_allclose(key["bound"], moves.max())


def test_the_leverages_are_the_diagonal_of_the_hat_matrix(solved):
    inputs = np.random.default_rng(0).standard_t(2, (40, 2))
    h = sm.OLS(np.arange(40), sm.add_constant(inputs)).fit().get_influence().hat_matrix_diag
    leverages, count = solved("leverage-without-the-hat")["high_leverage"](inputs)
    assert_allclose(leverages, h)
    assert count == np.sum(h > 2 * 3 / 40) > 0


def test_the_p_value_is_that_of_the_share_of_rss_left(solved):
    key = solved("f-tests-two-sums")
    share = stats.beta((key["n"] - 6) / 2, 3 / 2)
    assert_allclose(key["p_value"], share.cdf(key["rss"] / key["rss0"]))


@pytest.mark.parametrize(("name", "level"), [("one_outcome", 0.05), ("five_outcomes", 0.01)])
def test_the_trial_is_the_smallest_with_enough_power(solved, name, level):
    key = solved("power-plan-a-trial")
    se = key["sigma"] * np.sqrt(2 / np.array([key[name] - 1, key[name]]))
    too_few, enough = stats.norm(key["gain"], se).sf(stats.norm.isf(level / 2) * se)
    assert too_few < 0.9 <= enough
