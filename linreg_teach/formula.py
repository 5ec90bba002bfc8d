"""Build a design from a formula and a data frame, with R's names, order and contrasts."""

import re
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, product
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from linreg_teach import inputs
from linreg_teach.arithmetic import Array, read_only
from linreg_teach.design import DROP_ADVICE, INTERCEPT, NEW_ADVICE, Design, check_size, new_table
from linreg_teach.errors import LinregError
from linreg_teach.formula_factors import (
    Factor,
    Groups,
    check_not_numbers,
    check_spelling,
    is_boolean,
)
from linreg_teach.formula_parts import columns_in, evaluate, read_column
from linreg_teach.formula_syntax import label, parse

#: Each part of a term, and whether it is a factor coded by contrasts and not by indicators.
Term = tuple[tuple[str, bool], ...]


def from_formula(
    formula: str, data: Any, intercept: bool, weights: Any, missing: str
) -> tuple[Design, Array]:
    """Read a formula, its data and weights into a design and a copy of the response."""
    table = inputs.frame(data, "data")
    parsed = parse(formula, tuple(table.columns))
    check_size(len(table), 1)
    parts = list(dict.fromkeys(part for term in parsed.terms for part in term))
    needed = list(dict.fromkeys(c for part in parts for c in columns_in(part, table.columns)))
    used = dict.fromkeys(columns_in(parsed.response, table.columns) + needed)
    columns = {name: read_column(table[name]) for name in used}
    weights = read_weights(weights, table)

    # Rows go first for gaps in the data, then for gaps that the formula makes, as log(-1) does.
    advice = None if missing == "drop" else DROP_ADVICE
    rows, kept = table.index, np.ones(len(table), dtype=bool)
    gone = _incomplete(columns | ({} if weights is None else {"weights": weights}), rows, advice)
    while True:
        if gone.any():
            kept[kept] = ~gone
            rows, weights = rows[~gone], None if weights is None else weights[~gone]
            columns = {name: column[~gone] for name, column in columns.items()}
            check_size(len(rows), 1)
        states: dict[str, Any] = {part: {} for part in [parsed.response, *parts]}
        values = {part: evaluate(part, columns, states[part], len(rows)) for part in states}
        gone = _incomplete({k: v for k, v in values.items() if k not in columns}, rows, advice)
        if not gone.any():
            break

    factors = {}
    for part in parts:
        if isinstance(values[part], Groups):
            if part in columns and not isinstance(table[part].dtype, pd.CategoricalDtype):
                check_not_numbers(part, columns[part], rows)
                check_spelling(part, columns[part])
            factors[part] = Factor.learn(label(part), values[part])
            if 2 < len(rows) == len(factors[part].levels):
                raise LinregError(
                    f"`{label(part)}` is different in every row, so as a factor it would fit "
                    "each row by itself. Leave it out, or convert it to numbers."
                )
    y = _response(values[parsed.response], label(parsed.response), rows)
    intercept = intercept and parsed.intercept
    coding = Formula(
        intercept,
        _choose_contrasts(parsed.terms, factors, intercept),
        factors,
        {part: states[part] for part in parts},
    )
    X, names, terms = coding.build(values, len(rows))
    for name in needed:  # keep a private copy of each predictor, unless X is one already
        in_X = (name,) in parsed.terms and name not in factors and name in names
        coding.data[name] = read_only(X[:, names.index(name)] if in_X else columns[name].copy())
    constant, dropped = 0 if intercept else None, tuple(table.index[~kept])
    response = label(parsed.response)
    return Design(X, names, terms, constant, coding, response, weights, rows, dropped), y


def read_weights(weights: Any, table: pd.DataFrame) -> Array | None:
    """Read weights that are given as numbers or as the name of a column."""
    if isinstance(weights, str):
        if weights not in table.columns:
            raise LinregError(f"The data has no column `{weights}` to take the weights from.")
        weights = table[weights]
    return None if weights is None else inputs.per_row(weights, "weights", len(table), table.index)


def _response(value: Any, name: str, rows: pd.Index) -> Array:
    if isinstance(value, Groups):
        cells = pd.Series(np.asarray(value.values), rows)
        if not is_boolean(value.values):
            inputs.numbers(cells, name)  # names the cell that is not a number, if there is one
            raise LinregError(f"The response `{name}` is categorical. It must be numbers.")
        value = cells
    return inputs.vector(value, name).copy()


def _incomplete(values: dict[str, Any], rows: pd.Index, advice: str | None) -> np.ndarray:
    """Find, or refuse, the rows where numbers or the names of groups are missing."""
    gone = np.zeros(len(rows), dtype=bool)
    for name, value in values.items():
        value, hint = value.values if isinstance(value, Groups) else value, advice
        if isinstance(value, pd.Categorical):
            blank = [isinstance(v, str) and not v.strip() for v in value.categories]
            value = np.where([*blank, True], np.nan, 0.0)[value.codes]  # code -1 is missing
            hint = advice and f'{advice} Note that pd.read_csv takes "None" and "NA" for gaps.'
        column = value if value.ndim == 1 else np.abs(value).max(axis=1)
        gone |= inputs.incomplete_rows({label(name): column}, rows, hint)
    return gone


def _choose_contrasts(
    terms: tuple[tuple[str, ...], ...], factors: dict[str, Factor], intercept: bool
) -> tuple[Term, ...]:
    """Code a factor by contrasts when the model already holds its term without that factor."""
    spanned: set[frozenset[str]] = {frozenset()} if intercept else set()
    coded = []
    for term in terms:
        whole = frozenset(term)
        coded.append(tuple((part, part in factors and whole - {part} in spanned) for part in term))
        in_full = [part for part, reduced in coded[-1] if part in factors and not reduced]
        for size in range(min(len(in_full), 3) + 1):
            spanned.update(whole - set(some) for some in combinations(in_full, size))
    return tuple(coded)


@dataclass(frozen=True, eq=False)
class Formula:
    """The coding of a model that was given as a formula, fixed by the data of its fit."""

    intercept: bool
    terms: tuple[Term, ...]
    factors: dict[str, Factor]
    states: dict[str, dict[str, Any]]
    data: dict[str, Any] = field(default_factory=dict)

    def predictors(self, X: Array) -> dict[str, Any]:
        """The columns of the data that the right side of the formula reads."""
        return self.data

    def groups(self) -> list[str]:
        """The columns that name groups, by their type or because of C(...)."""
        declared = lambda name: any(
            re.match(rf"(C|factor)\({re.escape(name)}[,)]", label(part)) for part in self.factors
        )
        return [k for k, v in self.data.items() if isinstance(v, pd.Categorical) or declared(k)]

    def build(self, values: dict[str, Any], n: int) -> tuple[Array, tuple[str, ...], Any]:
        """The design matrix, and the name and the term of each column."""
        width = lambda part, reduced: (
            len(self.factors[part].levels) - reduced
            if part in self.factors
            else values[part].shape[1]
        )
        check_size(n, self.intercept + sum(prod(width(*p) for p in term) for term in self.terms))
        codes = {part: factor.codes(values[part].values) for part, factor in self.factors.items()}

        def columns_of(part: str, reduced: bool) -> list[tuple[str, Array, Any]]:
            """Each column as a name, a source, and the places to read in that source."""
            if part in self.factors:
                names, matrix = self.factors[part].coding(reduced)
                return [(name, matrix[:, j], codes[part]) for j, name in enumerate(names)]
            k = values[part].shape[1]
            names = [label(part) + (str(j + 1) if k > 1 else "") for j in range(k)]
            return [(name, values[part][:, j], ...) for j, name in enumerate(names)]

        plan: list[tuple[str, Any]] = [(INTERCEPT, ())] if self.intercept else []
        for term in self.terms:
            title = ":".join(label(part) for part, _ in term)
            choices = product(*(columns_of(*part) for part in reversed(term)))
            plan += [(title, pieces[::-1]) for pieces in choices]  # the first part varies fastest
        X = np.empty((n, len(plan)), order="F")
        with np.errstate(over="ignore"):
            for column, (_, pieces) in zip(X.T, plan, strict=True):
                column[:] = pieces[0][1][pieces[0][2]] if pieces else 1
                for _, source, places in pieces[1:]:
                    column *= source[places]
                if len(pieces) > 1:
                    inputs.finite(column, ":".join(piece[0] for piece in pieces))
        names = tuple(":".join(piece[0] for piece in pieces) or title for title, pieces in plan)
        return X, names, tuple(title for title, _ in plan)

    def encode(self, new: Any) -> tuple[Array, pd.Index]:
        """Code new cases with the levels and constants that the fit learned."""
        table = new_table(new, list(self.data))
        if self._not_row_by_row:
            raise LinregError(
                f"`{label(self._not_row_by_row[0])}` depends on the other rows of the data, so it "
                "would change its meaning on new data. Use center(x) or scale(x), which remember "
                "their constants, or compute the column before fitting."
            )
        columns = {
            name: read_column(table[name])
            if isinstance(old, pd.Categorical)
            else inputs.numbers(table[name], name)
            for name, old in self.data.items()
        }
        _incomplete(columns, table.index, NEW_ADVICE)
        values = {part: self._evaluate(part, columns, len(table)) for part in self.states}
        _incomplete({k: v for k, v in values.items() if k not in columns}, table.index, NEW_ADVICE)
        for part, value in values.items():
            if part in self.factors and not isinstance(value, Groups):
                values[part] = Groups(pd.Categorical(value[:, 0]))
        return self.build(values, len(table))[0], table.index

    def _evaluate(self, part: str, columns: dict[str, Any], n: int) -> Any:
        return evaluate(part, columns, deepcopy(self.states[part]), n)

    @cached_property
    def _not_row_by_row(self) -> list[str]:
        """Parts like x - x.mean(), which would mean something else on new data."""
        return [part for part in self.states if part not in self.data and self._reads_others(part)]

    def _reads_others(self, part: str) -> bool:
        """Whether a few rows, the extreme ones among them, get other values when taken alone."""
        n = len(next(iter(self.data.values())))
        plain = lambda v: np.asarray(v.values) if isinstance(v, Groups) else v
        value = self._evaluate(part, self.data, n)
        whole, order = (
            plain(value),
            value.values.codes if isinstance(value, Groups) else value[:, 0],
        )
        for i in {0, n // 2, n - 1, order.argmin(), order.argmax()}:
            row = {name: column[i : i + 1] for name, column in self.data.items()}
            try:
                alone = plain(self._evaluate(part, row, 1))[0]
            except LinregError:
                return True
            if isinstance(value, Groups):
                if alone != whole[i]:
                    return True
            elif not np.allclose(alone, whole[i], rtol=1e-14, atol=1e-9 * np.ptp(whole)):
                return True
        return False
