"""The Breusch–Pagan test of whether the variance of the errors changes with some predictors."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from linreg_teach.arithmetic import PerResponse, across, divide, norm
from linreg_teach.design import from_arrays
from linreg_teach.errors import LinregError
from linreg_teach.factorisation import Factorisation
from linreg_teach.inputs import per_row, row_labels
from linreg_teach.model import Fit, centre, require_fit
from linreg_teach.solver import solve


class ChiSquareTest(NamedTuple):
    """The result of a test whose statistic is about χ² in large samples.

    Attributes:
        statistic: The statistic.
        df: Its degrees of freedom.
        p_value: The approximate chance of a statistic at least as large if the hypothesis holds.
    """

    statistic: PerResponse
    df: int
    p_value: PerResponse


def breusch_pagan(fit: Fit, Z: Any = None) -> ChiSquareTest:
    """Test for equal variances by nR², from regressing the squared residuals on 1 and Z.

    This is the studentized form, the default of R's `bptest`, which needs no normality. It is
    NaN if the squared residuals are all equal, as they are in an exact fit.

    Args:
        fit: One fit or a batch. With weights w the residuals are √w·e, so that the test asks
            whether the weights have made the variances equal.
        Z: What the variance may depend on, with a row for each case. By default the fit's own
            columns. A column that adds nothing to the others is not counted in the df.
    """
    require_fit(fit, "The Breusch–Pagan test")
    qr = _variance_design(fit, Z)
    df = len(qr.kept) - 1
    if df == 0:
        raise LinregError(
            "The Breusch–Pagan test needs something that varies, for the variance to depend on. "
            "Pass it as Z."
        )
    if df + 1 == fit.n:
        raise LinregError(f"The Breusch–Pagan test on {df} df needs more than {fit.n} cases.")
    e = divide(fit.weighted_residuals, across(fit.sigma))
    squares = centre(np.nan_to_num(e, copy=False) ** 2, None)
    total, explained = norm(squares), norm(squares - solve(qr, squares).residuals)
    real = total * fit.sigma > 4 * fit.rounding * np.abs(e).max(axis=-1)
    statistic = fit.n * (explained / np.where(real, total, np.nan)) ** 2
    return ChiSquareTest(statistic, df, special.chdtrc(df, statistic))


def _variance_design(fit: Fit, Z: Any) -> Factorisation:
    """The unweighted design of 1 and Z, with its rows in the order of the fit's."""
    if Z is None and fit.weights is None and fit.centred:
        return fit.qr
    try:
        design = from_arrays(fit.X if Z is None else Z, None, True, None, "raise")[0]
    except LinregError as error:
        raise LinregError(f"`Z` can't be read as predictors of the variance. {error}") from None
    places = pd.Series(range(len(design.X)), row_labels(Z))
    labels = None if design.labels is None else fit.design.labels
    order = per_row(places, "Z", fit.n, labels).astype(int)
    return Factorisation(design.X[order], None, design.constant)
