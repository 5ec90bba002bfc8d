"""Formulas in running text: a long one may wrap, and none is parted from its punctuation."""

import re

from docutils import nodes
from sphinx.application import Sphinx

from tools.contents import Json

LONG = 36  # characters of LaTeX

_TOKEN = re.compile(r"\\[a-zA-Z]+|\\.|.", re.DOTALL)
_PUNCTUATION = re.compile(r"[.,;:?!)]+")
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


def _take_punctuation(formula: nodes.math) -> str:
    """Remove and return the punctuation that directly follows a formula."""
    after = formula.next_node(descend=False, siblings=True)
    if not isinstance(after, nodes.Text) or not (found := _PUNCTUATION.match(after)):
        return ""
    formula.parent[formula.parent.index(formula) + 1] = nodes.Text(after[found.end() :])
    return found[0]


def wrap_formulas(app: Sphinx, doctree: nodes.document, page: str) -> None:
    kind = app.builder.format
    may_break = "<wbr>" if kind == "html" else r"\allowbreak{}"
    for formula in list(doctree.findall(nodes.math)):
        text = formula.astext()
        *first, last = pieces(text) if len(text) > LONG else [text]
        parts: list[nodes.Node] = []
        for piece in first:
            parts += [nodes.math(piece, piece), nodes.raw("", may_break, format=kind)]
        parts.append(nodes.math(last, last))
        if kind == "html" and (mark := _take_punctuation(formula)):
            parts[-1] = nodes.inline("", "", parts[-1], nodes.Text(mark), classes=["unbroken"])
        formula.parent.replace(formula, parts)


def setup(app: Sphinx) -> Json:
    app.connect("doctree-resolved", wrap_formulas)
    return {"parallel_read_safe": True}
