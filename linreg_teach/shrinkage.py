"""Ridge regression, through one singular value decomposition for any number of penalties."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg_teach import inputs
from linreg_teach.arithmetic import Array, PerResponse, across, divide, norm, read_only, stored
from linreg_teach.errors import LinregError
from linreg_teach.model import Fit, centre, require_single
from linreg_teach.residuals import one_minus_leverage


@dataclass(frozen=True, eq=False, repr=False)
class Ridge:
    """A ridge fit, as `ridge` returns it. With many penalties, each result has a row for each.

    Attributes:
        fit: The least-squares fit that it shrinks.
        penalty: The penalty λ, or the penalties.
        singular_values: The nonzero singular values s of the centred and scaled predictors.
    """

    fit: Fit
    penalty: Array
    singular_values: Array
    _U: Array  # the left singular vectors, in the basis `_basis(fit)`
    _V: Array  # the right ones, in the units of X, with a row of zeros for the intercept
    _effects: Array  # U'y

    @property
    def names(self) -> list[str]:
        """The name of each coefficient. Columns that least squares dropped are included."""
        return list(self.fit.design.names)

    @stored
    def coef(self) -> Array:
        """The coefficients, in the original units of the predictors."""
        coef, constant = self._slopes.copy(), self.fit.design.constant
        if constant is not None:
            coef[..., constant] = self._mean(self.fit.y) - coef @ self._mean(self.fit.design.X)
        return coef

    @property
    def df(self) -> PerResponse:
        """The effective degrees of freedom: Σ s² / (s² + λ), plus 1 for an intercept."""
        kept = (self.singular_values / self._padded) ** 2
        return kept.sum(axis=-1) + (self.fit.intercept is not None)

    @stored
    def press(self) -> PerResponse:
        """The weighted sum of squared leave-one-out errors, with λ and the scales held fixed."""
        U = _basis(self.fit) @ self._U
        squares, spare = U**2, np.nan_to_num(one_minus_leverage(self.fit))
        removed = (np.sqrt(across(self.penalty)) / self._padded) ** 2

        def score(shares: Array) -> PerResponse:
            # Adding to the least-squares e and 1 − h loses no digits when λ is tiny.
            residuals = self.fit.weighted_residuals + U @ (shares * self._effects)
            return norm(divide(residuals, spare + squares @ shares)) ** 2

        return np.apply_along_axis(score, -1, removed)[()]

    def predict(self, new: Any = None) -> Array:
        """The prediction for each new case, read as by `lt.predict`, or the fitted values."""
        design = self.fit.design
        X, rows = (design.X, design.rows) if new is None else design.coding.encode(new)
        design.check_new(X, rows)
        if design.constant is None:
            return self._slopes @ X.T
        origin = design.X[self.fit.qr.heaviest]  # measuring from a case removes any huge offset
        centred = X - origin - self._mean(design.X - origin)
        return self._mean(self.fit.y) + self._slopes @ centred.T

    @property
    def _padded(self) -> Array:
        """√(s² + λ), which does not overflow."""
        return np.hypot(self.singular_values, np.sqrt(across(self.penalty)))

    @stored
    def _slopes(self) -> Array:
        return (self.singular_values / self._padded * (self._effects / self._padded)) @ self._V.T

    def _mean(self, values: Array) -> Array:
        weights = np.ones(self.fit.n) if self.fit.weights is None else self.fit.weights
        return weights / weights.sum() @ values

    def __repr__(self) -> str:
        if self.penalty.ndim:
            return f"Ridge fits of {self.fit.response} at {len(self.penalty):,} penalties"
        return f"Ridge fit of {self.fit.response}: penalty {self.penalty:g}, {self.df:.2f} df"


def ridge(fit: Fit, penalty: Any, scale: bool = True) -> Ridge:
    """Minimise RSS + λ‖b‖², where b holds every coefficient but the intercept.

    Args:
        fit: Supplies the design, the response and any weights. For dependent columns, or more
            columns than cases, make it with `singular="drop"`: ridge then uses them all. At
            λ = 0 it gives the least-squares solution with the shortest b.
        penalty: λ ≥ 0, or a list of them.
        scale: Whether b refers to predictors scaled to a squared length of n, after any centring
            and weighting, as in R's `MASS::lm.ridge`. Otherwise the answer depends on their units.

    Returns:
        The coefficients, effective degrees of freedom and leave-one-out error at each penalty.
    """
    require_single(fit, "A ridge fit")
    inputs.check_option("scale", scale, (True, False))
    penalty = inputs.finite(penalty, "penalty").copy()
    if penalty.ndim > 1 or penalty.min() < 0:
        raise LinregError("`penalty` must be a number from 0 up, or a flat list of such numbers.")
    if fit.rank == (fit.intercept is not None):
        raise LinregError("The model has no predictor that varies, so there is nothing to shrink.")
    B, y = _coordinates(fit)
    lengths = norm(B)
    # A column that is constant but for rounding must not be scaled up into a predictor.
    lengths[[j for j in fit.qr.relations if set(fit.qr.involved(j)) <= {fit.qr.constant}]] = 0
    order = np.argsort(-lengths)[: np.count_nonzero(lengths)]  # longest first, for accuracy
    units = across(lengths[order] / fit.n**0.5) if scale else 1.0
    left, s, Ut = np.linalg.svd(B[order] / units, full_matrices=False)
    V = np.zeros((len(B), len(s)))
    V[order] = left / units
    return Ridge(fit, read_only(penalty), read_only(s), Ut.T, V, Ut @ y)


def _coordinates(fit: Fit) -> tuple[Array, Array]:
    """The columns of X, one in each row, and the response, in the basis `_basis(fit)`."""
    qr, first = fit.qr, int(fit.intercept is not None)
    if not (qr.ill_conditioned or qr.relations):  # R has all the digits, so the rows aren't needed
        B = qr.R.T @ (qr.R @ qr.root[:, first:])
        if first:
            B[qr.constant] = 0
        return B / across(qr.scale), fit.solution.coef @ B
    if first:
        return centre(fit.design.X.T, fit.weights) @ _basis(fit), fit.deviations @ _basis(fit)
    return qr.whiten(fit.design.X.T) @ fit.Q, qr.whiten(fit.y) @ fit.Q


def _basis(fit: Fit) -> Array:
    """An orthonormal basis of what is shrunk: the columns of Q after the intercept's."""
    return fit.Q if fit.intercept is None else fit.Q[:, 1:]
