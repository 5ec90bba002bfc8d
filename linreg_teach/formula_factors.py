"""Factors in a formula: their levels, and the columns that code them."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from formulaic.transforms.contrasts import (
    Contrasts,
    CustomContrasts,
    PolyContrasts,
    TreatmentContrasts,
)

from linreg_teach.arithmetic import Array
from linreg_teach.errors import LinregError, listing
from linreg_teach.inputs import finite

MAX_ORDERED = 95  # levels, as in R: beyond that the polynomials lose their digits
NUMBER_LIKE = re.compile(r"\s*[-+−]?[$£€]?[.,]?\d[\d.,\s]*([eE][-+]?\d+)?\s*%?\s*")


class Groups(NamedTuple):
    """Values that name groups, and how they were asked to be coded."""

    values: pd.Categorical
    contrasts: Any = None
    levels: Any = None


def C(values: Any, contrasts: Any = None, *, levels: Any = None) -> Groups:
    """Treat the values as the names of groups, even if they are numbers."""
    return Groups(categorical(values), contrasts, levels)


def categorical(values: Any) -> pd.Categorical:
    """Keep the order of a categorical's levels, and otherwise sort them as a dictionary does."""
    if isinstance(getattr(values, "dtype", None), pd.CategoricalDtype):
        return pd.Categorical(values, copy=True)
    codes, found = pd.factorize(np.asarray(values))
    key = lambda v: (1, v.casefold(), v.swapcase()) if isinstance(v, str) else (0, v)
    levels = pd.Index(found.tolist(), dtype=object)
    return pd.Categorical.from_codes(codes, levels).reorder_categories(sorted(levels, key=key))


def is_boolean(values: pd.Categorical) -> bool:
    """Whether the levels are False and True."""
    return pd.api.types.infer_dtype(values.categories) == "boolean"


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


def check_spelling(name: str, values: pd.Categorical) -> None:
    """Refuse levels that differ only in spaces or capitals, which would split a group in two."""
    seen: dict[str, Any] = {}
    for level in _occurring(values):
        twin = seen.setdefault(" ".join(str(level).casefold().split()), level)
        if twin != level:
            raise LinregError(
                f"`{name}` has both {twin!r} and {level!r}. If they are one group, spell them "
                f"alike, for example with .str.strip().str.lower(). If not, write C({name})."
            )


def _occurring(values: pd.Categorical) -> pd.Index:
    return values.categories[np.bincount(values.codes, minlength=len(values.categories)) > 0]


def _level_names(levels: Any) -> list[str]:
    return [f"{v:.{15 if v % 1 else 16}g}" if isinstance(v, float) else str(v) for v in levels]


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
        levels = _occurring(values)
        if groups.levels is not None:
            levels = pd.Index([v for v in dict.fromkeys(groups.levels) if v in levels])
        if contrasts is None:
            contrasts = PolyContrasts if values.ordered else TreatmentContrasts
        return cls(name, levels, contrasts() if isinstance(contrasts, type) else contrasts)

    def codes(self, values: pd.Categorical) -> np.ndarray:
        """The position of each value among the levels."""
        codes = self.levels.astype(object).get_indexer(values.categories)[values.codes]
        if codes.min() < 0:
            unknown = _level_names(pd.unique(values[codes < 0]))
            raise LinregError(
                f"`{self.name}` has the value {listing(unknown)}, which is not among the levels "
                f"of the fit: {listing(_level_names(self.levels))}."
            )
        return codes

    def coding(self, reduced: bool) -> tuple[list[str], Array]:
        """Column names, and a row for each level: contrasts if reduced, else indicators."""
        names = _level_names(self.levels)
        if not reduced:
            return [self.name + level for level in names], np.eye(len(names))
        if len(names) < 2:
            raise LinregError(
                f"`{self.name}` is always {names[0]}, so there is nothing to compare. Remove it."
            )
        if isinstance(self.contrasts, PolyContrasts) and len(names) > MAX_ORDERED:
            raise LinregError(
                f"`{self.name}` has {len(names):,} ordered levels, and polynomial contrasts allow "
                f"{MAX_ORDERED}. Use C(..., contr.treatment), or treat the levels as numbers."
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
        values = finite(matrix.to_numpy(dtype=float), f"the contrasts of {self.name}")
        return [self.name + suffix for suffix in suffixes], values
