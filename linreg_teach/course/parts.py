"""The marked parts of an exercise, and ``expect``, with which its Checks section declares them."""

import math
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import Any

import numpy as np

from linreg_teach.course.compare import UP_TO, numeric
from linreg_teach.course.literals import literal
from linreg_teach.course.plain import capture, to_plain, tree
from linreg_teach.errors import LinregError

#: The chance that a correct simulation is marked wrong.
LEVEL = 1e-6

Mistakes = dict[str, Any] | None


@dataclass(frozen=True)
class Part:
    """One thing to be marked, as plain data, so that it can be stored and judged years later."""

    name: str
    kind: str
    points: float
    expected: Any = None
    mistakes: dict[str, Any] = field(default_factory=dict)
    rule: dict[str, Any] = field(default_factory=dict)
    probes: list[str] = field(default_factory=list)

    def capture(self, value: Any) -> Any:
        return capture(value, self.kind, self.probes)


def _rule(
    rtol: float, atol: Any, rounding: bool, up_to: str | None = None, orthonormal: bool = False
) -> dict[str, Any]:
    if up_to not in UP_TO:
        raise LinregError(f"`up_to` must be one of {UP_TO}.")
    return {
        "rtol": rtol,
        "atol": to_plain(atol),
        "rounding": rounding,
        "up_to": up_to,
        "orthonormal": orthonormal,
    }


class Expect:
    """Declares the parts. Each names a variable, whose value in the solution is the right one.

    ``mistakes`` maps a message for the student to the value that the mistake would give.
    """

    def __init__(self, scope: dict[str, Any]) -> None:
        self._scope = scope
        self._solution = dict(scope)  # the Checks section may rebind names
        self.parts: list[Part] = []

    def _value(self, name: str) -> Any:
        if name not in self._solution:
            raise LinregError(f"The solution's code does not define `{name}`.")
        return self._solution[name]

    def _add(
        self,
        name: str,
        kind: str,
        points: float,
        mistakes: Mistakes,
        rule: dict[str, Any],
        probes: list[str] | None = None,
    ) -> None:
        values = [self._value(name), *(mistakes or {}).values()]
        expected, *wrong = plain = [capture(value, kind, probes or []) for value in values]
        for value in plain:
            if value is None or (isinstance(value, dict) and {"error", "unreadable"} & set(value)):
                raise LinregError(f"The solution or a mistake for `{name}` gives {value}.")
        named = dict(zip(mistakes or {}, wrong, strict=True))
        self.parts.append(Part(name, kind, points, expected, named, rule, probes or []))

    def array(
        self,
        name: str,
        *,
        points: float = 1,
        mistakes: Mistakes = None,
        up_to: str | None = None,
        orthonormal: bool = False,
        rtol: float | None = None,
        atol: float = 1e-9,
    ) -> None:
        """A number, vector or matrix. Integers must be exact; other values may be rounded."""
        plain = to_plain(self._value(name))
        if numeric(plain) is None:
            raise LinregError(f"`{name}` is not a number or an array of numbers.")
        whole = np.array(plain["table"] if isinstance(plain, dict) else plain).dtype.kind in "biu"
        rounding = rtol is None and not (whole and up_to in (None, "order"))
        rule = _rule(rtol or (1e-3 if rounding else 1e-9), atol, rounding, up_to, orthonormal)
        self._add(name, "array", points, mistakes, rule)

    number = array

    def estimate(self, name: str, *, se: Any, points: float = 1, mistakes: Mistakes = None) -> None:
        """The result of a simulation, whose Monte Carlo standard error is ``se``.

        The student's run and the solution's are independent, so their difference has standard
        error √2 ``se``. The level is shared among the entries.
        """
        z = -NormalDist().inv_cdf(LEVEL / 2 / np.size(self._value(name)))
        rule = _rule(0, z * math.sqrt(2) * np.asarray(se, float), False)
        self._add(name, "estimate", points, mistakes, rule)

    def function(
        self,
        name: str,
        *,
        probes: list[tuple],
        points: float = 2,
        mistakes: Mistakes = None,
        up_to: str | None = None,
        orthonormal: bool = False,
        rtol: float = 1e-6,
        atol: float = 1e-8,
    ) -> None:
        """A function, judged by what it returns for each tuple of arguments in ``probes``."""
        if not probes or not all(isinstance(probe, tuple) for probe in probes):
            raise LinregError(f"`probes` for `{name}` must be a list of tuples of arguments.")
        rule = _rule(rtol, atol, False, up_to, orthonormal)
        self._add(name, "function", points, mistakes, rule, [literal(p) for p in probes])

    def expression(
        self,
        name: str,
        *,
        points: float = 2,
        mistakes: Mistakes = None,
        given: list | None = None,
        using: list | None = None,
        longest: int | None = None,
    ) -> None:
        """A SymPy expression, judged by the prover under the equations in ``given``.

        It may mention only the symbols in ``using``, and at most ``longest`` in all, so that
        restating the question is no answer.
        """
        import sympy

        found = [v for v in self._scope.values() if isinstance(v, sympy.Basic | sympy.MatrixBase)]
        symbols = {s for value in found for s in value.atoms(sympy.Symbol, sympy.MatrixSymbol)}
        rule = {
            "symbols": [tree(symbol) for symbol in sorted(symbols, key=str)],
            "given": [tree(equation) for equation in given or []],
            "using": None if using is None else [symbol.name for symbol in using],
            "longest": longest,
        }
        self._add(name, "expression", points, mistakes, rule)

    def choice(
        self, name: str, *, options: Any = None, points: float = 1, mistakes: Mistakes = None
    ) -> None:
        """A letter, word, label or truth value; or a list of them, in any order."""
        listed = None if options is None else to_plain(list(options))
        self._add(name, "choice", points, mistakes, {"options": listed})

    def example(
        self, name: str, *, such_that: dict[str, str], points: float = 2, mistakes: Mistakes = None
    ) -> None:
        """Any array, of the solution's shape, that meets conditions.

        ``such_that`` maps a message to a condition: a Python expression in ``np``, the answer
        and the exercise's numeric variables.
        """
        used = {w for text in such_that.values() for w in compile(text, name, "eval").co_names}
        known = {w: to_plain(self._scope[w]) for w in sorted(used - {name}) if w in self._scope}
        known = {word: value for word, value in known.items() if numeric(value) is not None}
        self._add(name, "example", points, mistakes, {"such_that": such_that, "known": known})

    def written(self, name: str, *, points: float, rubric: str) -> None:
        """Prose or a proof, marked by hand."""
        self.parts.append(Part(name, "written", points, rule={"rubric": " ".join(rubric.split())}))
