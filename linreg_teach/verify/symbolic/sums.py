"""Sums over indices, turned back into matrix products.

SymPy writes ``(x.T * A * x)[0, 0]`` as the double sum of x[i, 0] A[i, j] x[j, 0]. Summing over
an index that two entries share multiplies their matrices.
"""

from collections.abc import Iterable
from itertools import product
from math import prod
from typing import TYPE_CHECKING, NamedTuple

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from . import tree
from .budget import GaveUp
from .tree import ONE, Node

if TYPE_CHECKING:
    from .reading import Reader

MOST_TERMS = 2000
UNKNOWN = "the prover knows only sums that amount to matrix products"


class Entry(NamedTuple):
    matrix: Node
    i: sympy.Expr
    j: sympy.Expr

    def flipped(self) -> "Entry":
        return Entry(tree.transpose(self.matrix), self.j, self.i)


class Index(NamedTuple):
    """An index that runs from 0 to length - 1."""

    name: sympy.Dummy
    length: sympy.Expr


#: A product of constants and entries, summed over its indices.
Term = list[Node | Entry | Index]
Bound = dict[sympy.Symbol, Index]


def read_sum(expr: sympy.Sum, read: "Reader") -> Node:
    return tree.add(*(contract(term, read) for term in summed(expr, {}, read)))


def summed(expr: sympy.Sum, bound: Bound, read: "Reader") -> list[Term]:
    fresh = {}
    for name, first, last in expr.limits:
        if first != 0 or name in fresh or last.has(*bound, *expr.variables):
            raise GaveUp("the prover knows only sums whose index runs from 0 to a size minus 1")
        fresh[name] = Index(sympy.Dummy(), sympy.expand(last + 1))
    return [[*fresh.values(), *term] for term in terms(expr.function, bound | fresh, read)]


def terms(expr: sympy.Expr, bound: Bound, read: "Reader") -> list[Term]:
    """Multiply out, giving every inner sum indices of its own."""

    def index(i: sympy.Expr) -> sympy.Expr:
        if i not in bound and i.has(*bound):
            raise GaveUp(UNKNOWN)
        return bound[i].name if i in bound else i

    def multiplied(factors: Iterable[sympy.Expr]) -> list[Term]:
        parts = [terms(factor, bound, read) for factor in factors]
        if prod(map(len, parts)) > MOST_TERMS:
            raise GaveUp("a sum has too many terms; write scalar(A) for A[0, 0]")
        return [sum(choice, []) for choice in product(*parts)]

    if expr.free_symbols.isdisjoint(bound):
        return [[read(expr)]]
    match expr:
        case sympy.Sum():
            return summed(expr, bound, read)
        case sympy.Add():
            return [term for arg in expr.args for term in terms(arg, bound, read)]
        case sympy.Mul():
            return multiplied(expr.args)
        case sympy.Pow() if expr.exp == 2:
            return multiplied([expr.base] * 2)
        case MatrixElement() if expr.parent.free_symbols.isdisjoint(bound):
            return [[Entry(read(expr.parent), index(expr.i), index(expr.j))]]
        case sympy.KroneckerDelta():
            i, j = map(index, expr.args[:2])
            length = next(bound[k].length for k in expr.args[:2] if k in bound)
            return [[Entry(Node("identity", (length, length)), i, j)]]
    raise GaveUp(UNKNOWN)


def contract(term: Term, read: "Reader") -> Node:
    """Sum over the indices one at a time."""
    factors = [part for part in term if isinstance(part, Node)]
    entries = [part for part in term if isinstance(part, Entry)]
    for name, length in (part for part in term if isinstance(part, Index)):
        ends = [e if e.j == name else e.flipped() for e in entries if name in (e.i, e.j)]
        entries = [e for e in entries if name not in (e.i, e.j)]
        diagonal = [e for e in ends if e.i == name]
        if len(ends) + len(diagonal) > 2 or any(e.matrix.shape[1] != length for e in ends):
            raise GaveUp(UNKNOWN)
        if diagonal:
            if diagonal[0].matrix.shape[0] != length:
                raise GaveUp(UNKNOWN)
            factors.append(tree.trace(diagonal[0].matrix))
            continue
        ones = Entry(tree.number(1, (ONE, length)), sympy.S.Zero, name)
        a, b = (*ends, ones, ones)[:2]
        entries.append(Entry(tree.mul(a.matrix, tree.transpose(b.matrix)), a.i, b.i))
    return tree.mul(*factors, *(read.entry(*entry) for entry in entries))
