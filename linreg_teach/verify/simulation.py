"""Checks of distributional claims by simulation. They give evidence, never proof.

Each takes an array with one draw to a row and runs a statistical test at a stated ``level``: the
chance that a true claim fails. The same test must reject ``wrong``, the twin, which is either a
wrong value for the claim or draws from a situation in which the claim is false. Given ``ax``, a
check draws its picture there. ``claim`` names the claim and ``says`` puts it in words.
"""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from linreg_teach.errors import LinregError
from linreg_teach.verify import evidence, pictures
from linreg_teach.verify.evidence import Array, Evidence
from linreg_teach.verify.inputs import as_numbers
from linreg_teach.verify.report import Check, TwinSurvived

#: The chance that a check fails a true claim.
LEVEL = 1e-6
#: A p-value so small (9.6 standard errors) that another seed would exceed LEVEL about that rarely.
DECISIVE = 1e-21
MIN_DRAWS = 1000
MAX_ENTRIES = 500

Relation = Literal["=", "<=", ">=", "<", ">"]
_OPPOSITE = {"<": ">=", ">": "<="}


def check_distribution(
    draws: ArrayLike,
    law: Any,
    *,
    wrong: Any = None,
    claim: str | None = None,
    says: str | None = None,
    level: float = LEVEL,
    ax: Axes | None = None,
) -> None:
    """Check that the draws follow a continuous law, such as ``scipy.stats.t(3)``.

    The twin is another law, or other draws.
    """
    check = Check("simulation", claim, says, wrong is not None)
    sample = _draws(draws, ndim=1)
    other_law = wrong if hasattr(wrong, "cdf") else None
    if not all(hasattr(each, "pdf") for each in (law, other_law or law)):
        raise LinregError(
            "A law must be a continuous distribution, such as scipy.stats.t(3). "
            "For a probability, use check_rate."
        )
    if ax is not None:
        pictures.histogram(ax, sample, law, other_law)
    twin = None
    if other_law is not None:
        twin = evidence.against_law(sample, other_law)
    elif wrong is not None:
        twin = evidence.against_law(_draws(wrong, ndim=1), law)
    _conclude(check, evidence.against_law(sample, law), twin, len(sample), level)


def check_normal(
    draws: ArrayLike,
    mean: ArrayLike,
    cov: ArrayLike,
    *,
    wrong: Any = None,
    claim: str | None = None,
    says: str | None = None,
    level: float = LEVEL,
) -> None:
    """Check that the rows follow the multivariate normal law N(mean, cov), singular or not.

    The twin is a tuple ``(mean, cov)``, or other draws.
    """

    def test(rows: Any, centre: Any, spread: Any) -> Evidence:
        rows = _draws(rows, ndim=2)
        k = rows.shape[1]
        return evidence.against_normal(rows, _stated(centre, (k,)), _stated(spread, (k, k)))

    check = Check("simulation", claim, says, wrong is not None)
    sample = _draws(draws, ndim=2)
    twin = None
    if wrong is not None:
        twin = test(sample, *wrong) if isinstance(wrong, tuple) else test(wrong, mean, cov)
    _conclude(check, test(sample, mean, cov), twin, len(sample), level)


def check_mean(
    draws: ArrayLike,
    mean: ArrayLike,
    *,
    relation: Relation = "=",
    wrong: ArrayLike | None = None,
    claim: str | None = None,
    says: str | None = None,
    level: float = LEVEL,
) -> None:
    """Check that the expectation of a number, vector or matrix stands in ``relation`` to ``mean``.

    With ``=``, ``<=`` or ``>=``, the draws must not contradict the claim. With ``<`` or ``>`` they
    must establish it, for every entry, and must fail to establish the twin.
    """

    def test(rows: Array, value: Any, how: str) -> Evidence:
        return evidence.against_mean(rows, _stated(value, rows.shape[1:]), how)

    check = Check("simulation", claim, says, wrong is not None)
    _compare(check, test, _draws(draws), mean, relation, wrong, level)


def check_covariance(
    draws: ArrayLike,
    cov: ArrayLike,
    *,
    relation: Relation = "=",
    wrong: ArrayLike | None = None,
    claim: str | None = None,
    says: str | None = None,
    level: float = LEVEL,
) -> None:
    """Check the covariance matrix of a vector, or the variance of a number.

    The draws need finite fourth moments. ``relation`` is as in ``check_mean``, for a variance only.
    """

    def test(rows: Array, value: Any, how: str) -> Evidence:
        rows = _draws(rows.reshape(len(rows), -1) if rows.ndim == 1 else rows, ndim=2)
        k = rows.shape[1]
        if k > 1 and relation != "=":
            raise LinregError("Only the variance of a single number can be bounded.")
        return evidence.against_covariance(rows, _stated(value, (k, k)), how)

    check = Check("simulation", claim, says, wrong is not None)
    _compare(check, test, _draws(draws), cov, relation, wrong, level)


def check_rate(
    events: ArrayLike,
    probability: ArrayLike,
    *,
    relation: Relation = "=",
    wrong: ArrayLike | None = None,
    claim: str | None = None,
    says: str | None = None,
    level: float = LEVEL,
) -> None:
    """Check how often an event happens: an interval's coverage, or a test's level or power.

    ``events`` holds True or False for each draw. ``relation`` is as in ``check_mean``.
    """

    def test(rows: Array, value: Any, how: str) -> Evidence:
        if not ((rows == 0) | (rows == 1)).all():
            raise LinregError("Events must be True or False. For numbers, use check_mean.")
        return evidence.against_rate(rows, _stated(value, rows.shape[1:]), how)

    check = Check("simulation", claim, says, wrong is not None)
    _compare(check, test, _draws(events), probability, relation, wrong, level)


def check_independent(
    a: ArrayLike,
    b: ArrayLike,
    *,
    wrong: tuple[ArrayLike, ArrayLike] | None = None,
    claim: str | None = None,
    says: str | None = None,
    level: float = LEVEL,
    ax: Axes | None = None,
) -> None:
    """Check that two numbers or vectors are independent, which is more than uncorrelated.

    Vectors are compared entry by entry and by length. The twin is a dependent pair of draws.
    """

    def pair(first: ArrayLike, second: ArrayLike) -> tuple[Array, Array]:
        u, v = _draws(first), _draws(second)
        if len(u) != len(v):
            raise LinregError(f"Draws must come in pairs, but there are {len(u)} and {len(v)}.")
        return u, v

    check = Check("simulation", claim, says, wrong is not None)
    u, v = pair(a, b)
    if ax is not None:
        pictures.ranks(ax, u, v)
    twin = None if wrong is None else evidence.against_independence(*pair(*wrong))
    _conclude(check, evidence.against_independence(u, v), twin, len(u), level)


def _compare(
    check: Check,
    test: Callable[[Array, Any, str], Evidence],
    sample: Array,
    value: ArrayLike,
    relation: str,
    wrong: ArrayLike | None,
    level: float,
) -> None:
    """Test a claim of the form ``quantity relation value``, and its twin."""
    if relation not in ("=", "<=", ">=", "<", ">"):
        raise LinregError(f"The relation must be '=', '<=', '>=', '<' or '>', not {relation!r}.")
    strict = relation in _OPPOSITE

    def weigh(rows: Array, stated: Any) -> Evidence:
        if not strict:
            return test(rows, stated, relation)
        # Every entry must be established, so the weakest one decides.
        columns = rows.reshape(len(rows), -1).T
        values = np.broadcast_to(_stated(stated, rows.shape[1:]), rows.shape[1:]).ravel()
        tests = [test(c, v, _OPPOSITE[relation]) for c, v in zip(columns, values, strict=True)]
        return max(tests, key=lambda each: each.p)

    twin = None
    if wrong is not None:
        other = as_numbers(wrong, "The wrong twin")
        is_sample = other.ndim == sample.ndim and len(other) > MAX_ENTRIES
        twin = weigh(_draws(other), value) if is_sample else weigh(sample, other)
    _conclude(check, weigh(sample, value), twin, len(sample), level, strict)


def _conclude(
    check: Check, main: Evidence, twin: Evidence | None, n: int, level: float, strict: bool = False
) -> None:
    """Raise or report. The evidence is against the claim or, if ``strict``, for it."""
    if not 0 < level < 1:
        raise LinregError(f"The level must lie between 0 and 1, not {level}.")

    def passes(test: Evidence) -> bool:
        return test.p < level if strict else test.p >= level

    if not passes(main):
        raise check.failure(f"in {n:,} draws {main.found} (p = {main.p:.2g}, level {level:g}).")
    if twin is not None and passes(twin):
        raise check.failure(
            f"its wrong twin passes too: {twin.found} (p = {twin.p:.2g}). "
            "Use more draws, or a design on which the two differ more.",
            TwinSurvived,
        )
    rejection = main if strict else twin
    check.passed(
        "Supported by simulation",
        f"{n:,} draws, level {level:g}".replace("e-0", "e-"),
        decisive=rejection is None or bool(rejection.p < DECISIVE),
    )


def _draws(values: ArrayLike, ndim: int | None = None) -> Array:
    """The draws as an array, one to a row."""
    draws = as_numbers(values, "The draws")
    if draws.ndim == 0 or len(draws) < MIN_DRAWS:
        raise LinregError(
            f"A check needs at least {MIN_DRAWS:,} draws, one to a row; "
            f"these have shape {draws.shape}."
        )
    if ndim is not None and draws.ndim != ndim:
        each = "one number" if ndim == 1 else "one vector"
        raise LinregError(f"Each draw must be {each}, but the draws have shape {draws.shape}.")
    if draws[0].size > MAX_ENTRIES:
        raise LinregError(f"A draw may have {MAX_ENTRIES} entries at most, not {draws[0].size}.")
    return draws


def _stated(value: ArrayLike, shape: tuple[int, ...]) -> Array:
    """A stated value in the shape of one draw. A single number stands for every entry."""
    stated = as_numbers(value, "The stated value")
    if stated.ndim and stated.shape != shape:
        raise LinregError(f"The stated value has shape {stated.shape}, but {shape} is needed.")
    return np.broadcast_to(stated, shape)
