"""Read two arguments that many functions take: a fit, and a seed."""

from typing import Any

import numpy as np

from linreg_teach.errors import LinregError
from linreg_teach.model import Fit


def require_fit(fit: object, what: str) -> None:
    """Refuse anything but a fit or a batch of fits."""
    if not isinstance(fit, Fit):
        raise LinregError(f"{what} needs a fit made by lt.ols, not {type(fit).__name__}.")


def generator(seed: Any) -> np.random.Generator:
    """The source of random numbers that a seed stands for."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise LinregError(f"`seed` must be a whole number from 0 up, not {seed!r}.") from None
