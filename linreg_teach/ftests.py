"""Sums of squares, F tests, analysis of variance and confidence regions."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from linreg_teach import inputs
from linreg_teach.arithmetic import Array, PerResponse, across, norm
from linreg_teach.distributions import f_critical, f_p_value
from linreg_teach.errors import LinregError, listing
from linreg_teach.factorisation import Factorisation
from linreg_teach.inference import combinations
from linreg_teach.model import Fit, require_single
from linreg_teach.solver import solve


class SumsOfSquares(NamedTuple):
    """The three terms of TSS = ESS + RSS.

    Attributes:
        tss: The total sum of squares, ‖y − ȳ‖².
        ess: The explained sum of squares, ‖ŷ − ȳ‖².
        rss: The residual sum of squares, ‖y − ŷ‖².
    """

    tss: PerResponse
    ess: PerResponse
    rss: PerResponse


class FTest(NamedTuple):
    """The result of an F test.

    Attributes:
        statistic: The F statistic.
        df: Its numerator and denominator degrees of freedom.
        p_value: The chance of a statistic at least as large if the hypothesis holds.
    """

    statistic: PerResponse
    df: tuple[int, int]
    p_value: PerResponse


def sums_of_squares(fit: Fit) -> SumsOfSquares:
    """Split the variation of y. If the columns don't span the constant, 0 takes the place of ȳ."""
    ess, rss = fit.explained_length**2, fit.solution.length**2
    return SumsOfSquares(ess + rss, ess, rss)


def _test(fit: Fit, length: PerResponse, df: int) -> FTest:
    """F = (length² / df) / σ̂², for a vector that lies in df dimensions."""
    f = fit.in_sigmas(length) ** 2 / df
    return FTest(f, (df, fit.df_resid), f_p_value(f, df, fit.df_resid))


def f_test(reduced: Fit, full: Fit) -> FTest:
    """Test a model against a larger one by F = (‖ŷ − ŷ₀‖² / (p − p₀)) / σ̂².

    Raises:
        LinregError: Unless the fits share their cases, response and weights, and the column
            space of the first lies strictly inside that of the second.
    """
    _check_nested(reduced, full)
    gap = norm(reduced.weighted_residuals - full.weighted_residuals)
    return _test(full, gap, full.rank - reduced.rank)


def overall_f_test(fit: Fit) -> FTest:
    """Test all predictors at once: against the mean alone or, if uncentred, against y = ε."""
    if fit.df_model == 0:
        raise LinregError("The model has no predictor to test.")
    return _test(fit, fit.explained_length, fit.df_model)


def _check_nested(reduced: Fit, full: Fit) -> None:
    if not (isinstance(reduced, Fit) and isinstance(full, Fit)):
        raise LinregError("An F test compares two fits made by lt.ols: f_test(reduced, full).")
    labelled = reduced.design.labels is not None and full.design.labels is not None
    if reduced.n != full.n or (labelled and not reduced.rows.equals(full.rows)):
        raise LinregError(
            f"The fits don't use the same rows in the same order ({reduced.n:,} and {full.n:,} "
            "cases). Drop incomplete rows from the data first, then fit both models to it."
        )
    if not np.array_equal(reduced.y, full.y):
        raise LinregError("The fits have different responses, so an F test can't compare them.")
    ones = np.ones(1)
    if not np.all(reduced.qr.whiten(ones) == full.qr.whiten(ones)):
        raise LinregError("The fits have different weights, so an F test can't compare them.")
    if reduced.rank >= full.rank:
        raise LinregError(
            f"The reduced model comes first and must have fewer coefficients, but it has "
            f"{reduced.rank} and the full one has {full.rank}."
        )
    X = full.X
    shared = lambda x: any(np.array_equal(x, X[:, j]) for j in np.flatnonzero(X[0] == x[0]))
    outside = [
        name
        for name, x in zip(reduced.names, reduced.X.T, strict=True)
        if not shared(x) and solve(full.qr, x).length > 1e-10 * _spread(full, x)
    ]
    if outside:
        raise LinregError(
            f"The models are not nested: the full model can't reproduce {listing(outside)} of the "
            "reduced one. Compare such models by lt.aic or by their errors on new data."
        )


def _spread(fit: Fit, x: Array) -> float:
    return norm(fit.qr.whiten(x - x.mean() * fit.centred))


def anova(fit: Fit) -> pd.DataFrame:
    """The sequential table of R's `anova`: what each term adds to those before it.

    Returns:
        A row for each term but the intercept, and one for the residuals, with the columns df,
        sum_sq, mean_sq, f and p_value.
    """
    require_single(fit, "An ANOVA table")
    y = fit.qr.whiten(fit.y) if fit.intercept is None else fit.deviations
    effects: dict[str, list[float]] = {}
    for j, effect in zip(fit.qr.order, y @ fit.Q, strict=True):  # the coordinates Q'y
        if j != fit.qr.constant:
            effects.setdefault(fit.design.terms[j], []).append(effect)
    df = np.array([*map(len, effects.values()), fit.df_resid])
    lengths = np.array([norm(np.array(term)) for term in effects.values()])
    lengths[lengths <= fit.rounding / fit.n**0.5 * (1 if fit.sigma else fit.n**0.5)] = 0
    f = np.append(fit.in_sigmas(lengths) ** 2 / df[:-1], np.nan)
    sum_sq = np.append(lengths, fit.solution.length) ** 2
    columns = {"df": df, "sum_sq": sum_sq, "mean_sq": sum_sq / df, "f": f}
    columns["p_value"] = f_p_value(f, df, fit.df_resid)
    return pd.DataFrame(columns, [*effects, "Residuals"])


def linear_hypothesis(fit: Fit, R: Any, value: Any = 0.0) -> FTest:
    """Test Rβ = c by F = (Rβ̂ − c)' [R(X'X)⁻¹R']⁻¹ (Rβ̂ − c) / (r σ̂²).

    Args:
        fit: One fit or a batch.
        R: An r × p matrix of rank r, the names of coefficients, or a dict for each row, such as
            [{"x": 1, "z": -1}].
        value: The vector c, or one number for all its entries.
    """
    estimate, root = _estimate_and_root(fit, R)
    return _test(fit, _distance(estimate, value, root), len(root))


def _estimate_and_root(fit: Fit, R: Any) -> tuple[Array, Array]:
    """Rβ̂, and a triangle L with LL' = R(X'X)⁻¹R'."""
    R = combinations(fit, R)
    if Factorisation(R.T).relations and Factorisation((R @ fit.qr.T).T).relations:
        raise LinregError("A row of R is zero or follows from the others. Remove it.")
    return fit.coef @ R.T, np.linalg.qr((R @ fit.qr.T).T, mode="r").T


def _distance(estimate: Array, value: Any, root: Array) -> PerResponse:
    """The length of L⁻¹(estimate − value)."""
    value = inputs.finite(value, "value")
    if value.ndim and (value.shape[-1] != len(root) or value.ndim > 2):
        raise LinregError(
            f"`value` needs {len(root)} numbers, one for each row of R, not shape {value.shape}."
        )
    return norm((estimate - value) @ _inverse(root).T)


def _inverse(triangle: Array) -> Array:
    return np.linalg.inv(triangle.T).T


@dataclass(frozen=True, eq=False)
class Region:
    """A confidence ellipsoid: all points centre + radius · Lu with ‖u‖ ≤ 1.

    Attributes:
        centre: The estimate Rβ̂.
        root: A triangular L with LL' = R(X'X)⁻¹R'.
        radius: σ̂ √(r f), where f is the quantile of F(r, n − p).
    """

    centre: Array
    root: Array
    radius: PerResponse

    def contains(self, value: Any) -> PerResponse:
        """Whether the region, or each region of a batch, covers the value of Rβ."""
        return _distance(self.centre, value, self.root) <= self.radius

    def boundary(self, points: int = 200) -> Array:
        """Points around the edge of a two-dimensional region, one in each row."""
        if len(self.root) != 2:
            raise LinregError("Only a region for two coefficients has an ellipse for its edge.")
        angle = np.linspace(0, 2 * np.pi, points)
        ellipse = np.column_stack([np.cos(angle), np.sin(angle)]) @ self.root.T
        return self.centre[..., None, :] + across(across(self.radius)) * ellipse


def confidence_region(fit: Fit, R: Any = None, level: float = 0.95) -> Region:
    """The values of Rβ that an F test would not reject.

    Args:
        fit: One fit or a batch.
        R: As for `linear_hypothesis`. By default the region is for the whole of β.
        level: The chance that the region covers the true value.
    """
    centre, root = _estimate_and_root(fit, np.eye(fit.rank) if R is None else R)
    r = len(root)
    return Region(centre, root, fit.sigma * np.sqrt(r * f_critical(level, r, fit.df_resid)))
