"""Put results in a data frame."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from linreg_teach.arithmetic import Array


def table(columns: Mapping[str, Array], rows: Any) -> pd.DataFrame:
    """A frame of its own copy of these columns. `rows` is an index or a list of names."""
    return labelled(np.array(list(columns.values())).T, rows, columns)


def labelled(values: Array, rows: Any, columns: Iterable[str]) -> pd.DataFrame:
    """A frame that takes over a matrix which nobody else holds."""
    index = rows if isinstance(rows, pd.Index) else _index(tuple(rows))
    return pd.DataFrame(values, index.view(), _index(tuple(columns)).view(), copy=False)


def series(values: Array, names: Iterable[str], title: str) -> pd.Series:
    """The same for a vector."""
    return pd.Series(values, _index(tuple(names)).view(), name=title, copy=False)


@lru_cache(maxsize=64)
def _index(names: tuple[str, ...]) -> pd.Index:
    """Making an index of text takes pandas as long as a small fit, so it is remembered."""
    return pd.Index(names)
