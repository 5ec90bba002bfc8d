"""The symbolic checks that a chapter calls."""

from typing import Any

import sympy
from sympy.logic.boolalg import BooleanAtom

from linreg_teach.errors import LinregError
from linreg_teach.verify.report import Check, Refuted, TwinSurvived, Undecided

from .arithmetic import is_not_semidefinite
from .budget import GaveUp
from .decision import IDENTITY, Goal, Outcome, refute, settle
from .notation import scalar
from .point import Point, show
from .reading import brief, describe, expression
from .statement import Relation, Statement, Without, relation, relations
from .tree import SCALAR

ZERO = sympy.S.Zero


def prove(
    lhs: Any,
    rhs: Any,
    given: Any = (),
    *,
    wrong: Any = None,
    claim: str | None = None,
    says: str | None = None,
) -> None:
    """Prove ``lhs = rhs`` for real matrices of all sizes, wherever its inverses exist.

    ``given`` lists hypotheses: ``sympy.Eq(a, b)``, pairs ``(a, b)`` or scalar inequalities.
    ``wrong`` is a wrong right side, a wrong statement ``(a, b)``, or ``without(hypothesis)``.
    Raises `Refuted` with an exact counterexample, or `Undecided`.
    """
    check = Check("symbolic", claim, says, wrong is not None)
    report(check, check_identity(check, lhs, rhs, given, wrong).all_sizes)


def check_entries(
    lhs: Any,
    rhs: Any,
    given: Any = (),
    *,
    wrong: Any = None,
    claim: str | None = None,
    says: str | None = None,
) -> None:
    """Verify ``lhs = rhs`` at one size, for all values of the symbolic entries."""
    check = Check("symbolic", claim, says, wrong is not None)
    check_identity(check, lhs, rhs, given, wrong)
    report(check, all_sizes=False)


def prove_psd(
    matrix: Any,
    factor: Any,
    given: Any = (),
    *,
    wrong: Any = None,
    claim: str | None = None,
    says: str | None = None,
) -> None:
    """Prove that ``matrix`` is positive semi-definite, or a scalar nonnegative, as F F'.

    ``factor`` is F, a pair ``(c, F)`` for c F F' with c known to be nonnegative, or a list of
    these to be added. For a scalar, F may be a row or a column, and the term is its squared
    length. ``wrong`` is a matrix that is not semi-definite, or ``without(hypothesis)``.
    """
    check = Check("symbolic", claim, says, wrong is not None)
    matrix, given = expression(matrix), relations(given)
    terms = [weighted(term) for term in (factor if isinstance(factor, list) else [factor])]
    if not terms:
        raise LinregError("`factor` is an empty list. Give at least one matrix F.")
    squares = [weight * square(part, matrix) for weight, part in terms]
    total = sum(squares[1:], squares[0])
    outcome = settle(matrix, total, given, IDENTITY)
    if outcome and (doubt := doubt_about(terms, Statement(matrix, total, given))):
        outcome = Outcome("undecided", doubt)
    if not outcome:
        require(check, settle(matrix, ZERO, given, SEMIDEFINITE), refutation_only=True)
        if outcome.status == "refuted":
            how = f"the matrix does not equal F F' for this factor. {outcome.reason}"
            raise check.failure(how, Refuted)
    require(check, outcome)
    reject_sign(check, matrix, given, wrong)
    report(check, outcome.all_sizes)


def prove_nonnegative(
    expr: Any,
    given: Any = (),
    *,
    wrong: Any = None,
    claim: str | None = None,
    says: str | None = None,
) -> None:
    """Prove ``expr ≥ 0`` from the assumptions on its symbols and the inequalities in ``given``.

    ``wrong`` is an expression that can be negative, or ``without(hypothesis)``.
    """
    check = Check("symbolic", claim, says, wrong is not None)
    expr, given = scalar(expr), relations(given)
    outcome = settle(expr, ZERO, given, NONNEGATIVE)
    if outcome.status == "undecided" and expr.has(sympy.MatrixSymbol):
        outcome = Outcome("undecided", f"{outcome.reason} Try prove_psd, with a factor.")
    require(check, outcome)
    reject_sign(check, expr, given, wrong)
    report(check, outcome.all_sizes)


def check_identity(check: Check, lhs: Any, rhs: Any, given: Any, wrong: Any) -> Outcome:
    lhs, rhs, given = expression(lhs), expression(rhs), relations(given)
    outcome = settle(lhs, rhs, given, IDENTITY)
    require(check, outcome)
    if isinstance(wrong, Without):
        reject(check, lhs, rhs, wrong.remaining(given), IDENTITY)
    elif wrong is sympy.true:
        raise check.failure("the wrong twin is true.", TwinSurvived)
    elif isinstance(wrong, tuple | sympy.Eq | bool | BooleanAtom):
        left, _, right = relation(wrong)
        reject(check, left, right, given, IDENTITY)
    elif wrong is not None:
        reject(check, lhs, expression(wrong), given, IDENTITY)
    return outcome


def require(check: Check, outcome: Outcome, refutation_only: bool = False) -> None:
    if outcome.status == "refuted":
        raise check.failure(f"it is false. {outcome.reason}", Refuted)
    if outcome.status == "undecided" and not refutation_only:
        raise check.failure(f"it is undecided: {outcome.reason}", Undecided)


def reject(
    check: Check, lhs: sympy.Expr, rhs: sympy.Expr, given: list[Relation], goal: Goal
) -> None:
    """Insist on a counterexample to the wrong twin."""
    why = "no counterexample to it was found, so it may be true as well"
    try:
        if refute(Statement(lhs, rhs, given), goal) is not None:
            return
    except GaveUp as error:
        why = str(error)
    except LinregError as error:
        raise LinregError(f"The wrong twin cannot be tested. {error}") from None
    raise check.failure(f"the wrong twin was not rejected: {why}.", TwinSurvived)


def reject_sign(check: Check, expr: sympy.Expr, given: list[Relation], wrong: Any) -> None:
    if isinstance(wrong, Without):
        reject(check, expr, ZERO, wrong.remaining(given), SEMIDEFINITE)
    elif wrong is not None:
        reject(check, expression(wrong), ZERO, given, SEMIDEFINITE)


def report(check: Check, all_sizes: bool) -> None:
    verdict = "Proved for all sizes" if all_sizes else "Verified at one size"
    check.passed(verdict, all_sizes=all_sizes)


def weighted(term: Any) -> tuple[sympy.Expr, sympy.Expr]:
    weight, part = term if isinstance(term, tuple) and len(term) == 2 else (1, term)
    return scalar(weight), expression(part)


def doubt_about(terms: list[tuple[sympy.Expr, sympy.Expr]], statement: Statement) -> str | None:
    """Why the factors may not be real or the weights nonnegative. Squaring can hide both."""
    for weight, part in terms:
        try:
            statement.read(part)
        except GaveUp as error:
            return f"{error}."
        roots = [p.base for p in part.atoms(sympy.Pow, sympy.MatPow) if not p.exp.is_integer]
        logs = [log.args[0] for log in part.atoms(sympy.log)]
        for expr in (weight, *sympy.ordered(roots + logs)):
            if not statement.signs.nonnegative(expr):
                return f"{brief(expr)} is not known to be nonnegative. State its sign in `given`."
    return None


def square(factor: sympy.Expr, like: sympy.Expr) -> sympy.Expr:
    """F F', or the sum of the squares of F's entries if ``like`` is a scalar."""
    if not factor.is_Matrix:
        return factor**2
    if not like.is_Matrix or like.shape == SCALAR:
        return sympy.Trace(sympy.MatMul(factor.T, factor))
    if factor.shape[0] != like.shape[0]:
        raise LinregError(
            f"The factor has shape {describe(sympy.Tuple(*factor.shape))}, but F F' must have "
            f"{like.shape[0]} rows. Is a transpose missing?"
        )
    return sympy.MatMul(factor, factor.T)


def not_semidefinite(statement: Statement, point: Point) -> str | None:
    rows, cols = statement.lhs.shape
    if rows != cols:
        raise LinregError(f"A matrix of shape {describe((rows, cols))} cannot be semi-definite.")
    value = point(statement.lhs)
    if not is_not_semidefinite(value):
        return None
    fault = "negative" if value.size == 1 else "not symmetric positive semi-definite"
    return f"its value is {show(value)}, which is {fault}."


SEMIDEFINITE = Goal(not_semidefinite, lambda statement: False)
NONNEGATIVE = Goal(not_semidefinite, lambda s: s.signs.nonnegative(s.sources[0]))
