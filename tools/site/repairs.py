"""Repairs to what the theme and its extensions put on a page."""

from collections import Counter
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

logger = logging.getLogger(__name__)


def unique_ids(app: Sphinx, doctree: nodes.document) -> None:
    """sphinx-proof gives all proofs one id, and lets a label collide with a heading's."""
    ids: Counter[str] = Counter()
    for node in doctree.findall(nodes.Element):
        if node["ids"] == ["proof"]:
            node["classes"].append("proof-body")
        if node["ids"] in (["proof"], ["proof-content"]):
            node["ids"] = [f"{node['ids'][0]}-{app.env.new_serialno('proof-id')}"]
        ids.update(node["ids"])
    for name, count in ids.items():
        if count > 1:
            logger.warning("%d targets share the id '%s'", count, name, location=app.env.docname)


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Jupyter Book always loads sphinx-thebe, which is unused here and logs a console error."""
    for files in ("script_files", "css_files"):
        context[files][:] = [
            asset
            for asset in context[files]
            if "thebe" not in f"{asset.filename}{asset.attributes.get('body', '')}".lower()
        ]


def open_access(app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any) -> None:
    """Let a screen reader hear a folded cell's own words, and a keyboard scroll a wide table."""
    if "body" in context:
        table = 'class="pst-scrollable-table-container"'
        body = context["body"].replace(' aria-label="Toggle hidden content"', "")
        context["body"] = body.replace(table, f'{table} tabindex="0"')


def setup(app: Sphinx) -> dict[str, Any]:
    app.connect("doctree-read", unique_ids, priority=100)
    app.connect("html-page-context", drop_thebe, priority=900)
    app.connect("html-page-context", open_access)
    return {"parallel_read_safe": True}
