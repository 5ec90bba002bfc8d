"""The bootstrap of the coefficients, by resampling whole cases or residuals.

Nothing is refitted. In the coordinates of the basis Q, a resample moves the estimate by Q'e* if
the residuals are resampled, and by (Q'CQ)⁻¹Q'Ce if case i is drawn Cᵢᵢ times.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg_teach import inputs
from linreg_teach.arithmetic import Array, across, divide, norm, read_only
from linreg_teach.errors import LinregError
from linreg_teach.inference import Interval
from linreg_teach.model import Fit, centre, require_fit
from linreg_teach.residuals import leverage
from linreg_teach.simulation import MAX_KEPT

BLOCK_SIZE = 2**17  # numbers held at once
SINGULAR = 1e-10  # a resample with less than this share of the information lacks a direction


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """What `bootstrap` returns. In a batch, the arrays have a leading axis for the responses.

    Attributes:
        coef: The estimate from each resample, reps × p.
        redrawn: How many resamples did not determine the coefficients, and were replaced.
    """

    coef: Array
    redrawn: int

    @property
    def se(self) -> Array:
        """The standard deviation of each coefficient over the resamples."""
        return norm(centre(self.coef.mT, None)) / (self.coef.shape[-2] - 1) ** 0.5

    def intervals(self, level: float = 0.95) -> Interval:
        """The percentile interval of each coefficient.

        At 95% with 999 resamples, it runs from the 25th smallest estimate to the 25th largest.
        """
        tail, reps = (1 - inputs.check_level(level)) / 2, self.coef.shape[-2]
        if tail * (reps + 1) < 1 - 1e-9:
            raise LinregError(f"{reps:,} resamples are too few for a level of {level}. Draw more.")
        return Interval(*np.quantile(self.coef, [tail, 1 - tail], axis=-2, method="weibull"))

    def __repr__(self) -> str:
        text = f"Bootstrap of {self.coef.shape[-2]:,} resamples"
        return text + (f", after replacing {self.redrawn:,} singular ones" if self.redrawn else "")


def bootstrap(fit: Fit, kind: str = "pairs", reps: int = 1999, *, seed: Any = None) -> Bootstrap:
    """Estimate the coefficients again on data resampled with replacement.

    Both kinds assume that the cases are independent.

    Args:
        fit: One fit, or a batch, whose responses then share their resamples.
        kind: "pairs" draws whole cases, each with its weight, and allows unequal variances.
            "residual" keeps X and adds resampled residuals to the fitted values, which assumes
            equal variances. The residuals √w·e are first centred and scaled to variance σ̂².
        reps: The number of resamples.
        seed: A whole number, for the same draws every time, or a NumPy generator.

    Raises:
        LinregError: If more than a tenth of the resamples of pairs leave a coefficient
            undetermined. Fewer than that are drawn again, and counted in `redrawn`.
    """
    require_fit(fit, "The bootstrap")
    inputs.check_option("kind", kind, ("pairs", "residual"))
    if not inputs.is_integer(reps) or reps < 2:
        raise LinregError(f"`reps` must be a whole number from 2 up, not {reps!r}.")
    if int(reps) * fit.coef.size > MAX_KEPT:
        raise LinregError(f"That would keep more than {MAX_KEPT:,} numbers. Use fewer resamples.")
    rng = inputs.generator(seed)
    coef = np.empty((*np.shape(fit.sigma), reps, fit.rank))  # σ̂ refuses n = p
    size = max(BLOCK_SIZE // (fit.n * fit.rank), 1)
    done = redrawn = 0
    while done < reps:
        picks = rng.integers(fit.n, size=(min(size, reps - done), fit.n))
        block = resampled_coef(fit, kind, picks)
        coef[..., done : done + block.shape[-2], :] = block
        done, redrawn = done + block.shape[-2], redrawn + len(picks) - block.shape[-2]
        if redrawn > max(reps / 9, 10):
            raise LinregError(
                "More than a tenth of the resamples leave a coefficient undetermined, because it "
                f"rests on very few cases, such as row {fit.rows[leverage(fit).argmax()]}. Merge "
                'rare levels, remove the column, or use kind="residual".'
            )
    return Bootstrap(read_only(coef), redrawn)


def resampled_coef(fit: Fit, kind: str, picks: np.ndarray) -> Array:
    """The estimate for each row of `picks`, which holds n positions. Singular ones are left out."""
    moves = _moves_by_pairs(fit, picks) if kind == "pairs" else _moves_by_residuals(fit, picks)
    return fit.coef[..., None, :] + moves @ fit.qr.T.T


def _moves_by_residuals(fit: Fit, picks: np.ndarray) -> Array:
    pool = centre(fit.weighted_residuals, None)
    length = norm(pool)
    if np.any((length <= fit.rounding) & (fit.sigma > 0)):
        raise LinregError("The residuals are all equal, so resampling them changes nothing.")
    pool *= across(np.nan_to_num(divide(fit.sigma, length)) * fit.n**0.5)
    if not fit.is_batch:
        return pool[picks] @ fit.Q
    # The map from the pool to Q'e* is built once for each resample, and serves every response.
    maps = np.stack([_tally(picks, np.tile(q, len(picks))) for q in fit.Q.T], axis=1)
    return np.tensordot(pool, maps, (-1, -1))


def _moves_by_pairs(fit: Fit, picks: np.ndarray) -> Array:
    QC = fit.Q.T * _tally(picks)[:, None, :]
    gram = QC @ fit.Q
    if not (usable := np.linalg.eigvalsh(gram)[:, 0] > SINGULAR).all():
        QC, gram = QC[usable], gram[usable]
    if fit.is_batch:
        return np.tensordot(fit.weighted_residuals, np.linalg.solve(gram, QC), (-1, -1))
    return np.linalg.solve(gram, across(QC @ fit.weighted_residuals))[..., 0]


def _tally(picks: np.ndarray, amounts: Array | None = None) -> np.ndarray:
    """How often each resample picks each case, or the total of the amounts of those picks."""
    cells = picks + picks.shape[1] * np.arange(len(picks))[:, None]
    return np.bincount(cells.ravel(), amounts, picks.size).reshape(picks.shape)
