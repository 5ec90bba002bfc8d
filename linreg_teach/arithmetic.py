"""Floating-point tools: lengths that cannot overflow, and products with twice the digits.

There are no statistics in this file.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
#: A float for one response, and an array with one entry for each response in a batch.
PerResponse: TypeAlias = Any

EPS = float(np.finfo(float).eps)


def read_only(array: Any) -> Any:
    """Lock an array that the library owns. A scalar passes through."""
    if isinstance(array, np.ndarray):
        array.setflags(write=False)
    return array


def across(value: PerResponse) -> Array:
    """Give a per-response number a last axis, so that it broadcasts across a vector."""
    return np.asarray(value)[..., None]


def divide(top: PerResponse, bottom: PerResponse) -> PerResponse:
    """Divide with no warning: 0/0 is NaN and 1/0 is infinite."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(top, bottom)


def norm(v: Array) -> PerResponse:
    """Euclidean length along the last axis, right even if the squares overflow or underflow."""
    length = np.sqrt(np.einsum("...i,...i->...", v, v))
    safe = (length > 1e-140) & (length < 1e140)
    if safe.all() if v.ndim > 1 else safe:
        return length
    length = np.asarray(length)
    length[~safe] = np.hypot.reduce(v[~safe], axis=-1, initial=0.0)
    return length[()]


def two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    """The rounded sum a + b, and exactly what the rounding lost (Knuth)."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


def precise_product(A: Array, B: Array) -> tuple[Array, Array]:
    """The matrix product AB to about 28 digits, as a leading part and a small remainder.

    Each matrix is cut into slices with so few bits that an ordinary product of two leading
    slices involves no rounding at all. The other products are tiny, and so are their errors.
    """
    bits = (51 - A.shape[1].bit_length()) // 2
    A1, A2, A3 = _slices(A, bits, axis=1)
    B1, B2, B3 = _slices(B, bits, axis=0)
    high, low = two_sum(A1 @ B1, A1 @ B2 + A2 @ B1)
    return high, low + (A1 @ B3 + A2 @ (B2 + B3) + A3 @ B)


def _slices(A: Array, bits: int, axis: int) -> tuple[Array, Array, Array]:
    """Write A as its first few bits, its next few bits, and the rest."""
    exponent = np.frexp(np.abs(A).max(axis=axis, keepdims=True))[1]
    big = np.ldexp(0.75, exponent + 53 - bits)  # adding this rounds away the lower bits
    first = (A + big) - big
    rest = A - first
    big *= 2.0**-bits
    second = (rest + big) - big
    return first, second, rest - second
