"""The book's index: every term set in bold where it is defined, and every named theorem."""

from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms import SphinxTransform


class IndexTerms(SphinxTransform):
    """Put an index entry before each term of a notebook."""

    default_priority = 800  # before Sphinx collects the entries

    def apply(self, **_: Any) -> None:
        page = self.env.docname
        if page == self.config.root_doc or not str(self.env.doc2path(page)).endswith(".ipynb"):
            return
        for node in list(self.document.findall(nodes.Element)):
            if node.get("realtype") in ("theorem", "lemma", "proposition", "corollary"):
                term, anchor = _plain(node[0]).strip(" ()"), node["label"]
            elif isinstance(node, nodes.strong) and _in_prose(node):
                term, anchor = _plain(node), f"term-{self.env.new_serialno('term')}"
                node.parent.insert(node.parent.index(node), nodes.target(ids=[anchor]))
            else:
                continue
            term = term.removeprefix("The ").removeprefix("A ").replace(";", ",").rstrip(".")
            if term:
                entry = ("single", term[0].upper() + term[1:], anchor, "", None)
                node.parent.insert(node.parent.index(node), addnodes.index(entries=[entry]))


def _plain(node: nodes.Node) -> str:
    """The text of a node, with the little mathematics that terms hold spelled in Unicode."""
    text = node.astext()
    for latex, plain in {"^2": "²", r"\chi": "χ", r"\sigma": "σ", r"\beta": "β", "_": ""}.items():
        text = text.replace(latex, plain)
    return text


def _in_prose(node: nodes.Element) -> bool:
    """Bold in a table, a check or an exercise defines nothing."""
    while node := node.parent:
        classes = " ".join(node["classes"])
        if isinstance(node, nodes.table) or "check" in classes or "exercise" in classes:
            return False
    return True


def list_index(app: Sphinx, doctree: nodes.document) -> None:
    """End the table of contents with the index, which has no file that _toc.yml could name."""
    if app.env.docname == app.config.root_doc and app.builder.format == "html":
        list(doctree.findall(addnodes.toctree))[-1]["entries"].append(("Index", "genindex"))


def setup(app: Sphinx) -> dict[str, Any]:
    app.add_transform(IndexTerms)
    app.connect("doctree-read", list_index, priority=400)
    return {"parallel_read_safe": True}
