"""Partitioned regression: what is left of some columns, and of y, once the others are removed."""

from typing import Any, NamedTuple

import numpy as np

from linreg_teach import inputs
from linreg_teach.arithmetic import Array
from linreg_teach.factorisation import Factorisation
from linreg_teach.model import Fit
from linreg_teach.solver import solve


class Remainders(NamedTuple):
    """The two sides of the Frisch–Waugh–Lovell regression.

    Attributes:
        X: M₁X₂, the part of the chosen columns that the others don't explain.
        y: M₁y, the same for the response.
    """

    X: Array
    y: Array


def partial_out(fit: Fit, columns: Any) -> Remainders:
    """Remove all other columns X₁ from the chosen columns X₂ and from y.

    Regressing the one remainder on the other, with no intercept, gives the coefficients of X₂
    and the residuals of the whole fit. For a weighted fit the remainders are whitened.

    Args:
        fit: The fit on all the columns.
        columns: A name or position, which makes `X` a vector, or a list of them.
    """
    chosen = inputs.positions(columns, fit.names)
    others = [j for j in range(fit.rank) if j not in chosen]
    X2 = fit.X.T[chosen if np.ndim(columns) else chosen[0]]
    if not others:
        return Remainders(fit.qr.whiten(X2).T, fit.qr.whiten(fit.y))
    constant = others.index(fit.intercept) if fit.intercept in others else None
    X1 = Factorisation(fit.X.T[others].T, fit.weights, constant)
    return Remainders(solve(X1, X2).residuals.T, solve(X1, fit.y).residuals)
