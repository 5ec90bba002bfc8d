"""Let a long formula in running text wrap on a phone. MathJax never breaks one by itself."""

import re

from docutils import nodes
from sphinx.application import Sphinx

from tools.contents import Json

LONG = 36  # characters of LaTeX

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
_OPENS, _CLOSES = {"{", r"\left", r"\begin"}, {"}", r"\right", r"\end"}
_BREAKS = {"=", "+", r"\le", r"\ge", r"\sim", r"\approx", ","}


def pieces(formula: str) -> list[str]:
    """The formula cut after relations, sums and commas that are outside every group."""
    made, depth, previous = [""], 0, ""
    for token in _TOKEN.findall(formula):
        depth += (token in _OPENS) - (token in _CLOSES)
        made[-1] += token
        free = depth == 0 and previous not in ("^", "_", r"\not")
        if token in _BREAKS and free and len(made[-1]) > LONG / 3:
            made[-1] += "{}"  # keeps the space that follows an operator
            made.append("")
        previous = token
    return [piece for piece in made if piece.strip()]


def wrap_formulas(app: Sphinx, doctree: nodes.document, page: str) -> None:
    if app.builder.format != "html":
        return
    for formula in list(doctree.findall(nodes.math)):
        if len(formula.astext()) > LONG:
            parts: list[nodes.Node] = []
            for piece in pieces(formula.astext()):
                parts += [nodes.math(piece, piece), nodes.raw("", "<wbr>", format="html")]
            formula.replace_self(parts[:-1])


def setup(app: Sphinx) -> Json:
    app.connect("doctree-resolved", wrap_formulas)
    return {"parallel_read_safe": True}
