"""Parse a formula with formulaic, and refuse what it would read in a way that nobody means."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from keyword import iskeyword
from typing import Any, NamedTuple

from formulaic.errors import FormulaicError
from formulaic.parser import DefaultFormulaParser
from formulaic.parser.types import ASTNode

from linreg_teach.design import MAX_COLUMNS
from linreg_teach.errors import LinregError

QUOTED = r"""(`[^`]*`|"[^"]*"|'[^']*')"""
KEYWORD = "__column"  # added to a name that Python keeps for itself
PARSER = DefaultFormulaParser(feature_flags=DefaultFormulaParser.FeatureFlags.NONE)


class Parsed(NamedTuple):
    """A formula's parts. Each is a column's name or a Python expression; a term is a product."""

    response: str
    intercept: bool
    terms: tuple[tuple[str, ...], ...]


def outside_quotes(text: str, old: str, new: str) -> str:
    """Replace text, except in quoted names and strings."""
    pieces = re.split(QUOTED, text)
    return "".join(piece if i % 2 else piece.replace(old, new) for i, piece in enumerate(pieces))


def label(expression: str) -> str:
    """An expression as R would print it."""
    text = outside_quotes(outside_quotes(expression, " ** ", "^"), "**", "^")
    return outside_quotes(text, " / ", "/").replace("`", "")


@lru_cache(maxsize=256)
def parse(formula: str, columns: tuple[str, ...]) -> Parsed:
    """Split a formula into terms in R's order: main effects as written, then interactions.

    As in R, the left side is arithmetic, and ^ inside a function is a power.
    """
    sides = outside_quotes(outside_quotes(formula, "^", "**"), "~", "\0").split("\0", 1)
    if len(sides) != 2 or not all(side.strip() for side in sides):
        raise LinregError(
            f'A formula has a response, one ~ and predictors, as in "y ~ x + z". Got {formula!r}.'
        )
    left, right = (side.strip().replace("\0", "~") for side in sides)
    response = left.strip("`") if left.strip("`") in columns else left
    in_response = {word.strip("`") for word in re.findall(r"`[^`]*`|[\w.]+", left)} | {response}
    right = _hide_keywords(outside_quotes(right, "as.factor(", "factor("), columns)
    others = [c + KEYWORD * iskeyword(c) for c in columns if c not in in_response]  # for a dot
    context = {"__formulaic_variables_available__": others, "__formulaic_variables_used_lhs__": []}
    try:
        tree = PARSER.get_ast(right, context=dict(context))
        _check_powers(tree, context)
        _check_removals(tree, context, response)
        found = PARSER.get_terms(right, context=dict(context)).root
    except (FormulaicError, SyntaxError) as error:
        reason = str(error).splitlines()[0]
        raise LinregError(
            f"The formula {formula!r} can't be read: {reason} Put a name with spaces or "
            "punctuation in backticks, and arithmetic inside I(...)."
        ) from None

    terms = [_parts(term) for term in found if term.degree]
    if any(0 < term.degree < len(term.factors) for term in found):
        raise LinregError("Arithmetic in a formula goes inside I(...), as in I(2 * x) or I(1 / x).")
    if (response,) in terms:
        raise LinregError(f"`{label(response)}` is on both sides of the formula.")
    mentioned = list(dict.fromkeys(part for term in terms for part in term))
    ordered = (tuple(sorted(term, key=mentioned.index)) for term in sorted(terms, key=len))
    return Parsed(response, len(terms) < len(found), tuple(ordered))


def _hide_keywords(text: str, columns: tuple[str, ...]) -> str:
    """Write columns so that Python can parse them, even one called `yield` or `class`."""

    def respell(match: re.Match[str]) -> str:
        name = match[0].strip("`")
        if name not in columns or not name.isidentifier():
            return match[0]
        return name + KEYWORD * iskeyword(name)

    return re.sub(rf"{QUOTED}|[\w.]+", respell, text)


def _parts(term: Any) -> tuple[str, ...]:
    return tuple(factor.expr.replace(KEYWORD, "") for factor in term.factors)


def _operations(tree: Any, symbols: tuple[str, ...], context: Any) -> Iterator[tuple[str, Any]]:
    """Each use of these operators, with the terms on each side of it, innermost first."""
    nodes = [tree]
    for node in nodes:
        nodes += node.args if isinstance(node, ASTNode) else []
    terms = lambda side: [_parts(term) for term in side.to_terms(context=context)]
    for node in reversed(nodes):
        if isinstance(node, ASTNode) and node.operator.symbol in symbols:
            yield node.operator.symbol, [terms(side) for side in node.args]


def _check_removals(tree: Any, context: Any, response: str) -> None:
    """Refuse a minus sign that removes nothing: it is a misspelling, or meant as arithmetic."""
    for _, (*before, removed) in _operations(tree, ("-",), context):
        present = [set(term) for term in chain(*before, [("0",), ("1",), (response,)])]
        absent = [term for term in removed if set(term) not in present]
        if absent:
            name = label(":".join(absent[0]))
            raise LinregError(
                f"In a formula, - removes a term, but there is no `{name}` before it to remove. "
                "Check the spelling or, for a difference, write I(x - z)."
            )


def _check_powers(tree: Any, context: Any) -> None:
    """Refuse x^2, x*x and x:x, which in the algebra of terms all mean x, and huge crossings."""
    for symbol, (left, right) in _operations(tree, ("**", "*", ":"), context):
        products = len(left) * len(right)
        if symbol == "**":
            power = "".join(chain(*right))
            products, right = len(left) ** min(int(power), 99) if power.isdigit() else 0, left
        if products > (50 if symbol == "**" else 1) * MAX_COLUMNS:
            raise LinregError(
                f"The formula crosses too many terms to work out; the limit is {MAX_COLUMNS:,} "
                "columns. Use a lower power, or list the interactions that you need."
            )
        on_both_sides = [part for part in chain(*left) if part in set(chain(*right))]
        if on_both_sides and min(len(left), len(right)) == 1:
            part = label(on_both_sides[0])
            raise LinregError(
                f"In a formula, ^, * and : cross different terms, so this would leave `{part}` "
                f"as it is. For its square, write I({part}^2)."
            )
