"""Evaluate one part of a formula, such as `x`, `log(x)` or `C(group)`, as numbers or a factor."""

import ast
import re
from collections.abc import Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from formulaic.transforms import TRANSFORMS
from formulaic.utils.stateful_transforms import stateful_eval

from linreg_teach import inputs
from linreg_teach.arithmetic import read_only
from linreg_teach.errors import LinregError, listing
from linreg_teach.formula_factors import C, Groups, categorical, check_not_numbers, is_boolean
from linreg_teach.formula_syntax import QUOTED, label

MAX_DEGREE = 500
NUMERIC_OBJECTS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")

_LEARNING = ["poly", "center", "scale", "bs", "cr", "cc"]
_BORROWED = ["np", "I", *_LEARNING, "contr", "Treatment", "Sum", "Helmert", "Poly"]
_FROM_NUMPY = ["log", "log2", "log10", "log1p", "exp", "sqrt", "abs", "sin", "cos", "tan", "pi"]
FUNCTIONS = (
    {name: TRANSFORMS[name] for name in _BORROWED}
    | {name: getattr(np, name) for name in _FROM_NUMPY}
    | {"log": lambda x, base=np.e: np.log(x) / np.log(base)}
    | {"C": C, "factor": C, "TRUE": True, "FALSE": False}
)


def read_column(column: pd.Series) -> Any:
    """Read a column as floats, so that integers cannot overflow, or else as a categorical."""
    kind = column.dtype.kind
    holds = pd.api.types.infer_dtype(column) if kind == "O" else None
    if kind == "b" or holds not in (None, *NUMERIC_OBJECTS, *inputs.DATES):
        try:
            return categorical(column)
        except TypeError:
            raise LinregError(f"`{column.name}` holds neither numbers nor names.") from None
    return inputs.numbers(column, str(column.name)).view()


def _substitute(expression: str, columns: Mapping[str, Any] | pd.Index) -> tuple[str, list[str]]:
    """Write each column in the expression as _0, _1, ..., and list those columns."""
    if expression in columns:
        return "_0", [expression]
    used: list[str] = []

    def rename(match: re.Match[str]) -> str:
        word = match[0]
        if word[0] in "'\"":
            return word
        name = word.strip("`")
        if name not in columns:  # Python rewrites some letters in names, such as µ
            same = (c for c in columns if normalize("NFKC", c) == normalize("NFKC", name))
            name = next(same, name)
        if name not in columns:
            return word
        if name not in used:
            used.append(name)
        return f"_{used.index(name)}"

    # A bare name, unless it is an attribute, a function being called or a keyword argument.
    name = r"(?<![\w.])(?!np\.|contr\.)[^\W\d]\w*\b(?!\s*(\(|=[^=]))"
    dotted = "".join(rf"|(?<![\w.]){re.escape(c)}\b" for c in columns if "." in c[1:])
    return re.sub(f"{QUOTED}{dotted}|{name}", rename, expression), used


def columns_in(expression: str, columns: pd.Index) -> list[str]:
    """The columns of the data that an expression reads."""
    used = _substitute(expression, columns)[1]
    if not used:
        raise _no_column(expression, columns)
    return used


def _no_column(name: str, columns: Any) -> LinregError:
    folded = {column.casefold(): column for column in columns}
    close = get_close_matches(name.casefold(), folded, n=1)
    hint = (
        f"Did you mean `{folded[close[0]]}`?" if close else f"Its columns are {listing(columns)}."
    )
    return LinregError(f"The formula uses `{label(name)}`, which is not in the data. {hint}")


def evaluate(expression: str, data: Mapping[str, Any], state: dict[str, Any], n: int) -> Any:
    """Work out an expression on n rows, as Groups or as a matrix with n rows.

    Transformations such as poly and center learn their constants into `state` on first use.
    """
    if expression in data:
        value = data[expression]
    else:
        code, used = _substitute(expression, data)
        names = {f"_{i}": _operand(data[name]) for i, name in enumerate(used)}
        names |= {"_as_number": _as_number, "_defined": _defined}
        try:
            with np.errstate(all="ignore"):
                value = stateful_eval(_as_in_r(code), FUNCTIONS | names, None, state, None)
        except _Undefined as gaps:
            (value,) = gaps.args
        except NameError as error:
            raise LinregError(
                f"`{label(expression)}` uses `{error.name}`, which is neither a column of the "
                f"data nor one of the functions {', '.join(FUNCTIONS)}."
            ) from None
        except Exception as error:  # the expression is the user's own code
            for name in used:
                if isinstance(data[name], pd.Categorical):
                    check_not_numbers(name, data[name])
            logic = "bitwise" in str(error)
            reason = (
                "& and | join comparisons in brackets, as in (x > 0) & (z == 1)."
                if logic
                else error
            )
            raise LinregError(f"`{label(expression)}` can't be worked out: {reason}") from error
        value = getattr(value, "__wrapped__", value)
    if isinstance(value, dict):
        value = np.column_stack([v for k, v in value.items() if not str(k).startswith("__")])
    if not isinstance(value, Groups) and np.ndim(value) == 1 and _names_groups(value):
        value = Groups(categorical(value))
    shape = np.shape(value.values if isinstance(value, Groups) else value)
    if shape[:1] != (n,) or 0 in shape:
        raise LinregError(f"`{label(expression)}` must give one value for each row of the data.")
    if isinstance(value, Groups):
        return value
    return inputs.numbers(value, label(expression)).reshape(n, -1)


def _names_groups(value: Any) -> bool:
    """Whether a result is text or truth values."""
    return getattr(value, "dtype", np.dtype(float)).kind in "bOU"


def _operand(column: Any) -> Any:
    """A column as an expression sees it. It is locked, or sqrt(x, z) would overwrite z."""
    boolean = isinstance(column, pd.Categorical) and is_boolean(column)
    return read_only(np.asarray(column, dtype=bool) if boolean else column)


class _Undefined(Exception):
    """Carries values with gaps out of an expression that would hide or spread them."""


def _defined(value: Any) -> Any:
    floats = isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.ndim
    if floats and not np.isfinite(value).all():
        raise _Undefined(value)
    return value


def _as_number(value: Any) -> Any:
    return value.astype(float) if getattr(value, "dtype", None) == np.dtype(bool) else value


def _check_degree(function: str, call: ast.Call) -> None:
    """Refuse a polynomial or spline with too many columns, before they are worked out."""
    named = [word.value for word in call.keywords if word.arg in ("df", "degree")]
    sizes = [node.value for node in call.args[1:2] + named if isinstance(node, ast.Constant)]
    if function != "scale" and any(isinstance(k, int) and k > MAX_DEGREE for k in sizes):
        raise ValueError(f"the limit is {MAX_DEGREE} columns for one polynomial or spline.")


@lru_cache(maxsize=256)
def _as_in_r(code: str) -> str:
    """Rewrite an expression where NumPy would quietly give another answer than R.

    In arithmetic, truth values count as 0 and 1; NumPy has True + True = True. A gap stays in
    its row; NumPy has NaN > 0 false, and one NaN would spoil the mean in center(x).
    """
    wrap = lambda name, node: ast.Call(ast.Name(name), [node], [])
    tree = ast.parse(code, mode="eval")
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.BitAnd | ast.BitOr):
            node.left, node.right = wrap("_as_number", node.left), wrap("_as_number", node.right)
        elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            node.operand = wrap("_as_number", node.operand)
        elif isinstance(node, ast.Compare):
            node.left = wrap("_defined", node.left)
            node.comparators = [wrap("_defined", side) for side in node.comparators]
        elif isinstance(node, ast.Call) and node.args:
            function = ast.unparse(node.func).removeprefix("np.")
            if function in _LEARNING or function in _FROM_NUMPY:
                node.args[0] = wrap("_as_number", node.args[0])
            if function in _LEARNING:
                node.args[0] = wrap("_defined", node.args[0])
                _check_degree(function, node)
    return ast.unparse(tree)
