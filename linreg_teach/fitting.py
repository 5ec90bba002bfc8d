"""Fit a linear model by least squares, to one response or to many."""

from typing import Any

import numpy as np
import pandas as pd

from linreg_teach import inputs
from linreg_teach.arithmetic import Array, read_only
from linreg_teach.design import Design, from_arrays
from linreg_teach.errors import LinregError, listing
from linreg_teach.factorisation import Factorisation
from linreg_teach.model import Fit
from linreg_teach.solver import solve


def ols(
    X: Any,
    y: Any = None,
    *,
    data: Any = None,
    intercept: bool = True,
    weights: Any = None,
    missing: str = "raise",
    singular: str = "raise",
) -> Fit:
    """Fit y = Xβ + ε by least squares: `ols(X, y)` or `ols("y ~ x + group", data)`.

    Formulas follow R. `a:b` is an interaction, `a*b` is `a + b + a:b`, `0 +` removes the
    intercept, a dot stands for all other columns, and arithmetic goes inside `I(...)`. A name
    with spaces goes in backticks. The functions are `log`, `exp`, `sqrt` and the like, anything
    in `np`, and `poly`, `center`, `scale`, `bs`, `cr` and `cc`, which remember their constants
    for prediction. A formula is run as Python code, so take one only from a source you trust.

    Text, truth values, categoricals and `C(x)` are factors. Each level is compared with the
    first, except that an ordered categorical gets polynomial contrasts, as in R. To choose,
    write `C(g, contr.sum)`, `C(g, contr.treatment("b"))` or `C(g, levels=["b", "a"])`.

    Args:
        X: The predictors, with a row for each case, or a formula. The design may have up to
            5,000 columns and 10⁹ entries.
        y: The response, or the data frame of a formula. Labelled rows are matched by label.
        data: Another way to pass the data frame of a formula.
        intercept: Whether to put a column of ones first. One that X already has serves instead.
        weights: Positive weights w with Var εᵢ = σ²/wᵢ, or with a formula a column's name.
        missing: "raise" to refuse missing values, or "drop" to leave their rows out.
        singular: "raise" to refuse a column that is a combination of earlier ones, or "drop"
            to leave it out. It then has no entry in `names` or `coef`.

    Returns:
        The fit.

    Raises:
        LinregError: If the data can't be read or don't determine the coefficients.

    Example:
        >>> lt.ols([1, 2, 3, 4], [3, 5, 6, 9]).coef.round(2)
        array([1. , 1.9])
    """
    inputs.check_option("intercept", intercept, (True, False))
    inputs.check_option("missing", missing, ("raise", "drop"))
    second = y if data is None or not isinstance(X, str) else data
    if second is None or isinstance(y, str) or (y is not None and data is not None):
        raise LinregError(
            'Call ols(X, y) with a response that holds numbers, or ols("y ~ x", data) with the '
            "formula first and a table second."
        )
    if isinstance(X, str):
        from linreg_teach.formula import from_formula  # formulaic is slow to import

        design, y = from_formula(X, second, bool(intercept), weights, missing)
    else:
        design, y = from_arrays(X, y, bool(intercept), weights, missing)
    return fit_response(design, factorise(design, singular), y)


def ols_many(
    X: Any, Y: Any, *, intercept: bool = True, weights: Any = None, singular: str = "raise"
) -> Fit:
    """Fit many responses to one design, which is factorised only once.

    Args:
        X: The predictors as for `ols`, or a fit whose design and weights are to be reused.
        Y: The responses, one in each row: reps × n.
        intercept: As for `ols`.
        weights: As for `ols`.
        singular: As for `ols`.

    Returns:
        A batch: a fit in which whatever depends on the response has a leading axis.
    """
    design, qr = prepare(X, intercept, weights, singular)
    if isinstance(Y, list) and inputs.is_table(Y):
        Y = pd.DataFrame(Y)
    if isinstance(Y, pd.DataFrame) and design.labels is not None:
        Y = Y.iloc[:, _match_columns(Y, design)]
    Y = inputs.finite(Y, "Y")
    if Y.ndim != 2 or Y.shape[1] != len(design.X):
        raise LinregError(
            f"`Y` must have one response in each row, so its shape must be (reps, "
            f"{len(design.X)}), not {Y.shape}."
        )
    return fit_response(design, qr, Y.copy())


def _match_columns(Y: pd.DataFrame, design: Design) -> np.ndarray:
    """The column of Y that belongs to each case."""
    places = pd.Series(range(Y.shape[1]), Y.columns)
    return inputs.per_row(places, "Y.T", len(design.X), design.labels).astype(int)


def refit(fit: Fit, y: Any) -> Fit:
    """Fit the design of an earlier fit to another response."""
    y = inputs.finite(inputs.per_row(y, "y", fit.n, fit.design.labels), "y")
    return fit_response(fit.design, fit.qr, y)


def prepare(X: Any, intercept: bool, weights: Any, singular: str) -> tuple[Design, Factorisation]:
    """Read and factorise a design that has no response yet, or take that of a fit."""
    inputs.check_option("intercept", intercept, (True, False))
    if isinstance(X, str):
        raise LinregError("To use a formula here, fit it with lt.ols and pass that fit as X.")
    if not isinstance(X, Fit):
        design = from_arrays(X, None, bool(intercept), weights, "raise")[0]
        return design, factorise(design, singular)
    if weights is not None or (not intercept and X.intercept is not None):
        raise LinregError("A fit brings its own intercept and weights. Pass predictors instead.")
    return X.design, X.qr


def fit_response(design: Design, qr: Factorisation, y: Array) -> Fit:
    """Solve for a response that has been checked and that nobody else holds."""
    return Fit(design, qr, read_only(y), solve(qr, y))


def factorise(design: Design, singular: str) -> Factorisation:
    """Factorise the design, and refuse dependent columns unless they are to be dropped."""
    inputs.check_option("singular", singular, ("raise", "drop"))
    n, p = design.X.shape
    if n < p and singular == "raise":
        raise LinregError(
            f"{n:,} cases can't determine {p:,} coefficients. Use fewer predictors or more "
            "cases, and check that each row of the data is one case."
        )
    qr = Factorisation(design.X, design.weights, design.constant)
    if qr.relations and design.weights is not None:
        unweighted = Factorisation(design.X, None, design.constant)
        if len(unweighted.kept) > len(qr.kept):
            raise LinregError(
                f"The weights run from {design.weights.min():g} to {design.weights.max():g}, so a "
                "few cases swamp the rest and can't determine the coefficients. Check the weights."
            )
    if qr.relations and (singular == "raise" or not qr.kept):
        raise LinregError(f'{dependence(qr, design.names)} Remove it, or pass singular="drop".')
    return qr


def dependence(qr: Factorisation, names: tuple[str, ...]) -> str:
    """Say in words why the first dependent column adds nothing."""
    j = next(iter(qr.relations))
    others = qr.involved(j)
    if not others or others == [qr.constant]:
        value = qr.X[0, j]
        why = "can't be told from the intercept" if value else "has no effect to estimate"
        return f"`{names[j]}` is always {value:g}, so it {why}."
    kind = "multiple" if len(others) == 1 else "linear combination"
    return (
        f"`{names[j]}` is a {kind} of {listing(names[k] for k in others)}, so their effects "
        "can't be told apart."
    )
