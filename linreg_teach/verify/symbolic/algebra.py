"""Polynomials in matrices, which do not commute, and scalars, which do.

A term is a rational coefficient, a *word* (a string with one letter for each matrix in a product)
and a product of scalar variables. The empty word is an identity matrix, of the size that the
polynomial's shape calls for. Each letter and variable stands for something that has a value at
every point that the statement speaks of, and each polynomial in `Algebra.facts` is zero there.
"""

from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import cache, reduce

from .budget import Budget, GaveUp
from .tree import ONE, Shape, Size

Scalars = tuple[int, ...]  # variables, with repeats, the newest first
Term = tuple[str, Scalars]
Poly = dict[Term, int | Fraction]

LONGEST = 400
UNIT: Poly = {("", ()): 1}


def merged(a: Scalars, b: Scalars) -> Scalars:
    return tuple(sorted(a + b, reverse=True)) if a and b else a or b


def constant(value: int | Fraction) -> Poly:
    return {("", ()): whole(value)} if value else {}


def whole(value: int | Fraction) -> int | Fraction:
    """An int where possible, since it is far quicker."""
    return value.numerator if value.denominator == 1 else value


def monomial(word: str, scalars: Scalars = ()) -> Poly:
    return {(word, scalars): 1}


def scaled(poly: Poly, factor: int | Fraction) -> Poly:
    return {term: whole(c * factor) for term, c in poly.items()} if factor else {}


def plus(*polys: Poly) -> Poly:
    total: Poly = {}
    for poly in polys:
        for term, c in poly.items():
            total[term] = total.get(term, 0) + c
    return {term: c for term, c in total.items() if c}


def minus(a: Poly, b: Poly) -> Poly:
    return plus(a, scaled(b, -1))


def as_constant(poly: Poly) -> Fraction | None:
    return Fraction(poly.get(("", ()), 0)) if poly.keys() <= UNIT.keys() else None


def frozen(poly: Poly) -> Hashable:
    return frozenset(poly.items())


class Algebra:
    """The letters and variables of one proof, and what is known about them."""

    def __init__(self, budget: Budget, size_of: Callable[[Size], Poly]) -> None:
        self.budget = budget
        self.size_of = size_of
        self.shapes: dict[str, Shape] = {}
        self.weights: dict[str, int] = {}
        self.transposes: dict[int, str] = {}
        self.variables: dict[Hashable, int] = {}
        #: Polynomials that are zero, waiting to be made into rules.
        self.facts: list[Poly] = []
        #: Variables v that stand for 1/value (degree -1) or a root of value: (degree, value).
        self.definitions: dict[int, tuple[int, Poly]] = {}
        #: The word whose trace a variable stands for.
        self.traces: dict[int, str] = {}
        self.weight = cache(lambda word: sum(map(self.weights.__getitem__, word)))
        self.first_loop = cache(self._first_loop)

    def letter(self, shape: Shape, symmetric: bool = False, weight: int = 1) -> str:
        """A new letter, and one for its transpose."""
        self.budget.spend(20)
        letter = chr(ord("A") + len(self.shapes))
        other = letter if symmetric else chr(ord(letter) + 1)
        for a, b, sides in ((other, letter, shape[::-1]), (letter, other, shape)):
            self.shapes[a], self.weights[a], self.transposes[ord(a)] = sides, weight, b
        return letter

    def variable(self, key: Hashable) -> tuple[Poly, bool]:
        """The variable with this key, and whether it is new."""
        new = key not in self.variables
        return monomial("", (self.variables.setdefault(key, len(self.variables)),)), new

    def order(self, term: Term) -> tuple[int, str, int, Scalars]:
        """Ranks terms in a way that multiplication keeps, and that has no endless descent."""
        word, scalars = term
        return self.weight(word), word, len(scalars), scalars

    def assume(self, zero: Poly) -> None:
        flipped = self.transpose(zero)
        self.facts += [zero] if flipped == zero else [zero, flipped]

    def flip(self, word: str) -> str:
        return word[::-1].translate(self.transposes)

    def transpose(self, poly: Poly) -> Poly:
        return {(self.flip(word), scalars): c for (word, scalars), c in poly.items()}

    def times(self, *polys: Poly) -> Poly:
        return reduce(self._times, polys) if polys else UNIT

    def _times(self, a: Poly, b: Poly) -> Poly:
        if not a or not b:
            return {}
        length = sum(
            max(
                len(w) + len(s) + (c.numerator * c.denominator).bit_length() // 64
                for (w, s), c in poly.items()
            )
            for poly in (a, b)
        )
        if length > LONGEST:
            raise GaveUp("a product is too long")
        self.budget.spend(len(a) * len(b) * (1 + length // 30))
        product: Poly = {}
        for (u, s), c in a.items():
            for (v, t), d in b.items():
                term = u + v, merged(s, t)
                product[term] = product.get(term, 0) + c * d
        return {term: c for term, c in product.items() if c}

    def power(self, poly: Poly, exponent: int) -> Poly:
        if exponent > LONGEST:
            raise GaveUp("a power is too high")
        return self.times(*[poly] * exponent)

    def _first_loop(self, word: str) -> tuple[int, int] | None:
        """Where the first 1 × 1 stretch of a word starts and ends."""
        start = None
        for k, letter in enumerate(word):
            rows, cols = self.shapes[letter]
            if rows is ONE:
                start = k
            if cols is ONE and start is not None:
                return start, k + 1
        return None

    def without_loops(self, term: Term) -> Term:
        """A 1 × 1 product is a number: it commutes, and equals its transpose."""
        word, scalars = term
        while span := self.first_loop(word):
            loop = word[span[0] : span[1]]
            name, new = self.variable(("loop", min(loop, self.flip(loop))))
            if new:
                self.assume(minus(monomial(loop), name))
            word, scalars = word[: span[0]] + word[span[1] :], merged(scalars, next(iter(name))[1])
        return word, scalars

    def scalar(self, poly: Poly) -> Poly:
        """A 1 × 1 polynomial, written in variables alone."""
        return plus(*({self.without_loops(term): c} for term, c in poly.items()))

    def trace(self, poly: Poly, size: Size) -> Poly:
        traces = (
            self.times({("", scalars): c}, self.trace_of_word(word) if word else self.size_of(size))
            for (word, scalars), c in poly.items()
        )
        return plus(*traces)

    def trace_of_word(self, word: str) -> Poly:
        """Rotating or transposing a product keeps its trace."""
        self.budget.spend(len(word))
        turns = [w[k:] + w[:k] for w in (word, self.flip(word)) for k in range(len(w))]
        for turn in turns:
            if self.shapes[turn[0]][0] is ONE:
                return self.scalar(monomial(turn))
        name, _ = self.variable(key := ("trace", min(turns)))
        self.traces[self.variables[key]] = min(turns)
        return name

    def reciprocal(self, poly: Poly) -> Poly:
        """1/poly. Calling this asserts that the scalar is not zero."""
        if not poly:
            self.assume(UNIT)
            return {}
        _, scalars = lead = max(poly, key=self.order)
        factor = 1 / Fraction(poly[lead])
        parts = [monomial("", (v,)) for v in scalars] if len(poly) == 1 else [scaled(poly, factor)]
        return scaled(self.times(*(self.defined(-1, part) for part in parts)), factor)

    def defined(self, degree: int, value: Poly) -> Poly:
        """The variable v for which v to the power ``degree`` is ``value``."""
        name, new = self.variable(key := (degree, frozen(value)))
        if new:
            self.definitions[self.variables[key]] = degree, value
            if degree == -1:
                self.assume(minus(self.times(name, value), UNIT))
            else:
                self.assume(minus(self.power(name, degree), value))
        return name

    def cleared(self, poly: Poly) -> Poly:
        """A nonzero multiple of ``poly`` that has no denominators and no squares of roots."""
        for v, (degree, value) in reversed(self.definitions.items()):
            self.budget.spend(len(poly) // 4)
            groups: dict[int, Poly] = {}
            top = max((scalars.count(v) for _, scalars in poly), default=0)
            for (word, scalars), c in poly.items() if top else ():
                k = scalars.count(v)
                times, kept = (top - k, 0) if degree == -1 else divmod(k, degree)
                rest = merged(tuple(u for u in scalars if u != v), (v,) * kept)
                groups.setdefault(times, {})[word, rest] = c
            if top:
                poly = {}
                for times in range(max(groups), -1, -1):  # Horner's rule
                    poly = plus(self.times(poly, value), groups.get(times, {}))
        return poly
