"""Checks in floating point: on many random designs, on one example, or on what a figure draws."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from linreg_teach.errors import LinregError
from linreg_teach.verify.designs import Design, designs
from linreg_teach.verify.inputs import as_numbers
from linreg_teach.verify.report import Check, TwinSurvived

#: Two results agree if they differ by less than this share of their largest entry. A side that
#: is exactly 0 has no size of its own, and the other must then be smaller than this.
TOLERANCE = 1e-7


def close(a: ArrayLike, b: ArrayLike) -> bool:
    """Whether a and b agree but for rounding."""
    return _gap(a, b) <= TOLERANCE


def at_most(a: ArrayLike, b: ArrayLike) -> bool:
    """Whether a ≤ b in every entry, but for rounding."""
    u, v = _sides(a, b)
    return bool((u - v).max() <= TOLERANCE * _size(u, v))


def check_equal(
    lhs: Any,
    rhs: Any,
    *,
    wrong: Any = None,
    over: Iterable[Any] | None = None,
    claim: str | None = None,
    says: str | None = None,
) -> None:
    """Check that two results agree on every case, and that lhs differs from ``wrong`` on some.

    Each is a value, or a function of a case. The cases are ``over``: tuples of arguments, by
    default the ``X, y`` of 100 random designs. With no function there is one example.
    """
    check = Check("numeric", claim, says, wrong is not None)
    cases = _cases(over, lhs, rhs, wrong)
    rejected = False
    for case in cases:
        left, right = _value(check, lhs, case), _value(check, rhs, case)
        if left.ndim and right.ndim and left.shape != right.shape:
            raise check.failure(f"the two sides have shapes {left.shape} and {right.shape}.")
        if not close(left, right):
            with np.printoptions(precision=9, threshold=12, suppress=False):
                how = f"the left side is\n{left}\nand the right side is\n{right}"
            raise check.failure(f"on {_name(case)} {how}")
        if wrong is not None and not rejected:
            # A wide margin, so that rounding alone can never pass for a rejection.
            rejected = _gap(left, _value(check, wrong, case)) > 1000 * TOLERANCE
    _conclude(check, cases, rejected)


def check_true(
    statement: Any,
    *,
    wrong: Any = None,
    over: Iterable[Any] | None = None,
    claim: str | None = None,
    says: str | None = None,
) -> None:
    """Check that a statement holds on every case, and that ``wrong`` fails on some.

    Each is a truth value, an array of them, or a function of a case as in ``check_equal``. Write
    comparisons that may be tight with ``close`` and ``at_most``.
    """
    check = Check("numeric", claim, says, wrong is not None)
    cases = _cases(over, statement, wrong)
    for case in cases:
        if not _holds(_at(statement, case)):
            raise check.failure(f"it is false on {_name(case)}.")
    rejected = wrong is not None and not all(_holds(_at(wrong, case)) for case in cases)
    _conclude(check, cases, rejected)


def check_figure(
    finding: Callable[[Any], Any],
    drawn: Any,
    *,
    wrong: Any = None,
    claim: str | None = None,
    says: str | None = None,
) -> None:
    """Check that a figure shows what its caption says.

    ``finding`` must be true of ``drawn``, the numbers in the figure, and false of ``wrong``, the
    numbers that a mistaken or a contrasting figure would hold.
    """
    check = Check("figure", claim, says, wrong is not None)
    if not _holds(finding(drawn)):
        raise check.failure("the finding is false of what the figure draws.")
    if wrong is not None and _holds(finding(wrong)):
        raise check.failure("the finding is true of its wrong twin too.", TwinSurvived)
    check.passed("Seen in the figure")


def _cases(over: Iterable[Any] | None, *sides: Any) -> list[Any]:
    if not any(callable(side) for side in sides):
        if over is not None:
            raise LinregError("With `over`, at least one side must be a function of the case.")
        return [()]
    cases = designs() if over is None else list(over)
    if not cases:
        raise LinregError("There are no cases to check: `over` is empty.")
    return cases


def _at(side: Any, case: Any) -> Any:
    if not callable(side):
        return side
    return side(*case) if isinstance(case, tuple | Design) else side(case)


def _value(check: Check, side: Any, case: Any) -> np.ndarray:
    try:
        return as_numbers(_at(side, case), "Each side")
    except LinregError as error:
        raise check.failure(f"on {_name(case)}: {error}") from error


def _holds(value: Any) -> bool:
    truth = np.asarray(value)
    if truth.dtype != bool or not truth.size:
        raise LinregError(f"A statement must give True or False, not {value!r}.")
    return bool(truth.all())


def _name(case: Any) -> str:
    if isinstance(case, tuple) and not case:
        return "this example"
    return str(case) if isinstance(case, Design) else f"the case {str(case)[:200]}"


def _conclude(check: Check, cases: list[Any], rejected: bool) -> None:
    if check.has_twin and not rejected:
        raise check.failure("its wrong twin passes too, on every case.", TwinSurvived)
    what = "random designs" if isinstance(cases[0], Design) else "cases"
    check.passed("Checked numerically", f"{len(cases)} {what}" if cases[1:] else "one example")


def _sides(a: ArrayLike, b: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    u, v = as_numbers(a, "Each side"), as_numbers(b, "Each side")
    if u.ndim and v.ndim and u.shape != v.shape:
        raise LinregError(f"The two sides have different shapes, {u.shape} and {v.shape}.")
    return u, v


def _size(u: np.ndarray, v: np.ndarray) -> float:
    return max(np.abs(u).max(), np.abs(v).max()) if u.any() and v.any() else 1.0


def _gap(a: ArrayLike, b: ArrayLike) -> float:
    u, v = _sides(a, b)
    return float(np.abs(u - v).max() / _size(u, v))
