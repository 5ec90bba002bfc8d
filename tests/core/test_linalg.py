"""The teaching algorithms do what their names say, with the rounding errors they are known for."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import linreg_teach as lt

modified = partial(lt.qr_gram_schmidt, modified=True)
FACTORISATIONS = [lt.qr_gram_schmidt, modified, lt.qr_householder]
SOLVERS = [lt.solve_normal_equations, lt.solve_qr, lt.solve_svd]


@settings(max_examples=30, deadline=None, derandomize=True)
@given(seed=st.integers(0, 10**6), p=st.integers(1, 5), spare=st.integers(0, 6))
def test_against_numpy(seed, p, spare):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(p + spare, p)), rng.normal(size=p + spare)
    close = partial(assert_allclose, rtol=1e-7, atol=1e-9)
    for factorise in FACTORISATIONS:
        Q, R = factorise(X)
        close(Q @ R, X)
        close(R, np.linalg.cholesky(X.T @ X).T)
    Z, Gamma = lt.gram_schmidt(X)
    close(Z @ Gamma, X)
    close(np.tril(Gamma), np.eye(p))
    close(np.triu(Z.T @ Z, 1), 0)
    for solve in SOLVERS:
        close(solve(X, y), np.linalg.lstsq(X, y)[0])
    H = X @ np.linalg.pinv(X)
    close(lt.hat_matrix(np.c_[X, 2 * X]), H)
    close(lt.residual_matrix(X) @ y, y - lt.project(y, X))


def test_orthogonality_is_lost_in_the_known_order():
    X = np.vander(np.linspace(0, 1, 30), 10, increasing=True)
    loss = [np.abs((Q := f(X)[0]).T @ Q - np.eye(10)).max() for f in FACTORISATIONS]
    assert loss[0] > 1e3 * loss[1] > 1e6 * loss[2]


def test_the_hat_matrix_of_a_fit_has_its_intercept(six):
    fit = lt.ols("y ~ x", six)
    assert_allclose(lt.hat_matrix(fit) @ fit.y, fit.fitted)
    assert_allclose(lt.project([1, 2], [1, 1]), [1.5, 1.5])


@pytest.mark.parametrize(
    "call", FACTORISATIONS + [partial(solve, y=[1, 2, 3]) for solve in SOLVERS]
)
def test_dependent_columns_are_refused_by_index(call):
    with pytest.raises(lt.LinregError, match=r"`X\[:, 2\]` is a multiple of `X\[:, 0\]`"):
        call([[1, 0, 2], [2, 1, 4], [3, 0, 6]])
