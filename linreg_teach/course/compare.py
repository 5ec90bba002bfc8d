"""When two arrays count as the same answer."""

from typing import Any

import numpy as np

UP_TO = (None, "sign", "scale", "span", "order")


def numeric(plain: Any, like: Any = None) -> np.ndarray | None:
    """Plain data as an array of floats, or None. Labels shared with ``like`` set the order."""
    table = isinstance(plain, dict) and "table" in plain
    try:
        array = np.array(plain["table"] if table else plain)
        if array.dtype.kind not in "biuf":
            return None
        if table and isinstance(like, dict):
            for axis, (own, wanted) in enumerate(
                zip(plain["labels"], like["labels"], strict=False)
            ):
                if own and wanted and sorted(own) == sorted(set(wanted)):
                    array = array.take([own.index(label) for label in wanted], axis)
    except (ValueError, TypeError, LookupError, OverflowError):
        return None
    return array.astype(float)


def _rounded(answer: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Which entries are the target, correctly and sensibly rounded.

    Sensible is three significant digits; or two, given two decimals; or three decimals, where
    that keeps three digits of the largest entry.
    """
    magnitude = np.floor(np.log10(np.where(np.isfinite(target), np.abs(target), 0) + 1e-300))
    decimals = np.minimum(2 - magnitude, np.maximum(2, 1 - magnitude))
    decimals = np.minimum(decimals, max(3, 2 - magnitude.max(initial=-300)))
    found = np.zeros(target.shape, bool)
    for extra in range(4):
        unit = 10.0 ** -(decimals + extra)
        on_grid = np.abs(answer / unit - np.round(answer / unit)) < 1e-6
        found |= on_grid & (np.abs(answer - target) <= 0.500001 * unit)
    return found


def _close(answer: np.ndarray, target: np.ndarray, rule: dict) -> bool:
    near = np.isclose(answer, target, rule["rtol"], np.array(rule["atol"]), equal_nan=True)
    return bool(np.all(near | _rounded(answer, target) if rule["rounding"] else near))


def columns(array: np.ndarray) -> np.ndarray:
    return array.reshape(-1, 1) if array.ndim < 2 else array


def _same_span(answer: np.ndarray, target: np.ndarray, rule: dict) -> bool:
    slack = 0.02 if rule["rounding"] else 1e-6
    if rule["orthonormal"] and np.abs(answer.T @ answer - np.eye(answer.shape[1])).max() > slack:
        return False
    answer = answer / np.linalg.norm(answer, axis=0)
    if not np.isfinite(answer).all() or np.linalg.matrix_rank(answer) < answer.shape[1]:
        return False
    ours, theirs = np.linalg.qr(target).Q, np.linalg.qr(answer).Q
    return bool(np.linalg.norm(theirs - ours @ (ours.T @ theirs), 2) <= slack)


def same_array(answer: np.ndarray, target: np.ndarray, rule: dict) -> bool:
    """Compare under a rule: ``rtol``, ``atol``, ``rounding``, ``up_to`` and ``orthonormal``."""
    if answer.squeeze().shape != target.squeeze().shape:
        return False
    answer, up_to = answer.reshape(target.shape), rule["up_to"]
    with np.errstate(all="ignore"):
        if up_to is None:
            return _close(answer, target, rule)
        if up_to == "order":
            return _close(np.sort(answer, None), np.sort(target, None), rule)
        answer, target = columns(answer), columns(target)
        if up_to == "span":
            return _same_span(answer, target, rule)
        if up_to == "scale":
            pairs = zip(answer.T, target.T, strict=True)
            return all(_same_span(columns(a), columns(t), rule) for a, t in pairs)
        return _close(answer * np.where((answer * target).sum(axis=0) < 0, -1, 1), target, rule)


def same_value(answer: Any, target: Any, rule: dict) -> bool:
    """Compare plain data: arrays by the rule, text exactly, mixed tuples entry by entry."""
    if (wanted := numeric(target)) is not None:
        given = numeric(answer, like=target)
        return given is not None and same_array(given, wanted, rule)
    if isinstance(target, list) and isinstance(answer, list) and len(answer) == len(target):
        return all(same_value(a, t, rule) for a, t in zip(answer, target, strict=True))
    return bool(answer == target)
