"""Machine checks: symbolic proofs, simulations and numeric checks, each with a wrong twin."""

from linreg_teach.verify.designs import designs
from linreg_teach.verify.numeric import at_most, check_equal, check_figure, check_true, close
from linreg_teach.verify.report import CheckFailed, Refuted, TwinSurvived, Undecided
from linreg_teach.verify.seeds import generator
from linreg_teach.verify.simulation import (
    check_covariance,
    check_distribution,
    check_independent,
    check_mean,
    check_normal,
    check_rate,
)
from linreg_teach.verify.symbolic import (
    Outcome,
    check_entries,
    decide,
    derivative,
    entries,
    prove,
    prove_nonnegative,
    prove_psd,
    scalar,
    without,
)

__all__ = [
    "CheckFailed",
    "Outcome",
    "Refuted",
    "TwinSurvived",
    "Undecided",
    "at_most",
    "check_covariance",
    "check_distribution",
    "check_entries",
    "check_equal",
    "check_figure",
    "check_independent",
    "check_mean",
    "check_normal",
    "check_rate",
    "check_true",
    "close",
    "decide",
    "derivative",
    "designs",
    "entries",
    "generator",
    "prove",
    "prove_nonnegative",
    "prove_psd",
    "scalar",
    "without",
]
