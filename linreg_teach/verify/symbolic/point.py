"""The exact value of a tree at one point. This shares no algebra with the proofs."""

from functools import reduce
from typing import Any

import numpy as np
import sympy

from . import arithmetic
from .arithmetic import Array, Interval, Undefined, filled, identity, sign
from .budget import Budget
from .statement import Hypothesis
from .tree import Node

MOST_BITS = 10_000


def bits(matrix: Array) -> int:
    """How long the numbers have grown."""
    return max(
        int(abs(arithmetic.intervals.log(abs(x.bounds).b + 1)).b) + 1000
        if isinstance(x, Interval)
        else x.numerator.bit_length() + x.denominator.bit_length()
        for x in matrix.flat
    )


def show(matrix: Array) -> str:
    if matrix.size == 1:
        return str(matrix[0, 0])
    rows = (", ".join(map(str, row)) for row in matrix)
    return "[" + ", ".join(f"[{row}]" for row in rows) + "]"


class Point:
    """Values for the sizes and for some or all of the unknowns."""

    def __init__(
        self, lengths: dict[sympy.Expr, int], values: dict[sympy.Expr, Array], budget: Budget
    ) -> None:
        self.lengths, self.values, self.budget = lengths, values, budget
        self.known: dict[Node, Array] = {}

    def where(self, symbol: sympy.Expr, value: Array) -> "Point":
        """This point with one more unknown given a value."""
        point = Point(self.lengths, self.values | {symbol: value}, self.budget)
        point.known = self.known.copy()
        return point

    def satisfies(self, hypothesis: Hypothesis) -> bool:
        difference = self(hypothesis.difference)
        if hypothesis.kind == "==":
            return arithmetic.is_zero(difference)
        if hypothesis.kind == "!=":
            return arithmetic.is_nonzero(difference)
        return sign(difference[0, 0]) in ((1,) if hypothesis.kind == ">" else (0, 1))

    def __call__(self, node: Node) -> Array:
        if node not in self.known:
            self.known[node] = self.evaluate(node)
        return self.known[node]

    def evaluate(self, node: Node) -> Array:
        rows, cols = (self.lengths[length] for length in node.shape)
        self.budget.spend(5 + rows * cols)
        args = [self(arg) for arg in node.args]
        match node.op:
            case "symbol":
                return self.values[node.data]
            case "number":
                return filled(
                    int(node.data) if node.data.denominator == 1 else node.data, rows, cols
                )
            case "identity":
                return identity(rows)
            case "basis":
                if args[0][0, 0] not in range(rows):
                    raise Undefined
                return identity(rows)[:, [int(args[0][0, 0])]]
            case "add":
                return reduce(np.add, args)
            case "mul":
                return reduce(self.product, args)
            case "scale":
                return self.product(args[1].reshape(-1, 1), args[0]).reshape(rows, cols)
            case "transpose":
                return args[0].T
            case "inverse":
                self.charge(2 * rows**3, rows * bits(args[0]) // 2)
                return arithmetic.inverse(args[0])
            case "power":
                return self.power(args[0], node.data)
            case "trace":
                return filled(sum(args[0].diagonal()))
            case "det":
                self.charge(len(args[0]) ** 3, len(args[0]) * bits(args[0]) // 2)
                return filled(arithmetic.determinant(args[0]))
            case "root":
                return filled(arithmetic.root(args[0][0, 0], node.data[0]))
            case "function":
                return filled(arithmetic.function(node.data, *(arg[0, 0] for arg in args)))
        width = len(node.data[1])
        return np.block([args[i : i + width] for i in range(0, len(args), width)])

    def charge(self, operations: int, length: int) -> None:
        if length > MOST_BITS:
            raise Undefined
        self.budget.spend(3 + operations * (1 + length // 200))

    def product(self, a: Array, b: Array) -> Any:
        self.charge(a.size * b.shape[1], bits(a) + bits(b))
        return a @ b

    def power(self, base: Array, exponent: int) -> Array:
        result = identity(len(base))
        for digit in f"{exponent:b}":
            result = self.product(result, result)
            if digit == "1":
                result = self.product(result, base)
        return result
