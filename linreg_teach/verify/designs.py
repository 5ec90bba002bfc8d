"""Random regression problems for numeric checks, awkward ones included."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from linreg_teach.errors import LinregError
from linreg_teach.verify.evidence import Array
from linreg_teach.verify.seeds import generator

#: Designs stay this well conditioned, with unit columns, so that even a textbook formula with
#: (X'X)⁻¹ in it keeps nine digits, and a disagreement is a wrong formula rather than rounding.
MAX_CONDITION = 500
#: No case has a higher leverage, so that every design survives the loss of any one case.
MAX_LEVERAGE = 0.99


@dataclass(frozen=True)
class Design:
    """A design matrix and a response. Unpacks as ``X, y``."""

    kind: str
    X: Array
    y: Array

    def __iter__(self) -> Iterator[Array]:
        return iter((self.X, self.y))

    def __str__(self) -> str:
        return f"a design of {self.X.shape[0]} × {self.X.shape[1]} ({self.kind})"


def _far_point(rng: np.random.Generator, x: Array) -> Array:
    x[rng.integers(len(x))] *= 15
    return x


#: Each kind turns independent standard normal predictors into its own.
KINDS: dict[str, Callable[[np.random.Generator, Array], Array]] = {
    "ordinary": lambda rng, x: x,
    "barely enough rows": lambda rng, x: x,
    "nearly collinear": lambda rng, x: x[:, :1] + 0.03 * x,
    "unequal scales": lambda rng, x: x * 10.0 ** rng.integers(-2, 3, x.shape[1]),
    "far from the origin": lambda rng, x: x + 20,
    "one far point": _far_point,
    "zeros and ones": lambda rng, x: (x > 0.3).astype(float),
    "whole numbers with ties": lambda rng, x: np.round(2 * x),
    "polynomial": lambda rng, x: np.tanh(x[:, :1]) ** np.arange(1, x.shape[1] + 1),
    "heavy tails": lambda rng, x: x / np.abs(rng.normal(size=x.shape)) ** 0.5,
}


def designs(
    count: int = 100,
    *,
    predictors: int | tuple[int, int] = (1, 5),
    intercept: bool = True,
    redundant: int = 0,
) -> list[Design]:
    """Random designs of every kind in turn, each with at least 3 residual degrees of freedom.

    Args:
        count: How many.
        predictors: The number of predictors, or the least and the most; from 1 to 6.
        intercept: Whether a column of ones comes first.
        redundant: How many further columns to append, each a combination of the others.
    """
    least, most = (predictors, predictors) if isinstance(predictors, int) else predictors
    if not 1 <= least <= most <= 6:
        raise LinregError(f"Random designs have from 1 to 6 predictors, not {predictors}.")
    rng = generator("designs")
    kinds = list(KINDS)
    made: list[Design] = []
    while len(made) < count:
        kind = kinds[len(made) % len(kinds)]
        d = int(rng.integers(least, most + 1))
        n = d + 4 + (0 if kind == "barely enough rows" else int(rng.integers(1, 35)))
        X = KINDS[kind](rng, rng.normal(size=(n, d)))
        if intercept:
            X = np.column_stack([np.ones(n), X])
        if _usable(X):
            y = X @ (rng.normal(size=X.shape[1]) / X.std(axis=0).clip(1)) + rng.standard_t(5, n)
            extra = X @ rng.choice([-2, -1, 1, 2], (X.shape[1], redundant))
            made.append(Design(kind, np.column_stack([X, extra]), y))
    return made


def _usable(X: Array) -> bool:
    lengths = np.linalg.norm(X, axis=0)
    if not lengths.all():
        return False
    U, singular, _ = np.linalg.svd(X / lengths, full_matrices=False)
    return singular[0] < MAX_CONDITION * singular[-1] and (U**2).sum(axis=1).max() < MAX_LEVERAGE
