"""Small helpers that let a check read like the statement it checks."""

from typing import Any

import sympy

from linreg_teach.errors import LinregError

from .reading import brief, describe, expression


def scalar(expr: Any) -> sympy.Expr:
    """A 1 × 1 matrix, such as x'Ax, as a number that can divide or scale any matrix."""
    expr = expression(expr)
    if not expr.is_Matrix:
        return expr
    if expr.shape != (1, 1):
        shape = describe(sympy.Tuple(*expr.shape))
        raise LinregError(f"{brief(expr)} has shape {shape}, and only 1 × 1 is a scalar.")
    return expr[0, 0] if isinstance(expr, sympy.MatrixBase) else sympy.Trace(expr)


class EntrySymbol(sympy.Symbol):
    """One entry of a matrix of fixed size. A statement about it is not for all sizes."""


def entries(name: str, rows: int, cols: int = 1) -> sympy.ImmutableMatrix:
    """A matrix of real symbols: x_1, x_2, ... in a column, and x_1_1, x_1_2, ... otherwise."""

    def entry(i: int, j: int) -> sympy.Symbol:
        return EntrySymbol(f"{name}_{i + 1}" + f"_{j + 1}" * (cols > 1), real=True)

    return sympy.ImmutableMatrix(rows, cols, entry)
