"""The prover's outcomes, messages and limits, and traps that an unsound one would fall into."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import sympy
from sympy import (
    BlockMatrix,
    Determinant,
    Eq,
    Identity,
    MatrixSymbol,
    OneMatrix,
    Sum,
    Trace,
    ZeroMatrix,
    cos,
    exp,
    log,
    sin,
    sqrt,
)

from linreg_teach import LinregError
from linreg_teach.verify.report import CheckFailed, Refuted, TwinSurvived, Undecided
from linreg_teach.verify.symbolic import (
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
from linreg_teach.verify.symbolic.budget import GaveUp
from linreg_teach.verify.symbolic.proof import Proof
from linreg_teach.verify.symbolic.statement import Statement, relations

n, p, q = sympy.symbols("n p q", positive=True, integer=True)
i, j = sympy.symbols("i j", integer=True)
s, t = sympy.symbols("s t", real=True)
c, d = sympy.symbols("c d", positive=True)
X, Q, Z = MatrixSymbol("X", n, p), MatrixSymbol("Q", n, p), MatrixSymbol("Z", n, q)
A, B, C, P, R = (MatrixSymbol(name, n, n) for name in "ABCPR")
x, y, u = (MatrixSymbol(name, n, 1) for name in "xyu")
G, Xm = MatrixSymbol("G", p, p), MatrixSymbol("Xm", n - 1, p)
In, Ip, one = Identity(n), Identity(p), OneMatrix(n, 1)
N = MatrixSymbol("N", n, n - p)
hat = lambda W: W * (W.T * W).inv() * W.T
H = hat(X)
projections = [(P * P, P), (P.T, P), (R * R, R), (R.T, R)]
deleted = [(u.T * u, 1), (Xm.T * Xm, X.T * X - X.T * u * u.T * X)]

TRUE = [
    (x.T * A * y, y.T * A.T * x, []),
    (x * y.T * x * y.T, (y.T * x)[0, 0] * x * y.T, []),
    ((x.T * (In - H) * x)[0, 0], Trace((In - H) * x * x.T), []),
    ((x.T * A * y * x.T * y)[0, 0], scalar(x.T * y) * scalar(x.T * A * y), []),
    (x * (x.T * x).inv() * x.T, x * x.T / scalar(x.T * x), []),
    (Sum((x[i, 0] - t) ** 2, (i, 0, n - 1)), scalar((x - t * one).T * (x - t * one)), []),
    (Trace(A * B * C), Trace(C * A * B), []),
    (Trace(one * one.T), n, []),
    (0.5 * A + 0.1 * A, 3 * A / 5, []),
    (A * A.T, In, [(A.T * A, In)]),
    (B * A, In, [(A * B, In)]),
    (X, 0, [(X.T * X, 0)]),
    (X, 0, [(Trace(X.T * X), 0)]),
    (A, 0, [(c * A, 0)]),
    (A, 0, [(t * A, 0), sympy.Ne(t, 0)]),
    (P**50, P, [(P * P, P)]),
    (Trace(C), 0, [(A * B - B * A, C)]),
    ((P - R) ** 2, P - R, [*projections, (P * R, R)]),
    (P * R, 0, [*projections, ((P + R) ** 2, P + R)]),
    (Q * Q.T * X, X, [(Q.T * Q, Ip), (Q * Q.T, H)]),
    (hat(BlockMatrix([[X, Z]])), hat(BlockMatrix([[Z, X]])), []),
    (H * hat(Z), hat(Z), [(H * Z, Z)]),
    (P, H, [*projections[:2], (P * X, X), (P, X * G * Q.T)]),
    (In - H, N * N.T, [(N.T * N, Identity(n - p)), (X.T * N, 0)]),
    (B * A * B.T, In, [(B.T * B, A.inv())]),
    (H * y, y, [(y.T * (In - H) * y, 0)]),
    ((In - H)[i, j], -H[i, j], [sympy.Ne(i, j)]),
    (X.T * (In - H), ZeroMatrix(p, n), []),
    (Determinant(A * B.T), Determinant(A) * Determinant(B), []),
    ((s**2 - t**2) / (s - t), s + t, []),
    (log(c**2 / d), 2 * log(c) - log(d), []),
    (log(s * t), log(s) + log(t), [s > 0]),
    (sqrt(c**2 + 2 * c * d + d**2), c + d, []),
    (sqrt(6 + 6 * c), sqrt(2) * sqrt(3 + 3 * c), []),
    (exp(s / 2 - t) ** 2 * exp(2 * t), exp(s), []),
    (sin(t) ** 2, 1 - cos(t) ** 2, []),
    (derivative((A + t * In).inv(), t), -((A + t * In) ** -2), []),
    (derivative(log(scalar(x.T * x)), x), 2 * x.T / scalar(x.T * x), []),
]

FALSE = [
    (A * B, B * A, []),
    (H, In, []),
    (Trace(A * B * C), Trace(B * A * C), []),
    (Trace(A * B), Trace(A) * Trace(B), []),
    (Trace(In), Trace(Ip), []),
    (x * y.T, y * x.T, []),
    (Q * Q.T, In, [(Q.T * Q, Ip)]),
    (Trace(Q * Q.T), n, [(Q.T * Q, Ip)]),
    (A, 0, [(A * A, 0)]),
    (A, 0, [(t * A, 0)]),
    (t, 0, [(t * A, 0)]),
    (B, C, [(A * B, A * C)]),
    (P.T, P, [(P * P, P)]),
    (A, In, [(A * A, In), (A.T, A)]),
    (A * B, B * A, [(A.T, A), (B.T, B)]),
    (P * R, R * P, projections),
    (P, R, [*projections, (P * R, R)]),
    (P + R, In, [*projections, (P * R, 0)]),
    (P, one * one.T / n, [*projections[:2], (P * one, one)]),
    (G * X.T * X, Ip, [(X.T * X * G * X.T * X, X.T * X)]),
    (G.T, G, [(X.T * X * G * X.T * X, X.T * X)]),
    (Q * Q.T + Z * Z.T, In, [(Q.T * Q, Ip), (Z.T * Z, Identity(q)), (Q.T * Z, 0)]),
    ((Xm.T * Xm).inv(), (X.T * X).inv(), deleted),
    (A[i, j], A[j, i], []),
    ((In - H)[i, j], -H[i, j], []),
    (BlockMatrix([[X, Z]]), BlockMatrix([[Z, X]]), []),
    (In - H, Z * Z.T, [(Z.T * Z, Identity(q)), (X.T * Z, 0)]),
    (sqrt(t**2), t, []),
    (sqrt(scalar(x.T * y) ** 2), scalar(x.T * y), []),
    (sqrt(c + d), sqrt(c) + sqrt(d), []),
    (log(c + d), log(c) + log(d), []),
    (s, t, [(s**2, t**2)]),
    (Determinant(2 * A), 2 * Determinant(A), []),
    (Determinant(X.T * X), Determinant(X * X.T), []),
    (sympy.Inverse(sympy.ImmutableMatrix([[1, t], [0, 1]])), sympy.Matrix([[1, 0], [-t, 1]]), []),
    (A[i, j], 0, [(A, In)]),
    (A, 0, [(t * A, 0), t >= 0]),
    (A * (1 + sympy.Rational(1, 10**80)), A, []),
]


@pytest.mark.parametrize(("lhs", "rhs", "given"), TRUE)
def test_true_statement_is_proved(lhs, rhs, given):
    assert decide(lhs, rhs, given).status == "proved"


@pytest.mark.parametrize(("lhs", "rhs", "given"), FALSE)
def test_false_statement_is_refuted_and_has_no_derivation(lhs, rhs, given):
    assert decide(lhs, rhs, given).status == "refuted"
    with suppress(GaveUp):  # the algebra alone, without the search that would catch its mistakes
        statement = Statement(lhs, sympy.S(rhs), relations(given))
        assert not Proof(statement, 100_000, entrywise=False).succeeds()


@pytest.mark.parametrize(
    ("lhs", "rhs", "given"),
    [
        (H * (X * X.T).inv(), (X * X.T).inv(), []),  # the inverses force n = p
        (n, p, [(Q.T * Q, Ip), (Q * Q.T, In)]),
        ((x * x.T).inv() * y * scalar(x.T * x), y, []),  # and this one, n = 1
        (sqrt(s * t), sqrt(s) * sqrt(t), []),
        (log(s * t), log(s) + log(t), []),
    ],
)
def test_statement_that_needs_an_unstated_assumption_is_undecided(lhs, rhs, given):
    assert decide(lhs, rhs, given).status == "undecided"


@pytest.mark.parametrize(
    ("lhs", "given"),
    [
        (A, [(A, In), (A, 2 * In)]),
        (A, [Eq(sympy.S.One, 2)]),
        (A, [(x.T * x, -1)]),
        (A, [t > 1, t < 0]),
        (A.inv(), [(A * A, 0)]),
        ((In - H).inv(), []),
        (A / (Trace(H) - p), []),
    ],
)
def test_contradiction_is_an_error(lhs, given):
    with pytest.raises(LinregError, match="contradictory") as caught:
        prove(lhs, B, given)
    assert not isinstance(caught.value, CheckFailed)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: prove(X, X.T), "shape n × p and `X.T` has shape p × n"),
        (lambda: prove(X * Z, Z), "cannot be multiplied"),
        (lambda: prove(H + Ip, H), "cannot be added"),
        (lambda: prove(X.inv(), X.T), "only a square matrix has an inverse"),
        (lambda: prove(x.T * x * A, A), "scalar"),
        (lambda: prove(H, 1), "Identity"),
        (lambda: prove(A * (1 / 3), A / 3), "rounded"),
        (lambda: prove("A", A), "type str"),
        (lambda: prove(A, A, [Eq(X.T * y, 0)]), "pair"),
        (lambda: prove(A, A, [A]), "not an equation"),
        (lambda: prove(A, A, wrong=without((A, B))), "not in `given`"),
        (lambda: prove(A, A, wrong=X), "wrong twin cannot be tested"),
        (lambda: prove(A, A, claim="bare"), "no wrong twin"),
        (lambda: prove(MatrixSymbol("Y", sympy.Symbol("n"), p), X), "different assumptions"),
        (lambda: prove_psd(X.T * X, X), "transpose"),
        (lambda: scalar(X), "1 × 1"),
        (lambda: derivative(x.T, x), "column"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(LinregError, match=message) as caught:
        call()
    assert not isinstance(caught.value, CheckFailed)


def test_refutation_names_the_claim_and_prints_a_counterexample():
    with pytest.raises(Refuted, match=r"(?s)Claim 'whole'.*n = \d.*X = \[\[.*left side.*right"):
        prove(H, In, claim="whole", wrong=H)


@pytest.mark.parametrize(
    "call",
    [
        lambda: prove(H * H, H, wrong=H.T),
        lambda: prove(H * H, H, [(A.T, A)], wrong=without((A.T, A))),
        lambda: prove(H * H, H, wrong=Eq(H * X, X)),
        lambda: prove_psd(H, H, wrong=In - H),
        lambda: prove_nonnegative(t**2, wrong=c),
    ],
)
def test_true_twin_survives(call, capsys):
    with pytest.raises(TwinSurvived):
        call()
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    "call",
    [
        lambda: prove_psd(t * A * A.T, sqrt(t) * A),
        lambda: prove_psd(t * A * A.T, (t, A)),
        lambda: prove_psd(Trace(A), sqrt(Trace(A))),
        lambda: prove_psd(-A * A.T, sympy.I * A),
        lambda: prove_psd(H, X),
        lambda: prove_nonnegative(1 / (1 - t), [t > 0]),
        lambda: prove_nonnegative(scalar(x.T * A * x)),
        lambda: prove_nonnegative((t - 17) ** 2 - sympy.Rational(1, 1000)),
    ],
)
def test_false_inequality_does_not_pass(call):
    with pytest.raises((Refuted, Undecided)):
        call()


def test_fixed_sizes_are_labelled(capsys):
    S, T, v = MatrixSymbol("S", 2, 2), MatrixSymbol("T", n, 2), entries("v", 2)
    prove(S * S, Trace(S) * S - Determinant(S) * Identity(2))
    prove(Trace(T * (T.T * T).inv() * T.T), 2)
    prove(v.T * v, v[0] ** 2 + v[1] ** 2)
    prove(scalar(v.T * v), v[0] ** 2 + v[1] ** 2)
    prove(sympy.eye(2) * t, sympy.diag(t, t))
    check_entries(H * H, H)
    assert capsys.readouterr().out == "Verified at one size.\n" * 6


@pytest.mark.parametrize(
    ("lhs", "rhs", "given"),
    [
        (P ** (10**9), P, [(P * P, P)]),
        ((A + B + C) ** 40, (A + B + C) ** 39 * A + (A + B + C) ** 39 * (B + C), []),
        ((s + t + 1) ** 10**6, (s + t + 1) ** (10**6 - 1) * s, []),
        (A * B * C, C * B * A, [(A * B * A, B * A * B), (B * C * B, C * B * C), (A * C, C * A)]),
        (MatrixSymbol("S", 10**5, 10**5), Identity(10**5), []),
        (exp(exp(exp(c + 9))), c, []),
        (A**n, A * A ** (n - 1) + A, []),
        (sympy.hadamard_product(A, B), A, []),
    ],
)
def test_hard_input_ends_without_a_proof(lhs, rhs, given):
    assert decide(lhs, rhs, given).status in ("undecided", "refuted")


def test_works_in_threads():
    with ThreadPoolExecutor(2) as pool:
        outcomes = pool.map(lambda rhs: decide(H * H, rhs).status, [H, In])
    assert list(outcomes) == ["proved", "refuted"]


def test_outcome_does_not_depend_on_the_hash_seed():
    code = (
        "from sympy import *; from linreg_teach.verify.symbolic import decide;"
        "P, R, S = (MatrixSymbol(name, Symbol('n'), Symbol('n')) for name in 'PRS');"
        "print(decide(P * R * S, S * R * P, [(P * P, P), (R.T, R), (S * P, P)]))"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": k}
        )
        for k in "12"
    )
    assert b"refuted" in first
    assert first == second
