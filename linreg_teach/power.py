"""The chance that a t or F test rejects in the normal model, and the cases needed to reach it.

These describe a study that is being planned, so they take no fit. Give them an effect worth
finding, not the one that was just estimated.
"""

from bisect import bisect_left
from numbers import Real
from typing import Any

import numpy as np
from scipy import special

from linreg_teach import inputs
from linreg_teach.arithmetic import PerResponse, anywhere
from linreg_teach.errors import LinregError

MOST_CASES = 10**9
SMALLEST_ALPHA = 1e-10
LARGEST_NONCENTRALITY = 1e9  # SciPy's series stops converging not far above


def f_power(noncentrality: Any, df1: Any, df2: Any, alpha: float = 0.05) -> PerResponse:
    """The power of an F test: P(F > c) for a non-central F, where c cuts α off the central law.

    Args:
        noncentrality: λ = ‖(H − H₀)Xβ‖² / σ². That is the RSS of the reduced model, when it is
            fitted to the true means, over σ². This and the degrees of freedom may be arrays.
        df1: The number of restrictions tested.
        df2: The residual degrees of freedom, n − p.
        alpha: The level of the test, at least 10⁻¹⁰.
    """
    noncentrality = inputs.finite(noncentrality, "noncentrality")[()]
    if anywhere(noncentrality < 0):
        raise LinregError("`noncentrality` is a squared length, so it can't be negative.")
    return _checked_power(noncentrality, _degrees(df1, "df1"), _degrees(df2, "df2"), alpha)


def t_power(shift: Any, df: Any, alpha: float = 0.05) -> PerResponse:
    """The power of a two-sided t test, counting both tails. It is that of F = T².

    Args:
        shift: δ = βⱼ / (σ √vⱼ), the true coefficient in true standard errors. For two groups of
            m cases it is the difference of means over σ √(2/m). This and `df` may be arrays.
        df: The residual degrees of freedom, n − p.
        alpha: The level of the test, at least 10⁻¹⁰.
    """
    shift = np.minimum(np.abs(inputs.finite(shift, "shift")), 1e100)
    return _checked_power(shift**2, 1, _degrees(df, "df"), alpha)


def sample_size(
    effect: float, *, tested: int, coefficients: int, power: float = 0.8, alpha: float = 0.05
) -> int:
    """The fewest cases in all with which an F test, or a two-sided t test, reaches some power.

    The design is taken to keep its shape as it grows. With equal groups, round the answer up to a
    multiple of their number.

    Args:
        effect: The non-centrality for each case, λ/n, also known as Cohen's f². For two equal
            groups whose means differ by Δ, it is Δ² / (4σ²).
        tested: The number of restrictions tested, which is 1 for a t test.
        coefficients: The number p of coefficients in the full model, with the intercept.
        power: The chance of rejecting that is wanted.
        alpha: The level of the test, at least 10⁻¹⁰.

    Raises:
        LinregError: If more than 10⁹ cases would be needed.
    """
    if not isinstance(effect, Real) or not 0 < effect < np.inf:
        raise LinregError(f"`effect` must be one positive number, λ/n, not {effect!r:.60}.")
    if not (inputs.is_integer(tested) and inputs.is_integer(coefficients)) or not (
        1 <= tested <= coefficients < MOST_CASES
    ):
        raise LinregError(
            "`tested` and `coefficients` must be whole numbers with 1 ≤ tested ≤ coefficients, "
            f"not {tested!r:.30} and {coefficients!r:.30}."
        )
    _check_alpha(alpha)
    if not isinstance(power, Real) or not alpha < power < 1:
        raise LinregError(
            f"`power` must lie between alpha and 1, such as 0.8 for 80%, not {power!r:.60}."
        )

    def enough(n: int) -> bool:
        return bool(_power(n * float(effect), tested, n - coefficients, alpha) >= power)

    too_few, n = int(coefficients), int(coefficients) + 1
    while not enough(n):
        if n == MOST_CASES:
            raise LinregError(f"An effect of {effect} needs more than {MOST_CASES:,} cases.")
        too_few, n = n, min(4 * n, MOST_CASES)
    return bisect_left(range(n), True, too_few + 1, key=enough)


def _check_alpha(alpha: float) -> None:
    if not isinstance(alpha, Real) or not SMALLEST_ALPHA <= alpha < 1:
        raise LinregError(
            f"`alpha` must be from {SMALLEST_ALPHA:g} to below 1, such as 0.05 for 5%, not "
            f"{alpha!r:.60}."
        )


def _degrees(df: Any, name: str) -> PerResponse:
    df = inputs.finite(df, name)[()]
    if anywhere(df < 1) or anywhere(df > MOST_CASES):
        raise LinregError(f"`{name}` counts degrees of freedom: from 1 to {MOST_CASES:,}.")
    return df


def _checked_power(noncentrality: Any, df1: Any, df2: Any, alpha: float) -> PerResponse:
    _check_alpha(alpha)
    try:
        np.broadcast(noncentrality, df1, df2)
    except ValueError:
        raise LinregError("The effects and degrees of freedom differ in length.") from None
    return _power(noncentrality, df1, df2, alpha)


def _power(noncentrality: Any, df1: Any, df2: Any, alpha: float) -> PerResponse:
    """SciPy's non-central F, with care at the ends, where it gives 0 or NaN in place of α or 1."""
    # The upper quantile, from both sides of its beta law so that no subtraction loses digits.
    a, b, alpha = df1 / 2, df2 / 2, float(alpha)
    critical = b * special.betainccinv(a, b, alpha) / (a * special.betaincinv(b, a, alpha))
    capped = np.minimum(noncentrality, LARGEST_NONCENTRALITY)
    power = 1 - special.ncfdtr(df1, df2, capped, critical)
    # Power rises with λ from α, so where it is 1 at a smaller λ it is 1 here. The series fails
    # only where the chance of a miss underflows, and that at λ/2 is then still negligible.
    if anywhere(lost := np.isnan(power)):
        power = np.where(lost, _power(capped / 2 * lost, df1, df2, alpha), power)[()]
    if anywhere((lost | (capped < noncentrality)) & (power < 1)):
        raise LinregError(
            "With so few degrees of freedom and so small a level, the power can't be found for "
            "so large an effect."
        )
    return np.maximum(power, alpha)
