"""Input past a stated limit is refused before the memory that it would need is taken."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest

import linreg_teach as lt

LETTERS = list("abcdefghijklmnopqrstuvwx")
WIDE = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 25)), columns=[*LETTERS, "y"])
LONG = pd.DataFrame({"y": np.arange(40_000), "id": np.arange(40_000) // 2})


def unstored(*shape, dtype=float):
    """An array of any size that takes no memory."""
    return np.broadcast_to(dtype(1), shape)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lt.ols(unstored(10_000, 5_000), unstored(10_000)), "5,000 columns"),
        (lambda: lt.ols(unstored(10**8, 10), unstored(10**8)), "1,000,000,000 numbers"),
        (lambda: lt.ols(unstored(10**8, 10, dtype=int), unstored(10**8)), "1,000,000,000 numbers"),
        (lambda: lt.ols("y ~ C(id)", LONG), "20,000 columns"),
        (lambda: lt.ols("y ~ .^10", WIDE), "too many terms"),
        (lambda: lt.ols("y ~ " + "*".join(LETTERS), WIDE), "too many terms"),
        (lambda: lt.ols("y ~ poly(id, 10000)", LONG), "500 columns"),
        (lambda: lt.ols("y ~ bs(id, df=10000)", LONG), "500 columns"),
        (lambda: lt.hat_matrix(LONG), "limit is n = 10,000"),
        (lambda: lt.hat_matrix(unstored(10**6, 100)), "limit is n = 10,000"),
        (lambda: lt.ols("y ~ C(id % 96, contr.poly)", LONG), "96 ordered levels"),
        (lambda: lt.residual_matrix(LONG), "limit is n = 10,000"),
        (lambda: lt.simulate(range(9), [0, 1], reps=10**9), "500,000,000"),
    ],
)
def test_refused_in_little_memory(call, message):
    lt.ols("y ~ a", WIDE)  # loads the formula parser
    tracemalloc.start()
    try:
        with pytest.raises(lt.LinregError, match=message):
            call()
        assert tracemalloc.get_traced_memory()[1] < 30e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("call", "copies"), [(lambda fit: (fit.p_values, fit.r_squared), 2), (lt.influence, 6)]
)
def test_memory_is_a_few_copies_of_the_design(call, copies):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(50_000, 20)), rng.normal(size=50_000)
    tracemalloc.start()
    call(lt.ols(X, y))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < copies * X.nbytes
