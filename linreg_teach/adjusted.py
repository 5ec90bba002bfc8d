"""An analysis of variance that does not depend on the order of the terms."""

import numpy as np
import pandas as pd

from linreg_teach.arithmetic import Array
from linreg_teach.design import Columns
from linreg_teach.errors import LinregError
from linreg_teach.factorisation import DEPENDENT, Factorisation
from linreg_teach.ftests import anova_table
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
    coordinates, tied = fit.deviations @ fit.Q, _tied_columns(fit.qr)
    gains = {
        term: _gain(fit, coordinates, own, above)
        if tied.isdisjoint(own + above)
        else _gain_by_refitting(fit, own, above)
        for term, (own, above) in term_columns(fit).items()
    }
    return anova_table(fit, gains)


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


def _tied_columns(qr: Factorisation) -> set[int]:
    """The columns with any part, however small, in a relation among the columns."""
    tied = set(qr.relations)
    for j, recipe in qr.relations.items():
        tied.update(np.flatnonzero(np.abs(recipe) * qr.lengths > DEPENDENT * qr.lengths[j]))
    return tied


def _gain(fit: Fit, coordinates: Array, own: list[int], above: list[int]) -> Array:
    """The coordinates of y in the directions that a term adds.

    In the basis Q, row j of T is orthogonal to every column of X but the j-th.
    """
    rows = fit.qr.T[np.searchsorted(fit.qr.kept, above + own)]
    return (coordinates @ np.linalg.qr(rows.T).Q)[len(above) :]


def _gain_by_refitting(fit: Fit, own: list[int], above: list[int]) -> Array:
    """The same when columns are dependent, so that a dropped one may stand in for the term."""
    rest = sorted(set(range(len(fit.design.names))) - {*own, *above})
    constant = None if fit.design.constant is None else rest.index(fit.design.constant)
    qr = Factorisation(fit.design.X[:, rest + own], fit.weights, constant)
    return (fit.deviations @ qr.Q)[np.array(qr.order, int) >= len(rest)]
