"""Influence: how much a fit would change without each case, in closed form and as R defines it."""

import numpy as np
import pandas as pd

from linreg_teach.arithmetic import Array, across, divide
from linreg_teach.model import Fit, require_single
from linreg_teach.residuals import (
    leverage,
    loo_residuals,
    loo_sigma,
    one_minus_leverage,
    standardized_residuals,
    studentized_residuals,
)
from linreg_teach.tables import table


def cooks_distance(fit: Fit) -> Array:
    """How far the estimate moves when each case is left out: t² h / (p (1 − h))."""
    return standardized_residuals(fit) ** 2 * leverage(fit) / (fit.rank * one_minus_leverage(fit))


def dffits(fit: Fit) -> Array:
    """How far each case moves its own fitted value, in standard errors: t* √(h / (1 − h))."""
    return studentized_residuals(fit) * np.sqrt(leverage(fit) / one_minus_leverage(fit))


def dfbeta(fit: Fit) -> Array:
    """β̂ − β̂₍₋ᵢ₎ = (X'X)⁻¹xᵢ eᵢ / (1 − hᵢ), with a row for each case."""
    return (fit.qr.T @ fit.Q.T).T * across(fit.qr.whiten(loo_residuals(fit)))


def dfbetas(fit: Fit) -> Array:
    """`dfbeta` in standard errors, each computed without the case."""
    direction = (fit.qr.T / across(fit.unit_se)) @ fit.Q.T
    size = studentized_residuals(fit) / np.sqrt(one_minus_leverage(fit))
    if np.isinf(size).any():  # a coefficient that does not move at all then gives 0/0
        direction[np.abs(direction) < 1e-13] = 0
    with np.errstate(invalid="ignore"):
        return direction.T * across(size)


def loo_coef(fit: Fit) -> Array:
    """The estimate β̂₍₋ᵢ₎ without case i, with a row for each case."""
    return fit.coef[..., None, :] - dfbeta(fit)


def covratio(fit: Fit) -> Array:
    """The determinant of the covariance of β̂ without each case, over that with it."""
    return divide(loo_sigma(fit), across(fit.sigma)) ** (2 * fit.rank) / one_minus_leverage(fit)


def influence(fit: Fit) -> pd.DataFrame:
    """Every diagnostic, with a row for each case.

    Returns:
        The columns leverage, standardized, studentized, cooks_distance, dffits, covratio,
        loo_residual, and dfbetas_NAME for each coefficient.
    """
    require_single(fit, "An influence table")
    measures = {
        "leverage": leverage,
        "standardized": standardized_residuals,
        "studentized": studentized_residuals,
        "cooks_distance": cooks_distance,
        "dffits": dffits,
        "covratio": covratio,
        "loo_residual": loo_residuals,
    }
    columns = {name: measure(fit) for name, measure in measures.items()}
    columns |= {f"dfbetas_{name}": v for name, v in zip(fit.names, dfbetas(fit).T, strict=True)}
    return table(columns, fit.rows)
