"""Read what a user passes in as floats, or say exactly what is wrong with it."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from linreg_teach.arithmetic import Array
from linreg_teach.errors import LinregError, listing, which_rows

LARGEST = 1e250  # leaves room for sums and for the extra-precise products
OPTIONS = (str, int, np.bool_, type(None))
DATES = ("date", "datetime", "time", "timedelta", "period")  # as pandas calls them
LABELLED = (pd.Series, pd.DataFrame)


def numbers(values: Any, name: str) -> Array:
    """Read an array, list or pandas object as floats, with NaN where a value is missing.

    The result may share memory with the input.
    """
    if type(values) is np.ndarray and values.dtype == float:
        return values
    if type(values) is float or (type(values) is int and abs(values) < 2**53):
        return np.array(values, float)
    if isinstance(values, pd.DataFrame):
        columns = [numbers(column, str(label)) for label, column in values.items()]
        return np.array(columns).reshape(values.shape[::-1]).T
    if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype):
        raise LinregError(
            f"`{name}` is categorical, but numbers are needed here. A formula such as "
            '"y ~ x + group" codes a categorical predictor for you.'
        )
    if (
        isinstance(values, pd.Series)
        and not isinstance(values.dtype, np.dtype)
        and values.dtype.kind in "fiub"
    ):
        return values.to_numpy(dtype=float, na_value=np.nan)
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), np.nan, numbers(values.data, name))
    try:
        plain = isinstance(values, pd.Series) and isinstance(values.dtype, np.dtype)
        array = np.asarray(values.values if plain else values)
    except ValueError:
        raise LinregError(f"The rows of `{name}` are not all of the same length.") from None
    kind = array.dtype.kind
    if kind in "iu" and array.size:
        _check_digits(int(array.min()), int(array.max()), name)
    if kind in "fiub":
        return array.astype(float, copy=False)
    if kind in "mM" or pd.api.types.infer_dtype(array.ravel()) in DATES:
        raise LinregError(
            f"`{name}` holds dates or durations, which have no natural unit. Turn them into "
            "numbers first, for example with (dates - dates.min()).dt.days, or into the names of "
            "groups, as dates.dt.month_name() does."
        )
    if array.ndim == 0:
        raise LinregError(f"`{name}` must hold real numbers, but it is {values!r:.60}.")
    cells = np.asarray(values, dtype=object)
    cells = np.where(pd.isna(cells), np.nan, cells)
    types = set(map(type, cells.flat))
    if others := {t for t in types if not issubclass(t, Real | Decimal | np.bool_)}:
        wrong = [i for i, v in enumerate(cells.flat) if type(v) in others]
        # In a column read from a file every cell is text. Point at one that is not a number.
        texts = [v if isinstance(v, str) else "" for v in cells.flat[wrong]]
        at = wrong[pd.isna(pd.to_numeric(texts, errors="coerce")).argmax()]
        row = np.unravel_index(at, cells.shape)[0]
        label = values.index[row] if isinstance(values, pd.Series) else row
        raise LinregError(
            f"`{name}` must hold real numbers, but row {label} has {cells.flat[at]!r:.60}. "
            "Correct that value, convert numbers stored as text with pd.to_numeric, or use a "
            'formula such as "y ~ C(group)" for a predictor that names groups.'
        )
    try:
        return cells.astype(float)
    except OverflowError:
        raise LinregError(f"`{name}` has a value too large to compute with. Rescale it.") from None


def _check_digits(low: int, high: int, name: str) -> None:
    """Refuse whole numbers so long that floats would blur the differences between them."""
    size = max(high, -low)
    if size > 2**53 and 0 < high - low < 1e6 * math.ulp(size):
        raise LinregError(
            f"`{name}` has whole numbers such as {high}, which differ only in digits that floats "
            "can't hold. Subtract the smallest from them all first."
        )


def all_finite(array: Array) -> bool:
    """Whether no value is missing, infinite or too large to compute with."""
    flat = array.ravel("K")
    return math.isfinite(np.vdot(flat, flat)) or bool(np.abs(flat).max() <= LARGEST)


def finite(values: Any, name: str) -> Array:
    """Read numbers among which none may be missing or infinite."""
    array = numbers(values, name)
    if array.size == 0:
        raise LinregError(f"`{name}` is empty.")
    if not all_finite(array):
        raise LinregError(f"`{name}` has a value that is missing, infinite or over {LARGEST:g}.")
    return array


def vector(values: Any, name: str) -> Array:
    """Read one number for each case. A single column counts as a vector."""
    array = numbers(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise LinregError(
            f"`{name}` must have one number for each case, but its shape is {array.shape}."
        )
    return array


def frame(data: Any, name: str) -> pd.DataFrame:
    """Read a data frame, a mapping of columns or a list of records, with distinct names."""
    if not isinstance(data, pd.DataFrame):
        if not is_table(data):
            raise LinregError(
                f"`{name}` must be a data frame or a dict of columns, not {type(data).__name__}."
            )
        try:
            one_row = isinstance(data, Mapping) and all(map(np.isscalar, data.values()))
            data = pd.DataFrame([data] if one_row else data)
        except (ValueError, TypeError) as error:
            raise LinregError(f"`{name}` can't be read as a table: {error}.") from None
    given = data.columns.tolist()
    names = list(map(str, given))
    check_distinct(names, f"`{name}` has more than one column called")
    return data if names == given else data.set_axis(names, axis=1)


def check_distinct(names: Sequence[str], complaint: str) -> None:
    """Refuse names that repeat."""
    if len(set(names)) < len(names):
        twice = [name for name, count in Counter(names).items() if count > 1]
        raise LinregError(f"{complaint} {listing(twice)}. Give each column its own name.")


def is_table(data: Any) -> bool:
    """Whether the columns of the data have names."""
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    if isinstance(data, list):
        return bool(data) and isinstance(data[0], Mapping | pd.Series)
    return isinstance(data, pd.DataFrame | Mapping)


def row_labels(*inputs: Any) -> pd.Index | None:
    """The row labels of the first input that has any."""
    for item in inputs:
        if isinstance(item, LABELLED):
            return item.index
    return None


def per_row(values: Any, name: str, n: int, rows: pd.Index | None) -> Array:
    """Copy one number for each of n rows, matching by label where both sides have labels."""
    array, own = vector(values, name), row_labels(values)
    if len(array) != n:
        raise LinregError(f"`{name}` has {len(array):,} values, but there are {n:,} rows.")
    if own is None or rows is None or own.equals(rows):
        return array.copy()
    if own.is_unique and rows.is_unique and (position := own.get_indexer(rows)).min() >= 0:
        return array[position]
    raise LinregError(
        f"The row labels of `{name}` don't match those of the predictors one for one. Take both "
        "from the same data frame or, if the rows are in the same order, use .to_numpy()."
    )


def per_coefficient(values: Any, name: str, names: Sequence[str], fill: bool = False) -> Array:
    """Read numbers whose last axis runs over the coefficients, matching by label if labelled.

    With `fill`, a coefficient that labelled values leave out counts as 0.
    """
    if isinstance(values, pd.Series):
        values = values.to_dict() if values.index.is_unique else values.to_frame().T
    if is_table(values):
        records = [values] if isinstance(values, Mapping) else values
        if isinstance(records, list):
            records = [dict.fromkeys(names if fill else (), 0) | dict(r) for r in records]
        table = frame(records, name)
        positions(list(table.columns), names)
        if not fill and (absent := [n for n in names if n not in table.columns]):
            raise LinregError(f"`{name}` has no value for {listing(absent)}.")
        array = finite(table.reindex(columns=names, fill_value=0), name)
        return array[0] if isinstance(values, Mapping) else array
    array = np.atleast_1d(finite(values, name))
    if array.shape[-1] != len(names) or array.ndim > 2:
        raise LinregError(
            f"`{name}` needs {len(names)} numbers, one each for {listing(names)}, but its shape "
            f"is {array.shape}."
        )
    return array


def positions(which: Any, names: Sequence[str]) -> list[int]:
    """Find one coefficient or several, given by name or by position."""
    found = []
    for item in which if np.iterable(which) and not isinstance(which, str) else [which]:
        if isinstance(item, str) and item in names:
            found.append(names.index(item))
        elif is_integer(item) and -len(names) <= item < len(names):
            found.append(int(item) % len(names))
        else:
            raise LinregError(f"There is no coefficient {item!r}. They are {listing(names)}.")
    if not found or len(set(found)) < len(found):
        raise LinregError("Name at least one coefficient, and each only once.")
    return found


def incomplete_rows(columns: Mapping[str, Array], rows: pd.Index, advice: str | None) -> np.ndarray:
    """Mark the rows with a missing value, or refuse them with `advice` if that is given."""
    incomplete = np.zeros(len(rows), dtype=bool)
    for name, column in columns.items():
        if all_finite(column):
            continue
        if (huge := np.abs(column) > LARGEST).any():
            raise LinregError(
                f"`{name}` is infinite, or over {LARGEST:g} in size, in "
                f"{which_rows(rows[huge])}. Correct the data or the transformation."
            )
        gaps = np.isnan(column)
        if advice is not None:
            raise LinregError(
                f"`{name}` is missing or undefined in {which_rows(rows[gaps])}. {advice}"
            )
        incomplete |= gaps
    return incomplete


def is_integer(value: object) -> bool:
    """Whether the value is a whole number and not a truth value."""
    return isinstance(value, Integral) and not isinstance(value, bool)


def check_option(name: str, value: object, allowed: Collection[object]) -> None:
    """Refuse a value that is not one of those allowed."""
    if not isinstance(value, OPTIONS) or value not in allowed:
        choices = ", ".join(map(repr, allowed))
        raise LinregError(f"`{name}` must be one of {choices}, not {value!r:.60}.")


def check_level(level: float) -> float:
    """Refuse a confidence level that is not strictly between 0 and 1."""
    if not isinstance(level, Real) or not 0 < level < 1:
        raise LinregError(f"`level` must be between 0 and 1, such as 0.95 for 95%, not {level!r}.")
    return float(level)


def positive(values: Any, name: str) -> Array:
    """Read numbers that must all be above zero."""
    array = finite(values, name)
    if array.min() <= 0:
        raise LinregError(f"`{name}` must be positive, but {array.min():g} was given.")
    return array


def generator(seed: Any) -> np.random.Generator:
    """A random generator from a seed, or the generator that was given."""
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError):
        raise LinregError(f"`seed` must be a whole number from 0 up, not {seed!r}.") from None
