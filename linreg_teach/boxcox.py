"""The Box–Cox choice of a power λ of the response, by maximum likelihood."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from linreg_teach import inputs
from linreg_teach.arithmetic import Array
from linreg_teach.errors import LinregError, which_rows
from linreg_teach.fitting import fit_response
from linreg_teach.inference import Interval
from linreg_teach.likelihood import log_likelihood
from linreg_teach.model import Fit, require_single
from linreg_teach.solver import solve

REACH = 30  # the search stops where one transformed response is e³⁰ times a typical one


class BoxCox(NamedTuple):
    """The power that the data favour.

    Attributes:
        power: The λ of greatest likelihood.
        interval: The powers round it that a likelihood-ratio test does not reject. An end is
            infinite if the data set no limit on that side.
    """

    power: float
    interval: Interval


def box_cox_profile(fit: Fit, powers: Any) -> Array:
    """The greatest log-likelihood of y if (y^λ − 1)/λ follows the normal model, for each λ.

    It includes the Jacobian, so at λ = 1 it is `log_likelihood(fit)`. The values of R's
    `MASS::boxcox` differ from these by a constant.
    """
    logs, log_unit = _centred_logs(fit)
    powers = inputs.finite(powers, "powers")
    if (reach := np.maximum(powers * logs.min(), powers * logs.max())).max() > 500:
        worst = powers.flat[reach.argmax()]
        raise LinregError(f"`{fit.response}` to the power {worst:g} is too large to compute with.")
    fits = (fit_response(fit.design, fit.qr, _transform(logs, power)) for power in powers.flat)
    return np.reshape(list(map(log_likelihood, fits)), powers.shape) - fit.n * log_unit


def box_cox(fit: Fit, level: float = 0.95) -> BoxCox:
    """Estimate the λ for which (y^λ − 1)/λ, or log y at λ = 0, best follows the normal model.

    Args:
        fit: A fit with an intercept to one positive response. Any weights are taken to describe
            the errors of the transformed response.
        level: The approximate confidence level of the interval.
    """
    from scipy.optimize import minimize_scalar  # slow to import

    logs, _ = _centred_logs(fit)
    drop = special.chdtri(1, 1 - inputs.check_level(level))
    # In these units the Jacobian is 1, so the greatest likelihood is at the least RSS.
    unit = solve(fit.qr, logs).length or 1.0
    rss = lambda power: float(solve(fit.qr, _transform(logs, power)).length / unit) ** 2
    side = REACH * np.linspace(0, 1, 9)[1:] ** 3
    grid = np.concatenate([side[::-1] / logs.min(), [0], side / logs.max()])
    values = np.array([rss(power) for power in grid])
    k = int(values.argmin())
    if k in (0, len(grid) - 1):
        raise LinregError(
            f"No power of `{fit.response}` is best: the likelihood is still at its greatest where "
            f"the search ends, at λ = {grid[k]:.3g}. The model fits the extreme responses exactly."
        )
    width = grid[k + 1] - grid[k - 1]
    found = minimize_scalar(rss, bounds=grid[[k - 1, k + 1]], options={"xatol": 1e-10 * width})
    least, power = min((found.fun, found.x), (values[k], grid[k]))
    limit = least * np.exp(drop / fit.n)
    beyond = grid[values > limit]
    excess = lambda power: rss(power) - limit
    lower = _crossing(excess, power, beyond[beyond < power].max(initial=-np.inf))
    upper = _crossing(excess, power, beyond[beyond > power].min(initial=np.inf))
    return BoxCox(float(power), Interval(lower, upper))


def _crossing(excess: Callable[[float], float], inside: float, outside: float) -> float:
    from scipy.optimize import brentq

    return float(outside if np.isinf(outside) else brentq(excess, inside, outside))


def _transform(logs: Array, power: float) -> Array:
    """(y^λ − 1)/λ from log y, with all its digits near λ = 0."""
    return logs * special.exprel(power * logs)


def _centred_logs(fit: Fit) -> tuple[Array, float]:
    """log(y/g) and log g, where g is the geometric mean of y."""
    require_single(fit, "The Box–Cox method")
    y, middle = fit.y, np.median(fit.y)
    if y.min() <= 0:
        raise LinregError(
            f"The Box–Cox method needs a positive response, but `{fit.response}` is zero or "
            f"negative in {which_rows(fit.rows[y <= 0])}."
        )
    if not fit.centred:
        raise LinregError(
            "The Box–Cox method needs an intercept. Without one, the best power would depend on "
            "the units of the response."
        )
    if fit.df_resid < 2:
        raise LinregError("The Box–Cox method needs at least two more cases than coefficients.")
    if np.isnan(fit.r_squared):
        raise LinregError(f"`{fit.response}` never varies, so no power is better than another.")
    logs = np.log(y) - np.log(middle)
    near = np.abs(logs) < 0.5  # where that subtraction loses digits
    logs[near] = np.log1p((y[near] - middle) / middle)
    return logs - logs.mean(), float(np.log(middle) + logs.mean())
