"""Generalised least squares, for errors whose covariance is known up to a factor."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import issymmetric, lapack

from linreg_teach import inputs
from linreg_teach.arithmetic import BLOCK_SIZE, EPS, Array, PerResponse, across, norm, read_only
from linreg_teach.errors import LinregError, which_rows
from linreg_teach.factorisation import Factorisation
from linreg_teach.inference import Interval, t_interval
from linreg_teach.model import Fit, require_fit
from linreg_teach.solver import solve


@dataclass(frozen=True, eq=False)
class GLS:
    """What `gls` returns. In a batch, whatever depends on the response has a leading axis.

    Attributes:
        names: The name of each coefficient.
        coef: The estimate (X'Ω⁻¹X)⁻¹X'Ω⁻¹y.
        se: The standard error of each coefficient.
        cov: The estimated covariance σ̂²(X'Ω⁻¹X)⁻¹.
        sigma: The estimate of σ in Cov ε = σ²Ω.
        df_resid: Its degrees of freedom, n − p.
        residuals: y − Xβ̂, in the units of y.
        whitened_residuals: L⁻¹ times the residuals, where Ω = LL' and L is lower triangular.
            These are the ones to inspect: if Ω is right, they show no pattern.
    """

    names: list[str]
    coef: Array
    se: Array
    cov: Array
    sigma: PerResponse
    df_resid: int
    residuals: Array
    whitened_residuals: Array

    def intervals(self, level: float = 0.95) -> Interval:
        """The interval β̂ⱼ ± t·se(β̂ⱼ) for each coefficient."""
        return t_interval(self.coef, self.se, self.df_resid, level)

    def __repr__(self) -> str:
        if self.coef.ndim == 2:
            return f"Generalised least squares fits of {len(self.coef):,} responses"
        table = pd.DataFrame({"estimate": self.coef, "se": self.se}, self.names)
        body = table.to_string(float_format="{:z.5g}".format)
        return f"Generalised least squares\n\n{body}\n\nσ̂ = {self.sigma:.5g} on {self.df_resid} df"


def gls(fit: Fit, omega: Any = None, *, rho: float | None = None) -> GLS:
    """Fit the same model again, now with Cov ε = σ²Ω. Give either `omega` or `rho`.

    Args:
        fit: One fit or a batch. If it has weights w, then Ω describes the errors √w·ε.
        omega: The n × n matrix Ω, which must be positive definite. A data frame is matched to
            the cases by its labels.
        rho: The correlation of neighbouring errors, for Ωᵢⱼ = ρ^|i − j|. The rows must be in
            time order and evenly spaced. No n × n matrix is formed.

    Example:
        >>> gls(lt.ols([1, 2, 3, 4], [3, 5, 6, 9]), rho=0.5).coef.round(2)
        array([0.91, 1.97])
    """
    require_fit(fit, "Generalised least squares")
    if (omega is None) == (rho is None):
        raise LinregError("Give one of the two: gls(fit, omega) or gls(fit, rho=0.5).")
    # Regressing e on Q gives the step from the ordinary estimate to the generalised one. Unlike
    # y and X, they hold no huge offset or near-dependence for the whitening to blur.
    shape, e = (*fit.sigma.shape, fit.n), fit.weighted_residuals  # σ̂ refuses n = p
    rows = np.vstack([fit.Q.T, e])
    rows = _whiten_series(fit, rows, rho) if omega is None else _whiten(fit, rows, omega)
    qr = Factorisation(rows[: fit.rank].T)
    if qr.relations:
        raise LinregError("Ω is so near to singular that the coefficients can't be computed.")
    solution = solve(qr, rows[fit.rank :].reshape(shape))

    step, root = qr.original(solution.coef), fit.qr.T @ qr.T
    sigma = solution.length / fit.df_resid**0.5
    spread = across(across(sigma)) * root
    residuals = e - step @ fit.Q.T
    if fit.qr.root_weights is not None:
        residuals /= fit.qr.root_weights
    return GLS(
        names=fit.names,
        coef=read_only(fit.coef + step @ fit.qr.T.T),
        se=read_only(across(sigma) * norm(root)),
        cov=read_only(spread @ spread.mT),
        sigma=read_only(sigma),
        df_resid=fit.df_resid,
        residuals=read_only(residuals),
        whitened_residuals=solution.residuals,
    )


def _whiten_series(fit: Fit, rows: Array, rho: Any) -> Array:
    """Keep the first value of each row, and of each later one the part that is new."""
    rho = inputs.finite(rho, "rho")[()]
    if rho.ndim or not -1 < rho < 1:
        raise LinregError(f"`rho` must be one number strictly between -1 and 1, not {rho}.")
    if fit.dropped_rows:
        labels, inside = fit.rows, pd.Index(fit.dropped_rows)
        if labels.is_monotonic_increasing:
            inside = inside[(inside >= labels[0]) & (inside <= labels[-1])]
        if len(inside):
            raise LinregError(
                f"`rho` needs an unbroken series, but the fit dropped {which_rows(inside)}. Use a "
                "stretch with no gap, or pass omega = rho ** abs(t - t[:, None]) for the times t."
            )
    height = max(BLOCK_SIZE // fit.n, 1)
    for start in range(0, len(rows), height):
        block = rows[start : start + height]
        block[:, 1:] -= rho * block[:, :-1]
        block[:, 1:] *= ((1 - rho) * (1 + rho)) ** -0.5
    return rows


def _whiten(fit: Fit, rows: Array, omega: Any) -> Array:
    """Multiply each row by L⁻¹, where Ω = LL'."""
    matrix = inputs.finite(omega, "omega")
    if matrix.ndim == 0:
        raise LinregError("`omega` must be a matrix. For a correlation, write gls(fit, rho=...).")
    if matrix.shape != (fit.n, fit.n):
        raise LinregError(
            f"`omega` needs a row and a column for each of the fit's {fit.n:,} cases, but its "
            f"shape is {matrix.shape}. For variances alone, use lt.ols(..., weights=1 / variances)."
        )
    if isinstance(omega, pd.DataFrame):
        labels = omega.index if fit.design.labels is None else fit.design.labels
        places = (pd.Series(range(fit.n), axis) for axis in omega.axes)
        matrix = matrix[
            np.ix_(*(inputs.per_row(p, "omega", fit.n, labels).astype(int) for p in places))
        ]
    sd = np.sqrt(inputs.positive(matrix.diagonal(), "the diagonal of omega"))
    if not (issymmetric(matrix) or issymmetric(matrix / sd / sd[:, None], atol=1e-8)):
        raise LinregError("`omega` must be symmetric, as every covariance matrix is.")
    L, failed = lapack.dpotrf(matrix.T, lower=True, clean=False)
    if failed or (L.diagonal() / sd).min() ** 2 < 100 * fit.n * EPS:
        raise LinregError(
            "`omega` must be positive definite, but it gives some combination of the errors a "
            "variance of zero or less. Look for a correlation of ±1 or beyond."
        )
    return lapack.dtrtrs(L, rows.T, lower=True)[0].T
