"""Proof for all sizes: rewrite lhs - rhs to zero, using the hypotheses and what follows from them.

Completion finds what follows in any ring. The methods named ``use_...`` add what is true of real,
finite matrices in particular.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, product
from os.path import commonprefix

from .algebra import UNIT, Poly, as_constant, constant, minus, monomial, scaled
from .budget import Budget
from .expansion import Expansion
from .rules import Contradiction, Rule, Rules
from .statement import Statement
from .tree import SCALAR, Size

#: The steps allowed for one side calculation, which is dropped if it needs more.
ASIDE = 20_000
FIRST_BATCH = 4


class Proof:
    def __init__(self, statement: Statement, steps: int, entrywise: bool) -> None:
        self.statement = statement
        self.budget = Budget(steps)
        self.expand = expand = Expansion(statement, self.budget, entrywise)
        self.algebra = algebra = expand.algebra
        self.rules = Rules(algebra)
        self.examined: set[Rule] = set()
        #: Scalars that are known to be nonnegative.
        self.nonnegative: list[Poly] = []
        self.goals = [poly for row in expand(statement.difference) for poly in row if poly]
        inverted = {node.args[0] for node in statement.nodes if node.op == "inverse"}
        for left, kind, right, difference in statement.hypotheses:
            if kind == "==":
                for a, b in ((left, right), (right, left)):
                    if a in inverted or (a.op == "power" and a.data and a.args[0].op == "inverse"):
                        expand.inverse_of(b)  # b equals an invertible matrix
                for row in expand(difference):
                    for zero in row:
                        algebra.assume(zero)
            elif difference.shape == SCALAR:
                self.assume_sign(expand.scalar(difference), ">" in kind, kind != ">=")
        for node in statement.nodes:
            if node.op == "symbol" and node.data.is_Symbol:
                is_size = node.data in statement.sizes
                signs = node.data.is_nonnegative or is_size, node.data.is_nonzero or is_size
                self.assume_sign(expand.scalar(node), *signs)

    def assume_sign(self, scalar: Poly, nonnegative: bool, nonzero: bool) -> None:
        if nonnegative:
            self.nonnegative.append(scalar)
        if nonzero:
            self.algebra.reciprocal(scalar)

    def succeeds(self) -> bool:
        """Whether the goals vanish. Raises GaveUp at the limit, or Contradiction."""
        with self.budget.attempt(self.budget.left // 2):
            self.goals = [goal for goal in self.goals if self.algebra.cleared(goal)]
        if not self.goals:
            return True
        for pause in self.completion():
            self.goals = list(filter(None, map(self.rules.reduce, self.goals)))
            if pause:
                self.goals = [
                    g for g in self.goals if not (self.vanishes(g) or self.has_no_length(g, True))
                ]
            if not self.goals:
                return True
        return False

    def seek_contradiction(self) -> None:
        """Raises Contradiction if one is found."""
        if self.statement.signs.conflict():
            raise Contradiction
        squares = [monomial(self.algebra.flip(a) + a) for a in self.algebra.shapes]
        signed = self.nonnegative + [root for root, _ in self.expand.roots]
        signed += [square for _, square in self.expand.roots] + squares
        for pause in self.completion():
            for poly in signed if pause else ():
                if (as_constant(self.rules.reduce(poly)) or 0) < 0:
                    raise Contradiction

    def completion(self) -> Iterator[bool]:
        """Grow the rules, stopping often for a look and now and then (True) for a longer one."""
        self.rules.settle()
        yield False
        batch = FIRST_BATCH
        while True:
            growing = True
            for _ in range(batch):
                growing = growing and all(self.rules.grow() for _ in range(3))
                yield False
                if not growing:
                    break
            self.use_rules()
            if not growing or batch > FIRST_BATCH:
                self.use_zero_lengths()
            self.use_traces()
            self.use_roots()
            self.use_functions()
            growing |= self.rules.settle()
            traced = len(self.algebra.traces)
            yield True
            if not (growing or self.rules.settle() or len(self.algebra.traces) > traced):
                return
            batch += batch // 2

    def vanishes(self, poly: Poly) -> bool:
        with self.budget.attempt(ASIDE):
            poly = self.rules.reduce(poly)
            return not poly or not self.rules.reduce(self.algebra.cleared(poly))
        return False

    def has_no_length(self, poly: Poly, by_trace: bool = False) -> bool:
        """A real matrix A is zero if A'A is, or AA', or their trace."""
        algebra = self.algebra
        with self.budget.attempt(ASIDE // 4):
            flipped = algebra.transpose(poly)
            square = self.rules.reduce(algebra.times(flipped, poly))
            if not square or not self.rules.reduce(algebra.times(poly, flipped)):
                return True
            if (word := next(iter(poly))[0]) and (by_trace or algebra.traces):
                return not self.rules.reduce(algebra.trace(square, algebra.shapes[word[-1]][1]))
        return False

    def use_rules(self) -> None:
        for rule in [rule for rule in self.rules.rules if rule.word and rule not in self.examined]:
            self.use_square_inverse(rule)
            self.use_real_cancellation(rule)

    def use_square_inverse(self, rule: Rule) -> None:
        """If A B = c I with A square and c a nonzero number, then B A = c I."""
        if rule.scalars or not as_constant(rule.value):
            return
        word, shapes = rule.word, self.algebra.shapes
        for k in range(1, len(word)):
            if shapes[word[k]][0] == shapes[word[0]][0]:
                self.algebra.assume(minus(monomial(word[k:] + word[:k]), rule.value))

    def use_real_cancellation(self, rule: Rule) -> None:
        """X'X B = 0 gives X B = 0: try each way to drop a common start from a fact."""
        zero = rule.zero
        start = commonprefix([word for word, _ in zero])
        for k in range(1, len(start) + 1):
            rest = self.rules.reduce({(word[k:], s): c for (word, s), c in zero.items()})
            if rest and self.has_no_length(rest):
                self.algebra.assume(rest)

    def use_zero_lengths(self) -> None:
        """u'u = u'Hu gives Hu = u: look for such pairs among the ends of 1 × 1 words."""
        algebra = self.algebra
        ends: dict[str, Size] = {}
        for rule in self.rules.rules:
            if algebra.first_loop(rule.word) == (0, len(rule.word)):
                for word in (rule.word, algebra.flip(rule.word)):
                    ends |= {word[k:]: algebra.shapes[word[k]][0] for k in range(1, len(word))}
        words = sorted(ends, key=len)[:12]
        pairs = (pair for pair in combinations(words, 2) if ends[pair[0]] == ends[pair[1]])
        for column in [*map(monomial, words), *(minus(*map(monomial, pair)) for pair in pairs)]:
            if (column := self.rules.reduce(column)) and self.has_no_length(column):
                algebra.assume(column)

    def use_traces(self) -> None:
        """Take the trace of each square rule, and rewrite each traced word in every rotation."""
        algebra = self.algebra
        if not algebra.traces:
            return
        for rule in [rule for rule in self.rules.rules if rule.word and rule not in self.examined]:
            rows, cols = algebra.shapes[rule.word[0]][0], algebra.shapes[rule.word[-1]][1]
            if rows == cols and len(rule.word) <= max(map(len, algebra.traces.values())) + 2:
                self.examined.add(rule)
                algebra.assume(algebra.trace(rule.zero, rows))
        done: set[int] = set()
        while waiting := [v for v in algebra.traces if v not in done]:
            for v in waiting:
                done.add(v)
                word = algebra.traces[v]
                for k in range(len(word)):
                    turned = self.rules.reduce(monomial(word[k:] + word[:k]))
                    value = algebra.trace(turned, algebra.shapes[word[k]][0])
                    algebra.assume(minus(monomial("", (v,)), value))

    def use_roots(self) -> None:
        """Nonnegative numbers with equal squares are equal: compare short products of them."""
        algebra, roots = self.algebra, self.expand.roots
        if not roots:
            return
        sides = zip(self.statement.sources, (self.statement.lhs, self.statement.rhs), strict=True)
        others = self.nonnegative + [
            self.expand.scalar(node)
            for source, node in sides
            if node.shape == SCALAR and self.statement.signs.nonnegative(source)
        ]
        with self.budget.attempt(5 * ASIDE):
            pool = roots + [(poly, algebra.times(poly, poly)) for poly in others]
            for count in (1, 2, 3):
                for chosen in combinations(pool, count):
                    for split in product((0, 1), repeat=count - 1) if chosen[0] in roots else ():
                        halves: tuple[list, list] = [chosen[0]], []
                        for side, member in zip(split, chosen[1:], strict=True):
                            halves[side].append(member)
                        self.compare_products(*halves)

    def compare_products(
        self, left: list[tuple[Poly, Poly]], right: list[tuple[Poly, Poly]]
    ) -> None:
        algebra = self.algebra
        a, b = (algebra.times(*(value for value, _ in half)) for half in (left, right))
        aa, bb = (
            self.rules.reduce(algebra.times(*(square for _, square in half)))
            for half in (left, right)
        )
        ratio = abs(Fraction(next(iter(aa.values()), 1)) / next(iter(bb.values()), 1))
        for c in dict.fromkeys([Fraction(1), ratio]):
            if self.vanishes(minus(aa, scaled(bb, c))):
                factor = self.expand.root(constant(c), 2, signed=False)
                algebra.assume(minus(a, algebra.times(factor, b)))

    def use_functions(self) -> None:
        """Equal arguments give equal values."""
        for (f, xs, u), (g, ys, v) in combinations(self.expand.calls, 2):
            if f == g and all(map(self.vanishes, map(minus, xs, ys))):
                self.algebra.assume(minus(u, v))
        for name, args, value in self.expand.calls:
            if args and self.vanishes(minus(args[0], UNIT if name == "log" else {})):
                self.algebra.assume(minus(value, UNIT if name in ("exp", "cos") else {}))
