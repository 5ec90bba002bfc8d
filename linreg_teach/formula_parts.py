"""Evaluate one part of a formula, such as `x`, `log(x)` or `C(group)`, as numbers or a factor."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd
from formulaic.transforms import TRANSFORMS
from formulaic.transforms.contrasts import (
    Contrasts,
    CustomContrasts,
    PolyContrasts,
    TreatmentContrasts,
)
from formulaic.utils.stateful_transforms import stateful_eval

from linreg_teach import inputs
from linreg_teach.arithmetic import Array
from linreg_teach.errors import LinregError, listing
from linreg_teach.formula_syntax import QUOTED, label

NUMBER_LIKE = re.compile(r"\s*[-+−]?[$£€]?[.,]?\d[\d.,\s]*([eE][-+]?\d+)?\s*%?\s*")
NUMERIC_OBJECTS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")


class Groups(NamedTuple):
    """Values that name groups, and how they were asked to be coded."""

    values: pd.Categorical
    contrasts: Any = None
    levels: Any = None


def C(values: Any, contrasts: Any = None, *, levels: Any = None) -> Groups:
    """Treat the values as the names of groups, even if they are numbers."""
    return Groups(_categorical(values), contrasts, levels)


_BORROWED = [
    "np",
    "I",
    "poly",
    "center",
    "scale",
    "bs",
    "cr",
    "cc",
    "contr",
    "Treatment",
    "Sum",
    "Helmert",
    "Poly",
]
_FROM_NUMPY = ["log", "log2", "log10", "log1p", "exp", "sqrt", "abs", "sin", "cos", "tan", "pi"]
FUNCTIONS = (
    {name: TRANSFORMS[name] for name in _BORROWED}
    | {name: getattr(np, name) for name in _FROM_NUMPY}
    | {"C": C, "factor": C, "TRUE": True, "FALSE": False}
)


def _categorical(values: Any) -> pd.Categorical:
    """Keep the order of a categorical's levels, and otherwise sort them as a dictionary does."""
    if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype):
        return pd.Categorical(values, copy=True)
    codes, found = pd.factorize(np.asarray(values))
    key = lambda v: (1, v.casefold(), v.swapcase()) if isinstance(v, str) else (0, v)
    levels = pd.Index(found.tolist(), dtype=object)
    return pd.Categorical.from_codes(codes, levels).reorder_categories(sorted(levels, key=key))


def read_column(column: pd.Series) -> Any:
    """Copy a column as floats, so that integers cannot overflow, or else as a categorical."""
    kind = column.dtype.kind
    if kind == "b" or (kind == "O" and pd.api.types.infer_dtype(column) not in NUMERIC_OBJECTS):
        try:
            return _categorical(column)
        except TypeError:
            raise LinregError(f"`{column.name}` holds neither numbers nor names.") from None
    return inputs.numbers(column, str(column.name)).copy()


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
    close = get_close_matches(name, list(columns), n=1)
    hint = f"Did you mean `{close[0]}`?" if close else f"Its columns are {listing(columns)}."
    return LinregError(f"The formula uses `{label(name)}`, which is not in the data. {hint}")


def evaluate(expression: str, data: Mapping[str, Any], state: dict[str, Any], n: int) -> Any:
    """Work out an expression on n rows, as Groups or as a matrix with n rows.

    Transformations such as poly and center learn their constants into `state` on first use.
    """
    if expression in data:
        value = data[expression]
    else:
        code, used = _substitute(expression, data)
        names = {f"_{i}": _operand(data[name], code) for i, name in enumerate(used)}
        try:
            with np.errstate(all="ignore"):
                value = stateful_eval(code, FUNCTIONS | names, None, state, None)
        except NameError as error:
            raise LinregError(
                f"`{label(expression)}` uses `{error.name}`, which is neither a column of the "
                f"data nor one of the functions {', '.join(FUNCTIONS)}."
            ) from None
        except Exception as error:  # the expression is the user's own code
            for name in used:
                if isinstance(data[name], pd.Categorical):
                    check_not_numbers(name, data[name])
            raise LinregError(f"`{label(expression)}` can't be worked out: {error}") from error
        value = getattr(value, "__wrapped__", value)
    if isinstance(value, dict):
        value = np.column_stack([v for k, v in value.items() if not str(k).startswith("__")])
    if not isinstance(value, Groups) and np.ndim(value) == 1 and _names_groups(value):
        value = Groups(_categorical(value))
    shape = np.shape(value.values if isinstance(value, Groups) else value)
    if shape[:1] != (n,):
        raise LinregError(f"`{label(expression)}` must give one value for each row of the data.")
    if isinstance(value, Groups):
        return value
    return inputs.numbers(value, label(expression)).reshape(n, -1)


def _names_groups(value: Any) -> bool:
    """Whether a result is text or truth values."""
    return getattr(value, "dtype", np.dtype(float)).kind in "bOU"


def is_boolean(values: pd.Categorical) -> bool:
    """Whether the levels are False and True."""
    return pd.api.types.infer_dtype(values.categories) == "boolean"


def _operand(column: Any, code: str) -> Any:
    """In arithmetic, truth values count as 0 and 1."""
    if isinstance(column, pd.Categorical) and is_boolean(column) and not re.search("[&|~]", code):
        return column if re.match(r"(C|factor)\(_0\b", code) else np.asarray(column, dtype=float)
    if isinstance(column, pd.Categorical) and is_boolean(column):
        return np.asarray(column, dtype=bool)
    return column


def check_not_numbers(name: str, values: pd.Categorical, rows: pd.Index | None = None) -> None:
    """Refuse text that is mostly numbers: a mistyped cell must not turn a column into a factor."""
    if is_boolean(values):
        return
    numeric = np.array([bool(NUMBER_LIKE.fullmatch(str(v))) for v in values.categories])
    cells = numeric[values.codes]
    if cells.mean() < 0.5 and numeric.mean() <= 0.5:
        return
    at = int(cells.argmin())
    where = "" if rows is None else f" in row {rows[at]}"
    problem = "they are stored as text, such as" if cells.all() else "it also has"
    raise LinregError(
        f"`{name}` looks like numbers, but {problem} {values[at]!r}{where}. Correct the data and "
        f"convert it with pd.to_numeric or, if the values name groups, write C({name})."
    )


@dataclass(frozen=True)
class Factor:
    """The levels that a factor had in the fit, and the contrasts that code them."""

    name: str
    levels: pd.Index
    contrasts: Any

    @classmethod
    def learn(cls, name: str, groups: Groups) -> "Factor":
        """Take the levels that occur. As in R, an ordered factor gets polynomial contrasts."""
        values, contrasts = groups.values, groups.contrasts
        levels = values.categories[np.bincount(values.codes, minlength=len(values.categories)) > 0]
        if groups.levels is not None:
            levels = pd.Index([v for v in dict.fromkeys(groups.levels) if v in levels])
        if contrasts is None:
            contrasts = PolyContrasts if values.ordered else TreatmentContrasts
        return cls(name, levels, contrasts() if isinstance(contrasts, type) else contrasts)

    def codes(self, values: pd.Categorical) -> np.ndarray:
        """The position of each value among the levels."""
        codes = self.levels.astype(object).get_indexer(values.categories)[values.codes]
        if codes.min() < 0:
            raise LinregError(
                f"`{self.name}` has the value {listing(pd.unique(values[codes < 0]))}, which is "
                f"not among the levels of the fit: {listing(self.levels)}."
            )
        return codes

    def coding(self, reduced: bool) -> tuple[list[str], Array]:
        """Column names, and a row for each level: contrasts if reduced, else indicators."""
        names = [f"{v:.15g}" if isinstance(v, float) else str(v) for v in self.levels]
        if not reduced:
            return [self.name + level for level in names], np.eye(len(names))
        if len(names) < 2:
            raise LinregError(
                f"`{self.name}` is always {names[0]}, so there is nothing to compare. Remove it."
            )
        try:
            scheme = self.contrasts
            scheme = scheme if isinstance(scheme, Contrasts) else CustomContrasts(scheme)
            matrix = scheme.get_coding_matrix(list(self.levels), reduced_rank=True)
        except Exception as error:  # the contrasts are the user's own
            raise LinregError(f"The contrasts of `{self.name}` can't be used: {error}") from error
        if isinstance(scheme, TreatmentContrasts):
            suffixes = [names[i] for i in matrix.to_numpy().argmax(axis=0)]
        elif isinstance(scheme, PolyContrasts):
            suffixes = list(matrix.columns)
        else:
            suffixes = [str(j + 1) for j in range(matrix.shape[1])]
        return [self.name + suffix for suffix in suffixes], matrix.to_numpy(dtype=float)
