"""Reading the numbers that a check is given."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from linreg_teach.errors import LinregError


def as_numbers(values: Any, what: str) -> NDArray[np.float64]:
    """An array of finite numbers. NaN is refused, since no comparison with it can fail."""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise LinregError(f"{what} must be numbers in an array of one shape: {error}") from error
    if not array.size:
        raise LinregError(f"{what} must not be empty.")
    if not np.isfinite(array).all():
        raise LinregError(f"{what} must be finite, but NaN or infinity is there.")
    return array
