"""A statement: two sides of one shape, and the hypotheses under which they are compared."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import sympy
from sympy.logic.boolalg import BooleanAtom

from linreg_teach.errors import LinregError

from . import tree
from .notation import EntrySymbol
from .reading import Reader, brief, describe, expression, size
from .signs import Signs
from .tree import SCALAR, Node


class Relation(NamedTuple):
    """``left`` is ==, !=, > or >= ``right``."""

    left: sympy.Expr
    kind: str
    right: sympy.Expr


class Hypothesis(NamedTuple):
    left: Node
    kind: str
    right: Node
    difference: Node


def relation(value: Any) -> Relation:
    """Read an Eq, a (left, right) pair or an inequality."""
    if isinstance(value, tuple | sympy.Tuple) and len(value) == 2:
        return Relation(expression(value[0]), "==", expression(value[1]))
    if isinstance(value, sympy.Eq | sympy.Ne):
        return Relation(expression(value.lhs), value.rel_op, expression(value.rhs))
    if isinstance(value, sympy.Rel):
        return Relation(value.gts, value.rel_op.replace("<", ">"), value.lts)
    if isinstance(value, bool | BooleanAtom):
        raise LinregError(
            f"An equation arrived as plain {value}, so either it is contradictory or its sides "
            "were lost: `a == b` compares at once, and sympy.Eq gives False for a matrix beside a "
            "number or a matrix of another shape. Write the pair (a, b) instead."
        )
    raise LinregError(
        f"{brief(value)} is not an equation. Write sympy.Eq(a, b), the pair (a, b), "
        "or an inequality between scalars."
    )


def relations(given: Any) -> list[Relation]:
    """Read ``given``: a list of hypotheses, or a single one."""
    if isinstance(given, set | frozenset):
        given = sorted(given, key=str)
    is_pair = isinstance(given, tuple) and given and isinstance(given[0], sympy.Expr | int)
    if is_pair or not isinstance(given, list | tuple):
        given = [] if given is None else [given]
    # SymPy turns an Eq or inequality that always holds into `true`, and nothing is lost.
    return [relation(value) for value in given if value is not sympy.true]


@dataclass(frozen=True)
class Without:
    """A wrong twin that keeps the statement but drops hypotheses."""

    dropped: list[Relation]

    def remaining(self, given: list[Relation]) -> list[Relation]:
        for left, kind, right in self.dropped:
            if (left, kind, right) not in given:
                raise LinregError(
                    f"without() names {brief(f'{left} {kind} {right}')}, which is not in `given`."
                )
        return [hypothesis for hypothesis in given if hypothesis not in self.dropped]


def without(*hypotheses: Any) -> Without:
    """The wrong twin that makes the same statement without these hypotheses."""
    dropped = [one for hypothesis in hypotheses for one in relations(hypothesis)]
    if not dropped:
        raise LinregError("without() needs at least one of the hypotheses in `given`.")
    return Without(dropped)


def refuse_namesakes(expr: sympy.Basic) -> None:
    """Two symbols that print alike would make every message misleading."""
    matrices = expr.atoms(sympy.MatrixSymbol)
    scalars = expr.free_symbols.union(*(sympy.Tuple(*m.shape).free_symbols for m in matrices))
    for group in (matrices, scalars - matrices):
        for a, b in pairwise(sorted(map(str, group))):
            if a == b:
                raise LinregError(
                    f"Two symbols are called {a}, with different assumptions or shapes. "
                    "Define it once and use that one throughout."
                )


class Statement:
    """``lhs`` and ``rhs`` as trees, with the hypotheses, unknowns and sizes."""

    def __init__(self, lhs: sympy.Expr, rhs: sympy.Expr, given: list[Relation]) -> None:
        self.sources = lhs, rhs
        everything = sympy.Tuple(lhs, rhs, *(side for h in given for side in (h.left, h.right)))
        leaves = everything.atoms(sympy.MatrixSymbol, sympy.Identity, sympy.OneMatrix)
        refuse_namesakes(everything)
        scalar = [h for h in given if not h.left.is_Matrix and not h.right.is_Matrix]
        self.signs = Signs(
            sympy.ordered({size(length) for leaf in leaves for length in leaf.shape}),
            [(h.left - h.right, h.kind == ">") for h in scalar if ">" in h.kind],
            [h.left - h.right for h in scalar if h.kind == "=="],
        )
        self.read = Reader(self.signs)
        self.lhs, self.rhs = self.sides(lhs, rhs)
        self.difference = tree.subtract(self.lhs, self.rhs)
        self.hypotheses = [self.hypothesis(*h) for h in given]
        self.nodes = list(tree.walk(self.difference, *(h.difference for h in self.hypotheses)))
        self.sizes = list(dict.fromkeys(length for node in self.nodes for length in node.shape))
        self.size_symbols = list(sympy.ordered(sympy.Tuple(*self.sizes).free_symbols))
        #: Every symbol but the sizes, with its shape.
        self.unknowns = {
            node.data: node.shape
            for node in self.nodes
            if node.op == "symbol" and node.data not in self.size_symbols
        }

    def sides(self, lhs: sympy.Expr, rhs: sympy.Expr) -> tuple[Node, Node]:
        left, right = self.read(lhs), self.read(rhs)
        if rhs.is_Number and rhs.is_zero:
            right = tree.number(0, left.shape)
        elif lhs.is_Number and lhs.is_zero:
            left = tree.number(0, right.shape)
        if left.shape != right.shape:
            hint = " For a multiple of the identity, multiply by sympy.Identity."
            raise LinregError(
                f"The two sides cannot be equal: {brief(lhs)} has shape {describe(left.shape)} "
                f"and {brief(rhs)} has shape {describe(right.shape)}."
                + hint
                * (lhs.is_Matrix != rhs.is_Matrix)
            )
        return left, right

    def hypothesis(self, lhs: sympy.Expr, kind: str, rhs: sympy.Expr) -> Hypothesis:
        left, right = self.sides(lhs, rhs)
        if ">" in kind and left.shape != SCALAR:
            raise LinregError(f"An inequality compares scalars, and {brief(lhs)} is not one.")
        return Hypothesis(left, kind, right, tree.subtract(left, right))

    @property
    def all_sizes(self) -> bool:
        """False where a size above 1 is fixed, or the matrices are written entry by entry."""
        if any(isinstance(symbol, EntrySymbol) for symbol in self.unknowns):
            return False
        if not self.size_symbols and any(node.op == "block" for node in self.nodes):
            return False
        # Blocks of general matrices may add up to a fixed size, as X'X does for X = [1 x].
        leaves = (node for node in self.nodes if node.op == "symbol" or not self.size_symbols)
        fixed = any(size.is_Integer and size > 1 for node in leaves for size in node.shape)
        pinned = any(
            h.kind == "==" and h.difference.symbols and h.difference.symbols <= {*self.size_symbols}
            for h in self.hypotheses
        )
        return not fixed and not pinned
