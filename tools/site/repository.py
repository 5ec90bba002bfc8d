"""The repository's address, and the links under each title that depend on it.

The address is ``repository.url`` in ``_config.yml``, or else the environment's ``BOOK_REPOSITORY``,
which the publishing workflow sets. With neither, those links are left out.
"""

import os
from html import escape
from urllib.parse import urlencode, urlsplit

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.errors import ConfigError

from tools.contents import Json

#: The site's folder of notebooks, and the branch to which the workflow pushes a copy of it.
KIT = "kit"


def address(app: Sphinx) -> str:
    """The repository's web address, or an empty string."""
    url = app.config.html_theme_options.get("repository_url") or os.getenv("BOOK_REPOSITORY", "")
    if url and urlsplit(url).scheme not in ("http", "https"):
        raise ConfigError(f"The repository's address must start with https://, not '{url}'.")
    return url.rstrip("/").removesuffix(".git")


def notebook_links(url: str, page: str, notebook: str) -> dict[str, str]:
    """Where a reader of ``page`` can get one notebook of the kit, or run it."""
    links = {"Download the notebook": f"{'../' * page.count('/')}{KIT}/{notebook}"}
    if urlsplit(url).hostname == "github.com":  # Colab reads from nowhere else
        path = urlsplit(url).path
        links["Colab"] = f"https://colab.research.google.com/github{path}/blob/{KIT}/{notebook}"
        links["Binder"] = f"https://mybinder.org/v2/gh{path}/{KIT}?labpath={notebook}"
    return links


def link_row(links: dict[str, str]) -> nodes.raw:
    anchors = [
        f'<a href="{escape(target)}"{" download" * target.startswith(".")}>{escape(text)}</a>'
        for text, target in links.items()
    ]
    return nodes.raw("", f'<p class="page-links">{" · ".join(anchors)}</p>', format="html")


def add_links(app: Sphinx, doctree: nodes.document, page: str) -> None:
    title = doctree.next_node(nodes.title)
    if app.builder.format != "html" or title is None or page == app.config.root_doc:
        return
    url = address(app)
    is_notebook = str(app.env.doc2path(page)).endswith(".ipynb")
    links = notebook_links(url, page, f"{page}.ipynb") if is_notebook else {}
    if url:
        query = urlencode({"title": f"Error in “{title.astext()}”"})
        links["Report an error"] = f"{url}/issues/new?{query}"
    if links:
        title.parent.insert(title.parent.index(title) + 1, link_row(links))


def setup(app: Sphinx) -> Json:
    app.connect("doctree-resolved", add_links)
    return {"parallel_read_safe": True}
