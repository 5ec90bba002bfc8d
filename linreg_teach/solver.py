"""Least squares for one response or many, given the factorised design.

The coefficients are WW'Z'y. Where an estimate of the rounding error calls for it, they are
corrected by applying the same formula to the residuals. Where even that is not enough, the
correction is repeated with the residuals, and their products with Z, carried to extra digits.
"""

from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from linreg_teach.arithmetic import (
    EPS,
    Array,
    PerResponse,
    across,
    anywhere,
    norm,
    power_of_two,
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
    n = y.shape[-1]
    # With an intercept, measuring y from one of its own values removes any huge offset.
    origin = y.T[0] * 0 if qr.constant is None else y.T[qr.heaviest]
    residuals = qr.whiten(y - across(origin))
    coef = _remove_fit(qr, residuals)
    length = norm(residuals)

    # A residual that is tiny beside the terms that cancelled to make it has few right digits.
    cancelled = np.abs(coef).dot(qr.lengths)
    if not qr.ill_conditioned and anywhere(cancelled * (qr.condition / 100) > length):
        coef += _remove_fit(qr, residuals)
        length = norm(residuals)
    doubtful = length <= cancelled / (200 * n**0.5) + EPS * qr.ones_length * abs(origin)
    if qr.ill_conditioned or anywhere(doubtful):
        some, length = doubtful | qr.ill_conditioned, np.asarray(length)
        coef[some], residuals[some], length[some] = _refine(qr, y[some], origin[some], coef[some])
        length = length[()]
    return Solution(origin, read_only(coef), read_only(residuals), read_only(length))


def _remove_fit(qr: Factorisation, residuals: Array) -> Array:
    """Regress the residuals on Z, subtract that fit from them in place, and return its coef."""
    products = reduce(add, [residuals[..., rows] @ Z for rows, Z in qr.blocks()])
    step = products.dot(qr.root).dot(qr.root.T)  # for small arrays, quicker than @
    _subtract(qr, residuals, step)
    return step


def _subtract(qr: Factorisation, residuals: Array, coef: Array) -> None:
    for rows, Z in qr.blocks():
        part = residuals[..., rows]
        part -= coef @ Z.T


def _refine(qr: Factorisation, Y: Array, origin: Array, coef: Array) -> tuple[Array, Array, Array]:
    """Iterate to full accuracy, then clear away whatever is only the rounding of the data."""
    high, low = two_sum(Y, -origin[:, None])
    size, step = norm(qr.whiten(high)), coef
    for _ in range(8):
        move = _subtract_precisely(qr, high, low, step) @ qr.root
        residuals = qr.whiten(high)
        step = move @ qr.root.T
        coef = coef + step
        # The step is wrong by about EPS * error, which must spoil neither coef nor residuals.
        error, terms = qr.condition * norm(move), np.abs(coef) @ qr.lengths
        if (error <= np.minimum(1e-6 * terms, 50 * (norm(residuals) + EPS * terms))).all():
            break
    _subtract(qr, residuals, step)

    length, floor = norm(residuals), rounding_floor(qr, Y, origin, coef)
    exact = (length <= floor) | (len(qr.kept) == Y.shape[1])
    residuals[exact], length[exact] = 0, 0
    needless = np.abs(coef) * qr.lengths <= across(np.minimum(floor, 8 * EPS * size))
    coef[across(exact) & needless] = 0
    return coef, residuals, length


def _subtract_precisely(qr: Factorisation, high: Array, low: Array, coef: Array) -> Array:
    """Subtract a fit in place from the unweighted residuals high + low, and return Z'e."""
    unit = power_of_two(qr.lengths / qr.ones_length)  # so that no column swamps another's digits
    products, products_low = np.zeros_like(coef), np.zeros_like(coef)
    for rows, Z in qr.unweighted_blocks():
        fitted, fitted_low = (part.T for part in qr.precise_product(Z, coef.T))
        e, e_low = two_sum(high[:, rows], -fitted)
        high[:, rows], low[:, rows] = e, e_low = two_sum(e, e_low + (low[:, rows] - fitted_low))
        e, e_low = (qr.whiten(qr.whiten(part, rows), rows) for part in (e, e_low))
        more, more_low = (part.T * unit for part in qr.precise_product((Z / unit).T, e.T))
        products, lost = two_sum(products, more)
        products_low += lost + more_low + e_low @ Z
    return products + products_low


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
