"""The book's symbolic claims, each with a wrong twin, written as a chapter would write them."""

from functools import partial

import pytest
from sympy import (
    Abs,
    BlockMatrix,
    Eq,
    Identity,
    Matrix,
    MatrixSymbol,
    OneMatrix,
    Rational,
    Sum,
    Trace,
    ZeroMatrix,
    diag,
    exp,
    eye,
    log,
    pi,
    sqrt,
    symbols,
)

from linreg_teach.verify import symbolic
from linreg_teach.verify.symbolic import derivative, entries, scalar, without

n, p, q, p0 = symbols("n p q p0", positive=True, integer=True)
i, j = symbols("i j", integer=True)
s2, lam, tss_j, rss0, rss1 = symbols("s2 lam tss_j rss0 rss1", positive=True)
c, k, r2, t = symbols("c k r2 t", real=True)

X, Q, Z, C = (MatrixSymbol(*a) for a in [("X", n, p), ("Q", n, p), ("Z", n, q), ("C", p, p0)])
A, R, L, V, G1, G2 = (MatrixSymbol(name, p, p) for name in ["A", "R", "L", "V", "G1", "G2"])
P, Omega, K = (MatrixSymbol(name, n, n) for name in ["P", "Omega", "K"])
y, z, w, u, v, eps = (MatrixSymbol(name, n, 1) for name in ["y", "z", "w", "u", "v", "eps"])
a, b, beta, x = (MatrixSymbol(name, p, 1) for name in ["a", "b", "beta", "x"])
b2, B, rows = MatrixSymbol("b2", q, 1), MatrixSymbol("B", p, n), MatrixSymbol("rows", q, p)
In, Ip, one = Identity(n), Identity(p), OneMatrix(n, 1)


def dot(left, right):
    return scalar(left.T * right)


def norm2(column):
    return dot(column, column)


def gram_inverse(design):
    return (design.T * design).inv()


def solver(design):
    return gram_inverse(design) * design.T


def hat(design):
    return design * solver(design)


def centred(column):
    return column - one * dot(one, column) / n


def stack(*blocks):
    return BlockMatrix([[block] for block in blocks])


def beside(*blocks):
    return BlockMatrix([blocks])


def rss_at(coefficients):
    return norm2(y - X * coefficients)


def r_squared(design, response):
    return 1 - norm2(response - hat(design) * response) / norm2(centred(response))


def gram_schmidt(columns, normalise=False):
    done = []
    for column in (columns[:, m] for m in range(columns.cols)):
        done.append(column - sum((d * d.dot(column) / d.dot(d) for d in done), 0 * column))
    return Matrix.hstack(*(d / sqrt(d.dot(d)) if normalise else d for d in done))


G, H = gram_inverse(X), hat(X)
M, bhat, H0 = In - H, solver(X) * y, hat(X * C)
e, model = M * y, X * beta + eps
RSS, TSS, ESS = norm2(e), norm2(centred(y)), norm2(H * y - one * dot(one, y) / n)
intercept, unit, normal = (X * a, one), (u.T * u, 1), Eq(X.T * X * b, X.T * y)
idempotent, symmetric, orthonormal = Eq(P * P, P), Eq(P.T, P), Eq(Q.T * Q, Ip)
two_rows = [unit, (v.T * v, 1), (u.T * v, 0)]
generalised = [Eq(X.T * X * g * X.T * X, X.T * X) for g in (G1, G2)]
loglik = -n * log(2 * pi) / 2 - n * log(s2) / 2 - rss_at(b) / (2 * s2)

XZ, Xz, line = beside(X, Z), beside(X, z), beside(one, z)
last = beside(ZeroMatrix(1, p), Identity(1))
second = (Z.T * M * Z).inv() * Z.T * M * y
g, e_new = dot(M * z, e) / norm2(M * z), y - hat(Xz) * y
v_last, sxx, sxy = scalar(last * gram_inverse(Xz) * last.T), norm2(centred(z)), dot(centred(z), y)
line_det = n * norm2(z) - dot(one, z) ** 2

D, xi, h, ei = In - u * u.T, X.T * u, dot(u, H * u), dot(u, e)
G_loo = (X.T * D * X).inv()
b_loo = G_loo * X.T * D * y
miss, shift = dot(u, y) - dot(xi, b_loo), bhat - b_loo
cook = dot(shift, X.T * X * shift) / (p * s2)
adjusted = 1 - (n - 1) / (n - p) * (1 - r2)
variance = s2 / (tss_j * (1 - r2))
share = [r2 >= 0, r2 < 1]
E32, E22 = entries("x", 3, 2), entries("c", 2, 2)
cov2, u2 = Matrix([[E22[0], E22[1]], [E22[1], E22[3]]]), entries("u", 2)
Z32, Q32 = gram_schmidt(E32), gram_schmidt(E32, normalise=True)
gamma = E32[:, 1].dot(Z32[:, 0]) / Z32[:, 0].dot(Z32[:, 0])


def checker(function):
    return lambda *args, **options: partial(function, *args, **options)


prove, psd = checker(symbolic.prove), checker(symbolic.prove_psd)
nonnegative, one_size = checker(symbolic.prove_nonnegative), checker(symbolic.check_entries)

# fmt: off
ALL_SIZES = {
    "log-likelihood": prove(log((2 * pi * s2) ** (-n / 2) * exp(-rss_at(b) / (2 * s2))), loglik,
                            wrong=loglik - n * log(s2) / 2),
    "mle-is-least-squares": prove(loglik - loglik.subs(b, a), (rss_at(a) - rss_at(b)) / (2 * s2),
                                  wrong=(rss_at(b) - rss_at(a)) / (2 * s2)),
    "matrix-derivatives": prove(derivative(b.T * A * b, b), b.T * (A + A.T), wrong=2 * b.T * A),
    "rss-expansion": prove(rss_at(b), y.T * y - 2 * y.T * X * b + b.T * X.T * X * b,
                           wrong=y.T * y - y.T * X * b + b.T * X.T * X * b),
    "rss-gradient-hessian": prove(derivative(derivative(rss_at(b), b).T, b), 2 * X.T * X,
                                  wrong=X.T * X),
    "normal-equations": psd(rss_at(a) - rss_at(b), X * (a - b), [normal], wrong=without(normal)),
    "gram-positive-definite": psd(X.T * X, X.T, wrong=X.T * X - Ip),
    "ols-formula": prove(b, bhat, [normal], wrong=X.T * y),
    "sigma2-mle": prove(derivative(loglik, s2).subs(s2, rss_at(b) / n), 0,
                        wrong=(derivative(loglik, s2).subs(s2, rss_at(b) / (n - p)), 0)),
    "hat-matrix": prove(X * b, H * y, [normal], wrong=X * X.T * y),
    "fit-is-orthogonal-projection": prove(X.T * e, 0, wrong=(X.T * H * y, 0)),
    "projection-criterion": prove(P.T, P, [(P.T * (In - P), 0)], wrong=-P),
    "hat-idempotent": prove(H * H, H, wrong=In),
    "complement-projection": prove((In - P).T * (In - P), In - P, [idempotent, symmetric],
                                   wrong=without(symmetric)),
    "orthogonal-decomposition": prove(X * b, H * y, [(y, X * b + z), (X.T * z, 0)],
                                      wrong=without((X.T * z, 0))),
    "idempotent-rank-trace": prove(Trace(X * B), p, [(B * X, Ip)], wrong=n),
    "hat-rank": prove(Trace(M), n - p, wrong=n),
    "projection-eigenvalues": prove(c * (1 - c) * z, 0, [idempotent, (P * z, c * z)],
                                    wrong=without(idempotent)),
    "projection-any-rank": prove(X * G1 * X.T, X * G2 * X.T, generalised, wrong=(G1, G2)),
    "coefficients-are-coordinates": prove(hat(Xz) * y, X * solver(X) * (y - g * z) + g * z,
                                          wrong=H * y + hat(z) * y),
    "orthogonal-design": prove(last * solver(Xz) * y, dot(z, y) / norm2(z), [(X.T * z, 0)],
                               wrong=without((X.T * z, 0))),
    "gram-schmidt-procedure": prove(Q.T * (z - Q * Q.T * z), 0, [orthonormal],
                                    wrong=without(orthonormal)),
    "simple-gram-inverse": prove(
        gram_inverse(line), Matrix([[norm2(z), -dot(one, z)], [-dot(one, z), n]]) / line_det,
        wrong=Matrix([[norm2(z), dot(one, z)], [dot(one, z), n]]) / line_det),
    "centering-is-projection": prove(norm2(z - hat(one) * z), norm2(z) - dot(one, z) ** 2 / n,
                                     wrong=norm2(z) - dot(one, z) ** 2),
    "simple-slope": prove(Matrix([[0, 1]]) * solver(line) * y, sxy / sxx,
                          wrong=dot(z, y) / norm2(z)),
    "successive-orthogonalisation": prove(last * solver(Xz) * y, dot(M * z, y) / norm2(M * z),
                                          wrong=dot(z, y) / norm2(z)),
    "z-gamma-factorisation": prove(
        beside(X, M * z) * BlockMatrix([[Ip, solver(X) * z], [ZeroMatrix(1, p), Identity(1)]]), Xz,
        wrong=beside(X, M * z)),
    "qr-decomposition": prove((X * R.inv()).T * X * R.inv(), Ip, [(X.T * X, R.T * R)],
                              wrong=R),
    "qr-least-squares": prove(bhat, R.inv() * Q.T * y, [Eq(X, Q * R), orthonormal],
                              wrong=without(orthonormal)),
    "svd-least-squares": prove(bhat, V * L.inv() * Q.T * y,
                               [(X, Q * L * V.T), orthonormal, (V.T * V, Ip), (L.T, L)],
                               wrong=V * L * Q.T * y),
    "mean-of-fitted": prove(dot(one, H * y), dot(one, y), [intercept], wrong=without(intercept)),
    "tss-decomposition": prove(TSS, ESS + RSS, [intercept], wrong=without(intercept)),
    "r2-definition": prove(ESS / TSS, 1 - RSS / TSS, [intercept], wrong=without(intercept)),
    "r2-squared-correlation": prove(r_squared(line, y), (sxy / sqrt(sxx * TSS)) ** 2,
                                    wrong=sxy / sqrt(sxx * TSS)),
    "r2-cosine": prove(dot(centred(y), centred(H * y)) / (sqrt(TSS) * sqrt(ESS)), sqrt(ESS / TSS),
                       [intercept], wrong=ESS / TSS),
    "r2-response-transform": prove(r_squared(X, c * one + k * y), r_squared(X, y), [intercept],
                                   wrong=without(intercept)),
    "adjusted-r2": prove(1 - (RSS / (n - p)) / (TSS / (n - 1)), adjusted.subs(r2, 1 - RSS / TSS),
                         wrong=1 - RSS / TSS),
    "sums-of-squares-names": prove(TSS, norm2(X * b - one * dot(one, y) / n) + rss_at(b),
                                   [normal, intercept], wrong=without(intercept)),
    "r2-range": psd(TSS - RSS, centred(H * y), [intercept], wrong=without(intercept)),
    "adjusted-r2-range": nonnegative(r2 - adjusted, [*share, n > p], wrong=adjusted),
    "r2-relative-improvement": prove(adjusted.subs(r2, 1 - rss1 / rss0),
                                     (rss0 / (n - 1) - rss1 / (n - p)) / (rss0 / (n - 1)),
                                     wrong=(rss0 - rss1) / rss0),
    "partitioned-normal-equations": prove(
        XZ.T * XZ * stack(b, b2), stack(X.T * X * b + X.T * Z * b2, Z.T * X * b + Z.T * Z * b2),
        wrong=stack(X.T * X * b, Z.T * Z * b2)),
    "partitioned-first-block": prove(b, solver(X) * (y - Z * b2),
                                     [(XZ.T * XZ * stack(b, b2), XZ.T * y)], wrong=bhat),
    "orthogonal-blocks": prove(solver(XZ), stack(solver(X), solver(Z)), [(X.T * Z, 0)],
                               wrong=without((X.T * Z, 0))),
    "partitioned-second-block": prove(b2, second, [(XZ.T * XZ * stack(b, b2), XZ.T * y)],
                                      wrong=solver(Z) * e),
    "frisch-waugh-lovell": prove(beside(ZeroMatrix(q, p), Identity(q)) * solver(XZ) * y,
                                 solver(M * Z) * e, wrong=solver(Z) * e),
    "added-variable-update": prove(solver(Xz) * y, stack(bhat - g * solver(X) * z, g * Identity(1)),
                                   wrong=stack(bhat, g * Identity(1))),
    "added-variable-residual": prove(e_new, e - g * M * z, wrong=e - g * z),
    "added-variable-rss": prove(norm2(e_new), RSS - g**2 * norm2(M * z),
                                wrong=RSS - g**2 * norm2(z)),
    "r2-monotone": psd(r_squared(Xz, y) - r_squared(X, y), (1 / TSS, g * M * z),
                       wrong=r_squared(X, y) - r_squared(Xz, y)),
    "ols-unbiased": prove(solver(X) * model - beta, solver(X) * eps, wrong=X.T * eps),
    "ols-covariance": prove(solver(X) * (s2 * In) * solver(X).T, s2 * G, wrong=s2 * X.T * X),
    "residual-is-m-eps": prove(M * model, M * eps, wrong=eps),
    "residual-covariance": prove(M * (s2 * In) * M.T, s2 * M, wrong=s2 * In),
    "trace-trick": prove(RSS, Trace(e * e.T), wrong=Trace(y * y.T)),
    "gauss-markov-theorem": psd(s2 * B * B.T - s2 * G, (s2, B - solver(X)), [(B * X, Ip)],
                                wrong=without((B * X, Ip))),
    "fit-estimates-systematic-part": prove(H * model, X * beta + H * eps, wrong=X * beta),
    "beta-sigma-independent": prove(solver(X) * M, 0, wrong=(solver(X) * H, 0)),
    "nested-models": prove(H * H0, H0, wrong=H),
    "f-statistic": prove(norm2((H - H0) * c * y) / norm2(c * e), norm2((H - H0) * y) / RSS,
                         wrong=c**2 * norm2((H - H0) * y) / RSS),
    "nested-pythagoras": prove(norm2(y - H0 * y), RSS + norm2((In - H0) * H * y),
                               wrong=RSS + norm2(H * y)),
    "f-equals-t-squared": prove((RSS - norm2(e_new)) / s2,
                                (scalar(last * solver(Xz) * y) / sqrt(s2 * v_last)) ** 2,
                                wrong=scalar(last * solver(Xz) * y) / sqrt(s2 * v_last)),
    "residual-variance": prove(dot(u, s2 * M * v), -s2 * dot(u, H * v), two_rows, wrong=0),
    "loo-error-distribution": prove(norm2(u - D * X * G_loo * xi), 1 + dot(xi, G_loo * xi), [unit],
                                    wrong=1 + h),
    "sherman-morrison": prove(
        (A + a * b.T).inv(), A.inv() - A.inv() * a * b.T * A.inv() / (1 + dot(b, A.inv() * a)),
        wrong=A.inv() - A.inv() * a * b.T * A.inv() / (1 - dot(b, A.inv() * a))),
    "loo-cross-products": prove((D * X).T * D * X, X.T * X - xi * xi.T, [unit],
                                wrong=without(unit)),
    "loo-inverse": prove(G_loo, G + G * xi * xi.T * G / (1 - h), wrong=G + G * xi * xi.T * G),
    "loo-leverage": prove(dot(xi, G_loo * xi), h / (1 - h), wrong=h),
    "loo-residual": prove(ei, (1 - h) * miss, [unit], wrong=miss / (1 - h)),
    "loo-coefficients": prove(b_loo, bhat - G * xi * ei / (1 - h), wrong=bhat - G * xi * ei),
    "loo-rss": prove(norm2(D * (y - X * b_loo)), RSS - ei**2 / (1 - h), [unit], wrong=RSS - ei**2),
    "studentized-is-student": prove(ei / sqrt(s2 * (1 - h)),
                                    miss / sqrt(s2 * (1 + dot(xi, G_loo * xi))), [unit],
                                    wrong=miss / sqrt(s2)),
    "standardized-not-normal": psd(RSS - ei**2 / (1 - h), e - M * u * ei / (1 - h), [unit],
                                   wrong=RSS - 2 * ei**2 / (1 - h)),
    "leverage-simple": prove(hat(line)[i, i], 1 / n + centred(z)[i, 0] ** 2 / sxx,
                             wrong=centred(z)[i, 0] ** 2 / sxx),
    "leverage-bounds": psd(H[i, i] - 1 / n, (H - hat(one))[:, i], [intercept],
                           wrong=without(intercept)),
    "leverage-extreme-rows": prove(dot(u, H * v), 0, [*two_rows, (h, 1)], wrong=without((h, 1))),
    "hat-off-diagonal-bound": psd(h * (1 - h) - dot(u, H * v) ** 2, (D - v * v.T) * H * u, two_rows,
                                  wrong=h * (1 - h) - 2 * dot(u, H * v) ** 2),
    "leverage-extreme-fits": prove(dot(u, H * y), dot(u, y), [unit, (h, 1)], wrong=without((h, 1))),
    "leverage-sensitivity": prove(dot(u, H * (y + c * u)) - dot(u, H * y), c * h, wrong=c),
    "leverage-average": prove(Sum(H[i, i], (i, 0, n - 1)) / n, p / n, wrong=1 / n),
    "leverage-row-sum": prove(Sum(H[i, j] ** 2, (j, 0, n - 1)), H[i, i], wrong=H[i, i] ** 2),
    "influence-distance": psd(dot(shift, R.T * R * shift), R * shift, wrong=dot(shift, R * shift)),
    "cook-closed-form": prove(cook, h / (1 - h) * (ei / sqrt(s2 * (1 - h))) ** 2 / p, [unit],
                              wrong=h * ei**2 / (s2 * (1 - h) * p)),
    "cook-deleted-residual-form": prove(cook, h * miss**2 / (p * s2), wrong=h * ei**2 / (p * s2)),
    "auxiliary-orthogonality": prove(dot(e_new, M * z), 0, wrong=(dot(e, M * z), 0)),
    "coefficient-via-auxiliary": prove(last * solver(Xz) * (model + c * z),
                                       c + dot(M * z, eps) / norm2(M * z), wrong=c),
    "coefficient-variance-auxiliary": prove(v_last, 1 / norm2(M * z), wrong=1 / norm2(z)),
    "coefficient-variance-r2": prove(v_last, 1 / (sxx * (1 - r_squared(X, z))), wrong=1 / sxx),
    "variance-drivers": nonnegative(-variance.diff(tss_j), share, wrong=variance.diff(tss_j)),
    "variance-more-rows": psd(
        G - gram_inverse(stack(X, rows)),
        [(G - gram_inverse(stack(X, rows))) * X.T, gram_inverse(stack(X, rows)) * rows.T],
        wrong=gram_inverse(stack(X, rows)) - G),
    "variance-extremes": nonnegative(variance - s2 / tss_j, share, wrong=without(r2 >= 0)),
    "vif": prove(v_last * sxx, 1 / (1 - r_squared(X, z)), wrong=1 / r_squared(X, z)),
    "prediction-error": prove(dot(x, beta) + c - dot(x, solver(X) * model),
                              c - dot(x, solver(X) * eps), wrong=c),
    "prediction-variance": prove(s2 + s2 * norm2(solver(X).T * x), s2 * (1 + dot(x, G * x)),
                                 wrong=s2 * dot(x, G * x)),
    "prediction-interval-simple": prove(
        Matrix([[1, t]]) * gram_inverse(line) * Matrix([1, t]),
        1 / n + (t - dot(one, z) / n) ** 2 / sxx, wrong=1 / n + t**2 / sxx),
    "prediction-best-at-centre": psd(dot(x, G * x) - 1 / n, X * G * x - one / n,
                                     [intercept, (a.T * x, 1)], wrong=without((a.T * x, 1))),
    "woodbury": prove(
        (Omega + X * A * B).inv(),
        Omega.inv() - Omega.inv() * X * (A.inv() + B * Omega.inv() * X).inv() * B * Omega.inv(),
        wrong=Omega.inv() - Omega.inv() * X * (A + B * Omega.inv() * X).inv() * B * Omega.inv()),
    "block-inverse": prove(
        gram_inverse(XZ),
        BlockMatrix([
            [(X.T * (In - hat(Z)) * X).inv(), -solver(X) * Z * (Z.T * M * Z).inv()],
            [-(Z.T * M * Z).inv() * Z.T * X * G, (Z.T * M * Z).inv()]]),
        wrong=BlockMatrix([[G, ZeroMatrix(p, q)], [ZeroMatrix(q, p), gram_inverse(Z)]])),
    "ridge-dual": prove((X.T * X + lam * Ip).inv() * X.T, X.T * (X * X.T + lam * In).inv(),
                        wrong=solver(X)),
    "ridge-degrees": prove(Trace(X * (X.T * X + lam * Ip).inv() * X.T),
                           p - lam * Trace((X.T * X + lam * Ip).inv()), wrong=p),
    "gls-whitens": prove(solver(K.inv() * X) * K.inv(),
                         (X.T * Omega.inv() * X).inv() * X.T * Omega.inv(), [(Omega, K * K.T)],
                         wrong=solver(X)),
    "aitken": psd(B * K * K.T * B.T - gram_inverse(K.inv() * X), B * K - solver(K.inv() * X),
                  [(B * X, Ip)], wrong=without((B * X, Ip))),
    "restricted-fit": prove(
        rss_at(bhat - G * rows.T * (rows * G * rows.T).inv() * (rows * bhat - b2)) - RSS,
        dot(rows * bhat - b2, (rows * G * rows.T).inv() * (rows * bhat - b2)),
        wrong=dot(rows * bhat - b2, rows * G * rows.T * (rows * bhat - b2))),
    "cauchy-schwarz": psd(norm2(z) * norm2(w) - dot(z, w) ** 2, (norm2(z), w - hat(z) * w),
                          wrong=norm2(z) * norm2(w) - 2 * dot(z, w) ** 2),
    "variance-likelihood-peak": nonnegative(s2 - 1 - log(s2), wrong=s2 - 2 - log(s2)),
    "quarter": nonnegative(Rational(1, 4) - t * (1 - t), wrong=Rational(1, 5) - t * (1 - t)),
    "absolute": prove(sqrt(s2 * t**2), sqrt(s2) * Abs(t), wrong=sqrt(s2) * t),
}

ONE_SIZE = {
    "confidence-ellipse": one_size(
        u2.T * cov2.inv() * u2,
        (cov2[3] * u2[0] ** 2 - 2 * cov2[1] * u2[0] * u2[1] + cov2[0] * u2[1] ** 2) / cov2.det(),
        wrong=(cov2[3] * u2[0] ** 2 + cov2[0] * u2[1] ** 2) / cov2.det()),
    "gram-schmidt-orthonormal": one_size(Q32.T * Q32, eye(2), wrong=(Z32.T * Z32, eye(2))),
    "z-gamma-entries": one_size(Z32 * Matrix([[1, gamma], [0, 1]]), E32,
                                wrong=(Z32 * Matrix([[1, 0], [gamma, 1]]), E32)),
    "qr-entries": one_size(Q32 * diag(*(Z32[:, m].norm() for m in range(2))), Z32, wrong=E32),
    "gradient-entries": one_size((u2.T * E22 * u2).jacobian(u2), u2.T * (E22 + E22.T),
                                 wrong=2 * u2.T * E22),
}
# fmt: on


@pytest.mark.parametrize("claim", ALL_SIZES)
def test_claim_is_proved_for_all_sizes(claim, capsys):
    ALL_SIZES[claim](claim=claim)
    expected = f"Proved for all sizes. (wrong twin rejected; claim {claim})\n"
    assert capsys.readouterr().out == expected


@pytest.mark.parametrize("claim", ONE_SIZE)
def test_claim_is_verified_at_one_size(claim, capsys):
    ONE_SIZE[claim](claim=claim)
    assert capsys.readouterr().out.startswith("Verified at one size. (wrong twin rejected")
