"""Random exact values of the kinds that hypotheses in regression ask for.

A guess need not be right: the search tests each one against the hypotheses.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from random import Random

import numpy as np
import sympy

from .arithmetic import Array, Undefined, echelon, filled, identity, inverse

SCALARS = [
    *(2, 3, 5, -2, -3, 1, -1, 0, 4, 7, 9, 10, -10, 100, -100),
    *(Fraction(k, 10) for k in (5, -5, 1, 9, 15)),
    *(Fraction(1, k) for k in (3, 4, 100)),
]


@cache
def allows(symbol: sympy.Symbol, value: int | Fraction) -> bool:
    """Whether a value meets the SymPy assumptions on a symbol."""
    number = sympy.Rational(value)
    return all(getattr(number, f"is_{k}") == v for k, v in symbol.assumptions0.items())


class Guesser:
    """Guesses for one point. They share frames, so that they often nest or are orthogonal."""

    def __init__(self, random: Random, degenerate: bool) -> None:
        self.random = random
        self.degenerate = degenerate
        self.frames: dict[int, Array] = {}
        self.known: list[Array] = []

    def scalar(self, symbol: sympy.Symbol) -> Array:
        allowed = [value for value in SCALARS if allows(symbol, value)]
        if not allowed:
            raise Undefined
        return filled(self.random.choice(allowed))

    def free(self, rows: int, cols: int) -> Array:
        """A value for a matrix that no equation restricts."""
        kinds = [self.dense]
        if self.degenerate:
            kinds += [self.dense, self.sparse, self.low_rank, self.large, self.plain]
        return self.random.choice(kinds)(rows, cols)

    def structured(self, rows: int, cols: int) -> Array:
        """A value that may meet equations which are not linear."""
        kinds: list[Callable[[int, int], Array]]
        kinds = [self.orthonormal] * 3 + [self.selection, self.sparse, self.stacked, self.spanned]
        kinds += [self.shortened, self.scaled]
        if rows == cols:
            kinds += [self.projection] * 4 + [self.similar] * 3 + [self.spectral] * 2
        return self.random.choice(kinds)(rows, cols)

    def entries(self, choices: tuple[int, ...], rows: int, cols: int) -> Array:
        return np.array(self.random.choices(choices, k=rows * cols), object).reshape(rows, cols)

    def dense(self, rows: int, cols: int) -> Array:
        return self.entries((-3, -2, -1, 1, 2, 3, 4), rows, cols)

    def sparse(self, rows: int, cols: int) -> Array:
        return self.entries((0, 0, 0, 1, 1, -1), rows, cols)

    def plain(self, rows: int, cols: int) -> Array:
        return identity(rows, cols) * self.random.choice([1, 2])

    def large(self, rows: int, cols: int) -> Array:
        return self.dense(rows, cols) * self.random.choice([10, Fraction(1, 10)])

    def low_rank(self, rows: int, cols: int) -> Array:
        rank = self.random.randint(1, max(1, min(rows, cols) - 1))
        return self.dense(rows, rank) @ self.entries((-1, 1, 2), rank, cols)

    def rotation(self, n: int) -> Array:
        """A rational orthogonal matrix: a reflection, its columns shuffled."""
        v = self.entries((-1, 1, 1, 2), n, 1)
        if n == 4 and self.random.random() < 0.5:
            v = np.array([[1], [-1], [-1], [-1]], object)  # then one column is constant
        reflection = identity(n) - v @ v.T * Fraction(2, (v.T @ v)[0, 0])
        return reflection[:, self.random.sample(range(n), n)]

    def frame(self, n: int) -> Array:
        if n not in self.frames or self.random.random() < 0.15:
            self.frames[n] = self.rotation(n)
        return self.frames[n]

    def selection(self, rows: int, cols: int) -> Array:
        """Some columns, or some rows, of an identity matrix."""
        if rows < cols:
            return self.selection(cols, rows).T
        return identity(rows)[:, self.random.sample(range(rows), cols)]

    def orthonormal(self, rows: int, cols: int) -> Array:
        if rows < cols:
            return self.orthonormal(cols, rows).T
        return self.frame(rows) @ self.selection(rows, cols)

    def scaled(self, rows: int, cols: int) -> Array:
        return self.orthonormal(rows, cols) * self.random.choice([0, 2, 2, 3, Fraction(1, 2)])

    def diagonal(self, n: int) -> Array:
        values = self.random.choice([(0, 1), (0, 1), (0, 1), (1, -1), (0, 1, -1, 2)])
        return identity(n) * self.entries(values, 1, n)

    def spectral(self, n: int, _: int) -> Array:
        frame = self.frame(n)
        return frame @ self.diagonal(n) @ frame.T

    def similar(self, n: int, _: int) -> Array:
        """Idempotent, an involution or nilpotent, and seldom symmetric."""
        basis = (identity(n) + np.tril(self.dense(n, n), -1)) @ self.selection(n, n)
        core = self.diagonal(n)
        if self.random.random() < 0.25:
            core = np.triu(self.sparse(n, n), 1)
        return basis @ core @ inverse(basis)

    def columns(self, rows: int) -> list[Array]:
        """Some of the matrices already chosen, and perhaps a column of ones."""
        matrices = [filled(1, rows), *self.known, *(m.T for m in self.known if len(m.T) != len(m))]
        return [m for m in matrices if len(m) == rows and self.random.random() < 0.5]

    def projection(self, n: int, _: int) -> Array:
        """The orthogonal projection on, or away from, known columns and new ones."""
        span = np.hstack([*self.columns(n), self.dense(n, self.random.randrange(n))])
        basis = span[:, echelon(span, span.shape[1])[1]]
        onto = basis @ inverse(basis.T @ basis) @ basis.T if basis.size else filled(0, n, n)
        return onto if self.random.random() < 0.6 else identity(n) - onto

    def spanned(self, rows: int, cols: int) -> Array:
        """Columns in the span of known ones."""
        span = np.hstack(self.columns(rows) or [filled(1, rows)])
        return span @ self.dense(span.shape[1], cols)

    def stacked(self, rows: int, cols: int) -> Array:
        """Known rows one above another, so that their cross-products add up."""
        parts = [m.T for m in self.columns(cols)]
        return np.vstack([*parts, filled(0, rows, cols)])[:rows]

    def shortened(self, rows: int, cols: int) -> Array:
        """A known matrix less one of its rows, or less its part along a known unit vector."""
        wide = [m for m in self.known if m.shape[1] == cols and len(m) > 1]
        if not wide:
            return self.sparse(rows, cols)
        matrix = self.random.choice(wide)
        n = len(matrix)
        units = [u for u in self.known if u.shape == (n, 1) and (u.T @ u)[0, 0] == 1]
        v = self.random.choice(units or [self.selection(n, 1)]) - identity(n)[:, -1:]
        if v.any():  # reflect that direction into the last row
            matrix = matrix - v @ (v.T @ matrix) * (Fraction(2) / (v.T @ v)[0, 0])
        return np.vstack([matrix[:-1], filled(0, rows, cols)])[:rows]
