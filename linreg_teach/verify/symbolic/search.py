"""The search for exact points at which the hypotheses hold and both sides exist.

Unknowns get their values one at a time. Equations that are linear in the next unknown are
solved, and the others are met by guessing. Each hypothesis is then tested, so a poor guess costs
time and nothing else.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from random import Random

import numpy as np
import sympy

from . import arithmetic
from .arithmetic import Array, Interval, Undefined, filled, identity
from .budget import Budget
from .guesses import Guesser, allows
from .point import Point
from .statement import Hypothesis, Statement
from .tree import Node, walk

GUESSES = 25


class Search:
    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.degree = cache(self._degree)
        self.inverses = [node for node in statement.nodes if node.op == "inverse"]
        self.indices = {
            symbol for node in statement.nodes if node.op == "basis" for symbol in node.symbols
        }

    def points(self, attempts: int, steps: int, general: bool = False) -> Iterator[Point]:
        """Points, small ones first. In a ``general`` one, the sizes differ and none is 1."""
        random, budget = Random(attempts), Budget(steps)
        for attempt in range(attempts):
            point = None
            with budget.attempt(steps // 3), suppress(Undefined):
                start = self.sized(random, attempt, general, budget)
                candidate = self.filled(start, Guesser(random, degenerate=attempt % 3 == 2))
                candidate(self.statement.difference)
                point = candidate
            if point is not None:
                yield point

    def sized(self, random: Random, attempt: int, general: bool, budget: Budget) -> Point:
        """Choose the sizes, most often so that matrices are tall."""
        statement = self.statement
        shapes = [shape for shape in statement.unknowns.values() if shape[0] != shape[1]]

        def tallness(symbol: sympy.Symbol) -> int:
            return sum(r.has(symbol) * (1 if c == 1 else 3) - 4 * c.has(symbol) for r, c in shapes)

        symbols = sorted(statement.size_symbols, key=tallness)
        count = len(symbols)
        for retry in range(50):
            budget.spend(20)
            spread = min(random.randint(0, attempt // 4), random.randint(0, 4)) + retry // 10
            if general:
                lengths = sorted(random.sample(range(2, 2 + count + spread), count))
            else:
                lengths = sorted(random.choices(range(1, 3 + min(spread, 3)), k=count))
            if attempt % 4 in (1, 2):
                lengths[:-1] = random.sample(lengths[:-1], len(lengths[:-1]))
            if count > 1 and attempt % 2 == 0:
                lengths[-1] = sum(lengths[:-1]) + random.randint(1, 2)
            elif retry or attempt % 4 == 3:
                random.shuffle(lengths)
            chosen = dict(zip(symbols, map(sympy.Integer, lengths), strict=True))
            sizes = {size: sympy.S(size.xreplace(chosen)) for size in statement.sizes}
            if not all(size.is_Integer and size > 0 for size in sizes.values()):
                continue
            values = {symbol: filled(int(length)) for symbol, length in chosen.items()}
            point = Point({k: int(v) for k, v in sizes.items()}, values, budget)
            stated = [h for h in statement.hypotheses if h.difference.symbols <= chosen.keys()]
            if all(map(allows, symbols, lengths)) and all(map(point.satisfies, stated)):
                return point
        raise Undefined

    def filled(self, point: Point, guesser: Guesser) -> Point:
        for symbol, hypotheses in self.plan(guesser.random):
            point = self.solved(point, symbol, hypotheses, guesser)
            value = point.values[symbol]
            if symbol.is_Matrix and not any(isinstance(x, Interval) for x in value.flat):
                guesser.known.append(value)
        return point

    def plan(self, random: Random) -> list[tuple[sympy.Expr, list[Hypothesis]]]:
        """An order for the unknowns, each with the hypotheses that it is the last to enter.

        It is built from the end, and leaves until last the unknowns that are easy to solve for.
        """
        symbols, open_ = list(self.statement.unknowns), self.statement.hypotheses
        noise = random.choice([1, 1, 2, 5])

        def difficulty(symbol: sympy.Expr) -> float:
            mine = [h for h in open_ if symbol in h.difference.symbols and h.kind == "=="]
            hard = sum(self.degree(h.difference, symbol) > 1 for h in mine)
            defined = len(mine) == 1 and self.definition(mine[0], symbol) is not None
            return (0 if defined else 0.7 + 2 * hard) + noise * random.random()

        steps = []
        while symbols:
            symbols.remove(last := min(symbols, key=difficulty))
            steps.append((last, [h for h in open_ if last in h.difference.symbols]))
            open_ = [h for h in open_ if last not in h.difference.symbols]
        return steps[::-1]

    def _degree(self, node: Node, symbol: sympy.Expr) -> int:
        """0 if constant in the symbol, 1 if linear, and more otherwise."""
        if symbol not in node.symbols:
            return 0
        degrees = [self.degree(arg, symbol) for arg in node.args]
        if node.op in ("symbol", "add", "transpose", "trace", "block"):
            return max(degrees, default=1)
        return sum(degrees) if node.op in ("mul", "scale") else 2

    @staticmethod
    def definition(hypothesis: Hypothesis, symbol: sympy.Expr) -> tuple[int, Node] | None:
        """(k, value) if the hypothesis says symbolᵏ = value, with k = 1, -1 or, for a scalar, 2."""
        left, kind, right, _ = hypothesis
        for side, value in ((left, right), (right, left)) if kind == "==" else ():
            k = 1
            if side.op == "power":
                k, side = side.data, side.args[0]
            if side.op == "inverse":
                k, side = -k, side.args[0]
            named = side.op == "symbol" and side.data == symbol and symbol not in value.symbols
            if named and (k in (1, -1) or (k == 2 and not symbol.is_Matrix)):
                return k, value
        return None

    def solved(
        self, point: Point, symbol: sympy.Expr, hypotheses: list[Hypothesis], guesser: Guesser
    ) -> Point:
        for node in walk(*(h.difference for h in hypotheses)):
            if symbol not in node.symbols:
                point(node)  # worked out once, for all the guesses
        for value, to_test in self.candidates(point, symbol, hypotheses, guesser):
            with suppress(Undefined):
                trial = point.where(symbol, value)
                if self.allowed(symbol, value) and all(map(trial.satisfies, to_test)):
                    for node in self.inverses:  # find out now, while there are guesses left
                        if node.symbols <= trial.values.keys():
                            trial(node)
                    return trial
        raise Undefined

    @staticmethod
    def allowed(symbol: sympy.Expr, value: Array) -> bool:
        if symbol.is_Matrix:
            return True
        x = value[0, 0]
        if isinstance(x, Interval):  # allowed only if nothing but its sign is assumed
            side = arithmetic.sign(x)
            return bool(side) and symbol.is_rational is None and allows(symbol, side)
        return allows(symbol, x)

    def candidates(
        self, point: Point, symbol: sympy.Expr, hypotheses: list[Hypothesis], guesser: Guesser
    ) -> Iterator[tuple[Array, list[Hypothesis]]]:
        """Values to try, each with the hypotheses that it does not meet by construction."""
        random = guesser.random
        for hypothesis in hypotheses:
            if definition := self.definition(hypothesis, symbol):
                k, value = definition[0], point(definition[1])
                others = [h for h in hypotheses if h is not hypothesis]
                if k == 2:
                    root = filled(arithmetic.root(value[0, 0], 2))
                    yield from ((root * s, others) for s in random.sample([1, -1], 2))
                else:
                    yield (value if k == 1 else arithmetic.inverse(value)), others
                return
        rows, cols = (point.lengths[length] for length in self.statement.unknowns[symbol])
        equations = [h.difference for h in hypotheses if h.kind == "=="]
        linear = [node for node in equations if self.degree(node, symbol) == 1]
        solutions = Solutions(point, symbol, linear, rows, cols) if linear else None
        for guess in range(GUESSES):
            point.budget.spend(10 + rows * cols)
            if symbol in self.indices and not equations:
                value = filled(random.randrange(3))
            elif not symbol.is_Matrix:
                value = guesser.scalar(symbol)
            elif len(linear) < len(equations):
                point.budget.spend(rows * cols * max(rows, cols))
                value = guesser.structured(rows, cols)
            else:
                value = guesser.large(rows, cols) if guess % 2 else guesser.free(rows, cols)
            yield (solutions.near(value) if solutions else value), hypotheses
            if solutions and not solutions.free:
                return


class Solutions:
    """All the values of one unknown that solve some linear equations."""

    def __init__(
        self, point: Point, symbol: sympy.Expr, equations: list[Node], rows: int, cols: int
    ) -> None:
        def residual(entries: Array) -> Array:
            trial = point.where(symbol, entries.reshape(rows, cols))
            return np.concatenate([trial(equation).ravel() for equation in equations])

        count = rows * cols
        point.budget.spend(count**2 // 8)
        constant = residual(filled(0, rows, cols))
        point.budget.spend(len(constant) * count * min(len(constant), count) // 4)
        system = np.column_stack([*(residual(e) - constant for e in identity(count)), constant])
        reduced, self.pivots, _ = arithmetic.echelon(system, count)
        if not arithmetic.is_zero(reduced[len(self.pivots) :]):
            raise Undefined
        self.reduced = reduced[: len(self.pivots)]
        self.free = [k for k in range(count) if k not in self.pivots]

    def near(self, guess: Array) -> Array:
        """The solution that agrees with ``guess`` in the entries that are free."""
        entries = guess.flatten()
        moved = self.reduced[:, self.free] @ entries[self.free] if self.free else 0
        entries[self.pivots] = 0 - self.reduced[:, -1] - moved
        return entries.reshape(guess.shape)
