"""The Durbin–Watson test of whether neighbouring errors are correlated.

The statistic is e'Ae / e'e, where e'Ae is the sum of the squared steps between neighbours. Its
law depends on the design, and is found here from the basis Q, with no n × n matrix.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from linreg_teach import inputs
from linreg_teach.arithmetic import Array, PerResponse, divide, norm
from linreg_teach.errors import LinregError
from linreg_teach.model import Fit, require_fit

EXACT_BELOW = 100  # cases, as in R
ALTERNATIVES = ("positive", "negative", "two-sided")


@dataclass(frozen=True, eq=False)
class DurbinWatson:
    """The result of the Durbin–Watson test.

    Attributes:
        statistic: From 0 to 4, and about 2(1 − r) if neighbouring residuals have correlation r.
        alternative: The kind of correlation that the p-value looks for.
        fit: The fit that was tested.
    """

    statistic: PerResponse
    alternative: str
    fit: Fit

    @cached_property
    def p_value(self) -> PerResponse:
        """The chance of so extreme a statistic in the normal model, worked out when first read.

        Below 100 cases it is exact to ten decimal places. From there on it comes from the normal
        law with the exact mean and variance. R's `dwtest` changes method at the same point.
        """
        tails = _exact_tails if self.fit.n < EXACT_BELOW else _normal_tails
        below, above = tails(self.fit.Q, self.statistic)
        if self.alternative == "two-sided":
            return 2 * np.minimum(below, above)
        return below if self.alternative == "positive" else above

    def __repr__(self) -> str:
        if self.fit.is_batch:
            return f"Durbin–Watson tests of {len(self.statistic):,} responses"
        p = "< 0.0001" if self.p_value < 1e-4 else f"= {self.p_value:.4f}"
        return f"Durbin–Watson statistic {self.statistic:.3f}, p-value {p} ({self.alternative})"


def durbin_watson(fit: Fit, alternative: str = "positive") -> DurbinWatson:
    """Test for serial correlation by Σ(eᵢ − eᵢ₋₁)² / Σeᵢ², which is NaN in an exact fit.

    The rows must be in time order. The p-value assumes fixed predictors, so it does not hold if
    one of them is an earlier value of the response.

    Args:
        fit: One fit or a batch. With weights w the residuals are √w·e.
        alternative: The correlation to look for: "positive", "negative" or "two-sided".
    """
    require_fit(fit, "The Durbin–Watson test")
    inputs.check_option("alternative", alternative, ALTERNATIVES)
    if fit.df_resid < 2:
        raise LinregError("The Durbin–Watson test needs at least two more cases than coefficients.")
    steps = fit.weighted_residuals[..., 1:] - fit.weighted_residuals[..., :-1]
    return DurbinWatson(divide(norm(steps), fit.solution.length) ** 2, alternative, fit)


def _moments(Q: Array) -> tuple[float, float]:
    """The mean and variance of the statistic, from the traces of MA and of its square."""
    n, df = len(Q), len(Q) - Q.shape[1]
    steps = np.diff(Q, axis=0)
    QAQ, AQ = steps.T @ steps, np.diff(steps, axis=0, prepend=0, append=0)
    mean = (2 * (n - 1) - np.trace(QAQ)) / df
    squares = 2 * (3 * n - 4) - 2 * np.square(AQ).sum() + np.square(QAQ).sum()
    return mean, 2 * (squares - df * mean**2) / (df * (df + 2))


def _normal_tails(Q: Array, d: PerResponse) -> tuple[PerResponse, PerResponse]:
    mean, variance = _moments(Q)
    z = (d - mean) / _spread(variance)
    return special.ndtr(z), special.ndtr(-z)


def _spread(variance: float) -> float:
    """The standard deviation, or NaN for a design that leaves the statistic no room to vary."""
    return variance**0.5 if variance > 1e-12 else np.nan


def _exact_tails(Q: Array, d: PerResponse) -> tuple[PerResponse, PerResponse]:
    """P(statistic < d) = P(S < 0) for S = e'(A − dI)e, by inverting the characteristic function.

    That function is φ(t) = (det B · det Q'B⁻¹Q)^(−1/2), where B = I − 2it(A − dI), and
    P(S < 0) = 1/2 − ∫ Im φ(t) d(log t) / π. The cosine transform makes B diagonal.
    """
    from scipy.fft import dct  # slow to import

    n, p = Q.shape
    step = 0.1  # of log t: fine enough for 12 digits below 100 cases
    t = np.exp(np.arange(-32, 30, step))[:, None]
    eigenvalues = 2 - 2 * np.cos(np.pi * np.arange(n) / n)
    C = dct(Q, axis=0, norm="ortho")
    products = np.einsum("ij,ik->ijk", C, C).reshape(n, -1)

    def below(d: float) -> float:
        B = 1 - 2j * t * (eigenvalues - d)
        log_det = np.log(B).sum(axis=1) + _log_det((1 / B @ products).reshape(-1, p, p))
        return 0.5 - step * np.exp(-log_det / 2).imag.sum() / np.pi

    fixed = np.isnan(_spread(_moments(Q)[1]))
    chances = [np.nan if fixed or np.isnan(each) else below(each) for each in np.ravel(d)]
    chance = np.reshape(chances, np.shape(d))
    return abs(chance.round(10)), abs((1 - chance).round(10))


def _log_det(G: np.ndarray) -> np.ndarray:
    """The log-determinants of matrices whose real parts are positive definite.

    Every pivot then has a positive real part, so the sum of their logarithms never jumps by 2πi,
    as the logarithm of their product would.
    """
    total = np.zeros(len(G), complex)
    while G.size:
        total += np.log(G[:, 0, 0])
        G = G[:, 1:, 1:] - G[:, 1:, :1] * (G[:, :1, 1:] / G[:, :1, :1])
    return total
