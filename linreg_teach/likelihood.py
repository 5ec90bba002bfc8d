"""The normal likelihood, the two estimates of σ², and the information criteria."""

import math
from typing import Any

import numpy as np

from linreg_teach import inputs
from linreg_teach.arithmetic import PerResponse, log, norm
from linreg_teach.errors import LinregError
from linreg_teach.model import Fit


def sigma2_unbiased(fit: Fit) -> PerResponse:
    """The unbiased estimate of σ²: RSS / (n − p)."""
    return fit.sigma**2


def sigma2_mle(fit: Fit) -> PerResponse:
    """The maximum-likelihood estimate of σ²: RSS / n."""
    return fit.solution.length**2 / fit.n


def log_likelihood(fit: Fit, beta: Any = None, sigma2: Any = None) -> PerResponse:
    """The log-likelihood −(n/2) log(2πσ²) − ‖y − Xβ‖² / (2σ²), plus ½ Σ log wᵢ under weights.

    Args:
        fit: Supplies X and y.
        beta: Where to evaluate it: one vector, or one in each row. By default β̂.
        sigma2: The variance. By default the best one for that β, so that with neither argument
            this is the maximum, as R's `logLik` gives it. An exact fit has an infinite maximum.
    """
    length = fit.solution.length
    if beta is not None:
        miss = fit.coef - inputs.per_coefficient(beta, "beta", fit.names)
        length = np.hypot(length, norm(fit.qr.whiten(miss @ fit.X.T)))
    if sigma2 is None:
        sigma, squares = length / fit.n**0.5, fit.n
    else:
        sigma = np.sqrt(inputs.positive(sigma2, "sigma2"))
        try:
            squares = (length / sigma) ** 2
        except ValueError:
            raise LinregError("`sigma2` must be one number, or one for each β.") from None
    jacobian = 0 if fit.weights is None else np.log(fit.weights).sum() / 2
    return jacobian - fit.n * (math.log(2 * math.pi) / 2 + log(sigma)) - squares / 2


def aic(fit: Fit) -> PerResponse:
    """Akaike's criterion −2ℓ + 2(p + 1). As in R's `AIC`, σ² counts as a parameter."""
    return -2 * log_likelihood(fit) + 2 * (fit.rank + 1)


def bic(fit: Fit) -> PerResponse:
    """Schwarz's criterion −2ℓ + (p + 1) log n. As in R's `BIC`, σ² counts as a parameter."""
    return -2 * log_likelihood(fit) + math.log(fit.n) * (fit.rank + 1)
