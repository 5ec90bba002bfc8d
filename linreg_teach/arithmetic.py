"""Floating-point tools: lengths that cannot overflow, and products with extra digits.

There are no statistics in this file.
"""

from functools import cached_property
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.blas import dnrm2
from scipy.linalg.lapack import dtpqrt

Array: TypeAlias = NDArray[np.float64]
#: A float for one response, and an array with one entry for each response in a batch.
PerResponse: TypeAlias = Any
Value = TypeVar("Value")

EPS = float(np.finfo(float).eps)
BLOCK_SIZE = 2**16  # numbers worked on at once: few enough for the processor's cache


def read_only(array: Any) -> Any:
    """Lock an array that the library owns. A scalar passes through."""
    if isinstance(array, np.ndarray):
        array.setflags(write=False)
    return array


class stored(cached_property[Value]):
    """A property that is worked out on first use, locked, and kept."""

    def __get__(self, instance: Any, owner: Any = None) -> Value:  # type: ignore[override]
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self.attrname] = read_only(self.func(instance))
        return value


def across(value: PerResponse) -> Array:
    """Give a per-response number a last axis, so that it broadcasts across a vector."""
    return np.asarray(value)[..., None]


def divide(top: PerResponse, bottom: PerResponse) -> PerResponse:
    """Divide with no warning: 0/0 is NaN and 1/0 is infinite."""
    if isinstance(bottom, float) and bottom > 0:
        return top / bottom
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(top, bottom)


def log(value: PerResponse) -> PerResponse:
    """The logarithm with no warning: that of 0 is −∞."""
    if isinstance(value, float) and value > 0:
        return np.log(value)
    with np.errstate(divide="ignore"):
        return np.log(value)


def norm(v: Array) -> PerResponse:
    """Euclidean length along the last axis, right even if the squares overflow or underflow."""
    if v.ndim == 1:
        return np.float64(dnrm2(v))
    if v.size <= 200:
        return np.hypot.reduce(v, axis=-1, initial=0.0)  # always safe, but slow
    length = np.sqrt(np.einsum("...i,...i->...", v, v))
    if not (length.min() > 1e-140 and length.max() < 1e140):
        unsafe = (length <= 1e-140) | (length >= 1e140)
        length[unsafe] = np.hypot.reduce(v[unsafe], axis=-1, initial=0.0)
    return length


def padded_norm(A: Array, extra: Any) -> Array:
    """√(‖a‖² + extra) for each row a, with the same care as `norm`."""
    squares = np.einsum("ij,ij->i", A, A)
    squares += extra
    if squares.min() > 1e-280 and squares.max() < 1e280:
        return np.sqrt(squares, out=squares)
    return np.hypot(norm(A), np.sqrt(extra))


def triangle(A: Array, above: Array | None = None) -> Array:
    """The R of A = QR. Given the R of earlier rows as `above`, it folds A into that, in place."""
    p = A.shape[1]
    R = np.zeros((p, p), order="F") if above is None else above
    return dtpqrt(0, min(p, 4 + p // 16, 16), R, A, True)[0]


def anywhere(condition: Any) -> bool:
    """Whether a condition holds for the one response, or for any in a batch."""
    return condition.any() if condition.ndim else bool(condition)


def two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """The rounded sum a + b, and exactly what the rounding lost (Knuth)."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def precise_product(A: Array, B: Array, twice: bool = False) -> tuple[Array, Array]:
    """The matrix product AB to about 22 digits, as a leading part and a small remainder.

    The leading bits of A and B are so few that their ordinary product involves no rounding at
    all (Ozaki's splitting). The rest of the product is tiny, and so is its rounding error.
    With `twice`, the rest is split in the same way, which gives about 28 digits.
    """
    bits = (52 - A.shape[1].bit_length()) // 2
    unit = _column_bounds(A)
    A1 = _round_to(A, unit * 2.0**-bits)
    balanced = B * unit[:, None]
    B1 = _round_to(balanced, _column_bounds(balanced) * 2.0**-bits)
    B1 /= unit[:, None]
    if twice:
        rest, low = precise_product(np.hstack([A1, A - A1]), np.vstack([B - B1, B]))
        high, lost = two_sum(A1 @ B1, rest)
        return high, lost + low
    exact, rest = A1 @ B1, A1 @ (B - B1)
    rest += np.subtract(A, A1, out=A1) @ B
    return exact, rest


def power_of_two(size: Array) -> Array:
    """The power of two just above each size, by which division is exact. For 0 it is tiny."""
    return np.ldexp(1.0, np.frexp(np.maximum(size, 1e-290))[1])


def _column_bounds(A: Array) -> Array:
    return power_of_two(np.maximum(A.max(axis=0), -A.min(axis=0)))


def _round_to(A: Array, step: Array) -> Array:
    """Round each column to a multiple of a power of two, by adding and removing a big number."""
    big = step * (1.5 * 2.0**52)
    rounded = A + big
    rounded -= big
    return rounded
