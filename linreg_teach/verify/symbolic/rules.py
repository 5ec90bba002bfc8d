"""Rewriting with known facts, and Knuth-Bendix completion to find more.

A rule is a polynomial known to be zero, solved for its highest term. Only rational numbers are
ever divided by, so rewriting cannot lose a case such as a = 0 in a A = 0. Soundness rests on that
alone: which rules are found, and in what order, decides only how much can be proved.
"""

from bisect import insort
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from heapq import heappop, heappush
from itertools import count

from .algebra import Algebra, Poly, Scalars, Term, merged, minus, monomial, scaled


class Contradiction(Exception):
    """The facts imply 1 = 0."""


@dataclass(eq=False)
class Rule:
    """scalars · word → value."""

    word: str
    scalars: Scalars
    value: Poly
    live: bool = True

    @property
    def zero(self) -> Poly:
        return minus(monomial(self.word, self.scalars), self.value)

    def applied(self, word: str, scalars: Scalars, start: int) -> Poly:
        """The term with this rule used at position ``start`` of its word."""
        before, after = word[:start], word[start + len(self.word) :]
        rest = list(scalars)
        for v in self.scalars:
            rest.remove(v)
        others = tuple(rest)
        return {(before + w + after, merged(s, others)): c for (w, s), c in self.value.items()}

    def fits(self, word: str, scalars: Scalars) -> bool:
        mine = self.scalars
        return self.word in word and all(mine.count(v) <= scalars.count(v) for v in mine)


def overlaps(a: Rule, b: Rule) -> Iterator[tuple[str, int]]:
    """The words that start with a's word and hold b's overlapping it, and where b's starts."""
    if not b.word:
        if not set(a.scalars).isdisjoint(b.scalars):
            yield a.word, 0
        return
    start = a.word.find(b.word[0])
    while start >= 0:
        shared = a.word[start : start + len(b.word)]
        if b.word.startswith(shared) and (start or (a is not b and shared == b.word)):
            yield a.word + b.word[len(shared) :], start
        start = a.word.find(b.word[0], start + 1)


class Rules:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.rules: list[Rule] = []
        self.index: dict[str | int, list[Rule]] = {}  # by first letter, or else first variable
        self.pairs: list[tuple[int, int, Rule, Rule, Term, int]] = []
        self.ticket = count()

    def find(self, word: str, scalars: Scalars) -> Rule | None:
        tried = 0
        keys: list[str | int] = [*scalars, *word]
        for key in dict.fromkeys(keys):
            for rule in self.index.get(key, ()):
                tried += 1
                if rule.word in word and (not rule.scalars or rule.fits(word, scalars)):
                    self.algebra.budget.spend(2 + tried // 8)
                    return rule
        self.algebra.budget.spend(2 + tried // 8)
        return None

    def reduce(self, poly: Poly, as_rule: bool = False) -> Poly:
        """An equal polynomial that no rule fits, its highest term first.

        ``as_rule`` spares a leading 1 × 1 word, so that the fact which names it can be a rule.
        """
        algebra, order = self.algebra, self.algebra.order
        todo = dict(poly)
        result: Poly = {}
        queue = sorted(map(order, todo))
        while queue:
            _, word, _, scalars = queue.pop()
            c = todo.pop((word, scalars))
            if not c:
                continue
            spared = (0, len(word)) if as_rule and not result and not scalars else None
            if rule := self.find(word, scalars):
                length = len(word) + len(scalars) + (c.numerator * c.denominator).bit_length() // 8
                algebra.budget.spend(len(rule.value) * (2 + length // 20))
                lower = rule.applied(word, scalars, word.find(rule.word))
            elif algebra.first_loop(word) not in (None, spared):
                lower = {algebra.without_loops((word, scalars)): 1}
            else:
                result[word, scalars] = c
                continue
            for term, d in lower.items():
                if term not in todo:
                    insort(queue, order(term))
                todo[term] = todo.get(term, 0) + c * d
        return result

    def settle(self) -> bool:
        """Make rules of the waiting facts, and say whether any was new."""
        facts, order, grown = self.algebra.facts, self.algebra.order, False
        while facts:
            batch = sorted(filter(None, facts), key=lambda f: max(map(order, f)))
            facts.clear()
            for fact in batch:
                if zero := self.reduce(fact, as_rule=True):
                    self.add(zero)
                    grown = True
        return grown

    def add(self, zero: Poly) -> None:
        word, scalars = lead = next(iter(zero))
        if lead == ("", ()):
            raise Contradiction
        new = Rule(word, scalars, scaled(zero, -1 / Fraction(zero.pop(lead))))
        self.algebra.budget.spend(3 * len(self.rules))
        for old in self.rules:
            if new.fits(old.word, old.scalars):
                old.live = False
                self.algebra.facts.append(old.zero)
                self.index[old.word[:1] or old.scalars[0]].remove(old)
        self.rules = [*(rule for rule in self.rules if rule.live), new]
        self.index.setdefault(word[:1] or scalars[0], []).append(new)
        for old in self.rules:
            self.pair(new, old)
            if old is not new and (word or old.word):
                self.pair(old, new)

    def pair(self, a: Rule, b: Rule) -> None:
        """Queue the terms that both rules fit, the shortest first."""
        for word, start in overlaps(a, b):
            self.algebra.budget.spend(3)
            both = Counter(a.scalars) | Counter(b.scalars)
            scalars = tuple(sorted(both.elements(), reverse=True))
            length = len(word) + len(scalars)
            heappush(self.pairs, (length, next(self.ticket), a, b, (word, scalars), start))

    def grow(self) -> bool:
        """Find a new rule, by rewriting one term in two ways. False if there are no more."""
        while not self.settle():
            if not self.pairs:
                return False
            _, _, a, b, (word, scalars), start = heappop(self.pairs)
            if not a.live or not b.live:
                continue
            if len(word) > 2 and start and self.find(word[1:-1], ()):
                continue  # two shorter overlaps cover this one
            ways = a.applied(word, scalars, 0), b.applied(word, scalars, start)
            self.algebra.facts.append(minus(*ways))
        return True
