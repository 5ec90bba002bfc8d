"""The design of a model: its matrix, the names of its rows and columns, and how to add rows."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Protocol

import numpy as np
import pandas as pd

from linreg_teach import inputs
from linreg_teach.arithmetic import Array, read_only
from linreg_teach.errors import LinregError, listing, which_rows

INTERCEPT = "(Intercept)"
MAX_COLUMNS = 5_000
MAX_CELLS = 1_000_000_000  # 8 GB
DROP_ADVICE = 'Fill in the gaps, or pass missing="drop" to leave such rows out.'
NEW_ADVICE = "A prediction needs a value for every predictor."


class Coding(Protocol):
    """How a model turns predictors into columns."""

    def encode(self, new: Any) -> tuple[Array, pd.Index]:
        """The design matrix of new cases, and their labels, for `Design.check_new` to check."""

    def predictors(self, X: Array) -> dict[str, Any]:
        """The predictors that the design matrix X was made from, by name."""

    def groups(self) -> list[str]:
        """The predictors that name groups."""


@dataclass(frozen=True, eq=False)
class Design:
    """Everything about a model except the values of its response.

    Attributes:
        X: The design matrix, a private copy.
        names: The name of each column.
        terms: The term that each column belongs to. A factor is one term with many columns.
        constant: The position of the column of ones, or None.
        coding: Makes the rows of X for new cases.
        response: The name of the response.
        weights: The weight of each row, or None.
        labels: The row labels, or None if they are 0, 1, 2, ...
        dropped_rows: The labels of rows left out for missing values.
    """

    X: Array
    names: tuple[str, ...]
    terms: tuple[str, ...]
    constant: int | None
    coding: Coding
    response: str
    weights: Array | None
    labels: pd.Index | None
    dropped_rows: tuple[Any, ...]

    def __post_init__(self) -> None:
        read_only(self.X)
        inputs.check_distinct(self.names, "The design would have more than one column called")
        if self.weights is not None and read_only(self.weights).min() <= 0:
            raise LinregError(
                f"Weights must be positive, and are not in "
                f"{which_rows(self.rows[self.weights <= 0])}. To ignore a case, remove its row."
            )

    @cached_property
    def rows(self) -> pd.Index:
        """The label of each row."""
        return pd.RangeIndex(len(self.X)) if self.labels is None else self.labels

    def check_new(self, X: Array, rows: pd.Index, block: slice = slice(None)) -> None:
        """Refuse encoded cases if those in the block have gaps, or an intercept other than 1."""
        if self.constant is not None and np.count_nonzero(X[block, self.constant] != 1):
            raise _wrong_width(self.names, self.constant, X.shape[1])
        if not inputs.all_finite(X[block]):
            inputs.incomplete_rows(dict(zip(self.names, X.T, strict=True)), rows, NEW_ADVICE)


def check_size(n: int, p: int) -> None:
    """Refuse a design that is empty or too large, before it is built."""
    if n == 0:
        raise LinregError("There are no complete rows to fit.")
    if p == 0:
        raise LinregError("The model has no intercept and no predictor, so nothing to estimate.")
    if p > MAX_COLUMNS or n * p > MAX_CELLS:
        raise LinregError(
            f"The design would have {n:,} rows and {p:,} columns. The limits are "
            f"{MAX_COLUMNS:,} columns and {MAX_CELLS:,} numbers. Each row must be one case, and "
            "a factor takes a column for each of its levels."
        )


def from_arrays(
    X: Any, y: Any, intercept: bool, weights: Any, missing: str
) -> tuple[Design, Array]:
    """Read predictors, a response and weights into a design and a copy of the response."""
    if inputs.is_table(X):
        X = inputs.frame(X, "X")
    labels = inputs.row_labels(X, y, weights)
    matrix, names, constant, coding = _read_predictors(X, intercept)
    n = len(matrix)
    if labels is not None and len(labels) != n:
        labels = None  # the lengths differ, which the next lines report
    response = str(y.name) if isinstance(y, pd.Series) and y.name is not None else "y"
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        response = str(y.columns[0])
    y = np.zeros(n) if y is None else inputs.per_row(y, response, n, labels)
    others = {response: y}
    if weights is not None:
        others["weights"] = weights = inputs.per_row(weights, "weights", n, labels)

    dropped: tuple[Any, ...] = ()
    if not all(map(inputs.all_finite, [matrix, *others.values()])):
        rows = pd.RangeIndex(n) if labels is None else labels
        advice = None if missing == "drop" else DROP_ADVICE
        gone = inputs.incomplete_rows(dict(zip(names, matrix.T, strict=True)), rows, advice)
        gone |= inputs.incomplete_rows(others, rows, advice)
        check_size(n - gone.sum(), len(names))
        kept = np.flatnonzero(~gone)
        X = X.iloc[kept] if inputs.row_labels(X) is not None else inputs.numbers(X, "X")[kept]
        matrix, names, constant, coding = _read_predictors(X, intercept)
        y, weights = y[kept], None if weights is None else weights[kept]
        labels, dropped = rows[kept], tuple(rows[gone])
    return Design(matrix, names, names, constant, coding, response, weights, labels, dropped), y


def _read_predictors(X: Any, intercept: bool) -> tuple[Array, tuple[str, ...], int | None, Coding]:
    """Copy the predictors column by column, after a column of ones if one is needed."""
    if isinstance(X, pd.Series) and X.name is not None:
        X = X.to_frame(str(X.name))
    labelled = isinstance(X, pd.DataFrame)
    if not labelled:
        if isinstance(X, np.ndarray) and X.ndim == 2:
            check_size(len(X), X.shape[1] + intercept)  # before it is converted to floats
        X = _two_dimensional(inputs.numbers(X, "X"), "X")
    n, d = X.shape
    check_size(n, d + intercept)
    matrix = np.empty((n, d + 1), order="F")
    matrix[:, 0] = 1.0
    if labelled:
        for j, (name, column) in enumerate(X.items()):
            matrix[:, j + 1] = inputs.numbers(column, name)
    else:
        for start in range(0, n, 1024):  # by blocks, to transpose within the cache
            matrix[start : start + 1024, 1:] = X[start : start + 1024]

    predictors = matrix[:, 1:]
    ones = _column_of_ones(predictors)
    given = tuple(X.columns.tolist()) if labelled else _default_names(d, ones)
    if intercept and ones is None:
        names = (INTERCEPT, *given)
        return matrix, names, 0, Columns(names, 0, labelled)
    return predictors, given, ones, Columns(given, ones, labelled)


def _column_of_ones(X: Array) -> int | None:
    for j, first in enumerate(X[0].tolist()):
        if first == 1 and not np.count_nonzero(X[:, j] != first):
            return j
    return None


@lru_cache(maxsize=64)
def _default_names(d: int, ones: int | None) -> tuple[str, ...]:
    names = [f"x{j + 1}" for j in range(d - (ones is not None))]
    return tuple(names if ones is None else [*names[:ones], INTERCEPT, *names[ones:]])


def _two_dimensional(array: Array, name: str) -> Array:
    if array.ndim not in (1, 2):
        raise LinregError(
            f"`{name}` must have a row for each case and a column for each predictor, but its "
            f"shape is {array.shape}."
        )
    return array[:, None] if array.ndim == 1 else array


def new_table(new: Any, needed: list[str]) -> pd.DataFrame:
    """Read new cases that come with names, or as a flat list of values of the one predictor."""
    if isinstance(new, pd.Series):
        if needed and set(needed) <= set(map(str, new.index[:MAX_COLUMNS])):  # a frame's row
            new = new.to_frame().T.infer_objects()
        else:
            new = new.to_frame(needed[0] if new.name is None and len(needed) == 1 else new.name)
    elif len(needed) == 1 and not inputs.is_table(new):
        if isinstance(new, np.ndarray) and new.shape[1:] == (1,):
            new = new[:, 0]
        new = {needed[0]: new}
    table = inputs.frame(new, "new")
    if absent := [name for name in needed if name not in table.columns]:
        raise LinregError(
            f"The new data has no column {listing(absent)}. Columns are matched by name, and "
            f"the model needs {listing(needed)}."
        )
    if len(table) == 0:
        raise LinregError("The new data has no rows.")
    return table


@dataclass(frozen=True)
class Columns:
    """The coding of a model whose predictors were given as the columns of a matrix."""

    names: tuple[str, ...]
    constant: int | None
    labelled: bool

    def predictors(self, X: Array) -> dict[str, Any]:
        """Every column but the ones."""
        return {name: X[:, j] for j, name in enumerate(self.names) if j != self.constant}

    def groups(self) -> list[str]:
        """None: the columns of a matrix are all numbers."""
        return []

    def encode(self, new: Any) -> tuple[Array, pd.Index]:
        """Match new columns by name if they have names, and add the ones if they are left out."""
        needed = [name for j, name in enumerate(self.names) if j != self.constant]
        rows = inputs.row_labels(new)
        unambiguous = rows is not None and not self.labelled and len(needed) == 1
        if unambiguous and new.shape[1:] in ((), (1,)):
            new = inputs.vector(new, "new")
        if inputs.is_table(new) or isinstance(new, pd.Series):
            table = new_table(new, needed)
            rows = table.index
            has_ones = self.constant is not None and self.names[self.constant] in table.columns
            new = table[list(self.names) if has_ones else needed]
        X = np.atleast_1d(inputs.numbers(new, "new"))
        X = _two_dimensional(X[None] if X.ndim == 1 and len(needed) != 1 else X, "new")
        if len(X) == 0:
            raise LinregError("The new data has no rows.")
        if self.constant is not None and X.shape[1] == len(needed):
            X = np.insert(X, self.constant, 1.0, axis=1)
        elif X.shape[1] != len(self.names):
            raise _wrong_width(self.names, self.constant, X.shape[1])
        return X, pd.RangeIndex(len(X)) if rows is None else rows


def _wrong_width(names: tuple[str, ...], constant: int | None, given: int) -> LinregError:
    needed = listing(name for j, name in enumerate(names) if j != constant)
    return LinregError(
        f"Each new case needs one value for each predictor ({needed}), but {given} were given. A "
        "column for the intercept may hold only ones."
    )
