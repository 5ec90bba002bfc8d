"""Expressions as trees of a few operations. A scalar is a 1 × 1 matrix."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, TypeAlias

import sympy

Size: TypeAlias = sympy.Expr
Shape = tuple[Size, Size]
ONE = sympy.S.One
SCALAR = (ONE, ONE)


@dataclass(frozen=True, eq=False)
class Node:
    """One operation. Unlike a SymPy expression, it is never rewritten behind our back.

    ============  =========================  ==========================================
    op            args                       data
    ============  =========================  ==========================================
    symbol                                   the SymPy Symbol or MatrixSymbol
    number                                   a Fraction, in every entry
    identity
    basis         the index of its 1
    add, mul      the terms or factors
    scale         a scalar and a matrix
    transpose, inverse, trace, det
    power         the base                   a whole exponent, at least 0
    root          a scalar                   (degree, whether its sign may be relied on)
    function      scalars                    its name
    block         the blocks, row by row     (heights, widths)
    ============  =========================  ==========================================
    """

    op: str
    shape: Shape = SCALAR
    args: tuple["Node", ...] = ()
    data: Any = None

    @cached_property
    def symbols(self) -> frozenset[sympy.Expr]:
        """The unknowns in the tree."""
        if self.op == "symbol":
            return frozenset([self.data])
        return frozenset().union(*(arg.symbols for arg in self.args))


def walk(*roots: Node) -> Iterator[Node]:
    """Each node once, in a fixed order."""
    seen, stack = set(), list(reversed(roots))
    while stack:
        node = stack.pop()
        if node not in seen:
            seen.add(node)
            stack.extend(reversed(node.args))
            yield node


def number(value: int | Fraction, shape: Shape = SCALAR) -> Node:
    return Node("number", shape, data=Fraction(value))


def add(*terms: Node) -> Node:
    return Node("add", terms[0].shape, terms)


def mul(*factors: Node) -> Node:
    if len(factors) < 2:
        return factors[0] if factors else number(1)
    return Node("mul", (factors[0].shape[0], factors[-1].shape[1]), factors)


def scale(factor: Node, matrix: Node) -> Node:
    return Node("scale", matrix.shape, (factor, matrix))


def subtract(left: Node, right: Node) -> Node:
    return add(left, scale(number(-1), right))


def transpose(matrix: Node) -> Node:
    return Node("transpose", matrix.shape[::-1], (matrix,))


def inverse(matrix: Node) -> Node:
    return Node("inverse", matrix.shape, (matrix,))


def power(base: Node, exponent: int) -> Node:
    return Node("power", base.shape, (inverse(base) if exponent < 0 else base,), abs(exponent))


def trace(matrix: Node) -> Node:
    return Node("trace", SCALAR, (matrix,))


def function(name: str, *args: Node) -> Node:
    return Node("function", SCALAR, args, name)
