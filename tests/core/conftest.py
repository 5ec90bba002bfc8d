import warnings

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def six():
    """Six cases that are easy to check by hand."""
    return pd.DataFrame(
        {"x": [1, 2, 3, 4, 5, 6], "z": [3, 1, 4, 1, 5, 9], "y": [2.1, 3.9, 6.2, 7.8, 10.1, 12.2]}
    )


@pytest.fixture
def data():
    """Two predictors, two unbalanced factors, weights and a response."""
    rng = np.random.default_rng(1)
    n = 40
    table = pd.DataFrame(
        {
            "x": rng.normal(size=n),
            "z": rng.uniform(1, 5, n),
            "g": rng.permutation(np.resize(list("aabc"), n)),
            "h": rng.choice(["u", "v"], n),
            "w": rng.uniform(0.2, 5, n),
        }
    )
    return table.assign(y=1 + table.x + (table.g == "b") + rng.normal(size=n))


@pytest.fixture(autouse=True)
def no_numerical_warnings():
    """A division by zero or an overflow must be dealt with, not shown to a student."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        yield
