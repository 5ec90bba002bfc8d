"""Random statements, judged by the prover and by SymPy's own exact arithmetic."""

from collections import Counter
from random import Random

import pytest
import sympy
from sympy import Identity, MatrixSymbol, OneMatrix, Trace
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.polys.matrices import DomainMatrix
from sympy.polys.matrices.exceptions import DMNonInvertibleMatrixError

from linreg_teach import LinregError
from linreg_teach.verify.symbolic import decide, derivative
from linreg_teach.verify.symbolic.budget import GaveUp
from linreg_teach.verify.symbolic.proof import Proof
from linreg_teach.verify.symbolic.signs import Signs
from linreg_teach.verify.symbolic.statement import Statement, relations

n, p = sympy.symbols("n p", positive=True, integer=True)
X, Q, B = MatrixSymbol("X", n, p), MatrixSymbol("Q", n, p), MatrixSymbol("B", p, n)
A, P = MatrixSymbol("A", p, p), MatrixSymbol("P", n, n)
y, b = MatrixSymbol("y", n, 1), MatrixSymbol("b", p, 1)
SYMBOLS = [X, Q, B, A, P, y, b]
LEAVES = [*SYMBOLS, *(s.T for s in SYMBOLS), Identity(n), Identity(p), OneMatrix(n, 1)]
SIZES = [n, p, sympy.S.One]


def value(expr, at):
    """The oracle. A scalar comes back as a 1 × 1 matrix."""

    def matrix(explicit):
        return DomainMatrix.from_Matrix(explicit).convert_to(sympy.QQ).to_dense()

    if expr in at or expr.is_Number:
        known = at.get(expr, expr)
        return matrix(known if known.is_Matrix else sympy.Matrix([known]))
    if isinstance(expr, Identity | OneMatrix | sympy.ZeroMatrix):
        return matrix(expr.xreplace({n: at[n], p: at[p]}).as_explicit())
    if isinstance(expr, sympy.Transpose):
        return value(expr.arg, at).transpose()
    if isinstance(expr, Trace):
        return matrix(sympy.Matrix([value(expr.arg, at).to_Matrix().trace()]))
    if isinstance(expr, sympy.MatPow | sympy.Pow):
        base = value(expr.base, at)
        return (base.inv() if expr.exp < 0 else base) ** abs(int(expr.exp))
    result, *others = (value(arg, at) for arg in expr.args)
    for other in others:
        if expr.is_Add:
            result = result + other
        elif result.shape == (1, 1):
            result = other * result[0, 0].element
        else:
            result = result * (other[0, 0].element if other.shape == (1, 1) else other)
    return result


def numbers(random, rows, cols):
    return sympy.Matrix(rows, cols, lambda *_: random.randint(-9, 9))


def oblique(random, at):
    along = numbers(random, at[p], at[n])
    return (along * at[X]).inv() * along


def reflection(random, at):
    v = numbers(random, at[n], 1)
    return sympy.eye(at[n]) - 2 * v * v.T / v.dot(v)


# Hypotheses, each with a way to meet them that owes nothing to the prover's search.
WORLDS = {
    "free": ([], lambda r, at: {}),
    "symmetric": ([(A.T, A)], lambda r, at: {A: at[A] + at[A].T}),
    "orthonormal": ([(Q.T * Q, Identity(p))], lambda r, at: {Q: reflection(r, at)[:, : at[p]]}),
    "idempotent": ([(P * P, P)], lambda r, at: {P: at[X] * oblique(r, at)}),
    "projection": ([(P * P, P), (P.T, P)], lambda r, at: {P: at[Q] * at[Q].pinv()}),
    "left inverse": ([(B * X, Identity(p))], lambda r, at: {B: oblique(r, at)}),
    "normal": ([(X.T * X * b, X.T * y)], lambda r, at: {b: at[X].pinv() * at[y]}),
    "orthogonal": ([(X.T * y, 0)], lambda r, at: {y: at[y] - at[X] * at[X].pinv() * at[y]}),
}


def point(random, world):
    at = {n: sympy.Integer(5), p: sympy.Integer(3)}
    at |= {s: numbers(random, *sympy.Tuple(*s.shape).xreplace(at)) for s in SYMBOLS}
    return at | WORLDS[world][1](random, at)


def expression(random, rows, cols, depth):
    def part(r=rows, c=cols):
        return expression(random, r, c, depth - 1)

    inner = random.choice(SIZES)
    if depth <= 0:
        fitting = [leaf for leaf in LEAVES if leaf.shape == (rows, cols)]
        return random.choice(fitting or [y.T * y, b.T * A * b, y.T * X * b])
    kind = random.choice(["sum", "product", "product", "transpose", "trace", "inverse"])
    if kind == "sum":
        return part() + random.choice([-1, 1, 2]) * part()
    if kind == "transpose":
        return sympy.Transpose(part(cols, rows))
    if kind == "trace":
        return Trace(part(inner, inner)) * part()
    if kind == "inverse" and rows == cols:
        return sympy.Inverse(part() + 3 * Identity(rows))
    return part(rows, inner) * part(inner, cols)


def zero_in_disguise(random, world):
    """Zero, by a hypothesis or by a law of matrices."""
    size = random.choice([n, p])
    C, D = (expression(random, size, size, 0) + k * Identity(size) for k in (2, 3))
    u, v = (expression(random, size, SIZES[2], 0) for _ in "uv")
    laws = [
        C.inv() - D.inv() - C.inv() * (D - C) * D.inv(),
        (Trace(C * D.T) - Trace(D * C.T)) * C,
        u * v.T * u - Trace(u.T * v) * u,
        (Identity(size) + u * v.T).inv() - Identity(size) + u * v.T / (1 + Trace(v.T * u)),
    ]
    stated = [left - right if right != 0 else left for left, right in WORLDS[world][0]]
    return random.choice(laws + stated * 4)


def statement(random, world):
    """Two sides that differ by a zero of this world or of another, or by a near miss."""
    rows, cols = random.choice(SIZES), random.choice(SIZES)
    gap = zero_in_disguise(random, random.choice([world, random.choice(list(WORLDS))]))
    if random.random() < 0.3:
        gap = expression(random, p, p, 1)
        gap = random.choice([gap - gap.T, gap * A - A * gap, gap * gap - gap])
    before, after = expression(random, rows, gap.rows, 1), expression(random, gap.cols, cols, 1)
    lhs = expression(random, rows, cols, 2)
    return lhs, lhs + before * gap * after


def rewrites_to_zero(lhs, rhs, given):
    """The algebra alone, without the search that would catch its mistakes first."""
    try:
        return Proof(Statement(lhs, rhs, relations(given)), 20_000, entrywise=False).succeeds()
    except GaveUp:
        return False


@pytest.mark.parametrize("world", WORLDS)
def test_outcomes_agree_with_exact_evaluation(world):
    random, given, seen = Random(world), WORLDS[world][0], Counter()
    points = [point(random, world) for _ in range(2)]
    for _ in range(25):
        lhs, rhs = statement(random, world)
        try:
            true = all(value(lhs, at) == value(rhs, at) for at in points)
        except DMNonInvertibleMatrixError:
            continue
        outcome = decide(lhs, rhs, given)
        seen[outcome.status] += 1
        if not true:
            assert outcome.status == "refuted", (lhs, rhs)
            assert not rewrites_to_zero(lhs, rhs, given), (lhs, rhs)
        if outcome.status == "refuted":
            at = {n: sympy.S.One, p: sympy.S.One} | outcome.counterexample
            assert value(lhs, at) != value(rhs, at)
            for left, right in given:
                assert value(left - right if right != 0 else left, at).is_zero_matrix
    assert seen["proved"] >= 5
    assert seen["refuted"] >= 3
    assert seen["undecided"] <= 1


@pytest.mark.parametrize("seed", range(12))
def test_derivative_agrees_with_differentiating_entries(seed):
    random = Random(seed)
    column = expression(random, p, SIZES[2], 1) + b
    quotient = Trace(b.T * column) / (1 + Trace(b.T * b))
    f = random.choice([quotient * column, (Identity(p) + b * column.T).inv() * b])
    at = {n: sympy.Integer(3), p: sympy.Integer(2)}
    at |= {s: numbers(random, *sympy.Tuple(*s.shape).xreplace(at)) for s in SYMBOLS}
    try:
        slope = value(derivative(f, b), at).to_Matrix()
    except LinregError:  # the trace of a larger matrix that holds b
        assert any(t.has(b) and t.arg.shape != (1, 1) for t in f.atoms(Trace))
        return
    step = numbers(random, 2, 1) / 10**40
    change = value(f, at | {b: at[b] + step}) - value(f, at)
    assert (change.to_Matrix() - slope * step).norm(1) < sympy.Rational(1, 10**60)


def test_signs_that_are_proved_hold_on_a_grid():
    random, proved = Random(0), 0
    s, t, u = sympy.Symbol("s", positive=True), *sympy.symbols("t u", real=True)
    parts = [s, t, u, 1 - t, t - u, s + t, t * u, t**2 - u, 2 * s - 1, 1 + u**2]
    values = [sympy.Rational(k, 3) for k in (-7, -3, -1, 0, 1, 3, 5)]
    grid = [{s: a, t: b, u: c} for a in values[4:] for b in values for c in values]
    for _ in range(30):
        facts = [(part, random.random() < 0.5) for part in random.sample(parts, 2)]
        a, b, c = random.choices([*parts, *(fact for fact, _ in facts * 6)], k=3)
        expr = random.choice([a * b, a / b, a + b * c, a**2 - b, a + c])
        if Signs([], facts, []).nonnegative(expr):
            proved += 1
            for at in grid:
                if all(f.xreplace(at) > 0 if k else f.xreplace(at) >= 0 for f, k in facts):
                    assert not expr.xreplace(at).is_negative, (expr, facts, at)
    assert proved >= 8


t = sympy.Symbol("t", real=True)
SIGNS = {  # what is never negative, and a near miss that can be
    "quadratic": (t**2 + t + 1, t**2 + 3 * t + 1),
    "entry": (MatrixElement(X.T * X, 0, 0), MatrixElement(X.T * X, 0, 1)),
    "sum": (Trace(X.T * X + A.T * A), Trace(X.T * X + A)),
}


@pytest.mark.parametrize("name", SIGNS)
def test_the_rules_of_signs_alone_tell_a_near_miss(name):
    assert [Signs([], [], []).nonnegative(expr) for expr in SIGNS[name]] == [True, False]


@pytest.mark.parametrize("strict", [True, False])
def test_only_a_strict_inequality_gives_a_strict_one(strict):
    assert Signs([], [(t, strict)], []).positive(t) == strict
