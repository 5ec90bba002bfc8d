"""From SymPy to trees, checking shapes on the way. SymPy itself lets n × p pass for p × p."""

from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import Any

import sympy
from sympy.matrices.expressions import MatrixSlice
from sympy.matrices.expressions.matexpr import MatrixElement

from linreg_teach.errors import LinregError

from . import tree
from .budget import GaveUp
from .signs import Signs
from .sums import read_sum
from .tree import ONE, SCALAR, Node, Shape

FUNCTIONS = (sympy.exp, sympy.sin, sympy.cos, sympy.KroneckerDelta)
MOST_DIGITS = 10


def expression(value: Any) -> sympy.Expr:
    """``value`` as an immutable SymPy expression. Text is refused, since SymPy would run it."""
    try:
        expr = sympy.sympify(value, strict=True)
    except sympy.SympifyError:
        expr = None
    if not isinstance(expr, sympy.Expr):
        raise LinregError(
            f"Expected a SymPy expression or a number, but got {brief(value)}, which is of type "
            f"{type(value).__name__}. Build it from sympy.MatrixSymbol or sympy.Symbol."
        )
    return expr


def brief(value: Any) -> str:
    text = " ".join(str(value).split())
    return f"`{text}`" if len(text) <= 120 else f"`{text[:117]}...`"


def describe(shape: Shape) -> str:
    return " × ".join(f"({size})" if size.is_Add else str(size) for size in shape)


def exact(value: sympy.Float) -> Fraction:
    """The decimal that was typed: 0.1 is one tenth."""
    decimal = Decimal(repr(float(value))).normalize()
    typed = decimal.is_finite() and value.is_zero == decimal.is_zero() and value._prec <= 53
    if not typed or len(decimal.as_tuple().digits) > MOST_DIGITS:
        raise LinregError(
            f"The number {value} looks rounded, and a proof needs exact numbers. "
            "Write a fraction as sympy.Rational(1, 3), or divide the expression by 3."
        )
    return Fraction(decimal)


def size(expr: Any) -> sympy.Expr:
    """A number of rows or columns, in a form that can be compared."""
    expr = sympy.expand(expr)
    if expr.is_number and not (expr.is_Integer and expr > 0):
        raise LinregError(f"A matrix needs at least one row and column, but one has {expr}.")
    return expr


class Reader:
    """Reads the expressions of one statement, so that equal parts share a node."""

    def __init__(self, signs: Signs) -> None:
        self.signs = signs
        self.nodes: dict[sympy.Expr, Node] = {}

    def __call__(self, expr: sympy.Expr) -> Node:
        if expr not in self.nodes:
            self.nodes[expr] = self.matrix(expr) if expr.is_Matrix else self.scalar(expr)
        return self.nodes[expr]

    def matrix(self, expr: sympy.Expr) -> Node:
        if isinstance(expr, sympy.MatMul):
            return self.product(expr)
        if isinstance(expr, sympy.MatAdd):
            return self.sum(expr)
        shape = size(expr.shape[0]), size(expr.shape[1])
        match expr:
            case sympy.MatrixSymbol():
                return Node("symbol", shape, data=expr)
            case sympy.Identity():
                return Node("identity", shape)
            case sympy.ZeroMatrix():
                return tree.number(0, shape)
            case sympy.OneMatrix():
                return tree.number(1, shape)
            case sympy.Transpose() | sympy.Adjoint():
                return tree.transpose(self(expr.arg))
            case sympy.MatPow():
                return self.power(expr.base, expr.exp)
            case sympy.BlockMatrix():
                return self.block(expr.blocks)
            case sympy.MatrixBase():
                return self.block(expr)
            case MatrixSlice():
                return self.slice(expr)
        raise GaveUp(f"the prover does not know {type(expr).__name__}")

    def scalar(self, expr: sympy.Expr) -> Node:
        match expr:
            case sympy.Symbol():
                if not expr.is_commutative or expr.is_real is False:
                    raise GaveUp(f"the prover knows only real scalars, and {expr} is not one")
                return Node("symbol", data=expr)
            case sympy.Rational():
                return tree.number(Fraction(expr.p, expr.q))
            case sympy.Float():
                return tree.number(exact(expr))
            case sympy.Add():
                return self.sum(expr)
            case sympy.Mul():
                return self.product(expr)
            case sympy.Pow():
                return self.power(expr.base, expr.exp)
            case sympy.Trace():
                return tree.trace(self.square(expr.arg, "a trace"))
            case sympy.Determinant():
                return Node("det", args=(self.square(expr.arg, "a determinant"),))
            case MatrixElement():
                return self.entry(self(expr.parent), expr.i, expr.j)
            case sympy.Sum():
                return read_sum(expr, self)
            case sympy.Abs():
                return Node("root", args=(tree.power(self(expr.args[0]), 2),), data=(2, True))
            case sympy.log() if len(expr.args) == 1:
                return self.log(expr.args[0])
            case sympy.tan():
                return tree.mul(self(sympy.sin(*expr.args)), self(1 / sympy.cos(*expr.args)))
            case sympy.conjugate() | sympy.re() | sympy.transpose() | sympy.adjoint():
                return self(expr.args[0])
        if isinstance(expr, FUNCTIONS):
            return tree.function(type(expr).__name__, *map(self, expr.args[:2]))
        if expr is sympy.pi:
            return tree.function("pi")
        if expr is sympy.E:
            return tree.function("exp", tree.number(1))
        if expr.is_Atom and not expr.is_finite:
            raise LinregError(f"The statement holds {expr}. Has something been divided by zero?")
        raise GaveUp(f"the prover does not know {type(expr).__name__}")

    def sum(self, expr: sympy.Expr) -> Node:
        for a, b in pairwise(expr.args):
            if self(a).shape != self(b).shape:
                raise self.mismatch("added", a, b)
        return tree.add(*map(self, expr.args))

    def product(self, expr: sympy.Expr) -> Node:
        matrices = [arg for arg in expr.args if arg.is_Matrix]
        for a, b in pairwise(matrices):
            if self(a).shape[1] != self(b).shape[0]:
                raise self.mismatch("multiplied", a, b)
        scalars = [self(arg) for arg in expr.args if not arg.is_Matrix]
        if scalars and matrices:
            return tree.scale(tree.mul(*scalars), tree.mul(*map(self, matrices)))
        return tree.mul(*map(self, expr.args))

    def mismatch(self, verb: str, a: sympy.Expr, b: sympy.Expr) -> LinregError:
        first, second = self(a).shape, self(b).shape
        hint = " If a 1 × 1 product is meant as a number, wrap it in scalar(...)."
        return LinregError(
            f"{brief(a)} has shape {describe(first)} and {brief(b)} has shape {describe(second)}, "
            f"so they cannot be {verb}. Is a transpose missing, or a size wrong?"
            + hint
            * (ONE in first + second)
        )

    def square(self, expr: sympy.Expr, what: str) -> Node:
        node = self(expr)
        if node.shape[0] != node.shape[1]:
            raise LinregError(
                f"{brief(expr)} has shape {describe(node.shape)}, "
                f"and only a square matrix has {what}."
            )
        return node

    def power(self, base: sympy.Expr, exponent: sympy.Expr) -> Node:
        node = self.square(base, "an inverse" if exponent == -1 else "powers")
        if exponent.is_Float:
            exponent = sympy.Rational(exact(exponent))
        if exponent.is_Integer and exponent.is_even and isinstance(base, sympy.Abs):
            node = self(base.args[0])
        if exponent.is_Integer:
            return tree.power(node, int(exponent))
        if node.shape != SCALAR:
            raise GaveUp("the prover knows only whole powers of a matrix")
        if exponent.is_Rational:
            # A symbol can be given a sign, so it must have one. A matrix product cannot.
            signed = base.has(sympy.MatrixSymbol) or self.signs.nonnegative(base)
            root = Node("root", args=(node,), data=(exponent.q, signed))
            whole, rest = divmod(exponent.p, exponent.q)
            return tree.mul(tree.power(node, whole), tree.power(root, rest))
        if not self.signs.positive(base):
            raise GaveUp(f"{brief(base)} has a symbolic power but is not known to be positive")
        return tree.function("exp", tree.mul(self(exponent), self.log(base)))

    def log(self, expr: sympy.Expr) -> Node:
        """log(ab) = log a + log b and log(aᵏ) = k log a, used only where a > 0."""
        if isinstance(expr, sympy.exp):
            return self(expr.exp)
        if expr.is_Float:
            expr = sympy.Rational(exact(expr))
        if expr.is_Rational and expr > 0 and max(expr.p, expr.q) < 10**12:
            logs = (
                tree.scale(tree.number(k), tree.function("log", tree.number(prime)))
                for prime, k in sympy.factorrat(expr).items()
            )
            return tree.add(tree.number(0), *logs)
        if expr.is_Pow and self.signs.positive(expr.base):
            return tree.mul(self(expr.exp), self.log(expr.base))
        for i, factor in enumerate(expr.args if expr.is_Mul else ()):
            if self.signs.positive(factor):
                rest = sympy.Mul(*expr.args[:i], *expr.args[i + 1 :])
                return tree.add(self.log(factor), self.log(rest))
        return tree.function("log", self(expr))

    def block(self, grid: sympy.MatrixBase) -> Node:
        rows = [[self(entry) for entry in row] for row in grid.tolist()]
        heights = tuple(row[0].shape[0] for row in rows)
        widths = tuple(node.shape[1] for node in rows[0])
        blocks = tuple(node for row in rows for node in row)
        if [node.shape for node in blocks] != [(h, w) for h in heights for w in widths]:
            raise LinregError(f"The shapes of the blocks of {brief(grid)} do not line up.")
        return Node("block", (sum(heights), sum(widths)), blocks, (heights, widths))

    def basis(self, length: sympy.Expr, index: sympy.Expr) -> Node:
        """The column that picks out one row."""
        if index.is_negative:
            index += length
        if length == 1 and index == 0:
            return tree.number(1)
        return Node("basis", (length, ONE), (self(index),))

    def entry(self, matrix: Node, i: sympy.Expr, j: sympy.Expr) -> Node:
        rows, cols = matrix.shape
        return tree.mul(tree.transpose(self.basis(rows, i)), matrix, self.basis(cols, j))

    def slice(self, expr: MatrixSlice) -> Node:
        def picker(length: sympy.Expr, start: Any, stop: Any, step: Any) -> Node:
            if (start, stop, step) == (0, length, 1):
                return Node("identity", (length, length))
            if stop - start == 1:
                return self.basis(length, start)
            raise GaveUp("the prover knows only slices that take one row or one column")

        matrix = self(expr.parent)
        rows, cols = matrix.shape
        left, right = picker(rows, *expr.rowslice), picker(cols, *expr.colslice)
        return tree.mul(tree.transpose(left), matrix, right)
