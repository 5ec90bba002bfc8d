"""Exact arithmetic on small matrices of fractions.

A root or logarithm that is irrational becomes an `Interval` that is sure to hold it, so that a
sign is either certain or reported as unknown.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
import sympy
from mpmath.ctx_iv import MPIntervalContext

Array = np.ndarray

intervals = MPIntervalContext()
intervals.dps = 60


class Undefined(Exception):
    """An expression has no value at this point, or none that is certain."""


def bounds(x: Any) -> Any:
    if isinstance(x, Interval):
        return x.bounds
    return intervals.mpf(x.numerator) / x.denominator


def lifted(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def method(self: Any, other: Any) -> Any:
        if isinstance(other, np.ndarray):
            return NotImplemented
        return Interval(operation(bounds(self), bounds(other)))

    return method


class Interval:
    """An irrational number between bounds that are rounded outwards."""

    def __init__(self, bounds: Any) -> None:
        self.bounds = bounds

    __add__ = __radd__ = lifted(operator.add)
    __mul__ = __rmul__ = lifted(operator.mul)
    __sub__ = lifted(operator.sub)
    __rsub__ = lifted(lambda a, b: b - a)

    def __repr__(self) -> str:
        return f"{float(self.bounds.mid):.10g}…"


def sign(x: Any) -> int | None:
    """-1, 0 or 1, or None where it is not certain."""
    if isinstance(x, Interval):
        return 1 if x.bounds.a > 0 else -1 if x.bounds.b < 0 else None
    return (x > 0) - (x < 0)


def is_zero(matrix: Array) -> bool:
    return all(sign(x) == 0 for x in matrix.flat)


def is_nonzero(matrix: Array) -> bool:
    return any(sign(x) for x in matrix.flat)


def reciprocal(x: Any) -> Any:
    if not sign(x):
        raise Undefined
    return Interval(1 / x.bounds) if isinstance(x, Interval) else 1 / Fraction(x)


def root(x: Any, degree: int) -> Any:
    if sign(x) not in (0, 1) or degree > 1000:
        raise Undefined
    if not isinstance(x, Interval):
        top, top_is_exact = sympy.integer_nthroot(x.numerator, degree)
        bottom, bottom_is_exact = sympy.integer_nthroot(x.denominator, degree)
        if top_is_exact and bottom_is_exact:
            return Fraction(top, bottom)
    return Interval(intervals.exp(intervals.log(bounds(x)) / degree))


def function(name: str, *args: Any) -> Any:
    if name == "pi":
        return Interval(+intervals.pi)
    x = args[0]
    if name == "KroneckerDelta":
        if sign(x - args[1]) is None:
            raise Undefined
        return int(sign(x - args[1]) == 0)
    if sign(x) != 1 if name == "log" else abs(bounds(x)).b > 500:
        raise Undefined
    if sign(x - 1 if name == "log" else x) == 0:
        return int(name in ("exp", "cos"))
    return Interval(getattr(intervals, name)(bounds(x)))


def filled(value: Any, rows: int = 1, cols: int = 1) -> Array:
    return np.full((rows, cols), value, dtype=object)


def identity(rows: int, cols: int | None = None) -> Array:
    return np.eye(rows, cols, dtype=object)


def echelon(matrix: Array, width: int) -> tuple[Array, list[int], Any]:
    """Gauss-Jordan on the first ``width`` columns: the result, its pivots, their signed product."""
    matrix, determinant = matrix.copy(), 1
    pivots: list[int] = []
    for col in range(width):
        top = len(pivots)
        row = next((i for i in range(top, len(matrix)) if sign(matrix[i, col]) != 0), None)
        if row is None:
            continue
        determinant *= matrix[row, col] * (1 if row == top else -1)
        matrix[[top, row]] = matrix[[row, top]]
        matrix[top] = matrix[top] * reciprocal(matrix[top, col])
        for i in range(len(matrix)):
            if i != top and sign(matrix[i, col]) != 0:
                matrix[i] = matrix[i] - matrix[top] * matrix[i, col]
        pivots.append(col)
    return matrix, pivots, determinant


def inverse(matrix: Array) -> Array:
    n = len(matrix)
    reduced, pivots, _ = echelon(np.hstack([matrix, identity(n)]), n)
    if len(pivots) < n:
        raise Undefined
    return reduced[:, n:]


def determinant(matrix: Array) -> Any:
    _, pivots, product = echelon(matrix, len(matrix))
    return product if len(pivots) == len(matrix) else 0


def is_not_semidefinite(matrix: Array) -> bool:
    """Certainly not symmetric and positive semi-definite, by Schur complements."""
    if is_nonzero(matrix - matrix.T):
        return True
    while len(matrix):
        pivot, column, matrix = matrix[0, 0], matrix[1:, :1], matrix[1:, 1:]
        if sign(pivot) == 1:
            matrix = matrix - column @ column.T * reciprocal(pivot)
        elif sign(pivot) == -1 or (sign(pivot) == 0 and is_nonzero(column)):
            return True
    return False
