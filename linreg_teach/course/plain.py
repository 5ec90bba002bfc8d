"""Answers as plain JSON data: the only form in which they leave a student's process.

A blank is ``None``; numbers, text and nested lists stand for themselves; anything else is an
object with one of the keys ``table``, ``expression``, ``calls``, ``error`` or ``unreadable``.

The sandbox loads this file by its path, so it imports nothing from the package.
"""

import numbers
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

MAX_ENTRIES = 200_000


def tree(node: Any) -> list:
    """A SymPy expression as nested lists: ``[class name, *arguments]``."""
    import sympy

    node = sympy.sympify(node, strict=True)
    if isinstance(node, sympy.Symbol):
        return ["Symbol", node.name, dict(sorted(node.assumptions0.items()))]
    if isinstance(node, sympy.MatrixSymbol):
        return ["MatrixSymbol", node.name, *map(tree, node.shape)]
    if isinstance(node, sympy.Float):
        node = sympy.nsimplify(node, rational=True)
    if isinstance(node, sympy.Rational):
        return ["Rational", node.p, node.q]
    if isinstance(node, sympy.Inverse):
        return ["Inverse", tree(node.arg)]
    return [type(node).__name__, *map(tree, node.args)]


def _from_sympy(value: Any) -> Any:
    if getattr(value, "is_number", False):
        return float(value)
    if hasattr(value, "tolist") and all(entry.is_number for entry in value):
        return to_plain(value.tolist())
    return {"expression": tree(value)}


def _labels(index: Any) -> list[str] | None:
    return list(index) if all(isinstance(label, str) for label in index) else None


def to_plain(value: Any) -> Any:
    """A number, text, sequence, array, frame or expression as JSON data."""
    sympy, pandas = sys.modules.get("sympy"), sys.modules.get("pandas")
    if value is None or value is Ellipsis:
        return None
    if sympy and isinstance(value, sympy.Basic | sympy.MatrixBase):
        return _from_sympy(value)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, Mapping):
        return {"table": to_plain(list(value.values())), "labels": [_labels(value)]}
    if pandas and isinstance(value, pandas.Series | pandas.DataFrame):
        return {"table": to_plain(value.to_numpy()), "labels": [_labels(a) for a in value.axes]}
    if hasattr(value, "__array__") and not isinstance(value, np.generic):
        array = np.real_if_close(np.asarray(value))
        if array.size > MAX_ENTRIES:
            return {"unreadable": f"an array of {array.size:,} entries"}
        return array.tolist() if array.dtype.kind in "biuf" else to_plain(array.tolist())
    if isinstance(value, list | tuple | range | set | frozenset):
        if len(value) > MAX_ENTRIES:
            return {"unreadable": f"a list of {len(value):,} entries"}
        return [to_plain(entry) for entry in value]
    return {"unreadable": f"of type {type(value).__name__}"}


def _call(function: Any, probe: str) -> Any:
    scope: dict[str, Any] = {"np": np}
    if "pd." in probe:
        scope["pd"] = __import__("pandas")
    return to_plain(function(*eval(probe, scope)))  # a probe is the instructor's own literal


def capture(value: Any, kind: str, probes: list[str]) -> Any:
    """What is judged of an answer. A function is called on the probes, here, where it lives."""
    try:
        if value is None or value is Ellipsis:
            return None
        if kind == "function" and callable(value):
            return {"calls": [_call(value, probe) for probe in probes]}
        if kind == "expression" and not isinstance(value, str | list):
            return {"expression": tree(value)}
        return to_plain(value)
    except (Exception, SystemExit) as error:
        return {"error": f"{type(error).__name__}: {error}"[:300]}
