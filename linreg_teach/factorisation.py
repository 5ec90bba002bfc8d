"""The QR factorisation of a design, computed once and used by everything else.

1. X becomes a working matrix Z by steps that lose no digit: a column far from the origin is
   shifted, and each is scaled by a power of two. Rows are multiplied by the root of their weight.
2. Householder reflections reduce Z to a triangle R, one block of rows at a time, so that
   neither Z nor Q is ever stored.
3. With W = R⁻¹, the columns of Q = ZW are orthonormal and (Z'Z)⁻¹ = WW'. If Z is ill
   conditioned, ZW is formed with extra digits and orthonormalised once more.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from linreg_teach.arithmetic import EPS, Array, norm, precise_product, read_only

BLOCK_SIZE = 2**16  # numbers in a block of rows: small enough for the processor's cache
DEPENDENT = 1e-13  # a column this close to the span of the others, relatively, lies in it


class Factorisation:
    """What least squares needs to know about X and the weights, whatever the response.

    Args:
        X: The n × p design matrix.
        weights: One positive weight for each row, or None.
        constant: The position of a column of ones, or None.

    Attributes:
        kept: Positions of the independent columns.
        order: The same positions in the order of Q's columns, which has the ones first.
        relations: For each other column, the combination of Z's columns that is zero.
    """

    def __init__(self, X: Array, weights: Array | None = None, constant: int | None = None):
        n, p = X.shape
        self.X, self.constant = X, constant
        self.leverages: tuple[Array, Array] | None = None  # the solver fills this in when asked
        self.root_weights = None if weights is None else read_only(np.sqrt(weights))
        self.ones_length = n**0.5 if self.root_weights is None else norm(self.root_weights)
        self.shift, self.scale = _exact_change_of_units(X, constant)
        self._height = max(BLOCK_SIZE // p, 1024)
        self._only_block = self._block(slice(None)) if n <= self._height else None

        R = np.zeros((p, p), order="F")
        for _, Z in self.blocks():
            R = lapack.dtpqrt(0, min(p, 4 + p // 16, 32), R, Z, overwrite_a=True)[0]
        self.lengths = norm(R.T)
        self.offsets = np.abs(self.shift) * self.scale * self.ones_length
        self._invert(R, noise=DEPENDENT * self.lengths + EPS * self.offsets)
        self.kept = sorted(self.order)

        # Rounding errors grow with the condition number, and average out over the rows.
        self.ill_conditioned = (self.lengths * norm(self.W)).max() > 30 * n**0.5
        self._polish: Array | None = None
        if self.ill_conditioned:
            blocks = (self.orthonormal(Z) for _, Z in self.blocks())
            self._polish = np.linalg.inv(np.linalg.cholesky(sum(Q.T @ Q for Q in blocks))).T
        self.root = self.W if self._polish is None else self.W @ self._polish

    def _invert(self, R: Array, noise: Array) -> None:
        """Find W, with a row of zeros for each column that depends on earlier ones."""
        p = len(R)
        self.order, self.relations = list(range(p)), dict[int, Array]()
        self.W, singular = lapack.dtrtri(R)
        if not singular and not self.constant:
            with np.errstate(all="ignore"):
                if (noise @ np.abs(self.W)).max() < 1:
                    return
        # Gram-Schmidt on the columns of R, which have the lengths and angles of those of Z.
        Q, W, self.order = np.zeros((p, p), order="F"), np.zeros((p, p), order="F"), []
        for j in sorted(range(p), key=lambda j: j != self.constant):
            k = len(self.order)
            rest, recipe = R[:, j], np.eye(1, p, j)[0]
            for _ in range(2):
                along = rest @ Q[:, :k]
                rest, recipe = rest - Q[:, :k] @ along, recipe - W[:, :k] @ along
            length = norm(rest)
            if length <= noise @ np.abs(recipe):
                self.relations[j] = recipe
            else:
                Q[:, k], W[:, k] = rest / length, recipe / length
                self.order.append(j)
        self.W = W[:, : len(self.order)]

    def working(self, X: Array) -> Array:
        """Rows of a design matrix, in the units of Z."""
        Z = X - self.shift
        Z *= self.scale
        return Z

    def _block(self, rows: slice) -> Array:
        Z = self.working(self.X[rows])
        if self.root_weights is not None:
            Z *= self.root_weights[rows, None]
        return Z

    def blocks(self) -> Iterator[tuple[slice, Array]]:
        """Z, a block of rows at a time."""
        if self._only_block is not None:
            yield slice(None), self._only_block
            return
        for rows in self.row_blocks(len(self.X)):
            yield rows, self._block(rows)

    def row_blocks(self, n: int) -> Iterator[slice]:
        """Cut n rows into blocks."""
        return (slice(start, start + self._height) for start in range(0, n, self._height))

    def whiten(self, v: Array) -> Array:
        """Multiply each case by the root of its weight, which makes the variances equal."""
        return v if self.root_weights is None else v * self.root_weights

    def orthonormal(self, Z: Array) -> Array:
        """Rows of Z, or new rows in its units, as rows of Q."""
        if not self.ill_conditioned:
            return (self.W.T @ Z.T).T
        Q = np.add(*precise_product(Z, self.W))
        return Q if self._polish is None else Q @ self._polish

    def original(self, coef: Array) -> Array:
        """Turn coefficients of Z's columns, along the last axis, into those of X's."""
        coef = coef * self.scale
        if self.constant is not None:
            coef[..., self.constant] -= coef @ self.shift
        return coef

    def involved(self, j: int) -> list[int]:
        """The columns of X that the dependent column j is a combination of."""
        recipe = self.relations[j]
        share = np.abs(self.original(recipe)) / self.scale * self.lengths
        least = 1e-8 * self.lengths[j] + 8 * EPS * (np.abs(recipe) @ self.offsets)
        return [k for k in self.kept if share[k] > least]

    def estimable(self, Z: Array) -> Array:
        """Whether each new row obeys the relations that hold among the columns."""
        N = np.transpose(list(self.relations.values()))
        slack = 1e-8 * (np.abs(Z) + 1) + 4 * EPS * np.abs(self.shift) * self.scale
        return (np.abs(Z @ N) <= slack @ np.abs(N)).all(axis=1)

    @cached_property
    def Q(self) -> Array:
        """An orthonormal basis of the whitened column space, n × rank."""
        Q = np.empty((len(self.X), len(self.kept)), order="F")
        for rows, Z in self.blocks():
            Q[rows] = self.orthonormal(Z)
        return read_only(Q)

    @cached_property
    def T(self) -> Array:
        """The square matrix with Q = XT, and so (X'X)⁻¹ = TT', for the kept columns."""
        T = self.original(self.root.T).T
        return read_only(T[self.kept] if self.relations else T)


def _exact_change_of_units(X: Array, constant: int | None) -> tuple[Array, Array]:
    """A shift and a scale for each column that bring it within ±1 with no rounding.

    Subtracting floats within a factor of two of each other is exact, and a column that spreads
    wider than that has no need of a shift. Only a model with an intercept can absorb one.
    """
    low, high = X.min(axis=0), X.max(axis=0)
    size, spread = np.maximum(high, -low), high - low
    shift = np.zeros(len(size))
    if constant is not None:
        far = spread < size / 2
        far[constant] = False
        if far.any():
            shift = np.where(far, low + spread / 2, 0.0)
            size = np.where(far & (spread > 0), spread / 2, size)
    return shift, np.ldexp(1.0, -np.frexp(size)[1])
