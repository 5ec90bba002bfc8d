"""Proved, refuted or undecided."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import sympy

from linreg_teach.errors import LinregError

from .arithmetic import Interval, is_nonzero
from .budget import GaveUp
from .point import Point, show
from .proof import Proof
from .reading import expression
from .rules import Contradiction
from .search import Search
from .statement import Relation, Statement, relations

PROOF_STEPS = 1_500_000
SEARCH_STEPS = 1_500_000
ATTEMPTS = 300


@dataclass(frozen=True)
class Outcome:
    """What became of a statement. It is true, as a condition, only if the statement is proved."""

    status: Literal["proved", "refuted", "undecided"]
    #: The counterexample in words, or why the statement is undecided.
    reason: str = ""
    #: The sizes, scalars and matrices at which a refuted statement fails.
    counterexample: dict[sympy.Expr, Any] | None = None
    #: Whether the proof holds for all sizes.
    all_sizes: bool = False

    def __bool__(self) -> bool:
        return self.status == "proved"


@dataclass(frozen=True)
class Goal:
    """A kind of statement: how a point can falsify it, and how it can be proved."""

    fails_at: Callable[[Statement, Point], str | None]
    derive: Callable[[Statement], bool]


def sides_differ(statement: Statement, point: Point) -> str | None:
    if not is_nonzero(point(statement.difference)):
        return None
    left, right = show(point(statement.lhs)), show(point(statement.rhs))
    return f"the left side is {left}\nbut the right side is {right}."


def rewrites_to_zero(statement: Statement) -> bool:
    """Keep matrices of fixed size whole at first, and then go entry by entry."""
    if not any(size.is_Integer and size > 1 for size in statement.sizes):
        return Proof(statement, PROOF_STEPS, entrywise=False).succeeds()
    with suppress(GaveUp):
        if Proof(statement, PROOF_STEPS // 5, entrywise=False).succeeds():
            return True
    return Proof(statement, PROOF_STEPS, entrywise=True).succeeds()


IDENTITY = Goal(sides_differ, rewrites_to_zero)


def refutation(statement: Statement, goal: Goal, points: Iterable[Point]) -> Outcome | None:
    """The first of the points at which the statement fails."""
    for point in points:
        if how := goal.fails_at(statement, point):
            symbols = [*statement.size_symbols, *sorted(statement.unknowns, key=str)]
            lines = "".join(f"    {symbol} = {show(point.values[symbol])}\n" for symbol in symbols)
            values = {symbol: as_sympy(symbol, point) for symbol in symbols}
            return Outcome("refuted", f"With\n{lines}{how}" if lines else how, values)
    return None


def as_sympy(symbol: sympy.Expr, point: Point) -> Any:
    value = point.values[symbol]
    entries = [float(x.bounds.mid) if isinstance(x, Interval) else x for x in value.flat]
    matrix = sympy.ImmutableMatrix(*value.shape, entries)
    return matrix if symbol.is_Matrix else matrix[0, 0]


def refute(statement: Statement, goal: Goal) -> Outcome | None:
    return refutation(statement, goal, Search(statement).points(ATTEMPTS, SEARCH_STEPS))


def settle(lhs: sympy.Expr, rhs: sympy.Expr, given: list[Relation], goal: Goal) -> Outcome:
    try:
        return weigh(Statement(lhs, rhs, given), goal)
    except GaveUp as error:
        return Outcome("undecided", f"{error}.")
    except RecursionError:
        return Outcome("undecided", "the expressions are nested too deeply.")
    except Contradiction:
        raise LinregError(
            "The hypotheses are contradictory, or an inverse or denominator in the statement "
            "can never exist. Anything would follow from that, so nothing is proved."
        ) from None


def weigh(statement: Statement, goal: Goal) -> Outcome:
    search = Search(statement)
    quick = islice(search.points(8, SEARCH_STEPS // 20), 2)
    if (refuted := refutation(statement, goal, quick)) is not None:
        return refuted
    # A proof counts only beside a witness: a point, with unrelated sizes, that the statement is
    # about. Without one it may be vacuous, or hold only because its inverses force n = p.
    witness = list(islice(search.points(ATTEMPTS, SEARCH_STEPS, general=True), 1))
    if (refuted := refutation(statement, goal, witness)) is not None:
        return refuted
    if witness:
        why = "no proof was found"
        try:
            if goal.derive(statement):
                return Outcome("proved", all_sizes=statement.all_sizes)
        except GaveUp as error:
            why = str(error)
    else:
        with suppress(GaveUp):
            Proof(statement, PROOF_STEPS // 3, entrywise=False).seek_contradiction()
        why = (
            "no example was found in which the hypotheses hold, every inverse exists and the "
            "sizes differ from each other and from 1, so a proof might be empty"
        )
        if any(size.is_Integer and size > 10 for size in statement.sizes):
            why = "the fixed sizes are too large to search (write symbols for them)"
    refuted = refute(statement, goal)
    if refuted is None:
        return Outcome("undecided", f"{why}, and there is no counterexample among those tried.")
    return refuted


def decide(lhs: Any, rhs: Any, given: Any = ()) -> Outcome:
    """Decide whether ``lhs`` equals ``rhs`` as `prove` does, but silently.

    Mismatched shapes and contradictory hypotheses still raise `LinregError`.
    """
    return settle(expression(lhs), expression(rhs), relations(given), IDENTITY)
