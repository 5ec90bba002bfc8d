"""Parse a formula with formulaic, and refuse what it would read in a way that nobody means."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from formulaic.errors import FormulaicError
from formulaic.parser import DefaultFormulaParser
from formulaic.parser.types import ASTNode

from linreg_teach.errors import LinregError

QUOTED = r"""(`[^`]*`|"[^"]*"|'[^']*')"""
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
    sides = outside_quotes(outside_quotes(formula, "^", "**"), "~", "\0").split("\0")
    if len(sides) != 2 or not all(side.strip() for side in sides):
        raise LinregError(
            f'A formula has a response, one ~ and predictors, as in "y ~ x + z". Got {formula!r}.'
        )
    left, right = (side.strip() for side in sides)
    response = left.strip("`") if left.strip("`") in columns else left
    in_response = {word.strip("`") for word in re.findall(r"`[^`]*`|[\w.]+", left)} | {response}
    others = [name for name in columns if name not in in_response]  # what a dot stands for
    context = {"__formulaic_variables_available__": others, "__formulaic_variables_used_lhs__": []}
    try:
        _check_powers(PARSER.get_ast(right, context=dict(context)), context)
        found = PARSER.get_terms(right, context=dict(context)).root
    except (FormulaicError, SyntaxError) as error:
        reason = str(error).splitlines()[0]
        raise LinregError(
            f"The formula {formula!r} can't be read: {reason} Put a name with spaces or "
            "punctuation in backticks, and arithmetic inside I(...)."
        ) from None

    terms = [tuple(factor.expr for factor in term.factors) for term in found if term.degree]
    if any(0 < term.degree < len(term.factors) for term in found):
        raise LinregError("A number can't multiply a term in a formula. Write I(2 * x).")
    if (response,) in terms:
        raise LinregError(f"`{label(response)}` is on both sides of the formula.")
    mentioned = list(dict.fromkeys(part for term in terms for part in term))
    ordered = (tuple(sorted(term, key=mentioned.index)) for term in sorted(terms, key=len))
    return Parsed(response, len(terms) < len(found), tuple(ordered))


def _check_powers(tree: Any, context: dict[str, Any]) -> None:
    """Refuse x^2, x*x and x:x, which in the algebra of terms all mean plain x."""
    pending = [tree]
    while pending:
        node = pending.pop()
        if not isinstance(node, ASTNode):
            continue
        pending += node.args
        if node.operator.symbol in ("**", "*", ":"):
            left, right = (list(side.to_terms(context=context)) for side in node.args)
            if len(left) == 1 and (node.operator.symbol == "**" or left == right):
                raise LinregError(
                    f"In a formula, ^, * and : cross different terms, so this would leave "
                    f"`{left[0]}` as it is. For its square, write I({left[0]}^2)."
                )
