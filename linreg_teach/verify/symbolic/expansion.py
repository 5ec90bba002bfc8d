"""From trees to polynomials. A partitioned matrix becomes a grid of them, one for each block."""

from collections.abc import Hashable
from fractions import Fraction
from functools import reduce
from itertools import product
from math import isqrt

import sympy

from .algebra import (
    UNIT,
    Algebra,
    Poly,
    as_constant,
    constant,
    frozen,
    minus,
    monomial,
    plus,
    scaled,
)
from .budget import Budget, GaveUp
from .statement import Statement
from .tree import ONE, SCALAR, Node, Size

Grid = list[list[Poly]]


def partitions(statement: Statement) -> dict[Size, tuple[Size, ...]]:
    """How the block matrices in a statement split their sizes."""
    splits: dict[Size, tuple[Size, ...]] = {}
    for node in statement.nodes:
        if node.op == "block":
            for length, parts in zip(node.shape, node.data, strict=True):
                if len(parts) > 1:
                    splits.setdefault(length, parts)
    return splits


def definitions(statement: Statement) -> dict[sympy.Expr, Node]:
    """The hypotheses that define a symbol, such as X = Q R, leaving out any that are circular."""
    found: dict[sympy.Expr, Node] = {}

    def needs(node: Node, symbol: sympy.Expr) -> bool:
        return any(s == symbol or (s in found and needs(found[s], symbol)) for s in node.symbols)

    for left, kind, right, _ in statement.hypotheses:
        for name, value in ((left, right), (right, left)) if kind == "==" else ():
            free = name.op == "symbol" and name.data in statement.unknowns.keys() - found.keys()
            if free and not needs(value, name.data):
                found[name.data] = value
                break
    return found


class Expansion:
    """Expands the trees of one statement. With ``entrywise``, fixed sizes split into ones."""

    def __init__(self, statement: Statement, budget: Budget, entrywise: bool) -> None:
        self.algebra = Algebra(budget, lambda size: self.scalar(statement.read(size)))
        self.entrywise = entrywise
        self.splits = partitions(statement)
        self.definitions = definitions(statement)
        self.grids: dict[Node, Grid] = {}
        self.named: dict[Hashable, Grid] = {}
        self.bases: dict[tuple[Size, Hashable], tuple[Poly, Poly]] = {}
        #: Square roots that are known to be real, each with its square.
        self.roots: list[tuple[Poly, Poly]] = []
        #: Each use of a function: its name, arguments and variable.
        self.calls: list[tuple[str, list[Poly], Poly]] = []

    def parts(self, size: Size) -> list[Size]:
        if self.entrywise and size.is_Integer:
            self.algebra.budget.spend(int(size) ** 2 // 10)
            return [ONE] * int(size)
        if size not in self.splits:
            return [size]
        return [piece for part in self.splits[size] for piece in self.parts(part)]

    def scalar(self, node: Node) -> Poly:
        return self.algebra.scalar(self(node)[0][0])

    def __call__(self, node: Node) -> Grid:
        if node not in self.grids:
            self.grids[node] = self.expand(node)
        return self.grids[node]

    def expand(self, node: Node) -> Grid:
        algebra, args = self.algebra, node.args
        rows, cols = map(self.parts, node.shape)
        match node.op:
            case "symbol" if node.data in self.definitions:
                return self(self.definitions[node.data])
            case "symbol" if node.shape == SCALAR:
                return [[algebra.variable(node.data)[0]]]
            case "symbol":
                return self.letters(rows, cols)
            case "number":
                return [[self.filled(node.data, r, c) for c in cols] for r in rows]
            case "identity":
                return identity(len(rows))
            case "basis":
                return self.basis(rows, self.scalar(args[0]))
            case "add":
                cells = (zip(*row, strict=True) for row in zip(*map(self, args), strict=True))
                return [[plus(*polys) for polys in row] for row in cells]
            case "mul":
                return reduce(self.product, map(self, args))
            case "scale":
                factor = self.scalar(args[0])
                return [[algebra.times(factor, poly) for poly in row] for row in self(args[1])]
            case "transpose":
                return self.transpose(self(args[0]))
            case "inverse":
                return self.inverse_of(args[0])
            case "power":
                return self.power(self(args[0]), node.data)
            case "trace":
                grid, sizes = self(args[0]), self.parts(args[0].shape[0])
                return [[plus(*(algebra.trace(grid[k][k], size) for k, size in enumerate(sizes)))]]
            case "det":
                return [[self.determinant_of(args[0])]]
            case "root":
                return [[self.root(self.scalar(args[0]), *node.data)]]
            case "function":
                return [[self.function(node.data, [self.scalar(arg) for arg in args])]]
        return self.block(node)

    def block(self, node: Node) -> Grid:
        width = len(node.data[1])
        bands = (map(self, node.args[k : k + width]) for k in range(0, len(node.args), width))
        grid: Grid = [sum(pieces, []) for band in bands for pieces in zip(*band, strict=True)]
        left, right = map(self.regrouping, node.shape, node.data)
        return self.product(self.product(left, grid), self.transpose(right))

    def regrouping(self, size: Size, blocks: tuple[Size, ...]) -> Grid:
        """The identity matrix, with its rows split as usual and its columns split as ``blocks``.

        Where those differ, as for [X Z] and [Z X], all that we use is that it is orthogonal.
        """
        rows, cols = self.parts(size), tuple(part for b in blocks for part in self.parts(b))
        if tuple(rows) == cols:
            return identity(len(rows))
        if ("regrouping", cols) not in self.named:
            grid = self.named["regrouping", cols] = self.letters(rows, list(cols))
            self.assume_inverses(grid, self.transpose(grid))
        return self.named["regrouping", cols]

    def letters(self, rows: list[Size], cols: list[Size]) -> Grid:
        return [[monomial(self.algebra.letter((r, c))) for c in cols] for r in rows]

    def assume_inverses(self, a: Grid, b: Grid) -> None:
        for both in (self.product(a, b), self.product(b, a)):
            for i, j in product(range(len(both)), repeat=2):
                self.algebra.assume(minus(both[i][j], UNIT if i == j else {}))

    def product(self, a: Grid, b: Grid) -> Grid:
        self.algebra.budget.spend(len(a) * len(b) * len(b[0]))
        cols = list(zip(*b, strict=True))
        return [[plus(*map(self.algebra.times, row, col)) for col in cols] for row in a]

    def transpose(self, grid: Grid) -> Grid:
        return [list(map(self.algebra.transpose, col)) for col in zip(*grid, strict=True)]

    def power(self, base: Grid, exponent: int) -> Grid:
        if exponent < 2:
            return base if exponent else identity(len(base))
        half = self.power(base, exponent // 2)
        square = self.product(half, half)
        return self.product(square, base) if exponent % 2 else square

    def ones(self, size: Size) -> Poly:
        if size is ONE:
            return UNIT
        if ("ones", size) not in self.named:
            ones = monomial(self.algebra.letter((size, ONE)))
            self.named["ones", size] = [[ones]]
            self.assume_inner(ones, ones, self.algebra.size_of(size))
        return self.named["ones", size][0][0]

    def filled(self, value: Fraction, rows: Size, cols: Size) -> Poly:
        if not value:
            return {}
        outer = self.algebra.times(self.ones(rows), self.algebra.transpose(self.ones(cols)))
        return scaled(outer, value)

    def assume_inner(self, u: Poly, v: Poly, value: Poly) -> None:
        self.algebra.assume(minus(self.algebra.times(self.algebra.transpose(u), v), value))

    def basis(self, parts: list[Size], index: Poly) -> Grid:
        """The column of zeros with a 1 at ``index``."""
        if len(parts) > 1 or parts == [ONE]:
            offset: Poly = {}
            for k, part in enumerate(parts):
                if part is ONE and offset == index:
                    return [[UNIT if i == k else {}] for i in range(len(parts))]
                offset = plus(offset, self.algebra.size_of(part))
            raise GaveUp("the prover cannot tell which block an index falls in")
        (size,) = parts
        if (size, frozen(index)) not in self.bases:
            unit = monomial(self.algebra.letter((size, ONE)))
            self.assume_inner(unit, unit, UNIT)
            self.assume_inner(unit, self.ones(size), UNIT)
            for (length, _), (other_index, other) in self.bases.items():
                if length == size:
                    self.assume_inner(unit, other, self.delta(index, other_index))
            self.bases[size, frozen(index)] = index, unit
        return [[self.bases[size, frozen(index)][1]]]

    def delta(self, i: Poly, j: Poly) -> Poly:
        """1 if i = j, else 0."""
        if (gap := as_constant(minus(i, j))) is not None:
            return constant(int(gap == 0))
        name, new = self.algebra.variable(("delta", frozenset([frozen(i), frozen(j)])))
        if new:
            self.algebra.assume(self.algebra.times(name, minus(i, j)))
            self.algebra.assume(self.algebra.times(name, minus(name, UNIT)))
        return name

    def inverse_of(self, node: Node) -> Grid:
        """Calling this asserts that the inverse exists, as it does wherever a statement speaks."""
        if node.op == "scale":
            factor = self.algebra.reciprocal(self.scalar(node.args[0]))
            rest = self.inverse_of(node.args[1])
            return [[self.algebra.times(factor, poly) for poly in row] for row in rest]
        if node.op == "symbol" and node.data in self.definitions:
            return self.inverse_of(self.definitions[node.data])
        if node.op == "mul" and all(arg.shape == node.shape for arg in node.args):
            return reduce(self.product, map(self.inverse_of, reversed(node.args)))
        grid, sizes = self(node), self.parts(node.shape[0])
        if all(size is ONE for size in sizes):
            return self.inverse_by_cofactors(grid)
        name = node.shape, key(grid)  # the empty word does not tell its size
        if name not in self.named:
            inverse = self.inverse_letters(grid, sizes)
            self.named[node.shape, key(self.transpose(grid))] = self.transpose(inverse)
            self.named[name] = inverse
            self.assume_inverses(grid, inverse)
        return self.named[name]

    def inverse_letters(self, grid: Grid, sizes: list[Size]) -> Grid:
        """New letters for the blocks of an inverse, which is symmetric if the matrix is."""
        algebra, symmetric = self.algebra, grid == self.transpose(grid)
        # Heavy letters are rewritten in terms of light ones, so complicated inverses go first.
        weights = [algebra.weight(word) for row in grid for poly in row for word, _ in poly]
        weight = 1 if len(weights) < 2 else 10 * max(weights) + 10 * len(weights)
        inverse = identity(len(sizes))
        for (i, rows), (j, cols) in product(enumerate(sizes), repeat=2):
            if symmetric and j < i:
                inverse[i][j] = algebra.transpose(inverse[j][i])
            else:
                inverse[i][j] = monomial(algebra.letter((rows, cols), symmetric and i == j, weight))
        return inverse

    def inverse_by_cofactors(self, grid: Grid) -> Grid:
        grid = [list(map(self.algebra.scalar, row)) for row in grid]
        factor, indices = self.algebra.reciprocal(self.determinant(grid)), range(len(grid))
        return [
            [self.algebra.times(factor, self.cofactor(grid, j, i)) for j in indices]
            for i in indices
        ]

    def cofactor(self, grid: Grid, i: int, j: int) -> Poly:
        self.algebra.budget.spend(len(grid) ** 2)
        minor = [row[:j] + row[j + 1 :] for row in grid[:i] + grid[i + 1 :]]
        return scaled(self.determinant(minor), (-1) ** (i + j))

    def determinant(self, grid: Grid) -> Poly:
        if not grid:
            return UNIT
        row = enumerate(grid[0])
        return plus(*(self.algebra.times(x, self.cofactor(grid, 0, j)) for j, x in row if x))

    def determinant_of(self, node: Node) -> Poly:
        algebra = self.algebra
        if all(size is ONE for size in self.parts(node.shape[0])):
            return self.determinant([list(map(algebra.scalar, row)) for row in self(node)])
        if node.op == "mul" and all(arg.shape == node.shape for arg in node.args):
            return algebra.times(*map(self.determinant_of, node.args))
        if node.op == "power":
            return algebra.power(self.determinant_of(node.args[0]), node.data)
        if node.op == "inverse":
            return algebra.reciprocal(self.determinant_of(node.args[0]))
        if (grid := self(node)) == identity(len(grid)):
            return UNIT
        either = frozenset([key(grid), key(self.transpose(grid))])
        return algebra.variable(("det", node.shape, either))[0]

    def root(self, value: Poly, degree: int, signed: bool) -> Poly:
        c = as_constant(value)
        if degree == 2 and c is not None and c >= 0:
            guess = Fraction(isqrt(c.numerator), isqrt(c.denominator))
            if guess**2 == c:
                return constant(guess)
        root = self.algebra.defined(degree, value)
        if signed and degree == 2 and (root, value) not in self.roots:
            self.roots.append((root, value))
        return root

    def function(self, name: str, args: list[Poly]) -> Poly:
        algebra = self.algebra
        if name == "KroneckerDelta":
            return self.delta(*args)
        if name == "exp":
            return algebra.times(*(self.exp(monomial(*t), Fraction(c)) for t, c in args[0].items()))
        if name in ("sin", "cos"):
            squares = (algebra.power(self.call(f, args), 2) for f in ("sin", "cos"))
            algebra.assume(minus(plus(*squares), UNIT))
        return self.call(name, args)

    def exp(self, term: Poly, c: Fraction) -> Poly:
        """exp(c · term), as a power of exp(term), which is positive."""
        base = self.call("exp", [term])
        if c.denominator > 1:
            base = self.root(base, c.denominator, signed=True)
        reciprocal = self.algebra.reciprocal(base)
        return self.algebra.power(base if c > 0 else reciprocal, abs(c.numerator))

    def call(self, name: str, args: list[Poly]) -> Poly:
        value, new = self.algebra.variable((name, *map(frozen, args)))
        if new:
            self.calls.append((name, args, value))
        return value


def identity(n: int) -> Grid:
    return [[UNIT if i == j else {} for j in range(n)] for i in range(n)]


def key(grid: Grid) -> Hashable:
    return tuple(tuple(map(frozen, row)) for row in grid)
