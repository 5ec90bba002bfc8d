"""The linear algebra of least squares, written to be read.

These functions take X as it is and add no column of ones. They are the textbook algorithms,
rounding errors and all; `ols` uses a more careful version of Householder's method.
"""

from typing import Any

import numpy as np
from scipy.linalg import solve_triangular

from linreg_teach import inputs
from linreg_teach.arithmetic import Array, norm
from linreg_teach.design import Design, from_arrays
from linreg_teach.errors import LinregError
from linreg_teach.factorisation import Factorisation
from linreg_teach.fitting import dependence
from linreg_teach.model import Fit

MAX_SQUARE = 10_000  # rows of an n × n matrix: 800 MB


def project(y: Any, X: Any) -> Array:
    """The orthogonal projection QQ'y of y on the span of X, a vector or a matrix of any rank."""
    Q = _basis(X)
    return Q @ (Q.T @ _response(y, X, len(Q)))


def hat_matrix(X: Any) -> Array:
    """The n × n matrix H = X(X'X)⁻¹X' = QQ' that projects on the column space.

    Args:
        X: A matrix of any rank, or a fit, with at most 10,000 rows. For a weighted fit, H is
            that of the whitened design.
    """
    n = len(X) if getattr(X, "ndim", 0) else X.n if isinstance(X, Fit) else len(_read(X).X)
    if n > MAX_SQUARE:
        raise LinregError(
            f"An n × n matrix with n = {n:,} would take {8e-9 * n**2:,.1f} GB, and the "
            f"limit is n = {MAX_SQUARE:,}. lt.leverage gives the diagonal of H, and lt.project "
            "gives Hy, without forming it."
        )
    Q = _basis(X)
    return Q @ Q.T


def residual_matrix(X: Any) -> Array:
    """The n × n matrix M = I − H that turns y into its residuals. X is as for `hat_matrix`."""
    H = hat_matrix(X)
    return np.eye(len(H)) - H


def gram_schmidt(X: Any, modified: bool = False) -> tuple[Array, Array]:
    """Orthogonalise the columns of X in turn, so that X = ZΓ.

    Args:
        X: A matrix with independent columns.
        modified: The classical method measures each projection on the original column, and the
            modified one on what is left of it. They differ only in their rounding errors.

    Returns:
        Z, with orthogonal columns, and Γ, upper triangular with ones on its diagonal.
    """
    X = _independent(X)
    Z, Gamma = X.copy(), np.eye(X.shape[1])
    for j, z in enumerate(Z.T):
        later = (Z if modified else X)[:, j + 1 :]
        Gamma[j, j + 1 :] = (z / norm(z)) @ later / norm(z)  # ⟨z, x⟩ / ⟨z, z⟩
        Z[:, j + 1 :] -= np.outer(z, Gamma[j, j + 1 :])
    return Z, Gamma


def qr_gram_schmidt(X: Any, modified: bool = False) -> tuple[Array, Array]:
    """X = QR from X = ZΓ: with D the lengths of Z's columns, Q = ZD⁻¹ and R = DΓ."""
    Z, Gamma = gram_schmidt(X, modified)
    lengths = norm(Z.T)
    return Z / lengths, lengths[:, None] * Gamma


def qr_householder(X: Any) -> tuple[Array, Array]:
    """X = QR by reflections I − 2vv', each of which clears one column below the diagonal.

    Returns:
        Q, n × p with orthonormal columns, and R, upper triangular with a positive diagonal.
    """
    R = _independent(X).copy()
    n, p = R.shape
    mirrors = []
    for j in range(p):
        v = R[j:, j].copy()
        v[0] += np.copysign(norm(v), v[0])  # the sign that avoids cancellation
        v /= norm(v)
        R[j:, j:] -= 2 * np.outer(v, v @ R[j:, j:])
        mirrors.append(v)
    Q = np.eye(n, p)
    for j, v in reversed(list(enumerate(mirrors))):
        Q[j:] -= 2 * np.outer(v, v @ Q[j:])
    signs = np.sign(np.diag(R))
    return Q * signs, np.triu(signs[:, None] * R[:p])


def solve_normal_equations(X: Any, y: Any) -> Array:
    """Least squares from X'Xβ = X'y. Forming X'X squares the condition number."""
    A = _independent(X)
    try:
        return np.asarray(np.linalg.solve(A.T @ A, A.T @ _response(y, X, len(A))), dtype=float)
    except np.linalg.LinAlgError:
        raise LinregError("Rounding has made X'X singular, though X is not. Use QR.") from None


def solve_qr(X: Any, y: Any) -> Array:
    """Least squares from X = QR: solve Rβ = Q'y by back substitution."""
    Q, R = qr_householder(X)
    return solve_triangular(R, Q.T @ _response(y, X, len(Q)))


def solve_svd(X: Any, y: Any) -> Array:
    """Least squares from the thin singular value decomposition X = USV': β = VS⁻¹U'y."""
    U, singular_values, Vt = np.linalg.svd(_independent(X), full_matrices=False)
    return Vt.T @ (U.T @ _response(y, X, len(U)) / singular_values)


def _basis(X: Any) -> Array:
    return X.Q if isinstance(X, Fit) else _factorise(X).Q


def _read(X: Any) -> Design:
    return from_arrays(X, None, False, None, "raise")[0]


def _factorise(X: Any) -> Factorisation:
    design = _read(X)
    return Factorisation(design.X, None, design.constant)


def _independent(X: Any) -> Array:
    qr = _factorise(X)
    if qr.relations:
        by_index = [f"X[:, {j}]" for j in range(qr.X.shape[1])]
        names = inputs.frame(X, "X").columns if inputs.is_table(X) else by_index
        raise LinregError(f"{dependence(qr, tuple(names))} The columns must be independent.")
    return qr.X


def _response(y: Any, X: Any, n: int) -> Array:
    return inputs.finite(inputs.per_row(y, "y", n, inputs.row_labels(X)), "y")
