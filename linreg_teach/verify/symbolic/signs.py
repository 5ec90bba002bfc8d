"""Signs of scalars, from SymPy's assumptions and from stated inequalities.

A true answer is a proof. A false one means only that none was found.
"""

from collections.abc import Iterable, Sequence
from math import comb, prod
from typing import NamedTuple

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

#: An expression that is positive (True) or merely nonnegative (False).
Fact = tuple[sympy.Expr, bool]

MOST_TERMS = 400
MOST_DEGREE = 24
MOST_CALLS = 200


class Known(NamedTuple):
    """Facts, and how many of them may still be used to eliminate a symbol."""

    facts: list[Fact]
    depth: int


def unknown(strict: bool) -> sympy.Dummy:
    return sympy.Dummy(positive=True) if strict else sympy.Dummy(nonnegative=True)


def extent(expr: sympy.Expr) -> tuple[int, int]:
    """Rough bounds on the terms and degree of ``expr`` once it is multiplied out."""
    if expr.is_Add or expr.is_Mul:
        terms, degrees = zip(*map(extent, expr.args), strict=True)
        return (sum(terms), max(degrees)) if expr.is_Add else (prod(terms), sum(degrees))
    if expr.is_Pow and expr.exp.is_Rational:
        (count, degree), k = extent(expr.base), min(abs(expr.exp.p), MOST_DEGREE + 1)
        return comb(min(count, MOST_TERMS) + k - 1, k), degree * k
    return 1, int(not expr.is_number)


def small(expr: sympy.Expr) -> bool:
    terms, degree = extent(expr)
    return terms <= MOST_TERMS and degree <= MOST_DEGREE


class Signs:
    """What is known about signs in one statement. Every symbol is real and every size positive."""

    def __init__(
        self, sizes: Iterable[sympy.Expr], facts: Sequence[Fact], zeros: Sequence[sympy.Expr]
    ) -> None:
        self.sizes = [size for size in sizes if not size.is_number]
        self.stand_ins: dict[sympy.Expr, sympy.Expr] = {}
        self.facts: list[Fact] = []
        self.calls = 0
        stated = [*facts, *((size, True) for size in self.sizes if not size.is_Symbol)]
        stated += [(sign * zero, False) for zero in zeros for sign in (1, -1)]
        for expr, strict in stated:
            self.facts.append((self.plain(expr), strict))

    def positive(self, expr: sympy.Expr) -> bool:
        return self.holds(expr, strict=True)

    def nonnegative(self, expr: sympy.Expr) -> bool:
        return self.holds(expr, strict=False)

    def holds(self, expr: sympy.Expr, strict: bool) -> bool:
        expr = self.plain(expr)
        self.calls = 0
        return any(self.shown(expr, strict, Known(self.facts, depth)) for depth in range(4))

    def conflict(self) -> bool:
        """Whether the facts are shown to contradict each other."""
        self.calls, known = 0, Known(self.facts, 1)
        return any(self.shown(-fact, not strict, known) for fact, strict in self.facts)

    def plain(self, expr: sympy.Expr) -> sympy.Expr:
        """``expr`` with a real symbol in place of everything but arithmetic."""
        if expr.is_Matrix:  # of shape 1 × 1
            expr = sympy.Trace(expr)
        if expr.is_Float:
            return sympy.Rational(repr(float(expr)))
        if expr.is_Rational or expr is sympy.pi:
            return expr
        if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer):
            return expr.func(*map(self.plain, expr.args))
        if expr not in self.stand_ins:
            self.stand_ins[expr] = self.stand_in(expr)
        return self.stand_ins[expr]

    def stand_in(self, expr: sympy.Expr) -> sympy.Expr:
        real = sympy.Dummy(real=True)
        if expr in self.sizes:
            self.facts.append(((size := unknown(True)) - 1, False))
            return size
        if expr.is_Symbol:
            if expr.is_integer and expr.is_positive:
                self.facts.append((expr - 1, False))
            return expr if expr.is_real else real
        if isinstance(expr, sympy.Trace):
            return unknown(False) if self.semidefinite(expr.arg) else real
        if isinstance(expr, MatrixElement):
            return unknown(False) if expr.i == expr.j and self.semidefinite(expr.parent) else real
        if isinstance(expr, sympy.Abs):
            return sympy.Abs(self.plain(expr.args[0]))
        if isinstance(expr, sympy.exp):
            self.facts.append(((value := unknown(True)) - 1 - self.plain(expr.exp), False))
            return value
        if isinstance(expr, sympy.log) and self.positive(expr.args[0]):
            inside = self.plain(expr.args[0])
            self.facts += [(inside - 1 - real, False), (real - 1 + 1 / inside, False)]
        if isinstance(expr, sympy.sin | sympy.cos):
            self.facts += [(1 - real, False), (1 + real, False)]
        if expr.is_Pow and self.nonnegative(expr.base):
            base = self.plain(expr.base)
            if base.is_nonnegative and expr.exp.is_Rational:
                return base**expr.exp
            return unknown(self.positive(expr.base))
        return real

    def semidefinite(self, matrix: sympy.Expr) -> bool:
        """Whether the very form of a matrix, such as x'(X'X)⁻¹x, shows it to be semi-definite."""
        if isinstance(matrix, sympy.MatAdd):
            return all(map(self.semidefinite, matrix.args))
        if isinstance(matrix, sympy.MatPow):
            return matrix.exp.is_Integer and self.semidefinite(matrix.base)
        if isinstance(matrix, sympy.MatMul):
            weight, factors = matrix.as_coeff_matrices()
            while len(factors) > 1 and factors[0].T.doit() == factors[-1].doit():
                factors = factors[1:-1]
            middle = not factors or (len(factors) == 1 and self.semidefinite(factors[0]))
            return middle and self.nonnegative(weight)
        return isinstance(matrix, sympy.Identity | sympy.OneMatrix | sympy.ZeroMatrix)

    def shown(self, expr: sympy.Expr, strict: bool, known: Known) -> bool:
        """Try the assumptions, then factors, then a completed square, then each fact."""
        self.calls += 1
        if self.calls > MOST_CALLS or not small(expr):
            return False
        if expr.is_positive if strict else expr.is_nonnegative:
            return True
        if expr.is_number or (expr.is_nonpositive if strict else expr.is_negative):
            return False
        top, bottom = expr.as_numer_denom()
        if not small(top) or not small(bottom):
            return False
        factored = sympy.factor(expr)
        constant, factors = factored.as_coeff_mul()
        powers = [factor.as_base_exp() for factor in factors]
        if len(powers) != 1 or powers[0][1] != 1:
            return self.by_factors(constant, powers, strict, known)
        expr = sympy.expand(expr)
        return self.by_square(expr, strict, known) or self.by_fact(expr, strict, known)

    def by_factors(
        self,
        constant: sympy.Expr,
        powers: list[tuple[sympy.Expr, sympy.Expr]],
        strict: bool,
        known: Known,
    ) -> bool:
        sign = sympy.sign(constant)
        for base, exponent in powers:
            nonzero = strict and not exponent.is_negative  # a denominator is never 0
            if exponent.is_even and not nonzero or self.shown(base, nonzero, known):
                continue
            if not exponent.is_Integer or not self.shown(-base, nonzero, known):
                return False
            sign *= (-1) ** exponent
        return bool(sign > 0 if strict else sign >= 0)

    def by_square(self, expr: sympy.Expr, strict: bool, known: Known) -> bool:
        """a x² + b x + c is at least c - b²/4a where a > 0."""
        for x in sympy.ordered(expr.free_symbols):
            poly = expr.as_poly(x)
            if poly is not None and poly.degree() == 2:
                a, b, c = poly.all_coeffs()
                if a.is_positive and self.shown(4 * a * c - b**2, strict, known):
                    return True
        return False

    def by_fact(self, expr: sympy.Expr, strict: bool, known: Known) -> bool:
        """Name the value of a fact a x + b ≥ 0, and so eliminate x."""
        usable = [fact for fact in known.facts if small(fact[0])]
        for fact, fact_is_strict in usable:
            ratio = sympy.cancel(expr / fact) if fact != 0 else fact
            if ratio.is_Rational and ratio > 0 and (fact_is_strict or not strict):
                return True
        for k, (fact, fact_is_strict) in enumerate(usable if known.depth else []):
            for x in sympy.ordered(fact.free_symbols & expr.free_symbols):
                poly = fact.as_poly(x)
                if poly is None or poly.degree() != 1 or not poly.LC().is_nonzero:
                    continue
                a, b = poly.all_coeffs()
                value = {x: (unknown(fact_is_strict) - b) / a}
                rest = usable[:k] + usable[k + 1 :]
                rest += [(s * x, x.is_nonzero) for s in (1, -1) if (s * x).is_nonnegative]
                rest = [(other.xreplace(value), bool(flag)) for other, flag in rest]
                if self.shown(expr.xreplace(value), strict, Known(rest, known.depth - 1)):
                    return True
        return False
