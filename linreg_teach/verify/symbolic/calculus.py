"""Derivatives with respect to a vector, for all sizes, by the product and chain rules."""

from contextlib import suppress
from typing import Any

import sympy
from sympy import Identity, MatMul, Trace, ZeroMatrix

from linreg_teach.errors import LinregError

from .budget import GaveUp
from .reading import brief, expression
from .statement import Statement


def derivative(f: Any, b: Any) -> sympy.Expr:
    """The derivative of a scalar or column ``f`` with respect to a column ``b``.

    It has one row for each entry of ``f``, so a gradient is a row, and the Hessian of a scalar is
    ``derivative(derivative(f, b).T, b)``. ``b`` may also be a scalar symbol.
    """
    f, b = expression(f), expression(b)
    if b.is_Symbol:
        return by_scalar(f, b)
    if not isinstance(b, sympy.MatrixSymbol) or b.shape[1] != 1:
        raise LinregError(f"{brief(b)} is not a symbol or a MatrixSymbol with one column.")
    if f.is_Matrix and f.shape[1] != 1:
        raise LinregError(f"{brief(f)} is not a scalar or a column. Is a transpose missing?")
    with suppress(GaveUp):
        Statement(f, f, [])  # refuses mismatched shapes
    return jacobian(Identity(f.shape[0]), f, Identity(1), b) if f.is_Matrix else gradient(f, b)


def refusal(f: sympy.Expr) -> LinregError:
    return LinregError(
        f"derivative() cannot differentiate {brief(f)}. Write each 1 × 1 product as scalar(...), "
        "or compare f(b + h) - f(b) with its linear part instead."
    )


def chain(f: sympy.Expr, b: sympy.Expr) -> list[tuple[sympy.Expr, sympy.Expr]]:
    """Each trace in a scalar, and ``b`` if it is a scalar, with the derivative of f by it."""
    names: dict[sympy.Expr, sympy.Dummy] = {}

    def plain(expr: sympy.Expr) -> sympy.Expr:
        if isinstance(expr, Trace) or (expr.has(sympy.MatrixSymbol) and not expr.has(b)):
            return names.setdefault(expr, sympy.Dummy(real=True))
        if not expr.has(sympy.MatrixSymbol):
            return expr
        if not (expr.is_Add or expr.is_Mul or expr.is_Pow or expr.is_Function):
            raise refusal(expr)
        return expr.func(*map(plain, expr.args))

    outer = plain(f)
    back = {name: expr for expr, name in names.items()}
    inner = [*back, b] if b.is_Symbol else list(back)
    return [(back.get(v, v), outer.diff(v).xreplace(back)) for v in inner]


def gradient(f: sympy.Expr, b: sympy.MatrixSymbol) -> sympy.Expr:
    total = ZeroMatrix(1, b.shape[0])
    for inner, slope in chain(f, b):
        if inner.has(b):
            if inner.arg.shape != (1, 1):
                raise refusal(inner)
            total += slope * jacobian(Identity(1), inner.arg, Identity(1), b)
    return total


def jacobian(
    left: sympy.Expr, f: sympy.Expr, right: sympy.Expr, b: sympy.MatrixSymbol
) -> sympy.Expr:
    """The derivative of the column left · f · right, with ``left`` and ``right`` held fixed."""
    zero = ZeroMatrix(left.shape[0], b.shape[0])
    if not f.has(b):
        return zero
    if f == b:
        return Trace(right).doit() * left
    if f == b.T:
        return left * right.T
    if isinstance(f, sympy.MatAdd):
        return sum((jacobian(left, term, right, b) for term in f.args), zero)
    if isinstance(f, MatMul):
        weight, factors = f.as_coeff_matrices()
        total = left * MatMul(*factors) * right * gradient(weight, b)
        for k, factor in enumerate(factors):
            before, after = MatMul(left, *factors[:k]), MatMul(*factors[k + 1 :], right)
            total += weight * jacobian(before.doit(), factor, after.doit(), b)
        return total
    if isinstance(f, sympy.Transpose) and f.doit() != f:
        return jacobian(left, f.doit(), right, b)
    if isinstance(f, sympy.MatPow) and f.exp == -1:
        return -jacobian(left * f, f.base, f * right, b)
    if isinstance(f, sympy.MatPow) and f.exp.is_Integer and 0 < abs(f.exp) < 20:
        base = f.base if f.exp > 0 else sympy.Inverse(f.base)
        return jacobian(left, MatMul(*[base] * abs(f.exp)), right, b)
    raise refusal(f)


def by_scalar(f: sympy.Expr, t: sympy.Symbol) -> sympy.Expr:
    if not f.is_Matrix:
        terms = (
            slope * (1 if inner == t else Trace(by_scalar(inner.arg, t)))
            for inner, slope in chain(f, t)
            if inner.has(t)
        )
        return sympy.Add(*terms)
    zero = ZeroMatrix(*f.shape)
    if t not in f.free_symbols or isinstance(f, sympy.MatrixSymbol | Identity):
        return zero
    if isinstance(f, sympy.MatAdd):
        return sum((by_scalar(term, t) for term in f.args), zero)
    if isinstance(f, MatMul):
        changed = ((*f.args[:k], by_scalar(g, t), *f.args[k + 1 :]) for k, g in enumerate(f.args))
        return sum((MatMul(*factors).doit() for factors in changed), zero)
    if isinstance(f, sympy.Transpose):
        return by_scalar(f.arg, t).T
    if isinstance(f, sympy.MatPow) and f.exp == -1:
        return -f * by_scalar(f.base, t) * f
    if isinstance(f, sympy.MatPow) and f.exp.is_Integer and 0 < abs(f.exp) < 20:
        base = f.base if f.exp > 0 else sympy.Inverse(f.base)
        return by_scalar(MatMul(*[base] * abs(f.exp)), t)
    raise refusal(f)
