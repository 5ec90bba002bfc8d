"""Least squares for one response or many, given the factorised design.

The coefficients are WW'Z'y, corrected once by applying the same formula to the residuals.
Where an estimate of the rounding error says that this is not enough, the correction is repeated
with the residuals, and their products with Z, carried to twice the digits.
"""

from typing import NamedTuple

import numpy as np

from linreg_teach.arithmetic import (
    EPS,
    Array,
    PerResponse,
    across,
    norm,
    precise_product,
    read_only,
    two_sum,
)
from linreg_teach.factorisation import Factorisation


class Solution(NamedTuple):
    """The whitened y - origin equals Z @ coef + residuals, and `length` is ‖residuals‖."""

    origin: PerResponse
    coef: Array
    residuals: Array
    length: PerResponse


def solve(qr: Factorisation, y: Array) -> Solution:
    """Regress y, of shape (n,) or (reps, n), on the factorised design."""
    Y = np.atleast_2d(y)
    n = Y.shape[1]
    # With an intercept, measuring y from one of its own values removes any huge offset.
    heaviest = 0 if qr.root_weights is None else qr.root_weights.argmax()
    origin = np.zeros(len(Y)) if qr.constant is None else Y[:, heaviest].copy()
    residuals = qr.whiten(Y - origin[:, None])
    coef = _remove_fit(qr, residuals)
    coef += _remove_fit(qr, residuals)
    length = norm(residuals)

    # A residual that is tiny beside the terms that cancelled to make it has few right digits.
    cancelled = np.abs(coef) @ qr.lengths
    doubtful = length <= cancelled / (200 * n**0.5) + EPS * qr.ones_length * np.abs(origin)
    if qr.ill_conditioned or doubtful.any():
        some = slice(None) if qr.ill_conditioned else doubtful
        coef[some], residuals[some], length[some] = _refine(qr, Y[some], origin[some], coef[some])
    parts = origin, coef, residuals, length
    return Solution(*(read_only(part if y.ndim == 2 else part[0]) for part in parts))


def _remove_fit(qr: Factorisation, residuals: Array) -> Array:
    """Regress the residuals on Z, subtract that fit from them in place, and return its coef."""
    products = sum(residuals[:, rows] @ Z for rows, Z in qr.blocks())
    step = products @ qr.root @ qr.root.T
    _subtract(qr, residuals, step)
    return step


def _subtract(qr: Factorisation, residuals: Array, coef: Array) -> None:
    for rows, Z in qr.blocks():
        residuals[:, rows] -= coef @ Z.T


def _refine(qr: Factorisation, Y: Array, origin: Array, coef: Array) -> tuple[Array, Array, Array]:
    """Iterate to full accuracy, then clear away whatever is only the rounding of the data."""
    target, target_low = (qr.whiten(part) for part in two_sum(Y, -origin[:, None]))
    residuals = np.empty_like(target)
    for _ in range(8):
        products, products_low = np.zeros_like(coef), np.zeros_like(coef)
        for rows, Z in qr.blocks():
            fitted, fitted_low = precise_product(coef, Z.T)
            e, e_low = two_sum(target[:, rows], -fitted)
            e, e_low = two_sum(e, e_low + (target_low[:, rows] - fitted_low))
            residuals[:, rows] = e
            high, low = precise_product(e, Z)
            products, lost = two_sum(products, high)
            products_low += lost + low + e_low @ Z
        move = (products + products_low) @ qr.root
        step = move @ qr.root.T
        coef = coef + step
        if (norm(move) <= 4 * EPS * (np.abs(coef) @ qr.lengths)).all():
            break
    _subtract(qr, residuals, step)

    length, floor = norm(residuals), rounding_floor(qr, Y, origin, coef)
    exact = (length <= floor) | (len(qr.kept) == Y.shape[1])
    residuals[exact], length[exact] = 0, 0
    needless = np.abs(coef) * qr.lengths <= across(np.minimum(floor, 8 * EPS * norm(target)))
    coef[across(exact) & needless] = 0
    return coef, residuals, length


def rounding_floor(qr: Factorisation, y: Array, origin: PerResponse, coef: Array) -> PerResponse:
    """The length of residual vector that storing the data as floats could alone produce.

    That is a few roundings of y and of each term of Xβ. Predictors far from the origin may
    well be exact, as clock times are, so they can't explain away a visible share of y.
    """
    size = norm(qr.whiten(y))
    terms = np.abs(coef) @ (qr.lengths + qr.offsets)
    visible = 1e-6 * norm(qr.whiten(y - across(origin)))
    return np.minimum(4 * EPS * (size + terms), np.maximum(visible, EPS / 2 * size))


def leverages(qr: Factorisation) -> tuple[Array, Array]:
    """h and 1 − h, computed once for a design. Where h is exactly 1, the second is NaN.

    Near 1 the subtraction would lose its digits, so there 1 − hᵢ is found as the residual sum
    of squares of the unit vector of case i.
    """
    if qr.leverages is None:
        h = np.einsum("ij,ij->i", qr.Q, qr.Q)
        m = 1 - h
        high = np.flatnonzero(m < 1e-4)
        if len(high):
            units = (np.arange(len(h)) == high[:, None]).astype(float)
            m[high] = (solve(qr, units).length / norm(qr.whiten(units))) ** 2
            h[high] = 1 - m[high]
            m[m == 0] = np.nan
        qr.leverages = read_only(h), read_only(m)
    return qr.leverages
