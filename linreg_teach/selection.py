"""Score every model that can be made from the terms of a fit."""

from itertools import combinations

import numpy as np
import pandas as pd

from linreg_teach.adjusted import term_columns
from linreg_teach.errors import LinregError
from linreg_teach.fitting import ols
from linreg_teach.likelihood import aic, bic
from linreg_teach.model import Fit, require_single
from linreg_teach.residuals import press

MAX_TERMS = 15  # 32,768 fits


def all_subsets(fit: Fit) -> pd.DataFrame:
    """Fit each subset of the terms to the same cases and weights, and score it.

    The intercept is always kept, a factor goes in or out whole, and an interaction is kept only
    together with the terms that it contains. The p-values and intervals of a model chosen from
    this table do not allow for the choice.

    Args:
        fit: The largest model, with an intercept and at most 15 terms.

    Returns:
        A row for each model, labelled like "x + z", with those of fewest terms first. The columns
        are p, rss, cp, aic, bic and press. Mallows' cp is RSS / σ̂² − n + 2p, with σ̂ from the
        largest model. If that model fits exactly, cp is NaN. So is press at a leverage of 1.
    """
    require_single(fit, "A table of subsets")
    if fit.intercept is None:
        raise LinregError("Subsets are built up from the intercept, so fit a model that has one.")
    terms = term_columns(fit)
    if len(terms) > MAX_TERMS:
        raise LinregError(
            f"The model has {len(terms):,} terms, and each one doubles the number of subsets. "
            f"The limit is {MAX_TERMS}. Choose fewer candidates, or keep them all with lt.ridge."
        )
    sigma = fit.sigma if fit.solution.length else np.nan
    labels, rows = [], []
    for size in range(len(terms) + 1):
        for chosen in combinations(terms, size):
            columns = [j for term in chosen for j in terms[term][0]]
            above_the_rest = (above for term, (_, above) in terms.items() if term not in chosen)
            if all(map(set(columns).isdisjoint, above_the_rest)):
                labels.append(" + ".join(chosen) or "1")
                rows.append(_scores(fit, columns, sigma))
    return pd.DataFrame(rows, pd.Index(labels, name="terms"))


def _scores(full: Fit, columns: list[int], sigma: float) -> dict[str, float]:
    X = full.design.X[:, np.array([full.design.constant, *columns])]
    fit = ols(X, full.y, weights=full.weights, singular="drop")
    length = fit.solution.length
    return {
        "p": fit.rank,
        "rss": float(length**2),
        "cp": float((length / sigma) ** 2 - fit.n + 2 * fit.rank),
        "aic": float(aic(fit)),
        "bic": float(bic(fit)),
        "press": float(press(fit)),
    }
