"""Collinearity: variance inflation, condition numbers and principal components."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from linreg_teach.arithmetic import Array, across, norm, triangle
from linreg_teach.errors import LinregError, listing
from linreg_teach.model import Fit, centre, require_fit
from linreg_teach.tables import labelled, series


class Components(NamedTuple):
    """Principal components, the one with the most variance first.

    Attributes:
        variances: The variance of each component.
        loadings: The unit vectors that define the components, one in each column.
        scores: The value of each component in each case.
    """

    variances: pd.Series
    loadings: pd.DataFrame
    scores: pd.DataFrame


def vif(fit: Fit) -> pd.Series:
    """The variance inflation factor of each column but the intercept.

    It is 1 / (1 − Rⱼ²), where Rⱼ² comes from regressing column j on the others, and it equals
    TSSⱼ times the j-th diagonal entry of (X'X)⁻¹.
    """
    require_fit(fit, "Variance inflation")
    if fit.intercept is None:
        raise LinregError(
            "Variance inflation compares each predictor with its spread about its mean, so it "
            "needs a model with an intercept."
        )
    if fit.dropped_columns:
        raise LinregError(
            f"{listing(fit.dropped_columns)} depended exactly on other columns, so their variance "
            "inflation is infinite. Take it out of the model and fit again."
        )
    slopes = _slopes(fit)
    spread = np.array([norm(centre(fit.X[:, j], fit.weights)) for j in slopes])
    return series((spread * fit.unit_se[slopes]) ** 2, _names(fit, slopes), "vif")


def condition_indices(fit: Fit, scale: bool = True) -> Array:
    """The largest singular value of X over each of them, in increasing order.

    Args:
        fit: Supplies the design, with its column of ones and not centred.
        scale: Whether to give each column length 1 first, so that units don't matter.
    """
    require_fit(fit, "A condition number")
    R = fit.qr.compressed()
    lengths = norm(R.T) if scale else np.ones(fit.rank)
    # The small singular values of X are best found as the large ones of its inverse.
    return _singular_values(R / lengths)[0] * _singular_values(across(lengths) * fit.qr.T)[::-1]


def _singular_values(A: Array) -> Array:
    return lapack.dgesdd(A, compute_uv=False)[1]


def condition_number(fit: Fit, scale: bool = True) -> float:
    """The largest of the `condition_indices`. That of X'X is its square."""
    return float(condition_indices(fit, scale)[-1])


def principal_components(fit: Fit, scale: bool = True) -> Components:
    """Rotate the centred predictors to uncorrelated directions, as R's `prcomp` does.

    Each direction has the sign that makes its largest loading positive. Under weights, the
    means and variances are weighted.

    Args:
        fit: Supplies the predictors: every column but the intercept.
        scale: Whether to give each predictor variance 1 first, so that units don't matter.
    """
    require_fit(fit, "A principal component")
    slopes = _slopes(fit)
    weights = None if fit.weights is None else fit.weights / fit.weights.mean()
    Z = centre(fit.X.T[slopes], weights).T
    if not slopes or not Z.any(axis=0).all():
        raise LinregError("Principal components need at least one predictor, and each must vary.")
    if scale:
        Z /= norm(Z.T) / (fit.n - 1) ** 0.5
    _, singular_values, Vt = np.linalg.svd(triangle(Z))
    largest = np.abs(Vt).round(9).argmax(axis=1)  # rounded, so that ties fall the same way
    V = Vt.T * np.sign(Vt[np.arange(len(Vt)), largest])
    scores = Z @ V if weights is None else Z @ V / across(np.sqrt(weights))
    names = [f"PC{k + 1}" for k in range(len(V))]
    return Components(
        series(singular_values**2 / (fit.n - 1), names, "variance"),
        labelled(V, _names(fit, slopes), names),
        labelled(scores, fit.rows, names),
    )


def _names(fit: Fit, columns: list[int]) -> list[str]:
    names = fit.names
    return [names[j] for j in columns]


def _slopes(fit: Fit) -> list[int]:
    intercept = fit.intercept
    return [j for j in range(fit.rank) if j != intercept]
