"""Sandwich covariances, which stay valid in large samples when the errors' variances differ."""

from collections.abc import Iterator

import numpy as np

from linreg_teach import inputs
from linreg_teach.arithmetic import EPS, Array, across
from linreg_teach.errors import LinregError, which_rows
from linreg_teach.model import Fit
from linreg_teach.residuals import one_minus_leverage

KINDS = ("HC0", "HC1", "HC2", "HC3")


def sandwich_cov(fit: Fit, kind: str = "HC3") -> Array:
    """The covariance (X'X)⁻¹ X' diag(ω) X (X'X)⁻¹ of β̂, as R's `vcovHC` gives it.

    Args:
        fit: One fit or a batch.
        kind: How ωᵢ estimates the variance of case i. "HC0" takes eᵢ², "HC1" multiplies that by
            n / (n − p), "HC2" divides it by 1 − hᵢ, and "HC3" divides it by (1 − hᵢ)².

    Raises:
        LinregError: For HC2 and HC3, if a case has leverage 1.
    """
    meat = sum((B * omega[..., None, :]) @ B.T for omega, B in _blocks(fit, kind))
    return across(fit.se) * meat * fit.se[..., None, :]


def sandwich_se(fit: Fit, kind: str = "HC3") -> Array:
    """The roots of the diagonal of `sandwich_cov`."""
    ratio = np.sqrt(sum(omega @ (B * B).T for omega, B in _blocks(fit, kind)))
    return fit.se * np.where(ratio > 1e3 * EPS, ratio, 0)  # 0 if its own cases fit exactly


def _blocks(fit: Fit, kind: str) -> Iterator[tuple[Array, Array]]:
    """ω and (X'X)⁻¹X' for a block of cases at a time, both scaled so that no square overflows."""
    omega, T = _relative_variances(fit, kind), fit.qr.T / across(fit.unit_se)
    return ((omega[..., rows], T @ Q.T) for rows, Q in fit.qr.Q_blocks())


def _relative_variances(fit: Fit, kind: str) -> Array:
    """Each ωᵢ as a multiple of σ̂²."""
    inputs.check_option("kind", kind, KINDS)
    squares = (fit.weighted_residuals / across(fit.sigma + (fit.sigma == 0))) ** 2
    if kind in ("HC0", "HC1"):
        return squares * (fit.n / fit.df_resid if kind == "HC1" else 1)
    m = one_minus_leverage(fit)
    if np.isnan(m).any():
        raise LinregError(
            f"{kind} divides by 1 − h, but the leverage is 1 in {which_rows(fit.rows[np.isnan(m)])}"
            ": the model fits such a case exactly, so its variance can't be estimated. Remove the "
            "case, or the column that singles it out."
        )
    return squares / (m if kind == "HC2" else m**2)
