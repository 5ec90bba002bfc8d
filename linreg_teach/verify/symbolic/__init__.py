"""Proofs of matrix identities for all sizes, with exact counterexamples to false ones."""

from .calculus import derivative
from .checks import check_entries, prove, prove_nonnegative, prove_psd
from .decision import Outcome, decide
from .notation import entries, scalar
from .statement import without

__all__ = [
    "Outcome",
    "check_entries",
    "decide",
    "derivative",
    "entries",
    "prove",
    "prove_nonnegative",
    "prove_psd",
    "scalar",
    "without",
]
