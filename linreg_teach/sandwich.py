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
    halves = (B * root[..., None, :] for root, B in _blocks(fit, kind))
    meat = sum(half @ half.mT for half in halves)
    return across(fit.se) * meat * fit.se[..., None, :]


def sandwich_se(fit: Fit, kind: str = "HC3") -> Array:
    """The roots of the diagonal of `sandwich_cov`."""
    ratio = np.sqrt(sum(root**2 @ (B * B).T for root, B in _blocks(fit, kind)))
    return fit.se * ratio * (ratio > 1e3 * EPS)  # 0 if its own cases fit exactly


def _blocks(fit: Fit, kind: str) -> Iterator[tuple[Array, Array]]:
    """√ω and (X'X)⁻¹X' for a block of cases at a time, scaled so that no square overflows."""
    root, T = _relative_spreads(fit, kind), fit.qr.T / across(fit.unit_se)
    return ((root[..., rows], B.T) for rows, B in fit.qr.Q_blocks(times=T.T))


def _relative_spreads(fit: Fit, kind: str) -> Array:
    """Each ±√ωᵢ as a multiple of σ̂."""
    inputs.check_option("kind", kind, KINDS)
    e = fit.weighted_residuals / across(fit.sigma + (fit.sigma == 0))
    if kind in ("HC0", "HC1"):
        return e * (fit.n / fit.df_resid) ** 0.5 if kind == "HC1" else e
    m = one_minus_leverage(fit)
    if np.isnan(m).any():
        raise LinregError(
            f"{kind} divides by 1 − h, but the leverage is 1 in {which_rows(fit.rows[np.isnan(m)])}"
            ": the model fits such a case exactly, so its variance can't be estimated. Remove the "
            "case, or the column that singles it out."
        )
    return e / (np.sqrt(m) if kind == "HC2" else m)
