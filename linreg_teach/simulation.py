"""Draw many samples from a linear model and fit them all, a block at a time."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from linreg_teach import inputs
from linreg_teach.arithmetic import BLOCK_SIZE, Array
from linreg_teach.errors import LinregError
from linreg_teach.fitting import fit_response, prepare
from linreg_teach.model import Fit

MAX_KEPT = 500_000_000  # numbers in the result: 4 GB


class Estimates(NamedTuple):
    """What `simulate` keeps by default, with a row for each sample.

    Attributes:
        coef: The estimates β̂.
        se: Their standard errors.
        sigma: The estimates σ̂.
    """

    coef: Array
    se: Array
    sigma: Array


def simulate(
    X: Any,
    beta: Any,
    sigma: Any = 1.0,
    reps: int = 10_000,
    *,
    noise: Callable[[np.random.Generator, tuple[int, int]], Any] | None = None,
    statistic: Callable[[Fit], Any] | None = None,
    seed: int | np.random.Generator | None = None,
    intercept: bool = True,
    weights: Any = None,
) -> Any:
    """Draw y = Xβ + σε many times, fit each sample, and keep a statistic of each fit.

    Args:
        X: The predictors as for `ols`, or a fit whose design and weights are to be reused.
        beta: The true coefficients, with the intercept.
        sigma: The standard deviation of the errors, or one for each case. Under weights w, it is
            divided by √w.
        reps: The number of samples.
        noise: `noise(rng, shape)` draws ε with one sample in each row. By default it is N(0, 1).
        statistic: Takes a batch of fits and returns an array with an entry or row for each, or
            a tuple or dict of such arrays. By default the `Estimates` are kept.
        seed: A whole number, for the same draws every time, or a NumPy generator.
        intercept: As for `ols`.
        weights: As for `ols`.

    Returns:
        What `statistic` returns, joined over all samples, up to 500 million numbers.

    Example:
        >>> covers = lambda fit: lt.confidence_intervals(fit).contains([1, 2])
        >>> lt.simulate(range(10), [1, 2], reps=100_000, statistic=covers, seed=0).mean(0).round(2)
        array([0.95, 0.95])
    """
    design, qr = prepare(X, intercept, weights, "raise")
    n = len(design.X)
    beta = inputs.per_coefficient(beta, "beta", [design.names[j] for j in qr.kept])
    if beta.ndim != 1:
        raise LinregError("`beta` must be a single vector of coefficients.")
    if not inputs.is_integer(reps) or reps < 1:
        raise LinregError(f"`reps` must be a positive whole number, not {reps!r}.")
    for name, function in {"noise": noise, "statistic": statistic}.items():
        if not (function is None or callable(function)):
            raise LinregError(f"`{name}` must be a function, not {function!r:.60}.")
    if np.iterable(sigma):
        sigma = inputs.per_row(sigma, "sigma", n, design.labels)
    sd = inputs.positive(sigma, "sigma") / (1 if qr.root_weights is None else qr.root_weights)
    rng = inputs.generator(seed)

    with np.errstate(over="ignore", invalid="ignore"):
        mean = design.X[:, qr.kept] @ beta
    if not inputs.all_finite(mean):
        raise LinregError("Xβ is too large to compute with, so rescale X or `beta`.")
    size = max(BLOCK_SIZE // n, 8)
    results = None
    for start in range(0, reps, size):
        shape = (min(size, reps - start), n)
        Y = rng.standard_normal(shape) if noise is None else _draw(noise, rng, shape)
        Y *= sd
        Y += mean
        fit = fit_response(design, qr, Y)
        value = Estimates(fit.coef, fit.se, fit.sigma) if statistic is None else statistic(fit)
        results = _store(results, value, slice(start, start + len(Y)), reps)
    return results


def _draw(noise: Callable[..., Any], rng: np.random.Generator, shape: tuple[int, int]) -> Array:
    errors = inputs.finite(noise(rng, shape), "noise")
    if errors.shape != shape:
        raise LinregError(f"noise(rng, shape) must return the shape {shape}, not {errors.shape}.")
    return errors.copy()


def _store(results: Any, value: Any, block: slice, reps: int) -> Any:
    """Write one block's statistic into the results, which take their layout from the first."""
    if isinstance(value, Mapping):
        return {k: _store(results and results[k], v, block, reps) for k, v in value.items()}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        parts = value._asdict()
        fixed = {"df": parts.pop("df")} if "df" in parts else {}  # the same in every sample
        return type(value)(**fixed, **_store(results and results._asdict(), parts, block, reps))
    if isinstance(value, tuple) or (isinstance(value, list) and not all(map(np.isscalar, value))):
        return tuple(_store(results and results[i], v, block, reps) for i, v in enumerate(value))
    value = np.asarray(value)
    if value.shape[:1] != (block.stop - block.start,):
        raise LinregError(
            f"`statistic` must return an entry for each of the {block.stop - block.start:,} fits "
            f"in a batch, but it returned the shape {value.shape}. The first axis runs over the "
            "fits, so the slopes are fit.coef[:, 1]."
        )
    if results is None:
        if reps * value[0].size > MAX_KEPT:
            raise LinregError(
                f"That would keep {reps * value[0].size:,} numbers, and the limit is "
                f"{MAX_KEPT:,}. Use fewer samples or a smaller statistic."
            )
        results = np.empty((reps, *value.shape[1:]), value.dtype)
    results[block] = value
    return results
