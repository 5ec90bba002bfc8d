"""Rebuild SymPy expressions from trees, and compare them. No text is ever parsed."""

from collections.abc import Iterator
from typing import Any

import sympy
from sympy.matrices.expressions.matexpr import MatrixElement

from linreg_teach.errors import LinregError

_NAMES = """
    Add Mul Pow exp log Abs sin cos Tuple Equality MatAdd MatMul MatPow Inverse Transpose Trace
    Determinant Identity ZeroMatrix OneMatrix ImmutableDenseMatrix BlockMatrix MatrixSlice Sum
    KroneckerDelta tan StrictGreaterThan GreaterThan StrictLessThan LessThan Unequality
"""
_OPERATIONS = {name: getattr(sympy, name) for name in _NAMES.split()} | {
    "MatrixElement": MatrixElement,
    "Pi": lambda: sympy.pi,
    "Exp1": lambda: sympy.E,
}
_SYMBOLS = ("Symbol", "MatrixSymbol")
MAX_WEIGHT = 5_000


def _weight(node: list) -> int:
    """The size of a tree with its whole powers written out, which bounds the work it can cause."""
    name, *args = node
    if name in _SYMBOLS:
        return 1
    if name == "Rational":
        return 1 + max(int.bit_length(args[0]), int.bit_length(args[1])) // 16
    if name in ("Pow", "MatPow"):
        base, power = args
        if power[0] == "Rational":
            return _weight(base) * max(1, abs(power[1]))
        return _weight(base) * (8 * _weight(power) if any(symbols_in(power)) else MAX_WEIGHT + 1)
    return 1 + sum(map(_weight, args))


def symbols_in(node: list) -> Iterator[str]:
    """The name at each place where a symbol is written. Sizes of matrices do not count."""
    if node[0] in _SYMBOLS:
        yield node[1]
    elif node[0] not in ("Rational", "Identity", "ZeroMatrix", "OneMatrix"):
        for argument in node[1:]:
            yield from symbols_in(argument)


def declared(node: list) -> Any:
    """A symbol of the exercise itself, with its size or assumptions."""
    if node[0] == "Symbol":
        return sympy.Symbol(node[1], **node[2])
    return sympy.MatrixSymbol(node[1], *(_build(size, None) for size in node[2:]))


def _build(node: list, symbols: dict[str, Any] | None) -> Any:
    name, *args = node
    if name in _SYMBOLS:
        if symbols is None:
            return declared(node)
        if args[0] not in symbols:
            raise LinregError(f"`{args[0]:.40}` is not one of this exercise's symbols.")
        return symbols[args[0]]
    if name == "Rational":
        return sympy.Integer(int.__index__(args[0])) / sympy.Integer(int.__index__(args[1]))
    if name not in _OPERATIONS:
        raise LinregError(f"Write it without `{name:.40}`.")
    built = [_build(argument, symbols) for argument in args]
    if name == "ImmutableDenseMatrix":
        return sympy.ImmutableMatrix(list(built[2])).reshape(built[0], built[1])
    if name == "Equality":
        return sympy.Eq(*built, evaluate=False)
    return _OPERATIONS[name](*built)


def build(node: Any, symbols: dict[str, Any]) -> Any:
    """The expression that an untrusted tree stands for, in the given symbols."""
    try:
        if _weight(node) > MAX_WEIGHT:
            raise LinregError("That expression is too large to check. Simplify it.")
        return _build(node, symbols)
    except LinregError:
        raise
    except (TypeError, ValueError, LookupError, AttributeError, RecursionError) as error:
        raise LinregError("That is not an expression that can be checked.") from error


def equal(answer: Any, target: Any, given: list) -> bool | None:
    """Whether two expressions are equal under the hypotheses; None if the prover cannot tell."""
    from linreg_teach.verify.symbolic import decide

    if answer == target:
        return True
    try:
        return {"proved": True, "refuted": False}.get(decide(answer, target, given).status)
    except LinregError:  # shapes that do not fit, or an inverse that cannot exist
        return False
