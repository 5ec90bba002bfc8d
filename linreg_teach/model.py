"""A fitted linear model: the estimates, and the few numbers that sum them up."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linreg_teach import display
from linreg_teach.arithmetic import (
    Array,
    PerResponse,
    across,
    anywhere,
    divide,
    norm,
    read_only,
    stored,
)
from linreg_teach.design import Design
from linreg_teach.distributions import f_p_value, t_p_value
from linreg_teach.errors import LinregError
from linreg_teach.factorisation import Factorisation
from linreg_teach.solver import Solution, rounding_floor, solve


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A least-squares fit, as `ols` and `ols_many` return it. Nothing in it can be changed.

    In a batch, whatever depends on the response has a leading axis: `coef` is reps × p and
    `sigma` has length reps. With weights w, each formula applies to the whitened data √w·X and
    √w·y, but `X`, `y`, `fitted` and `residuals` stay in the original units, as in R.
    """

    design: Design
    qr: Factorisation
    y: Array
    solution: Solution

    @property
    def names(self) -> list[str]:
        """The name of each coefficient."""
        return [self.design.names[j] for j in self.qr.kept]

    @property
    def X(self) -> Array:
        """The n × p design matrix, with a column for each coefficient."""
        return read_only(self.design.X[:, self.qr.kept]) if self.qr.relations else self.design.X

    @property
    def predictors(self) -> pd.DataFrame:
        """The predictors as they were given, before any coding, for the rows that were used."""
        return pd.DataFrame(self.design.coding.predictors(self.design.X), self.rows, copy=True)

    @property
    def response(self) -> str:
        """The name of the response."""
        return self.design.response

    @property
    def weights(self) -> Array | None:
        """The weight of each case, or None."""
        return self.design.weights

    @property
    def rows(self) -> pd.Index:
        """The label of each case."""
        return self.design.rows

    @property
    def dropped_rows(self) -> list[Any]:
        """The labels of the rows that `missing="drop"` left out."""
        return list(self.design.dropped_rows)

    @property
    def dropped_columns(self) -> list[str]:
        """The names of the columns that `singular="drop"` left out."""
        return [self.design.names[j] for j in self.qr.relations]

    @property
    def is_batch(self) -> bool:
        """Whether the fit holds many responses."""
        return self.y.ndim == 2

    @property
    def n(self) -> int:
        """The number of cases."""
        return self.y.shape[-1]

    @property
    def rank(self) -> int:
        """The dimension p of the column space, which is the number of coefficients."""
        return len(self.qr.kept)

    @property
    def df_resid(self) -> int:
        """The residual degrees of freedom, n − p."""
        return self.n - self.rank

    @property
    def df_model(self) -> int:
        """The degrees of freedom of the explained sum of squares: p − 1, or p if uncentred."""
        return self.rank - self.centred

    @property
    def intercept(self) -> int | None:
        """The position of the intercept among the coefficients, or None."""
        return None if self.qr.constant is None else self.qr.kept.index(self.qr.constant)

    @stored
    def centred(self) -> bool:
        """Whether the columns span the constant, so that sums of squares are about the mean."""
        return self.qr.constant is not None or bool(solve(self.qr, np.ones(self.n)).length == 0)

    @stored
    def coef(self) -> Array:
        """The estimate β̂ = (X'X)⁻¹X'y."""
        coef = self.qr.original(self.solution.coef)
        if self.qr.constant is not None:
            coef.T[self.qr.constant] += self.solution.origin
        return coef[..., self.qr.kept] if self.qr.relations else coef

    @property
    def weighted_residuals(self) -> Array:
        """The residuals times the root of their weights: the e of every diagnostic."""
        return self.solution.residuals

    @stored
    def residuals(self) -> Array:
        """The residuals e = y − ŷ."""
        e, root = self.weighted_residuals, self.qr.root_weights
        return e if root is None else e / root

    @stored
    def fitted(self) -> Array:
        """The fitted values ŷ = Xβ̂."""
        return self.y - self.residuals

    @stored
    def sigma(self) -> PerResponse:
        """The residual standard deviation σ̂ = √(RSS / (n − p))."""
        if self.df_resid == 0:
            raise LinregError(
                f"With {self.n} cases and {self.rank} coefficients the fit passes through every "
                "point, which leaves nothing to estimate σ from. Standard errors, tests and "
                "intervals need more cases than coefficients."
            )
        return self.solution.length / self.df_resid**0.5

    @property
    def Q(self) -> Array:
        """An n × p orthonormal basis of the column space, so that H = QQ'."""
        return self.qr.Q

    @stored
    def gram_inverse(self) -> Array:
        """The matrix (X'X)⁻¹."""
        return self.qr.T @ self.qr.T.T

    @stored
    def cov(self) -> Array:
        """The estimated covariance of β̂, σ̂²(X'X)⁻¹."""
        root = across(across(self.sigma)) * self.qr.T
        return root @ root.mT

    @stored
    def unit_se(self) -> Array:
        """The standard errors if σ were 1: the roots of the diagonal of (X'X)⁻¹."""
        return norm(self.qr.T)

    @stored
    def se(self) -> Array:
        """The standard error of each coefficient."""
        return across(self.sigma) * self.unit_se

    @stored
    def t(self) -> Array:
        """Each coefficient over its standard error."""
        return self.in_sigmas(self.coef / self.unit_se)

    @stored
    def p_values(self) -> Array:
        """The two-sided p-value of the hypothesis that each coefficient is 0."""
        return t_p_value(self.t, self.df_resid)

    @stored
    def deviations(self) -> Array:
        """The whitened y − ȳ, or y itself if the fit is uncentred. Its squared length is TSS."""
        return centre(self.y, self.weights) if self.centred else self.qr.whiten(self.y)

    @stored
    def explained_length(self) -> PerResponse:
        """The length ‖ŷ − ȳ‖, whose square is ESS."""
        if self.df_model == 0:
            return 0 * self.solution.length
        length = norm(self.deviations - self.weighted_residuals)
        if anywhere(self.solution.length == 0):  # a response that is constant up to rounding
            length = length * ((self.solution.length > 0) | (length > self.rounding))
        return length

    @property
    def _total_length(self) -> PerResponse:
        return np.hypot(self.explained_length, self.solution.length)

    @stored
    def r_squared(self) -> PerResponse:
        """R² = ESS / TSS. It is uncentred unless `centred`, and NaN if y never varies."""
        return divide(self.explained_length, self._total_length) ** 2

    @stored
    def adj_r_squared(self) -> PerResponse:
        """Adjusted R² = 1 − (RSS / (n − p)) / (TSS / (n − 1)), with n for n − 1 if uncentred."""
        return 1 - divide(self.sigma, self._total_length) ** 2 * (self.n - self.centred)

    @stored
    def f_statistic(self) -> PerResponse:
        """The overall F = (ESS / (p − 1)) / σ̂², which is NaN for a model with no predictor."""
        return divide(self.in_sigmas(self.explained_length) ** 2, self.df_model)

    @stored
    def f_p_value(self) -> PerResponse:
        """The p-value of the overall F."""
        return f_p_value(self.f_statistic, self.df_model, self.df_resid)

    @stored
    def rounding(self) -> PerResponse:
        """A length in the units of y below which a vector is only rounding error."""
        return rounding_floor(self.qr, self.y, self.solution.origin, self.solution.coef)

    def in_sigmas(self, length: PerResponse) -> PerResponse:
        """Divide a length in the units of y by σ̂, as every t and F statistic does.

        In an exact fit σ̂ = 0. The ratio is then infinite, or NaN if the length is 0 as well.
        """
        if not self.is_batch and self.sigma:
            return length / self.sigma
        fit_shape = across if length.ndim == self.y.ndim else np.asarray
        sigma = fit_shape(self.sigma)
        if not anywhere(self.sigma == 0):
            return length / sigma
        real = (sigma > 0) | (np.abs(length) > fit_shape(self.rounding))
        return divide(length * real, sigma)

    def __repr__(self) -> str:
        return display.as_text(self)

    def _repr_html_(self) -> str:
        return display.as_html(self)


def centre(v: Array, weights: Array | None) -> Array:
    """Subtract the weighted mean along the last axis, and whiten."""
    # Measuring from one of the values first keeps the rounding of a huge mean out of the result.
    if weights is None:
        v = v - v[..., :1]
        v -= across(np.einsum("...i->...", v) / v.shape[-1])
        return v
    v = v - v[..., weights.argmax(), None]
    v -= across(v @ (weights / weights.sum()))
    return v * np.sqrt(weights)


def require_fit(fit: Fit, what: str) -> None:
    """Refuse anything else, such as the data itself."""
    if not isinstance(fit, Fit):
        raise LinregError(f"{what} needs a fit made by lt.ols, not {type(fit).__name__}.")


def require_single(fit: Fit, what: str) -> None:
    """Refuse a batch where a table or a plot needs one response."""
    require_fit(fit, what)
    if fit.is_batch:
        raise LinregError(
            f"{what} describes one response, but this fit is a batch of {len(fit.y):,}. Use the "
            "functions that return arrays, or pick one response with lt.refit(fit, fit.y[0])."
        )
