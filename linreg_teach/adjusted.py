"""An analysis of variance that does not depend on the order of the terms."""

import numpy as np
import pandas as pd

from linreg_teach.arithmetic import Array, divide, norm
from linreg_teach.design import Columns
from linreg_teach.distributions import f_p_value
from linreg_teach.errors import LinregError
from linreg_teach.factorisation import Factorisation
from linreg_teach.model import Fit, require_single


def adjusted_anova(fit: Fit) -> pd.DataFrame:
    """What each term adds to all the others, apart from the interactions that contain it.

    These are the "type II" sums of squares of `Anova` in R's package car. They depend neither on
    the order of the terms nor on the contrasts, and they need not add up to TSS.

    Returns:
        A table laid out like that of `anova`. A term that adds no dimension has df 0 and no test.
    """
    require_single(fit, "An ANOVA table")
    if fit.centred and fit.intercept is None:
        raise LinregError(
            "The constant is hidden among this model's terms, and would be tested with them. "
            "Fit the same model with an intercept."
        )
    terms = term_columns(fit)
    if fit.dropped_columns:
        gains = [_gain_by_refitting(fit, *columns) for columns in terms.values()]
    else:
        coordinates = fit.deviations @ fit.Q
        gains = [_gain(fit, coordinates, *columns) for columns in terms.values()]
    df = np.array([*map(len, gains), fit.df_resid])
    lengths = np.array([norm(np.append(gain, 0)) for gain in gains])
    lengths[lengths <= fit.rounding / (fit.n**0.5 if fit.sigma else 1)] = 0
    sum_sq = np.append(lengths, fit.solution.length) ** 2
    f = np.append(divide(fit.in_sigmas(lengths) ** 2, df[:-1]), np.nan)
    table = {"df": df, "sum_sq": sum_sq, "mean_sq": divide(sum_sq, df), "f": f}
    return pd.DataFrame(table | {"p_value": f_p_value(f, df, fit.df_resid)}, [*terms, "Residuals"])


def term_columns(fit: Fit) -> dict[str, tuple[list[int], list[int]]]:
    """For each term, its own columns and those of the interactions that contain it."""
    columns: dict[str, list[int]] = {}
    for j, term in enumerate(fit.design.terms):
        if j != fit.design.constant:
            columns.setdefault(term, []).append(j)
    if isinstance(fit.design.coding, Columns):
        return {term: (own, []) for term, own in columns.items()}
    coded = fit.design.coding.terms  # type: ignore[attr-defined]
    parts = dict(zip(columns, ({part for part, _ in term} for term in coded), strict=True))
    return {
        term: (own, [j for other in columns if parts[term] < parts[other] for j in columns[other]])
        for term, own in columns.items()
    }


def _gain(fit: Fit, coordinates: Array, own: list[int], above: list[int]) -> Array:
    """The coordinates of y in the directions that a term adds.

    In the basis Q, row j of T is orthogonal to every column of X but the j-th.
    """
    return (coordinates @ np.linalg.qr(fit.qr.T[above + own].T).Q)[len(above) :]


def _gain_by_refitting(fit: Fit, own: list[int], above: list[int]) -> Array:
    """The same when columns are dependent, so that a dropped one may stand in for the term."""
    rest = [j for j in range(len(fit.design.names)) if j not in {*own, *above}]
    constant = None if fit.design.constant is None else rest.index(fit.design.constant)
    qr = Factorisation(fit.design.X[:, rest + own], fit.weights, constant)
    return (fit.deviations @ qr.Q)[np.array(qr.order, int) >= len(rest)]
