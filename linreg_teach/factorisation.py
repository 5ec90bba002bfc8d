"""The QR factorisation of a design, computed once and used by everything else.

1. X becomes a working matrix Z by steps that lose no digit: a column far from the origin is
   shifted, and one of extreme size is scaled by a power of two. Each row is then multiplied by
   the root of its weight.
2. Householder reflections reduce Z to a triangle R, one block of rows at a time, so that
   neither Z nor Q is ever stored.
3. With W = R⁻¹, the columns of Q = ZW are orthonormal and (Z'Z)⁻¹ = WW'. If Z is ill
   conditioned, ZW is formed with extra digits and orthonormalised once more.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from scipy.linalg import lapack

from linreg_teach.arithmetic import (
    BLOCK_SIZE,
    EPS,
    Array,
    norm,
    precise_product,
    read_only,
    stored,
    triangle,
)
from linreg_teach.errors import LinregError

ALL = slice(None)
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
        condition: The condition number of Z with columns of length 1, roughly.
        root: W after its last correction, so that Q = Z @ root.
    """

    def __init__(self, X: Array, weights: Array | None = None, constant: int | None = None):
        n, p = X.shape
        self.X, self.constant = X, constant
        self.leverages: tuple[Array, Array] | None = None  # the solver fills this in when asked
        self.root_weights = None if weights is None else read_only(np.sqrt(weights))
        self.heaviest = 0 if weights is None else int(weights.argmax())
        self.ones_length = n**0.5 if self.root_weights is None else norm(self.root_weights)
        shift, scale = _exact_change_of_units(X, constant)
        self._shifted, self._scaled = any(shift), scale != [1] * p
        self.shift, self.scale = np.array(shift), np.array(scale)
        self._height = max(BLOCK_SIZE // p, 1024)
        self._only_block = [(ALL, self._block(ALL))] if n <= self._height else None

        R = np.zeros((p, p), order="F")
        for _, Z in self.blocks():
            R = triangle(Z, above=R)
        self.R, self.lengths = R, norm(R.T)
        self.order = list(range(p))
        self.relations: dict[int, Array] = {}
        self.W: Array
        self.W, singular = lapack.dtrtri(R) if n >= p else (R, True)
        # Look closer if the ones are not first, or if a column may depend on the others.
        self.condition = math.inf if singular or constant else self._magnified(self.lengths)
        if not self.condition < 1e3 or (self._shifted and self._magnified(self.offsets) > 1e12):
            self._find_relations(math.isfinite(self.condition))
        self.kept = sorted(self.order)

        # Rounding errors grow with the condition number, and average out over the rows.
        self.ill_conditioned = self.condition > 30 * n**0.5
        self._polish: Array | None = None
        if self.ill_conditioned:
            gram = sum(Q.T @ Q for _, Q in self.Q_blocks())
            self._polish = np.linalg.inv(np.linalg.cholesky(gram)).T
        self.root = self.W if self._polish is None else self.W @ self._polish

    @property
    def offsets(self) -> Array:
        """The length of what the shift took out of each column."""
        return np.abs(self.shift) * self.scale * self.ones_length

    def _magnified(self, change: Array) -> float:
        """The most that a column of Q can change if each column of Z changes by so much."""
        return lapack.dlange("1", np.einsum("j,jk->jk", change, self.W)) if self.order else 0.0

    def _find_relations(self, inverted: bool) -> None:
        """Make W anew if need be, with a row of zeros for each column that adds nothing."""
        R, p = self.R, len(self.R)
        noise = DEPENDENT * self.lengths + EPS * self.offsets
        if inverted and self._magnified(noise) < 1:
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
        self.condition = self._magnified(self.lengths)

    def working(self, X: Array) -> Array:
        """Rows of a design matrix, in the units of Z."""
        Z = np.subtract(X, self.shift, order="F") if self._shifted else X
        return Z * self.scale if self._scaled else Z

    def _block(self, rows: slice) -> Array:
        Z = self.working(self.X[rows])
        return Z if self.root_weights is None else self.whiten(Z.T, rows).T

    def blocks(self) -> Iterable[tuple[slice, Array]]:
        """Z, a block of rows at a time."""
        return self._only_block or (
            (rows, self._block(rows)) for rows in self.row_blocks(len(self.X))
        )

    def row_blocks(self, n: int, times: int = 1) -> Iterator[slice]:
        """Cut n rows into blocks, of so many times the usual height."""
        height = times * self._height
        return (slice(start, start + height) for start in range(0, n, height))

    def unweighted_blocks(self) -> Iterator[tuple[slice, Array]]:
        """Z before its weights, whose rounding would spoil a product with extra digits."""
        return ((rows, self.working(self.X[rows])) for rows in self.row_blocks(len(self.X)))

    def Q_blocks(self, times: Array | None = None) -> Iterator[tuple[slice, Array]]:
        """Q, or Q @ times, a block of rows at a time."""
        for rows, Z in self.unweighted_blocks():
            yield rows, self.whiten(self.orthonormal(Z, times).T, rows).T

    def whiten(self, v: Array, rows: slice = ALL) -> Array:
        """Multiply each case by the root of its weight, which makes the variances equal."""
        return v if self.root_weights is None else v * self.root_weights[rows]

    def orthonormal(self, Z: Array, times: Array | None = None) -> Array:
        """Rows of Z, or new rows in its units, as rows of Q or of Q @ times."""
        if not self.ill_conditioned:
            W = self.W if times is None else self.W @ times
            return (W.T @ Z.T).T
        Q, rest = self.precise_product(Z, self.W)
        Q += rest
        Q = Q if self._polish is None else Q @ self._polish
        return Q if times is None else Q @ times

    def precise_product(self, A: Array, B: Array) -> tuple[Array, Array]:
        """AB in two parts, with as many extra digits as the condition number calls for."""
        return precise_product(A, B, twice=self.condition > 1e8)

    def original(self, coef: Array) -> Array:
        """Turn coefficients of Z's columns, along the last axis, into those of X's."""
        if self._scaled and (np.abs(coef) / 1e305 * self.scale).max(initial=0) > 1:
            raise LinregError("A coefficient is too large to compute with. Rescale the data.")
        coef = coef * self.scale if self._scaled else coef.copy("K")
        if self._shifted:
            coef.T[self.constant] -= coef.dot(self.shift)
        return coef

    def involved(self, j: int) -> list[int]:
        """The columns of X that the dependent column j is a combination of."""
        recipe = self.relations[j]
        share = np.abs(self.original(recipe)) / self.scale * self.lengths
        least = 1e-8 * self.lengths[j] + 8 * EPS * (np.abs(recipe) @ self.offsets)
        return [k for k in self.kept if share[k] > least]

    def estimable(self, Z: Array) -> np.ndarray:
        """Whether each new row obeys the relations that hold among the columns."""
        N = np.transpose(list(self.relations.values()))
        slack = 1e-8 * np.abs(Z) + (1e-8 * self.lengths + 4 * EPS * self.offsets) / self.ones_length
        return (np.abs(Z @ N) <= slack @ np.abs(N)).all(axis=1)

    @stored
    def Q(self) -> Array:
        """An orthonormal basis of the whitened column space, n × rank."""
        Q = np.empty((len(self.X), len(self.kept)), order="F")
        for rows, block in self.Q_blocks():
            Q[rows] = block
        return Q

    @stored
    def T(self) -> Array:
        """The square matrix with Q = XT, and so (X'X)⁻¹ = TT', for the kept columns."""
        T = self.original(self.root.T).T
        return T[self.kept] if self.relations else T

    def compressed(self) -> Array:
        """The whitened kept columns of X in only p rows, with the same lengths and angles."""
        R = self.R / self.scale
        if self._shifted:
            R += np.outer(R[:, self.constant], self.shift)
        return R[:, self.kept] if self.relations else R


def _exact_change_of_units(X: Array, constant: int | None) -> tuple[list[float], list[float]]:
    """A shift and a scale for each column, neither of which involves any rounding.

    Subtracting floats within a factor of two of each other is exact, and a column that spreads
    wider than that has no need of a shift. Only a model with an intercept can absorb one.
    """
    shift, scale = [], []
    lows, highs = np.minimum.reduce(X).tolist(), np.maximum.reduce(X).tolist()
    for j, low in enumerate(lows):
        high = highs[j]
        size = high if high > -low else -low
        far = high - low < size / 2 and constant not in (None, j)
        shift.append((low + high) / 2 if far else 0.0)
        scale.append(1.0 if 1e-20 < size < 1e20 else 2.0 ** -max(math.frexp(size)[1], -1000))
    return shift, scale
