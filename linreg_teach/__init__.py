"""Linear regression, written to be read.

`ols` returns a `Fit`, and everything else is a function of a fit::

    import linreg_teach as lt

    fit = lt.ols("body_mass_g ~ flipper_length_mm", lt.datasets.load("penguins"), missing="drop")
    lt.coef_table(fit)
"""

from importlib import import_module
from types import ModuleType

from linreg_teach.adjusted import adjusted_anova
from linreg_teach.boxcox import BoxCox, box_cox, box_cox_profile
from linreg_teach.collinearity import (
    Components,
    condition_indices,
    condition_number,
    principal_components,
    vif,
)
from linreg_teach.diagnostics import (
    cooks_distance,
    covratio,
    dfbeta,
    dfbetas,
    dffits,
    influence,
    loo_coef,
)
from linreg_teach.errors import LinregError
from linreg_teach.fitting import ols, ols_many, refit
from linreg_teach.ftests import (
    FTest,
    Region,
    SumsOfSquares,
    anova,
    confidence_region,
    f_test,
    linear_hypothesis,
    overall_f_test,
    sums_of_squares,
)
from linreg_teach.generalised import GLS, gls
from linreg_teach.inference import (
    Interval,
    TTest,
    coef_table,
    confidence_intervals,
    sigma2_interval,
    t_test,
)
from linreg_teach.likelihood import aic, bic, log_likelihood, sigma2_mle, sigma2_unbiased
from linreg_teach.linalg import (
    gram_schmidt,
    hat_matrix,
    project,
    qr_gram_schmidt,
    qr_householder,
    residual_matrix,
    solve_normal_equations,
    solve_qr,
    solve_svd,
)
from linreg_teach.model import Fit
from linreg_teach.partitioned import Remainders, partial_out
from linreg_teach.power import f_power, sample_size, t_power
from linreg_teach.prediction import predict, predicted_mean, prediction_limits, prediction_se
from linreg_teach.resampling import Bootstrap, bootstrap
from linreg_teach.residuals import (
    leverage,
    loo_residuals,
    loo_sigma,
    normalized_residuals,
    outlier_test,
    press,
    standardized_residuals,
    studentized_residuals,
)
from linreg_teach.sandwich import sandwich_cov, sandwich_se
from linreg_teach.selection import all_subsets
from linreg_teach.serial import DurbinWatson, durbin_watson
from linreg_teach.shrinkage import Ridge, ridge
from linreg_teach.simulation import Estimates, simulate
from linreg_teach.simultaneous import (
    adjust_p_values,
    bonferroni_intervals,
    confidence_band,
    scheffe_intervals,
)
from linreg_teach.unequal_variance import ChiSquareTest, breusch_pagan

__all__ = [
    "Bootstrap",
    "BoxCox",
    "ChiSquareTest",
    "Components",
    "DurbinWatson",
    "Estimates",
    "FTest",
    "Fit",
    "GLS",
    "Interval",
    "LinregError",
    "Region",
    "Remainders",
    "Ridge",
    "SumsOfSquares",
    "TTest",
    "adjust_p_values",
    "adjusted_anova",
    "aic",
    "all_subsets",
    "anova",
    "bic",
    "bonferroni_intervals",
    "bootstrap",
    "box_cox",
    "box_cox_profile",
    "breusch_pagan",
    "coef_table",
    "condition_indices",
    "condition_number",
    "confidence_band",
    "confidence_intervals",
    "confidence_region",
    "cooks_distance",
    "covratio",
    "dfbeta",
    "dfbetas",
    "dffits",
    "durbin_watson",
    "f_power",
    "f_test",
    "gls",
    "gram_schmidt",
    "hat_matrix",
    "influence",
    "leverage",
    "linear_hypothesis",
    "log_likelihood",
    "loo_coef",
    "loo_residuals",
    "loo_sigma",
    "normalized_residuals",
    "ols",
    "ols_many",
    "outlier_test",
    "overall_f_test",
    "partial_out",
    "predict",
    "predicted_mean",
    "prediction_limits",
    "prediction_se",
    "press",
    "principal_components",
    "project",
    "qr_gram_schmidt",
    "qr_householder",
    "refit",
    "residual_matrix",
    "ridge",
    "sample_size",
    "sandwich_cov",
    "sandwich_se",
    "scheffe_intervals",
    "sigma2_interval",
    "sigma2_mle",
    "sigma2_unbiased",
    "simulate",
    "solve_normal_equations",
    "solve_qr",
    "solve_svd",
    "standardized_residuals",
    "studentized_residuals",
    "sums_of_squares",
    "t_power",
    "t_test",
    "vif",
]


def __getattr__(name: str) -> ModuleType:
    """Load `lt.datasets` and `lt.plots` on first use, since matplotlib is slow to import."""
    if name in ("datasets", "plots"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
