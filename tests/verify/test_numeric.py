"""Numeric and figure checks pass what is true, and nothing else."""

import numpy as np
import pytest

from linreg_teach.errors import LinregError
from linreg_teach.verify import (
    CheckFailed,
    TwinSurvived,
    at_most,
    check_equal,
    check_figure,
    check_true,
    close,
    designs,
)
from linreg_teach.verify.designs import KINDS


def textbook(X, y):
    return np.linalg.inv(X.T @ X) @ X.T @ y


def lapack(X, y):
    return np.linalg.lstsq(X, y)[0]


def test_a_textbook_formula_survives_every_awkward_design(capsys):
    check_equal(textbook, lapack, wrong=lambda X, y: X.T @ y, over=designs(1000), claim="ols")
    assert "1000 random designs; wrong twin rejected; claim ols" in capsys.readouterr().out


def test_designs_are_as_described():
    made = designs(predictors=(2, 3), redundant=1)
    assert {design.kind for design in made} == set(KINDS)
    for X, y in made:
        assert (X[:, 0] == 1).all()
        assert np.linalg.matrix_rank(X) == X.shape[1] - 1 in (3, 4)
        assert len(y) == len(X) >= X.shape[1] + 2
    assert {X.shape[1] for X, _ in designs(predictors=6, intercept=False)} == {6}


def test_a_formula_that_fails_only_on_awkward_designs_is_caught():
    truncated = lambda X, y: np.linalg.pinv(X, rtol=0.01) @ y
    with pytest.raises(CheckFailed, match=r"'ols'.*on a design of \d+ × \d+ \("):
        check_equal(truncated, lapack, wrong=0, claim="ols")


def test_small_quantities_are_compared_on_their_own_scale():
    assert not close(1e-9, 2e-9)
    assert close(1e-16, 0)
    assert close(1e12, 1e12 + 1)
    assert at_most(1 + 1e-12, 1)
    assert not at_most([0, 1.001], 1)


@pytest.mark.parametrize(
    ("check", "error"),
    [
        (lambda: check_equal(1, 1.001), CheckFailed),
        (lambda: check_equal(np.nan, np.nan), CheckFailed),
        (lambda: check_equal(np.ones(3), np.ones((3, 1))), CheckFailed),
        (lambda: check_equal(textbook, lapack, wrong=lapack), TwinSurvived),
        (lambda: check_equal(textbook, lapack, over=[]), LinregError),
        (lambda: check_true(lambda X, y: y > 0), CheckFailed),
        (lambda: check_true(np.array([True, False])), CheckFailed),
        (lambda: check_true(lambda X, y: y @ y > 0, wrong=lambda X, y: len(y) > 0), TwinSurvived),
        (lambda: check_true(lambda X, y: y @ y), LinregError),
        (lambda: check_true(np.array([]) > 0), LinregError),
        (lambda: check_true(True, claim="lonely"), LinregError),
        (lambda: check_figure(lambda v: v > 0, -1, wrong=-2), CheckFailed),
        (lambda: check_figure(lambda v: v > 0, 1, wrong=2), TwinSurvived),
    ],
)
def test_what_must_not_pass(check, error):
    with pytest.raises(error) as raised:
        check()
    assert raised.type is error


def test_each_check_says_how_far_it_reaches(capsys):
    check_true(2 > 1, wrong=False)
    check_true(lambda k: k < 5, over=range(5), wrong=lambda k: k < 4)
    check_figure(lambda v: v > 0, 1, wrong=-1, says="it rises")
    assert capsys.readouterr().out.splitlines() == [
        "Checked numerically. (one example; wrong twin rejected)",
        "Checked numerically. (5 cases; wrong twin rejected)",
        "Seen in the figure: it rises. (wrong twin rejected)",
    ]
