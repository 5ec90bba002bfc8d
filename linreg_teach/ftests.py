"""Sums of squares, F tests, analysis of variance and confidence regions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import lapack

from linreg_teach import inputs
from linreg_teach.arithmetic import Array, PerResponse, across, divide, norm, triangle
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
        how = f"they have {reduced.n:,} and {full.n:,} cases"
        raise LinregError(
            "The fits don't use the same rows in the same order: "
            f"{'their row labels differ' if reduced.n == full.n else how}. Fit both models to one "
            "table, from which you have first dropped any incomplete rows."
        )
    if reduced.y.shape != full.y.shape or np.count_nonzero(reduced.y != full.y):
        raise LinregError("The fits have different responses, so an F test can't compare them.")
    first, second = (1 if fit.weights is None else fit.weights for fit in (reduced, full))
    if first is not second and np.any(first != second):
        raise LinregError("The fits have different weights, so an F test can't compare them.")
    if reduced.rank >= full.rank:
        raise LinregError(
            f"The reduced model comes first and must have fewer coefficients, but it has "
            f"{reduced.rank} and the full one has {full.rank}."
        )
    if outside := [reduced.names[j] for j in _not_spanned(full, reduced.X)]:
        raise LinregError(
            f"The models are not nested: the full model can't reproduce {listing(outside)} of the "
            "reduced one. Compare such models by lt.aic or by their errors on new data."
        )


def _not_spanned(fit: Fit, X: Array) -> list[int]:
    """The columns of X that are no combination of the fit's, by the quickest tests first."""
    mark = np.arange(1.0, fit.n + 1).dot  # equal columns get equal marks
    own = {mark(x): x for x in fit.design.X.T}
    new = [j for j, x in enumerate(X.T) if np.count_nonzero(x != own.get(mark(x), np.nan))]
    if not new:
        return []
    columns = X.T[new]
    moved = fit.qr.whiten(columns - across(columns.mean(axis=1) * fit.centred))
    slack, left = 1e-10 * norm(moved), norm(moved - moved @ fit.Q @ fit.Q.T)
    if (doubtful := left > slack).any():  # the solver allows for the rounding of the data
        left[doubtful] = solve(fit.qr, columns[doubtful]).length
    return np.compress(left > slack, new).tolist()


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
    return anova_table(fit, effects)


def anova_table(fit: Fit, effects: Mapping[str, Any]) -> pd.DataFrame:
    """Test each term, given the coordinates of y in the directions that it adds."""
    df = np.array([*map(len, effects.values()), fit.df_resid])
    lengths = np.array([norm(np.append(term, 0)) for term in effects.values()])  # 0 if it has none
    # Rounding is shared out over n directions, but in an exact fit none of it may be left.
    lengths[lengths <= fit.rounding / (fit.n**0.5 if fit.sigma else 1)] = 0
    f = np.append(divide(fit.in_sigmas(lengths) ** 2, df[:-1]), np.nan)
    sum_sq = np.append(lengths, fit.solution.length) ** 2
    columns = {"df": df, "sum_sq": sum_sq, "mean_sq": divide(sum_sq, df), "f": f}
    columns["p_value"] = f_p_value(f, df, fit.df_resid)
    return pd.DataFrame(columns, [*effects, "Residuals"])


def linear_hypothesis(fit: Fit, L: Any, value: Any = 0.0) -> FTest:
    """Test Lβ = c by F = (Lβ̂ − c)' [L(X'X)⁻¹L']⁻¹ (Lβ̂ − c) / (k σ̂²).

    Args:
        fit: One fit or a batch.
        L: A k × p matrix of rank k, the names of coefficients, the name of a factor, or a dict
            for each row, such as [{"x": 1, "z": -1}].
        value: The vector c, or one number for all its entries. If each row of L picks out a
            coefficient, a dict or series is matched to them by name.
    """
    estimate, root, names = _read_hypothesis(fit, L)
    return _test(fit, _distance(estimate, root, names, value), len(root))


def _read_hypothesis(fit: Fit, L: Any) -> tuple[Array, Array, tuple[str, ...]]:
    """Lβ̂, a lower triangle C with CC' = L(X'X)⁻¹L', and a name for each row of L."""
    L = combinations(fit, L)
    LT = L @ fit.qr.T
    # Rows may look dependent only because of the units of X, in L or in LT but not in both.
    if Factorisation(L.T).relations and Factorisation(LT.T).relations:
        raise LinregError("A row of L is zero or follows from the others. Remove it.")
    known = fit.names
    names = tuple(
        known[row.index(1)] if 1 in row and row.count(0) == len(row) - 1 else f"L[{i}]"
        for i, row in enumerate(L.tolist())
    )
    return fit.coef @ L.T, triangle(LT.T).T, names


def _distance(estimate: Array, root: Array, names: tuple[str, ...], value: Any) -> PerResponse:
    """The length of C⁻¹(estimate − value)."""
    if isinstance(value, pd.Series) and value.index.inferred_type != "string":
        value = value.to_numpy()
    if inputs.is_table(value) or isinstance(value, pd.Series):
        value = inputs.per_coefficient(value, "value", names)
    value = inputs.finite(value, "value")
    if value.ndim and (value.shape[-1] != len(root) or value.ndim > 2):
        raise LinregError(
            f"`value` needs {len(root)} numbers, one for each row of L, not shape {value.shape}."
        )
    return norm((estimate - value) @ lapack.dtrtri(root.T)[0])


@dataclass(frozen=True, eq=False)
class Region:
    """A confidence ellipsoid: all points centre + radius · Cu with ‖u‖ ≤ 1.

    Attributes:
        centre: The estimate Lβ̂.
        root: A lower triangle C with CC' = L(X'X)⁻¹L'.
        radius: σ̂ √(k f), where f is the quantile of F(k, n − p).
        names: The name of each coordinate.
    """

    centre: Array
    root: Array
    radius: PerResponse
    names: tuple[str, ...]

    def contains(self, value: Any) -> PerResponse:
        """Whether the region, or each region of a batch, covers the value of Lβ."""
        return _distance(self.centre, self.root, self.names, value) <= self.radius

    def boundary(self, points: int = 200) -> Array:
        """Points around the edge of a two-dimensional region, one in each row."""
        if len(self.root) != 2:
            raise LinregError("Only a region for two coefficients has an ellipse for its edge.")
        if not inputs.is_integer(points) or points < 1:
            raise LinregError(f"`points` must be a positive whole number, not {points!r}.")
        angle = np.linspace(0, 2 * np.pi, points)
        ellipse = np.column_stack([np.cos(angle), np.sin(angle)]) @ self.root.T
        return self.centre[..., None, :] + across(across(self.radius)) * ellipse


def confidence_region(fit: Fit, L: Any = None, level: float = 0.95) -> Region:
    """The values of Lβ that an F test would not reject.

    Args:
        fit: One fit or a batch.
        L: As for `linear_hypothesis`. By default the region is for the whole of β.
        level: The chance that the region covers the true value.
    """
    centre, root, names = _read_hypothesis(fit, np.eye(fit.rank) if L is None else L)
    k = len(root)
    return Region(centre, root, fit.sigma * np.sqrt(k * f_critical(level, k, fit.df_resid)), names)
